//! What branches and checks tell of integers and pointers, and which comparisons that decides.

use super::fold::signed;
use super::values::{Origin, Value, Values};
use crate::{Op, Operand, Type};

/// How many known comparisons a proof may chain.
const MAX_CHAIN: usize = 3;
/// Only the latest bounds of a value are tried, which keeps proofs quick.
const MAX_BOUNDS: usize = 4;

/// The least and the greatest that an integer can be, as signed. A pointer is 0 if null, and else 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub least: i64,
    pub most: i64,
}

/// A comparison that holds, with the value that has the bound on its left.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub op: Op,
    pub right: Value,
}

impl Range {
    pub fn of(ty: Type) -> Self {
        let least = i64::MIN >> (64 - 8 * ty.size());
        if ty == Type::Ptr { Self::between(0, 1) } else { Self::between(least, !least) }
    }

    pub fn between(least: i64, most: i64) -> Self {
        Self { least, most }
    }

    /// These bounds, unless they do not fit the type, so that the operation may have wrapped.
    fn fitting(ty: Type, least: i128, most: i128) -> Self {
        let all = Self::of(ty);
        let fits = least >= all.least.into() && most <= all.most.into();
        if fits { Self::between(least as i64, most as i64) } else { all }
    }

    pub fn is_natural(self) -> bool {
        self.least >= 0
    }

    fn has(self, number: i64) -> bool {
        (self.least..=self.most).contains(&number)
    }
}

/// The comparison that holds, with its operands swapped, when this one does not.
pub(super) fn opposite(op: Op) -> Op {
    match op {
        Op::Eq => Op::Ne,
        Op::Ne => Op::Eq,
        Op::Lt => Op::Le,
        Op::Le => Op::Lt,
        Op::LtU => Op::LeU,
        _ => Op::LtU,
    }
}

fn is_strict(op: Op) -> bool {
    matches!(op, Op::Lt | Op::LtU)
}

fn is_unsigned(op: Op) -> bool {
    matches!(op, Op::LtU | Op::LeU)
}

impl Values {
    pub fn range(&self, value: Value) -> Range {
        let facts = &self[value];
        match facts.origin {
            Origin::Unknown | Origin::Computed(..) if self.is_doubtful => Range::of(facts.ty),
            _ => facts.range,
        }
    }

    /// The one integer that a value can be here.
    pub fn only_possibility(&self, value: Value) -> Option<Operand> {
        let (Range { least, most }, ty) = (self.range(value), self[value].ty);
        (least == most && ty.is_integer()).then(|| Operand::constant(ty, least as u64))
    }

    pub fn range_at_birth(&self, ty: Type, origin: &Origin) -> Range {
        match *origin {
            _ if ty.is_float() => Range::of(ty),
            Origin::Constant(Operand::Const(_, bits)) => {
                let number = if ty == Type::Ptr { (bits != 0).into() } else { signed(ty, bits) };
                Range::between(number, number)
            }
            Origin::Constant(Operand::Function(_)) => Range::between(1, i64::MAX),
            Origin::Constant(_) | Origin::Allocated | Origin::Closure(..) if ty == Type::Ptr => {
                Range::between(1, 1)
            }
            Origin::Computed(op, ..) if op.is_comparison() => Range::between(0, 1),
            Origin::Computed(op, x, y) if !self[x].ty.is_float() => {
                self.range_of_result(ty, op, x, y)
            }
            _ => Range::of(ty),
        }
    }

