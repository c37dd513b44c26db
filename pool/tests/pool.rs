//! Pools through their public interface.

use gort_pool::{Lease, PRIVATE_SLOTS, Pool, WorkerPool};
use std::iter::from_fn;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Barrier};
use std::thread;

const KIB: usize = 1 << 10;

fn drain<T: Send + Ord, Make>(pool: &Pool<T, Make>) -> Vec<T> {
    let mut items: Vec<_> = from_fn(|| pool.try_take()).collect();
    items.sort();
    items
}

#[test]
fn what_was_put_last_comes_back_first() {
    let pool = Pool::new(|| -1);
    (0..100).for_each(|n| pool.put(n));
    assert!((-1..100).rev().eq((0..101).map(|_| pool.take())));
    *pool.get() = 5;
    assert_eq!(Lease::into_inner(pool.get()), 5);
    assert_eq!(pool.try_take(), None);
}

#[test]
fn objects_outlast_one_ageing_but_not_two() {
    let pool = Pool::<usize>::default();
    (0..50).for_each(|n| pool.put(n));
    pool.age();
    (50..100).for_each(|n| pool.put(n));
    pool.age();
    assert_eq!(drain(&pool), Vec::from_iter(50..100));
    (0..50).for_each(|n| pool.put(n));
    pool.clear();
    assert_eq!(pool.try_take(), None);
}

#[test]
fn steady_use_keeps_what_it_needs_and_no_more() {
    let made = AtomicUsize::new(0);
    let pool = Pool::new(|| made.fetch_add(1, Relaxed));
    let hold = |count| drop((0..count).map(|_| pool.get()).collect::<Vec<_>>());
    hold(100);
    for _ in 0..10 {
        pool.age();
        (0..5).for_each(|_| hold(20));
    }
    assert_eq!((made.load(Relaxed), drain(&pool).len()), (100, 20));
}

#[test]
fn a_thread_steals_all_but_the_private_slots() {
    let pool = Pool::<usize>::default();
    (0..100).for_each(|n| pool.put(n));
    let stolen = thread::scope(|threads| threads.spawn(|| drain(&pool)).join().unwrap());
    assert!(stolen.len() >= 100 - PRIVATE_SLOTS);
    assert_eq!([stolen, drain(&pool)].concat(), Vec::from_iter(0..100));
}

#[test]
#[cfg(target_os = "linux")]
fn ageing_reaches_idle_and_finished_threads() {
    let item = Arc::new(());
    let pool = Pool::with_budget(|| item.clone(), 1 << 20, |_| 1);
    let step = Barrier::new(2);
    let held = thread::scope(|threads| {
        threads.spawn(|| {
            drop([pool.get(), pool.get()]);
            step.wait();
            step.wait();
        });
        step.wait();
        threads.spawn(|| drop(pool.get())).join().unwrap();
        let held = [(); 2].map(|()| {
            pool.age();
            Arc::strong_count(&item) - 1
        });
        step.wait();
        held
    });
    assert_eq!((held, pool.held_bytes()), ([3, 0], 0));
}

#[test]
fn a_thread_may_inherit_the_slots_of_one_that_ended() {
    let pool = Pool::with_budget(|| 0, 1 << 20, |_| 10);
    for _ in 0..20 {
        let hold = || drop([(); 2 * PRIVATE_SLOTS - 2].map(|()| pool.get()));
        thread::scope(|threads| threads.spawn(hold).join().unwrap());
    }
}

#[test]
fn hundreds_of_threads_each_have_their_own_slots() {
    let (pool, all_have_put) = (Pool::<usize>::default(), Barrier::new(200));
    let work = |n| {
        pool.put(n);
        all_have_put.wait();
        assert_eq!(pool.take(), n);
    };
    thread::scope(|threads| (0..200).for_each(|n| _ = threads.spawn(move || work(n))));
}

#[test]
fn huge_buffers_neither_pin_memory_nor_crowd_out_small_ones() {
    let pool = Pool::with_budget(Vec::<u8>::new, 8192 * KIB, Vec::capacity);
    (0..8).for_each(|_| pool.put(Vec::with_capacity(4096 * KIB)));
    assert_eq!(pool.held_bytes(), 8192 * KIB);
    (0..100).for_each(|_| pool.put(Vec::with_capacity(KIB)));
    assert_eq!(pool.held_bytes(), (4096 + 100) * KIB);
    assert_eq!((drain(&pool).len(), pool.held_bytes()), (101, 0));
}

