use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use gort::runtime::{Channel, Config, Error, Extern, Instance, Runtime, block_on};

use crate::{call, eventually, load, load_with, modes, start, workers};

#[test]
fn a_loop_with_no_call_is_preempted_and_keeps_its_registers() {
    let program = load(
        "global @stop: i64

         func spin(done: ptr) {
           slot $local: i64
           box: ptr = new {i64}
           store box, 0, 7
           mine: ptr = move $local
           half: f64 = move 0.5
           jump again
         again:
           turns: i64 = add turns, 1
           sum: f64 = add sum, half
           store mine, 0, turns
           stop: i64 = atomic_load @stop
           branch stop, stopped, again
         stopped:
           sum = add sum, sum
           counted: i64 = convert sum
           seven: i64 = load box, 0
           counted = add counted, seven
           turns = load $local, 0
           counted = sub counted, turns
           store $local, 0, counted
           send done, $local
           return
         }

         export func main() -> i64, i64 {
           slot $value: i64
           done: ptr = make_channel {i64}, 0
           go @spin, done
           go @spin, done
           sleep 30000000
           collect
           collect
           old: i64 = atomic_swap @stop, 1
           receive done, $value
           first: i64 = load $value, 0
           receive done, $value
           second: i64 = load $value, 0
           return first, second
         }",
    );
    for mode in modes() {
        let config = Config { workers: 1.try_into().ok(), gc_stress: 1.try_into().ok(), ..mode };
        assert_eq!(call(&start(&program, config), "main", &[]).unwrap(), [7, 7]);
    }
}

#[test]
fn two_that_talk_for_ever_do_not_starve_a_third() {
    let program = load(
        "func volley(from: ptr, to: ptr) {
           slot $ball: i64
           jump again
         again:
           receive from, $ball
           send to, $ball
           jump again
         }

         export func main() {
           slot $ball: i64
           ping: ptr = make_channel {i64}, 0
           pong: ptr = make_channel {i64}, 0
           go @volley, ping, pong
           go @volley, pong, ping
           send ping, $ball
           gosched
           sleep 1000000
           gosched
           return
         }",
    );
    assert!(call(&start(&program, workers(1)), "main", &[]).is_ok());
}

/// Quick externs are never replaced, so four are inside at once only if four workers run at once.
#[test]
fn work_is_stolen_by_as_many_workers_as_were_asked_for() {
    let inside = Arc::new([AtomicUsize::new(0), AtomicUsize::new(0)]);
    let counts = inside.clone();
    let meet = move || {
        counts[1].fetch_max(counts[0].fetch_add(1, SeqCst) + 1, SeqCst);
        let patience = (0..200).take_while(|_| counts[1].load(SeqCst) < 4);
        patience.for_each(|_| std::thread::sleep(Duration::from_millis(1)));
        std::thread::sleep(Duration::from_millis(5));
        counts[0].fetch_sub(1, SeqCst);
    };
    let program = load_with(
        "global @group: i64

         func attend() {
           call @meet
           group_add @group, -1
           return
         }

         export func main(n: i64) {
           group_add @group, n
           jump again
         again:
           go @attend
           n = sub n, 1
           branch n, again, done
         done:
           group_wait @group
           return
         }",
        &[Extern::new("meet", meet).quick()],
    );
    call(&start(&program, workers(4)), "main", &[16]).unwrap();
    assert_eq!(inside[1].load(SeqCst), 4);
}

#[test]
fn a_deadlock_lists_where_and_for_how_long_each_goroutine_is_blocked() {
    let program = load(
        "global @started: i64

         func take(mutex: ptr) {
           file \"take.toy\", 7
           group_add @started, -1
           lock mutex
           return
         }

         export func main() {
           file \"main.toy\", 1
           slot $value: i64
           gosched
           mutex: ptr = new {i64}
           lock mutex
           group_add @started, 1
           go @take, mutex
           group_wait @started
           sleep 150000000
           channel: ptr = make_channel {i64}, 0
           line 5
           send channel, $value
           return
         }",
    );
    // With one worker, `take` has blocked before `main` goes on to sleep.
    let instance = start(&program, workers(1));
    let Err(Error::Deadlock(blocked)) = call(&instance, "main", &[]) else { panic!("no deadlock") };
    let places: Vec<_> =
        blocked.iter().map(|one| (one.operation, one.traceback.to_string())).collect();
    let expected =
        [("chan send", "main(...)\n\tmain.toy:5"), ("sync.Mutex.Lock", "take(...)\n\ttake.toy:7")];
    assert_eq!(places, expected.map(|(operation, place)| (operation, place.to_owned())));
    assert!(
        blocked[1].duration >= Duration::from_millis(100)
            && blocked[1].duration > blocked[0].duration
    );
    assert!(matches!(call(&instance, "main", &[]), Err(Error::Deadlock(_))));
}

