//! The default hasher beside hashbrown's, by key length.
//!
//! To find the length from which AES wins, run this with `AES_FROM`, in `maps/src/arch/x86_64.rs`,
//! as it is and again at `usize::MAX`.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use std::hash::BuildHasher;
use std::hint::black_box;
use std::time::Duration;

fn hash(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("hash");
    group.warm_up_time(Duration::from_millis(50)).measurement_time(Duration::from_millis(200));
    let (gort, hashbrown) =
        (gort::maps::RandomState::new(), hashbrown::DefaultHashBuilder::default());
    for len in [8, 16, 32, 64, 96, 128, 192, 256, 1024, 4096] {
        let key = "k".repeat(len);
        group.bench_function(BenchmarkId::new("gort", len), |bencher| {
            bencher.iter(|| gort.hash_one(black_box(key.as_str())));
        });
        group.bench_function(BenchmarkId::new("hashbrown", len), |bencher| {
            bencher.iter(|| hashbrown.hash_one(black_box(key.as_str())));
        });
    }
}

criterion_group!(benches, hash);
criterion_main!(benches);
