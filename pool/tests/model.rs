//! An owner, a thief and ageing on one shard, under every interleaving that loom can find.
//!
//! The shard is compiled again here, over loom's primitives. The kernel's pair of a light and a
//! heavy fence is modelled by what it promises: two full fences.

#[path = "../src/shard.rs"]
#[allow(dead_code, reason = "budgets are not modelled")]
mod shard;

mod sync {
    pub use loom::cell::UnsafeCell;
    pub use loom::sync::atomic::{AtomicBool, AtomicU8};

    pub struct Mutex<T>(loom::sync::Mutex<T>);

    impl<T> Mutex<T> {
        pub fn new(value: T) -> Self {
            Self(loom::sync::Mutex::new(value))
        }

        pub fn lock(&self) -> loom::sync::MutexGuard<'_, T> {
            self.0.lock().unwrap()
        }
    }

    pub fn light_fence() {
        loom::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
    }
}

use loom::thread;
use shard::Shard;
use std::sync::Arc;

fn age_twice(shard: &Shard<u8>) -> Vec<u8> {
    let age = |_| {
        sync::light_fence();
        // SAFETY: one thread ages, and has just run the fence.
        unsafe { shard.age(true) }.items
    };
    (0..2).flat_map(age).map(|item| item.0).collect()
}

#[test]
fn each_item_goes_to_exactly_one_thread() {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(3);
    builder.check(|| {
        let shard = Arc::new(Shard::new());
        // SAFETY: this thread is the owner, here and below.
        unsafe {
            shard.open(|slots, lists| [1, 2].map(|item| lists.push_through(slots, (item, 0))))
        };
        let (aged, robbed) = (shard.clone(), shard.clone());
        let ageing = thread::spawn(move || age_twice(&aged));
        let thief = thread::spawn(move || robbed.with_lists(|lists| lists.pop()));
        // SAFETY: as above.
        let taken = unsafe {
            let taken = shard.pop().map(|item| (item, 0));
            let taken = taken.or_else(|| shard.open(|slots, lists| lists.pop_through(slots, 0)));
            if shard.push(3).is_err() {
                shard.open(|slots, lists| lists.push_through(slots, (3, 0)));
            }
            taken
        };
        let mut all = ageing.join().unwrap();
        all.extend([taken, thief.join().unwrap()].into_iter().flatten().map(|item| item.0));
        all.extend(age_twice(&shard));
        all.sort();
        assert_eq!(all, [1, 2, 3]);
    });
}
