//! A record of what an instance does, in the trace-event format of Chrome and Perfetto.
//!
//! Each thread has a track, with a slice for each turn of a goroutine and a mark for each stack event.
//! Collections have a track of their own, and the heap has a counter. Events are written as they
//! happen, so only the open turns are in memory. Those are closed when the trace is finished.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use gort_gc::raw::Stats;
use gort_stacks::raw::Stats as StackStats;
use parking_lot::Mutex;
use serde_json::json;

use super::goroutine::{Next, State};
use super::processor::{Processor, Running};
use super::{Instance, World};
use crate::Error;

/// After so many turns and stack events, only collections are recorded. More would not load.
const MOST_DETAILS: usize = 1_000_000;
/// The least time between two readings of the heap at the ends of turns.
const SAMPLE_EVERY: Duration = Duration::from_millis(1);
const COLLECTOR: Track = Track(0);

/// A trace that is being written. Dropping it finishes it too, but does not tell of an error.
#[must_use = "dropping it ends the trace"]
pub struct Trace(Arc<Tracer>);

pub(super) struct Tracer {
    start: Instant,
    log: Mutex<Log>,
}

#[derive(Clone, Copy)]
struct Track(usize);

struct Log {
    /// It is gone once the trace is finished, or has failed.
    output: Option<BufWriter<Box<dyn Write + Send>>>,
    error: Option<io::Error>,
    details: usize,
    /// Each thread's track and open turns: more than one if a host function has called back.
    threads: HashMap<std::thread::ThreadId, (Track, Vec<Turn>)>,
    last_sample: Duration,
    /// When the last collection finished marking.
    marked: Duration,
    heap_before: usize,
}

struct Turn {
    start: Duration,
    goroutine: u64,
    function: Option<Arc<str>>,
    started_at: Option<String>,
}

/// A time in the format's unit.
struct Micros(Duration);

impl fmt::Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{:03}", self.0.as_micros(), self.0.subsec_nanos() % 1000)
    }
}

impl Log {
    fn write(&mut self, text: fmt::Arguments) {
        if let Some(Err(error)) = self.output.as_mut().map(|output| output.write_fmt(text)) {
            (self.output, self.error) = (None, Some(error));
        }
    }

    /// `kind` is the phase, with the fields that only it has.
    fn event(
        &mut self,
        Track(track): Track,
        (category, name): (&str, &str),
        time: Duration,
        kind: fmt::Arguments,
        arguments: serde_json::Value,
    ) {
        let (name, time) = (json!(name), Micros(time));
        self.write(format_args!(
            ",\n{{\"name\":{name},\"cat\":\"{category}\",\"ph\":{kind},\"ts\":{time},\
             \"pid\":1,\"tid\":{track},\"args\":{arguments}}}"
        ));
    }

