//! Locks, for compiled code. A lock is only a word, so its waiters are in a table by its address.

use std::sync::atomic::AtomicU64;

use foldhash::HashMap;

use super::waits::Wait;
use super::{Words, pointer};
use crate::compiled::processor::{Detour, Processor, Running, Step};
use crate::primitives::SpinLock;
use crate::wait::{Gate, Misuse, Operation, Queues, Verdict, WaitList, Waiter, wait_out};
use crate::{Error, Fault};

const SHARDS: usize = 13;

#[derive(Default)]
pub(in crate::compiled) struct WaitTable([SpinLock<HashMap<usize, WaitList>>; SHARDS]);

impl WaitTable {
    fn with_list<T>(&self, address: usize, work: impl FnOnce(&mut WaitList) -> T) -> T {
        let mut shard = self.0[address % SHARDS].lock();
        let list = shard.entry(address).or_default();
        let result = work(list);
        if list.is_empty() {
            shard.remove(&address);
        }
        result
    }

    /// This does not touch the word, which may have been in a stack that has moved.
    pub fn withdraw(&self, waiter: &Waiter) {
        // SAFETY: a waiter is only ever in its own gate's list.
        self.with_list(waiter.object.get().addr(), |list| unsafe { list.remove(waiter) });
    }

    /// # Safety
    /// The address is that of a lock's word, which outlives the result.
    #[inline]
    unsafe fn gate(&self, address: u64) -> Gate<'_, Self> {
        // SAFETY: the caller's promise.
        Gate { word: unsafe { AtomicU64::from_ptr(pointer(address)) }, queues: self }
    }
}

impl Queues for WaitTable {
    fn with<T>(&self, word: &AtomicU64, work: impl FnOnce(&mut WaitList) -> T) -> T {
        self.with_list(word.as_ptr().addr(), work)
    }
}

impl Processor {
    /// # Safety
    /// As for [`WaitTable::gate`].
    #[inline]
    unsafe fn pass(&mut self, word: u64, operation: Operation, ticket: u32) -> Step {
        // SAFETY: the caller's promise.
        let gate = unsafe { self.world().gates.gate(word) };
        let attempt = || gate.try_pass(operation, ticket);
        let may_open_soon = || {
            matches!(operation, Operation::Lock | Operation::Read | Operation::Write)
                && !self.anchor.solitude.is_alone()
                && !gate.has_waiters()
        };
        if let Some(answer) = attempt().or_else(|| may_open_soon().then(|| wait_out(attempt))?) {
            return Ok(answer.into());
        }
        let waiter = &self.goroutine().waiter;
        waiter.set(operation, pointer(word), std::ptr::null_mut());
        waiter.number.set(ticket);
        self.wait_at_gate(false)
    }

    #[inline(never)]
    fn wait_at_gate(&mut self, again: bool) -> Step {
        let goroutine = self.goroutine();
        let Running { world, state, .. } = self.running();
        let waiter = &goroutine.waiter;
        let block = || goroutine.park(state, Wait::Gate, waiter.operation.get(), false);
        // SAFETY: the service's argument keeps the word alive. If that is in the stack, no other
        // goroutine can reach it, so this one is never woken to come here again.
        let passed = unsafe {
            world.gates.gate(waiter.object.get().addr() as u64).pass_or_wait(waiter, again, block)
        };
        passed.map(u64::from).ok_or(Detour::Parked)
    }

    pub(super) fn finish_gate(&mut self) -> Step {
        match self.goroutine().sleeper.outcome().verdict() {
            Verdict::Done => Ok(1),
            _ => self.wait_at_gate(true),
        }
    }

    #[inline]
    fn released(&mut self, release: Result<(), Misuse>, message: &'static str) -> Step {
        release
            .map(|()| 0)
            .map_err(|Misuse| Error::Fatal { message, traceback: self.traceback() }.into())
    }
}

/// Services whose first argument is a lock's word.
macro_rules! gate_services {
    ($(fn $name:ident($processor:ident, $gate:ident, $argument:pat_param) $body:block)*) => {$(
        pub(super) unsafe fn $name($processor: &mut Processor, [word, $argument, ..]: Words) -> Step {
            // SAFETY: the argument is a lock's word.
            let $gate = unsafe { $processor.world().gates.gate(word) };
            $body
        }
    )*};
    ($($name:ident passes $operation:ident;)*) => {$(
        pub(super) unsafe fn $name(processor: &mut Processor, [word, ticket, ..]: Words) -> Step {
            // SAFETY: the argument is a lock's word. Only a Cond looks at the ticket.
            unsafe { processor.pass(word, Operation::$operation, ticket as u32) }
        }
    )*};
}

gate_services! {
    lock passes Lock;
    read_lock passes Read;
    write_lock passes Write;
    group_wait passes Drain;
    once_begin passes Once;
    cond_wait passes Signal;
}

gate_services! {
    fn try_lock(processor, gate, _) {
        Ok(gate.try_pass(Operation::Lock, 0).is_some().into())
    }

    fn try_read_lock(processor, gate, _) {
        Ok(gate.try_pass(Operation::Read, 0).is_some().into())
    }

    fn try_write_lock(processor, gate, _) {
        Ok(gate.try_pass(Operation::Write, 0).is_some().into())
    }

    fn unlock(processor, gate, _) {
        let release = gate.unlock();
        processor.released(release, "sync: unlock of unlocked mutex")
    }

    fn read_unlock(processor, gate, _) {
        let release = gate.release(Operation::Read);
        processor.released(release, "sync: RUnlock of unlocked RWMutex")
    }

    fn write_unlock(processor, gate, _) {
        let release = gate.release(Operation::Write);
        processor.released(release, "sync: Unlock of unlocked RWMutex")
    }

    fn group_add(processor, gate, delta) {
        gate.add(delta as i64).map(|()| 0).map_err(|Misuse| Fault::NegativeCounter.into())
    }

    fn once_end(processor, gate, _) {
        gate.end_once(true);
        Ok(0)
    }

    fn cond_ticket(processor, gate, _) {
        Ok(gate.take_ticket().into())
    }

    fn cond_signal(processor, gate, _) {
        gate.signal(false);
        Ok(0)
    }

    fn cond_broadcast(processor, gate, _) {
        gate.signal(true);
        Ok(0)
    }
}
