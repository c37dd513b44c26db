//! The meaning of the IR, written as plainly as it can be. It shares nothing with the compiler: its
//! memory never moves and is never freed, and deferred calls are a list.

use gort_codegen::{BlockId, Exit, Function, Inst, Module, Op, Operand, Service, Type};
use gort_runtime::Fault;
use gort_runtime::abi::FaultCode;

use crate::arithmetic::{compute, truncate};

type Outcome = Result<Vec<u64>, Fault>;

pub struct Interpreter<'a> {
    module: &'a Module,
    memory: Vec<Vec<u64>>,
    globals: Vec<u64>,
    data: Vec<u64>,
}

/// A panic that has landed in a frame.
struct Landed {
    fault: Fault,
    recovered: bool,
}

struct Frame<'a, 'caller> {
    function: &'a Function,
    vars: Vec<u64>,
    slots: Vec<u64>,
    deferred: Vec<(Operand, Vec<u64>)>,
    landed: Option<Landed>,
    landed_in_caller: Option<&'caller mut Landed>,
}

fn copy(to: u64, from: u64, bytes: usize) {
    // SAFETY: generated programs touch only their own objects.
    unsafe { (to as *mut u8).copy_from(from as *const u8, bytes) }
}

fn load(address: u64, ty: Type) -> u64 {
    let mut bits = 0u64;
    copy(&raw mut bits as u64, address, ty.size());
    bits
}

fn store(address: u64, ty: Type, bits: u64) {
    copy(address, &raw const bits as u64, ty.size());
}

