//! Compiled code and the runtime, through the public API.

mod channels;
mod collector;
mod config;
mod debugging;
mod examples;
mod futures;
mod heap;
mod instances;
mod ir;
mod locks;
mod map_keys;
mod maps;
mod optimizer;
mod panics;
mod pools;
mod scheduler;
mod stacks;
mod stress;

use std::num::NonZero;

use gort::codegen::Module;
use gort::runtime::{Argument, Config, Error, Extern, Instance, Program, Runtime, Scan, Strategy};

fn load_with(source: &str, externs: &[Extern]) -> Program {
    let mut module = Module::parse(source, externs).unwrap_or_else(|error| panic!("{error}"));
    // These tests are of calls, frames and garbage, which the optimiser would take away.
    module.unoptimized = true;
    // SAFETY: the tests' programs keep to the rules.
    unsafe { module.load() }.unwrap_or_else(|error| panic!("{error}"))
}

fn load(source: &str) -> Program {
    load_with(source, &[])
}

fn workers(count: usize) -> Config {
    Config { workers: NonZero::new(count), ..Config::default() }
}

/// The four stack and scan modes, on three workers.
fn modes() -> impl Iterator<Item = Config> {
    let scans = |strategy| {
        [Scan::Precise, Scan::Conservative].map(|scan| Config { strategy, scan, ..workers(3) })
    };
    [Strategy::Contiguous, Strategy::Segmented].into_iter().flat_map(scans)
}

/// Each mode, as it is and with the stack moved at every call and a collection at every allocation.
fn modes_with_stress() -> impl Iterator<Item = Config> {
    let every = NonZero::new(1);
    modes().flat_map(move |mode| {
        [mode.clone(), Config { stack_stress: every, gc_stress: every, ..mode }]
    })
}

fn start(program: &Program, config: Config) -> Instance {
    Instance::new(&Runtime::new(config), program).unwrap()
}

/// Calls a function of `i64`s, and gives its results as `i64`s.
fn call(instance: &Instance, function: &str, arguments: &[i64]) -> Result<Vec<i64>, Error> {
    let arguments: Vec<Argument> = arguments.iter().map(|&argument| argument.into()).collect();
    Ok(instance
        .call(function, &arguments)?
        .into_iter()
        .map(|value| value.to_bits() as i64)
        .collect())
}

/// Asserts what `main` returns in every mode, with and without stress.
#[track_caller]
fn assert_main(source: &str, expected: &[i64]) {
    let program = load(source);
    for config in modes_with_stress() {
        let results = call(&start(&program, config.clone()), "main", &[]);
        assert_eq!(
            results.unwrap_or_else(|error| panic!("{error}\n{config:?}")),
            expected,
            "{config:?}"
        );
    }
}

/// The error that `main` ends with, as text.
fn failure(source: &str) -> String {
    call(&start(&load(source), workers(2)), "main", &[]).unwrap_err().to_string()
}

/// Waits for something that another thread is about to do.
#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let sleep = || std::thread::sleep(std::time::Duration::from_millis(2));
    assert!(
        (0..15_000).any(|_| holds() || (sleep(), false).1),
        "it did not happen in half a minute"
    );
}

/// Recurses `depth` times with a frame of over 256 bytes, and returns `depth`.
const GROW: &str = "
    func grow(depth: i64) -> i64 {
      slot $pad: [32 x i64]
      store $pad, 0, 1
      branch depth, deeper, done
    deeper:
      depth = sub depth, 1
      depth = call @grow, depth
      one: i64 = load $pad, 0
      depth = add depth, one
      jump done
    done:
      return depth
    }

    func shake() {
      depth: i64 = call @grow, 300
      collect
      collect
      return
    }";
