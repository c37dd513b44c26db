//! When to collect, and how much free memory to keep.
//!
//! The heap's size is what the last collection found live, plus the runs handed out since, plus
//! the memory charged from outside. A collection is due when that reaches the goal.

use super::{Exhausted, External, Settings};
use parking_lot::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// However tight a limit is, the heap may grow by this part of itself between collections, so
/// that a program over its soft limit still makes progress.
const LEAST_GROWTH_PART: usize = 8;
const LEAST_GROWTH: usize = 64 << 10;

/// The part of a limit that is left for side tables and part-empty spans.
const OVERHEAD_PART: usize = 16;

/// With no limit, this part of what stacks have grown since a collection counts toward the next.
/// A collection has to scan them all, and seldom finds that they can shrink.
const STACK_GROWTH_PART: usize = 8;

/// A busy heap keeps enough memory for the largest of this many recent goals.
const REMEMBERED_GOALS: usize = 4;

pub(super) struct Pacer {
    size: AtomicUsize,
    goal: AtomicUsize,
    external: [AtomicUsize; 3],
    /// What stacks were charged at the last collection.
    scanned_stacks: AtomicUsize,
    /// All that maps have ever been charged.
    map_total: AtomicUsize,
    hard_limit: usize,
    reserve: usize,
    /// With less room than this left, a collection is due whatever the goal was.
    least_room: AtomicUsize,
    soft_limit: AtomicUsize,
    policy: Mutex<Policy>,
}

struct Policy {
    gc_percent: Option<u32>,
    min_heap: usize,
    /// What the last collection found live.
    live: usize,
    /// The charges that outlasted it.
    charged: usize,
    /// The part of those that held nothing.
    idle: usize,
    earlier_goals: [usize; REMEMBERED_GOALS - 1],
}

impl Pacer {
    pub fn new(settings: &Settings) -> Self {
        let Settings { gc_percent, min_heap, .. } = *settings;
        let pacer = Self {
            size: AtomicUsize::new(0),
            goal: AtomicUsize::new(0),
            external: Default::default(),
            scanned_stacks: AtomicUsize::new(0),
            map_total: AtomicUsize::new(0),
            hard_limit: settings.hard_limit.unwrap_or(usize::MAX),
            reserve: settings.reserve,
            least_room: AtomicUsize::new(0),
            soft_limit: AtomicUsize::new(settings.soft_limit.unwrap_or(usize::MAX)),
            policy: Mutex::new(Policy {
                gc_percent,
                min_heap,
                live: 0,
                charged: 0,
                idle: 0,
                earlier_goals: [0; _],
            }),
        };
        pacer.swept(0);
        pacer
    }

    /// Changes the policy, and derives the goal from it again.
    fn change<R>(&self, change: impl FnOnce(&mut Policy) -> R) -> R {
        let mut policy = self.policy.lock();
        let result = change(&mut policy);
        let survived = policy.live + policy.charged;
        let by_percent = policy.gc_percent.map_or(usize::MAX, |percent| {
            let part = |bytes: usize| bytes.saturating_mul(percent as usize) / 100;
            let idle = policy.idle.min(policy.charged);
            let busy = survived - idle;
            idle.saturating_add((busy + part(busy)).max(part(policy.min_heap)))
        });
        let by_limit = match self.limit() {
            usize::MAX => usize::MAX,
            limit => (limit - limit / OVERHEAD_PART).max(survived + survived / LEAST_GROWTH_PART),
        };
        self.goal.store(by_percent.min(by_limit).max(survived + LEAST_GROWTH), Relaxed);
        result
    }

    fn limit(&self) -> usize {
        self.hard_limit.min(self.soft_limit.load(Relaxed))
    }

    pub fn set_gc_percent(&self, percent: Option<u32>) -> Option<u32> {
        self.change(|policy| std::mem::replace(&mut policy.gc_percent, percent))
    }

    pub fn set_soft_limit(&self, limit: Option<usize>) -> Option<usize> {
        let old = self.change(|_| self.soft_limit.swap(limit.unwrap_or(usize::MAX), Relaxed));
        (old != usize::MAX).then_some(old)
    }

    /// Starts a new cycle, in which `live` bytes of objects have survived.
    pub fn restart(&self, live: usize, idle: usize) {
        self.size.store(live, Relaxed);
        self.scanned_stacks.store(self.external(External::Stacks), Relaxed);
        // Until the sweep ends, the dead count as taking room.
        self.least_room.store(0, Relaxed);
        self.change(|policy| {
            (policy.live, policy.charged, policy.idle) = (live, self.all_external(), idle);
            policy.earlier_goals.rotate_right(1);
            policy.earlier_goals[0] = self.goal();
        });
    }

