//! When a table grows and shrinks, and how much memory it keeps.
//!
//! Two sizes are kept apart. *Room* is the number of heads that there is memory for; the heads *in
//! use* are those that searches and iteration see. Room that was asked for, or kept by `clear`,
//! lies idle until the entries justify using it, so it slows nothing down.
//!
//! | When | Then |
//! |---|---|
//! | there are 6.5 entries a head | the heads double |
//! | there is idle room, and an entry for every 32 heads of it | all of it comes into use |
//! | there is less than an entry for every 2 heads | they merge to 1 or 2 entries a head, and the room goes |
//! | within room that was asked for, less than one for every 128 | they merge likewise, and the room stays |

use super::bucket::{Header, SLOTS, Slot, Tag};
use super::regions::{MAX_BUCKETS, Region, Regions};
use super::{GrowError, Keys, Shape, Storage, Table};

/// The heads that one write splits or merges.
const STEP: u32 = 16;

/// Idle room comes into use at one entry for this many heads.
const WAKE_RATIO: u32 = 32;

/// An empty table starts with at most this many heads in use, which are quick to clear and scan.
const READY_HEADS: u32 = 256;

/// A table of this size does not shrink by itself.
const KEPT_BYTES: usize = 4096;

/// `clear` keeps a larger table than this only if it has seen the table refilled before.
const CLEAR_KEEPS_BYTES: usize = 1 << 20;

/// The smaller fillings in a row that `clear` sees before it starts to give room back.
const CLEAR_PATIENCE: u8 = 8;

/// A number of heads that is a power of two.
#[derive(Clone, Copy, Debug)]
struct Level(u8);

impl Level {
    fn of(heads: u32) -> Self {
        Self(heads.max(1).ilog2() as u8)
    }

    fn heads(self) -> u32 {
        1 << self.0
    }
}

/// What a table is going to do about its size.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    /// At this length an insertion has work to do.
    pub grow_at: usize,
    /// Below this length a removal has work to do.
    pub shrink_below: usize,
    /// The heads that there will be when the evacuation is over.
    goal: Level,
    /// The room that was asked for.
    floor: Level,
    /// The most that was needed at recent clears.
    refill: Level,
    /// The clears that may still need less before `refill` starts to halve at each.
    patience: u8,
}

impl Plan {
    pub const fn new() -> Self {
        let one = Level(0);
        Self { grow_at: 0, shrink_below: 0, goal: one, floor: one, refill: one, patience: 0 }
    }

    /// Notes a clear of a table that needed `heads`, and returns the heads to expect next time.
    fn note_clear(&mut self, heads: u32) -> u32 {
        if heads >= self.refill.heads() {
            (self.refill, self.patience) = (Level::of(heads), CLEAR_PATIENCE);
        } else if self.patience > 0 {
            self.patience -= 1;
        } else {
            self.refill.0 -= 1;
        }
        self.refill.heads()
    }

    pub fn goal(&self) -> u32 {
        self.goal.heads()
    }
}

/// The entries that `heads` hold before they double.
#[inline]
fn capacity_of(heads: u32) -> usize {
    match heads {
        1 => SLOTS,
        _ => (u64::from(heads) * 13 / 2).try_into().unwrap_or(usize::MAX),
    }
}

/// The heads that hold `entries`.
fn heads_for(entries: usize) -> Result<u32, GrowError> {
    match entries {
        0 => Ok(0),
        1..=SLOTS => Ok(1),
        _ if entries > capacity_of(MAX_BUCKETS) => Err(GrowError::TooLarge),
        _ => Ok((entries as u64 * 2).div_ceil(13).next_power_of_two() as u32),
    }
}

/// The overflow buckets that `entries` are very unlikely to exceed: a curve just above the tail of
/// the Poisson distribution, and four standard deviations.
fn overflow_for(entries: usize, heads: u32) -> u32 {
    let expected = f64::from(heads) * 0.215 * (entries as f64 / capacity_of(heads) as f64).powi(4);
    ((expected + 4.0 * expected.sqrt()).ceil() as u32).min(entries.div_ceil(SLOTS + 1) as u32)
}

