//! Calls whose values do not all travel in registers.
//!
//! What does not fit goes in a slot of the caller, a word for each value, whose address is one more
//! argument. Frames therefore have no stack arguments, which keeps splitting and unwinding simple.
//! Calls to Rust pass everything that way.
//!
//! The slot's arguments are mapped, since the callee's prologue may move the stack. Its results need
//! not be: nothing stops between the callee's stores and the caller's loads.

use foldhash::HashMap;

use super::Piece;
use crate::arch::{FLOAT_ARGUMENTS, FLOAT_RESULTS, INTEGER_ARGUMENTS, INTEGER_RESULTS};
use crate::ir::WORD;
use crate::{
    Block, BlockId, Builder, Exit, Function, Inst, Layout, LayoutId, Op, Operand, Service, SlotId,
    Type, Var,
};

/// For each argument and each result, its offset in the slot, if it is there.
struct Spill {
    arguments: Vec<Option<i64>>,
    results: Vec<Option<i64>>,
    layout: Layout,
}

fn fits(types: impl Iterator<Item = Type> + Clone, integers: usize, floats: usize) -> bool {
    let found = types.clone().filter(|ty| ty.is_float()).count();
    found <= floats && types.count() - found <= integers
}

impl Spill {
    fn of(arguments: &[Type], results: &[Type]) -> Option<Self> {
        let narrow = fits(arguments.iter().copied(), INTEGER_ARGUMENTS, FLOAT_ARGUMENTS)
            && fits(results.iter().copied(), INTEGER_RESULTS, FLOAT_RESULTS);
        let registers =
            [[INTEGER_ARGUMENTS - 1, FLOAT_ARGUMENTS], [INTEGER_RESULTS, FLOAT_RESULTS]];
        (!narrow).then(|| Self::new(arguments, results, registers))
    }

    fn new(
        arguments: &[Type],
        results: &[Type],
        [for_arguments, for_results]: [[usize; 2]; 2],
    ) -> Self {
        let mut words = Vec::new();
        let mut assign = |types: &[Type], mut free: [usize; 2], mapped: bool| {
            let place = |&ty: &Type| {
                let free = &mut free[usize::from(ty.is_float())];
                let spilled = std::mem::replace(free, free.saturating_sub(1)) == 0;
                words.extend(spilled.then_some(if mapped { ty } else { Type::I64 }));
                spilled.then(|| ((words.len() - 1) * WORD) as i64)
            };
            types.iter().map(place).collect()
        };
        let (arguments, results) =
            (assign(arguments, for_arguments, true), assign(results, for_results, false));
        Self { arguments, results, layout: Layout::words(words) }
    }
}

/// Stores the values that have an offset, and returns the others.
fn store(
    builder: &mut Builder,
    at: Operand,
    values: &[Operand],
    offsets: &[Option<i64>],
) -> Vec<Operand> {
    let mut kept = Vec::new();
    for (&value, offset) in values.iter().zip(offsets) {
        match *offset {
            // Whole words leave nothing for the slot's `clear` to do.
            Some(offset) if matches!(builder.type_of(value), Type::I8 | Type::I16 | Type::I32) => {
                let word = builder.typed(Type::I64, Op::ConvertU, (value,));
                builder.effect(Op::Store, (at, offset, word));
            }
            Some(offset) => builder.effect(Op::Store, (at, offset, value)),
            None => kept.push(value),
        }
    }
    kept
}

fn load(builder: &mut Builder, at: Operand, vars: &[Var], offsets: &[Option<i64>]) {
    for (&var, offset) in vars.iter().zip(offsets) {
        offset.inspect(|&offset| builder.assign(&[var], Op::Load, (at, offset)));
    }
}

fn in_registers<T: Copy>(values: &[T], offsets: &[Option<i64>]) -> Vec<T> {
    values
        .iter()
        .zip(offsets)
        .filter(|(_, offset)| offset.is_none())
        .map(|(&value, _)| value)
        .collect()
}

