//! The Rust functions under gort's Go library packages.
//!
//! A Go function with no body and the directive `//go:gort host NAME` calls the [`Extern`] of that
//! name. None allocates Go memory or keeps a pointer: one that gives text is passed a buffer, and
//! returns the length that the whole text needs.

mod binding;
mod clock;
mod descriptors;
mod elementary;
mod files;
mod float_format;
mod float_parse;
mod math;
mod paths;
mod patterns;
mod process;
mod random;
mod system;
mod text;
mod unicode;

use gort_runtime::Extern;

pub use self::descriptors::{Confinement, Root};
pub use self::process::Process;

/// Every host function. An instance that calls them needs a [`Process`].
///
/// They are for compiled code to call. Each trusts its arguments to be those of its Go declaration.
pub fn externs() -> Vec<Extern> {
    [
        clock::externs(),
        files::externs(),
        float_format::externs(),
        float_parse::externs(),
        math::externs(),
        paths::externs(),
        patterns::externs(),
        process::externs(),
        random::externs(),
        system::externs(),
        text::externs(),
        unicode::externs(),
    ]
    .into_iter()
    .flatten()
    .map(Extern::borrowing)
    .collect()
}
