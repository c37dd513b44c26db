//! The things that names stand for.

use foldhash::HashMap;

use crate::arena::Id;
use crate::check::Builtin;
use crate::constant::Constant;
use crate::name::Name;
use crate::source::Span;
use crate::syntax::{DeclId, FuncId, ParsedFile, StmtId};
use crate::types::{TypeId, Types};
use crate::version::Version;

/// Names an [`Object`].
pub type ObjectId = Id<Object>;
/// Names a [`Package`].
pub type PackageId = Id<Package>;
pub(crate) type FileId = Id<File>;

/// Something declared. [`Program::object_type`](crate::Program::object_type) gives its type.
#[derive(Debug)]
pub struct Object {
    /// Its name, which is blank for an unnamed parameter or result.
    pub name: Name,
    /// What it is.
    pub kind: ObjectKind,
    /// The package that declares it, unless it is predeclared.
    pub package: Option<PackageId>,
    /// Its name in its declaration.
    pub span: Span,
    /// How a variable is used. That of a local is complete once its function is checked.
    pub usage: Usage,
    pub(crate) ty: TypeId,
    pub(crate) value: Option<Constant>,
    /// Those of a generic function or type. A method has those of its receiver's type.
    pub(crate) type_params: Types,
    pub(crate) progress: Progress,
    /// Where a package-level object is declared, so that it can be resolved on demand.
    pub(crate) origin: Option<Origin>,
    pub(crate) is_used: bool,
}

/// The kinds of [`Object`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ObjectKind {
    /// A constant.
    Const,
    /// A package-level variable.
    Global,
    /// A variable, parameter or result of the given function or function literal.
    Local(FuncId),
    /// A function or a method.
    Func(FuncId),
    /// A defined type or a type parameter.
    Type,
    /// Another name for a type.
    Alias,
    /// An imported package.
    Package(PackageId),
    /// A built-in function, also one of `unsafe`.
    Builtin(Builtin),
    /// The predeclared `nil`.
    Nil,
    /// The predeclared `iota`.
    Iota,
}

/// What is done with a variable, which decides where it may be kept.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Usage {
    /// A function literal uses it from outside.
    pub captured: bool,
    /// The body of a loop that ranges over a function uses it from outside.
    pub captured_by_range_body: bool,
    /// Its address, or that of a part of it, is taken: by `&`, a pointer method or slicing.
    pub address_taken: bool,
    /// It, or a part of it, is assigned after its declaration. `return x` assigns the results.
    pub reassigned: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) enum Progress {
    #[default]
    Waiting,
    Started,
    Done,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin {
    pub file: FileId,
    pub decl: DeclId,
    /// The object's place among the declaration's names.
    pub index: usize,
}

/// A checked function, method or function literal.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its declaration. A literal has none.
    pub object: Option<ObjectId>,
    /// The function around a literal. One in a package-level declaration has none.
    pub parent: Option<FuncId>,
    /// The package that it is written in.
    pub package: PackageId,
    /// The language version of its file.
    pub version: Version,
    /// The type parameters in scope: its own, its receiver type's, or the enclosing function's.
    pub type_params: Types,
    /// Its type, without the receiver.
    pub signature: TypeId,
    /// The receiver of a method.
    pub receiver: Option<ObjectId>,
    /// One variable for each parameter.
    pub params: Vec<ObjectId>,
    /// One variable for each result.
    pub results: Vec<ObjectId>,
    /// The outer locals that a literal uses, or that literals inside it do, in order of first use.
    pub captures: Vec<ObjectId>,
    /// Its block. A library function that the compiler supplies has none.
    pub body: Option<StmtId>,
}

/// A loaded package.
pub struct Package {
    /// Its import path. That of a root package named main is `main`.
    pub path: String,
    /// The name in its package clause.
    pub name: Name,
    /// The packages that it imports.
    pub imports: Vec<PackageId>,
    /// All that it declares at package level, with methods and blank names, in source order.
    pub objects: Vec<ObjectId>,
    /// Its `init` functions, in the order in which they run.
    pub init_functions: Vec<FuncId>,
    /// Whether it belongs to the standard library.
    pub is_library: bool,
    pub(crate) provenance: Provenance,
    /// Why some of its files are left out, which would explain a name that is missing.
    pub(crate) gap: Option<String>,
    pub(crate) files: Vec<FileId>,
    pub(crate) scope: HashMap<Name, ObjectId>,
}

/// Who wrote a package.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Provenance {
    Gort,
    Go,
    User,
}

pub(crate) struct File {
    pub syntax: ParsedFile,
    pub package: PackageId,
    pub version: Version,
    /// It is gort's addition to others' code. Its functions displace those of the same name,
    /// and it may use what other packages do not export.
    pub is_patch: bool,
    /// The package of each import declaration.
    pub imported: Vec<PackageId>,
    /// The names that imports declare, each with the import that a use of it counts for.
    pub scope: HashMap<Name, (ObjectId, ObjectId)>,
    pub imports: Vec<ObjectId>,
}
