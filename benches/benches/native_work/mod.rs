//! The compiled work that the `native` benchmarks share.

use gort::codegen::Module;
use gort::runtime::{Config, Extern, Instance, Program, Runtime};
use std::time::Duration;

pub fn program() -> Program {
    let decrement = |name| Extern::new(name, |n: i64| n - 1);
    let externs = [decrement("decrement").quick(), decrement("blocking_decrement")];
    let mut module = Module::parse(include_str!("work.ir"), &externs).unwrap();
    // Calls and frames are what is being measured.
    module.unoptimized = true;
    // SAFETY: the functions touch only their own objects.
    unsafe { module.load() }.unwrap()
}

pub fn instance(program: &Program, config: Config) -> Instance {
    Instance::new(&Runtime::new(config), program).unwrap()
}

pub fn time(instance: &Instance, work: &str, n: u64) -> Duration {
    gort_benches::peers::time(|| instance.call(work, &[(n as i64).into()]).unwrap())
}
