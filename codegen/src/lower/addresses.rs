//! Keeping the addresses of slots out of the optimiser's hands.
//!
//! To Cranelift, `stack_addr` is a constant, which it may compute once and keep in a register across
//! a call that moves the stack. So where an address is used as a value, we emit a *placeholder* that
//! has side effects, and so stays where it is. After optimising, placeholders become `stack_addr`s,
//! and the `stack_addr`s of direct loads and stores are repeated right in front of each use. The code
//! is then compiled with no further optimisation.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Function, Inst, InstBuilder, InstructionData, StackSlot, Value};
use cranelift_frontend::FunctionBuilder;
use foldhash::HashMap;

pub(super) type Placeholders = HashMap<Inst, StackSlot>;

pub(super) fn placeholder(
    builder: &mut FunctionBuilder,
    slot: StackSlot,
    placeholders: &mut Placeholders,
) -> Value {
    let address = builder.ins().get_pinned_reg(I64);
    placeholders.insert(builder.func.dfg.value_def(address).unwrap_inst(), slot);
    address
}

pub(super) fn place(function: &mut Function, placeholders: &Placeholders) {
    let mut cursor = FuncCursor::new(function);
    while cursor.next_block().is_some() {
        while let Some(inst) = cursor.next_inst() {
            for index in 0..cursor.func.dfg.inst_args(inst).len() {
                let dfg = &cursor.func.dfg;
                let source = dfg
                    .value_def(dfg.inst_args(inst)[index])
                    .inst()
                    .map(|source| dfg.insts[source]);
                if let Some(InstructionData::StackAddr { stack_slot, offset, .. }) = source {
                    let address = cursor.ins().stack_addr(I64, stack_slot, offset);
                    cursor.func.dfg.inst_args_mut(inst)[index] = address;
                }
            }
        }
    }
    for (&inst, &slot) in placeholders {
        if function.layout.inst_block(inst).is_some() {
            function.replace(inst).stack_addr(I64, slot, 0);
        }
    }
}
