//! What a language runtime relies on: hosts, cursors, finalizers, limits and statistics.

use bitvec::prelude::*;
use gort_gc::raw::{
    AllocError, Exhausted, External, Finalizer, Heap, HeapAddr, Host, Layout, LayoutId, Layouts,
    Marker, Marks, Mutator, POISON, Settings,
};
use parking_lot::Mutex;
use std::num::NonZero;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier};
use std::thread;

const MIB: usize = 1 << 20;

/// A host whose roots are lists of words.
#[derive(Default)]
struct Roots {
    precise: Mutex<Vec<usize>>,
    conservative: Mutex<Vec<usize>>,
    /// The second of each pair is a root if the first is alive.
    dependent: Mutex<Vec<(HeapAddr, HeapAddr)>>,
    watched: Mutex<Vec<(HeapAddr, bool)>>,
    interrupted: AtomicBool,
    calls: Mutex<Vec<&'static str>>,
}

impl Host for Roots {
    fn interrupt(&self) {
        self.interrupted.store(true, Relaxed);
    }

    fn before_marking(&self) {
        *self.calls.lock() = vec!["before"];
    }

    fn scan_roots(&self, marker: &mut Marker) {
        // SAFETY: the tests put only live objects here.
        self.precise.lock().iter().for_each(|&word| unsafe { marker.mark(word) });
        self.conservative.lock().iter().for_each(|&word| marker.mark_conservative(word));
    }

    fn scan_dependent_roots(&self, marker: &mut Marker) -> bool {
        let mut dependent = self.dependent.lock();
        let ready: Vec<_> = dependent.extract_if(.., |(key, _)| marker.is_marked(*key)).collect();
        ready.iter().for_each(|(_, value)| marker.mark_conservative(value.get()));
        !ready.is_empty()
    }

    fn after_marking(&self, marks: &Marks) {
        self.calls.lock().push("marked");
        self.watched.lock().iter_mut().for_each(|(object, live)| *live = marks.is_live(*object));
    }

    fn after_collection(&self) {
        self.calls.lock().push("after");
    }
}

/// A heap, and a mutator that has entered it.
struct Rig {
    heap: Heap,
    mutator: Mutator,
    roots: Arc<Roots>,
    /// Two pointers and two integers.
    node: LayoutId,
    byte: LayoutId,
}

impl Rig {
    fn new(settings: Settings) -> Self {
        let heap = Heap::new(settings, Arc::new(Layouts::new())).unwrap();
        let roots = Arc::new(Roots::default());
        heap.set_host(Arc::<Roots>::downgrade(&roots));
        let mut mutator = heap.mutator().unwrap();
        mutator.enter();
        let node = heap.layouts().intern(Layout::bitmap(32, bits![1, 1]));
        let byte = heap.layouts().intern(Layout::pointer_free(1));
        Self { heap, mutator, roots, node, byte }
    }

    fn try_array(&mut self, element: LayoutId, len: usize) -> Result<HeapAddr, AllocError> {
        // SAFETY: the mutator has entered, and the tests store only live pointers.
        unsafe {
            self.mutator.alloc_array(element, len).or_else(|error| {
                if error == AllocError::Collect {
                    self.mutator.collect();
                }
                self.mutator.alloc_array_after_collection(element, len)
            })
        }
    }

    fn bytes(&mut self, len: usize) -> HeapAddr {
        self.try_array(self.byte, len).unwrap()
    }

    fn node(&mut self, children: &[HeapAddr]) -> HeapAddr {
        let node = self.try_array(self.node, 1).unwrap();
        children.iter().enumerate().for_each(|(word, child)| self.set(node, word, child.get()));
        node
    }

    fn set(&self, object: HeapAddr, word: usize, value: usize) {
        // SAFETY: the tests stay inside live objects.
        unsafe { self.heap.store(object.as_ptr::<usize>().add(word), value) }
    }

    fn get(&self, object: HeapAddr, word: usize) -> usize {
        // SAFETY: the heap's memory stays mapped.
        unsafe { object.as_ptr::<usize>().add(word).read() }
    }

