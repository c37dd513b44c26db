//! Sizes, alignments and field offsets, as Go has them on amd64.

use super::{Basic, Class, Field, Type, TypeId};
use crate::program::Program;

/// The size of the largest type, in bytes.
pub const MAX_TYPE_SIZE: u64 = i64::MAX as u64;
const WORD: u64 = 8;

/// How much memory a value takes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Layout {
    /// Its size in bytes, a multiple of the alignment.
    pub size: u64,
    /// Its alignment in bytes.
    pub align: u64,
}

impl Program {
    /// The layout of a type, unless it depends on a type parameter or exceeds [`MAX_TYPE_SIZE`].
    /// A tuple is laid out like a struct.
    pub fn layout(&mut self, ty: TypeId) -> Option<Layout> {
        if let Some(known) = self.types.facts[ty.index()].layout {
            return known;
        }
        let layout = self.compute_layout(ty).filter(|layout| layout.size <= MAX_TYPE_SIZE);
        self.types.facts[ty.index()].layout = Some(layout);
        layout
    }

    /// The offset of each field of a struct, or each part of a tuple, that has a layout.
    pub fn field_offsets(&mut self, ty: TypeId) -> Option<Vec<u64>> {
        self.layout(ty)?;
        Some(self.lay_out_parts(ty)?.0)
    }

    fn compute_layout(&mut self, ty: TypeId) -> Option<Layout> {
        let words = |count| Layout { size: count * WORD, align: WORD };
        Some(match self.shape(ty) {
            _ if !self.is_finite(ty) => words(0),
            Type::Basic(Basic::Invalid) => words(0),
            Type::Basic(basic) => {
                let parts = if basic.is(Class::COMPLEX.or(Class::STRING)) { 2 } else { 1 };
                Layout { size: basic.size(), align: basic.size() / parts }
            }
            Type::Pointer(_) | Type::Map { .. } | Type::Chan { .. } | Type::Func(_) => words(1),
            Type::Interface(_) => words(2),
            Type::Slice(_) => words(3),
            Type::Array { len, elem } => {
                let elem = self.layout(elem)?;
                Layout { size: elem.size.checked_mul(len)?, ..elem }
            }
            Type::Struct(_) | Type::Tuple(_) => self.lay_out_parts(ty)?.1,
            Type::Named { .. } | Type::Param(_) | Type::Unknown(_) => return None,
        })
    }

    fn lay_out_parts(&mut self, ty: TypeId) -> Option<(Vec<u64>, Layout)> {
        let parts: Vec<_> = match self.shape(ty) {
            Type::Struct(fields) => fields.iter().map(|&Field { ty, .. }| ty).collect(),
            Type::Tuple(types) => types.to_vec(),
            _ => return None,
        };
        let (mut offsets, mut end, mut align) = (Vec::with_capacity(parts.len()), 0u64, 1);
        for part in parts {
            let part = self.layout(part)?;
            let offset = end.checked_next_multiple_of(part.align)?;
            offsets.push(offset);
            (end, align) = (offset.checked_add(part.size)?, align.max(part.align));
        }
        // The address of an empty last field must not point past the object.
        let padding = u64::from(end > 0 && offsets.last() == Some(&end));
        let size = end.checked_add(padding)?.checked_next_multiple_of(align)?;
        Some((offsets, Layout { size, align }))
    }
}