#[test]
fn threads_lose_nothing_share_nothing_and_keep_to_the_budget() {
    const BUDGET: usize = 200 * KIB;
    struct Item(Arc<AtomicBool>, usize, #[expect(dead_code, reason = "it is counted")] Arc<()>);

    let alive = Arc::new(());
    let pool = Pool::with_budget(|| Item(Arc::default(), 0, alive.clone()), BUDGET, |item| item.1);
    let work = |seed| {
        let (mut random, mut held) = (fastrand::Rng::with_seed(seed), Vec::<Item>::new());
        for _ in 0..100_000 {
            match random.u32(..1000) {
                0 => pool.age(),
                1..500 => {
                    held.push(pool.take());
                    assert!(!held.last().unwrap().0.swap(true, Relaxed), "an item is out twice");
                }
                _ => {
                    let Some(mut item) = held.pop() else { continue };
                    item.0.store(false, Relaxed);
                    item.1 = if random.u8(..) < 8 {
                        random.usize(..300 * KIB)
                    } else {
                        random.usize(..KIB)
                    };
                    pool.put(item);
                    assert!(pool.held_bytes() <= BUDGET);
                }
            }
        }
        from_fn(|| pool.try_take()).count()
    };
    thread::scope(|threads| (0..4).for_each(|seed| _ = threads.spawn(move || work(seed))));
    assert_eq!((pool.held_bytes(), Arc::strong_count(&alive)), (0, 1));
    drop([(); 20].map(|()| pool.get()));
    drop(pool);
    assert_eq!(Arc::strong_count(&alive), 1);
}

#[test]
fn destructors_and_size_functions_may_use_the_pool() {
    struct Phoenix(u8);
    impl Drop for Phoenix {
        fn drop(&mut self) {
            if self.0 > 0 {
                POOL.put(Phoenix(self.0 - 1));
                POOL.age();
            }
        }
    }
    static POOL: Pool<Phoenix> =
        Pool::with_budget(|| Phoenix(0), 10, |_| POOL.try_take().map_or(1, |_| 2));
    POOL.put(Phoenix(2));
    POOL.clear();
    assert_eq!(Lease::into_inner(POOL.get()).0, 1);
}

#[test]
fn a_lease_may_end_on_another_thread_or_as_a_thread_exits() {
    static POOL: Pool<u8> = Pool::new(|| 0);
    thread_local!(static KEPT: Lease<'static, u8> = POOL.get());
    thread::spawn(|| KEPT.with(|_| drop(POOL.get()))).join().unwrap();
    let mut lease = thread::spawn(|| POOL.get()).join().unwrap();
    *lease = 7;
    drop(lease);
    assert_eq!(POOL.take(), 7);
}

#[test]
fn a_runtime_sees_every_object_and_can_use_the_slots_directly() {
    #[repr(C)]
    struct Private {
        closed: u8,
        len: usize,
        items: [usize; PRIVATE_SLOTS],
    }
    let pool = WorkerPool::new(2);
    // SAFETY: one thread plays every part.
    unsafe {
        (0..60).for_each(|n: usize| pool.put(n % 3, n));
        pool.age_stopped();
        let mut seen = Vec::new();
        pool.retain(|&n| {
            seen.push(n);
            n < 30
        });
        seen.sort();
        assert_eq!(seen, Vec::from_iter(0..60));
        assert_eq!(
            (0..3)
                .rev()
                .flat_map(|worker| from_fn(|| pool.take(worker)).collect::<Vec<_>>())
                .count(),
            30
        );

        let private = pool.private_slots(1).unwrap().cast::<Private>();
        pool.put(1, 77);
        assert_eq!(((*private).closed, (*private).len, (*private).items[0]), (0, 1, 77));
        pool.age_stopped();
        assert_ne!((*private).closed, 0);
        pool.age_stopped();
        assert_eq!(pool.take(1), None);
    }
}
