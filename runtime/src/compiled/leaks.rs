//! Finding the goroutines that nothing can wake, by way of a collection.
//!
//! 1. A goroutine that only another could wake is a *suspect*, and its stack is not a root.
//! 2. When marking runs dry, a suspect that waits on a marked object is cleared, and scanned.
//! 3. When that clears no more, the rest have leaked. They are scanned too: nothing is freed.

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use gort_gc::raw::{HeapAddr, Marker, Mutator};
use gort_stacks::raw::{Position, WORD};
use parking_lot::Mutex;

use super::goroutine::{GoroutineRef, Next, State};
use super::heap::prepare_to_block;
use super::processor::Processor;
use super::program::Code;
use super::services::Wait;
use super::{Instance, World};
use crate::futures::Task;
use crate::group::Prospect;
use crate::wait::Waiter;
use crate::{Blocked, Error, Frame, Traceback};

/// More goroutines than this that leaked in the same way are told together.
const TOLD_SINGLY: usize = 20;

/// A goroutine that is blocked on something which nothing that could run can reach.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Leak {
    /// Its number.
    pub goroutine: u64,
    /// What it is doing, such as `chan receive`.
    pub operation: &'static str,
    /// Its innermost call outside the library, or else its innermost.
    pub blocked_at: Option<Frame>,
    /// Its `go` statement, or the call of the library function that has that. The host's have none.
    pub started_at: Option<Frame>,
    /// All its calls.
    pub traceback: Traceback,
    /// For how long it has been blocked, if it is one that the host called.
    call_blocked_for: Option<Duration>,
}

/// The leaked goroutines of an instance, by their numbers. It displays as a line for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Leaks(Vec<Leak>);

/// Where a goroutine was started: the low halves of two return addresses, innermost first.
#[derive(Clone, Copy, Default)]
pub(super) struct Origin([u32; 2]);

#[derive(Default)]
pub(super) struct LeakSearch {
    /// How many callers want the next collection to search.
    wanted: AtomicUsize,
    is_on: AtomicBool,
    suspects: Mutex<Vec<GoroutineRef>>,
    found: Mutex<Leaks>,
    at_exit: Mutex<Option<Leaks>>,
}

impl Origin {
    /// # Safety
    /// A goroutine is stopped in a service at `position`.
    #[inline]
    pub unsafe fn of(position: Position) -> Self {
        // SAFETY: those are the service's return address, and that of the frame which called it.
        Self([position.sp, position.fp + WORD].map(|word| unsafe { word.read() } as u32))
    }

    pub fn frame(self, code: &Code) -> Option<Frame> {
        let pcs = self.0.into_iter().map_while(|low| code.return_address(low));
        code.innermost_of_user(pcs.flat_map(|pc| code.frames(pc)))
    }
}

impl LeakSearch {
    pub fn before_marking(&self) {
        self.is_on.store(self.wanted.load(SeqCst) > 0, Relaxed);
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.is_on.load(Relaxed)
    }

    /// Keeps a goroutine from being a root for now, and says so, if it is a suspect.
    ///
    /// # Safety
    /// The world is stopped, and no other thread scans this goroutine.
    pub unsafe fn holds_back(&self, goroutine: GoroutineRef) -> bool {
        // SAFETY: the caller's promise.
        let is_suspect = unsafe { waiters(&goroutine) }.is_some();
        if is_suspect {
            self.suspects.lock().push(goroutine);
        }
        is_suspect
    }

    fn run(&self, mutator: &mut Mutator) -> Leaks {
        self.wanted.fetch_add(1, SeqCst);
        mutator.collect();
        self.wanted.fetch_sub(1, SeqCst);
        self.found.lock().clone()
    }
}

/// # Safety
/// The world is stopped, and nothing changes the goroutine while the result is in use.
unsafe fn state(goroutine: &GoroutineRef) -> &State {
    // SAFETY: the caller's promise.
    unsafe { &*goroutine.state.get() }
}

