//! Channels and select, for compiled code.

use std::sync::Arc;
use std::time::Duration;

use gort_gc::raw::{External, Layout, LayoutId, Marker, WeakHeap};

use super::waits::{Place, Wait, words};
use super::{Words, pointer};
use crate::compiled::abi::SelectCase;
use crate::compiled::processor::{Detour, Processor, Running, Step};
use crate::wait::channel::{Glance, RawChannel, copy_value, glance, select};
use crate::wait::{Operation, Outcome, Verdict, Waiter};
use crate::{Error, Fault};

/// What a channel is in the heap.
pub(in crate::compiled) struct ChannelObject {
    channel: Held,
    /// The layout of the values, if they hold pointers. The program keeps it.
    element: *const Layout,
    charge: Option<Box<(WeakHeap, usize)>>,
}

enum Held {
    Own(RawChannel),
    /// One that Rust made.
    Shared(Arc<RawChannel>),
}

/// A buffer up to this size is not worth charging for.
const UNCHARGED_BYTES: usize = 256;
/// What the allocator takes for a buffer's header and for the record of its charge.
const CHARGE_BYTES: usize = 48;

impl ChannelObject {
    pub fn layout() -> Layout {
        unsafe fn trace(object: *const u8, marker: &mut Marker) {
            // SAFETY: it is a channel object, whose buffer holds values of its element.
            unsafe {
                let object = &*object.cast::<ChannelObject>();
                if let Some(element) = object.element.as_ref() {
                    object.raw().for_each_buffered(|value| marker.mark_range(value, element, 1));
                }
            }
        }
        unsafe fn destroy(object: *mut u8) {
            // SAFETY: it is a dead channel object.
            let object = unsafe { object.cast::<ChannelObject>().read() };
            if let Some((heap, bytes)) = object.charge.as_deref() {
                heap.upgrade().inspect(|heap| heap.refund(External::Other, *bytes));
            }
        }
        // SAFETY: an object is written as soon as it is made, and `destroy` follows no collected pointer.
        unsafe { Layout::traced(size_of::<Self>(), align_of::<Self>(), trace, Some(destroy)) }
    }

    pub fn shared(raw: Arc<RawChannel>) -> Self {
        Self { channel: Held::Shared(raw), element: std::ptr::null(), charge: None }
    }

    #[inline]
    fn raw(&self) -> &RawChannel {
        match &self.channel {
            Held::Own(raw) => raw,
            Held::Shared(raw) => raw,
        }
    }
}

/// The channel at this address, unless it is nil, and whether its values hold pointers.
///
/// # Safety
/// The address is nil or of a channel object, which outlives the result.
#[inline]
unsafe fn channel_at<'a>(address: u64) -> Option<(&'a RawChannel, bool)> {
    // SAFETY: the caller's promise.
    let object = unsafe { pointer::<ChannelObject>(address).as_ref() }?;
    Some((object.raw(), !object.element.is_null()))
}

pub(super) unsafe fn make_channel(
    processor: &mut Processor,
    [element, capacity, ..]: Words,
) -> Step {
    let element = processor.world().heap.layouts().get(LayoutId(element as u32));
    let size = element.size();
    let element = if element.has_pointers() { &raw const *element } else { std::ptr::null() };
    let bytes = (size as i64).checked_mul(capacity as i64).filter(|_| capacity as i64 >= 0);
    let bytes =
        bytes.filter(|&bytes| bytes < 1 << 47).ok_or(Fault::Length { len: capacity as i64 })?;

    let charge = match processor.world().config.hard_limit {
        None => (bytes as usize > UNCHARGED_BYTES).then_some(bytes as usize),
        // A limit has to count all that the buffer may come to, and what the allocator adds.
        Some(_) => RawChannel::most_bytes(size, capacity as usize).map(|most| most + CHARGE_BYTES),
    };
    if let Some(bytes) = charge
        && processor.world().heap.charge(External::Other, bytes).is_err()
    {
        processor.stopped(|mutator| mutator.collect_fully());
        processor.world().heap.charge(External::Other, bytes).map_err(Error::from)?;
    }
    // SAFETY: the layout is that of the value that is written.
    unsafe {
        let object = processor.allocate(processor.world().code.channel, 1)?;
        object.as_ptr::<ChannelObject>().write(ChannelObject {
            channel: Held::Own(RawChannel::new(size, capacity as usize, None)),
            element,
            charge: charge.map(|bytes| Box::new((processor.world().heap.downgrade(), bytes))),
        });
        Ok(object.get() as u64)
    }
}

pub(super) unsafe fn send(processor: &mut Processor, [channel, value, ..]: Words) -> Step {
    // SAFETY: the arguments are those.
    unsafe { exchange(processor, Operation::Send, channel, value) }
}

pub(super) unsafe fn receive(processor: &mut Processor, [channel, place, ..]: Words) -> Step {
    // SAFETY: the arguments are those.
    unsafe { exchange(processor, Operation::Receive, channel, place) }
}

