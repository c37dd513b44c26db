//! The Go runtime, rebuilt in Rust.

pub use gort_gc as gc;
pub use gort_maps as maps;
pub use gort_stacks as stacks;
