//! Joining and comparing strings, and the conversions that need no copy.

use gort_codegen::Type::{I8, I16, I32, I64};
use gort_codegen::{Op, Operand};
use gort_golang::Mode;
use gort_golang::syntax::{BinaryOp, Expr, ExprId};
use gort_golang::types::{Class, Type, TypeId};

use crate::places::Place;
use crate::shapes::{int, truth};
use crate::{Body, Value};

/// A constant of up to this many bytes is compared without a call.
const MAX_INLINE: u64 = 32;

impl Body<'_, '_> {
    pub fn is_bytes(&mut self, ty: TypeId) -> bool {
        matches!(self.kind(ty), Type::Slice(element) if self.shape(element).size == 1)
    }

    /// The value of an expression that is only read, and at once. If it converts between a string
    /// and bytes, it then shares their memory.
    pub fn borrowed(&mut self, expr: ExprId) -> Value {
        let program = &*self.world.program;
        if let Expr::Call { callee, args, .. } = program[program.unparen(expr)].kind
            && program.mode(callee) == Mode::Type
            && program.constant(expr).is_none()
        {
            let (from, ty) = (self.type_of(args.at(0)), self.type_of(expr));
            if self.is_bytes(from) && self.is(ty, Class::STRING) {
                return Value { ty, parts: self.expr(args.at(0)).parts[..2].into() };
            } else if self.is(from, Class::STRING) && self.is_bytes(ty) {
                let parts = self.expr(args.at(0)).parts;
                return Value { ty, parts: [parts[0], parts[1], parts[1]][..].into() };
            }
        }
        self.expr(expr)
    }

    /// A sum of strings, which is made in one allocation.
    pub fn concatenation(&mut self, mut sum: ExprId) -> Value {
        let (ty, mut terms) = (self.type_of(sum), Vec::new());
        while let Expr::Binary { op: BinaryOp::Add, left, right } = self.world.program[sum].kind
            && self.world.program.constant(sum).is_none()
        {
            terms.push(right);
            sum = left;
        }
        terms.push(sum);
        let values: Vec<_> = terms.into_iter().rev().map(|term| self.expr(term)).collect();
        if let [x, y] = &values[..] {
            return Value { ty, parts: self.runtime("concat", [&x.parts[..], &y.parts].concat()) };
        }
        let array = self.program().intern(Type::Array { len: values.len() as u64, elem: ty });
        let address = self.scratch(array);
        let sequence = self.sequence_at(Place::memory(array, address));
        for (index, value) in values.iter().enumerate() {
            let place = self.element_at(&sequence, int(index));
            self.store(&place, value);
        }
        Value { ty, parts: self.runtime("concatAll", vec![address, sequence.len, sequence.len]) }
    }

    pub fn strings_equal(&mut self, x: &[Operand], y: &[Operand]) -> Operand {
        let same_len = self.op(Op::Eq, (x[1], y[1]));
        match if let Operand::Const(..) = y[1] { y[1] } else { x[1] } {
            Operand::Const(_, 0) => same_len,
            len => self.and_then(same_len, |this| this.same_bytes(x[0], y[0], len)),
        }
    }

    /// Compares few bytes by the widest loads that fit. The last may overlap the one before.
    pub fn same_bytes(&mut self, x: Operand, y: Operand, len: Operand) -> Operand {
        let len = match len {
            Operand::Const(_, len) if len <= MAX_INLINE => len as usize,
            _ => return self.runtime("abi.SameBytes", vec![x, y, len])[0],
        };
        let piece = [I64, I32, I16].into_iter().find(|ty| ty.size() <= len).unwrap_or(I8);
        let offsets =
            (0..len).step_by(piece.size()).map(|offset| int(offset.min(len - piece.size())));
        offsets.fold(truth(true), |so_far, offset| {
            self.and_then(so_far, |this| {
                let [x, y] = [x, y].map(|bytes| this.code.typed(piece, Op::Load, (bytes, offset)));
                this.op(Op::Eq, (x, y))
            })
        })
    }
}
