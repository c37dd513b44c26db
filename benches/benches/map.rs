//! Criterion benchmarks of `Map` beside hashbrown. The times are per operation.

mod map_work;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use map_work::{BASIC, Input, MIXED, MIXED_SIZES, SIZES, Work, ours, theirs};
use std::cell::LazyCell;
use std::hash::Hash;
use std::time::Duration;

/// Nothing is built until it is needed, so that a filter skips the large maps.
fn compare<'a>(criterion: &mut Criterion, name: String, peers: [&dyn Fn() -> Work<'a>; 2]) {
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    for (peer, build) in ["gort", "hashbrown"].into_iter().zip(peers) {
        let mut work = None;
        group.bench_function(peer, |bencher| {
            let work = work.get_or_insert_with(build);
            bencher.iter_custom(|wanted| {
                let (mut time, mut done) = (Duration::ZERO, 0);
                while done < wanted {
                    let (elapsed, operations) = work();
                    (time, done) = (time + elapsed, done + operations as u64);
                }
                time.mul_f64(wanted as f64 / done as f64)
            });
        });
    }
}

fn basic<K: Copy + Eq + Hash>(criterion: &mut Criterion, keys: &str, make: fn(usize) -> Input<K>) {
    for size in SIZES {
        let input = LazyCell::new(|| make(size));
        for name in BASIC {
            let peers: [&dyn Fn() -> _; 2] =
                [&|| ours::basic(name, &input), &|| theirs::basic(name, &input)];
            compare(criterion, format!("{name}/{keys}/{size}"), peers);
        }
    }
}

fn all(criterion: &mut Criterion) {
    basic(criterion, "u64", Input::integers);
    basic(criterion, "str", Input::strings);
    for (name, size) in MIXED.into_iter().flat_map(|name| MIXED_SIZES.map(|size| (name, size))) {
        let peers: [&dyn Fn() -> _; 2] =
            [&|| ours::mixed(name, size), &|| theirs::mixed(name, size)];
        compare(criterion, format!("{name}/mixed/{size}"), peers);
    }
}

criterion_group!(benches, all);
criterion_main!(benches);
