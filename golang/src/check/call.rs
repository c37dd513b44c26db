//! Checks calls of functions.

use super::operand::{Mode, Operand};
use crate::diagnostic::Checked;
use crate::program::Program;
use crate::syntax::{ExprId, Exprs};
use crate::types::{Signature, Type, TypeId};

impl Program {
    pub(super) fn call(
        &mut self,
        expr: ExprId,
        callee: ExprId,
        args: Exprs,
        spread: bool,
    ) -> Checked<Operand> {
        let mut func = self.operand(callee, None)?;
        let result = match func.mode {
            Mode::Type => {
                self.require_instantiated(&func)?;
                self.refuse_constraint(callee, func.ty);
                if args.len() != 1 || spread {
                    return self.fail(
                        expr,
                        format!("conversion to {} takes exactly one argument", self.show(func.ty)),
                    );
                }
                let x = self.value(args.at(0))?;
                return self.conversion(expr, x, func.ty);
            }
            Mode::Builtin(builtin) => self.builtin(expr, builtin, args, spread)?,
            _ => {
                let Type::Func(signature) = self.core_shape(func.ty) else {
                    return self.refuse_to(
                        "invalid operation: cannot call non-function",
                        &func,
                        "",
                    );
                };
                self.note_call(callee);
                let mut values = self.arguments(args, spread)?;
                match *self.pass_arguments(expr, &mut func, signature, &mut values, spread)?.results
                {
                    [] => Operand::no_value(expr),
                    [ty] => Operand::computed(expr, ty),
                    ref types => Operand::computed(expr, self.intern(Type::Tuple(types.into()))),
                }
            }
        };
        self.checker.context.has_effects |= result.mode != Mode::Constant;
        Ok(result)
    }

    pub(super) fn arguments(&mut self, args: Exprs, spread: bool) -> Checked<Vec<Operand>> {
        let values = self.values(args).into_iter().collect::<Checked<Vec<_>>>()?;
        if spread && values.len() != args.len() {
            return self.fail(args.at(0), "cannot use ... with a call that has several results");
        }
        Ok(values)
    }

    /// Returns the signature, which is instantiated if `func` was generic.
    fn pass_arguments(
        &mut self,
        call: ExprId,
        func: &mut Operand,
        mut signature: Signature,
        args: &mut [Operand],
        spread: bool,
    ) -> Checked<Signature> {
        let fixed = signature.params.len() - usize::from(signature.variadic && !spread);
        let name = func.expr;
        let wrong = |program: &Self, how| {
            let want = program.show(func.ty);
            format!("{how} arguments in call to {}, of type {want}", program.quote(name))
        };
        if spread && !signature.variadic {
            return self.fail(
                call,
                format!("cannot use ... in call to non-variadic {}", self.quote(name)),
            );
        } else if args.len() < fixed {
            return self.fail(self[call].span.last(), wrong(self, "not enough"));
        } else if args.len() > fixed && fixed == signature.params.len() {
            return self.fail(args[fixed].expr, wrong(self, "too many"));
        }
        if func.generic.is_some() {
            let params: Vec<_> =
                (0..args.len()).map(|index| self.param_type(&signature, fixed, index)).collect();
            self.infer_call(call, func, &params, args)?;
            if let Type::Func(instance) = &self[func.ty] {
                signature = instance.clone();
            }
        }
        for (index, arg) in args.iter_mut().enumerate() {
            _ = self.assign(arg, self.param_type(&signature, fixed, index), "argument");
        }
        Ok(signature)
    }

    /// The type for an argument. Those after the first `fixed` are gathered into a slice.
    fn param_type(&self, signature: &Signature, fixed: usize, index: usize) -> TypeId {
        let param = signature.params[index.min(fixed)];
        match self[param] {
            Type::Slice(elem) if index >= fixed => elem,
            _ => param,
        }
    }
}
