//! Memory for a [`Storage`](super::Storage) that has no heap of its own.
//!
//! On Linux a large block is a mapping of huge pages, which `mremap` resizes without copying and
//! which goes back to the kernel when it is released. All else comes from the global allocator.

use std::alloc::{self, Layout};
use std::ops::Range;
use std::ptr::NonNull;

/// Allocates a block.
///
/// # Safety
///
/// `layout` is not empty.
#[inline]
pub unsafe fn allocate(layout: Layout) -> Option<NonNull<u8>> {
    #[cfg(target_os = "linux")]
    if let Some(length) = mapping::length(layout) {
        return mapping::map(length);
    }
    // SAFETY: `layout` is not empty.
    NonNull::new(unsafe { alloc::alloc(layout) })
}

/// Releases a block.
///
/// # Safety
///
/// `block` came from this module with `layout`, and is not used again.
#[inline]
pub unsafe fn release(block: NonNull<u8>, layout: Layout) {
    #[cfg(target_os = "linux")]
    if let Some(length) = mapping::length(layout) {
        // SAFETY: a block with this layout is a mapping of this length.
        return unsafe { mapping::unmap(block, length) };
    }
    // SAFETY: a block with this layout is the global allocator's.
    unsafe { alloc::dealloc(block.as_ptr(), layout) }
}

/// Resizes a block and keeps its contents. On failure the block is untouched.
///
/// # Safety
///
/// As for [`release`], if this succeeds. The layouts have one alignment, and neither is empty.
pub unsafe fn resize(block: NonNull<u8>, old: Layout, new: Layout) -> Option<NonNull<u8>> {
    // SAFETY: each layout says where its block belongs, and a copy stays within both blocks.
    unsafe {
        #[cfg(target_os = "linux")]
        match (mapping::length(old), mapping::length(new)) {
            (None, None) => {}
            (Some(old), Some(new)) => return mapping::remap(block, old, new),
            _ => {
                let moved = allocate(new)?;
                moved.copy_from_nonoverlapping(block, old.size().min(new.size()));
                release(block, old);
                return Some(moved);
            }
        }
        NonNull::new(alloc::realloc(block.as_ptr(), old, new.size()))
    }
}

/// As [`resize`], but the result is another block. The old one stays allocated, with unspecified
/// contents, for a client that cannot yet tell whether anything points into it. A mapping's pages
/// move, so the old one then takes no memory.
///
/// # Safety
///
/// `block` came from this module with `old`. The layouts have one alignment, and neither is empty.
pub unsafe fn relocate(block: NonNull<u8>, old: Layout, new: Layout) -> Option<NonNull<u8>> {
    // SAFETY: each layout says where its block belongs, and a copy stays within both blocks.
    unsafe {
        #[cfg(target_os = "linux")]
        if let (Some(old), Some(new)) = (mapping::length(old), mapping::length(new))
            && let Some(moved) = mapping::move_pages(block, old)
        {
            let resized = mapping::remap(moved, old, new);
            if resized.is_none() {
                block.copy_from_nonoverlapping(moved, old);
                mapping::unmap(moved, old);
            }
            return resized;
        }
        let moved = allocate(new)?;
        moved.copy_from_nonoverlapping(block, old.size().min(new.size()));
        discard(block, old, 0..old.size());
        Some(moved)
    }
}

/// Returns to the kernel the huge pages of a block that start within `unused`.
///
/// # Safety
///
/// `block` came from this module with `layout`, and `unused` lies within it. Its contents from
/// `unused.start` to its end are not needed.
#[inline]
#[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "only mappings can"))]
pub unsafe fn discard(block: NonNull<u8>, layout: Layout, unused: Range<usize>) {
    #[cfg(target_os = "linux")]
    if mapping::length(layout).is_some() {
        // SAFETY: a block with this layout is a mapping.
        unsafe { mapping::discard(block, unused) }
    }
}

/// The bytes that a block takes, which for a mapping is a whole number of huge pages.
pub fn footprint(layout: Layout) -> usize {
    #[cfg(target_os = "linux")]
    if let Some(length) = mapping::length(layout) {
        return length;
    }
    layout.size()
}

#[cfg(target_os = "linux")]
mod mapping {
    use std::alloc::Layout;
    use std::ptr::{self, NonNull};

    const HUGE_PAGE: usize = 2 << 20;
    const SMALLEST_PAGE: usize = 4096;

    /// The length of the mapping for `layout`, if it gets one. The kernel aligns a mapping for huge
    /// pages when its length is a multiple of their size.
    #[inline]
    pub fn length(layout: Layout) -> Option<usize> {
        (layout.size() >= HUGE_PAGE && layout.align() <= SMALLEST_PAGE)
            .then(|| layout.size().next_multiple_of(HUGE_PAGE))
    }

    pub fn map(length: usize) -> Option<NonNull<u8>> {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new anonymous mapping affects no other memory.
        unsafe {
            let block = checked(libc::mmap(ptr::null_mut(), length, access, kind, -1, 0))?;
            // Only advice: the table works as well on small pages.
            libc::madvise(block.as_ptr().cast(), length, libc::MADV_HUGEPAGE);
            Some(block)
        }
    }

    pub unsafe fn remap(block: NonNull<u8>, old: usize, new: usize) -> Option<NonNull<u8>> {
        // SAFETY: the caller owns the mapping, and gives up its old address.
        checked(unsafe { libc::mremap(block.as_ptr().cast(), old, new, libc::MREMAP_MAYMOVE) })
    }

    /// Moves the pages to a new mapping, and leaves this one empty. It fails before Linux 5.7.
    pub unsafe fn move_pages(block: NonNull<u8>, length: usize) -> Option<NonNull<u8>> {
        let how = libc::MREMAP_MAYMOVE | libc::MREMAP_DONTUNMAP;
        let anywhere = ptr::null_mut::<libc::c_void>();
        // SAFETY: the caller owns the mapping, and gives up its contents.
        checked(unsafe { libc::mremap(block.as_ptr().cast(), length, length, how, anywhere) })
    }

    pub unsafe fn unmap(block: NonNull<u8>, length: usize) {
        // SAFETY: the caller owns the mapping, and gives it up.
        unsafe { libc::munmap(block.as_ptr().cast(), length) };
    }

    pub unsafe fn discard(block: NonNull<u8>, unused: std::ops::Range<usize>) {
        let [start, end] = [unused.start, unused.end].map(|at| at.next_multiple_of(HUGE_PAGE));
        if start < end {
            // SAFETY: the mapping is whole huge pages, and the caller needs nothing after `start`.
            unsafe {
                libc::madvise(block.add(start).as_ptr().cast(), end - start, libc::MADV_DONTNEED)
            };
        }
    }

    fn checked(address: *mut libc::c_void) -> Option<NonNull<u8>> {
        NonNull::new(address.cast()).filter(|_| address != libc::MAP_FAILED)
    }
}