impl<'a> Interpreter<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut this = Self { module, memory: Vec::new(), globals: Vec::new(), data: Vec::new() };
        this.globals = module
            .globals
            .iter()
            .map(|global| this.allocate(module[global.layout].size()))
            .collect();
        for data in &module.data {
            let address = this.allocate(data.bytes.len());
            copy(address, data.bytes.as_ptr() as u64, data.bytes.len());
            for &(offset, target) in &data.links {
                let Operand::Function(function) = target else {
                    panic!("only functions are linked")
                };
                store(address + offset as u64, Type::I64, function.0.into());
            }
            this.data.push(address);
        }
        this
    }

    pub fn run(&mut self, name: &str) -> Outcome {
        let function = self.module.functions.iter().find(|function| function.name == name);
        self.call(function.unwrap(), &[], None)
    }

    fn allocate(&mut self, bytes: usize) -> u64 {
        self.memory.push(vec![0; bytes.div_ceil(8).max(1)]);
        self.memory.last_mut().unwrap().as_mut_ptr() as u64
    }

    fn object(&mut self, words: &[u64]) -> u64 {
        let object = self.allocate(size_of_val(words));
        copy(object, words.as_ptr() as u64, size_of_val(words));
        object
    }

    fn values(&self, frame: &Frame, operands: &[Operand]) -> Vec<u64> {
        let value = |operand: &Operand| match *operand {
            Operand::Var(var) => frame.vars[var.index()],
            Operand::Const(_, bits) => bits,
            Operand::Slot(slot) => frame.slots[slot.index()],
            Operand::Global(global) => self.globals[global.index()],
            Operand::Data(data) => self.data[data.index()],
            Operand::Function(id) => id.0.into(),
            Operand::Extern(id) => id.0.into(),
            Operand::Layout(id) => self.module[id].size() as u64,
        };
        operands.iter().map(value).collect()
    }

    fn call(
        &mut self,
        function: &'a Function,
        arguments: &[u64],
        landed_in_caller: Option<&mut Landed>,
    ) -> Outcome {
        let mut vars = arguments.to_vec();
        vars.resize(function.vars.len(), 0);
        let slots = function
            .slots
            .iter()
            .map(|slot| self.allocate(self.module[slot.layout].size()))
            .collect();
        let frame = &mut Frame {
            function,
            vars,
            slots,
            deferred: Vec::new(),
            landed: None,
            landed_in_caller,
        };
        let mut block = BlockId(0);
        loop {
            let fault = match self.block(frame, block) {
                Ok(Ok(next)) => {
                    block = next;
                    continue;
                }
                Ok(Err(results)) => return Ok(results),
                Err(fault) => fault,
            };
            frame.landed = Some(Landed { fault, recovered: false });
            if let Some(pad) = function[block].unwind {
                block = pad;
                continue;
            }
            while let Some((callee, values)) = frame.deferred.pop() {
                match self.dispatch(frame, callee, &values) {
                    Err(fault) => frame.landed = Some(Landed { fault, recovered: false }),
                    Ok(_) => _ = frame.landed.take_if(|landed| landed.recovered),
                }
            }
            match (frame.landed.take(), function.recovered) {
                (Some(landed), _) => return Err(landed.fault),
                (None, Some(recovered)) => block = recovered,
                (None, None) => return Ok(vec![0; function.results.len()]),
            }
        }
    }

    /// Gives the next block, or the function's results.
    fn block(
        &mut self,
        frame: &mut Frame<'a, '_>,
        id: BlockId,
    ) -> Result<Result<BlockId, Vec<u64>>, Fault> {
        let block = &frame.function[id];
        for inst in &block.insts {
            for (var, value) in inst.results.iter().zip(self.inst(frame, inst)?) {
                frame.vars[var.index()] = truncate(frame.function[*var].ty, value);
            }
        }
        let values = self.values(frame, block.exit_operands());
        Ok(match block.exit.as_ref().unwrap() {
            Exit::Jump(next) => Ok(*next),
            Exit::Branch(_, targets) => Ok(targets[usize::from(values[0] == 0)]),
            Exit::Switch(_, targets) => Ok(targets[(values[0] as usize).min(targets.len() - 1)]),
            Exit::Return(_) => self.run_defers(frame).map(|()| Err(values))?,
            Exit::Unreachable => panic!("reached an unreachable"),
        })
    }

    fn run_defers(&mut self, frame: &mut Frame) -> Result<(), Fault> {
        while let Some((callee, values)) = frame.deferred.pop() {
            self.dispatch(frame, callee, &values)?;
        }
        Ok(())
    }

    /// `values` starts with that of the callee.
    fn dispatch(&mut self, frame: &mut Frame, callee: Operand, values: &[u64]) -> Outcome {
        let (code, arguments) = match (callee, frame.function.type_of(callee)) {
            (Operand::Extern(id), _) => {
                let mut results = vec![0; self.module[id].results().len()];
                // SAFETY: these are the arguments that the compiled program passes.
                let outcome = unsafe { self.module[id].call(&values[1..], &mut results) };
                return outcome.map(|()| results);
            }
            (_, Type::Ptr) if values[0] == 0 => return Err(Fault::Nil),
            (_, Type::Ptr) => (load(values[0], Type::I64), values),
            _ => (values[0], &values[1..]),
        };
        self.call(&self.module.functions[code as usize], arguments, frame.landed.as_mut())
    }

    fn inst(&mut self, frame: &mut Frame, inst: &Inst) -> Outcome {
        let values = self.values(frame, &inst.operands);
        let type_at = |index: usize| frame.function.type_of(inst.operands[index]);
        let result = inst.results.first().map_or(Type::I64, |&var| frame.function[var].ty);
        let update = |change: &dyn Fn(u64) -> u64| {
            let old = load(values[0], result);
            store(values[0], result, change(old));
            vec![old]
        };
        match (inst.op, &values[..]) {
            (Op::Load, &[base, offset]) => {
                return Ok(vec![load(base.wrapping_add(offset), result)]);
            }
            (Op::AtomicLoad, _) => return Ok(update(&|old| old)),
            (Op::AtomicSwap, &[_, new]) => return Ok(update(&|_| new)),
            (Op::AtomicAdd, &[_, x]) => return Ok(update(&|old| old.wrapping_add(x))),
            (Op::AtomicAnd, &[_, x]) => return Ok(update(&|old| old & x)),
            (Op::AtomicOr, &[_, x]) => return Ok(update(&|old| old | x)),
            (Op::CompareSwap, &[_, expected, new]) => {
                return Ok(update(&|old| if old == expected { new } else { old }));
            }
            (Op::New, &[size]) => return Ok(vec![self.allocate(size as usize)]),
            (Op::Service(Service::NewArray), &[size, len]) => {
                return Ok(vec![self.allocate((size * len) as usize)]);
            }
            (Op::Closure, words) => return Ok(vec![self.object(words)]),
            (Op::Call, _) => return self.dispatch(frame, inst.operands[0], &values),
            (Op::Service(Service::Recover), &[place]) => {
                return Ok(vec![self.recover(frame, place).into()]);
            }

            (Op::Store, &[base, offset, value]) => {
                store(base.wrapping_add(offset), type_at(2), value)
            }
            (Op::Copy, &[size, to, from]) => copy(to, from, size as usize),
            (Op::Clear, &[size, to]) => copy(to, self.allocate(size as usize), size as usize),
            (Op::Defer, _) => frame.deferred.push((inst.operands[0], values)),
            (Op::RunDefers, _) => self.run_defers(frame)?,
            (Op::CheckNil, [0]) => return Err(Fault::Nil),
            (Op::CheckIndex, &[index, len]) if index >= len => {
                return Err(Fault::Index { index: index as i64, len: len as i64 });
            }
            (Op::Check, &[0, code, x, y]) => {
                return Err(Fault::Check { code: code as u32, operands: [x as i64, y as i64] });
            }
            (Op::CheckNil | Op::CheckIndex | Op::Check | Op::Poll | Op::Prefetch, _) => {}
            (Op::Service(Service::Collect | Service::Gosched), _) => {}
            (Op::Service(Service::Panic), &[kind, data]) => {
                return Err(Fault::Value([kind as usize, data as usize]));
            }
            (Op::Service(Service::Resume), _) => frame
                .landed
                .take()
                .filter(|landed| !landed.recovered)
                .map_or(Ok(()), |landed| Err(landed.fault))?,
            (op, _) => return Ok(vec![compute(op, type_at(0), result, &values)?]),
        }
        Ok(Vec::new())
    }

    fn recover(&mut self, frame: &mut Frame, place: u64) -> bool {
        let landed = frame
            .landed
            .as_mut()
            .or(frame.landed_in_caller.as_deref_mut())
            .filter(|landed| !landed.recovered);
        let words = landed.map(|landed| {
            landed.recovered = true;
            let code = match landed.fault {
                Fault::Value([kind, data]) => return [kind as u64, data as u64],
                Fault::Nil => FaultCode::Nil as u64,
                Fault::Index { .. } => FaultCode::Index as u64,
                Fault::DivideByZero => FaultCode::DivideByZero as u64,
                Fault::Check { code, .. } => FaultCode::FirstCheck as u64 + u64::from(code),
                ref other => panic!("no program raises {other:?}"),
            };
            [0, self.object(&[code])]
        });
        copy(place, words.unwrap_or_default().as_ptr() as u64, 16);
        words.is_some()
    }
}
