//! The ways in which a run can go wrong, and how they are told.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use gort_gc::raw::{AllocError, Exhausted};

/// Why a run or a call gave no result.
///
/// A [`Panic`](Self::Panic) or [`Goexit`](Self::Goexit) of the called goroutine itself, and a
/// [`BadCall`](Self::BadCall), leave the instance usable. Anything else ends it, and later calls
/// get the same error.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A goroutine panicked, and nothing recovered.
    #[error("{0}")]
    Panic(Box<Panic>),
    /// All goroutines are blocked for good.
    #[error("fatal error: all goroutines are asleep - deadlock!{}", paragraphs(.0))]
    Deadlock(Arc<[Blocked]>),
    /// The program ended itself, as with Go's `os.Exit`.
    #[error("exit status {code}")]
    Exit {
        /// The status that it gave.
        code: i32,
        /// Where.
        traceback: Traceback,
    },
    /// The host cancelled it.
    #[error("fatal error: cancelled{}", below(traceback))]
    Cancelled {
        /// Where the called goroutine was, unless that was in a host function or it had not started.
        traceback: Traceback,
    },
    /// A call took too long.
    #[error("fatal error: time limit exceeded ({limit:?}){}", below(traceback))]
    TimeLimit {
        /// The time that it had.
        limit: Duration,
        /// As for [`Cancelled`](Self::Cancelled).
        traceback: Traceback,
    },
    /// The heap, stacks and maps together need more than the hard limit.
    #[error("fatal error: memory limit exceeded ({limit} bytes){}", below(traceback))]
    MemoryLimit {
        /// The limit, in bytes.
        limit: usize,
        /// Where memory was refused.
        traceback: Traceback,
    },
    /// Too many goroutines were started.
    #[error("fatal error: goroutine limit exceeded ({limit}){}", below(traceback))]
    GoroutineLimit {
        /// How many may be alive.
        limit: usize,
        /// Where one more was started.
        traceback: Traceback,
    },
    /// The system refused memory, or the heap's address range is full.
    #[error("fatal error: {0}")]
    OutOfMemory(String),
    /// A precise scan found a small integer in a pointer slot.
    #[error("fatal error: slot {slot} of {function} holds {value:#x}, which is not a pointer")]
    BadPointer {
        /// The function whose frame holds it.
        function: String,
        /// The name of the slot.
        slot: String,
        /// The integer.
        value: usize,
    },
    /// A misuse that Go does not let a program recover from, such as unlocking twice.
    #[error("fatal error: {message}\n\n{traceback}")]
    Fatal {
        /// What was done.
        message: &'static str,
        /// Where.
        traceback: Traceback,
    },
    /// The called goroutine exited without returning.
    #[error("the goroutine called Goexit, and so gave no result")]
    Goexit,
    /// There is no such exported function, or the arguments do not fit it.
    #[error("{0}")]
    BadCall(String),
    /// The system refused a thread that the runtime cannot do without.
    #[error("cannot start a thread: {0}")]
    Thread(String),
    /// The instance or the run has been dropped.
    #[error("the goroutine was ended before it finished")]
    Ended,
}

impl Error {
    /// Where it happened. For a deadlock, this is where the oldest goroutine is blocked.
    pub fn traceback(&self) -> Option<&Traceback> {
        match self {
            Self::Panic(panic) => Some(&panic.traceback),
            Self::Deadlock(blocked) => blocked.first().map(|oldest| &oldest.traceback),
            Self::Exit { traceback, .. }
            | Self::Cancelled { traceback }
            | Self::TimeLimit { traceback, .. }
            | Self::MemoryLimit { traceback, .. }
            | Self::GoroutineLimit { traceback, .. }
            | Self::Fatal { traceback, .. } => Some(traceback),
            _ => None,
        }
    }

    pub(crate) fn lacks_traceback(&self) -> bool {
        self.traceback().is_some_and(|traceback| traceback.frames.is_empty())
    }

    /// Gives a traceback to an error that was made without one.
    pub(crate) fn at(mut self, place: impl FnOnce() -> Traceback) -> Self {
        if let Self::Exit { traceback, .. }
        | Self::Cancelled { traceback }
        | Self::TimeLimit { traceback, .. }
        | Self::MemoryLimit { traceback, .. }
        | Self::GoroutineLimit { traceback, .. } = &mut self
            && traceback.frames.is_empty()
        {
            *traceback = place();
        }
        self
    }
}

fn below(traceback: &Traceback) -> String {
    if traceback.frames.is_empty() { String::new() } else { format!("\n\n{traceback}") }
}

fn paragraphs(blocked: &[Blocked]) -> String {
    const SHOWN: usize = 100;
    let shown = blocked.iter().take(SHOWN).map(|goroutine| format!("\n\n{goroutine}"));
    let more = (blocked.len() > SHOWN).then(|| format!("\n\nand {} more", blocked.len() - SHOWN));
    shown.chain(more).collect()
}

impl From<AllocError> for Error {
    fn from(error: AllocError) -> Self {
        match error {
            AllocError::OutOfMemory { cause: Exhausted::HardLimit(limit), .. } => {
                Self::MemoryLimit { limit, traceback: Traceback::default() }
            }
            _ => Self::OutOfMemory(error.to_string()),
        }
    }
}

