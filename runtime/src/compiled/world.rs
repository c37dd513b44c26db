//! What the goroutines of one instance share.
//!
//! A processor that runs them first *attaches*: it takes a [`Seat`], and lists itself so that it can
//! be interrupted. Queued goroutines refer to the world without counting, so it keeps itself alive.
//! Once the instance has ended, the last processor to detach buries the blocked goroutines, workers
//! bury the others as they meet them, and the world lets go of itself when all are dead.

use std::ops::Range;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use gort_gc::raw::{External, Heap, Host, Mutator, Root, Settings};
use gort_stacks::arch::lessstack;
use gort_stacks::raw::{Policy, Stats};
use parking_lot::{Mutex, RwLock};

use super::baton::Baton;
use super::goroutine::{Extras, Goroutine, GoroutineRef, Life, Next};
use super::leaks::{LeakSearch, Origin};
use super::program::Code;
use super::services::{Maps, Pools, RecentKinds, WaitTable};
use super::solitude::Notice;
use super::trace::Tracer;
use super::visit::Belongings;
use super::{Anchor, Program};
use crate::group::{Group, Prospect};
use crate::{Blocked, Config, Error, Runtime};

/// How many records move between a seat and its world at a time.
const BATCH: usize = 32;

/// So many bytes of spare stacks are never worth returning at once.
const SPARE: usize = 1 << 20;

/// How long a processor that joins waits for one that was alone.
const PATIENCE: Duration = Duration::from_micros(10);

pub(crate) struct World {
    pub(super) group: Arc<Group>,
    pub(super) code: Arc<Code>,
    pub(super) config: Config,
    pub(super) policy: Policy,
    /// The policy's limit, or a lower one that the program has set.
    pub(super) stack_limit: AtomicUsize,
    pub(super) heap: Heap,
    pub(super) globals: Root,
    pub(super) gates: WaitTable,
    pub(super) maps: Maps,
    pub(super) pools: Pools,
    /// It is there if the goroutines take turns.
    pub(super) baton: Option<Baton<GoroutineRef>>,
    /// How many goroutines count toward their limit.
    pub(super) started: AtomicUsize,
    pub(super) belongings: Belongings,
    /// Every record, alive or not.
    pub(super) records: RwLock<Vec<GoroutineRef>>,
    free: Mutex<Vec<GoroutineRef>>,
    seats: Mutex<Seats>,
    pub(super) stacks: Mutex<StackAccount>,
    /// The next record for a marking thread to scan.
    pub(super) scan_cursor: AtomicUsize,
    pub(super) leaks: LeakSearch,
    pub(super) tracer: OnceLock<Arc<Tracer>>,
    /// The most bytes of objects and maps that a collection has started with.
    pub(super) peak_bytes: AtomicUsize,
    pub(super) finalizing: AtomicBool,
    pub(super) tidying: AtomicBool,
    pub(super) chores: Arc<Group>,
    pub(super) this: Weak<World>,
}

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
    spare: Vec<GoroutineRef>,
    ids: Range<u64>,
}

#[derive(Default)]
struct Seats {
    vacant: Vec<Seat>,
    attached: Vec<Arc<Anchor>>,
    /// The one of those that may think that it is [alone](super::solitude), and the notice that it
    /// has been given. That stands if its giver leaves unanswered, so that a later try succeeds.
    sole: Option<(Arc<Anchor>, Option<Notice>)>,
    keep_alive: Option<Arc<World>>,
    /// Once the blocked goroutines are buried: how many records are known to be dead.
    known_dead: Option<usize>,
}

