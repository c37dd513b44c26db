//! A non-moving mark-and-sweep collector with interior pointers.
