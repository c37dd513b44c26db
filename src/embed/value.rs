//! The Rust types that are copied to and from Go.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, Hash};
use std::time::Duration;

use gort_runtime::Scalar;

use super::message::misread;
use super::shape::Form;
use super::{Error, Reader, Shape, Writer};

/// A type that can cross between Rust and Go.
///
/// | Rust | Go |
/// |---|---|
/// | `bool`, `i8` to `u64`, `f32`, `f64` | the type of that size and sign. `i64` and `isize` fit `int` and `int64` |
/// | `String` | `string`, which must be UTF-8 |
/// | `Vec<T>`, `[T; N]` | `[]T`, `[N]T`. `Vec<u8>` also fits `string` |
/// | `HashMap`, `BTreeMap`; `HashSet`, `BTreeSet` | `map[K]V`; `map[K]struct{}` |
/// | a struct with `#[derive(Value)]` | a struct |
/// | `Option<T>` | `*T`, or a type that `T` fits and that can be nil |
/// | `Duration` | `time.Duration` |
/// | [`GoError`](super::GoError), [`Function`](super::Function), [`Chan`](super::Chan) | `error`, `func`, `chan` |
/// | [`Handle`](super::Handle) | anything |
/// | [`Object`](super::Object) | a pointer to a type of the host's package |
///
/// The last three rows cross by reference, and the rest are copied. A type that is defined as one of
/// these fits as that does, and `T` also fits a `*T` that is not nil.
///
/// A struct's fields find exported Go fields by name, in any order, and regardless of case and
/// underscores. Go fields that it lacks stay zero. `#[go(name = "...")]` renames a field or the type.
///
/// ```
/// use gort::embed::{Compiler, Options, Value};
///
/// #[derive(Value, Debug, PartialEq)]
/// struct User {
///     user_id: i64,
///     #[go(name = "Labels")]
///     tags: Vec<String>,
/// }
///
/// let package = Compiler::new().source(
///     "package users
///      type User struct { Labels []string; UserID int }
///      func Promote(user User) *User { user.Labels = append(user.Labels, `admin`); return &user }",
/// )?;
/// let instance = package.instantiate(Options::new())?;
/// let promote = instance.function::<fn(User) -> User>("Promote")?;
/// let user = promote.call(User { user_id: 7, tags: vec![] })?;
/// assert_eq!(user, User { user_id: 7, tags: vec!["admin".into()] });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// To implement it by hand, pass each method on to a type that has it.
pub trait Value: Sized + 'static {
    /// The Go types that it fits.
    fn shape() -> Shape;

    /// Sends a copy.
    fn to_go(&self, to: &mut Writer);

    /// Receives a copy.
    fn from_go(from: &mut Reader<'_>) -> Result<Self, Error>;

    /// Whether the next two copy memory, and not element by element.
    #[doc(hidden)]
    const IS_PACKED: bool = false;

    #[doc(hidden)]
    fn slice_to_go(items: &[Self], to: &mut Writer) {
        to.word(items.len() as u64);
        items.iter().for_each(|item| item.to_go(to));
    }

    #[doc(hidden)]
    fn vec_from_go(from: &mut Reader<'_>) -> Result<Vec<Self>, Error> {
        (0..from.count()?).map(|_| Self::from_go(from)).collect()
    }
}

/// What can be passed where a signature says `T`: a `T`, a reference to one, a `&str` for a
/// `String`, a slice for a `Vec`, or a [`Callback`](super::Callback) for a `Function`.
pub trait Argument<T> {
    /// Sends it as a `T`.
    fn pass_to_go(self, to: &mut Writer);
}

impl<T: Value> Argument<T> for T {
    #[inline]
    fn pass_to_go(self, to: &mut Writer) {
        self.to_go(to);
    }
}

impl<T: Value> Argument<T> for &T {
    #[inline]
    fn pass_to_go(self, to: &mut Writer) {
        self.to_go(to);
    }
}

impl Argument<String> for &str {
    fn pass_to_go(self, to: &mut Writer) {
        to.bytes(self.len(), self.as_bytes());
    }
}

impl<T: Value> Argument<Vec<T>> for &[T] {
    fn pass_to_go(self, to: &mut Writer) {
        T::slice_to_go(self, to);
    }
}

impl<T: Value, const N: usize> Argument<Vec<T>> for &[T; N] {
    fn pass_to_go(self, to: &mut Writer) {
        T::slice_to_go(self, to);
    }
}

/// The methods of a value that crosses as one word, and that Go calls by one of these names.
macro_rules! one_word {
    ($($go:literal)*) => {
        fn shape() -> Shape {
            Shape(Form::Number(&[$($go),*]))
        }

        #[inline]
        fn to_go(&self, to: &mut Writer) {
            to.word(self.to_word());
        }

        #[inline]
        fn from_go(from: &mut Reader<'_>) -> Result<Self, Error> {
            from.word().map(Self::from_word)
        }
    };
}

