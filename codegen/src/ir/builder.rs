//! Writing a function from Rust.

use std::sync::Arc;

use gort_runtime::abi::Inlined;

use smallvec::SmallVec;

use super::{
    Block, BlockId, Exit, Function, FunctionId, Inst, Module, Op, Operand, Type, Var, push,
};

/// Appends instructions to one function of a module. It checks nothing: [`Module::verify`] does.
///
/// ```
/// use gort_codegen::{Module, Op, Type};
///
/// let mut module = Module::default();
/// let square = module.declare("square", &[Type::I64], &[Type::I64]);
/// let mut body = module.define(square);
/// let x = body.param(0);
/// let product = body.value(Op::Mul, (x, x));
/// body.ret((product,));
/// assert!(module.verify().is_ok());
/// ```
pub struct Builder<'module> {
    /// The module, for adding what the function needs.
    pub module: &'module mut Module,
    /// The block that instructions go to.
    pub block: BlockId,
    /// The source line that they get.
    pub line: u32,
    pub(crate) inlined: u16,
    id: FunctionId,
}

/// A list of operands: a tuple of things that convert to them, or a collection.
pub trait Operands {
    /// The list.
    fn list(self) -> SmallVec<[Operand; 3]>;
}

impl<T: Into<Operand> + Copy> Operands for &[T] {
    fn list(self) -> SmallVec<[Operand; 3]> {
        self.iter().map(|&operand| operand.into()).collect()
    }
}

impl<T: Into<Operand> + Copy> Operands for Vec<T> {
    fn list(self) -> SmallVec<[Operand; 3]> {
        self.as_slice().list()
    }
}

macro_rules! tuples {
    ($(($($T:ident $index:tt),*))*) => {$(
        impl<$($T: Into<Operand>),*> Operands for ($($T,)*) {
            fn list(self) -> SmallVec<[Operand; 3]> {
                smallvec::smallvec![$(self.$index.into()),*]
            }
        }
    )*};
}

tuples!(() (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4));

impl Module {
    /// A builder at the first block of a function.
    pub fn define(&mut self, id: FunctionId) -> Builder<'_> {
        Builder { line: self[id].line, inlined: 0, module: self, block: BlockId(0), id }
    }
}

