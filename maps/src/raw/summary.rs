//! The part of a table that the commonest cases need, for a client that keeps many small ones.

use super::Table;
use super::regions::Regions;
use super::sizing::Plan;
use std::ptr::NonNull;

/// A copy of a few fields of a [`Table`], at the offsets in [`layout`](super::layout).
///
/// A table that has never had more than one bucket can be made again from this alone, except that
/// emptying it then does not end its cursors.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Summary {
    pub(super) len: usize,
    /// The two limits stop at the greatest `u32`, which only sends more writes to the table.
    pub(super) grow_at: u32,
    pub(super) shrink_below: u32,
    pub(super) heads: u32,
    pub(super) mask: u32,
    pub(super) headers: NonNull<u8>,
    pub(super) bodies: NonNull<u8>,
}

impl Summary {
    /// The number of entries.
    #[inline(always)]
    pub fn entries(&self) -> usize {
        self.len
    }
}

impl Table {
    /// Its summary, which holds until the table is next changed.
    #[inline(always)]
    pub fn summary(&self) -> Summary {
        let [headers, bodies, _] = self.regions.starts;
        let short = |limit: usize| limit.try_into().unwrap_or(u32::MAX);
        let (grow_at, shrink_below) = (short(self.plan.grow_at), short(self.plan.shrink_below));
        Summary {
            len: self.len,
            grow_at,
            shrink_below,
            heads: self.heads,
            mask: self.mask,
            headers,
            bodies,
        }
    }

    /// The table as it is now, after any entries were added or removed through `summary`.
    ///
    /// # Safety
    ///
    /// The summary is the latest of `whole`, or else of a table that has never had more than one
    /// bucket. The result shares that table's memory, so once either changes the other is not used.
    #[inline(always)]
    pub unsafe fn from_summary(summary: &Summary, whole: Option<&Self>) -> Self {
        let Summary { len, grow_at, headers, bodies, .. } = *summary;
        match whole {
            Some(whole) => Self { len, ..*whole },
            None => {
                let mut plan = Plan::new();
                plan.grow_at = grow_at as usize;
                let regions = Regions::of_one_bucket(headers, bodies, (grow_at > 0).into());
                Self { regions, len, plan, ..Self::new() }
            }
        }
    }
}
