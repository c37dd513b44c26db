//! The table of the values that a host can name.

use std::sync::Arc;

use gort_codegen::Operand;
use gort_golang::syntax::FuncId;
use gort_golang::types::{Lookup, TypeId, Types};

use crate::Body;
use crate::shapes::int;

/// A value that a host can name by its index, with its type.
#[derive(Clone)]
pub enum Export {
    /// A function that is not generic.
    Function(TypeId, FuncId),
    /// A method, as a function whose first parameter is the receiver.
    Method(TypeId, Arc<Lookup>),
    /// A nil channel, which is there for its type.
    Channel(TypeId),
}

impl Export {
    /// Its type.
    pub fn ty(&self) -> TypeId {
        let (Self::Function(ty, _) | Self::Method(ty, _) | Self::Channel(ty)) = self;
        *ty
    }
}

impl Body<'_, '_> {
    /// The body of the function with `//go:gort exports`, which returns them as a `[]any`.
    pub fn list_exports(&mut self) {
        let (exports, mut words) = (std::mem::take(&mut self.world.tables.exports), Vec::new());
        for export in &exports {
            let value = match *export {
                Export::Function(_, func) => {
                    let function = self.instance(func, Types::default());
                    self.function_value(function).into()
                }
                Export::Method(ty, ref method) => {
                    let receiver = self.signature(ty).params[0];
                    self.method_closure(receiver, method, ty)
                }
                Export::Channel(_) => Operand::NULL,
            };
            words.extend([self.descriptor(export.ty()).into(), value]);
        }
        let table = self.read_only(8 * words.len(), (0..).step_by(8).zip(words));
        self.code.ret(vec![table.into(), int(exports.len()), int(exports.len())]);
    }
}
