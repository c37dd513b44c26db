//! Three everyday choices, timed: a list or a map, presized or grown, and how to update a struct.

mod report;

use gort::maps::Map;
use serde_json::json;
use std::hint::black_box;
use std::time::Instant;

/// The operations in a pass: too many for the branch predictor to learn.
const PASS: usize = 100_000;

/// The nanoseconds per operation in the fastest of several passes.
fn nanoseconds<T>(operations: usize, mut pass: impl FnMut() -> T) -> f64 {
    let times = (0..7).map(|_| {
        let start = Instant::now();
        black_box(pass());
        start.elapsed()
    });
    report::round(times.min().unwrap_or_default().as_nanos() as f64 / operations as f64, 1)
}

fn names(count: usize) -> Vec<String> {
    (0..count).map(|index| format!("field-{index:02}")).collect()
}

/// A pass's worth of `names`, in a random order.
fn picks(names: &[String]) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..PASS).map(|_| names[random.usize(..names.len())].clone()).collect()
}

fn list_or_map() {
    report::note("Finding a string key: a scan of a list against a look-up in a map.");
    let rows = [1, 2, 3, 4, 6, 8, 9, 12, 16, 24, 32, 40].map(|keys| {
        let sought = picks(&names(keys));
        let list: Vec<(String, usize)> = names(keys).into_iter().zip(0..).collect();
        let map: Map<String, usize> = list.iter().cloned().collect();
        let scan = |name| list.iter().find(|(key, _)| key == name).map(|(_, value)| value);
        json!({
            "keys": keys,
            "list_ns": nanoseconds(PASS, || sought.iter().filter_map(scan).sum::<usize>()),
            "map_ns": nanoseconds(PASS, || sought.iter().map(|name| map[name]).sum::<usize>()),
        })
    });
    report::rows(&rows);
}

fn presized_or_grown() {
    report::note("Filling a map, per entry: with its capacity given, and grown from nothing.");
    let rows = [100, 10_000, 1_000_000].map(|entries| {
        let maps = PASS.div_ceil(entries);
        let fill = |capacity| {
            nanoseconds(maps * entries, || {
                for _ in 0..maps {
                    let mut map = Map::with_capacity(capacity);
                    (0..entries).for_each(|key| _ = map.insert(key, key));
                    black_box(map);
                }
            })
        };
        json!({ "entries": entries, "presized_ns": fill(entries), "grown_ns": fill(0) })
    });
    report::rows(&rows);
}

#[derive(Clone, Copy, Default)]
struct Traffic {
    requests: u64,
    bytes: u64,
    errors: u64,
}

impl Traffic {
    fn record(&mut self) {
        self.requests += 1;
        self.bytes += 512;
        self.errors += 1;
    }
}

type Ledger = Map<String, Traffic>;

fn slot<'a>(map: &'a mut Ledger, name: &str) -> &'a mut Traffic {
    map.get_mut(name).expect("every name is in the map")
}

fn time_update(
    method: &str,
    look_ups: u32,
    update: impl Fn(&mut Ledger, &str),
) -> serde_json::Value {
    let sought = picks(&names(1000));
    let mut map = names(1000).into_iter().map(|name| (name, Traffic::default())).collect();
    let ns = nanoseconds(PASS, || sought.iter().for_each(|name| update(black_box(&mut map), name)));
    json!({ "method": method, "look_ups": look_ups, "ns": ns })
}

fn updating_a_struct() {
    report::note("Updating three fields of a struct value.");
    report::rows(&[
        time_update("copy out and back", 2, |map, name| {
            let mut copy = map[name];
            copy.record();
            *slot(map, name) = copy;
        }),
        time_update("a look-up per field", 3, |map, name| {
            slot(map, name).requests += 1;
            slot(map, name).bytes += 512;
            slot(map, name).errors += 1;
        }),
        time_update("one look-up", 1, |map, name| slot(map, name).record()),
    ]);
}

fn main() {
    list_or_map();
    presized_or_grown();
    updating_a_struct();
}
