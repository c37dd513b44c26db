//! The nodes, and the arenas that hold those of all files.
#![allow(missing_docs, reason = "each variant shows its syntax, which explains its fields")]

use super::token::{BinaryOp, LiteralKind, UnaryOp};
use crate::arena::{Arena, Id, List};
use crate::name::Name;
use crate::source::Span;

/// A piece of syntax and its place.
#[derive(Clone, Copy, Debug)]
pub struct Node<T> {
    pub kind: T,
    pub span: Span,
}

pub type ExprId = Id<Node<Expr>>;
pub type StmtId = Id<Node<Stmt>>;
pub type DeclId = Id<Node<Decl>>;
pub type ClauseId = Id<Node<Clause>>;
/// A declared function, a method or a function literal.
pub type FuncId = Id<Node<Func>>;
pub type Exprs = List<Node<Expr>>;
pub type Stmts = List<Node<Stmt>>;
pub type Decls = List<Node<Decl>>;
pub type Clauses = List<Node<Clause>>;
pub type Fields = List<Node<FieldDecl>>;
/// Comments that start with `//go:`.
pub type Directives = List<Span>;

/// The directions in which a channel may be used.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ChanDir {
    Both,
    Send,
    Receive,
}

/// An expression or a type.
#[derive(Clone, Copy, Debug)]
pub enum Expr {
    /// `x`
    Name(Name),
    /// `1`, `'a'`, `"s"`
    Literal(LiteralKind),
    /// `ty{elements}`. An inner literal may leave out its type; if the checker gives such a one a
    /// pointer type, it stands for `&T{...}`.
    Composite { ty: Option<ExprId>, elements: Exprs },
    /// `key: value`, as an element of a composite literal.
    KeyValue { key: ExprId, value: ExprId },
    /// `func() {}`
    Func(FuncId),
    /// `(x)`
    Paren(ExprId),
    /// `base.name`
    Selector { base: ExprId, name: ExprId },
    /// `base[indices]`: an element, or an instance of something generic.
    Index { base: ExprId, indices: Exprs },
    /// `base[low:high:max]`
    Slice { base: ExprId, low: Option<ExprId>, high: Option<ExprId>, max: Option<ExprId> },
    /// `base.(ty)`. A checked tree has no `.(type)` here: see [`Stmt::TypeSwitch`].
    Assert { base: ExprId, ty: Option<ExprId> },
    /// `callee(args)`, or `callee(args...)` if `spread`. Also a conversion.
    Call { callee: ExprId, args: Exprs, spread: bool },
    /// `*x`
    Star(ExprId),
    /// `op operand`
    Unary { op: UnaryOp, operand: ExprId },
    /// `left op right`
    Binary { op: BinaryOp, left: ExprId, right: ExprId },
    /// `[len]elem`, or `[...]elem`
    ArrayType { len: Option<ExprId>, elem: ExprId },
    /// `[]elem`
    SliceType(ExprId),
    /// `...elem`, as the type of a parameter.
    VariadicType(ExprId),
    /// `map[key]value`
    MapType { key: ExprId, value: ExprId },
    /// `chan elem`
    ChanType { dir: ChanDir, elem: ExprId },
    /// `func(params) (results)`
    FuncType { params: Fields, results: Fields },
    /// `struct { fields }`
    StructType(Fields),
    /// `interface { elements }`. Methods have names, and embedded elements have none.
    InterfaceType(Fields),
}

/// One field, parameter, type parameter or interface element. Those of `a, b T` share their `ty`.
#[derive(Clone, Copy, Debug)]
pub struct FieldDecl {
    pub name: Option<ExprId>,
    pub ty: ExprId,
    pub tag: Option<ExprId>,
}

