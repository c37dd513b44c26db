//! Keeping the host's signal handlers off goroutine stacks, which they would overrun.

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

/// Blocks asynchronous signals on this thread until it is dropped.
pub(crate) struct SignalsBlocked {
    /// The mask to put back, unless an outer one of these has that job.
    before: Option<libc::sigset_t>,
    _this_thread: PhantomData<*const ()>,
}

thread_local! {
    static BLOCKED: Cell<bool> = const { Cell::new(false) };
}

/// These are raised by the thread's own instructions, and blocking them kills the process.
const SYNCHRONOUS: [libc::c_int; 6] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP, libc::SIGSYS];

impl SignalsBlocked {
    pub fn new() -> Self {
        if BLOCKED.replace(true) {
            return Self { before: None, _this_thread: PhantomData };
        }
        let (mut blocked, mut before) = (MaybeUninit::zeroed(), MaybeUninit::zeroed());
        // SAFETY: both sets are writable, and zeros are a valid set.
        unsafe {
            libc::sigfillset(blocked.as_mut_ptr());
            for signal in SYNCHRONOUS {
                libc::sigdelset(blocked.as_mut_ptr(), signal);
            }
            libc::pthread_sigmask(libc::SIG_BLOCK, blocked.as_ptr(), before.as_mut_ptr());
            Self { before: Some(before.assume_init()), _this_thread: PhantomData }
        }
    }
}

impl Drop for SignalsBlocked {
    fn drop(&mut self) {
        if let Some(before) = &self.before {
            BLOCKED.set(false);
            // SAFETY: `before` is a valid set.
            unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, before, std::ptr::null_mut()) };
        }
    }
}
