//! Expressions.

use std::sync::Arc;

use gort_codegen::Type::{F32, I8, Ptr};
use gort_codegen::{DataId, Op, Operand, Service, Type as Scalar};
use gort_golang::syntax::{Expr, ExprId, UnaryOp};
use gort_golang::types::{Class, Lookup, Type, TypeId};
use gort_golang::{Constant, ObjectKind, Real, SelectionKind, Span};
use smallvec::smallvec;

use crate::places::Place;
use crate::shapes::{int, truth};
use crate::{Body, Value};

fn float(real: &Real, scalar: Scalar) -> Operand {
    Operand::Const(
        scalar,
        if scalar == F32 { real.to_f32().to_bits().into() } else { real.to_f64().to_bits() },
    )
}

impl Body<'_, '_> {
    pub fn at_span(&mut self, span: Span) {
        let location = self.world.program.location(span);
        self.code.line = location.line;
        self.code.set_file(&location.file);
    }

    /// Gives the next instructions the line of the part of an expression that acts.
    pub fn at(&mut self, expr: ExprId) {
        let program = &*self.world.program;
        let acts = |expr: ExprId| {
            if let Expr::Selector { name, .. } = program[expr].kind { name } else { expr }
        };
        self.at_span(
            program[acts(if let Expr::Call { callee, .. } = program[expr].kind {
                callee
            } else {
                expr
            })]
            .span,
        );
    }

    pub fn text(&mut self, bytes: &[u8]) -> DataId {
        if let Some(&known) = self.world.tables.texts.get(bytes) {
            return known;
        }
        let data = self.code.module.constant("", bytes);
        self.world.tables.texts.insert(bytes.into(), data);
        data
    }

    pub fn constant(&mut self, constant: &Constant, ty: TypeId) -> Value {
        let scalar = self.shape(ty).scalars()[0];
        let (real, imaginary) = if scalar.is_float() {
            constant.parts().unwrap_or_default()
        } else {
            Default::default()
        };
        let parts = match constant {
            Constant::Bool(holds) => smallvec![truth(*holds)],
            Constant::String(bytes) if bytes.is_empty() => smallvec![Operand::NULL, int(0)],
            Constant::String(bytes) => smallvec![self.text(bytes).into(), int(bytes.len())],
            _ if self.is(ty, Class::COMPLEX) => {
                smallvec![float(&real, scalar), float(&imaginary, scalar)]
            }
            _ if scalar.is_float() => smallvec![float(&real, scalar)],
            _ => {
                let integer =
                    self.program().basic(ty).and_then(|basic| constant.represent(basic)?.to_i128());
                smallvec![Operand::constant(
                    scalar,
                    integer.or(constant.to_i128()).unwrap_or_default() as u64
                )]
            }
        };
        Value { ty, parts }
    }

    pub fn is_nil(&self, expr: ExprId) -> bool {
        let program = &*self.world.program;
        program
            .object_of(program.unparen(expr))
            .is_some_and(|object| program[object].kind == ObjectKind::Nil)
    }

    /// An expression's value as type `ty`, to which it can be assigned.
    pub fn expr_as(&mut self, expr: ExprId, ty: TypeId) -> Value {
        if self.is_nil(expr) {
            return self.zero(ty);
        }
        let value = self.expr(expr);
        self.coerce(value, ty)
    }

    pub fn expr(&mut self, expr: ExprId) -> Value {
        let ty = self.type_of(expr);
        if let Some(mut values) = self.early.remove(&expr) {
            return Value { ty, ..values.swap_remove(0) };
        }
        if let Some(constant) = self.world.program.constant(expr).cloned() {
            return self.constant(&constant, ty);
        }
        if let Some(function) = self.named_function(expr) {
            return Value::scalar(ty, self.function_value(function));
        }
        if self.is_nil(expr) {
            return self.zero(ty);
        }
        let selection = self.world.program.selection(expr).map(|selection| selection.kind);
        let kind = self.world.program[expr].kind;
        let value = match kind {
            Expr::Paren(inner) => self.expr(inner),
            Expr::Composite { elements, .. } => self.composite(ty, elements),
            Expr::Func(literal) => Value::scalar(ty, self.function_literal(literal).1),
            Expr::Selector { base, .. } if selection == Some(SelectionKind::MethodValue) => {
                self.method_value(expr, base, ty)
            }
            Expr::Selector { base, .. } if selection == Some(SelectionKind::MethodExpr) => {
                self.method_expr(expr, base, ty)
            }
            Expr::Slice { base, low, high, max } => self.slice(expr, base, [low, high, max]),
            Expr::Call { .. } => self.call(expr).swap_remove(0),
            Expr::Unary { op: UnaryOp::Address, operand } => {
                Value::scalar(ty, self.address_of(operand))
            }
            Expr::Binary { .. } if self.is(ty, Class::STRING) => self.concatenation(expr),
            Expr::Binary { op, left, right } => self.binary_expr(expr, op, left, right),
            _ if let Some((value, _)) = self.fallible(expr, false) => value,
            Expr::Unary { op, operand } => {
                let operand = self.expr(operand);
                self.unary(op, operand)
            }
            _ => {
                let place = self.place(expr);
                self.load(&place)
            }
        };
        Value { ty, ..value }
    }

