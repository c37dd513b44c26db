//! One walk down the dominator tree, which numbers values and uses what it knows of them.
//!
//! It forwards copies, constants and loads, decides branches, drops the checks that must pass, and
//! makes calls direct. An edge on which the next block's branch is decided goes past that block.

mod bounds;
mod counters;
mod dominators;
mod fold;
mod loads;
mod values;

use smallvec::smallvec;

use self::dominators::Dominators;
use self::loads::{Access, Loads};
use self::values::{Mark, Origin, Value, Values};
use super::{blocks, unused};
use crate::flow::{Flow, while_unwinding};
use crate::{
    Block, BlockId, Data, Exit, Function, FunctionId, Inst, Op, Operand, Service, Type, Var,
};

/// The longest block that is copied onto an edge, so that the edge can go past it.
const MAX_COPIED: usize = 8;

/// `closures` are the parameters that are known to be closures of certain functions. It returns the
/// functions of the closures whose calls have become direct.
pub(super) fn run(
    function: &mut Function,
    data: &[Data],
    closures: &[(Var, FunctionId)],
) -> Vec<FunctionId> {
    blocks::tidy(function);
    let flow = Flow::new(function);
    let dominators = Dominators::new(function, &flow);
    let mut walk = Walk {
        values: Values::new(function.vars.len()),
        loads: Loads::default(),
        types: function.vars.iter().map(|var| var.ty).collect(),
        dominators: &dominators,
        data,
        called: Vec::new(),
        bypasses: Vec::new(),
    };
    walk.start(function.params, closures);
    walk.descend(function, &flow);
    for (from, edge, bypass) in walk.bypasses {
        function[from].targets_mut()[edge] = BlockId(function.blocks.len() as u32);
        function.blocks.push(bypass);
    }
    blocks::tidy(function);
    unused::remove(function);
    walk.called
}

struct Walk<'a> {
    values: Values,
    loads: Loads,
    types: Vec<Type>,
    dominators: &'a Dominators,
    data: &'a [Data],
    called: Vec<FunctionId>,
    /// A block, which of its edges to change, and the new block that this is to reach.
    bypasses: Vec<(BlockId, usize, Block)>,
}

