//! Escape analysis: which of a function's allocations can live in its frame.
//!
//! It finds what each pointer variable and each object may point to, ignoring order and offsets.
//! The objects are the function's slots and allocation sites, and three kinds that are not its own:
//! what a parameter points to, anything beyond that, and the unknown. Storing a pointer in one of
//! those, returning it or giving it to unknown code lets it *escape*, with all that it can reach.
//!
//! A site that does not escape becomes a slot, unless the object from its last run may still be in
//! use when it runs again.

use fixedbitset::FixedBitSet;

use super::Optimizer;
use crate::flow::{Flow, is_in_loop};
use crate::ir::WORD;
use crate::liveness::Liveness;
use crate::{
    BlockId, Exit, Function, FunctionId, Inst, Layout, Module, Op, Operand, Service, Type,
};

const MAX_OBJECT: usize = 128 << 10;
/// How much one frame may take from the heap.
const MAX_MOVED: usize = 1 << 20;
/// Past this many objects, the sets would cost too much, and everything stays where it is.
const MAX_OBJECTS: usize = 1024;
const UNKNOWN: usize = 0;

/// What a function does with its parameters. Each set has two members for each parameter: what it
/// points to, and anything beyond that. They are numbered as in [`pointee`].
#[derive(Clone, Default, PartialEq)]
pub(super) struct Summary {
    escapes: FixedBitSet,
    returned: FixedBitSet,
}

fn pointee(param: usize) -> usize {
    1 + 2 * param
}

struct Site {
    block: BlockId,
    index: usize,
    layout: Layout,
}

/// It returns the function's summary, and whether any object has moved to the frame.
pub(super) fn run(module: &mut Module, id: FunctionId, optimizer: &Optimizer) -> (Summary, bool) {
    let function = &module[id];
    let places = function
        .block_ids()
        .flat_map(|block| (0..function[block].insts.len()).map(move |index| (block, index)));
    let site = |(block, index): (BlockId, usize)| {
        Some(Site {
            block,
            index,
            layout: allocated(module, function, &function[block].insts[index])?,
        })
    };
    let mut sites: Vec<_> = places.filter_map(site).collect();
    sites.truncate(MAX_OBJECTS);

    let mut analysis = Analysis::new(module, id, optimizer, &sites);
    while analysis.pass() {}
    let movable = analysis.movable();
    let summary = analysis.summary;
    for &site in movable.iter().rev() {
        move_to_frame(module, id, &sites[site]);
    }
    (summary, !movable.is_empty())
}

/// The layout that an instruction allocates, if that is fixed and small enough for a frame.
fn allocated(module: &Module, function: &Function, inst: &Inst) -> Option<Layout> {
    let (element, len) = match (inst.op, &inst.operands[..]) {
        (Op::Closure, words) => {
            return Some(Layout::words(words.iter().map(|&word| function.type_of(word))));
        }
        (Op::New, &[Operand::Layout(layout)]) => (&module[layout], 1),
        (Op::Service(Service::NewArray), &[Operand::Layout(layout), Operand::Const(_, len)]) => {
            (&module[layout], len as usize)
        }
        _ => return None,
    };
    let fits = !inst.results.is_empty()
        && len <= MAX_OBJECT
        && element.size().saturating_mul(len) <= MAX_OBJECT;
    fits.then(|| element.array(len))?
}

fn move_to_frame(module: &mut Module, id: FunctionId, site: &Site) {
    let layout = module.layout(site.layout.clone());
    let function = &mut module[id];
    let inst = function[site.block].insts[site.index].clone();
    let slot = Operand::from(function.slot(function[inst.results[0]].name.clone(), layout));
    let step = |op, operands: &[Operand]| Inst {
        op,
        operands: operands.into(),
        results: Default::default(),
        ..inst
    };
    let words = inst.operands.iter().enumerate().filter(|_| inst.op == Op::Closure);
    let stores =
        words.map(|(index, &word)| step(Op::Store, &[slot, ((index * WORD) as i64).into(), word]));
    let address = Inst { results: inst.results.clone(), ..step(Op::Move, &[slot]) };
    let steps =
        [step(Op::Clear, &[layout.into(), slot])].into_iter().chain(stores).chain([address]);
    function[site.block].insts.splice(site.index..=site.index, steps);
}

