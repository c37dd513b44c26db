//! The embedding API, as a Rust service uses it.

mod calls;
mod faults;
mod hosts;
mod limits;
mod surroundings;
mod values;

use std::time::{Duration, Instant};

use gort::embed::{Compiler, Error, Instance, Options, Package};
use gort::runtime::{Config, Runtime, Strategy};

fn compile_with(compiler: &Compiler, source: &str) -> Package {
    compiler.source(&format!("package plugin; {source}")).unwrap()
}

fn compile(source: &str) -> Package {
    compile_with(&Compiler::new(), source)
}

fn start(source: &str) -> Instance {
    compile(source).instantiate(Options::new()).unwrap()
}

/// The default, and two that move the stack and collect all the time.
fn stressed(compiler: &Compiler, source: &str) -> [Instance; 3] {
    let stress = |strategy| Config {
        strategy,
        stack_stress: Some(1.try_into().unwrap()),
        gc_stress: Some(3.try_into().unwrap()),
        ..Config::default()
    };
    [Config::default(), stress(Strategy::Contiguous), stress(Strategy::Segmented)].map(|config| {
        let compiler = compiler.clone().runtime(&Runtime::new(config));
        compile_with(&compiler, source).instantiate(Options::new()).unwrap()
    })
}

fn tokio() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(30), "it never came to hold");
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[track_caller]
fn assert_says(error: impl std::fmt::Display, part: &str) {
    assert!(error.to_string().contains(part), "{error}\nlacks: {part}");
}

/// The names of the functions in an error's traceback, innermost first.
fn calls_of(error: &Error) -> Vec<&str> {
    let frames = error.traceback().into_iter().flat_map(|traceback| &traceback.frames);
    frames.map(|frame| &*frame.function).collect()
}
