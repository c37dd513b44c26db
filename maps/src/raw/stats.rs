//! What a table looks like inside.

use super::{SLOTS, Shape, Table, system};

/// A snapshot of a table's size and state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// The number of entries.
    pub len: usize,
    /// Go's `B`: the table has 2^B buckets, or will have when its evacuation is over.
    pub b: u32,
    /// The buckets in use now, not counting overflow buckets.
    pub buckets: usize,
    /// Entries per bucket. The table doubles at 6.5.
    pub load: f64,
    /// The overflow buckets in use.
    pub overflow_buckets: usize,
    /// The growing or shrinking that is under way.
    pub evacuation: Option<Evacuation>,
    /// The memory that the table holds, without what its keys and values own.
    pub bytes: usize,
}

/// A change of size that is under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evacuation {
    /// Whether buckets are splitting, and not merging.
    pub growing: bool,
    /// The splits or merges that are done, in the present doubling or halving.
    pub done: usize,
    /// The splits or merges that it takes in all.
    pub total: usize,
}

impl Table {
    /// A snapshot. Its bytes are counted as [`system`] would allocate them.
    pub fn stats(&self, shape: Shape) -> Stats {
        let (goal, heads) = (self.plan.goal() as usize, self.heads as usize);
        let evacuation = (goal != heads).then(|| {
            let growing = goal > heads;
            let total = 1 << (heads - usize::from(!growing)).ilog2();
            let done = if growing { heads - total } else { 2 * total - heads };
            Evacuation { growing, done, total }
        });
        Stats {
            len: self.len,
            b: goal.ilog2(),
            buckets: heads.min(self.room() as usize),
            load: self.len as f64 / heads as f64,
            overflow_buckets: self.overflows as usize,
            evacuation,
            bytes: self.blocks(shape).map(|(_, layout)| system::footprint(layout)).sum(),
        }
    }

    /// For each bucket in use, its tags and then those of its overflow buckets. Zero is a vacant slot.
    ///
    /// # Safety
    ///
    /// See the [module](super#safety).
    pub unsafe fn tags(&self, shape: Shape) -> impl Iterator<Item = Vec<[u8; SLOTS]>> {
        // SAFETY: the heads are in use, and the table is borrowed.
        (0..self.heads.min(self.room())).map(move |index| unsafe {
            let chain = self.chain(shape, self.regions.head(shape, index));
            chain.map(|bucket| bucket.tags().0.to_le_bytes()).collect()
        })
    }
}
