//! Iteration order, random entries, and how the default hasher spreads keys.

use gort_maps::raw::same_bytes;
use gort_maps::{Map, RandomState, Set};
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hash};

fn order<S>(set: &Set<u32, S>) -> Vec<u32> {
    set.iter().copied().collect()
}

fn seeded(seed: u64, len: u32) -> Set<u32> {
    let mut set = Set::with_seed(seed);
    (0..len).for_each(|key| _ = set.insert(key));
    set
}

#[test]
fn one_bucket_comes_in_its_rotations() {
    for len in [3, 8] {
        let mut set: Set<u32> = (0..len).collect();
        let rotations =
            HashSet::from_iter((0..len).map(|first| (first..len).chain(0..first).collect()));
        assert_eq!(HashSet::<Vec<u32>>::from_iter((0..1000).map(|_| order(&set))), rotations);
        let by_cursor = (0..1000).map(|_| {
            let mut cursor = set.cursor();
            std::iter::from_fn(|| cursor.next().copied()).collect()
        });
        assert_eq!(HashSet::from_iter(by_cursor), rotations);
    }
}

#[test]
fn a_larger_map_starts_anywhere_and_has_its_own_seed() {
    let set: Set<u32> = (0..1000).collect();
    assert!(HashSet::<_>::from_iter((0..5000).map(|_| set.iter().next())).len() > 500);
    assert_ne!(set.hasher().hash_one(1), Set::<u32>::new().hasher().hash_one(1));
}

#[test]
fn a_seed_fixes_the_order_and_the_random_entries() {
    let draws = |set: &Set<u32>| Vec::from_iter((0..50).map(|_| *set.random_entry().unwrap()));
    let (a, b, other) = (seeded(1, 500), seeded(1, 500), seeded(2, 500));
    assert_eq!([order(&a), order(&a), order(&a.clone())], [0; 3].map(|_| order(&b)));
    assert_ne!(order(&a), order(&other));
    assert_eq!(draws(&a), draws(&b));
    assert_ne!(draws(&a), draws(&a));
}

#[test]
fn random_entries_are_uniform() {
    let (growing, mut sparse) = (seeded(3, 835), seeded(4, 5000));
    assert!(growing.stats().evacuation.is_some() && growing.stats().overflow_buckets > 0);
    let _puts_off_shrinking = sparse.detached_cursor();
    sparse.retain(|&key| key < 3);
    for set in [seeded(1, 1), seeded(1, 4), seeded(2, 8), growing, sparse] {
        let mut counts = vec![0.0_f64; set.len()];
        (0..1000 * set.len()).for_each(|_| counts[*set.random_entry().unwrap() as usize] += 1.0);
        let chi_squared: f64 = counts.iter().map(|count| (count - 1000.0).powi(2) / 1000.0).sum();
        let len = set.len() as f64;
        assert!(chi_squared < len + 5.0 * (2.0 * len).sqrt(), "{chi_squared} for {len} keys");
    }
    assert_eq!(Map::<u8, u8>::new().random_entry(), None);
}

#[test]
fn every_byte_of_a_string_counts() {
    let (state, mut hashes, mut map) = (RandomState::with_seed(1), HashMap::new(), Map::new());
    for len in 0..300 {
        let changed = (0..len).map(|at| "a".repeat(at) + "b" + &"a".repeat(len - at - 1));
        for text in changed.chain(["a".repeat(len)]) {
            assert_eq!(hashes.insert(state.hash_one(&text), text.clone()), None, "{text}");
            assert_ne!(same_bytes(text.as_bytes(), &vec![b'a'; len]), text.contains('b'));
            assert_eq!(map.insert(text, ()), None);
        }
    }
    assert!(hashes.values().all(|text| map.contains_key(text.as_str())));
    assert_ne!(state.hash_one(("ab", "c")), state.hash_one(("a", "bc")));
}

#[test]
fn regular_keys_spread_as_well_as_random_ones() {
    fn check<K: Hash + Eq>(name: &str, key: impl Fn(u64) -> K) {
        let mut set = Set::with_seed(1);
        set.extend((0..24_000).map(key));
        // Random keys at this load overflow 14% of the buckets.
        assert!(
            set.stats().overflow_buckets * 5 < set.stats().buckets,
            "{name}: {:?}",
            set.stats()
        );
    }
    (0..48).for_each(|shift| check(&format!("shifted by {shift}"), |i| i << shift));
    check("floats", |i| (i as f64).to_bits());
    check("narrow pairs", |i| (i as u32 / 150, i as u32 % 150));
    check("wide pairs", |i| (i / 150, i % 150));
    check("decimal", |i| i.to_string());
    check("padded", |i| format!("{i:024}"));
    check("long", |i| format!("{i:<200}"));
}
