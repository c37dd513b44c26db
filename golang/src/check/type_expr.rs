//! Turns the syntax of types into types.

use foldhash::HashSet;

use super::operand::Mode;
use crate::arena::Id;
use crate::diagnostic::{Checked, Reported};
use crate::name::Name;
use crate::program::Program;
use crate::syntax::{Expr, ExprId, FieldDecl, Fields, Node, literal};
use crate::types::{Basic, Class, Field, Signature, Type, TypeId, Types};

impl Program {
    /// Checks an expression that must be a type.
    pub(super) fn type_expr(&mut self, expr: ExprId) -> Checked<TypeId> {
        let x = self.operand(expr, None)?;
        if x.mode != Mode::Type {
            return self.refuse(&x, "is not a type");
        }
        self.require_instantiated(&x)?;
        Ok(x.ty)
    }

    /// Checks a type that values can have, which a constraint is not.
    pub(super) fn value_type(&mut self, expr: ExprId) -> Checked<TypeId> {
        let ty = self.type_expr(expr)?;
        self.refuse_constraint(expr, ty);
        Ok(ty)
    }

    pub(super) fn refuse_constraint(&mut self, at: ExprId, ty: TypeId) {
        if matches!(self[ty], Type::Named { .. } | Type::Interface(_)) {
            self.later(move |program| {
                if program.interface(ty).is_some_and(|set| set.comparable || set.terms.is_some()) {
                    let name = program.show(ty);
                    program.report(at, format!("cannot use type {name} outside a type constraint"));
                }
            });
        }
    }

    /// Checks a type literal other than a pointer.
    pub(super) fn type_literal(&mut self, expr: ExprId) -> Checked<TypeId> {
        let ty = match self[expr].kind {
            Expr::ArrayType { len: Some(len), elem } => {
                let (len, elem) = (self.array_length(len), self.value_type(elem)?);
                Type::Array { len: len?, elem }
            }
            Expr::SliceType(elem) => Type::Slice(self.value_type(elem)?),
            Expr::ChanType { dir, elem } => Type::Chan { dir, elem: self.value_type(elem)? },
            Expr::MapType { key: at, value } => {
                let (key, value) = (self.value_type(at)?, self.value_type(value)?);
                self.later(move |program| {
                    if !program.is_comparable(key) {
                        program.report(at, format!("invalid map key type {}", program.show(key)));
                    }
                });
                Type::Map { key, value }
            }
            Expr::FuncType { params, results } => self.func_type(params, results),
            Expr::StructType(fields) => self.struct_type(fields),
            Expr::InterfaceType(elements) => self.interface_type(elements),
            Expr::ArrayType { .. } => {
                return self.fail(expr, "invalid use of [...] array (outside a composite literal)");
            }
            _ => return self.fail(expr, "can only use ... with the final parameter of a function"),
        };
        Ok(self.intern(ty))
    }

    fn array_length(&mut self, expr: ExprId) -> Checked<u64> {
        let x = self.value(expr)?;
        let Some(value) = &x.value else {
            return self.refuse(&x, "is not constant, so it cannot be an array length");
        };
        let is_integer = x.ty.is_untyped() || self.is(x.ty, Class::INTEGER);
        match value.represent(Basic::Int).and_then(|length| length.to_i128()) {
            Some(length @ 0..) if is_integer => Ok(length as u64),
            _ => self.refuse(&x, "is an invalid array length"),
        }
    }

    /// The type of each field. Those that share their syntax are checked once.
    fn field_types(&mut self, fields: Fields, may_be_variadic: bool) -> Types {
        let mut previous = None;
        let each = |field: Id<Node<FieldDecl>>| {
            let syntax = self[field].kind.ty;
            let ty = match (previous, self[syntax].kind) {
                (Some((same, ty)), _) if same == syntax => Ok(ty),
                (_, Expr::VariadicType(elem))
                    if may_be_variadic && fields.last() == Some(field) =>
                {
                    self.value_type(elem).map(|elem| self.intern(Type::Slice(elem)))
                }
                _ => self.value_type(syntax),
            };
            previous.insert((syntax, ty.unwrap_or(TypeId::INVALID))).1
        };
        fields.iter().map(each).collect()
    }

    fn func_type(&mut self, params: Fields, results: Fields) -> Type {
        let mut seen = HashSet::default();
        for field in params.iter().chain(results) {
            if let Some(name) = self[field].kind.name.filter(|&name| !self.is_blank(name))
                && !seen.insert(self.name_of(name))
            {
                self.report(name, format!("duplicate argument {}", self.quote(name)));
            }
        }
        let last = params.last().map(|last| self[self[last].kind.ty].kind);
        let variadic = matches!(last, Some(Expr::VariadicType(_)));
        let (params, results) = (self.field_types(params, true), self.field_types(results, false));
        let variadic = variadic && params.last() != Some(&TypeId::INVALID);
        Type::Func(Signature { params, results, variadic })
    }

    fn struct_type(&mut self, syntax: Fields) -> Type {
        let (mut fields, mut seen) = (Vec::with_capacity(syntax.len()), HashSet::default());
        for (field, &ty) in syntax.iter().zip(&*self.field_types(syntax, false)) {
            let FieldDecl { name, ty: type_syntax, tag } = self[field].kind;
            let embedded = name.is_none();
            let Ok(name) = name.map_or_else(|| self.embedded_name(type_syntax), Ok) else {
                continue;
            };
            let name = self.name_of(name);
            if name != Name::BLANK && !seen.insert(name) {
                self.report(field, format!("duplicate field {}", self.text(name)));
            } else if embedded {
                self.later(move |program| program.check_embedded(type_syntax, ty));
            }
            let tag = tag.and_then(|tag| {
                let bytes = literal::string(self.source_text(self[tag].span));
                bytes.map_err(|why| self.report(tag, why)).ok()
            });
            let name = self.qualify(name, self.file().package);
            fields.push(Field { name, ty, embedded, tag: tag.map(Into::into).unwrap_or_default() });
        }
        Type::Struct(fields.into())
    }

    fn embedded_name(&mut self, ty: ExprId) -> Checked<ExprId> {
        let base = self.split_receiver(ty).base;
        match self[base].kind {
            Expr::Name(_) => Ok(base),
            Expr::Selector { name, .. } => Ok(name),
            _ if self.type_of(ty) == TypeId::INVALID => Err(Reported),
            _ => self.fail(ty, format!("invalid embedded field type {}", self.quote(ty))),
        }
    }

    fn check_embedded(&mut self, at: ExprId, ty: TypeId) {
        let base = if let Type::Pointer(base) = self[ty] { base } else { ty };
        let what = match self.shape(base) {
            Type::Pointer(_) | Type::Basic(Basic::UnsafePointer) => "a pointer",
            Type::Interface(_) if base != ty => "a pointer to an interface",
            Type::Param(_) => "a type parameter, or a pointer to one",
            _ => return,
        };
        self.report(at, format!("embedded field type cannot be {what}"));
    }
}
