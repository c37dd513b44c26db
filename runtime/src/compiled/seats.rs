//! The processors that are in an instance.
//!
//! A processor that runs its goroutines first *attaches*: it takes a [`Seat`], and lists itself so that
//! it can be interrupted. Queued goroutines refer to the world without counting, so it keeps itself alive.
//! Once the instance has ended, the last processor to detach buries the blocked goroutines, workers
//! bury the others as they meet them, and the world lets go of itself when all are dead.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use gort_gc::raw::{Heap, Mutator};

use super::goroutine::{GoroutineRef, Life};
use super::services::RecentKinds;
use super::solitude::Notice;
use super::{Anchor, World};
use crate::Error;

/// How long a processor that joins waits for one that was alone.
const PATIENCE: Duration = Duration::from_micros(10);

/// What a processor needs for itself while it is attached.
pub(super) struct Seat {
    pub mutator: Mutator,
    pub map_kinds: RecentKinds,
    /// Its number as a worker of every pool, from its first use of one.
    pub pool_worker: Option<usize>,
    /// The processor that was alone when this seat was taken, and has to notice that it no longer is.
    pub disturbed: Option<(Arc<Anchor>, Notice)>,
    /// That processor did not answer in time.
    pub was_refused: bool,
    pub spare: Vec<GoroutineRef>,
    pub ids: Range<u64>,
}

#[derive(Default)]
pub(super) struct Seats {
    vacant: Vec<Seat>,
    pub attached: Vec<Arc<Anchor>>,
    /// The one of those that may think that it is [alone](super::solitude), and the notice that it
    /// has been given. That stands if its giver leaves unanswered, so that a later try succeeds.
    sole: Option<(Arc<Anchor>, Option<Notice>)>,
    pub keep_alive: Option<Arc<World>>,
    /// Once the blocked goroutines are buried: how many records are known to be dead.
    known_dead: Option<usize>,
}

impl Seats {
    pub fn with_vacant(seat: Seat) -> Self {
        Self { vacant: vec![seat], ..Self::default() }
    }

    fn leave_alone_if_single(&mut self) {
        if let [only] = &self.attached[..] {
            only.solitude.set(true);
            self.sole = Some((only.clone(), None));
        }
    }

    fn forget_sole(&mut self, anchor: &Arc<Anchor>) {
        self.sole.take_if(|(sole, _)| Arc::ptr_eq(sole, anchor));
    }
}

impl Seat {
    pub fn new(heap: &Heap) -> Result<Self, Error> {
        let (map_kinds, pool_worker, disturbed, was_refused) = Default::default();
        Ok(Self {
            mutator: heap.mutator()?,
            map_kinds,
            pool_worker,
            disturbed,
            was_refused,
            spare: Vec::new(),
            ids: 0..0,
        })
    }
}

impl World {
    pub fn interrupt_all(&self) {
        self.seats.lock().attached.iter().for_each(|anchor| anchor.interrupt());
    }

    /// Sends the goroutines that run on the host's threads to the workers, which keep time slices.
    pub(super) fn hurry_guests(&self) {
        let seats = self.seats.lock();
        seats
            .attached
            .iter()
            .filter(|anchor| anchor.is_guest)
            .for_each(|guest| guest.request_yield());
    }

    /// It fails only if all seats are taken and the system refuses memory for another.
    pub(super) fn take_seat(&self, anchor: &Arc<Anchor>) -> Result<Seat, Error> {
        let mut seats = self.seats.lock();
        let mut seat = seats.vacant.pop().map_or_else(|| Seat::new(&self.heap), Ok)?;
        if self.baton.is_some() {
            // Whoever has the baton is alone.
            anchor.solitude.set(true);
            seats.attached.push(anchor.clone());
            return Ok(seat);
        }
        seat.disturbed = seats.sole.as_mut().map(|(sole, notice)| {
            (sole.clone(), *notice.get_or_insert_with(|| sole.solitude.revoke()))
        });
        seat.was_refused = false;
        seats.attached.push(anchor.clone());
        seats.leave_alone_if_single();
        self.maps.may_race.store(seats.attached.len() > 1, Relaxed);
        Ok(seat)
    }

    /// Waits a moment for the processor that the seat has disturbed to use atomic instructions again,
    /// and says whether it does. If not, its thread is probably not running.
    #[cold]
    pub(super) fn await_company(&self, seat: &mut Seat, own: &Anchor) -> bool {
        let Some((other, notice)) = &seat.disturbed else { return true };
        // On one thread, a waker or a destructor has called in, and the other waits for its return.
        if other.thread.load(Relaxed) != own.thread.load(Relaxed) {
            seat.mutator.leave();
            let start = Instant::now();
            while !other.solitude.has_taken(*notice) && start.elapsed() < PATIENCE {
                if !other.is_interrupted() {
                    other.interrupt();
                }
                std::hint::spin_loop();
            }
            seat.mutator.enter();
            seat.was_refused = !other.solitude.has_taken(*notice);
            if seat.was_refused {
                return false;
            }
            self.seats.lock().forget_sole(other);
        }
        seat.disturbed = None;
        true
    }

    /// Unlists a processor, and says whether it must bury the blocked goroutines. After the last
    /// one has gone from an instance that has ended, nothing blocks in it again.
    pub(super) fn stand_up(&self, anchor: &Arc<Anchor>, seat: &Seat) -> bool {
        let mut seats = self.seats.lock();
        seats.attached.retain(|other| !Arc::ptr_eq(other, anchor));
        anchor.solitude.set(false);
        if self.baton.is_none() {
            seats.forget_sole(anchor);
            if !seat.was_refused {
                seats.leave_alone_if_single();
            }
            self.maps.may_race.store(seats.attached.len() > 1, Relaxed);
        }
        let must_bury =
            self.group.has_ended() && seats.attached.is_empty() && seats.known_dead.is_none();
        if must_bury {
            seats.known_dead = Some(0);
        }
        must_bury
    }

    pub(super) fn vacate(&self, seat: Seat) {
        let mut seats = self.seats.lock();
        seats.vacant.push(seat);
        if let Some(dead) = &mut seats.known_dead {
            let records = self.records.read();
            *dead += records[*dead..].iter().take_while(|record| !record.is(Life::Alive)).count();
            if *dead == records.len() {
                seats.keep_alive = None;
            }
        }
    }
}
