//! The scheduler beside Go and tokio. Name `compiled`, `futures`, `parked` or `idle` to get one table.

mod native_work;

use gort::runtime::{Channel, Config, Runtime, WaitGroup, go, sleep};
use gort_benches::peers::{self, numbers_from, race, time, wanted};
use native_work::{instance, program};
use std::process::Command;
use std::time::Duration;

/// Resident memory belongs to a process, so goroutines are parked in a child that has this variable.
const CHILD: &str = "GORT_BENCH_PARK";
const MILLION: u64 = 1_000_000;

fn compiled() {
    println!("work            gort ns    Go ns  ratio");
    let program = program();
    for (work, n) in [
        ("round_trips", MILLION),
        ("spawns", MILLION),
        ("single_spawns", MILLION),
        ("spawns_at_once", MILLION),
        ("fork_join", MILLION / 4),
        ("yields", MILLION),
        ("buffered", 4 * MILLION),
        ("selects", MILLION),
        ("contention", 8 * MILLION),
        ("panics", MILLION),
        ("allocation", 20 * MILLION),
        ("recursion", 10 * MILLION),
    ] {
        if !wanted("compiled") && !wanted(work) {
            continue;
        }
        let mut ours = || native_work::time(&instance(&program, Config::default()), work, n);
        let seconds = || peers::go("scheduler", &[work, &n.to_string()]).map_or(0.0, |go| go[0]);
        let [ours, go] = race(5, [&mut ours, &mut || Duration::from_secs_f64(seconds())]);
        println!(
            "{work:15}{:8.1} {:8.1} {:6.1}",
            ours * 1e9 / n as f64,
            go * 1e9 / n as f64,
            go / ours
        );
    }
}

/// Bounces a number between two goroutines. `$pair` makes the two ends of a channel.
macro_rules! round_trips {
    ($spawn:expr, $pair:expr, $received:expr) => {
        async {
            #[allow(unused_mut, reason = "only some receivers need it")]
            let ((ping, mut pinged), (pong, mut ponged)) = ($pair, $pair);
            $spawn(async move {
                for _ in 0..MILLION {
                    pong.send($received(pinged.recv().await)).await.unwrap();
                }
            });
            for n in 0..MILLION {
                ping.send(n).await.unwrap();
                assert_eq!($received(ponged.recv().await), n);
            }
        }
    };
}

async fn our_spawns(batch: u64) {
    let group = WaitGroup::new();
    for _ in 0..MILLION / batch {
        (0..batch).for_each(|_| group.go(async {}));
        group.wait().await;
    }
}

async fn tokio_spawns(batch: u64) {
    let mut handles = Vec::new();
    for _ in 0..MILLION / batch {
        handles.extend((0..batch).map(|_| tokio::spawn(async {})));
        for handle in handles.drain(..) {
            handle.await.unwrap();
        }
    }
}

/// Both sides run their main future as a task on the workers, which is tokio's faster way.
fn futures() {
    fn on_tokio(main: impl Future<Output = ()> + Send + 'static) -> Duration {
        let tokio = tokio::runtime::Builder::new_multi_thread().build().unwrap();
        time(|| tokio.block_on(tokio.spawn(main)).unwrap())
    }
    fn on_gort(main: impl Future<Output = ()> + Send + 'static) -> Duration {
        let runtime = Runtime::default();
        time(|| runtime.run(main).unwrap())
    }
    fn pair() -> (Channel<u64>, Channel<u64>) {
        let channel = Channel::new(0);
        (channel.clone(), channel)
    }
    let row = |work: &str, [ours, peer]: [f64; 2]| {
        println!("{work:34}{:8.1} {:9.1} {:6.1}", ours * 1e3, peer * 1e3, peer / ours)
    };
    println!("work                               gort ns  tokio ns  ratio");
    // tokio has no unbuffered channel, so the peers have room for one value.
    let mut ours = || on_gort(round_trips!(go, pair(), Option::unwrap));
    let mut mpsc =
        || on_tokio(round_trips!(tokio::spawn, tokio::sync::mpsc::channel(1), Option::unwrap));
    let mut mpmc =
        || on_tokio(round_trips!(tokio::spawn, async_channel::bounded(1), Result::unwrap));
    let [ours, mpsc, mpmc] = race(5, [&mut ours, &mut mpsc, &mut mpmc]);
    row("round trip, against tokio's mpsc", [ours, mpsc]);
    row("round trip, against async-channel", [ours, mpmc]);
    for batch in [1, 1000, MILLION] {
        let times =
            race(5, [&mut || on_gort(our_spawns(batch)), &mut || on_tokio(tokio_spawns(batch))]);
        row(&format!("spawn and finish, {batch} at a time"), times);
    }
}

fn resident_bytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let kibibytes = status.split_whitespace().skip_while(|&word| word != "VmRSS:").nth(1);
    kibibytes.unwrap().parse::<f64>().unwrap() * 1024.0
}

fn parked() {
    let ours = numbers_from(Command::new(std::env::current_exe().unwrap()).env(CHILD, "1"));
    let go = peers::go("scheduler", &["park", &MILLION.to_string()]);
    for (name, figures) in [("gort", ours), ("Go", go)] {
        figures.inspect(|figures| {
            println!(
                "a million parked, {name}: {:.0} ms, {:.0} MB resident",
                figures[0] * 1e3,
                figures[1] / 1e6
            );
        });
    }
}

fn idle() {
    let cpu_time = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: `time` is writable.
        unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    };
    let instance = instance(&program(), Config::default());
    native_work::time(&instance, "park", 100_000);
    instance.go(sleep(Duration::from_secs(3600)));
    std::thread::sleep(Duration::from_secs(1));
    let before = cpu_time();
    std::thread::sleep(Duration::from_secs(5));
    println!("idle for 5 s with 100,000 parked and a timer: {:?} of CPU", cpu_time() - before);
}

fn main() {
    if std::env::var_os(CHILD).is_some() {
        let instance = instance(&program(), Config::default());
        let elapsed = native_work::time(&instance, "park", MILLION);
        return println!("{} {}", elapsed.as_secs_f64(), resident_bytes());
    }
    compiled();
    for (name, table) in [("futures", futures as fn()), ("parked", parked), ("idle", idle)] {
        if wanted(name) {
            table();
        }
    }
}
