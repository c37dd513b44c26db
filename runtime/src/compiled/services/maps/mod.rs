//! Maps, for compiled code: [`gort_maps::raw`]'s table in an object of the heap.
//!
//! ```text
//!           token <- - Annex (once there is more than one bucket)
//!             ^          ^
//!             |          |
//!          cursor --> MapObject ---> Kind (one for each descriptor)
//!                        |  ^
//!                        v  |         a block leads back to its map, so the address
//!                       blocks        of a value keeps all that it may point to
//! ```
//!
//! An operation never collects. One that needs memory when a collection is due fails with the table
//! unharmed, and is tried again afterwards.
//!
//! A write sets a plain flag, by which a race is nearly always seen, as in Go. That may let two
//! writers in, and the collector could not trust a table that both had changed. So adding or removing
//! an entry also takes an atomic *claim*, which fails unless the table is as it was when searched.
//! That costs as much as the rest of an insertion, and a thread that is alone in its instance skips it.
//!
//! Compiled code does the commonest cases itself, by the same rules: see [`layout`].

mod annex;
mod collection;
mod cursors;
mod kind;
pub mod layout;
mod memory;
mod operations;

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};

use gort_gc::raw::AllocError;
use gort_maps::raw::{GrowError, Summary, Table};

use self::annex::Annex;
pub(in crate::compiled) use self::collection::Maps;
pub(super) use self::cursors::{map_end, map_next, map_range};
use self::kind::Kind;
pub(in crate::compiled) use self::kind::RecentKinds;
use self::memory::{Source, Store};
use super::keys::{self, Incomparable};
use super::{Words, pointer};
use crate::compiled::abi::MapType;
use crate::compiled::processor::{Detour, Processor, Step};
use crate::{Error, Fault};

#[repr(C)]
struct MapObject {
    summary: UnsafeCell<Summary>,
    seed: u64,
    is_being_written: AtomicBool,
    /// Whether one was opened while it had no annex.
    has_had_cursor: AtomicBool,
    annex: AtomicPtr<Annex>,
    /// It is odd during a claim, and greater after it.
    version: AtomicU64,
    /// It is `None` only in memory that is still zeros. The world keeps the kind.
    kind: Option<&'static Kind>,
}

#[derive(Clone, Copy)]
struct Version(u64);

type Outcome = Result<usize, Trouble>;

/// Why an operation did nothing.
#[derive(Clone, Copy)]
enum Trouble {
    Key(Incomparable),
    NoMemory,
    /// Another thread is writing.
    Race,
}

impl From<GrowError> for Trouble {
    fn from(_: GrowError) -> Self {
        Self::NoMemory
    }
}

impl From<Incomparable> for Detour {
    #[cold]
    fn from(Incomparable(word): Incomparable) -> Self {
        Fault::Unhashable { type_word: word.get() }.into()
    }
}

impl MapObject {
    /// # Safety
    /// The address is nil or of a map, which outlives the result.
    #[inline(always)]
    unsafe fn at<'a>(address: u64) -> Option<&'a Self> {
        // SAFETY: the caller's promise.
        unsafe { pointer::<Self>(address).as_ref() }
    }

    /// An empty map, which no root holds yet.
    #[inline(always)]
    fn new<'a>(kind: &'static Kind, seed: u64, source: Source) -> Result<&'a Self, Trouble> {
        let object = source.bump(kind.object_bump).or_else(|| source.allocate(kind.object, 1));
        let object = object.ok_or(Trouble::NoMemory)?.as_ptr::<Self>();

        // SAFETY: the object is new, and has this layout.
        unsafe {
            object.write(Self {
                summary: UnsafeCell::new(Table::new().summary()),
                seed,
                is_being_written: AtomicBool::new(false),
                has_had_cursor: AtomicBool::new(false),
                annex: AtomicPtr::default(),
                version: AtomicU64::new(0),
                kind: Some(kind),
            });
            if kind.needs_annex {
                (*object).add_annex(source)?;
            }
            Ok(&*object)
        }
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).expose_provenance()
    }

    #[inline(always)]
    fn kind(&self) -> &'static Kind {
        // SAFETY: only the collector can meet a map that is still zeros, and it checks.
        unsafe { self.kind.unwrap_unchecked() }
    }

    #[inline(always)]
    fn is_being_written(&self) -> bool {
        self.is_being_written.load(Relaxed)
    }

    /// Runs `work`, which is given the version to claim if it is to change the table.
    #[inline(always)]
    fn write(&self, work: impl FnOnce(Version) -> Outcome) -> Outcome {
        if self.is_being_written() {
            return Err(Trouble::Race);
        }
        self.is_being_written.store(true, Relaxed);
        let outcome = work(Version(self.version.load(Acquire) & !1));
        self.is_being_written.store(false, Relaxed);
        outcome
    }

    /// Runs `change` as the only writer, if the table still has that version.
    #[inline(always)]
    fn claim(&self, Version(version): Version, change: impl FnOnce() -> Outcome) -> Outcome {
        // A thread that joins the instance from now on will find the flag set.
        if self.kind().world.maps.may_race.load(Relaxed) {
            let claimed = self.version.compare_exchange(version, version + 1, Acquire, Relaxed);
            claimed.or(Err(Trouble::Race))?;
        }
        let outcome = change();
        self.version.store(version + layout::MOVED, Release);
        outcome
    }
}

