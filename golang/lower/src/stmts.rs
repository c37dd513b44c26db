//! Statements.

use gort_codegen::{BlockId, Exit, Op, Operand, Service};
use gort_golang::syntax::{Decl, Decls, ExprId, Exprs, Stmt, StmtId, Stmts};

use crate::Body;
use crate::places::At;

/// A way of leaving a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Jump {
    Break(StmtId),
    Continue(StmtId),
    Goto(StmtId),
    Return,
}

impl Body<'_, '_> {
    /// Ends the block. What follows is reached only through a label.
    pub fn end_block(&mut self, exit: Exit) {
        self.code.exit(exit);
        self.code.block = self.code.new_block();
    }

    pub fn stmts(&mut self, stmts: Stmts) {
        stmts.iter().for_each(|stmt| self.stmt(stmt));
    }

    pub fn stmt(&mut self, id: StmtId) {
        let (stmt, target) = (self.world.program[id], self.world.program.branch_target(id));
        let target = || target.expect("the checker has found where it goes");
        self.at_span(stmt.span);
        match stmt.kind {
            Stmt::Empty | Stmt::Fallthrough => {}
            Stmt::Block(stmts) => self.stmts(stmts),
            Stmt::Decl(decls) => self.decls(decls),
            Stmt::Expr(expr) => {
                self.take_steps([expr]);
                self.unpack(expr, 1);
            }
            Stmt::Send { channel, value } => {
                let (channel, value) = self.send_operands(channel, value);
                self.code.effect(Service::Send, (channel, value));
            }
            Stmt::IncDec { op, target } => self.update(target, op, None),
            Stmt::OpAssign { op, target, value } => self.update(target, op, Some(value)),
            Stmt::Assign { targets, values, define } => self.assignment(targets, values, define),
            Stmt::Go(call) => self.go(call),
            Stmt::Defer(call) => self.defer(call),
            Stmt::Return(values) => self.return_values(values),
            Stmt::Break(_) => self.jump(Jump::Break(target())),
            Stmt::Continue(_) => self.jump(Jump::Continue(target())),
            Stmt::Goto(_) => self.jump(Jump::Goto(target())),
            Stmt::Labeled { stmt, .. } => {
                let label = self.label(id);
                self.code.fall_into(label);
                self.stmt(stmt);
            }
            Stmt::If { init, cond, then, otherwise } => {
                init.inspect(|&init| self.stmt(init));
                let [then_block, else_block, after] = [(); 3].map(|()| self.code.new_block());
                self.branch_on(cond, then_block, else_block);
                for (block, body) in [(then_block, Some(then)), (else_block, otherwise)] {
                    self.code.block = block;
                    body.inspect(|&body| self.stmt(body));
                    self.code.jump(after);
                }
                self.code.block = after;
            }
            Stmt::For { init, cond, post, body } => self.for_loop(id, init, cond, post, body),
            Stmt::Range { targets, define, subject, body } => {
                self.range(id, targets, define, subject, body)
            }
            Stmt::Switch { init, tag, clauses } => {
                init.inspect(|&init| self.stmt(init));
                self.switch(id, tag, clauses);
            }
            Stmt::TypeSwitch { init, subject, clauses, .. } => {
                init.inspect(|&init| self.stmt(init));
                self.type_switch(id, subject, clauses);
            }
            Stmt::Select(clauses) => self.select(id, clauses),
        }
    }

    /// A channel, and the address of the value for it.
    pub fn send_operands(&mut self, channel: ExprId, value: ExprId) -> (Operand, Operand) {
        self.take_steps([channel, value]);
        let channel = self.expr(channel);
        let element = self.element(channel.ty);
        let value = self.expr_as(value, element);
        (channel.parts[0], self.spill(&value))
    }

    fn decls(&mut self, decls: Decls) {
        for decl in decls {
            let Decl::Var { names, values, .. } = self.world.program[decl].kind else { continue };
            if !values.is_empty() {
                self.assignment(names, values, true);
                continue;
            }
            for object in names
                .iter()
                .filter_map(|name| self.world.program.object_of(name))
                .collect::<Vec<_>>()
            {
                self.declare(object, None, false);
            }
        }
    }

    fn label(&mut self, labeled: StmtId) -> BlockId {
        *self.labels.entry(labeled).or_insert_with(|| {
            let block = self.code.new_block();
            self.code.function()[block].cold = false;
            block
        })
    }

    fn return_values(&mut self, values: Exprs) {
        let results = self.source.as_ref().map_or(Vec::new(), |source| source.results.clone());
        if !values.is_empty() {
            self.take_steps(values);
            for (object, value) in results.iter().zip(self.assigned_values(values, results.len())) {
                let place = self.variable(*object);
                self.assign(&place, value);
            }
        }
        self.jump(Jump::Return);
    }

    pub fn jump(&mut self, jump: Jump) {
        let known = match jump {
            Jump::Break(target) => self.breaks.get(&target).copied(),
            Jump::Continue(target) => self.continues.get(&target).copied(),
            Jump::Goto(label) => self.is_in_this_function(label).then(|| self.label(label)),
            Jump::Return => self.leave,
        };
        match known {
            Some(block) => self.end_block(Exit::Jump(block)),
            None => self.leave_range_body(jump),
        }
    }

    /// Makes the blocks that `break` and `continue` go to, and gives them in that order.
    pub fn enter_loop(&mut self, id: StmtId) -> (BlockId, BlockId) {
        let (after, next) = (self.code.new_block(), self.code.new_block());
        self.breaks.insert(id, after);
        self.continues.insert(id, next);
        (after, next)
    }

    pub fn has_per_iteration_variables(&self) -> bool {
        self.source.as_ref().is_none_or(|source| source.version.has_per_iteration_variables())
    }

    fn for_loop(
        &mut self,
        id: StmtId,
        init: Option<StmtId>,
        cond: Option<ExprId>,
        post: Option<StmtId>,
        body: StmtId,
    ) {
        init.inspect(|&init| self.stmt(init));
        let ((after, next), head, inside) =
            (self.enter_loop(id), self.code.new_block(), self.code.new_block());
        self.code.fall_into(head);
        match cond {
            Some(cond) => self.branch_on(cond, inside, after),
            None => self.code.jump(inside),
        }
        self.code.block = inside;
        if cond.is_none()
            && matches!(self.world.program[body].kind, Stmt::Block(list) if list.is_empty())
        {
            // Nothing else would give a traceback its line.
            self.code.effect(Op::Poll, ());
        }
        self.stmt(body);
        self.code.fall_into(next);
        if let Some(Stmt::Assign { targets, define: true, .. }) =
            init.map(|init| self.world.program[init].kind)
        {
            targets.iter().for_each(|target| self.renew(target));
        }
        post.inspect(|&post| self.stmt(post));
        self.code.jump(head);
        self.code.block = after;
    }

    /// Gives a loop's variable a new cell for the next iteration, if it has one and the language says so.
    fn renew(&mut self, name: ExprId) {
        let Some(object) = self.world.program.object_of(name) else { return };
        if self.has_per_iteration_variables() && self.needs_cell(object, false) {
            let place = self.variable(object);
            let (At::Memory(cell, _), value) = (&place.at, self.load(&place)) else {
                unreachable!("a cell is memory")
            };
            let fresh = self.boxed(&value);
            self.code.assign(&[crate::places::var(*cell)], Op::Move, (fresh,));
        }
    }
}
