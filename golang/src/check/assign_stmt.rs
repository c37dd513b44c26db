//! Checks the two sides of `=` and `:=`.

use foldhash::HashSet;

use super::operand::{Mode, Operand};
use crate::diagnostic::{Checked, Reported};
use crate::name::Name;
use crate::object::ObjectKind;
use crate::program::Program;
use crate::syntax::{Expr, ExprId, Exprs};
use crate::types::TypeId;

impl Program {
    /// One value for each target: from a list, from one call, or from a comma-ok expression.
    pub(super) fn values_for(&mut self, targets: Exprs, exprs: Exprs) -> Vec<Checked<Operand>> {
        let mut values = self.values(exprs);
        if let (2, [Ok(Operand { mode: Mode::MapIndex | Mode::CommaOk, expr, .. })]) =
            (targets.len(), &values[..])
        {
            values.push(Ok(Operand::computed(*expr, TypeId::UNTYPED_BOOL)));
        }
        if values.len() != targets.len() {
            if values.iter().all(Result::is_ok) {
                let count = |n: usize, noun| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
                let (want, have) = (count(targets.len(), "variable"), count(values.len(), "value"));
                self.report(targets.at(0), format!("assignment mismatch: {want} but {have}"));
            }
            values = vec![Err(Reported); targets.len()];
        }
        values
    }

    pub(super) fn assign_to(&mut self, target: ExprId, x: Checked<Operand>) -> Checked<()> {
        if self.is_blank(target) {
            self.notes.expr_mut(target).ty = self.settle(&mut x?, "assignment")?;
            return Ok(());
        }
        let ty = self.target_type(target)?;
        self.assign(&mut x?, ty, "assignment")
    }

    /// Checks the left side of an assignment, which does not count as a use of a variable.
    pub(super) fn target_type(&mut self, target: ExprId) -> Checked<TypeId> {
        let local = self.find_local(self.name_of(self.unparen(target)));
        let unused = local.filter(|&local| !self[local].is_used);
        let x = self.value(target)?;
        if let Some(local) = unused {
            self.objects[local].is_used = false;
        }
        self.require_assignable(&x).map(|()| x.ty)
    }

    pub(super) fn require_assignable(&mut self, x: &Operand) -> Checked<()> {
        if !matches!(x.mode, Mode::Variable | Mode::MapIndex) {
            return self.refuse_to(
                "cannot assign to",
                x,
                "(neither addressable nor a map element)",
            );
        }
        self.mark_variable(x.expr, |usage| usage.reassigned = true);
        Ok(())
    }

    pub(super) fn short_declaration(&mut self, targets: Exprs, values: Vec<Checked<Operand>>) {
        let (mut seen, mut fresh, errors_before) =
            (HashSet::default(), Vec::new(), self.errors.len());
        for (target, x) in targets.iter().zip(values) {
            let Expr::Name(name) = self[target].kind else {
                self.report(target, format!("non-name {} on left side of :=", self.quote(target)));
                continue;
            };
            match self.find_in_scope(name).map(|earlier| self[earlier].kind) {
                _ if name == Name::BLANK => _ = self.assign_to(target, x),
                _ if targets.len() > 1 && !seen.insert(name) => {
                    self.report(target, format!("{} repeated on left side of :=", self.text(name)));
                }
                Some(ObjectKind::Local(_)) => _ = self.assign_to(target, x),
                Some(_) => self.report(target, format!("cannot assign to {}", self.text(name))),
                None => fresh.push((target, self.initialize(x, None, "assignment"))),
            }
        }
        if fresh.is_empty() && self.errors.len() == errors_before {
            self.report(targets.at(0), "no new variables on left side of :=");
        }
        fresh.into_iter().for_each(|(name, ty)| self.declare_local(name, ty));
    }
}
