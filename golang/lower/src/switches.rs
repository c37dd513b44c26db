//! `switch`, in both forms.

use std::collections::BTreeMap;

use gort_codegen::{BlockId, Op, Operand};
use gort_golang::Constant;
use gort_golang::syntax::{Clause, ClauseId, Clauses, ExprId, Stmt, StmtId};
use gort_golang::types::{Class, TypeId};

use crate::{Body, Value};

/// A block for each clause, and where to go if no case applies.
pub struct Arms {
    pub arms: Vec<(ClauseId, Clause, BlockId)>,
    pub default: BlockId,
    pub after: BlockId,
}

impl Arms {
    fn cases(&self) -> impl Iterator<Item = (ExprId, BlockId)> {
        self.arms
            .iter()
            .flat_map(|&(_, clause, block)| clause.cases.iter().map(move |case| (case, block)))
    }
}

impl Body<'_, '_> {
    pub fn arms(&mut self, id: StmtId, clauses: Clauses) -> Arms {
        let arms: Vec<_> = clauses
            .iter()
            .map(|clause| (clause, self.world.program[clause].kind, self.code.new_block()))
            .collect();
        let after = self.code.new_block();
        self.breaks.insert(id, after);
        let default = arms
            .iter()
            .find(|(_, clause, _)| clause.is_default())
            .map_or(after, |&(_, _, block)| block);
        Arms { arms, default, after }
    }

    /// Lowers the clauses' bodies, each after `start` has set it up.
    pub fn bodies(&mut self, arms: &Arms, mut start: impl FnMut(&mut Self, usize, ClauseId)) {
        for (index, &(id, clause, block)) in arms.arms.iter().enumerate() {
            self.code.block = block;
            start(self, index, id);
            self.stmts(clause.body);
            let mut statements = clause.body.iter().rev().map(|stmt| self.world.program[stmt].kind);
            let mut last = statements.find(|stmt| !matches!(stmt, Stmt::Empty));
            while let Some(Stmt::Labeled { stmt, .. }) = last {
                last = Some(self.world.program[stmt].kind);
            }
            self.code.jump(if let Some(Stmt::Fallthrough) = last {
                arms.arms[index + 1].2
            } else {
                arms.after
            });
        }
        self.code.block = arms.after;
    }

    /// Tries the cases in order.
    fn try_cases(&mut self, arms: &Arms, mut test: impl FnMut(&mut Self, ExprId, [BlockId; 2])) {
        for (case, block) in arms.cases() {
            let next = self.code.new_block();
            test(self, case, [block, next]);
            self.code.block = next;
        }
        self.code.jump(arms.default);
    }

    pub fn switch(&mut self, id: StmtId, tag: Option<ExprId>, clauses: Clauses) {
        let arms = self.arms(id, clauses);
        let are_constant =
            arms.cases().all(|(case, _)| self.world.program.constant(case).is_some());
        self.take_steps(tag);
        let tag = tag.map(|tag| if are_constant { self.borrowed(tag) } else { self.expr(tag) });
        let tag = tag.map(|tag| self.snapshot(&Value { ty: tag.ty.or_default(), ..tag }));
        if tag.as_ref().and_then(|tag| self.find_constant(tag, &arms)).is_none() {
            self.try_cases(&arms, |this, case, [then, otherwise]| {
                let is_bool = |this: &mut Self| {
                    let ty = this.type_of(case);
                    this.is(ty, Class::BOOLEAN)
                };
                let matches = match &tag {
                    None if is_bool(this) => return this.branch_on(case, then, otherwise),
                    Some(tag) if this.is_nil(case) => {
                        this.op(Op::Eq, (tag.parts[0], Operand::NULL))
                    }
                    _ => {
                        let value = this.whole_expr(case);
                        this.equal(
                            tag.clone()
                                .unwrap_or(Value::scalar(TypeId::BOOL, crate::shapes::truth(true))),
                            value,
                        )
                    }
                };
                this.code.branch(matches, then, otherwise);
            });
        }
        self.bodies(&arms, |_, _, _| {});
    }

    /// Goes straight to the right case, if they are all constant integers or strings.
    fn find_constant(&mut self, tag: &Value, arms: &Arms) -> Option<()> {
        let constant = |(case, block)| Some((self.world.program.constant(case)?.clone(), block));
        let cases = arms.cases().map(constant).collect::<Option<Vec<_>>>()?;
        if self.is(tag.ty, Class::INTEGER) {
            let as_number = |(case, block): (Constant, _)| Some((case.to_i128()? as i64, block));
            let (cases, number) =
                (cases.into_iter().map(as_number).collect::<Option<_>>()?, self.widen(tag));
            self.dispatch(number, cases, arms.default);
            return Some(());
        }
        self.is(tag.ty, Class::STRING).then_some(())?;
        let mut by_len = BTreeMap::<_, (BlockId, Vec<_>)>::new();
        for (case, block) in cases {
            let text = self.constant(&case, tag.ty);
            let Operand::Const(_, len) = text.parts[1] else { unreachable!("it is a constant") };
            by_len
                .entry(len as i64)
                .or_insert_with(|| (self.code.new_block(), Vec::new()))
                .1
                .push((text, block));
        }
        self.dispatch(
            tag.parts[1],
            by_len.iter().map(|(&len, it)| (len, it.0)).collect(),
            arms.default,
        );
        for (start, texts) in by_len.into_values() {
            self.code.block = start;
            for (text, block) in texts {
                let (is_it, next) =
                    (self.strings_equal(&tag.parts, &text.parts), self.code.new_block());
                self.code.branch(is_it, block, next);
                self.code.block = next;
            }
            self.code.jump(arms.default);
        }
        Some(())
    }

    pub fn type_switch(&mut self, id: StmtId, subject: ExprId, clauses: Clauses) {
        let (subject, arms) = (self.whole_expr(subject), self.arms(id, clauses));
        self.try_cases(&arms, |this, case, [then, otherwise]| {
            let ty = this.type_of(case);
            let matches = if this.is_nil(case) {
                this.op(Op::Eq, (subject.parts[0], Operand::NULL))
            } else {
                this.holds(&subject, ty)
            };
            this.code.branch(matches, then, otherwise);
        });
        self.bodies(&arms, |this, _, clause| {
            if let Some(object) = this.world.program.clause_variable(clause) {
                let ty = this.variable_type(object);
                let value = this.unbox(&subject, ty);
                this.declare(object, Some(&value), false);
            }
        });
    }
}
