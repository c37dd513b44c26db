//! The rules of the IR. Everything after this takes them for granted.

use foldhash::HashSet;

use crate::Type::{I8, I64, Ptr};
use crate::flow::is_in_loop;
use crate::ir::WORD;
use crate::text::Printer;
use crate::{
    Block, BlockId, Data, Error, Exit, Function, Inst, Layout, LayoutId, Module, Op, Operand, Type,
};

/// The most bytes that one function's slots may take.
const MAX_FRAME: usize = 256 << 20;

type Verdict = Result<(), String>;

fn require(holds: bool, message: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(message()) }
}

fn list(types: &[Type]) -> String {
    format!("({})", types.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
}

fn same(what: &str, wanted: &[Type], found: &[Type]) -> Verdict {
    require(wanted == found, || {
        format!("the {what} should be {}, not {}", list(wanted), list(found))
    })
}

impl Module {
    /// Checks the module's structure and types. The error names the instruction that is wrong.
    pub fn verify(&self) -> Result<(), Error> {
        let at = |place: String| move |message| Error::Invalid { place, message };
        for global in &self.globals {
            self.has_layout(global.layout)
                .map_err(|message| at(format!("global {}", global.name))(message))?;
        }
        let globals: Vec<_> =
            self.globals.iter().map(|global| self[global.layout].clone()).collect();
        require(Layout::record(&globals).is_some(), || "they are too large".into())
            .map_err(at("globals".into()))?;
        for data in &self.data {
            self.verify_data(data).map_err(|message| at(format!("data {}", data.name))(message))?;
        }
        let fault_type = self.fault_type.map_or(Ok(()), |data| self.has_item(data.into()));
        fault_type.map_err(at("fault_type".into()))?;

        let mut exported = HashSet::default();
        for function in &self.functions {
            let verifier = Verifier { module: self, function };
            let unique = !function.export || exported.insert(&function.name);
            let header = require(unique, || "another export has this name".into())
                .and_then(|()| verifier.header());
            header.map_err(|message| at(format!("function {}", function.name))(message))?;
        }
        self.functions.iter().try_for_each(|function| Verifier { module: self, function }.body())
    }

    fn has_layout(&self, layout: LayoutId) -> Verdict {
        self.has_item(layout.into())
    }

    fn has_item(&self, operand: Operand) -> Verdict {
        let exists = match operand {
            Operand::Global(id) => id.index() < self.globals.len(),
            Operand::Data(id) => id.index() < self.data.len(),
            Operand::Function(id) => id.index() < self.functions.len(),
            Operand::Layout(id) => id.index() < self.layouts.len(),
            Operand::Extern(id) => id.index() < self.externs.len(),
            Operand::Const(ty, bits) => Operand::constant(ty, bits) == operand,
            Operand::Var(_) | Operand::Slot(_) => false,
        };
        require(exists, || format!("there is no {operand:?}"))
    }

    fn verify_data(&self, data: &Data) -> Verdict {
        data.links.iter().try_for_each(|&(offset, target)| {
            let fits = offset % WORD == 0 && offset / WORD < data.bytes.len() / WORD;
            require(fits, || format!("there is no word at offset {offset}"))?;
            let is_fixed =
                matches!(target, Operand::Function(_) | Operand::Data(_) | Operand::Layout(_));
            require(is_fixed, || "it can link only to functions, data and layouts".into())?;
            self.has_item(target)
        })
    }
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Verifier<'_> {
    /// Checks all that an instruction's description needs to be printed, and calls need to be checked.
    fn header(&self) -> Verdict {
        let Self { module, function } = *self;
        require(function.params <= function.vars.len(), || {
            "it has fewer variables than parameters".into()
        })?;
        require(!function.blocks.is_empty(), || "it has no block".into())?;
        function.slots.iter().try_for_each(|slot| module.has_layout(slot.layout))?;
        let frame = function
            .slots
            .iter()
            .fold(0, |bytes, slot| module[slot.layout].size().saturating_add(bytes));
        require(frame <= MAX_FRAME, || {
            format!("its slots take {frame} bytes, and the limit is {MAX_FRAME}")
        })?;

        let blocks =
            function.blocks.iter().flat_map(crate::flow::successors).chain(function.recovered);
        for block in blocks {
            require(block.index() < function.blocks.len(), || format!("there is no {block:?}"))?;
        }
        let results =
            function.blocks.iter().flat_map(|block| &block.insts).flat_map(|inst| &inst.results);
        for operand in
            function.blocks.iter().flat_map(Block::operands).chain(results.map(|&var| var.into()))
        {
            match operand {
                Operand::Var(var) if var.index() < function.vars.len() => {}
                Operand::Slot(slot) if slot.index() < function.slots.len() => {}
                _ => module.has_item(operand)?,
            }
        }

        for &(var, layout) in &function.channels {
            module.has_layout(layout)?;
            let is_pointer_param = var.index() < function.params && function[var].ty == Ptr;
            require(is_pointer_param, || "only a ptr parameter can be a channel".into())?;
            require(!module[layout].has_pointers(), || {
                "the host's channels cannot carry pointers".into()
            })?;
        }
        if function.export {
            require(!function.results.contains(&Ptr), || "an export cannot return a ptr".into())?;
            let is_channel = |index| function.channels.iter().any(|(var, _)| var.index() == index);
            let mut pointers = (0..function.params).filter(|&index| function.vars[index].ty == Ptr);
            require(pointers.all(is_channel), || {
                "an export's parameters must be numbers or channels".into()
            })?;
        }
        Ok(())
    }

    fn body(&self) -> Result<(), Error> {
        let function = self.function;
        let defers =
            function.blocks.iter().flat_map(|block| &block.insts).any(|inst| inst.op == Op::Defer);
        for id in function.block_ids() {
            let block = &function[id];
            let invalid = |inst: Option<&Inst>, message| {
                let printer = Printer::new(self.module);
                let place = printer.locate(function, id, inst);
                Error::Invalid { place, message }
            };
            for inst in &block.insts {
                self.inst(inst, id).map_err(|message| invalid(Some(inst), message))?;
            }
            let pad = require(!defers || block.unwind.is_none(), || {
                "a function that defers gets its own landing pad".into()
            });
            pad.and_then(|()| self.exit(block)).map_err(|message| invalid(None, message))?;
        }
        Ok(())
    }

    fn types(&self, operands: &[Operand]) -> smallvec::SmallVec<[Type; 8]> {
        operands.iter().map(|&operand| self.function.type_of(operand)).collect()
    }

    fn exit(&self, block: &Block) -> Verdict {
        no_externs(block.exit_operands())?;
        let types = self.types(block.exit_operands());
        match block.exit.as_ref().ok_or("the block does not end")? {
            Exit::Switch(_, targets) if targets.is_empty() => {
                Err("it needs a block to go to".into())
            }
            Exit::Branch(..) | Exit::Switch(..) => {
                require(types[0].is_integer(), || format!("it needs an integer, not {}", types[0]))
            }
            Exit::Return(operands) => {
                same("results", &self.function.results, &types)?;
                no_slots(operands)
            }
            Exit::Jump(_) | Exit::Unreachable => Ok(()),
        }
    }

    fn inst(&self, inst: &Inst, block: BlockId) -> Verdict {
        let Inst { op, operands, .. } = inst;
        let types = self.types(operands);
        let results: smallvec::SmallVec<[_; 8]> =
            inst.results.iter().map(|&var| self.function[var].ty).collect();
        let signature = |wanted: &[Type], gives: &[Type]| {
            same("operands", wanted, &types)?;
            same("results", gives, &results)
        };
        // The type of an operand or of the result, which must be of a certain kind.
        let pick = |ty: Option<&Type>, (kind, accepts): Kind| match ty {
            Some(&ty) if accepts(ty) => Ok(ty),
            Some(ty) => Err(format!("it needs {kind}, not {ty}")),
            None => Err("it has too few operands or results".to_owned()),
        };
        let (operand, result) =
            (|index: usize, kind| pick(types.get(index), kind), |kind| pick(results.first(), kind));
        let unary = |kind| operand(0, kind).and_then(|ty| signature(&[ty], &[ty]));
        let binary = |kind| operand(0, kind).and_then(|ty| signature(&[ty, ty], &[ty]));
        let compare = |kind| operand(0, kind).and_then(|ty| signature(&[ty, ty], &[I8]));
        let update = |kind| operand(1, kind).and_then(|ty| signature(&[Ptr, ty], &[ty]));
        let layout_first = || {
            require(matches!(operands.first(), Some(Operand::Layout(_))), || {
                "its first operand must be a layout".into()
            })
        };

        let is_call = matches!(op, Op::Call | Op::Go | Op::Defer);
        no_externs(&operands[usize::from(is_call).min(operands.len())..])?;
        match op {
            Op::Move => unary(ANY),
            Op::Choose => {
                operand(1, ANY).and_then(|ty| signature(&[operand(0, INTEGER)?, ty, ty], &[ty]))
            }
            Op::Add | Op::Sub | Op::Mul | Op::Div => binary(NUMBER),
            Op::Neg => unary(NUMBER),
            Op::DivU | Op::Rem | Op::RemU | Op::MulHighU | Op::And | Op::Or | Op::Xor => {
                binary(INTEGER)
            }
            Op::Not | Op::LeadingZeros | Op::TrailingZeros | Op::CountOnes | Op::SwapBytes => {
                unary(INTEGER)
            }
            Op::Shl | Op::Shr | Op::ShrU | Op::RotateLeft => {
                operand(0, INTEGER).and_then(|ty| signature(&[ty, operand(1, INTEGER)?], &[ty]))
            }
            Op::Sqrt | Op::Abs | Op::Floor | Op::Ceil | Op::Trunc | Op::Nearest => unary(FLOAT),
            Op::Eq | Op::Ne => compare(ANY),
            Op::Lt | Op::Le => compare(NUMBER),
            Op::LtU | Op::LeU => compare(INTEGER),
            Op::Convert | Op::ConvertU => signature(&[operand(0, NUMBER)?], &[result(NUMBER)?]),
            Op::Bitcast => {
                let (from, to) = (operand(0, ANY)?, result(ANY)?);
                require(from.size() == to.size(), || format!("{from} and {to} differ in size"))?;
                signature(&[from], &[to])
            }
            Op::Hide => signature(&[Ptr], &[Ptr]),
            Op::TryNewBytes => signature(&[I64], &[Ptr]),
            Op::PoolSeat => signature(&[], &[I8]),
            Op::Noise => signature(&[], &[I64]),
            Op::Offset => signature(&[Ptr, I64], &[Ptr]),
            Op::Prefetch => signature(&[Ptr, I64], &[]),
            Op::Load => signature(&[Ptr, I64], &[result(ANY)?])
                .and_then(|()| self.access(operands, results[0], false)),
            Op::Store => signature(&[Ptr, I64, operand(2, ANY)?], &[])
                .and_then(|()| self.access(operands, types[2], true)),
            Op::Copy | Op::Clear => {
                layout_first()?;
                signature(if *op == Op::Copy { &[I64, Ptr, Ptr] } else { &[I64, Ptr] }, &[])?;
                self.whole_access(operands)
            }
            Op::AtomicLoad => signature(&[Ptr], &[result(ATOM)?]),
            Op::AtomicSwap => update(ATOM),
            Op::AtomicAdd | Op::AtomicAnd | Op::AtomicOr => update(INTEGER),
            Op::CompareSwap => operand(1, ATOM).and_then(|ty| signature(&[Ptr, ty, ty], &[ty])),
            Op::New => layout_first().and_then(|()| signature(&[I64], &[Ptr])),
            Op::Closure => {
                let takes_it =
                    |id: crate::FunctionId| self.module[id].param_types().first() == Some(&Ptr);
                let is_code =
                    matches!(operands.first(), Some(&Operand::Function(id)) if takes_it(id));
                require(is_code, || "it needs a function whose first parameter is a ptr".into())?;
                no_slots(operands).and_then(|()| signature(&types, &[Ptr]))
            }
            Op::Call => self.call(operands, &types, &results),
            Op::Go | Op::Defer => {
                signature(&types, &[]).and_then(|()| self.call(operands, &types, &[]))?;
                let outlives = |verdict: Verdict| {
                    verdict.is_err() && (*op == Op::Go || is_in_loop(self.function, block))
                };
                if outlives(no_slots(operands)) { no_slots(operands) } else { Ok(()) }
            }
            Op::RunDefers | Op::Poll => signature(&[], &[]),
            Op::CheckNil => signature(&[Ptr], &[]),
            Op::CheckIndex => signature(&[I64, I64], &[]),
            Op::Check => {
                signature(&[operand(0, INTEGER)?, I64, I64, I64], &[])?;
                let is_code =
                    matches!(operands[1], Operand::Const(_, code) if code <= u32::MAX.into());
                require(is_code, || "its code must be a constant of 32 bits".into())
            }
            // A service's result may be left out.
            Op::Service(service) => signature(
                service.params(),
                if results.is_empty() { &[] } else { service.results() },
            ),
        }
    }

    fn call(&self, operands: &[Operand], types: &[Type], results: &[Type]) -> Verdict {
        let (params, gives) = match *operands.first().ok_or("it has no callee")? {
            Operand::Function(id) => (self.module[id].param_types(), &self.module[id].results[..]),
            Operand::Extern(id) => (self.module[id].params().into(), self.module[id].results()),
            _ => {
                return require(matches!(types[0], I64 | Ptr), || {
                    format!("an {} cannot be called", types[0])
                });
            }
        };
        same("arguments", &params, &types[1..])?;
        same("results", gives, results)
    }

    /// The layout of a slot, a global, or a layout itself.
    fn layout_of(&self, operand: Operand) -> Option<&Layout> {
        match operand {
            Operand::Slot(slot) => Some(&self.module[self.function[slot].layout]),
            Operand::Global(global) => Some(&self.module[self.module[global].layout]),
            Operand::Layout(layout) => Some(&self.module[layout]),
            _ => None,
        }
    }

    /// A copy or a clear must fit each object that it names outright.
    fn whole_access(&self, operands: &[Operand]) -> Verdict {
        require(!matches!(operands[1], Operand::Data(_)), || "data is read-only".into())?;
        let mut sizes =
            operands.iter().filter_map(|&operand| Some(self.layout_of(operand)?.size()));
        let bytes = sizes.next().expect("the first operand is a layout");
        sizes.try_for_each(|size| {
            require(bytes <= size, || format!("{bytes} bytes do not fit an object of {size}"))
        })
    }

    /// Where a load or store names its object and offset outright, they can be checked.
    fn access(&self, operands: &[Operand], ty: Type, stores: bool) -> Verdict {
        require(!stores || !matches!(operands[0], Operand::Data(_)), || {
            "data is read-only".into()
        })?;
        let (Some(layout), Operand::Const(_, offset)) = (self.layout_of(operands[0]), operands[1])
        else {
            return Ok(());
        };
        let (offset, size) = (offset as usize, layout.size());
        let fits = offset.checked_add(ty.size()).is_some_and(|end| end <= size);
        require(fits, || format!("offset {} is outside an object of {size} bytes", offset as i64))?;
        let is_mapped = offset % WORD == 0 && layout.is_pointer(offset / WORD);
        require(ty != Ptr || is_mapped, || format!("the layout has no pointer at offset {offset}"))
    }
}

type Kind = (&'static str, fn(Type) -> bool);
const ANY: Kind = ("a value", |_| true);
const NUMBER: Kind = ("a number", |ty| ty != Ptr);
const INTEGER: Kind = ("an integer", Type::is_integer);
const FLOAT: Kind = ("a float", Type::is_float);
const ATOM: Kind = ("an integer or a pointer", |ty| !ty.is_float());

fn no_externs(operands: &[Operand]) -> Verdict {
    require(!operands.iter().any(|operand| matches!(operand, Operand::Extern(_))), || {
        "an extern can only be called".into()
    })
}

fn no_slots(operands: &[Operand]) -> Verdict {
    require(!operands.iter().any(|operand| matches!(operand, Operand::Slot(_))), || {
        "the address of a slot cannot leave its frame".into()
    })
}
