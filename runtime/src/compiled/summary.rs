//! An instance's statistics, for people.

use std::fmt;

use super::heap::prepare_to_block;
use super::{Instance, Stats};
use crate::Error;

impl Instance {
    /// Its statistics, with the goroutines stopped for a moment so that every worker has added its
    /// part. It works on an instance that has ended too.
    pub fn exact_stats(&self) -> Result<Stats, Error> {
        prepare_to_block()?;
        let heap = self.world.heap.mutator()?.exact_stats();
        Ok(Stats { heap, ..self.stats() })
    }
}

struct Bytes(usize);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let power = (self.0.max(1).ilog2() / 10).min(3);
        let unit = ["B", "KiB", "MiB", "GiB"][power as usize];
        write!(
            f,
            "{:.*} {unit}",
            usize::from(power > 0),
            self.0 as f64 / f64::from(1 << (10 * power))
        )
    }
}

/// A line for each figure.
impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { stacks, heap, .. } = self;
        let mut line = |name: &str, value: fmt::Arguments| writeln!(f, "{name:15} {value}");
        line("stack copies:", format_args!("{}", stacks.copies))?;
        line("stack splits:", format_args!("{}", stacks.segments))?;
        line("stack shrinks:", format_args!("{}", stacks.shrinks))?;
        line("collections:", format_args!("{}", heap.collections))?;
        let (total, longest) = (heap.total_pause, heap.longest_pause);
        line("pauses:", format_args!("{total:.2?} in all, {longest:.2?} the longest"))?;
        let (allocated, objects) =
            (Bytes(heap.total_bytes + heap.total_map_bytes), heap.total_objects);
        line("heap allocated:", format_args!("{allocated} in {objects} objects"))?;
        let now = heap.heap_bytes + heap.map_bytes;
        line("heap peak:", format_args!("{}", Bytes(self.peak_bytes.max(now))))?;
        line("heap in use:", format_args!("{}", Bytes(now)))
    }
}
