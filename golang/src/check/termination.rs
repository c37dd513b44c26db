//! The specification's terminating statements.

use super::{Builtin, Mode};
use crate::program::Program;
use crate::syntax::{Expr, Stmt, StmtId, Stmts};

impl Program {
    /// Whether control cannot run off the end of a checked statement.
    pub fn is_terminating(&self, stmt: StmtId) -> bool {
        let ends = |stmts: Stmts| stmts.last().is_some_and(|last| self.is_terminating(last));
        match self[stmt].kind {
            _ if self.checker.broken.contains(&stmt) => false,
            Stmt::Return(_) | Stmt::Goto(_) | Stmt::Fallthrough | Stmt::For { cond: None, .. } => {
                true
            }
            Stmt::Expr(expr) => matches!(self[self.unparen(expr)].kind,
                Expr::Call { callee, .. } if self.mode(callee) == Mode::Builtin(Builtin::Panic)),
            Stmt::Labeled { stmt, .. } => self.is_terminating(stmt),
            Stmt::Block(stmts) => ends(stmts),
            Stmt::If { then, otherwise: Some(otherwise), .. } => {
                self.is_terminating(then) && self.is_terminating(otherwise)
            }
            Stmt::Switch { clauses, .. } | Stmt::TypeSwitch { clauses, .. } => {
                clauses.iter().any(|clause| self[clause].kind.is_default())
                    && clauses.iter().all(|clause| ends(self[clause].kind.body))
            }
            Stmt::Select(clauses) => clauses.iter().all(|clause| ends(self[clause].kind.body)),
            _ => false,
        }
    }
}
