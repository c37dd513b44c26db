//! The default hasher, and the short cuts that the map takes for small tables and short strings.
//!
//! Integers are gathered into 128 bits and mixed by a folded multiply, and so is a string of up to
//! 16 bytes. Longer ones take a multiply per 16 bytes, or AES rounds where those are faster. The
//! seed makes collisions hard to prepare in advance, but this is not a cryptographic hash.

use crate::{arch, random};
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};

/// 2^64 over the golden ratio: multiples of it spread evenly.
pub const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// After one multiply, evenly spaced keys are still evenly spaced, and with most multipliers some
/// spacings crowd into few buckets: with `GOLDEN`, 40% of the keys `i << 32` overflow. This one was
/// the best of a million at its worst power-of-two spacing, in tables of 2^4 to 2^17 buckets.
pub const SPREAD: u64 = 0xc48b_ef9c_b631_465b;

/// The longest string that is hashed by one multiply.
pub const SHORT: usize = 16;

/// The longest that is hashed by multiplies on every processor.
pub const MEDIUM: usize = 63;

/// The default [`BuildHasher`]. Each one has its own seed.
#[derive(Clone)]
pub struct RandomState {
    seed: u64,
}

impl RandomState {
    /// A state with a random seed.
    #[inline]
    pub fn new() -> Self {
        Self { seed: random::fresh() }
    }

    /// A state that gives the same hashes in every run on one kind of processor.
    #[inline]
    pub fn with_seed(seed: u64) -> Self {
        Self { seed: random::derived(seed, u64::MAX) }
    }
}

impl Default for RandomState {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for RandomState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RandomState").finish_non_exhaustive()
    }
}

impl BuildHasher for RandomState {
    type Hasher = DefaultHasher;

    #[inline(always)]
    fn build_hasher(&self) -> DefaultHasher {
        DefaultHasher {
            mixer: Mixer::new(self.seed),
            pending: 0,
            pending_bits: 0,
            after_bytes: false,
        }
    }

    #[inline(always)]
    #[expect(clippy::manual_hash_one, reason = "this is `hash_one`, with inlining forced")]
    fn hash_one<T: Hash>(&self, key: T) -> u64 {
        let mut hasher = self.build_hasher();
        key.hash(&mut hasher);
        hasher.finish()
    }
}

/// The steps of the default hasher, for a client that lays out its keys itself.
#[derive(Clone, Copy)]
pub struct Mixer {
    state: u64,
    secret: u64,
}

impl Mixer {
    /// Starts from a random seed.
    #[inline(always)]
    pub fn new(seed: u64) -> Self {
        Self { state: seed, secret: seed.wrapping_mul(GOLDEN).rotate_left(32) }
    }

    /// Adds a word.
    #[inline(always)]
    pub fn word(self, word: u64) -> Self {
        Self { state: fold(word ^ self.state, SPREAD), ..self }
    }

    /// Adds bytes, and their number.
    #[inline(always)]
    pub fn bytes(self, bytes: &[u8]) -> Self {
        let mixed = if bytes.len() <= SHORT {
            let (low, high) = short_words(bytes);
            fold(low ^ self.state, high ^ self.secret)
        } else {
            hash_long(bytes, self.state, self.secret)
        };
        Self { state: mixed.wrapping_add(bytes.len() as u64), ..self }
    }

    /// The hash of all that has been added.
    #[inline(always)]
    pub fn finish(self) -> u64 {
        self.state
    }
}

impl fmt::Debug for Mixer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mixer").finish_non_exhaustive()
    }
}

/// The hasher that [`RandomState`] builds.
#[derive(Clone)]
pub struct DefaultHasher {
    mixer: Mixer,
    // Once a key's `Hash` is inlined, the count and the flag are constants and cost nothing.
    pending: u128,
    pending_bits: u32,
    after_bytes: bool,
}

impl DefaultHasher {
    /// A hasher with a fixed seed, the same for every call.
    pub fn new() -> Self {
        RandomState::with_seed(0).build_hasher()
    }

    #[inline(always)]
    fn gather(&mut self, number: u128, bits: u32) {
        if self.pending_bits + bits > 128 {
            (self.mixer.state, self.pending, self.pending_bits) = (self.finish(), 0, 0);
        }
        self.pending |= number << self.pending_bits;
        self.pending_bits += bits;
        self.after_bytes = false;
    }
}

impl Default for DefaultHasher {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for DefaultHasher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DefaultHasher").finish_non_exhaustive()
    }
}

/// Sends each named method of `Hasher` to `self.gather`.
macro_rules! gather_integers {
    ($($method:ident: $integer:ty),*) => {$(
        #[inline(always)]
        fn $method(&mut self, number: $integer) {
            self.gather(number as u128, <$integer>::BITS);
        }
    )*};
}

