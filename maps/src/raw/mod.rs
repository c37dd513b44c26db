//! The table core, for keys and values whose types may be known only at run time.
//!
//! [`Map`](crate::Map) is one client, and the maps of compiled code are another. A [`Table`] is
//! plain data that knows nothing of its entries. Each operation is handed what it needs:
//!
//! - a [`Storage`]: the [`Shape`] of an entry, memory, and whether a [`Cursor`] is open;
//! - a [`Probe`]: the key that is looked for;
//! - [`Keys`]: how to hash the keys that are already stored.
//!
//! These are generic parameters, so a client whose answers are constants gets specialised code.
//! They are small handles, passed by value so that a fast path need not keep them in memory.
//!
//! ```text
//!             headers (16 bytes each)      bodies
//!           +--------+------+--------+   +---------+---------+
//! bucket 0  | 8 tags | next | filter |   | 8 keys  | 8 values|
//! bucket 1  | 8 tags | next | filter |   | 8 keys  | 8 values|
//!           +--------+--|---+--------+   +---------+---------+
//!                       v
//!           +--------+------+--------+---------+---------+
//! overflow  | 8 tags | next | prev   | 8 keys  | 8 values|
//!           +--------+------+--------+---------+---------+
//! ```
//!
//! The low bits of a hash choose a *head* bucket, and its top byte is the entry's tag. A full head
//! chains to overflow buckets. The table changes size in place, a few buckets per write: bucket `i`
//! of `2^B` *splits* into `i` and `i + 2^B`, and to shrink the two *merge* again.
//!
//! Invariants:
//!
//! 1. A slot holds an entry exactly when its tag is not zero.
//! 2. A head's filter has the bit of every tag in its overflow buckets.
//! 3. While a cursor is open, no bucket merges, and each entry keeps its slot number and its depth
//!    in its chain.
//! 4. Nothing relies on a hash being consistent. A key that hashes at random and equals nothing,
//!    such as NaN, is kept, moved and visited like any other.
//! 5. An operation that fails or unwinds leaves every entry in place.
//!
//! # Safety
//!
//! Every `unsafe` method of [`Table`] has these duties, besides those that it lists.
//!
//! 1. The shape is the same in all calls on one table, and the storage can release what the
//!    storage of any earlier call allocated.
//! 2. A [`Slot`], [`Found`], [`Absent`], [`Vacancy`] or [`Entries`] comes from this table, which has
//!    not been changed since, except by [`Table::vacate`] of other slots.
//! 3. Callbacks do not use the table, except that those of [`Table::find`] may read it.
//!
//! The table never drops an entry, and has no destructor: see [`Table::release`]. A collector
//! traces it through [`Table::blocks`] and [`Table::entries`]; vacant slots hold stale bytes.

mod bucket;
mod chain;
mod cursor;
mod entries;
mod evacuation;
pub mod layout;
mod regions;
mod shape;
mod sizing;
mod stats;
mod summary;
pub mod system;
mod table;

pub use crate::hash::{Fingerprint, Mixer, same_bytes};
pub use bucket::{SLOTS, Slot, copy_bytes};
pub use cursor::{Cursor, Stretch};
pub use entries::Entries;
pub use shape::Shape;
pub use stats::{Evacuation, Stats};
pub use summary::Summary;
pub use table::{Absent, Entry, Found, Table, Vacancy};

use std::alloc::Layout;
use std::fmt;
use std::ops::Range;
use std::ptr::NonNull;

/// Where a table lives.
///
/// # Safety
///
/// `allocate` and `resize` return blocks that fit their layout and stay valid until they are
/// released or resized. No method unwinds.
pub unsafe trait Storage: Copy {
    /// The fewest heads for which reserving room also allocates the overflow buckets that may be
    /// needed. In a small table those are a large share, and mostly stay unused.
    const OVERFLOW_AHEAD_FROM: u32 = 0;

    /// The sizes of keys and values.
    fn shape(&self) -> Shape;

    /// Whether any [`Cursor`] is open on the table. The owner counts them, in the way that suits
    /// it. A wrong `false` is safe, but a cursor may then skip or repeat entries.
    fn has_cursors(&self) -> bool;

    /// A block that need not be initialised. Its size is never zero.
    fn allocate(&self, layout: Layout) -> Option<NonNull<u8>>;

    /// Takes a block back.
    ///
    /// # Safety
    ///
    /// `block` came from this storage with `layout`, and is not used again.
    unsafe fn release(&self, block: NonNull<u8>, layout: Layout);

    /// Changes a block's size and keeps its contents. On failure the block is untouched.
    ///
    /// # Safety
    ///
    /// As for `release`, if this succeeds. The layouts have one alignment, and neither is empty.
    unsafe fn resize(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Option<NonNull<u8>> {
        let moved = self.allocate(new)?;
        // SAFETY: the blocks are distinct, and both have at least the bytes that are copied.
        unsafe {
            moved.copy_from_nonoverlapping(block, old.size().min(new.size()));
            self.release(block, old);
        }
        Some(moved)
    }

    /// Says that the contents of a block from `unused.start` to its end are no longer needed, and
    /// that those from `unused.end` were not before. A shrinking table reports this as it goes, so
    /// that pages can be returned a few at a time, and not all in one `resize`.
    ///
    /// # Safety
    ///
    /// `block` came from this storage with `layout`, `unused` lies within it, and what is said is so.
    #[expect(unused_variables, reason = "a storage need not act on it")]
    unsafe fn discard(&self, block: NonNull<u8>, layout: Layout, unused: Range<usize>) {}
}

/// A key that is looked for.
pub trait Probe: Copy {
    /// Why a key could not be hashed or compared.
    type Error;

    /// The key's hash, as [`Keys::hash`] gives it for an equal stored key.
    fn hash(&self) -> Result<u64, Self::Error>;

    /// What a one-bucket table uses instead of the hash. Only its top byte counts, and a constant
    /// is correct. It should fail for the keys that `hash` fails for.
    fn fingerprint(&self) -> Result<u64, Self::Error>;

    /// Whether the key equals a stored one.
    ///
    /// # Safety
    ///
    /// `stored` points to a key in the table.
    unsafe fn matches(&self, stored: NonNull<u8>) -> Result<bool, Self::Error>;
}

/// How to hash the stored keys, when a table changes size.
pub trait Keys: Copy {
    /// Why a key could not be hashed, or the table could not grow.
    type Error: From<GrowError>;

    /// See [`Probe::hash`].
    ///
    /// # Safety
    ///
    /// `stored` points to a key in the table.
    unsafe fn hash(&self, stored: NonNull<u8>) -> Result<u64, Self::Error>;

    /// See [`Probe::fingerprint`].
    ///
    /// # Safety
    ///
    /// `stored` points to a key in the table.
    unsafe fn fingerprint(&self, stored: NonNull<u8>) -> Result<u64, Self::Error>;
}

/// Why a table could not grow. It is unharmed, and the operation can be tried again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GrowError {
    /// It would need more than 2^30 buckets, or more bytes than can be addressed.
    TooLarge,
    /// The storage refused this block.
    OutOfMemory(Layout),
}

impl fmt::Display for GrowError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => f.write_str("capacity overflow: the map would be too large"),
            Self::OutOfMemory(block) => write!(f, "no memory for {} bytes of a map", block.size()),
        }
    }
}

impl std::error::Error for GrowError {}
