//! Checks expressions: the dispatch, names, literals, and lists of values.

use super::operand::{Generic, Mode, Operand};
use crate::constant::Constant;
use crate::diagnostic::{Checked, Reported};
use crate::object::{ObjectId, ObjectKind};
use crate::program::Program;
use crate::syntax::{Expr, ExprId, Exprs, LiteralKind, literal};
use crate::types::{Type, TypeId};

impl Program {
    /// Checks and records anything at all: a value, a type, a built-in, a call of any arity.
    /// `hint` is the type of a composite literal that leaves its own out.
    pub(super) fn operand(&mut self, expr: ExprId, hint: Option<TypeId>) -> Checked<Operand> {
        match self.deeper(expr, |program| program.dispatch(expr, hint)) {
            Ok(x) if x.ty != TypeId::INVALID || matches!(x.mode, Mode::Builtin(_)) => {
                self.record(&x);
                Ok(x)
            }
            _ => {
                self.checker.context.is_tainted = true;
                Err(Reported)
            }
        }
    }

    fn dispatch(&mut self, expr: ExprId, hint: Option<TypeId>) -> Checked<Operand> {
        match self[expr].kind {
            Expr::Name(name) => {
                let object = self.find(expr, name)?;
                self.use_object(expr, object)
            }
            Expr::Literal(kind) => self.literal(expr, kind),
            Expr::Composite { ty, elements } => self.composite(expr, ty, elements, hint),
            Expr::KeyValue { .. } => self.fail(expr, "unexpected key: value"),
            Expr::Func(func) => self.func_literal(func).map(|ty| Operand::computed(expr, ty)),
            Expr::Paren(inner) => Ok(Operand { expr, ..self.operand(inner, None)? }),
            Expr::Selector { base, name } => self.selector(expr, base, name),
            Expr::Index { base, indices } => self.index(expr, base, indices),
            Expr::Slice { base, low, high, max } => self.slice(expr, base, [low, high, max]),
            Expr::Assert { ty: None, .. } => self.fail(expr, "use of .(type) outside type switch"),
            Expr::Assert { base, ty: Some(ty) } => {
                let x = self.interface_value(base)?;
                Ok(Operand::new(expr, Mode::CommaOk, self.asserted_type(&x, ty)?))
            }
            Expr::Call { callee, args, spread } => self.call(expr, callee, args, spread),
            Expr::Star(base) => self.star(expr, base),
            Expr::Unary { op, operand } => self.unary(expr, op, operand),
            Expr::Binary { op, left, right } => {
                let (x, y) = (self.value(left), self.value(right));
                self.binary(expr, op, x?, y?)
            }
            _ => self.type_literal(expr).map(|ty| Operand::new(expr, Mode::Type, ty)),
        }
    }

    /// Checks an expression that must have exactly one value.
    pub(super) fn value(&mut self, expr: ExprId) -> Checked<Operand> {
        let x = self.operand(expr, None)?;
        self.require_value(&x).map(|()| x)
    }

    /// Like `value`, but a generic function may wait for its type arguments to be inferred.
    pub(super) fn value_or_generic(
        &mut self,
        expr: ExprId,
        hint: Option<TypeId>,
    ) -> Checked<Operand> {
        let x = self.operand(expr, hint)?;
        self.require_single(&x).map(|()| x)
    }

    pub(super) fn require_value(&mut self, x: &Operand) -> Checked<()> {
        self.require_single(x)?;
        self.require_instantiated(x)
    }

