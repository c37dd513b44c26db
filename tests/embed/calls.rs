//! Compiling, starting instances, and calling them from threads and futures.

use std::time::Duration;

use gort::embed::*;
use gort::runtime::{Config, Runtime, block_on};

use crate::{assert_says, calls_of, compile, compile_with, eventually, start, tokio};

const COUNTER: &str = "var count = 10; func init() { count++ }
    func Add(n int) int { count += n; return count }";

#[test]
fn instances_of_one_package_are_independent() {
    let package = compile(COUNTER);
    assert_eq!(Vec::from_iter(package.exports()), [("Add", "func(int) int")]);
    let one = package.instantiate(Options::new()).unwrap();
    let other = block_on(package.instantiate_async(Options::new())).unwrap();
    drop(package);
    let [add, add_other] = [&one, &other].map(|it| it.function::<fn(i64) -> i64>("Add").unwrap());
    assert_eq!([add.call(1), add.call(1), add_other.call(5)].map(Result::unwrap), [12, 13, 16]);
    drop(one);
    assert!(matches!(add.call(1), Err(Error::Ended)));
    assert!(matches!(block_on(add.call_async(1)), Err(Error::Ended)));
    assert_eq!(add_other.call(0).unwrap(), 16);
}

#[test]
fn a_folder_is_compiled_with_its_module_and_main_is_not_run() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("embedded module");
    std::fs::create_dir_all(folder.join("words")).unwrap();
    for (name, text) in [
        ("go.mod", "module example.com/m\ngo 1.26\n"),
        ("words/words.go", "package words\nconst Hello = `hello`\n"),
        (
            "a.go",
            "\u{feff}package main\r\nimport `example.com/m/words`\r\nfunc Greet() string { return words.Hello }\r\n",
        ),
        ("b.go", "package main\nfunc main() { panic(1) }\n"),
    ] {
        std::fs::write(folder.join(name), text).unwrap();
    }
    let instance = Compiler::new().folder(&folder).unwrap().instantiate(Options::new()).unwrap();
    assert_eq!(instance.function::<fn() -> String>("Greet").unwrap().call().unwrap(), "hello");
    assert_says(Compiler::new().folder(folder.join("none")).unwrap_err(), "no such file");
    assert_says(
        Compiler::new().source("package p\nfunc F() { x }").unwrap_err(),
        "plugin.go:2:12: undefined: x",
    );
    assert!(Compiler::new().sources(Vec::<(String, String)>::new()).is_err());
}

#[test]
fn a_panic_fails_only_its_call() {
    let instance = start(
        "import (`runtime`; `sync`); var lock sync.Mutex
         func At(i int) int { lock.Lock(); defer lock.Unlock(); return inner([]int{7}, i) }
         func inner(s []int, i int) int { return s[i] }
         func Leave() { runtime.Goexit() }",
    );
    let at = instance.function::<fn(i64) -> i64>("At").unwrap();
    for error in [at.call(3).unwrap_err(), block_on(at.call_async(3)).unwrap_err()] {
        assert_says(&error, "panic: runtime error: index out of range [3] with length 1");
        assert_eq!(calls_of(&error), ["plugin.inner", "plugin.At"]);
    }
    assert!(matches!(instance.function::<fn()>("Leave").unwrap().call(), Err(Error::Goexit)));
    assert_eq!(at.call(0).unwrap(), 7);
    let failed = compile("func init() { panic(`early`) }").instantiate(Options::new());
    assert_says(failed.unwrap_err(), "panic: early");
}

/// Without turns, the unlocked increments would be lost and the interface could tear.
#[test]
fn goroutines_take_turns_whoever_calls() {
    let instance = start(
        "import `sync`; var count int; var shared any = 0
         func Add() { count++; if count%2 == 0 { shared = `text` } else { shared = count } }
         func Fork(n int) {
             var group sync.WaitGroup
             for range n { group.Go(func() { for range 100 { Add() } }) }
             group.Wait()
         }
         func Count() int { return count }",
    );
    let (add, fork) =
        (instance.function::<fn()>("Add").unwrap(), instance.function::<fn(i64)>("Fork").unwrap());
    std::thread::scope(|threads| {
        threads.spawn(|| (0..20_000).for_each(|_| add.call().unwrap()));
        threads.spawn(|| instance.scope(|| (0..20_000).for_each(|_| add.call().unwrap())));
        threads.spawn(|| (0..20).for_each(|_| fork.call(10).unwrap()));
        threads.spawn(|| {
            tokio().block_on(async {
                for task in Vec::from_iter((0..5_000).map(|_| tokio::spawn(add.call_async()))) {
                    task.await.unwrap().unwrap();
                }
            })
        });
    });
    assert_eq!(instance.function::<fn() -> i64>("Count").unwrap().call().unwrap(), 65_000);
}

const SPINNER: &str = "import `sync/atomic`; var stop, spinning atomic.Bool
    func Spin() { for spinning.Store(true); !stop.Load(); {} }
    func IsSpinning() bool { return spinning.Load() }
    func Stop() { stop.Store(true) }
    func Both() { go Stop(); Spin() }";

#[test]
fn a_loop_does_not_keep_the_turn() {
    let seeded =
        Compiler::new().runtime(&Runtime::new(Config { seed: Some(1), ..Config::default() }));
    for package in [compile(SPINNER), compile_with(&seeded, SPINNER)] {
        // SAFETY: it shares only atomics.
        for options in [Options::new, || unsafe { Options::new().parallel() }] {
            let instance = package.instantiate(options()).unwrap();
            let is_spinning = instance.function::<fn() -> bool>("IsSpinning").unwrap();
            std::thread::scope(|threads| {
                threads.spawn(|| instance.function::<fn()>("Spin").unwrap().call().unwrap());
                eventually(|| is_spinning.call().unwrap());
                instance.function::<fn()>("Stop").unwrap().call().unwrap();
            });
            let instance = package.instantiate(options()).unwrap();
            instance.function::<fn()>("Both").unwrap().call().unwrap();
        }
    }
}

