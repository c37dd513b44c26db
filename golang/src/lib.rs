//! gort's Go front end: source text in, a checked [`Program`] out, for the language of Go 1.26.
//!
//! ```
//! use gort_golang::{Loader, SourceFile};
//!
//! let source = "package shapes\ntype Point[T any] struct{ X, Y T }\nvar Origin = Point[int16]{}";
//! let mut program = Loader::default().load_sources(vec![SourceFile::new("a.go", source)])?;
//! let origin = program.member(program.root(), "Origin").unwrap();
//! let ty = program.object_type(origin);
//! assert_eq!(program.type_string(ty), "shapes.Point[int16]");
//! assert_eq!(program.layout(ty).unwrap().size, 4);
//! # Ok::<(), gort_golang::Errors>(())
//! ```
//!
//! # A map for a back end
//!
//! - Everything is named by a `Copy` id, and `program[id]` gives the thing: a [`syntax`] node, a
//!   [`types::Type`], an [`Object`] or a [`Package`].
//! - The user's packages are checked whole when they load. Library packages are checked piece by
//!   piece, when something asks, which is why many queries take `&mut self`. Call
//!   [`Program::check_body`] before you walk a function, and [`Program::initializers`] for a
//!   package's variables. Run the whole pass inside [`with_deep_stack`].
//! - Start from [`Program::packages_in_init_order`], [`Package::init_functions`] and
//!   [`Program::member`].
//! - For an expression, ask [`Program::constant`] first, and never look inside one that has a
//!   value. Then see [`Program::type_of`], [`Program::mode`], [`Program::object_of`],
//!   [`Program::selection`] and [`Program::instance`]. Implicit conversions are not recorded:
//!   compare a value's type with that of the place where it goes.
//! - Generic code is checked once. To stencil it, [`Program::substitute`] type arguments for
//!   [`Function::type_params`] in each recorded type. Equal types have equal ids. A method that was
//!   selected on a type parameter is found again with [`Program::lookup`].

mod arena;
mod check;
mod constant;
mod diagnostic;
mod load;
mod name;
mod nesting;
mod object;
mod program;
mod query;
mod restrict;
mod source;
pub mod syntax;
pub mod types;
mod version;

pub use arena::{Id, List};
pub use check::{Builtin, Initializer, Mode};
pub use constant::{Constant, Real};
pub use diagnostic::{Diagnostic, Errors};
pub use load::{Loader, SourceFile, Target, TestFailure, library_packages};
pub use name::Name;
pub use nesting::{MAX_NESTING, with_deep_stack};
pub use object::{Function, Object, ObjectId, ObjectKind, Package, PackageId, Usage};
pub use program::Program;
pub use query::{Instance, Selection, SelectionKind};
pub use source::{Location, MAX_SOURCE_BYTES, Span};
pub use version::Version;