    fn keep(&self, object: HeapAddr) -> HeapAddr {
        self.roots.precise.lock().push(object.get());
        object
    }

    /// Collects, and counts the survivors.
    fn live(&mut self) -> usize {
        self.mutator.collect_fully();
        self.heap.stats().live_objects
    }
}

fn rig() -> Rig {
    Rig::new(Settings::default())
}

#[test]
fn equal_layouts_share_an_id_and_equal_shapes_a_cursor() {
    let layouts = Layouts::new();
    let pair = layouts.intern(Layout::bitmap(16, bits![1, 1]));
    let pointer = layouts.intern(Layout::bitmap(8, bits![1]));
    let plain = layouts.intern(Layout::bitmap(16, bits![0, 0]));
    assert_eq!([pair, pointer, plain], [0, 1, 2].map(LayoutId));
    assert_eq!(layouts.intern(Layout::bitmap(16, bits![u8, Msb0; 1, 1, 0])), pair);
    assert_eq!(layouts.array_bump(pointer, 2), layouts.bump(pair));
    assert_ne!(layouts.bump(plain), layouts.bump(pair));
    assert_eq!((layouts.array_bump(pair, 0), layouts.array_bump(pair, MIB)), (None, None));
    assert_eq!(layouts.capacity(pointer, 17), 18);
}

#[test]
fn inline_allocation_works_with_a_layout_younger_than_the_mutator() {
    let mut rig = rig();
    let id = rig.heap.layouts().intern(Layout::bitmap(24, bits![0, 0, 1]));
    let bump = rig.heap.layouts().bump(id).unwrap();
    let (mut head, mut slow_paths) = (0, 0);
    for _ in 0..10_000 {
        // SAFETY: the mutator has entered.
        let object = unsafe { rig.mutator.bump(bump) }.unwrap_or_else(|| {
            slow_paths += 1;
            rig.try_array(id, 1).unwrap()
        });
        rig.set(object, 2, std::mem::replace(&mut head, object.get()));
    }
    assert!(slow_paths < 100);
    rig.mutator.flush();
    let stats = rig.heap.stats();
    assert_eq!((stats.total_objects, stats.heap_bytes), (10_000, 240_000));
    rig.keep(HeapAddr(head));
    assert_eq!(rig.live(), 10_000);
}

#[test]
fn objects_work_when_the_cursors_run_out() {
    let mut rig = rig();
    let mut pattern = 0u32;
    let id = loop {
        pattern += 1;
        let id = rig.heap.layouts().intern(Layout::bitmap(256, pattern.view_bits::<Lsb0>()));
        if rig.heap.layouts().bump(id).is_none() {
            break id;
        }
    };
    let (object, child) = (rig.try_array(id, 1).unwrap(), rig.bytes(8));
    rig.set(rig.keep(object), pattern.trailing_zeros() as usize, child.get());
    assert_eq!(rig.live(), 2);
}

#[test]
fn a_conservative_root_keeps_only_allocated_objects() {
    let mut rig = rig();
    let block = rig.bytes(20 * MIB);
    *rig.roots.conservative.lock() = vec![block.get() + 20 * MIB - 1, 0, 1, usize::MAX];
    let child = rig.node(&[]);
    let (freed, kept) = (rig.node(&[child]), rig.node(&[]));
    rig.keep(kept);
    // The slot after `kept` is in the cursor's run, and has not been handed out.
    rig.roots.conservative.lock().push(kept.get() + 32);
    assert_eq!(rig.live(), 2);
    assert_eq!(rig.heap.stats().live_bytes, 20 * MIB + 32);
    *rig.roots.conservative.lock() = vec![freed.get()];
    assert_eq!(rig.live(), 1);
    *rig.roots.conservative.lock() =
        (0..30 * MIB).step_by(1000).map(|at| block.get() + at).collect();
    assert_eq!(rig.live(), 1);
}