#[inline(always)]
unsafe fn exchange(
    processor: &mut Processor,
    operation: Operation,
    channel: u64,
    value: u64,
) -> Step {
    let (goroutine, company) = (processor.goroutine(), processor.company());
    let Running { world, state, .. } = processor.running();
    // SAFETY: the argument keeps the channel alive, even while the goroutine is parked.
    let Some((channel, has_pointers)) = (unsafe { channel_at(channel) }) else {
        goroutine.waiter.set(operation, std::ptr::null(), std::ptr::null_mut());
        let place = Place::new(value, state.stack());
        goroutine.park(state, Wait::Exchange { place, traced_words: 0 }, operation, false);
        return Err(Detour::Parked);
    };
    world.heap.before_store(pointer(value), channel.size);

    let block = || {
        let mailbox = goroutine.mailbox.get();
        // SAFETY: the goroutine is running, so its mailbox is ours. Either store is large enough.
        let store = unsafe {
            let store = if channel.size <= size_of_val(&*mailbox) {
                mailbox.write([0; 2]);
                mailbox.cast()
            } else {
                state.extras().values = vec![0; words(channel.size)];
                state.extras().values.as_mut_ptr().cast()
            };
            if operation == Operation::Send {
                copy_value(pointer(value), store, channel.size);
            }
            store
        };
        goroutine.waiter.set(operation, (&raw const *channel).cast(), store);
        let traced_words = if has_pointers { words(channel.size) as u32 } else { 0 };
        let wait = Wait::Exchange { place: Place::new(value, state.stack()), traced_words };
        Some((&goroutine.waiter, goroutine.park(state, wait, operation, channel.has_rust_handle())))
    };
    // SAFETY: both values are of the channel's size, and the record outlives its waits.
    unsafe {
        let verdict =
            channel.exchange(operation, pointer(value), company, block).ok_or(Detour::Parked)?;
        conclude(operation, verdict, channel.size, None, value)
    }
}

/// Gives the result of a channel operation, and leaves a received value, or zeros, in `place`.
///
/// # Safety
/// `place`, and `received` if the value is not there yet, have `size` bytes.
#[inline]
unsafe fn conclude(
    operation: Operation,
    verdict: Verdict,
    size: usize,
    received: Option<*mut u8>,
    place: u64,
) -> Step {
    // SAFETY: the caller's promise.
    unsafe {
        match (operation, verdict == Verdict::Done, received) {
            (Operation::Send, false, _) => return Err(Fault::SendOnClosed.into()),
            (Operation::Receive, true, Some(value)) => copy_value(value, pointer(place), size),
            (Operation::Receive, false, _) => pointer::<u8>(place).write_bytes(0, size),
            _ => {}
        }
    }
    Ok((verdict == Verdict::Done).into())
}

/// [`conclude`], for the operation that `waiter` describes.
///
/// # Safety
/// Its channel is alive, and `place` is fit for a value of it.
#[inline]
unsafe fn conclude_waiter(waiter: &Waiter, verdict: Verdict, place: u64) -> Step {
    let value = waiter.value.get();
    // SAFETY: the caller's promise.
    unsafe {
        let size = (*waiter.object.get().cast::<RawChannel>()).size;
        conclude(
            waiter.operation.get(),
            verdict,
            size,
            (value != pointer(place)).then_some(value),
            place,
        )
    }
}

pub(super) unsafe fn close(_: &mut Processor, [channel, ..]: Words) -> Step {
    // SAFETY: the argument is a channel.
    let (channel, _) = unsafe { channel_at(channel) }.ok_or(Fault::CloseOfNil)?;
    if channel.close() { Ok(0) } else { Err(Fault::CloseOfClosed.into()) }
}

pub(super) unsafe fn channel_len(_: &mut Processor, [channel, ..]: Words) -> Step {
    // SAFETY: the argument is a channel.
    Ok(unsafe { channel_at(channel) }.map_or(0, |(channel, _)| channel.len() as u64))
}

pub(super) unsafe fn channel_capacity(_: &mut Processor, [channel, ..]: Words) -> Step {
    // SAFETY: the argument is a channel.
    Ok(unsafe { channel_at(channel) }.map_or(0, |(channel, _)| channel.capacity as u64))
}

impl SelectCase {
    #[inline]
    fn operation(&self) -> Operation {
        if self.sends != 0 { Operation::Send } else { Operation::Receive }
    }
}

#[inline]
pub(super) unsafe fn channel_may_be_ready(_: &mut Processor, [channel, sends, ..]: Words) -> Step {
    let operation = if sends != 0 { Operation::Send } else { Operation::Receive };
    // SAFETY: the argument is a channel.
    let channel = unsafe { channel_at(channel) };
    Ok(channel.is_some_and(|(channel, _)| channel.may_be_ready(operation)).into())
}

