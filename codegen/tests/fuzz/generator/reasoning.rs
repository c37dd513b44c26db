//! Statements that tempt the optimiser to conclude too much: comparisons of related numbers, counted
//! loops, short branches, and integers that are handled byte by byte.

use gort_codegen::Type::{I8, I16, I32, I64};
use gort_codegen::{Op, Operand, Type, Var};

use super::{Kind, Reach, Writer};

const COMPARISONS: [Op; 6] = [Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::LtU, Op::LeU];

impl Writer<'_> {
    pub fn tempt(&mut self) {
        let ty = if self.rng.bool() { I64 } else { self.integer() };
        let mut related = vec![self.near_an_edge(ty), self.near_an_edge(ty)];
        match self.rng.usize(..7) {
            0 => self.load_by_bytes(),
            1 => self.store_by_bytes(),
            2 => self.short_branch(ty, &related),
            3 | 4 => self.count(),
            _ => self.compare(ty, &mut related, 0),
        }
    }

    fn edge(&mut self, ty: Type) -> Operand {
        let edge = [0, 0, 0, 4, 1 << (8 * ty.size() - 1)][self.rng.usize(..5)];
        Operand::constant(ty, u64::wrapping_add_signed(edge, self.rng.i64(-2..3)))
    }

    /// A number that is close to zero or to an overflow, though the optimiser cannot tell.
    fn near_an_edge(&mut self, ty: Type) -> Operand {
        let (sum, edge) = (self.code.typed(ty, Op::Load, (self.program.state, 0)), self.edge(ty));
        let turned = self.code.value(Op::RotateLeft, (sum, self.rng.i64(0..64)));
        let low_bits = self.code.value(Op::And, (turned, Operand::constant(ty, 3)));
        let near = self.code.value(Op::Add, (low_bits, edge));
        self.code.value(Op::RotateLeft, (near, 64)).into()
    }

    fn one_of(&mut self, ty: Type, related: &[Operand]) -> Operand {
        if self.rng.usize(..4) == 0 { self.edge(ty) } else { *self.rng.choice(related).unwrap() }
    }

    fn comparison(&mut self, ty: Type, related: &[Operand]) -> Var {
        let operands = (self.one_of(ty, related), self.one_of(ty, related));
        self.code.value(self.rng.choice(COMPARISONS).unwrap(), operands)
    }

    fn derive(&mut self, ty: Type, related: &[Operand]) -> Var {
        use Op::*;
        let (x, y) = (self.one_of(ty, related), self.one_of(ty, related));
        let ops = [Add, Add, Add, Sub, Sub, Mul, And, Or, Shl, Shr, ShrU, Div, Rem, RemU];
        match self
            .rng
            .choice(ops.into_iter().chain([Convert, ConvertU, Choose]).collect::<Vec<_>>())
            .unwrap()
        {
            op @ (Div | Rem | RemU) => {
                self.code.value(op, (x, Operand::constant(ty, self.rng.u64(1..5))))
            }
            op @ (Convert | ConvertU) => {
                let (other, back) = (self.integer(), self.rng.choice([Convert, ConvertU]).unwrap());
                let converted = self.code.typed(other, op, (x,));
                self.code.typed(ty, back, (converted,))
            }
            Choose => {
                let is_less = self.code.value(Lt, (x, y));
                self.code.value(Choose, (is_less, x, y))
            }
            op => self.code.value(op, (x, y)),
        }
    }

    fn compare(&mut self, ty: Type, related: &mut Vec<Operand>, depth: usize) {
        for _ in 0..3 {
            related.push(self.derive(ty, related).into());
            let holds = self.comparison(ty, related);
            self.note(holds);
        }
        if depth < 4 {
            let holds = self.comparison(ty, related);
            self.when(holds, |this| this.compare(ty, &mut related.clone(), depth + 1));
        }
    }

    fn short_branch(&mut self, ty: Type, related: &[Operand]) {
        let targets = [(); 2].map(|()| self.target(Kind::Number(ty)));
        let related = [related, &targets.map(Operand::from)].concat();
        let (holds, arms, after) = (
            self.comparison(ty, &related),
            [(); 2].map(|()| self.code.new_block()),
            self.code.new_block(),
        );
        self.code.branch(holds, arms[0], arms[1]);
        for arm in arms {
            self.code.block = arm;
            for _ in 0..self.rng.usize(..3) {
                let value = if self.rng.bool() {
                    self.derive(ty, &related).into()
                } else {
                    self.one_of(ty, &related)
                };
                self.code.set(self.rng.choice(targets).unwrap(), value);
            }
            self.code.jump(after);
        }
        self.code.block = after;
        let again = self.comparison(ty, &related);
        self.when(again, |this| targets.into_iter().for_each(|target| this.note(target)));
    }

    /// A loop that ends within a few turns, even if its counter wraps.
    fn count(&mut self) {
        let (start, end) = (self.near_an_edge(I64), self.near_an_edge(I64));
        let start = self.one_of(I64, &[start]);
        let (counter, turns) =
            (self.code.value(Op::Move, (start,)), self.code.value(Op::Move, (6,)));
        let [head, body, latch, after] = [(); 4].map(|()| self.code.new_block());
        self.code.fall_into(head);
        let goes_on = self.comparison(I64, &[counter.into(), counter.into(), end]);
        self.code.branch(goes_on, body, after);
        self.code.block = body;
        self.compare(I64, &mut vec![counter.into(), start, end], 3);
        self.code.assign(&[turns], Op::Sub, (turns, 1));
        self.code.branch(turns, latch, after);
        self.code.block = latch;
        self.code.assign(
            &[counter],
            Op::Add,
            (counter, self.rng.choice([1, 1, -1, -1, 2, -3]).unwrap()),
        );
        self.code.jump(head);
        self.code.block = after;
    }

    /// A type, and for each of its bytes an offset and a shift. Sometimes one is out of place.
    fn byte_order(&mut self) -> (Type, Vec<(i64, i64)>) {
        let ty = self.rng.choice([I16, I32, I64]).unwrap();
        let mut shifts: Vec<_> = (0..ty.size() as i64).map(|byte| 8 * byte).collect();
        match self.rng.usize(..5) {
            0 => shifts.swap(0, 1),
            1 | 2 => shifts.reverse(),
            _ => {}
        }
        (ty, (0..).zip(shifts).collect())
    }

    fn load_by_bytes(&mut self) {
        let ((ty, bytes), cell) = (self.byte_order(), self.read(Kind::Pointer(Reach::Any)));
        let mut whole = Operand::constant(ty, 0);
        for (offset, shift) in bytes {
            let byte = self.code.typed(I8, Op::Load, (cell, offset));
            let wide = self.code.typed(ty, Op::ConvertU, (byte,));
            let shifted = self.code.value(Op::Shl, (wide, shift));
            whole = self.code.value(Op::Or, (whole, shifted)).into();
            if self.rng.usize(..20) == 0 {
                self.code.effect(Op::Store, (cell, 0, Operand::constant(I8, 7)));
            }
        }
        let whole = self.code.value(Op::Move, (whole,));
        self.note(whole);
    }

    fn store_by_bytes(&mut self) {
        let ((ty, bytes), cell) = (self.byte_order(), self.read(Kind::Pointer(Reach::Any)));
        let whole = self.code.typed(ty, Op::Load, (self.program.state, 0));
        for (offset, shift) in bytes {
            let shifted = self.code.value(Op::ShrU, (whole, shift));
            let byte = self.code.typed(I8, Op::Convert, (shifted,));
            self.code.effect(Op::Store, (cell, offset, byte));
            if self.rng.usize(..20) == 0 {
                self.code.assign(&[whole], Op::Not, (whole,));
            }
        }
        let stored = self.code.typed(I64, Op::Load, (cell, 0));
        self.note(stored);
    }
}
