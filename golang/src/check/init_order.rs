//! Orders the initialisers of a package's variables: always the first, in source order, that
//! waits for no other. A variable waits for those that it mentions, also through functions.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::name::Name;
use crate::object::{ObjectId, ObjectKind, PackageId};
use crate::program::Program;
use crate::syntax::{Expr, ExprId};

/// `variables = value`, at package level.
#[derive(Clone, Debug)]
pub struct Initializer {
    /// One variable, or several for a call or a comma-ok expression. They may be blank.
    pub variables: Vec<ObjectId>,
    /// The checked expression.
    pub value: ExprId,
}

impl Program {
    pub(super) fn init_order(&mut self, package: PackageId) -> Arc<[Initializer]> {
        if let Some(known) = self.checker.init_orders.get(&package) {
            return known.clone();
        }
        let mut variables = self[package].objects.clone();
        variables.retain(|&it| self[it].kind == ObjectKind::Global && self.leader(it) == it);
        let (mut waits, mut waiters) = (HashMap::default(), HashMap::<_, Vec<_>>::default());
        for &variable in &variables {
            let needed = self.needed_variables(variable);
            waits.insert(variable, needed.len());
            needed.into_iter().for_each(|needed| waiters.entry(needed).or_default().push(variable));
        }
        // Objects are numbered in source order.
        let mut ready: BTreeSet<_> =
            variables.iter().copied().filter(|it| waits[it] == 0).collect();
        let mut order = Vec::new();
        while let Some(variable) = ready.pop_first() {
            order.extend(self.initializer_of(variable).map(|(names, values)| Initializer {
                variables: names.iter().filter_map(|name| self.object_of(name)).collect(),
                value: values.at(0),
            }));
            for waiter in waiters.remove(&variable).unwrap_or_default() {
                if *waits.entry(waiter).and_modify(|count| *count -= 1).or_default() == 0 {
                    ready.insert(waiter);
                }
            }
        }
        // What still waits is on a cycle or behind one. Following the waits ends on the cycle.
        if let Some(mut variable) = variables.into_iter().find(|it| waits[it] > 0) {
            let mut seen = HashSet::default();
            while seen.insert(variable) {
                let needed = self.needed_variables(variable).into_iter();
                variable = needed.filter(|it| waits[it] > 0).min().unwrap_or(variable);
            }
            self.report_cycle(variable);
        }
        self.checker.init_orders.entry(package).or_insert(order.into()).clone()
    }

    /// In Go's library, an initialiser has an effect only through a function of its own package,
    /// which either reaches that package's variables or is called for nothing else.
    pub(super) fn may_have_effects(&mut self, initializer: &Initializer) -> bool {
        let leader = initializer.variables[0];
        self.checker.callers.contains(&leader)
            && (self[leader].name == Name::BLANK || !self.needed_variables(leader).is_empty())
    }

    /// Notes a call, in case it is part of an initialiser.
    pub(super) fn note_call(&mut self, callee: ExprId) {
        let context = &self.checker.context;
        let Some(owner) = context.owner.filter(|_| context.frame.is_none()) else { return };
        let callee = match self[self.unparen(callee)].kind {
            Expr::Index { base, .. } => base,
            _ => self.unparen(callee),
        };
        if self.object_of(callee).is_none_or(|it| self[it].package == self[owner].package) {
            self.checker.callers.insert(owner);
        }
    }

    /// The first of the variables that share an initialiser, which stands for them all.
    fn leader(&self, variable: ObjectId) -> ObjectId {
        self.initializer_of(variable)
            .and_then(|(names, _)| self.object_of(names.at(0)))
            .unwrap_or(variable)
    }

    fn needed_variables(&mut self, variable: ObjectId) -> HashSet<ObjectId> {
        let (mut needed, mut seen, mut pending) =
            (HashSet::default(), HashSet::default(), vec![variable]);
        while let Some(object) = pending.pop() {
            self.check_contents(object);
            for &mentioned in self.checker.references.get(&object).into_iter().flatten() {
                if self[mentioned].kind == ObjectKind::Global {
                    needed.insert(self.leader(mentioned));
                } else if seen.insert(mentioned) {
                    pending.push(mentioned);
                }
            }
        }
        needed
    }
}
