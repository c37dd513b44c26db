//! What a back end asks about checked code.

use std::sync::Arc;

use foldhash::HashSet;

use crate::check::Mode;
use crate::constant::Constant;
use crate::name::Name;
use crate::object::{Function, ObjectId, PackageId};
use crate::program::Program;
use crate::source::{Location, Source, Span};
use crate::syntax::{ClauseId, Directives, ExprId, FuncId, StmtId};
use crate::types::{Lookup, TypeId, Types};

/// The meaning of `base.name`, where `base` is not a package.
#[derive(Clone, Debug)]
pub struct Selection {
    /// What the selector makes.
    pub kind: SelectionKind,
    /// The field or method, and the way to it from the type of `base`.
    pub lookup: Arc<Lookup>,
}

/// The kinds of [`Selection`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SelectionKind {
    /// `x.f`
    Field,
    /// `x.m`, called or not.
    MethodValue,
    /// `T.m`
    MethodExpr,
}

/// A use of a generic function.
#[derive(Clone, Debug)]
pub struct Instance {
    /// The generic function.
    pub func: FuncId,
    /// One argument, written or inferred, for each of its type parameters. They may mention the
    /// type parameters of the function that holds the use.
    pub args: Types,
}

impl Program {
    /// The package with an import path, if it is loaded.
    pub fn package(&self, path: &str) -> Option<PackageId> {
        self.packages.ids().iter().find(|&package| self[package].path == path)
    }

    /// All packages, in the order in which Go initialises them: always the first, by import path,
    /// whose imports are ready. The root is last.
    pub fn packages_in_init_order(&self) -> Vec<PackageId> {
        let mut waiting: Vec<_> = self.packages.ids().iter().collect();
        waiting.sort_by_key(|&package| (package == self.root(), &self[package].path));
        let (mut order, mut done) = (Vec::new(), HashSet::default());
        while let Some(next) = waiting
            .iter()
            .position(|&package| self[package].imports.iter().all(|i| done.contains(i)))
        {
            done.insert(waiting[next]);
            order.push(waiting.remove(next));
        }
        order
    }

    /// The object that a package declares under a name, exported or not.
    pub fn member(&self, package: PackageId, name: &str) -> Option<ObjectId> {
        self[package].scope.get(&self.names.find(name)?).copied()
    }

    /// The spelling of a name.
    pub fn text(&self, name: Name) -> &str {
        self.names.text(name)
    }

    /// The file, line and column at which a span starts.
    pub fn location(&self, span: Span) -> Location {
        self.sources.location(span)
    }

    /// The files of the standard library, as [locations](Self::location) name them.
    pub fn library_files(&self) -> impl Iterator<Item = Arc<str>> {
        self.library_sources().map(|source| source.path.clone())
    }

    pub(crate) fn library_sources(&self) -> impl Iterator<Item = &Source> {
        let files = self.files.ids().iter().map(|file| &self.files[file]);
        let files = files.filter(|file| self[file.package].is_library);
        files.map(|file| self.sources.containing(self[file.syntax.package_name].span))
    }

    /// The source text of a span.
    pub fn source_text(&self, span: Span) -> &str {
        self.sources.text(span)
    }

    /// The arguments of each `//go:NAME` comment among `directives`, such as `noinline`.
    pub fn directives(&self, directives: Directives, name: &str) -> impl Iterator<Item = &str> {
        directives.iter().filter_map(move |directive| {
            let text = self.source_text(self.tree.directives[directive]);
            let rest = text["//go:".len()..].strip_prefix(name)?;
            (rest.is_empty() || rest.starts_with(char::is_whitespace)).then(|| rest.trim())
        })
    }

    /// The expression inside any parentheses.
    pub fn unparen(&self, expr: ExprId) -> ExprId {
        self.tree.unparen(expr)
    }

    /// The type of an expression, or the type that it names.
    ///
    /// An untyped expression, `nil` too, has the type that its context gave it; for a constant that
    /// goes into an interface, that is its default type. A call without exactly one result has a
    /// [`Type::Tuple`](crate::types::Type::Tuple). A comma-ok expression has the type of its first
    /// value. A blank target of an assignment has the type of the value that it drops.
    pub fn type_of(&self, expr: ExprId) -> TypeId {
        self.notes.expr(expr).ty
    }

    /// What kind of thing an expression is. A call is a conversion if its callee is a
    /// [`Mode::Type`].
    pub fn mode(&self, expr: ExprId) -> Mode {
        self.notes.expr(expr).mode
    }

    /// The value of an expression whose mode is [`Mode::Constant`].
    pub fn constant(&self, expr: ExprId) -> Option<&Constant> {
        self.notes.constants.get(&expr).filter(|_| self.mode(expr) == Mode::Constant)
    }

    /// The object that a name, or a qualified name such as `fmt.Println`, declares or uses.
    /// Fields, labels, methods in selectors and blank targets of assignments have none.
    pub fn object_of(&self, expr: ExprId) -> Option<ObjectId> {
        self.notes.expr(expr).object
    }

    /// Whether a name declares its object. On the left of `:=`, only some may.
    pub fn declares(&self, name: ExprId) -> bool {
        self.notes.expr(name).declares
    }

    /// The meaning of a selector that is not a qualified name, or of a key in a struct literal.
    pub fn selection(&self, expr: ExprId) -> Option<&Selection> {
        self.notes.selections.get(&expr)
    }

    /// The instance that `f`, `pkg.f` or `f[A]` stands for, if `f` is a generic function.
    /// The type arguments of a generic type, and so of its methods, are part of the type.
    pub fn instance(&self, expr: ExprId) -> Option<&Instance> {
        self.notes.instances.get(&self.unparen(expr))
    }

    /// A function whose body is checked, or a literal inside one or inside an initialiser.
    ///
    /// # Panics
    /// If it is not checked yet: see [`Program::check_body`].
    pub fn function(&self, func: FuncId) -> &Arc<Function> {
        &self.notes.functions[&func]
    }

    /// The variable that a clause of `switch x := y.(type)` declares.
    pub fn clause_variable(&self, clause: ClauseId) -> Option<ObjectId> {
        self.notes.clause_variables.get(&clause).copied()
    }

    /// The loop, switch or select that a `break` or `continue` refers to, with or without a label,
    /// or the labelled statement of a `goto`.
    pub fn branch_target(&self, branch: StmtId) -> Option<StmtId> {
        self.notes.branch_targets.get(&branch).copied()
    }

    /// For a loop that ranges over a function, the outer locals that its body uses. They include
    /// the function's results if the body returns.
    pub fn range_captures(&self, range: StmtId) -> &[ObjectId] {
        self.notes.range_captures.get(&range).map_or(&[], Vec::as_slice)
    }
}
