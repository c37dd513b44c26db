//! Keeping a loop's numbers in registers, in spite of its rare calls.
//!
//! Cranelift spills whatever lives across a call, in the hot part of a loop too. So a rare call saves
//! the numbers itself and loads them again, and to Cranelift none lives across it. Pointers already
//! have homes.

use fixedbitset::FixedBitSet;

use super::Piece;
use crate::flow::Flow;
use crate::ir::WORD;
use crate::variables::{Variables, vars};
use crate::{Block, Builder, Inst, Layout, Op, Type, Var};

/// More than these would not be in registers anyway.
const MAX_SAVED: usize = 24;

fn is_call(inst: &Inst) -> bool {
    matches!(inst.op, Op::Call | Op::Service(_))
}

pub(super) fn isolate(builder: &mut Builder) {
    let function = builder.function();
    let is_rare_call = |block: &Block| {
        block.cold && !block.targets().is_empty() && block.insts.iter().any(is_call)
    };
    if !function.blocks.iter().any(is_rare_call) {
        return;
    }
    let flow = Flow::new(function);
    let (in_loop, variables) = (flow.in_loops(), Variables::new(function, &flow));
    let mut is_hot = FixedBitSet::with_capacity(function.vars.len());
    for block in in_loop.ones().map(|index| &function.blocks[index]).filter(|block| !block.cold) {
        let read = block
            .insts
            .iter()
            .flat_map(|inst| vars(&inst.operands))
            .chain(vars(block.exit_operands()));
        is_hot.extend(read.filter(|&var| function[var].ty != Type::Ptr).map(Var::index));
    }

    // For each such block, what lives through it and is not assigned in it.
    let mut saved = vec![Vec::new(); function.blocks.len()];
    for (index, block) in in_loop.ones().map(|index| (index, &function.blocks[index])) {
        if is_rare_call(block) && block.unwind.is_none() {
            let live = block.targets().iter().flat_map(|&next| variables.live_in(next));
            saved[index] = live.filter(|var| is_hot[var.index()]).collect();
            saved[index].sort_unstable();
            saved[index].dedup();
            saved[index].truncate(MAX_SAVED);
        }
    }
    let Some(most) = saved.iter().map(Vec::len).max().filter(|&most| most > 0) else { return };
    let layout = builder.module.layout(Layout::words(std::iter::repeat_n(Type::I64, most)));
    let slot = builder.function().slot("saved", layout);
    builder.rewrite(
        |_, block| is_rare_call(block),
        |builder, origin, piece| match piece {
            Piece::Inst(call) if is_call(&call) => {
                let places = saved[origin.index()].iter().zip((0..).step_by(WORD));
                let places: Vec<(_, i64)> =
                    places.filter(|(var, _)| !call.results.contains(var)).collect();
                places
                    .iter()
                    .for_each(|&(&var, offset)| builder.effect(Op::Store, (slot, offset, var)));
                builder.current().insts.push(call);
                places
                    .iter()
                    .for_each(|&(&var, offset)| builder.assign(&[var], Op::Load, (slot, offset)));
                None
            }
            _ => Some(piece),
        },
    );
}