impl Builder<'_> {
    /// The function, for its attributes, variables and slots.
    pub fn function(&mut self) -> &mut Function {
        &mut self.module[self.id]
    }

    /// Names the source file of the next instructions, which need not be the function's own.
    pub fn set_file(&mut self, file: &Arc<str>) {
        let function = &mut self.module[self.id];
        if *file == function.file {
            self.inlined = 0;
            return;
        }
        let known = function.inlined.iter().position(|stretch| stretch.file == *file);
        let index = known.unwrap_or_else(|| {
            let (name, is_wrapper) = (function.name.as_str().into(), function.wrapper);
            let stretch = Inlined { name, file: file.clone(), is_wrapper, line: None, parent: 0 };
            push(&mut function.inlined, stretch) as usize
        });
        self.inlined = u16::try_from(index + 1).unwrap_or(0);
    }

    /// The type of an operand.
    pub fn type_of(&self, operand: impl Into<Operand>) -> Type {
        self.module[self.id].type_of(operand.into())
    }

    /// A parameter.
    pub fn param(&self, index: usize) -> Var {
        Var(index as u32)
    }

    /// A new variable with no name.
    pub fn var(&mut self, ty: Type) -> Var {
        self.function().var("", ty)
    }

    /// A new block, with the landing pad and the coldness of the current one.
    pub fn new_block(&mut self) -> BlockId {
        let Block { unwind, cold, .. } = self.module[self.id][self.block];
        BlockId(push(&mut self.function().blocks, Block { unwind, cold, ..Block::default() }))
    }

    /// The block that instructions go to.
    pub fn current(&mut self) -> &mut Block {
        &mut self.module[self.id][self.block]
    }

    /// Appends an instruction that assigns `results`.
    pub fn assign(&mut self, results: &[Var], op: impl Into<Op>, operands: impl Operands) {
        let inst = Inst {
            op: op.into(),
            line: self.line,
            inlined: self.inlined,
            operands: operands.list(),
            results: results.into(),
        };
        self.current().insts.push(inst);
    }

    /// Appends an instruction that has no result.
    pub fn effect(&mut self, op: impl Into<Op>, operands: impl Operands) {
        self.assign(&[], op, operands);
    }

    /// Appends an instruction whose result is a new variable of type `ty`.
    pub fn typed(&mut self, ty: Type, op: impl Into<Op>, operands: impl Operands) -> Var {
        let result = self.var(ty);
        self.assign(&[result], op, operands);
        result
    }

    /// As [`typed`](Self::typed), where the operation and its operands decide the type. Loads,
    /// conversions and indirect calls need it to be given.
    pub fn value(&mut self, op: impl Into<Op>, operands: impl Operands) -> Var {
        let (op, operands) = (op.into(), operands.list());
        let type_at = |index: usize| operands.get(index).map(|&operand| self.type_of(operand));
        let ty = match (op, operands.first()) {
            _ if op.is_comparison() => Some(Type::I8),
            (Op::PoolSeat, _) => Some(Type::I8),
            (Op::New | Op::TryNewBytes | Op::Closure, _) => Some(Type::Ptr),
            (Op::Service(service), _) => service.results().first().copied(),
            (Op::Call, Some(&Operand::Function(callee))) => {
                self.module[callee].results.first().copied()
            }
            (Op::Call, Some(&Operand::Extern(callee))) => {
                self.module[callee].results().first().copied()
            }
            (
                Op::Choose
                | Op::AtomicSwap
                | Op::AtomicAdd
                | Op::AtomicAnd
                | Op::AtomicOr
                | Op::CompareSwap,
                _,
            ) => type_at(1),
            _ => type_at(0),
        };
        self.typed(ty.unwrap_or(Type::I64), op, &operands[..])
    }

    /// Assigns a value to a variable.
    pub fn set(&mut self, var: Var, value: impl Into<Operand>) {
        self.assign(&[var], Op::Move, (value,));
    }

    /// Appends a call that has results of these types.
    pub fn call(
        &mut self,
        callee: impl Into<Operand>,
        arguments: impl Operands,
        results: &[Type],
    ) -> Vec<Var> {
        let results: Vec<_> = results.iter().map(|&ty| self.var(ty)).collect();
        let mut operands = arguments.list();
        operands.insert(0, callee.into());
        self.assign(&results, Op::Call, &operands[..]);
        results
    }

    /// Ends the current block.
    pub fn exit(&mut self, exit: Exit) {
        self.current().exit = Some(exit);
    }

    /// Ends the current block with a jump.
    pub fn jump(&mut self, target: BlockId) {
        self.exit(Exit::Jump(target));
    }

    /// Ends the current block with a jump to `target`, and goes on there.
    pub fn fall_into(&mut self, target: BlockId) {
        self.jump(target);
        self.block = target;
    }

    /// Ends the current block with a branch.
    pub fn branch(&mut self, condition: impl Into<Operand>, then: BlockId, otherwise: BlockId) {
        self.exit(Exit::Branch(condition.into(), [then, otherwise]));
    }

    /// Ends the current block with a return.
    pub fn ret(&mut self, results: impl Operands) {
        self.exit(Exit::Return(results.list().into_vec()));
    }

    /// Builds `if condition { body }`, and goes on after it. The body may end its last block itself.
    pub fn when(&mut self, condition: impl Into<Operand>, body: impl FnOnce(&mut Self)) {
        let (then, after) = (self.new_block(), self.new_block());
        self.branch(condition, then, after);
        self.block = then;
        body(self);
        self.current().exit.get_or_insert(Exit::Jump(after));
        self.block = after;
    }

    /// Builds `while condition { body }`, and goes on after it.
    pub fn repeat(
        &mut self,
        condition: impl FnOnce(&mut Self) -> Var,
        body: impl FnOnce(&mut Self),
    ) {
        let head = self.new_block();
        self.fall_into(head);
        let condition = condition(self);
        self.when(condition, |builder| {
            body(builder);
            builder.current().exit.get_or_insert(Exit::Jump(head));
        });
    }
}
