//! Joining the loads and stores of neighbouring bytes, by which portable code handles integers.

use foldhash::HashMap;

use super::unused::only_gives_a_result;
use crate::{Function, Inst, Op, Operand, Type, Var};

/// What is known of a long block is forgotten now and then, which keeps this quick.
const MAX_KNOWN: usize = 200;

/// An address: a base, and an offset that is the sum of a variable part and a number.
#[derive(Clone, Copy)]
struct Address {
    operands: [Operand; 2],
    index: Operand,
    offset: u64,
}

impl Address {
    fn is_followed_by(self, len: u64, next: Self) -> bool {
        (self.operands[0], self.index, self.offset.wrapping_add(len))
            == (next.operands[0], next.index, next.offset)
    }
}

/// What a variable is known to hold.
#[derive(Clone, Copy)]
enum Known {
    Sum(Operand, u64),
    /// The bytes of a value from one of them up.
    ShiftedDown(Operand, u64),
    Loaded(Loaded),
}

/// `len` bytes from memory, above `shift` zero bytes and below nothing but zeros.
#[derive(Clone, Copy)]
struct Loaded {
    from: Address,
    len: u64,
    shift: u64,
    is_big_endian: bool,
}

impl Loaded {
    fn join(low: Self, high: Self) -> Option<Self> {
        (low.shift + low.len == high.shift).then_some(())?;
        let is_big_endian = !low.from.is_followed_by(low.len, high.from);
        let fits = |part: Self| part.len == 1 || part.is_big_endian == is_big_endian;
        let from = if is_big_endian { high.from } else { low.from };
        (fits(low)
            && fits(high)
            && (!is_big_endian || high.from.is_followed_by(high.len, low.from)))
        .then_some(Self { from, len: low.len + high.len, shift: low.shift, is_big_endian })
    }
}

fn integer_of(len: u64) -> Option<Type> {
    [Type::I16, Type::I32, Type::I64].into_iter().find(|ty| ty.size() as u64 == len)
}

/// Rewrites one block.
struct Joiner<'a> {
    function: &'a mut Function,
    known: HashMap<Var, Known>,
    insts: Vec<Inst>,
    /// The latest stores, which are to rising addresses: where each is among `insts`, and which byte
    /// of which value it stores.
    stores: Vec<(usize, Address, Operand, u64)>,
}

/// It says whether there was anything to look at.
pub(super) fn join(function: &mut Function) -> bool {
    let mut looked = false;
    for id in function.block_ids() {
        let shifts_bytes = |inst: &Inst| {
            matches!(
                (inst.op, inst.operands.last()),
                (Op::Shl | Op::Shr | Op::ShrU, Some(Operand::Const(_, 8)))
            )
        };
        if function[id].insts.iter().any(shifts_bytes) {
            let old = std::mem::take(&mut function[id].insts);
            let mut joiner = Joiner {
                function,
                known: HashMap::default(),
                insts: Vec::new(),
                stores: Vec::new(),
            };
            old.into_iter().for_each(|inst| joiner.take(inst));
            joiner.join_stores();
            function[id].insts = joiner.insts;
            looked = true;
        }
    }
    looked
}

