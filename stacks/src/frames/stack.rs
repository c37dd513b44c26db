//! A stack of an interpreter's frames.
//!
//! The frames are real: they sit in a [`Stack`], linked by frame pointers, and a pointer slot holds
//! a machine address that the copier adjusts. Beside them is an index of records, which every access
//! is checked against. Invariant: the stack is always [stopped](Stack), with one frame per record.

use std::collections::BTreeMap;
use std::mem::ManuallyDrop;

use super::layout::{Layouts, word_of};
use super::{FrameError, FrameLayout, Slot, SlotAddr, StackPool, Value};
use crate::raw::{Pc, Position, Root, Stack, StackAddr, Stats, WORD};

/// A growable stack of frames. See the [crate's example](crate).
pub struct FrameStack {
    stack: ManuallyDrop<Stack>,
    position: Position,
    records: Vec<Record>,
    /// The top of each block, oldest first.
    tops: Vec<StackAddr>,
    /// The index of each block but the newest, by its top.
    older_blocks: BTreeMap<StackAddr, usize>,
    /// It starts at random, so that one stack's addresses mean nothing to another.
    next_serial: u64,
    stats: Stats,
    pool: StackPool,
}

struct Record {
    layout: FrameLayout,
    serial: u64,
    /// The frame's block, and the distance from its top to the frame pointer.
    place: (usize, usize),
}

/// A frame as it lies in memory now, for debuggers and drawings.
#[derive(Clone, Debug)]
pub struct FrameView<'stack> {
    /// Its layout.
    pub layout: &'stack FrameLayout,
    /// The number of its block, from 0 for the oldest.
    pub block: usize,
    /// The machine address and the bits of each slot.
    pub slots: Vec<(usize, usize)>,
}

impl FrameStack {
    pub(super) fn new(pool: StackPool) -> Result<Self, FrameError> {
        let mut stats = Stats::default();
        let (stack, position) =
            pool.with_cache(&mut stats, |cache, policy| Stack::new(cache, policy, Pc(0)))?;
        Ok(Self {
            tops: vec![stack.newest_block().end],
            stack: ManuallyDrop::new(stack),
            position,
            records: Vec::new(),
            older_blocks: BTreeMap::new(),
            next_serial: fastrand::u64(..),
            stats,
            pool,
        })
    }

    /// Pushes a frame whose slots are all zero, growing the stack if it has to.
    #[inline]
    pub fn push(&mut self, layout: &FrameLayout) -> Result<(), FrameError> {
        let slots = layout.slots().len();
        let need = (slots + 1) * WORD;
        if self.position.sp < self.stack.limit() + WORD + need {
            self.grow(need)?;
        } else {
            self.enter();
        }
        let fp = self.position.fp;
        self.position.sp = fp - need;
        // SAFETY: the frame has `need` bytes above the limit.
        unsafe {
            (fp - slots * WORD).as_ptr::<usize>().write_bytes(0, slots);
            self.position.sp.write(layout.pc().0);
        }
        let place = (self.tops.len() - 1, self.stack.newest_block().end - fp);
        self.records.push(Record { layout: layout.clone(), serial: self.next_serial, place });
        self.next_serial = self.next_serial.wrapping_add(1);
        Ok(())
    }

    /// Links a new frame that has no slots yet.
    #[inline]
    fn enter(&mut self) {
        let fp = self.position.sp - WORD;
        // SAFETY: the guard has room for it.
        unsafe { fp.write(self.position.fp.0) };
        self.position = Position { sp: fp - WORD, fp };
    }

    /// Enters a frame and asks for `need` bytes from it, as a compiled prologue does.
    #[cold]
    fn grow(&mut self, need: usize) -> Result<(), FrameError> {
        let (before, segments) = (self.position, self.stats.segments);
        let prologue = FrameLayout::new("", &[]);
        self.enter();
        let grown = self.pool.with_cache(&mut self.stats, |cache, policy| {
            // SAFETY: the guard has room for the word, which completes a frame of `prologue`.
            unsafe {
                self.position.sp.write(prologue.pc().0);
                self.stack.grow(&mut self.position, need, false, &Layouts, cache, policy)
            }
        });
        grown.inspect_err(|_| self.position = before)?;
        if self.stats.segments > segments {
            let newest = self.tops.len() - 1;
            self.older_blocks.insert(self.tops[newest], newest);
        } else {
            self.tops.pop();
        }
        self.tops.push(self.stack.newest_block().end);
        Ok(())
    }

    /// Pops the newest frame. Addresses of its slots stop working.
    #[inline]
    pub fn pop(&mut self) -> Result<(), FrameError> {
        self.records.pop().ok_or(FrameError::Empty)?;
        let fp = self.position.fp;
        // SAFETY: there was a frame, and its frame pointer addresses its caller's.
        self.position = Position { sp: fp + WORD, fp: StackAddr(unsafe { fp.read() }) };
        if self.stack.has_left_segment(self.position) {
            self.position.sp = self.pool.with_cache(&mut self.stats, |cache, policy| {
                // SAFETY: the segment is an added one, and now empty.
                unsafe { self.stack.pop_segment(cache, policy) }
            });
            self.tops.pop();
            self.older_blocks.remove(&self.stack.newest_block().end);
        }
        Ok(())
    }

    /// The address of a slot of the newest frame.
    #[inline]
    pub fn address(&self, slot: usize) -> Result<SlotAddr, FrameError> {
        let Some(record) = self.records.last() else { return Err(FrameError::Empty) };
        let address = SlotAddr { frame: self.records.len() - 1, serial: record.serial, slot };
        self.locate(address).map(|_| address)
    }

