//! Rewrites of the IR that leave only what [`lower`](crate::lower) knows: no `defer`, `go`,
//! `closure` or extern, no call that needs more than the registers, and no loop without a poll.

mod closures;
mod defers;
mod polls;
mod wide;

pub(crate) use closures::Entry;
use fixedbitset::FixedBitSet;

use crate::optimize::Optimizer;
use crate::{Builder, Exit, FunctionId, Inst, Module, Operand};

/// What a program needs of its module.
pub(crate) struct Plan {
    pub entries: Vec<Entry>,
    /// The functions that those can reach.
    pub functions: Vec<FunctionId>,
    pub data: FixedBitSet,
}

pub(crate) fn run(module: &mut Module) -> Plan {
    let ids = (0..module.functions.len() as u32).map(FunctionId);
    let exports: Vec<_> = ids.filter(|&id| module[id].export).collect();
    let entries: Vec<_> = exports.into_iter().map(|id| closures::entry(module, id)).collect();
    let thunks = entries.iter().map(|entry| entry.thunk.into());
    let roots: Vec<_> = thunks.chain(module.fault_type.map(Operand::from)).collect();

    let mut optimizer = Optimizer::default();
    let optimize = |module: &mut Module, id| {
        if !module.unoptimized {
            optimizer.optimize(module, id);
        }
    };
    explore(module, &roots, |module, id| defers::expand(&mut module.define(id)), optimize);

    let mut functions = Vec::new();
    let expand = |module: &mut Module, id| {
        closures::expand(&mut module.define(id));
        wide::expand(&mut module.define(id));
        polls::insert(&mut module[id]);
    };
    let data = explore(module, &roots, expand, |_, id| functions.push(id));
    Plan { entries, functions, data }
}

/// Visits the functions that `roots` lead to: `before` it sees what one names, and `after` it has
/// visited those. It returns the data that it met.
fn explore(
    module: &mut Module,
    roots: &[Operand],
    mut before: impl FnMut(&mut Module, FunctionId),
    mut after: impl FnMut(&mut Module, FunctionId),
) -> FixedBitSet {
    let (mut functions, mut data) =
        (FixedBitSet::new(), FixedBitSet::with_capacity(module.data.len()));
    // What data leads to is rarely called directly from there, so it waits until no visit is open.
    let mut starts = roots.to_vec();
    while let Some(start) = starts.pop() {
        let mut pending = vec![(start, false)];
        while let Some(step) = pending.pop() {
            match step {
                (Operand::Function(id), true) => after(module, id),
                (Operand::Function(id), false) if !functions.contains(id.index()) => {
                    functions.grow_and_insert(id.index());
                    before(module, id);
                    pending.push((id.into(), true));
                    let operands = module[id].blocks.iter().flat_map(|block| block.operands());
                    let is_symbol = |operand: &Operand| {
                        matches!(operand, Operand::Function(_) | Operand::Data(_))
                    };
                    pending.extend(operands.filter(is_symbol).map(|symbol| (symbol, false)));
                }
                (Operand::Data(id), _) if !data.put(id.index()) => {
                    // A closure that is data may turn out to be called directly.
                    if let [(0, code)] = module[id].links[..] {
                        pending.push((code, false));
                    }
                    starts.extend(module[id].links.iter().map(|&(_, target)| target));
                }
                _ => {}
            }
        }
    }
    data
}

/// One part of a block, for a rewrite to put back or replace.
enum Piece {
    Inst(Inst),
    Exit(Exit),
}

impl Builder<'_> {
    /// Takes apart each block that exists now and that `concerns`, and gives `rewrite` its pieces in
    /// order, with the builder where each stood. What `rewrite` returns is put back.
    fn rewrite(
        &mut self,
        concerns: impl Fn(&crate::Function, &crate::Block) -> bool,
        mut rewrite: impl FnMut(&mut Self, crate::BlockId, Piece) -> Option<Piece>,
    ) {
        for block in self.function().block_ids() {
            let function = self.function();
            if !concerns(function, &function[block]) {
                continue;
            }
            self.block = block;
            let (insts, exit) =
                (std::mem::take(&mut self.current().insts), self.current().exit.take());
            for piece in insts.into_iter().map(Piece::Inst).chain(exit.map(Piece::Exit)) {
                if let Piece::Inst(inst) = &piece {
                    (self.line, self.inlined) = (inst.line, inst.inlined);
                }
                match rewrite(self, block, piece) {
                    Some(Piece::Inst(inst)) => self.current().insts.push(inst),
                    Some(Piece::Exit(exit)) => self.exit(exit),
                    None => {}
                }
            }
        }
    }
}
