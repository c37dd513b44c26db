//! Where each pointer variable is: in a register, at its home in the frame, or both.
//!
//! A stop needs every live pointer at home. A call may then move the stack, so it leaves them *only*
//! there, and each is loaded when it is next read. Nothing is stored or loaded twice. Each block
//! expects its pointers in certain places, and an edge that has them elsewhere moves them.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self as clif, InstBuilder, Value};
use fixedbitset::FixedBitSet;

use super::body::Lowering;
use super::memory::plain;
use crate::ir::WORD;
use crate::liveness::{Liveness, Stop};
use crate::{BlockId, Var};

/// Invariant: each live pointer variable is in at least one of the sets.
#[derive(Clone)]
pub(super) struct Whereabouts {
    in_register: FixedBitSet,
    at_home: FixedBitSet,
}

impl Whereabouts {
    pub fn in_registers(liveness: &Liveness) -> Self {
        let mut in_register = liveness.no_items();
        in_register.insert_range(..);
        Self { in_register, at_home: liveness.no_items() }
    }

    fn set(&mut self, item: usize, in_register: bool, at_home: bool) {
        self.in_register.set(item, in_register);
        self.at_home.set(item, at_home);
    }

    fn satisfies(&self, expected: &Self) -> bool {
        expected.in_register.is_subset(&self.in_register)
            && expected.at_home.is_subset(&self.at_home)
    }
}

impl Lowering<'_, '_> {
    fn home(&mut self, item: usize) -> Value {
        let home = self.frame.homes[item].expect("it is live at a stop");
        self.builder.ins().stack_addr(I64, self.frame.home_slot, (home as usize * WORD) as i32)
    }

    fn load_from_home(&mut self, item: usize) {
        if !self.here.in_register.put(item) {
            let home = self.home(item);
            let pointer = self.builder.ins().load(I64, plain(), home, 0);
            self.bind(self.liveness.vars[item], pointer);
        }
    }

    fn store_at_home(&mut self, item: usize) {
        if !self.here.at_home.put(item) {
            let (pointer, home) = (self.bound(self.liveness.vars[item]), self.home(item));
            self.builder.ins().store(plain(), pointer, home, 0);
        }
    }

    pub fn read(&mut self, var: Var) -> Value {
        self.liveness.item(var).inspect(|&item| self.load_from_home(item));
        self.bound(var)
    }

    pub fn define(&mut self, var: Var, value: Value) {
        self.liveness.item(var).inspect(|&item| self.here.set(item, true, false));
        self.bind(var, value);
    }

    /// How many of these pointers a stop would have to store.
    pub fn away_from_home(&self, live: &FixedBitSet) -> usize {
        self.liveness.vars_in(live).filter(|&item| !self.here.at_home[item]).count()
    }

    /// Gets ready for a stop. If the stack `may_move`, what registers hold is not used again.
    pub fn send_home(&mut self, live: &FixedBitSet, may_move: bool) {
        self.liveness.vars_in(live).for_each(|item| self.store_at_home(item));
        if may_move {
            self.here.in_register.clear();
        }
    }

    /// Ends the current Cranelift block with a jump.
    pub fn jump(&mut self, target: BlockId) {
        let (block, expected) = self.entry(target).clone();
        expected.in_register.ones().for_each(|item| self.load_from_home(item));
        expected.at_home.ones().for_each(|item| self.store_at_home(item));
        self.builder.ins().jump(block, &[]);
    }

    /// The Cranelift block to go to, from here, to reach `target`.
    pub fn edge(&mut self, target: BlockId) -> clif::Block {
        let here = self.here.clone();
        let (block, expected) = self.entry(target);
        if here.satisfies(expected) {
            return *block;
        }
        let bridge = self.new_block(
            self.function[target].cold || self.function[self.block].unwind == Some(target),
        );
        self.bridges.push((bridge, here, target));
        bridge
    }

    pub fn build_bridges(&mut self) {
        while let Some((bridge, here, target)) = self.bridges.pop() {
            self.builder.switch_to_block(bridge);
            self.here = here;
            self.jump(target);
        }
    }

    fn entry(&mut self, target: BlockId) -> &(clif::Block, Whereabouts) {
        if self.entries[target.index()].is_none() {
            let block = self.builder.create_block();
            if self.function[target].cold {
                self.builder.set_cold_block(block);
            }
            self.entries[target.index()] = Some((block, self.expectation(target)));
        }
        self.entries[target.index()].as_ref().expect("it has just been filled")
    }

    /// Where a block that is first reached from here should expect its pointers: where they are,
    /// unless it heads a loop, whose own edges matter more.
    fn expectation(&self, target: BlockId) -> Whereabouts {
        let liveness = self.liveness;
        let (mut read, mut assigned, mut calls) = (liveness.no_items(), liveness.no_items(), false);
        let body = self.flow.loop_at(target);
        let is_loop = !body.is_empty();
        for block in body.into_iter().map(|block| &self.function[block]) {
            let results = block.insts.iter().flat_map(|inst| &inst.results);
            assigned.extend(results.filter_map(|&var| liveness.item(var)));
            if !block.cold {
                read.extend(block.operands().filter_map(|operand| liveness.item(operand)));
                calls |= block.insts.iter().any(|inst| liveness.stop(inst) == Some(Stop::Call));
            }
        }

        let mut expected =
            Whereabouts { in_register: liveness.no_items(), at_home: liveness.no_items() };
        for item in liveness.vars_in(&liveness.live_in[target.index()]) {
            let (in_register, at_home) = (self.here.in_register[item], self.here.at_home[item]);
            match () {
                _ if assigned[item] => expected.set(item, true, false),
                _ if calls => expected.set(item, false, true),
                _ => expected.set(item, in_register || read[item], at_home || is_loop),
            }
        }
        expected
    }
}
