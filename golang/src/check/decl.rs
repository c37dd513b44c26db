//! Resolves declarations on demand, and checks those of constants and variables.

use super::operand::{Mode, Operand};
use crate::arena::List;
use crate::diagnostic::Checked;
use crate::object::{ObjectId, ObjectKind, Origin, Progress};
use crate::program::Program;
use crate::syntax::{Decl, DeclId, ExprId, Exprs};
use crate::types::{Class, TypeId};

impl Program {
    /// The type of an object, after resolving as much of its declaration as that needs.
    pub(crate) fn resolve(&mut self, object: ObjectId) -> TypeId {
        if self[object].progress != Progress::Done && self[object].kind != ObjectKind::Type {
            self.resolve_declaration(object);
        }
        self[object].ty
    }

    /// Resolves a declaration, but for a function's body and a typed variable's initialiser.
    pub(super) fn resolve_declaration(&mut self, object: ObjectId) {
        match (self[object].progress, self[object].origin) {
            (Progress::Waiting, Some(origin)) => {
                self.objects[object].progress = Progress::Started;
                _ = self.deeper(object, |program| {
                    program.in_file(origin.file, |program| program.resolve_at(object, origin))
                });
                self.objects[object].progress = Progress::Done;
            }
            (Progress::Started, _) => self.report_cycle(object),
            _ => {}
        }
    }

    pub(super) fn report_cycle(&mut self, object: ObjectId) {
        let what = match self[object].kind {
            ObjectKind::Type | ObjectKind::Alias => "invalid recursive type",
            ObjectKind::Func(_) => "invalid cycle in declaration",
            _ => "initialization cycle",
        };
        self.report(object, format!("{what}: {} refers to itself", self.text(self[object].name)));
    }

    fn resolve_at(&mut self, object: ObjectId, origin: Origin) -> Checked<()> {
        match self[origin.decl].kind {
            Decl::Const { .. } => self.define_const(object, origin.decl, origin.index)?,
            Decl::Var { ty: Some(ty), .. } => self.objects[object].ty = self.value_type(ty)?,
            Decl::Var { .. } => self.check_initializer(object),
            Decl::Type { .. } => self.define_type(object, origin.decl),
            Decl::Func(func) => self.objects[object].ty = self.declared_signature(object, func)?,
            Decl::Import { .. } => {}
        }
        Ok(())
    }

    fn define_const(&mut self, object: ObjectId, decl: DeclId, index: usize) -> Checked<()> {
        let Decl::Const { names, ty, values, iota } = self[decl].kind else { return Ok(()) };
        let Some(value) = values.get(index) else {
            return self.fail(object, "missing init expr for const declaration");
        };
        let (errors_before, outer) = (self.errors.len(), self.checker.context.iota.replace(iota));
        if let Some(extra) = values.get(names.len()) {
            self.report(extra, "extra init expr");
        }
        let result = self.const_value(ty, value);
        self.checker.context.iota = outer;
        // An error in a repeated expression belongs to the constant that repeats it.
        let (name, written) = (self[object].span, self[value].span);
        for (span, _) in
            self.errors[errors_before..].iter_mut().filter(|_| written.start < name.start)
        {
            if (written.start..name.start).contains(&span.start) {
                *span = name;
            }
        }
        let Operand { ty, value, .. } = result?;
        (self.objects[object].ty, self.objects[object].value) = (ty, value);
        Ok(())
    }

    fn const_value(&mut self, ty: Option<ExprId>, value: ExprId) -> Checked<Operand> {
        let declared = ty.map(|ty| self.type_expr(ty)).transpose()?;
        if let (Some(at), Some(ty)) = (ty, declared)
            && !self.basic(ty).is_some_and(|basic| basic.is(Class::CONSTANT))
        {
            return self.fail(at, format!("invalid constant type {}", self.show(ty)));
        }
        let mut x = self.value(value)?;
        if x.mode != Mode::Constant {
            return self.refuse(&x, "is not constant");
        }
        if let Some(ty) = declared {
            self.assign(&mut x, ty, "constant declaration")?;
        }
        Ok(x)
    }

