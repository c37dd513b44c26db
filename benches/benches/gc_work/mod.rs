//! Heaps to measure, built as compiled code would build them.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod trees;

use bitvec::prelude::*;
use gort::gc::raw::{Bump, Heap, HeapAddr, Layout, LayoutId, Mutator, Root, Settings};
use std::sync::Arc;
use std::time::Duration;

/// A mutator that has entered a heap of its own.
pub struct Worker(pub Mutator);

/// A layout, and how to allocate it inline.
#[derive(Clone, Copy)]
pub struct Kind(pub LayoutId, Bump);

/// How the 32-byte nodes of a live heap are linked.
#[derive(Clone, Copy, Debug)]
pub enum Linking {
    /// A binary tree, with children allocated before their parent.
    Tree,
    /// An array of all nodes, each of which points to two random ones.
    Graph,
    /// One list in random order, which can be neither prefetched nor shared.
    List,
}

impl Worker {
    pub fn new(settings: Settings) -> Self {
        let mut mutator = Heap::new(settings, Arc::default()).unwrap().mutator().unwrap();
        mutator.enter();
        Self(mutator)
    }

    pub fn kind(&self, size: usize, pointers: u8) -> Kind {
        let layouts = self.0.heap().layouts();
        let id = layouts.intern(Layout::bitmap(size, pointers.view_bits::<Lsb0>()));
        Kind(id, layouts.bump(id).unwrap())
    }

    /// Allocates an object, and writes its first words.
    ///
    /// # Safety
    /// It may collect, so those of the words that are pointers must be null or reachable.
    #[inline(always)]
    pub unsafe fn alloc<const N: usize>(
        &mut self,
        Kind(id, bump): Kind,
        words: [usize; N],
    ) -> HeapAddr {
        // SAFETY: the mutator has entered, and the caller vouches for the words.
        unsafe {
            let object = self.0.bump(bump).unwrap_or_else(|| self.alloc_slowly(id));
            object.as_ptr::<[usize; N]>().write(words);
            object
        }
    }

    #[cold]
    fn alloc_slowly(&mut self, id: LayoutId) -> HeapAddr {
        self.0.safepoint();
        self.array(id, 1)
    }

    #[inline]
    pub fn array(&mut self, element: LayoutId, len: usize) -> HeapAddr {
        // SAFETY: the mutator has entered, and the layout is its heap's.
        unsafe {
            self.0.alloc_array(element, len).unwrap_or_else(|_| {
                self.0.collect();
                self.0.alloc_array_after_collection(element, len).unwrap()
            })
        }
    }

    /// A heap that holds about `bytes` of nodes, and collects only when it is told to.
    pub fn holding(bytes: usize, linking: Linking, markers: usize) -> (Self, Root) {
        let mut worker = Self::new(Settings { gc_percent: None, markers, ..Settings::default() });
        let (node, count, mut random) =
            (worker.kind(32, 0b11), bytes / 32, fastrand::Rng::with_seed(1));
        // SAFETY: nothing is collected meanwhile, and every pointer is to a node.
        let root = unsafe {
            let top = match linking {
                Linking::Tree => HeapAddr(worker.tree(node, count)),
                Linking::Graph => {
                    let array = worker.array(worker.kind(8, 1).0, count);
                    let nodes = std::slice::from_raw_parts_mut(array.as_ptr::<HeapAddr>(), count);
                    nodes.fill_with(|| worker.alloc(node, []));
                    random.shuffle(nodes);
                    for node in &*nodes {
                        node.as_ptr::<[HeapAddr; 2]>()
                            .write([(); 2].map(|()| nodes[random.usize(..count)]));
                    }
                    array
                }
                Linking::List => {
                    let mut nodes = Vec::from_iter((0..count).map(|_| worker.alloc(node, [])));
                    random.shuffle(&mut nodes);
                    nodes.windows(2).for_each(|pair| pair[0].as_ptr::<HeapAddr>().write(pair[1]));
                    nodes[0]
                }
            };
            worker.0.heap().root(top)
        };
        (worker, root)
    }

    unsafe fn tree(&mut self, node: Kind, count: usize) -> usize {
        let Some(below) = count.checked_sub(1) else { return 0 };
        // SAFETY: the caller has turned collection off.
        unsafe {
            let children = [self.tree(node, below / 2), self.tree(node, below - below / 2)];
            self.alloc(node, children).get()
        }
    }

    /// Collects, and gives the pause.
    pub fn pause(&mut self) -> Duration {
        self.0.collect();
        self.0.heap().stats().last_pause
    }
}
