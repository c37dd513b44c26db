//! What a program may learn about itself, and the settings that it may change.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;

use gort_stacks::raw::Pc;

use super::{Words, pointer};
use crate::Error;
use crate::compiled::processor::{Processor, Step};

/// Inlined calls share a return address, and are told apart by a number in its spare bits.
const DEPTH_SHIFT: u32 = 48;

pub(super) unsafe fn read_stats(processor: &mut Processor, [place, ..]: Words) -> Step {
    processor.report_stacks();
    let stats = processor.stopped(|mutator| mutator.exact_stats());
    if processor.world().group.has_ended() {
        return Err(processor.abandon());
    }
    // Pauses take no time on a virtual clock.
    let is_real = usize::from(processor.world().group.scheduler.config.seed.is_none());
    let words = [
        stats.heap_bytes + stats.map_bytes,
        stats.heap_objects,
        stats.total_bytes + stats.total_map_bytes,
        stats.total_objects,
        stats.goal_bytes,
        stats.span_bytes + stats.map_bytes,
        stats.resident_bytes + stats.map_bytes,
        stats.stack_bytes,
        stats.other_bytes,
        stats.collections as usize,
        stats.last_pause.as_nanos() as usize * is_real,
        stats.total_pause.as_nanos() as usize * is_real,
    ];
    // SAFETY: the place has that many words.
    unsafe { pointer::<[usize; 12]>(place).write(words) };
    Ok(0)
}

pub(super) unsafe fn callers(processor: &mut Processor, [skip, array, len, ..]: Words) -> Step {
    let (mut seen, mut stored) = (0, 0);
    processor.visit_calls(|code, pc| {
        for depth in 0..code.frames(pc).count() {
            if stored == len {
                return ControlFlow::Break(());
            }
            if seen >= skip {
                let word = pc.0 | depth << DEPTH_SHIFT;
                // SAFETY: the array has `len` words.
                unsafe { pointer::<usize>(array).add(stored as usize).write(word) };
                stored += 1;
            }
            seen += 1;
        }
        ControlFlow::Continue(())
    });
    Ok(stored)
}

pub(super) unsafe fn describe_code(processor: &mut Processor, [address, place, ..]: Words) -> Step {
    let code = &processor.world().code;
    let (start, sites) = (code.image.code.as_ptr().addr(), &code.image.sites);
    let offset = (address as usize % (1 << DEPTH_SHIFT)).wrapping_sub(start);
    let next = sites.partition_point(|site| (site.offset as usize) < offset);
    // A return address, or the byte before one, stands for that call. Any other stands for the
    // function that it is in, whose first site is in front of its entry.
    let call = sites.get(next).filter(|site| site.offset as usize - offset <= 1);
    let inside = sites[..next].last().filter(|_| offset < code.image.code.len());
    let Some(function) = call.or(inside).map(|site| site.function) else { return Ok(0) };
    let first = &sites[sites.partition_point(|site| site.function < function)];
    let frames = call.map(|site| code.frames(Pc(start + site.offset as usize)));
    let frame = frames.into_iter().flatten().nth(address as usize >> DEPTH_SHIFT);
    let function = &code.image.functions[function as usize];
    let (name, file, line) = match &frame {
        Some(frame) => (&frame.function, &frame.file, frame.line),
        None => (&function.name, &function.file, first.line),
    };
    // The program shares these texts, and outlives its instances.
    let [name, file] = [name, file].map(|text| [text.as_ptr().expose_provenance(), text.len()]);
    let words = [name[0], name[1], file[0], file[1], line as usize, start + first.offset as usize];
    processor.world().heap.before_store(pointer(place), size_of_val(&words));
    // SAFETY: the place has that many words.
    unsafe { pointer::<[usize; 6]>(place).write(words) };
    Ok(1)
}

pub(super) unsafe fn write_traceback(processor: &mut Processor, [buffer, len, ..]: Words) -> Step {
    let mut traceback = processor.traceback();
    // The first frame is that of the library function which asks.
    traceback.frames.drain(..traceback.frames.len().min(usize::from(traceback.elided == 0)));
    let text = format!("goroutine {} [running]:\n{traceback}\n", processor.state().id);
    if len > 0 {
        // SAFETY: the buffer has `len` bytes.
        unsafe { pointer::<u8>(buffer).copy_from(text.as_ptr(), text.len().min(len as usize)) };
    }
    Ok(text.len() as u64)
}

pub(super) unsafe fn set_gc_percent(processor: &mut Processor, [percent, ..]: Words) -> Step {
    let percent = (percent as i64 >= 0).then(|| u32::try_from(percent).unwrap_or(u32::MAX - 1));
    Ok(processor.world().heap.set_gc_percent(percent).map_or(-1, i64::from) as u64)
}

pub(super) unsafe fn set_memory_limit(processor: &mut Processor, [bytes, ..]: Words) -> Step {
    const NONE: u64 = i64::MAX as u64;
    let heap = &processor.world().heap;
    let old = heap.set_soft_limit((bytes < NONE).then_some(bytes as usize));
    if bytes > NONE {
        heap.set_soft_limit(old);
    }
    Ok(old.map_or(NONE, |old| old as u64))
}

pub(super) unsafe fn set_stack_limit(processor: &mut Processor, [bytes, ..]: Words) -> Step {
    let world = processor.world();
    Ok(world.stack_limit.swap(world.policy.limit.min(bytes as usize), Relaxed) as u64)
}

pub(super) unsafe fn limit_workers(processor: &mut Processor, [count, ..]: Words) -> Step {
    if processor.world().config.takes_turns {
        return Ok(1);
    }
    let scheduler = &processor.world().group.scheduler;
    if count as i64 > 0 {
        scheduler.limit_workers(count as usize);
    }
    Ok(scheduler.workers as u64)
}

pub(super) unsafe fn release_memory(processor: &mut Processor, _: Words) -> Step {
    processor.world().heap.release_free_memory();
    Ok(0)
}

pub(super) unsafe fn wall_clock(processor: &mut Processor, _: Words) -> Step {
    Ok(processor.world().group.scheduler.source.date() as u64)
}

pub(super) unsafe fn is_seeded(processor: &mut Processor, _: Words) -> Step {
    Ok(processor.world().group.scheduler.config.seed.is_some().into())
}

pub(super) unsafe fn exit(processor: &mut Processor, [status, ..]: Words) -> Step {
    if processor.world().config.leaks_at_exit {
        processor.note_leaks_at_exit();
    }
    Err(Error::Exit { code: status as i32, traceback: Default::default() }.into())
}
