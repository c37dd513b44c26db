//! Guessing where an indirect call goes, if the program has few functions that it could reach.
//!
//! Each guess is tested, so a wrong one costs time and nothing else. The call is then direct, and
//! may be inlined.

use foldhash::HashMap;

use crate::flow::Flow;
use crate::reach::Reached;
use crate::{Block, BlockId, Exit, Function, FunctionId, Inst, Module, Op, Operand, Type};

const MAX_METHODS: usize = 4;
/// Closures are told apart only by their machine signatures, so more would often be wrong.
const MAX_CLOSURES: usize = 2;

/// The functions whose code is at each offset of some data or closure.
pub(super) struct Candidates(HashMap<u64, Vec<FunctionId>>);

impl Candidates {
    pub fn new(module: &Module, reached: &Reached) -> Self {
        let insts = reached.functions.iter().flat_map(|&id| module[id].insts());
        let (closures, links) =
            (insts.filter(|inst| inst.op == Op::Closure), reached.links(module));
        let mut by_offset = HashMap::<_, Vec<_>>::default();
        for link in links.chain(closures.map(|closure| (0, closure.operands[0]))) {
            if let (offset, Operand::Function(id)) = link {
                by_offset.entry(offset as u64).or_default().push(id);
            }
        }
        for candidates in by_offset.values_mut() {
            candidates.sort_unstable();
            candidates.dedup();
        }
        Self(by_offset)
    }

    /// The guesses for the instruction at `index`.
    fn of(
        &self,
        module: &Module,
        function: &Function,
        block: &Block,
        index: usize,
    ) -> Option<Vec<FunctionId>> {
        let call = &block.insts[index];
        let (Op::Call, Some(&Operand::Var(callee))) = (call.op, call.operands.first()) else {
            return None;
        };
        let (offset, arguments, most) = if function[callee].ty == Type::Ptr {
            (0, &call.operands[..], MAX_CLOSURES)
        } else {
            let load = block.insts[..index].iter().rfind(|inst| inst.results.contains(&callee))?;
            let (Op::Load, Some(&Operand::Const(_, offset))) = (load.op, load.operands.get(1))
            else {
                return None;
            };
            (offset, &call.operands[1..], MAX_METHODS)
        };
        let fits = |id: &&FunctionId| {
            let Function { vars, params, results, .. } = &module[**id];
            vars[..*params]
                .iter()
                .map(|var| var.ty)
                .eq(arguments.iter().map(|&it| function.type_of(it)))
                && results.iter().copied().eq(call.results.iter().map(|&var| function[var].ty))
        };
        let guesses: Vec<_> =
            self.0.get(&offset)?.iter().filter(fits).take(most + 1).copied().collect();
        (1..=most).contains(&guesses.len()).then_some(guesses)
    }

    /// Guesses for the calls in a function's loops, and says whether there were any.
    pub fn guess(&self, module: &mut Module, id: FunctionId) -> bool {
        let function = &module[id];
        let is_indirect =
            |inst: &Inst| inst.op == Op::Call && matches!(inst.operands[0], Operand::Var(_));
        if function.opaque || !function.insts().any(is_indirect) {
            return false;
        }
        let hot = Flow::new(function)
            .in_loops()
            .into_ones()
            .filter(|&block| !function.blocks[block].cold);
        let places = hot.flat_map(|block| {
            (0..function.blocks[block].insts.len()).map(move |index| (block, index))
        });
        let guess = |(block, index)| {
            Some((block, index, self.of(module, function, &function.blocks[block], index)?))
        };
        let guesses: Vec<(usize, usize, _)> = places.filter_map(guess).collect();
        for (block, index, callees) in guesses.iter().rev() {
            test_each(&mut module[id], BlockId(*block as u32), *index, callees);
        }
        !guesses.is_empty()
    }
}

fn test_each(function: &mut Function, mut id: BlockId, index: usize, callees: &[FunctionId]) {
    let (rest, exit, unwind) =
        (function[id].insts.split_off(index + 1), function[id].exit.take(), function[id].unwind);
    let call = function[id].insts.pop().expect("the call is at that index");
    let add_block = |function: &mut Function, insts, exit| {
        function.blocks.push(Block { insts, exit, unwind, ..Block::default() });
        BlockId(function.blocks.len() as u32 - 1)
    };
    let step = |op, operands: &[Operand], results: &[_]| Inst {
        op,
        operands: operands.into(),
        results: results.into(),
        ..call
    };
    let after = Some(Exit::Jump(add_block(function, rest, exit)));

    let (mut code, mut arguments) = (call.operands[0], &call.operands[1..]);
    if function.type_of(code) == Type::Ptr {
        let (closure, loaded) = (code, function.var("", Type::I64));
        function[id].insts.extend([
            step(Op::CheckNil, &[closure], &[]),
            step(Op::Load, &[closure, 0.into()], &[loaded]),
        ]);
        (code, arguments) = (loaded.into(), &call.operands);
    }
    for &callee in callees {
        let is_it = function.var("", Type::I8);
        function[id].insts.push(step(Op::Eq, &[code, callee.into()], &[is_it]));
        let direct = step(Op::Call, &[&[callee.into()], arguments].concat(), &call.results);
        let targets = [
            add_block(function, vec![direct], after.clone()),
            add_block(function, Vec::new(), None),
        ];
        function[id].exit = Some(Exit::Branch(is_it.into(), targets));
        id = targets[1];
    }
    function[id] =
        Block { insts: vec![call.clone()], exit: after, unwind, cold: true, ..Block::default() };
}
