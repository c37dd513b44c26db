//! Growing and shrinking.
//!
//! A function that finds no room makes a minimal frame and asks to grow. Then either
//!
//! - the newest block is **copied** to one twice as large, and the maps tell which words to adjust
//!   (a vast block is extended where it is instead);
//! - or the stack is **split**: that one frame moves to a new segment, and returns through
//!   `lessstack`, which frees the segment.
//!
//! Only the newest block ever moves. No older one points into it, so they are left alone.

use std::io;
use std::ops::ControlFlow;

use super::pool::{Block, MIN_BLOCK};
use super::stack::{Link, link_of};
use super::{Cache, FrameMaps, GUARD, Pc, Position, Stack, StackAddr, WORD};

const SEGMENT: usize = 8 << 10;

/// How a stack grows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// By linking segments, as Go did up to 1.2.
    Segmented,
    /// By copying, as Go does. A block that holds an opaque frame gets a segment instead.
    #[default]
    Contiguous,
}

impl Strategy {
    pub(super) fn first_block(self) -> usize {
        match self {
            Self::Segmented => SEGMENT,
            Self::Contiguous => 1 << 10,
        }
    }
}

/// The rules that a set of stacks grows by.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// Copy or split.
    pub strategy: Strategy,
    /// The most bytes that one stack may hold.
    pub limit: usize,
    /// How far segments may go past the limit, so that an overflow can be handled where it happened.
    pub grace: usize,
    /// Overwrite the blocks that a stack leaves.
    pub poison: bool,
    /// The return address to plant in a new segment.
    pub lessstack: Pc,
}

/// Why a stack could not grow.
#[derive(Debug, thiserror::Error)]
pub enum GrowError {
    /// It would pass its limit.
    #[error("stack overflow: the stack would pass its limit of {limit} bytes")]
    Overflow {
        /// The limit, in bytes.
        limit: usize,
    },
    /// The system refused the memory.
    #[error("cannot map memory for a stack: {0}")]
    OutOfMemory(#[from] io::Error),
}

/// The size of the smallest block that has `bytes` above its guard.
fn fitting(bytes: usize) -> usize {
    (bytes + GUARD + 1).next_power_of_two().max(MIN_BLOCK)
}

impl Stack {
    /// Makes sure that the newest frame can extend to `need` bytes under its frame pointer. With
    /// `force`, the stack moves or splits even if it has the room.
    ///
    /// # Safety
    /// The stack is [stopped](Stack), and nothing points into its newest frame.
    #[inline]
    pub unsafe fn grow(
        &mut self,
        position: &mut Position,
        need: usize,
        force: bool,
        maps: &impl FrameMaps,
        cache: &mut Cache,
        policy: &Policy,
    ) -> Result<(), GrowError> {
        let wanted = fitting(self.block.top() - position.fp + need);
        let fits = wanted <= self.block.size();
        if fits {
            self.reach = self.reach.max(wanted);
            if !force {
                return Ok(());
            }
        }

        let size = wanted.max(self.block.size());
        let may_copy = policy.strategy == Strategy::Contiguous;
        // SAFETY: the caller's promise.
        let pinned = may_copy && unsafe { self.is_pinned(*position, maps) };
        if may_copy && !pinned && self.older_bytes + size <= policy.limit {
            if force || !cache.extend(&mut self.block, size) {
                let foreseen =
                    Some(cache.foresee()).filter(|it| self.older_bytes + it <= policy.limit);
                let block = cache.take(size.max(foreseen.unwrap_or(0)))?;
                // SAFETY: the stack is not pinned, and the block is at least as large as its own.
                unsafe { self.relocate(position, block, maps, cache, policy) };
                cache.stats.copies += 1;
            }
            self.reach = self.reach.max(wanted);
            return Ok(());
        }

        // Forced splits come at every call, and whole segments for those would soon overflow.
        let least = if fits { MIN_BLOCK } else { SEGMENT };
        let size = fitting(size_of::<Link>() + 2 * WORD + need).max(least);
        let allowed = match may_copy && !pinned && policy.grace == 0 {
            true => 0,
            false => policy.limit.saturating_add(policy.grace),
        };
        if self.capacity() + size > allowed {
            return if fits { Ok(()) } else { Err(GrowError::Overflow { limit: policy.limit }) };
        }
        let block = cache.take(size)?;
        // SAFETY: the caller's promise, and the block holds the frame at its full size.
        unsafe { self.split(position, block, policy.lessstack) };
        cache.stats.segments += 1;
        Ok(())
    }

