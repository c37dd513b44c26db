//! Rust functions that compiled code calls.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::abi::Type;
use super::processor::Detour;
use super::visit::Outcome;
use super::{Halt, Visit};
use crate::Fault;

type Body = dyn Fn(&Visit, &[u64], &mut [u64]) -> Result<(), Halt> + Send + Sync;

/// How much of the instance goes on during a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Manner {
    Quick,
    Brief,
    Blocking,
}

/// A Rust function that compiled code can call. It runs on the thread's own stack, and a panic in it
/// becomes a panic of the goroutine.
///
/// ```
/// let hypot = gort_runtime::Extern::new("hypot", |x: f64, y: f64| x.hypot(y));
/// assert_eq!(hypot.params().len(), 2);
/// ```
#[derive(Clone)]
pub struct Extern {
    name: String,
    params: Vec<Type>,
    results: Vec<Type>,
    pub(super) manner: Manner,
    keeps_pointers: bool,
    body: Arc<Body>,
}

impl Extern {
    /// A function of up to eight numbers or pointers, which returns nothing, one, or a tuple.
    ///
    /// While it runs, its goroutine counts as stopped: collections go ahead, and its worker is
    /// replaced if it blocks. What its pointer arguments lead to stays alive and in place.
    pub fn new<Params>(name: impl Into<String>, function: impl HostFunction<Params>) -> Self {
        function.into_extern(name.into())
    }

    /// As [`new`](Self::new), for any signature. Each value is at the low end of a word.
    pub fn untyped(
        name: impl Into<String>,
        params: &[Type],
        results: &[Type],
        body: impl Fn(&[u64], &mut [u64]) + Send + Sync + 'static,
    ) -> Self {
        Self::visited(name, params, results, move |_, arguments, results| {
            body(arguments, results);
            Ok(())
        })
    }

    /// As [`untyped`](Self::untyped), for a function that needs to know who calls it, or may fail.
    pub fn visited(
        name: impl Into<String>,
        params: &[Type],
        results: &[Type],
        body: impl Fn(&Visit, &[u64], &mut [u64]) -> Result<(), Halt> + Send + Sync + 'static,
    ) -> Self {
        let (params, results) = (params.into(), results.into());
        Self {
            name: name.into(),
            params,
            results,
            manner: Manner::Blocking,
            keeps_pointers: true,
            body: Arc::new(body),
        }
    }

    /// Makes calls cheaper, for a function that returns at once and does not call into the instance.
    /// A collection waits for it, and so may a second thread that wants to run the instance.
    #[must_use]
    pub fn quick(self) -> Self {
        Self { manner: Manner::Quick, ..self }
    }

    /// Makes calls nearly as cheap, for a function that seldom takes long. It holds up its instance as a
    /// quick one does, but no other, and only until it calls into an instance or waits on a channel.
    #[must_use]
    pub fn brief(self) -> Self {
        Self { manner: Manner::Brief, ..self }
    }

    /// Says that it neither keeps nor returns a pointer that it is given, nor one that those lead to.
    /// Their objects may then live in a frame.
    #[must_use]
    pub fn borrowing(self) -> Self {
        Self { keeps_pointers: false, ..self }
    }

    /// Whether it was not marked as [`borrowing`](Self::borrowing).
    pub fn keeps_pointers(&self) -> bool {
        self.keeps_pointers
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The types of its parameters.
    pub fn params(&self) -> &[Type] {
        &self.params
    }

    /// The types of its results.
    pub fn results(&self) -> &[Type] {
        &self.results
    }

    /// Calls it as compiled code does.
    ///
    /// # Safety
    /// The arguments must be ones that the function expects, since it may follow them as pointers.
    #[inline]
    pub unsafe fn call(&self, arguments: &[u64], results: &mut [u64]) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        match unsafe { self.call_on(&Visit(None), arguments, results) }.map_err(Detour::from) {
            Err(Detour::Panic(fault)) => Err(*fault),
            Err(Detour::Fatal(error)) => Err(Fault::Message(error.to_string())),
            _ => Ok(()),
        }
    }

    /// # Safety
    /// As for [`call`](Self::call).
    #[inline(always)]
    pub(super) unsafe fn call_on(
        &self,
        visit: &Visit,
        words: &[u64],
        results: &mut [u64],
    ) -> Outcome {
        let outcome = catch_unwind(AssertUnwindSafe(|| (self.body)(visit, words, results)));
        outcome.unwrap_or_else(|payload| Err(Fault::from_rust_panic(payload).into()))
    }
}

impl fmt::Debug for Extern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "extern {}{:?} -> {:?}", self.name, self.params, self.results)
    }
}

/// A Rust type that fits in a register.
pub trait Scalar: Sized {
    /// What compiled code takes it for.
    const TYPE: Type;
    /// Reads it from the low end of a word.
    fn from_word(word: u64) -> Self;
    /// Puts it at the low end of a word.
    fn to_word(self) -> u64;
}

macro_rules! scalars {
    ($($rust:ty: $type:ident, $from:expr, $to:expr;)*) => {$(
        impl Scalar for $rust {
            const TYPE: Type = Type::$type;
            #[inline]
            fn from_word(word: u64) -> Self {
                $from(word)
            }
            #[inline]
            fn to_word(self) -> u64 {
                $to(self)
            }
        }
    )*};
    ($($rust:ty: $type:ident),*) => {
        scalars! { $($rust: $type, |word| word as $rust, |number| number as u64;)* }
    };
}

scalars!(i8: I8, u8: I8, i16: I16, u16: I16, i32: I32, u32: I32, i64: I64, isize: I64, usize: I64, *mut u8: Ptr);
scalars! {
    u64: I64, |word| word, |word| word;
    bool: I8, |word| word as u8 != 0, u64::from;
    f32: F32, |word| f32::from_bits(word as u32), |float: f32| float.to_bits().into();
    f64: F64, f64::from_bits, f64::to_bits;
}

/// What an [`Extern`] can return: a [`Scalar`], or a tuple of them.
pub trait Returns {
    /// The types of the results.
    const TYPES: &[Type];
    /// Puts each result in its word.
    fn store(self, words: &mut [u64]);
}

impl<T: Scalar> Returns for T {
    const TYPES: &[Type] = &[T::TYPE];
    fn store(self, words: &mut [u64]) {
        words[0] = self.to_word();
    }
}

/// A function that [`Extern::new`] accepts.
pub trait HostFunction<Params> {
    /// Wraps it.
    fn into_extern(self, name: String) -> Extern;
}

macro_rules! arities {
    ($(($($T:ident $index:tt),*))*) => {$(
        #[allow(unused_variables, reason = "the empty tuple")]
        impl<$($T: Scalar),*> Returns for ($($T,)*) {
            const TYPES: &[Type] = &[$($T::TYPE),*];
            fn store(self, words: &mut [u64]) {
                $(words[$index] = self.$index.to_word();)*
            }
        }

        #[allow(unused_variables, reason = "the empty tuple")]
        impl<Function, R: Returns, $($T: Scalar),*> HostFunction<($($T,)*)> for Function
        where
            Function: Fn($($T),*) -> R + Send + Sync + 'static,
        {
            fn into_extern(self, name: String) -> Extern {
                Extern::untyped(name, &[$($T::TYPE),*], R::TYPES, move |arguments, results| {
                    self($($T::from_word(arguments[$index])),*).store(results)
                })
            }
        }
    )*};
}

arities! {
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