struct Analysis<'a> {
    module: &'a Module,
    function: &'a Function,
    id: FunctionId,
    optimizer: &'a Optimizer,
    sites: &'a [Site],
    /// The objects are numbered: foreign ones, then slots, then sites.
    first_slot: usize,
    first_site: usize,
    targets: Vec<FixedBitSet>,
    contents: Vec<FixedBitSet>,
    escaped: FixedBitSet,
    /// It serves the function's calls of itself, and grows with the rest.
    summary: Summary,
    changed: bool,
}

fn joined(mut set: FixedBitSet, more: &FixedBitSet) -> FixedBitSet {
    set.union_with(more);
    set
}

fn grow(set: &mut FixedBitSet, more: &FixedBitSet, changed: &mut bool) {
    if !more.is_subset(set) {
        set.union_with(more);
        *changed = true;
    }
}

impl<'a> Analysis<'a> {
    fn new(
        module: &'a Module,
        id: FunctionId,
        optimizer: &'a Optimizer,
        sites: &'a [Site],
    ) -> Self {
        let function = &module[id];
        let first_slot = pointee(function.params);
        let first_site = first_slot + function.slots.len();
        let mut this = Self {
            targets: vec![FixedBitSet::new(); function.vars.len()],
            contents: vec![FixedBitSet::new(); first_site + sites.len()],
            escaped: FixedBitSet::new(),
            summary: Summary::default(),
            changed: false,
            module,
            function,
            id,
            optimizer,
            sites,
            first_slot,
            first_site,
        };
        this.contents[UNKNOWN] = only(UNKNOWN);
        for param in 0..function.params {
            let (near, far) = (pointee(param), pointee(param) + 1);
            (this.targets[param], this.contents[near], this.contents[far]) =
                (only(near), only(far), only(far));
        }
        this
    }

    fn targets(&self, operand: Operand) -> FixedBitSet {
        match operand {
            _ if self.function.type_of(operand) != Type::Ptr => FixedBitSet::new(),
            Operand::Var(var) => self.targets[var.index()].clone(),
            Operand::Slot(slot) => only(self.first_slot + slot.index()),
            Operand::NULL => FixedBitSet::new(),
            _ => only(UNKNOWN),
        }
    }

    fn all_targets(&self, operands: &[Operand]) -> FixedBitSet {
        operands
            .iter()
            .fold(FixedBitSet::new(), |all, &operand| joined(all, &self.targets(operand)))
    }

    /// What may be loaded from these objects. Other code may have put anything that escaped there.
    fn held_by(&self, objects: &FixedBitSet) -> FixedBitSet {
        objects.ones().fold(only(UNKNOWN), |all, object| joined(all, &self.contents[object]))
    }

    /// Everything that can be reached by one load or more.
    fn beyond(&self, objects: &FixedBitSet) -> FixedBitSet {
        let mut reached = self.held_by(objects);
        let mut pending: Vec<_> = reached.ones().collect();
        while let Some(object) = pending.pop() {
            pending.extend(self.contents[object].difference(&reached));
            reached.union_with(&self.contents[object]);
        }
        reached
    }

    fn escape(&mut self, objects: &FixedBitSet) {
        grow(&mut self.escaped, objects, &mut self.changed);
    }

    fn store(&mut self, into: Operand, values: &FixedBitSet) {
        for object in self.targets(into).ones() {
            match object < self.first_slot {
                true => self.escape(values),
                false => grow(&mut self.contents[object], values, &mut self.changed),
            }
        }
    }

    /// Goes over the function once, and says whether it learned anything.
    fn pass(&mut self) -> bool {
        let (function, mut sites) =
            (self.function, self.sites.iter().zip(self.first_site..).peekable());
        let mut returned = FixedBitSet::new();
        for block in function.block_ids() {
            for (index, inst) in function[block].insts.iter().enumerate() {
                let site = sites.next_if(|(site, _)| (site.block, site.index) == (block, index));
                self.inst(inst, site.map(|(_, object)| object));
            }
            if let Some(Exit::Return(results)) = &function[block].exit {
                returned.union_with(&self.all_targets(results));
            }
        }
        let foreign =
            |set: &FixedBitSet| set.ones().filter(|&object| object < self.first_slot).collect();
        let own = returned.ones().filter(|&object| object >= self.first_slot).collect();
        let summary = Summary { escapes: foreign(&self.escaped), returned: foreign(&returned) };
        self.changed |= std::mem::replace(&mut self.summary, summary) != self.summary;
        self.escape(&own);
        self.escape(&self.beyond(&self.escaped));
        std::mem::take(&mut self.changed)
    }

