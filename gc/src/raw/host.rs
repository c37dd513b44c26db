//! What the collector asks of the runtime that owns a heap.

use super::{Marker, Marks};

/// The owner of a heap's other roots. A collection calls these in the order given here.
///
/// From `before_marking` to `after_marking` the world is stopped. Those hooks may charge, refund
/// and read statistics, but must not enter, allocate or collect. If one of them, or `interrupt`,
/// unwinds, the process aborts.
pub trait Host: Send + Sync {
    /// A stop has been requested: make the running mutators reach a safepoint soon. It is not
    /// called if the collecting mutator is the only one that has entered.
    fn interrupt(&self) {}

    /// Called once, before any call of `scan_roots`.
    fn before_marking(&self) {}

    /// Marks roots. It is called on each thread that marks, at once or late, so it should take its
    /// work piece by piece from a shared counter.
    fn scan_roots(&self, marker: &mut Marker);

    /// Marks roots that count only if some object [is marked](Marker::is_marked), and says whether
    /// there were any. It is called on one thread whenever marking runs dry, until it says no.
    fn scan_dependent_roots(&self, _marker: &mut Marker) -> bool {
        false
    }

    /// Called once, when it is settled what lives.
    fn after_marking(&self, _marks: &Marks) {}

    /// How much of its charges held nothing at this marking, such as the unused ends of stacks. That
    /// costs a collection no time, so it does not put the next one off.
    fn idle_bytes(&self) -> usize {
        0
    }

    /// Called once the world runs again, on the thread that collected, which has entered.
    fn after_collection(&self) {}

    /// Not part of a collection: the heap is growing, and a thread with nothing else to do could
    /// call [`Heap::prepare_memory`](super::Heap::prepare_memory). This is called while allocating,
    /// and not again until that has said no.
    fn wants_memory_prepared(&self) {}
}