    /// The variables that share a package-level variable's initialiser, and that initialiser.
    pub(super) fn initializer_of(&self, variable: ObjectId) -> Option<(Exprs, Exprs)> {
        let Origin { decl, index, .. } = self[variable].origin?;
        match self[decl].kind {
            Decl::Var { names, values, .. } if names.len() == values.len() => {
                Some((List::single(names.at(index)), List::single(values.at(index))))
            }
            Decl::Var { names, values, .. } if !values.is_empty() => Some((names, values)),
            _ => None,
        }
    }

    pub(super) fn check_initializer(&mut self, variable: ObjectId) {
        if let Some(Origin { decl, .. }) = self[variable].origin
            && let Some(files) = self.embeddings.remove(&decl)
        {
            return self.initialize_embedded(variable, decl, files);
        }
        let (Some(origin), Some((names, values))) =
            (self[variable].origin, self.initializer_of(variable))
        else {
            return;
        };
        let variables: Vec<_> = names.iter().filter_map(|name| self.object_of(name)).collect();
        let is_typed = matches!(self[origin.decl].kind, Decl::Var { ty: Some(_), .. });
        if !is_typed && self[variable].progress == Progress::Waiting {
            return self.resolve_declaration(variable);
        } else if !self.checker.initialized.insert(variables[0]) {
            return;
        }
        let mut declared = None;
        for &variable in &variables {
            match is_typed {
                true => declared = Some(self.resolve(variable)),
                false => self.objects[variable].progress = Progress::Started,
            }
        }
        let types = self.in_file(origin.file, |program| {
            program.checker.context.owner = Some(variables[0]);
            program.initial_types(names, declared, values)
        });
        for (variable, ty) in variables.into_iter().zip(types) {
            (self.objects[variable].ty, self.objects[variable].progress) = (ty, Progress::Done);
        }
    }

    /// Checks the values of new variables, and returns the variables' types.
    fn initial_types(
        &mut self,
        names: Exprs,
        declared: Option<TypeId>,
        values: Exprs,
    ) -> Vec<TypeId> {
        let mut types = vec![declared.unwrap_or(TypeId::INVALID); names.len()];
        if !values.is_empty() {
            for (ty, x) in types.iter_mut().zip(self.values_for(names, values)) {
                *ty = self.initialize(x, declared, "variable declaration");
            }
        }
        types
    }

    /// Checks a value for a variable that may take its type from it, and returns that type.
    pub(super) fn initialize(
        &mut self,
        x: Checked<Operand>,
        declared: Option<TypeId>,
        context: &str,
    ) -> TypeId {
        match (x, declared) {
            (Ok(mut x), Some(ty)) => _ = self.assign(&mut x, ty, context),
            (Ok(mut x), None) => return self.settle(&mut x, context).unwrap_or(TypeId::INVALID),
            (Err(_), _) => {}
        }
        declared.unwrap_or(TypeId::INVALID)
    }

    pub(super) fn local_decl(&mut self, decl: DeclId) {
        match self[decl].kind {
            Decl::Const { names, .. } => {
                let define = |name| self.define(name, ObjectKind::Const, TypeId::INVALID);
                let objects: Vec<_> = names.iter().map(define).collect();
                for (index, &object) in objects.iter().enumerate() {
                    _ = self.define_const(object, decl, index);
                }
                objects.into_iter().for_each(|object| self.bind(object));
            }
            Decl::Var { names, ty, values, directives } => {
                if self.directives(directives, "embed").next().is_some() {
                    self.report(decl, "go:embed cannot apply to var inside func");
                }
                let declared = ty.map(|ty| self.value_type(ty).unwrap_or(TypeId::INVALID));
                for (name, ty) in names.iter().zip(self.initial_types(names, declared, values)) {
                    self.declare_local(name, ty);
                }
            }
            Decl::Type { name, params, alias, .. } => {
                let kind = if alias { ObjectKind::Alias } else { ObjectKind::Type };
                let object = self.define(name, kind, TypeId::INVALID);
                self.declare_type(object, params);
                self.bind(object);
                self.objects[object].progress = Progress::Started;
                self.in_scope(|program| program.define_type(object, decl));
                self.objects[object].progress = Progress::Done;
                self.is_finite(self[object].ty);
            }
            Decl::Import { .. } | Decl::Func(_) => {}
        }
    }
}
