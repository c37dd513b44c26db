//! Stack memory and the operations on it, for compiled code and the frame API alike.
//!
//! A [`Stack`] is a chain of blocks, usually of one. Each block looks like this:
//!
//! ```text
//! top   ┌────────────────┐
//!       │ link           │  the older block, if any, and where to return in it
//!       ├────────────────┤
//!       │ return address │
//!       │ caller's fp    │ ◄─ fp of the oldest frame
//!       │ locals         │
//!       ├────────────────┤
//!       ┊ newer frames   ┊ ◄─ fp
//!       │ pc             │ ◄─ sp
//!       ┊                ┊
//! limit ├────────────────┤
//!       │ guard          │  room for a small frame, and for asking to grow
//! base  └────────────────┘
//! ```
//!
//! Invariants:
//! 1. A frame's `pc` leads to its [`FrameMap`].
//! 2. A pointer into a frame is held only by that frame or a newer one.

mod address;
mod cache;
mod growth;
mod map;
mod pool;
mod scan;
mod stack;
mod walk;

pub use address::{Pc, Position, StackAddr};
pub use cache::{Cache, Stats};
pub use growth::{GrowError, Policy, Strategy};
pub use map::{FrameMap, FrameMaps, PointerMap, StackObject};
pub use pool::Pool;
pub use scan::{BadPointer, Root};
pub use stack::Stack;
pub use walk::Frame;

/// The bytes in a word.
pub const WORD: usize = size_of::<usize>();

/// A function that needs no more than this may compare the stack pointer itself with the limit.
pub const SMALL_FRAME: usize = 128;

/// The bytes under the limit: a small frame, then the frame from which its callee asks to grow.
pub const GUARD: usize = SMALL_FRAME + 8 * WORD;
