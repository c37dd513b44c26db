//! The runtime's lock-free protocols, under every interleaving that loom can find.
//!
//! Their modules are compiled again here, over loom's primitives. Loom reports a lost wake-up as a
//! deadlock, and two accesses that a lock leaves unordered as a race.

#![allow(dead_code, unused_imports, reason = "the models use a part of each module")]

#[path = "../../src/compiled/baton.rs"]
mod baton;
#[path = "../../src/scheduler/idle.rs"]
mod idle;
mod primitives;
#[path = "../../src/compiled/solitude.rs"]
mod solitude;
#[path = "../../src/futures/task_state.rs"]
mod task_state;

#[path = "../../src/wait"]
mod wait {
    pub mod channel;
    mod gate;
    mod list;
    mod ring;
    mod sleeper;

    pub(crate) use self::{gate::*, list::*, sleeper::*};
    pub(crate) use crate::Wake;
    pub type Wakes = Vec<Wake>;

    thread_local! {
        /// How far the clock goes at each reading, which decides whether waiters starve.
        pub static CLOCK: std::cell::Cell<(u32, u32)> = const { std::cell::Cell::new((0, 0)) };
    }

    pub fn coarse_millis() -> u32 {
        let (now, step) = CLOCK.get();
        CLOCK.replace((now + step, step)).0
    }

    pub fn random_below(_: usize) -> usize {
        0
    }
}

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use loom::cell::UnsafeCell;
use loom::thread;

use crate::baton::Baton;
use crate::idle::{Idle, Rouse};
use crate::primitives::{AtomicU64, AtomicUsize, Condvar, Mutex};
use crate::solitude::Solitude;
use crate::task_state::TaskState;
use crate::wait::channel::{Company, Glance, RawChannel, glance, select, withdraw};
use crate::wait::{Gate, Operation, Sleeper, Verdict, WaitList, Waiter};

/// Runs `threads` side by side on what `setup` makes, and then `check`.
fn model<T: 'static>(setup: fn() -> T, threads: &'static [fn(&T)], check: fn(&T)) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(if threads.len() > 2 { 2 } else { 4 });
    builder.check(move || {
        let shared = Arc::new(setup());
        let spawn = |&work: &fn(&T)| {
            let shared = shared.clone();
            thread::spawn(move || work(&shared))
        };
        let others: Vec<_> = threads[1..].iter().map(spawn).collect();
        threads[0](&shared);
        others.into_iter().for_each(|thread| thread.join().unwrap());
        check(&shared);
    });
}

/// A thread that stands for a goroutine.
#[derive(Clone)]
struct Wake(Arc<(Mutex<bool>, Condvar)>);

impl Wake {
    fn new() -> Self {
        Self(Arc::new((Mutex::new(false), Condvar::new())))
    }

    fn wake(self) {
        *self.0.0.lock() = true;
        self.0.1.notify_one();
    }

    fn wait(&self) {
        let mut woken = self.0.0.lock();
        while !std::mem::take(&mut *woken) {
            self.0.1.wait(&mut woken);
        }
    }

    fn arm<'a>(&self, sleeper: &'a Sleeper, alone: bool) -> &'a Sleeper {
        // SAFETY: each model waits until one claim has been made before it arms again.
        unsafe { sleeper.arm(self.clone(), alone) };
        sleeper
    }
}

/// Two workers have started, and are searching.
struct Workers {
    idle: Idle,
    queued: AtomicUsize,
}

impl Workers {
    fn new() -> Self {
        let idle = Idle::new(2);
        for _ in 0..2 {
            assert!(
                idle.notify() == Rouse::StartWorker && idle.end_search(|| false) == Rouse::Done
            );
        }
        (0..2).for_each(|_| idle.start_search());
        Self { idle, queued: AtomicUsize::new(0) }
    }

    /// Takes one piece of work, which then keeps this worker busy for good.
    fn work(&self) {
        let has_work = || self.queued.load(Relaxed) > 0;
        while !(has_work()
            && self.queued.fetch_update(Relaxed, Relaxed, |n| n.checked_sub(1)).is_ok())
        {
            assert!(self.idle.sleep(has_work));
        }
        assert!(self.idle.end_search(has_work) == Rouse::Done);
    }

