//! Clearing a large array in the frame only as far as it is used.
//!
//! The code after such a `clear` gets a *lazy* copy, in which a word has a bit for each of 64 chunks
//! that is still dirty, and each access first clears its own. Before the array's address is needed,
//! and before any loop but one whose test says that it is short, the copy clears what is left and goes
//! on in the original code. So sparse use pays for a few chunks, and dense use for a few tests.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use crate::Type::{I64, Ptr};
use crate::flow::{Flow, reachable_after};
use crate::{
    Block, BlockId, Builder, Exit, Function, FunctionId, Inst, Module, Op, Operand, Service,
    SlotId, Var,
};

/// A smaller array is cleared in the time that a few of its chunks would take.
const MIN_BYTES: usize = 16 << 10;
/// Clearing this much in one go takes about as long as an access that has to clear its chunk.
const BYTES_PER_ACCESS: usize = 2 << 10;
/// The instructions of the largest function that is worth copying.
const MAX_COPIED: usize = 400;

#[derive(Default)]
pub(super) struct Clears {
    zero_chunks: Option<FunctionId>,
}

/// An array that is being cleared lazily.
struct Lazy {
    slot: SlotId,
    size: usize,
    /// What takes an offset to the number of its chunk.
    shift: i64,
    dirty: Var,
    turns_left: Var,
    zero_chunks: FunctionId,
}

/// Whether it loads or stores through the slot, and needs its address for nothing else.
fn is_access(inst: &Inst, slot: SlotId) -> bool {
    matches!(inst.op, Op::Load | Op::Store)
        && inst.operands[0] == slot.into()
        && !inst.operands[1..].contains(&slot.into())
}

fn clears(module: &Module, function: &Function, inst: &Inst, slot: SlotId) -> bool {
    matches!((inst.op, &inst.operands[..]), (Op::Clear, &[Operand::Layout(layout), to])
        if to == slot.into() && module[layout].size() >= module[function[slot].layout].size())
}

/// The counter and the limit of a loop, if its header only compares them, and can be run twice.
fn bounds(header: &Block, body: &[BlockId], slot: SlotId) -> Option<[Operand; 2]> {
    let (test, Some(Exit::Branch(condition, [stay, leave]))) = (header.insts.last()?, &header.exit)
    else {
        return None;
    };
    let is_repeatable = |(index, inst): (usize, &Inst)| {
        let is_read_earlier = |var: &Var| {
            header.insts[..=index].iter().any(|earlier| earlier.operands.contains(&(*var).into()))
        };
        (inst.op.only_computes() || inst.op == Op::Load && !is_access(inst, slot))
            && !inst.results.iter().any(is_read_earlier)
    };
    let decides =
        matches!(test.op, Op::Lt | Op::Le | Op::LtU | Op::LeU) && test.results[0] == *condition;
    (decides
        && body.contains(stay)
        && !body.contains(leave)
        && header.insts.iter().enumerate().all(is_repeatable))
    .then(|| [test.operands[0], test.operands[1]])
}

impl Clears {
    pub fn put_off(&mut self, module: &mut Module, id: FunctionId) {
        let function = &module[id];
        let layout = |slot: SlotId| &module[function[slot].layout];
        let slots = (0..function.slots.len() as u32).map(SlotId);
        let Some(slot) = slots
            .filter(|&slot| layout(slot).size() >= MIN_BYTES && !layout(slot).has_pointers())
            .max_by_key(|&slot| layout(slot).size())
        else {
            return;
        };
        let size = layout(slot).size();
        if function.size() > MAX_COPIED
            || function.blocks.iter().any(|block| block.unwind.is_some())
        {
            return;
        }
        let accesses = function.insts().filter(|inst| is_access(inst, slot)).count();
        let turns = size / BYTES_PER_ACCESS / accesses.max(1);
        if turns == 0 {
            return;
        }
        let Some(plan) = Plan::new(module, function, slot) else { return };
        let zero_chunks = *self.zero_chunks.get_or_insert_with(|| define_zero_chunks(module));
        let builder = &mut module.define(id);
        let shift = i64::from(size.div_ceil(64).next_power_of_two().ilog2());
        let [dirty, turns_left] = [(); 2].map(|()| builder.var(I64));
        Lazy { slot, size, shift, dirty, turns_left, zero_chunks }.rewrite(builder, plan, turns);
    }
}

