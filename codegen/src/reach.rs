//! Finding what a program can reach.

use fixedbitset::FixedBitSet;

use crate::{FunctionId, Module, Operand};

pub(crate) struct Reached {
    pub functions: Vec<FunctionId>,
    pub data: FixedBitSet,
}

impl Reached {
    /// The offset and the target of each link in the data.
    pub fn links(&self, module: &Module) -> impl Iterator<Item = (usize, Operand)> {
        self.data.ones().flat_map(|index| module.data[index].links.iter().copied())
    }
}

/// Visits the functions that `roots` lead to, each before it sees what that names.
pub(crate) fn explore(
    module: &mut Module,
    roots: &[Operand],
    mut visit: impl FnMut(&mut Module, FunctionId),
) -> Reached {
    let mut reached =
        Reached { functions: Vec::new(), data: FixedBitSet::with_capacity(module.data.len()) };
    let (mut seen, mut pending) = (FixedBitSet::new(), roots.to_vec());
    while let Some(symbol) = pending.pop() {
        match symbol {
            Operand::Function(id) if !seen.contains(id.index()) => {
                seen.grow_and_insert(id.index());
                reached.functions.push(id);
                visit(module, id);
                let operands = module[id].blocks.iter().flat_map(|block| block.operands());
                pending.extend(
                    operands.filter(|it| matches!(it, Operand::Function(_) | Operand::Data(_))),
                );
            }
            Operand::Data(id) if !reached.data.put(id.index()) => {
                pending.extend(module[id].links.iter().map(|&(_, target)| target));
            }
            _ => {}
        }
    }
    reached
}