    /// Whether no more than a quarter of the newest block has been used since [`Stack::settle`].
    pub fn is_oversized(&self, policy: &Policy) -> bool {
        policy.strategy == Strategy::Contiguous && self.reach <= self.block.size() / 4
    }

    /// Moves an [oversized](Stack::is_oversized) stack to a block twice as large as it has needed.
    /// It stays where it is if it is pinned, or if there is no memory to move to.
    ///
    /// # Safety
    /// The stack is [stopped](Stack).
    pub unsafe fn shrink(
        &mut self,
        position: &mut Position,
        maps: &impl FrameMaps,
        cache: &mut Cache,
        policy: &Policy,
    ) {
        // SAFETY: the caller's promise.
        if !self.is_oversized(policy) || unsafe { self.is_pinned(*position, maps) } {
            return;
        }
        if let Ok(block) = cache.take(2 * self.reach) {
            // SAFETY: the stack is not pinned, and all its frames are within its reach.
            unsafe { self.relocate(position, block, maps, cache, policy) };
            cache.stats.shrinks += 1;
        }
    }

    /// Starts a new period over which to see how deep the stack goes. This may raise its limit.
    ///
    /// # Safety
    /// The stack is [stopped](Stack) at `position`. A later shrink trusts that depth.
    pub unsafe fn settle(&mut self, position: Position, policy: &Policy) {
        if policy.strategy == Strategy::Contiguous {
            self.reach = self.reach.min(fitting(self.block.top() - position.sp));
        }
    }

    /// # Safety
    /// The stack is stopped.
    #[inline]
    unsafe fn is_pinned(&self, position: Position, maps: &impl FrameMaps) -> bool {
        let find = |frame: super::Frame| match frame.older_bytes == self.older_bytes {
            true if !frame.map.opaque => ControlFlow::Continue(()),
            in_newest_block => ControlFlow::Break(in_newest_block),
        };
        // SAFETY: the caller's promise.
        maps.any_opaque() && unsafe { self.walk(position, maps, find) } == Some(true)
    }

    /// # Safety
    /// The stack is stopped and not pinned, and what its newest block holds fits in `block`.
    unsafe fn relocate(
        &mut self,
        position: &mut Position,
        block: Block,
        maps: &impl FrameMaps,
        cache: &mut Cache,
        policy: &Policy,
    ) {
        let old = std::mem::replace(&mut self.block, block);
        let (low, used) = (position.sp, old.top() - position.sp);
        let new_low = self.block.top() - used;
        // SAFETY: both ranges are inside blocks that we own.
        unsafe { new_low.as_ptr::<u8>().copy_from_nonoverlapping(low.as_ptr(), used) };

        let moved = |word: usize| match word.wrapping_sub(low.0) {
            offset if offset < used => new_low.0 + offset,
            _ => word,
        };
        // SAFETY: a map names only words of its frame, and the frame is in the new block.
        let adjust = |slot: StackAddr| unsafe { slot.write(moved(slot.read())) };
        let adjust_frame = |frame: super::Frame| {
            if frame.older_bytes != self.older_bytes {
                return ControlFlow::Break(());
            }
            adjust(frame.fp);
            frame.map.pointers.for_each(frame.fp, adjust);
            frame.map.objects.iter().for_each(|object| object.pointers.for_each(frame.fp, adjust));
            ControlFlow::Continue(())
        };
        *position = Position { sp: new_low, fp: StackAddr(moved(position.fp.0)) };
        // SAFETY: each frame's saved frame pointer is adjusted before the walker follows it.
        unsafe { self.walk(*position, maps, adjust_frame) };

        if policy.poison { cache.give_poisoned(old, low) } else { cache.give(old) }
    }

    /// # Safety
    /// The stack is stopped, nothing points into its newest frame, and that fits in `block`.
    #[inline]
    unsafe fn split(&mut self, position: &mut Position, block: Block, lessstack: Pc) {
        let link = link_of(&block);
        let fp = link - 2 * WORD;
        let words = ((position.fp - position.sp) / WORD) as isize;
        let older_reach = std::mem::replace(&mut self.reach, block.size());
        let older = std::mem::replace(&mut self.block, block);
        self.older_bytes += older.size();
        // SAFETY: the reads are of the newest frame, and the writes are at the new block's top.
        unsafe {
            (-words..=0).for_each(|word| fp.word(word).write(position.fp.word(word).read()));
            (fp + WORD).write(lessstack.0);
            let record = Link { older: Some(older), return_slot: position.fp + WORD, older_reach };
            link.as_ptr::<Link>().write(record);
        }
        *position = Position { sp: fp.word(-words), fp };
    }
}
