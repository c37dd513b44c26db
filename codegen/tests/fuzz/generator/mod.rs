//! Random programs that are memory-safe, that end, and whose results depend on no address.
//!
//! All memory is arrays of *cells*, `{i64, ptr}`, and every pointer variable leads to some cell.
//! What a pointer may lead to is its [`Reach`], which decides where it may be stored.

mod reasoning;

use fastrand::Rng;
use gort_codegen::Type::{F32, F64, I8, I16, I32, I64, Ptr};
use gort_codegen::{
    Builder, DataId, Exit, ExternId, FunctionId, GlobalId, Layout, LayoutId, Module, Op, Operand,
    Service, SlotId, Type, Var,
};
use gort_runtime::Extern;

const CELL: i64 = 16;
const NUMBERS: [Type; 6] = [I8, I16, I32, I64, F32, F64];
/// How many calls a program makes before its functions all return at once.
const FUEL: i64 = 80;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reach {
    /// The heap or the globals.
    Heap,
    /// Those, or a caller's frame.
    Outer,
    /// Those, or this frame.
    Any,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number(Type),
    Pointer(Reach),
}

struct Callee {
    id: FunctionId,
    params: Vec<Kind>,
    results: Vec<Kind>,
    /// What it loads from its closure, which is then its first parameter.
    captures: Option<Vec<Kind>>,
    /// A closure of it that is read-only data.
    fixed: Option<DataId>,
}

struct Program {
    callees: Vec<Callee>,
    /// The checksum, then the calls made so far, and then four cells.
    state: GlobalId,
    mixers: [ExternId; 2],
}

impl Kind {
    fn ty(self) -> Type {
        if let Self::Number(ty) = self { ty } else { Ptr }
    }

    fn random(rng: &mut Rng, widest: Reach) -> Self {
        match rng.usize(..10) {
            0..2 => Self::Pointer(Reach::Heap),
            2..5 => Self::Pointer(widest),
            5 => Self::Number(I64),
            _ => Self::Number(rng.choice(NUMBERS).unwrap()),
        }
    }

    /// A callee's outer frames include its caller's own.
    fn in_caller(self) -> Self {
        if self == Self::Pointer(Reach::Outer) { Self::Pointer(Reach::Any) } else { self }
    }
}

fn cells(module: &mut Module, count: i64) -> LayoutId {
    module.layout(Layout::words([I64, Ptr]).array(count as usize).unwrap())
}

pub fn generate(seed: u64) -> Module {
    let (rng, mut module) = (&mut Rng::with_seed(seed), Module::default());
    let mix = |small: i8, cell: *mut u8, float: f32| {
        // SAFETY: the pointer leads to a cell, whose first word is a number.
        let word = unsafe { cell.cast::<i64>().replace(i64::from(small) * 3) };
        (word ^ float as i64, cell, f64::from(small))
    };
    let mixers = [Extern::new("mix", mix), Extern::new("quick_mix", mix).quick()]
        .map(|mixer| module.import(mixer));
    let layout = cells(&mut module, 6);
    let state = module.global("state", layout);

    let mut callees = Vec::new();
    for index in 0..rng.usize(2..7) {
        let mut kinds = |usual: usize, widest| {
            let count = if rng.usize(..6) == 0 { rng.usize(..24) } else { rng.usize(..=usual) };
            (0..count).map(|_| Kind::random(rng, widest)).collect::<Vec<_>>()
        };
        let (params, mut results, captures) =
            (kinds(5, Reach::Outer), kinds(3, Reach::Outer), kinds(2, Reach::Heap));
        let captures = (rng.usize(..3) == 0).then_some(captures);
        if rng.usize(..3) == 0 {
            results.clear();
        }
        let types = |kinds: &[Kind]| kinds.iter().map(|kind| kind.ty()).collect::<Vec<_>>();
        let context = if captures.is_some() { vec![Ptr] } else { vec![] };
        let id = module.declare(
            format!("f{index}"),
            &[context, types(&params)].concat(),
            &types(&results),
        );
        module[id].opaque = seed.is_multiple_of(3) && rng.usize(..3) == 0;
        let fixed = captures
            .as_ref()
            .is_some_and(Vec::is_empty)
            .then(|| module.constant(format!("closure{index}"), [0; 8]));
        fixed.inspect(|&data| module[data].links.push((0, id.into())));
        callees.push(Callee { id, params, results, captures, fixed });
    }

    let program = Program { callees, state, mixers };
    let main = module.declare("main", &[], &[I64, I8]);
    let main = Callee {
        id: main,
        params: vec![],
        results: vec![Kind::Number(I64), Kind::Number(I8)],
        captures: None,
        fixed: None,
    };
    module[main.id].export = true;
    for callee in program.callees.iter().chain([&main]) {
        Writer::write(module.define(callee.id), rng, &program, callee);
    }

    let checksum = module.declare("checksum", &[], &[I64]);
    module[checksum].export = true;
    let mut body = module.define(checksum);
    let sum = body.typed(I64, Op::Load, (state, 0));
    body.ret((sum,));
    module
}

