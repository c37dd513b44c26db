//! The handle that owns the threads.

use std::panic::Location;
use std::sync::Arc;

use crate::compiled::when_outside_scope;
use crate::futures::Task;
use crate::group::Group;
use crate::scheduler::Scheduler;
use crate::{Channel, Config, Error};

/// Worker threads, started as they are needed, and one monitor thread.
///
/// Clones share them, as do the instances made with it. When the last of those is dropped, the
/// threads end. It waits for them, but not for one that is stuck in a future or a host function.
#[derive(Clone)]
pub struct Runtime(Arc<Owner>);

struct Owner {
    /// The runtime's own goroutines, which no run waits for.
    chores: Arc<Group>,
}

impl Runtime {
    /// A runtime that has no threads yet.
    pub fn new(config: Config) -> Self {
        Self(Arc::new(Owner { chores: Group::new(Scheduler::new(config)) }))
    }

    /// Its settings.
    pub fn config(&self) -> &Config {
        &self.scheduler().config
    }

    /// Runs `main` as a goroutine, and waits for its result.
    ///
    /// As in Go, the goroutines that it starts end when it does, and the run ends with an error if
    /// one of them panics or all of them are blocked for good. Runs are independent of each other.
    #[track_caller]
    pub fn run<T: Send + 'static>(
        &self,
        main: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, Error> {
        let group = Group::new(self.scheduler().clone());
        let result = Channel::new(1);
        let sender = result.clone();
        let main = async move {
            _ = sender.try_send(&mut Some(Ok(main.await)));
            sender.close();
        };
        Task::spawn(group.clone(), Box::pin(main), Location::caller());
        let result = self.scheduler().wait_for(group.outcome(&result));
        group.close();
        result
    }

    pub(crate) fn scheduler(&self) -> &Arc<Scheduler> {
        &self.0.chores.scheduler
    }

    pub(crate) fn chores(&self) -> &Arc<Group> {
        &self.0.chores
    }
}

impl Default for Runtime {
    fn default() -> Self {
        Self::new(Config::default())
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        let chores = self.chores.clone();
        when_outside_scope(move || {
            chores.close();
            chores.scheduler.shut_down();
        });
    }
}
