//! `select`.

use std::mem::offset_of;

use gort_codegen::Type::{I8, I64, Ptr};
use gort_codegen::{Exit, Layout, Op, Service};
use gort_golang::syntax::{Clauses, Expr, Stmt, StmtId};
use gort_golang::types::TypeId;
use gort_runtime::abi::SelectCase;

use crate::places::Place;
use crate::shapes::int;
use crate::{Body, Value};

impl Body<'_, '_> {
    pub fn select(&mut self, id: StmtId, clauses: Clauses) {
        let arms = self.arms(id, clauses);
        let comms: Vec<_> = arms
            .arms
            .iter()
            .enumerate()
            .filter_map(|(index, arm)| Some((index, arm.1.comm?)))
            .collect();
        let layout = Layout::words(comms.iter().flat_map(|_| [Ptr, I64, Ptr]));
        let (layout, line) = (self.code.module.layout(layout), self.code.line);
        let cases = self.code.function().slot("cases", layout);
        let mut received = vec![None; arms.arms.len()];
        let mut only_case = None;
        for (number, &(index, comm)) in comms.iter().enumerate() {
            let (channel, value, sends) = match self.world.program[comm].kind {
                Stmt::Send { channel, value } => {
                    let (channel, value) = self.send_operands(channel, value);
                    (channel, value, 1)
                }
                comm => {
                    let receive = if let Stmt::Assign { values, .. } = comm {
                        values.at(0)
                    } else if let Stmt::Expr(expr) = comm {
                        expr
                    } else {
                        unreachable!("the checker has seen a receive")
                    };
                    let Expr::Unary { operand, .. } =
                        self.world.program[self.world.program.unparen(receive)].kind
                    else {
                        unreachable!("the checker has seen a receive")
                    };
                    let channel = self.whole_expr(operand);
                    let element = self.element(channel.ty);
                    let place = self.scratch(element);
                    received[index] = Some(Place::memory(element, place));
                    self.clear(&Place::memory(element, place));
                    (channel.parts[0], place, 0)
                }
            };
            only_case = (comms.len() == 1).then_some((channel, int(sends)));
            let fields = [
                (offset_of!(SelectCase, channel), channel),
                (offset_of!(SelectCase, sends), int(sends)),
                (offset_of!(SelectCase, value), value),
            ];
            for (offset, word) in fields {
                self.code.effect(
                    Op::Store,
                    (cases, int(number * size_of::<SelectCase>() + offset), word),
                );
            }
        }

        self.code.line = line;
        let timeout = if arms.default == arms.after { -1 } else { 0 };
        if let Some(case) = only_case.filter(|_| timeout == 0) {
            // Polling a channel, such as a context's, usually finds nothing.
            let (may_be_ready, attempt) =
                (self.op(Service::ChannelMayBeReady, case), self.code.new_block());
            self.code.branch(may_be_ready, attempt, arms.default);
            self.code.block = attempt;
        }
        let outcome = self.op(Service::Select, (cases, int(comms.len()), timeout));
        let chosen = self.op(Op::ShrU, (outcome, 1));
        self.code.exit(Exit::Switch(
            chosen,
            comms.iter().map(|&(index, _)| arms.arms[index].2).chain([arms.default]).collect(),
        ));
        self.bodies(&arms, |this, index, clause| {
            let comm =
                this.world.program[clause].kind.comm.map(|comm| this.world.program[comm].kind);
            if let (Some(Stmt::Assign { targets, .. }), Some(place)) = (comm, &received[index]) {
                let low_bit = this.op(Op::And, (outcome, 1));
                let values = [
                    this.load(place),
                    Value::scalar(TypeId::BOOL, this.code.typed(I8, Op::Convert, (low_bit,))),
                ];
                targets.iter().zip(values).for_each(|(target, value)| this.define(target, value));
            }
        });
    }
}
