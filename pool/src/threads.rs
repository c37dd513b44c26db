//! Finding the calling thread's shard.
//!
//! A thread has a small number, which passes to another when it ends, and its shards with it. The
//! `thread_local` crate does the same, but aborts if it is used late in a thread's exit, which is
//! when a lease in a thread-local variable is dropped.

use crate::shard::Shard;
use parking_lot::Mutex;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

const PAGE: usize = 64;
const PAGES: usize = 64;

/// The shard of threads that are exiting, or too many to number. Nobody owns its slots.
const COMMON: usize = 0;

const UNNUMBERED: usize = usize::MAX;

/// The highest number so far, and those that are free again.
static NUMBERS: Mutex<(usize, BTreeSet<usize>)> = Mutex::new((COMMON, BTreeSet::new()));

thread_local! {
    /// A copy of `TICKET` that has no destructor, and so is read with no check.
    static NUMBER: Cell<usize> = const { Cell::new(UNNUMBERED) };
    static TICKET: Ticket = Ticket::take();
}

struct Ticket(usize);

impl Ticket {
    fn take() -> Self {
        let (highest, free) = &mut *NUMBERS.lock();
        NUMBER.set(free.pop_first().unwrap_or_else(|| {
            *highest += 1;
            *highest
        }));
        Self(NUMBER.get())
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        NUMBER.set(UNNUMBERED);
        NUMBERS.lock().1.insert(self.0);
    }
}

type Pages<T> = [OnceLock<Box<Page<T>>>; PAGES - 1];
type Page<T> = [OnceLock<Box<Shard<T>>>; PAGE];

/// A shard for each thread number, made at first use.
pub(crate) struct ByThread<T> {
    /// Most programs need no more, and reach these with one load fewer.
    first: Page<T>,
    later: OnceLock<Box<Pages<T>>>,
    /// No shard has this number or a higher one.
    end: AtomicUsize,
}

const fn unset<T, const N: usize>() -> [OnceLock<T>; N] {
    [const { OnceLock::new() }; N]
}

impl<T> ByThread<T> {
    pub const fn new() -> Self {
        Self { first: unset(), later: OnceLock::new(), end: AtomicUsize::new(0) }
    }

    #[inline(always)]
    fn get(&self, number: usize) -> Option<&Shard<T>> {
        Some(self.first.get(number).or_else(|| self.later(number))?.get()?)
    }

    #[cold]
    fn later(&self, number: usize) -> Option<&OnceLock<Box<Shard<T>>>> {
        Some(&self.later.get()?.get(number / PAGE - 1)?.get()?[number % PAGE])
    }

    fn get_or_make(&self, number: usize) -> Option<&Shard<T>> {
        let page = match (number / PAGE).checked_sub(1) {
            None => &self.first,
            Some(page) => {
                self.later.get_or_init(|| unset().into()).get(page)?.get_or_init(|| unset().into())
            }
        };
        Some(page[number % PAGE].get_or_init(|| {
            self.end.fetch_max(number + 1, Release);
            Box::new(Shard::new())
        }))
    }

    /// The shard that this thread owns, if it has been made.
    #[inline(always)]
    pub fn own(&self) -> Option<&Shard<T>> {
        self.get(NUMBER.get())
    }

    /// The shard that this thread owns, if it can have one.
    pub fn make_own(&self) -> Option<&Shard<T>> {
        self.own().or_else(|| self.get_or_make(TICKET.try_with(|ticket| ticket.0).ok()?))
    }

    pub fn common(&self) -> &Shard<T> {
        self.get_or_make(COMMON).expect("the first page exists")
    }

    pub fn iter(&self) -> impl Iterator<Item = &Shard<T>> {
        (0..self.end.load(Acquire)).filter_map(|number| self.get(number))
    }
}
