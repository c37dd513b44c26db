//! From checked Go to gort's IR.
//!
//! Only what `main` can reach is lowered, and each generic function once for each list of type
//! arguments. Whatever has an address is made with `new`; the IR's optimiser moves it to the frame if
//! it can. What takes more than a few instructions is a call to `runtime/compiler_*.go`.
//!
//! | Go value | In the IR |
//! |---|---|
//! | number, bool, pointer, map, channel, function | one variable; a complex number has two |
//! | string, slice | `(data, len)`, `(data, len, cap)` |
//! | interface | `(type descriptor, data)`. Methods are found in the descriptor, so there are no itabs |
//! | struct of up to eight such parts | its parts |
//! | array, larger struct | the address of memory. A callee gets its own copy, and a result is written to a place that the caller passes last |

mod append;
mod assign;
mod builtins;
mod calls;
mod cases;
mod convert;
mod descriptors;
mod exports;
mod exprs;
mod functions;
mod literals;
mod maps;
mod names;
mod operators;
mod order;
mod places;
mod print;
mod ranges;
mod reflection;
mod select;
mod shapes;
mod slices;
mod start;
mod stmts;
mod strings;
mod switches;
mod tables;
mod wrappers;

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use gort_codegen::{BlockId, Builder, DataId, FunctionId, GlobalId, Module, Operand};
use gort_golang::syntax::{ExprId, FuncId, StmtId};
use gort_golang::types::{MemberName, TypeId, Types};
use gort_golang::{Errors, Function, Loader, ObjectId, Program, with_deep_stack};
use gort_runtime::Extern;

use crate::descriptors::{Described, Selector};
pub use crate::exports::Export;
use crate::places::Place;
use crate::ranges::RangeBody;
use crate::reflection::{AdapterKey, Need};
use crate::shapes::Shape;

/// The export that initialises the packages and runs `main.main`, and exits with status 0.
pub const ENTRY: &str = "main";
/// The export that carries out an order of the host's.
pub const SERVE: &str = "serve";
/// The package that carries calls and values to and from the host.
pub const BRIDGE: &str = "internal/bridge";

/// Why a checked program could not be lowered.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A library function, which is checked only when it is needed, has errors.
    #[error("{0}")]
    Check(#[from] Errors),
    /// The program is past a limit, or is not a command.
    #[error("{0}")]
    Unsupported(String),
}

/// A loader that also brings in what lowered code calls.
pub fn loader() -> Loader {
    Loader { always_import: vec!["runtime".into()], ..Loader::default() }
}

/// Lowers a main package from [`loader`]. `externs` are the library's host functions.
pub fn lower(program: &mut Program, externs: Vec<Extern>) -> Result<Module, Error> {
    lower_with(program, externs, Vec::new(), |body| body.start_program())
}

/// Lowers any package for a host to call, through [`ENTRY`], which only initialises, and [`SERVE`].
/// The loader must have imported [`BRIDGE`].
pub fn lower_for_host(
    program: &mut Program,
    externs: Vec<Extern>,
    exports: Vec<Export>,
) -> Result<Module, Error> {
    lower_with(program, externs, exports, |body| body.start_for_host())
}

fn lower_with(
    program: &mut Program,
    externs: Vec<Extern>,
    exports: Vec<Export>,
    write_entry: impl FnOnce(&mut Body) + Send,
) -> Result<Module, Error> {
    with_deep_stack(|| {
        let mut module = Module::default();
        module.library_files = program.library_files().collect();
        let tables = Tables { exports, ..Tables::default() };
        let mut world = World { program, tables, error: None };
        world.tables.externs = externs
            .into_iter()
            .chain([print::float_printer()])
            .map(|function| (function.name().into(), module.import(function).into()))
            .collect();
        let entry = module.declare(ENTRY, &[], &[]);
        (module[entry].export, module[entry].wrapper) = (true, true);
        write_entry(&mut Body::new(module.define(entry), &mut world, Generics::default()));
        world.error.map_or(Ok(module), Err)
    })?
}

/// The parts of a value.
type Parts = smallvec::SmallVec<[Operand; 4]>;

/// A Go value. Its parts may be a variable's own, or the address of memory that something else owns,
/// so it holds only until the next assignment.
#[derive(Clone)]
struct Value {
    ty: TypeId,
    parts: Parts,
}

/// Type parameters, and what they stand for.
#[derive(Clone, Default)]
struct Generics {
    params: Types,
    args: Types,
}

/// What all functions share. After an error, lowering goes on with a stand-in.
struct World<'p> {
    program: &'p mut Program,
    tables: Tables,
    error: Option<Error>,
}

#[derive(Default)]
struct Tables {
    externs: HashMap<String, Operand>,
    exports: Vec<Export>,
    shapes: HashMap<TypeId, Rc<Shape>>,
    functions: HashMap<(FuncId, Types), FunctionId>,
    unlowered: VecDeque<(FuncId, Types, FunctionId)>,
    /// The functions with `//go:uintptrescapes`, whose integer arguments may stand for pointers.
    address_takers: Vec<Operand>,
    function_values: HashMap<FunctionId, DataId>,
    globals: HashMap<ObjectId, GlobalId>,
    texts: HashMap<Vec<u8>, DataId>,
    descriptors: HashMap<TypeId, DataId>,
    described: Vec<Described>,
    comparers: HashMap<TypeId, DataId>,
    map_types: HashMap<TypeId, DataId>,
    /// The slot of each method that an interface asks for.
    selectors: HashMap<(MemberName, TypeId), Selector>,
    interface_entries: HashMap<(TypeId, MemberName), FunctionId>,
    needs: Vec<Need>,
    unnamed_types: Option<DataId>,
    adapters: HashMap<AdapterKey, FunctionId>,
}

/// One function of the IR, as it is written.
struct Body<'a, 'p> {
    code: Builder<'a>,
    world: &'a mut World<'p>,
    generics: Generics,
    /// The Go function that the code belongs to, unless it is an initialiser or a wrapper.
    source: Option<Arc<Function>>,
    variables: HashMap<ObjectId, Place>,
    /// Where `break`, `continue` and `goto` go, for each statement that they can name.
    breaks: HashMap<StmtId, BlockId>,
    continues: HashMap<StmtId, BlockId>,
    labels: HashMap<StmtId, BlockId>,
    /// Where `return` goes once the results are set.
    leave: Option<BlockId>,
    range_body: Option<RangeBody>,
    literals: usize,
    /// The values of the [steps](order) that have been evaluated, and not yet used.
    early: HashMap<ExprId, Vec<Value>>,
}

impl<'a, 'p> Body<'a, 'p> {
    fn new(code: Builder<'a>, world: &'a mut World<'p>, generics: Generics) -> Self {
        let (variables, breaks, continues, labels) = Default::default();
        Self {
            code,
            world,
            generics,
            source: None,
            variables,
            breaks,
            continues,
            labels,
            leave: None,
            range_body: None,
            literals: 0,
            early: HashMap::default(),
        }
    }

    fn program(&mut self) -> &mut Program {
        self.world.program
    }

    fn unsupported(&mut self, message: impl std::fmt::Display) {
        let place = format!("{}:{}:1", self.code.function().file.clone(), self.code.line);
        self.world.error.get_or_insert(Error::Unsupported(format!("{place}: {message}")));
    }
}