/// Writes one function.
struct Writer<'a> {
    code: Builder<'a>,
    rng: &'a mut Rng,
    program: &'a Program,
    this: &'a Callee,
    vars: Vec<(Var, Kind)>,
    /// Each with its number of cells, a power of two.
    slots: Vec<(SlotId, i64)>,
    defers: bool,
    loops: usize,
}

impl<'a> Writer<'a> {
    fn write(code: Builder<'a>, rng: &'a mut Rng, program: &'a Program, this: &'a Callee) {
        let is_main = code.module[this.id].export;
        let defers = !is_main && rng.usize(..3) == 0;
        let mut writer = Self {
            code,
            rng,
            program,
            this,
            vars: Vec::new(),
            slots: Vec::new(),
            defers,
            loops: 0,
        };
        writer.prologue();
        if !is_main && writer.rng.usize(..3) == 0 {
            return writer.brief();
        }
        writer.spend_fuel();
        if defers {
            let body = writer.code.block;
            writer.code.block = writer.code.new_block();
            writer.code.function().recovered = Some(writer.code.block);
            writer.leave();
            writer.code.block = body;
        }
        if writer.rng.bool() {
            writer.recover();
        }
        for _ in 0..writer.rng.usize(1..4) {
            // Most programs should get past their first panic.
            if is_main {
                writer.attempt(1)
            } else {
                writer.statements(0)
            }
            if is_main {
                writer.call();
            }
        }
        writer.leave();
    }

    /// The end of a function that may be small enough to be inlined.
    fn brief(&mut self) {
        (0..self.rng.usize(..3)).for_each(|_| self.memory());
        if self.rng.usize(..3) == 0 {
            self.fault();
        }
        let results: Vec<_> = self.this.results.iter().map(|&kind| self.read(kind)).collect();
        self.code.ret(results);
    }

    fn prologue(&mut self) {
        let first = usize::from(self.this.captures.is_some());
        self.vars.extend(
            self.this
                .params
                .iter()
                .enumerate()
                .map(|(index, &kind)| (self.code.param(first + index), kind)),
        );
        for (&kind, index) in self.this.captures.iter().flatten().zip(1..) {
            self.vars.push((
                self.code.typed(kind.ty(), Op::Load, (self.code.param(0), 8 * index)),
                kind,
            ));
        }
        for index in 0..self.rng.usize(1..4) {
            let count = [1, 1, 2, 4, 16, 64][self.rng.usize(..6)];
            let layout = cells(self.code.module, count);
            let slot = self.code.function().slot(format!("s{index}"), layout);
            if count > 4 || self.rng.bool() {
                self.code.effect(Op::Clear, (layout, slot));
            } else {
                // Its pointers have to start as null by themselves.
                (0..count).for_each(|cell| self.code.effect(Op::Store, (slot, cell * CELL, cell)));
            }
            self.slots.push((slot, count));
        }
        let pointers = [Reach::Heap, Reach::Heap, Reach::Outer, Reach::Any, Reach::Any, Reach::Any]
            .map(Kind::Pointer);
        let extra: Vec<_> =
            (0..self.rng.usize(..12)).map(|_| Kind::random(self.rng, Reach::Any)).collect();
        for kind in NUMBERS.map(Kind::Number).into_iter().chain(pointers).chain(extra) {
            let var = match kind {
                Kind::Pointer(reach) => self.address(reach),
                Kind::Number(ty) => self.code.var(ty),
            };
            self.vars.push((var, kind));
        }
    }

    fn spend_fuel(&mut self) {
        let calls = self.code.typed(I64, Op::Load, (self.program.state, CELL));
        let calls = self.code.value(Op::Add, (calls, 1));
        self.code.effect(Op::Store, (self.program.state, CELL, calls));
        self.note(calls);
        let spent = self.code.value(Op::Lt, (FUEL, calls));
        self.when(spent, Self::leave);
    }

