//! A function that the monitor calls at a given real time, however busy the workers are.

use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use super::{Scheduler, Timer};
use crate::Error;
use crate::group::Group;
use crate::wait::{Sleeper, Wake};

/// Dropping it calls the function off.
pub(crate) struct Alarm {
    scheduler: Arc<Scheduler>,
    timer: Timer,
    _sleeper: Arc<Sleeper>,
}

struct Ring<F>(F);

impl<F: Fn()> std::task::Wake for Ring<F> {
    fn wake(self: Arc<Self>) {
        self.0();
    }
}

impl Alarm {
    /// `chores` is a group that is not watched for deadlocks, which a timer would hide.
    pub fn new(
        chores: &Arc<Group>,
        after: Duration,
        ring: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let (scheduler, sleeper) = (chores.scheduler.clone(), Arc::new(Sleeper::default()));
        let timer =
            Timer { deadline: scheduler.source.real_now().after(after), sleeper: &*sleeper };
        let alarm = Self { scheduler, timer, _sleeper: sleeper.clone() };
        // SAFETY: the sleeper is new, and the alarm keeps it until it has cancelled the timer.
        unsafe {
            sleeper.arm(Wake::Foreign(Box::new(Waker::from(Arc::new(Ring(ring))))), false);
            alarm.scheduler.start_real_timer(timer, chores)?;
        }
        Ok(alarm)
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        self.scheduler.cancel_real_timer(self.timer);
    }
}