    fn queue(&self) {
        self.queued.fetch_add(1, Relaxed);
        assert!(self.idle.notify() == Rouse::Done);
    }
}

#[test]
fn no_worker_sleeps_while_work_waits() {
    let threads: &[fn(&Workers)] =
        &[|w| (0..2).for_each(|_| w.queue()), Workers::work, Workers::work];
    model(Workers::new, threads, |workers| assert_eq!(workers.queued.load(Relaxed), 0));
}

/// A future that is polled by whoever wins the right, and counts the events that it has seen.
struct Future {
    state: TaskState,
    events: AtomicUsize,
    seen: UnsafeCell<usize>,
}

impl Future {
    fn run(&self) {
        let mut again = true;
        while again {
            self.state.start(false);
            // SAFETY: loom checks it.
            self.seen.with_mut(|seen| unsafe { *seen = self.events.load(Relaxed) });
            again = self.state.pause();
        }
    }

    fn event(&self) {
        self.events.fetch_add(1, Relaxed);
        self.state.wake().then(|| self.run());
    }
}

#[test]
fn a_future_is_polled_by_one_thread_and_after_every_wake() {
    let setup = || Future {
        state: TaskState::new(),
        events: AtomicUsize::new(0),
        seen: UnsafeCell::new(0),
    };
    // SAFETY: loom checks it.
    let check = |future: &Future| assert_eq!(future.seen.with(|seen| unsafe { *seen }), 2);
    model(setup, &[Future::run, Future::event, Future::event], check);
}

#[derive(Default)]
struct Guarded {
    word: AtomicU64,
    waiters: Mutex<WaitList>,
    value: UnsafeCell<usize>,
}

impl Guarded {
    fn gate(&self) -> Gate<'_, Mutex<WaitList>> {
        Gate { word: &self.word, queues: &self.waiters }
    }

    /// Passes as a goroutine does. One that is `impatient` gives up if it has to wait.
    fn pass_with(&self, operation: Operation, ticket: u32, impatient: bool) -> Option<bool> {
        let (waiter, sleeper, wake) = (Waiter::default(), Sleeper::default(), Wake::new());
        waiter.operation.set(operation);
        waiter.number.set(ticket);
        let (mut passed, mut again) = (self.gate().try_pass(operation, ticket), false);
        while passed.is_none() {
            // SAFETY: we stay here until we have been woken, or have withdrawn.
            passed =
                unsafe { self.gate().pass_or_wait(&waiter, again, || wake.arm(&sleeper, true)) };
            if passed.is_none() && impatient {
                self.gate().withdraw(&waiter);
                sleeper.cancel();
                self.gate().abandon(operation, sleeper.outcome().verdict());
                return None;
            } else if passed.is_none() {
                wake.wait();
                (passed, again) =
                    ((sleeper.outcome().verdict() == Verdict::Done).then_some(true), true);
            }
        }
        passed
    }

    fn pass(&self, operation: Operation) -> bool {
        self.pass_with(operation, 0, false).unwrap()
    }

    fn bump(&self) {
        // SAFETY: loom checks it.
        self.value.with_mut(|value| unsafe { *value += 1 });
    }

    fn get(&self) -> usize {
        // SAFETY: loom checks it.
        self.value.with(|value| unsafe { *value })
    }

    fn lock<const IMPATIENT: bool>(&self) {
        if self.pass_with(Operation::Lock, 0, IMPATIENT).is_some() {
            self.bump();
            self.gate().unlock().unwrap();
        }
    }

    fn write<const IMPATIENT: bool>(&self) {
        if self.pass_with(Operation::Write, 0, IMPATIENT).is_some() {
            self.bump();
            self.gate().release(Operation::Write).unwrap();
        }
    }

    fn read(&self) {
        self.pass(Operation::Read);
        self.get();
        self.gate().release(Operation::Read).unwrap();
    }

    fn assert_open(&self) {
        assert!(
            self.gate().try_pass(Operation::Lock, 0).is_some() && self.waiters.lock().is_empty()
        );
    }
}