impl Processor {
    #[cold]
    fn map_race(&mut self, message: &'static str) -> Detour {
        Error::Fatal { message, traceback: self.traceback() }.into()
    }

    /// Runs `attempt`, and if it lacks memory, collects and runs it again.
    #[inline(always)]
    fn with_map_memory(&mut self, attempt: impl Fn(Source) -> Outcome) -> Step {
        match attempt(Source::asking(self)) {
            Ok(word) => Ok(word as u64),
            Err(trouble) => self.retry_map(trouble, attempt),
        }
    }

    #[cold]
    #[inline(never)]
    fn retry_map(&mut self, trouble: Trouble, attempt: impl Fn(Source) -> Outcome) -> Step {
        let Trouble::NoMemory = trouble else { return Err(self.map_failure(trouble)) };
        self.stopped(|mutator| mutator.collect());
        let outcome = attempt(Source::insisting(self));
        outcome.map(|word| word as u64).map_err(|trouble| self.map_failure(trouble))
    }

    #[cold]
    fn map_failure(&mut self, trouble: Trouble) -> Detour {
        match trouble {
            Trouble::Key(key) => key.into(),
            Trouble::NoMemory => {
                let refusal = self.world().maps.refusal.lock().take();
                let too_large = || Error::OutOfMemory(GrowError::TooLarge.to_string());
                refusal.map_or_else(too_large, <Error as From<AllocError>>::from).into()
            }
            Trouble::Race => self.map_race("concurrent map writes"),
        }
    }
}

/// A nil map has no entries, but still refuses a key that cannot be hashed.
#[cold]
unsafe fn search_nil(map_type: u64, key: u64) -> Step {
    // SAFETY: the caller gives a descriptor, and a key of it.
    unsafe { keys::hash((*pointer::<MapType>(map_type)).key, pointer(key), 0) }?;
    Ok(0)
}

pub(super) unsafe fn make_map(processor: &mut Processor, [map_type, hint, ..]: Words) -> Step {
    // SAFETY: the argument is a descriptor.
    let kind = unsafe { processor.map_kind(pointer(map_type)) };
    processor.with_map_memory(
        #[inline(always)]
        |source| {
            let map = MapObject::new(kind, fastrand::u64(..), source)?;
            if (1..=layout::SLOTS as u64).contains(&hint) {
                // SAFETY: the map is new.
                unsafe { map.begin(source) }?;
            } else if hint as i64 > 0 {
                // SAFETY: the map is new.
                let reserved = unsafe { operations::reserve(map, hint as usize, source) };
                // As in Go, a hint that cannot be met is no error.
                reserved.or_else(|trouble| if source.may_ask() { Err(trouble) } else { Ok(()) })?;
            }
            Ok(map.address())
        },
    )
}

#[inline]
pub(super) unsafe fn map_find(processor: &mut Processor, [map_type, map, key, ..]: Words) -> Step {
    // SAFETY: the arguments are those.
    unsafe {
        let Some(map) = MapObject::at(map) else { return search_nil(map_type, key) };
        if map.is_being_written() {
            return Err(processor.map_race("concurrent map read and map write"));
        }
        Ok((map.kind().operations.find)(map, pointer(key))? as u64)
    }
}

#[inline]
pub(super) unsafe fn map_assign(processor: &mut Processor, [_, map, key, ..]: Words) -> Step {
    // SAFETY: the arguments are those.
    unsafe {
        let Some(map) = MapObject::at(map) else { return Err(Fault::NilMap.into()) };
        processor.with_map_memory(
            #[inline(always)]
            move |source| (map.kind().operations.assign)(map, pointer(key), source),
        )
    }
}

#[inline]
pub(super) unsafe fn map_delete(
    processor: &mut Processor,
    [map_type, map, key, ..]: Words,
) -> Step {
    // SAFETY: the arguments are those.
    unsafe {
        let Some(map) = MapObject::at(map) else { return search_nil(map_type, key) };
        let source = Source::insisting(processor);
        let deleted = (map.kind().operations.delete)(map, pointer(key), source);
        deleted.map(|count| count as u64).map_err(|trouble| processor.map_failure(trouble))
    }
}

pub(super) unsafe fn map_clear(processor: &mut Processor, [map, ..]: Words) -> Step {
    // SAFETY: the argument is a map.
    let Some(map) = (unsafe { MapObject::at(map) }) else { return Ok(0) };
    let store = Store::any(map, Source::insisting(processor));
    // SAFETY: it runs under a claim.
    let clear = || unsafe {
        map.edit(|table| table.clear(store, table.len()));
        Ok(0)
    };
    let cleared = map.write(|version| map.claim(version, clear));
    cleared.map(|_| 0).map_err(|trouble| processor.map_failure(trouble))
}

pub(super) unsafe fn map_len(_: &mut Processor, [map, ..]: Words) -> Step {
    // SAFETY: the argument is a map.
    Ok(unsafe { MapObject::at(map) }.map_or(0, |map| map.len() as u64))
}

pub(super) unsafe fn map_clone(processor: &mut Processor, [map, ..]: Words) -> Step {
    // SAFETY: the argument is a map.
    let Some(map) = (unsafe { MapObject::at(map) }) else { return Ok(0) };
    if map.is_being_written() {
        return Err(processor.map_race("concurrent map clone and map write"));
    }
    processor.with_map_memory(|source| operations::clone(map, source).map(MapObject::address))
}
