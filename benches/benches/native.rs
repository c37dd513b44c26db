//! What compiled code pays for calls, splits, copies, switches, allocation and marking.

mod native_work;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use gort::runtime::{Config, Instance, Runtime, Strategy};
use gort::stacks::{FrameLayout, Slot, StackPool, Value};
use native_work::{instance, program, time};
use std::hint::black_box;
use std::time::Duration;

fn compiled(criterion: &mut Criterion) {
    let program = program();
    let segmented = Config { strategy: Strategy::Segmented, ..Config::default() };
    for (name, work, config) in [
        ("call", "calls", Config::default()),
        ("split", "splits", segmented),
        ("call to Rust, quick", "rust_calls", Config::default()),
        ("call to Rust, may block", "blocking_rust_calls", Config::default()),
        ("switch to the scheduler and back", "yields", Config::default()),
        ("allocate 32 bytes", "allocation", Config::default()),
    ] {
        let instance = instance(&program, config);
        criterion.bench_function(name, |bencher| bencher.iter_custom(|n| time(&instance, work, n)));
    }

    let runtime = Runtime::default();
    let warm = Instance::new(&runtime, &program).unwrap();
    criterion.bench_function("call from Rust", |bencher| bencher.iter(|| time(&warm, "calls", 1)));
    criterion.bench_function("start and drop an instance", |bencher| {
        bencher.iter(|| time(&Instance::new(&runtime, &program).unwrap(), "calls", 1));
    });
    criterion.bench_function("parse and compile work.ir", |bencher| bencher.iter(self::program));

    // Large enough to be timed, and too small to be extended where it is. Under a limit, no later call
    // starts on a stack of the size that this one needed.
    const FRAMES: u64 = 20_000;
    let limited = instance(&program, Config { hard_limit: Some(8 << 30), ..Config::default() });
    let mut group = criterion.benchmark_group("per element");
    group.throughput(Throughput::Elements(FRAMES)).bench_function("copy a frame", |bencher| {
        let copy = |_| {
            i64::try_from(limited.call("copy_at", &[(FRAMES as i64).into()]).unwrap()[0]).unwrap()
        };
        bencher.iter_custom(|n| Duration::from_nanos((0..n).map(copy).sum::<i64>() as u64));
    });
    time(&warm, "plant", 20);
    group.throughput(Throughput::Elements(1 << 21));
    group.bench_function("mark a tree node", |bencher| bencher.iter(|| warm.collect()));
}

fn frame_api(criterion: &mut Criterion) {
    let layout = FrameLayout::new("f", &[Slot::Word, Slot::Word, Slot::Pointer, Slot::Pointer]);
    let mut stack = StackPool::new(Strategy::Contiguous, 1 << 30).stack().unwrap();
    criterion.bench_function("frame API: push, set, get, pop", |bencher| {
        bencher.iter(|| {
            stack.push(&layout).unwrap();
            stack.set(black_box(1), Value::Word(7)).unwrap();
            black_box(stack.get(black_box(1)).unwrap());
            stack.pop().unwrap();
        });
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1)).sample_size(20);
    targets = compiled, frame_api
}
criterion_main!(benches);
