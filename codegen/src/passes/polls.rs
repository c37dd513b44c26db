//! Polls in loops, so that a collection or another goroutine never waits long.

use crate::flow::{Flow, successors};
use crate::{BlockId, Function, Inst, Op};

pub(super) fn insert(function: &mut Function) {
    let flow = Flow::new(function);
    // Every callee's prologue is a check. A call after the first instruction that can unwind might
    // be skipped on the way to a landing pad, so blocks that have one are not trusted.
    let checks = |function: &Function, block: BlockId| {
        let insts = &function[block].insts;
        insts.first().is_some_and(|inst| inst.op == Op::Poll)
            || function[block].unwind.is_none()
                && insts.iter().any(|inst| matches!(inst.op, Op::Call | Op::Poll))
    };
    for &latch in &flow.order {
        let headers: Vec<_> =
            successors(&function[latch]).filter(|&next| flow.goes_back(latch, next)).collect();
        for header in headers {
            if !checks(function, latch) && !checks(function, header) {
                // An empty loop takes the place of the last thing before it.
                let earlier = flow.order.iter().take_while(|&&block| block != header);
                let before = || earlier.filter_map(|&block| function[block].insts.last()).last();
                let nearest = function[header].insts.first().or_else(before);
                let (line, inlined) =
                    nearest.map_or((function.line, 0), |inst| (inst.line, inst.inlined));
                let (operands, results) = Default::default();
                let poll = Inst { op: Op::Poll, line, inlined, operands, results };
                function[header].insts.insert(0, poll);
            }
        }
    }
}
