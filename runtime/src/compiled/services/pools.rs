//! Go's `sync.Pool`, for compiled code, and the ageing of Rust's pools.
//!
//! A pool is a pointer word, which gets its object at the first put. Each seat is a worker,
//! and compiled code may use its private slots without a call.
//!
//! Nobody can say at a put how much memory two words lead to, but the collector can. A pool's items
//! are marked last and one by one, so what each marks is what the pool alone keeps alive. Large items
//! beyond the pool's allowance are then forgotten, and go with the next collection. Nor can anyone say
//! whether a large item is needed, except by forgetting it. So the allowance keeps fading, and is
//! raised when what was forgotten is made again at once.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use gort_gc::raw::{Layout, Marker};
use gort_pool::WorkerPool;
use parking_lot::Mutex;

use super::{Words, pointer};
use crate::compiled::processor::{Processor, Step};

/// An item that keeps no more bytes than this is left to ageing alone.
const SMALL_ITEM: usize = 128 << 10;

/// Items that are made again within so many collections are in demand. One collection may find them
/// all on loan.
const SOON: u64 = 2;

/// Seats beyond the number of workers that get private slots: those of the host's own threads.
const GUEST_SEATS: usize = 2;

/// The index of a seat that has no number yet, or too high a one. Its entry is always null.
const NO_SEAT: usize = u8::MAX as usize;

/// What the pools of an instance share.
#[derive(Default)]
pub(in crate::compiled) struct Pools {
    seats_numbered: AtomicUsize,
    collections: AtomicU64,
    /// The pools that this collection has reached, and whose items it has yet to mark.
    reached: Mutex<Vec<usize>>,
    /// Each ages a pool of Rust's.
    agers: Mutex<Vec<Arc<dyn Fn() + Send + Sync>>>,
}

/// An array would be stored by words and loaded whole, which stalls.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Item(usize, usize);

struct Pool {
    items: WorkerPool<Item>,
    /// The world keeps them.
    pools: *const Pools,
    history: Mutex<History>,
}

#[derive(Default)]
struct History {
    /// The collection that last aged the pool.
    aged_in: u64,
    /// The bytes of large items that may stay, if that is not the budget.
    allowance: Option<usize>,
    /// The collection that last forgot some, and how many bytes would show that they are back.
    loss: Option<(u64, usize)>,
    is_in_demand: bool,
}

impl History {
    fn record(&mut self, budget: usize, kept: usize, forgotten: usize) {
        let (all, allowance) = (kept + forgotten, self.allowance.unwrap_or(budget));
        let is_back =
            |&mut (when, bytes): &mut (u64, usize)| self.aged_in <= when + SOON && all > bytes;
        let has_come_back = self.loss.take_if(is_back).is_some();
        self.is_in_demand = has_come_back || self.is_in_demand && forgotten == 0;
        let faded = allowance - allowance.div_ceil(if self.is_in_demand { 16 } else { 4 });
        self.allowance = match all {
            _ if has_come_back => Some(2 * all),
            0 => Some(faded).filter(|&faded| faded > budget),
            _ => Some(faded),
        };
        if forgotten > 0 && !has_come_back {
            self.loss = Some((self.aged_in, kept + forgotten / 2));
        }
    }
}

/// What a pool is in the heap.
#[repr(C)]
struct PoolObject {
    /// See [`POOL_SEAT`](crate::abi::POOL_SEAT).
    private_slots: [*mut u8; NO_SEAT + 1],
    pool: Option<Box<Pool>>,
}

impl PoolObject {
    fn layout() -> Layout {
        unsafe fn trace(object: *const u8, _: &mut Marker) {
            // SAFETY: it is a pool object, and its world is collecting.
            unsafe {
                if let Some(pool) = &(*object.cast::<PoolObject>()).pool {
                    (*pool.pools).reached.lock().push((&raw const **pool).expose_provenance());
                }
            }
        }
        unsafe fn destroy(object: *mut u8) {
            // SAFETY: it is a dead pool object.
            unsafe { object.cast::<PoolObject>().drop_in_place() }
        }
        // SAFETY: both functions accept zeros, and `destroy` follows no collected pointer.
        unsafe { Layout::traced(size_of::<Self>(), align_of::<Self>(), trace, Some(destroy)) }
    }
}

impl Pool {
    /// Ages the pool, and marks what stays.
    ///
    /// # Safety
    /// The world is stopped.
    unsafe fn age_and_mark(&self, collection: u64, budget: usize, marker: &mut Marker) {
        let mut history = self.history.lock();
        if std::mem::replace(&mut history.aged_in, collection) == collection {
            return;
        }
        let (limit, mut kept, mut forgotten) = (history.allowance.unwrap_or(budget), 0, 0);
        // SAFETY: no worker runs, and the items are pointers that have always been marked.
        unsafe {
            self.items.age_stopped();
            self.items.retain(|&item| {
                let bytes = marker.mark_and_measure(&[item.0, item.1]);
                let counted = if bytes > SMALL_ITEM { bytes } else { 0 };
                let fits = kept + counted <= limit;
                *(if fits { &mut kept } else { &mut forgotten }) += counted;
                fits
            });
        }
        history.record(budget, kept, forgotten);
    }
}