/// The most heads that fit in `bytes`, and at least two.
#[inline]
fn heads_in(shape: Shape, bytes: usize) -> u32 {
    Level::of((bytes / shape.overflow.size()) as u32).heads().max(2)
}

impl Table {
    /// The entries that the table can hold before its heads need more memory.
    #[inline]
    pub fn capacity(&self) -> usize {
        capacity_of(self.room()).max(self.len)
    }

    /// Gives a table its first bucket, as its first insertion would.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety). The table is as new.
    #[inline(always)]
    pub unsafe fn begin(&mut self, storage: impl Storage) -> Result<(), GrowError> {
        self.regions = Regions::single(storage)?;
        self.plan.grow_at = SLOTS;
        Ok(())
    }

    /// Makes room for `additional` more entries, and keeps it however few there come to be.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety).
    pub unsafe fn reserve<K: Keys>(
        &mut self,
        storage: impl Storage,
        keys: K,
        additional: usize,
    ) -> Result<(), K::Error> {
        if additional > 0 {
            let entries = self.len.saturating_add(additional);
            // SAFETY: the caller's duties are the same.
            let heads = unsafe { self.provide(storage, keys, entries, READY_HEADS)? };
            self.plan.floor = Level::of(heads.max(self.plan.floor.heads()));
            self.replan(storage.shape());
        }
        Ok(())
    }

    /// Makes room for `additional` entries that are about to be added. Unlike that of
    /// [`reserve`](Self::reserve), it goes again if it is not needed.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety).
    pub unsafe fn anticipate<K: Keys>(
        &mut self,
        storage: impl Storage,
        keys: K,
        additional: usize,
    ) -> Result<(), K::Error> {
        // SAFETY: the caller's duties are the same.
        unsafe { self.provide(storage, keys, self.len.saturating_add(additional), MAX_BUCKETS)? };
        self.replan(storage.shape());
        Ok(())
    }

    /// Gives back, at once, the room beyond what `capacity` entries need, and forgets any that was
    /// asked for beyond that. An open cursor keeps the heads that are in use.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety).
    pub unsafe fn shrink_to<K: Keys>(
        &mut self,
        storage: impl Storage,
        keys: K,
        capacity: usize,
    ) -> Result<(), K::Error> {
        let floor = heads_for(capacity).unwrap_or(MAX_BUCKETS).min(self.room());
        let mut room = heads_for(self.len)?.max(floor).min(self.room());
        self.plan.floor = Level::of(floor);
        if storage.has_cursors() && self.len > 0 {
            room = room.max(self.mask + 1);
        }
        // SAFETY: `storage` is this table's, and heads merge only if no cursor has entries to see.
        unsafe {
            match room {
                0 => self.release(storage),
                1 if self.mask == 0 => {}
                1 => self.gather(storage, keys)?,
                _ => {
                    self.merge_until(storage, room)?;
                    self.trim(storage, room, 0);
                }
            }
        }
        self.plan.goal = Level::of(self.mask + 1);
        self.replan(storage.shape());
        Ok(())
    }

    /// Forgets all entries, at a cost that does not depend on the size of the table. `held` is how
    /// many it had before any were vacated in preparation; room for them is kept if the table is
    /// small, or has been refilled to about that size before.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety).
    pub unsafe fn clear(&mut self, storage: impl Storage, held: usize) {
        if held.max(self.len) == 0 || self.room() == 0 {
            return;
        }
        let shape = storage.shape();
        let needed = heads_for(held).unwrap_or(MAX_BUCKETS).max(2);
        let most = heads_in(shape, CLEAR_KEEPS_BYTES).max(self.plan.refill.heads() * 2);
        let expected = self.plan.note_clear(needed);
        let kept = if needed <= most { expected } else { 0 };
        let kept = kept.max(self.plan.floor.heads()).max(heads_in(shape, KEPT_BYTES));
        let kept = kept.min(self.room());
        // SAFETY: there is room for the heads that stay in use.
        unsafe {
            self.reset(shape, needed.min(kept).min(READY_HEADS));
            self.trim(storage, kept, kept / 2);
        }
        self.replan(shape);
    }

