//! The core, driven as a language runtime drives it: types known only by run-time descriptors,
//! memory from a heap that collects and can refuse, keys that cannot be hashed or do not equal
//! themselves, and a cursor that is kept as bare bytes.

mod support;

use fastrand::Rng;
use gort_maps::RandomState;
use gort_maps::raw::{self, Entry, GrowError, Keys, Probe, Shape, Slot, Storage, Table};
use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

#[derive(Debug, PartialEq)]
enum Fault {
    Unhashable,
    Incomparable,
    Grow(GrowError),
}

impl From<GrowError> for Fault {
    fn from(error: GrowError) -> Self {
        Self::Grow(error)
    }
}

/// A key is `key_size` bytes. Its first four are a float; the rest follow from those. A value is a
/// serial number, repeated to fill `value_size` bytes.
struct Runtime {
    key_size: usize,
    value_size: usize,
    shape: Shape,
    state: RandomState,
    random: RefCell<Rng>,
    cursors: Cell<usize>,
    /// Every block, released or not, that has not been collected.
    heap: RefCell<HashMap<NonNull<u8>, Layout>>,
}

impl Runtime {
    /// Allocation, hashing and comparison all fail now and then.
    fn fails(&self, one_in: u32) -> bool {
        self.random.borrow_mut().u32(..one_in) == 0
    }

    /// Frees the blocks that the table does not name.
    fn collect(&self, table: &Table) {
        let live: HashMap<_, _> = table.blocks(self.shape).collect();
        for (block, layout) in self.heap.replace(live.clone()) {
            match live.get(&block) {
                Some(named) => assert_eq!(*named, layout),
                // SAFETY: the block is this heap's, and is unreachable.
                None => unsafe { alloc::dealloc(block.as_ptr(), layout) },
            }
        }
    }

    fn hash_float(&self, key: f32) -> Result<u64, Fault> {
        match key {
            _ if key.is_infinite() || self.fails(2000) => Err(Fault::Unhashable),
            _ if key.is_nan() => Ok(self.random.borrow_mut().u64(..)),
            _ => Ok(self.state.hash_one(key.to_bits())),
        }
    }

    /// The key and the serial number in a slot, after checking all their bytes.
    fn read(&self, slot: Slot) -> (f32, u32) {
        let word = |start: NonNull<u8>, size| {
            // SAFETY: the slot is occupied, and `size` is that of its key or value.
            let bytes = unsafe { std::slice::from_raw_parts(start.as_ptr(), size) };
            assert!(bytes.chunks(4).all(|chunk| chunk == &bytes[..4]));
            u32::from_ne_bytes(*bytes.first_chunk().unwrap())
        };
        // SAFETY: the slot is valid.
        let (key, value) = unsafe { (slot.key(self.shape), slot.value(self.shape)) };
        (f32::from_bits(word(key, self.key_size)), word(value, self.value_size))
    }

    fn write(&self, slot: Slot, key: f32, serial: u32) {
        // SAFETY: the slot is valid, and has room for this many aligned words.
        unsafe {
            (0..self.key_size / 4).for_each(|i| slot.key(self.shape).cast().add(i).write(key));
            (0..self.value_size / 4)
                .for_each(|i| slot.value(self.shape).cast().add(i).write(serial));
        }
    }
}

// SAFETY: blocks come from the global allocator, and live until a collection finds them released.
unsafe impl Storage for &Runtime {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn has_cursors(&self) -> bool {
        self.cursors.get() > 0
    }

    fn allocate(&self, layout: Layout) -> Option<NonNull<u8>> {
        if self.fails(3) {
            return None;
        }
        // SAFETY: the table asks for no empty block.
        let block = NonNull::new(unsafe { alloc::alloc(layout) })?;
        self.heap.borrow_mut().insert(block, layout);
        Some(block)
    }

    unsafe fn release(&self, block: NonNull<u8>, layout: Layout) {
        assert_eq!(self.heap.borrow().get(&block), Some(&layout));
        // SAFETY: the table has given the block up.
        unsafe { block.write_bytes(0xdb, layout.size()) };
    }

    unsafe fn discard(&self, block: NonNull<u8>, layout: Layout, unused: std::ops::Range<usize>) {
        assert!(unused.start <= unused.end && unused.end <= layout.size());
        // SAFETY: the table does not need the rest of the block.
        unsafe { block.add(unused.start).write_bytes(0xdb, layout.size() - unused.start) };
    }
}

impl Keys for &Runtime {
    type Error = Fault;

    unsafe fn hash(&self, stored: NonNull<u8>) -> Result<u64, Fault> {
        // SAFETY: a key starts with a float.
        self.hash_float(unsafe { stored.cast().read() })
    }

    unsafe fn fingerprint(&self, _: NonNull<u8>) -> Result<u64, Fault> {
        Ok(0)
    }
}

#[derive(Clone, Copy)]
struct Sought<'a>(&'a Runtime, f32);

impl Probe for Sought<'_> {
    type Error = Fault;

    fn hash(&self) -> Result<u64, Fault> {
        self.0.hash_float(self.1)
    }

    fn fingerprint(&self) -> Result<u64, Fault> {
        self.hash().map(|_| 0)
    }

    unsafe fn matches(&self, stored: NonNull<u8>) -> Result<bool, Fault> {
        // SAFETY: a key starts with a float.
        let stored: f32 = unsafe { stored.cast().read() };
        if self.0.fails(200) { Err(Fault::Incomparable) } else { Ok(stored == self.1) }
    }
}

