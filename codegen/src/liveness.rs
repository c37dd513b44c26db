//! Which pointers a frame needs at each instruction that can stop it: the source of all frame maps.
//!
//! The *items* are the pointer variables and the slots that hold pointers. A slot is live if it may
//! be read, or have its address taken, before it is next cleared.

use fixedbitset::FixedBitSet;
use gort_runtime::abi::Effect;

use crate::flow::Flow;
use crate::{Block, BlockId, Function, Inst, Module, Op, Operand, SlotId, Type, Var};

/// How an instruction can stop its goroutine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    /// On a rare path, with every register kept. The stack does not move, and nothing unwinds.
    Pause,
    /// On a rare path that only unwinds.
    Check,
    /// The stack may move, or unwind.
    Call,
}

pub(crate) struct Liveness<'a> {
    module: &'a Module,
    function: &'a Function,
    /// The variables that are items, which are numbered first.
    pub vars: Vec<Var>,
    /// The slots that are items.
    pub slots: Vec<SlotId>,
    var_items: Vec<Option<u32>>,
    slot_items: Vec<Option<u32>>,
    /// Whether each layout is allocated without a call.
    bumps: &'a [bool],
    /// What is live at the start of each block.
    pub live_in: Vec<FixedBitSet>,
    /// For each block, what is live during each instruction that can stop, in order.
    pub at_stops: Vec<Vec<FixedBitSet>>,
}

impl<'a> Liveness<'a> {
    pub fn new(module: &'a Module, function: &'a Function, flow: &Flow, bumps: &'a [bool]) -> Self {
        let vars: Vec<_> = (0..function.vars.len() as u32)
            .map(Var)
            .filter(|&var| function[var].ty == Type::Ptr)
            .collect();
        let holds_pointers = |slot: &SlotId| module[function[*slot].layout].has_pointers();
        let slots: Vec<_> =
            (0..function.slots.len() as u32).map(SlotId).filter(holds_pointers).collect();
        let (mut var_items, mut slot_items) =
            (vec![None; function.vars.len()], vec![None; function.slots.len()]);
        vars.iter().zip(0..).for_each(|(var, item)| var_items[var.index()] = Some(item));
        slots
            .iter()
            .zip(vars.len() as u32..)
            .for_each(|(slot, item)| slot_items[slot.index()] = Some(item));

        let live_in =
            vec![FixedBitSet::with_capacity(vars.len() + slots.len()); function.blocks.len()];
        let at_stops = vec![Vec::new(); function.blocks.len()];
        let mut this =
            Self { module, function, vars, slots, var_items, slot_items, bumps, live_in, at_stops };
        let has_loop = flow.order.iter().any(|&block| {
            crate::flow::successors(&function[block]).any(|next| flow.goes_back(block, next))
        });
        let mut changed = has_loop;
        while std::mem::take(&mut changed) {
            for &block in flow.order.iter().rev() {
                let live = this.walk_back(&function[block], |_| {});
                changed |= std::mem::replace(&mut this.live_in[block.index()], live)
                    != this.live_in[block.index()];
            }
        }
        for &block in flow.order.iter().rev() {
            let mut sets = Vec::new();
            this.live_in[block.index()] =
                this.walk_back(&function[block], |live| sets.push(live.clone()));
            sets.reverse();
            this.at_stops[block.index()] = sets;
        }
        this
    }

    pub fn item(&self, operand: impl Into<Operand>) -> Option<usize> {
        let item = match operand.into() {
            Operand::Var(var) => self.var_items[var.index()],
            Operand::Slot(slot) => self.slot_items[slot.index()],
            _ => None,
        };
        item.map(|item| item as usize)
    }

    /// The slots whose pointers could be scanned before they have been written.
    pub fn slots_to_clear(&self) -> impl Iterator<Item = SlotId> {
        let is_live = |&slot: &SlotId| self.item(slot).is_some_and(|item| self.live_in[0][item]);
        self.slots.iter().copied().filter(is_live)
    }

