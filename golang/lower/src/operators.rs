//! Unary and binary operators.

use gort_codegen::Type::{F64, I64};
use gort_codegen::{BlockId, KeyPart, Op, Operand, Service};
use gort_golang::Name;
use gort_golang::syntax::{BinaryOp, Expr, ExprId, UnaryOp};
use gort_golang::types::{Class, Type, TypeId};
use smallvec::smallvec;

use crate::shapes::{int, truth};
use crate::slices::Check;
use crate::{Body, Parts, Value};

const MAX_INLINE_PARTS: usize = 16;

impl Body<'_, '_> {
    pub fn unary(&mut self, op: UnaryOp, Value { ty, parts }: Value) -> Value {
        let apply = |part| match op {
            UnaryOp::Negate => self.op(Op::Neg, (part,)),
            UnaryOp::Complement => self.op(Op::Not, (part,)),
            UnaryOp::Not => self.not(part),
            _ => part,
        };
        Value { ty, parts: parts.into_iter().map(apply).collect() }
    }

    /// Ends the block by going one way or the other.
    pub fn branch_on(&mut self, condition: ExprId, then: BlockId, otherwise: BlockId) {
        let condition = self.world.program.unparen(condition);
        match self.world.program[condition].kind {
            _ if self.world.program.constant(condition).is_some() => {}
            Expr::Unary { op: UnaryOp::Not, operand } => {
                return self.branch_on(operand, otherwise, then);
            }
            Expr::Binary { op: op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), left, right } => {
                let next = self.code.new_block();
                if op == BinaryOp::LogicalAnd {
                    self.branch_on(left, next, otherwise)
                } else {
                    self.branch_on(left, then, next)
                }
                self.code.block = next;
                return self.branch_on(right, then, otherwise);
            }
            _ => {}
        }
        let holds = self.whole_expr(condition).parts[0];
        self.code.branch(holds, then, otherwise);
    }

    pub fn binary_expr(
        &mut self,
        expr: ExprId,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    ) -> Value {
        if let BinaryOp::LogicalAnd | BinaryOp::LogicalOr = op {
            let result = self.code.value(Op::Move, (truth(false),));
            let (holds, after) = (self.code.new_block(), self.code.new_block());
            self.branch_on(expr, holds, after);
            self.code.block = holds;
            self.code.set(result, truth(true));
            self.code.fall_into(after);
            return Value::scalar(TypeId::BOOL, result);
        }
        if let Some(other) =
            [(left, right), (right, left)].into_iter().find(|&(nil, _)| self.is_nil(nil))
        {
            let first_word = self.expr(other.1).parts[0];
            return Value::scalar(
                TypeId::BOOL,
                self.op(
                    if op == BinaryOp::Eq { Op::Eq } else { Op::Ne },
                    (first_word, Operand::NULL),
                ),
            );
        }
        if let Some(is_multiple) = self.tests_low_bits(op, left, right) {
            return is_multiple;
        }
        let (x, y) = (self.borrowed(left), self.borrowed(right));
        self.at(right);
        self.binary(op, x, y)
    }

    /// `x%n == 0` or `!= 0` for a power of two, to which the sign of `x` does not matter.
    fn tests_low_bits(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Option<Value> {
        let program = &*self.world.program;
        let Expr::Binary { op: BinaryOp::Rem, left: x, right: n } =
            program[program.unparen(left)].kind
        else {
            return None;
        };
        let [n, other] =
            [n, right].map(|expr| u64::try_from(program.constant(expr)?.to_i128()?).ok());
        let n = n.filter(|n| {
            n.is_power_of_two() && other == Some(0) && matches!(op, BinaryOp::Eq | BinaryOp::Ne)
        })?;
        let x = self.expr(x);
        let mask = Value::scalar(x.ty, Operand::constant(self.code.type_of(x.parts[0]), n - 1));
        let (low_bits, zero) = (self.binary(BinaryOp::And, x, mask.clone()), self.zero(mask.ty));
        Some(self.binary(op, low_bits, zero))
    }

    pub fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        let ty = x.ty;
        let part = match op {
            BinaryOp::Eq => return Value::scalar(TypeId::BOOL, self.equal(x, y)),
            BinaryOp::Ne => {
                let equal = self.equal(x, y);
                return Value::scalar(TypeId::BOOL, self.not(equal));
            }
            BinaryOp::Lt | BinaryOp::Le => {
                return Value::scalar(TypeId::BOOL, self.less(&x, &y, op == BinaryOp::Le));
            }
            BinaryOp::Gt | BinaryOp::Ge => {
                return Value::scalar(TypeId::BOOL, self.less(&y, &x, op == BinaryOp::Ge));
            }
            BinaryOp::Shl | BinaryOp::Shr => self.shift(op, &x, &y),
            _ if self.is(ty, Class::STRING) => {
                return Value { ty, parts: self.runtime("concat", [x.parts, y.parts].concat()) };
            }
            _ if self.is(ty, Class::COMPLEX) => {
                return Value { ty, parts: self.complex(op, &x.parts, &y.parts) };
            }
            _ => {
                let unsigned = self.is(ty, Class::UNSIGNED);
                let y = if op == BinaryOp::AndNot {
                    self.op(Op::Not, (y.parts[0],))
                } else {
                    y.parts[0]
                };
                let op = match op {
                    BinaryOp::Add => Op::Add,
                    BinaryOp::Sub => Op::Sub,
                    BinaryOp::Mul => Op::Mul,
                    BinaryOp::Div if unsigned => Op::DivU,
                    BinaryOp::Div => Op::Div,
                    BinaryOp::Rem if unsigned => Op::RemU,
                    BinaryOp::Rem => Op::Rem,
                    BinaryOp::Or => Op::Or,
                    BinaryOp::Xor => Op::Xor,
                    _ => Op::And,
                };
                self.op(op, (x.parts[0], y))
            }
        };
        Value::scalar(ty, part)
    }

    /// Go's shifts do not wrap their counts.
    fn shift(&mut self, op: BinaryOp, x: &Value, count: &Value) -> Operand {
        let (value, signed) = (x.parts[0], self.is(x.ty, Class::SIGNED));
        let (scalar, wide) = (self.code.type_of(value), self.widen(count));
        if self.is(count.ty, Class::SIGNED) && !matches!(wide, Operand::Const(..)) {
            let is_natural = self.op(Op::Le, (0, wide));
            self.check(is_natural, Check::NegativeShift, wide, int(0));
        }
        let width = 8 * scalar.size();
        let in_range = self.op(Op::LtU, (wide, int(width)));
        if op == BinaryOp::Shr && signed {
            let count = self.op(Op::Choose, (in_range, wide, int(width - 1)));
            return self.op(Op::Shr, (value, count));
        }
        let shifted = self.op(if op == BinaryOp::Shl { Op::Shl } else { Op::ShrU }, (value, wide));
        self.op(Op::Choose, (in_range, shifted, Operand::Const(scalar, 0)))
    }

    /// An integer as an `i64`.
    pub fn widen(&mut self, integer: &Value) -> Operand {
        let signed = self.is(integer.ty, Class::SIGNED);
        match integer.parts[0] {
            Operand::Const(scalar, bits) if !signed || bits >> (8 * scalar.size() - 1) == 0 => {
                Operand::Const(I64, bits)
            }
            part if self.code.type_of(part) == I64 => part,
            part => self
                .code
                .typed(I64, if signed { Op::Convert } else { Op::ConvertU }, (part,))
                .into(),
        }
    }

    fn complex(&mut self, op: BinaryOp, x: &[Operand], y: &[Operand]) -> Parts {
        if let BinaryOp::Add | BinaryOp::Sub = op {
            let op = if op == BinaryOp::Add { Op::Add } else { Op::Sub };
            return smallvec![self.op(op, (x[0], y[0])), self.op(op, (x[1], y[1]))];
        }
        let scalar = self.code.type_of(x[0]);
        let wide = x
            .iter()
            .chain(y)
            .map(|&part| self.code.typed(F64, Op::Convert, (part,)).into())
            .collect();
        let parts = self
            .runtime(if op == BinaryOp::Mul { "multiplyComplex" } else { "divideComplex" }, wide);
        parts.into_iter().map(|part| self.code.typed(scalar, Op::Convert, (part,)).into()).collect()
    }

    pub fn less(&mut self, x: &Value, y: &Value, or_equal: bool) -> Operand {
        let (signed, unsigned) = if or_equal { (Op::Le, Op::LeU) } else { (Op::Lt, Op::LtU) };
        if self.is(x.ty, Class::STRING) {
            let order = self.runtime("abi.CompareBytes", [&x.parts[..], &y.parts[..]].concat())[0];
            return self.op(signed, (order, 0));
        }
        let op = if self.is(x.ty, Class::UNSIGNED) { unsigned } else { signed };
        self.op(op, (x.parts[0], y.parts[0]))
    }

    /// Whether two values are equal just if all their bytes are.
    fn is_plain_bytes(&mut self, ty: TypeId) -> bool {
        let compared = self.key_parts(ty).into_iter().map(|(_, part)| match part {
            KeyPart::Bytes(size) => size,
            _ => 0,
        });
        compared.sum::<usize>() == self.shape(ty).size
    }

    /// Whether it is a struct for which comparing field by field takes little code.
    fn has_few_parts(&mut self, ty: TypeId) -> bool {
        !self.fields(ty).is_empty() && self.key_parts(ty).len() <= MAX_INLINE_PARTS
    }

    pub fn equal(&mut self, x: Value, y: Value) -> Operand {
        let (x, y) = if self.is_interface(y.ty) { (y, x) } else { (x, y) };
        if self.is_interface(x.ty) && !self.is_interface(y.ty) && y.ty != TypeId::UNTYPED_NIL {
            let y = Value { ty: y.ty.or_default(), ..y };
            let same_type = self.holds(&x, y.ty);
            return self.and_then(same_type, |this| {
                let held = this.unbox(&x, y.ty);
                this.equal(held, y)
            });
        }
        let (ty, y) = (x.ty, self.coerce(y, x.ty));
        match self.kind(ty) {
            _ if self.shape(ty).is_large() && self.is_plain_bytes(ty) => {
                let size = self.shape(ty).size;
                self.same_bytes(x.parts[0], y.parts[0], int(size))
            }
            _ if self.shape(ty).is_large() && !self.has_few_parts(ty) => {
                let comparer = self.comparer(ty);
                self.op(Service::ValuesEqual, (comparer, x.parts[0], y.parts[0]))
            }
            Type::Interface(_) => {
                let same_type = self.op(Op::Eq, (x.parts[0], y.parts[0]));
                self.and_then(same_type, |this| {
                    this.runtime("sameData", vec![x.parts[0], x.parts[1], y.parts[1]])[0]
                })
            }
            Type::Struct(fields) => {
                let places = [self.as_place(x), self.as_place(y)];
                let named =
                    (0..fields.len()).filter(|&index| fields[index].name.name != Name::BLANK);
                named.fold(truth(true), |so_far, index| {
                    self.and_then(so_far, |this| {
                        let [x, y] = places.each_ref().map(|place| {
                            let field = this.field(place, index);
                            this.load(&field)
                        });
                        this.equal(x, y)
                    })
                })
            }
            _ if self.is(ty, Class::STRING) => self.strings_equal(&x.parts, &y.parts),
            _ => {
                let each: Vec<_> =
                    x.parts.iter().zip(&y.parts).map(|(&x, &y)| self.op(Op::Eq, (x, y))).collect();
                each.into_iter()
                    .reduce(|all, one| self.op(Op::And, (all, one)))
                    .unwrap_or(truth(true))
            }
        }
    }
}
