//! Finds fields and methods, breadth first through embedded fields.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{MemberName, Type, TypeId, Types};
use crate::name::Name;
use crate::program::Program;
use crate::syntax::FuncId;

/// A field or method of some type, and the way to it.
#[derive(Clone, Debug)]
pub struct Lookup {
    /// Its name.
    pub name: MemberName,
    /// The fields to select, in order. For a field, the last step is that field. For a method, they
    /// lead to its receiver or to a pointer to its receiver.
    pub path: Vec<Step>,
    /// What was found.
    pub member: Member,
    /// The field's type, or the method's without its receiver.
    pub ty: TypeId,
    /// Whether a pointer leads to the struct of the field, or to the receiver of the method.
    pub indirect: bool,
}

/// The selection of one field.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Step {
    /// Whether the value so far is a pointer to the struct, and not the struct itself.
    pub through_pointer: bool,
    /// The struct's type.
    pub owner: TypeId,
    /// The field's index in it.
    pub index: usize,
    /// The field's type.
    pub ty: TypeId,
}

/// What a [`Lookup`] found.
#[derive(Clone, Debug)]
pub enum Member {
    /// A field.
    Field,
    /// A declared method.
    Method {
        /// Its declaration.
        func: FuncId,
        /// The defined type that has it, without a pointer.
        receiver: TypeId,
        /// That type's arguments, for the method's [`type_params`](crate::Function::type_params).
        type_args: Types,
        /// Whether the method takes a pointer to that type.
        pointer_receiver: bool,
    },
    /// A method of an interface, or of a type parameter's constraint.
    InterfaceMethod {
        /// The interface or type parameter.
        interface: TypeId,
        /// The method's index in [`Interface::methods`](super::Interface::methods).
        index: usize,
    },
}

/// Why a look-up failed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum LookupError {
    /// Nothing has the name.
    Missing,
    /// Several things at the least depth have it.
    Ambiguous,
}

impl Lookup {
    /// Whether this is a field.
    pub fn is_field(&self) -> bool {
        matches!(self.member, Member::Field)
    }

    /// Whether this is a method that can be called without taking the operand's address.
    pub fn is_in_method_set(&self) -> bool {
        match self.member {
            Member::Field => false,
            Member::Method { pointer_receiver, .. } => self.indirect || !pointer_receiver,
            Member::InterfaceMethod { .. } => true,
        }
    }
}

/// A type whose fields and methods are promoted.
struct Embedded {
    ty: TypeId,
    path: Vec<Step>,
    is_pointer: bool,
    is_ambiguous: bool,
}

impl Embedded {
    fn path_to(&self, index: usize, ty: TypeId) -> Vec<Step> {
        let step = Step { through_pointer: self.is_pointer, owner: self.ty, index, ty };
        [&self.path[..], &[step]].concat()
    }
}

impl Program {
    /// The field or method that `x.name` selects when `x` has type `ty`.
    pub fn lookup(&mut self, ty: TypeId, name: MemberName) -> Result<Arc<Lookup>, LookupError> {
        if let Some(known) = self.types.lookups.get(&(ty, name)) {
            return known.clone();
        }
        let mut result = Err(LookupError::Missing);
        self.walk_embedded(ty, |program, level| {
            for embedded in level {
                if let Some(found) = program.own_member(embedded, name) {
                    let is_alone =
                        matches!(result, Err(LookupError::Missing)) && !embedded.is_ambiguous;
                    result =
                        if is_alone { Ok(Arc::new(found)) } else { Err(LookupError::Ambiguous) };
                }
            }
            matches!(result, Err(LookupError::Missing))
        });
        // A defined pointer type has the fields of its base, but not the methods.
        if result.as_ref().is_ok_and(|found| !found.is_field())
            && self.has_name(ty)
            && matches!(self.shape(ty), Type::Pointer(_))
        {
            result = Err(LookupError::Missing);
        }
        self.types.lookups.insert((ty, name), result.clone());
        result
    }

