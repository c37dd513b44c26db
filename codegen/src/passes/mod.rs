//! Rewrites of the IR that leave only what [`lower`](crate::lower) knows: no `defer`, `go`,
//! `closure` or extern, no call that needs more than the registers, and no loop without a poll.

mod arrays;
mod closures;
mod defers;
mod loops;
mod polls;
mod rare_calls;
mod wide;

pub(crate) use closures::Entry;
use fixedbitset::FixedBitSet;

use crate::optimize::{Optimizer, drop_unneeded_params};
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

    let expand_defers = |module: &mut Module, id| defers::expand(&mut module.define(id));
    if module.unoptimized {
        explore(module, &roots, expand_defers);
    } else {
        let mut optimizer = Optimizer::new(module, expand_defers);
        let mut reached = Vec::new();
        let optimize = |module: &mut Module, id| {
            optimizer.optimize(module, id);
            reached.push(id);
        };
        let data = explore(module, &roots, optimize);
        drop_unneeded_params(module, &reached, &data, &roots);
    }

    let mut functions = Vec::new();
    let expand = |module: &mut Module, id| {
        closures::expand(&mut module.define(id));
        wide::expand(&mut module.define(id));
        if !module.unoptimized {
            arrays::expand(&mut module.define(id));
            rare_calls::isolate(&mut module.define(id));
            loops::reshape(&mut module[id]);
        }
        polls::insert(&mut module[id]);
        functions.push(id);
    };
    let data = explore(module, &roots, expand);
    Plan { entries, functions, data }
}

/// Visits the functions that `roots` lead to, each before it sees what that names. It returns the
/// data that it met.
fn explore(
    module: &mut Module,
    roots: &[Operand],
    mut visit: impl FnMut(&mut Module, FunctionId),
) -> FixedBitSet {
    let (mut functions, mut data) =
        (FixedBitSet::new(), FixedBitSet::with_capacity(module.data.len()));
    let mut pending = roots.to_vec();
    while let Some(symbol) = pending.pop() {
        match symbol {
            Operand::Function(id) if !functions.contains(id.index()) => {
                functions.grow_and_insert(id.index());
                visit(module, id);
                let operands = module[id].blocks.iter().flat_map(|block| block.operands());
                pending.extend(
                    operands.filter(|it| matches!(it, Operand::Function(_) | Operand::Data(_))),
                );
            }
            Operand::Data(id) if !data.put(id.index()) => {
                pending.extend(module[id].links.iter().map(|&(_, target)| target));
            }
            _ => {}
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
