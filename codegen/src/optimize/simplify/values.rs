//! Numbers for values, and what is known of each at one point of a walk down the dominator tree.
//!
//! Two operands with one number are equal. Everything that is learned goes in a log, so that the walk
//! can forget it on its way back up.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::bounds::{Bound, Range};
use crate::{FunctionId, Op, Operand, Type, Var};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Value(u32);

/// How a value came about.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Unknown,
    /// Any operand but a variable.
    Constant(Operand),
    /// An operation with no effect. A unary one has its operand twice.
    Computed(Op, Value, Value),
    Allocated,
    /// With its captures, if they are known.
    Closure(FunctionId, Box<[Value]>),
}

pub(super) struct Facts {
    pub ty: Type,
    pub origin: Origin,
    pub range: Range,
    pub bounds: SmallVec<[Bound; 2]>,
    /// A variable that has held it. It may have been assigned since.
    holder: Option<Var>,
}

enum Undo {
    Assigned(Var, Option<Value>),
    Held(Value, Option<Var>),
    Narrowed(Value, Range),
    Bounded(Value),
    Numbered(Value),
}

/// A point in the log.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

pub(super) struct Values {
    facts: Vec<Facts>,
    numbers: HashMap<(Type, Origin), Value>,
    of_vars: Vec<Option<Value>>,
    log: Vec<Undo>,
    /// The code may follow a panic, so a dominating block need not have run to its end.
    pub is_doubtful: bool,
}

impl std::ops::Index<Value> for Values {
    type Output = Facts;
    fn index(&self, value: Value) -> &Facts {
        &self.facts[value.0 as usize]
    }
}

impl Values {
    pub fn new(vars: usize) -> Self {
        let (facts, numbers, log) = (
            Vec::with_capacity(2 * vars),
            HashMap::with_capacity_and_hasher(vars, Default::default()),
            Vec::with_capacity(4 * vars),
        );
        Self { facts, numbers, of_vars: vec![None; vars], log, is_doubtful: false }
    }

    fn facts_mut(&mut self, value: Value) -> &mut Facts {
        &mut self.facts[value.0 as usize]
    }

    pub fn fresh(&mut self, ty: Type, origin: Origin) -> Value {
        let range = self.range_at_birth(ty, &origin);
        self.facts.push(Facts { ty, origin, range, bounds: SmallVec::new(), holder: None });
        Value(self.facts.len() as u32 - 1)
    }

    pub fn constant(&mut self, ty: Type, operand: Operand) -> Value {
        let key = (ty, Origin::Constant(operand));
        self.numbers.get(&key).copied().unwrap_or_else(|| {
            let value = self.fresh(ty, key.1.clone());
            self.numbers.insert(key, value);
            value
        })
    }

    pub fn integer(&mut self, ty: Type, number: i64) -> Value {
        self.constant(ty, Operand::constant(ty, number as u64))
    }

    pub fn computed(&mut self, ty: Type, op: Op, x: Value, y: Value) -> Value {
        let key = (ty, Origin::Computed(op, x, y));
        if self.is_doubtful {
            return self.fresh(ty, key.1);
        }
        self.numbers.get(&key).copied().unwrap_or_else(|| {
            let value = self.fresh(ty, key.1.clone());
            self.numbers.insert(key, value);
            self.log.push(Undo::Numbered(value));
            value
        })
    }

    pub fn as_constant(&self, value: Value) -> Option<Operand> {
        if let Origin::Constant(operand) = self[value].origin { Some(operand) } else { None }
    }

    pub fn as_bits(&self, value: Value) -> Option<u64> {
        if let Operand::Const(_, bits) = self.as_constant(value)? { Some(bits) } else { None }
    }

    pub fn of(&self, var: Var) -> Option<Value> {
        self.of_vars[var.index()]
    }

    /// A variable that has the value now.
    pub fn holder(&self, value: Value) -> Option<Var> {
        self[value].holder.filter(|&var| self.of(var) == Some(value))
    }

    pub fn assign(&mut self, var: Var, value: Value) {
        let old = self.of_vars[var.index()].replace(value);
        self.log.push(Undo::Assigned(var, old));
        self.offer_holder(value, var);
    }

    pub fn offer_holder(&mut self, value: Value, var: Var) {
        if self.holder(value).is_none() {
            let old = self.facts_mut(value).holder.replace(var);
            self.log.push(Undo::Held(value, old));
        }
    }

    pub fn set_range(&mut self, value: Value, range: Range) {
        let old = std::mem::replace(&mut self.facts_mut(value).range, range);
        self.log.push(Undo::Narrowed(value, old));
    }

    pub fn add_bound(&mut self, value: Value, bound: Bound) {
        self.facts_mut(value).bounds.push(bound);
        self.log.push(Undo::Bounded(value));
    }

    pub fn mark(&self) -> Mark {
        Mark(self.log.len())
    }

    pub fn forget_since(&mut self, Mark(len): Mark) {
        while self.log.len() > len {
            match self.log.pop().expect("it is longer than the mark") {
                Undo::Assigned(var, old) => self.of_vars[var.index()] = old,
                Undo::Held(value, old) => self.facts_mut(value).holder = old,
                Undo::Narrowed(value, old) => self.facts_mut(value).range = old,
                Undo::Bounded(value) => _ = self.facts_mut(value).bounds.pop(),
                Undo::Numbered(value) => {
                    let key = (self[value].ty, self[value].origin.clone());
                    self.numbers.remove(&key);
                }
            }
        }
    }
}
