//! What shows only from outside the heap. Each test runs in a process of its own.

#![cfg(target_os = "linux")]

use gort_gc::{Gc, Heap, Settings, Trace};
use std::process::Command;
use std::{env, fs, thread};

/// Runs `test` in a child, and there returns nothing. The parent gets the child's standard error.
fn alone(test: fn()) -> Option<String> {
    if env::var_os("GORT_TEST_CHILD").is_some() {
        test();
        return None;
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", thread::current().name().unwrap(), "--nocapture"]);
    let output = child.env("GORT_TEST_CHILD", "1").output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{errors}");
    assert!(String::from_utf8(output.stdout).unwrap().contains("1 passed"));
    Some(errors)
}

/// A figure of the process's memory, in KiB.
fn status(field: &str) -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    status.split_whitespace().skip_while(|&word| word != field).nth(1).unwrap().parse().unwrap()
}

#[derive(Trace)]
struct List<'gc>(
    Option<Gc<'gc, List<'gc>>>,
    Gc<'gc, Option<Gc<'gc, u8>>>,
    Option<Gc<'gc, List<'gc>>>,
);

#[test]
fn the_hard_limit_bounds_the_process_and_memory_goes_back() {
    const LIMIT_KIB: usize = 64 << 10;
    alone(|| {
        let before = status("VmRSS:");
        let settings = Settings { hard_limit: Some(LIMIT_KIB << 10), ..Settings::default() };
        let heap = Heap::with_settings(settings).unwrap();
        // With the link on either side of the payload, one order is the worst for the marker.
        for link_first in [true, false] {
            heap.enter(|scope| {
                let head = scope.local(None::<Gc<List>>);
                while let Ok(node) = scope.try_alloc(None).and_then(|payload| {
                    let next = head.get(scope);
                    scope.try_alloc(List(
                        next.filter(|_| link_first),
                        payload,
                        next.filter(|_| !link_first),
                    ))
                }) {
                    head.set(Some(node));
                    scope.safepoint();
                }
            });
            heap.collect();
        }
        let peak = status("VmHWM:") - before;
        assert!((LIMIT_KIB * 9 / 10..LIMIT_KIB * 11 / 10).contains(&peak), "{peak} KiB");
        heap.raw().release_free_memory();
        assert!(status("VmRSS:") - before < LIMIT_KIB / 8);
    });
}

#[test]
fn idle_heaps_are_small_and_dropped_ones_leave_nothing() {
    alone(|| {
        let used_heap = |_| {
            let heap = Heap::new().unwrap();
            heap.enter(|scope| _ = (scope.alloc(1), scope.alloc_str("some text")));
            heap.collect();
            heap
        };
        let memory = || status("VmRSS:") + status("VmPTE:");
        let (before, threads, mapped) = (memory(), status("Threads:"), status("VmSize:"));
        let heaps = Vec::from_iter((0..200).map(used_heap));
        let each = (memory() - before) / heaps.len();
        assert!(each < 100, "{each} KiB");
        assert_eq!(status("Threads:"), threads);
        drop(heaps);
        assert!(status("VmSize:") < mapped + (100 << 10));
    });
}

#[test]
fn the_trace_has_a_line_for_each_collection() {
    let Some(trace) = alone(|| {
        let heap = Heap::with_settings(Settings { trace: true, ..Settings::default() }).unwrap();
        let root = heap.enter(|scope| scope.root(scope.alloc_str(&"x".repeat(3 << 20))));
        heap.collect();
        drop(root);
        heap.collect();
    }) else {
        return;
    };
    let [first, second] = Vec::from_iter(trace.lines())[..] else { panic!("{trace}") };
    assert!(first.starts_with("gc 1 @") && first.contains("3.0->3.0 MB, 16.0 MB goal"), "{first}");
    assert!(second.starts_with("gc 2 @") && second.contains("3.0->0.0 MB"), "{second}");
}