    fn when(&mut self, condition: impl Into<Operand>, body: impl FnOnce(&mut Self)) {
        let (then, after) = (self.code.new_block(), self.code.new_block());
        self.code.branch(condition, then, after);
        self.code.block = then;
        self.code.current().cold |= self.rng.usize(..5) == 0;
        body(self);
        self.code.current().exit.get_or_insert(Exit::Jump(after));
        self.code.block = after;
    }

    fn leave(&mut self) {
        if self.defers && self.rng.bool() {
            self.code.effect(Op::RunDefers, ());
        }
        for (var, kind) in self.vars.clone() {
            if self.rng.bool() {
                let value =
                    if kind.ty() == Ptr { self.code.typed(I64, Op::Load, (var, 0)) } else { var };
                self.note(value);
            }
        }
        let results: Vec<_> = self.this.results.iter().map(|&kind| self.read(kind)).collect();
        self.code.ret(results);
    }

    /// Mixes a number into the checksum.
    fn note(&mut self, number: Var) {
        let (wide, sum) = (
            self.code.typed(I64, Op::Convert, (number,)),
            self.code.typed(I64, Op::Load, (self.program.state, 0)),
        );
        let sum = self.code.value(Op::Mul, (sum, 1_000_003));
        let sum = self.code.value(Op::Add, (sum, wide));
        self.code.effect(Op::Store, (self.program.state, 0, sum));
    }

    fn pick(&mut self, fits: impl Fn(Kind) -> bool) -> Var {
        let fitting: Vec<_> = self.vars.iter().filter(|&&(_, kind)| fits(kind)).collect();
        self.rng.choice(fitting).unwrap().0
    }

    /// An operand that is of this kind.
    fn read(&mut self, kind: Kind) -> Operand {
        match kind {
            Kind::Pointer(Reach::Any) if self.rng.usize(..5) == 0 => {
                self.rng.choice(&self.slots).unwrap().0.into()
            }
            Kind::Pointer(widest) => {
                self.pick(|other| matches!(other, Kind::Pointer(reach) if reach <= widest)).into()
            }
            Kind::Number(F32) if self.rng.usize(..3) == 0 => {
                Operand::constant(F32, (self.rng.i32(-900..900) as f32 / 4.0).to_bits().into())
            }
            Kind::Number(ty) if self.rng.usize(..3) == 0 => {
                let least = 1 << (8 * ty.size() - 1);
                Operand::constant(
                    ty,
                    [1, 2, 7, u64::MAX, least, self.rng.u64(..), self.rng.u64(..)]
                        [self.rng.usize(..7)],
                )
            }
            Kind::Number(_) => self.pick(|other| other == kind).into(),
        }
    }

    fn number(&mut self, ty: Type) -> Operand {
        self.read(Kind::Number(ty))
    }

    /// A variable that can hold a value of this kind.
    fn target(&mut self, kind: Kind) -> Var {
        match kind {
            Kind::Pointer(reach) => {
                self.pick(|other| matches!(other, Kind::Pointer(widest) if reach <= widest))
            }
            Kind::Number(_) => self.pick(|other| other == kind),
        }
    }

    fn assign(&mut self, kind: Kind, op: Op, operands: Vec<Operand>) {
        let target = self.target(kind);
        self.code.assign(&[target], op, operands);
    }

    fn integer(&mut self) -> Type {
        NUMBERS[self.rng.usize(..4)]
    }

    /// The offset of one of `count` cells, which is a constant or is computed.
    fn cell_offset(&mut self, count: i64) -> Operand {
        if self.rng.bool() {
            return (self.rng.i64(..).rem_euclid(count) * CELL).into();
        }
        let number = self.number(I64);
        self.code.value(Op::And, (number, (count - 1) * CELL)).into()
    }

    /// A new pointer into a slot, a new object or the globals.
    fn address(&mut self, reach: Reach) -> Var {
        let (base, count): (Operand, _) = match self.rng.usize(..8) {
            0..6 if reach == Reach::Any => {
                self.rng.choice(&self.slots).map(|&(slot, count)| (slot.into(), count)).unwrap()
            }
            0 | 1 | 6 => {
                let count =
                    if self.rng.usize(..100) == 0 { 4096 } else { 1 << self.rng.usize(..4) };
                let layout = cells(self.code.module, count);
                (self.code.value(Op::New, (layout,)).into(), count)
            }
            2 => {
                let layout = cells(self.code.module, 1);
                (self.code.value(Service::NewArray, (layout, 4)).into(), 4)
            }
            _ => (self.code.value(Op::Offset, (self.program.state, 2 * CELL)).into(), 4),
        };
        let offset = self.cell_offset(count);
        self.code.value(Op::Offset, (base, offset))
    }

