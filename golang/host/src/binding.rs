//! Rust functions of slices, as externs of words. A Go string is a `&[u8]`, and a Go slice a
//! `&mut [T]`.

use gort_runtime::abi::Type;
use gort_runtime::{Extern, Returns, Scalar};

/// A function that returns at once.
pub fn quick<Params>(name: &str, function: impl Bind<Params>) -> Extern {
    function.bind(name).quick()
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
    /// The words start with a Go value of this type, which outlives the result.
    unsafe fn read(words: &[u64]) -> Self;
}

macro_rules! scalar_params {
    ($($type:ty),*) => {$(
        impl Param for $type {
            const TYPES: &'static [Type] = &[Self::TYPE];
            unsafe fn read(words: &[u64]) -> Self {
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
    unsafe fn read(words: &[u64]) -> Self {
        // SAFETY: the words are a string's.
        unsafe { std::slice::from_raw_parts(first_element(words), words[1] as usize) }
    }
}

impl<T: Scalar> Param for &mut [T] {
    const TYPES: &'static [Type] = &[Type::Ptr, Type::I64, Type::I64];
    unsafe fn read(words: &[u64]) -> Self {
        // SAFETY: the words are a slice's, and the library passes none that overlap.
        unsafe { std::slice::from_raw_parts_mut(first_element(words), words[1] as usize) }
    }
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
                Extern::untyped(name, &params.concat(), R::TYPES, move |mut words, results| {
                    self($({
                        let own;
                        (own, words) = words.split_at($T::TYPES.len());
                        // SAFETY: compiled code passes what the Go declaration says, and keeps it
                        // alive and in place for the call.
                        unsafe { $T::read(own) }
                    }),*)
                    .store(results)
                })
            }
        }
    )*};
}

arities! { () (A) (A, B) (A, B, C) (A, B, C, D) (A, B, C, D, E) }
