//! Go's channels and select, over values that are only bytes.
//!
//! A value goes straight from a sender to a waiting receiver, or else into the buffer. A blocked
//! operation keeps its value beside its waiter and not on a stack, so its stack can move.
//! Invariant: receivers wait only while the buffer is empty, and senders only while it is full.

use smallvec::SmallVec;

use super::ring::Ring;
pub(crate) use super::ring::copy_value;
use super::{Operation, Outcome, Sleeper, Verdict, WaitList, Waiter, Wake, Wakes, random_below};
use crate::primitives::{SpinGuard, SpinLock};

pub(crate) struct RawChannel {
    state: SpinLock<State>,
    pub size: usize,
    pub capacity: usize,
    /// For a channel made in Rust: drops a value, which may be unaligned.
    drop_value: Option<unsafe fn(*mut u8)>,
}

struct State {
    closed: bool,
    receivers: WaitList,
    senders: WaitList,
    buffer: Ring,
}

/// An operation that did not have to wait, and the goroutine that it unblocked.
type Completed = (Verdict, Option<Wake>);

impl RawChannel {
    pub fn new(size: usize, capacity: usize, drop_value: Option<unsafe fn(*mut u8)>) -> Self {
        let (receivers, senders) = Default::default();
        let state = State { closed: false, receivers, senders, buffer: Ring::new(size) };
        Self { state: SpinLock::new(state), size, capacity, drop_value }
    }

    pub fn has_rust_handle(&self) -> bool {
        self.drop_value.is_some()
    }

    pub fn len(&self) -> usize {
        self.state.lock().buffer.len()
    }

    pub fn is_closed(&self) -> bool {
        self.state.lock().closed
    }

    pub fn for_each_buffered(&self, visit: impl FnMut(*mut u8)) {
        let buffer = &mut self.state.lock().buffer;
        (0..buffer.len()).map(|index| buffer.at(index)).for_each(visit);
    }

    /// Closes the channel, and says whether it was open.
    pub fn close(&self) -> bool {
        let mut state = self.state.lock();
        let State { closed, receivers, senders, .. } = &mut *state;
        let was_closed = std::mem::replace(closed, true);
        let waiting =
            receivers.claim_all(Verdict::Refused).chain(senders.claim_all(Verdict::Refused));
        let wakes: Wakes = waiting.collect();
        drop(state);
        wakes.into_iter().for_each(Wake::wake);
        !was_closed
    }

    /// Sends or receives. If that has to wait, `block` is called under the lock: it gives a waiter
    /// and an armed sleeper, or `None` to give up. A verdict of `Refused` means closed.
    ///
    /// # Safety
    /// `value`, and that of the waiter, are fit for a value of this channel. The waiter is set for
    /// this operation, and stays where it is until it is claimed or [withdrawn](withdraw).
    #[inline(always)]
    pub unsafe fn exchange<'a>(
        &self,
        operation: Operation,
        value: *mut u8,
        block: impl FnOnce() -> Option<(&'a Waiter, &'a Sleeper)>,
    ) -> Option<Verdict> {
        let mut state = self.state.lock();
        // SAFETY: the caller's promise.
        let Some((verdict, wake)) = (unsafe { self.attempt(&mut state, operation, value) }) else {
            let (waiter, sleeper) = block()?;
            waiter.number.set(0);
            // SAFETY: the caller's promise.
            unsafe { state.list(operation).push(waiter, sleeper, false) };
            return None;
        };
        drop(state);
        if let Some(wake) = wake {
            wake.wake();
        }
        Some(verdict)
    }

    /// Takes back a value that was handed to a receiver that no longer wants it. It goes to the
    /// next receiver, even if the buffer is full or the channel closed.
    ///
    /// # Safety
    /// `value` is a value of this channel, which the caller gives up.
    pub unsafe fn give_back(&self, value: *mut u8) {
        let mut state = self.state.lock();
        // SAFETY: the caller's promise.
        let wake = unsafe { self.deliver(&mut state, value, true) };
        drop(state);
        wake.flatten().into_iter().for_each(Wake::wake);
    }

    /// Hands a value to a receiver or to the buffer, if either will have it.
    #[inline(always)]
    unsafe fn deliver(
        &self,
        state: &mut State,
        value: *mut u8,
        returned: bool,
    ) -> Option<Option<Wake>> {
        let (to, wake) = match state.receivers.claim(Verdict::Done, |_| true) {
            Some((receiver, wake)) => (receiver.value.get(), Some(wake)),
            None if returned || state.buffer.len() < self.capacity => {
                (state.buffer.push(returned), None)
            }
            None => return None,
        };
        // SAFETY: both hold one value.
        unsafe { copy_value(value, to, self.size) };
        Some(wake)
    }

    #[inline(always)]
    unsafe fn attempt(
        &self,
        state: &mut State,
        operation: Operation,
        value: *mut u8,
    ) -> Option<Completed> {
        // SAFETY: `value`, the buffer's slots and the waiters' values each hold one value.
        unsafe {
            if operation == Operation::Send {
                return match state.closed {
                    true => Some((Verdict::Refused, None)),
                    false => Some((Verdict::Done, self.deliver(state, value, false)?)),
                };
            }
            let buffered = state.buffer.pop().inspect(|&from| copy_value(from, value, self.size));
            let has_room = buffered.is_none() || state.buffer.len() < self.capacity;
            match has_room.then(|| state.senders.claim(Verdict::Done, |_| true)).flatten() {
                Some((sender, wake)) => {
                    let to = if buffered.is_some() { state.buffer.push(false) } else { value };
                    copy_value(sender.value.get(), to, self.size);
                    Some((Verdict::Done, Some(wake)))
                }
                None if buffered.is_some() => Some((Verdict::Done, None)),
                None => state.closed.then_some((Verdict::Refused, None)),
            }
        }
    }
}

