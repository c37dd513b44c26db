//! Closures, and the calls that are packed into them: goroutines, calls from the host, and deferred
//! calls in loops. A *thunk* is the code of such a closure, which unpacks the call and makes it.

use gort_runtime::abi::Param;

use super::Piece;
use crate::ir::WORD;
use crate::{Builder, FunctionId, Layout, Module, Op, Operand, Service, Type, Var};

/// How the host calls an export.
pub(crate) struct Entry {
    pub name: String,
    pub params: Vec<Param>,
    pub results: Vec<Type>,
    pub thunk: FunctionId,
}

/// The offset of a closure's capture.
pub(super) fn capture(index: usize) -> i64 {
    (WORD + index * WORD) as i64
}

/// Adds a thunk that is named after `origin`.
fn thunk(module: &mut Module, origin: &str, body: impl FnOnce(&mut Builder, Var)) -> FunctionId {
    let id = module.declare(format!("{origin}.thunk"), &[Type::Ptr], &[]);
    module[id].wrapper = true;
    let builder = &mut module.define(id);
    body(builder, builder.param(0));
    builder.ret(());
    id
}

pub(super) fn entry(module: &mut Module, function: FunctionId) -> Entry {
    let (params, results) = (module[function].param_types(), module[function].results.clone());
    let thunk = thunk(module, &module[function].name.clone(), |body, closure| {
        let load = |(index, &ty)| body.typed(ty, Op::Load, (closure, capture(index)));
        let arguments: Vec<_> = params.iter().enumerate().map(load).collect();
        for (index, result) in body.call(function, arguments, &results).into_iter().enumerate() {
            body.effect(Op::Store, (closure, capture(params.len() + index), result));
        }
    });
    let param = |(index, ty)| match module[function]
        .channels
        .iter()
        .find(|(var, _)| var.index() == index)
    {
        Some(&(_, values)) => Param::Channel(module[values].size()),
        None => Param::Number(ty),
    };
    let params = params.into_iter().enumerate().map(param).collect();
    Entry { name: module[function].name.clone(), params, results, thunk }
}

/// Makes a closure that, when called, calls the first of `call` with the rest. `extra` is captured
/// first, and is not used by the call.
pub(super) fn bind(builder: &mut Builder, call: &[Operand], extra: &[Operand]) -> Var {
    let types: Vec<_> = call.iter().map(|&operand| builder.type_of(operand)).collect();
    let mut captures = extra.to_vec();
    let origin = builder.function().name.clone();
    let thunk = thunk(builder.module, &origin, |body, closure| {
        let unpack = |(&operand, &ty)| match operand {
            Operand::Var(_) | Operand::Slot(_) => {
                captures.push(operand);
                body.typed(ty, Op::Load, (closure, capture(captures.len() - 1))).into()
            }
            constant => constant,
        };
        let call: Vec<Operand> = call.iter().zip(&types).map(unpack).collect();
        body.effect(Op::Call, call);
    });
    captures.insert(0, thunk.into());
    allocate(builder, &captures)
}

fn allocate(builder: &mut Builder, words: &[Operand]) -> Var {
    let layout = Layout::words(words.iter().map(|&word| builder.type_of(word)));
    let layout = builder.module.layout(layout);
    let closure = builder.value(Op::New, (layout,));
    for (index, &word) in words.iter().enumerate() {
        builder.effect(Op::Store, (closure, (index * WORD) as i64, word));
    }
    closure
}

pub(super) fn expand(builder: &mut Builder) {
    let concerns = |_: &_, block: &crate::Block| {
        block.insts.iter().any(|inst| matches!(inst.op, Op::Closure | Op::Go | Op::Call))
    };
    builder.rewrite(concerns, |builder, _, piece| {
        let Piece::Inst(mut inst) = piece else { return Some(piece) };
        let calls_closure =
            inst.operands.first().is_some_and(|&callee| builder.type_of(callee) == Type::Ptr);
        match inst.op {
            Op::Closure => {
                let closure = allocate(builder, &inst.operands);
                builder.set(inst.results[0], closure);
            }
            Op::Go if calls_closure && inst.operands.len() == 1 => {
                builder.effect(Service::Spawn, (inst.operands[0],))
            }
            Op::Go => {
                let closure = bind(builder, &inst.operands, &[]);
                builder.effect(Service::Spawn, (closure,));
            }
            Op::Call if calls_closure => {
                builder.effect(Op::CheckNil, (inst.operands[0],));
                let code = builder.typed(Type::I64, Op::Load, (inst.operands[0], 0));
                inst.operands.insert(0, code.into());
                return Some(Piece::Inst(inst));
            }
            _ => return Some(Piece::Inst(inst)),
        }
        None
    });
}
