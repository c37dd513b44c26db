//! The thread that watches the clock: timers, time slices, stuck workers and deadlocks.
//!
//! It ticks only while some worker is awake. Otherwise it sleeps until the next timer, or the next
//! look at a group that a caller waits for, so an idle runtime uses no CPU.
//!
//! A [seeded](super::seeded) worker keeps its own timers and turns.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, Weak};
use std::thread::ThreadId;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::Scheduler;
use super::source::Moment;
use super::station::Station;
use super::timers::{Timer, Timers};
use crate::Error;
use crate::group::Group;

const TICK: Duration = Duration::from_millis(2);
const TIME_SLICE: Duration = Duration::from_millis(10);
/// Replacing a seeded worker makes its run unrepeatable, so it is only a way out of a wait that
/// other goroutines may have to end.
const SEEDED_PATIENCE: Duration = Duration::from_secs(1);
const FIRST_LOOK: Duration = Duration::from_millis(10);
const RAREST_LOOK: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Monitor {
    agenda: Mutex<Agenda>,
    changed: Condvar,
    ticking: AtomicBool,
}

#[derive(Default)]
struct Agenda {
    timers: Timers,
    /// By the group's address, which the weak reference keeps from being used again.
    watches: HashMap<usize, Watch>,
    /// When the monitor will wake by itself, if it will.
    alarm: Option<Moment>,
    running: bool,
    shut_down: bool,
}

struct Watch {
    group: Weak<Group>,
    due: Moment,
    interval: Duration,
}

/// What a worker was doing at the last tick.
struct Sighting {
    slice: u64,
    slice_start: Moment,
    foreign_call: Option<u64>,
    call_start: Moment,
}

impl Monitor {
    pub fn has_timers(&self) -> bool {
        self.agenda.lock().timers.next_deadline().is_some()
    }

    pub fn shut_down(&self) {
        self.agenda.lock().shut_down = true;
        self.changed.notify_one();
    }
}

impl Scheduler {
    /// Arranges for the timer's sleeper to be claimed at its deadline.
    ///
    /// # Safety
    /// The sleeper is armed, and stays where it is until [`Scheduler::cancel_timer`].
    pub unsafe fn start_timer(self: &Arc<Self>, timer: Timer, group: &Arc<Group>) {
        if let Some(seeded) = &self.seeded {
            // SAFETY: the caller's promise.
            unsafe { seeded.timers.lock().insert(timer, group.clone()) };
            return self.notify();
        }
        // SAFETY: the caller's promise.
        if let Err(error) = unsafe { self.start_real_timer(timer, group) } {
            group.end(error);
        }
    }

    pub fn cancel_timer(&self, timer: Timer) {
        match &self.seeded {
            Some(seeded) => seeded.timers.lock().remove(timer),
            None => self.cancel_real_timer(timer),
        }
    }

    /// A timer whose deadline is on the real clock, even with a seed.
    ///
    /// # Safety
    /// As for [`Scheduler::start_timer`], even if it fails.
    pub(super) unsafe fn start_real_timer(
        self: &Arc<Self>,
        timer: Timer,
        group: &Arc<Group>,
    ) -> Result<(), Error> {
        let mut agenda = self.monitor.agenda.lock();
        // SAFETY: the caller's promise.
        unsafe { agenda.timers.insert(timer, group.clone()) };
        self.wake_monitor_by(agenda, timer.deadline)
    }

    pub(super) fn cancel_real_timer(&self, timer: Timer) {
        self.monitor.agenda.lock().timers.remove(timer);
    }

    /// Looks for a deadlock in `group` for as long as a caller waits for it.
    pub fn watch(self: &Arc<Self>, group: &Arc<Group>) -> Result<(), Error> {
        let mut agenda = self.monitor.agenda.lock();
        let due = self.source.real_now().after(FIRST_LOOK);
        let watch = Watch { group: Arc::downgrade(group), due, interval: FIRST_LOOK };
        agenda.watches.insert(Arc::as_ptr(group).addr(), watch);
        self.wake_monitor_by(agenda, due)
    }

    /// For a worker that has woken.
    pub(super) fn wake_monitor(self: &Arc<Self>) {
        self.source.refresh();
        if !self.monitor.ticking.swap(true, SeqCst) {
            // Without a monitor there is no preemption, and callers are told when they wait.
            _ = self
                .wake_monitor_by(self.monitor.agenda.lock(), self.source.real_now().after(TICK));
        }
    }

    fn wake_monitor_by(
        self: &Arc<Self>,
        mut agenda: MutexGuard<Agenda>,
        deadline: Moment,
    ) -> Result<(), Error> {
        if !agenda.running && !agenda.shut_down {
            let scheduler = self.clone();
            self.start_thread("gort-monitor", move || scheduler.keep_watch())?;
            agenda.running = true;
        } else if agenda.alarm.is_none_or(|alarm| deadline < alarm) {
            agenda.alarm = Some(deadline);
            drop(agenda);
            self.monitor.changed.notify_one();
        }
        Ok(())
    }