    fn range_of_result(&self, ty: Type, op: Op, x: Value, y: Value) -> Range {
        let (a, b, from) = (self.range(x), self.range(y), self[x].ty);
        let [a0, a1, b0, b1] = [a.least, a.most, b.least, b.most].map(i128::from);
        let (natural, width) = (a.is_natural() && b.is_natural(), 8 * from.size() as u64);
        let (count, unsigned_most) =
            (self.as_bits(y).map(|bits| bits % width), (1i128 << width) - 1);
        let (least, most) = match (op, count) {
            (Op::Offset, _) => (a0, 1),
            (Op::Add, _) => (a0 + b0, a1 + b1),
            (Op::Sub, _) if b.is_natural() && self.proves(Op::Le, y, x) => (0, a1 - b0),
            (Op::Sub, _) => (a0 - b1, a1 - b0),
            (Op::Mul, _) if natural => (a0 * b0, a1 * b1),
            (Op::And, _) if natural => (0, a1.min(b1)),
            (Op::And, _) if a.is_natural() => (0, a1),
            (Op::And, _) if b.is_natural() => (0, b1),
            (Op::Or | Op::Xor, _) if natural => {
                (0, ((a1 | b1) as u128 + 1).next_power_of_two() as i128 - 1)
            }
            (Op::Shl, Some(count)) if a.is_natural() => (a0 << count, a1 << count),
            (Op::Shr, Some(count)) => (a0 >> count, a1 >> count),
            (Op::ShrU, Some(count)) if a.is_natural() => (a0 >> count, a1 >> count),
            (Op::ShrU, Some(count)) => (0, unsigned_most >> count),
            (Op::Shr | Op::ShrU | Op::DivU, _) if a.is_natural() => (0, a1),
            (Op::Div, _) if natural => (0, a1 / b0.max(1)),
            (Op::RemU, _) if b.is_natural() => (0, (b1 - 1).max(0)),
            (Op::Rem, _) if natural => (0, (b1 - 1).max(0)),
            (Op::LeadingZeros | Op::TrailingZeros | Op::CountOnes, _) => (0, width.into()),
            (Op::Convert, _) => (a0, a1),
            (Op::ConvertU, _) if a.is_natural() => (a0, a1),
            (Op::ConvertU, _) => (0, unsigned_most),
            _ => return Range::of(ty),
        };
        Range::fitting(ty, least, most)
    }

    pub fn narrow(&mut self, value: Value, least: i64, most: i64) {
        let old = self[value].range;
        let new = Range::between(old.least.max(least), old.most.min(most));
        // Code that contradicts itself is never run, and is left as it is.
        if new != old && new.least <= new.most && !self.is_doubtful {
            self.set_range(value, new);
        }
    }

    /// Whether an integer or a pointer is other than zero.
    pub fn truth(&self, value: Value) -> Option<bool> {
        let range = self.range(value);
        let is_excluded =
            |bound: &Bound| bound.op == Op::Ne && self.as_bits(bound.right) == Some(0);
        if !range.has(0) || self.bounds(value).any(|bound| is_excluded(&bound)) {
            Some(true)
        } else {
            (range.least == range.most).then_some(false)
        }
    }

    pub fn assume_truth(&mut self, value: Value, holds: bool) {
        let zero = self.integer(self[value].ty, 0);
        self.assume(if holds { Op::Ne } else { Op::Eq }, value, zero);
        match self[value].origin {
            Origin::Computed(op, x, y) if op.is_comparison() && !self[x].ty.is_float() => {
                if holds {
                    self.assume(op, x, y)
                } else {
                    self.assume(opposite(op), y, x)
                }
            }
            _ => {}
        }
    }

    /// Takes it that a comparison of integers or of pointers holds.
    pub fn assume(&mut self, op: Op, x: Value, y: Value) {
        let (a, b, gap) = (self.range(x), self.range(y), i64::from(is_strict(op)));
        match op {
            _ if self.is_doubtful => return,
            Op::Eq => {
                self.narrow(x, b.least, b.most);
                self.narrow(y, a.least, a.most);
            }
            Op::Ne => {
                for (value, own, other) in [(x, a, b), (y, b, a)] {
                    let is_exact =
                        other.least == other.most && (self[x].ty != Type::Ptr || other.most == 0);
                    if is_exact && own.least < own.most {
                        let step = |end: i64| i64::from(end == other.least);
                        self.narrow(value, own.least + step(own.least), own.most - step(own.most));
                    }
                }
            }
            _ if !is_unsigned(op) || b.is_natural() => {
                let least = if is_unsigned(op) { a.least.max(0) } else { a.least };
                self.narrow(x, least, b.most.saturating_sub(gap));
                self.narrow(y, least.saturating_add(gap), b.most);
            }
            _ => {}
        }
        // A constant is compared with too many values to keep a list of them.
        if self.as_constant(x).is_none() || is_unsigned(op) {
            self.add_bound(x, Bound { op, right: y });
        }
        if matches!(op, Op::Eq | Op::Ne) && self.as_constant(y).is_none() {
            self.add_bound(y, Bound { op, right: x });
        }
    }

