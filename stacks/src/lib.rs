//! Stacks that split or move, driven by per-frame pointer bitmaps.
//!
//! A stack that knows which of its words are pointers can be copied to a larger block, and can be
//! scanned precisely. [`FrameStack`] offers that to an interpreter, in safe Rust. [`raw`] is the
//! layer beneath it, and [`arch`] runs machine code on the same stacks.
//!
//! ```
//! use gort_stacks::{FrameLayout, Slot, StackPool, Strategy, Value};
//!
//! let layout = FrameLayout::new("count", &[Slot::Word, Slot::Pointer]);
//! let mut stack = StackPool::new(Strategy::Contiguous, 1 << 20).stack()?;
//!
//! stack.push(&layout)?;
//! stack.set(0, Value::Word(42))?;
//! let answer = stack.address(0)?;
//! for _ in 0..1000 {
//!     stack.push(&layout)?;
//!     stack.set(1, Value::Address(answer))?;
//! }
//!
//! // The stack has moved, and every pointer into it has followed.
//! assert!(stack.stats().copies > 0);
//! assert_eq!(stack.get(1)?, Value::Address(answer));
//! assert_eq!(stack.load(answer)?, Value::Word(42));
//! # Ok::<(), gort_stacks::FrameError>(())
//! ```

#[cfg(not(all(unix, target_pointer_width = "64")))]
compile_error!("gort-stacks needs a 64-bit Unix");

pub mod arch;
mod frames;
pub mod raw;

pub use frames::{
    FrameError, FrameLayout, FrameStack, FrameView, Slot, SlotAddr, StackPool, Value,
};
pub use raw::{GrowError, Root, Stats, Strategy};
