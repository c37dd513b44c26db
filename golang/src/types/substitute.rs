//! Walks over the parts of a type, and replaces them.

use foldhash::{HashMap, HashSet};

use super::{Field, Interface, Signature, Term, Type, TypeId, Types};
use crate::program::Program;

impl Type {
    /// Visits the types that this one is written with.
    pub(crate) fn for_each_part(&self, mut visit: impl FnMut(TypeId)) {
        match self {
            Type::Basic(_) | Type::Param(_) | Type::Unknown(_) => {}
            Type::Pointer(elem) | Type::Slice(elem) => visit(*elem),
            Type::Array { elem, .. } | Type::Chan { elem, .. } => visit(*elem),
            Type::Map { key, value } => [*key, *value].into_iter().for_each(visit),
            Type::Func(func) => func.params.iter().chain(&*func.results).copied().for_each(visit),
            Type::Struct(fields) => fields.iter().for_each(|field| visit(field.ty)),
            Type::Interface(interface) => {
                interface.methods.iter().for_each(|&(_, ty)| visit(ty));
                interface.terms.iter().flatten().for_each(|term| visit(term.ty));
            }
            Type::Tuple(types) | Type::Named { args: types, .. } => {
                types.iter().copied().for_each(visit)
            }
        }
    }

    /// The same kind of type with other parts, which are met in the order of `for_each_part`.
    pub(crate) fn map_parts(&self, mut map: impl FnMut(TypeId) -> TypeId) -> Type {
        let mut all = |types: &Types| types.iter().map(|&ty| map(ty)).collect();
        match *self {
            Type::Basic(_) | Type::Param(_) | Type::Unknown(_) => self.clone(),
            Type::Tuple(ref types) => Type::Tuple(all(types)),
            Type::Named { decl, ref args } => Type::Named { decl, args: all(args) },
            Type::Func(Signature { ref params, ref results, variadic }) => {
                Type::Func(Signature { params: all(params), results: all(results), variadic })
            }
            Type::Pointer(elem) => Type::Pointer(map(elem)),
            Type::Slice(elem) => Type::Slice(map(elem)),
            Type::Array { len, elem } => Type::Array { len, elem: map(elem) },
            Type::Chan { dir, elem } => Type::Chan { dir, elem: map(elem) },
            Type::Map { key, value } => Type::Map { key: map(key), value: map(value) },
            Type::Struct(ref fields) => Type::Struct(
                fields.iter().map(|field| Field { ty: map(field.ty), ..field.clone() }).collect(),
            ),
            Type::Interface(ref interface) => {
                let methods = interface.methods.iter().map(|&(name, ty)| (name, map(ty))).collect();
                let mut terms = interface.terms.clone();
                if let Some(terms) = &mut terms {
                    terms.iter_mut().for_each(|term| *term = Term { ty: map(term.ty), ..*term });
                    terms.sort();
                }
                Type::Interface(Interface { methods, terms, ..**interface }.into())
            }
        }
    }
}

impl Program {
    /// Replaces each of `params` in `ty` by the type at the same place in `args`.
    pub fn substitute(&mut self, ty: TypeId, params: &[TypeId], args: &[TypeId]) -> TypeId {
        if !self.is_generic(ty) || params == args {
            return ty;
        }
        self.rewrite(ty, &mut HashMap::default(), &|program, part| {
            let replacement = params.iter().position(|&param| param == part).map(|at| args[at]);
            replacement.or((!program.is_generic(part)).then_some(part))
        })
    }

    /// Rebuilds a type, down to the parts for which `replace` has an answer.
    fn rewrite(
        &mut self,
        ty: TypeId,
        done: &mut HashMap<TypeId, TypeId>,
        replace: &impl Fn(&Program, TypeId) -> Option<TypeId>,
    ) -> TypeId {
        if let Some(result) = replace(self, ty).or_else(|| done.get(&ty).copied()) {
            return result;
        }
        let rebuilt = self[ty].clone().map_parts(|part| self.rewrite(part, done, replace));
        let result = self.intern(rebuilt);
        done.insert(ty, result);
        result
    }

    /// The type parameters and unknowns that a type mentions.
    pub(crate) fn mentioned_params(&self, ty: TypeId) -> Vec<TypeId> {
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![ty], HashSet::default());
        while let Some(ty) = pending.pop() {
            match &self[ty] {
                _ if !self.is_generic(ty) || !seen.insert(ty) => {}
                Type::Param(_) | Type::Unknown(_) => found.push(ty),
                other => other.for_each_part(|part| pending.push(part)),
            }
        }
        found
    }
}
