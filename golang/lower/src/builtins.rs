//! The built-in functions, and those of package unsafe.

use gort_codegen::Type::F64;
use gort_codegen::{Exit, Op, Operand, Service};
use gort_golang::Mode;
use gort_golang::syntax::{Expr, ExprId, Exprs};
use gort_golang::types::{Class, Type, TypeId};
use smallvec::smallvec;

use crate::places::Place;
use crate::shapes::{int, truth};
use crate::slices::Check;
use crate::{Body, Parts, Value};

/// No object is this large.
const MAX_BYTES: usize = 1 << 47;

impl Body<'_, '_> {
    /// The parts of a built-in call's result, if it has one.
    pub fn builtin(
        &mut self,
        call: ExprId,
        name: &str,
        args: Exprs,
        spread: bool,
    ) -> Option<Parts> {
        let ty = self.type_of(call);
        let part = match name {
            "make" => return Some(self.make(call, ty, args)),
            "append" => return Some(self.append(call, args, spread).parts),
            "new" => {
                let pointee = self.element(ty);
                let is_type = self.world.program.mode(args.at(0)) == Mode::Type;
                let value = (!is_type).then(|| self.expr_as(args.at(0), pointee));
                value.map(|value| self.boxed(&value)).unwrap_or_else(|| self.allocate(pointee))
            }
            "Sizeof" | "Alignof" => {
                let ty = self.type_of(args.at(0));
                let layout = self.shape(ty).layout;
                int(if name == "Sizeof" {
                    self.code.module[layout].size()
                } else {
                    self.code.module[layout].align()
                })
            }
            "Offsetof" => {
                let selector = self.world.program.unparen(args.at(0));
                let Expr::Selector { base, .. } = self.world.program[selector].kind else {
                    unreachable!("the checker has seen a field")
                };
                let base = self.type_of(base);
                int(self
                    .selected(selector, base)
                    .path
                    .iter()
                    .map(|step| self.shape(step.owner).offsets[step.index])
                    .sum())
            }
            _ => {
                let mut values = Vec::new();
                self.values(args, |_, _, value| values.push(value));
                self.at(call);
                return self.apply_builtin(name, values);
            }
        };
        Some(smallvec![part])
    }

    /// The built-in functions that need only their arguments' values.
    pub fn apply_builtin(&mut self, name: &str, values: Vec<Value>) -> Option<Parts> {
        let part = match (name, &values[..]) {
            ("len" | "cap", [x]) => self.length(x, name == "cap"),
            ("real", [x]) => x.parts[0],
            ("imag", [x]) => x.parts[1],
            ("complex", [x, y]) => return Some(smallvec![x.parts[0], y.parts[0]]),
            ("min" | "max", _) => {
                return Some(
                    values.into_iter().reduce(|x, y| self.extreme(x, y, name == "max"))?.parts,
                );
            }
            ("copy", [to, from]) => {
                let (is_shorter, element) =
                    (self.op(Op::Lt, (to.parts[1], from.parts[1])), self.element(to.ty));
                let count = self.op(Op::Choose, (is_shorter, to.parts[1], from.parts[1]));
                self.move_elements(to.parts[0], from.parts[0], count, element);
                count
            }
            ("recover", []) => {
                let place = self.scratch(TypeId::ANY);
                self.code.effect(Service::Recover, (place,));
                return Some(self.load(&Place::memory(TypeId::ANY, place)).parts);
            }
            ("Add", [pointer, bytes]) => {
                let bytes = self.widen(bytes);
                self.op(Op::Offset, (pointer.parts[0], bytes))
            }
            ("SliceData" | "StringData", [x]) => x.parts[0],
            ("Slice" | "String", [pointer, len]) => {
                let (len, element) = (self.widen(len), self.element(pointer.ty));
                let (most, size) = (self.most(element), int(self.shape(element).size));
                self.runtime(
                    "checkUnsafeLength",
                    vec![pointer.parts[0], len, most, size, truth(name == "String")],
                );
                return Some(
                    [pointer.parts[0], len, len][..if name == "Slice" { 3 } else { 2 }].into(),
                );
            }
            _ => {
                self.builtin_statement(name, values);
                return None;
            }
        };
        Some(smallvec![part])
    }

