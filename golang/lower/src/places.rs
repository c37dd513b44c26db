//! Places, which values are read from and written to, and the variables that name them.

use gort_codegen::{Op, Operand, Service, Type as Scalar, Var};
use gort_golang::syntax::{Expr, ExprId};
use gort_golang::types::{Step, Type, TypeId};
use gort_golang::{Mode, ObjectId, ObjectKind, SelectionKind};
use smallvec::smallvec;

use crate::shapes::int;
use crate::{Body, Parts, Value};

/// A larger temporary is made with `new`.
const MAX_SLOT: usize = 128 << 10;

#[derive(Clone)]
pub(crate) struct Place {
    pub ty: TypeId,
    pub at: At,
}

#[derive(Clone)]
pub(crate) enum At {
    /// The parts of a small value. It can be written if they are variables.
    Parts(Parts),
    /// A base and an offset.
    Memory(Operand, Operand),
    /// A map, and the address of a key. It is only ever written.
    Entry(Value, Operand),
    Blank,
}

impl Place {
    pub fn memory(ty: TypeId, address: impl Into<Operand>) -> Self {
        Self { ty, at: At::Memory(address.into(), int(0)) }
    }
}

impl Value {
    pub fn scalar(ty: TypeId, part: impl Into<Operand>) -> Self {
        Self { ty, parts: smallvec![part.into()] }
    }
}

impl Body<'_, '_> {
    pub fn op(&mut self, op: impl Into<Op>, operands: impl gort_codegen::Operands) -> Operand {
        self.code.value(op, operands).into()
    }

    /// Memory in the frame, which nothing may keep the address of.
    pub fn scratch(&mut self, ty: TypeId) -> Operand {
        let shape = self.shape(ty);
        if shape.size > MAX_SLOT {
            return self.allocate(ty);
        }
        let slot = self.code.function().slot("", shape.layout);
        if self.code.module[shape.layout].has_pointers() {
            // Its life starts here, so what it held before keeps nothing alive.
            self.code.effect(Op::Clear, (shape.layout, slot));
        }
        slot.into()
    }

    pub fn allocate(&mut self, ty: TypeId) -> Operand {
        let shape = self.shape(ty);
        // All that has no size shares one address.
        if shape.size == 0 { self.text(b"").into() } else { self.op(Op::New, (shape.layout,)) }
    }

    pub fn zero(&mut self, ty: TypeId) -> Value {
        let shape = self.shape(ty);
        if !shape.is_large() {
            return Value {
                ty,
                parts: shape
                    .scalars()
                    .into_iter()
                    .map(|scalar| Operand::Const(scalar, 0))
                    .collect(),
            };
        }
        let address = self.scratch(ty);
        self.code.effect(Op::Clear, (shape.layout, address));
        Value::scalar(ty, address)
    }

    /// Somewhere to put a value of this type, whose contents are unspecified.
    pub fn temporary(&mut self, ty: TypeId, name: &str) -> Place {
        match self.shape(ty).leaves.as_ref() {
            Some(leaves) => {
                let vars =
                    leaves.iter().map(|&(_, scalar)| self.code.function().var(name, scalar).into());
                Place { ty, at: At::Parts(vars.collect()) }
            }
            None => Place::memory(ty, self.scratch(ty)),
        }
    }

    /// A copy that later assignments do not change.
    pub fn snapshot(&mut self, value: &Value) -> Value {
        let place = self.temporary(value.ty, "");
        self.store(&place, value);
        self.load(&place)
    }

    /// The address of a copy of the value, in the frame.
    pub fn spill(&mut self, value: &Value) -> Operand {
        let address = self.scratch(value.ty);
        self.store(&Place::memory(value.ty, address), value);
        address
    }

    /// The address of a copy of the value, which may be kept.
    pub fn boxed(&mut self, value: &Value) -> Operand {
        let address = self.allocate(value.ty);
        self.store(&Place::memory(value.ty, address), value);
        address
    }

    pub fn as_place(&mut self, value: Value) -> Place {
        if self.shape(value.ty).is_large() {
            Place::memory(value.ty, value.parts[0])
        } else {
            Place { ty: value.ty, at: At::Parts(value.parts) }
        }
    }

    pub fn add(&mut self, x: Operand, y: Operand) -> Operand {
        match (x, y) {
            (Operand::Const(_, x), Operand::Const(_, y)) => int(x.wrapping_add(y) as usize),
            (other, Operand::Const(_, 0)) | (Operand::Const(_, 0), other) => other,
            _ => self.op(Op::Add, (x, y)),
        }
    }

