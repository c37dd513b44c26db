//! One worker's part of a pool: private slots, and lists that others can steal from.
//!
//! The owner uses its slots with plain loads and stores while the shard is *open*. Ageing closes
//! it, and the owner's next use takes the lock, moves the slots' items to the victims and opens it
//! again. If it is still closed at the next ageing, the owner is idle, and the items must be taken
//! from under it:
//!
//! ```text
//! owner                       ageing
//!   busy = true                 close the shard (one ageing ago)
//!   light fence                 heavy fence
//!   if open: use the slots      under the lock, if still closed and not busy: empty the slots
//!   busy = false
//! ```
//! Either the owner sees the shard closed, or ageing sees it busy.
//!
//! Invariant: no code of the user's runs while a shard is busy or locked.

use crate::sync::{AtomicBool, AtomicU8, Mutex, UnsafeCell, light_fence};
use std::mem::{self, MaybeUninit};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// How many objects a thread keeps where no other can take them.
pub const PRIVATE_SLOTS: usize = 8;

/// How many items move between the slots and the list at once, so that a lock serves several.
const BATCH: usize = PRIVATE_SLOTS - 2;

const OPEN: u8 = 0;
/// Closed, and the slots may hold items.
const STALE: u8 = 1;
/// Closed, and the slots are empty.
const EMPTIED: u8 = 2;

/// An item with its size, which is zero in a pool that has no budget.
pub(crate) type Measured<T> = (T, usize);

/// The alignment keeps shards out of each other's cache lines.
#[repr(C, align(128))]
pub(crate) struct Shard<T> {
    state: AtomicU8,
    busy: AtomicBool,
    slots: UnsafeCell<Slots<T>>,
    shared: Shared<T>,
}

#[repr(align(128))]
struct Shared<T> {
    /// Lets a thief pass by without the lock.
    has_items: AtomicBool,
    lists: Mutex<Lists<T>>,
}

// SAFETY: the protocol above gives the slots one user at a time, and items only move.
unsafe impl<T: Send> Sync for Shard<T> {}

#[repr(C)]
pub(crate) struct Slots<T> {
    len: usize,
    items: [MaybeUninit<T>; PRIVATE_SLOTS],
    /// The bytes reserved for each slot. They stay reserved when its item is taken, so that taking
    /// has nothing to do with budgets.
    sizes: [usize; PRIVATE_SLOTS],
    /// Bytes that are reserved for no slot in particular.
    credit: usize,
}

impl<T> Slots<T> {
    #[inline(always)]
    fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        // SAFETY: `len` never passes the end, and the items before it were initialised.
        Some(unsafe { self.items.get_unchecked(self.len).assume_init_read() })
    }

    /// Pushes an item of no size.
    #[inline(always)]
    fn push(&mut self, item: T) -> Result<(), T> {
        let top = self.len;
        let Some(slot) = self.items.get_mut(top) else { return Err(item) };
        slot.write(item);
        self.len = top + 1;
        Ok(())
    }

    /// Pushes an item, if the bytes that the next slot and the credit have will pay for it.
    #[inline(always)]
    fn push_paying(&mut self, (item, size): Measured<T>) -> Result<(), T> {
        let Some(reserved) = self.sizes.get_mut(self.len) else { return Err(item) };
        let Some(credit) = (self.credit + *reserved).checked_sub(size) else { return Err(item) };
        (self.credit, *reserved) = (credit, size);
        self.push(item)
    }

    /// Pushes an item that is paid for, into a slot that is known to be free.
    fn push_paid(&mut self, item: Measured<T>) {
        self.credit += item.1;
        assert!(self.push_paying(item).is_ok());
    }

    /// All the reserved bytes that no item is using.
    pub fn credit(&mut self) -> &mut usize {
        self.credit += self.sizes[self.len..].iter_mut().map(mem::take).sum::<usize>();
        &mut self.credit
    }

    /// Moves the `count` oldest items to the end of `list`.
    #[inline]
    fn spill(&mut self, count: usize, list: &mut Vec<Measured<T>>) {
        list.extend((0..count).map(|at| {
            // SAFETY: the items before `len` are initialised, and these leave that range below.
            (unsafe { self.items[at].assume_init_read() }, mem::take(&mut self.sizes[at]))
        }));
        for at in count..self.len {
            self.items.swap(at - count, at);
            self.sizes.swap(at - count, at);
        }
        self.len -= count;
    }
}

