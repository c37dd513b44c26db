//! The limit on nesting, and a stack that is deep enough for it.

use std::cell::Cell;

use crate::diagnostic::{Diagnostic, Errors};

/// How deep expressions, statements and types may nest. Each operator of a chain such as
/// `a + b + c`, and each `else if`, counts as a level.
pub const MAX_NESTING: u32 = 10_000;

/// Address space only: pages that the recursion does not reach are never touched.
const STACK_BYTES: usize = 512 << 20;

thread_local! {
    static HAS_DEEP_STACK: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` on a stack that holds a recursion over the deepest tree allowed.
///
/// The outermost call starts a thread, and calls inside it cost nothing. Loading and checking call
/// this themselves; wrap a pass that checks many bodies on demand, or that recurses over the tree.
/// A query that is not wrapped panics if the system refuses the thread.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Errors> {
    if HAS_DEEP_STACK.get() {
        return Ok(work());
    }
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
                HAS_DEEP_STACK.set(true);
                work()
            });
        let refusal = |error| {
            let need =
                format!("the compiler needs a thread with a stack of {} MiB", STACK_BYTES >> 20);
            Errors(vec![Diagnostic::without_place(format!(
                "{need}, which the system refused: {error}"
            ))])
        };
        Ok(thread.map_err(refusal)?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
