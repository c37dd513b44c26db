//! Copies of functions for the closures and method tables that they are given.
//!
//! A function that calls through a parameter, again and again, is *steered* by it. Where the argument
//! is known, the call goes to a copy in which it is known too, and so can be called directly.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use super::Known;
use crate::flow::Flow;
use crate::{DataId, Function, FunctionId, Inst, Module, Op, Operand, Var};

/// The instructions of the largest function that is copied.
const MAX_SIZE: usize = 1500;
/// All copies together may have this many instructions, and a quarter of those of the module.
const ALLOWANCE: usize = 10_000;

type AllKnown = HashMap<FunctionId, Option<Known>>;

/// The parameters that a function calls through.
#[derive(Default)]
pub(super) struct Steering {
    ever: FixedBitSet,
    repeatedly: FixedBitSet,
}

/// The only assignment of each variable that has one. A parameter that is assigned has two.
fn assignments(function: &Function) -> HashMap<Var, Option<&Inst>> {
    let mut found = HashMap::default();
    for inst in function.blocks.iter().flat_map(|block| &block.insts) {
        for &var in &inst.results {
            found
                .entry(var)
                .and_modify(|only| *only = None)
                .or_insert(Some(inst).filter(|_| var.index() >= function.params));
        }
    }
    found
}

fn steering(known: &AllKnown, callee: FunctionId) -> Option<&Steering> {
    Some(&known.get(&callee)?.as_ref()?.steering).filter(|steering| !steering.ever.is_clear())
}

/// The calls that are not rare, each with whether it is in a loop.
fn hot_calls(function: &Function) -> impl Iterator<Item = (usize, usize, &Inst, bool)> {
    let in_loop = Flow::new(function).in_loops();
    let hot = function.blocks.iter().enumerate().filter(|(_, block)| !block.cold);
    hot.flat_map(move |(id, block)| {
        let repeats = in_loop[id];
        let calls = block.insts.iter().enumerate().filter(|(_, inst)| inst.op == Op::Call);
        calls.map(move |(index, inst)| (id, index, inst, repeats))
    })
}

fn is_indirect(inst: &Inst) -> bool {
    inst.op == Op::Call && matches!(inst.operands[0], Operand::Var(_))
}

fn calls_steered(inst: &Inst, known: &AllKnown) -> bool {
    inst.callee().is_some_and(|callee| steering(known, callee).is_some())
}

impl Steering {
    pub fn of(function: &Function, id: FunctionId, known: &AllKnown) -> Self {
        let mut this = Self::default();
        if function.opaque
            || !function.insts().any(|inst| is_indirect(inst) || calls_steered(inst, known))
        {
            return this;
        }
        let assignments = assignments(function);
        let recurs = function.calls(id);
        let mut note = |operand: Operand, repeats: bool| {
            if let Operand::Var(var) = operand
                && var.index() < function.params
                && !assignments.contains_key(&var)
            {
                this.ever.grow_and_insert(var.index());
                this.repeatedly.extend((repeats || recurs).then_some(var.index()));
            }
        };
        for (_, _, call, repeats) in hot_calls(function) {
            match call.operands[0] {
                Operand::Var(code) => match assignments.get(&code) {
                    Some(Some(load)) if load.op == Op::Load => note(load.operands[0], repeats),
                    _ => note(code.into(), repeats),
                },
                Operand::Function(callee) if let Some(steering) = steering(known, callee) => {
                    for param in steering.ever.ones() {
                        note(
                            call.operands[1 + param],
                            repeats || steering.repeatedly.contains(param),
                        );
                    }
                }
                _ => {}
            }
        }
        this
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Argument {
    Data(DataId),
    Closure(FunctionId),
}

type Arguments = Vec<(Var, Argument)>;

pub(super) struct Specializer {
    copies: HashMap<(FunctionId, Arguments), FunctionId>,
    closures: HashMap<FunctionId, Vec<(Var, FunctionId)>>,
    allowance: usize,
}

impl Specializer {
    pub fn new(module: &Module) -> Self {
        let size: usize = module.functions.iter().map(Function::size).sum();
        Self {
            copies: HashMap::default(),
            closures: HashMap::default(),
            allowance: ALLOWANCE + size / 4,
        }
    }

    /// The parameters of a copy that are closures of known functions.
    pub fn closures_of(&self, id: FunctionId) -> &[(Var, FunctionId)] {
        self.closures.get(&id).map_or(&[], Vec::as_slice)
    }

    /// Sends a function's calls to copies, and says whether there were any.
    pub fn redirect(&mut self, module: &mut Module, id: FunctionId, known: &AllKnown) -> bool {
        let function = &module[id];
        if !function.insts().any(|inst| calls_steered(inst, known)) {
            return false;
        }
        let assignments = assignments(function);
        let argument =
            |operand| match operand {
                Operand::Data(data) => Some(Argument::Data(data)),
                Operand::Var(var) => match assignments.get(&var) {
                    Some(only) => only.filter(|inst| inst.op == Op::Closure).and_then(|inst| {
                        match inst.operands[0] {
                            Operand::Function(code) => Some(Argument::Closure(code)),
                            _ => None,
                        }
                    }),
                    None => self
                        .closures_of(id)
                        .iter()
                        .find(|it| it.0 == var)
                        .map(|it| Argument::Closure(it.1)),
                },
                _ => None,
            };
        let offer = |(block, index, call, repeats): (usize, usize, &Inst, bool)| {
            let steering = steering(known, call.callee()?)?;
            let params = if repeats { &steering.ever } else { &steering.repeatedly };
            let given = params
                .ones()
                .filter_map(|param| Some((Var(param as u32), argument(call.operands[1 + param])?)));
            Some((block, index, call.callee()?, Arguments::from_iter(given)))
                .filter(|it| !it.3.is_empty())
        };
        let mut redirected = false;
        for (block, index, callee, arguments) in
            Vec::from_iter(hot_calls(function).filter_map(offer))
        {
            if let Some(copy) = self.copy(module, callee, arguments) {
                module[id].blocks[block].insts[index].operands[0] = copy.into();
                redirected = true;
            }
        }
        redirected
    }

    fn copy(
        &mut self,
        module: &mut Module,
        original: FunctionId,
        arguments: Arguments,
    ) -> Option<FunctionId> {
        let key = (original, arguments);
        if let Some(&copy) = self.copies.get(&key) {
            return Some(copy);
        }
        let size = Some(module[original].size()).filter(|&size| size <= MAX_SIZE)?;
        self.allowance = self.allowance.checked_sub(size)?;
        let (id, mut copy) = (FunctionId(module.functions.len() as u32), module[original].clone());
        let mut closures = self.closures_of(original).to_vec();
        for &(param, argument) in &key.1 {
            match argument {
                Argument::Closure(code) => closures.push((param, code)),
                Argument::Data(data) => {
                    let operands = copy.blocks.iter_mut().flat_map(|block| block.operands_mut());
                    operands
                        .filter(|operand| param == **operand)
                        .for_each(|operand| *operand = data.into());
                }
            }
        }
        copy.export = false;
        module.functions.push(copy);
        self.closures.insert(id, closures);
        self.copies.insert(key, id);
        Some(id)
    }
}