    fn require_single(&mut self, x: &Operand) -> Checked<()> {
        match x.mode {
            Mode::NoValue => self.refuse(x, "used as value"),
            Mode::Builtin(_) => self.refuse(x, "must be called"),
            Mode::Type => self.refuse(x, "is not an expression"),
            _ if matches!(self[x.ty], Type::Tuple(_)) => {
                self.refuse_to("multiple-value", x, "in single-value context")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn require_instantiated(&mut self, x: &Operand) -> Checked<()> {
        if x.generic.is_none() {
            return Ok(());
        }
        let what = if x.mode == Mode::Type { "type" } else { "function" };
        self.fail(
            x.expr,
            format!("cannot use generic {what} {} without instantiation", self.quote(x.expr)),
        )
    }

    /// Checks a list of values, or one call that gives several.
    pub(super) fn values(&mut self, exprs: Exprs) -> Vec<Checked<Operand>> {
        if exprs.len() != 1 {
            return exprs.iter().map(|expr| self.value_or_generic(expr, None)).collect();
        }
        let x = self.operand(exprs.at(0), None);
        match x.as_ref().map(|x| &self[x.ty]) {
            Ok(Type::Tuple(types)) if !types.is_empty() => {
                types.iter().map(|&ty| Ok(Operand::computed(exprs.at(0), ty))).collect()
            }
            _ => vec![x.and_then(|x| self.require_single(&x).map(|()| x))],
        }
    }

    pub(super) fn use_object(&mut self, expr: ExprId, object: ObjectId) -> Checked<Operand> {
        self.objects[object].is_used = true;
        self.mention(object);
        let ty = self.resolve(object);
        if self[object].package.is_none()
            && matches!(self.text(self[object].name), "any" | "comparable")
        {
            self.require_version(expr, 18, &format!("predeclared {}", self.quote(expr)));
        }
        let mode = match self[object].kind {
            ObjectKind::Const => {
                return Ok(Operand::constant(
                    expr,
                    ty,
                    self[object].value.clone().ok_or(Reported)?,
                ));
            }
            ObjectKind::Iota => match self.checker.context.iota {
                Some(iota) => return Ok(Operand::int(expr, ty, iota.into())),
                None => return self.fail(expr, "cannot use iota outside constant declaration"),
            },
            ObjectKind::Package(_) => {
                return self
                    .fail(expr, format!("use of package {} without selector", self.quote(expr)));
            }
            ObjectKind::Global | ObjectKind::Local(_) => Mode::Variable,
            ObjectKind::Func(_) => Mode::Value,
            ObjectKind::Type | ObjectKind::Alias => Mode::Type,
            ObjectKind::Builtin(builtin) => Mode::Builtin(builtin),
            ObjectKind::Nil => Mode::Nil,
        };
        let is_generic = !self[object].type_params.is_empty();
        let generic = is_generic.then(|| Box::new(Generic { object, args: Vec::new() }));
        Ok(Operand { generic, ..Operand::new(expr, mode, ty) })
    }

    fn literal(&mut self, expr: ExprId, kind: LiteralKind) -> Checked<Operand> {
        let text = self.source_text(self[expr].span);
        let value = match kind {
            LiteralKind::Number => literal::number(text),
            LiteralKind::Rune => literal::rune(text),
            LiteralKind::String => {
                literal::string(text).map(|bytes| Constant::String(bytes.into()))
            }
        };
        let is_new_style =
            text.contains(['_', 'o', 'O', 'p', 'P']) || matches!(text.get(..2), Some("0b" | "0B"));
        if kind == LiteralKind::Number && is_new_style {
            self.require_version(expr, 13, "this form of number");
        }
        let value = value.or_else(|why| self.fail(expr, why))?;
        let ty = match value {
            Constant::Int(_) if kind == LiteralKind::Rune => TypeId::UNTYPED_RUNE,
            Constant::Int(_) => TypeId::UNTYPED_INT,
            Constant::Float(_) => TypeId::UNTYPED_FLOAT,
            Constant::Complex(_) => TypeId::UNTYPED_COMPLEX,
            _ => TypeId::UNTYPED_STRING,
        };
        self.folded(expr, ty, value)
    }

    fn star(&mut self, expr: ExprId, base: ExprId) -> Checked<Operand> {
        let x = self.operand(base, None)?;
        if x.mode == Mode::Type {
            self.require_instantiated(&x)?;
            self.refuse_constraint(base, x.ty);
            return Ok(Operand::new(expr, Mode::Type, self.intern(Type::Pointer(x.ty))));
        }
        self.require_value(&x)?;
        match self.core_shape(x.ty) {
            Type::Pointer(elem) => Ok(Operand::new(expr, Mode::Variable, elem)),
            _ => self.refuse_to("invalid operation: cannot indirect", &x, ""),
        }
    }

    /// Checks the subject of a type assertion or type switch.
    pub(super) fn interface_value(&mut self, expr: ExprId) -> Checked<Operand> {
        let x = self.value(expr)?;
        if self.interface(x.ty).is_some() { Ok(x) } else { self.refuse(&x, "is not an interface") }
    }

    /// Checks a type that the interface `x` is asked to hold.
    pub(super) fn asserted_type(&mut self, x: &Operand, syntax: ExprId) -> Checked<TypeId> {
        let ty = self.value_type(syntax)?;
        if !matches!(self.shape(ty), Type::Interface(_) | Type::Param(_))
            && let Some(why) = self.explain_missing_method(ty, x.ty)
        {
            let (ty, interface) = (self.show(ty), self.show(x.ty));
            self.report(
                syntax,
                format!("impossible type assertion: {ty} does not implement {interface} ({why})"),
            );
        }
        Ok(ty)
    }
}
