//! Equality and hashing of values, by interpreting their [`KeyType`].
//!
//! A hash mixes in the parts in order. A code generator repeats that for the simpler ones.
//!
//! Every `unsafe fn` here needs a true descriptor, and addresses of values of its type.

use std::hash::BuildHasher;
use std::num::NonZero;

use gort_maps::RandomState;
use gort_maps::raw::{Mixer, same_bytes};

use super::{Words, pointer};
use crate::Fault;
use crate::compiled::abi::maps::LARGEST_IN_WORDS;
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

/// Where a walk of nested values has got to, and what it has put off.
struct Walk<T> {
    depth: u32,
    later: Vec<(*const KeyType, T)>,
}

impl<T> Walk<T> {
    /// Visits a nested value, and gives `assumed` for one that is put off. The outermost visit takes
    /// those up, and adds their results by `join`.
    #[inline(always)]
    fn visit<R: Copy>(
        walk: Option<&mut Self>,
        (key, value): (*const KeyType, T),
        (assumed, join): (R, impl Fn(R, R) -> R),
        visit: impl Fn(*const KeyType, T, &mut Self) -> Result<R, Incomparable>,
    ) -> Result<R, Incomparable> {
        let Some(walk) = walk else {
            let walk = &mut Self { depth: 0, later: Vec::new() };
            let mut result = visit(key, value, walk)?;
            while let Some((key, value)) = walk.later.pop() {
                result = join(result, visit(key, value, walk)?);
            }
            return Ok(result);
        };
        if walk.depth == MAX_DEPTH {
            walk.later.push((key, value));
            return Ok(assumed);
        }
        walk.depth += 1;
        let result = visit(key, value, walk);
        walk.depth -= 1;
        result
    }
}

/// The one part of a type that is just bytes or a string, as most values in interfaces are.
#[inline(always)]
unsafe fn simple<'a>(key: *const KeyType, value: *const u8) -> Option<&'a [u8]> {
    // SAFETY: the part is what its descriptor says.
    unsafe {
        match KeyType::parts(key) {
            [part @ KeyPart { kind: PartKind::String, .. }] => Some(string(value.add(part.offset))),
            [part @ KeyPart { kind: PartKind::Bytes, .. }] => {
                Some(std::slice::from_raw_parts(value.add(part.offset), part.size))
            }
            _ => None,
        }
    }
}

/// Mixes in plain bytes: a few as words, of which the last is filled up with zeros.
#[inline(always)]
pub(super) fn mix_plain(mut mixer: Mixer, bytes: &[u8]) -> Mixer {
    if bytes.len() > LARGEST_IN_WORDS {
        return mixer.bytes(bytes);
    }
    let (words, rest) = bytes.as_chunks();
    for &word in words {
        mixer = mixer.word(u64::from_le_bytes(word));
    }
    let (first, rest) = match rest.split_first_chunk() {
        Some((&half, rest)) => (Some(u32::from_le_bytes(half)), rest),
        None if rest.is_empty() => return mixer,
        None => (None, rest),
    };
    let last = match *rest {
        [] => 0,
        [a] => u64::from(a),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a, b, c, ..] => u32::from_le_bytes([a, b, c, 0]).into(),
    };
    mixer.word(first.map_or(last, |first| u64::from(first) | last << u32::BITS))
}

#[inline(always)]
pub(super) unsafe fn hash(
    key: *const KeyType,
    value: *const u8,
    seed: u64,
) -> Result<u64, Incomparable> {
    // SAFETY: the caller's duty is the same.
    unsafe { hash_parts(key, value, seed, None) }
}

#[inline(never)]
unsafe fn hash_nested(
    value: (*const KeyType, *const u8),
    seed: u64,
    walk: Option<&mut Walk<*const u8>>,
) -> Result<u64, Incomparable> {
    let join = |first: u64, second| Mixer::new(seed).word(first).word(second).finish();
    // SAFETY: the caller's promise covers what a value leads to.
    Walk::visit(walk, value, (0, join), |key, at, walk| unsafe {
        hash_parts(key, at, seed, Some(walk))
    })
}