#[test]
fn instances_share_the_workers_however_many_goroutines_they_have() {
    let runtime =
        Runtime::new(Config { workers: Some(1.try_into().unwrap()), ..Config::default() });
    let package = compile_with(
        &Compiler::new().runtime(&runtime),
        "import `runtime`; var turns int
         func Hog(n int) { runtime.GOMAXPROCS(1); for range n { go func() { for {} }() } }
         func Yield() { for { turns++; runtime.Gosched() } }
         func Ping() int { return 1 }",
    );
    let [hog, yielder, good] = [(); 3].map(|()| package.instantiate(Options::new()).unwrap());
    // At a time slice for each of these goroutines, a ping would take minutes.
    drop(hog.function::<fn(i64)>("Hog").unwrap().call_async(20_000).poll_once());
    drop(yielder.function::<fn()>("Yield").unwrap().call_async().poll_once());
    let ping = good.function::<fn() -> i64>("Ping").unwrap().with_timeout(Duration::from_secs(20));
    (0..10).for_each(|_| assert_eq!(block_on(ping.call_async()).unwrap(), 1));
}

pub trait PollOnce: Future + Unpin + Sized {
    fn poll_once(mut self) -> Self {
        let context = &mut std::task::Context::from_waker(std::task::Waker::noop());
        _ = std::pin::Pin::new(&mut self).poll(context);
        self
    }
}

impl<F: Future + Unpin> PollOnce for F {}

#[test]
fn a_context_ends_with_its_call() {
    let instance = start(
        "import (`context`; `time`); var ended = make(chan string, 2); var kept context.Context
         func Wait(ctx context.Context, tag string) {
             ctx, cancel := context.WithTimeout(ctx, time.Hour); defer cancel()
             <-ctx.Done()
             ended <- tag + ctx.Err().Error()
         }
         func Keep(ctx context.Context) bool { kept = ctx; return ctx.Err() == nil }
         func Ended() (string, bool) { return <-ended, kept.Err() == context.Canceled }",
    );
    assert!(instance.function::<fn() -> bool>("Keep").unwrap().call().unwrap());
    let wait = instance.function::<fn(String)>("Wait").unwrap().call_async("dropped: ");
    assert!(
        tokio()
            .block_on(async { tokio::time::timeout(Duration::from_millis(30), wait).await })
            .is_err()
    );
    let ended = instance.function::<fn() -> (String, bool)>("Ended").unwrap().call().unwrap();
    assert_eq!(ended, ("dropped: context canceled".into(), true));
}

#[test]
fn a_call_may_wait_for_a_later_one_but_not_for_nothing() {
    let package = compile(
        "import `sync`; var queue = make(chan int)
         func Pop() int { return <-queue }; func Push(n int) { queue <- n }
         func Lost() { <-make(chan int) }; func Never() { select {} }
         func Twice() { lock := new(sync.Mutex); lock.Lock(); lock.Lock() }
         func Leak() { go Lost() }",
    );
    let instance = package.instantiate(Options::new()).unwrap();
    instance.function::<fn()>("Leak").unwrap().call().unwrap();
    std::thread::scope(|threads| {
        let pop = threads.spawn(|| instance.function::<fn() -> i64>("Pop").unwrap().call());
        std::thread::sleep(Duration::from_millis(150));
        instance.function::<fn(i64)>("Push").unwrap().call(4).unwrap();
        assert_eq!(pop.join().unwrap().unwrap(), 4);
    });
    let leaks = instance.leaks().unwrap();
    assert_says(&leaks, "in plugin.Lost at plugin.go:3, started by plugin.Leak at plugin.go:5");
    assert_eq!(leaks.len(), 1);

    for name in ["Lost", "Never", "Twice"] {
        let instance = package.instantiate(Options::new()).unwrap();
        let stuck = instance.function::<fn()>(name).unwrap();
        let error =
            if name == "Never" { tokio().block_on(stuck.call_async()) } else { stuck.call() };
        let error = error.unwrap_err();
        assert!(matches!(error, Error::Deadlock(_)), "{error}");
        assert_eq!(calls_of(&error).last().unwrap(), &format!("plugin.{name}"));
    }
}

#[test]
fn a_scope_survives_waits_panics_and_other_instances() {
    let package = compile(&format!("import `time`; {COUNTER}\nfunc Nap() {{ time.Sleep(1000) }}"));
    let [one, other] = [(); 2].map(|()| package.instantiate(Options::new()).unwrap());
    let [add, add_other] = [&one, &other].map(|it| it.function::<fn(i64) -> i64>("Add").unwrap());
    let nap = one.function::<fn()>("Nap").unwrap();
    let work = || {
        add.call(1).unwrap();
        nap.call().unwrap();
        one.collect().unwrap();
        other.scope(|| assert_eq!([add.call(1).unwrap(), add_other.call(1).unwrap()], [13, 12]));
        std::panic::resume_unwind(Box::new(()))
    };
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| one.scope(work))).is_err());
    assert_eq!(add.call(0).unwrap(), 13);
    let mask = std::fs::read_to_string("/proc/thread-self/status").unwrap();
    assert_says(mask, "SigBlk:\t0000000000000000");
}
