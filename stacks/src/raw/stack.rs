//! A stack's chain of blocks, and the limit that guards the newest.

use std::ops::Range;

use super::pool::Block;
use super::{Cache, Frame, GUARD, GrowError, Pc, Policy, Position, StackAddr, Strategy, WORD};

/// The record at the top of every block.
#[repr(C, align(16))]
pub(super) struct Link {
    pub older: Option<Block>,
    /// The word of the older block that holds the real return address.
    pub return_slot: StackAddr,
    pub older_reach: usize,
}

pub(super) fn link_of(block: &Block) -> StackAddr {
    block.top() - size_of::<Link>()
}

/// The memory of one goroutine's frames.
///
/// It has no destructor: [`Stack::release`] gives its blocks back, and they go with their pool in
/// any case. A method that takes a [`Position`] needs a *stopped* stack:
///
/// 1. no code runs on it, and the position is where it stopped;
/// 2. its frames keep to the [module's invariants](super), and `maps` describes them truly;
/// 3. the pool of `cache` is the one that the stack came from.
#[derive(Debug)]
pub struct Stack {
    pub(super) block: Block,
    /// How much of the block is open for use. It is set back at each collection and doubles on
    /// demand, so it tells how deep the stack has been since.
    pub(super) reach: usize,
    pub(super) older_bytes: usize,
}

impl Stack {
    /// A stack with no frames, whose first frame will return to `exit`.
    #[inline]
    pub fn new(
        cache: &mut Cache,
        policy: &Policy,
        exit: Pc,
    ) -> Result<(Self, Position), GrowError> {
        let inherited = match policy.strategy {
            Strategy::Contiguous => cache.inherit(policy.limit),
            Strategy::Segmented => None,
        };
        let block = inherited.map_or_else(|| cache.take(policy.strategy.first_block()), Ok)?;
        let link = link_of(&block);
        let position = Position { sp: link - WORD, fp: StackAddr(0) };
        // SAFETY: both are at the top of a block that we own.
        unsafe {
            let first = Link { older: None, return_slot: StackAddr(0), older_reach: 0 };
            link.as_ptr::<Link>().write(first);
            position.sp.write(exit.0);
        }
        Ok((Self { reach: block.size(), block, older_bytes: 0 }, position))
    }

    /// The lowest address that a frame may take without asking to grow.
    #[inline]
    pub fn limit(&self) -> StackAddr {
        self.block.top() - self.reach + GUARD
    }

    /// The bytes of all its blocks.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.older_bytes + self.block.size()
    }

    /// The addresses of the newest block.
    #[inline]
    pub fn newest_block(&self) -> Range<StackAddr> {
        self.block.base()..self.block.top()
    }

    /// Whether a stack that stands at `position` has returned from every frame of an added segment.
    #[inline]
    pub fn has_left_segment(&self, position: Position) -> bool {
        self.older_bytes > 0 && position.sp + WORD >= link_of(&self.block)
    }

    /// Frees the newest segment, and returns the word that holds the real return address.
    ///
    /// # Safety
    /// The stack has more than one block, no frame in the newest is in use, and its pool is that of
    /// `cache`.
    #[inline]
    pub unsafe fn pop_segment(&mut self, cache: &mut Cache, policy: &Policy) -> StackAddr {
        // SAFETY: every block starts with a link, and this one is not read again.
        let link = unsafe { link_of(&self.block).as_ptr::<Link>().read() };
        let older = link.older.expect("the stack has an older block");
        self.older_bytes -= older.size();
        self.reach = link.older_reach;
        let segment = std::mem::replace(&mut self.block, older);
        match policy.poison {
            true => {
                let base = segment.base();
                cache.give_poisoned(segment, base)
            }
            false => cache.give(segment),
        }
        link.return_slot
    }

    /// Discards the frames newer than `frame`, and makes it continue at `pc`.
    ///
    /// # Safety
    /// The stack is stopped, and `frame` is from a walk of it since it last changed.
    pub unsafe fn unwind_to(
        &mut self,
        frame: &Frame,
        pc: Pc,
        cache: &mut Cache,
        policy: &Policy,
    ) -> Position {
        while self.older_bytes > frame.older_bytes {
            // SAFETY: the frame is in an older block, and all newer frames are discarded.
            unsafe { self.pop_segment(cache, policy) };
        }
        let position = Position { sp: frame.fp - frame.map.size - WORD, fp: frame.fp };
        // SAFETY: the frame has made a call, whose return address was in this word.
        unsafe { position.sp.write(pc.0) };
        position
    }

    /// Gives the blocks back.
    ///
    /// # Safety
    /// Nothing uses the stack's memory again, and its pool is that of `cache`.
    #[inline]
    pub unsafe fn release(mut self, cache: &mut Cache, policy: &Policy) {
        while self.older_bytes > 0 {
            // SAFETY: the caller's promise.
            unsafe { self.pop_segment(cache, policy) };
        }
        match self.block.size() > Strategy::Contiguous.first_block() {
            true if policy.strategy == Strategy::Contiguous => {
                cache.bequeath(self.block, self.reach, policy.limit)
            }
            _ => cache.give(self.block),
        }
    }
}
