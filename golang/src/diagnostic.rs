//! Compile errors, and how they are shown.

use std::fmt;

use crate::source::{Location, Sources, Span};

/// How many characters of a source line are shown on each side of an error.
const CONTEXT: usize = 100;
/// How many errors [`Errors`] prints.
const SHOWN: usize = 20;

/// One compile error. It prints as `file:line:col: message`, then the source line and a caret.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic {
    /// Where it is. An error such as an unreadable file has no place.
    pub location: Option<Location>,
    /// What is wrong.
    pub message: String,
    excerpt: String,
}

impl Diagnostic {
    pub(crate) fn new(sources: &Sources, span: Span, message: String) -> Self {
        let (before, after) = sources.split_line(span);
        let before = &before[before.char_indices().nth_back(CONTEXT).map_or(0, |(at, _)| at)..];
        let printable = |c: char| if c.is_control() && c != '\t' { '\u{fffd}' } else { c };
        let line: String =
            before.chars().chain(after.chars().take(CONTEXT)).map(printable).collect();
        let indent: String = before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        let excerpt = format!("\n    {line}\n    {indent}^");
        Diagnostic { location: Some(sources.location(span)), message, excerpt }
    }

    pub(crate) fn without_place(message: String) -> Self {
        Diagnostic { location: None, message, excerpt: String::new() }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        write!(f, "{}{}", self.message, self.excerpt)
    }
}

/// Why a program does not compile: at least one error, in source order.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Errors(pub Vec<Diagnostic>);

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown: Vec<_> = self.0.iter().take(SHOWN).map(Diagnostic::to_string).collect();
        f.write_str(&shown.join("\n"))?;
        if self.0.len() > SHOWN {
            f.write_str("\ntoo many errors")?;
        }
        Ok(())
    }
}

impl std::error::Error for Errors {}

/// Stands for an error that has been recorded already, so that its consequences stay quiet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported;

pub(crate) type Checked<T> = Result<T, Reported>;
