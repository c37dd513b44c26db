//! The values that memory is known to hold.

use smallvec::SmallVec;

use super::values::{Origin, Value, Values};
use crate::ir::WORD;
use crate::{Data, Inst, Op, Operand, Type};

const MAX_KNOWN: usize = 12;

pub(super) fn may_write(inst: &Inst) -> bool {
    use Op::*;
    matches!(
        inst.op,
        Store
            | Copy
            | Clear
            | Call
            | Go
            | Poll
            | Service(_)
            | AtomicLoad
            | AtomicSwap
            | AtomicAdd
            | AtomicAnd
            | AtomicOr
            | CompareSwap
    )
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Access {
    pub base: Value,
    pub offset: Value,
    pub ty: Type,
}

/// The latest loads and stores that nothing can have overwritten.
#[derive(Clone, Default)]
pub(super) struct Loads(SmallVec<[(Access, Value); MAX_KNOWN]>);

impl Loads {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn remember(&mut self, access: Access, value: Value) {
        if self.0.len() == MAX_KNOWN {
            self.0.remove(0);
        }
        self.0.push((access, value));
    }

    pub fn load(&mut self, access: Access, values: &mut Values, data: &[Data]) -> Value {
        let known = self.0.iter().find(|(known, _)| *known == access).map(|&(_, value)| value);
        known.or_else(|| unchanging(access, values, data)).unwrap_or_else(|| {
            let value = values.fresh(access.ty, Origin::Unknown);
            self.remember(access, value);
            value
        })
    }

    pub fn store(&mut self, access: Access, value: Value, values: &Values) {
        self.0.retain(|(known, _)| are_apart(*known, access, values));
        self.remember(access, value);
    }
}

fn are_apart(a: Access, b: Access, values: &Values) -> bool {
    if a.base != b.base {
        let is_own_object = |access: Access| match values[access.base].origin {
            Origin::Constant(operand) => matches!(operand, Operand::Slot(_) | Operand::Global(_)),
            ref origin => *origin == Origin::Allocated,
        };
        return is_own_object(a) && is_own_object(b);
    }
    let offsets = values.as_bits(a.offset).zip(values.as_bits(b.offset));
    offsets.is_some_and(|(x, y)| {
        y.wrapping_sub(x) >= a.ty.size() as u64 && x.wrapping_sub(y) >= b.ty.size() as u64
    })
}

/// What read-only data or a closure holds.
fn unchanging(
    Access { base, offset, ty }: Access,
    values: &mut Values,
    data: &[Data],
) -> Option<Value> {
    let offset = values.as_bits(offset)? as usize;
    let operand = match values[base].origin {
        Origin::Closure(_, ref captures) if offset.is_multiple_of(WORD) => {
            return captures
                .get((offset / WORD).checked_sub(1)?)
                .copied()
                .filter(|&it| values[it].ty == ty);
        }
        Origin::Constant(Operand::Data(id)) => {
            let (Data { bytes, links, .. }, end) =
                (&data[id.index()], offset.checked_add(ty.size())?);
            let mut word = [0; WORD];
            word[..ty.size()].copy_from_slice(bytes.get(offset..end)?);
            match links.iter().rfind(|&&(at, _)| at < end && offset < at + WORD) {
                None => Operand::Const(ty, u64::from_le_bytes(word)),
                Some(&(at, link @ Operand::Data(_))) if at == offset && ty == Type::Ptr => link,
                Some(&(at, link @ (Operand::Function(_) | Operand::Layout(_))))
                    if at == offset && ty == Type::I64 =>
                {
                    link
                }
                Some(_) => return None,
            }
        }
        _ => return None,
    };
    Some(values.constant(ty, operand))
}
