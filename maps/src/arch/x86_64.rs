//! SSE2, which the target guarantees, and AES, which is detected at run time.

use std::arch::x86_64::*;

/// The shortest key on which AES beats folded multiplies (`benches/benches/map_hash.rs`).
const AES_FROM: usize = 65;

/// Sets bit `i` for each byte `i` of `word`, counted from the low end, that equals `byte`.
#[inline(always)]
pub(crate) fn equal_bytes(word: u64, byte: u8) -> u8 {
    // SAFETY: this module is compiled only with SSE2.
    unsafe {
        let equal = _mm_cmpeq_epi8(_mm_cvtsi64_si128(word as i64), _mm_set1_epi8(byte as i8));
        _mm_movemask_epi8(equal) as u8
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
pub(crate) fn aes_hash(bytes: &[u8], seeds: [u64; 2]) -> Option<u64> {
    // SAFETY: AES has just been detected.
    (bytes.len() >= AES_FROM && is_x86_feature_detected!("aes"))
        .then(|| unsafe { aes_lanes(bytes, seeds) })
}

/// Four independent lanes take 64 bytes a step. Each block gets two rounds, since the difference
/// that one round leaves can be guessed, and cancelled by the next block, whatever the seed.
#[target_feature(enable = "aes")]
fn aes_lanes(bytes: &[u8], seeds: [u64; 2]) -> u64 {
    let key = _mm_set_epi64x(seeds[0] as i64, seeds[1] as i64);
    let mix = |a, b| _mm_aesenc_si128(_mm_aesenc_si128(_mm_xor_si128(a, b), key), key);
    let mut lanes = [mix(key, _mm_set1_epi64x(bytes.len() as i64)); 4];
    let mut absorb = |chunk: &[u8; 64]| {
        for (lane, block) in lanes.iter_mut().zip(chunk.as_chunks::<16>().0) {
            // SAFETY: `block` has the 16 bytes that are read.
            *lane = mix(*lane, unsafe { _mm_loadu_si128(block.as_ptr().cast()) });
        }
    };
    bytes[..bytes.len() - 1].as_chunks().0.iter().for_each(&mut absorb);
    absorb(bytes.last_chunk().expect("AES is used from 64 bytes"));
    // A round on one side only, so that swapping two lanes changes the result.
    let join = |a, b| _mm_aesenc_si128(a, b);
    let left = mix(join(lanes[0], lanes[1]), key);
    _mm_cvtsi128_si64(mix(left, join(lanes[2], lanes[3]))) as u64
}
