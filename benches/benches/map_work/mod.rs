//! The work that the map benchmarks time. It is written once, and expanded for each kind of map.
//! `go/maps/main.go` does the same in Go.

#![allow(dead_code, reason = "each benchmark uses a part")]

use fastrand::Rng;
use std::hash::Hash;
use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};

pub const SIZES: [usize; 4] = [8, 1_000, 1_000_000, 10_000_000];
pub const BASIC: [&str; 6] = ["hit", "miss", "grow", "presized", "delete", "iterate"];
pub const MIXED_SIZES: [usize; 6] = [20, 700, 4_000, 50_000, 300_000, 1_500_000];
pub const MIXED: [&str; 9] =
    ["count", "group", "grid", "routes", "words", "strings", "churn", "refill", "clone"];

/// The least operations in a pass: too many for the branch predictor to learn.
const PASS: usize = 1 << 17;

/// Does one pass, and returns the time that counts and the number of operations in it.
pub type Work<'a> = Box<dyn FnMut() -> (Duration, usize) + 'a>;

/// The `index`th key. All differ, and they look random.
pub fn integer(index: usize) -> u64 {
    let mixed = (index as u64 + 1).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (mixed ^ mixed >> 31).wrapping_mul(0x94d0_49bb_1331_11eb)
}

/// The `index`th word, of 6 to 14 letters. All differ.
pub fn word(index: usize) -> String {
    let letters = |mut digits: u64, count| {
        (0..count).map(move |_| {
            let letter = char::from(b'a' + (digits % 26) as u8);
            digits /= 26;
            letter
        })
    };
    letters(integer(index) >> 8, integer(index) % 9).chain(letters(index as u64, 6)).collect()
}

/// The keys for one size.
pub struct Input<K> {
    pub present: Vec<K>,
    shuffled: Vec<K>,
    hits: Vec<K>,
    misses: Vec<K>,
}

impl Input<u64> {
    pub fn integers(size: usize) -> Self {
        Self::new(size, |indices| indices.iter().map(|&index| integer(index)).collect())
    }
}

impl Input<&'static str> {
    /// Each list has a text of its own, so that equal keys are at different addresses.
    pub fn strings(size: usize) -> Self {
        Self::new(size, |indices| {
            let text: String = indices.iter().map(|&index| word(index) + " ").collect();
            text.leak().split_terminator(' ').collect()
        })
    }
}

impl<K> Input<K> {
    fn new(size: usize, keys: impl Fn(&[usize]) -> Vec<K>) -> Self {
        let mut random = Rng::with_seed(1);
        let mut order = Vec::from_iter(0..size);
        let present = keys(&order);
        random.shuffle(&mut order);
        let count = size.clamp(PASS, 1 << 21);
        let hits = Vec::from_iter((0..count).map(|_| random.usize(..size)));
        let misses = Vec::from_iter(size..size + count);
        Self { present, shuffled: keys(&order), hits: keys(&hits), misses: keys(&misses) }
    }
}

fn timed<T>(operations: usize, work: impl FnOnce() -> T) -> (Duration, usize) {
    let start = Instant::now();
    let result = black_box(work());
    let elapsed = start.elapsed();
    drop(result);
    (elapsed, operations)
}

