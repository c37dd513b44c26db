//! How each type is held: in memory, and in variables.

use std::rc::Rc;

use gort_codegen::Type::{F32, F64, I8, I16, I32, I64, Ptr};
use gort_codegen::{Layout, LayoutId, Operand, Type as Scalar};
use gort_golang::syntax::ExprId;
use gort_golang::types::{Basic, Class, Field, Signature, Type, TypeId};

use crate::Body;

const MAX_LEAVES: usize = 8;

pub(crate) struct Shape {
    pub layout: LayoutId,
    pub size: usize,
    /// The scalars of a small type, with their offsets.
    pub leaves: Option<Vec<(i64, Scalar)>>,
    /// Those of a struct's fields.
    pub offsets: Vec<usize>,
}

impl Shape {
    /// The types of a value's parts.
    pub fn scalars(&self) -> Vec<Scalar> {
        self.leaves.as_ref().map_or(vec![Ptr], |leaves| leaves.iter().map(|&(_, ty)| ty).collect())
    }

    pub fn is_large(&self) -> bool {
        self.leaves.is_none()
    }
}

pub(crate) fn int(value: usize) -> Operand {
    Operand::Const(I64, value as u64)
}

pub(crate) fn truth(holds: bool) -> Operand {
    Operand::Const(I8, holds.into())
}

fn scalars_of(basic: Basic) -> &'static [Scalar] {
    match basic.size() {
        _ if basic.is(Class::STRING) => &[Ptr, I64],
        8 if basic.is(Class::COMPLEX) => &[F32, F32],
        4 if basic.is(Class::FLOAT) => &[F32],
        _ if basic.is(Class::FLOAT) => &[F64],
        16 => &[F64, F64],
        1 => &[I8],
        2 => &[I16],
        4 => &[I32],
        _ if basic.is(Class::INTEGER) => &[I64],
        _ => &[Ptr],
    }
}

impl Body<'_, '_> {
    /// A type of the source, with this instance's type arguments put in.
    pub fn concrete(&mut self, ty: TypeId) -> TypeId {
        match self.generics.params.is_empty() {
            true => ty,
            false => self.world.program.substitute(ty, &self.generics.params, &self.generics.args),
        }
    }

    pub fn type_of(&mut self, expr: ExprId) -> TypeId {
        self.concrete(self.world.program.type_of(expr))
    }

    /// The underlying type.
    pub fn kind(&mut self, ty: TypeId) -> Type {
        self.program().shape(ty)
    }

    pub fn is(&mut self, ty: TypeId, class: Class) -> bool {
        self.program().basic(ty).is_some_and(|basic| basic.is(class))
    }

    pub fn is_interface(&mut self, ty: TypeId) -> bool {
        matches!(self.kind(ty), Type::Interface(_))
    }

    /// Whether an interface holds such a value as its data word.
    pub fn is_direct(&mut self, ty: TypeId) -> bool {
        match self.kind(ty) {
            Type::Pointer(_) | Type::Map { .. } | Type::Chan { .. } | Type::Func(_) => true,
            Type::Struct(fields) => matches!(&fields[..], [only] if self.is_direct(only.ty)),
            other => other == Type::Basic(Basic::UnsafePointer),
        }
    }

    /// What a pointer, slice, array, channel, map or string holds.
    pub fn element(&mut self, ty: TypeId) -> TypeId {
        match self.kind(ty) {
            Type::Pointer(elem)
            | Type::Slice(elem)
            | Type::Array { elem, .. }
            | Type::Chan { elem, .. } => elem,
            Type::Map { value, .. } => value,
            _ => TypeId::UINT8,
        }
    }

    pub fn fields(&mut self, ty: TypeId) -> std::sync::Arc<[Field]> {
        if let Type::Struct(fields) = self.kind(ty) { fields } else { [].into() }
    }

    pub fn signature(&mut self, ty: TypeId) -> Signature {
        let Type::Func(signature) = self.kind(ty) else {
            unreachable!("the checker has seen a function")
        };
        signature
    }

    pub fn pointer_to(&mut self, ty: TypeId) -> TypeId {
        self.program().intern(Type::Pointer(ty))
    }

    pub fn shape(&mut self, ty: TypeId) -> Rc<Shape> {
        if let Some(known) = self.world.tables.shapes.get(&ty) {
            return known.clone();
        }
        let (layout, leaves, offsets) = self.lay_out(ty).unwrap_or_else(|| {
            let name = self.program().type_string(ty);
            self.unsupported(format!(
                "type {name} is too large: the limit is 1 TiB, with pointers in the first 1 GiB"
            ));
            (Layout::words([]), None, vec![0; self.fields(ty).len()])
        });
        let shape = Rc::new(Shape {
            size: layout.size(),
            layout: self.code.module.layout(layout),
            leaves,
            offsets,
        });
        self.world.tables.shapes.insert(ty, shape.clone());
        shape
    }

    #[allow(clippy::type_complexity, reason = "they are the fields of a shape")]
    fn lay_out(&mut self, ty: TypeId) -> Option<(Layout, Option<Vec<(i64, Scalar)>>, Vec<usize>)> {
        let scalars = match self.kind(ty) {
            Type::Basic(basic) => scalars_of(basic),
            Type::Slice(_) => &[Ptr, I64, I64],
            Type::Interface(_) => &[Ptr, Ptr],
            Type::Array { len, elem } => {
                let element = self.shape(elem).layout;
                let layout = self.code.module[element].array(len as usize)?;
                let leaves = (layout.size() == 0).then(Vec::new);
                return Some((layout, leaves, Vec::new()));
            }
            Type::Struct(fields) => {
                let shapes: Vec<_> = fields.iter().map(|field| self.shape(field.ty)).collect();
                let mut layouts: Vec<_> =
                    shapes.iter().map(|shape| self.code.module[shape.layout].clone()).collect();
                // As in Go, the address of an empty last field must not be that of the next object.
                if shapes.last().is_some_and(|last| last.size == 0)
                    && shapes.iter().any(|shape| shape.size > 0)
                {
                    layouts.push(I8.into());
                }
                let (layout, offsets) = Layout::record(&layouts)?;
                let moved = |(shape, &start): (&Rc<Shape>, &usize)| {
                    Some(Vec::from_iter(
                        shape
                            .leaves
                            .as_ref()?
                            .iter()
                            .map(|&(offset, ty)| (start as i64 + offset, ty)),
                    ))
                };
                let leaves = shapes
                    .iter()
                    .zip(&offsets)
                    .map(moved)
                    .collect::<Option<Vec<_>>>()
                    .map(|all| all.concat());
                return Some((layout, leaves.filter(|leaves| leaves.len() <= MAX_LEAVES), offsets));
            }
            _ => &[Ptr],
        };
        let (layout, offsets) =
            Layout::record(&Vec::from_iter(scalars.iter().map(|&ty| ty.into())))?;
        Some((
            layout,
            Some(
                offsets
                    .into_iter()
                    .map(|offset| offset as i64)
                    .zip(scalars.iter().copied())
                    .collect(),
            ),
            Vec::new(),
        ))
    }

    /// The parameters and results of a function of this type, in the IR.
    pub fn machine_signature(&mut self, signature: &Signature) -> (Vec<Scalar>, Vec<Scalar>) {
        let mut params: Vec<_> =
            signature.params.iter().flat_map(|&ty| self.shape(ty).scalars()).collect();
        let mut results = Vec::new();
        for &ty in signature.results.iter() {
            let shape = self.shape(ty);
            if shape.is_large() { &mut params } else { &mut results }.extend(shape.scalars());
        }
        (params, results)
    }
}
