//! Go's scheduler, channels, locks and panics, for compiled code and for Rust futures.
//!
//! A goroutine is either a Rust future or a compiled function on a growable stack. Both kinds share
//! the run queues, and wait on one implementation of channels, timers and locks.
//!
//! ```
//! use gort_runtime::{Channel, Runtime, go};
//!
//! let total = Runtime::default().run(async {
//!     let squares = Channel::new(0);
//!     let sender = squares.clone();
//!     go(async move {
//!         for n in 1..=10 {
//!             sender.send(n * n).await.unwrap();
//!         }
//!         sender.close();
//!     });
//!     let mut total = 0;
//!     while let Some(square) = squares.recv().await {
//!         total += square;
//!     }
//!     total
//! })?;
//! assert_eq!(total, 385);
//! # Ok::<(), gort_runtime::Error>(())
//! ```
//!
//! Compiled code comes as a [`Program`], from `gort-codegen`, and runs in an [`Instance`].

#[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
compile_error!("gort-runtime runs machine code, and supports only x86-64 Linux");

mod compiled;
mod config;
mod error;
mod futures;
mod group;
mod primitives;
mod runtime;
mod scheduler;
mod wait;

pub use compiled::{
    Argument, Call, Extern, Heap, Instance, Leak, Leaks, Program, Returns, Scalar, Stats, Trace,
    Value, abi,
};
pub use config::{Config, ConfigError, Scan};
pub use error::{Blocked, Error, Fault, Frame, Panic, Replaced, Traceback};
pub use futures::{
    Channel, Closed, Cond, Mutex, MutexGuard, Once, ReadGuard, RwMutex, Select, WaitGroup,
    WriteGuard, block_on, go, sleep, yield_now,
};
pub use gort_stacks::Strategy;
pub use runtime::Runtime;

pub mod host {
    //! What a front end builds its embedding interface and its library from.

    pub use crate::compiled::{Entry, Errand, Halt, Remote, Terms, Trip, Visit};
}
