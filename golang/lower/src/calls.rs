//! Calls, `go` and `defer`.

use gort_codegen::Type::I64;
use gort_codegen::{FunctionId, Op, Operand};
use gort_golang::syntax::{Expr, ExprId, Exprs};
use gort_golang::types::{Lookup, Member, Signature, Type, TypeId};
use gort_golang::{Mode, ObjectKind, SelectionKind};
use smallvec::smallvec;

use crate::places::Place;
use crate::shapes::int;
use crate::{Body, Value};

/// What to call, and the arguments that come before those in the source.
pub(crate) struct Callee {
    pub code: Operand,
    pub leading: Vec<Operand>,
}

impl Callee {
    pub fn direct(function: FunctionId) -> Self {
        Self { code: function.into(), leading: Vec::new() }
    }
}

/// A call whose operands have been evaluated.
struct Prepared {
    /// The callee, and the parts of the arguments.
    operands: Vec<Operand>,
    signature: Signature,
    /// Pointers that were passed as integers, whose objects must neither move nor die meanwhile.
    pinned: Vec<Operand>,
}

impl Body<'_, '_> {
    fn call_parts(&self, call: ExprId) -> (ExprId, Exprs, bool) {
        let program = &*self.world.program;
        let Expr::Call { callee, args, spread } = program[program.unparen(call)].kind else {
            unreachable!("the checker has seen a call")
        };
        (program.unparen(callee), args, spread)
    }

    pub fn builtin_name(&self, callee: ExprId) -> Option<String> {
        let program = &*self.world.program;
        let object = &program[program.object_of(callee)?];
        matches!(object.kind, ObjectKind::Builtin(_)).then(|| program.text(object.name).into())
    }

    /// The results of a call, a conversion or a built-in function.
    pub fn call(&mut self, call: ExprId) -> Vec<Value> {
        if let Some(values) = self.early.remove(&self.world.program.unparen(call)) {
            return values;
        }
        let ((callee, args, spread), ty) = (self.call_parts(call), self.type_of(call));
        if self.world.program.mode(callee) == Mode::Type {
            let value = if self.is_nil(args.at(0)) { self.zero(ty) } else { self.expr(args.at(0)) };
            self.at(call);
            return vec![self.convert(value, ty)];
        }
        if let Some(name) = self.builtin_name(callee) {
            return self
                .builtin(call, &name, args, spread)
                .map(|parts| Value { ty, parts })
                .into_iter()
                .collect();
        }
        let Prepared { operands, signature, pinned } = self.prepare(callee, args, spread, false);
        self.at(call);
        let results = self.invoke(operands, &signature);
        self.pin_until_here(&pinned);
        results
    }

    fn pin_until_here(&mut self, pointers: &[Operand]) {
        for &pointer in pointers {
            self.runtime("pin", vec![pointer]);
        }
    }

    /// The `p` of `uintptr(p)`, if that is an `unsafe.Pointer`.
    fn converted_pointer(&self, expr: ExprId) -> Option<ExprId> {
        let program = &*self.world.program;
        let Expr::Call { callee, args, .. } = program[program.unparen(expr)].kind else {
            return None;
        };
        let converts = program.mode(callee) == Mode::Type
            && program.type_of(expr) == TypeId::UINTPTR
            && program.type_of(args.at(0)) == TypeId::UNSAFE_POINTER;
        converts.then(|| args.at(0))
    }

    /// `operands` are the callee and the parts of the arguments.
    pub fn invoke(&mut self, mut operands: Vec<Operand>, signature: &Signature) -> Vec<Value> {
        let (mut results, mut vars) = (Vec::new(), Vec::new());
        for &ty in signature.results.iter() {
            let place = self.temporary(ty, "");
            let value = self.load(&place);
            if self.shape(ty).is_large() {
                operands.push(value.parts[0])
            } else {
                vars.extend(value.parts.iter().copied().map(crate::places::var))
            }
            results.push(value);
        }
        self.code.assign(&vars, Op::Call, operands);
        results
    }

    /// The parts of an argument. If the call is made `later`, a large one must outlive the frame.
    pub fn argument(&mut self, value: &Value, later: bool) -> Vec<Operand> {
        match self.shape(value.ty).is_large() {
            true if later => vec![self.boxed(value)],
            true => vec![self.spill(value)],
            false => value.parts.to_vec(),
        }
    }

    /// The values of a list of expressions, or of the one call that stands for them.
    pub fn values(&mut self, exprs: Exprs, each: impl FnMut(&mut Self, usize, Value)) {
        self.values_by(exprs, Self::expr, each);
    }

    fn values_by(
        &mut self,
        exprs: Exprs,
        mut evaluate: impl FnMut(&mut Self, ExprId) -> Value,
        mut each: impl FnMut(&mut Self, usize, Value),
    ) {
        let is_tuple = |this: &Self, expr| {
            matches!(this.world.program[this.world.program.type_of(expr)], Type::Tuple(_))
        };
        if exprs.len() == 1 && is_tuple(self, exprs.at(0)) {
            return self
                .call(exprs.at(0))
                .into_iter()
                .enumerate()
                .for_each(|(index, value)| each(self, index, value));
        }
        for (index, expr) in exprs.iter().enumerate() {
            let value = if self.is_nil(expr) {
                Value::scalar(TypeId::UNTYPED_NIL, Operand::NULL)
            } else {
                evaluate(self, expr)
            };
            each(self, index, value);
        }
    }

