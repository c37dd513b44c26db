//! Rewrites of the IR that leave only what [`lower`](crate::lower) knows: no `defer`, `go`,
//! `closure` or extern, no call that needs more than the registers, and no loop without a poll.

mod arrays;
mod clears;
mod closures;
mod defers;
mod loops;
mod maps;
mod polls;
mod rare_calls;
mod switches;
mod wide;

pub(crate) use closures::Entry;

use crate::optimize;
use crate::reach::{Reached, explore};
use crate::{Builder, Exit, FunctionId, Inst, Module, Operand};

/// What a program needs of its module.
pub(crate) struct Plan {
    pub entries: Vec<Entry>,
    pub reached: Reached,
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
        optimize::run(module, &roots, expand_defers);
    }

    let (mut maps, mut clears) = (maps::Maps::default(), clears::Clears::default());
    let expand = |module: &mut Module, id| {
        if module.for_seeded_runs {
            switches::insert(module, id);
        }
        closures::expand(&mut module.define(id));
        if !module.unoptimized {
            clears.put_off(module, id);
            maps.expand(&mut module.define(id));
        }
        wide::expand(&mut module.define(id));
        if !module.unoptimized {
            arrays::expand(&mut module.define(id));
            rare_calls::isolate(&mut module.define(id));
            loops::reshape(&mut module[id]);
        }
        polls::insert(&mut module[id]);
    };
    Plan { entries, reached: explore(module, &roots, expand) }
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
