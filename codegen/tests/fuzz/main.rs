//! Random programs, compiled and run in every stack and scan mode, against an interpreter.
//!
//! This is the only thing that finds a pointer left in a register across a move, so run it at length
//! after any change to lowering and on every Cranelift upgrade. A crash is in the last seed printed:
//!
//! ```sh
//! GORT_FUZZ_SEEDS=0..10000 cargo test -p gort-codegen --test fuzz -- --nocapture
//! ```

mod arithmetic;
mod generator;
mod interpreter;

use std::num::NonZero;
use std::ops::Range;

use gort_codegen::Module;
use gort_runtime::{Config, Error, Fault, Instance, Runtime, Scan, Strategy, Value};

use crate::interpreter::Interpreter;

fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("GORT_FUZZ_SEEDS") else { return 0..300 };
    let bounds =
        range.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    bounds.expect("GORT_FUZZ_SEEDS is a range such as 0..10000")
}

/// Addresses differ between the two sides.
fn without_addresses(fault: Fault) -> Fault {
    if let Fault::Value(_) = fault { Fault::Value([0, 0]) } else { fault }
}

#[test]
fn compiled_code_agrees_with_the_interpreter() {
    let runtime = Runtime::default();
    let (mut panics, mut copies, mut segments, mut collections) = (0, 0, 0, 0);
    for seed in seeds() {
        eprintln!("seed {seed}");
        let mut module = generator::generate(seed);
        module.unoptimized = seed.is_multiple_of(4);
        let mut interpreter = Interpreter::new(&module);
        let expected =
            ["main", "checksum"].map(|name| interpreter.run(name).map_err(without_addresses));
        panics += usize::from(expected[0].is_err());

        // SAFETY: the generator keeps to the rules.
        let program =
            unsafe { module.clone().load() }.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        // Most runs move at every call. The rest check what happens between moves.
        let every = NonZero::new([1, 1, 1, 1, 3, 0][seed as usize % 6]);
        for strategy in [Strategy::Contiguous, Strategy::Segmented] {
            for scan in [Scan::Precise, Scan::Conservative] {
                let config = Config {
                    strategy,
                    scan,
                    stack_stress: every,
                    gc_stress: NonZero::new(1),
                    ..Config::default()
                };
                let instance = Instance::with_config(&runtime, &program, config).unwrap();
                let found = ["main", "checksum"].map(|name| match instance.call(name, &[]) {
                    Ok(results) => Ok(results.into_iter().map(Value::to_bits).collect()),
                    Err(Error::Panic(panic)) => Err(without_addresses(panic.fault)),
                    Err(error) => panic!("seed {seed}, {strategy:?}, {scan:?}: {error}"),
                });
                assert_eq!(found, expected, "seed {seed}, {strategy:?}, {scan:?}");
                let stats = instance.stats();
                copies += stats.stacks.copies;
                segments += stats.stacks.segments;
                collections += stats.heap.collections;
            }
        }
    }
    let programs = seeds().count();
    eprintln!(
        "{programs} programs, {panics} ending in a panic; {copies} copies, {segments} segments, {collections} collections"
    );
    if programs >= 100 {
        let least = 10 * programs as u64;
        assert!(
            copies > least && segments > least && collections > least,
            "the programs do too little"
        );
        assert!(panics > 0 && panics < programs / 2, "the programs should sometimes panic");
    }
}

#[test]
fn the_text_form_keeps_a_program_s_meaning() {
    for seed in seeds().take(100) {
        let module = generator::generate(seed);
        let parsed = Module::parse(&module.to_string(), &module.externs)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        parsed.verify().unwrap();
        let checksum = |module| {
            let mut interpreter = Interpreter::new(module);
            ["main", "checksum"].map(|name| interpreter.run(name).map_err(without_addresses))
        };
        assert_eq!(checksum(&parsed), checksum(&module), "seed {seed}");
        let text = parsed.to_string();
        let again = Module::parse(&text, &module.externs).unwrap().to_string();
        assert_eq!(again.lines().count(), text.lines().count(), "seed {seed}");
    }
}