/// Which blocks get a lazy copy.
struct Plan {
    /// The function, in which the `clear` is gone from the end of the block `start`.
    function: Function,
    start: BlockId,
    copied: Vec<BlockId>,
    /// The blocks from which the array may be used before it is next cleared.
    needs: FixedBitSet,
    /// The counter and the limit of each loop that may be short, by its header.
    counted: HashMap<BlockId, [Operand; 2]>,
}

impl Plan {
    fn new(module: &Module, function: &Function, slot: SlotId) -> Option<Self> {
        let is_clear = |inst: &Inst| clears(module, function, inst, slot);
        if function.insts().filter(|inst| is_clear(inst)).count() != 1 {
            return None;
        }
        let start = function.block_ids().find(|&id| function[id].insts.iter().any(is_clear))?;
        let mut function = function.clone();
        let (after, block) = (BlockId(function.blocks.len() as u32), &mut function[start]);
        let insts = block.insts.split_off(block.insts.iter().position(is_clear)? + 1);
        block.insts.pop();
        let (exit, cold) = (block.exit.replace(Exit::Jump(after)), block.cold);
        function.blocks.push(Block { insts, exit, cold, ..Block::default() });

        let flow = Flow::new(&function);
        let mentions = |block: &Block| block.operands().any(|operand| operand == slot.into());
        let takes_address = |block: &Block| {
            let takes =
                |inst: &Inst| inst.operands.contains(&slot.into()) && !is_access(inst, slot);
            block.insts.iter().any(takes) || block.exit_operands().contains(&slot.into())
        };
        // An address from before the `clear` could be used anywhere.
        let takers = || function.block_ids().filter(|&id| takes_address(&function[id]));
        if takers().any(|id| id == start) || reachable_after(&function, takers())[start.index()] {
            return None;
        }

        let [mut needs, mut eager] =
            [(); 2].map(|()| FixedBitSet::with_capacity(function.blocks.len()));
        let mut pending: Vec<_> =
            function.block_ids().filter(|&id| mentions(&function[id])).collect();
        while let Some(id) = pending.pop() {
            if !needs.put(id.index()) {
                pending.extend(flow.predecessors(id).iter().filter(|&&from| from != start));
            }
        }
        eager.extend(takers().map(BlockId::index));
        eager.insert(start.index());
        let loops: HashMap<_, _> = flow
            .order
            .iter()
            .map(|&id| (id, flow.loop_at(id)))
            .filter(|(_, body)| !body.is_empty())
            .collect();
        let mut counted = HashMap::default();
        for (&header, body) in &loops {
            // The way out of an inner loop's copy would be a second way into the outer loop.
            let is_innermost =
                body.iter().all(|inner| *inner == header || !loops.contains_key(inner));
            match bounds(&function[header], body, slot) {
                Some(bounds) if is_innermost && function.type_of(bounds[0]) == I64 => {
                    _ = counted.insert(header, bounds)
                }
                _ => eager.insert(header.index()),
            }
        }

        let (mut copied, mut pending, mut saves) = (Vec::new(), vec![after], false);
        while let Some(id) = pending.pop() {
            if !needs[id.index()] {
                saves |= !function[id].cold;
            } else if !eager.put(id.index()) {
                saves |= matches!(function[id].exit, Some(Exit::Return(_)));
                pending.extend(function[id].targets());
                copied.push(id);
            }
        }
        saves.then_some(Self { function, start, copied, needs, counted })
    }
}

