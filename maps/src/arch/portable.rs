//! Plain integer arithmetic, for any processor.

#![cfg_attr(test, allow(dead_code, reason = "tests compile this beside the target's own module"))]

/// Sets bit `i` for each byte `i` of `word`, counted from the low end, that equals `byte`.
#[inline(always)]
pub(crate) fn equal_bytes(word: u64, byte: u8) -> u8 {
    const LOW_SEVEN: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    let difference = word ^ u64::from_ne_bytes([byte; 8]);
    let top_bit_if_zero = !(((difference & LOW_SEVEN) + LOW_SEVEN) | difference | LOW_SEVEN);
    // The product gathers the eight top bits in its highest byte.
    ((top_bit_if_zero >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

#[inline(always)]
pub(crate) fn prefetch(_address: *const u8) {}

#[inline(always)]
pub(crate) fn aes_hash(_bytes: &[u8], _seeds: [u64; 2]) -> Option<u64> {
    None
}
