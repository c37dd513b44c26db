//! Checks the signatures and bodies of functions, methods and function literals.

use super::scope::Frame;
use crate::diagnostic::Checked;
use crate::name::Name;
use crate::object::{Function, ObjectId, ObjectKind, PackageId};
use crate::program::Program;
use crate::syntax::{Body, Expr, ExprId, FieldDecl, Fields, Func, FuncId, Parser, Stmt, StmtId};
use crate::types::{Basic, Type, TypeId};

impl Program {
    pub(super) fn declared_signature(&mut self, object: ObjectId, func: FuncId) -> Checked<TypeId> {
        let Func { receiver, type_params, signature, .. } = self[func].kind;
        if let Some(receiver) = receiver {
            self.notes.expr_mut(receiver.ty).ty = self.receiver_type(object, receiver.ty)?;
        }
        self.declare_type_params(object, type_params);
        self.bind_type_params(type_params);
        self.define_constraints(object, type_params);
        let ty = self.type_expr(signature)?;
        let is_plain =
            matches!(&self[ty], Type::Func(f) if f.params.is_empty() && f.results.is_empty());
        if receiver.is_none()
            && self.is_entry_point(object)
            && !(is_plain && type_params.is_empty())
        {
            let name = self.text(self[object].name);
            self.report(
                object,
                format!("func {name} must have no parameters of any kind and no results"),
            );
        }
        Ok(ty)
    }

    /// Checks a receiver's type, and binds its names for the type parameters of that type.
    fn receiver_type(&mut self, method: ObjectId, syntax: ExprId) -> Checked<TypeId> {
        let receiver = self.split_receiver(syntax);
        let ty = if receiver.params.is_empty() {
            self.type_expr(syntax)?
        } else {
            let x = self.operand(receiver.base, None)?;
            let generic = x.generic.as_ref().map(|generic| &self[generic.object]);
            let params = generic
                .filter(|object| object.kind == ObjectKind::Type)
                .map(|o| o.type_params.clone());
            let Some(params) = params.filter(|params| params.len() == receiver.params.len()) else {
                return self.refuse(
                    &x,
                    &format!(
                        "is not a defined type with {} type parameters",
                        receiver.params.len()
                    ),
                );
            };
            for (name, &param) in receiver.params.iter().zip(&*params) {
                if !matches!(self[name].kind, Expr::Name(_)) {
                    return self.fail(name, "receiver type parameter must be an identifier");
                }
                let object = self.define(name, ObjectKind::Type, param);
                self.bind(object);
            }
            self.objects[method].type_params = params;
            if receiver.is_pointer { self.intern(Type::Pointer(x.ty)) } else { x.ty }
        };
        self.later(move |program| program.check_receiver(method, syntax, ty));
        Ok(ty)
    }

    fn check_receiver(&mut self, method: ObjectId, at: ExprId, ty: TypeId) {
        let base = if let Type::Pointer(base) = self[ty] { base } else { ty };
        let is_own = matches!(&self[base], Type::Named { decl, args }
            if self[self[*decl].object].package == self[method].package && *args == self[method].type_params);
        let name = self[method].name;
        match self.shape(base) {
            _ if !is_own => {
                self.report(at, format!("cannot define new methods on type {}", self.show(base)))
            }
            Type::Pointer(_) | Type::Interface(_) | Type::Basic(Basic::UnsafePointer) => {
                self.report(
                    at,
                    format!(
                        "invalid receiver type {} (pointer or interface type)",
                        self.show(base)
                    ),
                );
            }
            Type::Struct(fields)
                if name != Name::BLANK && fields.iter().any(|f| f.name.name == name) =>
            {
                self.report(
                    method,
                    format!("field and method with the same name {}", self.text(name)),
                );
            }
            _ => {}
        }
    }

    /// Only the library may leave a function to the compiler.
    pub(super) fn report_missing_bodies(&mut self, package: PackageId) {
        for object in self[package].objects.clone() {
            if let ObjectKind::Func(func) = self[object].kind
                && matches!(self[func].kind.body, Body::Missing)
                && !self[package].is_library
            {
                self.report(object, "missing function body");
            }
        }
    }

