//! The operations that only compute.

use std::cmp::Ordering;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I8, I32, I128};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, Value};

use super::body::{Lowering, machine_type};
use crate::{Inst, Op, Operand, Type};

impl Lowering<'_, '_> {
    /// A divisor has been checked for zero.
    pub fn compute(&mut self, op: Op, operands: &[Operand], result: Type) -> Value {
        let values = self.values(operands);
        let (x, y) = (values[0], *values.get(1).unwrap_or(&values[0]));
        let (from, to) = (machine_type(self.function.type_of(operands[0])), machine_type(result));
        let ins = self.builder.ins();
        match (op, from.is_float()) {
            (Op::Move | Op::Hide, _) => x,
            (Op::Choose, _) => ins.select(x, y, values[2]),
            (Op::Add | Op::Offset, false) => ins.iadd(x, y),
            (Op::Add, true) => ins.fadd(x, y),
            (Op::Sub, false) => ins.isub(x, y),
            (Op::Sub, true) => ins.fsub(x, y),
            (Op::Mul, false) => ins.imul(x, y),
            (Op::Mul, true) => ins.fmul(x, y),
            (Op::Div, false) => self.divide_signed(x, y, operands[1], to),
            (Op::Div, true) => ins.fdiv(x, y),
            (Op::Neg, false) => ins.ineg(x),
            (Op::Neg, true) => ins.fneg(x),
            (Op::DivU, _) => ins.udiv(x, y),
            (Op::Rem, _) => ins.srem(x, y),
            (Op::RemU, _) => ins.urem(x, y),
            (Op::MulHighU, _) => ins.umulhi(x, y),
            (Op::And, _) => ins.band(x, y),
            (Op::Or, _) => ins.bor(x, y),
            (Op::Xor, _) => ins.bxor(x, y),
            (Op::Not, _) => ins.bnot(x),
            (Op::Shl, _) => ins.ishl(x, y),
            (Op::Shr, _) => ins.sshr(x, y),
            (Op::ShrU, _) => ins.ushr(x, y),
            (Op::RotateLeft, _) => ins.rotl(x, y),
            (Op::LeadingZeros, _) => ins.clz(x),
            (Op::TrailingZeros, _) => ins.ctz(x),
            (Op::CountOnes, _) => ins.popcnt(x),
            (Op::SwapBytes, _) if from == I8 => x,
            (Op::SwapBytes, _) => ins.bswap(x),
            (Op::Sqrt, _) => ins.sqrt(x),
            (Op::Abs, _) => ins.fabs(x),
            (Op::Floor, _) => ins.floor(x),
            (Op::Ceil, _) => ins.ceil(x),
            (Op::Trunc, _) => ins.trunc(x),
            (Op::Nearest, _) => ins.nearest(x),
            (Op::Eq, false) => ins.icmp(IntCC::Equal, x, y),
            (Op::Eq, true) => ins.fcmp(FloatCC::Equal, x, y),
            (Op::Ne, false) => ins.icmp(IntCC::NotEqual, x, y),
            (Op::Ne, true) => ins.fcmp(FloatCC::NotEqual, x, y),
            (Op::Lt, false) => ins.icmp(IntCC::SignedLessThan, x, y),
            (Op::Lt, true) => ins.fcmp(FloatCC::LessThan, x, y),
            (Op::Le, false) => ins.icmp(IntCC::SignedLessThanOrEqual, x, y),
            (Op::Le, true) => ins.fcmp(FloatCC::LessThanOrEqual, x, y),
            (Op::LtU, _) => ins.icmp(IntCC::UnsignedLessThan, x, y),
            (Op::LeU, _) => ins.icmp(IntCC::UnsignedLessThanOrEqual, x, y),
            (Op::Convert | Op::ConvertU | Op::Bitcast, _) if from == to => x,
            (Op::Convert | Op::ConvertU, _) => self.convert(x, from, to, op == Op::Convert),
            (Op::Bitcast, _) => ins.bitcast(to, MemFlagsData::new(), x),
            _ => unreachable!("{op:?} has been expanded, or is lowered elsewhere"),
        }
    }

    /// If the two give the halves of one product, it does both with one multiplication, and says so.
    pub fn multiply_wide(&mut self, first: &Inst, second: &Inst) -> bool {
        let [low, high] = match (first.op, second.op) {
            (Op::Mul, Op::MulHighU) => [first, second],
            (Op::MulHighU, Op::Mul) => [second, first],
            _ => return false,
        }
        .map(|inst| inst.results[0]);
        let is_pair = first.operands == second.operands
            && low != high
            && !second.operands.contains(&first.results[0].into())
            && self.function[low].ty == Type::I64;
        if is_pair {
            let factors = self.values(&first.operands);
            let [x, y] = [0, 1].map(|index| self.builder.ins().uextend(I128, factors[index]));
            let product = self.builder.ins().imul(x, y);
            let halves = self.builder.ins().isplit(product);
            self.define(low, halves.0);
            self.define(high, halves.1);
        }
        is_pair
    }

    /// The processor traps on the least integer over -1, where we wrap.
    fn divide_signed(&mut self, x: Value, y: Value, divisor: Operand, ty: clif::Type) -> Value {
        let minus_one = Operand::constant(self.function.type_of(divisor), u64::MAX);
        if matches!(divisor, Operand::Const(..)) && divisor != minus_one {
            return self.builder.ins().sdiv(x, y);
        }
        let minus_one = self.value(minus_one);
        let negates = self.builder.ins().icmp(IntCC::Equal, y, minus_one);
        let (negated, one) = (self.builder.ins().ineg(x), self.builder.ins().iconst(ty, 1));
        let (x, y) = (
            self.builder.ins().select(negates, negated, x),
            self.builder.ins().select(negates, one, y),
        );
        self.builder.ins().sdiv(x, y)
    }

    pub fn resize(&mut self, integer: Value, to: clif::Type, signed: bool) -> Value {
        match self.builder.func.dfg.value_type(integer).bits().cmp(&to.bits()) {
            Ordering::Equal => integer,
            Ordering::Greater => self.builder.ins().ireduce(to, integer),
            Ordering::Less if signed => self.builder.ins().sextend(to, integer),
            Ordering::Less => self.builder.ins().uextend(to, integer),
        }
    }

    fn convert(&mut self, x: Value, from: clif::Type, to: clif::Type, signed: bool) -> Value {
        let ins = self.builder.ins();
        match (from.is_float(), to.is_float()) {
            (false, false) => self.resize(x, to, signed),
            (true, true) if from.bits() < to.bits() => ins.fpromote(to, x),
            (true, true) => ins.fdemote(to, x),
            (false, true) if signed => ins.fcvt_from_sint(to, x),
            (false, true) => ins.fcvt_from_uint(to, x),
            (true, false) if to.bits() >= 32 && signed => ins.fcvt_to_sint_sat(to, x),
            (true, false) if to.bits() >= 32 => ins.fcvt_to_uint_sat(to, x),
            (true, false) => {
                let wide = ins.fcvt_to_sint_sat(I32, x);
                let most = (1i64 << (to.bits() - u32::from(signed))) - 1;
                let least = if signed { !most as u32 } else { 0 };
                let (least, most) = (
                    self.builder.ins().iconst(I32, i64::from(least)),
                    self.builder.ins().iconst(I32, most),
                );
                let raised = self.builder.ins().smax(wide, least);
                let clamped = self.builder.ins().smin(raised, most);
                self.builder.ins().ireduce(to, clamped)
            }
        }
    }
}
