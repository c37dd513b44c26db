//! Addresses that code outside the heap keeps alive.

use super::{HeapAddr, Marker, TraceFn};
use parking_lot::Mutex;
use slab::Slab;
use std::fmt;
use std::sync::Arc;

/// Roots share this and not the heap, so that one stored in an object makes no cycle of `Arc`s.
#[derive(Clone, Default)]
pub(super) struct Roots(Arc<Mutex<Slab<(HeapAddr, TraceFn)>>>);

impl Roots {
    pub fn insert(&self, address: HeapAddr, trace: TraceFn) -> Root {
        Root { key: self.0.lock().insert((address, trace)), address, roots: self.clone() }
    }

    #[inline]
    pub fn contains(&self, root: &Root) -> bool {
        Arc::ptr_eq(&self.0, &root.roots.0)
    }

    pub fn scan(&self, marker: &mut Marker) {
        let mut roots = self.0.lock();
        if roots.len() < roots.capacity() / 8 && roots.capacity() > 1024 {
            roots.shrink_to_fit();
        }
        // SAFETY: whoever made the root vouched for this call.
        roots.iter().for_each(|(_, (address, trace))| unsafe { trace(address.as_ptr(), marker) });
    }
}

/// Keeps an object alive for as long as it and the heap exist. Any thread may clone or drop it.
pub struct Root {
    roots: Roots,
    key: usize,
    address: HeapAddr,
}

impl Root {
    /// The address that was rooted.
    #[inline]
    pub fn address(&self) -> HeapAddr {
        self.address
    }
}

impl Clone for Root {
    fn clone(&self) -> Self {
        let (address, trace) = self.roots.0.lock()[self.key];
        self.roots.insert(address, trace)
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        self.roots.0.lock().remove(self.key);
    }
}

impl fmt::Debug for Root {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Root").field(&self.address).finish()
    }
}
