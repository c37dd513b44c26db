//! What the goroutines of one instance share.

use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, OnceLock, Weak};

use gort_gc::raw::{Heap, Host, Root, Settings};
use gort_stacks::arch::lessstack;
use gort_stacks::raw::Policy;
use parking_lot::{Mutex, RwLock};

use super::account::StackAccount;
use super::baton::Baton;
use super::goroutine::{GoroutineRef, Life};
use super::leaks::LeakSearch;
use super::program::Code;
use super::seats::{Seat, Seats};
use super::services::{Maps, Pools, WaitTable};
use super::trace::Tracer;
use super::visit::Belongings;
use super::{Anchor, Program};
use crate::group::{Group, Prospect};
use crate::{Blocked, Config, Error, Runtime};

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
    pub(super) free: Mutex<Vec<GoroutineRef>>,
    pub(super) seats: Mutex<Seats>,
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
            seats: Mutex::new(Seats::with_vacant(seat)),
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

impl Drop for World {
    fn drop(&mut self) {
        // SAFETY: the world kept itself alive until they were all dead.
        self.records.get_mut().drain(..).for_each(|record| unsafe { record.free() });
    }
}