/// What a goroutine waits on, if only another of its instance could end the wait.
///
/// # Safety
/// As for [`state`].
unsafe fn waiters(goroutine: &GoroutineRef) -> Option<&[Waiter]> {
    // SAFETY: the caller's promise.
    let state = unsafe { state(goroutine) };
    (goroutine.sleeper.is_armed() && goroutine.parked.prospect() == Prospect::Group)
        .then_some(())?;
    match (state.next, &state.extras) {
        (Next::Finish(Wait::Exchange { .. } | Wait::Gate), _) => {
            Some(std::slice::from_ref(&goroutine.waiter))
        }
        (Next::Finish(Wait::Select { .. }), Some(extras)) if extras.deadline.is_none() => {
            Some(&extras.cases)
        }
        _ => None,
    }
}

impl World {
    /// Scans the suspects that could be woken, and says whether it marked anything.
    ///
    /// # Safety
    /// The world is stopped, and this is the only thread that marks.
    pub(super) unsafe fn clear_suspects(&self, marker: &mut Marker) -> bool {
        let mut suspects = std::mem::take(&mut *self.leaks.suspects.lock());
        let at_first = suspects.len();
        // A chain of goroutines is nearly always started in order, from one end or the other. With
        // each followed to its end at once, a pass in each direction then clears it all.
        // SAFETY: the caller's promise.
        suspects.sort_unstable_by_key(|goroutine| unsafe { state(goroutine) }.id);
        for _ in 0..2 {
            suspects.retain(|goroutine| {
                // What is outside the heap is nil, or a lock in the goroutine's own frame.
                let is_reached = |waiter: &Waiter| {
                    let object = HeapAddr(waiter.object.get().addr());
                    self.heap.contains(object) && marker.is_marked(object)
                };
                // SAFETY: the caller's promise.
                unsafe {
                    let stays = waiters(goroutine).is_some_and(|all| !all.iter().any(is_reached));
                    if !stays {
                        self.scan_all([*goroutine], marker);
                        marker.mark_and_measure(&[]);
                    }
                    stays
                }
            });
            suspects.reverse();
        }
        let has_cleared = suspects.len() < at_first;
        *self.leaks.suspects.lock() = suspects;
        // A timer may hold its channel weakly, and a finalizer may unlock its object.
        // SAFETY: the caller's promise.
        has_cleared || at_first > 0 && unsafe { self.heap.mark_revivable(marker) }
    }

    /// Ends the search: the suspects that are left have leaked.
    ///
    /// # Safety
    /// As for [`World::clear_suspects`].
    pub(super) unsafe fn convict_suspects(&self, marker: &mut Marker) {
        self.leaks.is_on.store(false, Relaxed);
        let leaked = std::mem::take(&mut *self.leaks.suspects.lock());
        let describe = |goroutine: &GoroutineRef| {
            // SAFETY: the caller's promise.
            let (state, waiters) = unsafe { (state(goroutine), waiters(goroutine)?) };
            let started_at = state.origin.frame(&self.code);
            // `select {}` is how a main function says that it leaves the work to others.
            (started_at.is_some() || !waiters.is_empty() || self.expects_calls()).then_some(())?;
            let traceback = state.traceback(&self.code);
            let is_caller = state.extras.as_ref().is_some_and(|extras| extras.is_caller);
            let clock = &self.group.scheduler.source;
            let duration = || goroutine.parked.report(0, Traceback::default(), clock).duration;
            Some(Leak {
                goroutine: state.id,
                operation: goroutine.parked.operation(),
                blocked_at: self.code.innermost_of_user(traceback.frames.iter().cloned()),
                started_at,
                traceback,
                call_blocked_for: is_caller.then(duration),
            })
        };
        *self.leaks.found.lock() = Leaks(leaked.iter().filter_map(describe).collect());
        self.leaks.found.lock().0.sort_unstable_by_key(|leak| leak.goroutine);
        // SAFETY: the caller's promise.
        unsafe { self.scan_all(leaked, marker) };
    }
}

