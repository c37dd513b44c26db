//! The instance's part in a collection: scanning goroutines, and shrinking their stacks.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use gort_gc::raw::{Host, Marker, Marks};
use gort_stacks::raw::{Cache, Root};

use super::World;
use super::goroutine::{Goroutine, GoroutineRef, Life, Next, State};
use crate::futures::Task;
use crate::{Error, Scan, sleep, yield_now};

/// How many records a marking thread takes at a time.
const SHARE: usize = 64;
/// Any goroutine is taken to use this much stack, since it costs a collection as much to visit.
const SMALL_STACK: usize = 512;
/// A busy program sweeps as it allocates, and needs its free memory again. This waits for a lull.
const TIDY_DELAY: Duration = Duration::from_millis(100);

impl Host for World {
    fn interrupt(&self) {
        self.interrupt_all();
    }

    fn before_marking(&self) {
        let stats = self.heap.stats();
        self.peak_bytes.fetch_max(stats.heap_bytes + stats.map_bytes, Relaxed);
        self.tracer.get().inspect(|tracer| tracer.before_marking(&stats));
        self.leaks.before_marking();
        self.free_dead_records();
        self.maps.before_marking();
        self.pools.before_marking();
        self.scan_cursor.store(0, Relaxed);
        self.stacks.lock().idle = 0;
    }

    fn scan_roots(&self, marker: &mut Marker) {
        let records = self.records.read();
        let firsts = std::iter::repeat_with(|| self.scan_cursor.fetch_add(SHARE, Relaxed));
        let shares = firsts.map_while(|first| records.get(first..));
        let mine = shares.flat_map(|share| share.iter().take(SHARE).copied());
        let seeks_leaks = self.leaks.is_on();
        // SAFETY: the world is stopped, and the cursor gives each record to one thread.
        unsafe {
            let is_root = |record: &GoroutineRef| {
                record.is(Life::Alive) && !(seeks_leaks && self.leaks.holds_back(*record))
            };
            self.scan_all(mine.filter(is_root), marker);
        }
    }

    fn scan_dependent_roots(&self, marker: &mut Marker) -> bool {
        // SAFETY: the world is stopped, and maps are reviewed only once nothing else is left.
        unsafe {
            if self.pools.mark(self.config.pool_budget, marker) {
                return true;
            }
            if !self.leaks.is_on() {
                return self.maps.review(marker);
            }
            if !self.clear_suspects(marker) {
                self.convict_suspects(marker);
            }
            true
        }
    }

    fn after_marking(&self, marks: &Marks) {
        self.maps.after_marking(&self.heap, marks);
        self.account(Default::default());
        self.tracer.get().inspect(|tracer| tracer.after_marking());
    }

    fn idle_bytes(&self) -> usize {
        self.stacks.lock().idle
    }

    fn after_collection(&self) {
        self.tracer.get().inspect(|tracer| tracer.after_collection(&self.heap.stats()));
        self.pools.after_collection();
        if self.heap.has_finalizers_ready() {
            self.start_finalizers();
        }
        self.tidy_soon();
    }

    fn wants_memory_prepared(&self) {
        if self.group.scheduler.workers > 1 {
            let heap = self.heap.downgrade();
            let prepare = async move {
                while heap.upgrade().is_some_and(|heap| heap.prepare_memory()) {
                    yield_now().await;
                }
            };
            Task::spawn(self.chores.clone(), Box::pin(prepare), std::panic::Location::caller());
        }
    }
}

impl World {
    /// Sees to it that spare memory goes back to the system after a while.
    pub(super) fn tidy_soon(&self) {
        if !self.tidying.swap(true, SeqCst) {
            let world = self.this.clone();
            let tidy = async move {
                sleep(TIDY_DELAY).await;
                let Some(heap) = world.upgrade().map(|world| {
                    world.tidying.store(false, SeqCst);
                    world.group.scheduler.stacks.trim();
                    world.heap.downgrade()
                }) else {
                    return;
                };
                while heap.upgrade().is_some_and(|heap| heap.tidy()) {
                    yield_now().await;
                }
            };
            Task::spawn(self.chores.clone(), Box::pin(tidy), std::panic::Location::caller());
        }
    }

