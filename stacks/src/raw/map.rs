//! Frame maps: which words of a frame are pointers, at one point in its function.

use std::ops::Range;
use std::sync::Arc;

use bitvec::prelude::*;

use super::{Pc, StackAddr};

/// A set of words in a frame. A word is named by its distance from the frame pointer, so the
/// highest local is word -1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PointerMap {
    first: isize,
    bits: BitBox,
}

impl PointerMap {
    /// The set of these words.
    pub fn new(words: impl Iterator<Item = isize> + Clone) -> Self {
        let (Some(first), Some(last)) = (words.clone().min(), words.clone().max()) else {
            return Self::default();
        };
        let mut bits = bitbox![0; first.abs_diff(last) + 1];
        words.for_each(|word| bits.set(word.abs_diff(first), true));
        Self { first, bits }
    }

    /// Whether a word is in the set.
    pub fn contains(&self, word: isize) -> bool {
        usize::try_from(word - self.first)
            .is_ok_and(|bit| self.bits.get(bit).is_some_and(|bit| *bit))
    }

    /// Calls `visit` with the address of each word, for the frame at `fp`.
    #[inline]
    pub(super) fn for_each(&self, fp: StackAddr, mut visit: impl FnMut(StackAddr)) {
        let mut base = fp.word(self.first);
        for mut bits in self.bits.as_raw_slice().iter().copied() {
            while bits != 0 {
                visit(base.word(bits.trailing_zeros() as isize));
                bits &= bits - 1;
            }
            base = base.word(usize::BITS as isize);
        }
    }
}

/// A local that lives in memory, holds pointers, and may be pointed to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StackObject {
    /// The words that it covers.
    pub words: Range<isize>,
    /// Those of them that are pointers.
    pub pointers: PointerMap,
}

/// What is known of a frame that is stopped at one [`Pc`].
#[derive(Clone, Debug, Default)]
pub struct FrameMap {
    /// The bytes under the frame pointer.
    pub size: usize,
    /// The rest is withheld: the frame is scanned conservatively, and its block cannot move.
    pub opaque: bool,
    /// Live pointers outside objects.
    pub pointers: PointerMap,
    /// The function's objects, in address order. The copier adjusts them all.
    pub objects: Arc<[StackObject]>,
    /// The objects that the function will use again. Others are scanned only if pointed to.
    pub live_objects: BitBox,
}

/// The maps of all frames that can be on a stack.
pub trait FrameMaps {
    /// The map of a frame that is stopped at `pc`.
    fn find(&self, pc: Pc) -> &FrameMap;

    /// Whether any map may be opaque. If none is, growth does not have to look.
    fn any_opaque(&self) -> bool {
        true
    }
}
