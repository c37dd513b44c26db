//! What to do on finding a lock held by another thread.
//!
//! The holder usually lets go sooner than a goroutine could park and be woken. But threads that keep
//! colliding spend their time moving one cache line about, and one of them alone would be faster. So
//! a thread that is *congested* parks its goroutines at once, and then stands back for a while.

use std::cell::Cell;
use std::time::{Duration, Instant};

const PAUSE: Duration = Duration::from_nanos(80);
const ATTEMPTS: usize = 5;
/// Collisions this close together leave too little between them to gain from a second thread.
const CLOSE: Duration = Duration::from_micros(3);
/// So many of those in a row are congestion.
const STREAK: u32 = 6;

thread_local! {
    /// When this thread last collided, and how many close collisions that made.
    static LAST: Cell<Option<(Instant, u32)>> = const { Cell::new(None) };
    static WAS_CONGESTED: Cell<bool> = const { Cell::new(false) };
}

/// Makes a few attempts with pauses between them, unless the thread is congested.
#[cold]
pub(crate) fn wait_out<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let mut now = Instant::now();
    let streak =
        LAST.get().filter(|&(last, _)| now < last + CLOSE).map_or(0, |(_, streak)| streak + 1);
    let is_congested = streak >= STREAK;
    WAS_CONGESTED.set(WAS_CONGESTED.get() || is_congested);
    let passed = (0..if is_congested { 0 } else { ATTEMPTS }).find_map(|_| {
        let until = now + PAUSE;
        while now < until {
            std::hint::spin_loop();
            now = Instant::now();
        }
        attempt()
    });
    LAST.set(Some((now, streak.min(STREAK))));
    passed
}

/// Whether this thread has been congested since the last call.
pub(crate) fn take_congestion() -> bool {
    WAS_CONGESTED.take()
}
