//! The memory of a program's data. memmap2 cannot ask for an address.

use std::io;
use std::ptr::{self, NonNull};

/// Far from where the kernel puts anything by itself.
const REPEATABLE_ADDRESS: usize = 0xA0_0000_0000;

pub(crate) struct Pages(NonNull<[u8]>);

// SAFETY: it owns its bytes, as a box does.
unsafe impl Send for Pages {}
// SAFETY: the same.
unsafe impl Sync for Pages {}

impl Pages {
    /// Zeroed bytes. With `repeatable` they are at the same address in every process, if that is free.
    pub fn new(len: usize, repeatable: bool) -> io::Result<Self> {
        let hint = ptr::without_provenance_mut(if repeatable { REPEATABLE_ADDRESS } else { 0 });
        let (rights, flags) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: a new anonymous mapping overlaps nothing.
        let start = unsafe { libc::mmap(hint, len, rights, flags, -1, 0) };
        let start = NonNull::new(start).filter(|start| start.as_ptr() != libc::MAP_FAILED);
        let start = start.ok_or_else(io::Error::last_os_error)?;
        Ok(Self(NonNull::slice_from_raw_parts(start.cast(), len)))
    }

    pub fn address(&self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: they are ours, and writable until `seal` takes us.
        unsafe { self.0.as_mut() }
    }

    /// Makes them read-only, and gives what keeps them.
    pub fn seal(self) -> io::Result<Box<dyn Send + Sync>> {
        // SAFETY: the mapping is ours, and nothing borrows it.
        match unsafe { libc::mprotect(self.0.as_ptr().cast(), self.0.len(), libc::PROT_READ) } {
            0 => Ok(Box::new(self)),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and the code that pointed into it is gone.
        unsafe { libc::munmap(self.0.as_ptr().cast(), self.0.len()) };
    }
}