    /// Ends the sweep. What its destructors refunded did not survive, and must not raise the goal.
    pub fn swept(&self, footprint: usize) {
        self.change(|policy| policy.charged = policy.charged.min(self.all_external()));
        let margin = self.hard_limit.min(self.reserve) / OVERHEAD_PART;
        self.least_room.store(margin.min(self.room(footprint) / 2), Relaxed);
    }

    /// How much more can be had before requests are refused.
    fn room(&self, footprint: usize) -> usize {
        self.hard_limit
            .saturating_sub(self.all_external())
            .min(self.reserve)
            .saturating_sub(footprint)
    }

    /// Brings the goal forward if room is running out, for the sake of callers that cannot collect
    /// at the moment of a refusal.
    pub fn watch_room(&self, footprint: usize) {
        if self.room(footprint) < self.least_room.load(Relaxed) {
            self.goal.fetch_min(self.counted(), Relaxed);
        }
    }

    /// Whether dead objects may hold charges, which only a sweep refunds.
    pub fn awaits_refunds(&self) -> bool {
        self.all_external() > self.external(External::Stacks)
    }

    pub fn allocated(&self, bytes: usize) {
        self.size.fetch_add(bytes, Relaxed);
    }

    /// Whether the heap would reach its goal with `more` bytes.
    #[inline]
    pub fn is_due(&self, more: usize) -> bool {
        self.counted().saturating_add(more) >= self.goal()
    }

    /// The size that is compared with the goal.
    #[inline]
    fn counted(&self) -> usize {
        let size = self.size.load(Relaxed) + self.all_external();
        let growth =
            self.external(External::Stacks).saturating_sub(self.scanned_stacks.load(Relaxed));
        match growth > 0 && self.limit() == usize::MAX {
            true => size.saturating_sub(growth - growth / STACK_GROWTH_PART),
            false => size,
        }
    }

    /// How much new memory the heap is sure to want before it next collects.
    pub fn expected_growth(&self) -> usize {
        if self.limit() == usize::MAX { self.goal().saturating_sub(self.counted()) } else { 0 }
    }

    pub fn goal(&self) -> usize {
        self.goal.load(Relaxed)
    }

    pub fn external(&self, kind: External) -> usize {
        self.external[kind as usize].load(Relaxed)
    }

    #[inline]
    fn all_external(&self) -> usize {
        self.external.iter().map(|bytes| bytes.load(Relaxed)).sum()
    }

    pub fn charge(&self, kind: External, bytes: usize) {
        self.external[kind as usize].fetch_add(bytes, Relaxed);
        if let External::Maps = kind {
            self.map_total.fetch_add(bytes, Relaxed);
        }
    }

    pub fn map_total(&self) -> usize {
        self.map_total.load(Relaxed)
    }

    pub fn refund(&self, kind: External, bytes: usize) {
        self.external[kind as usize].update(Relaxed, Relaxed, |held| held.saturating_sub(bytes));
    }

    /// Checks that `more` bytes fit under the hard limit, beside the spans' `footprint`.
    pub fn admit(&self, footprint: usize, more: usize) -> Result<(), Exhausted> {
        // No address space is this large, and refusing more keeps every sum from overflowing.
        let limit = self.hard_limit.min(1 << 60);
        match (footprint + self.all_external()).saturating_add(more) <= limit {
            true => Ok(()),
            false => Err(Exhausted::HardLimit(limit)),
        }
    }

    /// How much memory the spans and free blocks may hold under both limits.
    pub fn room_under_limits(&self) -> usize {
        self.limit().saturating_sub(self.all_external())
    }

    /// How much memory to keep when a thread has time to spare: enough to reach the goal.
    pub fn keep_while_idle(&self) -> usize {
        self.keep_for(self.goal())
    }

    /// How much to keep at the end of a sweep. Goals swing, and faulting pages in is slow.
    pub fn keep_while_busy(&self) -> usize {
        let earlier = self.policy.lock().earlier_goals;
        self.keep_for(earlier.into_iter().fold(self.goal(), usize::max))
    }

    fn keep_for(&self, goal: usize) -> usize {
        goal.saturating_add(goal / 4).min(self.room_under_limits())
    }
}
