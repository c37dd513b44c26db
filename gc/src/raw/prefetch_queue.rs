//! Work that waits while the memory that it needs comes into the cache.

use super::arch;

/// Enough work to outlast a load from main memory.
const LENGTH: usize = 32;

#[derive(Default)]
pub(super) struct PrefetchQueue<T> {
    ring: [T; LENGTH],
    pushed: usize,
    popped: usize,
}

impl<T: Copy> PrefetchQueue<T> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.pushed - self.popped
    }

    /// Adds `work`, which will need the memory at `addresses`. If that fills the queue, gives the
    /// oldest work.
    #[inline(always)]
    pub fn exchange(&mut self, work: T, addresses: [usize; 2]) -> Option<T> {
        addresses.into_iter().for_each(arch::prefetch);
        self.ring[self.pushed % LENGTH] = work;
        self.pushed += 1;
        if self.len() == LENGTH { self.pop() } else { None }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        (self.len() > 0).then(|| {
            self.popped += 1;
            self.ring[(self.popped - 1) % LENGTH]
        })
    }
}