impl Walk<'_> {
    fn start(&mut self, params: usize, closures: &[(Var, FunctionId)]) {
        for &var in &self.dominators.merged {
            let zero = self.values.integer(self.types[var.index()], 0);
            self.values.assign(var, zero);
        }
        for var in (0..params as u32).map(Var) {
            let code = closures.iter().find(|(param, _)| *param == var);
            self.assign_new(
                var,
                code.map_or(Origin::Unknown, |&(_, code)| Origin::Closure(code, [].into())),
            );
        }
    }

    fn descend(&mut self, function: &mut Function, flow: &Flow) {
        let doubtful = while_unwinding(function);
        let mut pending: Vec<(BlockId, Mark, Loads)> =
            vec![(BlockId(0), self.values.mark(), Loads::default())];
        while let Some((id, mark, loads)) = pending.pop() {
            self.values.forget_since(mark);
            (self.values.is_doubtful, self.loads) = (doubtful[id.index()], loads);
            self.enter(function, flow, id);
            function[id].insts.retain_mut(|inst| self.inst(inst));
            self.exit(&mut function[id]);
            self.look_ahead(function, flow, id);
            let children = self.dominators.children[id.index()].iter().rev();
            pending.extend(children.map(|&child| (child, self.values.mark(), self.loads.clone())));
        }
    }

    /// Turns what was known at the end of a block's dominator into what is known at its start.
    fn enter(&mut self, function: &Function, flow: &Flow, id: BlockId) {
        let body = flow.loop_at(id);
        let only_entry = flow.only_entry(id, &body).filter(|_| !self.values.is_doubtful);
        only_entry.inspect(|&from| self.follow_edge(&function[from], id));
        let counters = only_entry.map(|_| counters::find(function, id, &body)).unwrap_or_default();
        for var in self.dominators.changed_vars(id) {
            let (start, value) = (self.values.of(var), self.assign_new(var, Origin::Unknown));
            if let (Some(start), Some(&Some(counter))) = (start, counters.get(&var))
                && counter.cannot_wrap_from(self.values.range(start))
            {
                let (low, high) = if counter.rises { (start, value) } else { (value, start) };
                self.values.assume(Op::Le, low, high);
            }
        }
        if self.values.is_doubtful || self.dominators.memory_may_change(id) {
            self.loads.clear();
        }
    }

    fn follow_edge(&mut self, from: &Block, to: BlockId) {
        if let Some(Exit::Branch(condition, [then, otherwise])) = from.exit
            && then != otherwise
        {
            let condition = self.value(condition);
            self.values.assume_truth(condition, to == then);
        }
    }

    fn assign_new(&mut self, var: Var, origin: Origin) -> Value {
        let value = self.values.fresh(self.types[var.index()], origin);
        self.values.assign(var, value);
        value
    }

    fn value(&mut self, operand: Operand) -> Value {
        let Operand::Var(var) = operand else {
            return self.values.constant(operand.constant_type(), operand);
        };
        let ty = self.types[var.index()];
        match self.values.of(var) {
            Some(value) => {
                self.values.offer_holder(value, var);
                value
            }
            None if self.dominators.assignments[var.index()] == 0 => self.values.integer(ty, 0),
            // Its one assignment is not on every path to here, and may come between two reads.
            None => self.values.fresh(ty, Origin::Unknown),
        }
    }

    /// A constant or a variable that has the value here.
    fn operand(&self, value: Value) -> Option<Operand> {
        let is_sure =
            |var: &Var| !(self.values.is_doubtful && self.dominators.interruptible[var.index()]);
        (self.values.as_constant(value).or(self.values.only_possibility(value)))
            .or_else(|| self.values.holder(value).filter(is_sure).map(Operand::from))
    }

    fn forward(&mut self, operand: &mut Operand) -> Value {
        let value = self.value(*operand);
        *operand = self.operand(value).unwrap_or(*operand);
        if let Operand::Const(..) = operand { self.value(*operand) } else { value }
    }

    /// Rewrites an instruction, and says whether it is still needed.
    fn inst(&mut self, inst: &mut Inst) -> bool {
        let mut values: smallvec::SmallVec<[Value; 4]> =
            inst.operands.iter_mut().map(|operand| self.forward(operand)).collect();
        self.shorten_address(inst, &mut values);
        let ty = inst.results.first().map(|var| self.types[var.index()]);
        let value = match (inst.op, &values[..], ty) {
            (Op::CheckNil | Op::Check, &[passes, ..], _) => {
                let is_needed = self.values.truth(passes) != Some(true);
                self.values.assume_truth(passes, true);
                return is_needed;
            }
            (Op::CheckIndex, &[index, len], _) => {
                self.values.narrow(len, 0, i64::MAX);
                let is_needed = !self.values.proves(Op::LtU, index, len);
                is_needed.then(|| self.values.assume(Op::LtU, index, len));
                return is_needed;
            }
            (Op::Store, &[base, offset, value], _) => {
                self.loads.store(
                    Access { base, offset, ty: self.values[value].ty },
                    value,
                    &self.values,
                );
                return true;
            }
            (Op::Load, &[base, offset], Some(ty)) => {
                self.loads.load(Access { base, offset, ty }, &mut self.values, self.data)
            }
            (Op::Move, &[value], _) => value,
            (Op::Choose, &[condition, x, y], _) => self.values.choose(condition, x, y),
            (op, &[x, ..], Some(ty)) if op.only_computes() && op != Op::Bitcast => {
                let y = values[values.len() - 1];
                self.cheapen(inst, x, y);
                self.values.apply(ty, inst.op, x, y)
            }
            _ => return self.effect(inst, &values),
        };
        let result = inst.results[0];
        if self.values.of(result) == Some(value)
            && self.dominators.assignments[result.index()] > 1
            && unused::only_gives_a_result(inst)
        {
            return false;
        }
        self.respell(inst, value, &values);
        self.values.assign(result, value);
        true
    }

    /// Folds a constant offset into the load, store or offset that uses it.
    fn shorten_address(&mut self, inst: &mut Inst, values: &mut [Value]) {
        if matches!(inst.op, Op::Load | Op::Store | Op::Offset)
            && let Origin::Computed(Op::Offset, base, more) = self.values[values[0]].origin
            && let (Some(more), Some(offset)) =
                (self.values.as_bits(more), self.values.as_bits(values[1]))
            && let Some(operand) = self.operand(base)
        {
            let sum = offset.wrapping_add(more) as i64;
            (inst.operands[0], inst.operands[1]) = (operand, sum.into());
            (values[0], values[1]) = (base, self.values.integer(Type::I64, sum));
        }
    }

    /// Division is quicker without signs.
    fn cheapen(&self, inst: &mut Inst, x: Value, y: Value) {
        let is_natural =
            |value| self.values[value].ty.is_integer() && self.values.range(value).is_natural();
        inst.op = match inst.op {
            Op::Div if is_natural(x) && is_natural(y) => Op::DivU,
            Op::Rem if is_natural(x) && is_natural(y) => Op::RemU,
            op => op,
        };
    }

    /// Writes an instruction in the simplest way that gives its value. Merely repeated arithmetic is
    /// left to Cranelift, which knows better than to keep a result for long.
    fn respell(&mut self, inst: &mut Inst, value: Value, operands: &[Value]) {
        let is_worth_copying = inst.op == Op::Load
            || operands.contains(&value)
            || self.values.as_constant(value).is_some();
        if let Some(same) = self.operand(value).filter(|_| is_worth_copying) {
            (inst.op, inst.operands) = (Op::Move, smallvec![same]);
        } else if let Origin::Computed(op, x, y) = self.values[value].origin
            && inst.op.is_comparison()
            && let (Some(x), Some(y)) = (self.operand(x), self.operand(y))
        {
            (inst.op, inst.operands) = (op, smallvec![x, y]);
        }
    }

    fn effect(&mut self, inst: &mut Inst, values: &[Value]) -> bool {
        let origin = match (inst.op, &inst.operands[..]) {
            (Op::Closure, &[Operand::Function(code), ..]) => {
                Origin::Closure(code, values[1..].into())
            }
            (Op::New | Op::Service(Service::NewArray), _) => Origin::Allocated,
            (Op::Call, _) if let Some(code) = self.code_of(values[0]) => {
                inst.operands.insert(0, code.into());
                self.called.push(code);
                Origin::Unknown
            }
            _ => Origin::Unknown,
        };
        if loads::may_write(inst) {
            self.loads.clear();
        }
        inst.results.iter().for_each(|&var| _ = self.assign_new(var, origin.clone()));
        true
    }

    fn code_of(&self, closure: Value) -> Option<FunctionId> {
        match self.values[closure].origin {
            Origin::Closure(code, _) => Some(code),
            Origin::Constant(Operand::Data(data)) => self.data[data.index()].code(),
            _ => None,
        }
    }

    /// It says whether the block goes on to one known block.
    fn exit(&mut self, block: &mut Block) -> Option<BlockId> {
        let last =
            block.exit_operands_mut().iter_mut().map(|operand| self.forward(operand)).last()?;
        let (operand, target) = match block.exit.as_mut()? {
            Exit::Branch(operand, targets) => {
                let holds = self.values.truth(last)?;
                *operand = i64::from(holds).into();
                return Some(targets[usize::from(!holds)]);
            }
            Exit::Switch(operand, targets) => (operand, targets),
            _ => return None,
        };
        let Operand::Const(_, index) = *operand else { return None };
        Some(target[(index as usize).min(target.len() - 1)])
    }

    /// Tries each short block that this one shares with other predecessors, as if it came only from here.
    fn look_ahead(&mut self, function: &Function, flow: &Flow, from: BlockId) {
        for (edge, &to) in function[from].targets().iter().enumerate() {
            let (next, predecessors) = (&function[to], flow.predecessors(to));
            let is_copyable =
                |inst: &Inst| inst.op.only_computes() && unused::only_gives_a_result(inst);
            if predecessors.len() < 2
                || !matches!(next.exit, Some(Exit::Branch(..) | Exit::Switch(..)))
                || next.insts.len() > MAX_COPIED
                || !next.insts.iter().all(is_copyable)
                || predecessors.iter().any(|&other| flow.goes_back(other, to))
            {
                continue;
            }
            let (mark, mut copy) =
                (self.values.mark(), Block { unwind: function[from].unwind, ..next.clone() });
            self.follow_edge(&function[from], to);
            copy.insts.retain_mut(|inst| self.inst(inst));
            copy.cold |= function[from].cold;
            if let Some(target) = self.exit(&mut copy) {
                self.bypasses.push((from, edge, Block { exit: Some(Exit::Jump(target)), ..copy }));
            } else if next.insts.is_empty() && function[from].targets().len() == 1 {
                // The branch then follows the comparison that it tests.
                self.bypasses.push((from, edge, copy));
            }
            self.values.forget_since(mark);
        }
    }
}
