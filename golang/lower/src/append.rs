//! `append`, and its idioms.

use gort_codegen::{Op, Operand, Service};
use gort_golang::syntax::{Expr, ExprId, Exprs};
use gort_golang::types::{Type, TypeId};
use smallvec::smallvec;

use crate::places::Place;
use crate::shapes::int;
use crate::slices::{Check, Sequence};
use crate::{Body, Value};

/// What goes on the end of a slice.
enum Tail {
    Elements(Vec<Value>),
    /// A slice or a string.
    Spread(Value),
    /// `make([]T, n)...`.
    Zeros(Operand),
}

impl Body<'_, '_> {
    /// The arguments of an expression that calls a certain built-in function.
    pub fn builtin_call(&self, expr: ExprId, name: &str) -> Option<(Exprs, bool)> {
        let program = &*self.world.program;
        let Expr::Call { callee, args, spread } = program[program.unparen(expr)].kind else {
            return None;
        };
        let is_unevaluated = !self.early.contains_key(&program.unparen(expr));
        (is_unevaluated && self.builtin_name(program.unparen(callee))? == name)
            .then_some((args, spread))
    }

    pub fn append(&mut self, call: ExprId, args: Exprs, spread: bool) -> Value {
        let ty = self.type_of(call);
        let (slice, tail) = if args.len() == 1 {
            // It may be a call with several results.
            let mut values = Vec::new();
            self.values(args, |_, _, value| values.push(value));
            (values.remove(0), self.elements(ty, values))
        } else {
            (self.expr_as(args.at(0), ty), self.tail(ty, args, spread))
        };
        self.at(call);
        self.extend(Value { ty, ..slice }, tail)
    }

    /// `m[k] = append(m[k], ...)`, with one look-up. It says whether the assignment is of that form.
    pub fn append_in_map(&mut self, target: ExprId, value: ExprId) -> bool {
        let Some((args, spread)) = self.builtin_call(value, "append") else { return false };
        let program = &*self.world.program;
        let Expr::Index { base, .. } = program[target].kind else { return false };
        let [written, read] =
            [target, args.at(0)].map(|expr| program.source_text(program[expr].span));
        let is_same = written == read && !self.has_effects(target);
        let map = self.type_of(base);
        if !is_same || !matches!(self.kind(map), Type::Map { .. }) {
            return false;
        }
        let entry = self.target(target);
        self.take_steps(args.iter().skip(1));
        let tail = self.tail(entry.ty, args, spread);
        self.at(target);
        let place = self.make_entry(entry);
        let slice = self.load(&place);
        let longer = self.extend(slice, tail);
        self.store(&place, &longer);
        true
    }

    /// Evaluates the arguments after the first.
    fn tail(&mut self, ty: TypeId, args: Exprs, spread: bool) -> Tail {
        let element = self.element(ty);
        if !spread {
            let values = args.iter().skip(1).map(|arg| self.expr_as(arg, element)).collect();
            return self.elements(ty, values);
        }
        match self.builtin_call(args.at(1), "make") {
            Some((sizes, _)) if sizes.len() == 2 => {
                let (len, most) = (self.index_value(sizes.at(1)).at, self.most(element));
                self.at(args.at(1));
                self.check_at_most(len, most, Check::MakeLen);
                Tail::Zeros(len)
            }
            _ if self.is_nil(args.at(1)) => Tail::Elements(Vec::new()),
            _ => Tail::Spread(self.borrowed(args.at(1))),
        }
    }

    fn elements(&mut self, ty: TypeId, values: Vec<Value>) -> Tail {
        let element = self.element(ty);
        let may_be_overwritten = values.len() > 1 && self.shape(element).is_large();
        let settle = |value| {
            let value = self.coerce(value, element);
            if may_be_overwritten { self.snapshot(&value) } else { value }
        };
        Tail::Elements(values.into_iter().map(settle).collect())
    }

    fn extend(&mut self, slice: Value, tail: Tail) -> Value {
        let (ty, old_len) = (slice.ty, slice.parts[1]);
        let count = match &tail {
            Tail::Elements(values) => int(values.len()),
            Tail::Spread(value) => value.parts[1],
            &Tail::Zeros(count) => count,
        };
        let len = self.op(Op::Add, (old_len, count));
        let sequence = self.with_room(&slice, len);
        if let Tail::Elements(values) = &tail {
            for (index, value) in values.iter().enumerate() {
                let index = self.add(old_len, int(index));
                let place = self.element_at(&sequence, index);
                self.store(&place, value);
            }
        } else {
            // With nothing to add, the end of the slice may be past the end of its array.
            let start = self.op(Op::Choose, (count, old_len, 0));
            let end = self.element_at(&sequence, start);
            let end = self.address(&end);
            if let Tail::Spread(value) = tail {
                self.move_elements(end, value.parts[0], count, sequence.element);
            } else {
                let bytes = self.bytes(count, sequence.element);
                self.code.effect(Service::ZeroBytes, (end, bytes));
            }
        }
        Value { ty, parts: smallvec![sequence.base, len, sequence.cap.expect("it is a slice")] }
    }

    /// The slice, or a copy of it, with a capacity of at least `len`.
    fn with_room(&mut self, slice: &Value, len: Operand) -> Sequence {
        let (result, element): (Place, _) = (self.temporary(slice.ty, ""), self.element(slice.ty));
        self.store(&result, slice);
        let is_full = self.op(Op::LtU, (slice.parts[2], len));
        self.rarely(is_full, |this| {
            let shape = this.shape(element);
            let has_pointers = this.code.module[shape.layout].has_pointers();
            let grown = this.runtime(
                if has_pointers { "growSlice" } else { "growPlainSlice" },
                [&slice.parts[..], &[len, shape.layout.into(), int(shape.size)]].concat(),
            );
            this.store(
                &result,
                &Value { ty: slice.ty, parts: smallvec![grown[0], slice.parts[1], grown[1]] },
            );
        });
        self.sequence_at(result)
    }
}
