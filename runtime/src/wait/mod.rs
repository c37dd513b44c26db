//! Blocking, once, for both kinds of goroutine.
//!
//! To block, a goroutine arms its [`Sleeper`] and puts a [`Waiter`] in the list of each thing that
//! it waits for. Whoever is first to *claim* the sleeper completes that operation on its behalf,
//! under the list's lock, and then wakes it. The sleeper withdraws its other waiters under their
//! locks, after which nobody refers to it.

pub(crate) mod channel;
mod contention;
mod gate;
mod list;
mod parked;
mod ring;
mod sleeper;
pub(crate) mod spin;
mod wake;

pub(crate) use contention::{take_congestion, wait_out};
pub(crate) use gate::{Gate, Misuse, Queues};
pub(crate) use list::{Operation, WaitList, Waiter};
pub(crate) use parked::Parked;
pub(crate) use sleeper::{Outcome, Sleeper, Verdict};
pub(crate) use wake::{Wake, Wakes};

pub(crate) use crate::scheduler::source::{coarse_millis, random_below};
