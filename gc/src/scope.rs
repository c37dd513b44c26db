//! A thread's stay in a heap: allocation and safepoints.
//!
//! Invariant: whatever may wait for a collection takes `&mut self`, and so ends every `Gc`.

use crate::local::Locals;
use crate::object::{Kind, Kinds, Slice};
use crate::raw::{self, Bump, Mutator};
use crate::{AllocError, Gc, Trace};
use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;

/// The mode of a scope that is the only one in its heap.
#[derive(Debug)]
pub enum Exclusive {}

/// The mode of a scope that other threads' scopes may run beside.
#[derive(Debug)]
pub enum Shared {}

/// Says that a scope in this mode may reach objects of type `T`.
#[diagnostic::on_unimplemented(message = "a shared scope can reach only objects that are `Sync`")]
pub trait Access<T: ?Sized>: sealed::Sealed {}

impl<T: ?Sized> Access<T> for Exclusive {}
impl<T: ?Sized + Sync> Access<T> for Shared {}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Exclusive {}
    impl Sealed for super::Shared {}
}

/// Access to a heap, for the length of a call of [`Heap::enter`](crate::Heap::enter).
///
/// Allocation never collects. Collections happen at [safepoints](Self::safepoint), of which the end
/// of the scope is one. So a long computation must call `safepoint` now and then, or its garbage
/// piles up and other threads' collections wait for it.
pub struct Scope<'s, Mode = Exclusive> {
    mutator: &'s mut Mutator,
    kinds: &'s Kinds,
    pub(crate) locals: &'s Locals,
    /// Whether the next safepoint is to collect.
    due: Cell<bool>,
    mode: PhantomData<*mut Mode>,
}

impl<'s, Mode> Scope<'s, Mode> {
    /// # Safety
    /// `mutator` must have entered, `kinds` must be its own, the thread must have no other scope,
    /// and the heap's scope lock must be held as `Mode` says.
    pub(crate) unsafe fn new(
        mutator: &'s mut Mutator,
        kinds: &'s Kinds,
        locals: &'s Locals,
    ) -> Self {
        Self { mutator, kinds, locals, due: Cell::new(false), mode: PhantomData }
    }

    #[inline]
    pub(crate) fn heap(&self) -> &raw::Heap {
        self.mutator.heap()
    }

    /// Moves `value` into the heap.
    ///
    /// # Panics
    /// If there is no room; [`try_alloc`](Self::try_alloc) returns an error instead.
    #[inline]
    pub fn alloc<'gc, T: Trace<At<'gc> = T>>(&'gc self, value: T) -> Gc<'gc, T> {
        self.try_alloc(value).unwrap_or_else(|error| out_of_memory(error))
    }

    /// Moves `value` into the heap, or fails with [`AllocError::OutOfMemory`]. It may succeed after
    /// the next safepoint, which then collects.
    #[inline]
    pub fn try_alloc<'gc, T: Trace<At<'gc> = T>>(
        &'gc self,
        value: T,
    ) -> Result<Gc<'gc, T>, AllocError> {
        // SAFETY: the mutator has entered, and the object is new and is written at once.
        unsafe {
            let object = match self.kinds.bump::<T>() {
                Some(object) => object,
                None => self.alloc_slowly(Kind::of::<T>(), Kind::size_of::<T>())?.cast(),
            };
            object.write(value);
            Ok(Gc::new(object))
        }
    }

    /// Moves `elements` into one object.
    ///
    /// # Panics
    /// If there is no room; [`try_alloc_slice`](Self::try_alloc_slice) returns an error instead.
    #[inline]
    pub fn alloc_slice<'gc, T: Trace<At<'gc> = T>>(
        &'gc self,
        elements: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> Gc<'gc, [T]> {
        self.try_alloc_slice(elements).unwrap_or_else(|error| out_of_memory(error))
    }

