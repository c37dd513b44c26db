//! Each way in which an instance ends, and that the others go on.

use std::sync::mpsc;
use std::time::Duration;

use gort::embed::*;
use gort::runtime::{Fault, block_on};

use crate::{assert_says, calls_of, compile, compile_with};

const TROUBLE: &str = "import (`os`; `runtime/debug`; `strings`; `time`); var kept []any
    func guard(name string, work func()) { defer func() { recover(); for {} }(); work() }
    func Spin() { guard(``, func() { for {} }) }
    func Sleep() { guard(``, func() { time.Sleep(time.Hour) }) }
    func Heap() { debug.SetMemoryLimit(1 << 50); debug.SetGCPercent(-1); guard(``, func() { for { kept = append(kept, new([999]int)) } }) }
    func Huge() { guard(``, func() { kept = append(kept, make([]byte, 1<<40)) }) }
    func Maps() { guard(``, func() { for m, i := map[int]int{}, 0; ; i++ { m[i] = i } }) }
    func Channels() { guard(``, func() { for { kept = append(kept, make(chan int, 9999)) } }) }
    func deep(n int) int { if n == 0 { select {} }; return deep(n-1) + 1 }
    func Stacks() { for { go deep(10000); time.Sleep(1000) } }
    func Swarm() { guard(``, func() { for { go func() { select {} }() } }) }
    func Shared() []string { s := make([]string, 1<<14); s[0] = strings.Repeat(`x`, 1<<20); for i := range s { s[i] = s[0] }; return s }
    func Recurse() int { debug.SetMaxStack(1 << 40); return deep(-1) }
    func Exit() { guard(``, func() { os.Exit(3) }) }
    func Child() { go func() { panic(`child`) }(); time.Sleep(time.Hour) }
    func Brief(n int) { for range n { done := make(chan bool); go close(done); <-done } }
    func Ping() int { return 1 }";

fn ping(instance: &Instance) -> Result<i64, Error> {
    instance.function::<fn() -> i64>("Ping")?.call()
}

#[test]
fn each_end_is_a_typed_error_that_a_guest_cannot_recover_from() {
    let package = compile(TROUBLE);
    let bystander = package.instantiate(Options::new()).unwrap();
    let check = |name: &str, limit: fn(Options) -> Options, is_right: fn(&Error) -> bool| {
        for is_async in [false, true] {
            let instance = package.instantiate(limit(Options::new())).unwrap();
            let function = instance.function::<fn()>(name).unwrap();
            let error = if is_async { block_on(function.call_async()) } else { function.call() };
            let error = error.unwrap_err();
            assert!(is_right(&error), "{name}: {error}");
            assert!(
                calls_of(&error).iter().any(|call| call.starts_with("plugin.")),
                "{name}: {error}"
            );
            assert!(is_right(&ping(&instance).unwrap_err()));
            assert_eq!(ping(&bystander).unwrap(), 1);
        }
    };
    for name in ["Spin", "Sleep"] {
        let limit = |options: Options| options.timeout(Duration::from_millis(300));
        check(name, limit, |error| matches!(error, Error::TimeLimit { .. }));
    }
    for name in ["Heap", "Huge", "Maps", "Channels", "Stacks"] {
        let limit = |options: Options| options.max_memory(16 << 20);
        check(name, limit, |error| matches!(error, Error::MemoryLimit { limit: 16_777_216, .. }));
    }
    check(
        "Swarm",
        |it| it.max_goroutines(50),
        |error| matches!(error, Error::GoroutineLimit { limit: 50, .. }),
    );
    check("Exit", |it| it, |error| matches!(error, Error::Exit { code: 3, .. }));
    check("Child", |it| it, |error| matches!(error, Error::Panic(_)));

    let instance =
        package.instantiate(Options::new().max_memory(16 << 20).max_goroutines(2)).unwrap();
    instance.function::<fn(i64)>("Brief").unwrap().call(10_000).unwrap();
    let overflow = instance.function::<fn() -> i64>("Recurse").unwrap().call().unwrap_err();
    assert!(
        matches!(overflow, Error::Panic(panic) if panic.fault == Fault::StackOverflow { limit: 4 << 20 })
    );
    let shared = instance.function::<fn() -> Vec<String>>("Shared").unwrap().call();
    assert!(matches!(shared, Err(Error::MemoryLimit { .. })));
}

#[test]
fn the_time_limit_is_for_each_call_and_for_starting() {
    let limited = || Options::new().timeout(Duration::from_millis(400));
    let instance = compile("import `time`; func Nap(d time.Duration) { time.Sleep(d) }")
        .instantiate(limited())
        .unwrap();
    let nap = instance.function::<fn(Duration)>("Nap").unwrap();
    nap.call(Duration::ZERO).unwrap();
    nap.with_timeout(None).call(Duration::from_millis(500)).unwrap();
    nap.with_timeout(Duration::MAX).call(Duration::from_millis(1)).unwrap();
    let late = nap.with_timeout(Duration::from_millis(1)).call(Duration::MAX);
    assert_says(late.unwrap_err(), "time limit exceeded (1ms)");
    let endless = compile("func init() { for {} }").instantiate(limited());
    assert!(matches!(endless, Err(Error::TimeLimit { .. })));
    assert!(
        compile("var table [1 << 20]int; func F() { table[0]++ }")
            .instantiate(Options::new().max_memory(0))
            .is_err()
    );
}

#[test]
fn cancelling_reaches_every_caller_even_one_stuck_in_the_host() {
    let ((arrive, arrived), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let (stick, released) = (arrive.clone(), std::sync::Mutex::new(released));
    let host = HostPackage::new("host")
        .function("Arrive", move || arrive.send(()).unwrap())
        .blocking_function("Stick", move || _ = (stick.send(()), released.lock().unwrap().recv()));
    let package = compile_with(
        &Compiler::new().host(host),
        "import `host`; func Spin() { host.Arrive(); for {} }; func Stick() { host.Stick() }",
    );
    let instance = package.instantiate(Options::new()).unwrap();
    let [spin, stick] = ["Spin", "Stick"].map(|name| instance.function::<fn()>(name).unwrap());
    std::thread::scope(|threads| {
        let callers = [
            threads.spawn(|| spin.call()),
            threads.spawn(|| block_on(spin.call_async())),
            threads.spawn(|| block_on(stick.call_async())),
        ];
        assert_eq!(arrived.iter().take(3).count(), 3);
        instance.cancel_handle().cancel();
        for caller in callers {
            assert!(matches!(caller.join().unwrap(), Err(Error::Cancelled { .. })));
        }
    });
    drop(release);
}
