//! The shape of an interpreter's frame.

use std::sync::Arc;

use crate::raw::{FrameMap, FrameMaps, Pc, PointerMap, WORD};

/// The kind of one word of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// Plain bits, which are never adjusted and keep nothing alive.
    Word,
    /// A pointer, which follows a move and is a root.
    Pointer,
}

/// The slots of one function's frames. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct FrameLayout(Arc<Shape>);

#[derive(Debug)]
struct Shape {
    name: String,
    slots: Box<[Slot]>,
    map: FrameMap,
}

impl FrameLayout {
    /// A layout whose pointers the stack knows.
    pub fn new(name: impl Into<String>, slots: &[Slot]) -> Self {
        Self::with_map(name.into(), slots, false)
    }

    /// A layout whose map is withheld. Its frames are scanned conservatively and pin their block,
    /// so the stack grows past them by segments.
    pub fn opaque(name: impl Into<String>, slots: &[Slot]) -> Self {
        Self::with_map(name.into(), slots, true)
    }

    fn with_map(name: String, slots: &[Slot], opaque: bool) -> Self {
        let pointers = (0..slots.len()).filter(|&slot| slots[slot] == Slot::Pointer);
        let pointers = PointerMap::new(pointers.map(word_of));
        let map = FrameMap { size: slots.len() * WORD, opaque, pointers, ..FrameMap::default() };
        Self(Arc::new(Shape { name, slots: slots.into(), map }))
    }

    /// The function's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The frame's bitmap.
    #[inline]
    pub fn slots(&self) -> &[Slot] {
        &self.0.slots
    }

    /// Whether the map is withheld.
    pub fn is_opaque(&self) -> bool {
        self.0.map.opaque
    }

    /// An interpreter has no return addresses, so the address of the map stands in for one.
    #[inline]
    pub(super) fn pc(&self) -> Pc {
        Pc((&raw const self.0.map).expose_provenance())
    }
}

/// Slot 0 is the word under the frame pointer.
#[inline]
pub(super) fn word_of(slot: usize) -> isize {
    -1 - slot as isize
}

/// The maps of a frame stack. It must be asked only for the layouts of frames on that stack.
pub(super) struct Layouts;

impl FrameMaps for Layouts {
    #[inline]
    fn find(&self, pc: Pc) -> &FrameMap {
        // SAFETY: `pc` came from `FrameLayout::pc`, and a stack holds the layout of each frame.
        unsafe { &*std::ptr::with_exposed_provenance(pc.0) }
    }
}
