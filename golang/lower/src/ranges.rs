//! `for range`.
//!
//! The body of a loop over a function becomes a closure. It shares a *state* with its loop, which
//! says whether it may be called, and afterwards, by which of its jumps it left.

use gort_codegen::Type::{I64, Ptr};
use gort_codegen::{Exit, Layout, Op, Operand, Service};
use gort_golang::Name;
use gort_golang::syntax::{Expr, ExprId, Exprs, Stmt, StmtId};
use gort_golang::types::{Class, Type, TypeId};

use crate::places::{Place, var};
use crate::shapes::{int, truth};
use crate::stmts::Jump;
use crate::{Body, Value};

/// The states, which `runtime/compiler_ranges.go` knows too. Jump `n` leaves `FIRST_JUMP + n`.
const READY: i64 = 0;
const RUNNING: i64 = 1;
const EXHAUSTED: i64 = 2;
const FIRST_JUMP: i64 = 3;

/// What is special about a function that is the body of a loop.
pub(crate) struct RangeBody {
    body: StmtId,
    state: Operand,
    jumps: Vec<Jump>,
    /// The list to which `defer` adds, for the function around all such loops to run.
    pub defer_list: Operand,
    pub defers: bool,
}

#[derive(Clone, Copy)]
struct Loop {
    id: StmtId,
    targets: Exprs,
    /// Whether each iteration declares the targets anew.
    declares: bool,
    body: StmtId,
}

impl Body<'_, '_> {
    pub fn range(
        &mut self,
        id: StmtId,
        targets: Exprs,
        define: bool,
        subject: ExprId,
        body: StmtId,
    ) {
        let this =
            Loop { id, targets, declares: define && self.has_per_iteration_variables(), body };
        let ty = self.type_of(subject);
        let kind = self.kind(ty);
        self.take_steps([subject]);
        if let Type::Func(signature) = &kind {
            return self.range_function(
                Loop { declares: define, ..this },
                subject,
                signature.params[0],
            );
        }
        let sole = self.sole_statement(body).filter(|_| define && targets.len() == 1);
        if sole.is_some_and(|sole| self.only_empties(targets.at(0), subject, sole)) {
            let map = self.expr(subject);
            return self.code.effect(Service::MapClear, (map.parts[0],));
        }
        if sole.is_some_and(|sole| self.only_zeroes(targets.at(0), subject, sole)) {
            let slice = self.expr(subject);
            return self.clear_slice(&slice);
        }
        let wants_element = targets
            .get(1)
            .is_some_and(|name| !matches!(self.world.program[name].kind, Expr::Name(Name::BLANK)));
        let array = if let Type::Pointer(array) = kind { self.kind(array) } else { kind.clone() };
        let subject = match array {
            Type::Array { len, .. } if !wants_element => {
                self.has_effects(subject).then(|| self.expr(subject));
                Value::scalar(TypeId::INT, int(len as usize))
            }
            _ => {
                let is_bytes = matches!(kind, Type::Slice(_));
                let value = if is_bytes { self.borrowed(subject) } else { self.expr(subject) };
                self.snapshot(&value)
            }
        };
        if define && !this.declares {
            for object in targets
                .iter()
                .filter_map(|name| self.world.program.object_of(name))
                .collect::<Vec<_>>()
            {
                self.declare(object, None, true);
            }
        }
        match kind {
            Type::Map { key, value } => self.range_map(this, &subject, key, value),
            Type::Chan { elem, .. } => {
                let (place, layout) = (self.scratch(elem), self.shape(elem).layout);
                let receive = |this: &mut Self| {
                    // This keeps the last value from being a root for the rest of its iteration.
                    this.code.effect(Op::Clear, (layout, place));
                    this.op(Service::Receive, (subject.parts[0], place))
                };
                self.iterate(
                    this,
                    receive,
                    |this| vec![this.load(&Place::memory(elem, place))],
                    |_| {},
                );
            }
            _ if self.is(ty, Class::STRING) => self.range_string(this, &subject),
            _ => self.range_indices(this, subject),
        }
    }

    fn sole_statement(&self, body: StmtId) -> Option<StmtId> {
        let Stmt::Block(statements) = self.world.program[body].kind else { return None };
        (statements.len() == 1).then(|| statements.at(0))
    }

