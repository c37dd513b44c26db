//! A worker's loop: take a goroutine, run it, and look for more when there is none.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};

use smallvec::SmallVec;

use super::source::random_below;
use super::station::{Kind, Local, Station};
use super::{Runnable, Scheduler};
use crate::compiled::Processor;
use crate::wait::take_congestion;

/// One slice in this many goes to the global queue, so that busy workers cannot starve it.
const GLOBAL_EVERY: u64 = 61;
/// A goroutine in a run-next slot is stolen only if its worker has not switched for this long.
/// Usually its waker is about to block, and moving it would cost more than the wait.
const PATIENCE: Duration = Duration::from_micros(4);
const LOOKS_BEFORE_REST: usize = 12;
/// Goroutines that run for less than this finish sooner on the worker that started them, where what
/// they share stays in one cache.
const WORTH_STEALING: Duration = Duration::from_micros(2);
/// So many waiting goroutines are worth stealing however short they are, to keep their memory down.
const LONG_BACKLOG: usize = 4096;
const LONGEST_PAUSE: Duration = Duration::from_micros(500);
const NAP: Duration = Duration::from_micros(60);

pub(super) fn work(scheduler: Arc<Scheduler>) {
    scheduler.source.seed_thread();
    let mut processor = Processor::new(scheduler.stacks.clone(), false);
    Local::scope(scheduler, processor.anchor().clone(), |local| {
        if let Some(seeded) = &local.scheduler.seeded {
            return seeded.work(local, &mut processor);
        }
        let idle = &local.scheduler.idle;
        local.scheduler.wake_monitor();
        let mut pause = Duration::ZERO;
        while let Some(first) = search(local) {
            start_slice(local);
            let (start, switches) = (Instant::now(), local.station.turn.switches.load(Relaxed));
            let (mut next, mut was_refused) = (Some(first), false);
            while let Some(runnable) = next {
                count(&local.station.turn.switches);
                if let Some(refused) = run(runnable, &mut processor) {
                    local.put_last(refused);
                    local.give_all_away();
                    was_refused = true;
                    break;
                }
                next = take_next(local);
            }
            processor.detach();
            idle.start_search();
            let (spell, switches) =
                (start.elapsed(), local.station.turn.switches.load(Relaxed) - switches);
            let was_futile = take_congestion()
                || spell < LONGEST_PAUSE && spell < WORTH_STEALING * switches as u32;
            pause = if was_futile || was_refused {
                LONGEST_PAUSE.min(2 * pause + NAP)
            } else {
                Duration::ZERO
            };
            if was_refused {
                // The worker that has to answer may be waiting for this core.
                std::thread::sleep(pause);
            } else if was_futile {
                stand_back(local, pause);
            }
        }
    });
}

/// Runs a goroutine until it stops, or gives it back if the processor [refuses](Processor::run).
#[inline(always)]
pub(super) fn run(runnable: Runnable, processor: &mut Processor) -> Option<Runnable> {
    match runnable.kind() {
        Kind::Compiled(goroutine) if processor.run(goroutine) => {}
        Kind::Compiled(goroutine) => return Some(goroutine.into()),
        Kind::Future(task) => processor.outside(|| task.run()),
    }
    None
}

#[inline]
fn count(counter: &AtomicU64) {
    counter.store(counter.load(Relaxed) + 1, Relaxed);
}

#[inline]
pub(super) fn start_slice(local: &Local) {
    count(&local.station.turn.slices);
    local.station.anchor.withdraw_yield_request();
}

/// False for a worker that was replaced while it was stuck, and is now one too many.
#[inline]
pub(super) fn may_stay(local: &Local) -> bool {
    let Local { station, scheduler, .. } = local;
    if station.replaced.load(Relaxed) && station.replaced.swap(false, SeqCst) {
        scheduler.idle.reinstate();
        if scheduler.idle.is_crowded() {
            local.give_all_away();
            return false;
        }
    }
    true
}

#[inline]
fn take_next(local: &Local) -> Option<Runnable> {
    let Local { station, scheduler, .. } = local;
    may_stay(local).then_some(())?;
    if let Some(next) = station.take_next() {
        if !station.anchor.yield_requested() {
            return Some(next);
        }
        local.put_last(next);
    }
    if scheduler.idle.is_crowded() {
        local.give_all_away();
        return None;
    }
    start_slice(local);
    let due = station.turn.slices.load(Relaxed).is_multiple_of(GLOBAL_EVERY);
    let global = (local.global_first.take() || due).then(|| local.take_global()).flatten();
    global.or_else(|| local.take_own()).or_else(|| local.take_global())
}

/// After a spell of very short goroutines, lets a worker that is making them keep them for a while.
fn stand_back(local: &Local, pause: Duration) {
    let scheduler = &local.scheduler;
    let is_swamped =
        scheduler.stations.read().iter().any(|station| station.backlog() >= LONG_BACKLOG);
    if !is_swamped && scheduler.global.is_empty() && scheduler.has_work() {
        std::thread::sleep(pause);
    }
}

/// Returns work, sleeping until there is some, or `None` if the thread should end. The worker
/// counts as searching when this is called.
fn search(local: &Local) -> Option<Runnable> {
    let scheduler = &local.scheduler;
    let has_work = || scheduler.has_work();
    loop {
        let mut others_are_switching = false;
        for look in 0.. {
            if scheduler.idle.is_crowded() {
                break;
            }
            if look >= LOOKS_BEFORE_REST {
                // Workers that keep switching would wake a sleeper at once, at the cost of a system
                // call to them. So one searcher stays on watch, mostly napping.
                if !std::mem::take(&mut others_are_switching) || !scheduler.idle.is_only_searcher()
                {
                    break;
                }
                std::thread::sleep(NAP);
            }
            if let Some(found) = look_around(local, &mut others_are_switching) {
                scheduler.follow_up(scheduler.idle.end_search(has_work));
                return Some(found);
            }
        }
        // The monitor may have replaced this worker just as its last poll returned.
        if local.station.replaced.swap(false, SeqCst) {
            scheduler.idle.reinstate();
        }
        if !scheduler.idle.sleep(has_work) {
            return None;
        }
        scheduler.wake_monitor();
    }
}

fn look_around(local: &Local, others_are_switching: &mut bool) -> Option<Runnable> {
    if let Some(found) = local.take_global() {
        return Some(found);
    }
    let stations = local.scheduler.stations.read();
    let (head, tail) = stations.split_at(random_below(stations.len()));
    let others = || tail.iter().chain(head).filter(|other| !Arc::ptr_eq(other, &local.station));
    if let Some(found) = others().find_map(|victim| local.steal_from(victim)) {
        return Some(found);
    }

    let switches = |station: &Station| station.turn.switches.load(Relaxed);
    let before: SmallVec<[_; 8]> = others().map(|s| (switches(s), s.has_next())).collect();
    let start = Instant::now();
    while start.elapsed() < PATIENCE && local.scheduler.global.is_empty() {
        std::hint::spin_loop();
    }
    others().zip(before).find_map(|(victim, (before, had_next))| {
        let has_switched = switches(victim) != before;
        *others_are_switching |= has_switched;
        (had_next && !has_switched).then(|| victim.take_next())?
    })
}
