//! Checks `base.name`, and follows selectors back to the variable that they lie in.

use super::operand::{Mode, Operand};
use crate::diagnostic::Checked;
use crate::object::{ObjectKind, Package, PackageId, Provenance, Usage};
use crate::program::Program;
use crate::query::{Selection, SelectionKind};
use crate::syntax::{Expr, ExprId};
use crate::types::{LookupError, Member, Signature, Type, TypeId};

impl Program {
    pub(super) fn selector(
        &mut self,
        expr: ExprId,
        base: ExprId,
        name: ExprId,
    ) -> Checked<Operand> {
        if let Expr::Name(qualifier) = self[base].kind
            && let import = self.find(base, qualifier)?
            && let ObjectKind::Package(package) = self[import].kind
        {
            return self.qualified_name(expr, package, name);
        }
        let x = self.operand(base, None)?;
        if x.mode == Mode::Type { self.require_instantiated(&x) } else { self.require_value(&x) }?;
        let lookup = match self.lookup(x.ty, self.qualify(self.name_of(name), self.file().package))
        {
            Ok(lookup) => lookup,
            Err(error) => return self.fail_selector(expr, x.ty, name, error),
        };
        if let Member::Method { func, .. } = lookup.member
            && let Some(method) = self[func].kind.name.and_then(|name| self.object_of(name))
        {
            self.mention(method);
        }
        let (kind, mode, ty) = match (&lookup.member, x.mode) {
            (_, Mode::Type) => {
                let (true, Type::Func(method)) = (lookup.is_in_method_set(), &self[lookup.ty])
                else {
                    let (name, ty) = (self.quote(name), self.show(x.ty));
                    return self.fail(expr, format!("{name} is not in the method set of {ty}"));
                };
                let params = [&[x.ty], &*method.params].concat().into();
                let ty = self.intern(Type::Func(Signature { params, ..method.clone() }));
                (SelectionKind::MethodExpr, Mode::Value, ty)
            }
            (Member::Field, mode) => {
                let has_address = mode == Mode::Variable || lookup.indirect;
                (
                    SelectionKind::Field,
                    if has_address { Mode::Variable } else { Mode::Value },
                    lookup.ty,
                )
            }
            _ if lookup.is_in_method_set() => (SelectionKind::MethodValue, Mode::Value, lookup.ty),
            (_, Mode::Variable) => {
                self.mark_variable(base, |usage| usage.address_taken = true);
                (SelectionKind::MethodValue, Mode::Value, lookup.ty)
            }
            _ => {
                return self.refuse_to(
                    &format!("cannot call pointer method {} on", self.quote(name)),
                    &x,
                    "",
                );
            }
        };
        self.notes.selections.insert(expr, Selection { kind, lookup });
        Ok(Operand::new(expr, mode, ty))
    }

    fn qualified_name(
        &mut self,
        expr: ExprId,
        package: PackageId,
        name: ExprId,
    ) -> Checked<Operand> {
        let (text, is_exported) = (self.quote(name), self.names.is_exported(self.name_of(name)));
        let Package { path, scope, provenance, gap, .. } = &self[package];
        let object = match scope.get(&self.name_of(name)) {
            Some(&object) if is_exported || self.file().is_patch => object,
            Some(_) => {
                return self.fail(name, format!("name {text} not exported by package {path}"));
            }
            None if let Some(gap) = gap => {
                return self.fail(name, format!("undefined: {}: {gap}", self.quote(expr)));
            }
            None if *provenance == Provenance::Gort && is_exported => {
                return self.fail(
                    name,
                    format!("undefined: gort does not have {path}.{text} yet, if Go does"),
                );
            }
            None => return self.fail(name, format!("undefined: {}", self.quote(expr))),
        };
        self.notes.expr_mut(expr).object = Some(object);
        self.notes.expr_mut(name).object = Some(object);
        self.use_object(expr, object)
    }

    fn fail_selector<T>(
        &mut self,
        expr: ExprId,
        ty: TypeId,
        name: ExprId,
        error: LookupError,
    ) -> Checked<T> {
        let base = if let Type::Pointer(base) = self[ty] { base } else { ty };
        let (selector, text, shown) = (self.quote(expr), self.quote(name), self.show(ty));
        let is_from_gort = matches!(self[base], Type::Named { decl, .. }
            if self[self[decl].object].package.is_some_and(|package| self[package].provenance == Provenance::Gort));
        let why = match self.shape(base) {
            _ if error == LookupError::Ambiguous => {
                return self.fail(name, format!("ambiguous selector {selector}"));
            }
            Type::Basic(basic) if basic.id() == TypeId::INVALID => basic.name().into(),
            Type::Interface(_) | Type::Param(_) if base != ty => {
                format!("type {shown} is a pointer to an interface or type parameter")
            }
            _ if is_from_gort && self.names.is_exported(self.name_of(name)) => {
                format!("gort does not have {text} on {shown} yet, if Go does")
            }
            _ => format!("type {shown} has no field or method {text} that is visible here"),
        };
        self.fail(name, format!("{selector} undefined ({why})"))
    }

    /// Changes the usage of the variable that `expr` is, or is a part of.
    pub(super) fn mark_variable(&mut self, mut expr: ExprId, mark: fn(&mut Usage)) {
        loop {
            if let Some(object) = self.object_of(expr) {
                return mark(&mut self.objects[object].usage);
            }
            let kind = self[expr].kind;
            expr = match kind {
                Expr::Paren(inner) => inner,
                Expr::Selector { base, .. }
                    if self.selection(expr).is_some_and(|s| !s.lookup.indirect) =>
                {
                    base
                }
                Expr::Index { base, .. } if self.may_be_array(self.type_of(base)) => base,
                _ => return,
            };
        }
    }

    fn may_be_array(&mut self, ty: TypeId) -> bool {
        !self.all_shapes(ty, |_, shape| !matches!(shape, Type::Array { .. }))
    }
}
