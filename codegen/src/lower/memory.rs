//! Loads, stores, copies and atomics.

use std::ops::Range;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I8X16, I16, I32, I64};
use cranelift_codegen::ir::{
    self as clif, AtomicRmwOp, InstBuilder, MemFlagsData, TrapCode, Value,
};
use gort_runtime::abi::ALONE;

use super::body::{Lowering, machine_type};
use crate::ir::WORD;
use crate::{Inst, Layout, Op, Operand, Service, Type};

/// Up to these sizes, it is done without a call.
const INLINE_COPY: usize = 128;
const INLINE_CLEAR: usize = 256;

pub(super) const PREFETCH: TrapCode = TrapCode::unwrap_user(2);

/// Checks are explicit, so no access traps. None may be moved, since its address may be in the stack.
pub(super) fn plain() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
}

/// The accesses that cover `size` bytes, each as wide as it can be, up to `widest`.
fn pieces(size: usize, widest: clif::Type) -> impl Iterator<Item = (i32, clif::Type)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let fits =
            |ty: &clif::Type| ty.bytes() <= widest.bytes() && done + ty.bytes() as usize <= size;
        let ty = [I8X16, I64, I32, I16, I8].into_iter().find(fits)?;
        done += ty.bytes() as usize;
        Some(((done - ty.bytes() as usize) as i32, ty))
    })
}

