//! Everything that can be chosen, and how the environment chooses it.

use std::ffi::OsString;
use std::num::NonZeroUsize;

use gort_stacks::Strategy;

/// Which words of a stack the collector takes for roots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scan {
    /// Every word of the stack and of the saved registers that points into an object.
    Conservative,
    /// Only those that the frame maps call live pointers.
    #[default]
    Precise,
}

/// The settings of a [`Runtime`](crate::Runtime) and its instances. Sizes are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Config {
    /// How stacks grow: `GOCOPYSTACK`.
    pub strategy: Strategy,
    /// How stacks are scanned: `GOPRECISESTACK`.
    pub scan: Scan,
    /// How many workers run at once: `GOMAXPROCS`. The default, `None`, is one for each processor.
    pub workers: Option<NonZeroUsize>,
    /// By how many percent a heap may outgrow what was live, or `None` for no pacing: `GOGC`.
    pub gc_percent: Option<u32>,
    /// The soft limit on an instance's memory: `GOMEMLIMIT`.
    pub soft_limit: Option<usize>,
    /// The limit on an instance's heap, stacks and maps together, past which it ends with an error.
    pub hard_limit: Option<usize>,
    /// The bytes that a pool of compiled code keeps over a collection in items of more than 128 KiB.
    /// A pool that keeps having to make such items again is allowed more.
    pub pool_budget: usize,
    /// The limit on one goroutine's stack, past which it panics. The default is 1 GiB.
    pub stack_limit: usize,
    /// The most goroutines that an instance's code may have started, past which it ends with an error.
    pub max_goroutines: Option<usize>,
    /// Run one goroutine of an instance at a time, so that no data race can tear a value.
    pub takes_turns: bool,
    /// The host may call an instance at any time, so a goroutine that a later call could wake is not
    /// deadlocked. A call is, once it waits on something that nothing else can reach.
    pub expects_calls: bool,
    /// The address range that an instance reserves for its heap. The default is 64 GiB, or under
    /// `ulimit -v`, half of that limit.
    pub heap_reserve: usize,
    /// Print a line for each collection: `GODEBUG=gctrace=1`.
    pub gc_trace: bool,
    /// Name the compiled functions in `/tmp/perf-PID.map`, where `perf` looks: `GODEBUG=perfmap=1`.
    pub perf_map: bool,
    /// Move or split the stack at every Nth call, and poison what it leaves: `GODEBUG=stackstress=N`.
    pub stack_stress: Option<NonZeroUsize>,
    /// Collect at every Nth allocation, and poison what is freed: `GODEBUG=gcstress=N`.
    pub gc_stress: Option<NonZeroUsize>,
    /// A promise that no other thread uses the channels and locks that goroutines wait on.
    ///
    /// Any thread may hold a [`Channel`](crate::Channel), so without this promise, waiting on one
    /// counts as a deadlock only when the process has no thread left that could use it.
    pub self_contained: bool,
    /// Makes runs repeatable: there is one worker and a virtual clock, and the seed decides every
    /// switch of goroutines, every select and the order of maps.
    pub seed: Option<u64>,
    /// Look for leaked goroutines when the program exits, for [`leaks`](crate::Instance::leaks).
    pub leaks_at_exit: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            strategy: Strategy::default(),
            scan: Scan::default(),
            workers: None,
            gc_percent: Some(100),
            soft_limit: None,
            hard_limit: None,
            pool_budget: 4 << 20,
            stack_limit: 1 << 30,
            max_goroutines: None,
            takes_turns: false,
            expects_calls: false,
            heap_reserve: (64 << 30).min(address_space() / 2),
            gc_trace: false,
            perf_map: false,
            stack_stress: None,
            gc_stress: None,
            self_contained: false,
            seed: None,
            leaks_at_exit: false,
        }
    }
}

