//! How Rust values are laid out as objects, and the quick way from a type to its cursor.
//!
//! ```text
//! value   | T |
//! slice   | length | T | T | ... |     the length only if the elements are traced or dropped
//! ```

use crate::raw::{Cursor, DropFn, Layout, LayoutId, Mutator, TraceFn, usable_size};
use crate::{Marker, Trace};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::mem::needs_drop;
use std::ptr::{self, NonNull};

/// What the collector must know of a type. Its address stands for the type.
pub(crate) struct Kind {
    size: usize,
    align: usize,
    trace: Option<TraceFn>,
    drop: Option<DropFn>,
}

impl Kind {
    /// A value of no size still gets a slot, so that it has an identity and its destructor runs.
    pub const fn size_of<T>() -> usize {
        if size_of::<T>() == 0 { align_of::<T>() } else { size_of::<T>() }
    }

    #[inline(always)]
    pub fn of<T: Trace>() -> &'static Self {
        const {
            // SAFETY: this is called on objects that are a `T`.
            let drop: DropFn = |object| unsafe { object.cast::<T>().drop_in_place() };
            &Self::new::<T>(Self::size_of::<T>(), trace_value::<T>, drop)
        }
    }

    #[inline(always)]
    pub fn of_slice<T: Trace>() -> &'static Self {
        const { &Self::new::<T>(0, Slice::<T>::trace, Slice::<T>::drop) }
    }

    const fn new<T: Trace>(size: usize, trace: TraceFn, drop: DropFn) -> Self {
        assert!(align_of::<T>() <= 32 << 10, "the heap aligns objects to at most 32 KiB");
        let trace = if T::HAS_POINTERS { Some(trace) } else { None };
        let drop = if needs_drop::<T>() { Some(drop) } else { None };
        Self { size, align: align_of::<T>(), trace, drop }
    }

    fn layout(&self) -> Layout {
        // SAFETY: `Trace` makes these promises, and a scope writes each object before a safepoint.
        unsafe {
            match self.trace {
                Some(trace) => Layout::traced(self.size, self.align, trace, self.drop),
                None => Layout::leaf(self.size, self.align, self.drop),
            }
        }
    }
}

/// # Safety
/// `value` must point to a `T`.
pub(crate) unsafe fn trace_value<T: Trace>(value: *const u8, marker: &mut Marker) {
    // SAFETY: the caller vouches for it.
    unsafe { &*value.cast::<T>() }.trace(marker);
}

/// An object that holds a slice of `T`.
pub(crate) struct Slice<T>(PhantomData<T>);

impl<T: Trace> Slice<T> {
    const COUNTED: bool = T::HAS_POINTERS || needs_drop::<T>();
    const HEADER: usize =
        if Self::COUNTED { size_of::<usize>().next_multiple_of(align_of::<T>()) } else { 0 };

    /// The size of the object, such that a pointer to any element is inside it.
    pub fn bytes(len: usize) -> usize {
        size_of::<T>().saturating_mul(len).max(align_of::<T>()).saturating_add(Self::HEADER)
    }

    /// Moves the elements in. The object is whole after each, in case the iterator panics.
    ///
    /// # Safety
    /// `object` must be new, and large enough for all of them.
    #[inline]
    pub unsafe fn fill(object: NonNull<u8>, elements: impl Iterator<Item = T>) -> NonNull<[T]> {
        // SAFETY: the header and each element are inside the object.
        unsafe {
            let first = object.add(Self::HEADER).cast::<T>();
            let len = elements.fold(0, |len, element| {
                first.add(len).write(element);
                if Self::COUNTED {
                    object.cast().write(len + 1);
                }
                len + 1
            });
            NonNull::slice_from_raw_parts(first, len)
        }
    }

    unsafe fn elements(object: *const u8) -> *mut [T] {
        // SAFETY: only counted slices are traced or dropped.
        let (first, len) = unsafe { (object.add(Self::HEADER), object.cast::<usize>().read()) };
        ptr::slice_from_raw_parts_mut(first.cast_mut().cast(), len)
    }

    unsafe fn trace(object: *const u8, marker: &mut Marker) {
        // SAFETY: the object is a slice of `T`.
        unsafe { &*Self::elements(object) }.iter().for_each(|element| element.trace(marker));
    }

    unsafe fn drop(object: *mut u8) {
        // SAFETY: the object is a dead slice of `T`.
        unsafe { Self::elements(object).drop_in_place() }
    }
}

const LINES: usize = 256;

/// The kinds that one mutator has allocated: a direct-mapped cache, and a map behind it.
pub(crate) struct Kinds {
    lines: [Cell<Line>; LINES],
    all: RefCell<BTreeMap<*const Kind, Line>>,
}

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Line {
    kind: *const Kind,
    cursor: *mut Cursor,
    id: LayoutId,
}

// SAFETY: the pointers are to constants, and into the mutator that this moves with.
unsafe impl Send for Kinds {}

impl Kinds {
    pub fn new() -> Self {
        let empty = Line { kind: ptr::null(), cursor: ptr::null_mut(), id: LayoutId(0) };
        Self { lines: [(); _].map(|()| Cell::new(empty)), all: RefCell::default() }
    }

    #[inline(always)]
    fn line(&self, kind: &'static Kind) -> &Cell<Line> {
        &self.lines[ptr::from_ref(kind).addr() / size_of::<Kind>() % LINES]
    }

    /// Allocates a `T` if its cursor is at hand and has room.
    ///
    /// # Safety
    /// The mutator must have entered, and the caller must write the value before a safepoint.
    #[inline(always)]
    pub unsafe fn bump<T: Trace>(&self) -> Option<NonNull<T>> {
        let (kind, stride) = (Kind::of::<T>(), const { usable_size(Kind::size_of::<T>()) });
        let line = self.line(kind).get();
        if !ptr::eq(line.kind, kind) {
            return None;
        }
        // SAFETY: the cursor is our mutator's, and is for this layout and size.
        let object = unsafe { line.cursor.as_mut() }?.bump(stride)?;
        // SAFETY: an object is not at address zero.
        Some(unsafe { NonNull::new_unchecked(object.as_ptr()) })
    }

    #[inline]
    pub fn id(&self, kind: &'static Kind, mutator: &Mutator) -> LayoutId {
        let line = self.line(kind);
        if !ptr::eq(line.get().kind, kind) {
            line.set(self.look_up(kind, mutator));
        }
        line.get().id
    }

    #[cold]
    fn look_up(&self, kind: &'static Kind, mutator: &Mutator) -> Line {
        *self.all.borrow_mut().entry(kind).or_insert_with(|| {
            let layouts = mutator.heap().layouts();
            let id = layouts.intern(kind.layout());
            let bump = layouts.bump_bytes(id, kind.size);
            let cursor =
                bump.map_or(ptr::null_mut(), |bump| mutator.cursors().wrapping_add(bump.cursor));
            Line { kind, cursor, id }
        })
    }
}
