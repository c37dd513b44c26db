//! Checks calls of the functions of `unsafe`.

use super::Builtin;
use super::operand::Operand;
use crate::constant::Constant;
use crate::diagnostic::Checked;
use crate::program::Program;
use crate::syntax::ExprId;
use crate::types::{Type, TypeId};

impl Program {
    pub(super) fn unsafe_builtin(
        &mut self,
        call: ExprId,
        builtin: Builtin,
        args: &mut [Operand],
    ) -> Checked<Operand> {
        let (x, context) = (&mut args[0], "argument");
        let bytes = self.intern(Type::Pointer(TypeId::UINT8));
        let ty = match builtin {
            Builtin::Add => {
                self.assign(x, TypeId::UNSAFE_POINTER, context).map(|()| TypeId::UNSAFE_POINTER)?
            }
            Builtin::String => self.assign(x, bytes, context).map(|()| TypeId::STRING)?,
            Builtin::StringData => self.assign(x, TypeId::STRING, context).map(|()| bytes)?,
            Builtin::Slice | Builtin::SliceData => match (builtin, self.core_shape(x.ty)) {
                (Builtin::Slice, Type::Pointer(elem)) => self.intern(Type::Slice(elem)),
                (Builtin::SliceData, Type::Slice(elem)) => self.intern(Type::Pointer(elem)),
                _ => return self.bad_argument(builtin, x),
            },
            Builtin::Offsetof => return self.offset(call, x),
            _ => {
                let ty = self.settle(x, context)?;
                let layout = self.layout(ty);
                let measure =
                    layout.map(|it| if builtin == Builtin::Sizeof { it.size } else { it.align });
                return self.measurement(call, ty, measure);
            }
        };
        if let Some(length) = args.get_mut(1) {
            self.require_integer(length)?;
            let least = if builtin == Builtin::Add { i64::MIN.into() } else { 0 };
            let value = length.value.as_ref().and_then(Constant::to_i128);
            if value.is_some_and(|value| !(least..=i64::MAX.into()).contains(&value)) {
                return self.refuse_to("invalid argument: length", length, "is out of range");
            }
        }
        Ok(Operand::computed(call, ty))
    }

    /// A size that is constant, unless it depends on a type parameter in `ty`.
    fn measurement(&mut self, call: ExprId, ty: TypeId, measure: Option<u64>) -> Checked<Operand> {
        match measure {
            Some(measure) => Ok(Operand::int(call, TypeId::UINTPTR, measure)),
            None if self.is_generic(ty) => Ok(Operand::computed(call, TypeId::UINTPTR)),
            None => self.fail(call, format!("type {} is too large", self.show(ty))),
        }
    }

    fn offset(&mut self, call: ExprId, x: &Operand) -> Checked<Operand> {
        let selection =
            self.selection(self.unparen(x.expr)).map(|selection| selection.lookup.clone());
        let Some(field) = selection.filter(|lookup| lookup.is_field()) else {
            return self.refuse_to("invalid argument:", x, "is not a selected field");
        };
        if field.path[1..].iter().any(|step| step.through_pointer) {
            return self.refuse_to("invalid argument: field", x, "is embedded via a pointer");
        }
        let offset =
            field.path.iter().map(|step| Some(self.field_offsets(step.owner)?[step.index])).sum();
        self.measurement(call, field.path[0].owner, offset)
    }
}
