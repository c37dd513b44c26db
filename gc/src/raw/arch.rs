//! What depends on the processor.

/// Starts to load the cache line at `address`, which need not be valid.
#[inline(always)]
#[cfg(target_arch = "x86_64")]
pub(super) fn prefetch(address: usize) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 has SSE, and a prefetch never faults.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address)) }
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) fn prefetch(_address: usize) {}
