//! Finalizers and cleanups, as in Go.
//!
//! What an object with a finalizer points to is always marked, but the object is not. So if `a`
//! points to `b`, the finalizer of `a` runs a collection before that of `b`, and an object that can
//! reach itself is never finalized. A cleanup does not get its object, and has no such rules.

use super::{Heap, HeapAddr, Marker};
use std::collections::{BTreeMap, VecDeque};

/// A finalizer or cleanup whose object has died.
#[derive(Debug, PartialEq, Eq)]
pub struct Finalizer {
    /// The object, alive again. A cleanup has none.
    pub object: Option<HeapAddr>,
    /// The words that were registered.
    pub payload: Box<[usize]>,
}

/// Names a cleanup, so that it can be cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct CleanupId(pub u64);

#[derive(Default)]
pub(super) struct Finalizers {
    finalizers: BTreeMap<HeapAddr, Box<[usize]>>,
    cleanups: BTreeMap<CleanupId, (HeapAddr, Box<[usize]>)>,
    cleanups_added: u64,
    ready: VecDeque<Finalizer>,
}

impl Finalizers {
    pub fn objects(&self) -> impl Iterator<Item = HeapAddr> {
        self.finalizers.keys().copied()
    }

    pub fn scan(&self, marker: &mut Marker) {
        let payloads = (self.finalizers.values())
            .chain(self.cleanups.values().map(|(_, payload)| payload))
            .chain(self.ready.iter().map(|ready| &ready.payload));
        payloads.flatten().for_each(|&word| marker.mark_conservative(word));
        // SAFETY: registered and queued objects are never freed.
        unsafe {
            self.finalizers.keys().for_each(|&object| marker.mark_referents(object));
            self.ready.iter().filter_map(|ready| ready.object).for_each(|at| marker.mark(at.0));
        }
    }

    /// Once marking has run dry: queues the finalizers of unmarked objects and marks those, then
    /// queues the cleanups of objects that are still unmarked.
    pub fn queue_dead(&mut self, marker: &mut Marker) {
        let dead = self.finalizers.extract_if(.., |&object, _| !marker.is_marked(object));
        for (object, payload) in dead.collect::<Vec<_>>() {
            // SAFETY: it has not been swept, and what it points to is marked.
            unsafe { marker.mark(object.0) };
            self.ready.push_back(Finalizer { object: Some(object), payload });
        }
        let dead = self.cleanups.extract_if(.., |_, (object, _)| !marker.is_marked(*object));
        self.ready.extend(dead.map(|(_, (_, payload))| Finalizer { object: None, payload }));
    }
}

impl Heap {
    /// Asks for `object` to be kept and queued, once, when it is found dead. Any word of `payload`
    /// that points into an object keeps that alive. False, with no effect, if it has a finalizer.
    ///
    /// # Safety
    /// The calling thread must have entered, and `object` must be fit for [`Marker::mark`].
    pub unsafe fn set_finalizer(&self, object: HeapAddr, payload: &[usize]) -> bool {
        let finalizers = &mut self.shared.finalizers.lock().finalizers;
        !finalizers.contains_key(&object) && finalizers.insert(object, payload.into()).is_none()
    }

    /// Removes the finalizer of `object`, and says whether it had one.
    pub fn clear_finalizer(&self, object: HeapAddr) -> bool {
        self.shared.finalizers.lock().finalizers.remove(&object).is_some()
    }

    /// Asks for `payload` to be queued when `object` is freed. An object may have many cleanups.
    ///
    /// # Safety
    /// As for [`set_finalizer`](Self::set_finalizer).
    pub unsafe fn add_cleanup(&self, object: HeapAddr, payload: &[usize]) -> CleanupId {
        let mut finalizers = self.shared.finalizers.lock();
        finalizers.cleanups_added += 1;
        let id = CleanupId(finalizers.cleanups_added);
        finalizers.cleanups.insert(id, (object, payload.into()));
        id
    }

    /// Cancels a cleanup, unless it has been queued, and says whether it did.
    pub fn cancel_cleanup(&self, id: CleanupId) -> bool {
        self.shared.finalizers.lock().cleanups.remove(&id).is_some()
    }

    /// Whether [`take_finalizer`](Self::take_finalizer) has something to give.
    pub fn has_finalizers_ready(&self) -> bool {
        !self.shared.finalizers.lock().ready.is_empty()
    }

    /// The finalizer or cleanup that has been queued longest. It then stops being a root, so take
    /// it on a thread that has entered, and put its words where the host's scan will find them.
    pub fn take_finalizer(&self) -> Option<Finalizer> {
        self.shared.finalizers.lock().ready.pop_front()
    }
}
