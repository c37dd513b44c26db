//! Where the records of goroutines come from, and where they go.
//!
//! A dead one stays with its seat for the next goroutine. A seat that has many passes them to the
//! world's free list, which a collection empties.

use std::sync::atomic::Ordering::SeqCst;

use gort_stacks::raw::Stats;

use super::World;
use super::goroutine::{Extras, Goroutine, GoroutineRef, Life, Next};
use super::leaks::Origin;
use super::seats::Seat;
use crate::Error;

/// How many records move between a seat and its world at a time.
const BATCH: usize = 32;

impl World {
    /// A goroutine that is ready to be queued. The seat's mutator must have entered.
    #[inline]
    pub(super) fn new_goroutine(&self, seat: &mut Seat, next: Next) -> GoroutineRef {
        let goroutine = seat.spare.pop().unwrap_or_else(|| self.restock(seat));
        if seat.ids.is_empty() {
            let first = self.group.take_ids(BATCH as u64);
            seat.ids = first..first + BATCH as u64;
        }
        // SAFETY: the record is the seat's, and the world is running.
        let state = unsafe { &mut *goroutine.state.get() };
        (state.next, state.id) = (next, seat.ids.next().unwrap_or_default());
        state.origin = Origin::default();
        goroutine.set_life(Life::Alive);
        goroutine
    }

    #[cold]
    fn restock(&self, seat: &mut Seat) -> GoroutineRef {
        let mut free = self.free.lock();
        let kept = free.len().saturating_sub(BATCH);
        seat.spare.extend(free.drain(kept..).inspect(|record| record.set_life(Life::Spare)));
        drop(free);
        if seat.spare.is_empty() {
            let mut records = self.records.write();
            let count = records.len().clamp(1, BATCH);
            seat.spare.extend((0..count).map(|_| GoroutineRef::allocate(self, Life::Spare)));
            records.extend(&seat.spare);
            drop(records);
            let bytes = (count * size_of::<Goroutine>()) as isize;
            self.account(Stats { bytes, ..Stats::default() });
        }
        seat.spare.pop().expect("the seat has just been stocked")
    }

    /// Takes back the record of a dead goroutine. The seat's mutator must have entered.
    #[inline]
    pub(super) fn retire(&self, seat: &mut Seat, goroutine: GoroutineRef) {
        goroutine.set_life(Life::Spare);
        seat.spare.push(goroutine);
        if seat.spare.len() >= 2 * BATCH {
            let surplus = seat.spare.drain(..BATCH).inspect(|record| record.set_life(Life::Free));
            self.free.lock().extend(surplus);
        }
    }

    /// Frees the records that no seat keeps. The world must be stopped.
    pub(super) fn free_dead_records(&self) {
        let mut free = self.free.lock();
        // After the end, `known_dead` counts along the list, and all will soon go together.
        if free.is_empty() || self.group.has_ended() {
            return;
        }
        let mut records = self.records.write();
        records.retain(|record| !record.is(Life::Free));
        let room = 2 * records.len();
        records.shrink_to(room);
        drop(records);
        let bytes = -((free.len() * size_of::<Goroutine>()) as isize);
        // SAFETY: they are dead, and in neither list any more.
        std::mem::take(&mut *free).into_iter().for_each(|record| unsafe { record.free() });
        self.account(Stats { bytes, ..Stats::default() });
    }

    /// Starts the goroutine that runs finalizers, unless there is one.
    pub(super) fn start_finalizers(&self) {
        if !self.finalizing.swap(true, SeqCst) {
            _ = self.start_unseated(Next::Finalize, |extras| extras.runs_finalizers = true);
        }
    }

    /// Starts a goroutine from any thread. It holds no pointer yet, so a collection may miss it.
    pub(super) fn start_unseated(
        &self,
        next: Next,
        prepare: impl FnOnce(&mut Extras),
    ) -> Result<(), Error> {
        let mut free = self.free.lock();
        let used = free.pop().inspect(|record| record.set_life(Life::Spare));
        drop(free);
        let goroutine = used.unwrap_or_else(|| {
            let record = GoroutineRef::allocate(self, Life::Spare);
            self.records.write().push(record);
            self.account(Stats { bytes: size_of::<Goroutine>() as isize, ..Stats::default() });
            record
        });
        // The lock keeps this from slipping in after the end has been dealt with.
        let seats = self.seats.lock();
        if self.group.has_ended() {
            return Err(self.group.error());
        }
        // SAFETY: nothing looks into a record that is not alive.
        let state = unsafe { &mut *goroutine.state.get() };
        (state.next, state.id, state.origin) = (next, self.group.take_ids(1), Origin::default());
        prepare(state.extras());
        goroutine.set_life(Life::Alive);
        drop(seats);
        goroutine.ready();
        Ok(())
    }

    pub fn count_goroutines(&self) -> usize {
        self.records.read().iter().filter(|record| record.is(Life::Alive)).count()
    }
}
