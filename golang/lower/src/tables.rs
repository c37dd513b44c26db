//! Long literals whose elements are all constant. They are copied from read-only data, since code
//! that stores each element would take long to compile.
//!
//! What such a literal points to, through slices and `&`, follows it in the same object.

use gort_codegen::Type::{I64, Ptr};
use gort_codegen::{Layout, Op, Operand};
use gort_golang::syntax::{Expr, ExprId, Exprs, UnaryOp};
use gort_golang::types::{Type, TypeId};
use gort_golang::{Constant, Mode, Name};

use crate::places::{At, Place, var};
use crate::shapes::int;
use crate::{Body, Value};

/// A literal with fewer elements is written by code.
const LONG: usize = 16;
/// So is one that is mostly zeros, or has more bytes than this for each element that is given.
const MAX_BYTES_EACH: usize = 1024;

#[derive(Default)]
struct Image {
    /// Those of the literal, and of each thing that it points to.
    layouts: Vec<Layout>,
    size: usize,
    words: Vec<(usize, Operand)>,
    /// The offset of each pointer into the image, and of its target.
    inner_pointers: Vec<[usize; 2]>,
}

impl Body<'_, '_> {
    /// A new array with these elements, if they make a table.
    pub fn table(&mut self, array: TypeId, elements: Exprs) -> Option<Operand> {
        let is_dense = self.shape(array).size <= elements.len() * MAX_BYTES_EACH;
        (elements.len() >= LONG && is_dense && matches!(self.kind(array), Type::Array { .. }))
            .then_some(())?;
        let mut image = Image::default();
        let start = self.reserve(&mut image, array)?;
        self.lay_elements(&mut image, start, array, elements)?;
        self.instantiate(image)
    }

    /// Puts these entries in a map, if they make a table.
    pub fn fill_from_table(&mut self, map: &Value, entries: &[(ExprId, ExprId)]) -> Option<()> {
        let Type::Map { key, value } = self.kind(map.ty) else { return None };
        let len = Some(entries.len() as u64).filter(|_| entries.len() >= LONG)?;
        let mut image = Image::default();
        let [keys, values] =
            [key, value].map(|elem| self.program().intern(Type::Array { len, elem }));
        let starts = [self.reserve(&mut image, keys)?, self.reserve(&mut image, values)?];
        for (index, &entry) in entries.iter().enumerate() {
            for (start, ty, expr) in [(starts[0], key, entry.0), (starts[1], value, entry.1)] {
                let offset = start + index * self.shape(ty).size;
                self.lay(&mut image, offset, ty, expr)?;
            }
        }
        let table = self.instantiate(image)?;

        let index = self.op(Op::Move, (0,));
        let (turn, after) = (self.code.new_block(), self.code.new_block());
        self.code.fall_into(turn);
        let [key_place, value_place] =
            [(starts[0], keys), (starts[1], values)].map(|(start, ty)| {
                let array = self.sequence_at(Place { ty, at: At::Memory(table, int(start)) });
                self.element_at(&array, index)
            });
        let (key, element) = (self.address(&key_place), self.load(&value_place));
        self.store(&Place { ty: value, at: At::Entry(map.clone(), key) }, &element);
        self.code.assign(&[var(index)], Op::Add, (index, 1));
        let has_more = self.op(Op::Lt, (index, int(entries.len())));
        self.code.branch(has_more, turn, after);
        self.code.block = after;
        Some(())
    }

    fn reserve(&mut self, image: &mut Image, ty: TypeId) -> Option<usize> {
        let layout = self.shape(ty).layout;
        let layout = Some(self.code.module[layout].clone()).filter(|layout| layout.size() > 0)?;
        let start = image.size.next_multiple_of(layout.align());
        image.size = Some(start + layout.size()).filter(|&size| size <= 1 << 26)?;
        image.layouts.push(layout);
        Some(start)
    }

