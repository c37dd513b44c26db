//! The IR: functions of basic blocks over typed, mutable variables.
//!
//! Variables start as zero and have no address. What needs one lives in a *slot* of the frame, a
//! global or the heap, and is described by a [`Layout`]. Small aggregates travel as several
//! variables, and large ones by address.

mod builder;
mod descriptors;
mod layout;
mod op;

use std::sync::Arc;

pub use builder::{Builder, Operands};
pub use descriptors::KeyPart;
pub(crate) use gort_runtime::abi::Inlined;
use gort_runtime::abi::Type;
use gort_runtime::{Extern, Value};
pub use layout::Layout;
pub(crate) use layout::WORD;
pub use op::Op;
use smallvec::SmallVec;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $(in $owner:ident.$list:ident: $item:ty)?;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// Its place in its list.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        $(
            impl std::ops::Index<$name> for $owner {
                type Output = $item;
                fn index(&self, id: $name) -> &$item {
                    &self.$list[id.index()]
                }
            }

            impl std::ops::IndexMut<$name> for $owner {
                fn index_mut(&mut self, id: $name) -> &mut $item {
                    &mut self.$list[id.index()]
                }
            }
        )?
    )*};
}

ids! {
    /// A function of a module.
    FunctionId in Module.functions: Function;
    /// A layout of a module.
    LayoutId in Module.layouts: Layout;
    /// A global of a module.
    GlobalId in Module.globals: Object;
    /// A piece of a module's read-only data.
    DataId in Module.data: Data;
    /// A Rust function that a module calls.
    ExternId in Module.externs: Extern;
    /// A variable of a function.
    Var in Function.vars: Variable;
    /// A slot of a function.
    SlotId in Function.slots: Object;
    /// A block of a function.
    BlockId in Function.blocks: Block;
}

/// A whole program. Its `Display` is the text form.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Its functions.
    pub functions: Vec<Function>,
    /// Its layouts.
    pub layouts: Vec<Layout>,
    /// What each instance has a zeroed copy of.
    pub globals: Vec<Object>,
    /// What all instances share, and none may write.
    pub data: Vec<Data>,
    /// The Rust functions that it calls.
    pub externs: Vec<Extern>,
    /// The type word that `recover` gives for a fault of the runtime's. Without it, that is null.
    pub fault_type: Option<DataId>,
    /// Compile every call and allocation as it is written: no inlining, and no escape analysis.
    pub unoptimized: bool,
    /// Compile for a runtime with a [seed](gort_runtime::Config::seed): poll wherever a switch of
    /// goroutines could matter, and put the data at the same address in every process.
    pub for_seeded_runs: bool,
    /// The source files that are not the user's own, which reports look through.
    pub library_files: std::collections::HashSet<std::sync::Arc<str>>,
    interned: foldhash::HashMap<Layout, LayoutId>,
}

/// A named piece of memory: a slot or a global.
#[derive(Clone, Debug)]
pub struct Object {
    /// Its name.
    pub name: String,
    /// Its layout.
    pub layout: LayoutId,
}

/// Read-only bytes, aligned to a word.
#[derive(Clone, Debug, Default)]
pub struct Data {
    /// Its name.
    pub name: String,
    /// Its contents.
    pub bytes: Vec<u8>,
    /// Offsets at which to put the word of a function, a layout or other data.
    pub links: Vec<(usize, Operand)>,
}

/// A function. Its parameters are its first variables, and it starts at its first block.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// Its name.
    pub name: String,
    /// The source file that tracebacks name.
    pub file: Arc<str>,
    /// The source line at which it starts.
    pub line: u32,
    /// How many parameters it has.
    pub params: usize,
    /// The types of its results.
    pub results: Vec<Type>,
    /// Its variables.
    pub vars: Vec<Variable>,
    /// Its slots. Their pointers start as null, and the rest is unspecified until it is written.
    pub slots: Vec<Object>,
    /// Its blocks.
    pub blocks: Vec<Block>,
    /// Where it goes on after a deferred call has recovered. Without this, it returns zeros.
    pub recovered: Option<BlockId>,
    /// The host may call it. Its results must be numbers, and its parameters numbers or channels.
    pub export: bool,
    /// The parameters that are channels, each with the pointer-free layout of its values.
    pub channels: Vec<(Var, LayoutId)>,
    /// Its frame map is withheld, as if it were foreign code.
    pub opaque: bool,
    /// It only forwards a call, so tracebacks and `recover` look through it.
    pub wrapper: bool,
    /// It is never inlined.
    pub noinline: bool,
    pub(crate) inlined: Vec<Inlined>,
}

/// A variable's type, and its name, which may be empty.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name.
    pub name: Box<str>,
    /// Its type.
    pub ty: Type,
}