    fn keep_watch(self: Arc<Self>) {
        let mut sightings = HashMap::new();
        let mut next_tick = Moment::default();
        let mut agenda = self.monitor.agenda.lock();
        while !agenda.shut_down {
            let now = self.source.real_now();
            let wakes = agenda.timers.expire(now);
            let groups = if now >= next_tick { agenda.quiet_groups(now) } else { Vec::new() };
            MutexGuard::unlocked(&mut agenda, || {
                wakes.into_iter().for_each(|wake| wake.wake());
                groups.into_iter().for_each(|group| self.examine(&group));
                if now >= next_tick {
                    self.tick(now, &mut sightings);
                    next_tick = now.after(TICK);
                }
            });

            let tick = self.monitor.ticking.load(SeqCst).then_some(next_tick);
            let look = || agenda.watches.values().map(|watch| watch.due.max(next_tick)).min();
            let timer = agenda.timers.next_deadline();
            agenda.alarm = tick.or_else(look).into_iter().chain(timer).min();
            match agenda.alarm.map(|alarm| alarm.since(self.source.real_now())) {
                _ if agenda.shut_down => {}
                Some(wait) => _ = self.monitor.changed.wait_for(&mut agenda, wait),
                None => self.monitor.changed.wait(&mut agenda),
            }
        }
    }

    fn examine(self: &Arc<Self>, group: &Group) {
        let refusal = self.refusal.lock().clone();
        match refusal.filter(|_| self.stations.read().is_empty()) {
            Some(error) => group.end(error),
            None => group.check_for_deadlock(),
        }
    }

    fn tick(self: &Arc<Self>, now: Moment, sightings: &mut HashMap<ThreadId, Sighting>) {
        // Lowered first, so that a worker that wakes from here on raises it again.
        self.monitor.ticking.store(false, SeqCst);
        if self.is_at_rest() {
            return sightings.clear();
        }
        self.monitor.ticking.store(true, SeqCst);

        self.source.refresh();
        let has_work = self.has_work();
        let stations = self.stations.read().clone();
        let mut before = std::mem::take(sightings);
        for station in stations {
            station.anchor.repeat_interrupt();
            let (slice, foreign_call) =
                (station.turn.slices.load(Relaxed), station.anchor.foreign_call());
            let mut sighting = Sighting { slice, slice_start: now, foreign_call, call_start: now };
            if let Some(before) = before.remove(&station.thread).filter(|b| b.slice == slice) {
                sighting.slice_start = before.slice_start;
                let is_seeded = self.seeded.is_some();
                let overdue = !is_seeded && now.since(before.slice_start) >= TIME_SLICE;
                // Even with nothing in the queues, a goroutine may be waiting for a baton.
                if overdue {
                    station.anchor.request_yield();
                }
                if foreign_call.is_some() && foreign_call == before.foreign_call {
                    sighting.call_start = before.call_start;
                    if has_work && (!is_seeded || now.since(before.call_start) >= SEEDED_PATIENCE) {
                        self.replace(&station, foreign_call, overdue);
                    }
                }
            }
            sightings.insert(station.thread, sighting);
        }
        if has_work {
            self.notify();
        }
    }

    /// A blocked worker is replaced at once. One that is computing has its time slice first, and
    /// only a few such are replaced, for more threads would not get more done.
    fn replace(&self, station: &Station, call: Option<u64>, overdue: bool) {
        if station.replaced.load(Relaxed) {
            return;
        }
        let status = std::fs::read_to_string(format!("/proc/self/task/{}/stat", station.system_id));
        let computing = status.is_ok_and(|status| status.contains(") R "));
        self.idle.replace(|replaced| {
            if computing && !(overdue && replaced < 4 * self.workers) {
                return false;
            }
            // The flag goes up first, so that a worker that is returning cannot fall asleep under
            // it. Whichever of us lowers it settles the matter.
            station.replaced.store(true, SeqCst);
            station.anchor.foreign_call() == call || !station.replaced.swap(false, SeqCst)
        });
    }
}

impl Agenda {
    /// The awaited groups that are due for a look, and in which nothing has run since the last.
    fn quiet_groups(&mut self, now: Moment) -> Vec<Arc<Group>> {
        let mut quiet = Vec::new();
        self.watches.retain(|_, watch| {
            let Some(group) = watch.group.upgrade().filter(|group| group.is_awaited()) else {
                return false;
            };
            if watch.due <= now {
                let active = group.was_active();
                watch.interval =
                    if active { FIRST_LOOK } else { RAREST_LOOK.min(2 * watch.interval) };
                watch.due = now.after(watch.interval);
                quiet.extend((!active).then_some(group));
            }
            true
        });
        quiet
    }
}
