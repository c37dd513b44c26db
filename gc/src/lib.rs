//! A non-moving mark-and-sweep collector with interior pointers.

#[cfg(not(all(unix, target_pointer_width = "64")))]
compile_error!("gort-gc needs a 64-bit Unix");

pub mod raw;
