//! The Rust side of a function's type: its parameters, and how its results are read or written.

use super::shape::{Form, Prototype};
use super::{Caller, Error, GoError, Reader, Shape, Value, Writer};

/// A Go function's type, spelled as a Rust one: `fn(String, i64) -> Result<Vec<u8>, GoError>`.
///
/// It has up to eight [`Value`]s and then [`Results`]. It leaves out a first `context.Context`, which
/// each call supplies. A variadic parameter is a `Vec`.
pub trait Signature: 'static {
    #[doc(hidden)]
    fn prototype() -> Prototype;
}

/// What a Go function gives: `()`, a [`Value`], a tuple of them, or if its last result is an `error`,
/// a `Result` of any of those and a [`GoError`].
pub trait Results: Sized + 'static {
    #[doc(hidden)]
    fn shapes() -> Vec<Shape>;
    #[doc(hidden)]
    fn receive(from: &mut Reader<'_>) -> Result<Self, Error>;
}

/// What a host function gives: as [`Results`], but its error may be of any type, or a string.
pub trait Returns: 'static {
    /// What Go takes it for.
    type Results: Results;
    #[doc(hidden)]
    fn return_to_go(self, to: &mut Writer);
}

/// A closure of up to eight [`Value`]s, which may take a [`&Caller`](Caller) before them.
pub trait HostFn<Params>: Send + Sync + 'static {
    /// What it returns.
    type Output;
    /// The signature of a Go function with its parameters, and the results `R`.
    type Signature<R: Results>: Signature;
    #[doc(hidden)]
    fn invoke(&self, caller: &Caller<'_>, from: &mut Reader<'_>) -> Result<Self::Output, Error>;
}

impl<T: Value> Results for T {
    fn shapes() -> Vec<Shape> {
        vec![T::shape()]
    }

    #[inline]
    fn receive(from: &mut Reader<'_>) -> Result<Self, Error> {
        T::from_go(from)
    }
}

impl<T: Value> Returns for T {
    type Results = T;

    #[inline]
    fn return_to_go(self, to: &mut Writer) {
        self.to_go(to);
    }
}

impl<T: Results> Results for Result<T, GoError> {
    fn shapes() -> Vec<Shape> {
        [T::shapes(), vec![Shape(Form::Failure)]].concat()
    }

    #[inline]
    fn receive(from: &mut Reader<'_>) -> Result<Self, Error> {
        if bool::from_go(from)? {
            GoError::from_go(from).map(Err)
        } else {
            T::receive(from).map(Ok)
        }
    }
}

impl<T: Returns, E: Into<Box<dyn std::error::Error + Send + Sync>> + 'static> Returns
    for Result<T, E>
{
    type Results = Result<T::Results, GoError>;

    fn return_to_go(self, to: &mut Writer) {
        self.is_err().to_go(to);
        match self.map_err(|error| error.into().downcast::<GoError>()) {
            Ok(results) => results.return_to_go(to),
            Err(Ok(from_go)) => from_go.to_go(to),
            Err(Err(own)) => GoError::new(own).to_go(to),
        }
    }
}

macro_rules! tuples {
    ($(($($T:ident $index:tt),*))*) => {$(
        #[allow(unused_variables, reason = "the empty tuple")]
        impl<$($T: Value),*> Results for ($($T,)*) {
            fn shapes() -> Vec<Shape> {
                vec![$($T::shape()),*]
            }

            #[inline]
            fn receive(from: &mut Reader<'_>) -> Result<Self, Error> {
                Ok(($($T::from_go(from)?,)*))
            }
        }

        #[allow(unused_variables, reason = "the empty tuple")]
        impl<$($T: Value),*> Returns for ($($T,)*) {
            type Results = Self;

            #[inline]
            fn return_to_go(self, to: &mut Writer) {
                $(self.$index.to_go(to);)*
            }
        }

        impl<R: Results, $($T: Value),*> Signature for fn($($T),*) -> R {
            fn prototype() -> Prototype {
                Prototype { params: <($($T,)*)>::shapes(), results: R::shapes() }
            }
        }

        #[allow(unused_variables, reason = "the empty tuple")]
        impl<Closure, O, $($T: Value),*> HostFn<($($T,)*)> for Closure
        where
            Closure: Fn($($T),*) -> O + Send + Sync + 'static,
        {
            type Output = O;
            type Signature<R: Results> = fn($($T),*) -> R;

            #[inline]
            fn invoke(&self, _: &Caller<'_>, from: &mut Reader<'_>) -> Result<O, Error> {
                Ok(self($($T::from_go(from)?),*))
            }
        }

        #[allow(unused_variables, reason = "the empty tuple")]
        impl<Closure, O, $($T: Value),*> HostFn<fn(Caller<'static>, $($T),*)> for Closure
        where
            Closure: Fn(&Caller<'_>, $($T),*) -> O + Send + Sync + 'static,
        {
            type Output = O;
            type Signature<R: Results> = fn($($T),*) -> R;

            #[inline]
            fn invoke(&self, caller: &Caller<'_>, from: &mut Reader<'_>) -> Result<O, Error> {
                Ok(self(caller, $($T::from_go(from)?),*))
            }
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