impl World {
    pub fn expects_calls(&self) -> bool {
        self.config.expects_calls
    }

    /// Ends the instance if a call from the host has leaked. The monitor has found it quiet `looks`
    /// times in a row, at doubling intervals. Searches grow rarer, and take a small share of that time.
    pub fn look_for_lost_calls(&self, looks: u32) {
        let quiet = Duration::from_millis(10 << looks.min(16));
        if !looks.is_power_of_two() || quiet < 50 * self.heap.stats().last_pause {
            return;
        }
        let world = self.this.clone();
        let search = async move { _ = world.upgrade().inspect(|world| world.end_lost_calls()) };
        Task::spawn(self.chores.clone(), Box::pin(search), std::panic::Location::caller());
    }

    fn end_lost_calls(&self) {
        let Ok(Leaks(leaks)) = self.heap.mutator().map(|mut mutator| self.leaks.run(&mut mutator))
        else {
            return;
        };
        let blocked = |Leak { goroutine, operation, traceback, call_blocked_for, .. }| {
            Some(Blocked { goroutine, operation, duration: call_blocked_for?, traceback })
        };
        let lost: Vec<_> = leaks.into_iter().filter_map(blocked).collect();
        if !lost.is_empty() {
            self.stop(Error::Deadlock(lost.into()));
        }
    }
}

impl Processor {
    /// For a program that is about to exit, while its goroutines are still there.
    pub(super) fn note_leaks_at_exit(&mut self) {
        let world = self.world().clone();
        let leaks = self.stopped(|mutator| world.leaks.run(mutator));
        world.leaks.at_exit.lock().get_or_insert(leaks);
    }
}

impl Instance {
    /// Collects, and gives the goroutines that are blocked on something which nothing that could run
    /// can reach. They stay as they are. Globals, timers and all that the host holds count as reachable.
    ///
    /// After an exit with [`Config::leaks_at_exit`](crate::Config::leaks_at_exit), it gives those
    /// that had leaked by then.
    pub fn leaks(&self) -> Result<Leaks, Error> {
        prepare_to_block()?;
        let search = || {
            self.world.group.check_alive()?;
            let leaks = self.world.leaks.run(&mut self.world.heap.mutator()?);
            self.world.group.check_alive().map(|()| leaks)
        };
        search().or_else(|error| self.world.leaks.at_exit.lock().clone().ok_or(error))
    }
}

impl std::ops::Deref for Leaks {
    type Target = [Leak];

    fn deref(&self) -> &[Leak] {
        &self.0
    }
}

impl Leak {
    /// What follows the goroutine's number.
    fn story(&self) -> String {
        let place = |words, frame: &Option<Frame>| match frame {
            Some(Frame { function, file, line }) => format!("{words} {function} at {file}:{line}"),
            None => String::new(),
        };
        let (blocked, started) =
            (place(" in", &self.blocked_at), place(", started by", &self.started_at));
        format!("[{}]{blocked}{started}", self.operation)
    }
}

impl fmt::Display for Leak {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "leaked goroutine {} {}", self.goroutine, self.story())
    }
}

impl fmt::Display for Leaks {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut untold = HashMap::<String, usize>::new();
        self.iter().for_each(|leak| *untold.entry(leak.story()).or_default() += 1);
        for leak in self.iter() {
            let story = leak.story();
            match untold.get(&story) {
                Some(&count) if count > TOLD_SINGLY => {
                    writeln!(
                        f,
                        "leaked goroutine {} and {} more {story}",
                        leak.goroutine,
                        count - 1
                    )?;
                    untold.remove(&story);
                }
                Some(_) => writeln!(f, "{leak}")?,
                None => {}
            }
        }
        Ok(())
    }
}
