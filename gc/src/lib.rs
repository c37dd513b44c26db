//! A precise, non-moving mark-and-sweep collector, in the manner of Go's.
//!
//! This page is the safe interface, for the values of an interpreter. [`raw`] is the layer under
//! it, for compiled code.
//!
//! ```
//! use gort_gc::{Gc, GcCell, Heap, Trace};
//!
//! #[derive(Trace)]
//! struct Node<'gc> {
//!     name: Gc<'gc, str>,
//!     next: GcCell<Option<Gc<'gc, Node<'gc>>>>,
//! }
//!
//! let heap = Heap::new()?;
//! let ring = heap.enter(|scope| {
//!     let a = scope.alloc(Node { name: scope.alloc_str("a"), next: GcCell::new(None) });
//!     let b = scope.alloc(Node { name: scope.alloc_str("b"), next: GcCell::new(Some(a)) });
//!     a.next.set(scope, Some(b));
//!     scope.root(a)
//! });
//!
//! heap.collect();
//! heap.enter(|scope| assert_eq!(&*ring.get(scope).next.get().unwrap().name, "b"));
//!
//! drop(ring);
//! heap.collect();
//! assert_eq!(heap.stats().live_objects, 0);
//! # Ok::<(), gort_gc::AllocError>(())
//! ```
//!
//! # Three kinds of reference
//!
//! A [`Gc`] borrows the [`Scope`] that it came from, and whatever may collect takes the scope by
//! `&mut`. So the borrow checker refuses a `Gc` that would outlive a collection.
//!
//! | Type | Lasts | Costs |
//! |---|---|---|
//! | [`Gc`] | until the next [safepoint](Scope::safepoint) | nothing |
//! | [`Local`] | across safepoints, within a scope | a slot in the scope |
//! | [`Root`] | across scopes, threads and `.await` | a lock and a slot in the heap |
//!
//! # Threads
//!
//! [`Heap::enter`] lets in one thread at a time, so objects may use [`GcCell`] and [`GcRefCell`].
//! [`Heap::enter_shared`] lets in many, who can reach only objects that are `Sync`, and change them
//! through [`GcMutex`] and atomics. Large heaps are marked in parallel either way.

#[cfg(not(all(unix, target_pointer_width = "64")))]
compile_error!("gort-gc needs a 64-bit Unix");

mod cell;
mod charge;
mod handle;
mod heap;
mod local;
#[cfg(doctest)]
mod misuse;
mod object;
mod pointer;
pub mod raw;
mod scope;
mod trace;
mod weak;

pub use cell::{GcCell, GcMutex, GcRefCell};
pub use charge::Charge;
pub use gort_gc_derive::Trace;
pub use handle::Root;
pub use heap::Heap;
pub use local::Local;
pub use pointer::{Gc, Pointee};
pub use raw::{AllocError, Exhausted, Marker, Settings, Stats};
pub use scope::{Access, Exclusive, Scope, Shared};
pub use trace::Trace;
pub use weak::Weak;
#[doc(hidden)]
pub use {gort_gc_derive::TraceThroughGort, trace::assert_untraced};