#[test]
fn the_host_hears_of_each_phase() {
    let mut rig = rig();
    let [a, b, c, dead, orphan] = [(); 5].map(|()| rig.node(&[]));
    rig.keep(a);
    *rig.roots.dependent.lock() = vec![(b, c), (a, b), (dead, orphan)];
    *rig.roots.watched.lock() = [c, orphan, HeapAddr::zero_sized()].map(|at| (at, false)).into();
    assert_eq!(rig.live(), 3);
    assert!(rig.roots.watched.lock().iter().map(|(_, live)| *live).eq([true, false, true]));
    assert_eq!(*rig.roots.calls.lock(), ["before", "marked", "after"]);
}

#[test]
fn a_collection_interrupts_running_mutators_and_ignores_those_that_left() {
    let mut rig = rig();
    let mut absent = rig.heap.mutator().unwrap();
    absent.enter();
    absent.leave();
    let (heap, roots, entered) = (rig.heap.clone(), rig.roots.clone(), Barrier::new(2));
    thread::scope(|threads| {
        threads.spawn(|| {
            let mut mutator = heap.mutator().unwrap();
            mutator.enter();
            entered.wait();
            while !roots.interrupted.load(Relaxed) {
                thread::yield_now();
            }
            assert!(!absent.try_enter() && heap.stats().collections == 0);
            mutator.safepoint();
            assert_eq!(heap.stats().collections, 1);
        });
        entered.wait();
        rig.mutator.collect();
    });
}

#[test]
fn several_markers_miss_nothing() {
    let mut rig = Rig::new(Settings { markers: 4, gc_percent: None, ..Settings::default() });
    let (count, mut random) = (400_000, fastrand::Rng::with_seed(1));
    let pointer = rig.heap.layouts().intern(Layout::bitmap(8, bits![1]));
    let array = rig.try_array(pointer, count).unwrap();
    let mut nodes: Vec<_> = (0..count).map(|_| rig.node(&[])).collect();
    random.shuffle(&mut nodes);
    // Half hang from the array, and each of those leads to one of the others.
    for (index, pair) in nodes.chunks(2).enumerate() {
        rig.set(array, 2 * index, pair[0].get());
        rig.set(pair[0], 1, pair[1].get());
    }
    rig.keep(array);
    *rig.roots.watched.lock() = nodes.iter().map(|&node| (node, false)).collect();
    for stacks in [0, 8 * MIB, 0, 0] {
        rig.heap.charge(External::Stacks, stacks).unwrap();
        rig.mutator.collect();
        assert!(rig.roots.watched.lock().iter().all(|(_, live)| *live));
    }
}

#[test]
fn finalizers_run_once_and_in_order() {
    let mut rig = rig();
    let (payload, inner) = (rig.bytes(8), rig.node(&[]));
    let (outer, cyclic) = (rig.node(&[inner]), rig.node(&[]));
    rig.set(cyclic, 0, cyclic.get());
    let spare = rig.bytes(8);
    // SAFETY: the mutator has entered, and all these objects are new.
    let (cell, cancelled) = unsafe {
        assert!(rig.heap.set_finalizer(outer, &[7, payload.get()]));
        assert!(!rig.heap.set_finalizer(outer, &[]));
        assert!(rig.heap.set_finalizer(inner, &[]) && rig.heap.set_finalizer(cyclic, &[]));
        rig.heap.add_cleanup(outer, &[9]);
        (rig.heap.make_weak(outer, spare), rig.heap.add_cleanup(outer, &[10]))
    };
    rig.keep(cell);
    assert!(rig.heap.cancel_cleanup(cancelled));
    // A queued finalizer is a root until it is taken.
    assert_eq!((rig.live(), rig.live(), rig.get(cell, 0)), (5, 5, 0));
    let finalizer = |object, payload: &[usize]| Some(Finalizer { object, payload: payload.into() });
    assert_eq!(rig.heap.take_finalizer(), finalizer(Some(outer), &[7, payload.get()]));
    assert!(!rig.heap.has_finalizers_ready());
    assert_eq!(rig.live(), 3);
    assert_eq!(rig.heap.take_finalizer(), finalizer(Some(inner), &[]));
    assert_eq!(rig.heap.take_finalizer(), finalizer(None, &[9]));
    assert_eq!((rig.live(), rig.heap.take_finalizer()), (2, None));
    assert!(rig.heap.clear_finalizer(cyclic));
    assert_eq!(rig.live(), 1);
}