impl<T> Drop for Slots<T> {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}

pub(crate) struct Lists<T> {
    /// Put since the last ageing.
    current: Vec<Measured<T>>,
    /// Put before it, and dropped by the next.
    victims: Vec<Measured<T>>,
    /// No item in the lists is larger, except for those that came from the slots.
    largest: usize,
}

impl<T> Lists<T> {
    pub fn push(&mut self, item: Measured<T>) {
        self.largest = self.largest.max(item.1);
        self.current.push(item);
    }

    pub fn pop(&mut self) -> Option<Measured<T>> {
        self.current.pop().or_else(|| self.victims.pop())
    }

    /// Removes an item of more than `size` bytes, if there is one: the largest.
    pub fn pop_larger_than(&mut self, size: usize) -> Option<Measured<T>> {
        if self.largest <= size {
            return None;
        }
        self.largest =
            self.current.iter().chain(&self.victims).map(|item| item.1).max().unwrap_or(0);
        let largest = Some(self.largest).filter(|&largest| largest > size)?;
        [&mut self.victims, &mut self.current].into_iter().find_map(|list| {
            list.iter().position(|item| item.1 == largest).map(|at| list.swap_remove(at))
        })
    }

    /// Puts `item` in a slot, if need be after moving the oldest ones to the list.
    pub fn push_through(&mut self, slots: &mut Slots<T>, item: Measured<T>) {
        if slots.len == PRIVATE_SLOTS {
            slots.spill(BATCH, &mut self.current);
        }
        slots.push_paid(item);
    }

    /// Takes an item, and moves the next few of at most `size` bytes to the slots if they are
    /// empty. Victims are not moved, for that would make them young.
    pub fn pop_through(&mut self, slots: &mut Slots<T>, size: usize) -> Option<Measured<T>> {
        // A thread may have just inherited its slots. Their bytes stay reserved.
        if let Some(item) = slots.pop() {
            return Some((item, 0));
        }
        let item = self.pop()?;
        let more = self.current.iter().rev().take(BATCH).take_while(|item| item.1 <= size).count();
        let moved = self.current.drain(self.current.len() - more..);
        moved.for_each(|item| slots.push_paid(item));
        Some(item)
    }
}

/// What an ageing took out of a shard.
pub(crate) struct Expired<T> {
    pub items: Vec<Measured<T>>,
    pub credit: usize,
}

impl<T> Shard<T> {
    pub fn new() -> Self {
        let items = [const { MaybeUninit::uninit() }; _];
        let lists = Lists { current: Vec::new(), victims: Vec::new(), largest: 0 };
        Self {
            state: AtomicU8::new(EMPTIED),
            busy: AtomicBool::new(false),
            slots: UnsafeCell::new(Slots { len: 0, items, sizes: [0; _], credit: 0 }),
            shared: Shared { has_items: AtomicBool::new(false), lists: Mutex::new(lists) },
        }
    }

    /// Takes an item from the slots, if the shard is open and they have one.
    ///
    /// # Safety
    /// Only the owner may call this, or the three methods after it.
    #[inline(always)]
    pub unsafe fn pop(&self) -> Option<T> {
        // SAFETY: the caller is the owner.
        unsafe { self.if_open(|slots| slots?.pop()) }
    }

    /// Puts an item of no size in a slot, if the shard is open and has one free.
    #[inline(always)]
    pub unsafe fn push(&self, item: T) -> Result<(), T> {
        // SAFETY: the caller is the owner.
        unsafe {
            self.if_open(|slots| if let Some(slots) = slots { slots.push(item) } else { Err(item) })
        }
    }

