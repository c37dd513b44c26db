//! The variables that a loop only raises, or only lowers.

use foldhash::HashMap;

use super::bounds::Range;
use crate::{Block, BlockId, Exit, Function, Op, Operand, Type, Var};

/// From within this distance of zero, no program runs long enough to overflow in such small steps.
const NEAR: i64 = 1 << 62;
const MAX_STEP: u64 = 16;

#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub rises: bool,
    /// It takes one step of one in each turn, after a test that rules out an overflow.
    is_guarded: bool,
}

impl Counter {
    pub fn cannot_wrap_from(self, start: Range) -> bool {
        self.is_guarded || if self.rises { start.most <= NEAR } else { start.least >= -NEAR }
    }
}

/// By how much the instruction at `index` changes the variable that it assigns.
fn step(block: &Block, index: usize, var: Var) -> Option<i64> {
    let mut inst = &block.insts[index];
    if inst.op == Op::Move {
        let sum = block.insts[..index].last()?;
        inst = sum
            .results
            .first()
            .filter(|&&result| inst.operands[0] == result.into())
            .map(|_| sum)?;
    }
    match (inst.op, &inst.operands[..]) {
        (Op::Add, &[same, Operand::Const(Type::I64, step)]) if same == var.into() => {
            Some(step as i64)
        }
        (Op::Sub, &[same, Operand::Const(Type::I64, step)]) if same == var.into() => {
            (step as i64).checked_neg()
        }
        _ => None,
    }
    .filter(|step| step.unsigned_abs() <= MAX_STEP)
}

/// Whether the loop goes on only if the variable can take one more step that way.
fn tests(header: &Block, body: &[BlockId], var: Var, rises: bool) -> bool {
    let (Some(test), Some(Exit::Branch(condition, [_, leave]))) =
        (header.insts.last(), &header.exit)
    else {
        return false;
    };
    let decides = test.results.first().is_some_and(|&result| *condition == result.into());
    let has_room = match (test.op, &test.operands[..]) {
        (Op::Lt, &[x, y]) => var == if rises { x } else { y },
        (Op::Le, &[Operand::Const(_, least), y]) => !rises && var == y && least as i64 > i64::MIN,
        _ => false,
    };
    decides && has_room && !body.contains(leave)
}

/// The counters of a loop that is entered only at its header.
pub(super) fn find(
    function: &Function,
    header: BlockId,
    body: &[BlockId],
) -> HashMap<Var, Option<Counter>> {
    let mut counters = HashMap::<Var, Option<Counter>>::default();
    for &id in body {
        let block = &function[id];
        for (index, inst) in block.insts.iter().enumerate() {
            for &var in &inst.results {
                let counter = step(block, index, var).and_then(|step| match counters.get(&var) {
                    None => {
                        let is_latch = block.exit == Some(Exit::Jump(header));
                        let is_guarded = is_latch
                            && step.abs() == 1
                            && tests(&function[header], body, var, step > 0);
                        Some(Counter { rises: step > 0, is_guarded })
                    }
                    Some(&other) => {
                        let other = other.filter(|other| other.rises == (step > 0))?;
                        Some(Counter { is_guarded: false, ..other })
                    }
                });
                counters.insert(var, counter);
            }
        }
    }
    counters
}