const WAIT: &str = "
    export func wait(channel: chan i64) -> i64 {
      slot $value: i64
      receive channel, $value
      value: i64 = load $value, 0
      return value
    }

    export func stall() {
      select_case null, 0, -1
      return
    }

    export func spin() {
      jump again
    again:
      jump again
    }

    export func tidy() {
      collect
      return
    }";

#[test]
fn a_channel_that_the_host_holds_is_never_a_deadlock() {
    let (instance, channel) = (start(&load(WAIT), workers(1)), Channel::<i64>::new(0));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(Duration::from_millis(200));
            block_on(channel.send(5)).unwrap();
        });
        assert_eq!(instance.call("wait", &[(&channel).into()]).unwrap(), [5i64.into()]);
    });
}

#[test]
fn a_busy_instance_neither_hides_a_deadlock_nor_starves_its_neighbour() {
    let (runtime, program) = (Runtime::new(workers(1)), load(WAIT));
    let [busy, stuck] = [(); 2].map(|()| Instance::new(&runtime, &program).unwrap());
    let _spinning = busy.start("spin", &[]).unwrap();
    assert!(matches!(stuck.start("stall", &[]).unwrap().wait(), Err(Error::Deadlock(_))));
}

/// Neither future ends until the collection has, and there is only one worker.
#[test]
fn a_future_that_spins_or_blocks_delays_no_collection() {
    for blocks in [false, true] {
        let instance = start(&load(WAIT), workers(1));
        let flags = Arc::new([AtomicBool::new(false), AtomicBool::new(false)]);
        let inner = flags.clone();
        instance.start("tidy", &[]).unwrap().wait().unwrap();
        instance.go(async move {
            inner[0].store(true, SeqCst);
            while !inner[1].load(SeqCst) {
                if blocks {
                    std::thread::sleep(Duration::from_millis(20))
                } else {
                    std::hint::spin_loop()
                }
            }
        });
        eventually(|| flags[0].load(SeqCst));
        instance.start("tidy", &[]).unwrap().wait().unwrap();
        assert_eq!(instance.stats().heap.collections, 2);
        flags[1].store(true, SeqCst);
    }
}

#[test]
fn an_extern_that_blocks_holds_up_neither_goroutines_nor_collections() {
    let barrier = Barrier::new(2);
    let program = load_with(
        "func other() {
           collect
           call @meet
           return
         }

         export func main() {
           gosched
           go @other
           call @meet
           return
         }",
        &[Extern::new("meet", move || _ = barrier.wait())],
    );
    assert!(call(&start(&program, workers(1)), "main", &[]).is_ok());
}

#[test]
fn the_records_and_stacks_of_dead_goroutines_are_freed() {
    let program = load(
        "global @arrived: i64
         global @gate: i64

         func wait() {
           group_add @arrived, -1
           group_wait @gate
           return
         }

         export func park(n: i64) {
           group_add @gate, 1
           group_add @arrived, n
           jump again
         again:
           go @wait
           n = sub n, 1
           branch n, again, done
         done:
           group_wait @arrived
           return
         }

         export func release() {
           group_add @gate, -1
           return
         }",
    );
    let instance = start(&program, workers(2));
    call(&instance, "park", &[100_000]).unwrap();
    eventually(|| instance.stats().goroutines == 100_000);
    let each = instance.stats().stacks.bytes / 100_000;
    assert!((1024..1280).contains(&each), "{each} bytes a goroutine");

    call(&instance, "release", &[]).unwrap();
    eventually(|| instance.stats().goroutines == 0);
    eventually(|| instance.collect().is_ok() && instance.stats().stacks.bytes < 100_000);
}

const LINGER: &str = "
    func idle() {
      select_case null, 0, -1
      return
    }

    export func linger() {
      go @idle
      sleep 100000000
      return
    }";

#[test]
fn a_caller_that_is_slow_to_take_its_result_is_no_deadlock() {
    let instance = start(&load(LINGER), workers(1));
    let mut slow = instance.start("linger", &[]).unwrap().into_future();
    _ = slow.as_mut().poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));
    std::thread::sleep(Duration::from_millis(400));
    call(&instance, "linger", &[]).unwrap();
}

#[test]
fn a_self_contained_run_may_wait_for_an_instance() {
    let runtime = Runtime::new(Config { self_contained: true, ..workers(1) });
    let instance = Instance::new(&runtime, &load(LINGER)).unwrap();
    runtime.run(instance.start("linger", &[]).unwrap().into_future()).unwrap().unwrap();
}

/// The worker goes from the instance straight to the future, and so keeps its seat.
#[test]
fn a_worker_that_is_busy_with_a_future_hides_no_deadlock() {
    let runtime = Runtime::new(workers(1));
    let instance = Instance::new(&runtime, &load(WAIT)).unwrap();
    let stalled = runtime.run(async move {
        instance.start("tidy", &[]).unwrap().await.unwrap();
        call(&instance, "stall", &[])
    });
    assert!(matches!(stalled, Ok(Err(Error::Deadlock(_)))));
}
