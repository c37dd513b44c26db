//! Scheduling that a seed decides, so that a run can be repeated.
//!
//! There is one worker, and nothing that it does depends on the real clock. Every prologue and poll
//! of compiled code stops and is counted: it moves the [virtual clock](super::source), and may by
//! chance end the goroutine's turn. The next goroutine is drawn from all that can run. When none can,
//! the clock jumps to the next timer.
//!
//! Some bugs need a switch in a window of one poll, and others a goroutine that gets far ahead. So
//! the odds of a switch are drawn too, whenever a goroutine has been the only one. A window is of use
//! only if it stays open while others run, so the draw usually favours whoever was not just preempted.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

use parking_lot::Mutex;

use super::source::{Moment, VirtualClock};
use super::station::Local;
use super::timers::Timers;
use super::{Runnable, Scheduler, worker};
use crate::compiled::Processor;

/// The mean number of polls in a turn is one of these.
const TURNS: [u64; 10] = [1, 2, 2, 3, 3, 4, 8, 30, 300, 20_000];
/// So many prologues count as one poll. Few are where a race is decided.
const PROLOGUES_IN_A_POLL: u64 = 4;
/// One draw in so many is even, and the others take the front of the line.
const EVEN_DRAWS: [u64; 4] = [1, 4, 8, 8];
/// Turns grow by their first length after each so many preemptions in a row, so that goroutines
/// which only compute do not spend their time switching.
const PATIENT_AFTER: u64 = 256;
/// As real ones are, a timer is late by up to this many nanoseconds, so those that are close race.
const LATENESS: u64 = 50_000;
/// A timer later than this is a program's way to say never, and the clock could not go far past it.
const HORIZON: Moment = Moment(200 * 365 * 24 * 3600 * 1_000_000_000);
/// How long the worker waits for a thread of the host to finish starting a call.
const HOST_PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Seeded {
    draw: Mutex<Draw>,
    pub timers: Mutex<Timers>,
    /// How many are in the draw.
    waiting: AtomicUsize,
    /// The goroutine's turn ends when so many more prologues have had a rival for the worker...
    prologues_left: AtomicU64,
    /// ...or at this moment, when a timer is due.
    turn_ends: AtomicU64,
    /// The threads of the host that have a processor.
    pub guests: AtomicUsize,
}

struct Draw {
    /// Those that are new or were woken join at the front, and those that gave way at the back.
    runnable: VecDeque<Runnable>,
    chance: fastrand::Rng,
    mean_turn: u64,
    even_draws: u64,
    preemptions: u64,
}

impl Seeded {
    pub fn new(seed: u64) -> Self {
        let chance = fastrand::Rng::with_seed(seed).fork();
        Self {
            draw: Mutex::new(Draw {
                runnable: VecDeque::new(),
                chance,
                mean_turn: 1,
                even_draws: 1,
                preemptions: 0,
            }),
            timers: Mutex::default(),
            waiting: AtomicUsize::new(0),
            prologues_left: AtomicU64::new(0),
            turn_ends: AtomicU64::new(0),
            guests: AtomicUsize::new(0),
        }
    }

    pub fn has_work(&self) -> bool {
        self.waiting.load(Relaxed) > 0 || self.next_timer().is_some()
    }

    fn next_timer(&self) -> Option<Moment> {
        self.timers.lock().next_deadline().filter(|&deadline| deadline < HORIZON)
    }

    /// For a host function that calls back. If that call had to wait, the run might not repeat.
    pub fn lengthen_turn(&self) {
        self.prologues_left.fetch_max(1 << 20, Relaxed);
    }

    pub fn work(&self, local: &Local, processor: &mut Processor) {
        let scheduler = &local.scheduler;
        let has_work = || scheduler.has_work();
        processor.anchor().count_polls();
        loop {
            scheduler.wake_monitor();
            scheduler.follow_up(scheduler.idle.end_search(has_work));
            self.await_guests(scheduler);
            while worker::may_stay(local) && self.take_turn(local, processor) {}
            processor.detach();
            scheduler.idle.start_search();
            if !scheduler.idle.sleep(has_work) {
                return;
            }
        }
    }

    /// Which seat the worker gets, and so which addresses and goroutine numbers, must not depend on
    /// whether the host has given its own back yet.
    fn await_guests(&self, scheduler: &Scheduler) {
        let deadline = scheduler.source.real_now().after(HOST_PATIENCE);
        while self.guests.load(SeqCst) > scheduler.parked_callers.lock().len()
            && scheduler.source.real_now() < deadline
        {
            std::thread::yield_now();
        }
    }