#[test]
fn stress_collects_at_every_nth_allocation_and_poisons() {
    let mut rig = Rig::new(Settings { stress: NonZero::new(10), ..Settings::default() });
    let lost = rig.bytes(100);
    (0..99).for_each(|_| _ = rig.node(&[]));
    assert_eq!(rig.heap.stats().collections, 10);
    let lost_too = rig.bytes(100);
    rig.mutator.collect();
    assert_eq!(rig.get(lost_too, 3).to_ne_bytes(), [POISON; 8]);
    assert!(rig.heap.contains(lost));
}

#[test]
fn the_goal_follows_the_percentage_and_the_soft_limit() {
    let mut rig = rig();
    let kept = rig.bytes(30 * MIB);
    rig.keep(kept);
    rig.heap.charge(External::Stacks, 10 * MIB).unwrap();
    rig.live();
    assert_eq!(rig.heap.stats().goal_bytes, 80 * MIB);
    assert_eq!(rig.heap.set_gc_percent(Some(50)), Some(100));
    assert_eq!(rig.heap.stats().goal_bytes, 60 * MIB);
    rig.heap.charge(External::Maps, 20 * MIB).unwrap();
    assert!(rig.heap.collection_due() && rig.heap.stats().map_bytes == 20 * MIB);
    rig.heap.refund(External::Maps, 20 * MIB);
    rig.heap.set_gc_percent(None);
    assert_eq!(rig.heap.stats().goal_bytes, usize::MAX);

    rig.heap.set_soft_limit(Some(52 * MIB));
    (0..2000).for_each(|_| _ = rig.bytes(32 << 10));
    assert!(rig.heap.stats().resident_bytes <= 42 * MIB);
    // Over the soft limit the program goes on, and does more than collect.
    assert_eq!(rig.heap.set_soft_limit(Some(MIB)), Some(52 * MIB));
    let before = rig.heap.stats().collections;
    (0..2000).for_each(|_| _ = rig.bytes(32 << 10));
    assert!((8..20).contains(&(rig.heap.stats().collections - before)));
}

#[test]
fn impossible_requests_are_errors() {
    let cause = |result| match result {
        Err(AllocError::OutOfMemory { cause, .. }) => cause,
        other => panic!("{other:?}"),
    };
    let mut rig = Rig::new(Settings { reserve: 8 * MIB, ..Settings::default() });
    assert_eq!(cause(rig.try_array(rig.node, usize::MAX)), Exhausted::AddressRange(8 * MIB));
    let kept = rig.bytes(5 * MIB);
    rig.keep(kept);
    assert_eq!(cause(rig.try_array(rig.byte, 5 * MIB)), Exhausted::AddressRange(8 * MIB));
    (0..100).for_each(|_| _ = rig.bytes(MIB));
    assert!(rig.heap.charge(External::Other, usize::MAX).is_err());

    let vast = Heap::new(Settings { reserve: usize::MAX, ..Settings::default() }, Arc::default());
    assert!(matches!(cause(vast.map(|_| kept)), Exhausted::System(_)));
    let mut rig = Rig::new(Settings { reserve: 0, ..Settings::default() });
    assert_eq!(cause(rig.try_array(rig.node, 1)), Exhausted::AddressRange(0));
}

#[test]
fn a_heap_contains_its_objects_whatever_its_reserve() {
    let mut rig = Rig::new(Settings { reserve: 1000, ..Settings::default() });
    for _ in 0..10 {
        let object = rig.bytes(500);
        assert!(rig.heap.contains(object));
    }
}

