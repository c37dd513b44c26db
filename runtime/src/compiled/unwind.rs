//! Panics, `recover` and `Goexit`.
//!
//! Each starts an [`Unwinding`], which discards frames up to the first call that has a landing pad.
//! The pad runs the frame's deferred calls and then *resumes*: the unwinding goes on to the next
//! pad, unless it was recovered. A frame is named by its depth, which stays the same when the stack
//! moves. A new unwinding that reaches the frame where an older one has landed replaces that.

use std::ops::ControlFlow;

use gort_stacks::raw::{Frame, WORD};

use super::abi::FaultCode;
use super::processor::{Detour, Processor, Running, Step};
use super::trail::Trail;
use crate::{Error, Fault, Panic, Replaced};

/// The most replaced panics that a report names.
const REPLACED_KEPT: usize = 16;

pub(super) struct Unwinding {
    /// `None` for a Goexit.
    fault: Option<Fault>,
    /// The frame that it has landed in.
    pub depth: usize,
    /// The two words that `recover` gave, if it has been recovered.
    recovered: Option<[usize; 2]>,
    /// It raises again the value of one that was recovered.
    repanicked: bool,
    /// It is a Goexit or has replaced one, so the goroutine ends even if it is recovered.
    exits: bool,
    replaced: Vec<Replaced>,
    /// The frames that it has passed, which are gone by the time that it is reported.
    pub trail: Trail,
}

impl Unwinding {
    pub fn is_overflow(&self) -> bool {
        matches!(self.fault, Some(Fault::StackOverflow { .. }))
    }

    pub fn pointers(&self) -> impl Iterator<Item = usize> {
        let faults = self.fault.iter().chain(self.replaced.iter().map(|older| &older.fault));
        faults
            .filter_map(|fault| if let Fault::Value(words) = fault { Some(*words) } else { None })
            .flatten()
    }

    fn replace(&mut self, mut older: Self) {
        self.exits |= older.exits;
        let is_repeated =
            older.recovered.is_some_and(|words| self.fault == Some(Fault::Value(words)));
        self.repanicked |= is_repeated;
        let own = older
            .fault
            .filter(|_| !is_repeated)
            .map(|fault| Replaced { fault, recovered: older.recovered.is_some() });
        older.replaced.extend(own.into_iter().chain(self.replaced.drain(..)));
        older.replaced.drain(..older.replaced.len().saturating_sub(REPLACED_KEPT));
        self.replaced = older.replaced;
    }
}

impl Processor {
    /// Starts a panic, or without a fault, a Goexit.
    #[cold]
    pub(super) fn raise(&mut self, fault: Option<Fault>) -> Detour {
        let (exits, replaced, trail) = (fault.is_none(), Vec::new(), Trail::default());
        self.unwind(
            Unwinding {
                fault,
                depth: 0,
                recovered: None,
                repanicked: false,
                exits,
                replaced,
                trail,
            },
            false,
        )
    }

