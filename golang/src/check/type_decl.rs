//! Declarations of types and of type parameters.

use crate::arena::Id;
use crate::object::{ObjectId, ObjectKind, Progress};
use crate::program::Program;
use crate::syntax::{Decl, DeclId, Fields};
use crate::types::{NamedDecl, Type, TypeId, TypeParam};

impl Program {
    /// Gives a type its identity, which is all that a mention of it needs.
    pub(super) fn declare_type(&mut self, object: ObjectId, params: Fields) {
        self.declare_type_params(object, params);
        if self[object].kind == ObjectKind::Type {
            self.new_named(object);
        }
    }

    pub(super) fn new_named(&mut self, object: ObjectId) -> Id<NamedDecl> {
        let context = &self.checker.context;
        let params: crate::types::Types =
            [&*context.type_params, &self[object].type_params].concat().into();
        let local_number =
            self[object].package.filter(|_| context.frame.is_some()).map(|package| {
                *self
                    .checker
                    .local_types
                    .entry(package)
                    .and_modify(|count| *count += 1)
                    .or_insert(1)
            });
        let decl = self.types.named.push(NamedDecl {
            object,
            params: params.clone(),
            outer_params: context.type_params.len(),
            local_number,
            methods: Vec::new(),
            underlying: None,
            containment: Progress::Waiting,
            contained_params: None,
        });
        self.objects[object].ty = self.intern(Type::Named { decl, args: params });
        decl
    }

    pub(super) fn declare_type_params(&mut self, owner: ObjectId, params: Fields) {
        let mut types = Vec::new();
        for param in params {
            let Some(name) = self[param].kind.name else { continue };
            let param = TypeParam { name: self.name_of(name), owner, constraint: None };
            let param = self.types.params.push(param);
            let ty = self.intern(Type::Param(param));
            self.define(name, ObjectKind::Type, ty);
            types.push(ty);
        }
        if let Some(first) = params.get(0) {
            self.require_version(first, 18, "type parameter");
            self.objects[owner].type_params = types.into();
        }
    }

    pub(super) fn bind_type_params(&mut self, params: Fields) {
        for param in params {
            if let Some(object) = self[param].kind.name.and_then(|name| self.object_of(name)) {
                self.bind(object);
            }
        }
    }

    pub(super) fn define_constraints(&mut self, owner: ObjectId, params: Fields) {
        for (param, &ty) in params.iter().zip(&*self[owner].type_params.clone()) {
            let constraint = self.constraint_expr(self[param].kind.ty).unwrap_or(TypeId::INVALID);
            if let Type::Param(id) = self[ty] {
                self.types.params[id].constraint = Some(constraint);
            }
        }
    }

    pub(crate) fn resolve_constraints(&mut self, owner: ObjectId) {
        if self[owner].progress == Progress::Waiting {
            self.resolve_declaration(owner);
        }
    }

    /// Checks the right side of a type declaration and then its constraints, which may mention it.
    pub(super) fn define_type(&mut self, object: ObjectId, decl: DeclId) {
        let Decl::Type { params, alias, ty: right, .. } = self[decl].kind else { return };
        self.bind_type_params(params);
        let mut ty = self.type_expr(right).unwrap_or(TypeId::INVALID);
        if self.is_param(ty) && (!alias || self[object].type_params.contains(&ty)) {
            self.report(right, "cannot use a type parameter as RHS in type declaration");
            ty = TypeId::INVALID;
        }
        if alias {
            match params.is_empty() {
                true => self.require_version(object, 9, "type alias"),
                false => self.require_version(object, 23, "generic type alias"),
            }
            self.objects[object].ty = ty;
        } else if let Type::Named { decl, .. } = self[self[object].ty] {
            self.types.named[decl].underlying = Some(self.underlying(ty));
        }
        self.define_constraints(object, params);
    }

    /// The underlying type of a declaration, in terms of its own type parameters.
    pub(crate) fn declared_underlying(&mut self, decl: Id<NamedDecl>) -> TypeId {
        if self[decl].underlying.is_none() {
            self.resolve_declaration(self[decl].object);
        }
        self[decl].underlying.unwrap_or(TypeId::INVALID)
    }
}
