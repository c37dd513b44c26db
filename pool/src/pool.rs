//! The pool that finds its shards by thread.

use crate::policy::{Home, Policy};
use crate::shard::{Measured, Shard};
use crate::threads::ByThread;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::{fmt, ptr};

/// A cache of interchangeable objects, which `make` tops up.
///
/// It keeps what it is given until its owner calls [`age`](Self::age), from a timer or after each
/// garbage collection, or until its [budget](Self::with_budget) is spent.
pub struct Pool<T: Send, Make = fn() -> T> {
    shards: ByThread<T>,
    policy: Policy<T>,
    make: Make,
}

impl<T: Send, Make> Pool<T, Make> {
    /// An empty pool with no budget.
    pub const fn new(make: Make) -> Self
    where
        Make: Fn() -> T,
    {
        Self { shards: ByThread::new(), policy: Policy::new(usize::MAX, None), make }
    }

    /// An empty pool that holds at most `bytes`, as `size_of` measures each object that is put.
    ///
    /// An object that does not fit pushes out one more than twice its size, or else is dropped. So
    /// a few huge buffers can neither pin much memory nor crowd out the ordinary ones.
    ///
    /// ```
    /// let pool = gort_pool::Pool::with_budget(Vec::<u8>::new, 1 << 20, Vec::capacity);
    /// pool.put(Vec::with_capacity(8 << 20));
    /// pool.put(Vec::with_capacity(4096));
    /// assert_eq!(pool.held_bytes(), 4096);
    /// ```
    pub const fn with_budget(make: Make, bytes: usize, size_of: fn(&T) -> usize) -> Self
    where
        Make: Fn() -> T,
    {
        Self { shards: ByThread::new(), policy: Policy::new(bytes, Some(size_of)), make }
    }

    /// Borrows an object, which goes back to the pool when the lease is dropped, on any thread.
    #[inline]
    pub fn get(&self) -> Lease<'_, T, Make>
    where
        Make: Fn() -> T,
    {
        Lease { item: ManuallyDrop::new(self.take()), pool: self }
    }

    /// Takes an object out of the pool, or makes one: Go's `Get`.
    #[inline]
    pub fn take(&self) -> T
    where
        Make: Fn() -> T,
    {
        self.try_take().unwrap_or_else(&self.make)
    }

    /// Takes an object out of the pool. It does not see other threads' private slots.
    #[inline]
    pub fn try_take(&self) -> Option<T> {
        // SAFETY: a thread owns its shard.
        let item = self.shards.own().and_then(|home| unsafe { home.pop() });
        item.or_else(|| self.take_slowly())
    }

    #[cold]
    fn take_slowly(&self) -> Option<T> {
        // SAFETY: a thread owns its shard.
        unsafe { self.policy.take(self.shards.make_own(), self.shards.iter()) }
    }

    /// Gives the pool an object, which need not have come from it.
    #[inline]
    pub fn put(&self, item: T) {
        let result = match self.shards.own() {
            // SAFETY: a thread owns its shard.
            Some(home) if !self.policy.has_budget() => unsafe { home.push(item) },
            _ => Err(item),
        };
        result.unwrap_or_else(|item| self.measure_and_put(item));
    }

    #[inline(never)]
    fn measure_and_put(&self, item: T) {
        let (item, size) = self.policy.measure(item);
        // SAFETY: a thread owns its shard.
        let result = unsafe { self.policy.put_on_credit(self.shards.own(), (item, size)) };
        result.unwrap_or_else(|item| self.put_slowly((item, size)));
    }

    #[cold]
    fn put_slowly(&self, item: Measured<T>) {
        let home =
            self.shards.make_own().map_or_else(|| Home::Guest(self.shards.common()), Home::Owner);
        // SAFETY: a thread owns its shard.
        unsafe { self.policy.put(home, item, self.shards.iter()) }
    }

    /// Drops the objects that have lain unused since the last call. Those in steady use stay.
    ///
    /// On Linux this reaches the private slots of every thread. Elsewhere, those of an idle thread
    /// wait until it next uses the pool.
    pub fn age(&self) {
        let home = self.shards.own();
        let is_ours = |shard: &Shard<T>| home.is_some_and(|home| ptr::eq(home, shard));
        // SAFETY: this thread is not using its own slots.
        unsafe { self.policy.age(|| self.shards.iter(), is_ours) }
    }

    /// Drops every object, as two ageings do.
    pub fn clear(&self) {
        self.age();
        self.age();
    }

    /// How much of the budget is spent, which includes a little that threads have set aside for
    /// objects that they took. Zero if there is no budget.
    pub fn held_bytes(&self) -> usize {
        self.policy.reserved()
    }
}

impl<T: Send + Default> Default for Pool<T> {
    fn default() -> Self {
        Self::new(T::default)
    }
}

impl<T: Send, Make> fmt::Debug for Pool<T, Make> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("held_bytes", &self.held_bytes()).finish_non_exhaustive()
    }
}

/// An object on loan from a [`Pool`]. It may be held across an `.await`.
pub struct Lease<'a, T: Send, Make = fn() -> T> {
    item: ManuallyDrop<T>,
    pool: &'a Pool<T, Make>,
}

impl<T: Send, Make> Lease<'_, T, Make> {
    /// Keeps the object for good.
    pub fn into_inner(lease: Self) -> T {
        // SAFETY: the lease is not dropped, so the item is taken once.
        unsafe { ManuallyDrop::take(&mut ManuallyDrop::new(lease).item) }
    }
}

impl<T: Send, Make> Drop for Lease<'_, T, Make> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the item is not used again.
        self.pool.put(unsafe { ManuallyDrop::take(&mut self.item) });
    }
}

impl<T: Send, Make> Deref for Lease<'_, T, Make> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.item
    }
}

impl<T: Send, Make> DerefMut for Lease<'_, T, Make> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.item
    }
}

impl<T: Send + fmt::Debug, Make> fmt::Debug for Lease<'_, T, Make> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}
