//! Dropping the checks of pointers that have been checked on every path since they were assigned.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use crate::flow::Flow;
use crate::{Function, Inst, Op, Operand, Var};

fn checked_by(inst: &Inst) -> Option<Var> {
    if let (Op::CheckNil, &[Operand::Var(var)]) = (inst.op, &inst.operands[..]) {
        Some(var)
    } else {
        None
    }
}

pub(super) fn remove_repeated(function: &mut Function) {
    let (mut numbers, mut checks) = (HashMap::default(), 0);
    for var in function.blocks.iter().flat_map(|block| &block.insts).filter_map(checked_by) {
        let next = numbers.len();
        numbers.entry(var).or_insert(next);
        checks += 1;
    }
    if checks == numbers.len() {
        return;
    }
    // Applies an instruction to the set, and says whether it is a check that the set had already.
    let step = |checked: &mut FixedBitSet, inst: &Inst| {
        inst.results
            .iter()
            .filter_map(|var| numbers.get(var))
            .for_each(|&item| checked.remove(item));
        checked_by(inst).is_some_and(|var| checked.put(numbers[&var]))
    };

    let (order, nothing) = (Flow::new(function).order, FixedBitSet::with_capacity(numbers.len()));
    let mut at_start: Vec<Option<FixedBitSet>> = vec![None; function.blocks.len()];
    let pads = function.blocks.iter().filter_map(|block| block.unwind).map(|pad| pad.index());
    pads.chain([0]).for_each(|index| at_start[index] = Some(nothing.clone()));
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &id in &order {
            let Some(mut checked) = at_start[id.index()].clone() else { continue };
            function[id].insts.iter().for_each(|inst| _ = step(&mut checked, inst));
            for next in function[id].targets() {
                let known = at_start[next.index()].get_or_insert_with(|| checked.clone());
                changed |= !known.is_subset(&checked);
                known.intersect_with(&checked);
            }
        }
    }
    for (block, checked) in function.blocks.iter_mut().zip(at_start) {
        if let Some(mut checked) = checked {
            block.insts.retain(|inst| !step(&mut checked, inst));
        }
    }
}
