//! The supply of spans: the sweep frees and sorts them, and mutators take them.
//!
//! A shape that needs a span takes, in this order:
//! 1. a part-empty span of its own, or a mixed one of its size class;
//! 2. free blocks that already hold memory;
//! 3. once nothing is left to sweep, a part-empty span of another shape, which becomes mixed;
//! 4. new memory.
//!
//! Step 3 keeps the few survivors of one shape from stranding memory that others could use, and
//! comes late because mixed spans are slower to mark.
//!
//! Invariant: only threads that have entered the world sweep, so no sweep overlaps marking. They
//! hold no lock meanwhile, for they run destructors.

use super::Exhausted;
use super::arena::{Arena, BlockId};
use super::blocks::Blocks;
use super::heap::Shared;
use super::layouts::ShapeId;
use super::pacer::Pacer;
use super::size_class::{BLOCK, SizeClass};
use super::span::{self, Epoch, Plan, Span};
use parking_lot::MutexGuard;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Weak;
use std::time::Duration;

/// How many spans a sweeper claims at once.
const BATCH: usize = 32;

/// A span with less than this part free is not worth its short runs.
const LEAST_FREE_PART: usize = 16;

/// How long a thread that is short of memory waits for other sweepers. It cannot wait for good: it
/// may be running in one's destructor.
const PATIENCE: Duration = Duration::from_millis(100);

pub(super) struct Space {
    pub blocks: Blocks,
    pub epoch: Epoch,
    /// The bytes of all spans' side tables.
    pub side_bytes: usize,
    /// Swept spans that have room and no user.
    part_empty: BTreeSet<(SizeClass, ShapeId, BlockId)>,
    /// The blocks that the sweep has yet to reach.
    unswept: Range<usize>,
    sweepers: usize,
}

impl Space {
    pub fn new(blocks: Blocks) -> Self {
        let part_empty = BTreeSet::new();
        Self { blocks, epoch: Epoch::FIRST, side_bytes: 0, part_empty, unswept: 0..0, sweepers: 0 }
    }

    /// The memory that is in use, as the limits count it.
    pub fn footprint(&self) -> usize {
        self.blocks.used_bytes() + self.side_bytes
    }

    /// The footprint, and the free memory that has not been released.
    pub fn resident(&self) -> usize {
        self.blocks.resident_bytes() + self.side_bytes
    }

    /// Takes the marks of the next epoch as the truth, which leaves every span unswept.
    pub fn start_sweep(&mut self, pacer: &Pacer) {
        self.epoch = self.epoch.next();
        self.part_empty.clear();
        self.unswept = 0..self.blocks.end().0;
        self.end_sweep_if_done(pacer);
    }

    fn end_sweep_if_done(&mut self, pacer: &Pacer) {
        if self.sweepers == 0 && self.unswept.is_empty() {
            pacer.swept(self.footprint());
            self.trim(pacer.keep_while_busy(), usize::MAX);
        }
    }

    /// Releases free memory, at most about `step` bytes, until only `keep` bytes are resident.
    pub fn trim(&mut self, keep: usize, step: usize) -> bool {
        let excess = self.resident().saturating_sub(keep.max(self.footprint()));
        excess > 0 && self.blocks.release(excess.min(step)) > 0
    }

    fn take_part_empty(&mut self, class: SizeClass, shapes: Range<u32>) -> Option<BlockId> {
        let first = (class, ShapeId(shapes.start as u16), BlockId(0));
        let found @ (of_class, shape, block) = *self.part_empty.range(first..).next()?;
        (of_class == class && shapes.contains(&shape.0.into())).then(|| {
            self.part_empty.remove(&found);
            block
        })
    }

    fn free(&mut self, arena: Arena, span: Span<'_>) {
        let first = arena.block_of(span.start).0;
        let row = first..first + span.blocks();
        self.side_bytes -= span.side_bytes();
        span.destroy();
        // SAFETY: these blocks were handed out.
        row.clone()
            .for_each(|block| unsafe { arena.span(BlockId(block)) }.set_blocks_from_start(0));
        self.blocks.give_back(row);
    }
}