    fn statements(&mut self, depth: usize) {
        for _ in 0..self.rng.usize(1..6) {
            match self.rng.usize(..if depth < 2 { 26 } else { 21 }) {
                0..3 => self.arithmetic(),
                3..6 => self.tempt(),
                6..13 => self.memory(),
                13..18 => self.call(),
                18 => self.fault(),
                19 | 20 => self.rarity(),
                21 => {
                    let condition = self.sometimes(3);
                    self.when(condition, |this| this.statements(depth + 1));
                }
                22 => self.switch(depth + 1),
                23 if !self.defers => self.attempt(depth + 1),
                _ => self.repeat(depth + 1),
            }
        }
    }

    /// A condition that holds about once in `mask + 1` times.
    fn sometimes(&mut self, mask: i64) -> Var {
        let sum = self.code.typed(I64, Op::Load, (self.program.state, 0));
        let bits = self.code.value(Op::ShrU, (sum, self.rng.i64(8..40)));
        let bits = self.code.value(Op::And, (bits, mask));
        self.code.value(Op::Eq, (bits, self.rng.i64(0..=mask)))
    }

    fn arithmetic(&mut self) {
        use Op::*;
        let (ty, other) = (self.rng.choice(NUMBERS).unwrap(), self.rng.choice(NUMBERS).unwrap());
        let ops: &[Op] = match ty.is_float() {
            true => &[
                Add, Sub, Mul, Div, Neg, Sqrt, Abs, Floor, Ceil, Trunc, Nearest, Eq, Ne, Lt, Le,
                Convert, ConvertU, Choose,
            ],
            false => &[
                Add,
                Sub,
                Mul,
                Neg,
                Div,
                DivU,
                Rem,
                RemU,
                MulHighU,
                And,
                Or,
                Xor,
                Not,
                Shl,
                Shr,
                ShrU,
                RotateLeft,
                LeadingZeros,
                TrailingZeros,
                CountOnes,
                SwapBytes,
                Eq,
                Ne,
                Lt,
                Le,
                LtU,
                LeU,
                Convert,
                ConvertU,
                Choose,
                Bitcast,
            ],
        };
        let (op, integer) = (*self.rng.choice(ops).unwrap(), self.integer());
        let (x, y, count) = (self.number(ty), self.number(ty), self.number(integer));
        let (result, operands) = match op {
            Convert | ConvertU => (other, vec![x]),
            // The other way would show the bits of a NaN, which are not specified.
            Bitcast => ([I8, I16, F32, F64][ty as usize], vec![x]),
            Choose => (ty, vec![count, x, y]),
            Shl | Shr | ShrU | RotateLeft => (ty, vec![x, count]),
            Div | DivU | Rem | RemU
                if ty.is_integer() && self.rng.usize(..20) > 0 && matches!(y, Operand::Var(_)) =>
            {
                (ty, vec![x, self.code.value(Or, (y, Operand::constant(ty, 1))).into()])
            }
            Add | Sub | Mul | Div | DivU | Rem | RemU | MulHighU | And | Or | Xor => {
                (ty, vec![x, y])
            }
            _ if op.is_comparison() => (I8, vec![x, y]),
            _ => (ty, vec![x]),
        };
        let target = self.target(Kind::Number(result));
        self.code.assign(&[target], op, &operands[..]);
        if matches!(op, Mul | MulHighU) && ty.is_integer() {
            // The other half of the product, as it is when both are wanted.
            let other = self.target(Kind::Number(ty));
            self.code.assign(&[other], if op == Mul { MulHighU } else { Mul }, operands);
            self.note(other);
        }
        self.note(target);
    }