    /// Writes an expression at an offset, if it is constant. It adds no code.
    fn lay(&mut self, image: &mut Image, offset: usize, ty: TypeId, expr: ExprId) -> Option<()> {
        let expr = self.world.program.unparen(expr);
        if self.world.program.constant(expr).is_some()
            || self.is_nil(expr)
            || self.named_function(expr).is_some()
        {
            let (value, shape) = (self.expr_as(expr, ty), self.shape(ty));
            let offsets = shape.leaves.iter().flatten().map(|&(more, _)| offset + more as usize);
            image.words.extend(offsets.zip(value.parts));
            return Some(());
        }
        let own = self.type_of(expr);
        match (self.world.program[expr].kind, self.kind(ty)) {
            (Expr::Composite { elements, .. }, Type::Array { .. } | Type::Struct(_)) => {
                self.lay_elements(image, offset, ty, elements)
            }
            (Expr::Composite { elements, .. }, Type::Slice(elem)) => {
                let len = self.literal_len(elements);
                let (array, start) = self.lay_slice(image, offset, elem, len)?;
                self.lay_elements(image, start, array, elements)
            }
            (Expr::Composite { elements, .. }, Type::Pointer(pointee)) => {
                let start = self.reserve(image, pointee)?;
                image.inner_pointers.push([offset, start]);
                self.lay_elements(image, start, pointee, elements)
            }
            (Expr::Unary { op: UnaryOp::Address, operand }, Type::Pointer(_)) => {
                self.lay(image, offset, own, operand)
            }
            (Expr::Call { callee, args, .. }, Type::Slice(elem))
                if self.world.program.mode(callee) == Mode::Type && self.shape(elem).size == 1 =>
            {
                let Constant::String(bytes) = self.world.program.constant(args.at(0))?.clone()
                else {
                    return None;
                };
                let (_, start) = self.lay_slice(image, offset, elem, bytes.len())?;
                let byte = |(at, &byte): (usize, &u8)| {
                    (at, Operand::Const(gort_codegen::Type::I8, byte.into()))
                };
                image.words.extend((start..).zip(bytes.iter()).map(byte));
                Some(())
            }
            _ => None,
        }
    }

    /// Writes a slice of a new array, and gives the type and the offset of that.
    fn lay_slice(
        &mut self,
        image: &mut Image,
        offset: usize,
        elem: TypeId,
        len: usize,
    ) -> Option<(TypeId, usize)> {
        let array = self.program().intern(Type::Array { len: len as u64, elem });
        image.words.extend([(offset + 8, int(len)), (offset + 16, int(len))]);
        if len == 0 {
            image.words.push((offset, self.text(b"").into()));
            return Some((array, 0));
        }
        let start = self.reserve(image, array)?;
        image.inner_pointers.push([offset, start]);
        Some((array, start))
    }

    fn lay_elements(
        &mut self,
        image: &mut Image,
        start: usize,
        ty: TypeId,
        elements: Exprs,
    ) -> Option<()> {
        let (kind, shape) = (self.kind(ty), self.shape(ty));
        matches!(kind, Type::Array { .. } | Type::Struct(_)).then_some(())?;
        self.indexed(elements).into_iter().try_for_each(|(index, expr)| {
            let (offset, ty) = match &kind {
                Type::Array { elem, .. } => (index * self.shape(*elem).size, *elem),
                Type::Struct(fields) if fields[index].name.name != Name::BLANK => {
                    (shape.offsets[index], fields[index].ty)
                }
                _ => return None,
            };
            self.lay(image, start + offset, ty, expr)
        })
    }

    fn instantiate(&mut self, image: Image) -> Option<Operand> {
        let (layout, _) = Layout::record(&image.layouts)?;
        let data = self.read_only(layout.size(), image.words);
        let layout = self.code.module.layout(layout);
        let object = self.code.typed(Ptr, Op::New, (layout,)).into();
        self.code.effect(Op::Copy, (layout, object, data));
        if !image.inner_pointers.is_empty() {
            let offsets = image
                .inner_pointers
                .as_flattened()
                .iter()
                .map(|&offset| Operand::Const(I64, offset as u64));
            let (len, pairs) = (
                int(image.inner_pointers.len()),
                self.read_only(8 * offsets.len(), (0..).step_by(8).zip(offsets)),
            );
            self.runtime("linkTable", vec![object, pairs.into(), len, len]);
        }
        Some(object)
    }
}