/// Instructions that run in order.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Its name, which may be empty.
    pub name: Box<str>,
    /// Its instructions.
    pub insts: Vec<Inst>,
    /// What follows them. It is `None` only while the block is being built.
    pub exit: Option<Exit>,
    /// The landing pad: where to go if one of the instructions panics.
    pub unwind: Option<BlockId>,
    /// It is rarely run.
    pub cold: bool,
}

/// An operation, with its operands and the variables that it assigns.
#[derive(Clone, Debug, PartialEq)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// Its source line.
    pub line: u32,
    /// The inlined call that it belongs to, counting from 1.
    pub(crate) inlined: u16,
    /// What it reads.
    pub operands: SmallVec<[Operand; 3]>,
    /// What it assigns, unless it panics.
    pub results: SmallVec<[Var; 4]>,
}

/// The end of a block.
#[derive(Clone, Debug, PartialEq)]
pub enum Exit {
    /// Goes to the block.
    Jump(BlockId),
    /// Goes to the first block if the integer is not zero, and otherwise to the second.
    Branch(Operand, [BlockId; 2]),
    /// Goes to the block at that index, or to the last if the integer is out of range.
    Switch(Operand, Vec<BlockId>),
    /// Runs any deferred calls, and returns these.
    Return(Vec<Operand>),
    /// Is never reached.
    Unreachable,
}

/// What an instruction reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A variable's value.
    Var(Var),
    /// A constant: its type, and its bits with zeros above them.
    Const(Type, u64),
    /// The address of a slot, as a `ptr`.
    Slot(SlotId),
    /// The address of a global, as a `ptr`.
    Global(GlobalId),
    /// The address of data, as a `ptr`.
    Data(DataId),
    /// The address of a function's code, as an `i64`.
    Function(FunctionId),
    /// The number by which the runtime knows a layout, as an `i64`.
    Layout(LayoutId),
    /// A Rust function, which can only be called.
    Extern(ExternId),
}

impl Operand {
    /// The null pointer.
    pub const NULL: Self = Self::Const(Type::Ptr, 0);

    /// The constant of type `ty` that has the low bits of `bits`.
    pub fn constant(ty: Type, bits: u64) -> Self {
        Self::Const(ty, bits & u64::MAX >> (64 - 8 * ty.size()))
    }

    /// The type of anything but a variable.
    pub(crate) fn constant_type(self) -> Type {
        match self {
            Self::Const(ty, _) => ty,
            Self::Slot(_) | Self::Global(_) | Self::Data(_) => Type::Ptr,
            _ => Type::I64,
        }
    }
}

impl PartialEq<Operand> for Var {
    fn eq(&self, operand: &Operand) -> bool {
        *operand == Operand::Var(*self)
    }
}

impl Inst {
    /// The function that it calls directly.
    pub(crate) fn callee(&self) -> Option<FunctionId> {
        match (self.op, self.operands.first()) {
            (Op::Call, Some(&Operand::Function(callee))) => Some(callee),
            _ => None,
        }
    }
}

impl Data {
    /// Its function, if it is a closure.
    pub(crate) fn code(&self) -> Option<FunctionId> {
        self.links.iter().find_map(|&link| match link {
            (0, Operand::Function(code)) => Some(code),
            _ => None,
        })
    }
}

macro_rules! operands_from {
    ($($from:ty => $make:expr),* $(,)?) => {$(
        impl From<$from> for Operand {
            fn from(value: $from) -> Self {
                $make(value)
            }
        }
    )*};
}

operands_from! {
    Var => Self::Var,
    SlotId => Self::Slot,
    GlobalId => Self::Global,
    DataId => Self::Data,
    FunctionId => Self::Function,
    LayoutId => Self::Layout,
    ExternId => Self::Extern,
    i64 => |number| Value::I64(number).into(),
    f64 => |number| Value::F64(number).into(),
    Value => |value: Value| Self::constant(value.ty(), value.to_bits()),
}

fn push<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    u32::try_from(list.len() - 1).expect("a list of the IR has fewer than 2^32 items")
}

impl Module {
    /// The id of `layout`. Equal layouts get the same one.
    pub fn layout(&mut self, layout: Layout) -> LayoutId {
        let add = |layout: &Layout| LayoutId(push(&mut self.layouts, layout.clone()));
        *self.interned.entry(layout).or_insert_with_key(add)
    }

    /// Adds a global.
    pub fn global(&mut self, name: impl Into<String>, layout: LayoutId) -> GlobalId {
        GlobalId(push(&mut self.globals, Object { name: name.into(), layout }))
    }

