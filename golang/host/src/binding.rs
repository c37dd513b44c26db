//! Rust functions of slices, as externs of words. A Go string is a `&[u8]`, and a Go slice a
//! `&mut [T]`. A function may also take the [`Visit`], the [`Process`] or its [`Descriptors`], which
//! the Go declaration leaves out.

use gort_runtime::abi::Type;
use gort_runtime::host::Visit;
use gort_runtime::{Extern, Returns, Scalar};

use crate::Process;
use crate::descriptors::Descriptors;

/// A function that returns at once.
pub fn quick<Params>(name: &str, function: impl Bind<Params>) -> Extern {
    function.bind(name).quick()
}

/// A function that steps aside itself if it may block.
pub fn brief<Params>(name: &str, function: impl Bind<Params>) -> Extern {
    function.bind(name).brief()
}

/// A function that may block.
pub fn blocking<Params>(name: &str, function: impl Bind<Params>) -> Extern {
    function.bind(name)
}

/// Copies `items` to `buffer` if they fit, and gives their length either way.
pub fn give<T: Copy>(buffer: &mut [T], items: &[T]) -> usize {
    if let Some(room) = buffer.get_mut(..items.len()) {
        room.copy_from_slice(items);
    }
    items.len()
}

pub trait Param {
    const TYPES: &'static [Type];

    /// # Safety
    /// The words start with a Go value of this type, which outlives the result, as does the visit.
    unsafe fn read(words: &[u64], visit: &Visit) -> Self;
}

macro_rules! scalar_params {
    ($($type:ty),*) => {$(
        impl Param for $type {
            const TYPES: &'static [Type] = &[Self::TYPE];
            unsafe fn read(words: &[u64], _: &Visit) -> Self {
                Self::from_word(words[0])
            }
        }
    )*};
}

scalar_params!(bool, u8, i32, u32, i64, u64, usize, f64);

fn first_element<T>(words: &[u64]) -> *mut T {
    match words[1] {
        0 => std::ptr::dangling_mut(),
        _ => std::ptr::with_exposed_provenance_mut(words[0] as usize),
    }
}

impl Param for &[u8] {
    const TYPES: &'static [Type] = &[Type::Ptr, Type::I64];
    unsafe fn read(words: &[u64], _: &Visit) -> Self {
        // SAFETY: the words are a string's.
        unsafe { std::slice::from_raw_parts(first_element(words), words[1] as usize) }
    }
}

impl<T: Scalar> Param for &mut [T] {
    const TYPES: &'static [Type] = &[Type::Ptr, Type::I64, Type::I64];
    unsafe fn read(words: &[u64], _: &Visit) -> Self {
        // SAFETY: the words are a slice's, and the library passes none that overlap.
        unsafe { std::slice::from_raw_parts_mut(first_element(words), words[1] as usize) }
    }
}

macro_rules! visit_params {
    ($($type:ty: $find:expr;)*) => {$(
        impl Param for &$type {
            const TYPES: &'static [Type] = &[];
            unsafe fn read(_: &[u64], visit: &Visit) -> Self {
                let find: fn(&Visit) -> &$type = $find;
                // SAFETY: the caller's promise.
                unsafe { &*std::ptr::from_ref(find(visit)) }
            }
        }
    )*};
}

visit_params! {
    Visit: |visit| visit;
    Process: Process::of;
    Descriptors: |visit| &Process::of(visit).descriptors;
}

pub trait Bind<Params> {
    fn bind(self, name: &str) -> Extern;
}

macro_rules! arities {
    ($(($($T:ident),*))*) => {$(
        #[allow(unused, reason = "no parameters, and nothing after the last")]
        impl<Function, R: Returns, $($T: Param),*> Bind<($($T,)*)> for Function
        where
            Function: Fn($($T),*) -> R + Send + Sync + 'static,
        {
            fn bind(self, name: &str) -> Extern {
                let params: &[&[Type]] = &[$($T::TYPES),*];
                Extern::visited(name, &params.concat(), R::TYPES, move |visit, mut words, results| {
                    self($({
                        let own;
                        (own, words) = words.split_at($T::TYPES.len());
                        // SAFETY: compiled code passes what the Go declaration says, and keeps it
                        // alive and in place for the call.
                        unsafe { $T::read(own, visit) }
                    }),*)
                    .store(results);
                    Ok(())
                })
            }
        }
    )*};
}

arities! { () (A) (A, B) (A, B, C) (A, B, C, D) (A, B, C, D, E) (A, B, C, D, E, F) }
