//! The operations that depend on the key, compiled once for each shape of key.
//!
//! Each `unsafe fn` needs a key of the map's kind.

use std::alloc::Layout;
use std::hash::Hasher;
use std::marker::PhantomData;
use std::ptr::NonNull;

use gort_maps::raw::{
    Absent, Fingerprint, Keys, Mixer, Probe, SLOTS, Shape, Storage, copy_bytes, same_bytes,
};

use super::memory::{Shaped, Source, Store};
use super::{MapObject, Outcome, Trouble};
use crate::compiled::abi::maps::{LARGEST_INLINE_VALUE, MEDIUM};
use crate::compiled::abi::{KeyPart, PartKind};
use crate::compiled::services::keys::{self, Incomparable, identical_or_same, string};

type Key = *const u8;

const ZEROS: &[u8] = &[0; LARGEST_INLINE_VALUE];

#[derive(Clone, Copy)]
pub(super) struct Operations {
    /// Gives the address of the value, or zero.
    pub find: unsafe fn(&MapObject, Key) -> Result<usize, Incomparable>,
    /// Gives the address of the value, which is zeros if it is new.
    pub assign: unsafe fn(&MapObject, Key, Source) -> Outcome,
    /// Gives 1 if there was such an entry.
    pub delete: unsafe fn(&MapObject, Key, Source) -> Outcome,
    /// Gives back all the room that the entries do not need. The world must be stopped.
    pub shrink: unsafe fn(&MapObject, Source),
}

impl Operations {
    pub fn choose(parts: &[KeyPart], key: Layout, has_word_values: bool) -> Self {
        let whole = match parts {
            [KeyPart { kind: PartKind::String, .. }] if key == Text::LAYOUT.unwrap() => {
                Some(PartKind::String)
            }
            &[KeyPart { kind: PartKind::Bytes, size, .. }] if size == key.size() => {
                Some(PartKind::Bytes)
            }
            _ => None,
        };
        match (whole, key.size(), has_word_values) {
            (Some(PartKind::String), _, true) => Self::of::<Text, true>(),
            (Some(PartKind::String), _, false) => Self::of::<Text, false>(),
            (Some(_), 8, true) => Self::of::<u64, true>(),
            (Some(_), 8, false) => Self::of::<u64, false>(),
            (Some(_), 4, true) => Self::of::<u32, true>(),
            (Some(_), 4, false) => Self::of::<u32, false>(),
            (Some(_), ..) => Self::of::<Plain, false>(),
            (None, ..) => Self::of::<General, false>(),
        }
    }

    fn of<K: KeyShape, const WORD_VALUES: bool>() -> Self {
        Self {
            find: find::<K, Slots<K, WORD_VALUES>>,
            assign: assign::<K, Slots<K, WORD_VALUES>>,
            delete: delete::<K, Slots<K, WORD_VALUES>>,
            shrink: shrink::<K>,
        }
    }
}

/// A way to hash and compare keys. Each method needs keys of that shape, and of the map's kind.
trait KeyShape: Copy {
    const LAYOUT: Option<Layout> = None;
    /// Whether equal keys may differ, as the two zeros do. An assignment then stores its own.
    const IS_INEXACT: bool = false;

    unsafe fn equal(map: &MapObject, keys: [Key; 2]) -> Result<bool, Incomparable>;

    /// What [`keys::hash`] gives.
    unsafe fn hash(map: &MapObject, key: Key) -> Result<u64, Incomparable>;

    /// For any key that compiled code hashes itself, this is the hash.
    #[inline(always)]
    unsafe fn fingerprint(map: &MapObject, key: Key) -> Result<u64, Incomparable> {
        // SAFETY: the caller's duty is the same.
        unsafe { Self::hash(map, key) }
    }
}

