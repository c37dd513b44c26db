//! A table's three blocks of memory. They are separate so that each can be resized in place.

use super::bucket::{Bucket, Header, Link};
use super::{GrowError, Shape, Storage};
use std::alloc::Layout;
use std::ops::Range;
use std::ptr::NonNull;

/// The most buckets in a region. A [`Link`] can name them all.
pub(super) const MAX_BUCKETS: u32 = 1 << 30;

/// The head of every table that has no memory yet. It is never written.
static NO_ENTRIES: Header = Header::EMPTY;

#[derive(Clone, Copy)]
pub(super) enum Region {
    Headers,
    Bodies,
    Overflow,
}

impl Region {
    pub const ALL: [Self; 3] = [Self::Headers, Self::Bodies, Self::Overflow];

    #[inline]
    fn layout(self, shape: Shape, buckets: u32) -> Option<Layout> {
        let one = match self {
            Self::Headers => Layout::new::<Header>(),
            Self::Bodies => shape.body,
            Self::Overflow => shape.overflow,
        };
        one.repeat_packed(buckets as usize).ok().filter(|_| buckets <= MAX_BUCKETS)
    }

    /// A block for this many buckets, which is no block at all if they take no room.
    #[inline(always)]
    fn allocate(self, storage: impl Storage, buckets: u32) -> Result<NonNull<u8>, GrowError> {
        let layout = self.layout(storage.shape(), buckets).ok_or(GrowError::TooLarge)?;
        if layout.size() == 0 {
            return Ok(layout.dangling_ptr());
        }
        storage.allocate(layout).ok_or(GrowError::OutOfMemory(layout))
    }
}

/// A region with room for no buckets owns nothing, wherever it points. A one-bucket table uses
/// that to need one allocation: its head borrows the first overflow bucket.
#[derive(Clone, Copy, Debug)]
pub(super) struct Regions {
    pub starts: [NonNull<u8>; 3],
    room: [u32; 3],
}

impl Regions {
    pub const fn new() -> Self {
        let header = NonNull::from_ref(&NO_ENTRIES).cast();
        Self { starts: [header, NonNull::dangling(), NonNull::dangling()], room: [0; 3] }
    }

    /// How many buckets `region` has room for.
    #[inline(always)]
    pub fn room(&self, region: Region) -> u32 {
        self.room[region as usize]
    }

    /// The head `index`, which must be within the table.
    #[inline(always)]
    pub unsafe fn head(&self, shape: Shape, index: u32) -> Bucket {
        let [headers, bodies, _] = self.starts;
        let index = index as usize;
        // SAFETY: both regions reach to `index`.
        unsafe {
            Bucket {
                header: headers.cast().add(index),
                body: bodies.add(index * shape.body.size()),
            }
        }
    }

    /// The overflow bucket `link`, for which there must be room.
    #[inline(always)]
    pub unsafe fn overflow(&self, shape: Shape, link: Link) -> Bucket {
        let offset = (link.0 as usize - 1) * shape.overflow.size();
        // SAFETY: the region reaches to `link`.
        unsafe {
            let start = self.starts[Region::Overflow as usize].add(offset);
            Bucket { header: start.cast(), body: start.add(shape.overflow_body_offset) }
        }
    }

    /// The number of a head of this table.
    #[inline(always)]
    pub fn index_of(&self, head: Bucket) -> u32 {
        let offset = head.header.addr().get() - self.starts[Region::Headers as usize].addr().get();
        (offset / size_of::<Header>()) as u32
    }

    /// Whether `bucket` is among the first `heads` heads.
    #[inline]
    pub fn is_head(&self, bucket: Bucket, heads: u32) -> bool {
        let first = self.starts[Region::Headers as usize].addr().get();
        bucket.header.addr().get().wrapping_sub(first) < heads as usize * size_of::<Header>()
    }

    /// Memory for this many heads and overflow buckets, none of them initialised.
    #[inline(always)]
    pub fn with_room(storage: impl Storage, heads: u32, overflows: u32) -> Result<Self, GrowError> {
        let mut regions = Self::new();
        for (region, buckets) in
            [(Region::Bodies, heads), (Region::Headers, heads), (Region::Overflow, overflows)]
        {
            // SAFETY: all that the regions own comes from `storage`.
            let start = region
                .allocate(storage, buckets)
                .inspect_err(|_| unsafe { regions.release(storage) })?;
            (regions.starts[region as usize], regions.room[region as usize]) = (start, buckets);
        }
        Ok(regions)
    }

