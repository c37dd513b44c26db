//! Size classes: every multiple of 8 up to 128 bytes, then eight to each doubling.
//!
//! Rounding wastes less than an eighth. A class is a multiple of every power of two that divides a
//! size in it, and spans start on block boundaries, so slots are aligned with no further work.

/// The unit in which the address range is handed out.
pub(super) const BLOCK: usize = 32 << 10;

/// The largest size that has a class. A larger object gets a span to itself.
const LARGEST: usize = 8 * BLOCK;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct SizeClass(u8);

impl SizeClass {
    pub const COUNT: usize = Self::of(LARGEST).unwrap().index() + 1;

    /// The least class that holds `bytes`, unless that is zero or too large.
    #[inline]
    pub const fn of(bytes: usize) -> Option<Self> {
        // Some processors are slow to find a highest bit, so common sizes are looked up.
        const BY_WORDS: [SizeClass; 256] = {
            let (mut classes, mut index) = ([SizeClass(0); _], 0);
            while index < classes.len() {
                classes[index] = SizeClass::ending_at(index * 8);
                index += 1;
            }
            classes
        };
        match bytes.wrapping_sub(1) {
            last if last / 8 < BY_WORDS.len() => Some(BY_WORDS[last / 8]),
            last if last < LARGEST => Some(Self::ending_at(last)),
            _ => None,
        }
    }

    /// The class of an object whose last byte has this offset.
    #[inline]
    const fn ending_at(last: usize) -> Self {
        let step = (last | 64).ilog2() as usize - 3;
        Self(((step - 3) * 8 + (last >> step)) as u8)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub const fn size(self) -> usize {
        const SIZES: [u32; 256] = {
            let (mut sizes, mut index) = ([0; 256], 0);
            while index < SizeClass::COUNT {
                let step = (index / 8).saturating_sub(1);
                sizes[index] = ((index - step * 8 + 1) << (step + 3)) as u32;
                index += 1;
            }
            sizes
        };
        SIZES[self.index()] as usize
    }

    /// The fewest blocks that waste no more than an eighth after the last slot.
    pub fn blocks(self) -> usize {
        let fits = |blocks: &usize| blocks * BLOCK % self.size() <= blocks * BLOCK / 8;
        (1..).find(fits).expect("a large enough span wastes little")
    }
}

/// The size of the slot that a request for `bytes` gets. All of it is zeroed, scanned and usable.
#[inline]
pub const fn usable_size(bytes: usize) -> usize {
    match SizeClass::of(bytes) {
        Some(class) => class.size(),
        None if bytes > isize::MAX as usize => bytes,
        None => bytes.next_multiple_of(BLOCK),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_gets_the_least_class_and_keeps_its_alignment() {
        for bytes in 1..=LARGEST {
            let class = SizeClass::of(bytes).unwrap();
            assert!(class.size() >= bytes && class.size() - bytes < (bytes / 8).max(8));
            assert!(class.0 == 0 || SizeClass(class.0 - 1).size() < bytes);
            assert!(class.size().trailing_zeros() >= bytes.trailing_zeros());
        }
        for bytes in 1..=LARGEST {
            let (class, step) =
                (SizeClass::of(bytes).unwrap(), ((bytes - 1) | 64).ilog2() as usize - 3);
            let n = (bytes - 1) >> step;
            assert_eq!((class.index(), class.size()), (8 * (step - 3) + n, (n + 1) << step));
        }
        assert_eq!((SizeClass::of(0), SizeClass::of(LARGEST + 1)), (None, None));
        assert!(SizeClass::all().all(|class| class.blocks() <= 8));
    }
}