    /// The same, if the slots' credit also pays for it.
    #[inline(always)]
    pub unsafe fn push_paying(&self, item: Measured<T>) -> Result<(), T> {
        // SAFETY: the caller is the owner.
        unsafe {
            self.if_open(|slots| {
                if let Some(slots) = slots { slots.push_paying(item) } else { Err(item.0) }
            })
        }
    }

    #[inline(always)]
    unsafe fn if_open<R>(&self, work: impl FnOnce(Option<&mut Slots<T>>) -> R) -> R {
        self.busy.store(true, Relaxed);
        light_fence();
        let result = match self.state.load(Relaxed) {
            // SAFETY: ageing leaves the slots alone while we are busy. Only the owner opens the
            // shard, and the lock then ordered it after the last ageing.
            OPEN => self.slots.with_mut(|slots| work(Some(unsafe { &mut *slots }))),
            _ => work(None),
        };
        self.busy.store(false, Release);
        result
    }

    /// The slow path: opens the shard, and gives `work` all of it.
    ///
    /// # Safety
    /// Only the owner may call it.
    pub unsafe fn open<R>(&self, work: impl FnOnce(&mut Slots<T>, &mut Lists<T>) -> R) -> R {
        self.with_lists(|lists| {
            self.slots.with_mut(|slots| {
                // SAFETY: we are the owner, and ageing needs the lock.
                let slots = unsafe { &mut *slots };
                if self.state.load(Relaxed) != OPEN {
                    slots.spill(slots.len, &mut lists.victims);
                    self.state.store(OPEN, Relaxed);
                }
                work(slots, lists)
            })
        })
    }

    pub fn with_lists<R>(&self, work: impl FnOnce(&mut Lists<T>) -> R) -> R {
        let mut lists = self.shared.lists.lock();
        let result = work(&mut lists);
        self.shared
            .has_items
            .store(!lists.current.is_empty() || !lists.victims.is_empty(), Relaxed);
        result
    }

    /// Whether the lists held anything a moment ago.
    pub fn has_shared_items(&self) -> bool {
        self.shared.has_items.load(Relaxed)
    }

    /// Whether the owner has been idle since the last ageing, and may have items in its slots.
    pub fn is_stale(&self) -> bool {
        self.state.load(Relaxed) == STALE
    }

    /// Takes out the victims, and makes victims of all else.
    ///
    /// # Safety
    /// Ageings of a shard must not overlap. If `fenced`, a heavy fence must have run since the last
    /// one, or the owner must be the caller, or stopped.
    pub unsafe fn age(&self, fenced: bool) -> Expired<T> {
        self.with_lists(|lists| {
            let items = mem::replace(&mut lists.victims, mem::take(&mut lists.current));
            let mut expired = Expired { items, credit: 0 };
            match self.state.load(Relaxed) {
                OPEN => self.state.store(STALE, Relaxed),
                STALE if fenced && !self.busy.load(Acquire) => self.slots.with_mut(|slots| {
                    // SAFETY: the owner is not using the slots, and will find the shard closed.
                    let slots = unsafe { &mut *slots };
                    slots.spill(slots.len, &mut expired.items);
                    expired.credit = mem::take(slots.credit());
                    self.state.store(EMPTIED, Relaxed);
                }),
                _ => {}
            }
            expired
        })
    }

    /// Takes out the items that `keep` refuses.
    ///
    /// # Safety
    /// The owner must be stopped, and `keep` must not use the pool.
    pub unsafe fn retain(&self, keep: &mut impl FnMut(&T) -> bool) -> Vec<Measured<T>> {
        self.with_lists(|lists| {
            let mut refused = Vec::new();
            for list in [&mut lists.current, &mut lists.victims] {
                refused.extend(list.extract_if(.., |item| !keep(&item.0)));
            }
            self.slots.with_mut(|slots| {
                // SAFETY: the owner is stopped.
                let slots = unsafe { &mut *slots };
                let mut held = Vec::new();
                slots.spill(slots.len, &mut held);
                refused.extend(held.extract_if(.., |item| !keep(&item.0)));
                held.into_iter().for_each(|item| slots.push_paid(item));
            });
            refused
        })
    }
}
