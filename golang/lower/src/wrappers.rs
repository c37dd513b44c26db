//! The wrappers that adapt one way of calling to another.

use gort_codegen::Type::Ptr;
use gort_codegen::{DataId, Exit, FunctionId, Op, Operand, Service};
use gort_golang::syntax::ExprId;
use gort_golang::types::{Lookup, Member, Signature, Type, TypeId, Types};

use crate::calls::Callee;
use crate::places::{At, Place};
use crate::shapes::{int, truth};
use crate::{Body, Value};

impl<'p> Body<'_, 'p> {
    /// Writes a wrapper, which passes on all but its first `leading` parameters to what `find` gives.
    fn forwarder(
        &mut self,
        id: FunctionId,
        leading: usize,
        find: impl FnOnce(&mut Body<'_, 'p>, &[Operand]) -> Callee,
    ) -> FunctionId {
        self.code.module[id].wrapper = true;
        self.nested(id, |body, params| {
            let Callee { code, leading: mut arguments } = find(body, &params[..leading]);
            arguments.extend(&params[leading..]);
            let results = body.code.function().results.clone();
            let results = body.code.call(code, arguments, &results);
            body.code.ret(results);
        });
        id
    }

    /// The closure of a declared function.
    pub fn function_value(&mut self, function: FunctionId) -> DataId {
        if let Some(&known) = self.world.tables.function_values.get(&function) {
            return known;
        }
        let module = &mut *self.code.module;
        let (params, results) = (
            [vec![Ptr], module[function].param_types()].concat(),
            module[function].results.clone(),
        );
        let id = module.declare(module[function].name.clone(), &params, &results);
        (module[id].file, module[id].line) = (module[function].file.clone(), module[function].line);
        self.forwarder(id, 1, |_, _| Callee::direct(function));
        let data = self.read_only(8, [(0, id.into())]);
        self.world.tables.function_values.insert(function, data);
        data
    }

    /// What a method table leads to: a function of an interface's data word.
    pub fn interface_entry(&mut self, ty: TypeId, method: &Lookup) -> FunctionId {
        if let Some(&known) = self.world.tables.interface_entries.get(&(ty, method.name)) {
            return known;
        }
        let name = self.method_name(ty, self.world.program.text(method.name.name));
        let id = self.declare_function(name, &[Ptr], method.ty);
        self.world.tables.interface_entries.insert((ty, method.name), id);
        self.forwarder(id, 1, |body, data| {
            body.check_value_receiver(ty, method, data[0]);
            let receiver = if body.is_direct(ty) {
                Place { ty, at: At::Parts(data.into()) }
            } else {
                Place::memory(ty, data[0])
            };
            body.method(receiver, method, false)
        })
    }

    /// Go has a message of its own for a value's method that is reached through a nil pointer.
    fn check_value_receiver(&mut self, ty: TypeId, method: &Lookup, pointer: Operand) {
        if let Member::Method { receiver, pointer_receiver: false, .. } = method.member
            && method.path.is_empty()
            && receiver != ty
        {
            let is_nil = self.op(Op::Eq, (pointer, Operand::NULL));
            self.rarely(is_nil, |this| {
                let name = this.world.program.text(method.name.name).to_owned();
                let (receiver, text) = (this.descriptor(receiver), this.text(name.as_bytes()));
                this.runtime(
                    "failNilReceiver",
                    vec![receiver.into(), text.into(), int(name.len())],
                );
                this.end_block(Exit::Unreachable);
            });
        }
    }

    /// `T.m`.
    pub fn method_expr(&mut self, selector: ExprId, base: ExprId, ty: TypeId) -> Value {
        let receiver = self.type_of(base);
        let method = self.selected(selector, receiver);
        Value::scalar(ty, self.method_closure(receiver, &method, ty))
    }

    /// A function of type `ty` that takes a method's receiver as its first argument.
    pub fn method_closure(&mut self, receiver: TypeId, method: &Lookup, ty: TypeId) -> Operand {
        let name = self.method_name(receiver, self.world.program.text(method.name.name));
        let id = self.declare_function(name, &[Ptr], ty);
        let leading = 1 + self.shape(receiver).scalars().len();
        self.forwarder(id, leading, |body, params| {
            let receiver = body.as_place(Value { ty: receiver, parts: params[1..].into() });
            body.method(receiver, method, false)
        });
        self.closure(id, &[])
    }

    /// `x.m`.
    pub fn method_value(&mut self, selector: ExprId, base: ExprId, ty: TypeId) -> Value {
        let receiver = self.place(base);
        let method = self.selected(selector, receiver.ty);
        let of_interface = self.method_name(receiver.ty, self.world.program.text(method.name.name));
        let Callee { code, leading } = self.method(receiver, &method, true);
        let name = if let Operand::Function(id) = code {
            &self.code.module[id].name
        } else {
            &of_interface
        };
        let (words, name) = ([&[code], &leading[..]].concat(), format!("{name}-fm"));
        let (types, id) = (self.scalars(&words), self.declare_function(name, &[Ptr], ty));
        let large_receiver = self.large_receiver(&method);
        self.forwarder(id, 1, |body, closure| {
            let mut leading = body.unpack_closure(closure[0], &types);
            let loaded = leading.remove(0);
            // The method may change its copy, and the closure may be called again.
            large_receiver.inspect(|&ty| leading[0] = body.spill(&Value::scalar(ty, leading[0])));
            Callee { code: if let Operand::Function(_) = code { code } else { loaded }, leading }
        });
        Value::scalar(ty, self.closure(id, &words))
    }

    /// The code and the closure of a function with no parameters or results, which does `work`
    /// with `words`.
    pub fn thunk(
        &mut self,
        words: &[Operand],
        work: impl FnOnce(&mut Body<'_, 'p>, &[Operand]),
    ) -> Vec<Operand> {
        let nothing =
            Signature { params: Types::default(), results: Types::default(), variadic: false };
        let (ty, name) =
            (self.program().intern(Type::Func(nothing)), self.code.function().name.clone());
        let is_variable = |word: &Operand| matches!(word, Operand::Var(_));
        let captured: Vec<_> = words.iter().copied().filter(is_variable).collect();
        let (types, id) = (self.scalars(&captured), self.declare_function(name, &[Ptr], ty));
        self.code.module[id].wrapper = true;
        self.nested(id, |body, params| {
            let mut loaded = body.unpack_closure(params[0], &types).into_iter();
            let words: Vec<_> = words
                .iter()
                .map(|word| is_variable(word).then(|| loaded.next()).flatten().unwrap_or(*word))
                .collect();
            work(body, &words);
            body.code.ret(());
        });
        vec![id.into(), self.closure(id, &captured)]
    }

    /// Makes the rest of the function the outermost of a goroutine: a panic that gets this far is put
    /// into words, while its value still exists.
    pub fn explain_panics(&mut self, is_main: bool) {
        let (pad, rest) = (self.code.new_block(), self.code.new_block());
        self.code.jump(rest);
        self.code.block = pad;
        self.code.current().cold = true;
        self.runtime("explainPanic", vec![truth(is_main)]);
        self.code.effect(Service::Resume, ());
        let results = self.code.function().results.clone();
        self.code.ret(Vec::from_iter(results.into_iter().map(|ty| Operand::Const(ty, 0))));
        self.code.block = rest;
        self.code.current().unwind = Some(pad);
    }
}
