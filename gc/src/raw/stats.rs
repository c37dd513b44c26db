//! What a heap holds and has done.

use super::{External, Heap};
use std::time::Duration;

/// A heap's statistics. Sizes are in bytes, and count whole slots.
///
/// Slots count as allocated from when a cursor is given them, a few KiB at a time. Collections and
/// [`Mutator::flush`](super::Mutator::flush) take the unused ones off again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Collections so far.
    pub collections: u64,
    /// What the last collection found live. Parallel markers may count a few objects twice.
    pub live_bytes: usize,
    /// The number of those objects.
    pub live_objects: usize,
    /// `live_bytes` and all that has been allocated since: Go's `HeapAlloc`.
    pub heap_bytes: usize,
    /// The number of those objects.
    pub heap_objects: usize,
    /// All that has ever been allocated: Go's `TotalAlloc`.
    pub total_bytes: usize,
    /// The number of those objects: Go's `Mallocs`.
    pub total_objects: usize,
    /// The sum of `heap_bytes` and the charges at which the next collection is due.
    pub goal_bytes: usize,
    /// Spans in use, and their side tables. With the charges, this is what the hard limit bounds.
    pub span_bytes: usize,
    /// `span_bytes`, and the free memory that has not been returned to the system.
    pub resident_bytes: usize,
    /// Charged as [`External::Stacks`].
    pub stack_bytes: usize,
    /// Charged as [`External::Maps`].
    pub map_bytes: usize,
    /// Ever charged as [`External::Maps`].
    pub total_map_bytes: usize,
    /// Charged as [`External::Other`].
    pub other_bytes: usize,
    /// The last pause, from the request to stop until the world ran again.
    pub last_pause: Duration,
    /// The longest pause.
    pub longest_pause: Duration,
    /// All pauses together.
    pub total_pause: Duration,
}

impl Heap {
    /// The statistics, as of now.
    pub fn stats(&self) -> Stats {
        let shared = &*self.shared;
        let (span_bytes, resident_bytes) = {
            let space = shared.space.lock();
            (space.footprint(), space.resident())
        };
        let last = shared.history.lock();
        let total = shared.caches.lock().allocated();
        Stats {
            heap_bytes: last.live_bytes + total.bytes - last.total_bytes,
            heap_objects: last.live_objects + total.objects - last.total_objects,
            total_bytes: total.bytes,
            total_objects: total.objects,
            goal_bytes: shared.pacer.goal(),
            span_bytes,
            resident_bytes,
            stack_bytes: shared.pacer.external(External::Stacks),
            map_bytes: shared.pacer.external(External::Maps),
            total_map_bytes: shared.pacer.map_total(),
            other_bytes: shared.pacer.external(External::Other),
            ..*last
        }
    }
}
