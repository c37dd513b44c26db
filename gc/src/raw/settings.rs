//! What can be chosen about a heap.

use std::num::NonZero;
use std::thread;

/// How a heap is sized, paced and debugged. Sizes are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The address range to reserve, which bounds the heap. It costs no memory. Default: 64 GiB.
    pub reserve: usize,
    /// Go's `GOGC`: by how many percent the heap may outgrow what was live at the last collection.
    /// With `None`, only the limits cause collections. Default: 100.
    pub gc_percent: Option<u32>,
    /// The least goal at a `gc_percent` of 100; it scales with the percentage. Default: 16 MiB.
    pub min_heap: usize,
    /// Go's `GOMEMLIMIT`: collect more often, and keep less free memory, to stay under this.
    pub soft_limit: Option<usize>,
    /// Refuse memory past this. It counts spans, their side tables and all charges.
    pub hard_limit: Option<usize>,
    /// The most threads that mark at once, or 0, the default, for one on each processor.
    pub markers: usize,
    /// Ask for a collection at every Nth allocation, and poison what is freed.
    pub stress: Option<NonZero<usize>>,
    /// Print a line on standard error for each collection.
    pub trace: bool,
    /// Put the heap at the same address in every process, unless another heap is there.
    pub repeatable_addresses: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            reserve: 64 << 30,
            gc_percent: Some(100),
            min_heap: 16 << 20,
            soft_limit: None,
            hard_limit: None,
            markers: 0,
            stress: None,
            trace: false,
            repeatable_addresses: false,
        }
    }
}

impl Settings {
    /// Counting processors reads files, so it waits until a heap is large enough to need them.
    pub(super) fn count_markers(&self) -> usize {
        match self.markers {
            0 => thread::available_parallelism().map_or(1, NonZero::get),
            markers => markers,
        }
    }
}