    /// The method set of a type: exported methods first, and then by name and package.
    pub fn method_set(&mut self, ty: TypeId) -> Vec<Arc<Lookup>> {
        let mut names = Vec::new();
        self.walk_embedded(ty, |program, level| {
            for embedded in level {
                if let Type::Named { decl, .. } = program[embedded.ty] {
                    names.extend(program[decl].methods.iter().filter_map(|&method| {
                        Some(program.qualify(program[method].name, program[method].package?))
                    }));
                }
                names.extend(program.type_set(embedded.ty).methods.iter().map(|&(name, _)| name));
            }
            true
        });
        names.sort_by_key(|&name| self.method_order(name));
        names.dedup();
        let found = names.into_iter().filter_map(|name| self.lookup(ty, name).ok());
        found.filter(|found| found.is_in_method_set()).collect()
    }

    pub(crate) fn method_order(&self, name: MemberName) -> (bool, &str, Option<&str>) {
        (name.package.is_some(), self.text(name.name), name.package.map(|id| &*self[id].path))
    }

    /// Shows `visit` each depth of embedding in turn, for as long as it returns true.
    fn walk_embedded(&mut self, ty: TypeId, mut visit: impl FnMut(&mut Self, &[Embedded]) -> bool) {
        let (ty, is_pointer) = match self.shape(ty) {
            Type::Pointer(base) if self.is_param(base) || self.interface(base).is_some() => return,
            Type::Pointer(base) => (base, true),
            _ => (ty, false),
        };
        let mut level = vec![Embedded { ty, path: Vec::new(), is_pointer, is_ambiguous: false }];
        // All instances of a declaration have the same names, so a deeper one adds nothing.
        let mut seen = HashSet::default();
        while !level.is_empty() && visit(self, &level) {
            let decl_of =
                |ty| if let Type::Named { decl, .. } = self[ty] { Some(decl) } else { None };
            seen.extend(level.iter().filter_map(|embedded| decl_of(embedded.ty)));
            let (mut next, mut places) = (Vec::<Embedded>::new(), HashMap::default());
            for outer in &level {
                let Type::Struct(fields) = self.shape(outer.ty) else { continue };
                for (index, field) in fields.iter().enumerate().filter(|(_, field)| field.embedded)
                {
                    let (ty, is_pointer) = match self[field.ty] {
                        Type::Pointer(base) => (base, true),
                        _ => (field.ty, false),
                    };
                    if matches!(self[ty], Type::Named { decl, .. } if seen.contains(&decl)) {
                        continue;
                    }
                    let place = *places.entry(ty).or_insert(next.len());
                    if let Some(earlier) = next.get_mut(place) {
                        earlier.is_ambiguous = true;
                    } else {
                        let path = outer.path_to(index, field.ty);
                        next.push(Embedded {
                            ty,
                            path,
                            is_pointer,
                            is_ambiguous: outer.is_ambiguous,
                        });
                    }
                }
            }
            level = next;
        }
    }

    fn own_member(&mut self, owner: &Embedded, name: MemberName) -> Option<Lookup> {
        let indirect = owner.is_pointer || owner.path.iter().any(|step| step.through_pointer);
        let found = |path, member, ty| Some(Lookup { name, path, member, ty, indirect });
        if let Type::Named { decl, args } = self[owner.ty].clone()
            && let Some(&method) = self.types.methods.get(&(decl, name))
        {
            let (declared, params) = (self.resolve(method.object), self[decl].params.clone());
            let ty = self.substitute(declared, &params, &args);
            let member = Member::Method {
                func: method.func,
                receiver: owner.ty,
                type_args: args,
                pointer_receiver: method.pointer_receiver,
            };
            return found(owner.path.clone(), member, ty);
        }
        match self.shape(owner.ty) {
            Type::Struct(fields) if name.name != Name::BLANK => {
                let index = fields.iter().position(|field| field.name == name)?;
                found(owner.path_to(index, fields[index].ty), Member::Field, fields[index].ty)
            }
            Type::Interface(_) | Type::Param(_) => {
                let set = self.type_set(owner.ty);
                let index = set.methods.iter().position(|method| method.0 == name)?;
                let member = Member::InterfaceMethod { interface: owner.ty, index };
                found(owner.path.clone(), member, set.methods[index].1)
            }
            _ => None,
        }
    }
}
