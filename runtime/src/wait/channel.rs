//! Go's channels and select, over values that are only bytes.
//!
//! A value goes straight from a sender to a waiting receiver, or else into the buffer. A blocked
//! operation keeps its value beside its waiter and not on a stack, so its stack can move.
//! Invariant: receivers wait only while the buffer is empty, and senders only while it is full.
//!
//! Whoever unlocks a channel first publishes which operations may now go ahead. So a select that
//! has a case ready locks only that channel, and an attempt that must fail locks nothing.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Release};

use smallvec::SmallVec;

use super::ring::Ring;
pub(crate) use super::ring::copy_value;
use super::{Operation, Outcome, Sleeper, Verdict, WaitList, Waiter, Wake, Wakes, random_below};
use crate::primitives::{AtomicU8, SpinGuard, SpinLock};

pub(crate) struct RawChannel {
    state: SpinLock<State>,
    /// The [`bit`] of each operation that might not have to wait, as of the last unlock.
    ready: AtomicU8,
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

/// Who else may be using the channels that compiled code made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Company {
    Shared,
    /// Nobody until the operation is over, so they need no lock. Whoever passes this promises that.
    Alone,
}

/// A channel's state, under its lock.
struct Locked<'a> {
    channel: &'a RawChannel,
    state: SpinGuard<'a, State>,
}

impl Deref for Locked<'_> {
    type Target = State;

    #[inline(always)]
    fn deref(&self) -> &State {
        &self.state
    }
}

impl DerefMut for Locked<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut State {
        &mut self.state
    }
}

impl Drop for Locked<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.channel.ready.store(self.state.ready(self.channel.capacity), Release);
    }
}

#[inline(always)]
fn bit(operation: Operation) -> u8 {
    if operation == Operation::Send { 1 } else { 2 }
}

/// An operation that did not have to wait, and the goroutine that it unblocked.
type Completed = (Verdict, Option<Wake>);

impl RawChannel {
    /// The most that the buffer of such a channel allocates, if it does.
    pub fn most_bytes(size: usize, capacity: usize) -> Option<usize> {
        Ring::most_bytes(size, capacity)
    }

    pub fn new(size: usize, capacity: usize, drop_value: Option<unsafe fn(*mut u8)>) -> Self {
        let (receivers, senders) = Default::default();
        let state = State { closed: false, receivers, senders, buffer: Ring::new(size) };
        let ready = AtomicU8::new(state.ready(capacity));
        Self { state: SpinLock::new(state), ready, size, capacity, drop_value }
    }