/// A statement. The bodies of `if` and `for` are [`Stmt::Block`]s.
#[derive(Clone, Copy, Debug)]
pub enum Stmt {
    /// Nothing, as after a label at the end of a block.
    Empty,
    /// `const`, `type` or `var`
    Decl(Decls),
    /// A call or a receive.
    Expr(ExprId),
    /// `channel <- value`
    Send { channel: ExprId, value: ExprId },
    /// `target++` if `op` is `Add`, and `target--` if it is `Sub`.
    IncDec { op: BinaryOp, target: ExprId },
    /// `target op= value`
    OpAssign { op: BinaryOp, target: ExprId, value: ExprId },
    /// `targets = values`, or `targets := values` if `define`.
    Assign { targets: Exprs, values: Exprs, define: bool },
    /// `go call`
    Go(ExprId),
    /// `defer call`
    Defer(ExprId),
    /// `return values`
    Return(Exprs),
    /// `break label`
    Break(Option<ExprId>),
    /// `continue label`
    Continue(Option<ExprId>),
    /// `goto label`
    Goto(ExprId),
    /// `fallthrough`
    Fallthrough,
    /// `label: stmt`
    Labeled { label: ExprId, stmt: StmtId },
    /// `{ stmts }`
    Block(Stmts),
    /// `if init; cond then else otherwise`
    If { init: Option<StmtId>, cond: ExprId, then: StmtId, otherwise: Option<StmtId> },
    /// `switch init; tag { clauses }`
    Switch { init: Option<StmtId>, tag: Option<ExprId>, clauses: Clauses },
    /// `switch init; binding := subject.(type) { clauses }`
    TypeSwitch { init: Option<StmtId>, binding: Option<ExprId>, subject: ExprId, clauses: Clauses },
    /// `select { clauses }`
    Select(Clauses),
    /// `for init; cond; post body`
    For { init: Option<StmtId>, cond: Option<ExprId>, post: Option<StmtId>, body: StmtId },
    /// `for targets = range subject body`, with `:=` if `define`.
    Range { targets: Exprs, define: bool, subject: ExprId, body: StmtId },
}

/// `case cases: body` in a switch, `case comm: body` in a select, or `default: body`.
#[derive(Clone, Copy, Debug)]
pub struct Clause {
    pub cases: Exprs,
    pub comm: Option<StmtId>,
    pub body: Stmts,
}

impl Clause {
    /// Whether this is the `default` clause.
    pub fn is_default(&self) -> bool {
        self.cases.is_empty() && self.comm.is_none()
    }
}

/// One declaration. A group in parentheses is a list of them.
#[derive(Clone, Copy, Debug)]
pub enum Decl {
    /// `import name path`
    Import { name: Option<ExprId>, path: ExprId },
    /// `const names ty = values`. One that repeats an earlier one shares its `ty` and `values`.
    Const { names: Exprs, ty: Option<ExprId>, values: Exprs, iota: u32 },
    /// `var names ty = values`
    Var { names: Exprs, ty: Option<ExprId>, values: Exprs, directives: Directives },
    /// `type name[params] ty`, with `=` if `alias`.
    Type { name: ExprId, params: Fields, alias: bool, ty: ExprId },
    /// A function or a method.
    Func(FuncId),
}

/// `func (receiver) name[type_params] signature body`. A literal has only the last two.
#[derive(Clone, Copy, Debug)]
pub struct Func {
    pub receiver: Option<FieldDecl>,
    pub name: Option<ExprId>,
    pub type_params: Fields,
    /// An [`Expr::FuncType`].
    pub signature: ExprId,
    pub body: Body,
    pub directives: Directives,
}

/// The body of a function.
#[derive(Clone, Copy, Debug)]
pub enum Body {
    /// A library function that the compiler supplies.
    Missing,
    /// Not parsed until [`Program::check_body`](crate::Program::check_body) asks for it.
    Skipped(Span),
    /// A [`Stmt::Block`].
    Parsed(StmtId),
}

#[derive(Default)]
pub(crate) struct Tree {
    pub exprs: Arena<Node<Expr>>,
    pub stmts: Arena<Node<Stmt>>,
    pub decls: Arena<Node<Decl>>,
    pub clauses: Arena<Node<Clause>>,
    pub fields: Arena<Node<FieldDecl>>,
    pub funcs: Arena<Node<Func>>,
    pub directives: Arena<Span>,
}

impl Tree {
    pub fn unparen(&self, mut expr: ExprId) -> ExprId {
        while let Expr::Paren(inner) = self.exprs[expr].kind {
            expr = inner;
        }
        expr
    }
}
