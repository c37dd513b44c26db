//! One collection, from the request to stop until the world runs again.
//!
//! 1. Finish the last sweep, while the other mutators still run.
//! 2. Stop the world, and take every cursor's span from it.
//! 3. Mark from the roots. The collector starts alone, and calls for help only when the work
//!    proves large: first on the stopped mutators, then on new threads.
//! 4. Clear weak references to the dead, and queue their finalizers.
//! 5. Set the next goal, leave every span unswept, and resume.

use super::heap::Shared;
use super::marker::{MarkerGang, Tally};
use super::{External, Heap, Host, Layouts, Marker, Marks, Stats};
use std::io::{self, Write};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use std::{mem, process, thread};

/// How many objects the collector scans alone. It takes about as long as starting a thread.
const SOLO_OBJECTS: usize = 8 << 10;

/// With this much in stacks, the roots alone are worth sharing.
const SOLO_STACK_BYTES: usize = 2 << 20;

/// An invitation to help with marking.
#[derive(Clone)]
pub(super) struct Job(Arc<JobState>);

struct JobState {
    gang: MarkerGang,
    marks: Marks,
    layouts: Arc<Layouts>,
    host: Option<Weak<dyn Host>>,
}

impl Job {
    pub fn help(self) {
        let job = &*self.0;
        if job.gang.join() {
            without_unwinding(|| {
                // SAFETY: a marker touches the heap only while it is a busy member of the gang,
                // and the stop lasts until none is.
                let mut marker = Marker::new(unsafe { job.marks.duplicate() }, job.layouts.clone());
                if let Some(host) = job.host.as_ref().and_then(Weak::upgrade) {
                    host.scan_roots(&mut marker);
                }
                marker.drain_with(&job.gang);
            });
        }
    }
}

impl Heap {
    /// For a thread that has entered.
    pub(super) fn collect(&self) {
        let shared = &*self.shared;
        shared.finish_sweep(&mut shared.space.lock());
        let collections = || shared.history.lock().collections;
        let earlier = collections();
        let others = loop {
            if let Some(others) = shared.world.request_stop() {
                break others;
            }
            shared.world.pause(Job::help);
            // The other thread may have stopped the world only to count.
            if collections() > earlier {
                return;
            }
        };
        let start = Instant::now();
        let host = shared.host.get().and_then(Weak::upgrade);
        let host = host.as_deref();
        let report = without_unwinding(|| {
            host.filter(|_| others > 0).inspect(|host| host.interrupt());
            shared.world.await_stop();
            let stopping = start.elapsed();
            // SAFETY: the world is stopped.
            unsafe { shared.caches.lock().reset(shared.arena) };
            let before = shared.settings.trace.then(|| self.stats());
            shared.mark_and_record(host, start);
            before.map(|before| trace_line(shared, &before, &self.stats(), stopping))
        });
        shared.world.resume();
        // Under stress, poison at once, so that a missed root shows at its next use.
        if shared.settings.stress.is_some() || shared.pacer.awaits_refunds() {
            shared.finish_sweep(&mut shared.space.lock());
        }
        if let Some(line) = report {
            // A closed standard error is no reason to stop the program.
            let _ = io::stderr().write_all(line.as_bytes());
        }
        host.inspect(|host| host.after_collection());
    }

    /// For a thread that has entered: the statistics, with the world stopped and every cursor flushed.
    pub(super) fn exact_stats(&self) -> Stats {
        let shared = &*self.shared;
        let others = loop {
            match shared.world.request_stop() {
                Some(others) => break others,
                None => shared.world.pause(Job::help),
            }
        };
        let host = shared.host.get().filter(|_| others > 0).and_then(Weak::upgrade);
        let stats = without_unwinding(|| {
            host.as_ref().inspect(|host| host.interrupt());
            shared.world.await_stop();
            // SAFETY: the world is stopped.
            unsafe { shared.caches.lock().flush(shared.arena) };
            self.stats()
        });
        shared.world.resume();
        stats
    }
}

