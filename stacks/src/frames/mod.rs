//! The safe frame API: an interpreter's frames on the stacks that compiled code uses.

mod layout;
mod pool;
mod stack;

pub use layout::{FrameLayout, Slot};
pub use pool::StackPool;
pub use stack::{FrameStack, FrameView};

use crate::raw::GrowError;

/// The address of a slot. It follows the slot when the stack moves, and is refused once the frame
/// has been popped, or by another stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotAddr {
    frame: usize,
    serial: u64,
    slot: usize,
}

/// What a slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// In a word slot: any bits.
    Word(u64),
    /// In a pointer slot: null, or something outside the stack, such as an object in a heap.
    Pointer(usize),
    /// In a pointer slot: a slot of the same frame, or of an older one.
    Address(SlotAddr),
}

/// A misuse of a [`FrameStack`], or a failure to grow it. The stack is left as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum FrameError {
    #[error(transparent)]
    Grow(#[from] GrowError),
    #[error("the stack has no frame")]
    Empty,
    #[error("{function} has {slots} slots, so there is no slot {slot}")]
    NoSuchSlot { function: String, slot: usize, slots: usize },
    #[error("slot {slot} of {function} is a {kind:?} slot, and cannot hold {value:?}")]
    WrongKind { function: String, slot: usize, kind: Slot, value: Value },
    #[error("the address is of a frame that has been popped, or is on another stack")]
    Stale,
    #[error("a slot of {function} cannot point into a newer frame, which it would outlive")]
    Outlives { function: String },
    #[error("slot {slot} of {function} holds the integer {value} where a pointer should be")]
    BadPointer { function: String, slot: usize, value: usize },
}
