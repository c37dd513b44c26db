//! The safe interface, as an interpreter would use it.

use gort_gc::{
    AllocError, Charge, Exhausted, Gc, GcCell, GcMutex, GcRefCell, Heap, Local, Root, Scope,
    Settings, Trace,
};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier};
use std::thread;

/// A heap that collects at every safepoint after an allocation, and poisons what it frees.
fn stressed() -> Heap {
    Heap::with_settings(Settings { stress: NonZero::new(1), ..Settings::default() }).unwrap()
}

fn limited(bytes: usize) -> Heap {
    Heap::with_settings(Settings { hard_limit: Some(bytes), ..Settings::default() }).unwrap()
}

#[derive(Trace)]
struct Tree<'gc>(Option<[Gc<'gc, Tree<'gc>>; 2]>);

impl Tree<'_> {
    fn count(&self) -> usize {
        1 + self.0.iter().flatten().map(|child| child.count()).sum::<usize>()
    }
}

fn grow<'s, Mode>(
    scope: &mut Scope<'s, Mode>,
    depth: u32,
) -> Local<'s, Gc<'static, Tree<'static>>> {
    let children = depth.checked_sub(1).map(|depth| [grow(scope, depth), grow(scope, depth)]);
    scope.safepoint();
    let children = children.as_ref().map(|[left, right]| [left.get(scope), right.get(scope)]);
    scope.local(scope.alloc(Tree(children)))
}

#[test]
fn locals_keep_values_across_safepoints() {
    let heap = stressed();
    heap.enter(|scope| {
        assert_eq!(grow(scope, 7).get(scope).count(), 255);
        let large = scope.local(["a", "b", "c"].map(|text| scope.alloc_str(text)));
        scope.collect();
        large.set(large.get(scope).map(|text| scope.alloc_str(&text.repeat(2))));
        scope.collect();
        assert_eq!(large.get(scope).map(|text| text.to_string()), ["aa", "bb", "cc"]);
        assert_eq!(heap.stats().live_objects, 3);
        std::mem::forget(scope.local(scope.alloc(1)));
    });
    assert!(heap.stats().collections > 250);
    heap.enter(|scope| scope.collect());
    assert_eq!(heap.stats().live_objects, 0);
}

