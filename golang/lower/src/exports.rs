//! The table of the values that a host can name.

use std::sync::Arc;

use gort_codegen::{FunctionId, Op, Operand};
use gort_golang::syntax::FuncId;
use gort_golang::types::{Class, Lookup, TypeId, Types};

use crate::Body;
use crate::shapes::{int, truth};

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
    /// Lets the host call an export that has only numbers with no help from the bridge, by the name
    /// that is its index.
    fn export_directly(&mut self, index: usize, ty: TypeId, function: FunctionId) {
        let signature = self.signature(ty);
        let mut values = signature.params.iter().chain(&*signature.results);
        if !values.all(|&ty| self.is(ty, Class::REAL.or(Class::BOOLEAN))) {
            return;
        }
        let id = self.declare_function(index.to_string(), &[], ty);
        (self.code.module[id].export, self.code.module[id].wrapper) = (true, true);
        self.nested(id, |body, params| {
            body.explain_panics(false);
            let argument = |(&word, &ty): (&Operand, _)| match body.is(ty, Class::BOOLEAN) {
                true => body.op(Op::Ne, (word, truth(false))),
                false => word,
            };
            let arguments: Vec<_> = params.iter().zip(&*signature.params).map(argument).collect();
            let results = body.code.function().results.clone();
            let results = body.code.call(function, arguments, &results);
            body.code.ret(results);
        });
    }

    /// The body of the function with `//go:gort exports`, which returns them as a `[]any`.
    pub fn list_exports(&mut self) {
        let (exports, mut words) = (std::mem::take(&mut self.world.tables.exports), Vec::new());
        for (index, export) in exports.iter().enumerate() {
            let value = match *export {
                Export::Function(ty, func) => {
                    let function = self.instance(func, Types::default());
                    self.export_directly(index, ty, function);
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
