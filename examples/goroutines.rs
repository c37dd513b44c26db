//! Rust futures as goroutines: a pool of workers, channels, a select with a timeout, and a deadlock.

mod report;

use std::error::Error;
use std::time::Duration;

use gort::runtime::{Channel, Config, Runtime, Select, WaitGroup, go, yield_now};
use serde_json::json;

const WORKERS: usize = 4;

fn collatz_steps(start: u64) -> usize {
    let next = |&n: &u64| (n != 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 });
    std::iter::successors(Some(start), next).count() - 1
}

/// For each worker: how many numbers it took, and the longest run that it found, with its start.
async fn search() -> [(usize, (usize, u64)); WORKERS] {
    let (numbers, findings) = (Channel::new(16), Channel::new(0));
    let workers = WaitGroup::new();
    for worker in 0..WORKERS {
        let (numbers, findings) = (numbers.clone(), findings.clone());
        workers.go(async move {
            while let Some(number) = numbers.recv().await {
                _ = findings.send((worker, collatz_steps(number), number)).await;
                yield_now().await;
            }
        });
    }
    let closer = findings.clone();
    go(async move {
        workers.wait().await;
        closer.close();
    });

    // One goroutine both feeds the workers and hears from them, whichever is possible.
    let (mut unsent, mut next) = (1..100_000, None);
    let mut tally = [(0, (0, 0)); WORKERS];
    loop {
        next = next.or_else(|| unsent.next());
        if next.is_none() {
            numbers.close();
        }
        let event = Select::new()
            .send(&numbers, &mut next, |_| Some(None))
            .recv(&findings, |finding| finding.map(Some))
            .timeout(Duration::from_secs(5), || None);
        match event.await {
            Some(Some((worker, steps, number))) => {
                let (count, best) = &mut tally[worker];
                (*count, *best) = (*count + 1, (steps, number).max(*best));
            }
            Some(None) => {}
            None => return tally,
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let runtime = Runtime::new(Config::from_env()?);
    let row = |(worker, (count, (steps, start)))| json!({ "worker": worker, "numbers": count, "most_steps": steps, "from": start });
    let rows: Vec<_> = runtime.run(search())?.into_iter().enumerate().map(row).collect();
    report::note("Four goroutines share the search for the longest Collatz run under 100,000.");
    report::rows(&rows);

    report::note("When every goroutine is blocked for good, the run ends and says where:");
    let stuck = runtime.run(async {
        let (ping, pong) = (Channel::<()>::new(0), Channel::<()>::new(0));
        go(async move { _ = ping.recv().await });
        pong.send(()).await
    });
    report::note(stuck.err().ok_or("the deadlock went unnoticed")?);
    Ok(())
}

fn main() {
    report::main(run);
}
