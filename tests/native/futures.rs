use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use gort::runtime::{
    Channel, Closed, Cond, Config, Error, Fault, Mutex, Once, Runtime, RwMutex, Select, WaitGroup,
    block_on, go, sleep, yield_now,
};

use crate::workers;

fn run<T: Send + 'static>(main: impl Future<Output = T> + Send + 'static) -> T {
    Runtime::new(workers(3)).run(main).unwrap()
}

fn poll<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

#[test]
fn many_senders_and_receivers_pass_each_value_once_and_in_order() {
    for capacity in [0, 1, 7] {
        let total = run(async move {
            let (channel, sums, senders) =
                (Channel::new(capacity), Channel::new(4), WaitGroup::new());
            for sender in 0..4 {
                let (input, output, sums) = (channel.clone(), channel.clone(), sums.clone());
                senders.go(async move {
                    for n in 1..=5000 {
                        input.send((sender, Box::new(n))).await.unwrap();
                    }
                });
                go(async move {
                    let (mut latest, mut sum) = ([0; 4], 0);
                    while let Some((sender, n)) = output.recv().await {
                        assert!(std::mem::replace(&mut latest[sender], *n) < *n);
                        sum += *n;
                    }
                    sums.send(sum).await.unwrap();
                });
            }
            senders.wait().await;
            channel.close();
            let mut total = 0u64;
            for _ in 0..4 {
                total += sums.recv().await.unwrap();
            }
            total
        });
        assert_eq!(total, 4 * 5000 * 5001 / 2);
    }
}

#[test]
fn closing_drains_refuses_and_drops_what_is_left() {
    let (channel, held) = (Channel::new(2), Arc::new(()));
    assert_eq!(
        [(); 3].map(|()| channel.try_send(&mut Some(held.clone()))),
        [Ok(true), Ok(true), Ok(false)]
    );
    let mut blocked = Box::pin(channel.send(held.clone()));
    assert!(poll(blocked.as_mut()).is_pending());
    assert_eq!((channel.close(), channel.close()), (true, false));
    assert!(matches!(block_on(blocked), Err(Closed(_))));
    assert!(matches!(channel.try_recv(), Some(Some(_))));
    assert_eq!(Arc::strong_count(&held), 2);
    drop(channel);
    assert_eq!(Arc::strong_count(&held), 1);
    assert_eq!(Channel::<()>::nil().try_recv(), None);
}

#[test]
fn dropping_a_pending_operation_loses_no_value() {
    let channel = Channel::new(0);
    let mut receive = Box::pin(channel.recv());
    let mut select = Box::pin(Select::new().recv(&channel, |value| value).into_future());
    assert!(poll(receive.as_mut()).is_pending() && poll(select.as_mut()).is_pending());
    assert_eq!([1, 2].map(|n| channel.try_send(&mut Some(n))), [Ok(true), Ok(true)]);
    channel.close();
    drop((select, receive));
    assert_eq!([(); 3].map(|()| channel.try_recv()), [Some(Some(1)), Some(Some(2)), Some(None)]);

    let (channel, mut slot) = (Channel::new(0), Some(3));
    assert!(poll(pin!(channel.send_from(&mut slot))).is_pending());
    assert!(poll(pin!(Select::new().send(&channel, &mut slot, drop).into_future())).is_pending());
    assert_eq!((slot, channel.try_recv()), (Some(3), None));

    let mut send = Box::pin(channel.send_from(&mut slot));
    assert!(poll(send.as_mut()).is_pending());
    assert_eq!(channel.try_recv(), Some(Some(3)));
    drop(send);
    assert_eq!(slot, None);
}

#[test]
fn operations_that_are_dropped_at_random_deliver_every_value_once() {
    const EACH: usize = 20_000;
    let (channels, received) = ([Channel::new(0), Channel::new(2)], AtomicUsize::new(0));
    let seen: Vec<_> = (0..2 * EACH).map(|_| AtomicUsize::new(0)).collect();
    let pick = |rng: &mut fastrand::Rng| &channels[rng.usize(..2)];
    let poll_a_few_times = |mut future: Pin<&mut dyn Future<Output = Option<Box<usize>>>>,
                            times| {
        let attempt = |_| {
            (
                std::thread::yield_now(),
                if let Poll::Ready(value) = poll(future.as_mut()) { Some(value) } else { None },
            )
                .1
        };
        (0..times).find_map(attempt).flatten()
    };
    std::thread::scope(|scope| {
        for side in 0..2 {
            let (seen, received, [a, b]) = (&seen, &received, &channels);
            scope.spawn(move || {
                let rng = &mut fastrand::Rng::with_seed(side as u64);
                for mut slot in (side * EACH..(side + 1) * EACH).map(|n| Some(Box::new(n))) {
                    while slot.is_some() {
                        let send = pick(rng).send_from(&mut slot);
                        poll_a_few_times(
                            pin!(async { send.await.ok().and(None) }),
                            rng.usize(1..4),
                        );
                    }
                }
            });
            scope.spawn(move || {
                let rng = &mut fastrand::Rng::with_seed(9 + side as u64);
                while received.load(SeqCst) < 2 * EACH {
                    let (either, times) = (
                        Select::new().recv(a, |value| value).recv(b, |value| value),
                        rng.usize(1..4),
                    );
                    let value = if rng.bool() {
                        poll_a_few_times(pin!(either.into_future()), times)
                    } else {
                        poll_a_few_times(pin!(pick(rng).recv()), times)
                    };
                    value.inspect(|n| {
                        _ = (seen[**n].fetch_add(1, SeqCst), received.fetch_add(1, SeqCst))
                    });
                }
            });
        }
    });
    assert!(seen.iter().all(|count| count.load(SeqCst) == 1));
}

