//! The values that cross by reference: Go's handles and errors, and the host's objects.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use gort_gc::raw::Root;

use super::instance::Link;
use super::message::{Attachment, misread};
use super::plan::PlanAddr;
use super::shape::Form;
use super::{Argument, Error, Reader, Shape, Value, Writer};

/// A Go value that the host can name.
#[derive(Clone)]
pub(super) struct Target {
    pub link: Arc<Link>,
    pub place: Place,
    /// How the value's parameters, results or elements cross.
    pub plan: PlanAddr,
}

#[derive(Clone)]
pub(super) enum Place {
    Export(usize),
    /// An `any` in the heap.
    Rooted(Arc<Root>),
}

impl Target {
    pub fn to_go(&self, to: &mut Writer) {
        to.attach(Attachment::Go(self.clone()));
    }

    pub fn from_go(from: &mut Reader<'_>) -> Result<Self, Error> {
        if let Attachment::Go(target) = from.attachment()? { Ok(target) } else { Err(misread()) }
    }
}

/// A Go value of any type, which stays in its instance and is not collected while this lives.
///
/// It can go back wherever Go would accept that value, and there a wrong type is a Go panic. It does
/// not keep the instance alive.
///
/// ```
/// use gort::embed::{Compiler, Handle, Options};
///
/// let package = Compiler::new().source(
///     "package counter
///      type Counter struct{ total int }
///      func New() *Counter { return new(Counter) }
///      func (c *Counter) Add(n int) int { c.total += n; return c.total }",
/// )?;
/// let instance = package.instantiate(Options::new())?;
/// let counter = instance.function::<fn() -> Handle>("New")?.call()?;
/// let add = instance.function::<fn(Handle, i64) -> i64>("Counter.Add")?;
/// assert_eq!([add.call(&counter, 2)?, add.call(&counter, 3)?], [2, 5]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Handle(Target);

impl Value for Handle {
    fn shape() -> Shape {
        Shape(Form::Handle)
    }

    fn to_go(&self, to: &mut Writer) {
        self.0.to_go(to);
    }

    fn from_go(from: &mut Reader<'_>) -> Result<Self, Error> {
        Target::from_go(from).map(Self)
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Handle(..)")
    }
}

/// Go's `error`. One that goes back to its instance is the same error there, so `errors.Is` works.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct GoError {
    message: String,
    original: Option<Handle>,
}

impl GoError {
    /// An error that is only a message.
    pub fn new(message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), original: None }
    }

    /// What its method `Error` gave.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl Value for GoError {
    fn shape() -> Shape {
        Shape(Form::Error)
    }

    fn to_go(&self, to: &mut Writer) {
        self.message().pass_to_go(to);
        self.original.to_go(to);
    }

    fn from_go(from: &mut Reader<'_>) -> Result<Self, Error> {
        let message = String::from_utf8_lossy(&from.elements()?).into();
        Ok(Self { message, original: Value::from_go(from)? })
    }
}

/// A Rust value that Go holds by a pointer, whose type has the name of `T` and the
/// [methods](super::HostPackage::function) that the host gives it.
///
/// Go lets go of it after the collection that finds the pointer dead, or with the instance.
#[derive(Debug, Default)]
pub struct Object<T>(pub Arc<T>);

impl<T> Object<T> {
    /// Shares `value`.
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Clone for Object<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Any + Send + Sync> Value for Object<T> {
    fn shape() -> Shape {
        let path = type_name::<T>().split('<').next().unwrap_or_default();
        Shape(Form::Object {
            id: TypeId::of::<T>(),
            name: path.rsplit("::").next().unwrap_or(path),
        })
    }

    fn to_go(&self, to: &mut Writer) {
        to.attach(Attachment::Host(self.0.clone()));
    }

    fn from_go(from: &mut Reader<'_>) -> Result<Self, Error> {
        let Attachment::Host(held) = from.attachment()? else { return Err(misread()) };
        let converted = |_| Error::BadCall(format!("this {} is another object", Self::shape()));
        held.downcast().map(Self).map_err(converted)
    }
}
