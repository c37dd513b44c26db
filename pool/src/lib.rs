//! Go's `sync.Pool`: a cache of objects that are costly to make, which forgets the idle ones.
//!
//! ```
//! use gort_pool::Pool;
//!
//! static BUFFERS: Pool<Vec<u8>> = Pool::new(Vec::new);
//!
//! let mut buffer = BUFFERS.get();
//! buffer.extend_from_slice(b"hello");
//! drop(buffer);
//!
//! // An object comes back as it was left.
//! assert_eq!(*BUFFERS.get(), b"hello");
//!
//! // One that nobody takes between two ageings is dropped.
//! BUFFERS.age();
//! BUFFERS.age();
//! assert_eq!(BUFFERS.try_take(), None);
//! ```
//!
//! Each thread has a few private slots, which it uses with no lock and no atomic read-modify-write,
//! and a list that the others can steal from. [`Pool`] finds these by thread, so it works on plain
//! threads and under any executor. [`WorkerPool`] is the same for a runtime that numbers its
//! workers and can stop them.

mod policy;
mod pool;
mod shard;
mod sync;
mod threads;
mod workers;

pub use pool::{Lease, Pool};
pub use shard::PRIVATE_SLOTS;
pub use workers::WorkerPool;