#[derive(Trace, Debug, PartialEq)]
enum Choice<'gc, T: PartialEq + 'gc, const N: usize>
where
    T: std::fmt::Debug,
{
    Nothing,
    Named { values: [T; N], more: Option<Box<Choice<'gc, T, N>>> },
    Pointer(Gc<'gc, T>, #[trace(skip)] std::net::Ipv4Addr),
}

#[derive(Trace)]
enum Never {}

type Text<'gc> = Gc<'gc, str>;

#[derive(Trace)]
struct Everything<'gc> {
    sequences: (Vec<Text<'gc>>, VecDeque<Text<'gc>>, LinkedList<Text<'gc>>, Box<[Text<'gc>]>),
    sets: (HashSet<Text<'gc>>, BTreeSet<Text<'gc>>, BinaryHeap<Text<'gc>>),
    maps: (HashMap<Text<'gc>, Text<'gc>>, BTreeMap<Text<'gc>, Text<'gc>>),
    results: [Result<Text<'gc>, Box<Text<'gc>>>; 2],
    cells: (GcCell<Text<'gc>>, GcRefCell<Text<'gc>>, GcMutex<Text<'gc>>),
    choices: Gc<'gc, [Choice<'gc, Text<'gc>, 1>]>,
    never: Option<Never>,
}

#[test]
fn every_container_keeps_what_it_holds() {
    let heap = stressed();
    let root = heap.enter(|scope| {
        let text = || scope.alloc_str("text");
        let inner = Choice::Pointer(scope.alloc(text()), std::net::Ipv4Addr::UNSPECIFIED);
        scope.root(scope.alloc(Everything {
            sequences: ([text()].into(), [text()].into(), [text()].into(), [text()].into()),
            sets: ([text()].into(), [text()].into(), [text()].into()),
            maps: ([(text(), text())].into(), [(text(), text())].into()),
            results: [Ok(text()), Err(Box::new(text()))],
            cells: (GcCell::new(text()), GcRefCell::new(text()), GcMutex::new(text())),
            choices: scope.alloc_slice([
                Choice::Nothing,
                Choice::Named { values: [text()], more: Some(inner.into()) },
            ]),
            never: None,
        }))
    });
    heap.collect();
    assert_eq!(heap.stats().live_objects, heap.stats().total_objects);
    assert_eq!(heap.stats().live_objects, 21);
    heap.enter(|scope| {
        let all = root.get(scope);
        assert_eq!(&*all.maps.0["text"], "text");
        all.cells.0.set(scope, scope.alloc_str("0"));
        *all.cells.1.borrow_mut(scope) = scope.alloc_str("1");
        *all.cells.2.lock(scope) = scope.alloc_str("2");
        scope.collect();
        let cells = &Gc::get_ref(root.get(scope)).cells;
        assert_eq!(format!("{}{}{}", cells.0.get(), cells.1.borrow(), *cells.2.lock(scope)), "012");
    });
    assert_eq!(heap.stats().live_objects, 21);
}

#[test]
#[cfg(feature = "maps")]
fn a_map_is_traced_while_it_grows() {
    let heap = stressed();
    let map = heap.enter(|scope| {
        scope.root(scope.alloc(GcRefCell::new(gort_maps::Map::<Text, Gc<usize>>::new())))
    });
    for n in 0..1000usize {
        heap.enter(|scope| {
            map.get(scope)
                .borrow_mut(scope)
                .insert(scope.alloc_str(&n.to_string()), scope.alloc(n));
        });
        assert_eq!(heap.stats().live_objects, 2 * n + 3);
    }
    heap.enter(|scope| assert_eq!(*map.get(scope).borrow()["777"], 777));
}

#[derive(Trace, Clone)]
struct Counted(Arc<AtomicUsize>);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
    }
}

#[test]
fn each_destructor_runs_once() {
    #[derive(Trace)]
    struct Cycle<'gc>(GcCell<Option<Gc<'gc, Cycle<'gc>>>>, Counted);

    let drops = Arc::new(AtomicUsize::new(0));
    let counted = || Counted(drops.clone());
    let heap = Heap::new().unwrap();
    let mut roots = Vec::new();
    for round in 1..=20 {
        heap.enter(|scope| {
            for index in 0..1000 {
                let cycle = scope.alloc(Cycle(GcCell::new(None), counted()));
                cycle.0.set(scope, Some(cycle));
                roots.extend((index % 100 == 0).then(|| scope.root(cycle)));
                // These have no destructor, and come to share spans with those that do.
                scope.alloc([u64::MAX; 2]);
            }
            scope.alloc_slice((0..50_000).map(|_| counted()));
        });
        heap.collect();
        heap.raw().release_free_memory();
        assert_eq!(drops.load(Relaxed), round * 50_990);
    }
    heap.enter(|scope| _ = scope.alloc(counted()));
    drop(heap);
    assert_eq!(drops.load(Relaxed), 20 * 51_000 + 1);
}

#[test]
fn a_destructor_may_drop_a_root_or_panic() {
    #[derive(Trace)]
    struct Holder(#[trace(skip)] Root<str>);
    #[derive(Trace)]
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("as planned");
        }
    }
    let (heap, drops) = (Heap::new().unwrap(), Arc::new(AtomicUsize::new(0)));
    heap.enter(|scope| {
        scope.alloc(Holder(scope.root(scope.alloc_str("held"))));
        scope.alloc((Bomb, Counted(drops.clone())));
        scope.alloc((Bomb, Counted(drops.clone())));
    });
    heap.collect();
    assert_eq!((heap.stats().live_objects, drops.load(Relaxed)), (1, 2));
    heap.collect();
    assert_eq!(heap.stats().live_objects, 0);
}

