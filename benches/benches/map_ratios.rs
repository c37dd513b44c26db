//! The tables of docs/performance.md: `Map`, hashbrown and Go on the same work in one run.
//!
//! Passes of the two Rust maps alternate, and each one's fastest counts. Arguments choose the rows
//! whose `work/keys/size/` contains one of them. Go is left out if there is none on the PATH.

mod map_work;

use map_work::{BASIC, Input, MIXED, MIXED_SIZES, SIZES, Work, go, ours, theirs};
use std::hash::Hash;
use std::time::{Duration, Instant};

fn wanted(name: &str, keys: &str, size: usize) -> bool {
    let filters = Vec::from_iter(std::env::args().skip(1).filter(|a| !a.starts_with("--")));
    filters.is_empty() || filters.iter().any(|f| format!("{name}/{keys}/{size}/").contains(f))
}

/// The least nanoseconds per operation of each peer.
fn race(mut peers: [Work<'_>; 2]) -> [f64; 2] {
    let (start, mut best, mut passes) = (Instant::now(), [f64::MAX; 2], 0);
    while passes < 3 || start.elapsed() < Duration::from_millis(200) {
        for (work, best) in peers.iter_mut().zip(&mut best) {
            let (elapsed, operations) = work();
            *best = best.min(elapsed.as_nanos() as f64 / operations as f64);
        }
        passes += 1;
    }
    best
}

fn print(name: &str, keys: &str, size: usize, [gort, hashbrown]: [f64; 2], go: Option<f64>) {
    let go = go.map_or(String::new(), |go| format!("{go:9.2} {:6.2}", go / gort));
    println!("{name:9}{keys:6}{size:9}{gort:9.2}{hashbrown:10.2} {:6.2}{go}", hashbrown / gort);
}

fn basic<K: Copy + Eq + Hash>(keys: &str, make: fn(usize) -> Input<K>) {
    for size in SIZES {
        let names = Vec::from_iter(BASIC.into_iter().filter(|name| wanted(name, keys, size)));
        if names.is_empty() {
            continue;
        }
        let (go, input) = (go(keys, size, &names), make(size));
        for (row, name) in names.into_iter().enumerate() {
            let times = race([ours::basic(name, &input), theirs::basic(name, &input)]);
            print(name, keys, size, times, go.as_ref().map(|go| go[row]));
        }
    }
}

fn main() {
    println!("work     keys       size  gort ns hashbrown  ratio    Go ns  ratio");
    basic("u64", Input::integers);
    basic("str", Input::strings);
    for (name, size) in MIXED.into_iter().flat_map(|name| MIXED_SIZES.map(|size| (name, size))) {
        if wanted(name, "mixed", size) {
            print(
                name,
                "mixed",
                size,
                race([ours::mixed(name, size), theirs::mixed(name, size)]),
                None,
            );
        }
    }
}