    /// Reads a slot of the newest frame.
    #[inline]
    pub fn get(&self, slot: usize) -> Result<Value, FrameError> {
        self.load(self.address(slot)?)
    }

    /// Writes a slot of the newest frame.
    #[inline]
    pub fn set(&mut self, slot: usize, value: Value) -> Result<(), FrameError> {
        self.store(self.address(slot)?, value)
    }

    /// Reads the slot at `address`.
    #[inline]
    pub fn load(&self, address: SlotAddr) -> Result<Value, FrameError> {
        let (word, kind) = self.locate(address)?;
        // SAFETY: `locate` gives only slots of live frames.
        let bits = unsafe { word.read() };
        Ok(match kind {
            Slot::Word => Value::Word(bits as u64),
            Slot::Pointer => {
                self.slot_at(StackAddr(bits)).map_or(Value::Pointer(bits), Value::Address)
            }
        })
    }

    /// Writes the slot at `address`.
    #[inline]
    pub fn store(&mut self, address: SlotAddr, value: Value) -> Result<(), FrameError> {
        let (word, kind) = self.locate(address)?;
        let function = || self.records[address.frame].layout.name().to_owned();
        let bits = match (kind, value) {
            (Slot::Word, Value::Word(bits)) => bits as usize,
            (Slot::Pointer, Value::Pointer(bits)) => bits,
            (Slot::Pointer, Value::Address(target)) => match self.locate(target)? {
                (word, _) if target.frame <= address.frame => word.0,
                _ => return Err(FrameError::Outlives { function: function() }),
            },
            _ => {
                let slot = address.slot;
                return Err(FrameError::WrongKind { function: function(), slot, kind, value });
            }
        };
        // SAFETY: `locate` gives only slots of live frames. A false pointer does no harm, because
        // the copier and the scanner compare pointers and never follow them.
        unsafe { word.write(bits) };
        Ok(())
    }

    #[inline]
    fn fp(&self, record: &Record) -> StackAddr {
        self.tops[record.place.0] - record.place.1
    }

    #[inline]
    fn locate(&self, address: SlotAddr) -> Result<(StackAddr, Slot), FrameError> {
        let SlotAddr { frame, serial, slot } = address;
        let Some(record) = self.records.get(frame).filter(|record| record.serial == serial) else {
            return Err(FrameError::Stale);
        };
        match record.layout.slots().get(slot) {
            Some(&kind) => Ok((self.fp(record).word(word_of(slot)), kind)),
            None => {
                let (function, slots) = (record.layout.name().into(), record.layout.slots().len());
                Err(FrameError::NoSuchSlot { function, slot, slots })
            }
        }
    }

    fn slot_at(&self, word: StackAddr) -> Option<SlotAddr> {
        let block = match self.stack.newest_block().contains(&word) {
            true => self.tops.len() - 1,
            false => *self.older_blocks.range(word..).next()?.1,
        };
        let place = (block, self.tops[block] - word);
        let frame = self.records.partition_point(|record| record.place < place).checked_sub(1)?;
        let record = &self.records[frame];
        let below = (record.place.0 == block).then(|| self.fp(record) - word)?;
        (below.is_multiple_of(WORD) && below / WORD <= record.layout.slots().len())
            .then(|| SlotAddr { frame, serial: record.serial, slot: below / WORD - 1 })
    }

    /// Reports what the stack keeps alive: each pointer that leads outside it, and every slot of an
    /// opaque frame. A small integer in a pointer slot is an error, after all has been reported.
    pub fn scan(&self, report: impl FnMut(Root)) -> Result<(), FrameError> {
        // SAFETY: the stack is stopped, and borrowed for as long as `report` runs.
        unsafe { self.stack.scan(self.position, &Layouts, report) }.map_err(|bad| {
            let record = self.records.iter().find(|record| record.layout.pc() == bad.pc);
            let function = record.expect("the frame is on the stack").layout.name().into();
            FrameError::BadPointer { function, slot: (-1 - bad.word) as usize, value: bad.value }
        })
    }

    /// Moves the stack to a smaller block, if it has used no more than a quarter of its own since
    /// the last call. Call it at each collection.
    pub fn shrink(&mut self) {
        self.pool.with_cache(&mut self.stats, |cache, policy| {
            // SAFETY: the stack is stopped.
            unsafe {
                self.stack.shrink(&mut self.position, &Layouts, cache, policy);
                self.stack.settle(self.position, policy);
            }
        });
        self.tops.pop();
        self.tops.push(self.stack.newest_block().end);
    }

    /// The frames, oldest first.
    pub fn frames(&self) -> impl DoubleEndedIterator<Item = FrameView<'_>> + ExactSizeIterator {
        self.records.iter().map(|record| {
            let words = (0..record.layout.slots().len()).map(|s| self.fp(record).word(word_of(s)));
            // SAFETY: these are the slots of a live frame.
            let slots = words.map(|word| (word.0, unsafe { word.read() })).collect();
            FrameView { layout: &record.layout, block: record.place.0, slots }
        })
    }

    /// What this stack has done. `bytes` is the size of its blocks.
    pub fn stats(&self) -> Stats {
        self.stats
    }
}

impl Drop for FrameStack {
    fn drop(&mut self) {
        self.pool.with_cache(&mut self.stats, |cache, policy| {
            // SAFETY: the stack is not used again, and came from this pool.
            unsafe { ManuallyDrop::take(&mut self.stack).release(cache, policy) }
        });
    }
}