    /// Adds read-only data.
    pub fn constant(&mut self, name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> DataId {
        DataId(push(&mut self.data, Data { name: name.into(), bytes: bytes.into(), links: vec![] }))
    }

    /// Adds a Rust function.
    pub fn import(&mut self, function: Extern) -> ExternId {
        ExternId(push(&mut self.externs, function))
    }

    /// Adds a function with an empty first block, for [`Module::define`] to fill.
    pub fn declare(
        &mut self,
        name: impl Into<String>,
        params: &[Type],
        results: &[Type],
    ) -> FunctionId {
        let mut function = Function { name: name.into(), ..Function::default() };
        (function.params, function.results) = (params.len(), results.into());
        params.iter().for_each(|&ty| _ = function.var("", ty));
        function.blocks.push(Block::default());
        FunctionId(push(&mut self.functions, function))
    }
}

impl Function {
    /// Adds a variable.
    pub fn var(&mut self, name: &str, ty: Type) -> Var {
        Var(push(&mut self.vars, Variable { name: name.into(), ty }))
    }

    /// Adds a slot.
    pub fn slot(&mut self, name: impl Into<String>, layout: LayoutId) -> SlotId {
        SlotId(push(&mut self.slots, Object { name: name.into(), layout }))
    }

    /// The type of an operand of this function.
    pub fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Var(var) => self[var].ty,
            _ => operand.constant_type(),
        }
    }

    pub(crate) fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    pub(crate) fn calls(&self, callee: FunctionId) -> bool {
        self.insts().any(|inst| inst.callee() == Some(callee))
    }

    /// The number of its instructions.
    pub(crate) fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.insts.len()).sum()
    }

    /// Renumbers the variables so that `params`, which are in rising order, come first.
    pub(crate) fn set_params(&mut self, params: &[Var]) {
        let mut order: Vec<_> = (0..self.vars.len() as u32).map(Var).collect();
        order.sort_by_key(|var| params.binary_search(var).is_err());
        self.keep_vars(&order);
        self.params = params.len();
    }

    /// Renumbers the variables by their places in `order`, which has all that are mentioned.
    pub(crate) fn keep_vars(&mut self, order: &[Var]) {
        let mut renamed = vec![Var(0); self.vars.len()];
        order.iter().enumerate().for_each(|(new, old)| renamed[old.index()] = Var(new as u32));
        self.vars = order.iter().map(|&old| self[old].clone()).collect();
        for block in &mut self.blocks {
            let results = block.insts.iter_mut().flat_map(|inst| &mut inst.results);
            results.for_each(|var| *var = renamed[var.index()]);
            for operand in block.operands_mut() {
                if let Operand::Var(var) = operand {
                    *var = renamed[var.index()];
                }
            }
        }
    }

    /// The types of its parameters.
    pub fn param_types(&self) -> Vec<Type> {
        self.vars.iter().take(self.params).map(|var| var.ty).collect()
    }

    /// The ids of its blocks.
    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }
}

impl Block {
    /// Where its exit may go.
    pub fn targets(&self) -> &[BlockId] {
        match &self.exit {
            Some(Exit::Jump(target)) => std::slice::from_ref(target),
            Some(Exit::Branch(_, targets)) => targets,
            Some(Exit::Switch(_, targets)) => targets,
            _ => &[],
        }
    }

    pub(crate) fn targets_mut(&mut self) -> &mut [BlockId] {
        match &mut self.exit {
            Some(Exit::Jump(target)) => std::slice::from_mut(target),
            Some(Exit::Branch(_, targets)) => targets,
            Some(Exit::Switch(_, targets)) => targets,
            _ => &mut [],
        }
    }

    /// What its exit reads.
    pub fn exit_operands(&self) -> &[Operand] {
        match &self.exit {
            Some(Exit::Branch(operand, _) | Exit::Switch(operand, _)) => {
                std::slice::from_ref(operand)
            }
            Some(Exit::Return(operands)) => operands,
            _ => &[],
        }
    }

    /// What its instructions and its exit read.
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        self.insts.iter().flat_map(|inst| &inst.operands).chain(self.exit_operands()).copied()
    }

    pub(crate) fn exit_operands_mut(&mut self) -> &mut [Operand] {
        Exit::operands_mut(&mut self.exit)
    }

    pub(crate) fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        let of_insts = self.insts.iter_mut().flat_map(|inst| &mut inst.operands);
        of_insts.chain(Exit::operands_mut(&mut self.exit))
    }
}

impl Exit {
    fn operands_mut(exit: &mut Option<Self>) -> &mut [Operand] {
        match exit {
            Some(Exit::Branch(operand, _) | Exit::Switch(operand, _)) => {
                std::slice::from_mut(operand)
            }
            Some(Exit::Return(operands)) => operands,
            _ => &mut [],
        }
    }
}