macro_rules! numbers {
    ($($rust:ty: $($go:literal)*;)*) => {$(
        impl Value for $rust {
            one_word!($($go)*);

            const IS_PACKED: bool = true;

            fn slice_to_go(items: &[Self], to: &mut Writer) {
                to.bytes(items.len(), bytemuck::cast_slice(items));
            }

            fn vec_from_go(from: &mut Reader<'_>) -> Result<Vec<Self>, Error> {
                from.elements()
            }
        }
    )*};
}

numbers! {
    i8: "int8";
    i16: "int16";
    i32: "int32";
    i64: "int64" "int";
    isize: "int" "int64";
    u8: "uint8";
    u16: "uint16";
    u32: "uint32";
    u64: "uint64" "uint" "uintptr";
    usize: "uint" "uint64" "uintptr";
    f32: "float32";
    f64: "float64";
}

impl Value for bool {
    one_word!("bool");
}

/// One that is too long for Go becomes the longest that Go has.
impl Value for Duration {
    fn shape() -> Shape {
        Shape(Form::Duration)
    }

    fn to_go(&self, to: &mut Writer) {
        i64::try_from(self.as_nanos()).unwrap_or(i64::MAX).to_go(to);
    }

    fn from_go(from: &mut Reader<'_>) -> Result<Self, Error> {
        let nanoseconds = i64::from_go(from)?;
        let negative = |_| Error::BadCall(format!("a Duration cannot hold {nanoseconds} ns"));
        nanoseconds.try_into().map(Self::from_nanos).map_err(negative)
    }
}

impl Value for String {
    fn shape() -> Shape {
        Shape(Form::String)
    }

    fn to_go(&self, to: &mut Writer) {
        self.as_str().pass_to_go(to);
    }

    fn from_go(from: &mut Reader<'_>) -> Result<Self, Error> {
        let refuse =
            |why| Error::BadCall(format!("a Go string needs a Vec<u8>, not a String: {why}"));
        Self::from_utf8(from.elements()?).map_err(refuse)
    }
}

fn list<T: Value>(len: Option<usize>) -> Shape {
    Shape(Form::List { element: T::shape().into(), len, is_packed: T::IS_PACKED })
}

impl<T: Value> Value for Vec<T> {
    fn shape() -> Shape {
        list::<T>(None)
    }

    fn to_go(&self, to: &mut Writer) {
        T::slice_to_go(self, to);
    }

    fn from_go(from: &mut Reader<'_>) -> Result<Self, Error> {
        T::vec_from_go(from)
    }
}

impl<T: Value, const N: usize> Value for [T; N] {
    fn shape() -> Shape {
        list::<T>(Some(N))
    }

    fn to_go(&self, to: &mut Writer) {
        T::slice_to_go(self, to);
    }

    fn from_go(from: &mut Reader<'_>) -> Result<Self, Error> {
        T::vec_from_go(from)?.try_into().map_err(|_| misread())
    }
}

impl<T: Value> Value for Option<T> {
    fn shape() -> Shape {
        Shape(Form::Optional(T::shape().into()))
    }

    fn to_go(&self, to: &mut Writer) {
        self.is_some().to_go(to);
        self.iter().for_each(|value| value.to_go(to));
    }

    fn from_go(from: &mut Reader<'_>) -> Result<Self, Error> {
        bool::from_go(from)?.then(|| T::from_go(from)).transpose()
    }
}

impl<T: Value> Value for Box<T> {
    fn shape() -> Shape {
        T::shape()
    }

    fn to_go(&self, to: &mut Writer) {
        T::to_go(self, to);
    }

    fn from_go(from: &mut Reader<'_>) -> Result<Self, Error> {
        T::from_go(from).map(Self::new)
    }
}

macro_rules! collections {
    ($([$($params:tt)*] $type:ty: $form:expr, ($($part:ident: $T:ident),*);)*) => {$(
        #[allow(unused_parens, clippy::needless_question_mark, reason = "a set's entry has one part")]
        impl<$($params)*> Value for $type {
            fn shape() -> Shape {
                Shape($form)
            }

            fn to_go(&self, to: &mut Writer) {
                to.word(self.len() as u64);
                for ($($part),*) in self {
                    $($part.to_go(to);)*
                }
            }

            fn from_go(from: &mut Reader<'_>) -> Result<Self, Error> {
                (0..from.count()?).map(|_| Ok(($($T::from_go(from)?),*))).collect()
            }
        }
    )*};
}

fn map<K: Value, V: Value>() -> Form {
    Form::Map([K::shape(), V::shape()].into())
}

collections! {
    [K: Value + Eq + Hash, V: Value, S: BuildHasher + Default + 'static] HashMap<K, V, S>:
        map::<K, V>(), (key: K, value: V);
    [K: Value + Ord, V: Value] BTreeMap<K, V>: map::<K, V>(), (key: K, value: V);
    [K: Value + Eq + Hash, S: BuildHasher + Default + 'static] HashSet<K, S>:
        Form::Set(K::shape().into()), (key: K);
    [K: Value + Ord] BTreeSet<K>: Form::Set(K::shape().into()), (key: K);
}
