//! The syntax tree. Nodes are small `Copy` values that name their children by id.
//!
//! Types are expressions here, since only the checker can tell `a[b]` from `T[int]`. Every
//! identifier, also one that is being declared, is an [`Expr::Name`].

mod example;
mod lexer;
mod line_directive;
pub(crate) mod literal;
mod parse_decl;
mod parse_expr;
mod parse_stmt;
mod parse_type;
mod parser;
mod token;
mod tree;

pub(crate) use example::example_output;
pub(crate) use line_directive::{LineDirective, line_directives};
pub(crate) use parser::{ParsedFile, Parser};
pub use token::{BinaryOp, LiteralKind, UnaryOp};
pub use tree::*;

use crate::source::Span;

pub(crate) struct SyntaxError {
    pub span: Span,
    pub message: String,
}

pub(crate) type Parsed<T> = Result<T, Box<SyntaxError>>;

fn error<T>(span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(SyntaxError { span, message: message.into() }))
}
