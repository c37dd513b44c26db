//! What the computing operations mean, on words that have zeros above their type's bits.

use gort_codegen::{Op, Type};
use gort_runtime::Fault;

pub fn truncate(ty: Type, bits: u64) -> u64 {
    bits & u64::MAX >> (64 - 8 * ty.size())
}

fn signed(ty: Type, bits: u64) -> i64 {
    let spare = 64 - 8 * ty.size();
    (bits << spare) as i64 >> spare
}

fn float(ty: Type, bits: u64) -> f64 {
    if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// Rounding twice gives the right `f32` for all these operations.
fn float_bits(ty: Type, value: f64) -> u64 {
    if ty == Type::F32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

/// `from` is the type of the first operand, and `to` that of the result.
pub fn compute(op: Op, from: Type, to: Type, operands: &[u64]) -> Result<u64, Fault> {
    let (x, y) = (operands[0], operands.get(1).copied().unwrap_or(0));
    let bits = match op {
        Op::Move | Op::Bitcast => x,
        Op::Choose => operands[if x != 0 { 1 } else { 2 }],
        Op::Convert | Op::ConvertU => convert(from, to, x, op == Op::Convert),
        _ if from.is_float() => on_floats(op, to, float(from, x), float(from, y)),
        Op::Div | Op::DivU | Op::Rem | Op::RemU if y == 0 => return Err(Fault::DivideByZero),
        _ => on_integers(op, from, x, y),
    };
    Ok(truncate(to, bits))
}

fn convert(from: Type, to: Type, bits: u64, is_signed: bool) -> u64 {
    if from.is_float() && to.is_float() {
        return float_bits(to, float(from, bits));
    } else if from.is_float() {
        let width = 8 * to.size();
        let range = if is_signed { -1 << (width - 1)..1 << (width - 1) } else { 0..1 << width };
        return (float(from, bits) as i128).clamp(range.start, range.end - 1) as u64;
    }
    let integer: i128 = if is_signed { signed(from, bits).into() } else { bits.into() };
    match to {
        Type::F32 => (integer as f32).to_bits().into(),
        Type::F64 => (integer as f64).to_bits(),
        _ => integer as u64,
    }
}

fn on_floats(op: Op, to: Type, x: f64, y: f64) -> u64 {
    let value = match op {
        Op::Eq => return (x == y).into(),
        Op::Ne => return (x != y).into(),
        Op::Lt => return (x < y).into(),
        Op::Le => return (x <= y).into(),
        Op::Add => x + y,
        Op::Sub => x - y,
        Op::Mul => x * y,
        Op::Div => x / y,
        Op::Neg => -x,
        Op::Sqrt => x.sqrt(),
        Op::Abs => x.abs(),
        Op::Floor => x.floor(),
        Op::Ceil => x.ceil(),
        Op::Trunc => x.trunc(),
        Op::Nearest => x.round_ties_even(),
        _ => panic!("{op:?} is not for floats"),
    };
    float_bits(to, value)
}

fn on_integers(op: Op, ty: Type, x: u64, y: u64) -> u64 {
    let (width, signed_x, signed_y) = (8 * ty.size() as u64, signed(ty, x), signed(ty, y));
    let count = y % width;
    match op {
        Op::Add | Op::Offset => x.wrapping_add(y),
        Op::Sub => x.wrapping_sub(y),
        Op::Mul => x.wrapping_mul(y),
        Op::Neg => x.wrapping_neg(),
        Op::Div => signed_x.wrapping_div(signed_y) as u64,
        Op::Rem => signed_x.wrapping_rem(signed_y) as u64,
        Op::DivU => x / y,
        Op::RemU => x % y,
        Op::MulHighU => ((u128::from(x) * u128::from(y)) >> width) as u64,
        Op::And => x & y,
        Op::Or => x | y,
        Op::Xor => x ^ y,
        Op::Not => !x,
        Op::Shl => x << count,
        Op::Shr => (signed_x >> count) as u64,
        Op::ShrU => x >> count,
        Op::RotateLeft => x << count | x >> ((width - count) % width),
        Op::LeadingZeros => u64::from(x.leading_zeros()) - (64 - width),
        Op::TrailingZeros => u64::from(x.trailing_zeros()).min(width),
        Op::CountOnes => x.count_ones().into(),
        Op::SwapBytes => x.swap_bytes() >> (64 - width),
        Op::Eq => (x == y).into(),
        Op::Ne => (x != y).into(),
        Op::Lt => (signed_x < signed_y).into(),
        Op::Le => (signed_x <= signed_y).into(),
        Op::LtU => (x < y).into(),
        Op::LeU => (x <= y).into(),
        _ => panic!("{op:?} is not for integers"),
    }
}
