//! Optimisations that need to know pointers from integers, or to see more than one function. The rest
//! is Cranelift's.
//!
//! A front end may put every local that has an address in the heap. Callees are optimised before
//! their callers; small ones are then inlined, objects that do not escape move to the frame, and
//! those whose address is no longer needed become variables.

mod blocks;
mod bytes;
mod choices;
mod cold;
mod copies;
mod devirtualize;
mod escape;
mod guards;
mod inline;
mod params;
mod promote;
mod simplify;
mod specialize;
mod unused;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use self::devirtualize::Candidates;
use self::inline::Template;
use self::specialize::{Specializer, Steering};
use crate::reach::explore;
use crate::{FunctionId, Inst, Module, Operand};

/// Inlining can reveal which closure is called, and so call for another round.
const INLINING_ROUNDS: usize = 12;
/// Promoting one object can free the address of another that it held.
const PROMOTION_ROUNDS: usize = 3;

/// What callers know of a function that has been optimised.
struct Known {
    /// It is there if the function may be inlined at all.
    template: Option<Template>,
    escapes: escape::Summary,
    steering: Steering,
    never_returns: bool,
}

/// A function that is being optimised, and may be waiting for its callees.
struct Job {
    id: FunctionId,
    rounds: usize,
    /// How much inlining may still add to it.
    growth: usize,
    /// The closures that it calls where it makes them.
    closures: Vec<FunctionId>,
}

struct Optimizer {
    /// The entry of a function is `None` until its job is over.
    known: HashMap<FunctionId, Option<Known>>,
    /// How often the module named each function before anything was inlined.
    mentions: Vec<u32>,
    /// The functions that have been prepared and simplified once, with the closures that this found.
    begun: HashMap<FunctionId, Vec<FunctionId>>,
    specializer: Specializer,
    prepare: fn(&mut Module, FunctionId),
}

/// Optimises all that `roots` lead to. `prepare` expands a function's defers.
pub(crate) fn run(module: &mut Module, roots: &[Operand], prepare: fn(&mut Module, FunctionId)) {
    let mut optimizer = Optimizer::new(module, prepare);
    optimizer.begin_all(module, roots);
    let reached = explore(module, roots, |module, id| optimizer.optimize(module, id));
    // A guess is the last resort, for the calls that no copy has made direct.
    let candidates = Candidates::new(module, &reached);
    for &id in &reached.functions {
        if candidates.guess(module, id) {
            optimizer.known.remove(&id);
            optimizer.optimize(module, id);
        }
    }
    let reached = explore(module, roots, |module, id| optimizer.optimize(module, id));
    params::drop_unneeded(module, &reached, roots);
}

impl Optimizer {
    fn new(module: &Module, prepare: fn(&mut Module, FunctionId)) -> Self {
        let in_code = module
            .functions
            .iter()
            .flat_map(|function| &function.blocks)
            .flat_map(|block| block.operands());
        let in_data = module.data.iter().flat_map(|data| &data.links).map(|&(_, target)| target);
        let mut mentions = vec![0; module.functions.len()];
        for operand in in_code.chain(in_data) {
            if let Operand::Function(id) = operand {
                mentions[id.index()] += 1;
            }
        }
        Self {
            known: HashMap::default(),
            begun: HashMap::default(),
            mentions,
            specializer: Specializer::new(module),
            prepare,
        }
    }

    /// The first step of each job needs no other function, so threads can share those.
    fn begin_all(&mut self, module: &mut Module, roots: &[Operand]) {
        let reached: FixedBitSet =
            explore(module, roots, self.prepare).functions.iter().map(|id| id.index()).collect();
        let functions = (0..).map(FunctionId).zip(&mut module.functions);
        let functions = functions.filter(|(id, _)| reached.contains(id.index())).collect();
        self.begun.extend(crate::parallel::share(functions, |share| {
            share.map(|(id, function)| (id, simplify::run(function, &module.data, &[]))).collect()
        }));
    }

    fn known(&self, id: FunctionId) -> Option<&Known> {
        self.known.get(&id)?.as_ref()
    }

    /// Whether the front end wrote a function, which is then not a copy.
    fn is_original(&self, id: FunctionId) -> bool {
        id.index() < self.mentions.len()
    }

    /// Optimises a function, unless that has been done, and first those that it calls.
    fn optimize(&mut self, module: &mut Module, root: FunctionId) {
        let (mut jobs, mut wanted) = (Vec::<(Job, Vec<FunctionId>)>::new(), vec![root]);
        loop {
            let job = match wanted.pop() {
                Some(id) if self.known.contains_key(&id) => continue,
                Some(id) => {
                    self.known.insert(id, None);
                    let closures = self.begun.remove(&id).unwrap_or_else(|| {
                        (self.prepare)(module, id);
                        self.simplify(module, id)
                    });
                    Job { id, rounds: 0, growth: inline::GROWTH + module[id].size() / 4, closures }
                }
                None => {
                    let Some((mut job, callers_wanted)) = jobs.pop() else { return };
                    wanted = callers_wanted;
                    if !self.take_in_callees(module, &mut job) {
                        self.finish(module, job.id);
                        continue;
                    }
                    job
                }
            };
            let callees = module[job.id].insts().filter_map(Inst::callee).collect();
            jobs.push((job, std::mem::replace(&mut wanted, callees)));
        }
    }

    fn simplify(&self, module: &mut Module, id: FunctionId) -> Vec<FunctionId> {
        simplify::run(
            &mut module.functions[id.index()],
            &module.data,
            self.specializer.closures_of(id),
        )
    }

    /// One round of inlining and specialising. It says whether there may be new callees.
    fn take_in_callees(&mut self, module: &mut Module, job: &mut Job) -> bool {
        job.rounds += 1;
        if job.rounds > INLINING_ROUNDS {
            return false;
        }
        let inlined = cold::mark(self, &mut module[job.id]) | inline::callees(self, module, job);
        if inlined {
            job.closures.extend(self.simplify(module, job.id));
        }
        self.specializer.redirect(module, job.id, &self.known) | inlined
    }

    fn finish(&mut self, module: &mut Module, id: FunctionId) {
        let (escapes, moved_any) = escape::run(module, id, self);
        if moved_any {
            self.simplify(module, id);
        }
        for _ in 0..PROMOTION_ROUNDS {
            copies::split(module, id);
            if !promote::run(module, id) {
                break;
            }
            self.simplify(module, id);
        }
        let function = &mut module[id];
        let is_reshaped = bytes::join(function) | choices::run(function);
        if is_reshaped | inline::recursion(module, id) | guards::insert(self, module, id) {
            self.simplify(module, id);
        }
        unused::compact(&mut module[id]);
        let steering = Steering::of(&module[id], id, &self.known);
        let template = Template::of(module, id).filter(|_| !module[id].calls(id));
        let never_returns = cold::never_returns(&module[id]);
        self.known.insert(id, Some(Known { template, escapes, steering, never_returns }));
    }
}