    fn inst(&mut self, inst: &Inst, site: Option<usize>) {
        let (function, operands) = (self.function, &inst.operands[..]);
        let gives_pointer = inst.results.iter().any(|&var| function[var].ty == Type::Ptr);
        let result = match (inst.op, site) {
            (_, Some(object)) => {
                let captures = self.all_targets(operands);
                grow(&mut self.contents[object], &captures, &mut self.changed);
                only(object)
            }
            (Op::Store | Op::AtomicSwap | Op::CompareSwap, _)
                if function.type_of(operands[operands.len() - 1]) == Type::Ptr =>
            {
                self.store(operands[0], &self.targets(operands[operands.len() - 1]));
                self.held_by(&self.targets(operands[0]))
            }
            (Op::Copy | Op::Service(Service::MoveBytes), _) => {
                let [to, from] = if inst.op == Op::Copy {
                    [operands[1], operands[2]]
                } else {
                    [operands[0], operands[1]]
                };
                return self.store(to, &self.held_by(&self.targets(from)));
            }
            (Op::Call, _) if let Some(result) = self.known_call(operands) => result,
            (Op::Call, _) if matches!(operands[0], Operand::Extern(id) if !self.module[id].keeps_pointers()) => {
                only(UNKNOWN)
            }
            (Op::Hide | Op::TryNewBytes, _) => only(UNKNOWN),
            (Op::Service(service), _) if !service.keeps_pointers() => only(UNKNOWN),
            (Op::Call | Op::Go | Op::Service(_) | Op::Closure | Op::New | Op::Bitcast, _) => {
                self.escape(&self.all_targets(operands));
                only(UNKNOWN)
            }
            _ if !gives_pointer => return,
            (Op::Load | Op::AtomicLoad, _) => self.held_by(&self.targets(operands[0])),
            _ => self.all_targets(operands),
        };
        for var in inst.results.iter().filter(|&&var| function[var].ty == Type::Ptr) {
            grow(&mut self.targets[var.index()], &result, &mut self.changed);
        }
    }

    /// Applies the callee's summary, if it has one, and gives what its results may point to.
    fn known_call(&mut self, operands: &[Operand]) -> Option<FixedBitSet> {
        let Operand::Function(callee) = operands[0] else { return None };
        let summary =
            if callee == self.id { &self.summary } else { &self.optimizer.known(callee)?.escapes };
        let in_caller = |set: &FixedBitSet| {
            set.ones().filter(|&object| object != UNKNOWN).fold(only(UNKNOWN), |all, object| {
                let near = self.targets(operands[object.div_ceil(2)]);
                &all | &if object % 2 == 1 { near } else { self.beyond(&near) }
            })
        };
        let (escapes, returned) = (in_caller(&summary.escapes), in_caller(&summary.returned));
        self.escape(&escapes);
        Some(returned)
    }

    /// The sites that do not escape, and whose last object nothing can reach when they run again.
    fn movable(&mut self) -> Vec<usize> {
        let mut movable: Vec<_> = (0..self.sites.len())
            .filter(|site| !self.escaped.contains(self.first_site + site))
            .collect();
        if movable.is_empty() {
            return movable;
        }
        let function = self.function;
        let liveness = Liveness::new(self.module, function, &Flow::new(function), &[]);
        let operand = |item: usize| match liveness.vars.get(item) {
            Some(&var) => Operand::from(var),
            None => liveness.slots[item - liveness.vars.len()].into(),
        };
        let (mut outlived, mut room) = (FixedBitSet::new(), MAX_MOVED);
        for &index in &movable {
            let (site, object) = (&self.sites[index], self.first_site + index);
            let insts = &function[site.block].insts;
            let stop =
                insts[..site.index].iter().filter(|inst| liveness.stop(inst).is_some()).count();
            let live = liveness.at_stops[site.block.index()][stop].ones().map(operand);
            let near = self.all_targets(
                &live.chain(insts[site.index].operands.iter().copied()).collect::<Vec<_>>(),
            );
            let is_reachable = near.contains(object) || self.beyond(&near).contains(object);
            match room.checked_sub(site.layout.size()) {
                Some(left) if !(is_reachable && is_in_loop(function, site.block)) => room = left,
                _ => outlived.grow_and_insert(object),
            }
        }
        // What stays in the heap must not point into this frame, nor into a caller's.
        self.escape(&outlived);
        while !outlived.is_clear() && self.pass() {}
        movable.retain(|site| !self.escaped.contains(self.first_site + site));
        movable
    }
}

fn only(object: usize) -> FixedBitSet {
    [object].into_iter().collect()
}
