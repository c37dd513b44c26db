//! Infers type arguments.
//!
//! 1. Each type parameter is replaced by a fresh unknown, so that a function can call itself.
//! 2. Parameters are unified with typed arguments.
//! 3. Unknowns are unified with their constraints, for as long as that tells something new.
//! 4. Untyped constants give their default types to unknowns that are still open.
//! 5. Unknowns inside the results are replaced by their own results.

use std::ops::Range;

use super::operand::{Generic, Mode, Operand};
use super::unify::{Fit, Unifier};
use crate::diagnostic::Checked;
use crate::program::Program;
use crate::syntax::ExprId;
use crate::types::{Type, TypeId};

#[derive(Default)]
struct Inference {
    unifier: Unifier,
    unknowns: Vec<TypeId>,
    /// For each unknown, the type parameter that it replaces, and its constraint over unknowns.
    params: Vec<(TypeId, TypeId)>,
}

/// One generic function among those of an inference.
struct Participant {
    generic: Generic,
    unknowns: Range<usize>,
    /// What stands for each type parameter: its written argument, or its unknown.
    stand_ins: Vec<TypeId>,
}

impl Program {
    /// Instantiates the generic `func`, and any generic functions among `args`.
    pub(super) fn infer_call(
        &mut self,
        call: ExprId,
        func: &mut Operand,
        params: &[TypeId],
        args: &mut [Operand],
    ) -> Checked<()> {
        self.require_version(call, 18, "implicit function instantiation");
        let mut inference = Inference::default();
        let Some(callee) = self.enter(&mut inference, func) else { return Ok(()) };
        let params: Vec<_> =
            params.iter().map(|&param| self.over_unknowns(&callee, param)).collect();
        let others: Vec<_> = args.iter().map(|arg| self.enter(&mut inference, arg)).collect();
        let mut untyped = Vec::new();
        for ((&param, arg), other) in params.iter().zip(&*args).zip(&others) {
            let ty = other.as_ref().map_or(arg.ty, |other| self.over_unknowns(other, arg.ty));
            if ty.is_untyped() {
                untyped.extend((arg.mode != Mode::Nil).then_some((param, ty)));
            } else if (other.is_some() || self.has_unknowns(param))
                && !inference.unifier.unify(self, param, ty, Fit::Assignable)
            {
                let wanted = self.best_known(&inference, param);
                let why = format!(
                    "does not match {} in call to {}",
                    self.show(wanted),
                    self.quote(func.expr)
                );
                return self.refuse(arg, &why);
            }
        }
        let types = self.solve(&mut inference, &untyped).or_else(|why| {
            self.fail(call, format!("in call to {}, {why}", self.quote(func.expr)))
        })?;
        self.conclude(func, callee, &types);
        for (arg, other) in args.iter_mut().zip(others) {
            if let Some(other) = other {
                self.require_version(arg.expr, 21, "passing a generic function");
                self.conclude(arg, other, &types);
            }
        }
        Ok(())
    }

    /// Instantiates a generic function that is assigned to a `target`.
    pub(super) fn infer_from_target(&mut self, x: &mut Operand, target: TypeId) -> Checked<()> {
        let mut inference = Inference::default();
        let (Type::Func(_), Some(func)) = (self.core_shape(target), self.enter(&mut inference, x))
        else {
            return self.require_instantiated(x);
        };
        self.require_version(x.expr, 21, "assigning a generic function");
        let ty = self.over_unknowns(&func, x.ty);
        if !inference.unifier.unify(self, target, ty, Fit::Assignable) {
            return self.refuse(x, &format!("does not match {}", self.show(target)));
        }
        let types = self.solve(&mut inference, &[]).or_else(|why| self.fail(x.expr, why))?;
        self.conclude(x, func, &types);
        Ok(())
    }

    /// Instantiates a generic function if its written arguments decide the others.
    pub(super) fn infer_from_constraints(&mut self, x: &mut Operand) {
        let mut inference = Inference::default();
        if let Some(func) = self.enter(&mut inference, x)
            && let Ok(types) = self.solve(&mut inference, &[])
        {
            self.conclude(x, func, &types);
        }
    }

    fn enter(&mut self, inference: &mut Inference, x: &Operand) -> Option<Participant> {
        let generic = (**x.generic.as_ref()?).clone();
        let (params, start) = (self[generic.object].type_params.clone(), inference.unknowns.len());
        let mut stand_ins = Vec::new();
        for index in 0..params.len() {
            let written = generic.args.get(index).copied();
            let unknown = self.intern(Type::Unknown(inference.unifier.add_unknown(written)));
            inference.unknowns.push(unknown);
            stand_ins.push(written.unwrap_or(unknown));
        }
        for &param in &*params {
            let constraint = self.constraint(param);
            inference.params.push((param, self.substitute(constraint, &params, &stand_ins)));
        }
        Some(Participant { generic, unknowns: start..start + params.len(), stand_ins })
    }

