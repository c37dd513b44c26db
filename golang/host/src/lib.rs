//! The Rust functions under gort's Go library packages.
//!
//! A Go function with no body and the directive `//go:gort host NAME` calls the [`Extern`] of that
//! name. None allocates Go memory or keeps a pointer: one that gives text is passed a buffer, and
//! returns the length that the whole text needs.

mod binding;
mod clock;
mod elementary;
#[cfg(target_os = "linux")]
mod files;
mod float_format;
mod float_parse;
mod math;
#[cfg(target_os = "linux")]
mod paths;
mod patterns;
mod process;
mod random;
#[cfg(target_os = "linux")]
mod system;
mod text;
mod unicode;

use gort_runtime::Extern;

pub use self::process::Process;

/// Every host function, for a program that runs as `process`.
///
/// They are for compiled code to call. Each trusts its arguments to be those of its Go declaration.
pub fn externs(process: Process) -> Vec<Extern> {
    [
        clock::externs(),
        #[cfg(target_os = "linux")]
        files::externs(),
        float_format::externs(),
        float_parse::externs(),
        math::externs(),
        #[cfg(target_os = "linux")]
        paths::externs(),
        patterns::externs(),
        process::externs(process),
        random::externs(),
        #[cfg(target_os = "linux")]
        system::externs(),
        text::externs(),
        unicode::externs(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
