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

/// Fills memory with zeros.
///
/// # Safety
/// As for [`std::ptr::write_bytes`].
#[inline]
pub unsafe fn zero(start: *mut u8, len: usize) {
    // SAFETY: the caller's promise, and the processor has been asked.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        if wide::LENGTHS.contains(&len) && wide::is_quick() {
            return wide::zero(start, len);
        }
        start.write_bytes(0, len);
    }
}

/// Clearing by whole cache lines, which beats the C library's `rep stosb` while they are in a cache.
#[cfg(target_arch = "x86_64")]
mod wide {
    use std::arch::x86_64::{__m512i, _mm512_setzero_si512};
    use std::cell::Cell;
    use std::ops::RangeInclusive;

    pub const LENGTHS: RangeInclusive<usize> = 8 << 10..=256 << 10;
    /// The first level of cache holds this much whichever way it is written.
    const SURELY_CACHED: usize = 32 << 10;

    type Lines = [__m512i; 4];

    thread_local! {
        /// Where this thread's last clearing started, if that went upward.
        static WENT_UP_FROM: Cell<usize> = const { Cell::new(0) };
    }

    /// The processors that slow down for 512-bit stores are older than VBMI2.
    #[inline]
    pub fn is_quick() -> bool {
        is_x86_feature_detected!("avx512vbmi2")
    }

    /// # Safety
    /// As for [`super::zero`], with a length from [`LENGTHS`].
    #[target_feature(enable = "avx512f")]
    pub unsafe fn zero(start: *mut u8, len: usize) {
        let zeros: Lines = [_mm512_setzero_si512(); 4];
        let skipped = start.align_offset(align_of::<Lines>());
        let all = 0..(len - skipped) / size_of::<Lines>();
        // Clearing the same place again starts at the end that is still in the cache.
        let goes_down = len > SURELY_CACHED && WENT_UP_FROM.replace(start.addr()) == start.addr();
        // SAFETY: each write is inside the range. Being volatile keeps them from becoming a `memset`.
        unsafe {
            let clear = |index| {
                let lines = start.add(skipped).cast::<Lines>().add(index).cast::<__m512i>();
                (0..zeros.len()).for_each(|line| lines.add(line).write_volatile(zeros[line]));
            };
            if goes_down {
                WENT_UP_FROM.set(0);
                all.rev().for_each(clear);
            } else {
                all.for_each(clear);
            }
            start.cast::<__m512i>().write_unaligned(zeros[0]);
            start.add(len - size_of::<Lines>()).cast::<Lines>().write_unaligned(zeros);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn zero_clears_its_range_and_no_more_in_both_directions() {
        let mut memory = vec![0_u8; 70_000];
        for (start, len) in [(0, 100), (1, 8192), (63, 8447), (64, 65_536), (17, 40_001)] {
            for _ in 0..3 {
                memory.fill(1);
                // SAFETY: the range is inside the vector.
                unsafe { super::zero(memory.as_mut_ptr().add(start), len) };
                let is_right = |(at, &byte)| (byte == 0) == (start..start + len).contains(&at);
                assert!(memory.iter().enumerate().all(is_right), "{len} bytes from {start}");
            }
        }
    }
}
