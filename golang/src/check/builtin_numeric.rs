//! Checks and folds `complex`, `real`, `imag`, `min` and `max`.

use super::Builtin;
use super::operand::Operand;
use crate::constant::Constant;
use crate::diagnostic::Checked;
use crate::program::Program;
use crate::syntax::ExprId;
use crate::types::{Basic, Class, TypeId};

impl Program {
    pub(super) fn complex(&mut self, call: ExprId, args: &mut [Operand]) -> Checked<Operand> {
        let part = match args.iter().find(|arg| !arg.ty.is_untyped()) {
            Some(typed) => typed.ty,
            None if args.iter().all(|arg| arg.value.is_some()) => TypeId::UNTYPED_FLOAT,
            None => TypeId::FLOAT64,
        };
        let ty = match self.basic(part) {
            Some(Basic::Float32) => TypeId::COMPLEX64,
            Some(Basic::Float64) => TypeId::COMPLEX128,
            Some(Basic::UntypedFloat) => TypeId::UNTYPED_COMPLEX,
            _ => {
                return self.fail(
                    call,
                    format!("arguments of complex have type {}, not a float type", self.show(part)),
                );
            }
        };
        args.iter_mut().try_for_each(|arg| self.assign(arg, part, "argument to complex"))?;
        let value = |index: usize| args[index].value.as_ref().and_then(Constant::to_real);
        Ok(match value(0).zip(value(1)) {
            Some((real, imaginary)) => {
                Operand::constant(call, ty, Constant::complex(real, imaginary))
            }
            None => Operand::computed(call, ty),
        })
    }

    pub(super) fn complex_part(
        &mut self,
        call: ExprId,
        builtin: Builtin,
        x: &Operand,
    ) -> Checked<Operand> {
        let parts = x.value.as_ref().and_then(Constant::parts);
        let ty = match self.basic(x.ty) {
            Some(Basic::Complex64) => TypeId::FLOAT32,
            Some(Basic::Complex128) => TypeId::FLOAT64,
            _ if x.ty.is_untyped() && parts.is_some() => TypeId::UNTYPED_FLOAT,
            _ => return self.bad_argument(builtin, x),
        };
        Ok(match parts {
            Some((real, _)) if builtin == Builtin::Real => {
                Operand::constant(call, ty, Constant::float(real))
            }
            Some((_, imaginary)) => Operand::constant(call, ty, Constant::float(imaginary)),
            None => Operand::computed(call, ty),
        })
    }

    /// Checks `min` or `max`.
    pub(super) fn extreme(
        &mut self,
        call: ExprId,
        builtin: Builtin,
        mut args: Vec<Operand>,
    ) -> Checked<Operand> {
        if let Some(unordered) = args.iter().find(|arg| !self.is(arg.ty, Class::ORDERED)) {
            return self.refuse_to("invalid argument:", unordered, "cannot be ordered");
        }
        let are_constant = args.iter().all(|arg| arg.value.is_some());
        let widest = args.iter().map(|arg| arg.ty).fold(args[0].ty, TypeId::max);
        let ty = match args.iter().find(|arg| !arg.ty.is_untyped()) {
            Some(typed) => typed.ty,
            None if are_constant => widest,
            None => widest.or_default(),
        };
        for arg in &mut args {
            if arg.ty != ty && !(arg.ty.is_untyped() && self.convert_untyped(arg, ty)?) {
                return self.refuse_to(
                    "invalid argument:",
                    arg,
                    &format!("does not match {}", self.show(ty)),
                );
            }
        }
        let values = args.into_iter().filter_map(|arg| arg.value).filter(|_| are_constant);
        let order = |a: &Constant, b: &Constant| a.compare(b).unwrap_or(std::cmp::Ordering::Equal);
        let best =
            if builtin == Builtin::Min { values.min_by(order) } else { values.max_by(order) };
        Ok(best.map_or(Operand::computed(call, ty), |value| Operand::constant(call, ty, value)))
    }
}
