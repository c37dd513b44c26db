//! Equality and hashing of values, by interpreting their [`KeyType`].
//!
//! Every `unsafe fn` here needs a true descriptor, and addresses of values of its type.

use std::hash::{BuildHasher, Hasher};
use std::num::NonZero;

use gort_maps::raw::same_bytes;
use gort_maps::{DefaultHasher, RandomState};

use super::{Words, pointer};
use crate::Fault;
use crate::compiled::abi::{KeyPart, KeyType, PartKind};
use crate::compiled::processor::{Processor, Step};

/// Interfaces may nest without limit. What lies deeper than this is put off, to bound the recursion.
const MAX_DEPTH: u32 = 64;

/// The type word of a dynamic value that cannot be compared.
#[derive(Clone, Copy)]
pub(super) struct Incomparable(pub NonZero<usize>);

/// The bytes of the string whose two words are at `at`.
#[inline(always)]
pub(super) unsafe fn string<'a>(at: *const u8) -> &'a [u8] {
    // SAFETY: a string has that many bytes, and only an empty one may have a null pointer.
    unsafe {
        let start = std::ptr::NonNull::new(at.cast::<*mut u8>().read());
        let start = start.unwrap_or(std::ptr::NonNull::dangling());
        std::slice::from_raw_parts(start.as_ptr(), at.cast::<usize>().add(1).read())
    }
}

/// The descriptor of what the interface at `at` holds, and its address, unless it is nil.
#[inline(always)]
unsafe fn dynamic(
    part: &KeyPart,
    at: *const u8,
) -> Result<Option<(*const KeyType, *const u8)>, Incomparable> {
    // SAFETY: an interface is two words, and its type has a descriptor's address at that offset.
    unsafe {
        let Some(type_word) = NonZero::new(at.cast::<usize>().read()) else { return Ok(None) };
        let key = pointer::<*const KeyType>((type_word.get() + part.size) as u64).read();
        let data = at.cast::<*const u8>().add(1);
        match key.as_ref().ok_or(Incomparable(type_word))?.is_direct {
            0 => Ok(Some((key, data.read()))),
            _ => Ok(Some((key, data.cast()))),
        }
    }
}

#[inline]
pub(super) unsafe fn hash(
    key: *const KeyType,
    value: *const u8,
    seed: &RandomState,
) -> Result<u64, Incomparable> {
    let (mut hasher, mut later) = (seed.build_hasher(), Vec::new());
    let mut next = Some((key, value));
    while let Some((key, value)) = next {
        // SAFETY: the caller's promise, which covers what the value leads to.
        unsafe { feed(key, value, &mut hasher, 0, &mut later) }?;
        next = later.pop();
    }
    Ok(hasher.finish())
}

unsafe fn feed(
    key: *const KeyType,
    value: *const u8,
    hasher: &mut DefaultHasher,
    depth: u32,
    later: &mut Vec<(*const KeyType, *const u8)>,
) -> Result<(), Incomparable> {
    // Adding zero makes one of the two zeros. NaNs would all share a bucket, so they are scattered.
    let bits =
        |float: f64| if float.is_nan() { fastrand::u64(..) } else { (float + 0.0).to_bits() };
    // SAFETY: each part is what its descriptor says.
    unsafe {
        for part in KeyType::parts(key) {
            let at = value.add(part.offset);
            match part.kind {
                PartKind::Bytes => hasher.write(std::slice::from_raw_parts(at, part.size)),
                PartKind::F32 => hasher.write(&bits(at.cast::<f32>().read().into()).to_ne_bytes()),
                PartKind::F64 => hasher.write(&bits(at.cast::<f64>().read()).to_ne_bytes()),
                PartKind::String => hasher.write(string(at)),
                PartKind::Interface => {
                    hasher.write(&at.cast::<[u8; 8]>().read());
                    match dynamic(part, at)? {
                        Some(inner) if depth == MAX_DEPTH => later.push(inner),
                        Some((key, value)) => feed(key, value, hasher, depth + 1, later)?,
                        None => {}
                    }
                }
                PartKind::Array => {
                    for index in 0..part.len {
                        feed(part.element, at.add(index * part.size), hasher, depth, later)?;
                    }
                }
            }
        }
    }
    Ok(())
}

#[inline]
pub(super) unsafe fn equal(
    key: *const KeyType,
    values: [*const u8; 2],
) -> Result<bool, Incomparable> {
    let (mut next, mut later) = (Some((key, values)), Vec::new());
    while let Some((key, values)) = next {
        // SAFETY: the caller's promise, which covers what the values lead to.
        if !unsafe { compare(key, values, 0, &mut later) }? {
            return Ok(false);
        }
        next = later.pop();
    }
    Ok(true)
}

unsafe fn compare(
    key: *const KeyType,
    values: [*const u8; 2],
    depth: u32,
    later: &mut Vec<(*const KeyType, [*const u8; 2])>,
) -> Result<bool, Incomparable> {
    // SAFETY: each part is what its descriptor says.
    unsafe {
        for part in KeyType::parts(key) {
            let [a, b] = values.map(|value| value.add(part.offset));
            let bytes = |at| std::slice::from_raw_parts(at, part.size);
            let same = match part.kind {
                PartKind::Bytes => same_bytes(bytes(a), bytes(b)),
                PartKind::F32 => a.cast::<f32>().read() == b.cast::<f32>().read(),
                PartKind::F64 => a.cast::<f64>().read() == b.cast::<f64>().read(),
                PartKind::String => same_bytes(string(a), string(b)),
                PartKind::Interface if a.cast::<usize>().read() != b.cast::<usize>().read() => {
                    false
                }
                PartKind::Interface => match dynamic(part, a)?.zip(dynamic(part, b)?) {
                    Some(((key, a), (_, b))) if depth == MAX_DEPTH => {
                        later.push((key, [a, b]));
                        true
                    }
                    Some(((key, a), (_, b))) => compare(key, [a, b], depth + 1, later)?,
                    None => true,
                },
                PartKind::Array => {
                    for offset in (0..part.len).map(|index| index * part.size) {
                        if !compare(part.element, [a.add(offset), b.add(offset)], depth, later)? {
                            return Ok(false);
                        }
                    }
                    true
                }
            };
            if !same {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

pub(super) unsafe fn values_equal(_: &mut Processor, [key, a, b, ..]: Words) -> Step {
    // SAFETY: the arguments are those.
    let same = unsafe { equal(pointer(key), [pointer(a), pointer(b)]) };
    Ok(same.map_err(|Incomparable(word)| Fault::Incomparable { type_word: word.get() })?.into())
}

pub(super) unsafe fn hash_value(_: &mut Processor, [key, value, seed, ..]: Words) -> Step {
    // SAFETY: the arguments are those.
    let hash = unsafe { hash(pointer(key), pointer(value), &RandomState::with_seed(seed)) };
    Ok(hash.map_err(|Incomparable(word)| Fault::Unhashable { type_word: word.get() })?)
}
