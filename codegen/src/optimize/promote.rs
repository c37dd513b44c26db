//! Turning slots into variables, where they are only loaded and stored at known offsets.

use std::collections::BTreeMap;

use crate::{FunctionId, Inst, Module, Op, Operand, SlotId, Type, Var};

const MAX_FIELDS: usize = 16;

/// The type of each part of a slot that is used, by its offset, or `None` if it has to stay a slot.
type Fields = Option<BTreeMap<u64, (Type, Var)>>;

/// Says whether any slot was promoted. Those that are no longer used are emptied.
pub(super) fn run(module: &mut Module, id: FunctionId) -> bool {
    let function = &module[id];
    let mut slots: Vec<Fields> = vec![Some(BTreeMap::new()); function.slots.len()];
    let covers = |layout: crate::LayoutId, slot: SlotId| {
        module[layout].size() >= module[function[slot].layout].size()
    };
    for block in function.blocks.iter().filter(|_| !function.slots.is_empty()) {
        let steps =
            block.insts.iter().map(|inst| (inst.op, &inst.operands[..], inst.results.first()));
        for (op, operands, result) in steps.chain([(Op::Move, block.exit_operands(), None)]) {
            let others = match (op, operands, result) {
                (Op::Load, &[Operand::Slot(slot), Operand::Const(_, offset)], Some(&result)) => {
                    note(&mut slots[slot.index()], offset, function[result].ty);
                    &[]
                }
                (Op::Store, &[Operand::Slot(slot), Operand::Const(_, offset), value], _) => {
                    note(&mut slots[slot.index()], offset, function.type_of(value));
                    &operands[2..]
                }
                (Op::Clear, &[Operand::Layout(layout), Operand::Slot(slot)], _)
                    if covers(layout, slot) =>
                {
                    &[]
                }
                _ => operands,
            };
            for operand in others {
                if let Operand::Slot(slot) = operand {
                    slots[slot.index()] = None;
                }
            }
        }
    }
    if slots.iter().all(Option::is_none) {
        return false;
    }

    let function = &mut module[id];
    for (index, fields) in slots.iter_mut().enumerate() {
        let name = function.slots[index].name.clone();
        fields
            .iter_mut()
            .flat_map(BTreeMap::values_mut)
            .for_each(|(ty, var)| *var = function.var(&name, *ty));
    }
    for block in &mut function.blocks {
        for inst in std::mem::take(&mut block.insts) {
            let set = |var: Var, value: Operand| Inst {
                op: Op::Move,
                operands: smallvec::smallvec![value],
                results: smallvec::smallvec![var],
                ..inst
            };
            match (inst.op, &inst.operands[..]) {
                (Op::Load, &[Operand::Slot(slot), Operand::Const(_, offset)])
                    if let Some(fields) = &slots[slot.index()] =>
                {
                    block.insts.push(set(inst.results[0], fields[&offset].1.into()));
                }
                (Op::Store, &[Operand::Slot(slot), Operand::Const(_, offset), value])
                    if let Some(fields) = &slots[slot.index()] =>
                {
                    block.insts.push(set(fields[&offset].1, value));
                }
                (Op::Clear, &[_, Operand::Slot(slot)])
                    if let Some(fields) = &slots[slot.index()] =>
                {
                    block
                        .insts
                        .extend(fields.values().map(|&(ty, var)| set(var, Operand::Const(ty, 0))));
                }
                _ => block.insts.push(inst),
            }
        }
    }

    let kept: Vec<_> = (0..slots.len()).filter(|&index| slots[index].is_none()).collect();
    function.slots = kept.iter().map(|&index| function.slots[index].clone()).collect();
    for operand in function.blocks.iter_mut().flat_map(|block| block.operands_mut()) {
        if let Operand::Slot(slot) = operand {
            *slot = SlotId(kept.partition_point(|&index| index < slot.index()) as u32);
        }
    }
    true
}

fn note(slot: &mut Fields, offset: u64, ty: Type) {
    let Some(fields) = slot else { return };
    let end = offset.saturating_add(ty.size() as u64);
    let nearest = fields.range(..end).next_back().map(|(&start, &(other, _))| (start, other));
    let overlaps = nearest.is_some_and(|(start, other)| {
        start + other.size() as u64 > offset && (start, other) != (offset, ty)
    });
    fields.insert(offset, (ty, Var(0)));
    if overlaps || fields.len() > MAX_FIELDS {
        *slot = None;
    }
}
