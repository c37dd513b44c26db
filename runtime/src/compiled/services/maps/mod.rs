//! Maps, for compiled code: [`gort_maps::raw`]'s table in an object of the heap.
//!
//! ```text
//! cursor ---> token <- - MapObject ---> Kind (one for each descriptor)
//!    \------------------>  |  ^
//!                          v  |         a block leads back to its map, so the address
//!                         blocks        of a value keeps all that it may point to
//! ```
//!
//! An operation never collects. One that needs memory when a collection is due fails with the table
//! unharmed, and is tried again afterwards.
//!
//! Invariant: the table changes only while the object's state is `WRITING`, which one thread can
//! make it at a time, or while the world is stopped.

mod collection;
mod kind;
mod memory;
mod operations;

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicUsize};

use gort_gc::raw::{AllocError, HeapAddr};
use gort_maps::RandomState;
use gort_maps::raw::{GrowError, Table};
use gort_stacks::raw::WORD;

pub(in crate::compiled) use self::collection::Maps;
use self::kind::Kind;
pub(in crate::compiled) use self::kind::RecentKinds;
use self::memory::{Source, Store};
use super::keys::{self, Incomparable};
use super::{Words, pointer};
use crate::compiled::abi::{MapCursor, MapType};
use crate::compiled::processor::{Detour, Processor, Step};
use crate::{Error, Fault};

/// Not written since a collection last looked.
const QUIET: u8 = 0;
const WRITING: u8 = 1;
const WRITTEN: u8 = 2;

#[repr(C)]
struct MapObject {
    /// It is `None` only in memory that is still zeros. The world keeps the kind.
    kind: Option<&'static Kind>,
    seed: RandomState,
    state: AtomicU8,
    /// The cursors that have not been closed. A collection corrects it for abandoned ones.
    cursors: AtomicU32,
    table: UnsafeCell<Table>,
    /// A weak pointer to an object that every open cursor holds.
    token: AtomicUsize,
}

/// Why an operation did nothing.
#[derive(Clone, Copy)]
enum Trouble {
    Key(Incomparable),
    NoMemory,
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
    #[inline]
    fn new<'a>(
        kind: &'static Kind,
        seed: RandomState,
        source: Source,
    ) -> Result<&'a Self, Trouble> {
        let object = source.allocate(kind.object, 1).ok_or(Trouble::NoMemory)?.as_ptr::<Self>();
        let (cursors, table, token) = Default::default();
        // SAFETY: the object is new, and has this layout.
        unsafe {
            let state = WRITTEN.into();
            object.write(Self { kind: Some(kind), seed, state, cursors, table, token });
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
    fn table(&self) -> &Table {
        // SAFETY: a sound program does not write a map while it is read.
        unsafe { &*self.table.get() }
    }

    #[inline(always)]
    fn is_being_written(&self) -> bool {
        self.state.load(Relaxed) == WRITING
    }

    /// Runs `change`, unless another thread is writing. Go's check is cheaper but may let two in,
    /// and the collector could not then trust the table.
    #[inline(always)]
    fn write<T>(&self, change: impl FnOnce() -> T) -> Option<T> {
        (self.state.swap(WRITING, Acquire) != WRITING).then(|| {
            let result = change();
            self.state.store(WRITTEN, Release);
            result
        })
    }
}

impl Processor {
    #[cold]
    fn map_race(&mut self, message: &'static str) -> Detour {
        Error::Fatal { message, traceback: self.traceback() }.into()
    }

    /// Runs `attempt`, and if it lacks memory, collects and runs it again. It gives `None` if it
    /// meets another writer.
    #[inline(always)]
    fn with_map_memory(
        &mut self,
        attempt: impl Fn(Source) -> Option<Result<usize, Trouble>> + Copy,
    ) -> Step {
        match attempt(Source::asking(self)) {
            Some(Ok(word)) => Ok(word as u64),
            failure => self.retry_map(failure, attempt),
        }
    }

    #[cold]
    #[inline(never)]
    fn retry_map(
        &mut self,
        mut outcome: Option<Result<usize, Trouble>>,
        attempt: impl Fn(Source) -> Option<Result<usize, Trouble>>,
    ) -> Step {
        if let Some(Err(Trouble::NoMemory)) = outcome {
            self.stopped(|mutator| mutator.collect());
            outcome = attempt(Source::insisting(self));
        }
        match outcome {
            Some(Ok(word)) => Ok(word as u64),
            Some(Err(Trouble::Key(key))) => Err(key.into()),
            Some(Err(Trouble::NoMemory)) => {
                let refusal = self.world().maps.refusal.lock().take();
                let too_large = || Error::OutOfMemory(GrowError::TooLarge.to_string());
                Err(refusal.map_or_else(too_large, <Error as From<AllocError>>::from).into())
            }
            None => Err(self.map_race("concurrent map writes")),
        }
    }
}

/// A nil map has no entries, but still refuses a key that cannot be hashed.
#[cold]
unsafe fn search_nil(map_type: u64, key: u64) -> Step {
    let seed = RandomState::with_seed(0);
    // SAFETY: the caller gives a descriptor, and a key of it.
    unsafe { keys::hash((*pointer::<MapType>(map_type)).key, pointer(key), &seed) }?;
    Ok(0)
}