    /// # Safety
    /// The world is stopped, and no other thread scans these goroutines.
    pub(super) unsafe fn scan_all(
        &self,
        goroutines: impl IntoIterator<Item = GoroutineRef>,
        marker: &mut Marker,
    ) {
        let mut cache = Cache::new(self.group.scheduler.stacks.clone());
        let mut idle = 0;
        goroutines.into_iter().for_each(|goroutine| {
            // SAFETY: the caller's promise.
            match unsafe { self.scan(&goroutine, marker, &mut cache) } {
                Ok(unused) => idle += unused,
                Err(error) => self.group.end(error),
            }
        });
        let mut account = self.stacks.lock();
        account.totals += cache.stats;
        account.idle += idle;
    }

    /// It gives the bytes of a grown stack that are not in use.
    ///
    /// # Safety
    /// The world is stopped, and no other thread scans this goroutine.
    unsafe fn scan(
        &self,
        goroutine: &Goroutine,
        marker: &mut Marker,
        cache: &mut Cache,
    ) -> Result<usize, Error> {
        // SAFETY: the caller's promise.
        let state = unsafe { &mut *goroutine.state.get() };
        let mut mark = |word| marker.mark_conservative(word);
        match state.next {
            Next::Start { closure } => mark(closure),
            // SAFETY: the caller's promise.
            Next::Finish(wait) => unsafe { wait.scan_values(goroutine, state, &mut mark) },
            _ => {}
        }
        if let Some(extras) = &state.extras {
            extras.unwinding.iter().flat_map(|unwinding| unwinding.pointers()).for_each(&mut mark);
        }

        let Some(stack) = &state.stack else { return Ok(0) };
        let position = state.context.position;
        let mut report = |root| {
            let (Root::Precise(word) | Root::Conservative(word)) = root;
            self.maps.notice(word, &self.heap, marker);
            match root {
                // SAFETY: the program's maps are true.
                Root::Precise(pointer) => unsafe { marker.mark(pointer) },
                Root::Conservative(word) => marker.mark_conservative(word),
            }
        };
        // SAFETY: the goroutine is stopped at its position.
        unsafe {
            if self.config.scan == Scan::Precise {
                stack.scan(position, &*self.code, report).map_err(|bad| self.code.explain(bad))?;
            } else {
                stack.scan_conservatively(position, &mut report);
                let paused = state.extras.iter().flat_map(|extras| &extras.registers);
                let registers =
                    paused.flat_map(|registers| registers.integer).chain(state.context.saved);
                registers.map(Root::Conservative).for_each(report);
            }
        }

        if !state.has_grown {
            // Goroutines that replace each other would otherwise hand large stacks on for ever.
            // SAFETY: it is stopped there.
            unsafe { state.stack().settle(position, &self.policy) };
        }
        if state.pinned && state.stack().is_oversized(&self.policy) {
            state.shrink_pending = true;
        } else {
            // SAFETY: it is stopped, and either it may move or it is not going to.
            unsafe { self.shrink(state, cache) };
        }
        let (sp, block) = (state.context.position.sp, state.stack().newest_block());
        // A stack that is a quarter full is as small as it will get.
        Ok((block.end - block.start).saturating_sub(4 * (block.end - sp).max(SMALL_STACK)))
    }

    /// Shrinks a stack that is oversized, and starts to watch its depth afresh.
    ///
    /// # Safety
    /// The goroutine is stopped, and if its stack is oversized, at a point where that may move.
    pub(super) unsafe fn shrink(&self, state: &mut State, cache: &mut Cache) {
        state.shrink_pending = false;
        let before = cache.stats;
        if let Some(stack) = &mut state.stack {
            // SAFETY: the caller's promise.
            unsafe {
                stack.shrink(&mut state.context.position, &*self.code, cache, &self.policy);
                stack.settle(state.context.position, &self.policy);
            }
        }
        if let Some(tracer) = self.tracer.get() {
            tracer.stack_changed(state, before, cache.stats);
        }
    }
}
