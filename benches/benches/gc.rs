//! The collector's operations, one at a time. Allocation includes collecting the dead heap.

mod gc_work;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use gc_work::{Linking, Worker};
use gort::gc::{Gc, Heap, Settings, raw};
use gort_benches::peers::time;
use std::hint::black_box;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

fn allocation(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("alloc");
    let mut worker = Worker::new(Settings::default());
    let node = worker.kind(32, 0b11);
    // SAFETY: the pointers are null.
    group.bench_function("inline_32", |b| b.iter(|| unsafe { worker.alloc(node, [0, 0, 1, 2]) }));
    group.bench_function("inline_32_on_each_of_two_threads", |b| {
        let heap = worker.0.heap().clone();
        worker.0.leave();
        b.iter_custom(|objects| {
            let work = || {
                let mut worker = Worker(heap.mutator().unwrap());
                worker.0.enter();
                for _ in 0..objects {
                    // SAFETY: the pointers are null.
                    black_box(unsafe { worker.alloc(node, [0, 0, 1, 2]) });
                }
            };
            time(|| thread::scope(|threads| _ = [(); 2].map(|()| threads.spawn(work))))
        });
        worker.0.enter();
    });
    let kinds = Vec::from_iter((1..=200).map(|pointers| worker.kind(64, pointers)));
    group.bench_function("inline_64_of_200_layouts", |b| {
        let mut kinds = kinds.iter().cycle();
        // SAFETY: the pointer is null.
        b.iter(|| unsafe { worker.alloc(*kinds.next().unwrap(), [0]) })
    });
    let pointer = worker.kind(8, 1).0;
    for len in [4, 512, 1 << 17] {
        let id = BenchmarkId::new("array", len * 8);
        group.bench_function(id, |b| b.iter(|| worker.array(black_box(pointer), black_box(len))));
    }
}

fn safe_interface(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("safe");
    let heap = Heap::new().unwrap();
    macro_rules! in_scope {
        ($name:literal, |$scope:ident| $work:expr) => {
            group.bench_function($name, |b| {
                heap.enter(|$scope| {
                    b.iter(|| {
                        black_box($work);
                        $scope.safepoint();
                    })
                })
            });
        };
    }
    in_scope!("safepoint", |scope| &scope);
    in_scope!("alloc_32", |scope| scope.alloc((None::<Gc<u8>>, [1u64; 3])));
    in_scope!("alloc_str_12", |scope| scope.alloc_str(black_box("twelve bytes")));
    let page = "a".repeat(4096);
    in_scope!("alloc_str_4096", |scope| scope.alloc_str(black_box(&page)));
    in_scope!("alloc_slice_4", |scope| scope.alloc_slice(black_box([None::<Gc<u8>>; 4])));
    in_scope!("alloc_with_destructor", |scope| scope.alloc(String::new()));
    in_scope!("local", |scope| scope.local(black_box(1usize)).get(scope));
    in_scope!("alloc_and_root", |scope| scope.root(scope.alloc(1)));
    in_scope!("alloc_and_weak", |scope| scope.weak(scope.alloc(1)));
    group.bench_function("enter", |b| b.iter(|| heap.enter(|_| ())));
}

fn marking(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("collect");
    for (linking, bytes) in
        [(Linking::Tree, 3200), (Linking::Tree, 10_000_000), (Linking::Graph, 10_000_000)]
    {
        let (mut worker, _root) = Worker::holding(bytes, linking, 1);
        group.throughput(Throughput::Elements(bytes as u64 / 32));
        group.bench_function(BenchmarkId::new(format!("{linking:?}"), bytes), |b| {
            b.iter(|| worker.0.collect())
        });
    }
}

fn life_of_a_heap(criterion: &mut Criterion) {
    let layouts = Arc::new(raw::Layouts::new());
    let id = layouts.intern(raw::Layout::pointer_free(32));
    let live = || {
        let heap = raw::Heap::new(Settings::default(), layouts.clone()).unwrap();
        let mut worker = Worker(heap.mutator().unwrap());
        worker.0.enter();
        worker.array(id, 1)
    };
    criterion.bench_function("heap/create_use_drop", |b| b.iter(live));
}

fn brief() -> Criterion {
    let criterion = Criterion::default().warm_up_time(Duration::from_millis(300));
    criterion.measurement_time(Duration::from_millis(1200)).sample_size(20)
}

criterion_group! {
    name = benches;
    config = brief();
    targets = allocation, safe_interface, marking, life_of_a_heap
}
criterion_main!(benches);
