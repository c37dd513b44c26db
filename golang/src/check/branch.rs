//! Finds the target of each `break`, `continue` and `goto` of one function, and checks its labels.

use foldhash::{HashMap, HashSet};

use crate::arena::List;
use crate::name::Name;
use crate::program::Program;
use crate::syntax::{Clauses, Decl, ExprId, Stmt, StmtId, Stmts};

/// A label in a block around the current statement.
#[derive(Clone, Copy)]
struct Label {
    stmt: StmtId,
    /// How many blocks lie around its own.
    depth: usize,
    /// How many statements of its block declare variables before it.
    declarations: usize,
}

/// A statement around the current one that `break` can leave.
struct Breakable {
    stmt: StmtId,
    label: Option<Name>,
    is_loop: bool,
}

struct Branches<'a> {
    program: &'a mut Program,
    visible: HashMap<Name, Label>,
    defined: HashMap<Name, ExprId>,
    used: HashSet<Name>,
    breakables: Vec<Breakable>,
    /// For each open block, how many of its statements have declared variables so far.
    declarations: Vec<usize>,
}

impl Program {
    pub(super) fn resolve_branches(&mut self, body: Stmts) {
        let (visible, defined, used, breakables, declarations) = Default::default();
        let mut branches =
            Branches { program: self, visible, defined, used, breakables, declarations };
        branches.block(body, false);
        let Branches { defined, used, .. } = branches;
        for (name, label) in defined.into_iter().filter(|(name, _)| !used.contains(name)) {
            self.report(label, format!("label {} defined and not used", self.text(name)));
        }
    }
}

impl Branches<'_> {
    fn declares_variables(&self, stmt: StmtId) -> bool {
        match self.program[stmt].kind {
            Stmt::Labeled { stmt, .. } => self.declares_variables(stmt),
            Stmt::Decl(decls) => {
                decls.iter().any(|decl| matches!(self.program[decl].kind, Decl::Var { .. }))
            }
            kind => matches!(kind, Stmt::Assign { define: true, .. }),
        }
    }

    fn block(&mut self, stmts: Stmts, may_fall_through: bool) {
        let (depth, mut declarations, mut own) = (self.declarations.len(), 0, Vec::new());
        for mut stmt in stmts {
            while let Stmt::Labeled { label, stmt: inner } = self.program[stmt].kind {
                let name = self.program.name_of(label);
                if name != Name::BLANK && *self.defined.entry(name).or_insert(label) != label {
                    self.program.report(
                        label,
                        format!("label {} already defined", self.program.text(name)),
                    );
                } else if name != Name::BLANK {
                    self.visible.insert(name, Label { stmt, depth, declarations });
                    own.push(name);
                }
                stmt = inner;
            }
            declarations += usize::from(self.declares_variables(stmt));
        }
        self.declarations.push(0);
        for stmt in stmts {
            self.stmt(stmt, None, may_fall_through && stmts.last() == Some(stmt));
            self.declarations[depth] += usize::from(self.declares_variables(stmt));
        }
        self.declarations.pop();
        own.iter().for_each(|name| _ = self.visible.remove(name));
    }

    fn stmt(&mut self, stmt: StmtId, label: Option<Name>, may_fall_through: bool) {
        let breakable = |is_loop| Breakable { stmt, label, is_loop };
        match self.program[stmt].kind {
            Stmt::Labeled { label, stmt } => {
                self.stmt(stmt, Some(self.program.name_of(label)), may_fall_through)
            }
            Stmt::Block(stmts) => self.block(stmts, false),
            Stmt::If { then, otherwise, .. } => {
                [then]
                    .into_iter()
                    .chain(otherwise)
                    .for_each(|branch| self.stmt(branch, None, false));
            }
            Stmt::For { body, .. } | Stmt::Range { body, .. } => {
                self.breakables.push(breakable(true));
                self.block(List::single(body), false);
                self.breakables.pop();
            }
            Stmt::Switch { clauses, .. } => self.clauses(breakable(false), clauses, true),
            Stmt::TypeSwitch { clauses, .. } | Stmt::Select(clauses) => {
                self.clauses(breakable(false), clauses, false)
            }
            Stmt::Break(label) => self.leave(stmt, label, false),
            Stmt::Continue(label) => self.leave(stmt, label, true),
            Stmt::Goto(label) => self.goto(stmt, label),
            Stmt::Fallthrough if !may_fall_through => {
                let rule = "it must end a clause of an expression switch, and not the last clause";
                self.program.report(stmt, format!("fallthrough statement out of place: {rule}"));
            }
            _ => {}
        }
    }

    fn clauses(&mut self, breakable: Breakable, clauses: Clauses, may_fall_through: bool) {
        self.breakables.push(breakable);
        for clause in clauses {
            self.block(
                self.program[clause].kind.body,
                may_fall_through && clauses.last() != Some(clause),
            );
        }
        self.breakables.pop();
    }

    fn leave(&mut self, stmt: StmtId, label: Option<ExprId>, continues: bool) {
        let name = label.map(|label| self.program.name_of(label));
        self.used.extend(name);
        let is_named = |target: &Breakable| {
            name.is_none() || target.label == name && name != Some(Name::BLANK)
        };
        match self
            .breakables
            .iter()
            .rfind(|target| is_named(target) && (target.is_loop || !continues))
        {
            Some(target) => {
                self.program.notes.branch_targets.insert(stmt, target.stmt);
                self.program.checker.broken.extend((!continues).then_some(target.stmt));
            }
            None => {
                let what = if continues {
                    "continue is not in a loop"
                } else {
                    "break is not in a loop, switch or select"
                };
                let labelled =
                    name.map(|name| format!(" with the label {}", self.program.text(name)));
                self.program.report(stmt, format!("{what}{}", labelled.unwrap_or_default()));
            }
        }
    }

    fn goto(&mut self, stmt: StmtId, label: ExprId) {
        let name = self.program.name_of(label);
        self.used.insert(name);
        let why = match self.visible.get(&name) {
            Some(target) if target.declarations <= self.declarations[target.depth] => {
                self.program.notes.branch_targets.insert(stmt, target.stmt);
                return;
            }
            Some(_) => "jumps over a variable declaration",
            None => "jumps into a block, or to a label that is not defined",
        };
        self.program.report(label, format!("goto {} {why}", self.program.text(name)));
    }
}
