//! The commonest cases of the operations on maps, without a service.
//!
//! [`gort_runtime::abi::maps`] says what code may do. Whatever it may not is left to the service, on
//! a cold path. A search for a few words or a string is spelled out in a loop. Any other is a call of a
//! function that is made once for its kind of map, since compiling takes time too.

mod cursors;
mod keys;
mod search;
mod strings;

use foldhash::{HashMap, HashSet};
use gort_runtime::abi::maps::{LEN, SUMMARY};

use self::keys::{Form, Kind};
use super::Piece;
use crate::flow::Flow;
use crate::{Block, BlockId, Builder, Function, FunctionId, Inst, Op, Operand, Service, Type, Var};

/// What the searches that are spelled out in one function may [cost](Kind::cost).
const MAX_INLINED: usize = 12;

#[derive(Default)]
pub(super) struct Maps {
    functions: HashMap<(Service, Form), FunctionId>,
}

fn is_expanded(inst: &Inst) -> bool {
    use Service::*;
    matches!(
        inst.op,
        Op::Service(MapFind | MapAssign | MapDelete | MapLen | MapRange | MapNext | MapEnd)
    )
}

impl Maps {
    pub fn expand(&mut self, builder: &mut Builder) {
        let concerns = |block: &Block| !block.cold && block.insts.iter().any(is_expanded);
        if !builder.function().blocks.iter().any(concerns) {
            return;
        }
        hint_at_use(builder.function());
        let (in_loop, mut inlined) = (Flow::new(builder.function()).in_loops(), 0);
        builder.rewrite(
            |_, block| concerns(block),
            |builder, origin, piece| {
                let inst = match piece {
                    Piece::Inst(inst) if is_expanded(&inst) => inst,
                    _ => return Some(piece),
                };
                match (inst.op, &inst.operands[..], inst.results.first()) {
                    (Op::Service(Service::MapLen), &[map], Some(&len)) => length(builder, map, len),
                    // A seed decides the order of a loop only through the service.
                    (Op::Service(Service::MapRange), &[cursor, map], _)
                        if !builder.module.for_seeded_runs =>
                    {
                        cursors::open(builder, cursor, map)
                    }
                    (Op::Service(Service::MapNext), &[cursor], Some(&key)) => {
                        cursors::next(builder, cursor, key)
                    }
                    (Op::Service(Service::MapEnd), &[cursor], _) => cursors::end(builder, cursor),
                    (Op::Service(service), &[Operand::Data(map_type), map, key], result)
                        if let Some(kind) = Kind::of(builder.module, map_type) =>
                    {
                        let result = result.copied();
                        let result = result.unwrap_or_else(|| builder.var(service.results()[0]));
                        let parts = kind.parts_at(builder, key);
                        let cost = kind.cost();
                        if in_loop[origin.index()] && inlined + cost <= MAX_INLINED {
                            inlined += cost;
                            search::emit(builder, service, &kind, [map, key], &parts, result);
                        } else {
                            let function = self.function(builder, service, &kind);
                            let operands = [&[function.into(), map, key], &parts[..]].concat();
                            builder.assign(&[result], Op::Call, operands);
                        }
                    }
                    _ => return Some(Piece::Inst(inst)),
                }
                None
            },
        );
    }

    /// It takes a map, the address of a key, and the key's parts.
    fn function(&mut self, builder: &mut Builder, service: Service, kind: &Kind) -> FunctionId {
        *self.functions.entry((service, kind.form.clone())).or_insert_with(|| {
            let params = Vec::from_iter([Type::Ptr; 2].into_iter().chain(kind.part_types()));
            let name = format!("{}.{}", service.name(), kind.map_type.index());
            let id = builder.module.declare(name, &params, service.results());
            let body = &mut builder.module.define(id);
            body.function().wrapper = true;
            let params = Vec::from_iter((0..params.len()).map(|index| body.param(index).into()));
            let result = body.var(service.results()[0]);
            let (map_and_key, parts, other) =
                ([params[0], params[1]], &params[2..], body.new_block());
            if let Some(words) = kind.require_pointer(body, parts, other) {
                let parts = words.parts_at(body, params[1]);
                search::emit(body, service, &words, map_and_key, &parts, result);
                body.ret((result,));
            } else {
                body.jump(other);
            }
            body.block = other;
            search::emit(body, service, kind, map_and_key, parts, result);
            body.ret((result,));
            id
        })
    }
}

/// A map that its maker writes is likely to need a bucket, which is cheaper to get at once.
fn hint_at_use(function: &mut Function) {
    let assignments = function.insts().filter(|inst| inst.op == Op::Service(Service::MapAssign));
    let written: HashSet<Operand> = assignments.map(|inst| inst.operands[1]).collect();
    for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        if inst.op == Op::Service(Service::MakeMap)
            && inst.operands[1] == Operand::from(0)
            && inst.results.iter().any(|&map| written.contains(&map.into()))
        {
            inst.operands[1] = 1.into();
        }
    }
}

fn length(builder: &mut Builder, map: Operand, result: Var) {
    let (exists, len) =
        (builder.value(Op::Ne, (map, Operand::NULL)), builder.value(Op::Move, (0,)));
    builder.when(exists, |builder| builder.assign(&[len], Op::Load, (map, (SUMMARY + LEN) as i64)));
    builder.set(result, len);
}

impl Builder<'_> {
    fn field(&mut self, ty: Type, base: impl Into<Operand>, offset: usize) -> Var {
        self.typed(ty, Op::Load, (base, offset as i64))
    }

    fn set_field(&mut self, base: impl Into<Operand>, offset: usize, value: impl Into<Operand>) {
        self.effect(Op::Store, (base, offset as i64, value));
    }

    /// An integer or a pointer in memory, as an `i64` with zeros above it.
    fn widened(&mut self, ty: Type, base: impl Into<Operand>, offset: impl Into<Operand>) -> Var {
        let narrow = self.typed(ty, Op::Load, (base, offset));
        self.typed(Type::I64, Op::ConvertU, (narrow,))
    }

    /// `low`, with `high` above its first `bytes`.
    fn join(&mut self, low: Var, high: Var, bytes: usize) -> Var {
        let high = self.value(Op::Shl, (high, 8 * bytes as i64));
        self.value(Op::Or, (low, high))
    }

    /// The two halves of a product, folded together.
    fn fold(&mut self, x: Var, y: impl Into<Operand> + Copy) -> Var {
        let halves = [Op::Mul, Op::MulHighU].map(|op| self.value(op, (x, y)));
        self.value(Op::Xor, &halves[..])
    }

    fn cold_block(&mut self) -> BlockId {
        let block = self.new_block();
        self.function()[block].cold = true;
        block
    }

    /// Goes on if the comparison holds, and otherwise to `elsewhere`.
    fn require(
        &mut self,
        op: Op,
        x: impl Into<Operand>,
        y: impl Into<Operand>,
        elsewhere: BlockId,
    ) {
        let (holds, next) = (self.value(op, (x, y)), self.new_block());
        self.branch(holds, next, elsewhere);
        self.block = next;
    }
}