    fn memory(&mut self) {
        let reach = [Reach::Heap, Reach::Outer, Reach::Any, Reach::Any][self.rng.usize(..4)];
        let (kind, ty) = (Kind::Pointer(reach), self.integer());
        let (cell, other, (slot, count)) =
            (self.read(kind), self.read(kind), *self.rng.choice(&self.slots).unwrap());
        let (number, heap) = (self.number(ty), self.read(Kind::Pointer(Reach::Heap)));
        let one_cell = cells(self.code.module, 1);
        match self.rng.usize(..14) {
            0 | 1 => {
                let address = self.address(reach);
                self.assign(kind, Op::Move, vec![address.into()]);
            }
            2 | 3 => {
                let value = self.code.typed(ty, Op::Load, (cell, 0));
                self.note(value);
                self.assign(Kind::Number(ty), Op::Move, vec![value.into()]);
            }
            4 | 5 => {
                let sum = self.code.typed(ty, Op::Load, (self.program.state, 0));
                let sum = self.code.value(Op::Xor, (sum, number));
                self.code.effect(Op::Store, (cell, 0, sum));
            }
            6 => self.code.effect(Op::Store, (cell, 8, heap)),
            7 => {
                let offset = self.cell_offset(count);
                let offset = if let Operand::Const(_, at) = offset {
                    (at as i64 + 8).into()
                } else {
                    Operand::from(self.code.value(Op::Add, (offset, 8)))
                };
                self.code.effect(Op::Store, (slot, offset, cell));
            }
            8 | 9 => {
                let next = self.code.typed(Ptr, Op::Load, (cell, 8));
                let exists = self.code.value(Op::Ne, (next, Operand::NULL));
                self.assign(kind, Op::Choose, vec![exists.into(), next.into(), other]);
            }
            10 => {
                let offset = self.cell_offset(count);
                let value = self.code.typed(ty, Op::Load, (slot, offset));
                let same = self.code.value(Op::Eq, (cell, other));
                [value, same].into_iter().for_each(|number| self.note(number));
            }
            11 if self.rng.bool() => self.code.effect(Op::Copy, (one_cell, slot, cell)),
            11 => self.code.effect(Op::Copy, (one_cell, cell, heap)),
            12 => {
                let (from, other_count) = *self.rng.choice(&self.slots).unwrap();
                let layout = cells(self.code.module, count.min(other_count));
                if self.rng.bool() {
                    self.code.effect(Op::Copy, (layout, slot, from))
                } else {
                    self.code.effect(Op::Clear, (layout, slot))
                }
            }
            _ => {
                let op = self
                    .rng
                    .choice([
                        Op::AtomicLoad,
                        Op::AtomicSwap,
                        Op::AtomicAdd,
                        Op::AtomicAnd,
                        Op::AtomicOr,
                        Op::CompareSwap,
                    ])
                    .unwrap();
                let operands = [cell, number, self.number(ty)];
                let used = match op {
                    Op::AtomicLoad => 1,
                    Op::CompareSwap => 3,
                    _ => 2,
                };
                let old = self.code.typed(ty, op, &operands[..used]);
                self.note(old);
            }
        }
    }

    fn call(&mut self) {
        let callee = self.rng.choice(&self.program.callees).unwrap();
        let defer = self.defers && callee.results.is_empty() && self.rng.bool();
        let code: Operand = match (&callee.captures, callee.fixed) {
            (_, Some(data)) if self.rng.bool() => data.into(),
            (Some(captures), _) => {
                let captures = captures.iter().map(|&kind| self.read(kind));
                let operands: Vec<_> = [callee.id.into()].into_iter().chain(captures).collect();
                self.code.value(Op::Closure, operands).into()
            }
            (None, _) if self.rng.usize(..4) == 0 => self.code.value(Op::Move, (callee.id,)).into(),
            (None, _) => callee.id.into(),
        };
        let escapes = defer && self.loops > 0;
        let argument = |&kind: &Kind| {
            self.read(if escapes && kind.ty() == Ptr {
                Kind::Pointer(Reach::Heap)
            } else {
                kind.in_caller()
            })
        };
        let operands: Vec<_> =
            [code].into_iter().chain(callee.params.iter().map(argument)).collect();
        let mut results = Vec::new();
        for kind in &callee.results {
            let target = self.target(kind.in_caller());
            results.push(if results.contains(&target) { self.code.var(kind.ty()) } else { target });
        }
        self.code.assign(&results, if defer { Op::Defer } else { Op::Call }, operands);
    }