impl Seats {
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

#[derive(Default)]
pub(super) struct StackAccount {
    pub totals: Stats,
    /// What the heap has been told of `totals.bytes`.
    charged: usize,
    /// The most that has been since spare stacks were last trimmed.
    peak: usize,
    /// What the last collection found grown and unused.
    pub idle: usize,
}

impl World {
    pub(super) fn new(
        runtime: &Runtime,
        program: &Program,
        config: Config,
        belongings: Belongings,
    ) -> Result<Arc<Self>, Error> {
        let (code, group) = (program.0.clone(), Group::new(runtime.scheduler().clone()));
        let settings = Settings {
            reserve: config.heap_reserve,
            gc_percent: config.gc_percent,
            soft_limit: config.soft_limit,
            hard_limit: config.hard_limit,
            markers: if config.takes_turns { 1 } else { group.scheduler.workers },
            stress: config.gc_stress,
            trace: config.gc_trace,
            repeatable_addresses: group.scheduler.config.seed.is_some(),
            ..Settings::default()
        };
        let heap = Heap::new(settings, code.image.layouts.clone())?;
        let mut seat = Seat::new(&heap)?;
        seat.mutator.enter();
        // SAFETY: the mutator has entered, and zeros are fit for any bitmap.
        let globals =
            unsafe { heap.root(seat.mutator.alloc_after_collection(code.image.globals)?) };
        seat.mutator.leave();

        let world = Arc::new_cyclic(|this| Self {
            policy: Policy {
                strategy: config.strategy,
                limit: config.stack_limit,
                grace: 0,
                poison: config.stack_stress.is_some(),
                lessstack: lessstack(),
            },
            stack_limit: AtomicUsize::new(config.stack_limit),
            seats: Mutex::new(Seats { vacant: vec![seat], ..Seats::default() }),
            chores: runtime.chores().clone(),
            this: this.clone(),
            gates: WaitTable::default(),
            maps: Maps::default(),
            pools: Pools::default(),
            baton: config.takes_turns.then(Baton::new),
            started: AtomicUsize::new(0),
            belongings,
            records: RwLock::default(),
            free: Mutex::default(),
            stacks: Mutex::default(),
            scan_cursor: AtomicUsize::new(0),
            leaks: LeakSearch::default(),
            tracer: OnceLock::new(),
            peak_bytes: AtomicUsize::new(0),
            finalizing: AtomicBool::new(false),
            tidying: AtomicBool::new(false),
            group,
            code,
            config,
            heap,
            globals,
        });
        world.seats.lock().keep_alive = Some(world.clone());
        world.heap.set_host(world.this.clone() as Weak<dyn Host>);
        _ = world.group.world.set(world.this.clone());
        Ok(world)
    }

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

    /// Adds to the statistics of stacks, and charges the heap for their memory. If that passes the
    /// hard limit, it says so, and the charge is tried again next time.
    pub(super) fn account(&self, change: Stats) -> Option<Error> {
        let mut account = self.stacks.lock();
        account.totals += change;
        // One processor may report freeing a stack before another reports making it.
        let owed = account.totals.bytes.max(0) as usize;
        match owed.checked_sub(account.charged) {
            Some(0) => {}
            Some(more) => {
                if let Err(error) = self.heap.charge(External::Stacks, more) {
                    return Some(error.into());
                }
            }
            None => self.heap.refund(External::Stacks, account.charged - owed),
        }
        (account.charged, account.peak) = (owed, account.peak.max(owed));
        // Stacks that have ended are not charged, so the process must not keep much of their memory.
        if self.config.hard_limit.is_some_and(|limit| account.peak - owed > SPARE.max(limit / 32)) {
            account.peak = owed;
            self.group.scheduler.stacks.trim_closely();
        }
        None
    }

    pub fn count_goroutines(&self) -> usize {
        self.records.read().iter().filter(|record| record.is(Life::Alive)).count()
    }

    pub fn prospect(&self) -> Prospect {
        let records = self.records.read();
        let alive = records.iter().filter(|record| record.is(Life::Alive));
        let prospect = |goroutine: &GoroutineRef| match goroutine.sleeper.is_armed() {
            true => goroutine.parked.prospect(),
            false => Prospect::Certain,
        };
        Prospect::best(alive.map(prospect))
    }

    /// Stops the instance, if `is_stuck` still holds when no processor is half-way through parking
    /// a goroutine. Then it buries the blocked goroutines, and gives `end` a report of them.
    pub fn end_blocked(&self, is_stuck: impl FnOnce() -> bool, end: impl FnOnce(Vec<Blocked>)) {
        self.group.scheduler.with_processor(|processor| {
            if processor.attach(self).is_err() {
                return;
            }
            // A worker keeps its seat while it polls a future, which may take for ever.
            let is_away = |anchor: &Arc<Anchor>| {
                Arc::ptr_eq(anchor, processor.anchor()) || anchor.foreign_call().is_some()
            };
            // If the instance has ended, one who has stood up may be burying already. If it ends
            // later, our seat keeps others from that.
            if !self.seats.lock().attached.iter().all(is_away) || !is_stuck() {
                return;
            }
            self.group.stop_admitting();
            let mut blocked = Vec::new();
            // What the host started at the last moment may be running, and could wake the others.
            if !self.group.was_active() {
                processor.bury_blocked(|processor| blocked.push(processor.report_blocked()));
            }
            end(blocked);
        });
    }
}

impl Seat {
    fn new(heap: &Heap) -> Result<Self, Error> {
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

impl Drop for World {
    fn drop(&mut self) {
        // SAFETY: the world kept itself alive until they were all dead.
        self.records.get_mut().drain(..).for_each(|record| unsafe { record.free() });
    }
}