impl Pools {
    pub fn before_marking(&self) {
        self.collections.fetch_add(1, Relaxed);
        self.reached.lock().clear();
    }

    /// Ages the pools that have been reached, marks their items, and says whether there were any.
    ///
    /// # Safety
    /// The world is stopped.
    pub unsafe fn mark(&self, budget: usize, marker: &mut Marker) -> bool {
        let reached = std::mem::take(&mut *self.reached.lock());
        let collection = self.collections.load(Relaxed);
        for &pool in &reached {
            // SAFETY: its object has just been traced, and the rest is the caller's promise.
            unsafe { (*pointer::<Pool>(pool as u64)).age_and_mark(collection, budget, marker) };
        }
        !reached.is_empty()
    }

    pub fn add_ager(&self, age: impl Fn() + Send + Sync + 'static) {
        self.agers.lock().push(Arc::new(age));
    }

    pub fn after_collection(&self) {
        let agers = self.agers.lock().clone();
        // A destructor's panic has been reported by its hook, and must not unwind into a goroutine.
        agers.iter().for_each(|age| _ = catch_unwind(AssertUnwindSafe(&**age)));
    }
}

/// # Safety
/// `word` is the address of a pool's word, which outlives the result.
#[inline(always)]
unsafe fn pool_at<'a>(word: u64) -> Option<&'a Pool> {
    // SAFETY: the caller's promise.
    unsafe {
        let object = AtomicUsize::from_ptr(pointer(word)).load(Acquire);
        pointer::<PoolObject>(object as u64).as_ref()?.pool.as_deref()
    }
}

impl Processor {
    #[inline(always)]
    fn pool_worker(&mut self) -> usize {
        self.seat().1.pool_worker.unwrap_or_else(|| self.number_seat())
    }

    #[cold]
    fn number_seat(&mut self) -> usize {
        let (world, seat) = self.seat();
        let number = *seat.pool_worker.insert(world.pools.seats_numbered.fetch_add(1, Relaxed));
        self.show_pool_seat();
        number
    }

    pub(in crate::compiled) fn show_pool_seat(&mut self) {
        let index = self.seat().1.pool_worker.map_or(NO_SEAT, |number| number.min(NO_SEAT));
        self.anchor.pool_seat.store(index, Relaxed);
    }

    /// # Safety
    /// As for [`pool_at`].
    #[cold]
    unsafe fn make_pool<'a>(&mut self, word: u64) -> Step<&'a Pool> {
        // SAFETY: the layout is that of the value that is written. If another goroutine is first,
        // this object is garbage.
        unsafe {
            let layout = self.world().heap.layouts().intern(PoolObject::layout());
            let (object, world) = (self.allocate(layout, 1)?, self.world());
            let items = WorkerPool::new(world.group.scheduler.workers + GUEST_SEATS);
            let slots = |seat| items.private_slots(seat).filter(|_| seat != NO_SEAT);
            let private_slots = std::array::from_fn(|seat| slots(seat).unwrap_or_default());
            let pool = Pool { items, pools: &raw const world.pools, history: Mutex::default() };
            object
                .as_ptr::<PoolObject>()
                .write(PoolObject { private_slots, pool: Some(Box::new(pool)) });
            world.heap.before_store(pointer(word), size_of::<usize>());
            _ = AtomicUsize::from_ptr(pointer(word)).compare_exchange(
                0,
                object.get(),
                AcqRel,
                Acquire,
            );
            Ok(pool_at(word).expect("the word has been set"))
        }
    }
}

#[inline]
pub(super) unsafe fn pool_get(processor: &mut Processor, [word, place, ..]: Words) -> Step {
    let worker = processor.pool_worker();
    processor.world().heap.before_store(pointer(place), size_of::<[usize; 2]>());
    // SAFETY: the arguments are those, and a seat has one processor at a time.
    unsafe {
        let item = pool_at(word).and_then(|pool| pool.items.take(worker));
        pointer::<Item>(place).write(item.unwrap_or_default());
        Ok(item.is_some().into())
    }
}

#[inline]
pub(super) unsafe fn pool_put(processor: &mut Processor, [word, first, second, ..]: Words) -> Step {
    if first == 0 {
        return Ok(0);
    }
    // SAFETY: the arguments are those, and a seat has one processor at a time.
    unsafe {
        let pool = match pool_at(word) {
            Some(pool) => pool,
            None => processor.make_pool(word)?,
        };
        // The items are reached through the word, so to the hook this is a store to that.
        processor.world().heap.before_store(pointer(word), size_of::<usize>());
        pool.items.put(processor.pool_worker(), Item(first as usize, second as usize));
    }
    Ok(0)
}
