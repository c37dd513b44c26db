//! The memory and rules that a set of frame stacks shares.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{FrameError, FrameStack};
use crate::raw::{Cache, Pc, Policy, Pool, Stats, Strategy};

/// A source of [`FrameStack`]s. Clones share its memory, which is unmapped when the last clone and
/// the last stack are gone.
#[derive(Clone)]
pub struct StackPool(Arc<Shared>);

struct Shared {
    policy: Policy,
    pool: Arc<Pool>,
    cache: Mutex<Cache>,
}

impl StackPool {
    /// A pool whose stacks grow by `strategy`, to at most `limit` bytes each.
    pub fn new(strategy: Strategy, limit: usize) -> Self {
        let policy = Policy { strategy, limit, grace: 0, poison: false, lessstack: Pc(0) };
        let pool = Arc::<Pool>::default();
        Self(Arc::new(Shared { policy, cache: Mutex::new(Cache::new(pool.clone())), pool }))
    }

    /// A new stack with no frames.
    pub fn stack(&self) -> Result<FrameStack, FrameError> {
        FrameStack::new(self.clone())
    }

    /// Returns the memory that no stack is using to the system.
    pub fn trim(&self) {
        *self.0.cache.lock() = Cache::new(self.0.pool.clone());
        self.0.pool.trim();
    }

    /// The bytes mapped for stacks, in use or not.
    pub fn mapped_bytes(&self) -> usize {
        self.0.pool.mapped_bytes()
    }

    /// Runs `work` with the cache, and adds what it did to `stats`.
    pub(super) fn with_cache<T>(
        &self,
        stats: &mut Stats,
        work: impl FnOnce(&mut Cache, &Policy) -> T,
    ) -> T {
        let mut cache = self.0.cache.lock();
        let result = work(&mut cache, &self.0.policy);
        *stats += std::mem::take(&mut cache.stats);
        result
    }
}