    /// Evaluates the function and the arguments of a call.
    fn prepare(&mut self, callee: ExprId, args: Exprs, spread: bool, later: bool) -> Prepared {
        let ty = self.type_of(callee);
        let (signature, Callee { code, leading }) =
            (self.signature(ty), self.callee(callee, later));
        let mut operands = [vec![code], leading].concat();
        let fixed = signature.params.len() - usize::from(signature.variadic && !spread);
        let (rest_type, mut rest) =
            (signature.params.get(fixed).map(|&slice| self.element(slice)), Vec::new());
        let takes_addresses = self.world.tables.address_takers.contains(&code);
        let mut pinned = Vec::new();
        let evaluate = |this: &mut Self, expr| {
            let Some(pointer) = this.converted_pointer(expr).filter(|_| takes_addresses) else {
                return this.expr(expr);
            };
            let pointer = this.expr(pointer);
            pinned.push(pointer.parts[0]);
            this.convert(pointer, TypeId::UINTPTR)
        };
        self.values_by(args, evaluate, |this, index, value| {
            match rest_type.filter(|_| index >= fixed) {
                Some(ty) => rest.push(this.coerce(value, ty)),
                None => {
                    let value = this.coerce(value, signature.params[index]);
                    operands.extend(this.argument(&value, later));
                }
            }
        });
        if let Some(elem) = rest_type {
            let array = self.program().intern(Type::Array { len: rest.len() as u64, elem });
            let address = if rest.is_empty() { Operand::NULL } else { self.allocate(array) };
            let sequence = self.sequence_at(Place::memory(array, address));
            for (index, value) in rest.iter().enumerate() {
                let element = self.element_at(&sequence, int(index));
                self.store(&element, value);
            }
            operands.extend([address, int(rest.len()), int(rest.len())]);
        }
        Prepared { operands, signature, pinned }
    }

    pub fn callee(&mut self, callee: ExprId, later: bool) -> Callee {
        if let Some(function) = self.named_function(callee) {
            return Callee::direct(function);
        }
        let is_method = self
            .world
            .program
            .selection(callee)
            .is_some_and(|selection| selection.kind == SelectionKind::MethodValue);
        match self.world.program[callee].kind {
            Expr::Selector { base, .. } if is_method => {
                let receiver = self.place(base);
                let method = self.selected(callee, receiver.ty);
                self.at(callee);
                self.method(receiver, &method, later)
            }
            Expr::Func(literal) => {
                let (function, closure) = self.function_literal(literal);
                Callee { code: function.into(), leading: vec![closure] }
            }
            _ => Callee { code: self.expr(callee).parts[0], leading: Vec::new() },
        }
    }

    /// The type of a method's receiver, if that is passed as the address of a copy.
    pub fn large_receiver(&mut self, method: &Lookup) -> Option<TypeId> {
        let Member::Method { receiver, pointer_receiver: false, .. } = method.member else {
            return None;
        };
        self.shape(receiver).is_large().then_some(receiver)
    }

    pub fn method(&mut self, base: Place, method: &Lookup, later: bool) -> Callee {
        let mut place = self.follow(base, &method.path);
        let Member::Method { func, receiver, type_args, pointer_receiver } = &method.member else {
            let parts = self.load(&place).parts;
            self.code.effect(Op::CheckNil, (parts[0],));
            let offset = self.code_offset((method.name, method.ty));
            return Callee {
                code: self.code.typed(I64, Op::Load, (parts[0], int(offset))).into(),
                leading: vec![parts[1]],
            };
        };
        let has_pointer = place.ty != *receiver;
        if has_pointer && !pointer_receiver {
            let pointer = self.load(&place);
            place = self.deref(&pointer);
        }
        let value = match *pointer_receiver && !has_pointer {
            true => {
                Value { ty: self.pointer_to(*receiver), parts: smallvec![self.address(&place)] }
            }
            false => self.load(&place),
        };
        Callee {
            code: self.instance(*func, type_args.clone()).into(),
            leading: self.argument(&value, later),
        }
    }

    /// Evaluates a call's operands now. It gives those of a call with no results that makes it, the
    /// last of which is a closure if `wants_closure`.
    fn postpone(&mut self, call: ExprId, is_goroutine: bool, wants_closure: bool) -> Vec<Operand> {
        let (callee, args, spread) = self.call_parts(call);
        self.take_steps([callee].into_iter().chain(args));
        let Some(name) = self.builtin_name(callee) else {
            let Prepared { operands, signature, pinned } = self.prepare(callee, args, spread, true);
            self.at(call);
            if !wants_closure && signature.results.is_empty() && pinned.is_empty() {
                return operands;
            }
            return self.thunk(&[&operands[..], &pinned].concat(), |body, words| {
                let (operands, pinned) = words.split_at(operands.len());
                is_goroutine.then(|| body.explain_panics(false));
                body.invoke(operands.into(), &signature);
                body.pin_until_here(pinned);
            });
        };
        let (mut types, mut words) = (Vec::new(), Vec::new());
        self.values(args, |this, _, value| {
            types.push(value.ty);
            words.extend(this.argument(&value, true));
        });
        self.thunk(&words, |body, mut words| {
            is_goroutine.then(|| body.explain_panics(false));
            let values = types.into_iter().map(|ty| body.take(&mut words, ty)).collect();
            body.apply_builtin(&name, values);
        })
    }

    pub fn go(&mut self, call: ExprId) {
        let closure = self.postpone(call, true, true)[1];
        self.code.effect(Op::Go, (closure,));
    }

    pub fn defer(&mut self, call: ExprId) {
        let call = self.postpone(call, false, self.range_body.is_some());
        match self.range_body.as_mut() {
            Some(range) => {
                range.defers = true;
                let list = range.defer_list;
                self.runtime("deferInRange", vec![list, call[1]]);
            }
            None => self.code.effect(Op::Defer, call),
        }
    }
}