/// A pointer is a `u64` here: objects do not move, and the kind knows to trace it.
macro_rules! integer_keys {
    ($($integer:ty),*) => {$(
        impl KeyShape for $integer {
            const LAYOUT: Option<Layout> = Some(Layout::new::<Self>());

            #[inline(always)]
            unsafe fn hash(map: &MapObject, key: Key) -> Result<u64, Incomparable> {
                // SAFETY: the key has this size.
                let key = unsafe { key.cast::<Self>().read_unaligned() };
                Ok(Mixer::new(map.seed).word(key.into()).finish())
            }

            #[inline(always)]
            unsafe fn equal(_: &MapObject, keys: [Key; 2]) -> Result<bool, Incomparable> {
                // SAFETY: the keys have this size.
                let [a, b] = keys.map(|key| unsafe { key.cast::<Self>().read_unaligned() });
                Ok(a == b)
            }
        }
    )*};
}

integer_keys!(u32, u64);

#[derive(Clone, Copy)]
struct Text;

impl KeyShape for Text {
    const LAYOUT: Option<Layout> = Some(Layout::new::<[usize; 2]>());

    #[inline(always)]
    unsafe fn hash(map: &MapObject, key: Key) -> Result<u64, Incomparable> {
        // SAFETY: the key is a string.
        Ok(Mixer::new(map.seed).bytes(unsafe { string(key) }).finish())
    }

    #[inline(always)]
    unsafe fn fingerprint(map: &MapObject, key: Key) -> Result<u64, Incomparable> {
        // SAFETY: the key is a string.
        let (bytes, mut fingerprint) = (unsafe { string(key) }, Fingerprint::default());
        if bytes.len() <= MEDIUM {
            return Ok(Mixer::new(map.seed).bytes(bytes).finish());
        }
        fingerprint.write(bytes);
        Ok(fingerprint.finish())
    }

    #[inline(always)]
    unsafe fn equal(_: &MapObject, [a, b]: [Key; 2]) -> Result<bool, Incomparable> {
        // SAFETY: the keys are strings.
        Ok(unsafe { identical_or_same(string(a), string(b)) })
    }
}

/// Bytes that all count.
#[derive(Clone, Copy)]
struct Plain;

impl KeyShape for Plain {
    #[inline(always)]
    unsafe fn hash(map: &MapObject, key: Key) -> Result<u64, Incomparable> {
        // SAFETY: the key has this size.
        let bytes = unsafe { std::slice::from_raw_parts(key, map.kind().key_size) };
        Ok(keys::mix_plain(Mixer::new(map.seed), bytes).finish())
    }

    #[inline(always)]
    unsafe fn equal(map: &MapObject, keys: [Key; 2]) -> Result<bool, Incomparable> {
        // SAFETY: the keys have this size.
        let [a, b] =
            keys.map(|key| unsafe { std::slice::from_raw_parts(key, map.kind().key_size) });
        Ok(same_bytes(a, b))
    }
}

/// Whatever the descriptor says.
#[derive(Clone, Copy)]
struct General;

impl KeyShape for General {
    const IS_INEXACT: bool = true;

    #[inline(always)]
    unsafe fn equal(map: &MapObject, keys: [Key; 2]) -> Result<bool, Incomparable> {
        // SAFETY: the keys are of the map's kind.
        unsafe { keys::equal(map.kind().key, keys) }
    }

    #[inline(always)]
    unsafe fn hash(map: &MapObject, key: Key) -> Result<u64, Incomparable> {
        // SAFETY: the key is of the map's kind.
        unsafe { keys::hash(map.kind().key, key, map.seed) }
    }
}

/// Keys of the shape `K`, with values of one word or else of any size.
#[derive(Clone, Copy)]
struct Slots<K, const WORD_VALUES: bool>(PhantomData<K>);

impl<K: KeyShape, const WORD_VALUES: bool> Shaped for Slots<K, WORD_VALUES> {
    const SHAPE: Option<Shape> = match K::LAYOUT {
        Some(key) if WORD_VALUES => Shape::new(key, Layout::new::<u64>()),
        _ => None,
    };
}

/// The stored keys of a map, and one that is looked for.
#[derive(Clone, Copy)]
struct Sought<'a, K>(&'a MapObject, Key, PhantomData<K>);