#[test]
fn select_is_fair_and_times_out() {
    run(async {
        let ready = [(); 3].map(|()| Channel::<()>::new(0));
        ready.iter().for_each(|channel| _ = channel.close());
        let mut counts = [0; 3];
        for _ in 0..30_000 {
            let cases = ready.iter().enumerate();
            counts[cases
                .fold(Select::new(), |select, (index, channel)| {
                    select.recv(channel, move |_| index)
                })
                .await] += 1;
        }
        assert!(counts.iter().all(|count| (9000..11_000).contains(count)), "{counts:?}");

        let (silent, start) = (Channel::<()>::new(0), Instant::now());
        assert_eq!(Select::new().recv(&silent, |_| 1).now(), None);
        let select = Select::new().recv(&silent, |_| 1).timeout(Duration::MAX, || 2);
        assert_eq!(select.timeout(Duration::from_millis(5), || 3).await, 3);
        assert!(start.elapsed() >= Duration::from_millis(5));
    });
}

#[test]
fn locks_once_and_cond_hold_under_contention() {
    #[derive(Default)]
    struct Shared {
        count: Mutex<usize>,
        pair: RwMutex<(usize, usize)>,
        once: Once,
        runs: AtomicUsize,
        turn: Mutex<usize>,
        changed: Cond,
    }
    let shared = Arc::new(Shared::default());
    let outer = shared.clone();
    run(async move {
        let group = WaitGroup::new();
        for me in 0..8 {
            let shared = outer.clone();
            group.go(async move {
                let work = async {
                    (sleep(Duration::from_millis(2)).await, shared.runs.fetch_add(1, SeqCst)).0
                };
                shared.once.call(work).await;
                assert_eq!(shared.runs.load(SeqCst), 1);
                for _ in 0..300 {
                    let (mut count, mut pair) =
                        (shared.count.lock().await, shared.pair.write().await);
                    pair.0 += 1;
                    yield_now().await;
                    (*count, pair.1) = (*count + 1, pair.1 + 1);
                    drop((count, pair));
                    let pair = *shared.pair.read().await;
                    assert_eq!(pair.0, pair.1);

                    let mut turn = shared.turn.lock().await;
                    while *turn % 8 != me {
                        turn = shared.changed.wait(turn).await;
                    }
                    *turn += 1;
                    shared.changed.broadcast();
                }
            });
        }
        group.wait().await;
    });
    assert_eq!(*shared.count.try_lock().unwrap(), 2400);
}

#[test]
fn a_dropped_waiter_passes_on_its_turn() {
    struct Count(AtomicUsize);
    impl std::task::Wake for Count {
        fn wake(self: Arc<Self>) {
            self.0.fetch_add(1, SeqCst);
        }
    }
    /// Queues both, opens the gate, drops the first, and expects the second to be woken and ready.
    fn check(first: impl Future, second: impl Future, open: impl FnOnce()) {
        let (mut first, mut second, wakes) =
            (Box::pin(first), pin!(second), Arc::new(Count(0.into())));
        let waker = Waker::from(wakes.clone());
        let context = &mut Context::from_waker(&waker);
        assert!(poll(first.as_mut()).is_pending() && second.as_mut().poll(context).is_pending());
        open();
        drop(first);
        assert!(wakes.0.load(SeqCst) == 1 && second.poll(context).is_ready());
    }

    let (mutex, rw, once, cond) = (Mutex::new(()), RwMutex::new(()), Once::new(), Cond::new());
    for starved_for in [0, 15] {
        let guard = mutex.try_lock();
        check(mutex.lock(), mutex.lock(), || {
            (std::thread::sleep(Duration::from_millis(starved_for)), drop(guard)).1
        });
    }
    let guard = rw.try_write();
    check(rw.write(), rw.write(), || drop(guard));
    let _reading = rw.try_read();
    check(rw.write(), rw.read(), || ());
    check(once.call(std::future::pending()), once.call(async {}), || ());
    let [first, second] = [(); 2].map(|()| cond.wait(mutex.try_lock().unwrap()));
    check(first, second, || cond.signal());
}