    fn unwind<'code>(&'code mut self, mut unwinding: Unwinding, resumed: bool) -> Detour {
        let Running { world, state, cache } = self.running();
        let (code, position) = (&*world.code, state.context.position);
        let mut already_recorded = resumed;
        let mut passed = state.extras.iter().flat_map(|extras| &extras.unwinding).rev().peekable();
        let find_pad = |frame: Frame<'code>| {
            match passed.next_if(|older| older.depth == frame.depth()) {
                _ if std::mem::take(&mut already_recorded) => {}
                Some(older) => older.trail.pcs().for_each(|pc| unwinding.trail.push(pc)),
                None => unwinding.trail.push(frame.pc),
            }
            code.landing(frame.pc)
                .map_or(ControlFlow::Continue(()), |pc| ControlFlow::Break((frame, pc)))
        };
        // SAFETY: the goroutine is stopped at its position.
        let pad =
            unsafe { state.stack.as_ref().expect("it is running").walk(position, code, find_pad) };

        unwinding.depth = pad.map_or(0, |(frame, _)| frame.depth());
        let in_flight = &mut state.extras().unwinding;
        while let Some(older) = in_flight.pop_if(|older| older.depth >= unwinding.depth) {
            unwinding.replace(older);
        }
        if let Some((frame, pc)) = pad {
            in_flight.push(unwinding);
            // SAFETY: the frame is from the walk above.
            state.context.position =
                unsafe { state.stack().unwind_to(&frame, pc, cache, &world.policy) };
            return Detour::Landed;
        }
        let Unwinding { fault, replaced, repanicked, trail, .. } = unwinding;
        let error = fault.map_or(Error::Goexit, |fault| {
            let (goroutine, traceback) = (state.id, trail.into_traceback(code));
            Error::Panic(Box::new(Panic { fault, replaced, repanicked, goroutine, traceback }))
        });
        Detour::Exit(Some(Box::new(error)))
    }

    /// Whether the newest unwinding has landed in the calling frame, or with `or_its_caller`, in the
    /// frame that called that, directly or through wrappers. A wrapper asks on behalf of its own caller,
    /// which is how `defer recover()` comes to stop the panic that its function was called for.
    #[inline]
    fn has_landed_here(&mut self, or_its_caller: bool) -> bool {
        let Running { world, state, .. } = self.running();
        let Some(depth) = state.unwinding().last().map(|newest| newest.depth) else { return false };
        let (mut is_first, mut has_passed_asker) = (true, false);
        let look = |frame: Frame| {
            let is_first = std::mem::take(&mut is_first);
            match frame.depth() == depth {
                true => ControlFlow::Break(is_first || has_passed_asker),
                false if !or_its_caller => ControlFlow::Break(false),
                false if world.code.frames(frame.pc).next().is_none() => ControlFlow::Continue(()),
                false if std::mem::replace(&mut has_passed_asker, true) => {
                    ControlFlow::Break(false)
                }
                false => ControlFlow::Continue(()),
            }
        };
        let position = state.context.position;
        // SAFETY: the goroutine is stopped at its position.
        unsafe { state.stack().walk(position, &*world.code, look) == Some(true) }
    }

    /// Stops the panic that the caller is handling, if there is one, and gives its two words.
    pub(super) fn recover(&mut self) -> Step<Option<[usize; 2]>> {
        if !self.has_landed_here(true) {
            return Ok(None);
        }
        let newest = self.state().unwinding().last().expect("one has landed");
        let Some(fault) = newest.fault.clone().filter(|_| newest.recovered.is_none()) else {
            return Ok(None);
        };
        let words = Some(self.value_of(fault)?);
        self.state().extras().unwinding.last_mut().expect("one has landed").recovered = words;
        Ok(words)
    }

    /// A fault as the front end sees it.
    fn value_of(&mut self, fault: Fault) -> Step<[usize; 2]> {
        let (code, operands) = match fault {
            Fault::Value(words) => return Ok(words),
            Fault::Check { code, operands } => {
                (FaultCode::FirstCheck as i64 + i64::from(code), operands)
            }
            Fault::Message(_) => (FaultCode::Message as i64, [0, 0]),
            Fault::Nil => (FaultCode::Nil as i64, [0, 0]),
            Fault::Index { index, len } => (FaultCode::Index as i64, [index, len]),
            Fault::DivideByZero => (FaultCode::DivideByZero as i64, [0, 0]),
            Fault::Length { len } => (FaultCode::Length as i64, [len, 0]),
            Fault::StackOverflow { limit } => (FaultCode::StackOverflow as i64, [limit as i64, 0]),
            Fault::SendOnClosed => (FaultCode::SendOnClosed as i64, [0, 0]),
            Fault::CloseOfClosed => (FaultCode::CloseOfClosed as i64, [0, 0]),
            Fault::CloseOfNil => (FaultCode::CloseOfNil as i64, [0, 0]),
            Fault::NegativeCounter => (FaultCode::NegativeCounter as i64, [0, 0]),
            Fault::NilMap => (FaultCode::NilMap as i64, [0, 0]),
            Fault::Unhashable { type_word } => {
                (FaultCode::Unhashable as i64, [type_word as i64, 0])
            }
            Fault::Incomparable { type_word } => {
                (FaultCode::Incomparable as i64, [type_word as i64, 0])
            }
        };
        let message = fault.to_string();
        let header = [code, operands[0], operands[1], message.len() as i64];
        // SAFETY: the layout is the program's, and the object has room for both parts.
        unsafe {
            let bytes = (size_of_val(&header) + message.len()).next_multiple_of(WORD);
            let object = self.allocate(self.world().code.byte, bytes)?;
            object.as_ptr::<[i64; 4]>().write(header);
            object
                .as_ptr::<[i64; 4]>()
                .add(1)
                .cast::<u8>()
                .copy_from(message.as_ptr(), message.len());
            Ok([self.world().code.image.fault_type, object.get()])
        }
    }

    /// Lets the panic that has just been recovered go on, as `fault`.
    pub(super) fn reword(&mut self, fault: Fault) {
        if let Some(newest) =
            self.state().extras().unwinding.last_mut().filter(|newest| newest.recovered.is_some())
        {
            newest.recovered = None;
            // The host has to be able to tell that a limit was reached.
            if !newest.is_overflow() {
                newest.fault = Some(fault);
            }
        }
    }

    /// The oldest value among the panics that the newest one has replaced.
    pub(super) fn replaced_value(&mut self) -> Option<&mut Fault> {
        let replaced = self.state().extras().unwinding.last_mut()?.replaced.iter_mut();
        replaced.map(|older| &mut older.fault).find(|fault| matches!(fault, Fault::Value(_)))
    }

    /// Forgets the panic that landed in the calling frame, if it has been recovered.
    #[inline]
    pub(super) fn settle(&mut self) {
        if self.state().unwinding().last().is_some_and(|newest| newest.recovered.is_some())
            && self.has_landed_here(false)
        {
            let in_flight = &mut self.state().extras().unwinding;
            if let Some(recovered) = in_flight.pop().filter(|recovered| recovered.exits) {
                in_flight.push(Unwinding {
                    fault: None,
                    recovered: None,
                    replaced: Vec::new(),
                    ..recovered
                });
            }
        }
    }

    /// Goes on with the unwinding that landed in the calling frame, unless it has been recovered.
    pub(super) fn resume_unwinding(&mut self) -> Step<()> {
        self.settle();
        if !self.has_landed_here(false) {
            return Ok(());
        }
        let unwinding = self.state().extras().unwinding.pop().expect("one has landed");
        Err(self.unwind(unwinding, true))
    }
}
