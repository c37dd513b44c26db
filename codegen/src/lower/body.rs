//! The walk over a function's blocks, and the values of its operands.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    self as clif, InstBuilder, StackSlotData, StackSlotKind, TrapCode, Value, types,
};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::{FunctionBuilder, Variable};
use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use gort_runtime::abi::GLOBALS;

use super::addresses::{Placeholders, placeholder};
use super::calls::signature;
use super::pointers::Whereabouts;
use super::{Symbols, Target};
use crate::flow::Flow;
use crate::ir::WORD;
use crate::liveness::Liveness;
use crate::{BlockId, Exit, Function, Inst, Module, Op, Operand, Service, Type, Var};

pub(super) const NEVER: TrapCode = TrapCode::unwrap_user(1);

/// What has to be known of the Cranelift function once it has been compiled.
pub(super) struct Frame<'a> {
    pub slots: Vec<clif::StackSlot>,
    /// The slot that has the homes, and the home of each pointer variable that needs one.
    pub home_slot: clif::StackSlot,
    pub homes: Vec<Option<u32>>,
    /// What is live at each call that can stop, and its place. The call's source location indexes this.
    pub stops: Vec<(&'a FixedBitSet, (u32, u16))>,
    pub placeholders: Placeholders,
    pub targets: Vec<Target>,
}

pub(super) struct Lowering<'a, 'b> {
    pub builder: FunctionBuilder<'b>,
    pub module: &'a Module,
    pub function: &'a Function,
    pub symbols: &'a Symbols,
    pub flow: &'a Flow,
    pub liveness: &'a Liveness<'a>,
    pub frame: Frame<'a>,
    bindings: Vec<Binding>,
    pub imports: HashMap<Target, clif::FuncRef>,
    /// Each block that an edge has reached, and where it expects its pointers.
    pub entries: Vec<Option<(clif::Block, Whereabouts)>>,
    /// Edges that need code of their own: that block, where the pointers are, and the target.
    pub bridges: Vec<(clif::Block, Whereabouts, BlockId)>,
    pub here: Whereabouts,
    /// The address of the globals, if it has been loaded in this block since the last call.
    pub globals: Option<Value>,
    pub block: BlockId,
    /// The line, and the inlined call.
    pub place: (u32, u16),
}

pub(super) fn machine_type(ty: Type) -> clif::Type {
    [types::I8, types::I16, types::I32, types::I64, types::F32, types::F64, types::I64][ty as usize]
}

/// Where a variable's value is kept while a function is lowered.
#[derive(Clone, Copy)]
pub(super) enum Binding {
    /// Cranelift keeps a table of all blocks for each of these.
    Shared(Variable),
    /// It is read only in blocks that have assigned it.
    Local(Option<Value>),
}

impl<'a, 'b> Lowering<'a, 'b> {
    pub fn new(
        mut builder: FunctionBuilder<'b>,
        module: &'a Module,
        function: &'a Function,
        symbols: &'a Symbols,
        flow: &'a Flow,
        liveness: &'a Liveness<'a>,
    ) -> Self {
        builder.func.signature =
            signature(function.param_types(), function.results.iter().copied());
        let mut bindings = vec![Binding::Local(None); function.vars.len()];
        for var in crate::variables::read_across_blocks(function, flow).ones() {
            bindings[var] =
                Binding::Shared(builder.declare_var(machine_type(function.vars[var].ty)));
        }
        let mut new_slot = |size: usize| {
            builder.create_sized_stack_slot(StackSlotData::new(
                StackSlotKind::ExplicitSlot,
                size as u32,
                3,
            ))
        };
        // Small slots go first, where short offsets reach them. None is empty, so that the address of
        // one is never that of the next.
        let (homes, count) = liveness.homes();
        let home_slot = new_slot(count as usize * WORD);
        let size = |index: usize| module[function.slots[index].layout].size().max(1);
        let mut by_size: Vec<_> = (0..function.slots.len()).collect();
        by_size.sort_by_key(|&index| size(index));
        let mut slots = vec![home_slot; by_size.len()];
        by_size.into_iter().for_each(|index| slots[index] = new_slot(size(index)));

        Self {
            frame: Frame {
                slots,
                home_slot,
                homes,
                stops: Vec::new(),
                placeholders: HashMap::default(),
                targets: Vec::new(),
            },
            bindings,
            imports: HashMap::default(),
            entries: vec![None; function.blocks.len()],
            bridges: Vec::new(),
            here: Whereabouts::in_registers(liveness),
            globals: None,
            block: BlockId(0),
            place: (function.line, 0),
            builder,
            module,
            function,
            symbols,
            flow,
            liveness,
        }
    }

