use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use gort::runtime::{Channel, Error, Extern, Fault, Instance, Runtime, Value, block_on};

use crate::{call, eventually, load, load_with, modes, start, workers};

#[test]
fn two_instances_run_at_once_with_their_own_globals_and_heaps() {
    let barrier = Barrier::new(2);
    let program = load_with(
        "global @list: ptr

         export func build(count: i64, value: i64) -> i64 {
           call @meet
           jump again
         again:
           garbage: ptr = new [32 x ptr]
           node: ptr = new {i64, ptr}
           rest: ptr = load @list, 0
           store node, 0, value
           store node, 8, rest
           store @list, 0, node
           count = sub count, 1
           branch count, again, built
         built:
           call @meet
           node = load @list, 0
           jump add
         add:
           value = load node, 0
           sum: i64 = add sum, value
           node = load node, 8
           more: i8 = ne node, null
           branch more, add, done
         done:
           return sum
         }",
        &[Extern::new("meet", move || _ = barrier.wait())],
    );
    for config in modes() {
        let runtime = Runtime::new(config);
        let [busy, quiet] = [(); 2].map(|()| Instance::new(&runtime, &program).unwrap());
        std::thread::scope(|scope| {
            scope.spawn(|| assert_eq!(call(&busy, "build", &[300_000, 7]).unwrap(), [2_100_000]));
            scope.spawn(|| assert_eq!(call(&quiet, "build", &[1000, 11]).unwrap(), [11_000]));
        });
        assert!(busy.stats().heap.collections > 2);
        assert_eq!(quiet.stats().heap.collections, 0);
    }
}

#[test]
fn every_kind_of_number_goes_in_and_comes_out() {
    let program = load(
        "export func reverse(a: i8, b: i16, c: i32, d: i64, e: f32, f: f64) -> f64, f32, i64, i32, i16, i8 {
           return f, e, d, c, b, a
         }",
    );
    let mut values: [Value; 6] =
        [(-1i8).into(), (-2i16).into(), 3.into(), i64::MIN.into(), 0.5f32.into(), 1e300.into()];
    let results = start(&program, workers(1)).call("reverse", &values.map(Into::into)).unwrap();
    values.reverse();
    assert_eq!(results, values);
}

#[test]
fn a_call_that_does_not_fit_is_refused_by_name() {
    let program =
        load("func hidden() {\n return\n}\nexport func f(n: i64, c: chan i64) {\n return\n}");
    let instance = start(&program, workers(1));
    let refusal = |name, arguments: &[_]| instance.call(name, arguments).unwrap_err().to_string();
    assert_eq!(refusal("hidden", &[]), "the program exports no function named hidden");
    assert_eq!(
        refusal("f", &[1i32.into(), (&Channel::<u8>::new(0)).into()]),
        "f takes (i64, channel of 8-byte values), but was given (i32, channel of 1-byte values)"
    );
}

#[test]
fn a_rust_panic_in_an_extern_becomes_a_panic_of_the_goroutine() {
    let halve = |n: i64| if n % 2 == 0 { n / 2 } else { panic!("{n} is odd") };
    for function in [Extern::new("halve", halve), Extern::new("halve", halve).quick()] {
        let program = load_with(
            "export func f(n: i64) -> i64 {\n n = call @halve, n\n return n\n}",
            &[function],
        );
        let instance = start(&program, workers(1));
        let Err(Error::Panic(panic)) = call(&instance, "f", &[3]) else { panic!("no panic") };
        assert_eq!(panic.fault, Fault::Message("3 is odd".into()));
        assert_eq!(call(&instance, "f", &[8]).unwrap(), [4]);
    }
}

#[test]
fn an_extern_may_call_back_into_its_instance() {
    let this = Arc::new(std::sync::OnceLock::<std::sync::Weak<Instance>>::new());
    let inner = this.clone();
    let again =
        move |n: i64| call(&inner.get().unwrap().upgrade().unwrap(), "count", &[n]).unwrap()[0];
    let program = load_with(
        "export func count(n: i64) -> i64 {
           box: ptr = new {i64}
           store box, 0, 1
           collect
           gosched
           branch n, more, done
         more:
           n = sub n, 1
           n = call @again, n
           one: i64 = load box, 0
           n = add n, one
           jump done
         done:
           return n
         }",
        &[Extern::new("again", again)],
    );
    let instance = Arc::new(start(&program, workers(1)));
    this.set(Arc::downgrade(&instance)).unwrap();
    assert_eq!(call(&instance, "count", &[5]).unwrap(), [5]);
}

/// The program holds the extern, so its count falls only when the instance has let go of it all.
#[test]
fn dropping_an_instance_ends_its_goroutines_and_frees_it() {
    let (held, arrivals) = (Arc::new(()), Arc::new(AtomicUsize::new(0)));
    let (inner, counter) = (held.clone(), arrivals.clone());
    let arrive = move || _ = (&inner, counter.fetch_add(1, SeqCst));
    let program = load_with(
        "func spin() {
           call @arrive
           jump again
         again:
           jump again
         }

         func doze() {
           call @arrive
           sleep 1000000000000
           return
         }

         func contend(mutex: ptr) {
           call @arrive
           lock mutex
           return
         }

         export func main(channel: chan i64) {
           slot $value: i64
           mutex: ptr = new {i64}
           go @spin
           go @spin
           go @spin
           go @doze
           go @contend, mutex
           go @contend, mutex
           call @arrive
           receive channel, $value
           return
         }",
        &[Extern::new("arrive", arrive)],
    );
    let runtime = Runtime::new(workers(2));
    let (instance, channel) = (Instance::new(&runtime, &program).unwrap(), Channel::<i64>::new(0));
    let pending = instance.start("main", &[(&channel).into()]).unwrap();
    let in_future = held.clone();
    instance.go(async move { (std::future::pending::<()>().await, drop(in_future)).0 });
    eventually(|| arrivals.load(SeqCst) == 7);

    drop((instance, program));
    assert!(matches!(block_on(pending), Err(Error::Ended)));
    eventually(|| Arc::strong_count(&held) == 1);
    assert_eq!(channel.try_send(&mut Some(1)), Ok(false), "the receiver has left the channel");
}

#[test]
fn signals_are_blocked_while_compiled_code_runs_and_only_then() {
    fn is_blocked() -> bool {
        let status = std::fs::read_to_string("/proc/thread-self/status").unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigBlk:")).unwrap();
        let interrupt = 1 << 1;
        u64::from_str_radix(mask.trim(), 16).unwrap() & interrupt != 0
    }
    let program = load_with(
        "export func main() -> i8, i8 {
           on_caller: i8 = call @is_blocked
           gosched
           on_worker: i8 = call @is_blocked
           return on_caller, on_worker
         }",
        &[Extern::new("is_blocked", is_blocked)],
    );
    assert_eq!(call(&start(&program, workers(1)), "main", &[]).unwrap(), [1, 1]);
    assert!(!is_blocked());
}
