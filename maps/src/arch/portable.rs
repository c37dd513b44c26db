//! Plain integer arithmetic, for any processor.

#![cfg_attr(test, allow(dead_code, reason = "tests compile this beside the target's own module"))]

#[inline(always)]
pub(crate) fn equal_bytes(word: u64, byte: u8) -> u32 {
    zero_bytes(word ^ u64::from_ne_bytes([byte.max(1); 8]), u64::MAX)
}

#[inline(always)]
pub(crate) fn zero_bytes(low: u64, high: u64) -> u32 {
    const LOW_SEVEN: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    let of = |word: u64| {
        let top_bit_if_zero = !(((word & LOW_SEVEN) + LOW_SEVEN) | word | LOW_SEVEN);
        // The product gathers the eight top bits in its highest byte.
        ((top_bit_if_zero >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32
    };
    of(low) | of(high) << 8
}

#[inline(always)]
pub(crate) fn prefetch(_address: *const u8) {}

#[inline(always)]
pub(crate) fn aes_hash(_bytes: &[u8], _seed: u64, _secret: u64) -> Option<u64> {
    None
}