#[inline]
pub(super) unsafe fn select_case(
    processor: &mut Processor,
    [array, len, timeout, ..]: Words,
) -> Step {
    let heap = &processor.world().heap;
    // SAFETY: the array has that many cases, and each has a channel and a value that is fit for it.
    unsafe {
        let case = |index: usize| {
            let case = pointer::<SelectCase>(array).add(index).read();
            let ((channel, _), value) =
                (channel_at(case.channel as u64)?, pointer(case.value as u64));
            heap.before_store(value, channel.size);
            Some((channel, case.operation(), value))
        };
        match glance(len as usize, processor.company(), case) {
            Glance::Done(outcome) => {
                let (channel, operation, value) = case(outcome.case()).expect("it was carried out");
                let place = value.expose_provenance() as u64;
                let done = conclude(operation, outcome.verdict(), channel.size, None, place)?;
                Ok(2 * outcome.case() as u64 + done)
            }
            Glance::NoneReady if timeout == 0 => Ok(u64::MAX),
            _ => select_under_locks(processor, array, len, timeout),
        }
    }
}

#[inline(never)]
unsafe fn select_under_locks(
    processor: &mut Processor,
    array: u64,
    len: u64,
    timeout: u64,
) -> Step {
    let (goroutine, company) = (processor.goroutine(), processor.company());
    let Running { world, state, .. } = processor.running();
    // SAFETY: the array has that many cases, and each has a channel.
    let case = |index: usize| unsafe {
        let case = pointer::<SelectCase>(array).add(index).read();
        (channel_at(case.channel as u64), case)
    };
    let waiters = &mut state.extras().cases;
    waiters.resize_with(len as usize, Waiter::default);
    for (index, waiter) in waiters.iter().enumerate() {
        let (channel, case) = case(index);
        let channel = channel.map_or(std::ptr::null(), |(channel, _)| &raw const *channel);
        waiter.set(case.operation(), channel.cast(), pointer(case.value as u64));
    }
    // SAFETY: the vector is not changed again until the wait is over.
    let waiters = unsafe { std::slice::from_raw_parts(waiters.as_ptr(), waiters.len()) };

    let mut parked = false;
    let block = || {
        parked = timeout != 0;
        parked.then_some(())?;
        let live =
            || (0..waiters.len()).filter_map(|index| Some((&waiters[index], case(index).0?)));
        let cases = Place::new(array, state.stack());
        let extras = state.extras();
        extras.values.clear();
        extras.values.resize(live().map(|(_, (channel, _))| words(channel.size)).sum(), 0);
        let mut used = 0;
        for traced in [true, false] {
            extras.traced_words = used;
            for (waiter, (channel, _)) in live().filter(|(_, (_, pointers))| *pointers == traced) {
                let store = extras.values.as_mut_ptr().wrapping_add(used).cast();
                let value = waiter.value.replace(store);
                if waiter.operation.get() == Operation::Send {
                    // SAFETY: both hold one value.
                    unsafe { copy_value(value, store, channel.size) };
                }
                used += words(channel.size);
            }
        }

        let scheduler = &world.group.scheduler;
        let deadline = (timeout as i64 > 0)
            .then(|| scheduler.source.now().after(Duration::from_nanos(timeout)));
        extras.deadline = deadline;
        let operation =
            if len == 0 && deadline.is_some() { Operation::Sleep } else { Operation::Select };
        let on_rust_handle = live().any(|(_, (channel, _))| channel.has_rust_handle());
        let sleeper = goroutine.park(state, Wait::Select { cases }, operation, on_rust_handle);
        if let Some(deadline) = deadline {
            // SAFETY: finishing the wait cancels the timer. If that fires at once, finishing has to
            // wait for the locks that we hold.
            unsafe { scheduler.start_timer(goroutine.timer(deadline), &world.group) };
        }
        Some(sleeper)
    };
    // SAFETY: the waiters are set, and finishing the wait withdraws them.
    unsafe {
        match select(waiters, company, block) {
            Some(outcome) => conclude_select(waiters, outcome, array),
            None if parked => Err(Detour::Parked),
            None => Ok(u64::MAX),
        }
    }
}

/// # Safety
/// The outcome is that of these waiters, which were made from the cases in `array`.
unsafe fn conclude_select(waiters: &[Waiter], outcome: Outcome, array: u64) -> Step {
    if outcome.verdict() == Verdict::TimedOut {
        return Ok(u64::MAX);
    }
    // SAFETY: the caller's promise.
    let done = unsafe {
        let place = pointer::<SelectCase>(array).add(outcome.case()).read().value;
        conclude_waiter(&waiters[outcome.case()], outcome.verdict(), place as u64)
    }?;
    Ok(2 * outcome.case() as u64 + done)
}

impl Processor {
    #[inline]
    pub(super) fn finish_exchange(&mut self, place: Place) -> Step {
        let goroutine = self.goroutine();
        let place = place.address(self.state().stack());
        // SAFETY: the arguments of the service have kept the channel and the place alive.
        unsafe { conclude_waiter(&goroutine.waiter, goroutine.sleeper.outcome().verdict(), place) }
    }

    pub(super) fn finish_select(&mut self, cases: Place) -> Step {
        let (outcome, state) = (self.goroutine().sleeper.outcome(), self.state());
        let array = cases.address(state.stack());
        // SAFETY: the argument of the service has kept the cases alive, and up to date.
        unsafe { conclude_select(&state.extras().cases, outcome, array) }
    }
}
