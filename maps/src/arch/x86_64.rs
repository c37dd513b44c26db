//! SSE2, which the target guarantees, and AES, which is detected at run time.

use std::arch::x86_64::*;

/// AES takes 64 bytes a step, and beats folded multiplies from the first (`benches/benches/map_hash.rs`).
const AES_FROM: usize = 64;
const _: () = assert!(AES_FROM > crate::hash::MEDIUM);

/// Sets bit `i` for each byte `i` of `word`, from the low end, that equals `byte.max(1)`.
#[inline(always)]
pub(crate) fn equal_bytes(word: u64, byte: u8) -> u32 {
    // SAFETY: this module is compiled only with SSE2.
    unsafe {
        let byte = _mm_cvtsi32_si128(byte.into());
        let eight = _mm_shufflelo_epi16::<0>(_mm_unpacklo_epi8(byte, byte));
        // The upper halves never match: these bytes are at least 1, and those of `word` are 0.
        let wanted = _mm_max_epu8(eight, _mm_set1_epi8(1));
        _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_cvtsi64_si128(word as i64), wanted)) as u32
    }
}

/// Sets a bit for each zero byte: the low eight for `low`, and the next eight for `high`.
#[inline(always)]
pub(crate) fn zero_bytes(low: u64, high: u64) -> u32 {
    // SAFETY: this module is compiled only with SSE2.
    unsafe {
        let bytes = _mm_set_epi64x(high as i64, low as i64);
        _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128())) as u32
    }
}

/// Starts to load a cache line. The address need not be valid.
#[inline(always)]
pub(crate) fn prefetch(address: *const u8) {
    // SAFETY: this module is compiled only with SSE2, and a prefetch never faults.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

/// Hashes with AES rounds, if the processor has them and they are faster at this length.
#[inline]
pub(crate) fn aes_hash(bytes: &[u8], seed: u64, secret: u64) -> Option<u64> {
    // SAFETY: AES has just been detected.
    (bytes.len() >= AES_FROM && is_x86_feature_detected!("aes"))
        .then(|| unsafe { aes_lanes(bytes, seed, secret) })
}

/// Four independent lanes take 64 bytes a step. A block gets a round of its own before it joins its
/// lane, since the difference that a single round leaves can be guessed, and cancelled by the next
/// block, whatever the seed.
#[target_feature(enable = "aes")]
fn aes_lanes(bytes: &[u8], seed: u64, secret: u64) -> u64 {
    let key = _mm_set_epi64x(seed as i64, secret as i64);
    let stir = |block| _mm_aesenc_si128(_mm_xor_si128(block, key), key);
    let absorb = |lanes: &mut [__m128i; 4], chunk: &[u8; 64]| {
        for (lane, block) in lanes.iter_mut().zip(chunk.as_chunks::<16>().0) {
            // SAFETY: `block` has the 16 bytes that are read.
            *lane =
                _mm_aesenc_si128(*lane, stir(unsafe { _mm_loadu_si128(block.as_ptr().cast()) }));
        }
    };
    let mut lanes = [stir(_mm_set1_epi64x(bytes.len() as i64)); 4];
    for chunk in bytes[..bytes.len() - 1].as_chunks().0 {
        absorb(&mut lanes, chunk);
    }
    absorb(&mut lanes, bytes.last_chunk().expect("AES is used from 64 bytes"));
    // Each lane gets a different number of rounds, so that swapping two changes the result.
    let [a, b, c, d] = lanes;
    let joined = _mm_aesenc_si128(_mm_aesenc_si128(_mm_aesenc_si128(a, b), c), d);
    _mm_cvtsi128_si64(stir(stir(joined))) as u64
}
