//! The `Trace` trait, and its implementations for the standard library.

use crate::Marker;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::sync::{Arc, Mutex, OnceLock, RwLock, atomic};

/// A type that can live in the heap, because the collector can find its [`Gc`](crate::Gc) pointers.
///
/// Derive it. A field marked `#[trace(skip)]` needs only to be `Send + 'static`.
///
/// A type that holds pointers, through a lifetime or a type parameter that is not `'static`, cannot
/// also implement `Drop`: the objects that it points to may be freed first. Give the destructor to
/// the type of a field. Destructors run on whichever thread sweeps, in the middle of one of its
/// allocations, or drops the heap. So they must not open a scope, or wait for a lock that a thread
/// may hold while it allocates. A panic in one is reported and goes no further.
///
/// ```
/// use gort_gc::{Gc, Heap, Trace};
/// use std::sync::mpsc::{Sender, channel};
///
/// #[derive(Trace)]
/// struct Farewell(#[trace(skip)] Sender<&'static str>);
///
/// impl Drop for Farewell {
///     fn drop(&mut self) {
///         self.0.send("gone").unwrap();
///     }
/// }
///
/// #[derive(Trace)]
/// struct Guest<'gc> {
///     friends: Vec<Gc<'gc, Guest<'gc>>>,
///     farewell: Farewell,
/// }
///
/// let (sender, receiver) = channel();
/// let heap = Heap::new()?;
/// heap.enter(|scope| _ = scope.alloc(Guest { friends: vec![], farewell: Farewell(sender) }));
/// heap.collect();
/// assert_eq!(receiver.try_recv(), Ok("gone"));
/// # Ok::<(), gort_gc::AllocError>(())
/// ```
///
/// # Safety
/// 1. `trace` traces every `Gc` and `Weak` that the value holds, and `HAS_POINTERS` is false only
///    if it can hold none. Other threads may be tracing the value too, so `trace` writes nothing,
///    not even a borrow flag. It does not panic, and does not call into a heap.
/// 2. `At<'gc>` is this type with `'gc` for the lifetime of all those pointers. The type borrows
///    nothing else, and but for those pointers it is `Send`.
/// 3. Dropping the value does not follow them.
/// 4. Through a shared reference, they change only inside this crate's cells.
#[diagnostic::on_unimplemented(
    note = "derive `Trace` for it, or mark the field `#[trace(skip)]` if it holds no `Gc`"
)]
pub unsafe trait Trace: Sized {
    /// This type, with its pointers valid for `'gc`.
    type At<'gc>: 'gc;

    /// Whether a value can hold a pointer. One that cannot is never scanned.
    const HAS_POINTERS: bool = true;

    /// Calls `trace` on each part of the value.
    fn trace(&self, marker: &mut Marker);
}

/// What the derive demands of a skipped field.
#[inline(always)]
pub fn assert_untraced<T: Send + 'static>(_: &T) {}

/// Types that are `Send + 'static`, and so hold no pointer.
macro_rules! leaves {
    ($(impl[$($parameters:tt)*] for $($leaf:ty),+;)+) => { $(leaves!(@each [$($parameters)*] $($leaf),+);)+ };
    (@each $parameters:tt $($leaf:ty),+) => { $(leaves!(@one $parameters $leaf);)+ };
    (@one [$($parameters:tt)*] $leaf:ty) => {
        // SAFETY: there is nothing to trace, and `trace` checks the bounds.
        unsafe impl<$($parameters)*> Trace for $leaf {
            type At<'gc> = Self;
            const HAS_POINTERS: bool = false;

            #[inline(always)]
            fn trace(&self, _: &mut Marker) {
                assert_untraced(self);
            }
        }
    };
}

