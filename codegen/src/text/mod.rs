//! The text form, which docs/ir.md describes. Printing and then parsing gives the same module.

mod explain;
mod lexer;
mod parser;
mod printer;

pub(crate) use explain::explain;
pub(crate) use printer::Printer;
