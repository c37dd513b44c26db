//! Functions: declared ones, and literals with what they capture.

use std::sync::Arc;

use gort_codegen::Type::Ptr;
use gort_codegen::{Exit, FunctionId, Op, Operand, Type as Scalar};
use gort_golang::syntax::{Expr, ExprId, FuncId};
use gort_golang::types::{TypeId, Types};
use gort_golang::{Function, ObjectId, ObjectKind};

use crate::places::{At, Place};
use crate::reflection::Need;
use crate::{Body, Generics, Parts, Value};

/// A variable that a closure takes with it: its address, or its parts if it never changes.
pub(crate) struct Capture {
    object: ObjectId,
    place: Place,
}

impl<'p> Body<'_, 'p> {
    pub fn library_member(&self, package: &str, name: &str) -> ObjectId {
        let program = &*self.world.program;
        let member = program.package(package).and_then(|package| program.member(package, name));
        member.unwrap_or_else(|| panic!("the library declares {package}.{name}"))
    }

    /// Calls a function of package runtime, or `abi.Name`, with the parts of its arguments.
    pub fn runtime(&mut self, name: &str, arguments: Vec<Operand>) -> Parts {
        let function = self.runtime_function(name);
        let results = self.code.module[function].results.clone();
        self.code.call(function, arguments, &results).into_iter().map(Operand::from).collect()
    }

    pub fn runtime_function(&mut self, name: &str) -> FunctionId {
        let (package, name) =
            name.strip_prefix("abi.").map_or(("runtime", name), |name| ("internal/abi", name));
        self.library_function(package, name)
    }

    pub fn library_function(&mut self, package: &str, name: &str) -> FunctionId {
        let ObjectKind::Func(func) = self.world.program[self.library_member(package, name)].kind
        else {
            unreachable!("{package}.{name} is a function")
        };
        self.instance(func, Types::default())
    }

    /// The declared function that an expression names, if it names one.
    pub fn named_function(&mut self, expr: ExprId) -> Option<FunctionId> {
        let program = &*self.world.program;
        let expr = program.unparen(expr);
        if let Some(instance) = program.instance(expr).cloned() {
            let args = instance.args.iter().map(|&arg| self.concrete(arg)).collect();
            return Some(self.instance(instance.func, args));
        }
        let is_name = matches!(program[expr].kind, Expr::Name(_) | Expr::Selector { .. });
        let ObjectKind::Func(func) = program[program.object_of(expr).filter(|_| is_name)?].kind
        else {
            return None;
        };
        Some(self.instance(func, Types::default()))
    }

    /// A declared function with these type arguments. Its body is lowered later.
    pub fn instance(&mut self, func: FuncId, args: Types) -> FunctionId {
        if let Some(&known) = self.world.tables.functions.get(&(func, args.clone())) {
            return known;
        }
        if let Err(errors) = self.program().check_body(func) {
            self.world.error.get_or_insert(errors.into());
        }
        let source = self.world.program.function(func).clone();
        let outer = std::mem::replace(
            &mut self.generics,
            Generics { params: source.type_params.clone(), args: args.clone() },
        );
        let receiver = source.receiver.map(|receiver| self.variable_type(receiver));
        let leading = receiver.map_or(Vec::new(), |ty| self.shape(ty).scalars());
        let (name, signature) =
            (self.function_name(&source, receiver), self.concrete(source.signature));
        self.generics = outer;

        let id = self.declare_function(name, &leading, signature);
        let location = self.world.program.location(self.world.program[func].span);
        (self.code.module[id].file, self.code.module[id].line) = (location.file, location.line);
        let directives = self.world.program[func].kind.directives;
        if self.world.program.directives(directives, "uintptrescapes").next().is_some() {
            self.world.tables.address_takers.push(id.into());
        }
        self.world.tables.functions.insert((func, args.clone()), id);
        self.world.tables.unlowered.push_back((func, args, id));
        id
    }

    /// Declares a function that takes `leading` and then what a Go function of type `ty` does.
    pub fn declare_function(&mut self, name: String, leading: &[Scalar], ty: TypeId) -> FunctionId {
        let signature = self.signature(ty);
        let (params, results) = self.machine_signature(&signature);
        let (id, file) = (
            self.code.module.declare(name, &[leading, &params].concat(), &results),
            self.code.function().file.clone(),
        );
        (self.code.module[id].file, self.code.module[id].line) = (file, self.code.line);
        id
    }

    /// Writes another function. `write` gets its parameters.
    pub fn nested<T>(
        &mut self,
        id: FunctionId,
        write: impl FnOnce(&mut Body<'_, 'p>, &[Operand]) -> T,
    ) -> T {
        let mut body = Body::new(self.code.module.define(id), self.world, self.generics.clone());
        body.source = self.source.clone();
        let params: Vec<_> =
            (0..body.code.function().params).map(|index| body.code.param(index).into()).collect();
        let written = write(&mut body, &params);
        body.code
            .function()
            .blocks
            .iter_mut()
            .for_each(|block| _ = block.exit.get_or_insert(Exit::Unreachable));
        written
    }

    pub fn lower_instance(&mut self, func: FuncId, args: Types, id: FunctionId) {
        let (source, directives) =
            (self.world.program.function(func).clone(), self.world.program[func].kind.directives);
        self.code.module[id].noinline =
            self.world.program.directives(directives, "noinline").next().is_some();
        let directive = self.world.program.directives(directives, "gort").next().map(str::to_owned);
        let directive = directive.filter(|_| self.world.program[source.package].is_library);
        let is_for_maps = directive.as_deref() == Some("given maps");
        if is_for_maps && self.put_off(Need::MapCode(func, id), id) {
            return;
        }
        self.code.module[id].wrapper = directive.is_some() && !is_for_maps;
        self.nested(id, |body, params| {
            body.generics = Generics { params: source.type_params.clone(), args };
            if source.body.is_some() {
                body.function_body(source, params)
            } else {
                body.intrinsic(&directive.unwrap_or_default(), params)
            }
        });
    }

    /// The body of a function that a `//go:gort` directive supplies.
    fn intrinsic(&mut self, directive: &str, params: &[Operand]) {
        let call = match directive.split_once(' ') {
            None if directive == "exports" => return self.list_exports(),
            Some(("needs", name)) => return self.need(name),
            Some(("op", name)) => Op::named(name).map(|op| (op, params.to_vec())),
            Some(("host", name)) => self
                .world
                .tables
                .externs
                .get(name)
                .map(|&host| (Op::Call, [&[host], params].concat())),
            _ => None,
        };
        let Some((op, operands)) = call else {
            return self.unsupported(format!("missing function body {directive}").trim_end());
        };
        if op == Op::CompareSwap || op.name().starts_with("atomic_") {
            self.code.effect(Op::CheckNil, (operands[0],));
        }
        let results: Vec<_> =
            self.code.function().results.clone().into_iter().map(|ty| self.code.var(ty)).collect();
        self.code.assign(&results, op, operands);
        self.code.ret(results);
    }

    /// Takes the parts of a value of type `ty` off the front of `params`.
    pub fn take(&mut self, params: &mut &[Operand], ty: TypeId) -> Value {
        let count = self.shape(ty).scalars().len();
        Value {
            ty,
            parts: params.split_off(..count).expect("there is a parameter for each part").into(),
        }
    }

    fn function_body(&mut self, source: Arc<Function>, mut params: &[Operand]) {
        self.source = Some(source.clone());
        for &object in source.receiver.iter().chain(&source.params) {
            let ty = self.variable_type(object);
            let value = self.take(&mut params, ty);
            if self.needs_cell(object, false) {
                self.declare(object, Some(&value), false);
            } else {
                let (name, place) = (
                    self.world.program.text(self.world.program[object].name).to_owned(),
                    self.as_place(value.clone()),
                );
                value.parts.iter().for_each(|&part| {
                    self.code.function()[crate::places::var(part)].name = name.as_str().into()
                });
                self.variables.insert(object, place);
            }
        }
        let results: Vec<_> =
            source.results.iter().map(|&object| self.declare(object, None, true)).collect();

        let (leave, recovered) = (self.code.new_block(), self.code.new_block());
        self.leave = Some(leave);
        let body = source.body.expect("it is not an intrinsic");
        self.stmt(body);
        self.code.fall_into(leave);
        self.at_span(self.world.program[body].span.last());
        self.code.effect(Op::RunDefers, ());
        self.code.fall_into(recovered);
        self.code.function().recovered = Some(recovered);
        self.return_from(results, params);
    }

    /// Returns what the places hold. `params` are the caller's places for the large results.
    pub fn return_from(
        &mut self,
        results: impl IntoIterator<Item = Place>,
        mut params: &[Operand],
    ) {
        let mut returned = Vec::new();
        for place in results {
            let value = self.load(&place);
            match self.shape(value.ty).is_large() {
                true => self.store(
                    &Place::memory(value.ty, *params.split_off_first().expect("it has a place")),
                    &value,
                ),
                false => returned.extend(value.parts),
            }
        }
        self.code.ret(returned);
    }

    /// The variables, and the words that a closure needs for them.
    pub fn captures(&mut self, objects: &[ObjectId]) -> (Vec<Capture>, Vec<Operand>) {
        let captures: Vec<_> = objects
            .iter()
            .map(|&object| Capture { object, place: self.variable(object) })
            .collect();
        let words = |capture: &Capture| match &capture.place.at {
            At::Parts(parts) => parts.to_vec(),
            _ => vec![self.address(&capture.place)],
        };
        let words = captures.iter().flat_map(words).collect();
        (captures, words)
    }

    /// Loads the words of a closure, which have these types.
    pub fn unpack_closure(&mut self, closure: Operand, types: &[Scalar]) -> Vec<Operand> {
        types
            .iter()
            .zip(1i64..)
            .map(|(&ty, index)| self.code.typed(ty, Op::Load, (closure, 8 * index)).into())
            .collect()
    }

    pub fn scalars(&self, operands: &[Operand]) -> Vec<Scalar> {
        operands.iter().map(|&operand| self.code.type_of(operand)).collect()
    }

    pub fn bind_captures(&mut self, captures: Vec<Capture>, mut words: &[Operand]) {
        for Capture { object, place: Place { ty, at } } in captures {
            let place = match at {
                At::Parts(_) => Place { ty, at: At::Parts(self.take(&mut words, ty).parts) },
                _ => Place::memory(ty, *words.split_off_first().expect("there is a word for it")),
            };
            self.variables.insert(object, place);
        }
    }

    pub fn closure(&mut self, function: FunctionId, words: &[Operand]) -> Operand {
        match words {
            [] => self.read_only(8, [(0, function.into())]).into(),
            _ => self.op(Op::Closure, [&[function.into()], words].concat()),
        }
    }

    /// A name for the next function inside this one.
    pub fn inner_name(&mut self, kind: &str) -> String {
        self.literals += 1;
        format!("{}{kind}{}", self.code.function().name.clone(), self.literals)
    }

    /// The code of a literal, and its closure.
    pub fn function_literal(&mut self, literal: FuncId) -> (FunctionId, Operand) {
        let source = self.world.program.function(literal).clone();
        let is_inside_literal = self.source.as_ref().is_some_and(|outer| outer.object.is_none());
        let (name, ty) = (
            self.inner_name(if is_inside_literal { "." } else { ".func" }),
            self.concrete(source.signature),
        );
        self.at_span(self.world.program[literal].span);
        let (id, (captures, words)) =
            (self.declare_function(name, &[Ptr], ty), self.captures(&source.captures));
        let types = self.scalars(&words);
        self.nested(id, |body, params| {
            let words = body.unpack_closure(params[0], &types);
            body.bind_captures(captures, &words);
            body.function_body(source, &params[1..]);
        });
        (id, self.closure(id, &words))
    }
}