leaves! {
    impl[] for (), bool, char, f32, f64, String, Box<str>;
    impl[] for i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize;
    impl[] for atomic::AtomicI8, atomic::AtomicI16, atomic::AtomicI32, atomic::AtomicI64;
    impl[] for atomic::AtomicU8, atomic::AtomicU16, atomic::AtomicU32, atomic::AtomicU64;
    impl[] for atomic::AtomicBool, atomic::AtomicIsize, atomic::AtomicUsize;
    impl[] for std::path::PathBuf, std::time::Duration, std::time::Instant, crate::Charge;
    impl[T: Send + 'static] for Cell<T>, RefCell<T>, OnceCell<T>, Mutex<T>, RwLock<T>, OnceLock<T>;
    impl[T: Send + 'static] for std::ops::Range<T>, std::marker::PhantomData<T>;
    impl[T: ?Sized + Sync + 'static] for &'static T;
    impl[T: ?Sized + Send + Sync + 'static] for Arc<T>;
}

/// Types that own values of their parameters, and have a shared iterator over them.
macro_rules! containers {
    ($(impl[$($item:ident),+; $($other:tt)*] for $container:ty => $at:ty, $pattern:tt;)+) => {$(
        // SAFETY: iterating reaches every item and writes nothing, and dropping only drops them.
        unsafe impl<$($item: Trace,)+ $($other)*> Trace for $container {
            type At<'gc> = $at;
            const HAS_POINTERS: bool = $($item::HAS_POINTERS)||+;

            #[inline]
            #[allow(non_snake_case, for_loops_over_fallibles, reason = "items are named as their types")]
            fn trace(&self, marker: &mut Marker) {
                if Self::HAS_POINTERS {
                    for $pattern in self {
                        $($item.trace(marker);)+
                    }
                }
            }
        }
    )+};
}

containers! {
    impl[T;] for Option<T> => Option<T::At<'gc>>, T;
    impl[T; const N: usize] for [T; N] => [T::At<'gc>; N], T;
    impl[T;] for Box<[T]> => Box<[T::At<'gc>]>, T;
    impl[T;] for Vec<T> => Vec<T::At<'gc>>, T;
    impl[T;] for VecDeque<T> => VecDeque<T::At<'gc>>, T;
    impl[T;] for LinkedList<T> => LinkedList<T::At<'gc>>, T;
    impl[T;] for BinaryHeap<T> => BinaryHeap<T::At<'gc>>, T;
    impl[T;] for BTreeSet<T> => BTreeSet<T::At<'gc>>, T;
    impl[T; S: Send + 'static] for HashSet<T, S> => HashSet<T::At<'gc>, S>, T;
    impl[K, V;] for BTreeMap<K, V> => BTreeMap<K::At<'gc>, V::At<'gc>>, (K, V);
    impl[K, V; S: Send + 'static] for HashMap<K, V, S> => HashMap<K::At<'gc>, V::At<'gc>, S>, (K, V);
}

#[cfg(feature = "maps")]
containers! {
    impl[T; S: Send + 'static] for gort_maps::Set<T, S> => gort_maps::Set<T::At<'gc>, S>, T;
    impl[K, V; S: Send + 'static] for gort_maps::Map<K, V, S> => gort_maps::Map<K::At<'gc>, V::At<'gc>, S>, (K, V);
}

// SAFETY: a box only owns its value.
unsafe impl<T: Trace> Trace for Box<T> {
    type At<'gc> = Box<T::At<'gc>>;
    const HAS_POINTERS: bool = T::HAS_POINTERS;

    #[inline]
    fn trace(&self, marker: &mut Marker) {
        if T::HAS_POINTERS {
            T::trace(self, marker);
        }
    }
}

// SAFETY: a result only owns one of its values.
unsafe impl<T: Trace, E: Trace> Trace for Result<T, E> {
    type At<'gc> = Result<T::At<'gc>, E::At<'gc>>;
    const HAS_POINTERS: bool = T::HAS_POINTERS || E::HAS_POINTERS;

    #[inline]
    fn trace(&self, marker: &mut Marker) {
        match self {
            Ok(value) => value.trace(marker),
            Err(error) => error.trace(marker),
        }
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        // SAFETY: a tuple only owns its fields.
        unsafe impl<$first: Trace, $($rest: Trace),*> Trace for ($first, $($rest),*) {
            type At<'gc> = ($first::At<'gc>, $($rest::At<'gc>),*);
            const HAS_POINTERS: bool = $first::HAS_POINTERS $(|| $rest::HAS_POINTERS)*;

            #[inline]
            #[allow(non_snake_case, reason = "fields are named as their types")]
            fn trace(&self, marker: &mut Marker) {
                let ($first, $($rest),*) = self;
                $first.trace(marker);
                $($rest.trace(marker);)*
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H);
