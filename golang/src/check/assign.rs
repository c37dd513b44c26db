//! Gives values to typed places: assignment and conversion, and the types that untyped values get.
//!
//! An untyped expression is recorded as untyped at first. When its context is known, `finalize`
//! hands the type down through the operators that pass it on.

use super::operand::{Mode, Operand};
use crate::constant::Constant;
use crate::diagnostic::{Checked, Reported};
use crate::program::Program;
use crate::syntax::{Expr, ExprId};
use crate::types::{Basic, Class, Type, TypeId};

impl Program {
    /// Checks that `x` may be assigned to a `target`.
    pub(super) fn assign(&mut self, x: &mut Operand, target: TypeId, context: &str) -> Checked<()> {
        if target == TypeId::INVALID {
            return Err(Reported);
        } else if x.generic.is_some() {
            self.infer_from_target(x, target)?;
        }
        let is_fitting = !x.ty.is_untyped() || self.convert_untyped(x, target)?;
        if is_fitting && self.is_assignable(x.ty, target) {
            return Ok(());
        }
        let (name, why) = (self.show(target), self.explain_mismatch(x, target));
        self.refuse_to("cannot use", x, &format!("as {name} value in {context}{why}"))
    }

    /// Checks an expression and assigns it.
    pub(super) fn assign_expr(
        &mut self,
        expr: ExprId,
        target: TypeId,
        context: &str,
    ) -> Checked<Operand> {
        let mut x = self.value_or_generic(expr, None)?;
        self.assign(&mut x, target, context).map(|()| x)
    }

    fn explain_mismatch(&mut self, x: &Operand, target: TypeId) -> String {
        let is_number = x.value.is_some() && self.is(x.ty, Class::NUMERIC);
        if self.interface(target).is_some()
            && let Some(why) = self.explain_missing_method(x.ty, target)
        {
            format!(": {} does not implement {} ({why})", self.show(x.ty), self.show(target))
        } else if is_number && x.ty.is_untyped() && self.is(target, Class::NUMERIC) {
            " (it overflows or is truncated)".into()
        } else {
            String::new()
        }
    }

    /// Gives `x` its default type, where nothing asks for another.
    pub(super) fn settle(&mut self, x: &mut Operand, context: &str) -> Checked<TypeId> {
        self.require_instantiated(x)?;
        if x.mode == Mode::Nil {
            return self.fail(x.expr, format!("use of untyped nil in {context}"));
        }
        self.assign(x, x.ty.or_default(), context).map(|()| x.ty)
    }

    /// Converts an untyped `x` for use as a `target`, and tells whether that was possible. For an
    /// interface, it gets its default type.
    pub(super) fn convert_untyped(&mut self, x: &mut Operand, mut target: TypeId) -> Checked<bool> {
        if x.mode != Mode::Nil && self.interface(target).is_some() {
            target = x.ty.or_default();
        }
        if self.underlying(target) == TypeId::INVALID {
            return Err(Reported);
        }
        let is_fitting = match &x.value {
            _ if x.mode == Mode::Nil => self.has_nil(target),
            Some(value) => {
                self.represent_in(value, target).map(|value| x.value = Some(value)).is_some()
            }
            None if x.ty == TypeId::UNTYPED_BOOL => self.is(target, Class::BOOLEAN),
            None => self.is(target, Class::NUMERIC),
        };
        if is_fitting {
            x.ty = target;
            if !target.is_untyped() {
                self.finalize(x.expr, target)?;
            }
        }
        Ok(is_fitting)
    }

    /// A value as a constant of type `ty`. For a type parameter it must fit all, and stays exact.
    pub(super) fn represent_in(&mut self, value: &Constant, ty: TypeId) -> Option<Constant> {
        if !self.is_param(ty) {
            return value.represent(self.basic(ty)?);
        }
        let fits =
            |_: &mut Self, shape| matches!(shape, Type::Basic(b) if value.represent(b).is_some());
        self.all_shapes(ty, fits).then(|| value.clone())
    }

    fn finalize(&mut self, expr: ExprId, ty: TypeId) -> Checked<()> {
        if !self.type_of(expr).is_untyped() {
            return Ok(());
        }
        if let Some(value) = self.constant(expr).cloned() {
            let Some(value) = self.represent_in(&value, ty) else {
                return self.fail(
                    expr,
                    format!("constant {} does not fit {}", self.quote(expr), self.show(ty)),
                );
            };
            self.notes.constants.insert(expr, value);
        } else {
            let kind = self[expr].kind;
            match kind {
                Expr::Paren(operand) | Expr::Unary { operand, .. } => self.finalize(operand, ty)?,
                Expr::Binary { op, left, .. } if op.is_shift() && !self.is(ty, Class::INTEGER) => {
                    let (operand, ty) = (self.quote(left), self.show(ty));
                    return self.fail(
                        left,
                        format!("shifted operand {operand} (type {ty}) must be integer"),
                    );
                }
                Expr::Binary { op, left, right } if !op.is_comparison() => {
                    self.finalize(left, ty)?;
                    self.finalize(right, ty)?;
                }
                _ => {}
            }
        }
        self.notes.expr_mut(expr).ty = ty;
        Ok(())
    }

    /// Checks `target(x)`.
    pub(super) fn conversion(
        &mut self,
        call: ExprId,
        mut x: Operand,
        target: TypeId,
    ) -> Checked<Operand> {
        let constant_type = self.basic(target).filter(|basic| basic.is(Class::CONSTANT));
        let is_allowed = match (x.value.clone(), constant_type) {
            (Some(value), Some(basic)) => match self.convert_constant(&value, x.ty, basic) {
                Some(value) => return Ok(Operand::constant(call, target, value)),
                None => false,
            },
            (Some(value), None) => {
                let is_allowed =
                    self.specific_types(target).into_iter().all(|ty| match self.basic(ty) {
                        Some(basic) if basic.is(Class::CONSTANT) => {
                            self.convert_constant(&value, x.ty, basic).is_some()
                        }
                        _ => self.is_convertible(x.ty.or_default(), ty),
                    });
                if is_allowed && x.ty.is_untyped() && !self.convert_untyped(&mut x, target)? {
                    self.settle(&mut x, "conversion")?;
                }
                is_allowed
            }
            _ => {
                (!x.ty.is_untyped() || self.convert_untyped(&mut x, target)?)
                    && self.is_convertible(x.ty, target)
            }
        };
        if !is_allowed {
            let (name, why) = (self.show(target), self.explain_mismatch(&x, target));
            return self.refuse_to("cannot convert", &x, &format!("to type {name}{why}"));
        }
        match (self.shape(x.ty), self.shape(target)) {
            (Type::Slice(_), Type::Array { .. }) => {
                self.require_version(call, 20, "converting a slice to an array")
            }
            (Type::Slice(_), Type::Pointer(_)) => {
                self.require_version(call, 17, "converting a slice to a pointer")
            }
            _ => {}
        }
        Ok(Operand::computed(call, target))
    }

    fn convert_constant(&mut self, value: &Constant, from: TypeId, to: Basic) -> Option<Constant> {
        if to == Basic::String && self.is(from, Class::INTEGER) {
            let code_point =
                value.to_i128().and_then(|value| char::from_u32(value.try_into().ok()?));
            let text = code_point.unwrap_or(char::REPLACEMENT_CHARACTER).to_string();
            return Some(Constant::String(text.as_bytes().into()));
        }
        value.represent(to)
    }
}