    /// Whether a loop that declares its targets is `for i := range s { s[i] = 0 }` on a slice, with
    /// any spelling of the zero value. It then does what `clear(s)` does.
    fn only_zeroes(&mut self, index: ExprId, slice: ExprId, statement: StmtId) -> bool {
        let ty = self.type_of(slice);
        let Type::Slice(element) = self.kind(ty) else { return false };
        let program = &*self.world.program;
        let Stmt::Assign { targets: places, values, .. } = program[statement].kind else {
            return false;
        };
        let Expr::Index { base, indices } = program[places.at(0)].kind else { return false };
        places.len() == 1
            && self.is_same_variable(slice, base)
            && self.is_same_variable(index, indices.at(0))
            && self.spells_zero(values.at(0), element)
    }

    fn spells_zero(&mut self, value: ExprId, ty: TypeId) -> bool {
        if self.is_nil(value) || self.is_interface(ty) {
            return self.is_nil(value);
        }
        if let Expr::Composite { elements, .. } = self.world.program[value].kind {
            return elements.is_empty()
                && matches!(self.kind(ty), Type::Struct(_) | Type::Array { .. });
        }
        self.world.program.constant(value).is_some()
            && self.expr(value).parts.iter().all(|part| matches!(part, Operand::Const(_, 0)))
    }

    fn iterate(
        &mut self,
        this: Loop,
        more: impl FnOnce(&mut Self) -> Operand,
        values: impl FnOnce(&mut Self) -> Vec<Value>,
        step: impl FnOnce(&mut Self),
    ) {
        let ((after, next), head, inside) =
            (self.enter_loop(this.id), self.code.new_block(), self.code.new_block());
        self.code.fall_into(head);
        let more = more(self);
        self.code.branch(more, inside, after);
        self.code.block = inside;
        let values = values(self);
        self.iteration(this, values);
        self.code.fall_into(next);
        step(self);
        self.code.jump(head);
        self.code.block = after;
    }

    fn iteration(&mut self, this: Loop, values: Vec<Value>) {
        if this.declares {
            this.targets.iter().zip(values).for_each(|(target, value)| self.define(target, value));
        } else {
            // A large value is an address in a map's table, which finding the targets could change.
            let values = values.iter().map(|value| self.snapshot(value)).collect();
            let targets = this.targets.iter().map(|target| self.lasting_target(target)).collect();
            self.assign_all(targets, values);
        }
        self.stmt(this.body);
    }

    /// Over an integer, an array or a slice.
    fn range_indices(&mut self, this: Loop, subject: Value) {
        let place = self.as_place(subject.clone());
        let sequence = (!self.is(subject.ty, Class::INTEGER)).then(|| self.sequence_at(place));
        let count =
            sequence.as_ref().map_or(subject, |sequence| Value::scalar(TypeId::INT, sequence.len));
        let zero = self.zero(count.ty);
        let index = self.snapshot(&zero);
        let (counter, one) = (index.parts[0], Operand::Const(self.code.type_of(index.parts[0]), 1));
        let values = |body: &mut Self| {
            let element = sequence
                .filter(|_| this.targets.len() > 1)
                .map(|sequence| body.element_at(&sequence, counter));
            [index.clone()].into_iter().chain(element.map(|element| body.load(&element))).collect()
        };
        self.iterate(
            this,
            |body| body.less(&index, &count, false),
            values,
            |body| body.code.assign(&[var(counter)], Op::Add, (counter, one)),
        );
    }

    fn range_string(&mut self, this: Loop, text: &Value) {
        let (index, next) = (self.code.value(Op::Move, (0,)), self.code.var(I64));
        let values = |body: &mut Self| {
            let decoded =
                body.runtime("nextRune", vec![text.parts[0], text.parts[1], index.into()]);
            body.code.set(next, decoded[1]);
            vec![Value::scalar(TypeId::INT, index), Value::scalar(TypeId::INT32, decoded[0])]
        };
        self.iterate(
            this,
            |body| body.op(Op::Lt, (index, text.parts[1])),
            values,
            |body| body.code.set(index, next),
        );
    }

