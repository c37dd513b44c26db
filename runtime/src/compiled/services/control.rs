//! Starting, pausing and unwinding goroutines, and calling Rust.

use super::channels::select_case;
use super::{Words, pointer};
use crate::Fault;
use crate::compiled::abi::FaultCode;
use crate::compiled::goroutine::Next;
use crate::compiled::leaks::Origin;
use crate::compiled::processor::{Processor, Step};
use crate::scheduler::source::Moment;

pub(super) unsafe fn spawn(processor: &mut Processor, [closure, ..]: Words) -> Step {
    if closure == 0 {
        return Err(Fault::Nil.into());
    }
    let (position, legacy) = (processor.state().context.position, processor.legacy()?);
    let (world, seat) = processor.seat();
    let goroutine = world.new_goroutine(seat, Next::Start { closure: closure as usize });
    // SAFETY: this goroutine is stopped there, and the new one has not been queued.
    unsafe {
        let state = &mut *goroutine.state.get();
        state.origin = Origin::of(position);
        if legacy.is_some() {
            state.extras = legacy;
        }
    }
    goroutine.ready();
    if processor.anchor.is_guest {
        // It joins the others on the workers, so that no more run at once than was configured.
        processor.anchor.request_yield();
    }
    Ok(0)
}

pub(super) unsafe fn gosched(processor: &mut Processor, _: Words) -> Step {
    Err(processor.give_way(Next::Return))
}

pub(super) unsafe fn sleep(processor: &mut Processor, [nanoseconds, ..]: Words) -> Step {
    // SAFETY: a select with no cases reads none.
    unsafe { select_case(processor, [0, 0, (nanoseconds as i64).max(0) as u64, 0, 0]) }
}

pub(super) unsafe fn now(processor: &mut Processor, _: Words) -> Step {
    let Moment(nanoseconds) = processor.world().group.scheduler.source.now();
    Ok(nanoseconds)
}

pub(super) unsafe fn count_goroutines(processor: &mut Processor, _: Words) -> Step {
    Ok(processor.world().count_goroutines() as u64)
}

#[inline(always)]
pub(super) unsafe fn call_extern(
    processor: &mut Processor,
    [index, arguments, results, ..]: Words,
) -> Step {
    let function = &raw const processor.world().code.image.externs[index as usize];
    // SAFETY: the processor stays attached, which keeps the program. Both blocks are in the frame,
    // which stays in place, and have a word for each value.
    let (function, arguments, results) = unsafe {
        let function = &*function;
        let arguments =
            std::slice::from_raw_parts(pointer::<u64>(arguments), function.params().len());
        (
            function,
            arguments,
            std::slice::from_raw_parts_mut(pointer(results), function.results().len()),
        )
    };
    // SAFETY: whoever loaded the program vouched for the arguments that it passes.
    unsafe { processor.visit(function, arguments, results) }
}

pub(super) unsafe fn panic(_: &mut Processor, [type_word, data, ..]: Words) -> Step {
    Err(Fault::Value([type_word as usize, data as usize]).into())
}

/// # Safety
/// The text has that many bytes.
unsafe fn message([text, len, ..]: Words) -> Fault {
    // SAFETY: the caller's promise.
    let text =
        (len > 0).then(|| unsafe { std::slice::from_raw_parts(pointer(text), len as usize) });
    Fault::Message(String::from_utf8_lossy(text.unwrap_or_default()).into())
}

pub(super) unsafe fn fail(_: &mut Processor, text: Words) -> Step {
    // SAFETY: the arguments are a text.
    Err(unsafe { message(text) }.into())
}

pub(super) unsafe fn reword_panic(processor: &mut Processor, text: Words) -> Step {
    // SAFETY: the arguments are a text.
    processor.reword(unsafe { message(text) });
    Ok(0)
}

pub(super) unsafe fn replaced_panic(processor: &mut Processor, [place, ..]: Words) -> Step {
    let Some(&mut Fault::Value(words)) = processor.replaced_value() else { return Ok(0) };
    processor.world().heap.before_store(pointer(place), size_of_val(&words));
    // SAFETY: the place has two words.
    unsafe { pointer::<[usize; 2]>(place).write(words) };
    Ok(1)
}

pub(super) unsafe fn reword_replaced(processor: &mut Processor, text: Words) -> Step {
    if let Some(fault) = processor.replaced_value() {
        // SAFETY: the arguments are a text.
        *fault = unsafe { message(text) };
    }
    Ok(0)
}

pub(super) unsafe fn fault(_: &mut Processor, [code, first, second, ..]: Words) -> Step {
    let operands @ [index, len] = [first as i64, second as i64];
    Err(match code {
        _ if code == FaultCode::Nil as u64 => Fault::Nil,
        _ if code == FaultCode::Index as u64 => Fault::Index { index, len },
        _ if code == FaultCode::DivideByZero as u64 => Fault::DivideByZero,
        _ => {
            Fault::Check { code: code.wrapping_sub(FaultCode::FirstCheck as u64) as u32, operands }
        }
    }
    .into())
}

pub(super) unsafe fn goexit(processor: &mut Processor, _: Words) -> Step {
    Err(processor.raise(None))
}

pub(super) unsafe fn recover(processor: &mut Processor, [place, ..]: Words) -> Step {
    let words = processor.recover()?;
    processor.world().heap.before_store(pointer(place), size_of::<[usize; 2]>());
    // SAFETY: the place has two words, and recovering does not move the stack.
    unsafe { pointer::<[usize; 2]>(place).write(words.unwrap_or_default()) };
    Ok(words.is_some().into())
}

pub(super) unsafe fn settle(processor: &mut Processor, _: Words) -> Step {
    processor.settle();
    Ok(0)
}

pub(super) unsafe fn resume(processor: &mut Processor, _: Words) -> Step {
    processor.resume_unwinding().map(|()| 0)
}
