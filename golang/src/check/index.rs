//! Checks index and slice expressions.

use super::operand::{Mode, Operand};
use crate::constant::Constant;
use crate::diagnostic::Checked;
use crate::program::Program;
use crate::syntax::{ExprId, Exprs};
use crate::types::{Class, Type, TypeId};

/// What indexing a value gives.
#[derive(Clone, Copy)]
struct Element {
    /// The key type of a map.
    key: Option<TypeId>,
    ty: TypeId,
    mode: Mode,
    len: Option<u64>,
}

fn constant_length(x: &Operand) -> Option<u64> {
    if let Some(Constant::String(bytes)) = &x.value { Some(bytes.len() as u64) } else { None }
}

impl Program {
    pub(super) fn index(&mut self, expr: ExprId, base: ExprId, indices: Exprs) -> Checked<Operand> {
        let mut x = self.operand(base, None)?;
        if let Some(generic) = x.generic.take() {
            return self.explicit_instance(expr, *generic, indices);
        } else if x.mode == Mode::Type {
            return self.refuse(&x, "is not a generic type");
        }
        self.require_value(&x)?;
        let Some(element) = self.common_element(&x) else {
            return self.refuse_to("invalid operation: cannot index", &x, "");
        };
        if let Some(extra) = indices.get(1) {
            return self.fail(extra, "invalid operation: more than one index");
        }
        self.settle(&mut x, "index expression")?;
        _ = match element.key {
            Some(key) => self.assign_expr(indices.at(0), key, "map index").map(|_| None),
            None => self.index_expr(indices.at(0), element.len),
        };
        Ok(Operand::new(expr, element.mode, element.ty))
    }

    /// The element that all of the operand's possible types agree on.
    fn common_element(&mut self, x: &Operand) -> Option<Element> {
        let mut common: Option<Element> = None;
        for ty in self.specific_types(x.ty) {
            let next = self.element(x, ty)?;
            let all = common.get_or_insert(next);
            if (all.key, all.ty) != (next.key, next.ty) {
                return None;
            }
            all.mode = if all.mode == next.mode { all.mode } else { Mode::Value };
            all.len = all.len.into_iter().chain(next.len).min();
        }
        common
    }

    fn element(&mut self, x: &Operand, ty: TypeId) -> Option<Element> {
        let element = |ty, mode, len| Some(Element { key: None, ty, mode, len });
        match self.shape(ty) {
            Type::Basic(basic) if basic.is(Class::STRING) => {
                element(TypeId::UINT8, Mode::Value, constant_length(x))
            }
            Type::Array { len, elem } if x.mode != Mode::Variable => {
                element(elem, Mode::Value, Some(len))
            }
            Type::Slice(elem) => element(elem, Mode::Variable, None),
            Type::Map { key, value } => {
                Some(Element { key: Some(key), ty: value, mode: Mode::MapIndex, len: None })
            }
            shape => self
                .array_in(shape)
                .and_then(|(len, elem)| element(elem, Mode::Variable, Some(len))),
        }
    }

    /// The length and element type of an array, or of a pointer to one.
    pub(super) fn array_in(&mut self, shape: Type) -> Option<(u64, TypeId)> {
        match if let Type::Pointer(base) = shape { self.shape(base) } else { shape } {
            Type::Array { len, elem } => Some((len, elem)),
            _ => None,
        }
    }

    /// Checks an index or a size, and returns it if it is constant. It must be below `limit`.
    pub(super) fn index_expr(&mut self, expr: ExprId, limit: Option<u64>) -> Checked<Option<u64>> {
        let mut x = self.value(expr)?;
        self.require_integer(&mut x)?;
        let Some(value) = x.value.as_ref().and_then(Constant::to_i128) else { return Ok(None) };
        match limit {
            _ if value < 0 => self.refuse_to("invalid argument: index", &x, "must not be negative"),
            _ if value > i64::MAX.into() => {
                self.refuse_to("invalid argument: index", &x, "overflows int")
            }
            Some(limit) if value >= limit.into() => self
                .fail(expr, format!("invalid argument: index {value} out of bounds [0:{limit}]")),
            _ => Ok(Some(value as u64)),
        }
    }

    /// Accepts any integer type. An untyped value becomes an `int`.
    pub(super) fn require_integer(&mut self, x: &mut Operand) -> Checked<()> {
        match x.ty.is_untyped() {
            true => self.assign(x, TypeId::INT, "index or size"),
            false if self.is(x.ty, Class::INTEGER) => Ok(()),
            false => self.refuse_to("invalid argument:", x, "must be integer"),
        }
    }

    pub(super) fn slice(
        &mut self,
        expr: ExprId,
        base: ExprId,
        bounds: [Option<ExprId>; 3],
    ) -> Checked<Operand> {
        let mut x = self.value(base)?;
        let (ty, len) = match self.core_shape(x.ty) {
            Type::Slice(_) => (x.ty, None),
            _ if self.is_bytes_or_string(x.ty) => match bounds[2] {
                Some(max) => return self.fail(max, "invalid operation: 3-index slice of string"),
                None => (self.settle(&mut x, "slice expression")?, constant_length(&x)),
            },
            shape => {
                if matches!(shape, Type::Array { .. }) {
                    if x.mode != Mode::Variable {
                        return self.refuse_to(
                            "invalid operation: cannot slice unaddressable",
                            &x,
                            "",
                        );
                    }
                    self.mark_variable(base, |usage| usage.address_taken = true);
                }
                let Some((len, elem)) = self.array_in(shape) else {
                    return self.refuse_to("cannot slice", &x, "");
                };
                (self.intern(Type::Slice(elem)), Some(len))
            }
        };
        let mut least = 0;
        for bound in bounds.into_iter().flatten() {
            match self.index_expr(bound, len.map(|len| len + 1))? {
                Some(value) if value < least => {
                    return self.fail(bound, format!("invalid slice indices: {value} < {least}"));
                }
                value => least = value.unwrap_or(least),
            }
        }
        Ok(Operand::computed(expr, ty))
    }
}
