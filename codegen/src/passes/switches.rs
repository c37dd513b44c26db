//! Polls at which a seeded run can switch goroutines, wherever a real thread's losing its processor
//! could matter: around each operation that synchronises, and before the user's code writes memory.
//!
//! A run of stores gets one poll, so a slice or an interface is never seen half written.

use crate::{Function, FunctionId, Inst, Module, Op, Operand, Service};

fn synchronises(op: Op) -> bool {
    use Service::*;
    match op {
        Op::Service(service) => {
            matches!(service, Send | Receive | Select | Close | ChannelLen | ChannelMayBeReady)
                || matches!(service, TryLock | TryReadLock | TryWriteLock | GroupAdd | GroupWait)
                || matches!(service, CondWait | CondSignal | CondBroadcast)
        }
        Op::AtomicLoad | Op::AtomicSwap | Op::AtomicAdd | Op::AtomicAnd | Op::AtomicOr => true,
        _ => matches!(op, Op::CompareSwap | Op::Go),
    }
}

/// Whether it writes memory that another goroutine might see.
fn writes(inst: &Inst) -> bool {
    match inst.op {
        Op::Store => !matches!(inst.operands[0], Operand::Slot(_)),
        Op::Copy | Op::Clear => !matches!(inst.operands[1], Operand::Slot(_)),
        op => matches!(op, Op::Service(Service::MapAssign | Service::MapDelete)),
    }
}

fn file_of<'f>(function: &'f Function, inst: &Inst) -> &'f str {
    let call = usize::from(inst.inlined).checked_sub(1);
    call.map_or(&function.file, |call| &function.inlined[call].file)
}

pub(super) fn insert(module: &mut Module, id: FunctionId) {
    for block in module[id].block_ids() {
        let (mut is_writing, mut insts) = (false, Vec::new());
        for inst in std::mem::take(&mut module[id][block].insts) {
            let (line, inlined) = (inst.line, inst.inlined);
            let poll = || {
                let (operands, results) = Default::default();
                Inst { op: Op::Poll, line, inlined, operands, results }
            };
            let is_users = || !module.library_files.contains(file_of(&module[id], &inst));
            let starts_writing = writes(&inst) && !is_writing && is_users();
            if !inst.op.only_computes() {
                // The store of a map entry's value belongs with the assignment that gave its place.
                is_writing = writes(&inst) && inst.op != Op::Service(Service::MapDelete);
            }
            match synchronises(inst.op) {
                true => insts.extend([poll(), inst, poll()]),
                false => insts.extend(starts_writing.then(poll).into_iter().chain([inst])),
            }
        }
        insts.dedup_by(|next, last| next.op == Op::Poll && last.op == Op::Poll);
        module[id][block].insts = insts;
    }
}
