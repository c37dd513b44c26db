//! The type checker.
//!
//! 1. `collect` makes an object for each package-level name, of every package.
//! 2. Everything after that happens on demand. Using a name resolves its declaration, and asking
//!    for an underlying type resolves that. Meeting work that has started and is not done is
//!    exactly a cycle in the program.
//! 3. Rules that need finished types, such as "a map key is comparable", wait in a queue until
//!    nothing is half resolved.
//!
//! The user's packages then demand everything that they declare, and library packages nothing.

mod assign;
mod assign_stmt;
mod branch;
mod builtin;
mod builtin_numeric;
mod builtin_unsafe;
mod call;
mod collect;
mod composite;
mod containment;
mod decl;
mod embed;
mod expr;
mod function;
mod generic;
mod index;
mod infer;
mod init_order;
mod interface;
mod operand;
mod operator;
mod range;
mod scope;
mod selector;
mod stmt;
mod switch;
mod termination;
mod type_decl;
mod type_expr;
mod unify;
mod universe;

use std::sync::Arc;

pub use builtin::Builtin;
use foldhash::{HashMap, HashSet};
pub use init_order::Initializer;
pub use operand::Mode;
use scope::Context;

use crate::diagnostic::{Checked, Errors};
use crate::name::Name;
use crate::nesting::{MAX_NESTING, with_deep_stack};
use crate::object::{FileId, Function, ObjectId, ObjectKind, PackageId, Provenance};
use crate::program::{Place, Program};
use crate::syntax::{FuncId, StmtId};
use crate::types::TypeId;
use crate::version::Version;

/// How deep the checker may recurse, through syntax and from one declaration into the next.
const MAX_DEPTH: u32 = 5 * MAX_NESTING;

type Delayed = Box<dyn FnOnce(&mut Program) + Send>;

#[derive(Default)]
pub(crate) struct Checker {
    context: Context,
    universe: HashMap<Name, ObjectId>,
    delayed: Vec<(Option<FileId>, Delayed)>,
    depth: u32,
    /// The variables and functions of its own package that each of them mentions.
    references: HashMap<ObjectId, Vec<ObjectId>>,
    /// The package-level variables whose initialisers have been checked.
    initialized: HashSet<ObjectId>,
    /// Those whose initialisers call a function of their own package.
    callers: HashSet<ObjectId>,
    init_orders: HashMap<PackageId, Arc<[Initializer]>>,
    /// The statements that some `break` leaves.
    broken: HashSet<StmtId>,
    flows: Vec<generic::Flow>,
    local_types: HashMap<PackageId, u32>,
}

impl Program {
    pub(crate) fn check_packages(&mut self, check_library: bool) {
        self.declare_universe();
        for package in self.packages.ids() {
            self.collect(package);
            if check_library || !self[package].is_library {
                self.check_package(package);
                if let (Some(first), Some(gap)) =
                    (self.errors.first_mut(), &self.packages[package].gap)
                {
                    first.1 = format!("{}: {gap}", first.1);
                }
                if !self.errors.is_empty() {
                    return;
                }
            }
        }
    }

    fn check_package(&mut self, package: PackageId) {
        let objects = self[package].objects.clone();
        for &object in &objects {
            let ty = self.resolve(object);
            if self[object].kind == ObjectKind::Type {
                self.is_finite(ty);
            }
        }
        self.run_delayed();
        for &object in &objects {
            self.check_contents(object);
            self.run_delayed();
        }
        self.init_order(package);
        self.check_instantiation_cycles();
        // An error can hide the use of an import.
        if self.errors.is_empty() {
            self.report_unused_imports(package);
            self.report_missing_bodies(package);
        }
    }

    /// Checks a function's body or a variable's initialiser, once.
    fn check_contents(&mut self, object: ObjectId) {
        match self[object].kind {
            ObjectKind::Func(func) => self.check_declared_body(object, func),
            ObjectKind::Global => self.check_initializer(object),
            _ => {}
        }
    }

    /// Parses and checks the body of a function or method, unless that is done already.
    ///
    /// Only library functions can still have errors. From then on every call returns them.
    pub fn check_body(&mut self, func: FuncId) -> Result<Arc<Function>, Errors> {
        if !self.notes.functions.contains_key(&func)
            && let Some(object) = self[func].kind.name.and_then(|name| self.object_of(name))
        {
            self.on_demand(|program| program.check_declared_body(object, func));
        }
        self.verdict().map(|()| self.function(func).clone())
    }

    /// The initialisers of a package's variables, checked, in the order in which they run.
    /// For a library package, this also checks the functions of that package that they reach.
    pub fn initializers(&mut self, package: PackageId) -> Result<Arc<[Initializer]>, Errors> {
        let order = self.on_demand(|program| program.init_order(package));
        self.verdict().map(|()| order)
    }

    /// Whether an initialiser must run even if nothing uses its variables.
    pub fn is_needed_anyway(&mut self, package: PackageId, initializer: &Initializer) -> bool {
        match self[package].provenance {
            Provenance::Gort => false,
            Provenance::Go => self.on_demand(|program| program.may_have_effects(initializer)),
            Provenance::User => true,
        }
    }

    /// The type of an object. That of a method leaves out the receiver, and that of something
    /// generic mentions its type parameters.
    pub fn object_type(&mut self, object: ObjectId) -> TypeId {
        self.resolve(object)
    }

    /// The type parameters of a generic function or type, or those of a method's receiver type.
    pub fn type_params(&mut self, object: ObjectId) -> crate::types::Types {
        self.resolve(object);
        self[object].type_params.clone()
    }

    fn on_demand<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        with_deep_stack(|| {
            let result = work(self);
            self.run_delayed();
            result
        })
        .unwrap_or_else(|refusal| panic!("{refusal}"))
    }

    /// Runs `rule` when no declaration is half resolved.
    fn later(&mut self, rule: impl FnOnce(&mut Program) + Send + 'static) {
        self.checker.delayed.push((self.checker.context.file, Box::new(rule)));
    }

    fn run_delayed(&mut self) {
        while let Some((file, rule)) = self.checker.delayed.pop() {
            self.checker.context.file = file;
            rule(self);
        }
        self.checker.context.file = None;
    }

    /// Runs `work` one level deeper.
    fn deeper<T>(
        &mut self,
        at: impl Place,
        work: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        if self.checker.depth >= MAX_DEPTH {
            return self.fail(at, format!("declarations nest deeper than {MAX_DEPTH} levels"));
        }
        self.checker.depth += 1;
        let result = work(self);
        self.checker.depth -= 1;
        result
    }

    /// Reports the use of a feature that is newer than the current file's language version.
    fn require_version(&mut self, at: impl Place, minor: u32, feature: &str) {
        let (needed, actual) = (Version(minor), self.file().version);
        if actual < needed {
            self.report(
                at,
                format!("{feature} requires {needed} or later (this file has {actual})"),
            );
        }
    }
}
