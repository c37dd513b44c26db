//! Seeded fuzzers: generated Go programs against Go, and mutated inputs against the parsers.
//!
//! `GORT_FUZZ_SEEDS=0..5000` picks the seeds. CONTRIBUTING.md says how to run them at length.

mod campaign;
mod generator;
mod mutation;
mod parsers;
mod programs;
