//! What is random about a map's order, and what is not.

mod report;

use gort::maps::{Map, Set};
use serde_json::{Value, json};
use std::collections::BTreeMap;

const DRAWS: usize = 400_000;

/// Each order that a three-key map is seen in, and how often.
fn orders() -> Vec<Value> {
    let map = Map::from([("a", 1), ("b", 2), ("c", 3)]);
    let mut counts = BTreeMap::new();
    for _ in 0..DRAWS {
        *counts.entry(Vec::from_iter(map.keys())).or_insert(0) += 1;
    }
    let row = |(order, count)| json!({ "order": order, "share": share(count) });
    counts.into_iter().map(row).collect()
}

/// How often each key of a set, which is a map without values, comes out of `pick`.
fn shares(keys: usize, method: &str, pick: fn(&Set<usize>) -> Option<&usize>) -> Value {
    let map = (0..keys).collect();
    let mut counts = vec![0; keys];
    for _ in 0..DRAWS {
        counts[*pick(&map).expect("the map has keys")] += 1;
    }
    json!({ "keys": keys, "method": method, "shares": Vec::from_iter(counts.into_iter().map(share)) })
}

fn share(count: usize) -> f64 {
    count as f64 / DRAWS as f64
}

fn main() {
    report::note(format!(
        "A map of three keys, iterated {DRAWS} times. It is one bucket of eight slots, and each\n\
         iteration starts at a random slot, so it has at most eight orders, all rotations."
    ));
    report::rows(&orders());

    report::note(
        "The first key is no fair draw: a key that follows empty slots gets their turns too.\n\
         random_entry is uniform.",
    );
    let rows = [4, 8].map(|keys| {
        [
            shares(keys, "first", |map| map.iter().next()),
            shares(keys, "random_entry", Set::random_entry),
        ]
    });
    report::rows(rows.as_flattened());
}
