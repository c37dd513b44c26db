//! Forwarding copies, constants and addresses, and dropping what is then unused.

use fixedbitset::FixedBitSet;

use super::blocks;
use super::variables::{Variables, vars};
use crate::flow::Flow;
use crate::{Data, Function, FunctionId, Inst, Module, Op, Operand, Service, Type, Var};

/// What a fixed variable is known to hold.
#[derive(Clone, Copy)]
enum Fact {
    Same(Operand),
    Offset(Operand, u64),
    Closure(FunctionId),
    Allocated,
}

/// It returns the functions of the closures whose calls have become direct.
pub(super) fn run(module: &mut Module, id: FunctionId) -> Vec<FunctionId> {
    let (function, data) = (&mut module.functions[id.index()], &module.data[..]);
    blocks::tidy(function);
    let flow = Flow::new(function);
    let variables = Variables::new(function, &flow);
    let mut forwarder =
        Forwarder { facts: vec![None; function.vars.len()], variables, data, closures: Vec::new() };
    // In this order the assignment of a fixed variable comes before its reads.
    for &id in &flow.order {
        function[id].insts.retain_mut(|inst| forwarder.inst(inst));
        function[id].exit_operands_mut().iter_mut().for_each(|operand| forwarder.forward(operand));
    }
    blocks::tidy(function);
    remove_unused(function);
    forwarder.closures
}

struct Forwarder<'a> {
    data: &'a [Data],
    facts: Vec<Option<Fact>>,
    variables: Variables,
    closures: Vec<FunctionId>,
}

impl Forwarder<'_> {
    fn fact(&self, operand: Operand) -> Option<Fact> {
        match operand {
            Operand::Var(var) => self.facts[var.index()],
            _ if let Some(Operand::Function(code)) = self.linked(operand, 0) => {
                Some(Fact::Closure(code))
            }
            _ => None,
        }
    }

    /// What read-only data is linked to at an offset.
    fn linked(&self, base: Operand, offset: u64) -> Option<Operand> {
        let Operand::Data(data) = base else { return None };
        self.data[data.index()].links.iter().find(|link| link.0 as u64 == offset).map(|link| link.1)
    }

    fn forward(&self, operand: &mut Operand) {
        if let Some(Fact::Same(same)) = self.fact(*operand) {
            *operand = same;
        }
    }

    fn is_never_null(&self, operand: Operand) -> bool {
        match self.fact(operand) {
            Some(Fact::Offset(base, _)) => self.is_never_null(base),
            Some(Fact::Allocated | Fact::Closure(_)) => true,
            _ => matches!(operand, Operand::Slot(_) | Operand::Global(_) | Operand::Data(_)),
        }
    }

    /// Rewrites an instruction, and says whether it is still needed.
    fn inst(&mut self, inst: &mut Inst) -> bool {
        inst.operands.iter_mut().for_each(|operand| self.forward(operand));
        if let (Op::Load | Op::Store | Op::Offset, [base, Operand::Const(_, offset), ..]) =
            (inst.op, &mut inst.operands[..])
            && let Some(Fact::Offset(further, more)) = self.fact(*base)
        {
            (*base, *offset) = (further, offset.wrapping_add(more));
        }
        if let Some(same) = self.value_of(inst) {
            (inst.op, inst.operands) = (Op::Move, smallvec::smallvec![same]);
        }

        let fact = match (inst.op, &inst.operands[..]) {
            (Op::CheckNil, &[pointer]) => return !self.is_never_null(pointer),
            (Op::CheckIndex, [Operand::Const(_, index), Operand::Const(_, len)]) => {
                return index >= len;
            }
            (Op::Check, [Operand::Const(_, holds), ..]) => return *holds == 0,
            (Op::Call, &[callee, ..]) => {
                if let Some(Fact::Closure(function)) = self.fact(callee) {
                    inst.operands.insert(0, function.into());
                    self.closures.push(function);
                }
                return true;
            }
            (Op::Move, &[same]) if self.variables.is_constant_in_function(same) => Fact::Same(same),
            (Op::Offset, &[base, Operand::Const(_, offset)])
                if self.variables.is_constant_in_function(base) =>
            {
                Fact::Offset(base, offset)
            }
            (Op::Closure, &[Operand::Function(function), ..]) => Fact::Closure(function),
            (Op::New | Op::Service(Service::NewArray), _) => Fact::Allocated,
            _ => return true,
        };
        if let Some(result) =
            inst.results.first().filter(|result| self.variables.is_fixed[result.index()])
        {
            self.facts[result.index()] = Some(fact);
        }
        true
    }

    /// The results that decide branches, checks and the sizes of arrays.
    fn value_of(&self, inst: &Inst) -> Option<Operand> {
        let truth = |holds: bool| Some(Operand::Const(Type::I8, holds.into()));
        match (inst.op, &inst.operands[..]) {
            (Op::Offset, &[base, Operand::Const(_, 0)]) => Some(base),
            (Op::Choose, &[Operand::Const(_, condition), x, y]) => {
                Some(if condition != 0 { x } else { y })
            }
            (Op::Eq | Op::Ne, &[pointer, Operand::NULL]) if self.is_never_null(pointer) => {
                truth(inst.op == Op::Ne)
            }
            (Op::Eq | Op::Ne, &[Operand::Data(x), Operand::Data(y)]) => {
                truth((x == y) == (inst.op == Op::Eq))
            }
            (op, &[Operand::Const(ty, x), Operand::Const(_, y)]) if !ty.is_float() => match op {
                Op::Eq => truth(x == y),
                Op::Ne => truth(x != y),
                Op::LtU => truth(x < y),
                Op::LeU => truth(x <= y),
                Op::Add => Some(Operand::constant(ty, x.wrapping_add(y))),
                Op::Sub => Some(Operand::constant(ty, x.wrapping_sub(y))),
                Op::Mul => Some(Operand::constant(ty, x.wrapping_mul(y))),
                _ => None,
            },
            _ => None,
        }
    }
}

