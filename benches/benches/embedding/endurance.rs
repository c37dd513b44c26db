//! How promptly a guest is stopped, and that nothing is left of it.

use std::process::Command;
use std::time::{Duration, Instant};

use gort::embed::{Compiler, Error, Options};
use gort::runtime::block_on;
use gort_benches::peers::numbers_from;

use crate::package;

/// A process has one peak, so each glutton runs in a child that has its name and limit here.
const CHILD: &str = "GORT_BENCH_GLUTTON";

#[derive(Debug)]
pub struct Usage {
    pub resident_kib: usize,
    pub threads: usize,
    mappings: usize,
}

fn status(field: &str) -> usize {
    let text = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = text.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

impl Usage {
    pub fn now() -> Self {
        let mappings = std::fs::read_to_string("/proc/self/maps").unwrap().lines().count();
        Self { resident_kib: status("VmRSS:"), threads: status("Threads:"), mappings }
    }
}

pub fn cancel() {
    let package = package();
    for is_async in [false, true] {
        let mut delays = Vec::from_iter((0..100).map(|_| {
            let instance = package.instantiate(Options::new()).unwrap();
            let spin = instance.function::<fn()>("Spin").unwrap();
            let caller = std::thread::spawn(move || {
                let outcome = if is_async { block_on(spin.call_async()) } else { spin.call() };
                assert!(matches!(outcome, Err(Error::Cancelled { .. })));
                Instant::now()
            });
            std::thread::sleep(Duration::from_millis(5));
            let start = Instant::now();
            instance.cancel_handle().cancel();
            caller.join().unwrap() - start
        }));
        delays.sort();
        let way = if is_async { "an async" } else { "a blocking" };
        println!("cancelling {way} call: median {:.0?}, worst {:.0?}", delays[50], delays[99]);
    }
}

pub fn memory() {
    println!("growth of the process, as a share of a limit of 32 MiB and of 256 MiB");
    let gluttons =
        "Nodes Buffers Appends Maps Strings Channels Queues Stacks Phases Goroutines Defers Timers";
    for name in gluttons.split(' ') {
        let [small, large] = [32, 256].map(|mib| {
            let mut child = Command::new(std::env::current_exe().unwrap());
            numbers_from(child.env(CHILD, format!("{name} {mib}"))).unwrap()[0]
                / f64::from(mib << 10)
        });
        println!("{name:12}{small:6.2}{large:6.2}");
    }
}

pub fn serve_as_child() -> bool {
    let Ok(task) = std::env::var(CHILD) else { return false };
    let (name, mib) = task.split_once(' ').unwrap();
    let options = Options::new().max_memory(mib.parse::<usize>().unwrap() << 20);
    let instance = package().instantiate(options.max_goroutines(usize::MAX)).unwrap();
    // This sets the peak back to what is resident now.
    std::fs::write("/proc/self/clear_refs", "5").unwrap();
    let before = status("VmRSS:");
    let outcome = instance.function::<fn()>(name).unwrap().call();
    assert!(matches!(outcome, Err(Error::MemoryLimit { .. })), "{outcome:?}");
    println!("{}", status("VmHWM:") - before);
    true
}

pub fn cycles() {
    for cycle in 1..=10_000 {
        let source = format!(
            "package plugin
             var table = map[int][]int{{}}
             func Run() int {{
                 done := make(chan int)
                 go func() {{ select {{}} }}()
                 go func() {{ for i := range 2000 {{ table[i] = make([]int, 99) }}; done <- {cycle}; for {{}} }}()
                 return <-done
             }}"
        );
        let instance =
            Compiler::new().source(&source).unwrap().instantiate(Options::new()).unwrap();
        assert_eq!(instance.function::<fn() -> i64>("Run").unwrap().call().unwrap(), cycle);
        drop(instance);
        if [100, 1000, 5000, 10_000].contains(&cycle) {
            let Usage { resident_kib, threads, mappings } = Usage::now();
            println!(
                "after {cycle:5} cycles: {resident_kib} KiB, {threads} threads, {mappings} mappings"
            );
        }
    }
}
