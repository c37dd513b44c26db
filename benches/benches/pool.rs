//! The Pool table of docs/performance.md: nanoseconds to get a buffer, write a byte and put it back.

use gort::pool::Pool;
use gort_benches::peers::{go, race, time};
use lockfree_object_pool::{LinearObjectPool, MutexObjectPool, SpinLockObjectPool};
use std::hint::black_box;
use std::ops::DerefMut;
use std::thread;
use std::time::Duration;

const PAIRS: usize = 1 << 21;

type Buffer = Box<[u8; 4096]>;

fn buffer() -> Buffer {
    Box::new([0; _])
}

struct Buffers;

impl opool::PoolAllocator<Buffer> for Buffers {
    fn allocate(&self) -> Buffer {
        buffer()
    }
}

/// Each thread holds `HELD` buffers at a time. The pool is opaque to the optimiser at each step.
fn run<'a, const HELD: usize, P: Sync, Lease: DerefMut<Target = Buffer>>(
    threads: usize,
    pool: &'a P,
    get: impl Fn(&'a P) -> Lease + Sync,
) -> Duration {
    let work = || {
        for _ in 0..PAIRS / HELD {
            let _held: [Lease; HELD] = std::array::from_fn(|_| {
                let mut lease = get(pool);
                lease[0] = 1;
                black_box(());
                lease
            });
        }
    };
    time(|| {
        thread::scope(|scope| {
            (1..threads).for_each(|_| _ = scope.spawn(work));
            work();
        })
    })
}

fn row<const HELD: usize>(threads: usize) {
    let ours = Pool::new(buffer);
    let budgeted = Pool::with_budget(buffer, 64 << 20, |buffer| buffer.len());
    let opool = opool::Pool::new(256, Buffers);
    let linear = LinearObjectPool::new(buffer, |_| ());
    let spin = SpinLockObjectPool::new(buffer, |_| ());
    let mutex = MutexObjectPool::new(buffer, |_| ());
    let object_pool = object_pool::Pool::new(0, buffer);
    let times = race(
        9,
        [
            &mut || run::<HELD, _, _>(threads, &ours, Pool::get),
            &mut || run::<HELD, _, _>(threads, &budgeted, Pool::get),
            &mut || run::<HELD, _, _>(threads, &opool, opool::Pool::get),
            &mut || run::<HELD, _, _>(threads, &object_pool, |pool| pool.pull(buffer)),
            &mut || run::<HELD, _, _>(threads, &linear, LinearObjectPool::pull),
            &mut || run::<HELD, _, _>(threads, &spin, SpinLockObjectPool::pull),
            &mut || run::<HELD, _, _>(threads, &mutex, MutexObjectPool::pull),
        ],
    );
    let [ours, budgeted, opool, object_pool, lockfree @ ..] =
        times.map(|time| time * 1e9 / PAIRS as f64);
    let lockfree = lockfree.into_iter().fold(f64::MAX, f64::min);
    let ratio = opool.min(object_pool).min(lockfree) / ours;
    let go = go("pool", &[&threads.to_string(), &HELD.to_string()]);
    let go = go.map_or(String::new(), |go| format!("{:8.2}{:7.1}", go[0], go[0] / ours));
    println!(
        "{threads:7}{HELD:5}{ours:7.2}{budgeted:10.2}{opool:8.2}{object_pool:13.2}{lockfree:10.2}{ratio:7.1}{go}"
    );
}

fn main() {
    println!("threads held   gort  budgeted   opool  object-pool  lockfree  ratio      Go  ratio");
    for threads in [1, 2] {
        row::<1>(threads);
        row::<4>(threads);
        row::<64>(threads);
    }
}
