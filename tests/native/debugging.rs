use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use gort::runtime::{Channel, Config, Error, Extern, Instance, Runtime, Scan, block_on, go, sleep};

use crate::{call, eventually, load, load_with, modes, start};

fn seeded(seed: u64) -> Config {
    Config { seed: Some(seed), ..Config::default() }
}

#[test]
fn a_goroutine_leaks_once_neither_a_global_nor_the_host_can_wake_it() {
    let program = load(
        "global @kept: ptr

         func wait(channel: ptr) {
           slot $value: {i64}
           open: i8 = receive channel, $value
           return
         }

         export func main(hosts: chan i64) {
           own: ptr = make_channel {i64}, 0
           store @kept, 0, own
           go @wait, own
           go @wait, hosts
           go @wait, null
           return
         }

         export func forget() {
           store @kept, 0, null
           return
         }",
    );
    for config in modes().filter(|config| config.scan == Scan::Precise) {
        let (instance, hosts) = (start(&program, config), Channel::<i64>::new(0));
        instance.call("main", &[(&hosts).into()]).unwrap();
        let count = || instance.leaks().unwrap().len();
        eventually(|| count() == 1);
        call(&instance, "forget", &[]).unwrap();
        eventually(|| count() == 2);

        let leaks = instance.leaks().unwrap();
        for leak in leaks.iter() {
            let [blocked, started] =
                [&leak.blocked_at, &leak.started_at].map(|at| at.clone().unwrap());
            assert_eq!((leak.operation, &*blocked.function), ("chan receive", "wait"));
            assert_eq!(&*started.function, "main");
        }
        block_on(hosts.send(1)).unwrap();
        eventually(|| instance.stats().goroutines == 2);
        assert_eq!(instance.leaks().unwrap(), leaks);
    }
}

#[test]
fn a_seed_orders_futures_too() {
    let order = |seed| {
        let main = async {
            let arrivals = Channel::new(0);
            for number in 0..20 {
                let arrivals = arrivals.clone();
                go(async move {
                    sleep(Duration::from_secs(3600)).await;
                    arrivals.send(number).await.unwrap();
                });
            }
            let mut order = Vec::new();
            while order.len() < 20 {
                order.extend(arrivals.recv().await);
            }
            order
        };
        Runtime::new(seeded(seed)).run(main).unwrap()
    };
    assert_eq!(order(1), order(1));
    assert_ne!(order(1), order(2));
}

#[test]
fn a_seeded_worker_makes_way_for_a_call_back_that_waits() {
    let this = Arc::new(OnceLock::<Weak<Instance>>::new());
    let inner = this.clone();
    let again = move |n| call(&inner.get().unwrap().upgrade().unwrap(), "count", &[n]).unwrap()[0];
    let source = "export func count(n: i64) -> i64 {
           sleep 1000000000
           branch n, more, done
         more:
           n = sub n, 1
           n = call @again, n
           n = add n, 1
           jump done
         done:
           return n
         }";
    let instance = Arc::new(start(&load_with(source, &[Extern::new("again", again)]), seeded(1)));
    this.set(Arc::downgrade(&instance)).unwrap();
    let began = Instant::now();
    assert_eq!(call(&instance, "count", &[60]).unwrap(), [60]);
    assert!(began.elapsed() < Duration::from_secs(50), "each level waited for the monitor");
}

#[test]
fn an_instance_is_traced_once() {
    let instance = start(&load("export func main() {\n return\n}"), Config::default());
    let trace = instance.trace(std::io::sink()).unwrap();
    assert!(matches!(instance.trace(std::io::sink()), Err(Error::BadCall(_))));
    trace.finish().unwrap();
}