    /// Runs one goroutine for a turn, and says whether there was one.
    fn take_turn(&self, local: &Local, processor: &mut Processor) -> bool {
        let Some(mut runnable) = self.choose(local) else { return false };
        worker::start_slice(local);
        while let Some(refused) = worker::run(runnable, processor) {
            runnable = refused;
            std::thread::yield_now();
        }
        true
    }

    fn choose(&self, local: &Local) -> Option<Runnable> {
        let scheduler = &local.scheduler;
        let clock = scheduler.virtual_clock();
        let has_blocked = !local.global_first.take();
        clock.pass_switch(has_blocked);
        let (mut draw, next_timer) = loop {
            // A waker may be anyone's code, so nothing is locked meanwhile.
            let wakes = self.timers.lock().expire(clock.peek());
            wakes.into_iter().for_each(|wake| wake.wake());
            let next_timer = self.next_timer();
            let mut draw = self.draw.lock();
            let stations = scheduler.stations.read();
            let others = stations.iter().filter(|other| !Arc::ptr_eq(other, &local.station));
            let others = others.flat_map(|station| station.take_all());
            let global = std::iter::from_fn(|| local.take_one_global());
            let arrivals = others.chain(global).chain(local.station.take_all());
            arrivals.for_each(|runnable| draw.runnable.push_front(runnable));
            if !has_blocked && !draw.runnable.is_empty() {
                draw.runnable.rotate_left(1);
            }
            if !draw.runnable.is_empty() {
                break (draw, next_timer);
            }
            clock.jump_to(Moment(next_timer?.0.saturating_add(draw.chance.u64(..LATENESS))));
        };
        scheduler.source.refresh();
        clock.show_to_locks();

        self.prologues_left.store(draw.turn_length(has_blocked), Relaxed);
        self.turn_ends.store(next_timer.map_or(u64::MAX, |moment| moment.0), Relaxed);
        self.waiting.store(draw.runnable.len() - 1, Relaxed);
        let Draw { runnable, chance, even_draws, .. } = &mut *draw;
        let is_even = chance.u64(..*even_draws) == 0;
        runnable.swap_remove_front(if is_even { chance.usize(..runnable.len()) } else { 0 })
    }
}

/// Has another worker take over from one that is about to wait for a goroutine.
pub(super) fn make_way(Local { scheduler, station, .. }: &Local) {
    scheduler.idle.replace(|_| !station.replaced.swap(true, SeqCst));
    scheduler.notify();
}

impl Draw {
    fn turn_length(&mut self, has_blocked: bool) -> u64 {
        self.preemptions = if has_blocked { self.preemptions / 2 } else { self.preemptions + 1 };
        if self.runnable.len() == 1 {
            let mut one_of = |all: &[u64]| all[self.chance.usize(..all.len())];
            (self.mean_turn, self.even_draws) = (one_of(&TURNS), one_of(&EVEN_DRAWS));
            self.preemptions = 0;
        }
        let mean = self.mean_turn * (1 + self.preemptions / PATIENT_AFTER);
        self.chance.u64(..2 * mean * PROLOGUES_IN_A_POLL)
    }
}

impl Scheduler {
    fn virtual_clock(&self) -> &VirtualClock {
        self.source.virtual_clock.as_ref().expect("a seeded runtime has a virtual clock")
    }

    /// Counts a poll of a seeded runtime, and says whether it ends the goroutine's turn. A thread of
    /// the host has no turns: it leaves its call to the worker at once.
    #[inline]
    pub fn count_poll(self: &Arc<Self>, is_prologue: bool, has_rival: bool) -> bool {
        let has_woken = self.with_local(|local| local.station.has_next());
        let (Some(seeded), Some(has_woken)) = (&self.seeded, has_woken) else { return true };
        if self.virtual_clock().pass_poll().0 >= seeded.turn_ends.load(Relaxed) {
            return true;
        }
        if !has_rival && !has_woken && seeded.waiting.load(Relaxed) == 0 && self.global.is_empty() {
            return false;
        }
        let left = seeded.prologues_left.load(Relaxed);
        let left = left.checked_sub(if is_prologue { 1 } else { PROLOGUES_IN_A_POLL });
        seeded.prologues_left.store(left.unwrap_or(0), Relaxed);
        left.is_none()
    }
}