#[test]
fn a_mutex_excludes_and_strands_nobody() {
    for step in [0, 10] {
        wait::CLOCK.set((0, step));
        model(Guarded::default, &[Guarded::lock::<false> as fn(&_); 3], |guarded| {
            assert_eq!(guarded.get(), 3)
        });
        model(
            Guarded::default,
            &[Guarded::lock::<false>, Guarded::lock::<true>, Guarded::lock::<false>],
            Guarded::assert_open,
        );
    }
}

#[test]
fn an_rw_mutex_excludes_and_strands_nobody() {
    model(
        Guarded::default,
        &[Guarded::write::<false>, Guarded::read, Guarded::write::<false>],
        Guarded::assert_open,
    );
    model(
        Guarded::default,
        &[Guarded::read, Guarded::write::<true>, Guarded::read],
        Guarded::assert_open,
    );
}

#[test]
fn a_wait_group_lets_waiters_through_only_at_zero() {
    let setup = || {
        let guarded = Guarded::default();
        guarded.gate().add(1).map(|()| guarded).unwrap()
    };
    fn wait(guarded: &Guarded) {
        assert!(guarded.pass(Operation::Drain) && guarded.get() == 1);
    }
    model(
        setup,
        &[|guarded| (guarded.bump(), guarded.gate().add(-1).unwrap()).1, wait, wait],
        |_| {},
    );
}

#[test]
fn once_runs_once_before_anyone_goes_on() {
    fn call(guarded: &Guarded) {
        if guarded.pass(Operation::Once) {
            guarded.bump();
            guarded.gate().end_once(true);
        }
        assert_eq!(guarded.get(), 1);
    }
    model(Guarded::default, &[call, call, call], |_| {});
}

#[test]
fn a_signal_reaches_its_ticket_whenever_the_holder_waits() {
    let setup = || {
        let guarded = Guarded::default();
        assert_eq!([(); 2].map(|()| guarded.gate().take_ticket()), [0, 2]);
        guarded
    };
    let threads: &[fn(&Guarded)] = &[
        |guarded| (0..2).for_each(|_| guarded.gate().signal(false)),
        |guarded| _ = guarded.pass_with(Operation::Signal, 0, false),
        |guarded| _ = guarded.pass_with(Operation::Signal, 2, false),
    ];
    model(setup, threads, |guarded| assert!(guarded.waiters.lock().is_empty()));
}

/// Two unbuffered channels, and the sum of what has been received from them.
struct Channels([RawChannel; 2], AtomicU64);

impl Channels {
    fn new() -> Self {
        Self([(); 2].map(|()| RawChannel::new(8, 0, None)), AtomicU64::new(0))
    }

    /// Selects over these channels. An `impatient` receiver gives up, and returns what it was given.
    fn select(&self, operation: Operation, channels: &[usize], mut value: u64, impatient: bool) {
        let (cases, sleeper, wake) = (
            Vec::from_iter(channels.iter().map(|_| Waiter::default())),
            Sleeper::default(),
            Wake::new(),
        );
        let place = (&raw mut value).cast();
        for (case, &channel) in cases.iter().zip(channels) {
            case.set(operation, (&raw const self.0[channel]).cast(), place);
        }
        // SAFETY: the value is of the channels' size, and we withdraw before we leave.
        unsafe {
            let outcome =
                select(&cases, Company::Shared, || Some(wake.arm(&sleeper, cases.len() == 1)))
                    .unwrap_or_else(|| {
                        if !impatient {
                            wake.wait();
                        }
                        withdraw(&cases, Company::Shared);
                        sleeper.cancel();
                        sleeper.outcome()
                    });
            match outcome.verdict() {
                Verdict::Done if impatient => self.0[channels[outcome.case()]].give_back(place),
                Verdict::Done if operation == Operation::Receive => {
                    _ = self.1.fetch_add(value, Relaxed)
                }
                _ => {}
            }
        }
    }
}