/// A `range` loop: the words of its frame, and the serial numbers that it owes and has produced.
struct Range {
    frame: [MaybeUninit<u32>; size_of::<raw::Cursor>() / 4],
    owed: HashSet<u32>,
    produced: HashSet<u32>,
}

fn trial(seed: u64, faults: &mut [u32; 3]) {
    let mut random = Rng::with_seed(seed);
    let layouts = [0; 2].map(|_| {
        let layout = Layout::from_size_align(4 * random.usize(1..12), 4 << random.u8(..3));
        layout.unwrap().pad_to_align()
    });
    let runtime = &Runtime {
        key_size: layouts[0].size(),
        value_size: layouts[1].size(),
        shape: Shape::new(layouts[0], layouts[1]).unwrap(),
        state: RandomState::with_seed(seed),
        random: random.fork().into(),
        cursors: 0.into(),
        heap: RefCell::default(),
    };
    let (mut table, shape, mut range) = (Table::new(), runtime.shape, None::<Range>);
    let (mut model, mut nans) = (HashMap::new(), HashSet::new());
    let mut is_small = true;
    let keys = random.u32(10..4000) >> (seed % 2 * 6) | 8;

    // SAFETY: one shape and one storage serve the table, and no slot outlives a change to it.
    let mut step = |serial: u32| unsafe {
        let number = random.u32(..keys);
        let key = match random.u16(..300) {
            0 => f32::INFINITY,
            1..4 => f32::NAN,
            _ => number as f32,
        };
        let filling = (serial / (keys * 5)).is_multiple_of(2);
        match random.u16(..1000) {
            0 => runtime.collect(&table),
            1 if random.u8(..8) == 0 => {
                table.clear(runtime, table.len());
                (model, nans) = Default::default();
                range.iter_mut().for_each(|range| range.owed.clear());
            }
            1 if range.is_none() => {
                let mut copy = Table::new();
                copy.copy_bytes_from(runtime, &table)?;
                table = copy;
            }
            2 => table.reserve(runtime, runtime, number as usize)?,
            3..6 => table.shrink_to(runtime, runtime, 0)?,
            6 if range.is_none() => {
                runtime.cursors.set(1);
                let frame = std::mem::transmute::<raw::Cursor, [MaybeUninit<u32>; _]>(
                    table.cursor(random.u64(..)),
                );
                let owed = model.values().chain(&nans).copied().collect();
                range = Some(Range { frame, owed, produced: HashSet::new() });
            }
            7..400 => {
                let Some(open) = &mut range else { return Ok(()) };
                if let Some(slot) = table.advance(shape, &mut *open.frame.as_mut_ptr().cast()) {
                    let (key, serial) = runtime.read(slot);
                    assert!(nans.contains(&serial) || model[&(key as u32)] == serial);
                    assert!(open.produced.insert(serial));
                    open.owed.remove(&serial);
                } else {
                    assert_eq!(range.take().unwrap().owed, HashSet::new());
                    runtime.cursors.set(0);
                    table.settle(runtime, 0);
                }
            }
            _ if filling => match table.entry(runtime, runtime, Sought(runtime, key))? {
                Entry::Occupied(found) => {
                    assert_eq!(runtime.read(found.slot), (key, model[&number]))
                }
                Entry::Vacant(vacancy) => {
                    runtime.write(table.occupy(vacancy), key, serial);
                    assert!(
                        key.is_finite() && model.insert(number, serial).is_none()
                            || key.is_nan() && nans.insert(serial)
                    );
                }
            },
            _ => {
                let found = table.find(shape, Sought(runtime, key))?;
                let expected = if key.is_nan() { None } else { model.remove(&number) };
                assert_eq!(found.map(|found| runtime.read(found.slot).1), expected);
                if let (Some(found), Some(serial)) = (found, expected) {
                    table.remove(runtime, found);
                    range.iter_mut().for_each(|range| _ = range.owed.remove(&serial));
                }
            }
        }
        // Until it has a second bucket, the table lives in its summary alone.
        is_small &= table.capacity() <= raw::SLOTS;
        let whole = Some(&table).filter(|_| !is_small || range.is_some());
        is_small &= whole.is_none();
        table = Table::from_summary(&table.summary(), whole);
        assert_eq!(table.len(), model.len() + nans.len());
        Ok(())
    };
    for serial in 0..50_000 {
        match step(serial) {
            Ok(()) => {}
            Err(Fault::Unhashable) => faults[0] += 1,
            Err(Fault::Incomparable) => faults[1] += 1,
            Err(Fault::Grow(_)) => faults[2] += 1,
        }
    }

    // SAFETY: as above.
    let traced: HashSet<_> =
        unsafe { table.entries(shape, 0) }.map(|slot| runtime.read(slot).1).collect();
    assert_eq!(traced, model.into_values().chain(nans).collect());
    // SAFETY: as above.
    unsafe { table.release(runtime) };
    runtime.collect(&table);
    assert!(runtime.heap.borrow().is_empty());
}

#[test]
fn serves_run_time_types_through_every_failure() {
    let mut faults = [0; 3];
    for seed in support::seeds(60) {
        println!("seed {seed}");
        trial(seed, &mut faults);
    }
    assert!(faults.iter().all(|&count| count > 0), "{faults:?}");
}