fn is_wide_call(function: &Function, inst: &Inst) -> bool {
    inst.op == Op::Call
        && (matches!(inst.operands[0], Operand::Extern(_))
            || !fits(
                inst.operands[1..].iter().map(|&value| function.type_of(value)),
                INTEGER_ARGUMENTS,
                FLOAT_ARGUMENTS,
            )
            || !fits(
                inst.results.iter().map(|&var| function[var].ty),
                INTEGER_RESULTS,
                FLOAT_RESULTS,
            ))
}

pub(super) fn expand(builder: &mut Builder) {
    let mut slots = HashMap::default();
    let concerns = |function: &Function, block: &Block| {
        block.insts.iter().any(|inst| is_wide_call(function, inst))
    };
    builder.rewrite(concerns, |builder, _, piece| match piece {
        Piece::Inst(inst) if is_wide_call(builder.function(), &inst) => {
            call(builder, &inst, &mut slots);
            None
        }
        _ => Some(piece),
    });
    let function = builder.function();
    if let Some(spill) = Spill::of(&function.param_types(), &function.results) {
        receive(builder, &spill);
    }
}

fn call(builder: &mut Builder, inst: &Inst, slots: &mut HashMap<LayoutId, SlotId>) {
    let (callee, arguments) = (inst.operands[0], &inst.operands[1..]);
    let argument_types: Vec<_> = arguments.iter().map(|&value| builder.type_of(value)).collect();
    let result_types: Vec<_> = inst.results.iter().map(|&var| builder.type_of(var)).collect();
    let is_extern = matches!(callee, Operand::Extern(_));
    let spill = Spill::of(&argument_types, &result_types).filter(|_| !is_extern);
    let spill = spill.unwrap_or_else(|| Spill::new(&argument_types, &result_types, [[0; 2]; 2]));

    let layout = builder.module.layout(spill.layout.clone());
    let slot = Operand::from(
        *slots.entry(layout).or_insert_with(|| builder.function().slot("call", layout)),
    );
    // This also ends the life of what an earlier call left there.
    if spill.layout.has_pointers() || is_extern {
        builder.effect(Op::Clear, (layout, slot));
    }
    let kept = store(builder, slot, arguments, &spill.arguments);
    if let Operand::Extern(id) = callee {
        let results = if inst.results.is_empty() { 0 } else { arguments.len() * WORD };
        let results = builder.value(Op::Offset, (slot, results as i64));
        builder.effect(Service::CallExtern, (i64::from(id.0), slot, results));
    } else {
        let operands: Vec<_> = [callee].into_iter().chain(kept).chain([slot]).collect();
        builder.assign(&in_registers(&inst.results, &spill.results), Op::Call, operands);
    }
    load(builder, slot, &inst.results, &spill.results);
}

/// Gives the function the signature that its callers use.
fn receive(builder: &mut Builder, spill: &Spill) {
    let function = builder.function();
    let params: Vec<_> = (0..function.params as u32).map(Var).collect();
    let address = function.var("call", Type::Ptr);
    function.results = in_registers(&function.results, &spill.results);
    let returns = |_: &Function, block: &Block| matches!(block.exit, Some(Exit::Return(_)));
    builder.rewrite(returns, |builder, _, piece| match piece {
        Piece::Exit(Exit::Return(values)) => {
            Some(Piece::Exit(Exit::Return(store(builder, address.into(), &values, &spill.results))))
        }
        _ => Some(piece),
    });

    builder.insert_entry_block();
    load(builder, address.into(), &params, &spill.arguments);
    let mut incoming = in_registers(&params, &spill.arguments);
    incoming.push(address);
    builder.function().set_params(&incoming);
}

impl Builder<'_> {
    /// Goes on in a new first block, which jumps to the old one.
    fn insert_entry_block(&mut self) {
        let function = self.function();
        let moved = BlockId(function.blocks.len() as u32);
        for block in &mut function.blocks {
            block.unwind = block.unwind.map(|pad| if pad == BlockId(0) { moved } else { pad });
            block
                .targets_mut()
                .iter_mut()
                .filter(|target| **target == BlockId(0))
                .for_each(|target| *target = moved);
        }
        function.blocks.push(Block { exit: Some(Exit::Jump(moved)), ..Block::default() });
        function.blocks.swap(0, moved.index());
        self.block = BlockId(0);
    }
}
