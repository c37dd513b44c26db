//! Optimisations that need to know pointers from integers, or to see more than one function. The rest
//! is Cranelift's.
//!
//! A front end may put every local that has an address in the heap. Callees are optimised before
//! their callers; small ones are then inlined, objects that do not escape move to the frame, and
//! those whose address is no longer needed become variables.

mod blocks;
mod escape;
mod inline;
mod nil_checks;
mod promote;
mod simplify;
mod variables;

use foldhash::HashMap;

use crate::{FunctionId, Module};

/// Inlining can reveal which closure is called, and so call for another round.
const INLINING_ROUNDS: usize = 4;
/// Promoting one object can free the address of another that it held.
const PROMOTION_ROUNDS: usize = 3;

/// What is known of the functions that have been optimised.
#[derive(Default)]
pub(crate) struct Optimizer {
    costs: HashMap<FunctionId, usize>,
    summaries: HashMap<FunctionId, escape::Summary>,
}

impl Optimizer {
    /// The function's defers have been expanded.
    pub fn optimize(&mut self, module: &mut Module, id: FunctionId) {
        let mut closures = simplify::run(module, id);
        for _ in 0..INLINING_ROUNDS {
            if !inline::run(module, id, &self.costs, &closures) {
                break;
            }
            closures = simplify::run(module, id);
        }
        let (summary, moved_any) = escape::run(module, id, &self.summaries);
        if moved_any {
            simplify::run(module, id);
        }
        for _ in 0..PROMOTION_ROUNDS {
            if !promote::run(module, id) {
                break;
            }
            simplify::run(module, id);
        }
        nil_checks::remove_repeated(&mut module[id]);
        self.summaries.insert(id, summary);
        self.costs.extend(inline::cost(module, id).map(|cost| (id, cost)));
    }
}
