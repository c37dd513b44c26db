//! What compiled code needs to search a map, and to add or remove an entry, without a service.
//!
//! - It leaves a map whose [`IS_BEING_WRITTEN`] is set to the service, and sets that while it writes.
//! - To add or remove an entry it reads the [`VERSION`] before it searches, and clears its low bit.
//!   If the instance [may race](MAY_RACE), it must swap that for one more. At the end it stores two more.
//! - A key's hash is that of [`Mixer`](gort_maps::raw::Mixer) from the map's [`SEED`], for each part
//!   in turn. That is also its fingerprint, unless it is a string that is longer than [`MEDIUM`].
//! - A body is eight keys and then eight values, with no padding.

use std::mem::offset_of;

pub use gort_maps::raw::SLOTS;
pub use gort_maps::raw::layout::*;

use super::MapObject;
use super::kind::Kind;
use crate::compiled::World;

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
/// In a map: its table.
pub const TABLE: usize = offset_of!(MapObject, table);
/// The way from a map to a `bool`: the offsets of two addresses to follow, and then its own.
pub const MAY_RACE: [usize; 3] =
    [offset_of!(MapObject, kind), offset_of!(Kind, world), offset_of!(World, maps.may_race)];