    /// The bytes of `count` values.
    pub fn bytes(&mut self, count: Operand, ty: TypeId) -> Operand {
        match (count, self.shape(ty).size) {
            (Operand::Const(_, count), size) => int((count as usize).wrapping_mul(size)),
            (_, 1) => count,
            (_, size) => self.op(Op::Mul, (count, int(size))),
        }
    }

    pub fn address(&mut self, place: &Place) -> Operand {
        match place.at {
            At::Memory(base, Operand::Const(_, 0)) => base,
            At::Memory(base, offset) => self.op(Op::Offset, (base, offset)),
            _ => {
                let value = self.load(place);
                self.boxed(&value)
            }
        }
    }

    pub fn load(&mut self, place: &Place) -> Value {
        let parts = match (&place.at, &self.shape(place.ty).leaves) {
            (At::Parts(parts), _) => parts.clone(),
            (&At::Memory(base, offset), Some(leaves)) => (leaves.iter())
                .map(|&(more, scalar)| {
                    let offset = self.add(offset, more.into());
                    self.code.typed(scalar, Op::Load, (base, offset)).into()
                })
                .collect(),
            (At::Memory(..), None) => smallvec![self.address(place)],
            (At::Entry(..) | At::Blank, _) => unreachable!("such a place is only written"),
        };
        Value { ty: place.ty, parts }
    }

    /// The value has the place's type.
    pub fn store(&mut self, place: &Place, value: &Value) {
        let shape = self.shape(place.ty);
        match (&place.at, &shape.leaves) {
            (At::Blank, _) => {}
            (At::Entry(..), _) => {
                let entry = self.make_entry(place.clone());
                self.store(&entry, value);
            }
            (At::Parts(targets), _) => {
                let is_overwritten =
                    |(index, part): (usize, &Operand)| targets[..index].contains(part);
                let value = if value.parts.iter().enumerate().any(is_overwritten) {
                    &self.snapshot(value)
                } else {
                    value
                };
                for (&target, &part) in
                    targets.iter().zip(&value.parts).filter(|(target, part)| target != part)
                {
                    self.code.set(var(target), part);
                }
            }
            (&At::Memory(base, offset), Some(leaves)) => {
                for (&(more, _), &part) in leaves.iter().zip(&value.parts) {
                    let offset = self.add(offset, more.into());
                    self.code.effect(Op::Store, (base, offset, part));
                }
            }
            (At::Memory(..), None) => {
                let address = self.address(place);
                self.code.effect(Op::Copy, (shape.layout, address, value.parts[0]));
            }
        }
    }

    /// If the place is a map's entry, inserts that and gives its memory.
    pub fn make_entry(&mut self, place: Place) -> Place {
        let At::Entry(map, key) = &place.at else { return place };
        let map_type = self.map_type(map.ty);
        Place::memory(place.ty, self.op(Service::MapAssign, (map_type, map.parts[0], *key)))
    }

    pub fn clear(&mut self, place: &Place) {
        let shape = self.shape(place.ty);
        if shape.is_large() {
            let address = self.address(place);
            return self.code.effect(Op::Clear, (shape.layout, address));
        }
        let zero = self.zero(place.ty);
        self.store(place, &zero);
    }

    pub fn deref(&mut self, pointer: &Value) -> Place {
        self.code.effect(Op::CheckNil, (pointer.parts[0],));
        Place::memory(self.element(pointer.ty), pointer.parts[0])
    }

    pub fn field(&mut self, place: &Place, index: usize) -> Place {
        let fields = self.fields(place.ty);
        let at = match &place.at {
            At::Parts(parts) => {
                let mut count =
                    |field: &gort_golang::types::Field| self.shape(field.ty).scalars().len();
                let first: usize = fields[..index].iter().map(&mut count).sum();
                At::Parts(parts[first..][..count(&fields[index])].into())
            }
            &At::Memory(base, offset) => {
                let more = int(self.shape(place.ty).offsets[index]);
                At::Memory(base, self.add(offset, more))
            }
            At::Entry(..) | At::Blank => unreachable!("such a place has no fields"),
        };
        Place { ty: fields[index].ty, at }
    }

    pub fn follow(&mut self, mut place: Place, path: &[Step]) -> Place {
        for step in path {
            if step.through_pointer {
                let pointer = self.load(&place);
                place = self.deref(&pointer);
            }
            place = self.field(&place, step.index);
        }
        place
    }