    /// Does the shrinking and packing that were put off. Call it after the last cursor closes, and
    /// after `vacated` calls of [`vacate`](Self::vacate). It costs no more than those removals did.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety).
    #[inline]
    pub unsafe fn settle(&mut self, storage: impl Storage, vacated: usize) {
        // SAFETY: the caller's duties are the same.
        unsafe {
            if vacated > self.overflows as usize / SLOTS {
                self.tidy_all(storage);
            }
            if self.plan.goal() < self.heads || self.len < self.sparse_below(storage.shape()) {
                self.shrink(storage, MAX_BUCKETS);
            }
        }
    }

    /// The number of heads that there is memory for.
    #[inline]
    pub(super) fn room(&self) -> u32 {
        match self.mask {
            0 => self.regions.room(Region::Overflow),
            _ => self.regions.room(Region::Headers).min(self.regions.room(Region::Bodies)),
        }
    }

    /// The slow path of an insertion: does a step of any evacuation, and finds a slot for `hash`.
    #[inline(never)]
    pub(super) unsafe fn make_room<K: Keys>(
        &mut self,
        storage: impl Storage,
        keys: K,
        hash: u64,
    ) -> Result<Slot, K::Error> {
        let shape = storage.shape();
        // SAFETY: `storage` is this table's.
        unsafe {
            if self.room() == 0 {
                self.begin(storage)?;
                return Ok(self.regions.head(shape, 0).slot(0));
            }
            self.grow_a_little(storage, keys)?;
            let head = self.home(shape, hash);
            Ok(match head.tags().vacant().next() {
                Some(index) => head.slot(index),
                None => self.overflow_slot(storage, head, Tag::of(hash))?,
            })
        }
    }

    #[inline(never)]
    unsafe fn grow_a_little<K: Keys>(
        &mut self,
        storage: impl Storage,
        keys: K,
    ) -> Result<(), K::Error> {
        let (goal, room) = (self.plan.goal(), self.room());
        // SAFETY: `storage` is this table's, and the goal never exceeds the room.
        unsafe {
            if self.len >= capacity_of(goal) {
                let doubled = (goal * 2).max(self.mask + 1);
                self.grow_room(storage, keys, doubled)?;
                self.plan.goal = Level::of(doubled);
            } else if goal == self.heads && self.len >= (room / WAKE_RATIO) as usize {
                self.plan.goal = Level::of(room);
            }
            if self.plan.goal() < self.heads {
                self.shrink_a_little(storage);
            } else {
                self.split_until(storage, keys, self.plan.goal().min(self.heads + STEP))?;
                self.replan(storage.shape());
            }
        }
        Ok(())
    }

    /// The slow path of a removal. Its pace has the table small by the time it is empty.
    #[cold]
    #[inline(never)]
    pub(super) unsafe fn shrink_a_little(&mut self, storage: impl Storage) {
        let pace = self.heads / (self.len / 2).clamp(1, MAX_BUCKETS as usize) as u32;
        // SAFETY: the caller's duties are the same.
        unsafe { self.shrink(storage, STEP + pace) }
    }

    /// Aims at a size that suits the entries, and merges at most `limit` heads toward it.
    unsafe fn shrink(&mut self, storage: impl Storage, limit: u32) {
        let (shape, floor) = (storage.shape(), self.plan.floor.heads());
        let mut goal = (self.len / 2).min(MAX_BUCKETS as usize).next_power_of_two() as u32;
        if self.len >= (floor / (WAKE_RATIO * 4)) as usize {
            goal = goal.max(floor);
        }
        goal = goal.max(heads_in(shape, KEPT_BYTES)).min(self.plan.goal());
        self.plan.goal = Level::of(goal);
        // SAFETY: `goal` is at least two and within the room, and heads merge only without cursors.
        unsafe {
            if self.len == 0 {
                self.reset(shape, goal);
            } else if !storage.has_cursors() {
                let before = self.heads;
                // Without memory for an overflow bucket, the table stays larger for now.
                _ = self.merge_until(storage, goal.max(before.saturating_sub(limit)));
                if self.heads >= floor {
                    self.regions.discard_heads(storage, self.heads..before);
                }
            }
            let room = floor.max(goal).max(self.mask + 1);
            if room < self.room() {
                self.trim(storage, room, room / 4);
            }
        }
        self.replan(shape);
    }

