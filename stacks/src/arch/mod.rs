//! Running machine code on a stack. It exists for x86-64 Linux, and is empty elsewhere.

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod x86_64;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
pub use x86_64::*;
