//! Where keys and values lie in a bucket.

use super::bucket::{Header, SLOTS};
use std::alloc::Layout;

/// The layout of a table's buckets, worked out once for a key type and a value type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub(super) key_size: usize,
    pub(super) value_size: usize,
    /// Eight keys, then eight values.
    pub(super) body: Layout,
    pub(super) values_offset: usize,
    /// A header, then a body.
    pub(super) overflow: Layout,
    pub(super) overflow_body_offset: usize,
}

impl Shape {
    /// The bytes from the keys of one head to those of the next.
    #[inline(always)]
    pub const fn body_size(self) -> usize {
        self.body.size()
    }

    /// The size of the block of a table that is one bucket.
    #[inline(always)]
    pub const fn bucket_size(self) -> usize {
        self.overflow.size()
    }

    /// The shape for these keys and values, or `None` if one bucket would be too large to address.
    pub const fn new(key: Layout, value: Layout) -> Option<Self> {
        let (Ok((keys, key_size)), Ok((values, value_size))) =
            (key.pad_to_align().repeat(SLOTS), value.pad_to_align().repeat(SLOTS))
        else {
            return None;
        };
        let Ok((body, values_offset)) = keys.extend(values) else { return None };
        let body = body.pad_to_align();
        let Ok((overflow, overflow_body_offset)) = Layout::new::<Header>().extend(body) else {
            return None;
        };
        let overflow = overflow.pad_to_align();
        Some(Self { key_size, value_size, body, values_offset, overflow, overflow_body_offset })
    }
}