    /// Moves `elements` into one object, or fails as [`try_alloc`](Self::try_alloc) does.
    #[inline]
    pub fn try_alloc_slice<'gc, T: Trace<At<'gc> = T>>(
        &'gc self,
        elements: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> Result<Gc<'gc, [T]>, AllocError> {
        let elements = elements.into_iter();
        let len = elements.len();
        // SAFETY: a zeroed object is an empty slice, and it has room for `len` elements.
        unsafe {
            if len == 0 {
                return Ok(Gc::new(NonNull::from(&[][..])));
            }
            let object = self.alloc_bytes(Kind::of_slice::<T>(), Slice::<T>::bytes(len))?;
            Ok(Gc::new(Slice::fill(object, elements.take(len))))
        }
    }

    /// Copies `text` into the heap.
    ///
    /// # Panics
    /// If there is no room; [`try_alloc_str`](Self::try_alloc_str) returns an error instead.
    #[inline]
    pub fn alloc_str(&self, text: &str) -> Gc<'_, str> {
        self.try_alloc_str(text).unwrap_or_else(|error| out_of_memory(error))
    }

    /// Copies `text` into the heap, or fails as [`try_alloc`](Self::try_alloc) does.
    #[inline]
    pub fn try_alloc_str(&self, text: &str) -> Result<Gc<'_, str>, AllocError> {
        // SAFETY: the mutator has entered, and the object has room for the text.
        unsafe {
            let object =
                match Bump::pointer_free(text.len()).and_then(|bump| self.mutator.bump(bump)) {
                    Some(object) => object.as_ptr::<u8>(),
                    None => self.alloc_slowly(Kind::of_slice::<u8>(), text.len())?.as_ptr(),
                };
            object.copy_from_nonoverlapping(text.as_ptr(), text.len());
            Ok(Gc::new(str::from_utf8_unchecked(slice::from_raw_parts(object, text.len())).into()))
        }
    }

    #[cold]
    unsafe fn alloc_slowly(
        &self,
        kind: &'static Kind,
        bytes: usize,
    ) -> Result<NonNull<u8>, AllocError> {
        // SAFETY: the caller's duties are the same.
        unsafe { self.alloc_bytes(kind, bytes) }
    }

    /// # Safety
    /// The object must be valid for `kind` before the next safepoint.
    #[inline]
    unsafe fn alloc_bytes(
        &self,
        kind: &'static Kind,
        bytes: usize,
    ) -> Result<NonNull<u8>, AllocError> {
        let id = self.kinds.id(kind, self.mutator);
        // SAFETY: the mutator has entered, and the id is from its layouts.
        let alloc = |may_ask| unsafe { self.mutator.alloc_sized(id, |_| bytes, may_ask) };
        let mut object = alloc(!self.due.get());
        if object == Err(AllocError::Collect) {
            self.due.set(true);
            object = alloc(false);
        }
        // SAFETY: an object is not at address zero.
        Ok(unsafe { NonNull::new_unchecked(object?.as_ptr()) })
    }

    /// Collects if that is due, or lets another thread do so. Otherwise it costs a few loads.
    ///
    /// What is neither in a [`Local`](crate::Local) nor under a [`Root`](crate::Root) may be freed.
    #[inline]
    pub fn safepoint(&mut self) {
        if self.due.get() || self.heap().stop_requested() || self.heap().collection_due() {
            self.with_locals_rooted(Mutator::collect);
        }
    }

    /// As [`Heap::collect`](crate::Heap::collect), from inside a scope.
    pub fn collect(&mut self) {
        self.with_locals_rooted(collect_and_tidy);
    }

    #[cold]
    fn with_locals_rooted(&mut self, collect: fn(&mut Mutator)) {
        // SAFETY: the root is dropped below, and the locals are not touched until then.
        let _root = unsafe { self.locals.root_in(self.heap()) };
        collect(self.mutator);
        self.due.set(false);
    }
}

pub(crate) fn collect_and_tidy(mutator: &mut Mutator) {
    mutator.collect_fully();
    while mutator.heap().tidy() {}
}

#[cold]
pub(crate) fn out_of_memory(error: AllocError) -> ! {
    panic!("{error}")
}

impl<Mode> fmt::Debug for Scope<'_, Mode> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}