/// What a goroutine panicked with.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Fault {
    /// The two words that compiled code gave to `panic`. What they pointed to may be gone.
    #[error("({:#x}, {:#x})", .0[0], .0[1])]
    Value([usize; 2]),
    /// Text from compiled code, or the message of a Rust panic.
    #[error("{0}")]
    Message(String),
    /// A front end's own check, with the code and the operands that it gave.
    #[error("check {code} failed, with {} and {}", .operands[0], .operands[1])]
    Check { code: u32, operands: [i64; 2] },
    #[error("nil pointer dereference")]
    Nil,
    #[error("index {index} is out of range for length {len}")]
    Index { index: i64, len: i64 },
    #[error("integer divide by zero")]
    DivideByZero,
    #[error("length {len} is out of range")]
    Length { len: i64 },
    #[error("stack overflow: the stack would pass its limit of {limit} bytes")]
    StackOverflow { limit: usize },
    #[error("send on closed channel")]
    SendOnClosed,
    #[error("close of closed channel")]
    CloseOfClosed,
    #[error("close of nil channel")]
    CloseOfNil,
    #[error("negative WaitGroup counter")]
    NegativeCounter,
    #[error("assignment to entry in nil map")]
    NilMap,
    #[error("hash of unhashable type {type_word:#x}")]
    Unhashable { type_word: usize },
    #[error("comparing uncomparable type {type_word:#x}")]
    Incomparable { type_word: usize },
}

impl Fault {
    /// Runs the user's code, and lets nothing unwind out of it.
    #[inline]
    pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Self> {
        catch_unwind(AssertUnwindSafe(work)).map_err(Self::from_rust_panic)
    }

    #[cold]
    pub(crate) fn from_rust_panic(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
        let fault = Self::Message(text.unwrap_or("a Rust panic that has no message").into());
        // The payload's destructor is the user's code too.
        _ = catch_unwind(AssertUnwindSafe(|| drop(payload))).map_err(std::mem::forget);
        fault
    }
}

/// A panic that nothing recovered.
#[derive(Clone, Debug)]
pub struct Panic {
    /// What it was.
    pub fault: Fault,
    /// The panics that were in flight and that it replaced, oldest first.
    pub replaced: Vec<Replaced>,
    /// It was recovered, and raised again.
    pub repanicked: bool,
    /// The goroutine's number.
    pub goroutine: u64,
    /// Where it was raised. For a Rust goroutine, this is where the goroutine was started.
    pub traceback: Traceback,
}

/// A panic during whose deferred calls another was raised.
#[derive(Clone, Debug)]
pub struct Replaced {
    /// What it was.
    pub fault: Fault,
    /// Whether it had been recovered.
    pub recovered: bool,
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for Replaced { fault, recovered } in &self.replaced {
            write!(f, "panic: {fault}{}\n\t", if *recovered { " [recovered]" } else { "" })?;
        }
        let again = if self.repanicked { " [recovered, repanicked]" } else { "" };
        let Self { fault, goroutine, traceback, .. } = self;
        write!(f, "panic: {fault}{again}\n\ngoroutine {goroutine} [running]:\n{traceback}")
    }
}

/// A goroutine that is blocked for good.
#[derive(Clone, Debug)]
pub struct Blocked {
    /// Its number.
    pub goroutine: u64,
    /// What it is doing, such as `chan receive`.
    pub operation: &'static str,
    /// For how long, to within a few milliseconds.
    pub duration: Duration,
    /// Where.
    pub traceback: Traceback,
}

impl fmt::Display for Blocked {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { goroutine, operation, duration, traceback } = self;
        write!(f, "goroutine {goroutine} [{operation}, {duration:?}]:\n{traceback}")
    }
}

/// A goroutine's calls, innermost first. A long one keeps only its two ends.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Traceback {
    /// The calls of at most 100 frames, with those that were inlined into them.
    pub frames: Vec<Frame>,
    /// How many are left out.
    pub elided: usize,
    /// How many calls come before those.
    pub gap: usize,
}

/// One call in a [`Traceback`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The function's name.
    pub function: Arc<str>,
    /// Its source file.
    pub file: Arc<str>,
    /// The line of the call, or 0 if the front end gave none.
    pub line: u32,
}

impl Traceback {
    pub(crate) const EACH_END: usize = 50;

    pub(crate) fn of_future(place: &std::panic::Location) -> Self {
        let frame =
            Frame { function: "async".into(), file: place.file().into(), line: place.line() };
        Self { frames: vec![frame], elided: 0, gap: 1 }
    }
}

/// `unwrap` shows this, which is unreadable if it lists each frame's fields.
impl fmt::Debug for Traceback {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.frames.is_empty() { f.write_str("[]") } else { write!(f, "[\n{self}\n]") }
    }
}

impl fmt::Display for Traceback {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, Frame { function, file, line }) in self.frames.iter().enumerate() {
            if index > 0 {
                writeln!(f)?;
            }
            if index == self.gap && self.elided > 0 {
                writeln!(f, "...{} frames elided...", self.elided)?;
            }
            write!(f, "{function}(...)\n\t{file}:{line}")?;
        }
        Ok(())
    }
}