impl Lazy {
    fn rewrite(&self, builder: &mut Builder, plan: Plan, turns: usize) {
        let Plan { function, start, copied, needs, counted } = plan;
        builder.function().blocks = function.blocks;
        let mut entries = vec![None; needs.len()];
        for &id in &copied {
            builder.block = id;
            entries[id.index()] = Some(builder.new_block());
        }
        let redirect = |builder: &mut Builder| {
            for index in 0..builder.current().targets().len() {
                let target = builder.current().targets()[index];
                let lazy = entries[target.index()]
                    .or_else(|| needs[target.index()].then(|| self.finish_before(builder, target)));
                builder.current().targets_mut()[index] = lazy.unwrap_or(target);
            }
        };

        builder.block = start;
        builder.set(self.dirty, (u64::MAX >> (63 - ((self.size - 1) >> self.shift))) as i64);
        builder.set(self.turns_left, turns as i64);
        redirect(builder);
        for id in copied {
            builder.block = entries[id.index()].expect("it has just been made");
            let Block { insts, exit, .. } = builder.function()[id].clone();
            for inst in insts {
                (builder.line, builder.inlined) = (inst.line, inst.inlined);
                if is_access(&inst, self.slot) {
                    self.prepare(builder, &inst);
                }
                builder.current().insts.push(inst);
            }
            if let Some(&[counter, limit]) = counted.get(&id) {
                // The test is only a hint, so the turns are counted too.
                let (finish, next) = (self.finish_before(builder, id), builder.new_block());
                let to_go = builder.value(Op::Sub, (limit, counter));
                let is_long = builder.value(Op::Lt, (self.turns_left, to_go));
                builder.assign(&[self.turns_left], Op::Sub, (self.turns_left, 1));
                builder.branch(is_long, finish, next);
                builder.block = next;
            }
            builder.current().exit = exit;
            redirect(builder);
        }
    }

    /// Clears the chunks of an access, which may straddle two.
    fn prepare(&self, builder: &mut Builder, access: &Inst) {
        let value = access.operands.get(2).copied().unwrap_or_else(|| access.results[0].into());
        let (first, size) = (access.operands[1], builder.type_of(value).size() as i64);
        let last = builder.value(Op::Add, (first, size - 1));
        let bits = [first, last.into()].map(|offset| {
            let chunk = builder.value(Op::ShrU, (offset, self.shift));
            builder.value(Op::Shl, (1, chunk))
        });
        let touched = builder.value(Op::Or, &bits[..]);
        let chunks = builder.value(Op::And, (touched, self.dirty));
        builder.when(chunks, |builder| {
            builder.assign(&[self.dirty], Op::Xor, (self.dirty, chunks));
            self.zero(builder, chunks);
        });
    }

    /// A block that clears what is left, and goes on in the original `target`.
    fn finish_before(&self, builder: &mut Builder, target: BlockId) -> BlockId {
        let (from, finish) = (builder.block, builder.new_block());
        builder.block = finish;
        self.zero(builder, self.dirty);
        builder.jump(target);
        builder.block = from;
        finish
    }

    fn zero(&self, builder: &mut Builder, chunks: Var) {
        builder.call(self.zero_chunks, (self.slot, self.size as i64, self.shift, chunks), &[]);
    }
}

/// Its parameters are an array, its size, the shift, and the chunks. Each run of those is one call.
fn define_zero_chunks(module: &mut Module) -> FunctionId {
    let id = module.declare("zero_chunks", &[Ptr, I64, I64, I64], &[]);
    let body = &mut module.define(id);
    body.function().wrapper = true;
    let [array, size, shift, chunks] = std::array::from_fn(|index| body.param(index));
    body.repeat(
        |_| chunks,
        |body| {
            // Adding the lowest bit carries to the end of its run.
            let negated = body.value(Op::Neg, (chunks,));
            let lowest = body.value(Op::And, (chunks, negated));
            let carried = body.value(Op::Add, (chunks, lowest));
            let [start, end] = [chunks, carried].map(|bits| {
                let chunk = body.value(Op::TrailingZeros, (bits,));
                body.value(Op::Shl, (chunk, shift))
            });
            body.assign(&[chunks], Op::And, (chunks, carried));
            let is_inside = body.value(Op::LtU, (end, size));
            let end = body.value(Op::Choose, (is_inside, end, size));
            let (place, bytes) =
                (body.value(Op::Offset, (array, start)), body.value(Op::Sub, (end, start)));
            body.effect(Service::ZeroBytes, (place, bytes));
        },
    );
    body.ret(());
    id
}
