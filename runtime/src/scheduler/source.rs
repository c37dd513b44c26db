//! Where scheduling gets time and chance, so that both can be replaced in one place.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::{Duration, Instant};

pub(crate) struct Source {
    start: Instant,
    next_seed: AtomicU64,
    recent_millis: AtomicU32,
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
        let seed = seed.unwrap_or_else(|| fastrand::u64(..));
        Self {
            start: Instant::now(),
            next_seed: AtomicU64::new(seed),
            recent_millis: coarse_millis().into(),
        }
    }

    pub fn now(&self) -> Moment {
        Moment(0).after(self.start.elapsed())
    }

    /// [`coarse_millis`], as of the last [`Source::refresh`]. It is cheap enough to read at every block.
    #[inline]
    pub fn recent_millis(&self) -> u32 {
        self.recent_millis.load(Relaxed)
    }

    /// For the monitor at each tick, and for a thread that starts to run goroutines.
    pub fn refresh(&self) {
        let now = coarse_millis();
        if now != self.recent_millis() {
            self.recent_millis.store(now, Relaxed);
        }
    }

    /// Makes this thread's [`random_below`] follow the runtime's seed.
    pub fn seed_thread(&self) {
        fastrand::seed(self.next_seed.fetch_add(1, Relaxed));
    }
}

#[inline]
pub(crate) fn random_below(bound: usize) -> usize {
    fastrand::usize(..bound)
}

/// Wrapping milliseconds, as of the kernel's last tick.
#[inline]
pub(crate) fn coarse_millis() -> u32 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC_COARSE, &mut time) };
    (time.tv_sec as u32).wrapping_mul(1000).wrapping_add(time.tv_nsec as u32 / 1_000_000)
}
