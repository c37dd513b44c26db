//! Compiled code: programs, their instances, and goroutines on growable stacks.
//!
//! A thread runs compiled code through a [`Processor`]. Each time the code calls into the runtime,
//! its goroutine is stopped, with its context saved, and the Rust side runs on the thread's own
//! stack. That side may then collect, move the stack, unwind it, or park the goroutine, which any
//! other processor may resume at once.

pub mod abi;
mod account;
mod anchor;
mod baton;
mod descriptors;
mod errand;
mod external;
mod goroutine;
mod heap;
mod hooks;
mod instance;
mod leaks;
mod life;
mod processor;
mod program;
mod records;
mod remote;
mod roots;
mod seats;
mod services;
mod shared;
mod solitude;
mod summary;
mod trace;
mod trail;
mod unwind;
mod value;
mod visit;
mod world;

pub(crate) use anchor::Anchor;
pub use errand::{Errand, Trip};
pub use external::{Extern, Returns, Scalar};
pub(crate) use goroutine::GoroutineRef;
pub use heap::Heap;
pub(crate) use heap::when_outside_scope;
pub use instance::{Call, Instance, Stats};
pub use leaks::{Leak, Leaks};
pub(crate) use processor::Processor;
pub use program::{Entry, Program};
pub use remote::{Remote, Terms};
pub use trace::Trace;
pub use value::{Argument, Value};
pub(crate) use visit::step_aside;
pub use visit::{Halt, Visit};
pub(crate) use world::World;
