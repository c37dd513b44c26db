//! `defer`, in terms of variables and one landing pad.
//!
//! A defer outside a loop runs at most once, so it only saves its operands and sets a flag. Those in
//! loops push closures on a list. To keep the order between the two kinds, each flagged defer also
//! sets aside the list as it stands, and brings it back once its own call has been made.
//!
//! The calls are written out twice: for returning, and in the pad. Every call is marked as made
//! before it is, so one that panics lands in the pad again, which carries on with the rest.

use fixedbitset::FixedBitSet;

use super::Piece;
use super::closures::{bind, capture};
use crate::flow::{Flow, is_in_loop};
use crate::{BlockId, Builder, Exit, Function, Inst, Op, Operand, Service, Type, Var};

/// A defer outside a loop.
struct Flagged {
    origin: BlockId,
    pending: Var,
    call: Vec<Operand>,
    earlier_list: Option<Var>,
    line: u32,
}

fn has(function: &Function, block: BlockId, op: Op) -> bool {
    function[block].insts.iter().any(|inst| inst.op == op)
}

/// The blocks that a deferred call may still be waiting at the start of.
fn may_start_pending(function: &Function, deferring: Vec<BlockId>) -> FixedBitSet {
    let (mut reached, mut pending) = (FixedBitSet::with_capacity(function.blocks.len()), deferring);
    while let Some(id) = pending.pop() {
        let last =
            function[id].insts.iter().rfind(|inst| matches!(inst.op, Op::Defer | Op::RunDefers));
        if last.is_none_or(|inst| inst.op == Op::Defer) {
            pending.extend(function[id].targets().iter().filter(|next| !reached.put(next.index())));
        }
    }
    reached
}

pub(super) fn expand(builder: &mut Builder) {
    let function = builder.function();
    let deferring: Vec<_> =
        function.block_ids().filter(|&block| has(function, block, Op::Defer)).collect();
    if deferring.is_empty() {
        return function
            .blocks
            .iter_mut()
            .for_each(|block| block.insts.retain(|inst| inst.op != Op::RunDefers));
    }
    let order = Flow::new(function).order;
    let looping: Vec<_> =
        deferring.iter().copied().filter(|&block| is_in_loop(function, block)).collect();
    let list = (!looping.is_empty()).then(|| function.var("defers", Type::Ptr));
    let covered = may_start_pending(function, deferring);

    // Where to go on after the returning calls, by the number in `way_out`.
    let (way_out, mut ways_out) = (builder.var(Type::I32), Vec::new());
    let mut flagged = Vec::new();
    let (returning, pad) = (builder.new_block(), builder.new_block());
    let (mut may_be_pending, mut last_return) = (None, 0);
    builder.rewrite(
        |_, block| block.exit.is_some(),
        |builder, origin, piece| {
            let pending = may_be_pending.get_or_insert_with(|| {
                builder.current().unwind = covered[origin.index()].then_some(pad);
                covered[origin.index()]
            });
            let is_run = matches!(piece, Piece::Inst(Inst { op: Op::RunDefers, .. }));
            if (is_run || matches!(piece, Piece::Exit(Exit::Return(_)))) && std::mem::take(pending)
            {
                builder.set(way_out, Operand::constant(Type::I32, ways_out.len() as u64));
                builder.jump(returning);
                last_return = builder.line;
                builder.block = builder.new_block();
                ways_out.push(builder.block);
            }
            match piece {
                Piece::Inst(Inst { op: Op::Defer, operands, .. }) => {
                    match list.filter(|_| looping.contains(&origin)) {
                        Some(list) => {
                            let closure = bind(builder, &operands, &[list.into()]);
                            builder.set(list, closure);
                        }
                        None => flagged.push(flag(builder, origin, &operands, list)),
                    }
                    let rest = builder.new_block();
                    builder.fall_into(rest);
                    (builder.current().unwind, *pending) = (Some(pad), true);
                    None
                }
                Piece::Exit(_) => {
                    may_be_pending = None;
                    Some(piece)
                }
                _ => (!is_run).then_some(piece),
            }
        },
    );
    // Blocks that are not in a cycle run in this order, if they run.
    flagged.sort_by_cached_key(|defer| order.iter().position(|&block| block == defer.origin));

    for (start, unwinding) in [(returning, false), (pad, true)] {
        builder.block = start;
        (builder.current().unwind, builder.current().cold) = (Some(pad), unwinding);
        builder.line = last_return;
        make_calls(builder, &flagged, list, unwinding);
        if !unwinding {
            builder.exit(match ways_out[..] {
                [] => Exit::Unreachable,
                [only] => Exit::Jump(only),
                _ => Exit::Switch(way_out.into(), std::mem::take(&mut ways_out)),
            });
        }
    }
    let finished = builder.new_block();
    builder.fall_into(finished);
    builder.current().unwind = None;
    builder.effect(Service::Resume, ());
    let function = builder.function();
    let zeros = function.results.iter().map(|&ty| Operand::Const(ty, 0)).collect();
    let exit = function.recovered.map_or(Exit::Return(zeros), Exit::Jump);
    builder.exit(exit);
}

fn flag(
    builder: &mut Builder,
    origin: BlockId,
    operands: &[Operand],
    list: Option<Var>,
) -> Flagged {
    let save = |&operand: &Operand| match operand {
        Operand::Var(_) => builder.value(Op::Move, (operand,)).into(),
        constant => constant,
    };
    let call = operands.iter().map(save).collect();
    let earlier_list = list.map(|list| {
        let earlier = builder.value(Op::Move, (list,));
        builder.set(list, Operand::NULL);
        earlier
    });
    let pending = builder.value(Op::Move, (Operand::Const(Type::I8, 1),));
    Flagged { origin, pending, call, earlier_list, line: builder.line }
}

fn make_calls(builder: &mut Builder, flagged: &[Flagged], list: Option<Var>, unwinding: bool) {
    let call = |builder: &mut Builder, operands: &[Operand]| {
        builder.effect(Op::Call, operands);
        if unwinding {
            builder.effect(Service::Settle, ());
        }
    };
    let drain = |builder: &mut Builder| {
        let Some(list) = list else { return };
        builder.repeat(
            |builder| builder.value(Op::Ne, (list, Operand::NULL)),
            |builder| {
                let closure = builder.value(Op::Move, (list,));
                builder.assign(&[list], Op::Load, (closure, capture(0)));
                call(builder, &[closure.into()]);
            },
        );
    };
    for defer in flagged.iter().rev() {
        if unwinding {
            builder.line = defer.line;
        }
        builder.when(defer.pending, |builder| {
            drain(builder);
            builder.set(defer.pending, Operand::Const(Type::I8, 0));
            if let Some((list, earlier)) = list.zip(defer.earlier_list) {
                builder.set(list, earlier);
            }
            call(builder, &defer.call);
        });
    }
    drain(builder);
}
