//! Assignments and declarations of variables.

use gort_codegen::{Inst, Op, Operand};
use gort_golang::syntax::{BinaryOp, Expr, ExprId, Exprs};
use gort_golang::{Mode, Name};

use crate::places::{At, Place};
use crate::{Body, Value};

impl Body<'_, '_> {
    pub fn assign(&mut self, place: &Place, value: Value) {
        if !matches!(place.at, At::Blank) {
            let value = self.coerce(value, place.ty);
            self.store(place, &value);
        }
    }

    /// The place that the left of an assignment names.
    pub fn target(&mut self, expr: ExprId) -> Place {
        let expr = self.world.program.unparen(expr);
        let kind = self.world.program[expr].kind;
        let at = match kind {
            Expr::Name(Name::BLANK) => At::Blank,
            Expr::Index { base, indices }
                if let Some((map, key)) = self.map_and_key(base, indices.at(0), true) =>
            {
                At::Entry(map, key)
            }
            _ => return self.place(expr),
        };
        Place { ty: self.type_of(expr), at }
    }

    /// Declares the variable that `target` names, if it is new, or else assigns to it.
    pub fn define(&mut self, target: ExprId, value: Value) {
        match self.world.program.object_of(target).filter(|_| self.world.program.declares(target)) {
            Some(object) => _ = self.declare(object, Some(&value), false),
            None if let Some(entry) = self.entry_of_bytes(target) => {
                let ty = self.type_of(target);
                let value = self.coerce(value, ty);
                let place = self.make_entry_of_bytes(target, entry);
                self.store(&place, &value);
            }
            None => {
                let place = self.target(target);
                self.assign(&place, value);
            }
        }
    }

    /// The right of an assignment to `count` targets, safe from the assignments themselves.
    pub fn assigned_values(&mut self, values: Exprs, count: usize) -> Vec<Value> {
        if values.len() != count {
            return self.unpack(values.at(0), count);
        }
        let mut found = Vec::new();
        self.values(values, |this, _, value| {
            let may_change =
                count > 1 && value.parts.iter().any(|part| !matches!(part, Operand::Const(..)));
            found.push(if may_change { this.snapshot(&value) } else { value });
        });
        found
    }

    /// Whether evaluating the target of an assignment might call something or receive.
    pub fn has_effects(&self, expr: ExprId) -> bool {
        let program = &*self.world.program;
        match program[expr].kind {
            _ if matches!(program.mode(expr), Mode::Constant | Mode::Type) => false,
            Expr::Name(_) => false,
            Expr::Paren(inner) | Expr::Star(inner) | Expr::Selector { base: inner, .. } => {
                self.has_effects(inner)
            }
            Expr::Index { base, indices } => {
                self.has_effects(base) || indices.iter().any(|index| self.has_effects(index))
            }
            Expr::Binary { left, right, .. } => self.has_effects(left) || self.has_effects(right),
            _ => true,
        }
    }

    pub fn assignment(&mut self, targets: Exprs, values: Exprs, define: bool) {
        if !define && targets.len() == 1 && self.append_in_map(targets.at(0), values.at(0)) {
            return;
        }
        self.take_steps(targets.iter().filter(|_| !define).chain(values));
        // A target's checks come after the right side. If it is alone, so can the rest of it.
        if define || targets.len() == 1 {
            let values = self.assigned_values(values, targets.len());
            return targets
                .iter()
                .zip(values)
                .for_each(|(target, value)| self.define(target, value));
        }
        let targets: Vec<_> = targets.iter().map(|target| self.lasting_target(target)).collect();
        let values = self.assigned_values(values, targets.len());
        self.assign_all(targets, values);
    }

    pub fn assign_all(&mut self, targets: Vec<(Place, Vec<Inst>)>, values: Vec<Value>) {
        for ((place, checks), value) in targets.into_iter().zip(values) {
            self.code.current().insts.extend(checks);
            self.assign(&place, value);
        }
    }

    /// A target that stays the same when variables that it mentions are assigned, and the checks of
    /// its last step, which Go makes only when it assigns.
    pub fn lasting_target(&mut self, expr: ExprId) -> (Place, Vec<Inst>) {
        let start = (self.code.block, self.code.current().insts.len());
        let mut place = self.target(expr);
        let first = if self.code.block == start.0 { start.1 } else { 0 };
        let is_check =
            |inst: &mut Inst| matches!(inst.op, Op::CheckNil | Op::CheckIndex | Op::Check);
        let insts = &mut self.code.current().insts;
        let is_harmless = |inst: &&Inst| {
            matches!(
                inst.op,
                Op::CheckNil | Op::CheckIndex | Op::Check | Op::LtU | Op::Add | Op::Mul
            )
        };
        let last_step = insts.len() - insts[first..].iter().rev().take_while(is_harmless).count();
        let mut checks: Vec<_> = insts.extract_if(last_step.., is_check).collect();

        let mut keep = |operand: &mut Operand| {
            if let Operand::Var(_) = operand {
                *operand = self.op(Op::Move, (*operand,));
            }
        };
        checks.iter_mut().flat_map(|check| &mut check.operands).for_each(&mut keep);
        match &mut place.at {
            At::Memory(base, offset) => [base, offset].into_iter().for_each(keep),
            At::Entry(map, _) => keep(&mut map.parts[0]),
            At::Parts(_) | At::Blank => {}
        }
        (place, checks)
    }

    /// `target op= value`, where no value means 1. A map's entry is looked up once.
    pub fn update(&mut self, target: ExprId, op: BinaryOp, value: Option<ExprId>) {
        self.take_steps([target].into_iter().chain(value));
        let operand = value.map(|value| self.expr(value));
        let divides = matches!(op, BinaryOp::Div | BinaryOp::Rem);
        let place = match self.entry_of_bytes(target).filter(|_| !divides) {
            Some(entry) => self.make_entry_of_bytes(target, entry),
            None => self.target(target),
        };
        let operand = operand
            .unwrap_or_else(|| self.constant(&gort_golang::Constant::Int(1.into()), place.ty));
        if divides && matches!(place.at, At::Entry(..)) {
            // A division by zero must not leave a new entry behind.
            let zero = self.zero(place.ty);
            self.binary(op, zero, operand.clone());
        }
        let place = self.make_entry(place);
        let old = self.load(&place);
        let new = self.binary(op, old, operand);
        self.store(&place, &new);
    }
}
