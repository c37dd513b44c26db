//! Finding, adding and removing an entry in the head of its chain.

use gort_runtime::abi::maps::*;

use super::keys::Kind;
use crate::Type::{I8, I32, I64, Ptr};
use crate::ir::WORD;
use crate::{BlockId, Builder, Op, Operand, Service, Var};

/// A 1 in each of eight tags.
const ONES: i64 = 0x0101_0101_0101_0101;

const CACHE_LINE: usize = 64;

/// A head, and what is looked for in it.
struct Head<'a> {
    kind: &'a Kind,
    map: Operand,
    header: Var,
    body: Var,
    tags: Var,
    hash: Var,
    tag: Var,
    /// Where to go, having changed nothing, to leave it all to the service.
    give_up: BlockId,
}

/// Does what `service` does, for the key at `key`, which has these parts.
pub(super) fn emit(
    builder: &mut Builder,
    service: Service,
    kind: &Kind,
    [map, key]: [Operand; 2],
    parts: &[Operand],
    result: Var,
) {
    let writes = service != Service::MapFind;
    let [no, yes] = [0, 1].map(|truth| Operand::constant(I8, truth));
    let nothing = if service == Service::MapDelete { no } else { Operand::NULL };
    let [unmatched, done] = [(); 2].map(|()| builder.new_block());
    let slow = builder.cold_block();
    let give_up = if writes { builder.cold_block() } else { slow };
    let absent = if writes { slow } else { builder.new_block() };
    let finish = |builder: &mut Builder, outcome: Operand| {
        if writes {
            builder.set_field(map, IS_BEING_WRITTEN, no);
        }
        builder.set(result, outcome);
        builder.jump(done);
    };

    builder.require(
        Op::Ne,
        map,
        Operand::NULL,
        if kind.may_be_unhashable() { slow } else { absent },
    );
    let seed = builder.field(I64, map, SEED);
    let (hash, digests) = kind.hash(builder, key, parts, seed, slow);
    let is_being_written = builder.field(I8, map, IS_BEING_WRITTEN);
    builder.require(Op::Eq, is_being_written, no, slow);
    let version = writes.then(|| {
        builder.set_field(map, IS_BEING_WRITTEN, yes);
        builder.field(I64, map, VERSION)
    });
    let head = Head::of(builder, kind, map, hash, give_up);

    // A search that only reads may miss, and then needs no body. Branch prediction tells which is usual.
    let adds = service == Service::MapAssign;
    if adds {
        head.prefetch_body(builder);
    }
    let wanted = builder.value(Op::Mul, (head.tag, ONES));
    let differences = builder.value(Op::Xor, (head.tags, wanted));
    let bit = first_zero_byte(builder, differences, unmatched);
    if !adds {
        head.prefetch_body(builder);
    }
    let (stored, place) = head.slot(builder, bit);
    kind.compare(builder, &digests, stored, give_up);
    let outcome = match version.filter(|_| service == Service::MapDelete) {
        Some(version) => {
            head.remove(builder, bit, version);
            yes
        }
        None if is_boxed(builder, kind) => builder.field(Ptr, place, 0).into(),
        None => place.into(),
    };
    finish(builder, outcome);

    builder.block = unmatched;
    head.require_no_overflow(builder);
    match version {
        None => {
            builder.fall_into(absent);
            finish(builder, nothing);
        }
        Some(_) if service == Service::MapDelete => finish(builder, nothing),
        Some(_) if is_boxed(builder, kind) => builder.jump(give_up),
        Some(version) => {
            let place = head.add(builder, key, version);
            finish(builder, place.into());
        }
    }

    if writes {
        builder.block = give_up;
        builder.set_field(map, IS_BEING_WRITTEN, no);
        builder.jump(slow);
    }
    builder.block = slow;
    builder.assign(&[result], service, (kind.map_type, map, key));
    builder.fall_into(done);
}

fn is_boxed(builder: &Builder, kind: &Kind) -> bool {
    builder.module[kind.form.value].size() > LARGEST_INLINE_VALUE
}

/// The number of the low bit of the first byte that is zero. If none is, it goes `elsewhere`.
fn first_zero_byte(builder: &mut Builder, bytes: Var, elsewhere: BlockId) -> Var {
    let (less, flipped) = (builder.value(Op::Sub, (bytes, ONES)), builder.value(Op::Not, (bytes,)));
    let borrows = builder.value(Op::And, (less, flipped));
    let borrows = builder.value(Op::And, (borrows, ONES << 7));
    builder.require(Op::Ne, borrows, 0, elsewhere);
    let top = builder.value(Op::TrailingZeros, (borrows,));
    builder.value(Op::Sub, (top, 7))
}

/// The bytes that a key and a value take in their slot.
fn sizes(builder: &Builder, kind: &Kind) -> [usize; 2] {
    let value = if is_boxed(builder, kind) { WORD } else { builder.module[kind.form.value].size() };
    [builder.module[kind.form.key].size(), value]
}

