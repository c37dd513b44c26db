//! The result of checking an expression, and how errors describe it.

use super::Builtin;
use crate::constant::Constant;
use crate::diagnostic::Checked;
use crate::object::ObjectId;
use crate::program::Program;
use crate::syntax::ExprId;
use crate::types::TypeId;

/// How many characters of an expression or a value an error repeats.
const MAX_QUOTED: usize = 60;

/// What kind of thing an expression is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mode {
    /// A call without results, or a node that is not an operand, such as a label.
    NoValue,
    /// A built-in function.
    Builtin(Builtin),
    /// A type.
    Type,
    /// A constant.
    Constant,
    /// `nil`.
    Nil,
    /// A value that has an address.
    Variable,
    /// An element of a map. It can be assigned, and can give a second, boolean value.
    MapIndex,
    /// A receive or a type assertion, which can give a second, boolean value.
    CommaOk,
    /// Any other value.
    Value,
}

#[derive(Clone)]
pub(super) struct Operand {
    pub expr: ExprId,
    pub mode: Mode,
    pub ty: TypeId,
    /// Present exactly for constants.
    pub value: Option<Constant>,
    /// Present while a generic function or type lacks type arguments.
    pub generic: Option<Box<Generic>>,
}

#[derive(Clone)]
pub(super) struct Generic {
    pub object: ObjectId,
    /// The leading type arguments, which were written.
    pub args: Vec<TypeId>,
}

impl Operand {
    pub fn new(expr: ExprId, mode: Mode, ty: TypeId) -> Self {
        Operand { expr, mode, ty, value: None, generic: None }
    }

    pub fn computed(expr: ExprId, ty: TypeId) -> Self {
        Operand::new(expr, Mode::Value, ty)
    }

    pub fn constant(expr: ExprId, ty: TypeId, value: Constant) -> Self {
        Operand { value: Some(value), ..Operand::new(expr, Mode::Constant, ty) }
    }

    pub fn int(expr: ExprId, ty: TypeId, value: u64) -> Self {
        Operand::constant(expr, ty, Constant::Int(value.into()))
    }

    pub fn no_value(expr: ExprId) -> Self {
        Operand::new(expr, Mode::NoValue, TypeId::EMPTY_TUPLE)
    }
}

fn shorten(text: &str) -> String {
    let short: String = text.chars().take_while(|c| !c.is_control()).take(MAX_QUOTED).collect();
    if short.len() < text.len() { short + "…" } else { short }
}

impl Program {
    pub(super) fn record(&mut self, x: &Operand) {
        let note = self.notes.expr_mut(x.expr);
        (note.ty, note.mode) = (x.ty, x.mode);
        if let Some(value) = &x.value {
            self.notes.constants.insert(x.expr, value.clone());
        }
    }

    /// An expression as it was written, shortened.
    pub(super) fn quote(&self, expr: ExprId) -> String {
        shorten(self.source_text(self[expr].span))
    }

    pub(super) fn describe(&self, x: &Operand) -> String {
        let (text, ty) = (self.quote(x.expr), self.show(x.ty));
        let value = x.value.as_ref().map(|value| format!(" {}", shorten(&value.to_string())));
        let value = value.filter(|value| value[1..] != text).unwrap_or_default();
        match x.mode {
            Mode::Nil => text,
            Mode::NoValue => format!("{text} (no value)"),
            Mode::Builtin(_) => format!("{text} (built-in function)"),
            Mode::Type => format!("{text} (type)"),
            Mode::Constant if x.ty.is_untyped() => format!("{text} ({ty} constant{value})"),
            Mode::Constant => format!("{text} (constant{value} of type {ty})"),
            Mode::Variable => format!("{text} (variable of type {ty})"),
            Mode::MapIndex => format!("{text} (map element of type {ty})"),
            Mode::CommaOk | Mode::Value => format!("{text} (value of type {ty})"),
        }
    }

    /// Reports "`x` `predicate`".
    pub(super) fn refuse<T>(&mut self, x: &Operand, predicate: &str) -> Checked<T> {
        self.refuse_to("", x, predicate)
    }

    /// Reports "`before` `x` `after`".
    pub(super) fn refuse_to<T>(&mut self, before: &str, x: &Operand, after: &str) -> Checked<T> {
        if !self.errors.is_empty()
            && self.underlying(x.ty) == TypeId::INVALID
            && x.ty != TypeId::INVALID
        {
            return Err(crate::diagnostic::Reported);
        }
        self.fail(x.expr, format!("{before} {} {after}", self.describe(x)).trim())
    }
}
