//! How a map grows, shrinks, and keeps or gives back its memory.

use gort_maps::Map;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hash::{BuildHasher, DefaultHasher};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it only counts, and passes each call on.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's duties are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's duties are the same.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

#[derive(Default)]
struct CountedHashes(Cell<usize>);

impl BuildHasher for CountedHashes {
    type Hasher = DefaultHasher;

    fn build_hasher(&self) -> DefaultHasher {
        self.0.set(self.0.get() + 1);
        DefaultHasher::new()
    }
}

fn fill<S: BuildHasher>(map: &mut Map<u64, u64, S>, keys: std::ops::Range<u64>) {
    keys.for_each(|key| _ = map.insert(key, key));
}

fn filled(len: u64) -> Map<u64, u64> {
    let mut map = Map::with_seed(len);
    fill(&mut map, 0..len);
    map
}

const SMALL: usize = 8 << 10;

#[test]
fn eight_entries_take_one_allocation_and_no_hashing() {
    let mut map = Map::with_hasher(CountedHashes::default());
    assert_eq!(map.stats().bytes, 0);
    assert_eq!(allocations(|| fill(&mut map, 0..8)), 1);
    assert!((0..20).all(|key| map.contains_key(&key) == (key < 8)));
    assert_eq!((map.insert(3, 0), map.remove(&4)), (Some(3), Some(4)));
    assert_eq!((map.hasher().0.get(), map.stats().b), (0, 0));
    fill(&mut map, 0..9);
    assert!(map.hasher().0.get() > 0);
}

#[test]
fn doubles_at_six_and_a_half_a_bucket_and_a_few_buckets_per_insertion() {
    let mut map = Map::with_hasher(CountedHashes::default());
    for key in 0..300_000 {
        let before = map.stats();
        map.insert(key, key);
        let after = map.stats();
        assert!(map.hasher().0.take() < 200 && after.buckets - before.buckets <= 16);
        assert_eq!(after.b > before.b, before.len == (13 << before.b >> 1).max(8));
        if let Some(evacuation) = after.evacuation {
            assert!(evacuation.growing && after.buckets == evacuation.total + evacuation.done);
        }
    }
    assert!((0..300_000).all(|key| map[&key] == key));
}

#[test]
fn shrinks_a_few_buckets_per_removal() {
    let mut map = filled(300_000);
    for key in 0..300_000 {
        let before = map.stats();
        assert_eq!(map.remove(&key), Some(key));
        let after = map.stats();
        assert!(before.buckets - after.buckets <= 32, "{before:?} {after:?}");
        assert!(after.bytes <= SMALL + 1000 * after.len, "{after:?}");
    }
}

#[test]
fn does_not_thrash_at_any_length() {
    for len in (1..5000).step_by(7).chain([416, 417, 3328, 3329]) {
        for mut map in [filled(len), filled(5000)] {
            (len..5000).for_each(|key| _ = map.remove(&key));
            let mut swing = || {
                fill(&mut map, len..len + 1 + len / 4);
                (len - 1..len + 1 + len / 4).for_each(|key| _ = map.remove(&key));
                map.insert(len - 1, 0);
            };
            (0..3).for_each(|_| swing());
            assert_eq!(allocations(|| (0..3).for_each(|_| swing())), 0, "at {len}");
        }
    }
}

#[test]
fn churn_at_a_constant_length_does_not_grow_the_table() {
    for len in [8, 13, 100, 1000, 6656, 50_000] {
        let mut map = filled(len);
        let before = map.stats();
        for key in 0..500_000 {
            map.remove(&key);
            map.insert(key + len, 0);
        }
        let after = map.stats();
        assert_eq!(after.buckets, before.buckets);
        assert!(after.overflow_buckets <= before.buckets / 4 + 2, "{after:?}");
        assert!(after.bytes <= before.buckets * 144 * 3 / 2 + 300, "{before:?} {after:?}");
    }
}