    fn range_map(&mut self, this: Loop, map: &Value, key: TypeId, value: TypeId) {
        let layout = self.code.module.layout(Layout::map_cursor());
        let (cursor, key_address) =
            (self.code.function().slot("cursor", layout), self.code.var(Ptr));
        self.code.effect(Op::Clear, (layout, cursor));
        self.code.effect(Service::MapRange, (cursor, map.parts[0]));
        let advance = |body: &mut Self| {
            body.code.assign(&[key_address], Service::MapNext, (cursor,));
            body.op(Op::Ne, (key_address, Operand::NULL))
        };
        let values = |body: &mut Self| {
            let places = [
                Place::memory(key, key_address),
                Place::memory(value, body.load_word(cursor.into(), 0)),
            ];
            places[..this.targets.len()].iter().map(|place| body.load(place)).collect::<Vec<_>>()
        };
        self.iterate(this, advance, values, |_| {});
        self.code.effect(Service::MapEnd, (cursor,));
    }

    fn range_function(&mut self, this: Loop, subject: ExprId, yield_type: TypeId) {
        let iterator = self.callee(self.world.program.unparen(subject), false);
        let [word, pointer] = [I64, Ptr].map(|scalar| self.code.module.layout(scalar.into()));
        let state = self.op(Op::New, (word,));
        let outer_list = self.range_body.as_ref().map(|outer| outer.defer_list);
        let defer_list = outer_list.unwrap_or_else(|| self.op(Op::New, (pointer,)));

        let shared = self.world.program.range_captures(this.id).to_vec();
        let (captures, words) = self.captures(&shared);
        let words = [&[state, defer_list], &words[..]].concat();
        let (name, types) = (self.inner_name("-range"), self.scalars(&words));
        let (id, signature) =
            (self.declare_function(name, &[Ptr], yield_type), self.signature(yield_type));
        let inner = self.nested(id, |body, params| {
            let words = body.unpack_closure(params[0], &types);
            body.bind_captures(captures, &words[2..]);
            let mut params = &params[1..];
            let values = signature.params.iter().map(|&ty| body.take(&mut params, ty)).collect();
            body.range_body = Some(RangeBody {
                body: this.body,
                state: words[0],
                jumps: Vec::new(),
                defer_list: words[1],
                defers: false,
            });
            body.yield_function(this, words[0], values);
            body.range_body.take().expect("it was set above")
        });

        match &mut self.range_body {
            Some(outer) => outer.defers |= inner.defers,
            None if inner.defers => {
                let run = self.runtime_function("runRangeDefers");
                self.code.effect(Op::Defer, (run, defer_list));
            }
            None => {}
        }
        let closure = self.closure(id, &words);
        self.code.effect(Op::Call, [&[iterator.code], &iterator.leading[..], &[closure]].concat());
        let left = self.code.typed(I64, Op::Load, (state, 0));
        self.code.effect(Op::Store, (state, 0, EXHAUSTED));
        let swallowed = self.op(Op::Eq, (left, RUNNING));
        self.rarely(swallowed, |body| _ = body.runtime("failSwallowedPanic", Vec::new()));
        let after = self.code.new_block();
        self.breaks.insert(this.id, after);
        for (jump, code) in inner.jumps.into_iter().zip(FIRST_JUMP..) {
            let taken = self.op(Op::Eq, (left, code));
            self.when(taken, |body| body.jump(jump));
        }
        self.code.fall_into(after);
    }

    fn yield_function(&mut self, this: Loop, state: Operand, values: Vec<Value>) {
        let found = self.code.typed(I64, Op::Load, (state, 0));
        let is_misused = self.op(Op::Ne, (found, READY));
        self.rarely(is_misused, |body| _ = body.runtime("failYield", vec![found.into()]));
        self.code.effect(Op::Store, (state, 0, RUNNING));
        let next = self.code.new_block();
        self.continues.insert(this.id, next);
        self.iteration(this, values);
        self.code.fall_into(next);
        self.code.effect(Op::Store, (state, 0, READY));
        self.code.ret((truth(true),));
    }

    pub fn is_in_this_function(&self, stmt: StmtId) -> bool {
        let program = &*self.world.program;
        self.range_body
            .as_ref()
            .is_none_or(|range| program[range.body].span.contains(program[stmt].span))
    }

    /// Ends the loop whose body this is, and has the code after it make the jump.
    pub fn leave_range_body(&mut self, jump: Jump) {
        let range = self.range_body.as_mut().expect("any other jump has a block");
        range.jumps.push(jump);
        let (state, code) = (range.state, FIRST_JUMP + range.jumps.len() as i64 - 1);
        self.code.effect(Op::Store, (state, 0, code));
        self.end_block(Exit::Return(vec![truth(false)]));
    }
}