    fn bounds(&self, value: Value) -> impl Iterator<Item = Bound> {
        self[value].bounds.iter().rev().take(if self.is_doubtful { 0 } else { MAX_BOUNDS }).copied()
    }

    /// The result of a comparison of integers or of pointers.
    pub fn decide(&self, op: Op, x: Value, y: Value) -> Option<bool> {
        if self.proves(op, x, y) {
            Some(true)
        } else {
            self.proves(opposite(op), y, x).then_some(false)
        }
    }

    pub fn proves(&self, op: Op, x: Value, y: Value) -> bool {
        let (a, b) = (self.range(x), self.range(y));
        let is_stated =
            |x, y, fits: fn(Op) -> bool| self.bounds(x).any(|it| it.right == y && fits(it.op));
        match op {
            Op::Eq => {
                let is_exact = a.least == a.most && (self[x].ty != Type::Ptr || a.most == 0);
                x == y || a == b && is_exact || is_stated(x, y, |op| op == Op::Eq)
            }
            Op::Ne => {
                let differ = |op| op == Op::Ne || is_strict(op);
                let are_distinct = match (self.as_constant(x), self.as_constant(y)) {
                    (Some(Operand::Data(x)), Some(Operand::Data(y))) => x != y,
                    (Some(Operand::Function(x)), Some(Operand::Function(y))) => x != y,
                    _ => false,
                };
                are_distinct
                    || a.most < b.least
                    || b.most < a.least
                    || is_stated(x, y, differ)
                    || is_stated(y, x, differ)
            }
            _ => self.is_below(x, y, is_strict(op), is_unsigned(op), MAX_CHAIN),
        }
    }

    fn is_below(&self, x: Value, y: Value, strictly: bool, unsigned: bool, chain: usize) -> bool {
        let (a, b) = (self.range(x), self.range(y));
        let are_in_order = a.most < b.least || a.most == b.least && !strictly;
        let is_least = unsigned && !strictly && a == Range::between(0, 0);
        if x == y {
            return !strictly;
        } else if are_in_order && (!unsigned || a.is_natural()) || is_least {
            return true;
        }
        let Some(chain) = chain.checked_sub(1) else { return false };
        let through = |Bound { op, right }: Bound| {
            // The two orders agree on numbers that are not negative.
            let applies = match op {
                Op::Ne => false,
                Op::Eq => true,
                _ if is_unsigned(op) == unsigned => true,
                _ => self.range(if unsigned { x } else { right }).is_natural(),
            };
            applies && self.is_below(right, y, strictly && !is_strict(op), unsigned, chain)
        };
        let follows_one_below = match self[x].origin {
            Origin::Computed(Op::Add, before, one) if !strictly && self.as_bits(one) == Some(1) => {
                self.is_below(before, y, true, unsigned, chain)
            }
            _ => false,
        };
        follows_one_below || self.bounds(x).chain(self.bound_at_birth(x)).any(through)
    }

    /// What an operation's result is at most, in terms of an operand.
    fn bound_at_birth(&self, value: Value) -> Option<Bound> {
        let Origin::Computed(op, x, y) = self[value].origin else { return None };
        let (a, b) = (self.range(x), self.range(y));
        let (op, right) = match op {
            _ if self[x].ty != self[value].ty || !self[x].ty.is_integer() => return None,
            Op::Add
                if b.most < 0
                    && b.least > Range::of(self[y].ty).least
                    && self.range(value).is_natural() =>
            {
                (Op::LtU, x)
            }
            Op::Add if b.most < 0 && a.is_natural() => (Op::Lt, x),
            Op::Sub if b.is_natural() && self.range(value).is_natural() => (Op::LeU, x),
            Op::ShrU | Op::DivU => (Op::LeU, x),
            Op::And => (Op::LeU, y),
            Op::RemU => (Op::LtU, y),
            Op::Rem if a.is_natural() && b.is_natural() => (Op::LtU, y),
            _ => return None,
        };
        Some(Bound { op, right })
    }
}
