//! Finding the case that a constant selects: by a table if they are dense, and otherwise by halving.

use gort_codegen::Type::I32;
use gort_codegen::{BlockId, Exit, Op, Operand};

use crate::Body;

/// Cases become a table if there are this many runs of them, and they fill an eighth of it.
const TABLE_RUNS: usize = 6;
const MAX_TABLE_GAPS: u64 = 8;
/// Up to this many are tried in turn.
const FEW_RUNS: usize = 4;

/// Consecutive numbers that lead to one block.
#[derive(Clone, Copy)]
struct Run {
    first: i64,
    last: i64,
    block: BlockId,
}

impl Run {
    fn span_to(self, other: Self) -> u64 {
        other.last.abs_diff(self.first)
    }
}

impl Body<'_, '_> {
    /// Ends the block by going to the first case that is equal to an `i64`.
    pub fn dispatch(&mut self, number: Operand, mut cases: Vec<(i64, BlockId)>, default: BlockId) {
        cases.sort_by_key(|case| case.0);
        cases.dedup_by_key(|case| case.0);
        let runs = cases.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1);
        let runs: Vec<_> = runs
            .map(|run| Run { first: run[0].0, last: run[run.len() - 1].0, block: run[0].1 })
            .collect();
        self.search(number, &runs, default);
    }

    fn search(&mut self, number: Operand, runs: &[Run], default: BlockId) {
        if runs.len() >= TABLE_RUNS
            && runs[0].span_to(runs[runs.len() - 1]) < MAX_TABLE_GAPS * runs.len() as u64
        {
            return self.jump_table(number, runs, default);
        }
        if runs.len() > FEW_RUNS {
            let (halves, blocks) =
                (runs.split_at(runs.len() / 2), [(); 2].map(|()| self.code.new_block()));
            let is_low = self.op(Op::Lt, (number, halves.1[0].first));
            self.code.branch(is_low, blocks[0], blocks[1]);
            for (block, half) in blocks.into_iter().zip([halves.0, halves.1]) {
                self.code.block = block;
                self.search(number, half, default);
            }
            return;
        }
        for &run in runs {
            let (is_in, next) = (self.is_in(number, run, run), self.code.new_block());
            self.code.branch(is_in, run.block, next);
            self.code.block = next;
        }
        self.code.jump(default);
    }

    /// Whether a number is in one of two runs, or between them.
    fn is_in(&mut self, number: Operand, low: Run, high: Run) -> Operand {
        if low.first == high.last {
            return self.op(Op::Eq, (number, low.first));
        }
        let offset = self.op(Op::Sub, (number, low.first));
        self.op(Op::LeU, (offset, low.span_to(high) as i64))
    }

    fn jump_table(&mut self, number: Operand, runs: &[Run], default: BlockId) {
        let (low, high) = (runs[0], runs[runs.len() - 1]);
        let mut targets = vec![default; low.span_to(high) as usize + 1];
        for run in runs {
            targets[run.first.abs_diff(low.first) as usize..=low.span_to(*run) as usize]
                .fill(run.block);
        }
        let (is_in, table) = (self.is_in(number, low, high), self.code.new_block());
        self.code.branch(is_in, table, default);
        self.code.block = table;
        let index = self.op(Op::Sub, (number, low.first));
        let index = self.code.typed(I32, Op::Convert, (index,));
        self.code.exit(Exit::Switch(index.into(), targets));
    }
}
