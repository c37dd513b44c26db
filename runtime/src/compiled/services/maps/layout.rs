//! What compiled code needs to search a map, and to add or remove an entry, without a service.
//!
//! - It leaves a map whose [`IS_BEING_WRITTEN`] is set to the service, and sets that while it writes.
//! - To add or remove an entry it reads the [`VERSION`] before it searches, and clears its low bit.
//!   If the instance [may race](MAY_RACE), it must swap that for one more. At the end it stores two more.
//! - A key's hash is that of [`Mixer`](gort_maps::raw::Mixer) from the map's [`SEED`], for each part
//!   in turn. That is also its fingerprint, unless it is a string that is longer than [`MEDIUM`].
//! - A body is eight keys and then eight values, with no padding.
//! - It may open a cursor on a map that has no [`ANNEX`], and then sets [`HAS_HAD_CURSOR`]. The
//!   bucket's header is the cursor's token.

use std::mem::offset_of;

pub use gort_maps::raw::SLOTS;
pub use gort_maps::raw::layout::*;

use super::MapObject;
use super::kind::Kind;
use crate::compiled::World;
use crate::compiled::abi::MapCursor;

/// A larger value is an object of its own, so that vacant slots stay small and growth moves little.
pub const LARGEST_INLINE_VALUE: usize = 128;

/// Up to this many plain bytes of a key are hashed as words, the last filled up with zeros.
pub const LARGEST_IN_WORDS: usize = 64;

/// What a service adds to a version, since it may move entries. Compiled code moves none.
pub const MOVED: u64 = 1 << 16;

/// In a map: a `u64`.
pub const SEED: usize = offset_of!(MapObject, seed);
/// In a map: a `u64`.
pub const VERSION: usize = offset_of!(MapObject, version);
/// In a map: a `bool`.
pub const IS_BEING_WRITTEN: usize = offset_of!(MapObject, is_being_written);
/// In a map: a `bool`.
pub const HAS_HAD_CURSOR: usize = offset_of!(MapObject, has_had_cursor);
/// In a map: a word.
pub const ANNEX: usize = offset_of!(MapObject, annex);
/// In a map: the address of its kind.
pub const KIND: usize = offset_of!(MapObject, kind);
/// In a kind: the words that give the size of a key, that of a value, and a cursor's step from keys to values.
pub const SIZES: [usize; 3] =
    [offset_of!(Kind, key_size), offset_of!(Kind, value_size), offset_of!(Kind, to_values)];
/// In a [`MapCursor`]: a pointer.
pub const CURSOR_TOKEN: usize = offset_of!(MapCursor, token);
/// In a [`MapCursor`]: the table's own cursor.
pub const POSITION: usize = offset_of!(MapCursor, position);
/// In a map: its table's summary.
pub const SUMMARY: usize = offset_of!(MapObject, summary);
/// The way from a map to a `bool`: the offsets of two addresses to follow, and then its own.
pub const MAY_RACE: [usize; 3] = [KIND, offset_of!(Kind, world), offset_of!(World, maps.may_race)];
