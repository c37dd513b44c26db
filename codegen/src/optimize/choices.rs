//! Turning a branch around a little arithmetic into `choose`, which cannot be mispredicted.
//!
//! Not if the result makes an address: a predicted branch lets the next load start early.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use crate::flow::Flow;
use crate::variables::{read_across_blocks, vars};
use crate::{Block, BlockId, Exit, Function, Inst, Op, Operand, Type, Var};

/// The instructions of one arm, besides moves.
const MAX_WORK: usize = 2;
/// The variables that both arms together may leave changed.
const MAX_CHOSEN: usize = 2;

fn is_cheap(function: &Function, inst: &Inst) -> bool {
    let is_slow = matches!(inst.op, Op::Div | Op::DivU | Op::Rem | Op::RemU);
    inst.op.only_computes() && !is_slow && function[inst.results[0]].ty.is_integer()
}

/// The variables from which an address is computed.
fn address_parts(function: &Function) -> FixedBitSet {
    let mut parts = FixedBitSet::with_capacity(function.vars.len());
    for _ in 0..2 {
        for inst in function.blocks.iter().rev().flat_map(|block| block.insts.iter().rev()) {
            let operands = match inst.op {
                Op::Load | Op::Offset => &inst.operands[1..],
                op if op.only_computes()
                    && !op.is_comparison()
                    && parts[inst.results[0].index()] =>
                {
                    &inst.operands
                }
                _ => continue,
            };
            parts.extend(vars(operands).map(Var::index));
        }
    }
    parts
}

/// It says whether it changed anything.
pub(super) fn run(function: &mut Function) -> bool {
    let flow = Flow::new(function);
    let (mut analysis, mut changed) = (None, false);
    for &id in flow.order.iter().rev() {
        let Some(Exit::Branch(condition, targets)) = function[id].exit else { continue };
        let arm = |target: BlockId| match &function[target] {
            Block { insts, exit: Some(Exit::Jump(next)), cold: false, .. }
                if flow.predecessors(target).len() == 1
                    && insts.iter().all(|inst| is_cheap(function, inst))
                    && insts.iter().filter(|inst| inst.op != Op::Move).count() <= MAX_WORK =>
            {
                (insts.clone(), *next)
            }
            _ => (Vec::new(), target),
        };
        let [(then, join), (otherwise, other_join)] = targets.map(arm);
        if join != other_join || function[id].cold {
            continue;
        }
        let (shared, addresses) = analysis
            .get_or_insert_with(|| (read_across_blocks(function, &flow), address_parts(function)));
        let mut chosen: Vec<_> = then
            .iter()
            .chain(&otherwise)
            .map(|inst| inst.results[0])
            .filter(|var| shared.contains(var.index()))
            .collect();
        chosen.sort_unstable();
        chosen.dedup();
        if chosen.len() <= MAX_CHOSEN
            && !chosen.iter().any(|&var| addresses[var.index()] || var == condition)
        {
            flatten(function, id, condition, [then, otherwise], &chosen);
            (function[id].exit, changed) = (Some(Exit::Jump(join)), true);
        }
    }
    changed
}

/// Runs both arms into new variables, and then chooses.
fn flatten(
    function: &mut Function,
    id: BlockId,
    condition: Operand,
    arms: [Vec<Inst>; 2],
    chosen: &[Var],
) {
    let Some(model) = arms.iter().flatten().next().cloned() else { return };
    let renamed = arms.map(|arm| {
        let mut renamed = HashMap::<Operand, Operand>::default();
        for mut inst in arm {
            inst.operands
                .iter_mut()
                .for_each(|operand| *operand = *renamed.get(operand).unwrap_or(operand));
            // A plain copy is needed too, since the first choice may change what it copies.
            let (old, ty): (_, Type) = (inst.results[0], function[inst.results[0]].ty);
            inst.results[0] = function.var("", ty);
            renamed.insert(old.into(), inst.results[0].into());
            function[id].insts.push(inst);
        }
        renamed
    });
    for &var in chosen {
        let [x, y] =
            renamed.each_ref().map(|arm| arm.get(&var.into()).copied().unwrap_or(var.into()));
        let (operands, results) = (smallvec::smallvec![condition, x, y], smallvec::smallvec![var]);
        function[id].insts.push(Inst { op: Op::Choose, operands, results, ..model });
    }
}
