//! The numbers that a code generator needs, to do the commonest cases of an operation itself.
//!
//! | Case | It may, if | Then |
//! |---|---|---|
//! | Any | `hash & mask` is below `heads` | That is the head. The tag is the top byte, or 1 for 0 |
//! | A hit | a slot of the head has the tag and the key | |
//! | A miss | none has the tag, and the filter lacks the bit `hash >> FILTER_SHIFT` | |
//! | Adding | it is a miss, a tag is zero, and `len < grow_at` | Set that tag, and count the entry |
//! | Removing | it is a hit, `next` is zero, and `len > shrink_below` | Zero the tag, and count it |
//!
//! In a table whose mask is zero, the hash is the key's fingerprint. If the table is only a summary, a
//! cursor that holds all its entries as a [`Stretch`](super::Stretch) is zeros, except that it has the
//! stretch's offset, one family left and one bucket stretched.

use super::bucket::Header;

use super::{Cursor, Summary};
use std::mem::offset_of;

pub use crate::hash::{GOLDEN, MEDIUM, SHORT, SPREAD};

/// In a summary: the address of the first head's header.
pub const HEADERS: usize = offset_of!(Summary, headers);
/// In a summary: the address of the first head's body.
pub const BODIES: usize = offset_of!(Summary, bodies);
/// In a summary: a `u32`.
pub const HEADS: usize = offset_of!(Summary, heads);
/// In a summary: a `u32`.
pub const MASK: usize = offset_of!(Summary, mask);
/// In a summary: a `usize`.
pub const LEN: usize = offset_of!(Summary, len);
/// In a summary: a `u32`.
pub const GROW_AT: usize = offset_of!(Summary, grow_at);
/// In a summary: a `u32`.
pub const SHRINK_BELOW: usize = offset_of!(Summary, shrink_below);

/// In a cursor: a `u32`.
pub const CURSOR_OFFSET: usize = offset_of!(Cursor, offset);
/// In a cursor: a `u32`.
pub const CURSOR_FAMILIES: usize = offset_of!(Cursor, families_left);
/// In a cursor: a `u8`.
pub const CURSOR_STRETCHED: usize = offset_of!(Cursor, stretched);

/// The size of a header.
pub const HEADER: usize = size_of::<Header>();
/// In a header: a `u64`, with the tag of slot 0 in its low byte.
pub const TAGS: usize = offset_of!(Header, tags);
/// In a header: a `u32`.
pub const NEXT: usize = offset_of!(Header, next);
/// In a header: a `u32`.
pub const FILTER: usize = offset_of!(Header, filter_or_previous);

/// What takes a hash to its tag.
pub const TAG_SHIFT: u32 = u64::BITS - u8::BITS;
/// What takes a hash to the number of its bit in a filter.
pub const FILTER_SHIFT: u32 = u64::BITS - u32::BITS.ilog2();
