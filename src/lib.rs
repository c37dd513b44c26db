//! The Go runtime, rebuilt in Rust.

pub use gort_maps as maps;
pub use gort_pool as pool;
pub use gort_stacks as stacks;

pub mod gc {
    //! The collector. This is the crate [`gort_gc`], whose front page is the place to start.

    pub use gort_gc::TraceThroughGort as Trace;
    pub use gort_gc::*;
}
