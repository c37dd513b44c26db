//! The steps of a loop over a map, as [`MapCursor`] describes them.

use std::mem::offset_of;

use gort_runtime::abi::MapCursor;
use gort_runtime::abi::maps::*;

use crate::Type::{I8, I32, I64, Ptr};
use crate::ir::WORD;
use crate::{Builder, Layout, Op, Operand, Service, Var};

/// The low seven bits of each of eight tags.
const LOW_BITS: i64 = 0x7f7f_7f7f_7f7f_7f7f;
/// A product with this has the top bit of each byte in its own top byte.
const GATHER: i64 = 0x0002_0408_1020_4081;

/// A map that has never had more than one bucket needs no service.
pub(super) fn open(builder: &mut Builder, cursor: Operand, map: Operand) {
    let [slow, empty, done] = [(); 3].map(|()| builder.new_block());
    let [no, yes] = [0, 1].map(|truth| Operand::constant(I8, truth));
    let whole = builder.module.layout(Layout::map_cursor());
    let is_clear =
        builder.current().insts.last().is_some_and(|inst| {
            inst.op == Op::Clear && inst.operands[..] == [whole.into(), cursor]
        });
    if !is_clear {
        builder.effect(Op::Clear, (whole, cursor));
    }
    builder.require(Op::Ne, map, Operand::NULL, empty);
    let annex = builder.field(I64, map, ANNEX);
    builder.require(Op::Eq, annex, 0, slow);
    let is_being_written = builder.field(I8, map, IS_BEING_WRITTEN);
    builder.require(Op::Eq, is_being_written, no, slow);
    let header = builder.field(Ptr, map, SUMMARY + HEADERS);
    let tags = builder.field(I64, header, TAGS);
    builder.require(Op::Ne, tags, 0, empty);

    // Readers on other threads share the map's cache line, so it is written only once.
    let has_had_cursor = builder.field(I8, map, HAS_HAD_CURSOR);
    let is_first = builder.value(Op::Eq, (has_had_cursor, no));
    builder.when(is_first, |builder| builder.set_field(map, HAS_HAD_CURSOR, yes));
    let (noise, seed) = (builder.value(Op::Noise, ()), builder.field(I64, map, SEED));
    let random = builder.value(Op::Xor, (noise, seed));
    let offset = builder.value(Op::ShrU, (random, i64::from(u64::BITS - SLOTS.ilog2())));
    let back = builder.value(Op::Mul, (offset, -8));
    let tags = builder.value(Op::RotateLeft, (tags, back));
    let steps = [
        (Op::And, LOW_BITS.into()),
        (Op::Add, LOW_BITS.into()),
        (Op::Or, Operand::from(tags)),
        (Op::And, (!LOW_BITS).into()),
        (Op::Mul, GATHER.into()),
        (Op::ShrU, 56.into()),
    ];
    let entries = steps.into_iter().fold(tags, |bits, (op, with)| builder.value(op, (bits, with)));

    let (kind, keys) = (builder.field(Ptr, map, KIND), builder.field(I64, map, SUMMARY + BODIES));
    let [key_size, value_size, to_values] = SIZES.map(|at| builder.field(I64, kind, at));
    let (values, version) =
        (builder.value(Op::Add, (keys, to_values)), builder.field(I64, map, VERSION));
    let short_offset = builder.typed(I32, Op::Convert, (offset,));
    let fields: [(_, Operand); _] = [
        (offset_of!(MapCursor, map), map),
        (CURSOR_TOKEN, header.into()),
        (offset_of!(MapCursor, entries), entries.into()),
        (offset_of!(MapCursor, version), version.into()),
        (offset_of!(MapCursor, header), header.into()),
        (offset_of!(MapCursor, keys), keys.into()),
        (offset_of!(MapCursor, values), values.into()),
        (offset_of!(MapCursor, offset), offset.into()),
        (offset_of!(MapCursor, key_size), key_size.into()),
        (offset_of!(MapCursor, value_size), value_size.into()),
        (offset_of!(MapCursor, is_last), yes),
        (POSITION + CURSOR_OFFSET, short_offset.into()),
        (POSITION + CURSOR_FAMILIES, Operand::constant(I32, 1)),
        (POSITION + CURSOR_STRETCHED, Operand::constant(I8, 1)),
    ];
    fields.into_iter().for_each(|(at, value)| builder.set_field(cursor, at, value));
    builder.jump(done);

    builder.block = empty;
    builder.set_field(cursor, offset_of!(MapCursor, is_last), yes);
    builder.jump(done);

    builder.block = slow;
    builder.current().cold = true;
    builder.effect(Service::MapRange, (cursor, map));
    builder.fall_into(done);
}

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
