//! The table of a program's layouts, and of the shapes that they take in each size class.
//!
//! Entries are only appended and never move, so reading takes no lock, and spans may point to them.

use super::layout::{DropFn, Layout, Scan};
use super::size_class::SizeClass;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::{Acquire, Release};

/// A layout's place in its [`Layouts`]. Ids count up from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct LayoutId(pub u32);

/// How compiled code allocates without a call: advance this cursor by this stride.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bump {
    /// An index into [`Mutator::cursors`](super::Mutator::cursors).
    pub cursor: usize,
    /// The size of a slot in bytes.
    pub stride: usize,
}

impl Bump {
    /// The bump for `bytes` with no pointers, which is the same in every table of layouts. `None`
    /// if that is zero or large.
    ///
    /// Code may work it out. With `step = ((bytes - 1) | 64).ilog2() - 3` and `n = (bytes - 1) >> step`,
    /// the cursor is `8 * (step - 3) + n`, and the stride is `(n + 1) << step`.
    #[inline]
    pub fn pointer_free(bytes: usize) -> Option<Self> {
        SizeClass::of(bytes).map(|class| Self { cursor: class.index(), stride: class.size() })
    }
}

/// Names a shape, and is the index of its cursor. The first are the pointer-free size classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ShapeId(pub u16);

impl ShapeId {
    /// Stands for several shapes, or for none. It is also how many there can be.
    pub const MIXED: Self = Self(u16::MAX);
}

/// What objects must have in common to share a cursor.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[allow(unpredictable_function_pointer_comparisons, reason = "as for `Layout`")]
pub(super) struct Shape {
    pub class: SizeClass,
    pub scan: Scan,
    pub drop: Option<DropFn>,
}

pub(super) struct Entry {
    pub layout: Layout,
    /// The shape in each class, or `MIXED` until it is first needed.
    shapes: [AtomicU16; SizeClass::COUNT],
}

/// The layouts of a program. All its heaps share one table, which may grow while they run.
pub struct Layouts {
    entries: boxcar::Vec<Entry>,
    shapes: boxcar::Vec<Shape>,
    layout_ids: Mutex<HashMap<Layout, LayoutId>>,
    shape_ids: Mutex<HashMap<Shape, ShapeId>>,
}

impl Layouts {
    /// An empty table.
    pub fn new() -> Self {
        let plain = |class| Shape { class, scan: Scan::NOTHING, drop: None };
        Self {
            entries: boxcar::Vec::new(),
            shapes: SizeClass::all().map(plain).collect(),
            layout_ids: Mutex::default(),
            shape_ids: Mutex::default(),
        }
    }

    /// The id of `layout`. Equal layouts get the same one.
    pub fn intern(&self, layout: Layout) -> LayoutId {
        *self.layout_ids.lock().entry(layout).or_insert_with_key(|layout| {
            let shapes = [const { AtomicU16::new(ShapeId::MIXED.0) }; _];
            LayoutId(self.entries.push(Entry { layout: layout.clone(), shapes }) as u32)
        })
    }

    /// The layout that `id` names.
    ///
    /// # Panics
    /// If `id` is not from this table, as do the other methods that take one.
    #[inline]
    pub fn get(&self, id: LayoutId) -> &Layout {
        &self.entry(id).layout
    }

    /// How to allocate one object inline, in any heap that uses this table. `None` if the object is
    /// large, has no size or has a destructor.
    pub fn bump(&self, id: LayoutId) -> Option<Bump> {
        self.array_bump(id, 1)
    }

    /// As [`bump`](Self::bump), for an array of `len` elements.
    pub fn array_bump(&self, element: LayoutId, len: usize) -> Option<Bump> {
        let layout = self.get(element);
        self.bump_bytes(element, layout.size().checked_mul(len)?).filter(|_| layout.drop.is_none())
    }

    /// How many elements fit in the slot that an array of `len` gets.
    #[inline]
    pub fn capacity(&self, element: LayoutId, len: usize) -> usize {
        self.get(element).capacity(len)
    }

    #[inline]
    pub(crate) fn bump_bytes(&self, id: LayoutId, bytes: usize) -> Option<Bump> {
        self.bump_of(self.entry(id), bytes)
    }

    #[inline(always)]
    pub(super) fn bump_of(&self, entry: &Entry, bytes: usize) -> Option<Bump> {
        let class = SizeClass::of(bytes)?;
        let shape = match ShapeId(entry.shapes[class.index()].load(Acquire)) {
            ShapeId::MIXED => self.intern_shape(entry, class)?,
            shape => shape,
        };
        Some(Bump { cursor: shape.0.into(), stride: class.size() })
    }

    /// `None` once the ids are used up. Objects of further shapes are allocated as large ones are.
    #[cold]
    fn intern_shape(&self, entry: &Entry, class: SizeClass) -> Option<ShapeId> {
        let layout = &entry.layout;
        let shape = Shape { class, scan: Scan::new(layout, class.size()), drop: layout.drop };
        let mut ids = self.shape_ids.lock();
        let id = if !layout.has_pointers() && layout.drop.is_none() {
            ShapeId(class.index() as u16)
        } else if self.shapes.count() < ShapeId::MIXED.0.into() {
            *ids.entry(shape).or_insert_with(|| ShapeId(self.shapes.push(shape) as u16))
        } else {
            *ids.get(&shape)?
        };
        entry.shapes[class.index()].store(id.0, Release);
        Some(id)
    }

    #[inline]
    pub(super) fn entry(&self, id: LayoutId) -> &Entry {
        self.entries.get(id.0 as usize).expect("the layout id is from another table")
    }

    #[inline]
    pub(super) fn shape(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.0.into()]
    }
}

impl Default for Layouts {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Layouts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.entries.iter().map(|(_, entry)| &entry.layout)).finish()
    }
}
