//! A server borrows buffers from a pool. A few huge requests come once, and then only small ones.

mod report;

use gort::pool::Pool;
use serde_json::{Value, json};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

const KIB: usize = 1 << 10;
const IN_FLIGHT: usize = 8;

/// The capacity of all buffers that exist.
static BYTES: AtomicUsize = AtomicUsize::new(0);
static MADE: AtomicUsize = AtomicUsize::new(0);

struct Buffer(Vec<u8>);

impl Buffer {
    fn new() -> Self {
        MADE.fetch_add(1, Relaxed);
        Self(Vec::new())
    }

    fn fill(&mut self, size: usize) {
        let before = self.0.capacity();
        self.0.clear();
        self.0.resize(size, b'x');
        BYTES.fetch_add(self.0.capacity() - before, Relaxed);
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        BYTES.fetch_sub(self.0.capacity(), Relaxed);
    }
}

/// Serves overlapping requests. Each lease goes back to the pool as it is dropped.
fn serve(pool: &Pool<Buffer>, size: usize) {
    let mut leases = [(); IN_FLIGHT].map(|()| pool.get());
    leases.iter_mut().for_each(|buffer| buffer.fill(size));
}

fn run(name: &str, pool: &Pool<Buffer>) -> [Value; 3] {
    let row = |after: &str, requests: usize| {
        let (made, held) = (MADE.swap(0, Relaxed), BYTES.load(Relaxed) / KIB);
        json!({ "pool": name, "after": after, "requests": requests, "buffers_made": made, "held_kib": held })
    };
    serve(pool, 4096 * KIB);
    let burst = row("4 MiB requests", IN_FLIGHT);

    // A runtime ages its pools at each collection. A timer does as well.
    for _ in 0..30 {
        (0..1000).for_each(|_| serve(pool, KIB));
        pool.age();
    }
    let steady = row("1 KiB requests, 30 ageings", 30 * 1000 * IN_FLIGHT);

    pool.age();
    [burst, steady, row("an idle generation", 0)]
}

fn main() {
    let plain = run("as in Go", &Pool::new(Buffer::new));
    let budgeted =
        run("6 MiB budget", &Pool::with_budget(Buffer::new, 6144 * KIB, |it| it.0.capacity()));
    report::rows(&[plain, budgeted].concat());
    report::note(
        "Buffers in steady use survive every ageing, and idle ones go. In Go's pool that keeps huge\n\
         buffers alive for as long as small requests borrow them; a budget bounds what they can pin.",
    );
}
