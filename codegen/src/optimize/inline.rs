//! Putting the bodies of small functions in place of their calls.
//!
//! `recover` goes by frames, so nothing is inlined where that could tell: not a function that
//! recovers or has a landing pad, and not into a pad.

use super::{Job, Optimizer};
use crate::flow::{Flow, while_unwinding};
use crate::ir::Inlined;
use crate::liveness::Liveness;
use crate::variables::Variables;
use crate::{
    Block, BlockId, Exit, Function, FunctionId, Inst, Module, Op, Operand, Service, SlotId, Var,
};

/// The most that a callee may cost: anywhere, and in a loop.
const BUDGET: usize = 40;
const LOOP_BUDGET: usize = 110;
/// For a callee that then needs no code of its own: one that is named only in this loop or wrapper,
/// or a closure that is called where it is made, which also frees what it captures.
const SOLE_BUDGET: usize = 400;
/// Inlining what costs no more than this hardly adds to the code.
const TINY: usize = 16;
/// What other callees may add to a caller, besides a quarter of what it has. Compiling takes time.
pub(super) const GROWTH: usize = 150;
const RECURSION_BUDGET: usize = 60;
const CALL_COST: usize = 8;
const MAX_CALLEE_FRAME: usize = 512;
/// A caller stops growing at this many instructions.
const MAX_CALLER: usize = 2000;

/// What it takes to inline a function.
pub(super) struct Template {
    cost: usize,
    has_loop: bool,
    /// Its body may run more than once, and each time these must be set or be zero.
    starting_vars: Vec<Var>,
    starting_slots: Vec<SlotId>,
}

impl Template {
    pub fn of(module: &Module, id: FunctionId) -> Option<Self> {
        let function = &module[id];
        let frame: usize = function.slots.iter().map(|slot| module[slot.layout].size()).sum();
        let has_pad = function.blocks.iter().any(|block| block.unwind.is_some());
        let minds_frames = |inst: &Inst| {
            matches!(inst.op, Op::Service(Service::Recover | Service::Settle | Service::Resume))
        };
        let is_barred = function.noinline || function.opaque || has_pad || frame > MAX_CALLEE_FRAME;
        (!is_barred && cost(function) <= SOLE_BUDGET && !function.insts().any(minds_frames))
            .then(|| Self::new(module, function))
    }

    pub fn new(module: &Module, function: &Function) -> Self {
        let flow = Flow::new(function);
        let liveness =
            (!function.slots.is_empty()).then(|| Liveness::new(module, function, &flow, &[]));
        Self {
            cost: cost(function),
            has_loop: !flow.in_loops().is_clear(),
            starting_vars: Variables::new(function, &flow).live_in(BlockId(0)).collect(),
            starting_slots: liveness.iter().flat_map(Liveness::slots_to_clear).collect(),
        }
    }
}

fn cost(function: &Function) -> usize {
    let of_block = |block: &Block| {
        let of_inst = |inst: &Inst| match inst.op {
            Op::Call | Op::Service(_) | Op::New | Op::Closure | Op::Go => CALL_COST,
            Op::Move => 0,
            _ => 1,
        };
        (1 + block.insts.iter().map(of_inst).sum::<usize>()) / if block.cold { 2 } else { 1 }
    };
    function.blocks.iter().map(of_block).sum()
}

/// Inlines the callees that are worth it, and says whether there were any.
pub(super) fn callees(optimizer: &Optimizer, module: &mut Module, job: &mut Job) -> bool {
    let mut caller = std::mem::take(&mut module[job.id]);
    let (mut size, is_wrapper) = (caller.size(), caller.wrapper);
    let inlined = replace_calls(&mut caller, |call, repeats| {
        let callee = call.callee()?;
        let template = optimizer.known(callee)?.template.as_ref()?;
        let is_sole = optimizer.mentions.get(callee.index()) == Some(&1);
        let is_closure = job.closures.contains(&callee);
        let is_sole = is_sole && optimizer.is_original(job.id) && (call.inlined == 0 || is_closure);
        let budget = match () {
            _ if is_sole && (is_wrapper || is_closure) => SOLE_BUDGET,
            // A call is little beside a loop, which has the registers to itself in its own frame.
            _ if template.has_loop && !is_closure => BUDGET,
            _ if is_sole && repeats => SOLE_BUDGET,
            _ if repeats || is_closure => LOOP_BUDGET,
            _ => BUDGET,
        };
        (template.cost <= budget && size < MAX_CALLER).then_some(())?;
        if template.cost > TINY && !is_sole {
            job.growth = job.growth.checked_sub(template.cost - TINY)?;
        }
        size += template.cost;
        Some((&module[callee], template))
    });
    module[job.id] = caller;
    inlined
}

/// Inlines a small function into itself, once, and says whether it did.
pub(super) fn recursion(module: &mut Module, id: FunctionId) -> bool {
    let template = module[id].calls(id).then(|| Template::of(module, id)).flatten();
    let Some(template) = template.filter(|template| template.cost <= RECURSION_BUDGET) else {
        return false;
    };
    let body = module[id].clone();
    replace_calls(&mut module[id], |call, _| {
        (call.callee() == Some(id)).then_some((&body, &template))
    })
}

/// Puts a body in place of each call for which `choose`, given the call and whether it is in a loop, has one. It says whether it had any.
pub(super) fn replace_calls<'a>(
    caller: &mut Function,
    mut choose: impl FnMut(&Inst, bool) -> Option<(&'a Function, &'a Template)>,
) -> bool {
    if caller.opaque || caller.insts().all(|inst| inst.callee().is_none()) {
        return false;
    }
    let (unwinding, in_loop) = (while_unwinding(caller), Flow::new(caller).in_loops());
    let blocks = caller.blocks.len();
    for original in caller.block_ids() {
        let has_calls = caller[original].insts.iter().any(|inst| inst.callee().is_some());
        if !has_calls || caller[original].cold || unwinding[original.index()] {
            continue;
        }
        let mut block = original;
        let (insts, exit) = (std::mem::take(&mut caller[block].insts), caller[block].exit.take());
        for inst in insts {
            let chosen = choose(&inst, in_loop[original.index()]);
            match chosen
                .filter(|(callee, _)| caller.inlined.len() + callee.inlined.len() < u16::MAX.into())
            {
                Some((callee, template)) => block = splice(caller, block, &inst, callee, template),
                None => caller[block].insts.push(inst),
            }
        }
        caller[block].exit = exit;
    }
    caller.blocks.len() > blocks
}

/// Ends `block` with the callee's body, and returns the block in which the caller goes on.
fn splice(
    caller: &mut Function,
    block: BlockId,
    call: &Inst,
    callee: &Function,
    template: &Template,
) -> BlockId {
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
    let entry = template.starting_vars.iter().map(|&var| {
        let argument = call.operands[1..].get(var.index()).copied();
        set(Var(vars + var.0), argument.unwrap_or(Operand::Const(callee[var].ty, 0)))
    });
    let clears = template.starting_slots.iter().map(|&slot| {
        like_call(Op::Clear, &[callee[slot].layout.into(), SlotId(slots + slot.0).into()], &[])
    });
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