    #[inline(always)]
    fn lock(&self, company: Company) -> Locked<'_> {
        let state = match company == Company::Alone && !self.has_rust_handle() {
            // SAFETY: no other thread has the lock or will ask for it, and unlocking is then harmless.
            true => unsafe { self.state.make_guard_unchecked() },
            false => self.state.lock(),
        };
        Locked { channel: self, state }
    }

    /// If not, the operation would have had to wait at some instant of this call.
    #[inline(always)]
    pub fn may_be_ready(&self, operation: Operation) -> bool {
        self.ready.load(Acquire) & bit(operation) != 0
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
        let was_closed = std::mem::replace(&mut state.closed, true);
        self.ready.store(state.ready(self.capacity), Release);
        let State { receivers, senders, .. } = &mut *state;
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
        company: Company,
        block: impl FnOnce() -> Option<(&'a Waiter, &'a Sleeper)>,
    ) -> Option<Verdict> {
        let mut state = self.lock(company);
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
        let mut state = self.lock(Company::Shared);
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
    #[inline(always)]
    fn ready(&self, capacity: usize) -> u8 {
        let sends = self.closed | (self.buffer.len() < capacity) | !self.receivers.is_empty();
        let receives = self.closed | (self.buffer.len() > 0) | !self.senders.is_empty();
        (u8::from(sends) * bit(Operation::Send)) | (u8::from(receives) * bit(Operation::Receive))
    }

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

/// What a look at the cases of a select came to.
pub(crate) enum Glance {
    Done(Outcome),
    /// No case is ready, and at most one has a channel.
    NoneReady,
    /// The channels were seen at different instants, or changed. Only [`select`] can tell.
    Unsure,
}

/// Carries out one of the cases that look ready, each with the same chance, under its lock alone.
/// `case` gives the channel, operation and value of each of the `count` that is not nil.
///
/// # Safety
/// Each value is fit for its channel.
#[inline(always)]
pub(crate) unsafe fn glance<'a>(
    count: usize,
    company: Company,
    case: impl Fn(usize) -> Option<(&'a RawChannel, Operation, *mut u8)>,
) -> Glance {
    let (mut live, mut ready, mut chosen) = (0, 0, 0);
    for index in 0..count {
        let Some((channel, operation, _)) = case(index) else { continue };
        live += 1;
        if channel.may_be_ready(operation) {
            ready += 1;
            let replaces = ready == 1 || random_below(ready) == 0;
            chosen = std::hint::select_unpredictable(replaces, index, chosen);
        }
    }
    let Some((channel, operation, value)) = (ready > 0).then(|| case(chosen)).flatten() else {
        return if live <= 1 { Glance::NoneReady } else { Glance::Unsure };
    };
    // SAFETY: the caller's promise.
    let verdict = unsafe { channel.exchange(operation, value, company, || None) };
    verdict.map_or(Glance::Unsure, |verdict| Glance::Done(Outcome::new(chosen, verdict)))
}

/// Carries out one of the cases that are ready, each with the same chance. If none is, `block` is
/// called under all the locks: it gives an armed sleeper, or `None` to give up.
///
/// # Safety
/// Each case is set, as for [`RawChannel::exchange`]. After blocking, they must be
/// [withdrawn](withdraw) before they or the sleeper are reused or freed.
#[inline]
pub(crate) unsafe fn select<'a>(
    cases: &[Waiter],
    company: Company,
    block: impl FnOnce() -> Option<&'a Sleeper>,
) -> Option<Outcome> {
    let mut order = SmallVec::<[(&RawChannel, u32, u32); 8]>::new();
    for (index, case) in cases.iter().enumerate() {
        // SAFETY: the caller's promise.
        if let Some(channel) = unsafe { channel_of(case) } {
            order.push((channel, index as u32, 0));
        }
    }
    order.sort_unstable_by_key(|&(channel, ..)| std::ptr::from_ref(channel));

    // Locks are taken in address order, so two selects cannot deadlock.
    let mut locks = SmallVec::<[Locked; 8]>::new();
    let mut ready = 0;
    for at in 0..order.len() {
        let (channel, index, _) = order[at];
        if locks.last().is_none_or(|last| !std::ptr::eq(last.channel, channel)) {
            locks.push(channel.lock(company));
        }
        order[at].2 = locks.len() as u32 - 1;
        if channel.may_be_ready(cases[index as usize].operation.get()) {
            order.swap(ready, at);
            ready += 1;
        }
    }

    // One that looks ready is not if its only waiters have been claimed through other channels.
    for tried in 0..ready {
        order.swap(tried, tried + random_below(ready - tried));
        let (channel, index, lock) = order[tried];
        let (state, case) = (&mut locks[lock as usize], &cases[index as usize]);
        // SAFETY: the caller's promise.
        let attempt = unsafe { channel.attempt(state, case.operation.get(), case.value.get()) };
        if let Some((verdict, wake)) = attempt {
            locks.clear();
            wake.into_iter().for_each(Wake::wake);
            return Some(Outcome::new(index as usize, verdict));
        }
    }

    let sleeper = block()?;
    for &(_, index, lock) in &order {
        let case = &cases[index as usize];
        case.number.set(index);
        // SAFETY: the caller's promise.
        unsafe { locks[lock as usize].list(case.operation.get()).push(case, sleeper, false) };
    }
    None
}

/// Takes the cases out of their channels. Whoever claimed one has then finished with it.
///
/// # Safety
/// Their channels are nil or alive.
pub(crate) unsafe fn withdraw(cases: &[Waiter], company: Company) {
    for case in cases {
        // SAFETY: the caller's promise, and a case is only ever in its own channel's list.
        unsafe {
            if let Some(channel) = channel_of(case) {
                channel.lock(company).list(case.operation.get()).remove(case);
            }
        }
    }
}