#[test]
fn a_part_of_a_slice_keeps_the_whole_and_an_empty_part_nothing() {
    let heap = stressed();
    heap.enter(|scope| {
        let words = scope.alloc_slice(["one", "two", "three"].map(|word| scope.alloc_str(word)));
        let text = scope.alloc_str("naïveté");
        assert!(words.slice(2..4).is_none() && text.slice(3..).is_none());
        let parts = scope.local((words.slice(2..).unwrap(), text.slice(4..).unwrap()));
        let end = scope.local(scope.alloc_str("12345678").slice(8..).unwrap());
        scope.alloc_str("neighbor");
        scope.collect();
        let (words, text) = parts.get(scope);
        assert_eq!((&*words[0], &*text, &*end.get(scope)), ("three", "veté", ""));
    });
    assert_eq!(heap.stats().live_objects, 5);
}

#[test]
fn odd_sizes_and_alignments_work() {
    #[derive(Trace)]
    #[repr(align(4096))]
    struct Page(u8);
    #[derive(Trace)]
    #[repr(align(64))]
    struct Line<'gc>(Gc<'gc, u8>);

    stressed().enter(|scope| {
        for len in [0, 1, 3, 9, 70, 5000] {
            let lines =
                scope.local(scope.alloc_slice((0..len).map(|n| Line(scope.alloc(n as u8)))));
            assert!(Gc::as_ptr(scope.alloc(Page(1))).is_aligned());
            assert_eq!(scope.alloc_slice((0..len).map(|_| ())).len(), len);
            scope.collect();
            let lines = lines.get(scope);
            assert!(lines.len() == len && lines.as_ptr().is_aligned());
            assert!(lines.iter().enumerate().all(|(n, line)| *line.0 == n as u8));
        }
        assert!(!Gc::ptr_eq(scope.alloc(()), scope.alloc(())));
        let large = scope.local(scope.alloc([7u8; 300_000]));
        scope.collect();
        assert!(large.get(scope).iter().all(|&byte| byte == 7));
    });
}

#[test]
fn an_iterator_that_lies_or_panics_does_no_harm() {
    struct Liar(std::ops::Range<u32>, usize);
    impl Iterator for Liar {
        type Item = u32;
        fn next(&mut self) -> Option<u32> {
            self.0.next()
        }
    }
    impl ExactSizeIterator for Liar {
        fn len(&self) -> usize {
            self.1
        }
    }
    let (heap, drops) = (stressed(), Arc::new(AtomicUsize::new(0)));
    heap.enter(|scope| {
        assert_eq!(*scope.alloc_slice(Liar(0..100, 2)), [0, 1]);
        assert_eq!(*scope.alloc_slice(Liar(0..2, 100)), [0, 1]);
        assert!(scope.try_alloc_slice(Liar(0..2, usize::MAX)).is_err());
    });
    let element = |n| if n < 3 { Counted(drops.clone()) } else { panic!("as planned") };
    let fill = || heap.enter(|scope| _ = scope.alloc_slice((0..10).map(element)));
    assert!(catch_unwind(AssertUnwindSafe(fill)).is_err());
    heap.collect();
    assert_eq!(drops.load(Relaxed), 3);
}

#[test]
fn weak_pointers_keep_their_identity() {
    stressed().enter(|scope| {
        let (a, b) = (scope.alloc(1), scope.alloc(1));
        let weak = scope.local([a, a, b].map(|target| scope.weak(target)));
        let _b = scope.local(b);
        scope.collect();
        // This takes the slot of `a`.
        let c = scope.weak(scope.alloc(3));
        let [a, also_a, b] = weak.get(scope);
        assert!(a.ptr_eq(also_a) && !a.ptr_eq(b) && !a.ptr_eq(c));
        assert_eq!([a, b, c].map(|weak| weak.upgrade().map(|n| *n)), [None, Some(1), Some(3)]);
    });
}