#[inline(always)]
unsafe fn hash_parts(
    key: *const KeyType,
    value: *const u8,
    seed: u64,
    mut walk: Option<&mut Walk<*const u8>>,
) -> Result<u64, Incomparable> {
    // Adding zero makes one of the two zeros. NaNs would all share a bucket, so they are scattered.
    let bits =
        |float: f64| if float.is_nan() { fastrand::u64(..) } else { (float + 0.0).to_bits() };
    let mut mixer = Mixer::new(seed);
    // SAFETY: each part is what its descriptor says.
    unsafe {
        for part in KeyType::parts(key) {
            let at = value.add(part.offset);
            mixer = match part.kind {
                PartKind::Bytes => mix_plain(mixer, std::slice::from_raw_parts(at, part.size)),
                PartKind::String => mixer.bytes(string(at)),
                PartKind::F32 => mixer.word(bits(at.cast::<f32>().read().into())),
                PartKind::F64 => mixer.word(bits(at.cast::<f64>().read())),
                PartKind::Interface => {
                    let mixer = mixer.word(at.cast::<u64>().read());
                    match dynamic(part, at)?.map(|inner| (inner, simple(inner.0, inner.1))) {
                        Some(((key, _), Some(_))) if (*key).is_direct != 0 => {
                            mixer.word(at.cast::<u64>().add(1).read())
                        }
                        Some((_, Some(bytes))) => mixer.bytes(bytes),
                        Some((inner, _)) => {
                            mixer.word(hash_nested(inner, seed, walk.as_deref_mut())?)
                        }
                        None => mixer,
                    }
                }
                PartKind::Array => {
                    for element in (0..part.len).map(|index| at.add(index * part.size)) {
                        let hash = hash_nested((part.element, element), seed, walk.as_deref_mut())?;
                        mixer = mixer.word(hash);
                    }
                    mixer
                }
            };
        }
    }
    Ok(mixer.finish())
}

#[inline(always)]
pub(super) unsafe fn equal(
    key: *const KeyType,
    [a, b]: [*const u8; 2],
) -> Result<bool, Incomparable> {
    // SAFETY: the caller's duty is the same.
    unsafe { compare_parts(key, (a, b), None) }
}

type Pair = (*const u8, *const u8);

#[inline(never)]
unsafe fn compare_nested(
    values: (*const KeyType, Pair),
    walk: Option<&mut Walk<Pair>>,
) -> Result<bool, Incomparable> {
    let join = |first, second| first && second;
    // SAFETY: the caller's promise covers what the values lead to.
    Walk::visit(walk, values, (true, join), |key, pair, walk| unsafe {
        compare_parts(key, pair, Some(walk))
    })
}

#[inline(always)]
unsafe fn compare_parts(
    key: *const KeyType,
    values: Pair,
    mut walk: Option<&mut Walk<Pair>>,
) -> Result<bool, Incomparable> {
    // SAFETY: each part is what its descriptor says.
    unsafe {
        for part in KeyType::parts(key) {
            let (a, b) = (values.0.add(part.offset), values.1.add(part.offset));
            let bytes = |at| std::slice::from_raw_parts(at, part.size);
            let same = match part.kind {
                PartKind::Bytes => same_bytes(bytes(a), bytes(b)),
                PartKind::F32 => a.cast::<f32>().read() == b.cast::<f32>().read(),
                PartKind::F64 => a.cast::<f64>().read() == b.cast::<f64>().read(),
                PartKind::String => identical_or_same(string(a), string(b)),
                PartKind::Interface if a.cast::<usize>().read() != b.cast::<usize>().read() => {
                    false
                }
                PartKind::Interface => match dynamic(part, a)?.zip(dynamic(part, b)?) {
                    Some(((key, a), (_, b))) => match simple(key, a).zip(simple(key, b)) {
                        Some((a, b)) => identical_or_same(a, b),
                        None => compare_nested((key, (a, b)), walk.as_deref_mut())?,
                    },
                    None => true,
                },
                PartKind::Array => {
                    for offset in (0..part.len).map(|index| index * part.size) {
                        let pair = (a.add(offset), b.add(offset));
                        if !compare_nested((part.element, pair), walk.as_deref_mut())? {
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

/// `a == b`, without reading them if they are one string.
#[inline(always)]
pub(super) fn identical_or_same(a: &[u8], b: &[u8]) -> bool {
    std::ptr::eq(a, b) || same_bytes(a, b)
}

pub(super) unsafe fn values_equal(_: &mut Processor, [key, a, b, ..]: Words) -> Step {
    // SAFETY: the arguments are those.
    let same = unsafe { equal(pointer(key), [pointer(a), pointer(b)]) };
    Ok(same.map_err(|Incomparable(word)| Fault::Incomparable { type_word: word.get() })?.into())
}

pub(super) unsafe fn hash_value(_: &mut Processor, [key, value, seed, ..]: Words) -> Step {
    let seed = RandomState::with_seed(seed).hash_one(());
    // SAFETY: the arguments are those.
    let hash = unsafe { hash(pointer(key), pointer(value), seed) };
    Ok(hash.map_err(|Incomparable(word)| Fault::Unhashable { type_word: word.get() })?)
}
