//! Everything that leaves the function's own code: calls, services, checks, polls and allocation.
//!
//! A call that returns into a loop makes Cranelift spill on the hot path, even from a cold block. So
//! polls and refills, which do return, use a convention that keeps every register.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    self as clif, AbiParam, BlockArg, InstBuilder, Signature, SourceLoc, Value,
};
use cranelift_codegen::isa::CallConv;
use fixedbitset::FixedBitSet;
use gort_runtime::abi::{
    CURSORS, Cursor, FAULT_OPERANDS, FaultCode, INTERRUPT, LIMIT, NOISE, POLL, SCRATCH,
};
use smallvec::SmallVec;

use super::Target;
use super::body::{Lowering, NEVER, machine_type};
use super::memory::plain;
use crate::{Op, Operand, Service, Type, Var};

pub(super) fn signature(
    params: impl IntoIterator<Item = Type>,
    results: impl IntoIterator<Item = Type>,
) -> Signature {
    let param = |ty| AbiParam::new(machine_type(ty));
    Signature {
        params: params.into_iter().map(param).collect(),
        returns: results.into_iter().map(param).collect(),
        call_conv: CallConv::Tail,
    }
}

enum Callee {
    Direct(clif::FuncRef),
    Indirect(clif::SigRef, Value),
}