    fn over_unknowns(&mut self, func: &Participant, ty: TypeId) -> TypeId {
        self.substitute(ty, &self[func.generic.object].type_params.clone(), &func.stand_ins)
    }

    fn conclude(&mut self, x: &mut Operand, func: Participant, types: &[TypeId]) {
        self.instantiate_func(x, func.generic.object, types[func.unknowns].into());
    }

    fn has_unknowns(&self, ty: TypeId) -> bool {
        self.mentioned_params(ty).iter().any(|&part| !self.is_param(part))
    }

    /// Replaces the unknowns in a type that have been found.
    fn found_so_far(&mut self, inference: &Inference, mut ty: TypeId) -> TypeId {
        let found = |(index, &unknown)| inference.unifier.get(index).unwrap_or(unknown);
        let found: Vec<_> = inference.unknowns.iter().enumerate().map(found).collect();
        // Only a cycle needs more rounds than there are unknowns.
        for _ in 0..found.len() {
            let next = self.substitute(ty, &inference.unknowns, &found);
            if std::mem::replace(&mut ty, next) == next {
                break;
            }
        }
        ty
    }

    /// A type for an error, with type parameters for the unknowns that are still open.
    fn best_known(&mut self, inference: &Inference, ty: TypeId) -> TypeId {
        let params: Vec<_> = inference.params.iter().map(|&(param, _)| param).collect();
        let ty = self.found_so_far(inference, ty);
        self.substitute(ty, &inference.unknowns, &params)
    }

    /// Steps 3 to 5. `untyped` pairs parameters with the kinds of their untyped arguments.
    fn solve(
        &mut self,
        inference: &mut Inference,
        untyped: &[(TypeId, TypeId)],
    ) -> Result<Vec<TypeId>, String> {
        let mut open = usize::MAX;
        while std::mem::replace(&mut open, inference.unifier.open_count()) != open {
            for index in 0..inference.unknowns.len() {
                if !self.apply_constraint(inference, index) {
                    let ty = self.best_known(inference, inference.unknowns[index]);
                    let constraint = self.constraint(inference.params[index].0);
                    return Err(format!(
                        "{} does not satisfy {}",
                        self.show(ty),
                        self.show(constraint)
                    ));
                }
            }
        }
        for (index, &unknown) in inference.unknowns.iter().enumerate() {
            let mut kinds =
                untyped.iter().filter(|&&(param, _)| param == unknown).map(|&(_, kind)| kind);
            if let (None, Some(first)) = (inference.unifier.get(index), kinds.next()) {
                let kind = kinds.try_fold(first, TypeId::wider_untyped);
                inference.unifier.set(
                    index,
                    kind.ok_or("untyped arguments have mismatched kinds")?.or_default(),
                );
            }
        }
        let result = |(&unknown, &(param, _))| match self.found_so_far(inference, unknown) {
            ty if self.has_unknowns(ty) => Err(format!("cannot infer {}", self.show(param))),
            ty => Ok(ty),
        };
        inference.unknowns.iter().zip(&inference.params).map(result).collect()
    }

    /// Learns what the constraint of an unknown tells. Returns false on a contradiction.
    fn apply_constraint(&mut self, inference: &mut Inference, index: usize) -> bool {
        let set = self.type_set(inference.params[index].1);
        let terms = set.terms.as_deref().unwrap_or_default();
        let Some(known) = inference.unifier.get(index) else {
            if let [only] = terms
                && !only.tilde
            {
                inference.unifier.set(index, only.ty);
            }
            return true;
        };
        let core = match terms {
            [only] => Some(only.ty),
            _ => self.common_core(&terms.iter().map(|term| term.ty).collect::<Vec<_>>()),
        };
        if core.is_some_and(|core| !inference.unifier.unify(self, known, core, Fit::Loose)) {
            return false;
        }
        // A method that is missing is reported later, when the constraint is verified.
        set.methods.iter().all(|&(name, wanted)| {
            let known = self.found_so_far(inference, known);
            let found = self.lookup(known, name).ok().filter(|found| !found.is_field());
            found.is_none_or(|found| inference.unifier.unify(self, found.ty, wanted, Fit::Exact))
        })
    }
}