#[test]
fn a_panic_ends_its_run_and_drops_the_other_goroutines() {
    let (runtime, held) = (Runtime::new(workers(2)), Arc::new(()));
    let inner = held.clone();
    let result = runtime.run(async move {
        go(async { panic!("on purpose") });
        sleep(Duration::MAX).await;
        drop(inner);
    });
    let Err(Error::Panic(panic)) = result else { panic!("no panic") };
    assert_eq!(panic.fault, Fault::Message("on purpose".into()));
    assert!(panic.traceback.frames[0].file.ends_with("futures.rs"));
    crate::eventually(|| Arc::strong_count(&held) == 1);
    assert_eq!(runtime.run(async { 1 }).unwrap(), 1);
}

#[test]
fn futures_deadlock_only_when_nothing_outside_could_wake_them() {
    assert!(matches!(
        Runtime::default().run(std::future::pending::<()>()),
        Err(Error::Deadlock(_))
    ));

    let runtime = Runtime::new(Config { self_contained: true, ..workers(2) });
    let stuck = runtime.run(async {
        let (mutex, channel) = (Mutex::new(()), Channel::<()>::new(0));
        go(async move { _ = channel.recv().await });
        _ = (mutex.lock().await, mutex.lock().await);
    });
    let Err(Error::Deadlock(blocked)) = stuck else { panic!("no deadlock") };
    let mut operations: Vec<_> = blocked.iter().map(|one| one.operation).collect();
    operations.sort();
    assert_eq!(operations, ["chan receive", "sync.Mutex.Lock"]);

    let mut is_first = true;
    let woken_from_afar = std::future::poll_fn(move |context| {
        if !std::mem::take(&mut is_first) {
            return Poll::Ready(());
        }
        let waker = context.waker().clone();
        std::thread::spawn(move || (std::thread::sleep(Duration::from_millis(200)), waker.wake()));
        Poll::Pending
    });
    runtime.run(woken_from_afar).unwrap();

    let from_a_thread = run(async {
        let channel = Channel::new(0);
        let sender = channel.clone();
        std::thread::spawn(move || {
            (std::thread::sleep(Duration::from_millis(200)), block_on(sender.send(4)))
        });
        channel.recv().await
    });
    assert_eq!(from_a_thread, Some(4));
}

#[test]
fn a_waker_that_panics_neither_doubles_a_value_nor_strands_other_waiters() {
    struct Faulty;
    impl std::task::Wake for Faulty {
        fn wake(self: Arc<Self>) {
            panic!("on purpose");
        }
    }
    let (channel, waker) = (Channel::new(0), Waker::from(Arc::new(Faulty)));
    let mut receives = [(); 2].map(|()| Box::pin(channel.recv()));
    for receive in &mut receives {
        assert!(receive.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
    }
    let mut slot = Some(7);
    _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| channel.try_send(&mut slot)));
    assert_eq!((slot, poll(receives[0].as_mut())), (None, Poll::Ready(Some(7))));

    let other = channel.clone();
    let last = run(async move {
        let closer = other.clone();
        go(async move { (sleep(Duration::from_millis(5)).await, closer.close()).0 });
        other.recv().await
    });
    assert_eq!(last, None);
}

#[test]
fn a_panic_whose_payload_panics_costs_no_worker() {
    struct Payload;
    impl Drop for Payload {
        fn drop(&mut self) {
            panic!("on purpose");
        }
    }
    let runtime = Runtime::new(workers(1));
    let result = runtime.run::<()>(async { std::panic::panic_any(Payload) });
    assert!(matches!(result, Err(Error::Panic(_))));
    assert_eq!(runtime.run(async { 1 }).unwrap(), 1);
}

#[test]
fn a_future_that_waits_on_nothing_is_deadlocked_whatever_it_waited_on_before() {
    fn blocked_in(stall: impl Future<Output = ()> + Send + 'static) -> &'static str {
        let result = Runtime::new(workers(1)).run(async {
            sleep(Duration::from_millis(1)).await;
            stall.await
        });
        let Err(Error::Deadlock(blocked)) = result else { panic!("no deadlock") };
        blocked[0].operation
    }
    assert_eq!(blocked_in(std::future::pending()), "pending");
    assert_eq!(blocked_in(async { _ = Channel::<()>::nil().recv().await }), "chan receive");
    assert_eq!(blocked_in(Select::new().into_future()), "select");
}