/// A variable whose value cannot be understood.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{variable}={value} is not valid: {variable} accepts {accepts}")]
pub struct ConfigError {
    variable: &'static str,
    value: String,
    accepts: &'static str,
}

type Setter = fn(&mut Config, &str) -> Option<()>;

const MAX_WORKERS: usize = 4096;

const VARIABLES: [(&str, &str, Setter); 6] = [
    ("GOCOPYSTACK", "0 (segmented stacks) or 1 (contiguous stacks)", |config, value| {
        config.strategy = switch(value, Strategy::Segmented, Strategy::Contiguous)?;
        Some(())
    }),
    ("GOPRECISESTACK", "0 (conservative scan) or 1 (precise scan)", |config, value| {
        config.scan = switch(value, Scan::Conservative, Scan::Precise)?;
        Some(())
    }),
    ("GOMAXPROCS", "a whole number from 1 to 4096", |config, value| {
        let workers: NonZeroUsize = value.parse().ok()?;
        (workers.get() <= MAX_WORKERS).then(|| config.workers = Some(workers))
    }),
    ("GOGC", "a percentage such as 100, or off", |config, value| {
        // As in Go, a negative percentage is another way to say off.
        let percent: i32 = if value == "off" { -1 } else { value.parse().ok()? };
        config.gc_percent = percent.try_into().ok();
        Some(())
    }),
    ("GOMEMLIMIT", "a size in B, KiB, MiB, GiB or TiB, such as 512MiB, or off", |config, value| {
        config.soft_limit = if value == "off" { None } else { Some(Config::parse_size(value)?) };
        Some(())
    }),
    (
        "GODEBUG",
        "a comma list in which gctrace, perfmap, stackstress and gcstress are whole numbers",
        debug,
    ),
];

impl Config {
    /// The defaults, changed by the variables of the environment.
    pub fn from_env() -> Result<Self, ConfigError> {
        Self::from_variables(|name| std::env::var_os(name))
    }

    /// The defaults, changed by the variables that `lookup` gives. An empty one counts as unset.
    ///
    /// ```
    /// # use gort_runtime::Config;
    /// let config = Config::from_variables(|name| (name == "GOMEMLIMIT").then(|| "2KiB".into()));
    /// assert_eq!(config.unwrap().soft_limit, Some(2048));
    /// ```
    pub fn from_variables(lookup: impl Fn(&str) -> Option<OsString>) -> Result<Self, ConfigError> {
        let mut config = Self::default();
        for (variable, accepts, set) in VARIABLES {
            let value = lookup(variable).unwrap_or_default().to_string_lossy().into_owned();
            if !value.trim().is_empty() {
                set(&mut config, value.trim()).ok_or(ConfigError { variable, value, accepts })?;
            }
        }
        Ok(config)
    }

    /// The bytes in a size that is spelled as for `GOMEMLIMIT`, such as `512MiB`.
    pub fn parse_size(text: &str) -> Option<usize> {
        let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let power = ["B", "KiB", "MiB", "GiB", "TiB"].iter().position(|&known| known == unit);
        let power = power.or(unit.is_empty().then_some(0))?;
        text.strip_suffix(unit)?.parse::<usize>().ok()?.checked_mul(1 << (10 * power))
    }
}

fn address_space() -> usize {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `limit` is writable.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    limit.rlim_cur as usize
}

fn switch<T>(value: &str, zero: T, one: T) -> Option<T> {
    match value {
        "0" => Some(zero),
        "1" => Some(one),
        _ => None,
    }
}

fn debug(config: &mut Config, list: &str) -> Option<()> {
    for setting in list.split(',') {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        let number = || value.trim().parse().ok().map(NonZeroUsize::new);
        match key.trim() {
            "gctrace" => config.gc_trace = number()?.is_some(),
            "perfmap" => config.perf_map = number()?.is_some(),
            "stackstress" => config.stack_stress = number()?,
            "gcstress" => config.gc_stress = number()?,
            _ => {}
        }
    }
    Some(())
}
