//! What depends on the processor. Each target exports the same items.

#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
mod portable;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86_64;

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
pub(crate) use portable::{aes_hash, equal_bytes, prefetch, zero_bytes};
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub(crate) use x86_64::{aes_hash, equal_bytes, prefetch, zero_bytes};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_target_finds_the_same_bytes() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut byte = || [0, 1, 2, 0x7f, 0x80, 0x81, 0xff][random.usize(..7)];
        for _ in 0..10_000 {
            let (bytes, wanted): ([u8; 8], _) = (std::array::from_fn(|_| byte()), byte());
            let mask = |wanted| (0..8).map(|i| u32::from(bytes[i] == wanted) << i).sum::<u32>();
            let word = u64::from_le_bytes(bytes);
            assert_eq!(equal_bytes(word, wanted), mask(wanted.max(1)));
            assert_eq!(portable::equal_bytes(word, wanted), mask(wanted.max(1)));
            assert_eq!(zero_bytes(u64::MAX, word), mask(0) << 8);
            assert_eq!(portable::zero_bytes(u64::MAX, word), mask(0) << 8);
        }
    }
}
