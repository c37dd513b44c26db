//! A reserved range of addresses, of which a growing prefix is usable.

use std::ops::Range;
use std::{io, ptr};

/// Regions start on this boundary.
pub(super) const HUGE_PAGE: usize = 2 << 20;

/// A multiple of every system's page size.
pub(super) const PAGE: usize = 64 << 10;

pub(super) fn page_size() -> usize {
    // SAFETY: `sysconf` only reads a setting.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Gives memory to the huge page at this address in a region, and leaves its contents as they are.
/// A kernel that cannot does no harm.
#[cfg(target_os = "linux")]
pub(super) fn populate(page: usize) {
    // SAFETY: the advice changes nothing that a program can read.
    unsafe {
        libc::madvise(ptr::with_exposed_provenance_mut(page), HUGE_PAGE, libc::MADV_POPULATE_WRITE)
    };
}

#[cfg(not(target_os = "linux"))]
pub(super) fn populate(_page: usize) {}

/// memmap2 cannot reserve without committing, and it is committing that lets the system refuse a
/// request that it could never meet.
pub(super) struct Region {
    mapping: Range<usize>,
    start: usize,
}

impl Region {
    /// It starts at `address`, if there is one and the range is free.
    pub fn reserve(len: usize, address: Option<usize>) -> io::Result<Self> {
        let hint = ptr::without_provenance_mut(address.unwrap_or(0));
        let len = len.checked_add(HUGE_PAGE).ok_or(io::ErrorKind::OutOfMemory)?;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new anonymous mapping overlaps nothing.
        let at = unsafe { libc::mmap(hint, len, libc::PROT_NONE, flags, -1, 0) };
        if at == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let at = at.expose_provenance();
        let region = Self { mapping: at..at + len, start: at.next_multiple_of(HUGE_PAGE) };
        region.use_huge_pages(0..len - HUGE_PAGE, false);
        Ok(region)
    }

    pub fn start(&self) -> usize {
        self.start
    }

    fn at(&self, range: &Range<usize>) -> *mut libc::c_void {
        assert!(range.end <= self.mapping.end - self.start, "{range:?} is outside the region");
        ptr::with_exposed_provenance_mut(self.start + range.start)
    }

    /// Makes the first `len` bytes usable. They are zero until written.
    pub fn commit(&self, len: usize) -> io::Result<()> {
        // SAFETY: the range is ours, and only gains rights.
        match unsafe { libc::mprotect(self.at(&(0..len)), len, libc::PROT_READ | libc::PROT_WRITE) }
        {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }

    /// Only advice: a kernel without huge pages refuses it, which does no harm.
    #[cfg(target_os = "linux")]
    pub fn use_huge_pages(&self, range: Range<usize>, huge: bool) {
        let advice = if huge { libc::MADV_HUGEPAGE } else { libc::MADV_NOHUGEPAGE };
        // SAFETY: the range is ours, and keeps its contents.
        unsafe { libc::madvise(self.at(&range), range.len(), advice) };
    }

    #[cfg(not(target_os = "linux"))]
    pub fn use_huge_pages(&self, _range: Range<usize>, _huge: bool) {}

    /// Gives whole pages back to the system. If it says yes, they are zero again.
    ///
    /// # Safety
    /// Nothing may be using them.
    pub unsafe fn release(&self, range: Range<usize>) -> bool {
        let (at, len) = (self.at(&range), range.len());
        // SAFETY: the range is ours, and the caller has no more use for its contents.
        unsafe {
            if cfg!(target_os = "linux") {
                return libc::madvise(at, len, libc::MADV_DONTNEED) == 0;
            }
            // Elsewhere that advice need not clear the pages.
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
            libc::mmap(at, len, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) == at
        }
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        let at = ptr::with_exposed_provenance_mut(self.mapping.start);
        // SAFETY: the mapping is ours, and whatever pointed into it is gone with its heap.
        unsafe { libc::munmap(at, self.mapping.len()) };
    }
}