#[test]
fn capacity_that_was_asked_for_is_enough_and_is_kept() {
    for capacity in [1, 8, 9, 13, 100, 1664, 6656, 30_000] {
        let mut map = Map::with_seed(1);
        map.reserve(capacity);
        let room = map.capacity();
        assert_eq!(allocations(|| fill(&mut map, 0..capacity as u64)), 0, "{capacity}");
        fill(&mut map, 0..10 * capacity as u64);
        (0..10 * capacity as u64).for_each(|key| _ = map.remove(&key));
        assert!((room..=room.max(104)).contains(&map.capacity()));
        fill(&mut map, 0..3);
        map.clear();
        assert!(map.capacity() >= room);
        map.shrink_to_fit();
        assert_eq!(map.stats().bytes, 0);
    }
}

#[test]
fn idle_capacity_is_not_scanned() {
    let mut map = Map::with_capacity(200_000);
    fill(&mut map, 0..10);
    assert!(map.stats().buckets <= 256);
    fill(&mut map, 0..200_000);
    (10..200_000).for_each(|key| _ = map.remove(&key));
    assert!(map.stats().buckets <= 128 * 10 && map.capacity() >= 200_000);
}

#[test]
fn every_way_of_emptying_gives_memory_back() {
    let ways: [fn(&mut Map<u64, u64>); 7] = [
        Map::clear,
        |map| drop(map.drain()),
        |map| map.retain(|&key, _| key < 5),
        |map| map.extract_if(|_, _| true).for_each(drop),
        |map| {
            let mut cursor = map.cursor();
            while cursor.len() > 5 {
                cursor.next_entry().unwrap().remove();
            }
        },
        |map| {
            let mut cursor = map.detached_cursor();
            while let Some((&key, _)) = cursor.next(map) {
                map.remove(&key.max(5));
            }
        },
        |map| {
            std::mem::forget(map.detached_cursor());
            (0..100_000).for_each(|key| _ = map.remove(&key));
        },
    ];
    for (way, empty) in ways.into_iter().enumerate() {
        let mut map = filled(100_000);
        empty(&mut map);
        assert!(map.stats().bytes <= SMALL, "way {way}: {:?}", map.stats());
    }
}

#[test]
fn shrinking_resumes_after_a_cursor_is_dropped() {
    let mut map = filled(100_000);
    let cursor = map.detached_cursor();
    (1..100_000).for_each(|key| _ = map.remove(&key));
    assert_eq!(map.stats().buckets, 16_384);
    drop(cursor);
    map.insert(1, 1);
    assert!(map.stats().bytes <= SMALL);
}

#[test]
fn filling_and_clearing_settles_on_one_table() {
    for lens in [[5, 5], [100, 100], [5000, 5000], [5000, 20], [60_000, 60_000]] {
        let mut map = Map::with_seed(1);
        let mut round = || {
            lens.map(|len| {
                fill(&mut map, 0..len);
                map.clear();
                assert!(map.stats().buckets <= 256);
                map.capacity()
            })
        };
        round();
        assert!(round().iter().all(|&capacity| capacity >= lens[0] as usize), "{lens:?}");
        assert_eq!(allocations(|| _ = round()), 0, "{lens:?}");
    }
}

#[test]
fn a_map_that_was_once_large_clears_like_a_small_one() {
    let mut map = Map::new();
    for len in [100_000; 3].into_iter().chain([16; 24]) {
        fill(&mut map, 0..len);
        assert!(len > 16 || map.stats().buckets <= 256);
        map.clear();
    }
    assert!(map.stats().bytes <= SMALL && map.stats().buckets == 4);
}

#[test]
fn collecting_duplicates_leaves_a_small_table() {
    let map: Map<u64, u64> = (0..200_000).map(|i| (i % 10, i)).collect();
    assert!(map.len() == 10 && map.stats().bytes <= SMALL);
}

#[test]
fn impossible_capacities_are_errors() {
    let mut map = filled(100);
    assert!(map.try_reserve(usize::MAX).is_err() && map.try_reserve(usize::MAX / 16).is_err());
    assert!(Map::<u8, [u8; 1 << 24]>::new().try_reserve(1 << 30).is_err());
    assert_eq!(map, filled(100));
}
