//! The collector as a language runtime sees it: addresses, layouts and roots.
//!
//! A [`Heap`] is one address range cut into 32 KiB *blocks*. A *span* is a row of blocks that holds
//! *slots* of one size class and, normally, one *shape* (a size class with a way to find the
//! pointers in it). Objects therefore have no header, and never move.
//!
//! 1. Each thread allocates through its [`Mutator`], which bumps a [`Cursor`] for each shape through
//!    a *run*: free slots that were zeroed together.
//! 2. When the heap reaches its goal, allocation fails with [`AllocError::Collect`]. The caller
//!    makes its roots findable and calls [`Mutator::collect`].
//! 3. Every mutator stops at a safepoint. The [`Host`] names its roots, and the stopped threads
//!    mark what those reach.
//! 4. The world runs again. Spans are swept as allocation needs them, or by [`Heap::tidy`].
//!
//! ```
//! use bitvec::prelude::*;
//! use gort_gc::raw::{Heap, Layout, Layouts, Settings};
//! use std::sync::Arc;
//!
//! let layouts = Arc::new(Layouts::new());
//! let link = layouts.intern(Layout::bitmap(16, bits![1, 0]));
//! let heap = Heap::new(Settings::default(), layouts)?;
//! let mut mutator = heap.mutator()?;
//! mutator.enter();
//! // SAFETY: the mutator has entered, and `head` is rooted before the collection.
//! let root = unsafe {
//!     let [head, tail, _garbage] = [(); 3].map(|()| mutator.alloc(link).unwrap());
//!     heap.store(head.as_ptr(), tail.get());
//!     heap.root(head)
//! };
//! mutator.collect();
//! assert_eq!(heap.stats().live_objects, 2);
//! drop(root);
//! mutator.collect();
//! assert_eq!(heap.stats().live_objects, 0);
//! # Ok::<(), gort_gc::raw::AllocError>(())
//! ```

mod address;
mod arch;
mod arena;
mod blocks;
mod cache;
mod cycle;
mod error;
mod finalizers;
mod gang;
mod heap;
mod host;
mod layout;
mod layouts;
mod marker;
mod monitor;
mod mutator;
mod pacer;
mod prefetch_queue;
mod region;
mod roots;
mod settings;
mod size_class;
mod space;
mod span;
mod stats;
mod weak;
mod world;

pub use address::HeapAddr;
pub use arch::zero;
pub use cache::Cursor;
pub use error::{AllocError, Exhausted};
pub use finalizers::{CleanupId, Finalizer};
pub use heap::{External, Heap, WeakHeap};
pub use host::Host;
pub use layout::{DropFn, Layout, TraceFn};
pub use layouts::{Bump, LayoutId, Layouts};
pub use marker::{Marker, Marks};
pub use mutator::Mutator;
pub use roots::Root;
pub use settings::Settings;
pub use size_class::usable_size;
pub use stats::Stats;

/// The byte that fills freed objects under [`Settings::stress`].
pub const POISON: u8 = 0xDB;

const WORD: usize = size_of::<usize>();
