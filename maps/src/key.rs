//! Rust's `Hash` and `Eq`, as the core's key operations.

use crate::raw::{Fingerprint, GrowError, Keys, Probe, same_bytes};
use std::any::TypeId;
use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash, Hasher};
use std::marker::PhantomData;
use std::ptr::NonNull;

/// Hashes stored keys of type `K`.
pub(crate) struct Hashing<'a, K, S>(&'a S, PhantomData<fn(&K)>);

/// A key to look for among stored keys of type `K`.
pub(crate) struct Sought<'a, K, Q: ?Sized, S>(Hashing<'a, K, S>, &'a Q);

impl<K, S> Copy for Hashing<'_, K, S> {}

impl<K, S> Clone for Hashing<'_, K, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, Q: ?Sized, S> Copy for Sought<'_, K, Q, S> {}

impl<K, Q: ?Sized, S> Clone for Sought<'_, K, Q, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, Q: ?Sized, S> Sought<'_, K, Q, S> {
    /// Whether this is a string that is hashed and compared without a branch on its length.
    #[inline(always)]
    pub fn is_short_string(self) -> bool {
        as_bytes(self.1).is_some_and(|bytes| (4..=16).contains(&bytes.len()))
    }
}

impl<'a, K, S> Hashing<'a, K, S> {
    #[inline(always)]
    pub fn new(hasher: &'a S) -> Self {
        Self(hasher, PhantomData)
    }

    #[inline(always)]
    pub fn seeking<Q: ?Sized>(self, key: &'a Q) -> Sought<'a, K, Q, S> {
        Sought(self, key)
    }
}

impl<K: Hash, S: BuildHasher> Keys for Hashing<'_, K, S> {
    type Error = GrowError;

    #[inline(always)]
    unsafe fn hash(&self, stored: NonNull<u8>) -> Result<u64, GrowError> {
        // SAFETY: the table's keys are of type `K`.
        Ok(self.0.hash_one(unsafe { stored.cast::<K>().as_ref() }))
    }

    #[inline(always)]
    unsafe fn fingerprint(&self, stored: NonNull<u8>) -> Result<u64, GrowError> {
        // SAFETY: the table's keys are of type `K`.
        Ok(fingerprint(unsafe { stored.cast::<K>().as_ref() }))
    }
}

impl<K: Borrow<Q>, Q: Hash + Eq + ?Sized, S: BuildHasher> Probe for Sought<'_, K, Q, S> {
    type Error = GrowError;

    #[inline(always)]
    fn hash(&self) -> Result<u64, GrowError> {
        Ok(self.0.0.hash_one(self.1))
    }

    #[inline(always)]
    fn fingerprint(&self) -> Result<u64, GrowError> {
        Ok(fingerprint(self.1))
    }

    #[inline(always)]
    unsafe fn matches(&self, stored: NonNull<u8>) -> Result<bool, GrowError> {
        // SAFETY: the table's keys are of type `K`.
        let stored: &Q = unsafe { stored.cast::<K>().as_ref() }.borrow();
        Ok(match (as_bytes(self.1), as_bytes(stored)) {
            (Some(sought), Some(stored)) => same_bytes(sought, stored),
            _ => self.1 == stored,
        })
    }
}

#[inline(always)]
fn fingerprint<Q: Hash + ?Sized>(key: &Q) -> u64 {
    let mut hasher = Fingerprint::default();
    key.hash(&mut hasher);
    hasher.finish()
}

/// The bytes of a key of one of std's string types, whose equality is that of their bytes. The
/// compiler settles which type it is.
#[inline(always)]
fn as_bytes<Q: ?Sized>(key: &Q) -> Option<&[u8]> {
    macro_rules! try_types {
        ($($string:ty),*) => {$(
            if typeid::of::<Q>() == TypeId::of::<$string>() {
                // SAFETY: `Q` is this type, but for lifetimes, and the bytes borrow from `key`.
                let string = unsafe { std::mem::transmute_copy::<&Q, &$string>(&key) };
                return Some(AsRef::<[u8]>::as_ref(&string[..]));
            }
        )*};
    }
    try_types!(str, &str, String, Box<str>, std::rc::Rc<str>, std::sync::Arc<str>);
    try_types!([u8], &[u8], Vec<u8>, Box<[u8]>);
    None
}

/// The keys of a table that has never had any, and so need not be hashable.
#[derive(Clone, Copy)]
pub(crate) struct NoKeys;

impl Keys for NoKeys {
    type Error = GrowError;

    unsafe fn hash(&self, _: NonNull<u8>) -> Result<u64, GrowError> {
        unreachable!("a new table has no key to hash")
    }

    unsafe fn fingerprint(&self, _: NonNull<u8>) -> Result<u64, GrowError> {
        unreachable!("a new table has no key to fingerprint")
    }
}