#[test]
fn garbage_does_not_count_against_a_charge() {
    let mut rig = Rig::new(Settings { hard_limit: Some(8 * MIB), ..Settings::default() });
    rig.bytes(6 * MIB);
    assert!(rig.heap.charge(External::Stacks, 4 * MIB).is_err());
    rig.mutator.collect();
    rig.heap.charge(External::Stacks, 4 * MIB).unwrap();
    assert!(rig.heap.stats().resident_bytes <= 4 * MIB);
}

#[test]
fn free_memory_goes_back_and_returns_zeroed() {
    let mut rig = Rig::new(Settings { min_heap: MIB, ..Settings::default() });
    for index in 0..400 {
        let object = rig.bytes(100_000 + index * 1000);
        rig.set(rig.keep(object), 12_000, 1);
    }
    assert!(rig.heap.stats().resident_bytes > 100 * MIB);
    rig.roots.precise.lock().clear();
    rig.mutator.collect();
    while rig.heap.tidy() {}
    assert!(rig.heap.stats().resident_bytes < 2 * MIB);
    let all = rig.bytes(130 * MIB);
    assert!((0..130 * MIB / 8).step_by(4).all(|word| rig.get(all, word) == 0));
}

#[test]
fn layouts_used_in_turn_do_not_strand_memory() {
    let mut rig = Rig::new(Settings { min_heap: 2 * MIB, ..Settings::default() });
    rig.keep(HeapAddr(0));
    let (mut head, mut peak) = (0, 0);
    for pattern in 0..50u8 {
        let id =
            rig.heap.layouts().intern(Layout::bitmap(64, (pattern << 1 | 1).view_bits::<Lsb0>()));
        for index in 0..40_000 {
            let object = rig.try_array(id, 1).unwrap();
            if index % 100 == 0 {
                rig.set(object, 0, std::mem::replace(&mut head, object.get()));
                rig.roots.precise.lock()[0] = head;
            }
        }
        peak = peak.max(rig.heap.stats().resident_bytes);
    }
    assert_eq!(rig.live(), 50 * 400);
    assert!(peak < 4 * MIB, "{peak} bytes");
}

#[test]
fn a_safe_heap_shares_the_collections_of_a_runtimes() {
    let mut rig = rig();
    let node = rig.node(&[]);
    rig.keep(node);
    rig.mutator.leave();
    let safe = gort_gc::Heap::from(rig.heap.clone());
    let root = safe.enter(|scope| scope.root(scope.alloc_str("from Rust")));
    assert_eq!(rig.live(), 2);
    safe.enter(|scope| {
        scope.collect();
        assert_eq!(&*root.get(scope), "from Rust");
    });
    assert_eq!(rig.heap.stats().live_objects, 2);
}

#[test]
fn memory_is_prepared_only_a_little_ahead_and_toward_the_goal() {
    let prepare = |rig: &Rig| (0..100).take_while(|_| rig.heap.prepare_memory()).count();
    let mut rig = Rig::new(Settings { min_heap: 64 * MIB, ..Settings::default() });
    assert_eq!(prepare(&rig), 0);
    rig.bytes(8 * MIB);
    assert_eq!((prepare(&rig), prepare(&rig)), (4, 0));
    rig.bytes(53 * MIB);
    assert_eq!(prepare(&rig), 1);
    rig.heap.release_free_memory();
    rig.heap.set_soft_limit(Some(200 * MIB));
    assert_eq!(prepare(&rig), 0);
}

#[test]
fn growing_stacks_count_in_part_unless_there_is_a_limit() {
    let rig = rig();
    rig.heap.charge(External::Stacks, 100 * MIB).unwrap();
    assert!(!rig.heap.collection_due());
    rig.heap.set_soft_limit(Some(1000 * MIB));
    assert!(rig.heap.collection_due());
    rig.heap.set_soft_limit(None);
    rig.heap.charge(External::Stacks, 30 * MIB).unwrap();
    assert!(rig.heap.collection_due());
}
