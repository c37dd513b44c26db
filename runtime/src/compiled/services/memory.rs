//! Arrays, bulk copies, collections, finalizers and weak references.

use std::sync::atomic::Ordering::Relaxed;

use gort_gc::raw::{CleanupId, HeapAddr, Layout, LayoutId};
use gort_stacks::raw::WORD;

use super::{Words, pointer};
use crate::Fault;
use crate::compiled::goroutine::Next;
use crate::compiled::processor::{Processor, Step};

pub(super) unsafe fn new_array(processor: &mut Processor, [element, len, ..]: Words) -> Step {
    let element = LayoutId(element as u32);
    let size = processor.seat().1.mutator.layout(element).size() as i64;
    if (len as i64) < 0 || size.checked_mul(len as i64).is_none_or(|bytes| bytes >= 1 << 47) {
        return Err(Fault::Length { len: len as i64 }.into());
    }
    // SAFETY: the layout is the program's.
    Ok(unsafe { processor.allocate(element, len as usize) }?.get() as u64)
}

pub(super) unsafe fn array_capacity(processor: &mut Processor, [element, len, ..]: Words) -> Step {
    Ok(processor.seat().1.mutator.layout(LayoutId(element as u32)).capacity(len as usize) as u64)
}

pub(super) unsafe fn make_layout(processor: &mut Processor, [size, words, len, ..]: Words) -> Step {
    let mut pointers = bitvec::bitvec![0; if len == 0 { 0 } else { size as usize / WORD }];
    for index in 0..len as usize {
        // SAFETY: the array has that many words.
        pointers.set(unsafe { pointer::<usize>(words).add(index).read() }, true);
    }
    Ok(processor.world().heap.layouts().intern(Layout::bitmap(size as usize, &pointers)).0.into())
}

pub(super) unsafe fn move_bytes(
    processor: &mut Processor,
    words @ [to, _, bytes, ..]: Words,
) -> Step {
    processor.world().heap.before_store(pointer(to), bytes as usize);
    // SAFETY: the arguments are the same.
    unsafe { move_data(processor, words) }
}

pub(super) unsafe fn compare_bytes(_: &mut Processor, [x, y, bytes, ..]: Words) -> Step {
    // SAFETY: both places have that many bytes.
    let compare = || unsafe { libc::memcmp(pointer(x), pointer(y), bytes as usize) };
    Ok(if bytes == 0 { 0 } else { compare().signum() as u64 })
}

pub(super) unsafe fn find_byte(_: &mut Processor, [start, bytes, byte, ..]: Words) -> Step {
    // SAFETY: the place has that many bytes.
    let find = || unsafe { libc::memchr(pointer(start), (byte as u8).into(), bytes as usize) };
    let found = if bytes == 0 { 0 } else { find().addr() as u64 };
    Ok(if found == 0 { u64::MAX } else { found - start })
}

pub(super) unsafe fn move_data(_: &mut Processor, [to, from, bytes, ..]: Words) -> Step {
    // SAFETY: both places have that many bytes.
    unsafe { pointer::<u8>(to).copy_from(pointer(from), bytes as usize) };
    Ok(0)
}

pub(super) unsafe fn zero_bytes(processor: &mut Processor, [to, bytes, ..]: Words) -> Step {
    processor.world().heap.before_store(pointer(to), bytes as usize);
    // SAFETY: the place has that many bytes.
    unsafe { gort_gc::raw::zero(pointer(to), bytes as usize) };
    Ok(0)
}

pub(super) unsafe fn collect(processor: &mut Processor, _: Words) -> Step {
    processor.report_stacks();
    // Nothing here points into the stack, so it is not pinned, and may shrink.
    processor.stepping_out(|mutator| mutator.collect_fully());
    processor.guard_stack();
    processor.world().group.scheduler.stacks.trim();
    if processor.world().group.has_ended() {
        Err(processor.abandon())
    } else if processor.world().finalizing.load(Relaxed) {
        // As in Go, the finalizers that it has found get a turn before the caller goes on.
        Err(processor.give_way(Next::Return))
    } else {
        Ok(0)
    }
}

pub(super) unsafe fn heap_bytes(processor: &mut Processor, _: Words) -> Step {
    processor.seat().1.mutator.flush();
    let stats = processor.world().heap.stats();
    Ok((stats.heap_bytes + stats.map_bytes) as u64)
}

pub(super) unsafe fn set_finalizer(
    processor: &mut Processor,
    [object, closure, ..]: Words,
) -> Step {
    let (heap, object) = (&processor.world().heap, HeapAddr(object as usize));
    if closure == 0 || !heap.contains(object) {
        // What is outside the heap never dies.
        heap.clear_finalizer(object);
        return Ok(1);
    }
    // SAFETY: the mutator has entered, and the object is alive.
    Ok(unsafe { heap.set_finalizer(object, &[closure as usize]) }.into())
}

pub(super) unsafe fn add_cleanup(processor: &mut Processor, [object, closure, ..]: Words) -> Step {
    let (heap, object) = (&processor.world().heap, HeapAddr(object as usize));
    // SAFETY: the mutator has entered, and the object is alive.
    let add = || unsafe { heap.add_cleanup(object, &[closure as usize]) };
    Ok(if heap.contains(object) { add().0 } else { 0 })
}

pub(super) unsafe fn cancel_cleanup(processor: &mut Processor, [id, ..]: Words) -> Step {
    processor.world().heap.cancel_cleanup(CleanupId(id));
    Ok(0)
}

pub(super) unsafe fn make_weak(processor: &mut Processor, [object, ..]: Words) -> Step {
    let object = HeapAddr(object as usize);
    let known = processor.world().heap.weak_cell(object);
    // SAFETY: the goroutine keeps the object alive, and the spare cell is a new word.
    let make = || unsafe {
        let spare = processor.allocate(processor.world().code.byte, WORD)?;
        Step::Ok(processor.world().heap.make_weak(object, spare))
    };
    Ok(known.map_or_else(make, Ok)?.get() as u64)
}

pub(super) unsafe fn load_weak(_: &mut Processor, [cell, ..]: Words) -> Step {
    // SAFETY: it is nil or a cell, which changes only while the world is stopped.
    Ok(unsafe { pointer::<u64>(cell).as_ref() }.map_or(0, |&target| target))
}
