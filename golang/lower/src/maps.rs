//! Statements about maps that can be done with less work than they spell out.

use gort_codegen::{KeyPart, Op, Operand, Service};
use gort_golang::Mode;
use gort_golang::syntax::{Expr, ExprId, Stmt, StmtId};
use gort_golang::types::{Class, Type};

use crate::places::Place;
use crate::{Body, Value};

impl Body<'_, '_> {
    /// If `target` is `m[string(bytes)]`, the slice's expression and the map's.
    pub fn entry_of_bytes(&mut self, target: ExprId) -> Option<[ExprId; 2]> {
        let program = &*self.world.program;
        let Expr::Index { base, indices } = program[program.unparen(target)].kind else {
            return None;
        };
        let key = program.unparen(indices.at(0));
        let Expr::Call { callee, args, .. } = program[key].kind else { return None };
        if program.mode(callee) != Mode::Type || program.constant(key).is_some() {
            return None;
        }
        let (map, bytes) = (self.type_of(base), self.type_of(args.at(0)));
        let Type::Map { key, .. } = self.kind(map) else { return None };
        (self.is(key, Class::STRING) && self.is_bytes(bytes)).then_some([args.at(0), base])
    }

    /// Inserts such an entry, to be written at once. The bytes are copied only if the key is new.
    pub fn make_entry_of_bytes(&mut self, target: ExprId, [bytes, map]: [ExprId; 2]) -> Place {
        let (map, bytes) = (self.expr(map), self.expr(bytes));
        let Type::Map { key, value } = self.kind(map.ty) else { unreachable!("it is a map") };
        self.at(target);
        let shared = self.spill(&Value { ty: key, parts: bytes.parts[..2].into() });
        let map_type = self.map_type(map.ty);
        let entry = self.code.value(Service::MapFind, (map_type, map.parts[0], shared));
        let (is_new, [insert, done]) =
            (self.op(Op::Eq, (entry, Operand::NULL)), [(); 2].map(|()| self.code.new_block()));
        self.code.branch(is_new, insert, done);
        self.code.block = insert;
        let copy = self.convert(bytes, key);
        let copy = self.spill(&copy);
        self.code.assign(&[entry], Service::MapAssign, (map_type, map.parts[0], copy));
        self.code.fall_into(done);
        Place::memory(value, entry)
    }

    /// Whether a loop that declares its targets is `for k := range m { delete(m, k) }`, and each key
    /// equals itself. It then does what `clear(m)` does.
    pub fn only_empties(&mut self, name: ExprId, map: ExprId, statement: StmtId) -> bool {
        let ty = self.type_of(map);
        let Type::Map { key, .. } = self.kind(ty) else { return false };
        let Stmt::Expr(call) = self.world.program[statement].kind else { return false };
        let Some((args, _)) = self.builtin_call(call, "delete").filter(|(args, _)| args.len() == 2)
        else {
            return false;
        };
        self.is_same_variable(map, args.at(0))
            && self.is_same_variable(name, args.at(1))
            && self
                .key_parts(key)
                .iter()
                .all(|part| matches!(part.1, KeyPart::Bytes(_) | KeyPart::String))
    }

    /// Whether both name one variable, or one field of it.
    pub fn is_same_variable(&self, a: ExprId, b: ExprId) -> bool {
        let program = &*self.world.program;
        match (program[a].kind, program[b].kind) {
            (Expr::Name(_), Expr::Name(_)) => {
                program.object_of(a).is_some_and(|object| program.object_of(b) == Some(object))
            }
            (Expr::Selector { base: first, .. }, Expr::Selector { base: second, .. }) => {
                let [a, b] = [a, b].map(|expr| program.source_text(program[expr].span));
                a == b && self.is_same_variable(first, second)
            }
            _ => false,
        }
    }
}
