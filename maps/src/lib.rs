//! Go's hash map as a Rust collection.
