//! The pool that is told which worker is calling.

use crate::policy::{Home, Policy};
use crate::shard::Shard;
use std::fmt;

/// A pool for a runtime that numbers its workers, and can stop them all.
///
/// To hold collected pointers, call [`age_stopped`](Self::age_stopped) and then mark through
/// [`retain`](Self::retain) in each collection.
///
/// ```
/// let pool = gort_pool::WorkerPool::new(2);
/// let mut roots = Vec::new();
/// // SAFETY: one thread plays every part.
/// unsafe {
///     pool.put(0, 0x1000_usize);
///     pool.age_stopped();
///     pool.retain(|&pointer| {
///         roots.push(pointer);
///         true
///     });
///     assert_eq!((roots, pool.take(0)), (vec![0x1000], Some(0x1000)));
/// }
/// ```
pub struct WorkerPool<T> {
    shards: Box<[Shard<T>]>,
    policy: Policy<T>,
}

impl<T: Send> WorkerPool<T> {
    /// An empty pool for workers `0..workers`.
    pub fn new(workers: usize) -> Self {
        let shards = (0..workers.max(1)).map(|_| Shard::new()).collect();
        Self { shards, policy: Policy::new(usize::MAX, None) }
    }

    /// Takes an object, from this worker's own or else from another's list.
    ///
    /// # Safety
    /// No other thread may be acting as `worker`, and one that did before must have synchronised
    /// with this one. Any number of threads may use an index past the last: they get no slots.
    #[inline]
    pub unsafe fn take(&self, worker: usize) -> Option<T> {
        // SAFETY: the caller owns the shard.
        unsafe {
            let item = self.shards.get(worker).and_then(|home| home.pop());
            item.or_else(|| self.take_slowly(worker))
        }
    }

    #[cold]
    unsafe fn take_slowly(&self, worker: usize) -> Option<T> {
        // Thieves start at different places, so as not to queue for one lock.
        let (before, after) = self.shards.split_at(worker.min(self.shards.len()));
        // SAFETY: the caller owns the shard.
        unsafe { self.policy.take(self.shards.get(worker), after.iter().chain(before)) }
    }

    /// Gives the pool an object.
    ///
    /// # Safety
    /// As for [`take`](Self::take).
    #[inline]
    pub unsafe fn put(&self, worker: usize, item: T) {
        // SAFETY: the caller owns the shard.
        unsafe {
            let result = match self.shards.get(worker) {
                Some(home) => home.push(item),
                None => Err(item),
            };
            result.unwrap_or_else(|item| self.put_slowly(worker, item));
        }
    }

    #[cold]
    unsafe fn put_slowly(&self, worker: usize, item: T) {
        let guest = || Home::Guest(&self.shards[worker % self.shards.len()]);
        let home = self.shards.get(worker).map_or_else(guest, Home::Owner);
        // SAFETY: the caller owns the shard.
        unsafe { self.policy.put(home, (item, 0), self.shards.iter()) }
    }

    /// As [`Pool::age`](crate::Pool::age), while the workers run.
    pub fn age(&self) {
        // SAFETY: nothing is claimed.
        unsafe { self.policy.age(|| self.shards.iter(), |_| false) }
    }

    /// Ages the pool with no system call.
    ///
    /// # Safety
    /// Every worker must be stopped outside the pool, and have synchronised with this thread.
    pub unsafe fn age_stopped(&self) {
        // SAFETY: no worker runs.
        unsafe { self.policy.age(|| self.shards.iter(), |_| true) }
    }

    /// Shows every object to `keep`, and drops those that it refuses.
    ///
    /// # Safety
    /// As for [`age_stopped`](Self::age_stopped), and `keep` must not use the pool.
    pub unsafe fn retain(&self, mut keep: impl FnMut(&T) -> bool) {
        // SAFETY: no worker runs.
        self.shards.iter().for_each(|shard| drop(unsafe { shard.retain(&mut keep) }));
    }

    /// A worker's private slots, for compiled code, which must be used only with
    /// [`age_stopped`](Self::age_stopped). The address never changes, and if `T` is made of words it
    /// is that of:
    ///
    /// ```text
    /// #[repr(C)] struct { closed: u8, len: usize, items: [T; PRIVATE_SLOTS] }
    /// ```
    /// While `closed` is zero, the worker may use `items[..len]` as a stack. Otherwise, or if that
    /// is empty or full, it calls [`take`](Self::take) or [`put`](Self::put).
    pub fn private_slots(&self, worker: usize) -> Option<*mut u8> {
        self.shards.get(worker).map(|shard| std::ptr::from_ref(shard).cast_mut().cast())
    }
}

impl<T> fmt::Debug for WorkerPool<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorkerPool").field("workers", &self.shards.len()).finish_non_exhaustive()
    }
}
