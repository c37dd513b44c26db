//! Splitting the short copies to and from a slot, if nothing else keeps it from being promoted.

use std::collections::BTreeMap;

use crate::ir::WORD;
use crate::{FunctionId, Inst, Layout, Module, Op, Operand, Service, Type};

const MAX_BYTES: usize = 128;
/// How many more pieces than words a copy may have.
const EXTRA_PIECES: usize = 4;

/// The parts of a slot that are loaded or stored, or `None` if its address is needed.
type Parts = Option<BTreeMap<usize, Type>>;

/// The size, the layout if there is one, the target and the source of a short copy.
fn as_copy<'a>(
    layouts: &'a [Layout],
    inst: &Inst,
) -> Option<(usize, Option<&'a Layout>, [Operand; 2])> {
    match (inst.op, &inst.operands[..]) {
        (Op::Copy, &[Operand::Layout(id), to, from]) => {
            Some((layouts[id.index()].size(), Some(&layouts[id.index()]), [to, from]))
        }
        (Op::Service(Service::MoveData), &[to, from, Operand::Const(_, size)]) => {
            Some((size as usize, None, [to, from]))
        }
        _ => None,
    }
    .filter(|&(size, _, ends)| {
        size <= MAX_BYTES && ends.iter().any(|end| matches!(end, Operand::Slot(_)))
    })
}

/// Covers `size` bytes with the parts that are used, and the rest with the widest that fit.
fn pieces(
    size: usize,
    layout: Option<&Layout>,
    used: &BTreeMap<usize, Type>,
) -> Option<Vec<(i64, Type)>> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    while at < size {
        let end = used.range(at + 1..).next().map_or(size, |(&next, _)| next.min(size));
        let is_pointer =
            at % WORD == 0 && layout.is_some_and(|layout| layout.is_pointer(at / WORD));
        let fits = |ty: &Type| {
            at % ty.size() == 0 && at + ty.size() <= end && (*ty == Type::Ptr) == is_pointer
        };
        let ty = used
            .get(&at)
            .copied()
            .or([Type::Ptr, Type::I64, Type::I32, Type::I16, Type::I8].into_iter().find(fits))
            .filter(fits)?;
        pieces.push((at as i64, ty));
        at += ty.size();
    }
    Some(pieces).filter(|pieces| pieces.len() <= size / WORD + EXTRA_PIECES)
}

pub(super) fn split(module: &mut Module, id: FunctionId) {
    let (layouts, function) = (&module.layouts, &mut module.functions[id.index()]);
    if function.insts().all(|inst| as_copy(layouts, inst).is_none()) {
        return;
    }
    let mut slots: Vec<Parts> = vec![Some(BTreeMap::new()); function.slots.len()];
    for inst in
        function.insts().filter(|inst| inst.op != Op::Clear && as_copy(layouts, inst).is_none())
    {
        let mut others = &inst.operands[..];
        if let (
            Op::Load | Op::Store,
            &[Operand::Slot(slot), Operand::Const(_, offset), ref value @ ..],
        ) = (inst.op, others)
        {
            let ty =
                function.type_of(value.first().copied().unwrap_or_else(|| inst.results[0].into()));
            slots[slot.index()].iter_mut().for_each(|parts| _ = parts.insert(offset as usize, ty));
            others = value;
        }
        for operand in others {
            if let Operand::Slot(slot) = operand {
                slots[slot.index()] = None;
            }
        }
    }

    for block in function.block_ids() {
        for inst in std::mem::take(&mut function[block].insts) {
            let plan = as_copy(layouts, &inst).and_then(|(size, layout, ends)| {
                let parts = ends.iter().filter_map(|end| {
                    if let Operand::Slot(slot) = end { slots[slot.index()].clone() } else { None }
                });
                let used = parts.reduce(|mut all, more| {
                    all.extend(more);
                    all
                })?;
                Some((pieces(size, layout, &used)?, ends))
            });
            let Some((pieces, [to, from])) = plan else {
                function[block].insts.push(inst);
                continue;
            };
            let step = |op, operands: &[Operand], results: &[_]| Inst {
                op,
                operands: operands.into(),
                results: results.into(),
                ..inst
            };
            let vars: Vec<_> =
                pieces.iter().map(|&(offset, ty)| (offset, function.var("", ty))).collect();
            let loads =
                vars.iter().map(|&(offset, var)| step(Op::Load, &[from, offset.into()], &[var]));
            let stores = vars
                .iter()
                .map(|&(offset, var)| step(Op::Store, &[to, offset.into(), var.into()], &[]));
            function[block].insts.extend(loads.chain(stores));
        }
    }
}
