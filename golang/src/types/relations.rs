//! The relations between typed values' types: implementing, satisfying, assigning and converting.

use foldhash::HashMap;

use super::{Basic, Class, Field, MemberName, Term, Type, TypeId};
use crate::program::Program;
use crate::syntax::ChanDir;
use crate::version::Version;

impl Program {
    /// Whether `ty` has all the methods of `interface`.
    pub fn implements(&mut self, ty: TypeId, interface: TypeId) -> bool {
        self.missing_method(ty, interface).is_none()
    }

    /// The first method of `interface` that `ty` lacks, or has with another type.
    pub fn missing_method(&mut self, ty: TypeId, interface: TypeId) -> Option<MemberName> {
        let set = self.type_set(interface);
        let missing = set.methods.iter().find(|&&(name, wanted)| {
            !self.lookup(ty, name).is_ok_and(|found| found.is_in_method_set() && found.ty == wanted)
        });
        missing.map(|&(name, _)| name)
    }

    /// Why `ty` does not implement `interface`, if it does not.
    pub(crate) fn explain_missing_method(
        &mut self,
        ty: TypeId,
        interface: TypeId,
    ) -> Option<String> {
        let name = self.missing_method(ty, interface)?;
        let (found, wanted) = (self.lookup(ty, name), self.lookup(interface, name));
        let text = self.text(name.name);
        Some(match (found, wanted) {
            (Ok(found), Ok(wanted)) if found.ty != wanted.ty => {
                let (have, want) = (self.show(found.ty), self.show(wanted.ty));
                format!("wrong type for method {text}: have {have}, want {want}")
            }
            (Ok(found), _) if !found.is_field() => {
                format!("method {text} has pointer receiver")
            }
            _ => format!("missing method {text}"),
        })
    }

    /// Why `ty` may not be the argument for a type parameter with `constraint`, if it may not.
    pub(crate) fn explain_unsatisfied(
        &mut self,
        ty: TypeId,
        constraint: TypeId,
        version: Version,
    ) -> Option<String> {
        let (have, want) = (self.type_set(ty), self.type_set(constraint));
        if have.terms.as_ref().is_some_and(Vec::is_empty) || self.underlying(ty) == TypeId::INVALID
        {
            return None;
        } else if let Some(why) = self.explain_missing_method(ty, constraint) {
            return Some(why);
        } else if want.comparable && !self.is_strictly_comparable(ty) {
            // A list of terms keeps only its strictly comparable types.
            if want.terms.is_some() || !self.is_comparable(ty) {
                return Some("it is not comparable".into());
            } else if version < Version(20) {
                return Some("an interface is comparable only in go1.20 or later".into());
            }
        }
        let wanted = want.terms.as_ref()?;
        let is_wanted = |&term: &Term| wanted.iter().any(|&outer| self.term_includes(outer, term));
        let is_subset = have.terms.as_ref().is_some_and(|terms| terms.iter().all(is_wanted));
        (!is_subset).then(|| "it is not in the type set".into())
    }

    /// Whether a typed value of type `from` may be assigned to a `to`.
    pub fn is_assignable(&mut self, from: TypeId, to: TypeId) -> bool {
        if from == to {
            return true;
        }
        let (source, target) = (self.underlying(from), self.underlying(to));
        let one_is_literal = !self.has_name(from) || !self.has_name(to);
        match (&self[source], &self[target]) {
            (Type::Basic(Basic::Invalid), _) | (_, Type::Basic(Basic::Invalid)) => true,
            (_, Type::Interface(_)) => self.implements(from, to),
            _ if !one_is_literal => false,
            (Type::Chan { dir: ChanDir::Both, elem: a }, Type::Chan { elem: b, .. }) => a == b,
            (Type::Param(_), _) | (_, Type::Param(_)) => {
                self.for_all_pairs(from, to, Self::is_assignable)
            }
            _ => source == target,
        }
    }

    /// Whether a relation holds for every choice of specific types.
    fn for_all_pairs(
        &mut self,
        from: TypeId,
        to: TypeId,
        holds: fn(&mut Self, TypeId, TypeId) -> bool,
    ) -> bool {
        let (sources, targets) = (self.specific_types(from), self.specific_types(to));
        let mut pairs = sources.iter().flat_map(|&from| targets.iter().map(move |&to| (from, to)));
        pairs.all(|pair| pair != (from, to) && holds(self, pair.0, pair.1))
    }

    /// Whether a typed value of type `from` that is not constant may be converted to `to`.
    pub fn is_convertible(&mut self, from: TypeId, to: TypeId) -> bool {
        if self.is_assignable(from, to) {
            return true;
        } else if self.is_param(from) || self.is_param(to) {
            return self.for_all_pairs(from, to, Self::is_convertible);
        }
        let is_text = |program: &mut Self, elem| {
            matches!(program.basic(elem), Some(Basic::Uint8 | Basic::Int32))
        };
        match (self.shape(from), self.shape(to)) {
            _ if self.are_alike(from, to) => true,
            (Type::Pointer(a), Type::Pointer(b)) => {
                !self.has_name(from) && !self.has_name(to) && self.are_alike(a, b)
            }
            (Type::Basic(Basic::UnsafePointer), other)
            | (other, Type::Basic(Basic::UnsafePointer)) => {
                matches!(other, Type::Pointer(_) | Type::Basic(Basic::Uintptr))
            }
            (Type::Basic(a), Type::Basic(b)) => {
                let both = |class| a.is(class) && b.is(class);
                both(Class::REAL)
                    || both(Class::COMPLEX)
                    || a.is(Class::INTEGER) && b == Basic::String
            }
            (Type::Basic(Basic::String), Type::Slice(elem)) => is_text(self, elem),
            (Type::Slice(elem), Type::Basic(Basic::String)) => is_text(self, elem),
            (Type::Slice(a), Type::Array { elem, .. }) => a == elem,
            (Type::Slice(a), Type::Pointer(base)) => {
                matches!(self.shape(base), Type::Array { elem, .. } if elem == a)
            }
            _ => false,
        }
    }

    /// Whether two underlying types are identical but for struct tags.
    fn are_alike(&mut self, a: TypeId, b: TypeId) -> bool {
        let (a, b, done) = (self.underlying(a), self.underlying(b), &mut HashMap::default());
        a == b
            || std::mem::discriminant(&self[a]) == std::mem::discriminant(&self[b])
                && self.without_tags(a, done) == self.without_tags(b, done)
    }

    fn without_tags(&mut self, ty: TypeId, done: &mut HashMap<TypeId, TypeId>) -> TypeId {
        if self.has_name(ty) || done.contains_key(&ty) {
            return done.get(&ty).copied().unwrap_or(ty);
        }
        let mut bare = self[ty].clone().map_parts(|part| self.without_tags(part, done));
        if let Type::Struct(fields) = &mut bare {
            *fields = fields.iter().map(|field| Field { tag: [].into(), ..*field }).collect();
        }
        let bare = self.intern(bare);
        done.insert(ty, bare);
        bare
    }
}
