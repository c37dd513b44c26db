//! The Go runtime, rebuilt in Rust. This crate gathers the others, each of which is useful alone.
//!
//! | Module | What it is |
//! |---|---|
//! | [`stacks`] | stacks that split or move, with a safe frame API for interpreters |
//! | [`gc`] | a precise, parallel mark-and-sweep collector |
//! | [`maps`] | Go's hash map, as a Rust collection |
//! | [`pool`] | Go's `sync.Pool` |
//! | `runtime` | the scheduler, channels, locks and panics, for Rust futures and compiled code |
//! | `codegen` | a typed IR, compiled to machine code that runs on those stacks |
//! | `embed` | Go packages as plug-ins of a Rust program |
//!
//! The last three need x86-64 Linux. `embed` has the feature `go`, and the other two `native`. Both are
//! on by default.

#[cfg(feature = "native")]
pub use gort_codegen as codegen;
pub use gort_maps as maps;
pub use gort_pool as pool;
#[cfg(feature = "native")]
pub use gort_runtime as runtime;
pub use gort_stacks as stacks;

#[cfg(feature = "go")]
pub mod embed;

pub mod gc {
    //! The collector. This is the crate [`gort_gc`], whose front page is the place to start.

    pub use gort_gc::TraceThroughGort as Trace;
    pub use gort_gc::*;
}

/// Runs the manual's snippets as tests.
#[cfg(all(doctest, feature = "native"))]
mod manual {
    #[cfg(feature = "go")]
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/collector.md")]
    struct Collector;
    #[doc = include_str!("../docs/maps.md")]
    struct Maps;
    #[doc = include_str!("../docs/pool.md")]
    struct Pool;
    #[cfg(feature = "go")]
    #[doc = include_str!("../docs/embedding.md")]
    struct Embedding;
    #[doc = include_str!("../docs/ir.md")]
    struct Ir;
    #[doc = include_str!("../docs/scheduler.md")]
    struct Scheduler;
    #[doc = include_str!("../docs/stacks.md")]
    struct Stacks;
}
