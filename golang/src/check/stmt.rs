//! Checks statements: the dispatch, and the simple kinds.

use super::operand::Mode;
use crate::diagnostic::Checked;
use crate::name::Name;
use crate::program::Program;
use crate::syntax::{ChanDir, Expr, ExprId, Exprs, Stmt, StmtId, Stmts, UnaryOp};
use crate::types::{Class, TypeId};

impl Program {
    pub(super) fn stmts(&mut self, stmts: Stmts) {
        stmts.iter().for_each(|stmt| self.stmt(stmt));
    }

    pub(super) fn stmt(&mut self, stmt: StmtId) {
        _ = self.deeper(stmt, |program| program.dispatch_stmt(stmt));
    }

    pub(super) fn optional_stmt(&mut self, stmt: Option<StmtId>) {
        stmt.into_iter().for_each(|stmt| self.stmt(stmt));
    }

    fn dispatch_stmt(&mut self, stmt: StmtId) -> Checked<()> {
        match self[stmt].kind {
            // Branches have a pass of their own.
            Stmt::Empty
            | Stmt::Break(_)
            | Stmt::Continue(_)
            | Stmt::Goto(_)
            | Stmt::Fallthrough => {}
            Stmt::Decl(decls) => decls.iter().for_each(|decl| self.local_decl(decl)),
            Stmt::Expr(expr) => self.expr_stmt(expr)?,
            Stmt::Send { channel, value } => {
                let channel = self.value(channel)?;
                let elem = self.channel_elem(&channel, ChanDir::Send)?;
                self.assign_expr(value, elem, "send")?;
            }
            Stmt::IncDec { target, .. } => {
                let x = self.value(target)?;
                if !self.is(x.ty, Class::NUMERIC) {
                    return self.refuse_to(
                        "invalid operation: cannot increment or decrement",
                        &x,
                        "",
                    );
                }
                self.require_assignable(&x)?;
            }
            Stmt::OpAssign { op, target, value } => {
                let (x, y) = (self.value(target)?, self.value(value)?);
                self.require_assignable(&x)?;
                self.binary(target, op, x, y)?;
            }
            Stmt::Assign { targets, values, define: true } => {
                let values = self.values_for(targets, values);
                self.short_declaration(targets, values);
            }
            Stmt::Assign { targets, values, .. } => {
                for (target, x) in targets.iter().zip(self.values_for(targets, values)) {
                    _ = self.assign_to(target, x);
                }
            }
            Stmt::Go(call) | Stmt::Defer(call) => match self[call].kind {
                Expr::Call { .. } => self.expr_stmt(call)?,
                _ => self
                    .report(call, "expression in go or defer must be a call, without parentheses"),
            },
            Stmt::Return(values) => self.return_stmt(stmt, values)?,
            Stmt::Labeled { stmt, .. } => self.stmt(stmt),
            Stmt::Block(stmts) => self.in_scope(|program| program.stmts(stmts)),
            Stmt::If { init, cond, then, otherwise } => self.in_scope(|program| {
                program.optional_stmt(init);
                _ = program.condition(cond);
                program.stmt(then);
                program.optional_stmt(otherwise);
            }),
            Stmt::For { init, cond, post, body } => self.in_scope(|program| {
                program.optional_stmt(init);
                _ = cond.map(|cond| program.condition(cond));
                program.optional_stmt(post);
                program.stmt(body);
            }),
            Stmt::Range { targets, define, subject, body } => {
                self.in_scope(|program| program.range(stmt, targets, define, subject, body));
            }
            Stmt::Switch { init, tag, clauses } => self.in_scope(|program| {
                program.optional_stmt(init);
                program.switch(tag, clauses);
            }),
            Stmt::TypeSwitch { init, binding, subject, clauses } => self.in_scope(|program| {
                program.optional_stmt(init);
                program.type_switch(binding, subject, clauses);
            }),
            Stmt::Select(clauses) => self.select(clauses),
        }
        Ok(())
    }

    fn condition(&mut self, expr: ExprId) -> Checked<TypeId> {
        let mut x = self.value(expr)?;
        if !self.is(x.ty, Class::BOOLEAN) {
            return self.refuse_to("non-boolean condition", &x, "");
        }
        self.settle(&mut x, "condition")
    }

    fn expr_stmt(&mut self, expr: ExprId) -> Checked<()> {
        let x = self.operand(expr, None)?;
        let has_effect = match self[self.unparen(expr)].kind {
            Expr::Call { callee, .. } => match self.mode(callee) {
                Mode::Builtin(builtin) => builtin.is_statement(),
                mode => mode != Mode::Type,
            },
            kind => matches!(kind, Expr::Unary { op: UnaryOp::Receive, .. }),
        };
        if has_effect { Ok(()) } else { self.refuse(&x, "is not used") }
    }

    fn return_stmt(&mut self, stmt: StmtId, values: Exprs) -> Checked<()> {
        let results = self.frame().results.clone();
        results.iter().for_each(|&result| self.mention(result));
        if values.is_empty() && self.frame().has_named_results {
            for result in results {
                let name = self[result].name;
                if name != Name::BLANK && self.find_local(name) != Some(result) {
                    return self.fail(
                        stmt,
                        format!("result parameter {} not in scope at return", self.text(name)),
                    );
                }
            }
            return Ok(());
        }
        let values = self.arguments(values, false)?;
        if values.len() != results.len() {
            let how = if values.len() < results.len() { "not enough" } else { "too many" };
            return self.fail(
                stmt,
                format!("{how} return values: have {}, want {}", values.len(), results.len()),
            );
        }
        for (result, mut x) in results.into_iter().zip(values) {
            self.objects[result].usage.reassigned = true;
            _ = self.assign(&mut x, self[result].ty, "return statement");
        }
        Ok(())
    }
}