    fn fault(&mut self) {
        let (fails, x, heap) =
            (self.sometimes(15), self.number(I64), self.read(Kind::Pointer(Reach::Heap)));
        match self.rng.usize(..4) {
            0 => self.when(fails, |this| {
                this.code.effect(Service::Panic, (Operand::NULL, heap));
                this.code.exit(Exit::Unreachable);
            }),
            1 => {
                let pointer = self.code.value(Op::Choose, (fails, Operand::NULL, heap));
                self.code.effect(Op::CheckNil, (pointer,));
            }
            2 => {
                let len = self.code.value(Op::Choose, (fails, 3, i64::MAX));
                let index = self.code.value(Op::ShrU, (x, 2));
                self.code.effect(Op::CheckIndex, (index, len));
            }
            _ => {
                let passes = self.code.value(Op::Xor, (fails, Operand::Const(I8, 1)));
                self.code.effect(Op::Check, (passes, 5, x, 9));
            }
        }
    }

    fn rarity(&mut self) {
        match self.rng.usize(..8) {
            0 => self.code.effect(Service::Collect, ()),
            1 if self.rng.bool() => self.code.effect(Op::Poll, ()),
            1 => {
                let place = (self.read(Kind::Pointer(Reach::Any)), self.number(I64));
                self.code.effect(Op::Prefetch, place);
            }
            2 if self.rng.usize(..8) == 0 => self.code.effect(Service::Gosched, ()),
            2 | 3 => self.recover(),
            4 if self.code.current().unwind.is_none() => {
                let condition = self.sometimes(7);
                self.when(condition, |this| {
                    this.code.effect(Service::Resume, ());
                    this.leave();
                });
            }
            _ => {
                let arguments =
                    (self.number(I8), self.read(Kind::Pointer(Reach::Any)), self.number(F32));
                let results = [Kind::Number(I64), Kind::Pointer(Reach::Any), Kind::Number(F64)]
                    .map(|kind| self.target(kind));
                let mixer = self.rng.choice(self.program.mixers).unwrap();
                self.code.assign(
                    &results,
                    Op::Call,
                    (mixer, arguments.0, arguments.1, arguments.2),
                );
            }
        }
    }

    fn recover(&mut self) {
        let layout = self.code.module.layout(Layout::words([Ptr, Ptr]));
        let slot = self.code.function().slot("", layout);
        let recovered = self.code.value(Service::Recover, (slot,));
        self.when(recovered, |this| {
            let data = this.code.typed(Ptr, Op::Load, (slot, 8));
            let first_word = this.code.typed(I64, Op::Load, (data, 0));
            this.note(first_word);
        });
    }

    fn repeat(&mut self, depth: usize) {
        let left = self.code.value(Op::Move, (self.rng.i64(1..5),));
        let (head, middle, after) =
            (self.code.new_block(), self.code.new_block(), self.code.new_block());
        // A second way in makes the loop irreducible.
        let skips =
            if self.rng.usize(..6) == 0 { self.sometimes(1).into() } else { Operand::from(0) };
        if skips == 0.into() {
            self.code.jump(head)
        } else {
            self.code.branch(skips, middle, head)
        }
        self.loops += 1;
        self.code.block = head;
        // An address that is derived in a loop is what the optimiser most wants to hoist.
        let address = self.address(Reach::Any);
        self.statements(depth);
        self.assign(Kind::Pointer(Reach::Any), Op::Move, vec![address.into()]);
        self.code.fall_into(middle);
        self.statements(depth);
        self.loops -= 1;
        self.code.assign(&[left], Op::Sub, (left, 1));
        self.code.branch(left, head, after);
        self.code.block = after;
    }

    fn switch(&mut self, depth: usize) {
        let ty = self.integer();
        let index = self.number(ty);
        let index = self
            .code
            .value(Op::And, (index, Operand::constant(ty, [3, 1 << 32 | 1][self.rng.usize(..2)])));
        let (arms, after) = ([(); 2].map(|()| self.code.new_block()), self.code.new_block());
        let targets =
            (0..self.rng.usize(1..5)).map(|_| self.rng.choice([arms[0], arms[1], after]).unwrap());
        self.code.exit(Exit::Switch(index.into(), targets.collect()));
        for arm in arms {
            self.code.block = arm;
            self.statements(depth);
            self.code.jump(after);
        }
        self.code.block = after;
    }

    /// Statements with a landing pad, which may recover.
    fn attempt(&mut self, depth: usize) {
        let (body, pad, after) =
            (self.code.new_block(), self.code.new_block(), self.code.new_block());
        self.code.fall_into(body);
        self.code.current().unwind = Some(pad);
        self.statements(depth);
        self.fault();
        self.code.jump(after);
        self.code.block = pad;
        self.statements(depth);
        if self.rng.usize(..4) > 0 {
            self.recover();
        }
        self.code.effect(Service::Resume, ());
        self.code.fall_into(after);
    }
}
