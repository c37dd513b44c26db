//! Putting the bodies of small functions in place of their calls.
//!
//! `recover` goes by frames, so nothing is inlined where that could tell: not a function that
//! recovers or has a landing pad, not into a pad, and into a wrapper only what makes no call.

use foldhash::HashMap;

use super::variables::Variables;
use crate::flow::{Flow, reachable_after};
use crate::ir::Inlined;
use crate::{
    Block, BlockId, Exit, Function, FunctionId, Inst, Module, Op, Operand, Service, SlotId, Var,
};

const BUDGET: usize = 40;
/// Inlining a closure where it is made also frees what it captures.
const CLOSURE_BUDGET: usize = 400;
const CALL_COST: usize = 8;
const MAX_CALLEE_FRAME: usize = 512;
/// A caller stops growing at this many instructions.
const MAX_CALLER: usize = 4000;

fn insts(function: &Function) -> impl Iterator<Item = &Inst> {
    function.blocks.iter().flat_map(|block| &block.insts)
}

/// The size of a function, if it may be inlined at all.
pub(super) fn cost(module: &Module, id: FunctionId) -> Option<usize> {
    let function = &module[id];
    let frame: usize = function.slots.iter().map(|slot| module[slot.layout].size()).sum();
    let has_pad = function.blocks.iter().any(|block| block.unwind.is_some());
    let cost = |inst: &Inst| match inst.op {
        Op::Service(Service::Recover | Service::Settle | Service::Resume) => None,
        Op::Call | Op::Service(_) | Op::New | Op::Closure | Op::Go => Some(CALL_COST),
        Op::Move => Some(0),
        _ => Some(1),
    };
    let is_barred = function.noinline || function.opaque || has_pad || frame > MAX_CALLEE_FRAME;
    Some(insts(function).map(cost).sum::<Option<usize>>()? + function.blocks.len())
        .filter(|_| !is_barred)
}

/// Says whether anything was inlined.
pub(super) fn run(
    module: &mut Module,
    id: FunctionId,
    costs: &HashMap<FunctionId, usize>,
    closures: &[FunctionId],
) -> bool {
    let mut caller = std::mem::take(&mut module[id]);
    let pads: Vec<_> = caller.blocks.iter().filter_map(|block| block.unwind).collect();
    let mut while_unwinding = reachable_after(&caller, pads.iter().copied());
    while_unwinding.extend(pads.iter().map(|pad| pad.index()));

    let (mut size, blocks) = (insts(&caller).count(), caller.blocks.len());
    let is_wrapper = caller.wrapper;
    let mut choose = |inst: &Inst| {
        let (Op::Call, Some(&Operand::Function(callee))) = (inst.op, inst.operands.first()) else {
            return None;
        };
        let cost = *costs.get(&callee)?;
        let budget = if closures.contains(&callee) { CLOSURE_BUDGET } else { BUDGET };
        let hides_a_frame = is_wrapper && insts(&module[callee]).any(|inst| inst.op == Op::Call);
        (cost <= budget && size < MAX_CALLER && !hides_a_frame)
            .then(|| size += cost)
            .map(|()| &module[callee])
    };
    for original in caller.block_ids() {
        if caller.opaque || caller[original].cold || while_unwinding[original.index()] {
            continue;
        }
        let mut block = original;
        let (insts, exit) = (std::mem::take(&mut caller[block].insts), caller[block].exit.take());
        for inst in insts {
            match choose(&inst)
                .filter(|callee| caller.inlined.len() + callee.inlined.len() < u16::MAX.into())
            {
                Some(callee) => block = splice(&mut caller, block, &inst, callee),
                None => caller[block].insts.push(inst),
            }
        }
        caller[block].exit = exit;
    }
    let grew = caller.blocks.len() > blocks;
    module[id] = caller;
    grew
}

/// Ends `block` with the callee's body, and returns the block in which the caller goes on.
fn splice(caller: &mut Function, block: BlockId, call: &Inst, callee: &Function) -> BlockId {
    let (vars, slots, blocks) =
        (caller.vars.len() as u32, caller.slots.len() as u32, caller.blocks.len() as u32);
    caller.vars.extend_from_slice(&callee.vars);
    caller.slots.extend_from_slice(&callee.slots);
    let (name, file) = (callee.name.as_str().into(), callee.file.clone());
    caller.inlined.push(Inlined {
        name,
        file,
        is_wrapper: callee.wrapper,
        line: Some(call.line),
        parent: call.inlined,
    });
    let base = caller.inlined.len() as u16;
    caller.inlined.extend(
        callee.inlined.iter().map(|inner| Inlined { parent: base + inner.parent, ..inner.clone() }),
    );

    let like_call = |op, operands: &[Operand], results: &[Var]| Inst {
        op,
        operands: operands.into(),
        results: results.into(),
        ..*call
    };
    let set = |var: Var, value: Operand| like_call(Op::Move, &[value], &[var]);
    // The body may run more than once, and each time its variables and pointers start as zero.
    let starting = Variables::new(callee, &Flow::new(callee));
    let entry = starting.live_in(BlockId(0)).map(|var| {
        let argument = call.operands[1..].get(var.index()).copied();
        set(Var(vars + var.0), argument.unwrap_or(Operand::Const(callee[var].ty, 0)))
    });
    let clears = callee
        .slots
        .iter()
        .zip(slots..)
        .map(|(slot, id)| like_call(Op::Clear, &[slot.layout.into(), SlotId(id).into()], &[]));
    caller[block].insts.extend(entry.chain(clears));
    caller[block].exit = Some(Exit::Jump(BlockId(blocks)));

    let (unwind, after) = (caller[block].unwind, BlockId(blocks + callee.blocks.len() as u32));
    for block in &callee.blocks {
        let mut block = Block { unwind, ..block.clone() };
        for operand in block.operands_mut() {
            match operand {
                Operand::Var(var) => var.0 += vars,
                Operand::Slot(slot) => slot.0 += slots,
                _ => {}
            }
        }
        for inst in &mut block.insts {
            inst.results.iter_mut().for_each(|var| var.0 += vars);
            inst.inlined += base;
        }
        block.targets_mut().iter_mut().for_each(|target| target.0 += blocks);
        if let Some(Exit::Return(results)) = &block.exit {
            block
                .insts
                .extend(call.results.iter().zip(results).map(|(&var, &value)| set(var, value)));
            block.exit = Some(Exit::Jump(after));
        }
        caller.blocks.push(block);
    }
    caller.blocks.push(Block { unwind, ..Block::default() });
    after
}
