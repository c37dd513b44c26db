//! What a goroutine last blocked on, for the monitor to read when it looks for a deadlock.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32};
use std::time::Duration;

use super::Operation;
use crate::group::Prospect;
use crate::scheduler::source::Source;
use crate::{Blocked, Traceback};

#[derive(Default)]
pub(crate) struct Parked {
    since: AtomicU32,
    operation: AtomicU8,
    on_rust_handle: AtomicBool,
}

impl Parked {
    #[inline]
    pub fn set(&self, operation: Operation, on_rust_handle: bool, clock: &Source) {
        self.since.store(clock.recent_millis(), Relaxed);
        self.operation.store(operation as u8, Relaxed);
        self.on_rust_handle.store(on_rust_handle, Relaxed);
    }

    pub fn prospect(&self) -> Prospect {
        if self.on_rust_handle.load(Relaxed) { Prospect::Handle } else { Prospect::Group }
    }

    pub fn operation(&self) -> &'static str {
        Operation::NAMES[usize::from(self.operation.load(Relaxed))]
    }

    pub fn report(&self, goroutine: u64, traceback: Traceback, clock: &Source) -> Blocked {
        clock.refresh();
        let millis = clock.recent_millis().wrapping_sub(self.since.load(Relaxed));
        let operation = self.operation();
        Blocked { goroutine, operation, duration: Duration::from_millis(millis.into()), traceback }
    }
}
