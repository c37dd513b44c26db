//! What an instance is given, and what it is limited to.

use std::any::Any;
use std::ffi::OsString;
use std::fmt;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::pin::Pin;
use std::time::Duration;

use gort_golang_host::{Confinement, Process, Root};
use gort_runtime::Config;

use super::Error;

/// A future that an [executor](Options::executor) is to run to its end.
pub type Task = Pin<Box<dyn Future<Output = ()> + Send>>;

pub(super) type Executor = Box<dyn Fn(Task) + Send + Sync>;

/// What an instance may do with its [files](Options::files).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Only read them.
    Read,
    /// Also make, change and remove them.
    Write,
}

/// The limits and the surroundings of one instance.
///
/// By default it has no arguments, environment or files, its input is empty, and its output is
/// discarded. It may use 1 GiB, 100,000 goroutines, 128 MiB for one stack, and any amount of time.
#[must_use]
pub struct Options {
    max_memory: usize,
    max_stack: usize,
    max_goroutines: usize,
    pub(super) timeout: Option<Duration>,
    is_parallel: bool,
    args: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
    confinement: Confinement,
    files: Option<(PathBuf, Access)>,
    pub(super) states: Vec<Box<dyn Any + Send + Sync>>,
    pub(super) executor: Option<Executor>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_memory: 1 << 30,
            max_stack: 128 << 20,
            max_goroutines: 100_000,
            timeout: None,
            is_parallel: false,
            args: vec!["plugin".into()],
            environment: Vec::new(),
            confinement: Confinement::default(),
            files: None,
            states: Vec::new(),
            executor: None,
        }
    }
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Limits the bytes of its heap, stacks and maps together: [`Error::MemoryLimit`].
    pub fn max_memory(self, bytes: usize) -> Self {
        Self { max_memory: bytes, ..self }
    }

    /// Limits the bytes of one goroutine's stack. Past that it panics, with
    /// [`Fault::StackOverflow`](crate::runtime::Fault::StackOverflow). The limit is at most a quarter
    /// of the memory's, so that endless recursion costs one call and not the instance.
    pub fn max_stack(self, bytes: usize) -> Self {
        Self { max_stack: bytes, ..self }
    }

    /// Limits how many goroutines its code has started and not ended: [`Error::GoroutineLimit`].
    pub fn max_goroutines(self, count: usize) -> Self {
        Self { max_goroutines: count, ..self }
    }

    /// Limits the time of its initialisation and of each call, waiting included: [`Error::TimeLimit`].
    pub fn timeout(self, limit: Duration) -> Self {
        Self { timeout: Some(limit), ..self }
    }

    /// Sets `os.Args`, which starts with the program's name.
    pub fn args(self, args: impl IntoIterator<Item: Into<OsString>>) -> Self {
        Self { args: args.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets a variable of its environment.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        let name = name.into();
        self.environment.retain(|(other, _)| *other != name);
        self.environment.push((name, value.into()));
        self
    }

    /// Gives it a standard input, such as `std::io::stdin()`. Reading it may block.
    pub fn stdin(mut self, stream: impl Read + Send + 'static) -> Self {
        self.confinement.stdin = Box::new(stream);
        self
    }

    /// Gives it a standard output, such as `std::io::stdout()`. Each write is flushed, and holds up
    /// the instance while it lasts.
    pub fn stdout(mut self, stream: impl Write + Send + 'static) -> Self {
        self.confinement.stdout = Box::new(stream);
        self
    }

    /// As [`stdout`](Self::stdout), for standard error, package `log` and the built-in `println`.
    pub fn stderr(mut self, stream: impl Write + Send + 'static) -> Self {
        self.confinement.stderr = Box::new(stream);
        self
    }

    /// Gives it a folder as `/` and as its working directory. Neither `..` nor a link leads out of
    /// that. It needs Linux 5.6.
    pub fn files(self, folder: impl Into<PathBuf>, access: Access) -> Self {
        Self { files: Some((folder.into(), access)), ..self }
    }

    /// Keeps a value for host functions to [find](super::Caller::state) by its type.
    pub fn state(mut self, state: impl Any + Send + Sync) -> Self {
        self.states.insert(0, Box::new(state));
        self
    }

    /// Has `spawn` run the futures of async host functions, as with
    /// `move |task| _ = tokio_handle.spawn(task)`.
    ///
    /// Without this, whoever waits for a call polls them. After it has ended gort's workers do, where
    /// tokio's I/O and timers cannot be started. So give one if goroutines outlive their calls.
    pub fn executor(self, spawn: impl Fn(Task) + Send + Sync + 'static) -> Self {
        Self { executor: Some(Box::new(spawn)), ..self }
    }

    /// Lets its goroutines run on several threads at once, as Go's do.
    ///
    /// # Safety
    /// The Go code must have no data race. One could tear a slice or an interface.
    pub unsafe fn parallel(self) -> Self {
        Self { is_parallel: true, ..self }
    }

    pub(super) fn config(&self, base: &Config) -> Config {
        Config {
            hard_limit: Some(self.max_memory),
            stack_limit: self.max_stack.min(self.max_memory / 4),
            max_goroutines: Some(self.max_goroutines),
            // Room for large objects to find a gap in, and yet for many thousands of instances.
            heap_reserve: self
                .max_memory
                .saturating_mul(4)
                .clamp(64 << 20, base.heap_reserve.max(64 << 20)),
            takes_turns: !self.is_parallel,
            expects_calls: true,
            ..base.clone()
        }
    }

    pub(super) fn take_process(&mut self) -> Result<Process, Error> {
        let open = |(folder, access): &(PathBuf, Access)| {
            let refuse = |why: io::Error| format!("cannot open {}: {why}", folder.display());
            Root::open(folder, *access == Access::Write).map_err(refuse).map_err(Error::BadCall)
        };
        self.confinement.root = self.files.as_ref().map(open).transpose()?;
        use std::mem::take;
        Ok(Process::confined(
            take(&mut self.args),
            take(&mut self.environment),
            take(&mut self.confinement),
        ))
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (f.debug_struct("Options"))
            .field("max_memory", &self.max_memory)
            .field("max_stack", &self.max_stack)
            .field("max_goroutines", &self.max_goroutines)
            .field("timeout", &self.timeout)
            .field("files", &self.files)
            .finish_non_exhaustive()
    }
}
