//! Type unification, by the rules in the appendix of the specification.

use crate::program::Program;
use crate::syntax::ChanDir;
use crate::types::{Interface, Type, TypeId};
use crate::version::Version;

/// An unknown can come to contain itself, and unifying with it would then not end.
const MAX_DEPTH: u32 = 2 * crate::nesting::MAX_NESTING;

/// How closely two types must match.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fit {
    Exact,
    /// As for assignability: loosely at the top, and exactly in the elements.
    Assignable,
    /// Loosely at every level, as for constraints.
    Loose,
}

#[derive(Default)]
pub(super) struct Unifier {
    /// For each unknown, its group. Unknowns that were unified with each other share one.
    groups: Vec<usize>,
    /// For each group, the type found for it.
    found: Vec<Option<TypeId>>,
    depth: u32,
}

impl Unifier {
    pub fn add_unknown(&mut self, ty: Option<TypeId>) -> u32 {
        self.groups.push(self.found.len());
        self.found.push(ty);
        self.groups.len() as u32 - 1
    }

    pub fn get(&self, unknown: usize) -> Option<TypeId> {
        self.found[self.groups[unknown]]
    }

    pub fn set(&mut self, unknown: usize, ty: TypeId) {
        self.found[self.groups[unknown]] = Some(ty);
    }

    pub fn open_count(&self) -> usize {
        (0..self.groups.len()).filter(|&unknown| self.get(unknown).is_none()).count()
    }

    pub fn unify(&mut self, program: &mut Program, x: TypeId, y: TypeId, fit: Fit) -> bool {
        if x == y || self.depth > MAX_DEPTH {
            return x == y;
        }
        self.depth += 1;
        let result = match (&program[x], &program[y]) {
            (&Type::Unknown(a), &Type::Unknown(b)) => {
                self.join(program, a as usize, b as usize, fit)
            }
            (&Type::Unknown(unknown), _) => self.bind(program, unknown as usize, y, fit),
            (_, &Type::Unknown(unknown)) => self.bind(program, unknown as usize, x, fit),
            _ => self.unify_known(program, x, y, fit),
        };
        self.depth -= 1;
        result
    }

    fn join(&mut self, program: &mut Program, a: usize, b: usize, fit: Fit) -> bool {
        let (kept, dropped) = match (self.get(a), self.get(b)) {
            (Some(x), Some(y)) => return self.unify(program, x, y, fit),
            (Some(_), None) => (self.groups[a], self.groups[b]),
            (None, _) => (self.groups[b], self.groups[a]),
        };
        self.groups.iter_mut().filter(|group| **group == dropped).for_each(|group| *group = kept);
        true
    }

    fn bind(&mut self, program: &mut Program, unknown: usize, ty: TypeId, fit: Fit) -> bool {
        let Some(earlier) = self.get(unknown) else {
            self.set(unknown, ty);
            return true;
        };
        if !self.unify(program, earlier, ty, fit) {
            return false;
        }
        let is_defined = |program: &Program, ty| matches!(program[ty], Type::Named { .. });
        let (was_defined, is_defined) = (is_defined(program, earlier), is_defined(program, ty));
        // Where the two differ, neither the order of the arguments nor a guess may decide.
        match (program.interface(earlier), program.interface(ty)) {
            (Some(_), Some(_)) if was_defined && is_defined => {
                return self.unify(program, earlier, ty, Fit::Exact);
            }
            (Some(a), Some(b)) if a.methods.len() != b.methods.len() => return false,
            (Some(_), None) | (None, Some(_)) => return false,
            _ => {}
        }
        let is_directed = matches!(program[ty], Type::Chan { dir, .. } if dir != ChanDir::Both);
        if fit != Fit::Exact && !was_defined && (is_defined || is_directed) {
            self.set(unknown, ty);
        }
        true
    }

    fn unify_known(&mut self, program: &mut Program, x: TypeId, y: TypeId, fit: Fit) -> bool {
        let is_literal = |ty| !matches!(program[ty], Type::Named { .. } | Type::Param(_));
        let has_one_literal = is_literal(x) != is_literal(y);
        if fit != Fit::Exact {
            // Before Go 1.21, instances of one interface were matched by their arguments.
            let goes_by_arguments = program.file().version < Version(21)
                && matches!((&program[x], &program[y]),
                (Type::Named { decl: a, .. }, Type::Named { decl: b, .. }) if a == b);
            match (program.interface(x), program.interface(y)) {
                _ if goes_by_arguments => {}
                (Some(a), Some(b)) if a.methods.len() > b.methods.len() => {
                    return self.has_methods(program, x, &b);
                }
                (Some(a), _) => return self.has_methods(program, y, &a),
                (_, Some(b)) => return self.has_methods(program, x, &b),
                _ => {}
            }
        }
        for (param, other) in [(x, y), (y, x)] {
            if program.is_param(param) && !program.is_param(other) {
                let core = program.core_type(param);
                return core.is_some_and(|core| self.unify(program, core, other, Fit::Assignable));
            }
        }
        let (x, y) = match fit != Fit::Exact && has_one_literal {
            true => (program.shape(x), program.shape(y)),
            false => (program[x].clone(), program[y].clone()),
        };
        let ignores_direction =
            fit != Fit::Exact && matches!((&x, &y), (Type::Chan { .. }, Type::Chan { .. }));
        if !ignores_direction
            && x.map_parts(|_| TypeId::INVALID) != y.map_parts(|_| TypeId::INVALID)
        {
            return false;
        }
        let (mut left, mut right) = (Vec::new(), Vec::new());
        x.for_each_part(|part| left.push(part));
        y.for_each_part(|part| right.push(part));
        let fit = match x {
            Type::Named { .. } => fit,
            Type::Interface(_) => Fit::Exact,
            _ if fit == Fit::Assignable => Fit::Exact,
            _ => fit,
        };
        left.into_iter().zip(right).all(|(x, y)| self.unify(program, x, y, fit))
    }

    fn has_methods(&mut self, program: &mut Program, ty: TypeId, interface: &Interface) -> bool {
        interface.methods.iter().all(|&(name, wanted)| {
            let found = program.lookup(ty, name);
            found.is_ok_and(|found| {
                !found.is_field() && self.unify(program, wanted, found.ty, Fit::Exact)
            })
        })
    }
}
