//! Mutex, RWMutex, WaitGroup, Once and Cond. Each is a *gate*: one word that is valid when zero.
//!
//! Passing a gate is one atomic step on the word. One who cannot pass sets `WAITERS` under the lock
//! of the gate's list, and joins it; one who opens the gate and sees the bit takes the same lock.
//!
//! | Gate | Word, above `WAITERS` | Waiters are |
//! |---|---|---|
//! | Mutex | `HELD` | woken one at a time to try again, or handed the lock if they have starved |
//! | RWMutex | `HELD` by a writer, or a count of readers | handed the lock in order, but see [`Gate::grant`] |
//! | WaitGroup | a count | all let through at zero |
//! | Once | `HELD` while it runs, then `FINISHED` | all woken to try again |
//! | Cond | the next ticket to serve, and above it the next to issue | let through by ticket |

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::{Operation, Sleeper, Verdict, WaitList, Waiter, Wake, Wakes, coarse_millis};
use crate::primitives::{AtomicU64, SpinLock};

const WAITERS: u64 = 1;
const HELD: u64 = 2;
const ONE: u64 = 4;
const FINISHED: u64 = ONE;
/// Tickets go in twos, which keeps the served ones clear of `WAITERS`.
const TICKET: u32 = 2;
const STARVING_MILLIS: u32 = 1;

/// Where gates keep their waiters.
pub(crate) trait Queues {
    fn with<T>(&self, word: &AtomicU64, work: impl FnOnce(&mut WaitList) -> T) -> T;
}

impl Queues for SpinLock<WaitList> {
    #[inline]
    fn with<T>(&self, _: &AtomicU64, work: impl FnOnce(&mut WaitList) -> T) -> T {
        work(&mut self.lock())
    }
}

/// A release of what was not held, or a count below zero. The word is left as it was.
#[derive(Debug)]
pub(crate) struct Misuse;

pub(crate) struct Gate<'a, Q> {
    pub word: &'a AtomicU64,
    pub queues: &'a Q,
}

/// The word after passing, if `word` lets the operation pass.
#[inline]
fn admit(operation: Operation, ticket: u32, word: u64) -> Option<u64> {
    match operation {
        Operation::Once if word & FINISHED != 0 => Some(word),
        Operation::Lock | Operation::Once => (word & HELD == 0).then_some(word | HELD),
        Operation::Read => (word & (HELD | WAITERS) == 0).then(|| word.wrapping_add(ONE)),
        Operation::Write => (word == 0).then_some(HELD),
        Operation::Drain => (word < ONE).then_some(word),
        _ => (served(word).wrapping_sub(ticket) as i32 > 0).then_some(word),
    }
}

fn served(word: u64) -> u32 {
    (word & !WAITERS) as u32
}

fn issued(word: u64) -> u32 {
    (word >> 32) as u32
}

/// What passing tells: for a Once, whether to run its function.
#[inline]
fn answer(operation: Operation, before: u64) -> bool {
    operation != Operation::Once || before & FINISHED == 0
}