    /// Makes room for `entries`, and returns the heads that they need. If the table is empty, up to
    /// `ready` of those come into use.
    unsafe fn provide<S: Storage, K: Keys>(
        &mut self,
        storage: S,
        keys: K,
        entries: usize,
        ready: u32,
    ) -> Result<u32, K::Error> {
        let heads = heads_for(entries)?;
        // SAFETY: `storage` is this table's, and regions only grow.
        unsafe {
            self.grow_room(storage, keys, heads)?;
            if heads > 1 {
                if self.len == 0 && self.heads < heads.min(ready) {
                    self.reset(storage.shape(), heads.min(ready));
                }
                let overflows = overflow_for(entries, self.room());
                if heads >= S::OVERFLOW_AHEAD_FROM
                    && overflows > self.regions.room(Region::Overflow)
                {
                    self.regions.resize(storage, Region::Overflow, overflows)?;
                }
            }
        }
        Ok(heads)
    }

    /// Makes sure that there is room for `heads`.
    unsafe fn grow_room<K: Keys>(
        &mut self,
        storage: impl Storage,
        keys: K,
        heads: u32,
    ) -> Result<(), K::Error> {
        // SAFETY: `storage` is this table's, and regions only grow.
        unsafe {
            match heads {
                _ if heads <= self.room() => {}
                1 => self.regions = Regions::single(storage)?,
                _ if self.mask == 0 => {
                    self.spread(storage, keys, heads)?;
                    self.plan.goal = Level::of(2);
                }
                _ => self.regions.resize_heads(storage, heads)?,
            }
        }
        self.replan(storage.shape());
        Ok(())
    }

    /// Empties the table and ends its cursors. There must be room for `heads`.
    unsafe fn reset(&mut self, shape: Shape, heads: u32) {
        // SAFETY: there is room for the headers, and an empty one is all zeros.
        unsafe {
            self.regions.head(shape, 0).header.cast::<Header>().write_bytes(0, heads as usize)
        };
        (self.len, self.overflows, self.epoch) = (0, 0, self.epoch.wrapping_add(1));
        self.set_heads(heads);
        self.plan.goal = Level::of(heads);
    }

    /// Cuts the room to `heads`, which covers those in use, and the overflow region to `overflows`
    /// or what is in use. A storage that cannot do so leaves the table as large as it was.
    unsafe fn trim(&mut self, storage: impl Storage, heads: u32, overflows: u32) {
        if self.mask == 0 {
            return;
        }
        let overflows = overflows.max(self.overflows).min(self.regions.room(Region::Overflow));
        // SAFETY: every bucket in use stays.
        unsafe {
            _ = self.regions.resize_heads(storage, heads);
            _ = self.regions.resize(storage, Region::Overflow, overflows);
        }
    }

    /// The length below which the heads in use are too many.
    #[inline]
    fn sparse_below(&self, shape: Shape) -> usize {
        (match self.heads {
            heads if heads <= heads_in(shape, KEPT_BYTES) => 0,
            heads if heads <= self.plan.floor.heads() => heads / (WAKE_RATIO * 4),
            heads => heads / 2,
        }) as usize
    }

    /// Sets the two lengths at which writes leave their fast paths.
    fn replan(&mut self, shape: Shape) {
        let (goal, room, sparse) = (self.plan.goal(), self.room(), self.sparse_below(shape));
        let mut grow_at = match goal == self.heads {
            true if room > goal => capacity_of(goal).min((room / WAKE_RATIO) as usize),
            true => capacity_of(room),
            false => 0,
        };
        self.plan.shrink_below = if goal < self.heads {
            usize::MAX
        } else if self.len < sparse {
            // The table is waiting to be filled. Let it, unless the entries dwindle instead.
            grow_at = grow_at.min(sparse);
            self.len.div_ceil(4)
        } else {
            sparse
        };
        self.plan.grow_at = grow_at;
    }
}
