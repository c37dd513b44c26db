//! The primitives that shards are built on. Model checks put their own in their place.

pub(crate) use parking_lot::Mutex;
pub(crate) use std::sync::atomic::{AtomicBool, AtomicU8};
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

#[repr(transparent)]
pub(crate) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    pub fn new(value: T) -> Self {
        Self(value.into())
    }

    #[inline(always)]
    pub fn with_mut<R>(&self, access: impl FnOnce(*mut T) -> R) -> R {
        access(self.0.get())
    }
}

/// Costs nothing, and acts as a full fence toward any thread that runs a [`heavy_fence`].
#[inline(always)]
pub(crate) fn light_fence() {
    compiler_fence(SeqCst);
}

/// Has the kernel run a fence on every thread of the process, and says whether it did.
#[cfg(target_os = "linux")]
pub(crate) fn heavy_fence() -> bool {
    // SAFETY: `membarrier` takes no pointers.
    let run =
        |command: libc::c_int| unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) } == 0;
    run(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)
        && run(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED)
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn heavy_fence() -> bool {
    false
}