impl<Q: Queues> Gate<'_, Q> {
    /// Passes if that needs no waiting.
    #[inline]
    pub fn try_pass(&self, operation: Operation, ticket: u32) -> Option<bool> {
        let mut word = self.word.load(Acquire);
        loop {
            let after = admit(operation, ticket, word)?;
            if after == word {
                return Some(answer(operation, word));
            }
            match self.word.compare_exchange_weak(word, after, Acquire, Acquire) {
                Ok(_) => return Some(true),
                Err(current) => word = current,
            }
        }
    }

    /// Whether some have already given up on passing soon.
    pub fn has_waiters(&self) -> bool {
        self.word.load(Relaxed) & WAITERS != 0
    }

    /// Passes, or else joins the waiters with the sleeper that `block` arms. After a verdict of
    /// `Refused`, call it again with `again`.
    ///
    /// # Safety
    /// The waiter is in no list. It and the sleeper stay where they are until it has been claimed
    /// and woken, or [withdrawn](Gate::withdraw).
    pub unsafe fn pass_or_wait<'s>(
        &self,
        waiter: &Waiter,
        again: bool,
        block: impl FnOnce() -> &'s Sleeper,
    ) -> Option<bool> {
        let (operation, ticket) = (waiter.operation.get(), waiter.number.get());
        self.queues.with(self.word, |list| {
            // An unlock clears the bit as it wakes one waiter, who must set it again for the rest.
            let others = if again && !list.is_empty() { WAITERS } else { 0 };
            let step =
                |word| Some(admit(operation, ticket, word).map_or(word | WAITERS, |w| w | others));
            let (Ok(before) | Err(before)) = self.word.fetch_update(AcqRel, Acquire, step);
            if admit(operation, ticket, before).is_some() {
                return Some(answer(operation, before));
            }
            match operation {
                Operation::Lock if !again => waiter.number.set(coarse_millis()),
                Operation::Read => waiter.number.set(again.into()),
                _ => {}
            }
            // SAFETY: the caller's promise.
            unsafe { list.push(waiter, block(), again) };
            None
        })
    }

    /// Takes a waiter out of the list. Whoever claimed it has then finished with it.
    pub fn withdraw(&self, waiter: &Waiter) {
        // SAFETY: a waiter is only ever in its own gate's list.
        self.queues.with(self.word, |list| unsafe { list.remove(waiter) });
    }

    /// For a withdrawn waiter that will not go on: passes on whatever it was given or owed.
    pub fn abandon(&self, operation: Operation, verdict: Verdict) {
        match (operation, verdict) {
            (Operation::Lock, Verdict::Done) => _ = self.unlock(),
            (Operation::Lock, Verdict::Refused) => self.waking(|list, wakes| {
                wakes.extend(list.claim(Verdict::Refused, |_| true).map(|(_, wake)| wake));
            }),
            (Operation::Read | Operation::Write, Verdict::Done) => _ = self.release(operation),
            (Operation::Read | Operation::Write, _) => self.grant(),
            // Its ticket would swallow a signal. Waking too many is the lesser evil.
            (Operation::Signal, _) => self.signal(true),
            _ => {}
        }
    }

    #[cold]
    fn waking(&self, work: impl FnOnce(&mut WaitList, &mut Wakes)) {
        let mut wakes = Wakes::new();
        self.queues.with(self.word, |list| work(list, &mut wakes));
        wakes.into_iter().for_each(Wake::wake);
    }

    /// Unlocks a Mutex.
    #[inline]
    pub fn unlock(&self) -> Result<(), Misuse> {
        match self.word.compare_exchange(HELD, 0, Release, Relaxed) {
            Ok(_) => Ok(()),
            Err(word) if word & HELD == 0 => Err(Misuse),
            Err(_) => {
                self.waking(|list, wakes| self.unlock_for_waiter(list, wakes));
                Ok(())
            }
        }
    }

    fn unlock_for_waiter(&self, list: &mut WaitList, wakes: &mut Wakes) {
        // Others may take the lock while a waiter wakes, which is faster, until one has starved.
        let waited = |first: &Waiter| coarse_millis().wrapping_sub(first.number.get());
        let starved = list.first().is_some_and(|first| waited(first) >= STARVING_MILLIS);
        let verdict = if starved { Verdict::Done } else { Verdict::Refused };
        wakes.extend(list.claim(verdict, |_| true).map(|(_, wake)| wake));
        let word = match starved && !wakes.is_empty() {
            true if list.is_empty() => HELD,
            true => HELD | WAITERS,
            false => 0,
        };
        self.word.store(word, Release);
    }

    /// Unlocks an RWMutex that was locked with `operation`.
    #[inline]
    pub fn release(&self, operation: Operation) -> Result<(), Misuse> {
        let (share, mask) =
            if operation == Operation::Read { (ONE, !(ONE - 1)) } else { (HELD, HELD) };
        let step = |word: u64| (word & mask != 0).then(|| word - share);
        let before = self.word.fetch_update(AcqRel, Relaxed, step).map_err(|_| Misuse)?;
        if before - share == WAITERS {
            self.grant();
        }
        Ok(())
    }

    /// Hands an RWMutex to the waiters at the front, as far as they can share it.
    ///
    /// Readers with no writer behind them are only woken, the first time. Holding the lock while
    /// they wait for a worker would block the next writer, and so all readers again, for ever.
    fn grant(&self) {
        self.waking(|list, wakes| {
            let is_new_reader = |waiter: &Waiter| {
                waiter.operation.get() == Operation::Read && waiter.number.get() == 0
            };
            if self.word.load(Acquire) & HELD == 0 && list.iter().all(is_new_reader) {
                wakes.extend(list.claim_all(Verdict::Refused));
            }
            while let Some(first) = list.first() {
                let (first, reads) = (&raw const *first, first.operation.get() == Operation::Read);
                // With `WAITERS` set nobody else takes the lock, so the word can only fall.
                if self.word.load(Acquire) & if reads { HELD } else { !WAITERS } != 0 {
                    return;
                }
                if let Some((_, wake)) = list.claim(Verdict::Done, |w| std::ptr::eq(w, first)) {
                    self.word.fetch_add(if reads { ONE } else { HELD }, AcqRel);
                    wakes.push(wake);
                }
            }
            self.word.fetch_and(!WAITERS, AcqRel);
        });
    }

    /// Changes the count of a WaitGroup.
    #[inline]
    pub fn add(&self, delta: i64) -> Result<(), Misuse> {
        let delta = delta.checked_mul(ONE as i64).ok_or(Misuse)? as u64;
        let after = self.word.fetch_add(delta, AcqRel).wrapping_add(delta);
        if (after as i64) < 0 {
            self.word.fetch_sub(delta, Relaxed);
            return Err(Misuse);
        }
        if after == WAITERS {
            self.waking(|list, wakes| {
                // If the group has been used again already, its waiters wait for that round too.
                if self.word.compare_exchange(WAITERS, 0, AcqRel, Relaxed).is_ok() {
                    wakes.extend(list.claim_all(Verdict::Done));
                }
            });
        }
        Ok(())
    }

    /// Ends the run of a Once's function. Unless it `finished`, another caller gets to run its own.
    pub fn end_once(&self, finished: bool) {
        if self.word.swap(if finished { FINISHED } else { 0 }, AcqRel) & WAITERS != 0 {
            self.waking(|list, wakes| wakes.extend(list.claim_all(Verdict::Refused)));
        }
    }

    /// Takes a place among a Cond's waiters, before its lock is released.
    pub fn take_ticket(&self) -> u32 {
        issued(self.word.fetch_add(u64::from(TICKET) << 32, AcqRel))
    }

    /// Lets the oldest ticket of a Cond through, or with `all`, every one.
    pub fn signal(&self, all: bool) {
        let serve = |word: u64| {
            let next = if all { issued(word) } else { served(word).wrapping_add(TICKET) };
            (served(word) != issued(word)).then_some(word >> 32 << 32 | u64::from(next))
        };
        let Ok(before) = self.word.fetch_update(AcqRel, Acquire, serve) else { return };
        let tickets = if all { issued(before).wrapping_sub(served(before)) } else { TICKET };
        let is_served =
            |waiter: &Waiter| waiter.number.get().wrapping_sub(served(before)) < tickets;
        self.waking(|list, wakes| {
            let woken = std::iter::from_fn(|| Some(list.claim(Verdict::Done, is_served)?.1));
            wakes.extend(woken.take((tickets / TICKET) as usize));
        });
    }
}