    fn address_of(&mut self, operand: ExprId) -> Operand {
        let operand = self.world.program.unparen(operand);
        if let Expr::Composite { elements, .. } = self.world.program[operand].kind {
            let ty = self.type_of(operand);
            return self.new_composite(ty, elements);
        }
        let place = self.place(operand);
        self.address(&place)
    }

    /// The `count` values of one expression: a call, or one of the forms that can also say "ok".
    pub fn unpack(&mut self, expr: ExprId, count: usize) -> Vec<Value> {
        let expr = self.world.program.unparen(expr);
        if let Some(values) = self.early.remove(&expr) {
            return values;
        }
        match (count == 2).then(|| self.fallible(expr, true)).flatten() {
            Some((value, ok)) => vec![value, Value::scalar(TypeId::BOOL, ok)],
            None => self.call(expr),
        }
    }

    /// A receive, a type assertion or a look-up in a map, and whether it succeeded.
    fn fallible(&mut self, expr: ExprId, may_fail: bool) -> Option<(Value, Operand)> {
        let ty = self.type_of(expr);
        match self.world.program[expr].kind {
            Expr::Unary { op: UnaryOp::Receive, operand } => {
                let (channel, place) = (self.expr(operand), self.scratch(ty));
                self.at(expr);
                let open = self.op(Service::Receive, (channel.parts[0], place));
                Some((self.load(&Place::memory(ty, place)), open))
            }
            Expr::Assert { base, .. } => {
                let subject = self.expr(base);
                self.at(expr);
                Some(self.assert(&subject, ty, may_fail))
            }
            Expr::Index { base, indices } => {
                let (map, key) = self.map_and_key(base, indices.at(0), false)?;
                let map_type = self.map_type(map.ty);
                self.at(expr);
                let entry = self.op(Service::MapFind, (map_type, map.parts[0], key));
                let found = self.op(Op::Ne, (entry, Operand::NULL));
                Some((self.or_zero(found, ty, |this| this.load(&Place::memory(ty, entry))), found))
            }
            _ => None,
        }
    }

    /// If `base` is a map: its value, and the address of the key's.
    pub fn map_and_key(
        &mut self,
        base: ExprId,
        key: ExprId,
        is_kept: bool,
    ) -> Option<(Value, Operand)> {
        let ty = self.type_of(base);
        let Type::Map { key: key_type, .. } = self.kind(ty) else { return None };
        let (map, may_borrow) = (self.expr(base), !is_kept && self.is(key_type, Class::STRING));
        let key = if may_borrow { self.borrowed(key) } else { self.expr_as(key, key_type) };
        Some((map, self.spill(&key)))
    }

    /// What `value` gives if `condition` holds, and otherwise zero.
    pub fn or_zero(
        &mut self,
        condition: Operand,
        ty: TypeId,
        value: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let result = self.temporary(ty, "");
        self.clear(&result);
        self.when(condition, |this| {
            let value = value(this);
            this.store(&result, &value);
        });
        self.load(&result)
    }

    /// `first && second()`, for truth values.
    pub fn and_then(
        &mut self,
        first: Operand,
        second: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        if first == truth(true) {
            return second(self);
        }
        self.or_zero(first, TypeId::BOOL, |this| Value::scalar(TypeId::BOOL, second(this))).parts[0]
    }

    pub fn not(&mut self, holds: Operand) -> Operand {
        self.op(Op::Eq, (holds, Operand::Const(I8, 0)))
    }

    pub fn when(&mut self, condition: Operand, body: impl FnOnce(&mut Self)) {
        let (then, after) = (self.code.new_block(), self.code.new_block());
        self.code.branch(condition, then, after);
        self.code.block = then;
        body(self);
        self.code.fall_into(after);
    }

    pub fn rarely(&mut self, condition: Operand, body: impl FnOnce(&mut Self)) {
        self.when(condition, |this| {
            this.code.current().cold = true;
            body(this);
        });
    }

    pub fn load_word(&mut self, base: Operand, offset: usize) -> Operand {
        self.code.typed(Ptr, Op::Load, (base, int(offset))).into()
    }

    /// The field or method that a selector picks from a value of type `base`.
    pub fn selected(&mut self, selector: ExprId, base: TypeId) -> Arc<Lookup> {
        let lookup =
            self.world.program.selection(selector).expect("it selects a member").lookup.clone();
        if self.generics.params.is_empty() {
            lookup
        } else {
            self.program().lookup(base, lookup.name).unwrap_or(lookup)
        }
    }
}
