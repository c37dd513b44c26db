//! Sharing the work on functions among threads.

use std::sync::Mutex;

/// Below this many functions for each thread, starting one costs more than it saves.
const FUNCTIONS_PER_THREAD: usize = 16;

/// Runs `work` on each of some threads, with that thread's share of `functions`, and joins what they
/// give. The order is not fixed.
pub(crate) fn share<T: Send, R: Send>(
    functions: Vec<T>,
    work: impl Fn(&mut dyn Iterator<Item = T>) -> Vec<R> + Sync,
) -> Vec<R> {
    let mut threads = functions.len() / FUNCTIONS_PER_THREAD;
    if threads > 1 {
        threads = threads.min(std::thread::available_parallelism().map_or(1, usize::from));
    }
    let left = Mutex::new(functions.into_iter());
    let work = || work(&mut std::iter::from_fn(|| left.lock().ok()?.next()));
    std::thread::scope(|scope| {
        // If the system refuses a thread, the others do its share.
        let helpers: Vec<_> = (1..threads)
            .filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, work).ok())
            .collect();
        let mut results = work();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}