    fn builtin_statement(&mut self, name: &str, values: Vec<Value>) {
        match (name, &values[..]) {
            ("close", [channel]) => self.code.effect(Service::Close, (channel.parts[0],)),
            ("delete", [map, key]) => {
                let Type::Map { key: key_type, .. } = self.kind(map.ty) else {
                    unreachable!("the checker has seen a map")
                };
                let key = self.coerce(key.clone(), key_type);
                let (map_type, key) = (self.map_type(map.ty), self.spill(&key));
                self.code.effect(Service::MapDelete, (map_type, map.parts[0], key));
            }
            ("clear", [map]) if map.parts.len() == 1 => {
                self.code.effect(Service::MapClear, (map.parts[0],))
            }
            ("clear", [slice]) => self.clear_slice(slice),
            ("panic", [value]) => {
                let parts = self.coerce(value.clone(), TypeId::ANY).parts;
                self.code.current().cold |= self.code.block.0 != 0;
                if !matches!(parts[0], Operand::Data(_)) {
                    let is_nil = self.op(Op::Eq, (parts[0], Operand::NULL));
                    self.rarely(is_nil, |this| _ = this.runtime("panicNil", Vec::new()));
                }
                self.code.effect(Service::Panic, &parts[..]);
                self.end_block(Exit::Unreachable);
            }
            _ => {
                for (index, value) in values.into_iter().enumerate() {
                    let parts = self.coerce(value.clone(), TypeId::ANY).parts;
                    let flags =
                        [truth(self.is_interface(value.ty)), truth(name == "println" && index > 0)];
                    self.runtime("printValue", [&parts[..], &flags].concat());
                }
                (name == "println").then(|| self.runtime("printNewline", Vec::new()));
            }
        }
    }

    fn length(&mut self, value: &Value, is_cap: bool) -> Operand {
        let ty = if let Type::Pointer(array) = self.kind(value.ty) { array } else { value.ty };
        match self.kind(ty) {
            Type::Array { len, .. } => int(len as usize),
            Type::Map { .. } => self.op(Service::MapLen, (value.parts[0],)),
            Type::Chan { .. } => self.op(
                if is_cap { Service::ChannelCapacity } else { Service::ChannelLen },
                (value.parts[0],),
            ),
            _ => value.parts[1 + usize::from(is_cap)],
        }
    }

    fn extreme(&mut self, x: Value, y: Value, greatest: bool) -> Value {
        if self.is(x.ty, Class::FLOAT) {
            let wide =
                [&x, &y].map(|value| self.code.typed(F64, Op::Convert, (value.parts[0],)).into());
            let result =
                self.runtime(if greatest { "maxFloat" } else { "minFloat" }, wide.into())[0];
            return Value::scalar(
                x.ty,
                self.code.typed(self.code.type_of(x.parts[0]), Op::Convert, (result,)),
            );
        }
        let takes_y = if greatest { self.less(&x, &y, false) } else { self.less(&y, &x, false) };
        Value {
            ty: x.ty,
            parts: x
                .parts
                .iter()
                .zip(&y.parts)
                .map(|(&x, &y)| self.op(Op::Choose, (takes_y, y, x)))
                .collect(),
        }
    }

    /// The most values of a type that an array can have.
    pub fn most(&mut self, element: TypeId) -> Operand {
        int((MAX_BYTES - 1).checked_div(self.shape(element).size).unwrap_or(i64::MAX as usize))
    }

    fn make(&mut self, call: ExprId, ty: TypeId, args: Exprs) -> Parts {
        let sizes: Vec<_> = args.iter().skip(1).map(|size| self.index_value(size).at).collect();
        let (len, element) = (sizes.first().copied().unwrap_or(int(0)), self.element(ty));
        let (layout, most) = (self.shape(element).layout, self.most(element));
        self.at(call);
        match self.kind(ty) {
            Type::Map { .. } => {
                let map_type = self.map_type(ty);
                smallvec![self.op(Service::MakeMap, (map_type, len))]
            }
            Type::Chan { .. } => {
                self.check_at_most(len, most, Check::MakeChan);
                smallvec![self.op(Service::MakeChannel, (layout, len))]
            }
            _ => {
                let cap = sizes.get(1).copied().unwrap_or(len);
                self.check_at_most(len, most, Check::MakeLen);
                if cap != len {
                    self.check_at_most(cap, most, Check::MakeCap);
                    self.check_at_most(len, cap, Check::MakeCap);
                }
                smallvec![self.op(Service::NewArray, (layout, cap)), len, cap]
            }
        }
    }

    pub fn move_elements(&mut self, to: Operand, from: Operand, count: Operand, element: TypeId) {
        let (bytes, layout) = (self.bytes(count, element), self.shape(element).layout);
        let has_pointers = self.code.module[layout].has_pointers();
        self.code.effect(
            if has_pointers { Service::MoveBytes } else { Service::MoveData },
            (to, from, bytes),
        );
    }

    pub fn clear_slice(&mut self, slice: &Value) {
        let element = self.element(slice.ty);
        let bytes = self.bytes(slice.parts[1], element);
        self.code.effect(Service::ZeroBytes, (slice.parts[0], bytes));
    }
}