impl<'a, K> Sought<'a, K> {
    /// # Safety
    /// The map's keys have the shape `K`, and `key` is one unless the result is used only as `Keys`.
    #[inline(always)]
    unsafe fn new(map: &'a MapObject, key: Key) -> Self {
        Self(map, key, PhantomData)
    }
}

impl<K: KeyShape> Probe for Sought<'_, K> {
    type Error = Trouble;

    #[inline(always)]
    fn hash(&self) -> Result<u64, Trouble> {
        // SAFETY: see `new`.
        unsafe { K::hash(self.0, self.1) }.map_err(Trouble::Key)
    }

    #[inline(always)]
    fn fingerprint(&self) -> Result<u64, Trouble> {
        // SAFETY: see `new`.
        unsafe { K::fingerprint(self.0, self.1) }.map_err(Trouble::Key)
    }

    #[inline(always)]
    unsafe fn matches(&self, stored: NonNull<u8>) -> Result<bool, Trouble> {
        // SAFETY: see `new`.
        unsafe { K::equal(self.0, [self.1, stored.as_ptr()]) }.map_err(Trouble::Key)
    }
}

impl<K: KeyShape> Keys for Sought<'_, K> {
    type Error = Trouble;

    #[inline(always)]
    unsafe fn hash(&self, stored: NonNull<u8>) -> Result<u64, Trouble> {
        // SAFETY: see `new`.
        unsafe { K::hash(self.0, stored.as_ptr()) }.map_err(Trouble::Key)
    }

    #[inline(always)]
    unsafe fn fingerprint(&self, stored: NonNull<u8>) -> Result<u64, Trouble> {
        // SAFETY: see `new`.
        unsafe { K::fingerprint(self.0, stored.as_ptr()) }.map_err(Trouble::Key)
    }
}

#[inline(always)]
fn of_search(trouble: Trouble) -> Incomparable {
    let Trouble::Key(key) = trouble else { unreachable!("a search needs no memory") };
    key
}

/// [`Kind::value_at`](super::Kind::value_at), without its tests if values are known to be words.
#[inline(always)]
unsafe fn value_at<S: Shaped>(map: &MapObject, place: NonNull<u8>) -> usize {
    match S::SHAPE {
        Some(_) => place.as_ptr().expose_provenance(),
        // SAFETY: the caller's duty is the same.
        None => unsafe { map.kind().value_at(place) },
    }
}

#[inline(always)]
unsafe fn find<K: KeyShape, S: Shaped>(map: &MapObject, key: Key) -> Result<usize, Incomparable> {
    let shape = S::of(map);
    // SAFETY: the shape and the key are the map's.
    unsafe {
        let found = map.table().find(shape, Sought::<K>::new(map, key)).map_err(of_search)?;
        Ok(found.map_or(0, |found| value_at::<S>(map, found.slot.value(shape))))
    }
}

#[inline(always)]
unsafe fn assign<K: KeyShape, S: Shaped>(map: &MapObject, key: Key, source: Source) -> Outcome {
    let shape = S::of(map);
    // SAFETY: the shape and the key are the map's.
    map.write(
        #[inline(always)]
        |version| unsafe {
            match map.table().seek(shape, Sought::<K>::new(map, key))? {
                Ok(found) => {
                    if K::IS_INEXACT {
                        put_key::<K>(map, key, found.slot.key(shape));
                    }
                    Ok(value_at::<S>(map, found.slot.value(shape)))
                }
                Err(absent) => map.claim(
                    version,
                    #[inline(always)]
                    || insert::<K, S>(map, key, source, absent),
                ),
            }
        },
    )
}

#[inline(always)]
unsafe fn put_key<K: KeyShape>(map: &MapObject, key: Key, place: NonNull<u8>) {
    let size = K::LAYOUT.map_or(map.kind().key_size, |key| key.size());
    map.kind().world.heap.before_store(place.as_ptr(), size);
    // SAFETY: the place is a slot's, and the key is not in the table.
    unsafe { copy_bytes(key, place.as_ptr(), size) };
}

