//! Loops over maps.
//!
//! A cursor takes a stretch of entries from its table at a time, and compiled code steps through
//! those itself. If entries may have moved, what is left of them goes back, and is sought anew.
//!
//! Nothing moves within the one bucket of a map that has no [annex](super::annex), so its cursors save
//! the atomic count, and have its block as their token.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use gort_gc::raw::HeapAddr;
use gort_stacks::raw::WORD;

use super::MapObject;
use super::layout::{HEADER, MOVED, SLOTS, TAGS};
use crate::compiled::abi::MapCursor;
use crate::compiled::processor::{Processor, Step};
use crate::compiled::services::{Words, pointer};

impl MapObject {
    /// Gives a new cursor its token, and says whether it has been counted.
    ///
    /// # Safety
    /// A root holds the map.
    #[inline(always)]
    unsafe fn admit_cursor(&self, processor: &mut Processor) -> Step<(usize, bool)> {
        let Some(annex) = self.annex() else {
            if !self.has_had_cursor.load(Relaxed) {
                self.has_had_cursor.store(true, Relaxed);
            }
            return Ok((self.lone_block().map_or(0, HeapAddr::get), false));
        };
        let mut token = annex.token.load(Acquire);
        if token == 0 {
            // SAFETY: the layout is the program's, and the rest is the caller's promise.
            let new = unsafe { processor.allocate(processor.world().code.byte, WORD) }?.get();
            token = annex.token.compare_exchange(0, new, Release, Acquire).err().unwrap_or(new);
        }
        annex.cursors.fetch_add(1, Relaxed);
        Ok((token, true))
    }
}

impl MapCursor {
    /// Takes the next stretch, if the table gives one and its entries lie in their slots.
    #[inline(always)]
    fn refill(&mut self, map: &MapObject) {
        let (kind, version) = (map.kind(), map.version.load(Acquire));
        // A loop that changes its map would throw most of a long one away.
        let is_long = self.entries == 0 && self.version ^ version < MOVED;
        self.position.leave(std::mem::take(&mut self.entries));
        (self.version, self.is_last) = (version, false);
        if kind.lies_in_slots()
            // SAFETY: the shape is the map's.
            && let Some(next) = unsafe { map.table().stretch(kind.shape, &mut self.position, is_long) }
        {
            [self.header, self.keys] =
                [next.header, next.keys].map(|at| at.as_ptr().expose_provenance());
            (self.values, self.body_size) = (self.keys + kind.to_values, kind.shape.body_size());
            (self.entries, self.offset) = (next.entries, next.offset as usize);
        }
    }

    /// The addresses of the next key and value of the stretch.
    ///
    /// # Safety
    /// No entry has moved since it was taken.
    #[inline(always)]
    unsafe fn step(&mut self) -> Option<(usize, usize)> {
        while self.entries != 0 {
            let bit = self.entries.trailing_zeros() as usize;
            self.entries &= self.entries - 1;
            let (bucket, slot) = (bit / SLOTS, (bit + self.offset) % SLOTS);
            // SAFETY: the bucket is still there.
            let tags =
                unsafe { pointer::<u64>((self.header + bucket * HEADER + TAGS) as u64).read() };
            if tags.to_le_bytes()[slot] != 0 {
                let at = |first, size| first + bucket * self.body_size + slot * size;
                return Some((at(self.keys, self.key_size), at(self.values, self.value_size)));
            }
        }
        None
    }
}

pub(in super::super) unsafe fn map_range(
    processor: &mut Processor,
    [cursor, map, ..]: Words,
) -> Step {
    // SAFETY: the argument is a map.
    let map = unsafe { MapObject::at(map) }.filter(|map| map.len() > 0);
    let (token, is_counted) = match map {
        // SAFETY: the arguments are in the frame's map.
        Some(map) => unsafe { map.admit_cursor(processor) }?,
        None => (0, false),
    };
    processor.world().heap.before_store(pointer(cursor), size_of::<MapCursor>());
    // SAFETY: the argument has room for a cursor.
    let cursor = unsafe {
        pointer::<MapCursor>(cursor).write(MapCursor::default());
        &mut *pointer::<MapCursor>(cursor)
    };
    let Some(map) = map else { return Ok(0) };
    cursor.is_counted = is_counted;
    let kind = map.kind();
    (cursor.map, cursor.token, cursor.version) = (map.address(), token, map.version.load(Relaxed));
    (cursor.key_size, cursor.value_size) = (kind.key_size, kind.value_size);

    cursor.position = map.table().cursor(fastrand::u64(..));
    if !map.is_being_written() {
        cursor.refill(map);
        cursor.is_last = !is_counted && cursor.entries != 0;
    }
    Ok(0)
}

#[inline]
pub(in super::super) unsafe fn map_next(
    processor: &mut Processor,
    words @ [cursor, ..]: Words,
) -> Step {
    // SAFETY: the argument is a cursor, which keeps its map.
    unsafe {
        let cursor = &mut *pointer::<MapCursor>(cursor);
        let Some(map) = MapObject::at(cursor.map as u64) else { return Ok(0) };
        if map.is_being_written() {
            return Err(processor.map_race("concurrent map iteration and map write"));
        }
        let kind = map.kind();
        let (key, value) = loop {
            if cursor.version ^ map.version.load(Acquire) < MOVED
                && let Some(entry) = cursor.step()
            {
                break entry;
            }
            cursor.refill(map);
            if cursor.entries == 0 {
                let Some(slot) = map.table().advance(kind.shape, &mut cursor.position) else {
                    return map_end(processor, words);
                };
                let key = slot.key(kind.shape).as_ptr().expose_provenance();
                let key = if kind.key_size == 0 { HeapAddr::zero_sized().get() } else { key };
                break (key, kind.value_in(slot));
            }
        };
        processor.world().heap.store(&raw mut cursor.value, value);
        Ok(key as u64)
    }
}

/// This must not shrink the table: the program may be letting others read it.
#[inline]
pub(in super::super) unsafe fn map_end(processor: &mut Processor, [cursor, ..]: Words) -> Step {
    processor.world().heap.before_store(pointer(cursor), MapCursor::POINTERS * WORD);
    // SAFETY: the argument is a cursor, which keeps its map.
    unsafe {
        let cursor = &mut *pointer::<MapCursor>(cursor);
        if std::mem::take(&mut cursor.is_counted)
            && let Some(annex) = MapObject::at(cursor.map as u64).and_then(MapObject::annex)
        {
            annex.cursors.fetch_sub(1, Relaxed);
        }
        (cursor.value, cursor.map, cursor.token, cursor.entries) = (0, 0, 0, 0);
    }
    Ok(0)
}
