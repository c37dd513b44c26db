//! The shape of a value in memory, as far as the runtime cares.

use bitvec::vec::BitVec;
use gort_runtime::abi::Type;

pub(crate) const WORD: usize = 8;

/// A size, an alignment, and which words are pointers.
///
/// ```
/// # use gort_codegen::{Layout, Type};
/// let (node, offsets) = Layout::record(&[Type::I8.into(), Type::Ptr.into()]).unwrap();
/// assert_eq!((node.size(), offsets), (16, vec![0, 8]));
/// assert!(node.array(3).unwrap().pointers().eq([1, 3, 5]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    size: usize,
    align: usize,
    /// It ends at the last pointer.
    pointers: BitVec,
}

impl Layout {
    /// The largest layout.
    pub const MAX_SIZE: usize = 1 << 40;
    /// How far into a layout a pointer may be, since each word before it costs a bit.
    pub const MAX_POINTER_OFFSET: usize = 1 << 30;

    /// The fields in order, each at its alignment, and their offsets. `None` if it is too large.
    pub fn record(fields: &[Self]) -> Option<(Self, Vec<usize>)> {
        let mut record = Self { size: 0, align: 1, pointers: BitVec::new() };
        let offsets = fields.iter().map(|field| record.append(field, 1)).collect::<Option<_>>()?;
        record.size = record.size.next_multiple_of(record.align);
        Some((record, offsets))
    }

    /// `len` of these in a row. `None` if that is too large.
    pub fn array(&self, len: usize) -> Option<Self> {
        let mut array = Self { size: 0, align: 1, pointers: BitVec::new() };
        array.append(self, len).map(|_| array)
    }

    /// A word for each of these values.
    pub fn words(types: impl IntoIterator<Item = Type>) -> Self {
        let mut pointers: BitVec = types.into_iter().map(|ty| ty == Type::Ptr).collect();
        let size = pointers.len() * WORD;
        pointers.truncate(pointers.last_one().map_or(0, |last| last + 1));
        Self { size, align: WORD, pointers }
    }

    fn append(&mut self, part: &Self, count: usize) -> Option<usize> {
        let start = self.size.next_multiple_of(part.align);
        self.size = part
            .size
            .checked_mul(count)?
            .checked_add(start)
            .filter(|&size| size <= Self::MAX_SIZE)?;
        self.align = self.align.max(part.align);
        if part.has_pointers() {
            (self.size <= Self::MAX_POINTER_OFFSET).then_some(())?;
            for offset in (start..self.size).step_by(part.size) {
                self.pointers.resize(offset / WORD, false);
                self.pointers.extend_from_bitslice(&part.pointers);
            }
        }
        Some(start)
    }

    /// Its size in bytes, which is a multiple of its alignment.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Its alignment in bytes, which is at most 8.
    pub fn align(&self) -> usize {
        self.align
    }

    /// Whether any word is a pointer.
    pub fn has_pointers(&self) -> bool {
        !self.pointers.is_empty()
    }

    /// Whether the word with this index is a pointer.
    pub fn is_pointer(&self, word: usize) -> bool {
        self.pointers.get(word).is_some_and(|bit| *bit)
    }

    /// The indices of the words that are pointers.
    pub fn pointers(&self) -> impl Iterator<Item = usize> + Clone {
        self.pointers.iter_ones()
    }

    pub(crate) fn for_runtime(&self) -> gort_runtime::abi::Layout {
        gort_runtime::abi::Layout::bitmap(self.size, &self.pointers)
    }
}

impl From<Type> for Layout {
    fn from(ty: Type) -> Self {
        Self { size: ty.size(), align: ty.size(), ..Self::words([ty]) }
    }
}