impl Joiner<'_> {
    fn known(&self, operand: Operand) -> Option<Known> {
        if let Operand::Var(var) = operand { self.known.get(&var).copied() } else { None }
    }

    fn loaded(&self, operand: Operand) -> Option<Loaded> {
        if let Known::Loaded(loaded) = self.known(operand)? { Some(loaded) } else { None }
    }

    fn address(&self, base: Operand, operand: Operand) -> Address {
        let (index, offset) = match (operand, self.known(operand)) {
            (Operand::Const(_, offset), _) => (0.into(), offset),
            (_, Some(Known::Sum(index, offset))) => (index, offset),
            _ => (operand, 0),
        };
        Address { operands: [base, operand], index, offset }
    }

    fn byte_of(&self, operand: Operand) -> (Operand, u64) {
        if let Some(Known::ShiftedDown(whole, byte)) = self.known(operand) {
            (whole, byte)
        } else {
            (operand, 0)
        }
    }

    fn learn(&self, inst: &Inst, ty: Type) -> Option<Known> {
        let size = ty.size() as u64;
        Some(match (inst.op, &inst.operands[..]) {
            _ if !ty.is_integer() => return None,
            (Op::Add, &[index, Operand::Const(Type::I64, offset)]) => Known::Sum(index, offset),
            (Op::Load, &[base, offset]) => Known::Loaded(Loaded {
                from: self.address(base, offset),
                len: size,
                shift: 0,
                is_big_endian: false,
            }),
            (Op::Convert | Op::ConvertU, &[x])
                if ty == Type::I8 && self.function.type_of(x).is_integer() =>
            {
                let (whole, byte) = self.byte_of(x);
                Known::ShiftedDown(whole, byte)
            }
            (Op::Shr | Op::ShrU, &[x, Operand::Const(_, bits)])
                if bits % 8 == 0 && bits / 8 < size =>
            {
                Known::ShiftedDown(x, bits / 8)
            }
            (Op::ConvertU, &[x]) => Known::Loaded(self.loaded(x)?),
            (Op::Shl, &[x, Operand::Const(_, bits)]) if bits % 8 == 0 && bits / 8 < size => {
                Known::Loaded(self.loaded(x).map(|it| Loaded { shift: it.shift + bits / 8, ..it })?)
            }
            (Op::Or | Op::Add, &[x, y]) => {
                let (x, y) = (self.loaded(x)?, self.loaded(y)?);
                Known::Loaded(Loaded::join(x, y).or(Loaded::join(y, x))?)
            }
            _ => return None,
        })
        .filter(|known| !matches!(known, Known::Loaded(it) if it.shift + it.len > size))
    }

    fn take(&mut self, inst: Inst) {
        if let (Op::Store, &[base, offset, value]) = (inst.op, &inst.operands[..])
            && self.function.type_of(value) == Type::I8
        {
            let (to, (whole, byte)) = (self.address(base, offset), self.byte_of(value));
            if !self
                .stores
                .last()
                .is_some_and(|last| last.1.is_followed_by(1, to) && last.2 == whole)
            {
                self.join_stores();
            }
            self.stores.push((self.insts.len(), to, whole, byte));
        } else if inst.op == Op::Load
            || !only_gives_a_result(&inst)
            || self.stores_read(&inst.results)
        {
            self.join_stores();
        }
        let learned = inst
            .results
            .first()
            .and_then(|&var| Some((var, self.learn(&inst, self.function[var].ty)?)));
        match learned {
            Some((var, Known::Loaded(whole @ Loaded { shift: 0, .. })))
                if matches!(inst.op, Op::Or | Op::Add)
                    && let Some(ty) = integer_of(whole.len) =>
            {
                let mut value = self.add(&inst, Op::Load, &whole.from.operands, ty);
                if whole.is_big_endian {
                    value = self.add(&inst, Op::SwapBytes, &[value], ty);
                }
                self.insts.push(Inst {
                    op: Op::ConvertU,
                    operands: [value][..].into(),
                    results: [var][..].into(),
                    ..inst
                });
            }
            _ => self.insts.push(inst.clone()),
        }
        let may_write = !only_gives_a_result(&inst)
            && !matches!(inst.op, Op::CheckNil | Op::CheckIndex | Op::Check);
        if self.known.len() == MAX_KNOWN {
            self.known.clear();
        }
        self.known.extend(learned);
        self.known.retain(|var, known| {
            let sources = match *known {
                Known::Sum(source, _) | Known::ShiftedDown(source, _) => [source; 3],
                Known::Loaded(_) if may_write => return false,
                Known::Loaded(Loaded { from, .. }) => {
                    [from.operands[0], from.operands[1], from.index]
                }
            };
            let is_overwritten = learned.is_none() && inst.results.contains(var);
            !is_overwritten
                && !inst.results.iter().any(|result| sources.iter().any(|source| result == source))
        });
    }

    /// Whether the joined store would read any of these variables.
    fn stores_read(&self, vars: &[Var]) -> bool {
        let read = self
            .stores
            .iter()
            .flat_map(|&(_, to, whole, _)| [to.operands[0], to.operands[1], to.index, whole]);
        read.into_iter().any(|operand| vars.iter().any(|&var| var == operand))
    }

    fn add(&mut self, like: &Inst, op: Op, operands: &[Operand], ty: Type) -> Operand {
        let var = self.function.var("", ty);
        self.insts.push(Inst { op, operands: operands.into(), results: [var][..].into(), ..*like });
        var.into()
    }

    fn join_stores(&mut self) {
        let stores = std::mem::take(&mut self.stores);
        let Some(ty) = integer_of(stores.len() as u64) else { return };
        let bytes = || stores.iter().map(|store| store.3);
        let is_big_endian = bytes().rev().eq(0..stores.len() as u64);
        if !is_big_endian && !bytes().eq(0..stores.len() as u64) {
            return;
        }
        let (like, (_, to, whole, _)) = (self.insts[stores[0].0].clone(), stores[0]);
        stores.iter().rev().for_each(|store| _ = self.insts.remove(store.0));
        let mut value = self.add(&like, Op::ConvertU, &[whole], ty);
        if is_big_endian {
            value = self.add(&like, Op::SwapBytes, &[value], ty);
        }
        self.insts.push(Inst { operands: [to.operands[0], to.operands[1], value].into(), ..like });
    }
}