impl Shared {
    /// A span with room for the plan's shape. The caller becomes its user.
    pub(super) fn take_span(&self, plan: &Plan) -> Result<Span<'_>, Exhausted> {
        let class = SizeClass::of(plan.slot_size).filter(|_| plan.shape != ShapeId::MIXED);
        let only = |shape: ShapeId| u32::from(shape.0)..u32::from(shape.0) + 1;
        let mut space = self.space.lock();
        let mut patient = true;
        loop {
            let swept_some = self.sweep_batch(&mut space);
            if let Some(class) = class
                && let Some(block) = (space.take_part_empty(class, only(plan.shape)))
                    .or_else(|| space.take_part_empty(class, only(ShapeId::MIXED)))
            {
                // SAFETY: a span starts there.
                return Ok(unsafe { self.arena.span(block) });
            }
            let row = space.blocks.find(plan.blocks);
            if !space.blocks.are_resident(row.clone()) {
                if swept_some {
                    continue;
                }
                let any = 0..ShapeId::MIXED.0.into();
                if let Some(block) = class.and_then(|class| space.take_part_empty(class, any)) {
                    // SAFETY: a span starts there.
                    let span = unsafe { self.arena.span(block) };
                    space.side_bytes -= span.side_bytes();
                    span.make_mixed();
                    space.side_bytes += span.side_bytes();
                    return Ok(span);
                }
            }
            let taken = (self.pacer.admit(space.footprint(), plan.blocks * BLOCK))
                .and_then(|()| space.blocks.take(row.clone()));
            match taken {
                Ok(dirty) => return Ok(self.create_span(space, plan, row, dirty)),
                Err(cause) if !patient => return Err(cause),
                Err(_) => self.finish_sweep_patiently(&mut space),
            }
            patient = false;
        }
    }

    fn create_span(
        &self,
        mut space: MutexGuard<'_, Space>,
        plan: &Plan,
        row: Range<usize>,
        dirty: Range<usize>,
    ) -> Span<'_> {
        // SAFETY: the blocks have just been handed out.
        let at = |block| unsafe { self.arena.span(BlockId(block)) };
        let span = at(row.start);
        // A lone object is zeroed here, where it is known which of its blocks need it.
        let lone = plan.slots() == 1;
        span.create(plan, space.epoch, lone || dirty.is_empty());
        row.clone().skip(1).for_each(|block| at(block).set_blocks_from_start(block - row.start));
        space.side_bytes += span.side_bytes();
        self.pacer.watch_room(space.footprint());
        // Even a row that is dirty at both ends may have taken fresh blocks in its middle.
        space.trim(self.pacer.room_under_limits(), usize::MAX);
        let wants_memory =
            dirty != row && space.blocks.starts_preparing(self.pacer.expected_growth());
        drop(space);
        if wants_memory && let Some(host) = self.host.get().and_then(Weak::upgrade) {
            host.wants_memory_prepared();
        }
        if lone {
            let base = self.arena.base;
            // SAFETY: the span is new.
            unsafe { span::fill(base + dirty.start * BLOCK..base + dirty.end * BLOCK, 0) };
        }
        span
    }

    /// Sweeps a few spans, with the lock released meanwhile. False if none was left.
    pub(super) fn sweep_batch(&self, space: &mut MutexGuard<'_, Space>) -> bool {
        if space.unswept.is_empty() {
            return false;
        }
        let epoch = space.epoch;
        let mut batch = Vec::with_capacity(BATCH);
        while batch.len() < BATCH
            && let Some(block) = space.unswept.next()
        {
            // SAFETY: the block is below the end.
            let span = unsafe { self.arena.span(BlockId(block)) };
            if span.exists() && span.claim(epoch) {
                batch.push((span, 0));
            }
        }
        space.sweepers += 1;
        MutexGuard::unlocked(space, || {
            for (span, live) in &mut batch {
                *live = span.sweep(epoch, self.settings.stress.is_some(), &self.layouts);
            }
        });
        for (span, live) in batch {
            if live == 0 {
                space.free(self.arena, span);
            } else if (span.slots() - live) * LEAST_FREE_PART >= span.slots()
                && let Some(class) = SizeClass::of(span.slot_size())
            {
                space.part_empty.insert((class, span.shape(), self.arena.block_of(span.start)));
            }
        }
        space.sweepers -= 1;
        space.end_sweep_if_done(&self.pacer);
        self.swept.notify_all();
        true
    }

    /// Sweeps all that no other thread has claimed.
    pub(super) fn finish_sweep(&self, space: &mut MutexGuard<'_, Space>) {
        while self.sweep_batch(space) {}
    }

    /// Sweeps all, and waits for the other sweepers.
    pub(super) fn finish_sweep_patiently(&self, space: &mut MutexGuard<'_, Space>) {
        self.finish_sweep(space);
        self.swept.wait_while_for(space, |space| space.sweepers > 0, PATIENCE);
    }
}