impl<'a> Lowering<'a, '_> {
    pub fn import(&mut self, target: Target) -> clif::FuncRef {
        *self.imports.entry(target).or_insert_with(|| {
            let signature = match target {
                Target::Function(id) => signature(
                    self.module[id].param_types(),
                    self.module[id].results.iter().copied(),
                ),
                Target::Service(service) => {
                    signature(service.params().iter().copied(), service.results().iter().copied())
                }
                Target::Fault(_) => signature([], []),
                Target::Pause | Target::Poll | Target::Room | Target::Morestack => {
                    Signature::new(CallConv::PreserveAll)
                }
            };
            let name = clif::UserExternalName::new(0, self.frame.targets.len() as u32);
            self.frame.targets.push(target);
            let name =
                clif::ExternalName::user(self.builder.func.declare_imported_user_function(name));
            let signature = self.builder.import_signature(signature);
            self.builder.import_function(clif::ExtFuncData {
                name,
                signature,
                colocated: true,
                patchable: false,
            })
        })
    }

    /// A word of the running thread's state. The thread may differ after any stop.
    pub fn thread_word(&mut self, offset: i32) -> Value {
        let thread = self.builder.ins().get_pinned_reg(I64);
        self.builder.ins().load(I64, plain(), thread, offset)
    }

    /// A step of the thread's linear congruential generator, which has Knuth's multiplier.
    pub fn noise(&mut self) -> Value {
        let last = self.thread_word(NOISE);
        let product = self.builder.ins().imul_imm_s(last, 6_364_136_223_846_793_005);
        let (next, thread) =
            (self.builder.ins().iadd_imm_s(product, 1), self.builder.ins().get_pinned_reg(I64));
        self.builder.ins().store(plain(), next, thread, NOISE);
        next
    }

    /// Emits one call, marked so that its return address can be given a map.
    fn at_stop<T>(&mut self, live: &'a FixedBitSet, emit: impl FnOnce(&mut Self) -> T) -> T {
        self.builder.set_srcloc(SourceLoc::new(self.frame.stops.len() as u32));
        self.frame.stops.push((live, self.place));
        let emitted = emit(self);
        self.builder.set_srcloc(SourceLoc::default());
        emitted
    }

    /// A call during which the stack may move or unwind.
    fn invoke(
        &mut self,
        callee: Callee,
        arguments: &[Value],
        live: &'a FixedBitSet,
        cold: bool,
    ) -> SmallVec<[Value; 8]> {
        self.send_home(live, true);
        self.globals = None;
        let Some(pad) = self.function[self.block].unwind else {
            let call = self.at_stop(live, |this| match callee {
                Callee::Direct(function) => this.builder.ins().call(function, arguments),
                Callee::Indirect(signature, code) => {
                    this.builder.ins().call_indirect(signature, code, arguments)
                }
            });
            return self.builder.inst_results(call).into();
        };

        let signature = match callee {
            Callee::Direct(function) => self.builder.func.dfg.ext_funcs[function].signature,
            Callee::Indirect(signature, _) => signature,
        };
        let (landing, next) = (self.edge(pad), self.new_block(cold));
        let returns = self.builder.func.dfg.signatures[signature].returns.clone();
        let results = returns
            .iter()
            .map(|result| self.builder.append_block_param(next, result.value_type))
            .collect();
        let returned: Vec<_> = (0..returns.len() as u32).map(BlockArg::TryCallRet).collect();
        let dfg = &mut self.builder.func.dfg;
        let (normal, landing) = (dfg.block_call(next, &returned), dfg.block_call(landing, &[]));
        let table = clif::ExceptionTableData::new(
            signature,
            normal,
            [clif::ExceptionTableItem::Default(landing)],
        );
        let table = dfg.exception_tables.push(table);
        self.at_stop(live, |this| match callee {
            Callee::Direct(function) => this.builder.ins().try_call(function, arguments, table),
            Callee::Indirect(_, code) => {
                this.builder.ins().try_call_indirect(code, arguments, table)
            }
        });
        self.go_on_in(next);
        results
    }

    /// Switches to a block whose predecessors have all been emitted.
    pub fn go_on_in(&mut self, block: clif::Block) {
        self.builder.switch_to_block(block);
        self.builder.seal_block(block);
    }

    fn define_all(&mut self, vars: &[Var], values: &[Value]) {
        vars.iter().zip(values).for_each(|(&var, &value)| self.define(var, value));
    }

    pub fn call(&mut self, operands: &[Operand], results: &[Var], live: &'a FixedBitSet) {
        let arguments = self.values(&operands[1..]);
        let callee = match operands[0] {
            Operand::Function(id) => Callee::Direct(self.import(Target::Function(id))),
            code => {
                let params = operands[1..].iter().map(|&argument| self.function.type_of(argument));
                let signature = signature(params, results.iter().map(|&var| self.function[var].ty));
                Callee::Indirect(self.builder.import_signature(signature), self.value(code))
            }
        };
        let values = self.invoke(callee, &arguments, live, false);
        self.define_all(results, &values);
    }

    /// `live` is there unless the service is a leaf.
    pub fn service(
        &mut self,
        service: Service,
        operands: &[Operand],
        results: &[Var],
        live: Option<&'a FixedBitSet>,
    ) {
        let (arguments, function) = (self.values(operands), self.import(Target::Service(service)));
        let values = match live {
            Some(live) => self.invoke(Callee::Direct(function), &arguments, live, false),
            None => {
                let call = self.builder.ins().call(function, &arguments);
                self.builder.inst_results(call).into()
            }
        };
        self.define_all(results, &values);
    }

    /// Runs `rare` if `condition` is as given, and goes on in `next`. Pointers stay where they were.
    fn aside(&mut self, condition: Value, when: bool, rare: impl FnOnce(&mut Self, clif::Block)) {
        let (aside, next) = (self.new_block(true), self.new_block(false));
        let (then, otherwise) = if when { (aside, next) } else { (next, aside) };
        self.builder.ins().brif(condition, then, &[], otherwise, &[]);
        let before = (self.here.clone(), self.globals);
        self.go_on_in(aside);
        rare(self, next);
        (self.here, self.globals) = before;
        self.go_on_in(next);
    }

    /// A check, or that of a division.
    pub fn check(&mut self, op: Op, operands: &[Operand], live: &'a FixedBitSet) {
        let (passes, code, details): (_, _, &[_]) = match (op, operands) {
            (Op::CheckNil, &[pointer]) => (self.value(pointer), FaultCode::Nil as u64, &[]),
            (Op::CheckIndex, _) => {
                (self.compute(Op::LtU, operands, Type::I8), FaultCode::Index as u64, operands)
            }
            (Op::Check, &[passes, Operand::Const(_, code), ref details @ ..]) => {
                (self.value(passes), FaultCode::FirstCheck as u64 + code, details)
            }
            _ => (self.value(operands[1]), FaultCode::DivideByZero as u64, &[]),
        };
        // As arguments, the operands would tie the hot path's values to certain registers.
        self.aside(passes, false, |this, _| {
            let thread = this.builder.ins().get_pinned_reg(I64);
            for (value, offset) in
                this.values(details).into_iter().zip((FAULT_OPERANDS..).step_by(8))
            {
                this.builder.ins().store(plain(), value, thread, offset);
            }
            let fault = Callee::Direct(this.import(Target::Fault(code)));
            this.invoke(fault, &[], live, true);
            this.builder.ins().trap(NEVER);
        });
    }

    fn pause(&mut self, request: u64, live: &'a FixedBitSet) {
        self.send_home(live, false);
        let (thread, request) = (
            self.builder.ins().get_pinned_reg(I64),
            self.builder.ins().iconst(I64, request as i64),
        );
        self.builder.ins().store(plain(), request, thread, SCRATCH);
        let pause = self.import(Target::Pause);
        self.at_stop(live, |this| this.builder.ins().call(pause, &[]));
    }

    pub fn poll(&mut self, live: &'a FixedBitSet) {
        // A poll of one instruction has nowhere to store pointers but in the loop itself.
        if self.away_from_home(live) <= 1 {
            self.send_home(live, false);
            let [poll, room] = [Target::Poll, Target::Room].map(|target| self.import(target));
            self.at_stop(live, |this| this.builder.ins().call(poll, &[]));
            self.builder.ins().call(room, &[]);
            return;
        }
        let limit = self.thread_word(LIMIT);
        let interrupted = self.builder.ins().icmp_imm_s(IntCC::Equal, limit, INTERRUPT as i64);
        self.aside(interrupted, true, |this, next| {
            this.pause(POLL, live);
            this.builder.ins().jump(next, &[]);
        });
    }

    pub fn allocate(&mut self, layout: Operand, result: Var, live: &'a FixedBitSet) {
        let Operand::Layout(id) = layout else { unreachable!("the verifier has seen a layout") };
        let Some(bump) = self.symbols.bumps[id.index()] else {
            return self.service(Service::NewArray, &[layout, 1.into()], &[result], Some(live));
        };
        let (cursors, stride) =
            (self.thread_word(CURSORS), self.value((bump.stride as i64).into()));
        let allocated = self.bump(cursors, bump.cursor * size_of::<Cursor>(), stride, |this| {
            this.pause(this.symbols.layouts[id.index()].0.into(), live);
            this.thread_word(SCRATCH)
        });
        self.define(result, allocated);
    }

    /// It finds the cursor as [`Bump::pointer_free`](gort_runtime::abi::Bump::pointer_free) says.
    pub fn try_new_bytes(&mut self, bytes: Operand) -> Value {
        let (bytes, cursors) = (self.value(bytes), self.thread_word(CURSORS));
        let last = self.builder.ins().iadd_imm_s(bytes, -1);
        let (at_least, most) = (self.builder.ins().bor_imm_u(last, 64), self.value(60.into()));
        let zeros = self.builder.ins().clz(at_least);
        let step = self.builder.ins().isub(most, zeros);
        let (steps, row) =
            (self.builder.ins().ushr(last, step), self.builder.ins().iadd_imm_s(step, -3));
        let row = self.builder.ins().imul_imm_s(row, 8);
        let (index, steps) =
            (self.builder.ins().iadd(row, steps), self.builder.ins().iadd_imm_s(steps, 1));
        let offset = self.builder.ins().imul_imm_s(index, size_of::<Cursor>() as i64);
        let (cursor, stride) =
            (self.builder.ins().iadd(cursors, offset), self.builder.ins().ishl(steps, step));
        self.bump(cursor, 0, stride, |this| this.value(Operand::NULL))
    }

    /// Takes an object from the cursor at `offset` from `base`, or else gives what `spent` does.
    fn bump(
        &mut self,
        base: Value,
        offset: usize,
        stride: Value,
        spent: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let [next_at, end_at] =
            [std::mem::offset_of!(Cursor, next), std::mem::offset_of!(Cursor, end)]
                .map(|field| (offset + field) as i32);
        let object = self.builder.ins().load(I64, plain(), base, next_at);
        let next = self.builder.ins().iadd(object, stride);
        let end = self.builder.ins().load(I64, plain(), base, end_at);
        let is_spent = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, next, end);

        let done = self.new_block(false);
        let allocated = self.builder.append_block_param(done, I64);
        self.aside(is_spent, true, |this, _| {
            let object = spent(this);
            this.builder.ins().jump(done, &[object.into()]);
        });
        self.builder.ins().store(plain(), next, base, next_at);
        self.builder.ins().jump(done, &[object.into()]);
        self.go_on_in(done);
        allocated
    }
}