    pub fn no_items(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.vars.len() + self.slots.len())
    }

    /// The variables in a set of items.
    pub fn vars_in<'s>(&self, items: &'s FixedBitSet) -> impl Iterator<Item = usize> + use<'s> {
        let count = self.vars.len();
        items.ones().take_while(move |&item| item < count)
    }

    pub fn stop(&self, inst: &Inst) -> Option<Stop> {
        match (inst.op, &inst.operands[..]) {
            (Op::New, [Operand::Layout(layout)])
                if self.bumps.get(layout.index()) == Some(&false) =>
            {
                Some(Stop::Call)
            }
            (Op::New | Op::Closure | Op::Poll, _) => Some(Stop::Pause),
            (Op::Call, _) => Some(Stop::Call),
            (Op::Service(service), _) => (service.effect() != Effect::Leaf).then_some(Stop::Call),
            (Op::CheckNil | Op::CheckIndex | Op::Check, _) => Some(Stop::Check),
            (Op::Div | Op::DivU | Op::Rem | Op::RemU, &[_, divisor]) => {
                let is_safe = self.function.type_of(divisor).is_float()
                    || matches!(divisor, Operand::Const(_, 1..));
                (!is_safe).then_some(Stop::Check)
            }
            _ => None,
        }
    }

    /// Returns what is live before `block`, and reports the set at each stop, last first.
    fn walk_back(&self, block: &Block, mut report: impl FnMut(&FixedBitSet)) -> FixedBitSet {
        let live_in = |block: &BlockId| &self.live_in[block.index()];
        let mut live = self.no_items();
        block.targets().iter().for_each(|target| live.union_with(live_in(target)));
        let mark_read = |live: &mut FixedBitSet, operands: &[Operand]| {
            live.extend(operands.iter().filter_map(|&operand| self.item(operand)))
        };
        mark_read(&mut live, block.exit_operands());

        let nothing = self.no_items();
        let for_pad = block.unwind.as_ref().map_or(&nothing, live_in);
        for inst in block.insts.iter().rev() {
            inst.results
                .iter()
                .filter_map(|&var| self.item(var))
                .for_each(|item| live.remove(item));
            let stop = self.stop(inst);
            if stop.is_some_and(|stop| stop != Stop::Pause) {
                live.union_with(for_pad);
            }
            // A callee maps its own arguments, but a service cannot.
            if matches!(inst.op, Op::Service(_)) {
                mark_read(&mut live, &inst.operands);
            }
            stop.inspect(|&stop| report(if stop == Stop::Check { for_pad } else { &live }));

            // Writing to a slot does not make it live.
            match (inst.op, &inst.operands[..]) {
                (Op::Store, [Operand::Slot(_), rest @ ..]) => mark_read(&mut live, rest),
                (
                    Op::Clear | Op::Copy,
                    &[Operand::Layout(layout), Operand::Slot(slot), ref rest @ ..],
                ) => {
                    let is_whole = self.module[layout].size()
                        >= self.module[self.function[slot].layout].size();
                    self.item(slot).filter(|_| is_whole).inspect(|&item| live.remove(item));
                    mark_read(&mut live, rest);
                }
                (_, operands) => mark_read(&mut live, operands),
            }
        }
        live
    }

    /// Gives a word of the frame, its *home*, to each variable that is live at some stop. Those that
    /// are never live at the same stop may share one. It also returns the number of homes.
    pub fn homes(&self) -> (Vec<Option<u32>>, u32) {
        let mut rivals: Vec<Option<FixedBitSet>> = vec![None; self.vars.len()];
        let mut previous = None;
        for live in
            self.at_stops.iter().flatten().filter(|&live| previous.replace(live) != Some(live))
        {
            self.vars_in(live)
                .for_each(|item| rivals[item].get_or_insert_default().union_with(live));
        }
        let (mut homes, mut count) = (vec![None; self.vars.len()], 0);
        for (item, rivals) in
            rivals.iter().enumerate().filter_map(|(item, rivals)| Some((item, rivals.as_ref()?)))
        {
            let mut taken = FixedBitSet::with_capacity(count as usize + 1);
            taken.extend(
                self.vars_in(rivals)
                    .filter_map(|rival| homes[rival].map(|home: u32| home as usize)),
            );
            let home = taken.zeroes().next().expect("one home is new") as u32;
            (homes[item], count) = (Some(home), count.max(home + 1));
        }
        (homes, count)
    }
}