impl Hasher for DefaultHasher {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        self.mixer = self.mixer.bytes(bytes);
        self.after_bytes = true;
    }

    #[inline(always)]
    fn write_u8(&mut self, number: u8) {
        // `str` ends itself with 0xff. `write` has mixed in the length, which does the same job.
        if !(std::mem::take(&mut self.after_bytes) && number == 0xff) {
            self.gather(number.into(), 8);
        }
    }

    gather_integers!(write_u16: u16, write_u32: u32, write_u64: u64, write_u128: u128, write_usize: usize);

    #[inline(always)]
    fn finish(&self) -> u64 {
        let (low, high) = (self.pending as u64, (self.pending >> 64) as u64);
        match self.pending_bits {
            0 => self.mixer.finish(),
            1..=64 => self.mixer.word(low).finish(),
            _ => scatter(fold(low ^ self.mixer.state, high ^ self.mixer.secret)),
        }
    }
}

/// Tells apart the keys of a one-bucket map at a cost that does not depend on their length. Only
/// the top byte of the result is meaningful.
#[derive(Clone, Debug, Default)]
pub struct Fingerprint(u64);

impl Fingerprint {
    #[inline(always)]
    fn gather(&mut self, number: u128, _bits: u32) {
        self.0 = self.0.rotate_left(11) ^ number as u64 ^ ((number >> 64) as u64).rotate_left(23);
    }
}

impl Hasher for Fingerprint {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        let (low, high) = short_words(&bytes[bytes.len().saturating_sub(16)..]);
        self.write_u64(low.wrapping_add(bytes.len() as u64) ^ high.rotate_left(23));
    }

    gather_integers!(
        write_u8: u8, write_u16: u16, write_u32: u32, write_u64: u64, write_u128: u128, write_usize: usize
    );

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0.wrapping_mul(GOLDEN)
    }
}

/// `a == b`, without the call to `memcmp` when they are short.
#[inline(always)]
pub fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    if a.len() != b.len() {
        return false;
    }
    if a.len() > 32 {
        return a == b;
    }
    if a.len() > 16 {
        return (a.first_chunk::<16>() == b.first_chunk())
            & (a.last_chunk::<16>() == b.last_chunk());
    }
    match (quarters(a), quarters(&b[..a.len()])) {
        // One at a time: fewer operations then wait for a stored key that is not in the cache.
        (Some(a), Some(b)) => a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3],
        _ => short_words(a) == short_words(b),
    }
}

/// Multiplies to 128 bits and folds the halves, so that every input bit reaches every output bit.
#[inline(always)]
fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

/// A second multiply for wide integers, whose first has a random multiplier that may be a poor one.
/// The rotation puts the best bits where the table looks.
#[inline(always)]
fn scatter(mixed: u64) -> u64 {
    mixed.wrapping_mul(GOLDEN).rotate_left(28)
}

/// Four pieces that cover a string of 4 to 16 bytes. All those lengths take one path, because a
/// branch on the length of a word of text is unpredictable.
#[inline(always)]
fn quarters(bytes: &[u8]) -> Option<[u32; 4]> {
    let (last, step) = (bytes.len().checked_sub(4)?, bytes.len() / 8 * 4);
    // SAFETY: `step <= last` for any length from 4, so all four reads lie within `bytes`.
    let at = |index| unsafe { bytes.as_ptr().add(index).cast::<u32>().read_unaligned() };
    Some([at(0), at(last), at(step), at(last - step)])
}

/// Two words that, with the length, determine a string of at most 16 bytes.
#[inline(always)]
fn short_words(bytes: &[u8]) -> (u64, u64) {
    let join = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
    match (quarters(bytes), bytes) {
        (Some([a, b, c, d]), _) => (join(a, d), join(b, c)),
        (None, &[first, ..]) => {
            (join(first.into(), bytes[bytes.len() / 2].into()), bytes[bytes.len() - 1].into())
        }
        (None, []) => (0, 0),
    }
}

/// Hashes more than 16 bytes. Two lanes work inward from the ends until they meet.
#[inline(never)]
fn hash_long(bytes: &[u8], state: u64, secret: u64) -> u64 {
    if let Some(hash) = arch::aes_hash(bytes, state, secret) {
        return hash;
    }
    let absorb = |lane: u64, block: &[u8; 16]| {
        let block = u128::from_le_bytes(*block);
        fold(block as u64 ^ lane, (block >> 64) as u64 ^ secret)
    };
    let (mut front, mut back) = (state, state.wrapping_add(secret).rotate_left(17));
    let blocks = bytes.as_chunks().0.iter().zip(bytes.as_rchunks().1.iter().rev());
    for (first, last) in blocks.take(bytes.len().div_ceil(32)) {
        (front, back) = (absorb(front, first), absorb(back, last));
    }
    front ^ back
}
