//! Where seeds, iteration starts and random entries get their randomness.

use std::cell::Cell;
use std::hash::BuildHasher;

thread_local! {
    /// Zero until the first use, which seeds it from the operating system.
    static STATE: Cell<u64> = const { Cell::new(0) };
}

/// The next number from this thread's generator.
#[inline]
pub(crate) fn fresh() -> u64 {
    let state = match STATE.get() {
        0 => from_the_system(),
        state => state,
    };
    let mut generator = fastrand::Rng::with_seed(state);
    let number = generator.u64(..);
    STATE.set(generator.get_seed());
    number
}

/// A number that looks random, and depends on `seed` and `index` alone.
#[inline]
pub(crate) fn derived(seed: u64, index: u64) -> u64 {
    let first = |seed| fastrand::Rng::with_seed(seed).u64(..);
    first(first(seed) ^ first(!index))
}

#[cold]
fn from_the_system() -> u64 {
    std::hash::RandomState::new().hash_one(())
}
