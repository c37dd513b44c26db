//! Embedded Go, beside Lua and WebAssembly if the feature `embedding-peers` is on. Name `calls`,
//! `values`, `instances`, `cancel`, `memory` or `cycles` to get one table.

mod endurance;
#[cfg(feature = "embedding-peers")]
mod peers;

use std::collections::HashMap;
use std::time::Duration;

use gort::embed::{Compiler, HostPackage, Instance, Options, Package, Value};
use gort::runtime::block_on;
use gort_benches::peers::{time, wanted};

const CALLS: i64 = 200_000;
const INSTANCES: usize = 1000;

/// A row's name, how many times one run does its work, and that run.
type Row = (&'static str, i64, Box<dyn FnMut() -> Duration>);

fn row(name: &'static str, count: i64, mut run: impl FnMut(i64) -> i64 + 'static) -> Row {
    (name, count, Box::new(move || time(|| assert_eq!(run(count), count))))
}

/// Calls `add_one` on its own result.
fn chain(mut add_one: impl FnMut(i64) -> i64) -> impl FnMut(i64) -> i64 {
    move |count| (0..count).fold(0, |sum, _| add_one(sum))
}

fn table(unit: &str, mut rows: Vec<Row>) {
    let mut best = vec![Duration::MAX; rows.len()];
    for _ in 0..9 {
        rows.iter_mut().zip(&mut best).for_each(|((_, _, run), best)| *best = run().min(*best));
    }
    for ((name, count, _), best) in rows.iter().zip(best) {
        println!("{name:48}{:10.1} ns for each {unit}", best.as_nanos() as f64 / *count as f64);
    }
}

#[derive(Value, Clone, Default)]
struct Point {
    x: f64,
    y: f64,
    name: String,
}

fn package() -> Package {
    let host = HostPackage::new("host")
        .function("Add", |a: i64, b: i64| a + b)
        .blocking_function("BlockingAdd", |a: i64, b: i64| a + b)
        .async_function("AsyncAdd", |a: i64, b: i64| async move { a + b })
        .function("Length", |text: String| text.len() as i64);
    Compiler::new().host(host).source(include_str!("plugin.go")).unwrap()
}

fn instance(package: &Package) -> &'static Instance {
    Box::leak(Box::new(package.instantiate(Options::new()).unwrap()))
}

fn calls() {
    let instance = instance(&package());
    let add = || instance.function::<fn(i64, i64) -> i64>("Add").unwrap();
    let blocking =
        |add: gort::embed::Function<fn(i64, i64) -> i64>| chain(move |n| add.call(n, 1).unwrap());
    let looping = |name| {
        let function = instance.function::<fn(i64) -> i64>(name).unwrap();
        move |count| function.call(count).unwrap()
    };
    let (mut scoped, awaited, shared) = (blocking(add()), add(), add());
    let contended = move |count: i64| {
        let half = || blocking(shared.clone())(count / 2);
        std::thread::scope(|threads| {
            [threads.spawn(half), threads.spawn(half)].map(|it| it.join().unwrap())
        })
        .iter()
        .sum()
    };
    #[allow(unused_mut, reason = "the peers are optional")]
    let mut rows = vec![
        row("Rust to Go, in a scope", CALLS, move |count| instance.scope(|| scoped(count))),
        row("Rust to Go, alone", CALLS, blocking(add())),
        row(
            "Rust to Go, alone, with a time limit",
            CALLS,
            blocking(add().with_timeout(Duration::from_secs(9))),
        ),
        row("Rust to Go, from two threads", CALLS, contended),
        row(
            "Rust to Go, as a future",
            CALLS / 40,
            chain(move |n| block_on(awaited.call_async(n, 1)).unwrap()),
        ),
        row("Go to Rust", 10 * CALLS, looping("CallAdd")),
        row("Go to Rust, blocking", CALLS, looping("CallBlockingAdd")),
        row("Go to Rust, with a string", CALLS, looping("CallLength")),
        row("Go to Rust, async", CALLS / 40, looping("CallAsyncAdd")),
    ];
    #[cfg(feature = "embedding-peers")]
    rows.extend(peers::calls());
    table("call", rows);
}

fn values() {
    fn echo<T: Value>(
        instance: &'static Instance,
        label: &'static str,
        name: &str,
        count: i64,
        value: T,
    ) -> Row {
        let echo = instance.function::<fn(T) -> T>(name).unwrap();
        let mut run = chain(move |n| echo.call(&value).map(|_| n + 1).unwrap());
        row(label, count, move |count| instance.scope(|| run(count)))
    }
    let (go, point) = (instance(&package()), Point { name: "origin".into(), ..Point::default() });
    let map: HashMap<_, _> = (0..1000).map(|n: i64| (format!("key {n}"), n)).collect();
    #[allow(unused_mut, reason = "the peers are optional")]
    let mut rows = vec![
        echo(go, "Go, a string of 20 bytes", "Text", CALLS, "x".repeat(20)),
        echo(go, "Go, 1 MiB of bytes", "Bytes", 100, vec![7u8; 1 << 20]),
        echo(go, "Go, 1,000 structs", "Points", 200, vec![point; 1000]),
        echo(go, "Go, a map of 1,000 strings", "Map", 100, map),
    ];
    #[cfg(feature = "embedding-peers")]
    rows.extend(peers::values());
    table("round trip", rows);
}

/// Times starting instances that have each answered a call, and measures them while they are idle.
fn census<T>(name: &str, start: impl Fn() -> T) {
    let (before, mut all) = (endurance::Usage::now(), Vec::with_capacity(INSTANCES));
    let starting = time(|| all.extend((0..INSTANCES).map(|_| start())));
    let (after, count) = (endurance::Usage::now(), INSTANCES as u32);
    println!(
        "{name:10} starts in {:.1?}, takes {} KiB, drops in {:.1?}; {} more threads in all",
        starting / count,
        after.resident_kib.saturating_sub(before.resident_kib) / INSTANCES,
        time(|| drop(all)) / count,
        after.threads - before.threads,
    );
}

fn instances() {
    let package = package();
    census("gort", || {
        let instance = package.instantiate(Options::new()).unwrap();
        instance.function::<fn(i64) -> String>("Format").unwrap().call(7).unwrap();
        instance
    });
    #[cfg(feature = "embedding-peers")]
    peers::instances();
}

fn main() {
    let tables: [(_, fn()); _] = [
        ("instances", instances),
        ("calls", calls),
        ("values", values),
        ("cancel", endurance::cancel),
        ("memory", endurance::memory),
        ("cycles", endurance::cycles),
    ];
    if !endurance::serve_as_child() {
        tables.into_iter().filter(|(name, _)| wanted(name)).for_each(|(_, table)| table());
    }
}
