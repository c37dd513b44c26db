//! Get, put and ageing over a set of shards, within a budget.
//!
//! Invariant: `reserved` is the size of all items plus the credit of all shards, and is at most the
//! budget. Credit lets a thread take and put small items without touching that shared counter.

use crate::shard::{Lists, Measured, PRIVATE_SLOTS, Shard, Slots};
use crate::sync::heavy_fence;
use parking_lot::Mutex;
use std::mem;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The slots of one thread hold at most this part of a budget. Larger items go to the lists, where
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

    /// # Safety
    /// The caller must own `home`, as for all methods that take one.
    #[inline(always)]
    pub unsafe fn take_quickly(&self, home: &Shard<T>) -> Option<T> {
        let sized = self.size_of.is_some();
        // SAFETY: the caller owns the shard.
        unsafe {
            home.if_open(|slots| {
                let slots = slots?;
                let (item, size) = slots.pop(sized)?;
                if sized {
                    slots.credit += size;
                }
                Some(item)
            })
        }
    }

    /// Looks in the caller's own shard, and then steals.
    pub unsafe fn take<'a>(
        &self,
        home: Option<&Shard<T>>,
        all: impl Iterator<Item = &'a Shard<T>>,
    ) -> Option<T>
    where
        T: 'a,
    {
        let own = home.and_then(|home| {
            // SAFETY: the caller owns the shard.
            unsafe {
                home.open(|slots, lists| {
                    self.release(mem::take(&mut slots.credit));
                    slots.pop(true).or_else(|| lists.pop_through(slots, self.largest_private()))
                })
            }
        });
        let steal = || stocked(all).find_map(|shard| shard.with_lists(|lists| lists.pop()));
        let (item, size) = own.or_else(steal)?;
        self.release(size);
        Some(item)
    }

    #[inline(always)]
    pub fn measure(&self, item: T) -> Measured<T> {
        let size = self.size_of.map_or(0, |size_of| size_of(&item));
        (item, size)
    }

    #[inline(always)]
    pub unsafe fn put_quickly(&self, home: &Shard<T>, (item, size): Measured<T>) -> Result<(), T> {
        let sized = self.size_of.is_some();
        // SAFETY: the caller owns the shard.
        unsafe {
            home.if_open(|slots| match slots {
                Some(slots) if !sized => slots.push((item, 0), false),
                Some(slots) if size <= slots.credit.min(self.largest_private()) => {
                    slots.push((item, size), true).inspect(|()| slots.credit -= size)
                }
                _ => Err(item),
            })
        }
    }

    /// Keeps the item if it fits the budget, or can be made to by evicting a far larger one.
    pub unsafe fn put<'a>(
        &self,
        home: Home<'a, T>,
        item: Measured<T>,
        all: impl Iterator<Item = &'a Shard<T>>,
    ) {
        let keep = |item: Measured<T>, slots: Option<&mut Slots<T>>, lists: &mut Lists<T>| {
            match slots {
                _ if !self.reserve(item.1) => return Err(item),
                Some(slots) if item.1 <= self.largest_private() => lists.push_through(slots, item),
                _ => lists.push(item),
            }
            Ok(())
        };
        let try_put = |item| match home {
            // SAFETY: the caller owns the shard.
            Home::Owner(home) => unsafe {
                home.open(|slots, lists| {
                    self.release(mem::take(&mut slots.credit));
                    keep(item, Some(slots), lists)
                })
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
