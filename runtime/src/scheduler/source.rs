//! Where scheduling gets time and chance. With a seed, time is virtual and chance repeats.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

/// What passes on a virtual clock, in nanoseconds, at a poll, a switch and a reading.
const POLL: u64 = 10;
const SWITCH: u64 = 200;
const READING: u64 = 100;
/// A goroutine that reads the clock more often than once in so many polls is waiting for it.
const POLLS_IN_A_SPIN: u64 = 32;
/// The date at which a virtual clock starts: the first moment of 2026.
const VIRTUAL_EPOCH: Duration = Duration::from_secs(1_767_225_600);

pub(crate) struct Source {
    start: Instant,
    pub virtual_clock: Option<VirtualClock>,
    next_seed: AtomicU64,
    recent_millis: AtomicU32,
}

/// A clock that only the program's own work moves. One thread at a time does so.
pub(crate) struct VirtualClock {
    nanoseconds: AtomicU64,
    /// It grows while the clock is read in a tight loop. Each reading then takes longer than the
    /// last, so that a spin of an hour ends soon too.
    impatience: AtomicU64,
}

thread_local! {
    static VIRTUAL_MILLIS: Cell<Option<u32>> = const { Cell::new(None) };
}

/// A time on a runtime's clock, in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment(pub u64);

impl Moment {
    pub fn after(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration.as_nanos().try_into().unwrap_or(u64::MAX)))
    }

    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(earlier.0))
    }
}

impl Source {
    pub fn new(seed: Option<u64>) -> Self {
        // Programs seed generators with the time, so it starts at a different nanosecond for each seed.
        let virtual_clock = seed.map(|seed| VirtualClock {
            nanoseconds: fastrand::Rng::with_seed(seed).u64(..100_000).into(),
            impatience: 0.into(),
        });
        let source = Self {
            start: Instant::now(),
            virtual_clock,
            next_seed: AtomicU64::new(seed.unwrap_or_else(|| fastrand::u64(..))),
            recent_millis: 0.into(),
        };
        source.refresh();
        source
    }

    /// The time that goroutines see, and that their timers keep.
    pub fn now(&self) -> Moment {
        self.virtual_clock.as_ref().map_or_else(|| self.real_now(), VirtualClock::read)
    }

    /// The same, unless that is virtual.
    pub fn real_now(&self) -> Moment {
        Moment(0).after(self.start.elapsed())
    }

    /// The nanoseconds since 1970.
    pub fn date(&self) -> i64 {
        if let Some(clock) = &self.virtual_clock {
            return clock.peek().after(VIRTUAL_EPOCH).0.try_into().unwrap_or(i64::MAX);
        }
        match SystemTime::now().duration_since(UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i64,
            Err(before) => -(before.duration().as_nanos() as i64),
        }
    }

    /// Wrapping milliseconds, as of the last [`Source::refresh`]. It is cheap enough to read at every block.
    #[inline]
    pub fn recent_millis(&self) -> u32 {
        self.recent_millis.load(Relaxed)
    }

    /// For the monitor at each tick, and for a thread that starts to run goroutines.
    pub fn refresh(&self) {
        let now = self.virtual_clock.as_ref().map_or_else(kernel_millis, VirtualClock::millis);
        if now != self.recent_millis() {
            self.recent_millis.store(now, Relaxed);
        }
    }

    /// Makes this thread's random numbers follow the runtime's seed.
    pub fn seed_thread(&self) {
        fastrand::seed(self.next_seed.fetch_add(1, Relaxed));
    }
}

impl VirtualClock {
    /// The time, without the cost of a reading.
    #[inline]
    pub fn peek(&self) -> Moment {
        Moment(self.nanoseconds.load(Relaxed))
    }

    fn millis(&self) -> u32 {
        (self.peek().0 / 1_000_000) as u32
    }

    #[inline]
    fn pass(&self, nanoseconds: u64, impatience: impl FnOnce(u64) -> u64) -> Moment {
        let now = self.peek().0.saturating_add(nanoseconds);
        self.nanoseconds.store(now, Relaxed);
        self.impatience.store(impatience(self.impatience.load(Relaxed)), Relaxed);
        Moment(now)
    }

    fn read(&self) -> Moment {
        let haste = self.impatience.load(Relaxed) / POLLS_IN_A_SPIN;
        self.pass(READING + haste, |impatience| impatience + POLLS_IN_A_SPIN)
    }

    #[inline]
    pub fn pass_poll(&self) -> Moment {
        self.pass(POLL, |impatience| impatience.saturating_sub(1))
    }

    pub fn pass_switch(&self, has_blocked: bool) {
        self.pass(SWITCH, |impatience| impatience >> u32::from(has_blocked));
    }

    pub fn jump_to(&self, moment: Moment) {
        self.pass(moment.0.saturating_sub(self.peek().0), |_| 0);
    }

    /// Makes this the time of [`coarse_millis`] on this thread.
    pub fn show_to_locks(&self) {
        VIRTUAL_MILLIS.set(Some(self.millis()));
    }
}

#[inline]
pub(crate) fn random_below(bound: usize) -> usize {
    fastrand::usize(..bound)
}

/// Wrapping milliseconds, for a lock, which does not know its runtime.
#[inline]
pub(crate) fn coarse_millis() -> u32 {
    VIRTUAL_MILLIS.get().unwrap_or_else(kernel_millis)
}

/// Wrapping milliseconds, as of the kernel's last tick.
#[inline]
fn kernel_millis() -> u32 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC_COARSE, &mut time) };
    (time.tv_sec as u32).wrapping_mul(1000).wrapping_add(time.tv_nsec as u32 / 1_000_000)
}