impl State {
    #[inline]
    fn list(&mut self, operation: Operation) -> &mut WaitList {
        if operation == Operation::Send { &mut self.senders } else { &mut self.receivers }
    }
}

impl Drop for RawChannel {
    fn drop(&mut self) {
        if let Some(drop_value) = self.drop_value {
            let buffer = &mut self.state.get_mut().buffer;
            // SAFETY: the buffer owns its values, and each is popped once.
            std::iter::from_fn(|| buffer.pop()).for_each(|value| unsafe { drop_value(value) });
        }
    }
}

/// # Safety
/// The case's channel is nil or alive.
unsafe fn channel_of<'a>(case: &Waiter) -> Option<&'a RawChannel> {
    // SAFETY: the caller's promise.
    unsafe { case.object.get().cast::<RawChannel>().as_ref() }
}

/// Carries out one of the cases that are ready, each with the same chance. If none is, `block` is
/// called under all the locks: it gives an armed sleeper, or `None` to give up.
///
/// # Safety
/// Each case is set, as for [`RawChannel::exchange`]. After blocking, they must be
/// [withdrawn](withdraw) before they or the sleeper are reused or freed.
pub(crate) unsafe fn select<'a>(
    cases: &[Waiter],
    block: impl FnOnce() -> Option<&'a Sleeper>,
) -> Option<Outcome> {
    // SAFETY: the caller's promise.
    let live = |index: usize| Some((index, unsafe { channel_of(&cases[index]) }?));
    let mut by_address: SmallVec<[_; 8]> = (0..cases.len()).filter_map(live).collect();
    by_address.sort_unstable_by_key(|&(_, channel)| std::ptr::from_ref(channel));

    // Locks are taken in address order, so two selects cannot deadlock.
    let mut locks = SmallVec::<[(&RawChannel, SpinGuard<State>); 8]>::new();
    let mut order = SmallVec::<[(usize, usize); 8]>::new();
    for (index, channel) in by_address {
        if locks.last().is_none_or(|&(last, _)| !std::ptr::eq(last, channel)) {
            locks.push((channel, channel.state.lock()));
        }
        order.push((index, locks.len() - 1));
    }

    for tried in 0..order.len() {
        let pick = tried + random_below(order.len() - tried);
        order.swap(tried, pick);
        let (index, lock) = order[tried];
        let ((channel, state), case) = (&mut locks[lock], &cases[index]);
        // SAFETY: the caller's promise.
        let attempt = unsafe { channel.attempt(state, case.operation.get(), case.value.get()) };
        if let Some((verdict, wake)) = attempt {
            drop(locks);
            wake.into_iter().for_each(Wake::wake);
            return Some(Outcome::new(index, verdict));
        }
    }

    let sleeper = block()?;
    for (index, lock) in order {
        let case = &cases[index];
        case.number.set(index as u32);
        // SAFETY: the caller's promise.
        unsafe { locks[lock].1.list(case.operation.get()).push(case, sleeper, false) };
    }
    None
}

/// Takes the cases out of their channels. Whoever claimed one has then finished with it.
///
/// # Safety
/// Their channels are nil or alive.
pub(crate) unsafe fn withdraw(cases: &[Waiter]) {
    for case in cases {
        // SAFETY: the caller's promise, and a case is only ever in its own channel's list.
        unsafe {
            if let Some(channel) = channel_of(case) {
                channel.state.lock().list(case.operation.get()).remove(case);
            }
        }
    }
}