    pub fn lower(mut self, config: TargetFrontendConfig) -> Frame<'a> {
        let start = self.builder.create_block();
        self.builder.append_block_params_for_function_params(start);
        self.builder.switch_to_block(start);
        for (index, param) in self.builder.block_params(start).to_vec().into_iter().enumerate() {
            self.bind(Var(index as u32), param);
        }
        self.null_the_slots();
        self.jump(BlockId(0));

        // The first edge to reach a block decides where it expects pointers, so hot ones go first.
        let mut waiting = self.flow.order.clone();
        for hot_only in [true].into_iter().chain(std::iter::repeat(false)) {
            let before = waiting.len();
            waiting
                .retain(|&block| hot_only && self.function[block].cold || !self.lower_block(block));
            if !hot_only && waiting.len() == before {
                break;
            }
        }
        self.builder.seal_all_blocks();
        self.builder.finalize(config);
        self.frame
    }

    /// Lowers a block, if an edge has reached it.
    fn lower_block(&mut self, id: BlockId) -> bool {
        let Some((start, whereabouts)) = self.entries[id.index()].clone() else { return false };
        self.builder.switch_to_block(start);
        (self.here, self.globals, self.block) = (whereabouts, None, id);
        let (block, liveness) = (&self.function[id], self.liveness);
        let mut stops = liveness.at_stops[id.index()].iter();
        let mut insts = block.insts.iter();
        while let Some(inst) = insts.next() {
            self.place = (inst.line, inst.inlined);
            if insts.as_slice().first().is_some_and(|next| self.multiply_wide(inst, next)) {
                insts.next();
                continue;
            }
            let live = liveness.stop(inst).and_then(|_| stops.next());
            self.lower_inst(inst, live, insts.as_slice());
        }
        self.lower_exit(block.exit.as_ref().expect("the verifier has seen that it ends"));
        self.build_bridges();
        true
    }

    pub fn bind(&mut self, var: Var, value: Value) {
        match &mut self.bindings[var.index()] {
            Binding::Shared(variable) => self.builder.def_var(*variable, value),
            Binding::Local(latest) => *latest = Some(value),
        }
    }

    pub fn bound(&mut self, var: Var) -> Value {
        match self.bindings[var.index()] {
            Binding::Shared(variable) => self.builder.use_var(variable),
            Binding::Local(latest) => latest.expect("this block has assigned it"),
        }
    }

    /// A new block that is as cold as the current one, or colder.
    pub fn new_block(&mut self, cold: bool) -> clif::Block {
        let block = self.builder.create_block();
        if cold || self.function[self.block].cold {
            self.builder.set_cold_block(block);
        }
        block
    }

    /// `live` is there for an instruction that can stop.
    fn lower_inst(&mut self, inst: &Inst, live: Option<&'a FixedBitSet>, following: &[Inst]) {
        let operands = &inst.operands[..];
        let stops = || live.expect("this can stop");
        let ty = inst.results.first().map(|&var| self.function[var].ty);
        let result = match inst.op {
            Op::Call => return self.call(operands, &inst.results, stops()),
            Op::Service(service @ (Service::MoveBytes | Service::MoveData))
                if let &[to, from, Operand::Const(_, size)] = operands =>
            {
                (service == Service::MoveBytes).then(|| self.before_pointer_store(to));
                return self.move_bytes(service, to, from, size as usize);
            }
            Op::Service(service) => return self.service(service, operands, &inst.results, live),
            Op::New => return self.allocate(operands[0], inst.results[0], stops()),
            Op::Poll => return self.poll(stops()),
            Op::CheckNil | Op::CheckIndex | Op::Check => {
                return self.check(inst.op, operands, stops());
            }
            Op::Store => return self.store(operands),
            Op::Copy => return self.copy(operands),
            Op::Clear => return self.clear(operands, following),
            Op::Prefetch => return self.prefetch(operands),
            Op::TryNewBytes => self.try_new_bytes(operands[0]),
            Op::Noise => self.noise(),
            Op::PoolSeat => {
                let seat = self.thread_word(gort_runtime::abi::POOL_SEAT);
                self.builder.ins().ireduce(machine_type(Type::I8), seat)
            }
            Op::Load => self.load(operands, ty.expect("it has a result")),
            Op::AtomicLoad
            | Op::AtomicSwap
            | Op::AtomicAdd
            | Op::AtomicAnd
            | Op::AtomicOr
            | Op::CompareSwap => self.atomic(inst.op, operands, ty.expect("it has a result")),
            op => {
                live.inspect(|live| self.check(op, operands, live));
                self.compute(op, operands, ty.expect("it has a result"))
            }
        };
        self.define(inst.results[0], result);
    }

    fn lower_exit(&mut self, exit: &Exit) {
        match exit {
            Exit::Jump(target) => self.jump(*target),
            Exit::Branch(condition, targets) => {
                let condition = self.value(*condition);
                let [then, otherwise] = targets.map(|target| self.edge(target));
                self.builder.ins().brif(condition, then, &[], otherwise, &[]);
            }
            Exit::Switch(index, targets) => {
                let index = self.value(*index);
                if self.builder.func.dfg.value_type(index) == types::I64 {
                    let is_small = self.builder.ins().icmp_imm_u(
                        IntCC::UnsignedLessThan,
                        index,
                        targets.len() as i64,
                    );
                    let (small, default) =
                        (self.new_block(false), self.edge(targets[targets.len() - 1]));
                    self.builder.ins().brif(is_small, small, &[], default, &[]);
                    self.builder.switch_to_block(small);
                }
                let index = self.resize(index, types::I32, false);
                let mut edges = HashMap::default();
                let mut calls: Vec<_> = (targets.iter())
                    .map(|&target| {
                        let edge = *edges.entry(target).or_insert_with(|| self.edge(target));
                        self.builder.func.dfg.block_call(edge, &[])
                    })
                    .collect();
                let default = calls.pop().expect("the verifier has seen a target");
                let table =
                    self.builder.create_jump_table(clif::JumpTableData::new(default, &calls));
                self.builder.ins().br_table(index, table);
            }
            Exit::Return(results) => {
                let results = self.values(results);
                self.builder.ins().return_(&results);
            }
            Exit::Unreachable => _ = self.builder.ins().trap(NEVER),
        }
    }

    pub fn value(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Var(var) => self.read(var),
            Operand::Const(Type::F32, bits) => {
                self.builder.ins().f32const(f32::from_bits(bits as u32))
            }
            Operand::Const(Type::F64, bits) => self.builder.ins().f64const(f64::from_bits(bits)),
            Operand::Const(ty, bits) => self.builder.ins().iconst(machine_type(ty), bits as i64),
            Operand::Slot(slot) => placeholder(
                &mut self.builder,
                self.frame.slots[slot.index()],
                &mut self.frame.placeholders,
            ),
            Operand::Global(global) => {
                let globals = self.globals.unwrap_or_else(|| self.thread_word(GLOBALS));
                self.globals = Some(globals);
                self.builder.ins().iadd_imm_s(globals, self.symbols.globals[global.index()] as i64)
            }
            Operand::Function(id) => {
                let function = self.import(Target::Function(id));
                self.builder.ins().func_addr(types::I64, function)
            }
            _ => {
                let word = self.symbols.word(operand).expect("an extern is not a value");
                self.builder.ins().iconst(types::I64, word as i64)
            }
        }
    }

    pub fn values(&mut self, operands: &[Operand]) -> smallvec::SmallVec<[Value; 8]> {
        operands.iter().map(|&operand| self.value(operand)).collect()
    }
}
