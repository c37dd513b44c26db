//! Conversions, and values going into and out of interfaces.

use gort_codegen::Type::{I8, I64};
use gort_codegen::{Exit, Op, Operand};
use gort_golang::types::{Class, Type, TypeId};
use smallvec::smallvec;

use crate::places::Place;
use crate::shapes::int;
use crate::slices::Check;
use crate::{Body, Value};

impl Body<'_, '_> {
    /// The conversion that an assignment makes.
    pub fn coerce(&mut self, value: Value, ty: TypeId) -> Value {
        if value.ty == TypeId::UNTYPED_NIL {
            return self.zero(ty);
        }
        if value.ty == ty || !self.is_interface(ty) || self.is_interface(value.ty) {
            return Value { ty, ..value };
        }
        let value = Value { ty: value.ty.or_default(), ..value };
        let is_constant = |part: &Operand| matches!(part, Operand::Const(..) | Operand::Data(_));
        let data = match self.shape(value.ty).leaves.clone() {
            _ if self.is_direct(value.ty) => value.parts[0],
            Some(leaves) if value.parts.iter().all(is_constant) => {
                let size = self.shape(value.ty).size;
                self.read_only(
                    size,
                    leaves.iter().map(|&(offset, _)| offset as usize).zip(value.parts),
                )
                .into()
            }
            _ => self.boxed(&value),
        };
        Value { ty, parts: smallvec![self.descriptor(value.ty).into(), data] }
    }

    /// `ty(value)`.
    pub fn convert(&mut self, value: Value, ty: TypeId) -> Value {
        let (from, parts) = (value.ty, &value.parts);
        let holds_bytes = |this: &mut Self, slice| {
            let element = this.element(slice);
            this.shape(element).size == 1
        };
        let parts = match (self.kind(from), self.kind(ty)) {
            (_, Type::Interface(_)) => return self.coerce(value, ty),
            (Type::Slice(_), Type::Basic(_)) => {
                let name = if holds_bytes(self, from) { "stringOfBytes" } else { "stringOfRunes" };
                self.runtime(name, parts.to_vec())
            }
            (Type::Basic(_), Type::Slice(_)) if from != TypeId::UNTYPED_NIL => {
                let name = if holds_bytes(self, ty) { "bytesOfString" } else { "runesOfString" };
                self.runtime(name, parts.to_vec())
            }
            (Type::Slice(_), Type::Array { len, .. }) => {
                self.check_at_most(int(len as usize), parts[1], Check::TooShortForArray);
                let array = self.load(&Place::memory(ty, parts[0]));
                return self.snapshot(&array);
            }
            (Type::Slice(_), Type::Pointer(array)) => {
                let len = self.sequence_at(Place::memory(array, parts[0])).len;
                self.check_at_most(len, parts[1], Check::TooShortForArray);
                smallvec![parts[0]]
            }
            _ if self.is(from, Class::INTEGER) && self.is(ty, Class::STRING) => {
                let code_point = self.widen(&value);
                self.runtime("stringOfRune", vec![code_point])
            }
            _ if self.is(from, Class::NUMERIC) && self.is(ty, Class::NUMERIC) => {
                let scalar = self.shape(ty).scalars()[0];
                let mut parts: crate::Parts =
                    parts.iter().map(|&part| self.convert_number(part, from, ty)).collect();
                parts.resize(self.shape(ty).scalars().len(), Operand::Const(scalar, 0));
                parts
            }
            _ if self.is(from, Class::INTEGER) != self.is(ty, Class::INTEGER)
                && from != TypeId::UNTYPED_NIL =>
            {
                let scalar = self.shape(ty).scalars()[0];
                smallvec![self.code.typed(scalar, Op::Bitcast, (parts[0],)).into()]
            }
            _ => return self.coerce(value, ty),
        };
        Value { ty, parts }
    }

    fn convert_number(&mut self, number: Operand, from: TypeId, to: TypeId) -> Operand {
        let (source, target) = (self.code.type_of(number), self.shape(to).scalars()[0]);
        if source == target {
            return number;
        }
        if !(source.is_float() && target.is_integer()) {
            let op = if self.is(from, Class::UNSIGNED) { Op::ConvertU } else { Op::Convert };
            return self.code.typed(target, op, (number,)).into();
        }
        // Go leaves a float that does not fit to the machine. Like amd64, this wraps through 64 bits.
        let mut wide: Operand = self.code.typed(I64, Op::Convert, (number,)).into();
        if target == I64 && self.is(to, Class::UNSIGNED) {
            let (unsigned, is_negative) =
                (self.code.typed(I64, Op::ConvertU, (number,)), self.op(Op::Lt, (wide, 0)));
            wide = self.op(Op::Choose, (is_negative, wide, unsigned));
        }
        self.code.typed(target, Op::Convert, (wide,)).into()
    }

    /// Whether an interface holds a value of type `ty`, or one that implements it.
    pub fn holds(&mut self, subject: &Value, ty: TypeId) -> Operand {
        let dynamic = subject.parts[0];
        if !self.is_interface(ty) {
            let wanted = self.descriptor(ty);
            return self.op(Op::Eq, (dynamic, wanted));
        }
        let is_set = self.op(Op::Ne, (dynamic, Operand::NULL));
        let methods = self
            .program()
            .interface(ty)
            .map(|interface| interface.methods.clone())
            .unwrap_or_default();
        let known = self.program().interface(subject.ty).unwrap_or_default();
        let unknown = methods.into_iter().filter(|method| !known.methods.contains(method));
        unknown.fold(is_set, |so_far, method| {
            let slot = self.selector(method);
            self.and_then(so_far, |this| this.runtime("hasMethod", vec![dynamic, int(slot)])[0])
        })
    }

    /// The value of type `ty` that an interface is known to hold.
    pub fn unbox(&mut self, subject: &Value, ty: TypeId) -> Value {
        match () {
            _ if self.is_interface(ty) => Value { ty, ..subject.clone() },
            _ if self.is_direct(ty) => Value::scalar(ty, subject.parts[1]),
            _ => self.load(&Place::memory(ty, subject.parts[1])),
        }
    }

    pub fn assert(&mut self, subject: &Value, ty: TypeId, may_fail: bool) -> (Value, Operand) {
        let holds = self.holds(subject, ty);
        if may_fail {
            return (self.or_zero(holds, ty, |this| this.unbox(subject, ty)), holds);
        }
        let fails = self.not(holds);
        self.rarely(fails, |this| {
            let [declared, wanted] = [subject.ty, ty].map(|ty| this.descriptor(ty).into());
            this.runtime("failAssertion", vec![declared, subject.parts[0], wanted]);
            this.end_block(Exit::Unreachable);
        });
        (self.unbox(subject, ty), Operand::Const(I8, 1))
    }
}
