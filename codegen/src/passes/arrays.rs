//! Allocating arrays without a call: any whose length is constant, and short ones with no pointers.

use super::Piece;
use crate::{Block, Builder, Inst, Op, Operand, Service};

/// A longer array would cost more to describe than its call does.
const MAX_CONSTANT_BYTES: usize = 4096;

/// A cursor has room for too few of any larger objects.
const MAX_INLINE_BYTES: usize = 512;

fn is_array(inst: &Inst) -> bool {
    inst.op == Op::Service(Service::NewArray)
        && matches!(inst.operands[0], Operand::Layout(_))
        && !inst.results.is_empty()
}

pub(super) fn expand(builder: &mut Builder) {
    let concerns = |_: &_, block: &Block| !block.cold && block.insts.iter().any(is_array);
    builder.rewrite(concerns, |builder, _, piece| match piece {
        Piece::Inst(inst) if is_array(&inst) => allocate(builder, inst).map(Piece::Inst),
        _ => Some(piece),
    });
}

/// It gives the instruction back if that is still to be added.
fn allocate(builder: &mut Builder, inst: Inst) -> Option<Inst> {
    let (&[Operand::Layout(layout), len], array) = (&inst.operands[..], inst.results[0]) else {
        return Some(inst);
    };
    let (size, has_pointers) =
        (builder.module[layout].size(), builder.module[layout].has_pointers());
    match len {
        _ if size == 0 => return Some(inst),
        Operand::Const(_, len) if len > 0 && len <= (MAX_CONSTANT_BYTES / size) as u64 => {
            let whole = builder.module[layout].array(len as usize).expect("it is small");
            let whole = builder.module.layout(whole);
            builder.assign(&[array], Op::New, (whole,));
        }
        Operand::Var(_) if !has_pointers && size <= MAX_INLINE_BYTES / 2 => {
            let [short, long, after] = [(); 3].map(|()| builder.new_block());
            let last = builder.value(Op::Sub, (len, 1));
            let is_short = builder.value(Op::LtU, (last, (MAX_INLINE_BYTES / size) as i64));
            builder.branch(is_short, short, long);
            builder.block = short;
            let bytes = builder.value(Op::Mul, (len, size as i64));
            builder.assign(&[array], Op::TryNewBytes, (bytes,));
            let has_room = builder.value(Op::Ne, (array, Operand::NULL));
            builder.branch(has_room, after, long);
            builder.block = long;
            builder.current().cold = true;
            builder.current().insts.push(inst);
            builder.fall_into(after);
        }
        _ => return Some(inst),
    }
    None
}
