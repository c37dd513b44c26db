//! Seeds for `math/rand`, and short reads for `crypto/rand`.

mod cooked;
#[cfg(target_os = "linux")]
mod reserve;

use gort_runtime::Extern;

use self::cooked::COOKED;
use crate::binding::quick;

pub fn externs() -> Vec<Extern> {
    vec![
        quick("random_word", || fastrand::u64(..)),
        quick("random_seed", seed),
        #[cfg(target_os = "linux")]
        quick("random_reserve", reserve::fill),
    ]
}

/// Fills the lagged Fibonacci generator's state as Go does: with Park and Miller's generator, three
/// draws to a word, over a table of constants.
fn seed(state: &mut [i64], seed: i64) {
    const MODULUS: i64 = (1 << 31) - 1;
    let start = Some(seed.rem_euclid(MODULUS)).filter(|&start| start != 0).unwrap_or(89_482_311);
    let mut draws = std::iter::successors(Some(start), |x| Some(x * 48_271 % MODULUS)).skip(21);
    for (word, constant) in state.iter_mut().zip(COOKED) {
        *word = draws.by_ref().take(3).fold(0, |word, draw| word << 20 ^ draw) ^ constant;
    }
}