impl<'a> Lowering<'a, '_> {
    /// An address that is used at once, by loads and stores only.
    fn base(&mut self, base: Operand) -> Value {
        match base {
            Operand::Slot(slot) => {
                self.builder.ins().stack_addr(I64, self.frame.slots[slot.index()], 0)
            }
            other => self.value(other),
        }
    }

    fn address(&mut self, base: Operand, offset: Operand) -> (Value, i32) {
        if let Operand::Const(_, bits) = offset
            && let Ok(offset) = i32::try_from(bits as i64)
            // Cranelift adds a slot's place in the frame, and panics if that overflows.
            && offset < i32::MAX / 2
        {
            return (self.base(base), offset);
        }
        (self.compute(Op::Offset, &[base, offset], Type::Ptr), 0)
    }

    /// Every write that may put a pointer in the heap comes through here first, unless a service
    /// makes it. Marking stops the world, so it has nothing to emit. A write barrier belongs here.
    pub fn before_pointer_store(&mut self, _to: Operand) {}

    pub fn load(&mut self, operands: &[Operand], ty: Type) -> Value {
        let (base, offset) = self.address(operands[0], operands[1]);
        self.builder.ins().load(machine_type(ty), plain(), base, offset)
    }

    pub fn store(&mut self, operands: &[Operand]) {
        if self.function.type_of(operands[2]) == Type::Ptr {
            self.before_pointer_store(operands[0]);
        }
        let value = self.value(operands[2]);
        let (base, offset) = self.address(operands[0], operands[1]);
        self.builder.ins().store(plain(), value, base, offset);
    }

    /// The layout that a copy or a clear is about to write.
    fn overwriting(&mut self, operands: &[Operand]) -> &'a Layout {
        let Operand::Layout(id) = operands[0] else {
            unreachable!("the verifier has seen a layout")
        };
        if self.module[id].has_pointers() {
            self.before_pointer_store(operands[1]);
        }
        &self.module[id]
    }

    pub fn copy(&mut self, operands: &[Operand]) {
        let layout = self.overwriting(operands);
        let service = if layout.has_pointers() { Service::MoveBytes } else { Service::MoveData };
        self.move_bytes(service, operands[1], operands[2], layout.size());
    }

    /// The service `move_bytes` or `move_data`, for a constant size.
    pub fn move_bytes(&mut self, service: Service, to: Operand, from: Operand, size: usize) {
        if size > INLINE_COPY {
            return self.service(service, &[to, from, (size as i64).into()], &[], None);
        }
        // A wide load of what narrow stores have just written stalls, so small values go by words.
        let widest = if size <= 4 * WORD { I64 } else { I8X16 };
        let (to, from) = (self.base(to), self.base(from));
        let load = |(offset, ty)| (offset, self.builder.ins().load(ty, plain(), from, offset));
        for (offset, value) in pieces(size, widest).map(load).collect::<Vec<_>>() {
            self.builder.ins().store(plain(), value, to, offset);
        }
    }

    /// It leaves out the start of a slot, as far as the `following` instructions store there at once.
    pub fn clear(&mut self, operands: &[Operand], following: &[Inst]) {
        let size = self.overwriting(operands).size();
        let mut stored = 0;
        for inst in following.iter().filter(|_| matches!(operands[1], Operand::Slot(_))) {
            match (inst.op, &inst.operands[..]) {
                (Op::Store, &[to, Operand::Const(_, offset), value])
                    if to == operands[1] && offset == stored as u64 =>
                {
                    stored += self.function.type_of(value).size()
                }
                (op, _) if op.only_computes() && self.liveness.stop(inst).is_none() => {}
                _ => break,
            }
        }
        self.zero(operands[1], if stored < size { stored / WORD * WORD } else { size }..size);
    }

    /// A load that [`Compiler`](super::Compiler) finds by its trap code, and makes a prefetch.
    pub fn prefetch(&mut self, operands: &[Operand]) {
        let (base, offset) = self.address(operands[0], operands[1]);
        self.builder.ins().load(
            I8,
            MemFlagsData::new().with_trap_code(Some(PREFETCH)),
            base,
            offset,
        );
    }

    fn zero(&mut self, place: Operand, bytes: Range<usize>) {
        let size = bytes.len();
        if size > INLINE_CLEAR {
            return self.service(
                Service::ZeroBytes,
                &[place, (bytes.end as i64).into()],
                &[],
                None,
            );
        }
        let base = self.base(place);
        for (offset, ty) in pieces(size, if size <= 8 * WORD { I64 } else { I8X16 }) {
            let zero = match ty {
                I8X16 => {
                    let zeros = self.builder.func.dfg.constants.insert([0; 16][..].into());
                    self.builder.ins().vconst(ty, zeros)
                }
                _ => self.builder.ins().iconst(ty, 0),
            };
            self.builder.ins().store(plain(), zero, base, bytes.start as i32 + offset);
        }
    }

    pub fn null_the_slots(&mut self) {
        let liveness = self.liveness;
        for slot in liveness.slots_to_clear() {
            let last = self.module[self.function[slot].layout].pointers().last();
            self.zero(slot.into(), 0..last.map_or(0, |word| (word + 1) * WORD));
        }
    }

    pub fn atomic(&mut self, op: Op, operands: &[Operand], ty: Type) -> Value {
        if ty == Type::Ptr && op != Op::AtomicLoad {
            self.before_pointer_store(operands[0]);
        }
        let (values, ty) = (self.values(operands), machine_type(ty));
        if op == Op::AtomicLoad {
            return self.builder.ins().atomic_load(ty, plain(), values[0]);
        }
        let [alone, shared, done] = [(); 3].map(|()| self.new_block(false));
        let result = self.builder.append_block_param(done, ty);
        let is_alone = self.thread_word(ALONE);
        self.builder.ins().brif(is_alone, alone, &[], shared, &[]);
        self.go_on_in(alone);
        let old = self.update_plainly(op, &values, ty);
        self.builder.ins().jump(done, &[old.into()]);
        self.go_on_in(shared);
        let old = self.update_atomically(op, &values, ty);
        self.builder.ins().jump(done, &[old.into()]);
        self.go_on_in(done);
        result
    }

    fn update_plainly(&mut self, op: Op, values: &[Value], ty: clif::Type) -> Value {
        let old = self.builder.ins().load(ty, plain(), values[0], 0);
        let new = match op {
            Op::CompareSwap => {
                let is_expected = self.builder.ins().icmp(IntCC::Equal, old, values[1]);
                self.builder.ins().select(is_expected, values[2], old)
            }
            Op::AtomicSwap => values[1],
            Op::AtomicAdd => self.builder.ins().iadd(old, values[1]),
            Op::AtomicAnd => self.builder.ins().band(old, values[1]),
            _ => self.builder.ins().bor(old, values[1]),
        };
        self.builder.ins().store(plain(), new, values[0], 0);
        old
    }

    fn update_atomically(&mut self, op: Op, values: &[Value], ty: clif::Type) -> Value {
        let update = match op {
            Op::CompareSwap => {
                return self.builder.ins().atomic_cas(plain(), values[0], values[1], values[2]);
            }
            Op::AtomicSwap => AtomicRmwOp::Xchg,
            Op::AtomicAdd => AtomicRmwOp::Add,
            Op::AtomicAnd => AtomicRmwOp::And,
            _ => AtomicRmwOp::Or,
        };
        self.builder.ins().atomic_rmw(ty, plain(), update, values[0], values[1])
    }
}
