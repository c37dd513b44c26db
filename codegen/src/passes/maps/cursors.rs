//! The steps of a loop over a map, as [`MapCursor`] describes them.

use std::mem::offset_of;

use gort_runtime::abi::MapCursor;
use gort_runtime::abi::maps::{HEADER, MOVED, SLOTS, TAGS, VERSION};

use crate::Type::{I8, I64, Ptr};
use crate::ir::WORD;
use crate::{Builder, Op, Operand, Service, Var};

pub(super) fn next(builder: &mut Builder, cursor: Operand, key: Var) {
    let (slow, spent, done) = (builder.cold_block(), builder.cold_block(), builder.new_block());
    let entries = builder.field(I64, cursor, offset_of!(MapCursor, entries));
    builder.require(Op::Ne, entries, 0, spent);
    let map = builder.field(Ptr, cursor, offset_of!(MapCursor, map));
    let now = builder.field(I64, map, VERSION);
    let then = builder.field(I64, cursor, offset_of!(MapCursor, version));
    let changes = builder.value(Op::Xor, (now, then));
    builder.require(Op::LtU, changes, MOVED as i64, slow);

    let bit = builder.value(Op::TrailingZeros, (entries,));
    let with_field = |builder: &mut Builder, op, number: Var, offset| {
        let field = builder.field(I64, cursor, offset);
        builder.value(op, (number, field))
    };
    let bucket = builder.value(Op::ShrU, (bit, i64::from(SLOTS.ilog2())));
    let slot = with_field(builder, Op::Add, bit, offset_of!(MapCursor, offset));
    let slot = builder.value(Op::And, (slot, SLOTS as i64 - 1));
    let header = builder.field(Ptr, cursor, offset_of!(MapCursor, header));
    let later = builder.value(Op::Mul, (bucket, HEADER as i64));
    let header = builder.value(Op::Offset, (header, later));
    let tag = builder.value(Op::Offset, (header, slot));
    let tag = builder.field(I8, tag, TAGS);
    builder.require(Op::Ne, tag, Operand::constant(I8, 0), slow);

    let less = builder.value(Op::Sub, (entries, 1));
    let rest = builder.value(Op::And, (entries, less));
    builder.set_field(cursor, offset_of!(MapCursor, entries), rest);
    let body = with_field(builder, Op::Mul, bucket, offset_of!(MapCursor, body_size));
    let [next_key, value] = [
        (offset_of!(MapCursor, keys), offset_of!(MapCursor, key_size)),
        (offset_of!(MapCursor, values), offset_of!(MapCursor, value_size)),
    ]
    .map(|(first, size)| {
        let within = with_field(builder, Op::Mul, slot, size);
        let (first, offset) =
            (builder.field(Ptr, cursor, first), builder.value(Op::Add, (body, within)));
        builder.value(Op::Offset, (first, offset))
    });
    builder.set_field(cursor, offset_of!(MapCursor, value), value);
    builder.set(key, next_key);
    builder.jump(done);

    builder.block = spent;
    let is_last = builder.field(I8, cursor, offset_of!(MapCursor, is_last));
    builder.require(Op::Ne, is_last, Operand::constant(I8, 0), slow);
    (0..MapCursor::POINTERS).for_each(|word| builder.set_field(cursor, word * WORD, Operand::NULL));
    builder.set(key, Operand::NULL);
    builder.jump(done);

    builder.block = slow;
    builder.assign(&[key], Service::MapNext, (cursor,));
    builder.fall_into(done);
}

/// A loop that has run to its end has closed its cursor.
pub(super) fn end(builder: &mut Builder, cursor: Operand) {
    let map = builder.field(I64, cursor, offset_of!(MapCursor, map));
    builder.when(map, |builder| {
        builder.current().cold = true;
        builder.effect(Service::MapEnd, (cursor,));
    });
}
