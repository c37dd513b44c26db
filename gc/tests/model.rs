//! The handshake and the markers' termination, under every interleaving that loom can find.
//!
//! The two modules are compiled again here, over loom's primitives.

#[path = "../src/raw/gang.rs"]
mod gang;
#[path = "../src/raw/world.rs"]
mod world;

mod monitor {
    pub use loom::sync::MutexGuard as Guard;
    pub use loom::sync::atomic::{AtomicBool, AtomicUsize};
    use loom::sync::{Condvar, Mutex};

    pub struct Monitor<T>(Mutex<T>, Condvar);

    impl<T> Monitor<T> {
        pub fn new(state: T) -> Self {
            Self(Mutex::new(state), Condvar::new())
        }

        pub fn lock(&self) -> Guard<'_, T> {
            self.0.lock().unwrap()
        }

        pub fn wait<'a>(&'a self, guard: Guard<'a, T>) -> Guard<'a, T> {
            self.1.wait(guard).unwrap()
        }

        pub fn notify(&self, guard: Guard<'_, T>) {
            drop(guard);
            self.1.notify_all();
        }
    }
}

use gang::Gang;
use loom::cell::UnsafeCell;
use loom::thread;
use std::sync::Arc;
use world::World;

fn model(preemptions: usize, test: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(test);
}

/// Runs `threads` side by side.
fn together<T: 'static>(shared: T, threads: &[fn(&T, usize)]) -> Arc<T> {
    let shared = Arc::new(shared);
    let spawn = |(index, &work): (usize, &fn(&T, usize))| {
        let shared = shared.clone();
        thread::spawn(move || work(&shared, index))
    };
    let others: Vec<_> = threads.iter().enumerate().skip(1).map(spawn).collect();
    threads[0](&shared, 0);
    others.into_iter().for_each(|thread| thread.join().unwrap());
    shared
}

/// Each mutator writes its own cell, and a collection writes them all. Loom reports any two
/// accesses that the handshake leaves unordered, and any deadlock.
struct Heap {
    world: World<()>,
    cells: [UnsafeCell<usize>; 3],
}

impl Heap {
    fn new() -> Self {
        Self { world: World::new(), cells: Default::default() }
    }

    /// Adds to a cell, and returns the sum.
    fn add(&self, index: usize, amount: usize) -> usize {
        // SAFETY: loom checks this.
        self.cells[index].with_mut(|cell| unsafe {
            *cell += amount;
            *cell
        })
    }

    fn collect(&self, index: usize) {
        self.world.enter(drop);
        let before = self.add(index, 0);
        if self.world.request_stop().is_some() {
            self.world.await_stop();
            self.world.invite(&(), 1);
            (0..3).for_each(|index| _ = self.add(index, 1));
            self.world.resume();
        } else {
            self.world.pause(drop);
        }
        assert!(self.add(index, 0) > before, "no collection ran");
        self.world.leave();
    }

    fn mutate(&self, index: usize) {
        self.world.enter(drop);
        self.add(index, 0);
        if self.world.stop_requested() {
            self.world.pause(drop);
        }
        self.add(index, 0);
        self.world.leave();
    }

    fn visit(&self, index: usize) {
        if self.world.try_enter() {
            self.add(index, 0);
            self.world.leave();
        }
    }
}

#[test]
fn a_collection_is_alone_with_the_heap() {
    model(4, || _ = together(Heap::new(), &[Heap::collect, Heap::mutate]));
    model(2, || _ = together(Heap::new(), &[Heap::collect, Heap::mutate, Heap::visit]));
}

#[test]
fn two_requests_share_a_collection_or_take_turns() {
    model(4, || _ = together(Heap::new(), &[Heap::collect, Heap::collect]));
    model(2, || _ = together(Heap::new(), &[Heap::collect, Heap::collect, Heap::mutate]));
}

/// Work `n` is to visit cell `n`, and then its two children in a heap-ordered tree.
struct Marking {
    gang: Gang<usize, usize>,
    visited: [UnsafeCell<bool>; 5],
}

impl Marking {
    fn work(&self, mut stack: Vec<usize>) -> usize {
        loop {
            let mut done = 0;
            while let Some(node) = stack.pop() {
                // SAFETY: loom checks this.
                self.visited[node].with_mut(|visited| unsafe { *visited = true });
                done += 1;
                stack.extend([2 * node + 1, 2 * node + 2].into_iter().filter(|&child| child < 5));
                if stack.len() > 1 && self.gang.is_hungry() {
                    self.gang.offer(stack.remove(0));
                }
            }
            match self.gang.next(done) {
                Ok(node) => stack.push(node),
                Err(total) => return total,
            }
        }
    }

    fn lead(&self, _: usize) {
        assert_eq!(self.work(vec![0]), 5);
        // SAFETY: loom checks this.
        assert!(self.visited.iter().all(|visited| visited.with_mut(|visited| unsafe { *visited })));
    }

    fn help(&self, _: usize) {
        if self.gang.join() {
            assert_eq!(self.work(Vec::new()), 5);
        }
    }
}

#[test]
fn marking_ends_only_when_all_is_done() {
    let marking = || Marking { gang: Gang::new(), visited: Default::default() };
    model(4, move || _ = together(marking(), &[Marking::lead, Marking::help]));
    model(2, move || _ = together(marking(), &[Marking::lead, Marking::help, Marking::help]));
}
