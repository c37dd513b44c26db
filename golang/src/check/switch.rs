//! Checks the statements that have clauses: switches, type switches and selects.

use foldhash::HashSet;

use super::operand::{Mode, Operand};
use crate::constant::Constant;
use crate::diagnostic::Checked;
use crate::object::ObjectKind;
use crate::program::Program;
use crate::syntax::{BinaryOp, Clause, Clauses, Expr, ExprId, Stmt, StmtId, UnaryOp};
use crate::types::TypeId;

impl Program {
    fn check_defaults(&mut self, clauses: Clauses) {
        if let Some(second) = clauses.iter().filter(|&clause| self[clause].kind.is_default()).nth(1)
        {
            self.report(second, "multiple defaults");
        }
    }

    pub(super) fn switch(&mut self, tag: Option<ExprId>, clauses: Clauses) {
        self.check_defaults(clauses);
        let (tag, mut seen) = (tag.map(|tag| self.switch_tag(tag)).transpose(), HashSet::default());
        for clause in clauses {
            let Clause { cases, body, .. } = self[clause].kind;
            for case in cases {
                if let Ok(tag) = &tag
                    && let Ok(Operand { ty, value: Some(value), .. }) =
                        self.switch_case(tag.clone(), case)
                    && !matches!(value, Constant::Bool(_) | Constant::Complex(_))
                    && !seen.insert((ty, value))
                {
                    self.report(
                        case,
                        format!("duplicate case {} in expression switch", self.quote(case)),
                    );
                }
            }
            self.in_scope(|program| program.stmts(body));
        }
    }

    fn switch_tag(&mut self, tag: ExprId) -> Checked<Operand> {
        let mut x = self.value(tag)?;
        self.settle(&mut x, "switch expression")?;
        if !self.is_comparable(x.ty) && !self.has_nil(x.ty) {
            return self.refuse_to("cannot switch on", &x, "");
        }
        Ok(x)
    }

    fn switch_case(&mut self, tag: Option<Operand>, case: ExprId) -> Checked<Operand> {
        let mut tag = Operand::computed(case, tag.map_or(TypeId::BOOL, |tag| tag.ty));
        let mut x = self.value(case)?;
        self.match_types(case, &mut x, &mut tag)?;
        self.check_comparison(case, BinaryOp::Eq, &mut x, &mut tag).map(|()| x)
    }

    pub(super) fn type_switch(
        &mut self,
        binding: Option<ExprId>,
        subject: ExprId,
        clauses: Clauses,
    ) {
        self.check_defaults(clauses);
        let (x, mut seen, mut is_used) = (self.interface_value(subject), HashSet::default(), false);
        let subject_type = x.as_ref().map_or(TypeId::INVALID, |x| x.ty);
        for clause in clauses {
            let (Clause { cases, body, .. }, mut ty) = (self[clause].kind, subject_type);
            for case in cases {
                let named =
                    x.as_ref().map_err(|&reported| reported).and_then(|x| self.type_case(x, case));
                if named.is_ok_and(|named| !seen.insert(named)) {
                    self.report(
                        case,
                        format!("duplicate case {} in type switch", self.quote(case)),
                    );
                }
                if cases.len() == 1 && !named.is_ok_and(TypeId::is_untyped) {
                    ty = named.unwrap_or(TypeId::INVALID);
                }
            }
            self.in_scope(|program| {
                let variable = binding.map(|name| {
                    let kind = ObjectKind::Local(program.frame().func);
                    let variable =
                        program.new_object(program.name_of(name), program[name].span, kind, ty);
                    program.notes.clause_variables.insert(clause, variable);
                    program.bind(variable);
                    variable
                });
                program.stmts(body);
                is_used |= variable.is_some_and(|variable| program[variable].is_used);
            });
        }
        match binding {
            Some(name) if self.is_blank(name) => {
                self.report(name, "no new variable on left side of :=")
            }
            // This stands for the variables of all the clauses when unused ones are reported.
            Some(name) if !is_used => self.declare_local(name, subject_type),
            _ => {}
        }
    }

    /// The type that a case names, which is untyped nil for `nil`.
    fn type_case(&mut self, x: &Operand, case: ExprId) -> Checked<TypeId> {
        let inner = self.unparen(case);
        if let Expr::Name(name) = self[inner].kind
            && let object = self.find(inner, name)?
            && self[object].kind == ObjectKind::Nil
        {
            self.record(&Operand::new(case, Mode::Nil, x.ty));
            return Ok(TypeId::UNTYPED_NIL);
        }
        self.asserted_type(x, case)
    }

    pub(super) fn select(&mut self, clauses: Clauses) {
        self.check_defaults(clauses);
        for clause in clauses {
            let Clause { comm, body, .. } = self[clause].kind;
            if let Some(comm) = comm.filter(|&comm| !self.is_communication(comm)) {
                self.report(comm, "select case must be receive, send or assign recv");
            }
            self.in_scope(|program| {
                program.optional_stmt(comm);
                program.stmts(body);
            });
        }
    }

    fn is_communication(&self, stmt: StmtId) -> bool {
        let is_receive = |expr| {
            matches!(self[self.unparen(expr)].kind, Expr::Unary { op: UnaryOp::Receive, .. })
        };
        match self[stmt].kind {
            Stmt::Expr(expr) => is_receive(expr),
            Stmt::Assign { values, .. } => values.len() == 1 && is_receive(values.at(0)),
            kind => matches!(kind, Stmt::Send { .. }),
        }
    }
}
