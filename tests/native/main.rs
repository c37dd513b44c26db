//! Compiled code and the runtime, through the public API.
