//! Type sets: what a type parameter may stand for, and what holds for all of those types.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::{Class, Interface, Term, Type, TypeId};
use crate::program::Program;
use crate::syntax::ChanDir;

type Few = SmallVec<[TypeId; 2]>;

impl Program {
    /// The constraint of a type parameter, as it was written.
    pub(crate) fn constraint(&mut self, param: TypeId) -> TypeId {
        let Type::Param(id) = self[param] else { return param };
        if self[id].constraint.is_none() {
            self.resolve_constraints(self[id].owner);
        }
        self[id].constraint.unwrap_or(TypeId::ANY)
    }

    /// The set that a type stands for in a constraint.
    pub(crate) fn type_set(&mut self, ty: TypeId) -> Arc<Interface> {
        let ty = self.constraint(ty);
        match self.shape(ty) {
            Type::Interface(interface) => interface,
            _ if self.underlying(ty) == TypeId::INVALID => Arc::default(),
            _ => Interface { terms: Some(vec![Term { ty, tilde: false }]), ..Default::default() }
                .into(),
        }
    }

    /// The terms of a type parameter's constraint. Any other type, and a parameter without terms,
    /// stands for itself.
    pub(crate) fn specific_types(&mut self, ty: TypeId) -> Few {
        if !self.is_param(ty) {
            return smallvec![ty];
        }
        let set = self.type_set(ty);
        let mut types: Few = set.terms.iter().flatten().map(|term| term.ty).collect();
        if set.comparable {
            types.retain(|ty| self.is_strictly_comparable(*ty));
        }
        if types.is_empty() { smallvec![ty] } else { types }
    }

    /// Whether `test` holds for the underlying type of everything that `ty` may stand for.
    pub(crate) fn all_shapes(
        &mut self,
        ty: TypeId,
        mut test: impl FnMut(&mut Self, Type) -> bool,
    ) -> bool {
        self.specific_types(ty).into_iter().all(|ty| {
            let shape = self.shape(ty);
            test(self, shape)
        })
    }

    /// Whether a type, or all that a type parameter may stand for, is a basic type of a class.
    pub fn is(&mut self, ty: TypeId, class: Class) -> bool {
        let is_in_class = |program: &mut Self, ty| program.basic(ty).is_some_and(|b| b.is(class));
        match self.is_param(ty) {
            true => self.specific_types(ty).into_iter().all(|ty| is_in_class(self, ty)),
            false => is_in_class(self, ty),
        }
    }

    /// The underlying type, or the one that all of a type parameter's types share. Among channels
    /// that differ only in direction, it is the most restricted.
    pub fn core_type(&mut self, ty: TypeId) -> Option<TypeId> {
        let types = self.specific_types(ty);
        self.common_core(&types)
    }

    pub(crate) fn common_core(&mut self, types: &[TypeId]) -> Option<TypeId> {
        let mut core = self.underlying(*types.first()?);
        for &other in &types[1..] {
            let other = self.underlying(other);
            match (&self[core], &self[other]) {
                _ if core == other => {}
                (Type::Chan { dir: a, elem: x }, Type::Chan { dir: b, elem: y }) if x == y => {
                    match (a, b) {
                        (ChanDir::Both, _) => core = other,
                        (_, ChanDir::Both) => {}
                        _ => return None,
                    }
                }
                _ => return None,
            }
        }
        Some(core).filter(|&core| !self.is_param(core))
    }

    /// The core type, ready to be matched. A type parameter without one gives itself.
    pub(crate) fn core_shape(&mut self, ty: TypeId) -> Type {
        let core = self.core_type(ty).unwrap_or(ty);
        self[core].clone()
    }

    /// Whether all of a type's types are strings or slices of bytes.
    pub(crate) fn is_bytes_or_string(&mut self, ty: TypeId) -> bool {
        self.all_shapes(ty, |_, shape| match shape {
            Type::Basic(basic) => basic.is(Class::STRING),
            shape => shape == Type::Slice(TypeId::UINT8),
        })
    }

    pub(crate) fn has_nil(&mut self, ty: TypeId) -> bool {
        self.all_shapes(ty, |_, shape| match shape {
            Type::Basic(basic) => basic.id() == TypeId::UNSAFE_POINTER,
            Type::Pointer(_) | Type::Slice(_) | Type::Map { .. } | Type::Chan { .. } => true,
            Type::Func(_) | Type::Interface(_) => true,
            _ => false,
        })
    }

    /// Whether every type of `inner` is one of `outer`.
    pub(crate) fn term_includes(&mut self, outer: Term, inner: Term) -> bool {
        if outer.tilde { outer.ty == self.underlying(inner.ty) } else { outer == inner }
    }

    /// The terms in their one canonical form: sorted, and none inside another.
    pub(crate) fn normal_terms(&mut self, mut terms: Vec<Term>) -> Vec<Term> {
        terms.sort();
        terms.dedup();
        let wide: Vec<_> = terms.iter().copied().filter(|term| term.tilde).collect();
        terms
            .retain(|&term| term.tilde || !wide.iter().any(|&wide| self.term_includes(wide, term)));
        terms
    }

    pub(crate) fn intersect_terms(&mut self, left: &[Term], right: &[Term]) -> Vec<Term> {
        let mut common = Vec::new();
        for (these, those) in [(left, right), (right, left)] {
            let is_inside =
                |&term: &Term| those.iter().any(|&outer| self.term_includes(outer, term));
            common.extend(these.iter().copied().filter(is_inside));
        }
        self.normal_terms(common)
    }

    /// Whether `==` is allowed on a type. It may still panic, on an interface.
    pub fn is_comparable(&mut self, ty: TypeId) -> bool {
        self.comparable(ty, false)
    }

    /// Whether `==` is allowed on a type and never panics.
    pub fn is_strictly_comparable(&mut self, ty: TypeId) -> bool {
        self.comparable(ty, true)
    }

    fn comparable(&mut self, ty: TypeId, strictly: bool) -> bool {
        let slot = &mut self.types.facts[ty.index()].comparable[usize::from(strictly)];
        if let Some(known) = *slot {
            return known;
        }
        // A constraint may mention its own parameter, which then decides nothing.
        *slot = Some(true);
        let answer = match self.shape(ty) {
            _ if !self.is_finite(ty) => true,
            Type::Basic(basic) => basic.id() != TypeId::UNTYPED_NIL,
            Type::Pointer(_) | Type::Chan { .. } => true,
            Type::Array { elem, .. } => self.comparable(elem, strictly),
            Type::Struct(fields) => fields.iter().all(|field| self.comparable(field.ty, strictly)),
            Type::Interface(_) if !strictly => true,
            Type::Interface(_) | Type::Param(_) => {
                let set = self.type_set(ty);
                let mut all = |terms: &Vec<Term>| {
                    !terms.is_empty() && terms.iter().all(|term| self.comparable(term.ty, true))
                };
                set.terms.as_ref().map_or(set.comparable, |terms| {
                    set.comparable && !terms.is_empty() || all(terms)
                })
            }
            _ => false,
        };
        self.types.facts[ty.index()].comparable[usize::from(strictly)] = Some(answer);
        answer
    }
}
