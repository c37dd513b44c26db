//! Keys and values that count their lives, and that can be made to collide, panic or lie.

#![allow(dead_code, reason = "each test uses a part")]

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::hash::{BuildHasher, Hash, Hasher};
use std::panic::resume_unwind;

thread_local! {
    static ALIVE: RefCell<HashSet<u64>> = RefCell::default();
    static SERIAL: Cell<u64> = const { Cell::new(0) };
    /// The calls to `Hash`, `Eq`, `Clone` and `Drop` that are left before one panics.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
    static LIAR: RefCell<Option<fastrand::Rng>> = const { RefCell::new(None) };
}

/// What a deliberate panic carries.
pub struct Deliberate;

pub fn set_fuse(calls: Option<u32>) {
    FUSE.set(calls);
}

/// Makes `Hash` and `Eq` give a wrong answer one time in eight.
pub fn set_liar(seed: Option<u64>) {
    LIAR.set(seed.map(fastrand::Rng::with_seed));
}

pub fn alive() -> usize {
    ALIVE.with_borrow(HashSet::len)
}

/// How many seeds to try: `usual`, unless `SEEDS` asks for more, or for fewer under valgrind.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(usual, |count| count.parse().expect("SEEDS is a number"))
}

fn burn_fuse() {
    if FUSE.replace(FUSE.get().and_then(|calls| calls.checked_sub(1))) == Some(0) {
        // Unlike `panic!`, this prints nothing.
        resume_unwind(Box::new(Deliberate));
    }
}

fn lie() -> Option<u32> {
    LIAR.with_borrow_mut(|liar| liar.as_mut().and_then(|r| (r.u8(..8) == 0).then(|| r.u32(..))))
}

/// A number that fails the test if it is used or dropped after it has been dropped.
#[derive(Debug)]
pub struct Tracked {
    pub number: u32,
    serial: u64,
}

impl Tracked {
    pub fn new(number: u32) -> Self {
        let serial = SERIAL.replace(SERIAL.get() + 1);
        ALIVE.with_borrow_mut(|alive| alive.insert(serial));
        Self { number, serial }
    }

    pub fn get(&self) -> u32 {
        assert!(ALIVE.with_borrow(|alive| alive.contains(&self.serial)), "{self:?} is dead");
        self.number
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        assert!(ALIVE.with_borrow_mut(|alive| alive.remove(&self.serial)), "{self:?} is dead");
        burn_fuse();
    }
}

impl Clone for Tracked {
    fn clone(&self) -> Self {
        burn_fuse();
        Self::new(self.get())
    }
}

impl Hash for Tracked {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        burn_fuse();
        hasher.write_u32(lie().unwrap_or(self.number));
    }
}

impl PartialEq for Tracked {
    fn eq(&self, other: &Self) -> bool {
        burn_fuse();
        (self.number == other.number) != lie().is_some()
    }
}

impl Eq for Tracked {}

/// A seeded hash of which only some bits survive. With none, it is constant.
#[derive(Clone)]
pub struct Masked(pub gort_maps::RandomState, pub u64);

pub struct MaskedHasher(gort_maps::DefaultHasher, u64);

impl BuildHasher for Masked {
    type Hasher = MaskedHasher;

    fn build_hasher(&self) -> MaskedHasher {
        MaskedHasher(self.0.build_hasher(), self.1)
    }
}

impl Hasher for MaskedHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.finish() & self.1
    }
}