#[test]
fn the_hard_limit_is_an_error_that_passes() {
    let heap = limited(4 << 20);
    heap.enter(|scope| {
        let mut kept = Vec::new();
        let error = loop {
            match scope.try_alloc([0u8; 1000]) {
                Ok(object) => kept.push(scope.local(object)),
                Err(error) => break error,
            }
            scope.safepoint();
        };
        assert_eq!(
            error,
            AllocError::OutOfMemory { requested: 1000, cause: Exhausted::HardLimit(4 << 20) }
        );
        assert!((3800..4096).contains(&kept.len()), "{} were kept", kept.len());
        assert!(scope.charge(1 << 20).is_err());
        drop(kept);
        for _ in 0..50_000 {
            scope.safepoint();
            scope.try_alloc([0u8; 1000]).unwrap();
        }
    });
    assert!(heap.stats().resident_bytes <= 4 << 20);
}

#[test]
fn garbage_alone_never_reaches_a_limit() {
    let reserve = Settings { reserve: 2 << 20, ..Settings::default() };
    for heap in [limited(2 << 20), Heap::with_settings(reserve).unwrap()] {
        for live_kib in [0, 1700] {
            heap.enter(|scope| {
                scope.collect();
                let _live = scope.local(scope.alloc_slice((0..live_kib << 10).map(|_| 0u8)));
                for n in 0..1_000_000u64 {
                    scope.safepoint();
                    scope.try_alloc(n).unwrap();
                }
            });
        }
    }
}

#[test]
fn dead_charges_do_not_raise_the_goal() {
    #[derive(Trace)]
    struct Buffer(GcRefCell<Charge>);

    let heap = Heap::new().unwrap();
    heap.enter(|scope| {
        for _ in 0..2000 {
            let buffer = scope.alloc(Buffer(GcRefCell::new(scope.charge(10).unwrap())));
            buffer.0.borrow_mut(scope).resize(1 << 20).unwrap();
            scope.safepoint();
            assert!(heap.stats().other_bytes <= 16 << 20);
        }
    });
    heap.collect();
    assert_eq!(heap.stats().other_bytes, 0);
}

#[test]
fn a_root_travels_between_threads() {
    let heap = stressed();
    let list = heap.enter(|scope| scope.root(scope.alloc(GcRefCell::new(Vec::<Gc<usize>>::new()))));
    thread::scope(|threads| {
        for (heap, list) in vec![(heap.clone(), list.clone()); 3] {
            threads.spawn(move || {
                (0..200).for_each(|n| {
                    heap.enter(|scope| list.get(scope).borrow_mut(scope).push(scope.alloc(n)))
                });
            });
        }
        (0..100).for_each(|_| heap.collect());
    });
    let sum = heap.enter(|scope| list.get(scope).borrow().iter().map(|n| **n).sum::<usize>());
    assert_eq!(sum, 3 * 199 * 100);
}

#[test]
fn shared_scopes_run_at_once_and_collect_together() {
    let settings = Settings { min_heap: 256 << 10, markers: 3, ..Settings::default() };
    let heap = Heap::with_settings(settings).unwrap();
    let forest = heap.enter(|scope| scope.root(scope.alloc(GcMutex::new(Vec::<Gc<Tree>>::new()))));
    let all_inside = Barrier::new(3);
    let work = || {
        heap.enter_shared(|scope| {
            all_inside.wait();
            for round in 0..100 {
                let tree = grow(scope, 11);
                assert_eq!(tree.get(scope).count(), 4095);
                if round % 10 == 0 {
                    forest.get(scope).lock(scope).push(tree.get(scope));
                }
            }
        })
    };
    thread::scope(|threads| _ = [(); 3].map(|()| threads.spawn(work)));
    assert!(heap.stats().collections > 5);
    let count = heap.enter(|scope| {
        forest.get(scope).lock(scope).iter().map(|tree| tree.count()).sum::<usize>()
    });
    assert_eq!(count, 30 * 4095);
}

#[test]
#[should_panic = "this root belongs to another heap"]
fn a_root_is_refused_by_another_heap() {
    let root = stressed().enter(|scope| scope.root(scope.alloc(1)));
    stressed().enter(|scope| *root.get(scope));
}

#[test]
#[should_panic = "already in a heap scope"]
fn scopes_do_not_nest() {
    stressed().enter(|_| stressed().enter(|_| ()));
}
