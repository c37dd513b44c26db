//! A host that is interrupted all the time, or that goes away while its guests are busy.

use std::os::unix::thread::JoinHandleExt;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};

use gort::embed::*;
use gort::runtime::block_on;

use crate::calls::PollOnce;
use crate::{compile_with, eventually, start};

static HANDLED: AtomicUsize = AtomicUsize::new(0);

/// Its frame is many times the size of a goroutine's stack.
extern "C" fn handler(_: libc::c_int) {
    std::hint::black_box(&mut [0xAAu8; 16 << 10]);
    HANDLED.fetch_add(1, SeqCst);
}

#[test]
fn signals_never_land_on_a_goroutine() {
    let instance = start(
        "import `time`
         func sum(n int) int { if n == 0 { return 0 }; own := &n; return sum(n-1) + *own }
         func Sum(n int) int { return sum(n) }
         func Fork(n int) (all int) {
             sums := make(chan int)
             for range 20 { go func() { time.Sleep(1000); sums <- sum(n) }() }
             for range 20 { all += <-sums }
             return all / 20
         }",
    );
    // SAFETY: the handler touches only its frame and an atomic, and no other test uses this signal.
    unsafe { libc::signal(libc::SIGUSR2, handler as *const () as usize) };
    let caller = std::thread::spawn(move || {
        let [sum, fork] =
            ["Sum", "Fork"].map(|name| instance.function::<fn(i64) -> i64>(name).unwrap());
        for round in (0..).take_while(|&round| round < 100 || HANDLED.load(SeqCst) < 1000) {
            let n = round % 100 * 30;
            let sums = [
                sum.call(n),
                instance.scope(|| sum.call(n)),
                fork.call(n),
                block_on(fork.call_async(n)),
            ];
            assert_eq!(sums.map(Result::unwrap), [n * (n + 1) / 2; 4]);
        }
    });
    while !caller.is_finished() {
        // SAFETY: the thread has not been joined, and the signal has a handler.
        unsafe {
            (
                libc::pthread_kill(caller.as_pthread_t(), libc::SIGUSR2),
                libc::kill(libc::getpid(), libc::SIGUSR2),
            )
        };
        std::thread::sleep(std::time::Duration::from_micros(20));
    }
    caller.join().unwrap();
}

#[test]
fn a_runtime_may_be_dropped_while_goroutines_run_block_and_sit_in_the_host() {
    let ((arrive, arrived), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let (released, alive) = (Mutex::new(released), Arc::new(()));
    let host = HostPackage::new("host").blocking_function("Sit", move || {
        arrive.send(()).unwrap();
        _ = released.lock().unwrap().recv();
    });
    let package = compile_with(
        &Compiler::new().host(host),
        "import (`host`; `time`)
         func Run() { go func() { for {} }(); go time.Sleep(time.Hour); go func() { select {} }(); host.Sit() }",
    );
    let instance = package.instantiate(Options::new().state(alive.clone())).unwrap();
    let calls =
        [(); 2].map(|()| instance.function::<fn()>("Run").unwrap().call_async().poll_once());
    assert_eq!(arrived.iter().take(2).count(), 2);
    drop((package, instance));
    calls.into_iter().for_each(|call| assert!(matches!(block_on(call), Err(Error::Ended))));
    drop(release);
    eventually(|| Arc::strong_count(&alive) == 1);
}
