//! What the benchmarks share. The equivalent Go programs are in `go/`.

pub mod peers;