pub(super) unsafe fn make_map(processor: &mut Processor, [map_type, hint, ..]: Words) -> Step {
    // SAFETY: the argument is a descriptor.
    let kind = unsafe { processor.map_kind(pointer(map_type)) };
    processor.with_map_memory(|source| {
        let make = || {
            let map = MapObject::new(kind, RandomState::with_seed(fastrand::u64(..)), source)?;
            if hint as i64 > gort_maps::raw::SLOTS as i64 {
                // SAFETY: the map is new.
                let reserved = unsafe { operations::reserve(map, hint as usize, source) };
                // As in Go, a hint that cannot be met is no error.
                reserved.or_else(|trouble| if source.may_ask() { Err(trouble) } else { Ok(()) })?;
            }
            Ok(map.address())
        };
        Some(make())
    })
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
    // SAFETY: the arguments are those, and this is the one writer.
    unsafe {
        let Some(map) = MapObject::at(map) else { return Err(Fault::NilMap.into()) };
        let assign = map.kind().operations.assign;
        processor.with_map_memory(move |source| map.write(|| assign(map, pointer(key), source)))
    }
}

#[inline]
pub(super) unsafe fn map_delete(
    processor: &mut Processor,
    [map_type, map, key, ..]: Words,
) -> Step {
    // SAFETY: the arguments are those, and this is the one writer.
    unsafe {
        let Some(map) = MapObject::at(map) else { return search_nil(map_type, key) };
        let source = Source::insisting(processor);
        match map.write(|| (map.kind().operations.delete)(map, pointer(key), source)) {
            Some(deleted) => Ok(deleted?.into()),
            None => Err(processor.map_race("concurrent map writes")),
        }
    }
}

pub(super) unsafe fn map_clear(processor: &mut Processor, [map, ..]: Words) -> Step {
    // SAFETY: the argument is a map.
    let Some(map) = (unsafe { MapObject::at(map) }) else { return Ok(0) };
    let store = Store::any(map, Source::insisting(processor));
    // SAFETY: this is the one writer.
    let cleared = map.write(|| unsafe {
        let table = store.table();
        table.clear(store, table.len());
    });
    cleared.map(|()| 0).ok_or_else(|| processor.map_race("concurrent map writes"))
}

pub(super) unsafe fn map_len(_: &mut Processor, [map, ..]: Words) -> Step {
    // SAFETY: the argument is a map.
    Ok(unsafe { MapObject::at(map) }.map_or(0, |map| map.table().len() as u64))
}

pub(super) unsafe fn map_clone(processor: &mut Processor, [map, ..]: Words) -> Step {
    // SAFETY: the argument is a map.
    let Some(map) = (unsafe { MapObject::at(map) }) else { return Ok(0) };
    if map.is_being_written() {
        return Err(processor.map_race("concurrent map clone and map write"));
    }
    processor.with_map_memory(|source| Some(operations::clone(map, source).map(MapObject::address)))
}

pub(super) unsafe fn map_range(processor: &mut Processor, [cursor, map, ..]: Words) -> Step {
    let mut opened = MapCursor { value: 0, map: 0, token: 0, position: Default::default() };
    // SAFETY: the argument is a map.
    if let Some(map) = unsafe { MapObject::at(map) }.filter(|map| !map.table().is_empty()) {
        opened.token = map.token.load(Acquire);
        if opened.token == 0 {
            // SAFETY: the layout is the program's, and the arguments are in the frame's map.
            let new = unsafe { processor.allocate(processor.world().code.byte, WORD) }?.get();
            opened.token =
                map.token.compare_exchange(0, new, Release, Acquire).err().unwrap_or(new);
        }
        map.cursors.fetch_add(1, Relaxed);
        (opened.map, opened.position) = (map.address(), map.table().cursor(fastrand::u64(..)));
    }
    processor.world().heap.before_store(pointer(cursor), size_of::<MapCursor>());
    // SAFETY: the argument has room for a cursor.
    unsafe { pointer::<MapCursor>(cursor).write(opened) };
    Ok(0)
}

#[inline]
pub(super) unsafe fn map_next(processor: &mut Processor, words @ [cursor, ..]: Words) -> Step {
    // SAFETY: the argument is a cursor, which keeps its map.
    unsafe {
        let cursor = &mut *pointer::<MapCursor>(cursor);
        let Some(map) = MapObject::at(cursor.map as u64) else { return Ok(0) };
        if map.is_being_written() {
            return Err(processor.map_race("concurrent map iteration and map write"));
        }
        let kind = map.kind();
        let Some(slot) = map.table().advance(kind.shape, &mut cursor.position) else {
            return map_end(processor, words);
        };
        processor.world().heap.store(&raw mut cursor.value, kind.value_in(slot));
        Ok(match kind.key_size {
            0 => HeapAddr::zero_sized().get(),
            _ => slot.key(kind.shape).as_ptr().expose_provenance(),
        } as u64)
    }
}

/// This must not shrink the table: the program may be letting others read it.
pub(super) unsafe fn map_end(processor: &mut Processor, [cursor, ..]: Words) -> Step {
    processor.world().heap.before_store(pointer(cursor), MapCursor::POINTERS * WORD);
    // SAFETY: the argument is a cursor, which keeps its map.
    unsafe {
        let cursor = &mut *pointer::<MapCursor>(cursor);
        if let Some(map) = MapObject::at(cursor.map as u64) {
            map.cursors.fetch_sub(1, Relaxed);
        }
        (cursor.value, cursor.map, cursor.token) = (0, 0, 0);
    }
    Ok(0)
}
