//! Checks unary and binary operators, and folds them on constants.

use super::operand::{Mode, Operand};
use crate::constant::Constant;
use crate::diagnostic::Checked;
use crate::program::Program;
use crate::syntax::{BinaryOp, ChanDir, Expr, ExprId, UnaryOp};
use crate::types::{Class, Type, TypeId};

/// The largest constant shift. It is enough to write the smallest `float64` as a quotient.
const MAX_CONSTANT_SHIFT: i128 = 1074;

impl Program {
    /// The constant result of an operation, if it fits its type.
    pub(super) fn folded(&mut self, expr: ExprId, ty: TypeId, value: Constant) -> Checked<Operand> {
        if value.is_too_large() {
            return self.fail(expr, format!("constant {} is excessively large", self.quote(expr)));
        }
        match if ty.is_untyped() { Some(value.clone()) } else { self.represent_in(&value, ty) } {
            Some(value) => Ok(Operand::constant(expr, ty, value)),
            None => self.refuse(&Operand::constant(expr, ty, value), "overflows"),
        }
    }

    pub(super) fn unary(&mut self, expr: ExprId, op: UnaryOp, operand: ExprId) -> Checked<Operand> {
        if op == UnaryOp::Tilde {
            return self.fail(expr, "cannot use ~ outside of interface or type constraint");
        }
        let x = self.value(operand)?;
        let class = match op {
            UnaryOp::Address => {
                if x.mode != Mode::Variable
                    && !matches!(self[self.unparen(operand)].kind, Expr::Composite { .. })
                {
                    return self.refuse_to("invalid operation: cannot take address of", &x, "");
                }
                self.mark_variable(operand, |usage| usage.address_taken = true);
                return Ok(Operand::computed(expr, self.intern(Type::Pointer(x.ty))));
            }
            UnaryOp::Receive => {
                self.checker.context.has_effects = true;
                return Ok(Operand::new(
                    expr,
                    Mode::CommaOk,
                    self.channel_elem(&x, ChanDir::Receive)?,
                ));
            }
            UnaryOp::Not => Class::BOOLEAN,
            UnaryOp::Complement => Class::INTEGER,
            _ => Class::NUMERIC,
        };
        if !self.is(x.ty, class) {
            let symbol = &self.quote(expr)[..1];
            return self.refuse_to(
                &format!("invalid operation: operator {symbol} not defined on"),
                &x,
                "",
            );
        }
        let value = match (op, x.value) {
            (_, None) => return Ok(Operand::computed(expr, x.ty)),
            (UnaryOp::Plus, Some(value)) => value,
            (UnaryOp::Complement, Some(Constant::Int(value))) => match self.basic(x.ty) {
                Some(basic) if basic.is(Class::UNSIGNED) => Constant::Int(
                    value ^ num_bigint::BigInt::from(u64::MAX >> (64 - 8 * basic.size())),
                ),
                _ => Constant::Int(!value),
            },
            (_, Some(value)) => value.negate(),
        };
        self.folded(expr, x.ty, value)
    }

    /// The element type of `x`, which must be a channel that can be used in direction `wanted`.
    pub(super) fn channel_elem(&mut self, x: &Operand, wanted: ChanDir) -> Checked<TypeId> {
        match self.core_shape(x.ty) {
            Type::Chan { dir, elem } if dir == wanted || dir == ChanDir::Both => Ok(elem),
            _ if wanted == ChanDir::Send => {
                self.refuse_to("invalid operation: cannot send to", x, "")
            }
            _ => self.refuse_to("invalid operation: cannot receive from", x, ""),
        }
    }

    /// Checks `x op y`. Errors are reported at `expr`, which is not recorded.
    pub(super) fn binary(
        &mut self,
        expr: ExprId,
        op: BinaryOp,
        mut x: Operand,
        mut y: Operand,
    ) -> Checked<Operand> {
        if op.is_shift() {
            return self.shift(expr, op, x, y);
        }
        self.match_types(expr, &mut x, &mut y)?;
        if op.is_comparison() {
            self.check_comparison(expr, op, &mut x, &mut y)?;
        } else {
            self.check_arithmetic(expr, op, &x, &y)?;
        }
        let ty = if op.is_comparison() { TypeId::UNTYPED_BOOL } else { x.ty };
        let (Some(left), Some(right)) = (&x.value, &y.value) else {
            return Ok(Operand::computed(expr, ty));
        };
        let Some(value) = left.binary(op, right) else { return self.mismatch(expr, &x, &y) };
        // A long concatenation would otherwise keep every prefix of its result.
        self.notes.constants.remove(&x.expr);
        self.folded(expr, ty, value)
    }