macro_rules! work_for {
    ($module:ident, $map:ty) => {
        pub mod $module {
            use super::*;

            pub type Map<K, V> = $map;

            #[inline(always)]
            fn fill<K: Copy + Eq + Hash>(mut map: Map<K, u64>, keys: &[K]) -> Map<K, u64> {
                for (value, &key) in (0..).zip(keys) {
                    map.insert(key, value);
                }
                map
            }

            /// One of [`BASIC`].
            pub fn basic<'a, K: Copy + Eq + Hash>(name: &str, input: &'a Input<K>) -> Work<'a> {
                let keys = &input.present[..];
                let rounds = PASS.div_ceil(keys.len());
                let operations = rounds * keys.len();
                match name {
                    "hit" | "miss" => {
                        let sought = if name == "hit" { &input.hits } else { &input.misses };
                        let map = fill(Map::new(), keys);
                        Box::new(move || {
                            let map = black_box(&map);
                            timed(sought.len(), || {
                                sought.iter().map(|key| map.get(key).map_or(1, |v| *v)).sum::<u64>()
                            })
                        })
                    }
                    "grow" | "presized" => {
                        let capacity = if name == "grow" { 0 } else { keys.len() };
                        Box::new(move || {
                            timed(operations, || {
                                (0..rounds).fold(None, |_, _| {
                                    Some(black_box(fill(Map::with_capacity(capacity), keys)))
                                })
                            })
                        })
                    }
                    "delete" => Box::new(move || {
                        let mut maps = Vec::from_iter((0..rounds).map(|_| fill(Map::new(), keys)));
                        timed(operations, || {
                            for map in &mut maps {
                                input.shuffled.iter().for_each(|key| _ = map.remove(key));
                            }
                        })
                    }),
                    "iterate" => {
                        // Several maps, or the branch predictor would learn a small one by heart.
                        let count = rounds.min(32);
                        let maps = Vec::from_iter((0..count).map(|_| fill(Map::new(), keys)));
                        Box::new(move || {
                            timed(operations, || {
                                let mut sum = 0;
                                for map in maps.iter().cycle().take(rounds) {
                                    for value in black_box(map).values() {
                                        sum += value;
                                    }
                                }
                                sum
                            })
                        })
                    }
                    _ => panic!("there is no work called {name}"),
                }
            }

            /// One of [`MIXED`], on maps of up to `size` entries.
            pub fn mixed(name: &str, size: usize) -> Work<'static> {
                let mut random = Rng::with_seed(2);
                let count = (size * 2).max(PASS);
                let picks = Vec::from_iter((0..count).map(|_| random.usize(..size)));
                // Each run of picks goes to a new map.
                let run = size * 8;
                macro_rules! on_new_maps {
                    ($items:expr, |$each:ident: $type:ty, $item:pat_param| $body:expr) => {{
                        let items = $items;
                        Box::new(move || {
                            timed(count, || {
                                for items in items.chunks(run) {
                                    let mut $each = <$type>::new();
                                    for $item in items {
                                        $body;
                                    }
                                    black_box($each.len());
                                }
                            })
                        })
                    }};
                }
                match name {
                    "count" => on_new_maps!(picks, |map: Map<u32, u32>, &pick| {
                        *map.entry(pick as u32).or_insert(0) += 1
                    }),
                    "group" => on_new_maps!(picks, |map: Map<u64, Vec<u32>>, &pick| {
                        map.entry(integer(pick)).or_default().push(pick as u32)
                    }),
                    "grid" => {
                        let side = size.isqrt();
                        let cells =
                            picks.iter().map(|pick| ((pick / side) as i32, (pick % side) as i32));
                        on_new_maps!(Vec::from_iter(cells), |map: Map<(i32, i32), u64>, &(x, y)| {
                            let near =
                                [(x + 1, y), (x, y + 1)].map(|c| map.get(&c).map_or(1, |v| *v));
                            map.insert((x, y), near[0].wrapping_add(near[1]))
                        })
                    }
                    "routes" => {
                        let routes = picks.iter().map(|pick| (word(pick / 4), (pick % 4) as u16));
                        on_new_maps!(
                            Vec::from_iter(routes),
                            |map: Map<(&str, u16), u64>, (host, port)| {
                                *map.entry((host, *port)).or_default() += 1
                            }
                        )
                    }
                    "words" => {
                        let words = picks.iter().map(|&pick| word(pick));
                        on_new_maps!(Vec::from_iter(words), |map: Map<String, u64>, word| {
                            match map.get_mut(word.as_str()) {
                                Some(count) => *count += 1,
                                None => _ = map.insert(word.clone(), 1),
                            }
                        })
                    }
                    "strings" => {
                        let paths =
                            picks.iter().map(|&pick| format!("/users/{}/{pick}", word(pick)));
                        on_new_maps!(Vec::from_iter(paths), |map: Map<String, usize>, path| {
                            if map.remove(path).is_none() {
                                map.insert(path.clone(), path.len());
                            }
                        })
                    }
                    "churn" => {
                        let mut map = fill(Map::new(), &Vec::from_iter((0..size).map(integer)));
                        let mut oldest = 0;
                        Box::new(move || {
                            timed(count, || {
                                for _ in 0..count {
                                    map.remove(&integer(oldest));
                                    map.insert(integer(oldest + size), 0);
                                    oldest += 1;
                                }
                            })
                        })
                    }
                    "refill" => {
                        let mut map = Map::new();
                        Box::new(move || {
                            timed(count, || {
                                for (index, pick) in picks.chunks(size).enumerate() {
                                    map.extend(pick.iter().map(|&pick| (pick + index, pick)));
                                    map.clear();
                                }
                            })
                        })
                    }
                    "clone" => {
                        let map: Map<usize, String> = (0..size).map(|i| (i, word(i))).collect();
                        let rounds = count / 2 / size;
                        Box::new(move || {
                            timed(rounds * size, || {
                                for _ in 0..rounds {
                                    black_box(map.clone()).retain(|key, _| key % 2 == 0);
                                }
                            })
                        })
                    }
                    _ => panic!("there is no work called {name}"),
                }
            }

            /// The slowest insertion of `keys` into a new map.
            pub fn slowest_insert<K: Copy + Eq + Hash>(keys: &[K]) -> Option<Duration> {
                let mut map = Map::new();
                keys.iter().map(|&key| timed(1, || map.insert(key, 0_u64)).0).max()
            }

            /// The slowest removal of `keys` from a map that has them.
            pub fn slowest_remove<K: Copy + Eq + Hash>(keys: &[K]) -> Option<Duration> {
                let mut map = fill(Map::new(), keys);
                keys.iter().map(|key| timed(1, || map.remove(key)).0).max()
            }
        }
    };
}

work_for!(ours, gort::maps::Map<K, V>);
work_for!(theirs, hashbrown::HashMap<K, V>);

/// The nanoseconds that Go takes for each piece of work, if there is a `go` on the PATH.
pub fn go(keys: &str, size: usize, works: &[&str]) -> Option<Vec<f64>> {
    let program = concat!(env!("CARGO_MANIFEST_DIR"), "/go/maps/main.go");
    let mut command = Command::new("go");
    let output =
        command.args(["run", program, keys, &size.to_string()]).args(works).output().ok()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).lines().map(|line| line.parse().ok()).collect()
}
