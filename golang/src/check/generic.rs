//! Instantiates generic functions and types, and makes sure that stenciling them would end.

use foldhash::{HashMap, HashSet};

use super::operand::{Generic, Mode, Operand};
use crate::diagnostic::Checked;
use crate::object::{ObjectId, ObjectKind};
use crate::program::Program;
use crate::query::Instance;
use crate::syntax::{Expr, ExprId, Exprs};
use crate::types::{Type, TypeId, Types};

/// The type parameter `from` is, or is part of, an argument for the type parameter `to`.
pub(super) struct Flow {
    from: TypeId,
    to: TypeId,
    /// Whether the argument is more than `from` alone.
    grows: bool,
    at: ExprId,
}

impl Program {
    /// Checks `generic[syntax]`. A function may leave its last arguments to inference.
    pub(super) fn explicit_instance(
        &mut self,
        expr: ExprId,
        generic: Generic,
        syntax: Exprs,
    ) -> Checked<Operand> {
        let Generic { object, args: earlier } = generic;
        self.require_version(expr, 18, "instantiation");
        let args = syntax.iter().map(|arg| self.value_type(arg)).collect::<Checked<Vec<_>>>()?;
        let (wanted, is_func) =
            (self[object].type_params.len(), matches!(self[object].kind, ObjectKind::Func(_)));
        if !earlier.is_empty() || args.len() > wanted || args.len() < wanted && !is_func {
            let (name, given) = (self.text(self[object].name), args.len());
            return self
                .fail(expr, format!("{name} takes {wanted} type arguments, and got {given}"));
        } else if !is_func {
            return Ok(Operand::new(expr, Mode::Type, self.instantiate(expr, object, args.into())));
        }
        let mut x = Operand::computed(expr, self[object].ty);
        if args.len() == wanted {
            self.instantiate_func(&mut x, object, args.into());
        } else {
            x.generic = Some(Box::new(Generic { object, args }));
            // Constraints alone may give the rest. If not, the context has to.
            self.infer_from_constraints(&mut x);
        }
        Ok(x)
    }

    pub(super) fn instantiate_func(&mut self, x: &mut Operand, object: ObjectId, args: Types) {
        let ObjectKind::Func(func) = self[object].kind else { return };
        (x.ty, x.generic) = (self.instantiate(x.expr, object, args.clone()), None);
        let mut expr = x.expr;
        loop {
            self.notes.expr_mut(expr).ty = x.ty;
            self.notes.instances.insert(expr, Instance { func, args: args.clone() });
            match self[expr].kind {
                Expr::Paren(inner) | Expr::Index { base: inner, .. } => expr = inner,
                _ => break,
            }
        }
    }

    fn instantiate(&mut self, at: ExprId, object: ObjectId, args: Types) -> TypeId {
        let params = self[object].type_params.clone();
        for (&to, &arg) in params.iter().zip(&*args) {
            let flows = self.mentioned_params(arg).into_iter();
            self.checker.flows.extend(flows.map(|from| Flow { from, to, grows: from != arg, at }));
        }
        let ty = self.substitute(self[object].ty, &params, &args);
        self.later(move |program| program.check_constraints(at, &params, &args));
        ty
    }

    fn check_constraints(&mut self, at: ExprId, params: &[TypeId], args: &[TypeId]) {
        for (index, (&param, &arg)) in params.iter().zip(args).enumerate() {
            let declared = self.constraint(param);
            let constraint = self.substitute(declared, params, args);
            if let Some(why) = self.explain_unsatisfied(arg, constraint, self.file().version) {
                let written = if let Expr::Index { indices, .. } = self[at].kind {
                    indices.get(index)
                } else {
                    None
                };
                let (arg, constraint) = (self.show(arg), self.show(constraint));
                return self.report(
                    written.unwrap_or(at),
                    format!("{arg} does not satisfy {constraint} ({why})"),
                );
            }
        }
    }

    /// Reports a type parameter that flows back into itself as part of a larger type.
    pub(super) fn check_instantiation_cycles(&mut self) {
        let flows = std::mem::take(&mut self.checker.flows);
        let mut successors = HashMap::<_, Vec<_>>::default();
        for flow in &flows {
            successors.entry(flow.from).or_default().push(flow.to);
        }
        let is_on_cycle = |flow: &&Flow| {
            let (mut seen, mut pending) = (HashSet::default(), vec![flow.to]);
            while let Some(param) = pending.pop() {
                if seen.insert(param) {
                    pending.extend(successors.get(&param).into_iter().flatten());
                }
            }
            seen.contains(&flow.from)
        };
        if let Some(flow) = flows.iter().filter(|flow| flow.grows).find(is_on_cycle)
            && let Type::Param(param) = self[flow.to]
        {
            let (name, place) = (self.text(self[param].name), self.location(self[flow.at].span));
            let why = format!("the argument for {name} grows without end at {place}");
            self.report(self[param].owner, format!("instantiation cycle: {why}"));
        }
    }
}
