//! What a Rust type looks like to Go.

use std::any::TypeId;
use std::fmt;

/// The Go types that a [`Value`](super::Value) fits.
#[derive(Clone, Debug)]
pub struct Shape(pub(super) Form);

type Fields = fn() -> Vec<(&'static str, Shape)>;

#[derive(Clone, Debug)]
pub(super) enum Form {
    /// A bool or a number, by the names of the types that it fits.
    Number(&'static [&'static str]),
    Duration,
    String,
    /// A slice, or an array of that length. Numbers may be *packed*, as they are in memory.
    List {
        element: Box<Shape>,
        len: Option<usize>,
        is_packed: bool,
    },
    Map(Box<[Shape; 2]>),
    Set(Box<Shape>),
    Optional(Box<Shape>),
    /// Its fields are asked for late, since they may lead back to it.
    Struct {
        id: TypeId,
        name: &'static str,
        fields: Fields,
    },
    Handle,
    Error,
    /// The error of a `Result`.
    Failure,
    Object {
        id: TypeId,
        name: &'static str,
    },
    Function(Box<Prototype>),
    Channel(Box<Shape>),
}

/// The shapes of a function's parameters and results.
#[derive(Clone, Debug, Default)]
pub struct Prototype {
    pub(super) params: Vec<Shape>,
    pub(super) results: Vec<Shape>,
}

impl Shape {
    /// That of the struct `T`, whose fields are written and read in this order.
    pub fn of_struct<T: 'static>(name: &'static str, fields: Fields) -> Self {
        Self(Form::Struct { id: TypeId::of::<T>(), name, fields })
    }

    pub(super) fn is_number(&self) -> bool {
        matches!(self.0, Form::Number(_))
    }

    /// Whether its Go type has a nil of its own.
    pub(super) fn can_be_nil(&self) -> bool {
        use Form::*;
        match self.0 {
            List { len, .. } => len.is_none(),
            Number(_) | Duration | String | Optional(_) | Struct { .. } => false,
            _ => true,
        }
    }

    /// The shapes that it is made of.
    pub(super) fn parts(&self) -> Vec<Shape> {
        match &self.0 {
            Form::List { element: part, .. }
            | Form::Set(part)
            | Form::Optional(part)
            | Form::Channel(part) => vec![Self::clone(part)],
            Form::Map(parts) => parts.to_vec(),
            Form::Struct { fields, .. } => fields().into_iter().map(|(_, shape)| shape).collect(),
            Form::Function(prototype) => [&prototype.params[..], &prototype.results].concat(),
            _ => Vec::new(),
        }
    }
}

/// The Go type that a host's package declares for it.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Form::Number(names) => f.write_str(names[0]),
            Form::Duration => f.write_str("time.Duration"),
            Form::String => f.write_str("string"),
            Form::List { element, len: None, .. } => write!(f, "[]{element}"),
            Form::List { element, len: Some(len), .. } => write!(f, "[{len}]{element}"),
            Form::Map(parts) => write!(f, "map[{}]{}", parts[0], parts[1]),
            Form::Set(key) => write!(f, "map[{key}]struct{{}}"),
            Form::Optional(value) if value.can_be_nil() => value.fmt(f),
            Form::Optional(value) => write!(f, "*{value}"),
            Form::Struct { name, .. } => f.write_str(name),
            Form::Handle => f.write_str("any"),
            Form::Error | Form::Failure => f.write_str("error"),
            Form::Object { name, .. } => write!(f, "*{name}"),
            Form::Function(prototype) => prototype.fmt(f),
            Form::Channel(element) => write!(f, "chan {element}"),
        }
    }
}

impl Prototype {
    /// Its results as they follow the parameters in Go.
    pub(super) fn result_list(&self) -> String {
        match &self.results[..] {
            [] => String::new(),
            [only] => format!(" {only}"),
            several => format!(" ({})", list(several)),
        }
    }
}

impl fmt::Display for Prototype {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "func({}){}", list(&self.params), self.result_list())
    }
}

pub(super) fn list(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
