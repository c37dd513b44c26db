//! The slowest single insertion and removal on the way to 10M entries and back, and memory.
//! The keys are integers, or with the argument `str` strings.

mod map_work;

use map_work::{Input, SIZES, go, integer, ours, theirs};
use std::hash::Hash;
use std::time::Duration;

const ENTRIES: usize = 10_000_000;

/// Any one run may be interrupted, or be given memory that a hypervisor has yet to back.
const RUNS: usize = 5;

type Run<K> = fn(&[K]) -> Option<Duration>;

/// Prints the slowest insertion and removal of the best run, and of the worst.
fn report<K>(name: &str, keys: &[K], runs: [Run<K>; 2]) {
    let [insert, remove] = runs.map(|run| {
        let mut times = [(); RUNS].map(|()| run(keys).unwrap_or_default().as_secs_f64() * 1e3);
        times.sort_by(f64::total_cmp);
        format!("{:.2} to {:.2} ms", times[0], times[RUNS - 1])
    });
    println!("{name}: slowest insert {insert}, slowest remove {remove}");
}

fn latency<K: Copy + Eq + Hash>(name: &str, keys: &[K]) {
    report(&format!("{name}, gort"), keys, [ours::slowest_insert, ours::slowest_remove]);
    #[cfg(target_os = "linux")]
    {
        // SAFETY: this only changes how the kernel backs the process's memory.
        let small_pages =
            |on: u64| unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, on, 0_u64, 0_u64, 0_u64) };
        small_pages(1);
        report(
            &format!("{name}, gort without huge pages"),
            keys,
            [ours::slowest_insert, ours::slowest_remove],
        );
        small_pages(0);
    }
    report(&format!("{name}, hashbrown"), keys, [theirs::slowest_insert, theirs::slowest_remove]);
    if let Some(go) = go(name, keys.len(), &["slowest"]) {
        println!("{name}, Go: slowest insert {:.2} ms at best", go[0] / 1e6);
    }
}

/// The bytes of the table over those of hashbrown's: at the usual sizes, then over every length.
fn memory() {
    let (mut gort, mut hashbrown) = (ours::Map::new(), theirs::Map::new());
    let (mut log_sum, mut weights, mut over, mut worst) = (0.0, 0.0, 0.0, 0.0_f64);
    for len in 1..=ENTRIES {
        gort.insert(integer(len), len);
        hashbrown.insert(integer(len), len);
        let ratio = gort.stats().bytes as f64 / hashbrown.allocation_size() as f64;
        if SIZES.contains(&len) {
            println!("memory at {len}: {} bytes, {ratio:.2} of hashbrown's", gort.stats().bytes);
        }
        if len >= SIZES[0] {
            // Each doubling of the length counts alike.
            let weight = 1.0 / len as f64;
            (log_sum, weights) = (log_sum + ratio.ln() * weight, weights + weight);
            over += if ratio > 1.35 { weight } else { 0.0 };
            worst = worst.max(ratio);
        }
    }
    let (mean, over) = ((log_sum / weights).exp(), 100.0 * over / weights);
    println!("memory over all lengths: mean {mean:.2}, worst {worst:.2}, over 1.35 for {over:.0}%");
}

fn main() {
    memory();
    if std::env::args().any(|argument| argument == "str") {
        latency("str", &Input::strings(ENTRIES).present);
    } else {
        latency("u64", &Input::integers(ENTRIES).present);
    }
}