    pub(super) fn mismatch<T>(&mut self, at: ExprId, x: &Operand, y: &Operand) -> Checked<T> {
        let (text, left, right) = (self.quote(at), self.show(x.ty), self.show(y.ty));
        self.fail(at, format!("invalid operation: {text} (mismatched types {left} and {right})"))
    }

    /// Gives an untyped operand the type of the other.
    pub(super) fn match_types(
        &mut self,
        at: ExprId,
        x: &mut Operand,
        y: &mut Operand,
    ) -> Checked<()> {
        let target = match (x.ty.is_untyped(), y.ty.is_untyped()) {
            _ if x.ty == y.ty => return Ok(()),
            (false, false) => return Ok(()),
            (true, true) => x.ty.wider_untyped(y.ty).map_or_else(|| self.mismatch(at, x, y), Ok)?,
            (true, false) => y.ty,
            (false, true) => x.ty,
        };
        for operand in [&mut *x, &mut *y] {
            if operand.ty.is_untyped() && !self.convert_untyped(operand, target)? {
                return self.assign(operand, target, "this operation");
            }
        }
        Ok(())
    }

    fn check_arithmetic(
        &mut self,
        at: ExprId,
        op: BinaryOp,
        x: &Operand,
        y: &Operand,
    ) -> Checked<()> {
        let class = match op {
            BinaryOp::Add => Class::NUMERIC.or(Class::STRING),
            BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div => Class::NUMERIC,
            BinaryOp::LogicalAnd | BinaryOp::LogicalOr => Class::BOOLEAN,
            _ => Class::INTEGER,
        };
        if x.ty != y.ty {
            self.mismatch(at, x, y)
        } else if !self.is(x.ty, class) {
            self.undefined_operator(op, x)
        } else if matches!(op, BinaryOp::Div | BinaryOp::Rem)
            && y.value.as_ref().is_some_and(Constant::is_zero)
            && (x.value.is_some() || self.is(x.ty, Class::INTEGER))
        {
            self.fail(y.expr, "invalid operation: division by zero")
        } else {
            Ok(())
        }
    }

    fn undefined_operator(&mut self, op: BinaryOp, x: &Operand) -> Checked<()> {
        self.refuse_to(
            &format!("invalid operation: operator {} not defined on", op.symbol()),
            x,
            "",
        )
    }

    pub(super) fn check_comparison(
        &mut self,
        at: ExprId,
        op: BinaryOp,
        x: &mut Operand,
        y: &mut Operand,
    ) -> Checked<()> {
        if !self.is_assignable(x.ty, y.ty) && !self.is_assignable(y.ty, x.ty) {
            return self.mismatch(at, x, y);
        }
        let is_with_nil = (x.mode == Mode::Nil) != (y.mode == Mode::Nil);
        let are_constant = x.value.is_some() && y.value.is_some();
        for operand in [x, y] {
            let is_defined = match op {
                BinaryOp::Eq | BinaryOp::Ne => is_with_nil || self.is_comparable(operand.ty),
                _ => self.is(operand.ty, Class::ORDERED),
            };
            if !is_defined {
                return self.undefined_operator(op, operand);
            } else if operand.ty.is_untyped() && !are_constant {
                self.settle(operand, "comparison")?;
            }
        }
        Ok(())
    }

    fn shift(
        &mut self,
        expr: ExprId,
        op: BinaryOp,
        x: Operand,
        mut y: Operand,
    ) -> Checked<Operand> {
        let whole = x.value.as_ref().and_then(Constant::to_integer);
        if !(self.is(x.ty, Class::INTEGER) || x.ty.is_untyped() && whole.is_some()) {
            return self.refuse_to("invalid operation: shifted operand", &x, "must be integer");
        }
        let count = y.value.as_ref().and_then(Constant::to_i128);
        if count.is_some_and(|count| count < 0) {
            return self.refuse_to("invalid operation: negative shift count", &y, "");
        } else if y.ty.is_untyped() {
            self.assign(&mut y, TypeId::UINT, "shift count")?;
        } else if !self.is(y.ty, Class::INTEGER) && (whole.is_none() || count.is_none()) {
            return self.refuse_to("invalid operation: shift count", &y, "must be integer");
        } else if count.is_none() && !self.is(y.ty, Class::UNSIGNED) {
            self.require_version(y.expr, 13, "signed shift count");
        }
        let (Some(value), Some(count)) = (whole, count) else {
            return Ok(Operand::computed(expr, x.ty));
        };
        if count > MAX_CONSTANT_SHIFT {
            return self.refuse_to("invalid shift count", &y, "");
        }
        let ty = if self.is(x.ty, Class::INTEGER) { x.ty } else { TypeId::UNTYPED_INT };
        self.folded(
            expr,
            ty,
            Constant::Int(if op == BinaryOp::Shl { value << count } else { value >> count }),
        )
    }
}