    pub(super) fn check_declared_body(&mut self, object: ObjectId, func: FuncId) {
        let (ty, Some(origin)) = (self.resolve(object), self[object].origin) else { return };
        if ty == TypeId::INVALID || self.notes.functions.contains_key(&func) {
            return;
        }
        if let Body::Skipped(span) = self[func].kind.body {
            let source = self.sources.containing(span);
            match Parser::new(source, span.start, &mut self.tree, &mut self.names).skipped_body() {
                Ok(block) => self.tree.funcs[func].kind.body = Body::Parsed(block),
                Err(error) => return self.report(error.span, error.message),
            }
        }
        self.in_file(origin.file, |program| {
            program.checker.context.owner = Some(object);
            program.checker.context.type_params = program[object].type_params.clone();
            let Func { receiver, type_params, .. } = program[func].kind;
            program.bind_type_params(type_params);
            for name in receiver
                .into_iter()
                .flat_map(|it| program.split_receiver(it.ty).params)
                .collect::<Vec<_>>()
            {
                program.object_of(name).into_iter().for_each(|param| program.bind(param));
            }
            let function = program.function_body(func, Some(object), ty);
            program.notes.functions.insert(func, function.into());
        });
    }

    pub(super) fn func_literal(&mut self, func: FuncId) -> Checked<TypeId> {
        let ty = self.type_expr(self[func].kind.signature)?;
        let (has_effects, mut function) = (self.checker.context.has_effects, None);
        let captures = self.in_closure(true, |program| {
            function = Some(program.in_scope(|program| program.function_body(func, None, ty)));
        });
        self.checker.context.has_effects = has_effects;
        self.notes.functions.extend(function.map(|it| (func, Function { captures, ..it }.into())));
        Ok(ty)
    }

    /// Declares the parameters in the current scope, and checks the body in that same scope.
    fn function_body(&mut self, func: FuncId, object: Option<ObjectId>, ty: TypeId) -> Function {
        let Func { receiver, signature, body, .. } = self[func].kind;
        let (Expr::FuncType { params, results }, Type::Func(types)) =
            (self[signature].kind, self[ty].clone())
        else {
            unreachable!("the parser gives every function a function type");
        };
        let errors_before = self.errors.len();
        let has_named_results = results.get(0).is_some_and(|first| self[first].kind.name.is_some());
        let receiver = receiver.map(|it| self.declare_param(func, it, self.type_of(it.ty)));
        let params = self.declare_params(func, params, &types.params);
        let results = self.declare_params(func, results, &types.results);
        let frame = Frame { func, results: results.clone(), has_named_results, locals: Vec::new() };
        let outer = self.checker.context.frame.replace(frame);
        let body = if let Body::Parsed(block) = body { Some(block) } else { None };
        if let Some(block) = body {
            self.check_block_of_function(block, errors_before);
        }
        let parent = outer.as_ref().map(|frame| frame.func);
        self.checker.context.frame = outer;
        Function {
            object,
            parent,
            package: self.file().package,
            version: self.file().version,
            type_params: self.checker.context.type_params.clone(),
            signature: ty,
            receiver,
            params,
            results,
            captures: Vec::new(),
            body,
        }
    }

    fn check_block_of_function(&mut self, block: StmtId, errors_before: usize) {
        let Stmt::Block(stmts) = self[block].kind else { return };
        self.stmts(stmts);
        // An error can hide the use of a variable, or a call of panic.
        let is_sound = self.errors.len() == errors_before && !self.checker.context.is_tainted;
        self.resolve_branches(stmts);
        if is_sound && !self.frame().results.is_empty() && !self.is_terminating(block) {
            self.report(self[block].span.last(), "missing return");
        }
        for local in std::mem::take(&mut self.frame().locals) {
            if is_sound && !self[local].is_used && self[local].name != Name::BLANK {
                self.report(
                    local,
                    format!("declared and not used: {}", self.text(self[local].name)),
                );
            }
        }
    }

    fn declare_params(&mut self, func: FuncId, fields: Fields, types: &[TypeId]) -> Vec<ObjectId> {
        fields
            .iter()
            .zip(types)
            .map(|(field, &ty)| self.declare_param(func, self[field].kind, ty))
            .collect()
    }

    fn declare_param(&mut self, func: FuncId, field: FieldDecl, ty: TypeId) -> ObjectId {
        let (kind, span) = (ObjectKind::Local(func), self[field.ty].span);
        let object = match field.name {
            Some(name) => self.define(name, kind, ty),
            None => self.new_object(Name::BLANK, span, kind, ty),
        };
        self.bind(object);
        object
    }
}