#[test]
fn a_select_is_completed_by_exactly_one_party() {
    let threads: &[fn(&Channels)] = &[
        |channels| (0..2).for_each(|_| channels.select(Operation::Receive, &[0, 1], 0, false)),
        |channels| channels.select(Operation::Send, &[1, 0], 1, false),
        |channels| channels.select(Operation::Send, &[1], 10, false),
    ];
    model(Channels::new, threads, |channels| assert_eq!(channels.1.load(Relaxed), 11));
}

#[test]
fn a_receiver_that_gives_up_loses_no_value() {
    let threads: &[fn(&Channels)] = &[
        |channels| channels.select(Operation::Receive, &[0, 1], 0, true),
        |channels| channels.select(Operation::Send, &[0], 7, false),
        |channels| channels.select(Operation::Receive, &[0], 0, false),
    ];
    model(Channels::new, threads, |channels| assert_eq!(channels.1.load(Relaxed), 7));
}

#[test]
fn a_glance_sees_what_has_been_sent_and_takes_it_once() {
    struct Buffered(RawChannel, AtomicU64, AtomicU64);
    fn attempt(
        Buffered(channel, ..): &Buffered,
        operation: Operation,
        mut value: u64,
    ) -> Option<u64> {
        let place = (&raw mut value).cast();
        // SAFETY: the value is of the channel's size.
        let glance = unsafe { glance(1, Company::Shared, |_| Some((channel, operation, place))) };
        matches!(glance, Glance::Done(_)).then_some(value)
    }
    fn receive(shared: &Buffered) {
        shared.2.fetch_add(attempt(shared, Operation::Receive, 0).unwrap_or(0), Relaxed);
    }
    let threads: &[fn(&Buffered)] = &[
        |shared| {
            assert!(attempt(shared, Operation::Send, 7).is_some());
            shared.1.store(1, Release);
        },
        receive,
        |shared| {
            if shared.1.load(Acquire) == 1 {
                receive(shared);
                assert_eq!(shared.0.len(), 0);
            }
        },
    ];
    let setup = || Buffered(RawChannel::new(8, 1, None), AtomicU64::new(0), AtomicU64::new(0));
    model(setup, threads, |shared| {
        assert_eq!(shared.2.load(Relaxed) + 7 * shared.0.len() as u64, 7)
    });
}

#[test]
fn one_who_joins_never_overlaps_a_plain_access() {
    struct World(Solitude, UnsafeCell<()>);
    let setup = || {
        let solitude = Solitude::new();
        solitude.set(true);
        World(solitude, UnsafeCell::new(()))
    };
    let threads: &[fn(&World)] = &[
        |World(solitude, word)| {
            for _ in 0..2 {
                solitude.step_in();
                if solitude.is_alone() {
                    word.with_mut(|_| {});
                }
                solitude.step_out();
            }
        },
        |World(solitude, word)| {
            let notice = solitude.revoke();
            if solitude.has_taken(notice) {
                word.with_mut(|_| {});
            }
        },
    ];
    model(setup, threads, |World(solitude, _)| assert!(!solitude.is_alone()));
}

#[test]
fn the_baton_runs_everyone_once_and_one_at_a_time() {
    struct World(Baton<u64>, UnsafeCell<u64>);
    fn run(World(baton, total): &World, mut holder: Option<u64>) {
        while let Some(runner) = holder {
            // SAFETY: loom checks that the baton orders these.
            total.with_mut(|total| unsafe { *total += runner });
            holder = baton.pass(|_| 0);
        }
    }
    let threads: &[fn(&World)] = &[
        |world| run(world, if world.0.try_take(true) { Some(1) } else { world.0.claim(1, || {}) }),
        |world| run(world, world.0.claim(10, || {})),
        |world| run(world, world.0.claim(100, || {})),
    ];
    model(
        || World(Baton::new(), UnsafeCell::new(0)),
        threads,
        |world| {
            // SAFETY: the threads have ended.
            assert_eq!((world.1.with(|sum| unsafe { *sum }), world.0.try_take(true)), (111, true))
        },
    );
}
