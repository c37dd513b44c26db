//! Rewrites of the IR that leave only what [`lower`](crate::lower) knows: no `defer`, `go`,
//! `closure` or extern, no call that needs more than the registers, and no loop without a poll.

mod closures;
mod defers;
mod polls;
mod wide;

pub(crate) use closures::Entry;
use fixedbitset::FixedBitSet;

use crate::{Builder, Exit, FunctionId, Inst, Module, Operand};

/// What a program needs of its module.
pub(crate) struct Plan {
    pub entries: Vec<Entry>,
    /// The functions that those can reach.
    pub functions: Vec<FunctionId>,
    pub data: FixedBitSet,
}

pub(crate) fn run(module: &mut Module) -> Plan {
    let exports =
        (0..module.functions.len() as u32).map(FunctionId).filter(|&id| module[id].export);
    let entries =
        exports.collect::<Vec<_>>().into_iter().map(|id| closures::entry(module, id)).collect();
    let mut plan = Plan {
        entries,
        functions: Vec::new(),
        data: FixedBitSet::with_capacity(module.data.len()),
    };

    let mut pending: Vec<Operand> = plan.entries.iter().map(|entry| entry.thunk.into()).collect();
    pending.extend(module.fault_type.map(Operand::from));
    let mut seen = FixedBitSet::new();
    while let Some(symbol) = pending.pop() {
        match symbol {
            Operand::Function(id) if !seen.contains(id.index()) => {
                seen.grow_and_insert(id.index());
                defers::expand(&mut module.define(id));
                closures::expand(&mut module.define(id));
                wide::expand(&mut module.define(id));
                polls::insert(&mut module[id]);
                let is_symbol =
                    |operand: &Operand| matches!(operand, Operand::Function(_) | Operand::Data(_));
                pending.extend(
                    module[id].blocks.iter().flat_map(|block| block.operands()).filter(is_symbol),
                );
                plan.functions.push(id);
            }
            Operand::Data(id) if !plan.data.put(id.index()) => {
                pending.extend(module[id].links.iter().map(|&(_, target)| target));
            }
            _ => {}
        }
    }
    plan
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
                    self.line = inst.line;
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
