//! Random object graphs, checked against a model that knows what is reachable.

use bitvec::prelude::*;
use gort_gc::raw::{AllocError, Heap, HeapAddr, Layout, Layouts, Root, Settings};
use std::collections::{HashMap, HashSet};
use std::num::NonZero;
use std::sync::Arc;

/// What an object should hold, and for each pointer the start of its target.
struct Model {
    words: Vec<usize>,
    pointer_words: Vec<usize>,
    targets: HashMap<usize, HeapAddr>,
}

/// Builds and rewires a graph, and returns the roots with the number of objects that they reach.
fn churn(heap: &Heap, seed: u64, steps: usize) -> (Vec<Root>, usize) {
    let mut random = fastrand::Rng::with_seed(seed);
    let bitmaps: Vec<BitVec> = (0..24)
        .map(|_| {
            let words = [1, 2, 3, 4, 4, 4, 17, 33, 63, 64, 70, 200][random.usize(..12)];
            let density = random.u8(..4);
            (0..words).map(|_| random.u8(..3) < density).collect()
        })
        .collect();
    let mut mutator = heap.mutator().unwrap();
    mutator.enter();
    let mut objects = HashMap::<HeapAddr, Model>::new();
    let mut roots = Vec::<Root>::new();
    let check = |objects: &mut HashMap<HeapAddr, Model>, roots: &[Root]| {
        let mut pending: Vec<_> = roots.iter().map(Root::address).collect();
        let mut reached = HashSet::new();
        while let Some(object) = pending.pop() {
            if reached.insert(object) {
                let model = &objects[&object];
                // SAFETY: the object is reachable.
                let words = unsafe {
                    std::slice::from_raw_parts(object.as_ptr::<usize>(), model.words.len())
                };
                assert!(words == model.words, "seed {seed}: {object:?} has changed");
                pending.extend(model.targets.values());
            }
        }
        objects.retain(|object, _| reached.contains(object));
    };

    for step in 0..steps {
        let bitmap = &bitmaps[random.usize(..bitmaps.len())];
        let id = heap.layouts().intern(Layout::bitmap(bitmap.len() * 8, bitmap));
        let len = match random.u32(..400) {
            0 => random.usize(1..=50_000 / bitmap.len()),
            1..80 => random.usize(1..20),
            _ => 1,
        };
        mutator.safepoint();
        // SAFETY: the mutator has entered, and only pointers to rooted objects are stored.
        unsafe {
            let object = match mutator.alloc_array(id, len) {
                Err(AllocError::Collect) => {
                    mutator.collect();
                    mutator.alloc_array_after_collection(id, len).unwrap()
                }
                other => other.unwrap(),
            };
            let count = heap.layouts().capacity(id, len) * bitmap.len();
            let words = std::slice::from_raw_parts_mut(object.as_ptr::<usize>(), count);
            assert!(words.iter().all(|&word| word == 0), "seed {seed}: {object:?} is not zeroed");
            let (pointer_words, integers): (Vec<_>, Vec<_>) =
                (0..count).partition(|word| bitmap[word % bitmap.len()]);
            // Integers that look like pointers must keep nothing alive.
            let decoy = roots.last().map_or(1, |root| root.address().get());
            integers.into_iter().for_each(|word| words[word] = decoy);
            let model = Model { words: words.to_vec(), pointer_words, targets: HashMap::new() };
            objects.insert(object, model);
            roots.push(heap.root(object));

            for _ in 0..3 {
                let [from, to] = [(); 2].map(|()| roots[random.usize(..roots.len())].address());
                let pointer = to.get() + random.usize(..objects[&to].words.len() * 8);
                let model = objects.get_mut(&from).unwrap();
                if let Some(&word) = random.choice(&model.pointer_words) {
                    heap.store(from.as_ptr::<usize>().add(word), pointer);
                    model.words[word] = pointer;
                    model.targets.insert(word, to);
                }
            }
        }
        while roots.len() > 40 + step % 7 {
            roots.swap_remove(random.usize(..roots.len()));
        }
        if step % 256 == 0 {
            check(&mut objects, &roots);
        }
    }
    check(&mut objects, &roots);
    (roots, objects.len())
}

fn run(settings: Settings, threads: u64, steps: usize, seed: u64) {
    let heap = Heap::new(settings, Arc::new(Layouts::new())).unwrap();
    let results: Vec<_> = std::thread::scope(|scope| {
        let heap = &heap;
        let spawn = |thread| scope.spawn(move || churn(heap, seed * 100 + thread, steps));
        let threads: Vec<_> = (0..threads).map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert!(heap.stats().collections > 3);
    let mut mutator = heap.mutator().unwrap();
    mutator.collect();
    let reachable: usize = results.iter().map(|(_, count)| count).sum();
    assert_eq!(heap.stats().live_objects, reachable, "seed {seed}");
    drop(results);
    mutator.collect_fully();
    heap.release_free_memory();
    let stats = heap.stats();
    assert_eq!((stats.heap_bytes, stats.span_bytes), (0, 0));
    assert!(stats.resident_bytes < 64 << 10);
}

fn small_heap() -> Settings {
    Settings { min_heap: 256 << 10, gc_percent: Some(30), markers: 1, ..Settings::default() }
}

#[test]
fn exactly_the_reachable_objects_survive() {
    (0..8).for_each(|seed| run(small_heap(), 1, 5000, seed));
}

#[test]
fn they_survive_a_collection_at_every_allocation() {
    (0..4).for_each(|seed| run(Settings { stress: NonZero::new(1), ..small_heap() }, 1, 600, seed));
}

#[test]
fn they_survive_with_several_mutators() {
    (0..3).for_each(|seed| run(small_heap(), 4, 3000, seed));
    run(Settings { stress: NonZero::new(7), ..small_heap() }, 3, 600, 9);
}