    /// The memory of a one-bucket table. The bucket is empty.
    #[inline(always)]
    pub fn single(storage: impl Storage) -> Result<Self, GrowError> {
        let shape = storage.shape();
        let start =
            storage.allocate(shape.overflow).ok_or(GrowError::OutOfMemory(shape.overflow))?;
        // SAFETY: the block is a header followed by a body.
        let body = unsafe {
            start.cast().write(Header::EMPTY);
            start.add(shape.overflow_body_offset)
        };
        Ok(Self::of_one_bucket(start, body, 1))
    }

    /// Those of a table whose head borrows its overflow region, which has `room` for one or none.
    #[inline(always)]
    pub fn of_one_bucket(header: NonNull<u8>, body: NonNull<u8>, room: u32) -> Self {
        Self { starts: [header, body, header], room: [0, 0, room] }
    }

    /// The block that `region` owns.
    #[inline]
    pub fn block(&self, shape: Shape, region: Region) -> Option<(NonNull<u8>, Layout)> {
        let layout = region.layout(shape, self.room(region))?;
        (layout.size() > 0).then_some((self.starts[region as usize], layout))
    }

    /// Where that block starts.
    #[inline(always)]
    pub fn start(&self, shape: Shape, region: Region) -> Option<NonNull<u8>> {
        let is_sized = !matches!(region, Region::Bodies) || shape.body.size() > 0;
        (self.room(region) > 0 && is_sized).then_some(self.starts[region as usize])
    }

    /// Gives `region` room for exactly `buckets`, or changes nothing. `storage` is the table's.
    #[inline(never)]
    pub unsafe fn resize(
        &mut self,
        storage: impl Storage,
        region: Region,
        buckets: u32,
    ) -> Result<(), GrowError> {
        if buckets == self.room(region) {
            return Ok(());
        }
        let new = region.layout(storage.shape(), buckets).ok_or(GrowError::TooLarge)?;
        // SAFETY: the block came from `storage` with the layout `old`, and is replaced here.
        let start = unsafe {
            match (self.block(storage.shape(), region), new.size()) {
                (None, _) => Some(region.allocate(storage, buckets)?),
                (Some((block, old)), 0) => {
                    storage.release(block, old);
                    Some(new.dangling_ptr())
                }
                (Some((block, old)), _) => storage.resize(block, old, new),
            }
        };
        self.starts[region as usize] = start.ok_or(GrowError::OutOfMemory(new))?;
        self.room[region as usize] = buckets;
        Ok(())
    }

    /// Gives the heads room for exactly `buckets`. If that fails, each region has either size.
    pub unsafe fn resize_heads(
        &mut self,
        storage: impl Storage,
        buckets: u32,
    ) -> Result<(), GrowError> {
        // SAFETY: the caller's duty is the same.
        unsafe {
            self.resize(storage, Region::Bodies, buckets)?;
            self.resize(storage, Region::Headers, buckets)
        }
    }

    /// Tells `storage`, which is the table's, that `heads` were the last in use and no longer are.
    #[inline]
    pub unsafe fn discard_heads(&self, storage: impl Storage, heads: Range<u32>) {
        for region in [Region::Headers, Region::Bodies] {
            if let Some((block, layout)) = self.block(storage.shape(), region) {
                let offset = |head| head as usize * (layout.size() / self.room(region) as usize);
                // SAFETY: the block came from `storage`, and had room for these heads.
                unsafe { storage.discard(block, layout, offset(heads.start)..offset(heads.end)) }
            }
        }
    }

    /// Returns every block to `storage`, which is the table's.
    #[inline]
    pub unsafe fn release(self, storage: impl Storage) {
        for region in Region::ALL {
            if let Some((block, layout)) = self.block(storage.shape(), region) {
                // SAFETY: the block came from `storage`, and `self` is given up.
                unsafe { storage.release(block, layout) }
            }
        }
    }
}