impl<'a> Head<'a> {
    fn of(
        builder: &mut Builder,
        kind: &'a Kind,
        map: Operand,
        hash: Var,
        give_up: BlockId,
    ) -> Self {
        let [mask, heads] = [MASK, HEADS].map(|at| SUMMARY + at);
        let (low, mask) = (builder.typed(I32, Op::Convert, (hash,)), builder.field(I32, map, mask));
        let (index, heads) = (builder.value(Op::And, (low, mask)), builder.field(I32, map, heads));
        builder.require(Op::LtU, index, heads, give_up);
        let index = builder.typed(I64, Op::ConvertU, (index,));
        let body_size = SLOTS * sizes(builder, kind).iter().sum::<usize>();
        let [header, body] = [(HEADERS, HEADER), (BODIES, body_size)].map(|(first, size)| {
            let first = builder.field(Ptr, map, SUMMARY + first);
            let offset = builder.value(Op::Mul, (index, size as i64));
            builder.value(Op::Offset, (first, offset))
        });
        let tags = builder.field(I64, header, TAGS);
        let top = builder.value(Op::ShrU, (hash, i64::from(TAG_SHIFT)));
        let tag = builder.value(Op::Choose, (top, top, 1));
        Self { kind, map, header, body, tags, hash, tag, give_up }
    }

    /// The addresses of the key and the value whose tag starts at `bit`.
    fn slot(&self, builder: &mut Builder, bit: Var) -> (Var, Var) {
        let [key_size, value_size] = sizes(builder, self.kind);
        let mut address = |start: usize, size: usize| {
            let within = match size % 8 {
                0 => builder.value(Op::Mul, (bit, size as i64 / 8)),
                _ => {
                    let index = builder.value(Op::ShrU, (bit, 3));
                    builder.value(Op::Mul, (index, size as i64))
                }
            };
            let at = builder.value(Op::Offset, (self.body, within));
            builder.value(Op::Offset, (at, start as i64))
        };
        let key = address(0, key_size);
        // The place of values with no size may be just past the end of the block.
        (key, if value_size == 0 { key } else { address(SLOTS * key_size, value_size) })
    }

    /// Fetches the keys and the values, if either fill few cache lines. They then arrive together with
    /// the tags, and not after them.
    fn prefetch_body(&self, builder: &mut Builder) {
        let [key_size, value_size] = sizes(builder, self.kind);
        for (start, size) in [(0, key_size), (SLOTS * key_size, value_size)] {
            if size <= 2 * WORD {
                for line in (start..start + SLOTS * size).step_by(CACHE_LINE) {
                    builder.effect(Op::Prefetch, (self.body, line as i64));
                }
            }
        }
    }

    fn require_no_overflow(&self, builder: &mut Builder) {
        let filter = builder.field(I32, self.header, FILTER);
        let bit = builder.value(Op::ShrU, (self.hash, i64::from(FILTER_SHIFT)));
        let filter = builder.value(Op::ShrU, (filter, bit));
        let is_set = builder.value(Op::And, (filter, Operand::constant(I32, 1)));
        builder.require(Op::Eq, is_set, Operand::constant(I32, 0), self.give_up);
    }

    /// Runs `change` as the only writer, if the map still has `version`.
    fn claim(&self, builder: &mut Builder, version: Var, change: impl FnOnce(&mut Builder)) {
        let version = builder.value(Op::And, (version, !1));
        let kind = builder.field(Ptr, self.map, MAY_RACE[0]);
        let world = builder.field(Ptr, kind, MAY_RACE[1]);
        let may_race = builder.field(I8, world, MAY_RACE[2]);
        builder.when(may_race, |builder| {
            let place = builder.value(Op::Offset, (self.map, VERSION as i64));
            let claimed = builder.value(Op::Add, (version, 1));
            let found = builder.value(Op::CompareSwap, (place, version, claimed));
            builder.require(Op::Eq, found, version, self.give_up);
        });
        change(builder);
        let next = builder.value(Op::Add, (version, 2));
        builder.set_field(self.map, VERSION, next);
    }

    /// Flips these bits of the tags, and adds to the length.
    fn update(&self, builder: &mut Builder, (tag, bit): (Var, Var), (len, more): (Var, i64)) {
        let flipped = builder.value(Op::Shl, (tag, bit));
        let tags = builder.value(Op::Xor, (self.tags, flipped));
        builder.set_field(self.header, TAGS, tags);
        let len = builder.value(Op::Add, (len, more));
        builder.set_field(self.map, SUMMARY + LEN, len);
    }

    fn len_and_limit(&self, builder: &mut Builder, limit: usize) -> [Var; 2] {
        [
            builder.field(I64, self.map, SUMMARY + LEN),
            builder.widened(I32, self.map, (SUMMARY + limit) as i64),
        ]
    }

    /// Gives the address of the new value.
    fn add(&self, builder: &mut Builder, key: Operand, version: Var) -> Var {
        let [len, limit] = self.len_and_limit(builder, GROW_AT);
        builder.require(Op::LtU, len, limit, self.give_up);
        let bit = first_zero_byte(builder, self.tags, self.give_up);
        let (stored, place) = self.slot(builder, bit);
        self.claim(builder, version, |builder| {
            builder.effect(Op::Copy, (self.kind.form.key, stored, key));
            builder.effect(Op::Clear, (self.kind.form.value, place));
            self.update(builder, (self.tag, bit), (len, 1));
        });
        place
    }

    fn remove(&self, builder: &mut Builder, bit: Var, version: Var) {
        let next = builder.field(I32, self.header, NEXT);
        builder.require(Op::Eq, next, Operand::constant(I32, 0), self.give_up);
        let [len, limit] = self.len_and_limit(builder, SHRINK_BELOW);
        builder.require(Op::LtU, limit, len, self.give_up);
        self.claim(builder, version, |builder| self.update(builder, (self.tag, bit), (len, -1)));
    }
}
