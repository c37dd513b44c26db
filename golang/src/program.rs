//! The tables that hold a program.

use std::ops::Index;
use std::sync::Arc;

use foldhash::HashMap;

use crate::arena::{Arena, Id};
use crate::check::{Checker, Mode};
use crate::constant::Constant;
use crate::diagnostic::{Checked, Diagnostic, Errors, Reported};
use crate::load::Embedding;
use crate::name::Names;
use crate::object::{File, Function, Object, ObjectId, Package, PackageId};
use crate::query::{Instance, Selection};
use crate::source::{Sources, Span};
use crate::syntax::*;
use crate::types::{NamedDecl, Type, TypeId, TypeParam, TypeTable};

/// How many errors are kept.
const MAX_ERRORS: usize = 1000;

/// A root package and all that it imports, with what the checker has found out about them.
///
/// Index it with an id to get the node, type, object or package.
#[derive(Default)]
pub struct Program {
    pub(crate) sources: Sources,
    pub(crate) names: Names,
    pub(crate) tree: Tree,
    pub(crate) types: TypeTable,
    pub(crate) objects: Arena<Object>,
    pub(crate) files: Arena<File>,
    /// Each package comes after its imports, and the root is last.
    pub(crate) packages: Arena<Package>,
    /// The files that variables embed, until the checker makes their initialisers.
    pub(crate) embeddings: HashMap<DeclId, Embedding>,
    pub(crate) notes: Notes,
    pub(crate) checker: Checker,
    pub(crate) errors: Vec<(Span, String)>,
}

/// What is known about nodes.
#[derive(Default)]
pub(crate) struct Notes {
    exprs: Vec<ExprNote>,
    pub constants: HashMap<ExprId, Constant>,
    pub selections: HashMap<ExprId, Selection>,
    pub instances: HashMap<ExprId, Instance>,
    pub functions: HashMap<FuncId, Arc<Function>>,
    pub clause_variables: HashMap<ClauseId, ObjectId>,
    pub branch_targets: HashMap<StmtId, StmtId>,
    pub range_captures: HashMap<StmtId, Vec<ObjectId>>,
}

#[derive(Clone, Copy)]
pub(crate) struct ExprNote {
    pub ty: TypeId,
    pub mode: Mode,
    pub object: Option<ObjectId>,
    pub declares: bool,
}

impl Notes {
    const BLANK: ExprNote =
        ExprNote { ty: TypeId::INVALID, mode: Mode::NoValue, object: None, declares: false };

    pub fn expr(&self, expr: ExprId) -> ExprNote {
        self.exprs.get(expr.index()).copied().unwrap_or(Self::BLANK)
    }

    pub fn expr_mut(&mut self, expr: ExprId) -> &mut ExprNote {
        if self.exprs.len() <= expr.index() {
            self.exprs.resize(expr.index() + 256, Self::BLANK);
        }
        &mut self.exprs[expr.index()]
    }
}

macro_rules! index_by_id {
    ($($item:ty => $($table:ident).+,)*) => {$(
        impl Index<Id<$item>> for Program {
            type Output = $item;

            fn index(&self, id: Id<$item>) -> &$item {
                &self.$($table).+[id]
            }
        }
    )*};
}

index_by_id! {
    Node<Expr> => tree.exprs,
    Node<Stmt> => tree.stmts,
    Node<Decl> => tree.decls,
    Node<Clause> => tree.clauses,
    Node<FieldDecl> => tree.fields,
    Node<Func> => tree.funcs,
    Type => types.types,
    NamedDecl => types.named,
    TypeParam => types.params,
    Object => objects,
    Package => packages,
}

/// Something that an error can point at.
pub(crate) trait Place: Copy {
    fn span(self, program: &Program) -> Span;
}

impl Place for Span {
    fn span(self, _: &Program) -> Span {
        self
    }
}

impl Place for ObjectId {
    fn span(self, program: &Program) -> Span {
        program[self].span
    }
}

impl<T> Place for Id<Node<T>>
where
    Program: Index<Self, Output = Node<T>>,
{
    fn span(self, program: &Program) -> Span {
        program[self].span
    }
}

impl Program {
    pub(crate) fn report(&mut self, at: impl Place, message: impl Into<String>) {
        let message = message.into();
        // An invalid type comes from an earlier error, which says all that there is to say.
        if self.errors.is_empty() || !message.contains(crate::types::INVALID_SPELLING) {
            self.errors.push((at.span(self), message));
        }
    }

    pub(crate) fn fail<T>(&mut self, at: impl Place, message: impl Into<String>) -> Checked<T> {
        self.report(at, message);
        Err(Reported)
    }

    /// The errors so far, one for each place.
    pub(crate) fn verdict(&self) -> Result<(), Errors> {
        if self.errors.is_empty() {
            return Ok(());
        }
        let mut errors = self.errors.clone();
        errors.sort_by_key(|(span, _)| span.start);
        errors.dedup_by_key(|(span, _)| span.start);
        errors.truncate(MAX_ERRORS);
        let diagnostic = |(span, message)| Diagnostic::new(&self.sources, span, message);
        Err(Errors(errors.into_iter().map(diagnostic).collect()))
    }

    /// The package that was asked for.
    pub fn root(&self) -> PackageId {
        self.packages.ids().last().expect("a loaded program has a root package")
    }
}
