//! What the runtime works out once from a map's descriptor.

use std::alloc;
use std::ptr::NonNull;

use gort_gc::raw::{Bump, HeapAddr, Layout, LayoutId, Marker};
use gort_maps::raw::{SLOTS, Shape, Slot};
use gort_stacks::raw::WORD;

use super::MapObject;
use super::collection::{block_layout, object_layout};
use super::memory::LARGE;
use super::operations::Operations;
use crate::compiled::World;
use crate::compiled::abi::maps::LARGEST_INLINE_VALUE;
use crate::compiled::abi::{KeyPart, KeyType, MapType, PartKind};
use crate::compiled::processor::Processor;

pub(super) struct Kind {
    pub operations: Operations,
    pub shape: Shape,
    pub key: *const KeyType,
    pub key_size: usize,
    /// The bytes that a value takes in its slot.
    pub value_size: usize,
    /// From a body's keys to its values. It is zero for values with no size, whose place may be just
    /// past the end of the block.
    pub to_values: usize,
    /// The layout of a value, if the slot holds only its address.
    pub boxed: Option<LayoutId>,
    pub key_pointers: Pointers,
    pub value_pointers: Pointers,
    pub has_pointers: bool,
    /// Whether even a map of one bucket needs an [annex](super::annex).
    pub needs_annex: bool,
    /// The layouts of a [`MapObject`], and of each word of a block.
    pub object: LayoutId,
    pub block: LayoutId,
    /// The quick ways to an object, and to a block of one bucket.
    pub object_bump: Option<Bump>,
    pub bucket_bump: Option<Bump>,
    pub world: &'static World,
}

/// Where the pointers are in a slot's key or value.
#[derive(Clone, Copy)]
pub(super) enum Pointers {
    None,
    FirstWord,
    As(&'static Layout),
}

impl Pointers {
    fn of(layout: &'static Layout, is_one_pointer: bool) -> Self {
        match layout.has_pointers() {
            _ if is_one_pointer => Self::FirstWord,
            true if layout.size() == WORD => Self::FirstWord,
            true => Self::As(layout),
            false => Self::None,
        }
    }

    /// # Safety
    /// `place` holds what this describes.
    #[inline(always)]
    pub unsafe fn mark(self, place: NonNull<u8>, marker: &mut Marker) {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::None => {}
                Self::FirstWord => marker.mark(place.cast().read()),
                Self::As(layout) => marker.mark_range(place.as_ptr(), layout, 1),
            }
        }
    }
}

// SAFETY: the descriptor never changes.
unsafe impl Send for Kind {}
// SAFETY: likewise.
unsafe impl Sync for Kind {}

impl Kind {
    /// # Safety
    /// The descriptor is true, and the result is used only while the world lives.
    unsafe fn new(world: &'static World, map_type: &MapType) -> Self {
        let layouts = world.heap.layouts();
        let value_id = LayoutId(map_type.value_layout as u32);
        let (key, value) =
            (layouts.get(LayoutId(map_type.key_layout as u32)), layouts.get(value_id));
        let boxed = (value.size() > LARGEST_INLINE_VALUE).then_some(value_id);
        let value_size = if boxed.is_some() { WORD } else { value.size() };
        // Eight of anything fill whole words, so each slot is aligned as its size allows.
        let [keys, values] = [key.size(), value_size].map(|size| {
            let align = 1 << (size | WORD).trailing_zeros();
            alloc::Layout::from_size_align(size, align).expect("a layout fits in memory")
        });
        let has_pointers = key.has_pointers() || value.has_pointers() || boxed.is_some();
        // SAFETY: the caller's promise.
        let parts = unsafe { KeyType::parts(map_type.key) };
        let is_string =
            matches!(parts, [KeyPart { kind: PartKind::String, .. }]) && key.size() == 2 * WORD;
        let shape = Shape::new(keys, values).expect("eight layouts fit in memory");
        let object = layouts.intern(object_layout(size_of::<MapObject>()));
        let block = layouts.intern(block_layout(has_pointers));
        let bucket_words = usize::from(has_pointers) + shape.bucket_size().div_ceil(WORD);
        Self {
            operations: Operations::choose(parts, keys, value.size() == WORD),
            shape,
            key: map_type.key,
            key_size: key.size(),
            value_size,
            to_values: if value_size == 0 { 0 } else { SLOTS * key.size() },
            boxed,
            key_pointers: Pointers::of(key, is_string),
            value_pointers: Pointers::of(value, boxed.is_some()),
            has_pointers,
            needs_annex: boxed.is_some() || key.size() == 0 || shape.bucket_size() >= LARGE,
            object,
            block,
            object_bump: layouts.bump(object),
            bucket_bump: layouts.array_bump(block, bucket_words),
            world,
        }
    }

    /// Whether entries can be visited by their places alone.
    #[inline(always)]
    pub fn lies_in_slots(&self) -> bool {
        self.boxed.is_none() && self.key_size > 0
    }

    /// The address of the value that a slot holds at `place`.
    ///
    /// # Safety
    /// The slot is occupied, and of this kind.
    #[inline(always)]
    pub unsafe fn value_at(&self, place: NonNull<u8>) -> usize {
        match self.boxed {
            // SAFETY: the caller's promise.
            Some(_) => unsafe { place.cast().read() },
            // The place may be just past the end of its block.
            None if self.value_size == 0 => HeapAddr::zero_sized().get(),
            None => place.as_ptr().expose_provenance(),
        }
    }

    /// # Safety
    /// As for [`value_at`](Self::value_at).
    #[inline(always)]
    pub unsafe fn value_in(&self, slot: Slot) -> usize {
        // SAFETY: the caller's promise.
        unsafe { self.value_at(slot.value(self.shape)) }
    }
}

/// The kinds that a seat has made maps of lately, by their descriptors' addresses.
#[derive(Default)]
pub(in crate::compiled) struct RecentKinds(Option<Box<[Line; RECENT]>>);

type Line = Option<(usize, &'static Kind)>;

const RECENT: usize = 64;

impl Processor {
    /// # Safety
    /// The descriptor is true, and the result is used only while the world lives.
    #[inline]
    pub(super) unsafe fn map_kind(&mut self, map_type: *const MapType) -> &'static Kind {
        let (world, seat) = self.seat();
        let recent = seat.map_kinds.0.get_or_insert_with(|| Box::new([None; RECENT]));
        match &mut recent[map_type.addr() / WORD % RECENT] {
            Some((address, kind)) if *address == map_type.addr() => kind,
            // SAFETY: the world never moves, and keeps each kind in its box.
            line => unsafe {
                let make = || Box::new(Kind::new(&*std::ptr::from_ref(world), &*map_type));
                let mut kinds = world.maps.kinds.lock();
                let kind = &raw const **kinds.entry(map_type.addr()).or_insert_with(make);
                line.insert((map_type.addr(), &*kind)).1
            },
        }
    }
}
