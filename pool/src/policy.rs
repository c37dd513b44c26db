//! Get, put and ageing over a set of shards, within a budget.
//!
//! Invariant: `reserved` is the size of all items plus the credit of all shards, and is at most the
//! budget. Credit lets a thread take and put small items without touching that shared counter.

use crate::shard::{Lists, Measured, PRIVATE_SLOTS, Shard, Slots};
use crate::sync::heavy_fence;
use parking_lot::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// One thread has at most this part of a budget in its slots, and as much in credit. Larger items go to the lists, where
/// they can be evicted.
const PRIVATE_PART: usize = 16;

/// The shard that an item is put in, and whether the caller may use its slots.
pub(crate) enum Home<'a, T> {
    Owner(&'a Shard<T>),
    Guest(&'a Shard<T>),
}

pub(crate) struct Policy<T> {
    budget: usize,
    size_of: Option<fn(&T) -> usize>,
    reserved: AtomicUsize,
    ageing: Mutex<()>,
}

impl<T> Policy<T> {
    pub const fn new(budget: usize, size_of: Option<fn(&T) -> usize>) -> Self {
        Self { budget, size_of, reserved: AtomicUsize::new(0), ageing: Mutex::new(()) }
    }

    pub fn reserved(&self) -> usize {
        self.reserved.load(Relaxed)
    }

    #[inline(always)]
    fn largest_private(&self) -> usize {
        self.budget / (PRIVATE_PART * PRIVATE_SLOTS)
    }

    /// Takes an item from the caller's own shard, or else steals one.
    ///
    /// # Safety
    /// The caller must own `home`, as for all methods that take one.
    pub unsafe fn take<'a>(
        &self,
        home: Option<&Shard<T>>,
        all: impl Iterator<Item = &'a Shard<T>>,
    ) -> Option<T>
    where
        T: 'a,
    {
        let take_own = |slots: &mut Slots<T>, lists: &mut Lists<T>| {
            let item = lists.pop_through(slots, self.largest_private());
            if self.has_budget() {
                // A thread that takes a small item is likely to put it back.
                let credit = slots.credit();
                let freed = *credit + item.as_ref().map_or(0, |item| item.1);
                *credit = match item {
                    Some((_, size)) if size <= self.largest_private() => {
                        freed.min(self.budget / PRIVATE_PART)
                    }
                    _ => 0,
                };
                self.release(freed - *credit);
            }
            item
        };
        let steal = || {
            let item = stocked(all).find_map(|shard| shard.with_lists(|lists| lists.pop()));
            item.inspect(|item| self.release(item.1))
        };
        // SAFETY: the caller owns the shard.
        let own = home.and_then(|home| unsafe { home.open(take_own) });
        own.or_else(steal).map(|item| item.0)
    }

    #[inline(always)]
    pub fn has_budget(&self) -> bool {
        self.size_of.is_some()
    }

    #[inline(always)]
    pub fn measure(&self, item: T) -> Measured<T> {
        let size = self.size_of.map_or(0, |size_of| size_of(&item));
        (item, size)
    }

    /// Puts an item in a private slot, if that needs neither the lock nor more of the budget.
    #[inline(always)]
    pub unsafe fn put_on_credit(
        &self,
        home: Option<&Shard<T>>,
        item: Measured<T>,
    ) -> Result<(), T> {
        match home.filter(|_| item.1 <= self.largest_private()) {
            // SAFETY: the caller owns the shard.
            Some(home) => unsafe { home.push_paying(item) },
            None => Err(item.0),
        }
    }

    /// Keeps the item if it fits the budget, or can be made to by evicting a far larger one.
    pub unsafe fn put<'a>(
        &self,
        home: Home<'a, T>,
        item: Measured<T>,
        all: impl Iterator<Item = &'a Shard<T>>,
    ) {
        let keep = |item: Measured<T>, mut slots: Option<&mut Slots<T>>, lists: &mut Lists<T>| {
            let mut none = 0;
            let credit = slots
                .as_mut()
                .filter(|_| self.has_budget())
                .map_or(&mut none, |slots| slots.credit());
            if !self.reserve(item.1.saturating_sub(*credit)) {
                return Err(item);
            }
            *credit = credit.saturating_sub(item.1);
            match slots {
                Some(slots) if item.1 <= self.largest_private() => lists.push_through(slots, item),
                _ => lists.push(item),
            }
            Ok(())
        };
        let try_put = |item| match home {
            // SAFETY: the caller owns the shard.
            Home::Owner(home) => unsafe {
                home.open(|slots, lists| keep(item, Some(slots), lists))
            },
            Home::Guest(home) => home.with_lists(|lists| keep(item, None, lists)),
        };
        let Err(item) = try_put(item) else { return };
        let far_larger = item.1.saturating_mul(2).max(self.largest_private());
        let evict = |shard: &Shard<T>| shard.with_lists(|lists| lists.pop_larger_than(far_larger));
        if let Some((_evicted, size)) = stocked(all).find_map(evict) {
            self.release(size);
            // Another thread may have taken the room, and then the item is dropped after all.
            let _ = try_put(item);
        }
    }

    /// Ages every shard. `is_quiet` says which cannot be in use by their owners meanwhile.
    ///
    /// # Safety
    /// What `is_quiet` says must be true.
    pub unsafe fn age<'a, Shards: Iterator<Item = &'a Shard<T>>>(
        &self,
        all: impl Fn() -> Shards,
        is_quiet: impl Fn(&Shard<T>) -> bool,
    ) where
        T: 'a,
    {
        let ageing = self.ageing.lock();
        let fenced = all().any(|shard| shard.is_stale() && !is_quiet(shard)) && heavy_fence();
        // SAFETY: the lock keeps ageings apart, so the fence has come after the last one.
        let expired: Vec<_> =
            all().map(|shard| unsafe { shard.age(fenced || is_quiet(shard)) }).collect();
        drop(ageing);
        for expired in &expired {
            self.release(expired.credit + expired.items.iter().map(|item| item.1).sum::<usize>());
        }
    }

    fn reserve(&self, bytes: usize) -> bool {
        let add = |reserved: usize| reserved.checked_add(bytes).filter(|&sum| sum <= self.budget);
        bytes == 0 || self.reserved.fetch_update(Relaxed, Relaxed, add).is_ok()
    }

    fn release(&self, bytes: usize) {
        if bytes > 0 {
            self.reserved.fetch_sub(bytes, Relaxed);
        }
    }
}

fn stocked<'a, T: 'a>(
    all: impl Iterator<Item = &'a Shard<T>>,
) -> impl Iterator<Item = &'a Shard<T>> {
    all.filter(|shard| shard.has_shared_items())
}
