//! Indexing and slicing, of arrays, slices and strings.

use gort_codegen::{Op, Operand};
use gort_golang::syntax::ExprId;
use gort_golang::types::{Class, Type, TypeId};
use smallvec::smallvec;

use crate::places::{At, Place};
use crate::shapes::int;
use crate::{Body, Value};

/// The codes of our checks. `runtime/compiler_errors.go` has their messages, in this order.
#[derive(Clone, Copy)]
pub(crate) enum Check {
    HighOverLen,
    HighOverCap,
    LowOverHigh,
    MaxOverLen,
    MaxOverCap,
    HighOverMax,
    LowOverHighOfThree,
    TooShortForArray,
    NegativeShift,
    MakeLen,
    MakeCap,
    MakeChan,
    Index,
}

/// Added to a check's code if its first operand has no sign.
const UNSIGNED: i64 = 64;

/// An index, or a bound of a slice, as an `i64`.
#[derive(Clone, Copy)]
pub(crate) struct Index {
    pub at: Operand,
    /// It may be too large for an `i64`, which only the message of a panic has to know.
    is_unsigned: bool,
}

/// Elements in a row.
pub(crate) struct Sequence {
    pub element: TypeId,
    pub base: Operand,
    pub offset: Operand,
    pub len: Operand,
    /// Only a slice has a capacity of its own.
    pub cap: Option<Operand>,
}

impl Body<'_, '_> {
    pub fn check(&mut self, holds: Operand, check: Check, x: Operand, y: Operand) {
        self.code.effect(Op::Check, (holds, check as i64, x, y));
    }

    pub fn check_at_most(&mut self, x: Operand, y: Operand, check: Check) {
        self.check_bound(Index { at: x, is_unsigned: false }, y, check);
    }

    pub fn index_value(&mut self, expr: ExprId) -> Index {
        let index = match self.world.program.constant(expr).cloned() {
            Some(constant) => self.constant(&constant, TypeId::INT),
            None => self.expr(expr),
        };
        let is_wide = self.shape(index.ty).size == 8;
        Index { at: self.widen(&index), is_unsigned: is_wide && self.is(index.ty, Class::UNSIGNED) }
    }

    pub fn check_index(&mut self, index: Index, len: Operand) {
        if index.is_unsigned {
            self.check_bound(index, len, Check::Index)
        } else {
            self.code.effect(Op::CheckIndex, (index.at, len))
        }
    }

    fn check_bound(&mut self, Index { at, is_unsigned }: Index, limit: Operand, check: Check) {
        let holds = self.op(if let Check::Index = check { Op::LtU } else { Op::LeU }, (at, limit));
        self.code.effect(
            Op::Check,
            (holds, check as i64 + UNSIGNED * i64::from(is_unsigned), at, limit),
        );
    }

    pub fn sequence(&mut self, expr: ExprId) -> Sequence {
        let place = self.place(expr);
        self.sequence_at(place)
    }

    pub fn sequence_at(&mut self, place: Place) -> Sequence {
        let element = self.element(place.ty);
        match (self.kind(place.ty), &place.at) {
            (Type::Array { len, .. }, &At::Memory(base, offset)) => {
                Sequence { element, base, offset, len: int(len as usize), cap: None }
            }
            (Type::Array { len, .. }, _) => Sequence {
                element,
                base: self.allocate(place.ty),
                offset: int(0),
                len: int(len as usize),
                cap: None,
            },
            (Type::Pointer(_), _) => {
                let pointer = self.load(&place);
                let array = self.deref(&pointer);
                self.sequence_at(array)
            }
            _ => {
                let parts = self.load(&place).parts;
                Sequence {
                    element,
                    base: parts[0],
                    offset: int(0),
                    len: parts[1],
                    cap: parts.get(2).copied(),
                }
            }
        }
    }

    pub fn element_at(&mut self, sequence: &Sequence, index: Operand) -> Place {
        let bytes = self.bytes(index, sequence.element);
        Place {
            ty: sequence.element,
            at: At::Memory(sequence.base, self.add(sequence.offset, bytes)),
        }
    }

    pub fn slice(&mut self, expr: ExprId, base: ExprId, bounds: [Option<ExprId>; 3]) -> Value {
        let (ty, sequence) = (self.type_of(expr), self.sequence(base));
        let [low, high, max] = bounds.map(|bound| bound.map(|bound| self.index_value(bound)));
        let (cap, has_cap) = (sequence.cap.unwrap_or(sequence.len), sequence.cap.is_some());
        self.at(expr);
        match (high, max) {
            (Some(high), Some(max)) => {
                self.check_bound(
                    max,
                    cap,
                    if has_cap { Check::MaxOverCap } else { Check::MaxOverLen },
                );
                self.check_bound(high, max.at, Check::HighOverMax);
            }
            (Some(high), None) => self.check_bound(
                high,
                cap,
                if has_cap { Check::HighOverCap } else { Check::HighOverLen },
            ),
            _ => {}
        }
        let (mut len, mut cap, mut skipped) =
            (high.map_or(sequence.len, |high| high.at), max.map_or(cap, |max| max.at), int(0));
        let is_string = self.is(ty, Class::STRING);
        if let Some(low) = low.filter(|low| low.at != int(0)) {
            self.check_bound(
                low,
                len,
                if max.is_some() { Check::LowOverHighOfThree } else { Check::LowOverHigh },
            );
            (len, cap) = (self.op(Op::Sub, (len, low.at)), self.op(Op::Sub, (cap, low.at)));
            // An empty tail keeps its base, so that no pointer is past the end of its object.
            skipped = self.op(Op::Choose, (if is_string { len } else { cap }, low.at, 0));
        }
        let first = self.element_at(&sequence, skipped);
        let data = self.address(&first);
        Value {
            ty,
            parts: if is_string { smallvec![data, len] } else { smallvec![data, len, cap] },
        }
    }
}
