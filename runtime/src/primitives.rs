//! What the lock-free protocols are made of. The model checks compile those protocols against
//! loom's versions of these instead.

pub(crate) use std::sync::atomic::{
    AtomicIsize, AtomicU8, AtomicU32, AtomicU64, AtomicUsize, fence,
};

pub(crate) use parking_lot::{Condvar, Mutex};

pub(crate) use crate::wait::spin::{SpinGuard, SpinLock};
