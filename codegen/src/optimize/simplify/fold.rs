//! The value of an operation that has no effect: a constant, an operand, or a new value.

use super::bounds::opposite;
use super::values::{Origin, Value, Values};
use crate::{Op, Type};

pub(super) fn signed(ty: Type, bits: u64) -> i64 {
    let spare = 64 - 8 * ty.size();
    (bits << spare) as i64 >> spare
}

/// What the optimiser needs of constant arithmetic. The rest is left to Cranelift.
fn on_integers(op: Op, ty: Type, x: u64, y: u64) -> Option<u64> {
    let count = y % (8 * ty.size() as u64);
    Some(match op {
        Op::Add => x.wrapping_add(y),
        Op::Sub => x.wrapping_sub(y),
        Op::Mul => x.wrapping_mul(y),
        Op::Div if y != 0 => signed(ty, x).wrapping_div(signed(ty, y)) as u64,
        Op::DivU => x.checked_div(y)?,
        Op::Neg => x.wrapping_neg(),
        Op::Not => !x,
        Op::And => x & y,
        Op::Or => x | y,
        Op::Xor => x ^ y,
        Op::Shl => x << count,
        Op::Shr => (signed(ty, x) >> count) as u64,
        Op::ShrU => x >> count,
        Op::Convert => signed(ty, x) as u64,
        Op::ConvertU => x,
        _ => return None,
    })
}

impl Values {
    /// The result has type `ty`. A unary operation has its operand twice.
    pub fn apply(&mut self, ty: Type, op: Op, x: Value, y: Value) -> Value {
        let from = self[x].ty;
        if from.is_float() || ty.is_float() {
            return self.computed(ty, op, x, y);
        }
        let (first, second) = (self.as_bits(x), self.as_bits(y));
        let folded = first.zip(second).and_then(|(x, y)| on_integers(op, from, x, y));
        let decided = op.is_comparison().then(|| self.decide(op, x, y)).flatten();
        if let Some(bits) = folded.or(decided.map(u64::from)) {
            return self.integer(ty, bits as i64);
        }
        match (op, second, self[x].origin.clone()) {
            (Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Eq | Op::Ne, None, _)
                if first.is_some() =>
            {
                self.apply(ty, op, y, x)
            }
            (Op::Convert | Op::ConvertU, ..) if from == ty => x,
            (
                Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr | Op::ShrU | Op::Offset,
                Some(0),
                _,
            )
            | (Op::Mul | Op::Div | Op::DivU, Some(1), _) => x,
            (Op::Mul | Op::And, Some(0), _) => y,
            (Op::Sub, Some(bits), _) => {
                let negated = self.integer(ty, bits.wrapping_neg() as i64);
                self.apply(ty, Op::Add, x, negated)
            }
            (Op::Add | Op::Offset, Some(bits), Origin::Computed(inner, base, more))
                if inner == op
                    && let Some(more) = self.as_bits(more) =>
            {
                let sum = self.integer(self[y].ty, bits.wrapping_add(more) as i64);
                let value = self.apply(ty, op, base, sum);
                let range = self.range_at_birth(ty, &Origin::Computed(op, x, y));
                self.narrow(value, range.least, range.most);
                value
            }
            (Op::Sub, _, Origin::Computed(Op::Add, base, more)) if base == y => more,
            (Op::Eq | Op::Ne, Some(0), Origin::Computed(inner, a, b))
                if inner.is_comparison() && !self[a].ty.is_float() =>
            {
                if op == Op::Ne {
                    x
                } else {
                    self.apply(ty, opposite(inner), b, a)
                }
            }
            _ => self.computed(ty, op, x, y),
        }
    }

    pub fn choose(&mut self, condition: Value, x: Value, y: Value) -> Value {
        if let Some(holds) = self.truth(condition).or((x == y).then_some(true)) {
            return if holds { x } else { y };
        }
        let (value, a, b) = (self.fresh(self[x].ty, Origin::Unknown), self.range(x), self.range(y));
        self.narrow(value, a.least.min(b.least), a.most.max(b.most));
        // The lesser of two.
        if self[condition].origin == Origin::Computed(Op::Lt, x, y) && self[x].ty.is_integer() {
            [x, y].into_iter().for_each(|operand| self.assume(Op::Le, value, operand));
        }
        value
    }
}
