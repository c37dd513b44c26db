//! `switch`, in both forms.

use gort_codegen::Type::I32;
use gort_codegen::{BlockId, Exit, Op, Operand};
use gort_golang::syntax::{Clause, ClauseId, Clauses, ExprId, Stmt, StmtId};
use gort_golang::types::{Class, TypeId};

use crate::{Body, Value};

/// Constant cases become a jump table if there are this many, and they fill a quarter of it.
const TABLE_CASES: usize = 6;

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
        if tag.as_ref().and_then(|tag| self.jump_table(tag, &arms)).is_none() {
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

    fn jump_table(&mut self, tag: &Value, arms: &Arms) -> Option<()> {
        self.is(tag.ty, Class::INTEGER).then_some(())?;
        let value = |(case, block)| {
            Some((i64::try_from(self.world.program.constant(case)?.to_i128()?).ok()?, block))
        };
        let cases = arms.cases().map(value).collect::<Option<Vec<_>>>()?;
        let (least, most) =
            (cases.iter().map(|case| case.0).min()?, cases.iter().map(|case| case.0).max()?);
        let span = usize::try_from(most.checked_sub(least)?)
            .ok()
            .filter(|&span| cases.len() >= TABLE_CASES && span < 4 * cases.len())?;
        let mut targets = vec![arms.default; span + 2];
        cases
            .into_iter()
            .rev()
            .for_each(|(value, block)| targets[(value - least) as usize] = block);
        let wide = self.widen(tag);
        let mut index = self.op(Op::Sub, (wide, least));
        if self.shape(tag.ty).size < 4 {
            index = self.code.typed(I32, Op::Convert, (index,)).into();
        }
        self.code.exit(Exit::Switch(index, targets));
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
