//! A heap: the handle, and the parts that its threads share.

use super::arena::Arena;
use super::blocks::Blocks;
use super::cache::Caches;
use super::cycle::Job;
use super::finalizers::Finalizers;
use super::pacer::Pacer;
use super::roots::Roots;
use super::size_class::BLOCK;
use super::space::Space;
use super::weak::WeakCells;
use super::world::World;
use super::{AllocError, Exhausted, HeapAddr, Host, Layouts, Root, Settings, Stats, TraceFn, WORD};
use parking_lot::{Condvar, Mutex, RwLock};
use std::fmt;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Instant;

/// How much memory one call of [`Heap::tidy`] returns to the system.
const TIDY_STEP: usize = 4 << 20;

/// A kind of memory that a heap pays for but does not hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum External {
    /// Goroutine stacks.
    Stacks,
    /// The tables of maps.
    Maps,
    /// Anything else.
    Other,
}

/// A collected heap. Clones share it, and the last to go frees every object.
#[derive(Clone)]
pub struct Heap {
    pub(super) shared: Arc<Shared>,
}

/// A handle that does not keep its heap. An object must not hold a [`Heap`], but may hold this.
#[derive(Clone, Debug, Default)]
pub struct WeakHeap(Weak<Shared>);

pub(super) struct Shared {
    pub settings: Settings,
    pub layouts: Arc<Layouts>,
    pub arena: Arena,
    pub world: World<Job>,
    pub pacer: Pacer,
    pub space: Mutex<Space>,
    /// Signals that a sweeper has finished its batch.
    pub swept: Condvar,
    pub caches: Mutex<Caches>,
    pub roots: Roots,
    pub finalizers: Mutex<Finalizers>,
    pub weak_cells: Mutex<WeakCells>,
    pub host: OnceLock<Weak<dyn Host>>,
    /// The statistics as the last collection left them.
    pub history: Mutex<Stats>,
    pub markers: OnceLock<usize>,
    pub created: Instant,
    /// Held by the scopes of the safe API, of which several may be built over one heap.
    scopes: RwLock<()>,
    stress_count: AtomicUsize,
}

impl Heap {
    /// An empty heap. It fails if the address range cannot be reserved.
    pub fn new(mut settings: Settings, layouts: Arc<Layouts>) -> Result<Self, AllocError> {
        let blocks = Blocks::reserve(&settings);
        let blocks = blocks.map_err(|cause| cause.refusing(settings.reserve))?;
        // All of the last block holds objects, so `contains` must count it.
        settings.reserve = settings.reserve.next_multiple_of(BLOCK);
        let shared = Shared {
            layouts,
            arena: blocks.arena(),
            world: World::new(),
            pacer: Pacer::new(&settings),
            space: Mutex::new(Space::new(blocks)),
            swept: Condvar::new(),
            caches: Mutex::default(),
            roots: Roots::default(),
            finalizers: Mutex::default(),
            weak_cells: Mutex::default(),
            host: OnceLock::new(),
            history: Mutex::default(),
            markers: OnceLock::new(),
            created: Instant::now(),
            scopes: RwLock::new(()),
            stress_count: AtomicUsize::new(0),
            settings,
        };
        Ok(Self { shared: Arc::new(shared) })
    }

    /// Names the owner of the other roots. Once it has been dropped, it has none.
    ///
    /// # Panics
    /// If the heap has a host already.
    pub fn set_host(&self, host: Weak<dyn Host>) {
        assert!(self.shared.host.set(host).is_ok(), "a heap has only one host");
    }

    /// The layouts that the heap was made with.
    #[inline]
    pub fn layouts(&self) -> &Arc<Layouts> {
        &self.shared.layouts
    }

    /// A handle that does not keep the heap.
    pub fn downgrade(&self) -> WeakHeap {
        WeakHeap(Arc::downgrade(&self.shared))
    }

    /// Whether `address` is in the heap's reserved range.
    #[inline]
    pub fn contains(&self, address: HeapAddr) -> bool {
        address.0.wrapping_sub(self.shared.arena.base) < self.shared.settings.reserve
    }

    /// Changes [`Settings::gc_percent`], and returns the old value.
    pub fn set_gc_percent(&self, percent: Option<u32>) -> Option<u32> {
        self.shared.pacer.set_gc_percent(percent)
    }

    /// Changes [`Settings::soft_limit`], and returns the old value.
    pub fn set_soft_limit(&self, limit: Option<usize>) -> Option<usize> {
        self.shared.pacer.set_soft_limit(limit)
    }

    /// Whether the heap and its charges have reached the goal.
    #[inline]
    pub fn collection_due(&self) -> bool {
        self.shared.pacer.is_due(0)
    }

    /// Whether a collection is running, or waiting for mutators to stop.
    #[inline]
    pub fn stop_requested(&self) -> bool {
        self.shared.world.stop_requested()
    }