    fn slice(
        &mut self,
        track: Track,
        label: (&str, &str),
        (start, end): (Duration, Duration),
        arguments: serde_json::Value,
    ) {
        let length = Micros(end.saturating_sub(start));
        self.event(track, label, start, format_args!(r#""X","dur":{length}"#), arguments);
    }

    fn mark(&mut self, track: Track, label: (&str, &str), time: Duration, with: serde_json::Value) {
        self.event(track, label, time, format_args!(r#""i","s":"t""#), with);
    }

    fn name_track(&mut self, track: Track, name: &str) {
        let (label, name) = (("__metadata", "thread_name"), json!({ "name": name }));
        self.event(track, label, Duration::ZERO, format_args!(r#""M""#), name);
    }

    fn sample(&mut self, time: Duration, stats: &Stats) {
        self.last_sample = time;
        let bytes = json!({"objects": stats.heap_bytes, "maps": stats.map_bytes, "stacks": stats.stack_bytes});
        self.event(COLLECTOR, ("heap", "heap"), time, format_args!(r#""C""#), bytes);
    }

    /// Whether there is room for another turn or stack event.
    fn admit_detail(&mut self, now: Duration) -> bool {
        self.details += 1;
        if self.details == MOST_DETAILS + 1 {
            let label = ("trace", "only collections are recorded from here on");
            self.mark(COLLECTOR, label, now, json!({}));
        }
        self.details <= MOST_DETAILS
    }

    fn this_thread(&mut self) -> &mut (Track, Vec<Turn>) {
        let (thread, track) = (std::thread::current(), Track(self.threads.len() + 1));
        if !self.threads.contains_key(&thread.id()) {
            let role = if thread.name() == Some("gort-worker") { "worker" } else { "caller" };
            self.name_track(track, &format!("{role} {}", track.0));
        }
        self.threads.entry(thread.id()).or_insert((track, Vec::new()))
    }

    fn close(&mut self, track: Track, turn: Turn, now: Duration) {
        let Turn { start, goroutine, function, started_at } = turn;
        let name = match function {
            Some(function) => format!("goroutine {goroutine} {function}"),
            None => format!("goroutine {goroutine}"),
        };
        let arguments = json!({"goroutine": goroutine, "started at": started_at});
        self.slice(track, ("goroutine", &name), (start, now), arguments);
    }
}

impl Tracer {
    fn log(&self, record: impl FnOnce(&mut Log, Duration)) {
        let mut log = self.log.lock();
        if log.output.is_some() {
            record(&mut log, self.start.elapsed());
        }
    }

    pub fn before_marking(&self, stats: &Stats) {
        self.log(|log, now| {
            log.heap_before = stats.heap_bytes;
            log.sample(now, stats);
        });
    }

    pub fn after_marking(&self) {
        self.log(|log, now| log.marked = now);
    }

    pub fn after_collection(&self, stats: &Stats) {
        self.log(|log, now| {
            let arguments = json!({
                "number": stats.collections,
                "bytes before": log.heap_before,
                "bytes live": stats.live_bytes,
            });
            let pause = (log.marked.saturating_sub(stats.last_pause), log.marked);
            log.slice(COLLECTOR, ("gc", "GC"), pause, arguments);
            log.sample(now, stats);
        });
    }

    /// Marks what has happened to a goroutine's stack, if the counts have changed.
    #[cold]
    pub fn stack_changed(&self, state: &State, before: StackStats, after: StackStats) {
        let name = match () {
            () if after.copies > before.copies => "stack copy",
            () if after.segments > before.segments => "stack split",
            () if after.shrinks > before.shrinks => "stack shrink",
            () => return,
        };
        self.log(|log, now| {
            if log.admit_detail(now) {
                let track = if name == "stack shrink" { COLLECTOR } else { log.this_thread().0 };
                let bytes = state.stack.as_ref().map(|stack| stack.capacity());
                log.mark(
                    track,
                    ("stack", name),
                    now,
                    json!({"goroutine": state.id, "bytes": bytes}),
                );
            }
        });
    }

    fn finish(&self) -> io::Result<()> {
        self.log(|log, now| {
            for (track, turns) in std::mem::take(&mut log.threads).into_values() {
                turns.into_iter().for_each(|turn| log.close(track, turn, now));
            }
            log.write(format_args!("\n]}}\n"));
            if let Some(mut output) = log.output.take() {
                log.error = output.flush().err();
            }
        });
        self.log.lock().error.take().map_or(Ok(()), Err)
    }
}

impl Processor {
    /// Opens the turn of the current goroutine, and says whether it is recorded.
    #[cold]
    pub(super) fn open_turn(&mut self) -> bool {
        self.name_goroutine();
        let Running { world, state, .. } = self.running();
        let mut is_recorded = false;
        world.trace(|log, start| {
            is_recorded = log.admit_detail(start);
            if is_recorded {
                let started_at = state.origin.frame(&world.code);
                let started_at = started_at.map(|frame| format!("{}:{}", frame.file, frame.line));
                let (goroutine, function) = (state.id, state.extras().function.clone());
                log.this_thread().1.push(Turn { start, goroutine, function, started_at });
            }
        });
        is_recorded
    }

    #[cold]
    pub(super) fn close_turn(&self) {
        let world = self.world();
        let mut wants_sample = false;
        world.trace(|log, now| {
            let (track, turns) = log.this_thread();
            if let (track, Some(turn)) = (*track, turns.pop()) {
                log.close(track, turn, now);
            }
            wants_sample = now > log.last_sample + SAMPLE_EVERY;
        });
        if wants_sample {
            world.sample_heap();
        }
    }

    /// Finds the function that the goroutine was started with. If only a wrapper has been entered so
    /// far, it asks to be called again from the next prologue.
    #[cold]
    pub(super) fn name_goroutine(&mut self) {
        let Running { world, state, .. } = self.running();
        if state.extras().function.is_some() {
            return;
        }
        let function = match state.next {
            Next::Start { closure } => {
                // SAFETY: a closure's first word is its code, and the goroutine keeps it alive.
                let entry = unsafe { std::ptr::with_exposed_provenance::<usize>(closure).read() };
                world.code.name_of_entry(entry)
            }
            Next::Finalize => Some("finalizer".into()),
            _ => {
                let function = state.traceback(&world.code).frames.pop().map(|it| it.function);
                world.trace(|log, _| {
                    let turn = log.this_thread().1.last_mut();
                    if let Some(turn) = turn.filter(|turn| turn.goroutine == state.id) {
                        turn.function = function.clone();
                    }
                });
                function
            }
        };
        match function {
            Some(_) => state.extras().function = function,
            None => self.anchor.interrupt(),
        }
    }
}

impl World {
    fn trace(&self, record: impl FnOnce(&mut Log, Duration)) {
        self.tracer.get().inspect(|tracer| tracer.log(record));
    }

    fn sample_heap(&self) {
        let stats = self.heap.stats();
        self.trace(|log, now| log.sample(now, &stats));
    }
}

impl Instance {
    /// Starts to write a trace for [Perfetto](https://ui.perfetto.dev): the turns of compiled
    /// goroutines on each thread, stack events, collections and the size of the heap. An instance
    /// can be traced once.
    ///
    /// `output` is written to while goroutines run or are stopped, so it must not use the instance.
    pub fn trace(&self, output: impl Write + Send + 'static) -> Result<Trace, Error> {
        let log = Log {
            output: Some(BufWriter::with_capacity(1 << 16, Box::new(output))),
            error: None,
            details: 0,
            threads: HashMap::new(),
            last_sample: Duration::ZERO,
            marked: Duration::ZERO,
            heap_before: 0,
        };
        let tracer = Arc::new(Tracer { start: Instant::now(), log: Mutex::new(log) });
        let first = json!({"name": "process_name", "ph": "M", "pid": 1, "args": {"name": "gort"}});
        tracer.log(|log, _| {
            log.write(format_args!("{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{first}"));
            log.name_track(COLLECTOR, "collector");
        });
        let refusal = |_| Error::BadCall("the instance has been traced already".into());
        self.world.tracer.set(tracer.clone()).map_err(refusal)?;
        self.world.sample_heap();
        Ok(Trace(tracer))
    }
}

impl Trace {
    /// Completes the file, and gives the first error that writing it met.
    pub fn finish(self) -> io::Result<()> {
        self.0.finish()
    }
}

impl Drop for Trace {
    fn drop(&mut self) {
        _ = self.0.finish();
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Trace").finish_non_exhaustive()
    }
}