    /// The place that an expression names, or one that holds its value.
    pub fn place(&mut self, expr: ExprId) -> Place {
        let program = &*self.world.program;
        let expr = program.unparen(expr);
        if program.constant(expr).is_none() {
            let selects_field = program
                .selection(expr)
                .is_some_and(|selection| selection.kind == SelectionKind::Field);
            match (
                program[expr].kind,
                program.object_of(expr).map(|object| (object, program[object].kind)),
            ) {
                (_, Some((object, ObjectKind::Local(_) | ObjectKind::Global))) => {
                    return self.variable(object);
                }
                (Expr::Star(pointer), _) if self.is_library_cast(pointer) => {
                    let pointer = self.expr(pointer);
                    return Place::memory(self.element(pointer.ty), pointer.parts[0]);
                }
                (Expr::Star(pointer), _) => {
                    let pointer = self.expr(pointer);
                    self.at(expr);
                    return self.deref(&pointer);
                }
                (Expr::Selector { base, .. }, _) if selects_field => {
                    let base = self.place(base);
                    let lookup = self.selected(expr, base.ty);
                    self.at(expr);
                    return self.follow(base, &lookup.path);
                }
                (Expr::Index { base, indices }, _) => {
                    let ty = self.type_of(base);
                    if !matches!(self.kind(ty), Type::Map { .. } | Type::Func(_)) {
                        let (sequence, index) =
                            (self.sequence(base), self.index_value(indices.at(0)));
                        self.at(expr);
                        self.check_index(index, sequence.len);
                        return self.element_at(&sequence, index.at);
                    }
                }
                _ => {}
            }
        }
        let value = self.expr(expr);
        self.as_place(value)
    }

    /// Whether this is `(*T)(unsafe.Add(...))` in the library, which never adds to nil.
    fn is_library_cast(&self, pointer: ExprId) -> bool {
        let program = &*self.world.program;
        let Expr::Call { callee, args, .. } = program[program.unparen(pointer)].kind else {
            return false;
        };
        let is_addition = |expr: ExprId| matches!(program[expr].kind, Expr::Call { callee, .. } if self.builtin_name(callee).as_deref() == Some("Add"));
        self.source.as_ref().is_some_and(|source| program[source.package].is_library)
            && program.mode(callee) == Mode::Type
            && is_addition(args.at(0))
    }

    pub fn variable_type(&mut self, object: ObjectId) -> TypeId {
        let ty = self.program().object_type(object);
        self.concrete(ty)
    }

    pub fn variable(&mut self, object: ObjectId) -> Place {
        if let Some(local) = self.variables.get(&object) {
            return local.clone();
        }
        let ty = self.variable_type(object);
        if self.shape(ty).size == 0 {
            return Place::memory(ty, self.allocate(ty));
        }
        let (layout, program) = (self.shape(ty).layout, &*self.world.program);
        assert!(
            program[object].kind == ObjectKind::Global,
            "a local is declared before it is used"
        );
        let global = *self.world.tables.globals.entry(object).or_insert_with(|| {
            let package = program[object].package.map_or("", |package| &program[package].path);
            self.code
                .module
                .global(format!("{package}.{}", program.text(program[object].name)), layout)
        });
        Place::memory(ty, global)
    }

    /// Whether a local needs memory of its own, to which closures can point.
    pub fn needs_cell(&mut self, object: ObjectId, may_change: bool) -> bool {
        let (usage, ty) = (self.program()[object].usage, self.variable_type(object));
        let is_shared = usage.captured || usage.captured_by_range_body;
        usage.address_taken
            || is_shared && (usage.reassigned || may_change || self.shape(ty).is_large())
    }

    /// Makes a new instance of a local, which holds `value` or zero.
    pub fn declare(&mut self, object: ObjectId, value: Option<&Value>, may_change: bool) -> Place {
        let (ty, is_cell) = (self.variable_type(object), self.needs_cell(object, may_change));
        let name = self.world.program.text(self.world.program[object].name).to_owned();
        let place = if is_cell {
            let (cell, object) = (self.code.function().var(&name, Scalar::Ptr), self.allocate(ty));
            self.code.set(cell, object);
            Place::memory(ty, cell)
        } else {
            self.temporary(ty, &name)
        };
        match value {
            Some(value) => self.assign(&place, value.clone()),
            None if is_cell => {}
            None => self.clear(&place),
        }
        self.variables.insert(object, place.clone());
        place
    }
}

pub(crate) fn var(operand: Operand) -> Var {
    let Operand::Var(var) = operand else {
        unreachable!("the checker has seen that this can be assigned")
    };
    var
}