    /// Counts memory outside the heap toward the goal and both limits.
    ///
    /// It never asks for a collection: see [`collection_due`](Self::collection_due). At the hard
    /// limit it sweeps, which runs destructors, and then fails and charges nothing. It may succeed
    /// after a collection.
    pub fn charge(&self, kind: External, bytes: usize) -> Result<(), AllocError> {
        let shared = &*self.shared;
        let mut space = shared.space.lock();
        if shared.pacer.admit(space.footprint(), bytes).is_err() && shared.world.try_enter() {
            shared.finish_sweep_patiently(&mut space);
            shared.world.leave();
        }
        shared.pacer.admit(space.footprint(), bytes).map_err(|cause| cause.refusing(bytes))?;
        shared.pacer.charge(kind, bytes);
        shared.pacer.watch_room(space.footprint());
        space.trim(shared.pacer.room_under_limits(), usize::MAX);
        Ok(())
    }

    /// Takes back a [`charge`](Self::charge).
    pub fn refund(&self, kind: External, bytes: usize) {
        self.shared.pacer.refund(kind, bytes);
    }

    /// For a thread with time to spare, entered or not: sweeps a little, or returns a little free
    /// memory to the system. Says whether another call may find more to do.
    pub fn tidy(&self) -> bool {
        let shared = &*self.shared;
        if !shared.world.try_enter() {
            return false;
        }
        let mut space = shared.space.lock();
        let worked =
            shared.sweep_batch(&mut space) || space.trim(shared.pacer.keep_while_idle(), TIDY_STEP);
        drop(space);
        shared.world.leave();
        worked
    }

    /// Has the system clear a huge page that the heap is about to grow into, which takes as long as
    /// filling it with objects does. It says whether there was one.
    pub fn prepare_memory(&self) -> bool {
        let expected = self.shared.pacer.expected_growth();
        let page = self.shared.space.lock().blocks.claim_page_ahead(expected);
        page.map(super::region::populate).is_some()
    }

    /// Returns all free memory to the system. After
    /// [`collect_fully`](super::Mutator::collect_fully), it is Go's `debug.FreeOSMemory`.
    pub fn release_free_memory(&self) {
        self.shared.space.lock().trim(0, usize::MAX);
    }

    /// Keeps the object that holds `address` alive until the result is dropped.
    ///
    /// # Safety
    /// `address` must be fit for [`Marker::mark`](super::Marker::mark), and no collection may be
    /// able to free it during the call: the thread has entered, or it is rooted already.
    pub unsafe fn root(&self, address: HeapAddr) -> Root {
        self.shared.roots.insert(address, |object, marker| {
            // SAFETY: it was an object when it was rooted, and has been marked ever since.
            unsafe { marker.mark(object.addr()) }
        })
    }

    /// Has each collection call `trace` with `data`, until the result is dropped.
    ///
    /// # Safety
    /// That call must be sound on any thread for so long, and the result must not be cloned.
    pub(crate) unsafe fn root_with(&self, data: *const u8, trace: TraceFn) -> Root {
        self.shared.roots.insert(HeapAddr(data.expose_provenance()), trace)
    }

    pub(crate) fn scopes(&self) -> &RwLock<()> {
        &self.shared.scopes
    }

    /// Whether `root` was made by this heap.
    #[inline]
    pub fn owns(&self, root: &Root) -> bool {
        self.shared.roots.contains(root)
    }

    /// The store hook: call it before overwriting `bytes` of an object that may hold pointers.
    /// Marking stops the world, so it has nothing to do. A write barrier belongs here.
    #[inline(always)]
    pub fn before_store(&self, _at: *const u8, _bytes: usize) {}

    /// Stores a pointer in an object, through the [hook](Self::before_store).
    ///
    /// # Safety
    /// The calling thread must have entered, `slot` must be writable, and `pointer` must be fit for
    /// [`Marker::mark`](super::Marker::mark).
    #[inline(always)]
    pub unsafe fn store(&self, slot: *mut usize, pointer: usize) {
        self.before_store(slot.cast(), WORD);
        // SAFETY: the caller vouches for the slot.
        unsafe { slot.write(pointer) }
    }
}

impl WeakHeap {
    /// The heap, unless it is gone or going.
    pub fn upgrade(&self) -> Option<Heap> {
        self.0.upgrade().map(|shared| Heap { shared })
    }
}

impl Shared {
    /// Refuses an object that would not fit in an empty heap.
    #[inline]
    pub fn check_possible(&self, bytes: usize) -> Result<(), Exhausted> {
        match self.settings {
            Settings { hard_limit: Some(limit), .. } if bytes > limit => {
                Err(Exhausted::HardLimit(limit))
            }
            Settings { reserve, .. } if bytes > reserve.min(isize::MAX as usize) => {
                Err(Exhausted::AddressRange(reserve))
            }
            _ => Ok(()),
        }
    }

    /// Counts an allocation, and says whether the stress setting wants a collection before it.
    #[inline]
    pub fn stress_is_due(&self) -> bool {
        self.settings
            .stress
            .is_some_and(|every| (self.stress_count.fetch_add(1, Relaxed) + 1) % every == 0)
    }
}

impl Drop for Shared {
    /// A collection in which nothing is marked.
    fn drop(&mut self) {
        self.settings.stress = None;
        // SAFETY: mutators keep the heap, so there is none.
        unsafe { self.caches.get_mut().reset(self.arena) };
        let mut space = self.space.lock();
        self.finish_sweep(&mut space);
        space.start_sweep(&self.pacer);
        self.finish_sweep(&mut space);
    }
}

impl PartialEq for Heap {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }
}

impl Eq for Heap {}

impl fmt::Debug for Heap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Heap").field(&self.stats()).finish()
    }
}