/// Whether an instruction can go if its result is not used. Allocations stay, for escape analysis.
fn only_gives_a_result(inst: &Inst) -> bool {
    use Op::*;
    match inst.op {
        Div | DivU | Rem | RemU => matches!(inst.operands[1], Operand::Const(_, 1..)),
        AtomicLoad | AtomicSwap | AtomicAdd | AtomicAnd | AtomicOr | CompareSwap | New | Call
        | Service(_) => false,
        _ => !inst.results.is_empty(),
    }
}

fn remove_unused(function: &mut Function) {
    let flow = Flow::new(function);
    let variables = Variables::new(function, &flow);
    let mut live = FixedBitSet::with_capacity(function.vars.len());
    // A read that is about to be removed keeps nothing, which liveness does not know.
    let mut reads = vec![0u32; function.vars.len()];
    for block in &function.blocks {
        let operands = block
            .insts
            .iter()
            .flat_map(|inst| vars(&inst.operands))
            .chain(vars(block.exit_operands()));
        operands.for_each(|var| reads[var.index()] += 1);
    }
    for &id in flow.order.iter().rev() {
        let block = &mut function[id];
        let for_pad: Vec<_> = block
            .unwind
            .into_iter()
            .flat_map(|pad| variables.live_in(pad))
            .map(Var::index)
            .collect();
        live.clear();
        live.extend(
            block
                .targets()
                .iter()
                .flat_map(|&next| variables.live_in(next))
                .chain(vars(block.exit_operands()))
                .map(Var::index),
        );
        block.insts.reverse();
        block.insts.retain(|inst| {
            let is_pure = only_gives_a_result(inst);
            if is_pure
                && inst.results.iter().all(|var| !live[var.index()] || reads[var.index()] == 0)
            {
                vars(&inst.operands).for_each(|var| reads[var.index()] -= 1);
                return false;
            }
            inst.results.iter().for_each(|var| live.remove(var.index()));
            live.extend(vars(&inst.operands).map(Var::index));
            if !is_pure {
                live.extend(for_pad.iter().copied());
            }
            true
        });
        block.insts.reverse();
    }
}
