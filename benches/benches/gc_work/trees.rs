//! Binary trees: one stays alive while many of several depths are built, counted and dropped.

use gc_arena::{Arena, Collect, Mutation, Rootable};
use gort::gc::{Gc, Heap, Scope, Trace};

/// The depth of each short-lived tree. Each depth gets about four million nodes.
fn depths(deepest: u32) -> impl Iterator<Item = u32> {
    (4..=deepest).step_by(4).flat_map(|depth| std::iter::repeat_n(depth, 1 << (21 - depth)))
}

macro_rules! count {
    ($($tree:ty),+) => {$(
        impl $tree {
            fn count(&self) -> usize {
                self.0.as_ref().map_or(1, |(left, right)| 1 + left.count() + right.count())
            }
        }
    )+};
}

#[derive(Trace)]
struct Ours<'gc>(Option<(Gc<'gc, Self>, Gc<'gc, Self>)>);

#[derive(Collect)]
#[collect(no_drop)]
struct InArena<'gc>(Option<(gc_arena::Gc<'gc, InArena<'gc>>, gc_arena::Gc<'gc, InArena<'gc>>)>);

struct Boxed(Option<(Box<Self>, Box<Self>)>);

count!(Ours<'_>, InArena<'_>, Boxed);

pub fn gort(deepest: u32) -> usize {
    fn grow<'gc>(scope: &'gc Scope, depth: u32) -> Gc<'gc, Ours<'gc>> {
        scope.alloc(Ours((depth > 0).then(|| (grow(scope, depth - 1), grow(scope, depth - 1)))))
    }
    Heap::new().unwrap().enter(|scope| {
        let kept = scope.local(grow(scope, deepest));
        let counts = depths(deepest).map(|depth| {
            scope.safepoint();
            grow(scope, depth).count()
        });
        counts.sum::<usize>() + kept.get(scope).count()
    })
}

pub fn gc_arena(deepest: u32) -> usize {
    fn grow<'gc>(mutation: &Mutation<'gc>, depth: u32) -> gc_arena::Gc<'gc, InArena<'gc>> {
        let children = (depth > 0).then(|| (grow(mutation, depth - 1), grow(mutation, depth - 1)));
        gc_arena::Gc::new(mutation, InArena(children))
    }
    let mut arena =
        Arena::<Rootable![gc_arena::Gc<'_, InArena<'_>>]>::new(|mutation| grow(mutation, deepest));
    let counts = depths(deepest).map(|depth| {
        arena.collect_debt();
        arena.mutate(|mutation, _| grow(mutation, depth).count())
    });
    counts.sum::<usize>() + arena.mutate(|_, kept| kept.count())
}

pub fn boxes(deepest: u32) -> usize {
    fn grow(depth: u32) -> Box<Boxed> {
        Box::new(Boxed((depth > 0).then(|| (grow(depth - 1), grow(depth - 1)))))
    }
    let kept = grow(deepest);
    depths(deepest).map(|depth| grow(depth).count()).sum::<usize>() + kept.count()
}