/// It needs a claim on the table that was searched.
#[inline(always)]
unsafe fn insert<K: KeyShape, S: Shaped>(
    map: &MapObject,
    key: Key,
    source: Source,
    absent: Absent,
) -> Outcome {
    let (kind, store) = (map.kind(), Store::<S>::new(map, source));
    let value_size = if S::SHAPE.is_some() { size_of::<u64>() } else { kind.value_size };
    // SAFETY: the store and the key are the map's, and the new slot is filled at once.
    unsafe {
        if map.len() == SLOTS {
            map.add_annex(source)?;
        }
        let sought = Sought::<K>::new(map, key);
        let (slot, boxed) = map.edit(
            #[inline(always)]
            |table| {
                let vacancy = table.vacancy(store, sought, sought, absent)?;
                let boxed = kind.boxed.filter(|_| S::SHAPE.is_none());
                let boxed = boxed.map(|value| source.allocate(value, 1).ok_or(Trouble::NoMemory));
                let boxed = boxed.transpose()?;
                Ok::<_, Trouble>((table.occupy(vacancy), boxed))
            },
        )?;
        put_key::<K>(map, key, slot.key(store.shape()));
        let place = slot.value(store.shape());
        match boxed {
            Some(value) => kind.world.heap.store(place.as_ptr().cast(), value.get()),
            None => copy_bytes(ZEROS.as_ptr(), place.as_ptr(), value_size),
        }
        Ok(value_at::<S>(map, place))
    }
}

unsafe fn delete<K: KeyShape, S: Shaped>(map: &MapObject, key: Key, source: Source) -> Outcome {
    let store = Store::<S>::new(map, source);
    // SAFETY: the store and the key are the map's, and the table changes under a claim.
    map.write(
        #[inline(always)]
        |version| unsafe {
            let found = map.table().find(store.shape(), Sought::<K>::new(map, key))?;
            let Some(found) = found else { return Ok(0) };
            map.claim(
                version,
                #[inline(always)]
                || {
                    map.edit(
                        #[inline(always)]
                        |table| table.remove(store, found),
                    );
                    Ok(1)
                },
            )
        },
    )
}

unsafe fn shrink<K: KeyShape>(map: &MapObject, source: Source) {
    let store = Store::any(map, source);
    // SAFETY: the store is the map's. If it refuses memory, the table stays as large as it was.
    _ = unsafe {
        map.edit(|table| table.shrink_to(store, Sought::<K>::new(map, std::ptr::null()), 0))
    };
}

/// # Safety
/// The map has never had an entry, so no key is hashed.
pub(super) unsafe fn reserve(
    map: &MapObject,
    entries: usize,
    source: Source,
) -> Result<(), Trouble> {
    let store = Store::any(map, source);
    // SAFETY: the store is the map's, and any keys can be treated as general ones.
    unsafe {
        map.add_annex(source)?;
        map.edit(|table| {
            table.reserve(store, Sought::<General>::new(map, std::ptr::null()), entries)
        })
    }
}

pub(super) fn clone<'a>(original: &MapObject, source: Source) -> Result<&'a MapObject, Trouble> {
    let kind = original.kind();
    let map = MapObject::new(kind, original.seed, source)?;
    let (store, shape) = (Store::any(map, source), kind.shape);
    // SAFETY: the tables have one shape, and the new one is ours.
    unsafe {
        if original.annex().is_some() {
            map.add_annex(source)?;
        }
        map.edit(|table| table.copy_bytes_from(store, &original.table()))?;
        if let Some(value) = kind.boxed {
            let size = kind.world.heap.layouts().get(value).size();
            for slot in map.table().entries(shape, 0) {
                let copy = source.allocate(value, 1).ok_or(Trouble::NoMemory)?;
                let place = slot.value(shape).cast::<*const u8>();
                copy.as_ptr::<u8>().copy_from_nonoverlapping(place.read(), size);
                kind.world.heap.store(place.as_ptr().cast(), copy.get());
            }
        }
    }
    Ok(map)
}