impl Shared {
    /// The part of a collection for which the world is stopped.
    fn mark_and_record(&self, host: Option<&dyn Host>, start: Instant) {
        host.inspect(|host| host.before_marking());
        let marks = {
            let space = self.space.lock();
            // SAFETY: the world is stopped, which also ends the sweeps of other threads, and the
            // cursors are reset.
            unsafe { Marks::new(self.arena, space.blocks.end(), space.epoch.next()) }
        };
        let mut marker = Marker::new(marks, self.layouts.clone());
        self.mark(&mut marker, host);
        host.inspect(|host| host.after_marking(marker.marks()));

        let Tally { bytes, objects } = marker.tally();
        self.pacer.restart(bytes, host.map_or(0, |host| host.idle_bytes()));
        self.space.lock().start_sweep(&self.pacer);
        let mut history = self.history.lock();
        let total = self.caches.lock().allocated();
        (history.live_bytes, history.live_objects) = (bytes, objects);
        (history.total_bytes, history.total_objects) = (total.bytes, total.objects);
        history.collections += 1;
        let pause = start.elapsed();
        history.last_pause = pause;
        history.longest_pause = history.longest_pause.max(pause);
        history.total_pause += pause;
    }

    fn mark(&self, marker: &mut Marker, host: Option<&dyn Host>) {
        let many_stacks = self.pacer.external(External::Stacks) > SOLO_STACK_BYTES;
        let job = if many_stacks { self.recruit(marker, self.host.get().cloned()) } else { None };
        self.roots.scan(marker);
        self.finalizers.lock().scan(marker);
        host.inspect(|host| host.scan_roots(marker));
        self.drain(marker, job);
        while host.is_some_and(|host| host.scan_dependent_roots(marker)) {
            self.drain(marker, None);
        }
        self.drain(marker, None);

        self.weak_cells.lock().clear_dead(marker.marks());
        self.finalizers.lock().queue_dead(marker);
        marker.drain(usize::MAX);
    }

    fn drain(&self, marker: &mut Marker, job: Option<Job>) {
        if job.is_none() && marker.drain(SOLO_OBJECTS) {
            return;
        }
        match job.or_else(|| self.recruit(marker, None)) {
            Some(job) => marker.drain_with(&job.0.gang),
            None => _ = marker.drain(usize::MAX),
        }
    }

    /// Calls for helpers, who will scan the roots of `host` too.
    fn recruit(&self, marker: &Marker, host: Option<Weak<dyn Host>>) -> Option<Job> {
        let seats = self.markers.get_or_init(|| self.settings.count_markers()) - 1;
        // Threads are not free: a heap gets one for each few megabytes.
        let size = self.space.lock().footprint() + self.pacer.external(External::Stacks);
        let seats = seats.min(1 + size / (4 << 20));
        if seats == 0 {
            return None;
        }
        // SAFETY: only members of the gang use the copy.
        let marks = unsafe { marker.marks().duplicate() };
        let layouts = self.layouts.clone();
        let job = Job(Arc::new(JobState { gang: MarkerGang::new(), marks, layouts, host }));
        for _ in self.world.invite(&job, seats)..seats {
            let job = job.clone();
            // If the system has no thread to give, the others do its share.
            let _ = thread::Builder::new().name("gort-marker".into()).spawn(|| job.help());
        }
        Some(job)
    }
}

/// Half-done marks would let a sweep free live objects, so a panic in a stop ends the process.
fn without_unwinding<R>(work: impl FnOnce() -> R) -> R {
    struct Abort;
    impl Drop for Abort {
        fn drop(&mut self) {
            eprintln!("gort: a panic interrupted a collection");
            process::abort();
        }
    }
    let abort = Abort;
    let result = work();
    mem::forget(abort);
    result
}

fn trace_line(heap: &Shared, before: &Stats, after: &Stats, stopping: Duration) -> String {
    let megabytes = |bytes: usize| bytes as f64 / f64::from(1 << 20);
    let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
    let age = heap.created.elapsed().as_secs_f64();
    let goal = match after.goal_bytes {
        usize::MAX => "no".to_owned(),
        bytes => format!("{:.1} MB", megabytes(bytes)),
    };
    format!(
        "gc {} @{age:.3}s {:.0}%: {:.3}+{:.3} ms stop+mark, {:.1}->{:.1} MB, {goal} goal, \
         {:.1} MB stacks, {:.1} MB maps, {:.1} MB resident\n",
        after.collections,
        100.0 * after.total_pause.as_secs_f64() / age,
        milliseconds(stopping),
        milliseconds(after.last_pause - stopping),
        megabytes(before.heap_bytes),
        megabytes(after.live_bytes),
        megabytes(after.stack_bytes),
        megabytes(after.map_bytes),
        megabytes(after.resident_bytes),
    )
}
