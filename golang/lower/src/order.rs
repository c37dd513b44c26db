//! The order of evaluation.
//!
//! The language orders only calls, receives and logical operators. Go's compiler makes all those of a
//! statement first and reads variables afterwards, and real programs rely on it, as in
//! `return v, decode(&v)`. So we evaluate those *steps* early too, and keep their values until the
//! rest of the statement asks for them.

use gort_golang::Mode;
use gort_golang::syntax::{BinaryOp, Expr, ExprId, UnaryOp};

use crate::{Body, Value};

/// From a literal with this many elements on, a statement is evaluated as it is written. The values
/// of all its steps would be live at once, which takes long to compile.
const LONG_LITERAL: usize = 64;

#[derive(Default)]
struct Steps {
    exprs: Vec<ExprId>,
    /// How many of them there are up to the last that may change a variable.
    needed: usize,
    is_closed: bool,
}

impl Body<'_, '_> {
    /// Evaluates the steps of some expressions that belong together.
    pub fn take_steps(&mut self, exprs: impl IntoIterator<Item = ExprId>) {
        let mut steps = Steps::default();
        exprs.into_iter().for_each(|expr| self.find_steps(expr, &mut steps));
        for &step in &steps.exprs[..steps.needed] {
            let values = match self.world.program[step].kind {
                Expr::Unary { .. } => self.unpack(step, 2),
                Expr::Call { callee, .. }
                    if self.builtin_name(self.world.program.unparen(callee)).is_none() =>
                {
                    self.call(step)
                }
                // These may give the very variables that they read.
                Expr::Call { .. } => {
                    self.call(step).iter().map(|value| self.snapshot(value)).collect()
                }
                _ => {
                    let value = self.expr(step);
                    vec![self.snapshot(&value)]
                }
            };
            self.early.insert(step, values);
        }
    }

    /// The value of an expression that is not part of another.
    pub fn whole_expr(&mut self, expr: ExprId) -> Value {
        self.take_steps([expr]);
        self.expr(expr)
    }

    fn find_steps(&self, expr: ExprId, steps: &mut Steps) {
        let program = &*self.world.program;
        if program.constant(expr).is_some() {
            return;
        }
        let mut within = |exprs: &mut dyn Iterator<Item = ExprId>| {
            exprs.for_each(|expr| self.find_steps(expr, steps))
        };
        let changes_variables = match program[expr].kind {
            Expr::Paren(inner)
            | Expr::Star(inner)
            | Expr::Selector { base: inner, .. }
            | Expr::Assert { base: inner, .. } => {
                return self.find_steps(inner, steps);
            }
            Expr::Composite { elements, .. } if elements.len() >= LONG_LITERAL => {
                return steps.is_closed = true;
            }
            Expr::Composite { elements, .. } => return within(&mut elements.iter()),
            Expr::Index { base, indices } => return within(&mut [base].into_iter().chain(indices)),
            // Its second operand may not be evaluated at all, so it takes its own steps.
            Expr::Binary { op: BinaryOp::LogicalAnd | BinaryOp::LogicalOr, .. } => true,
            Expr::KeyValue { key: left, value: right } | Expr::Binary { left, right, .. } => {
                return within(&mut [left, right].into_iter());
            }
            Expr::Unary { op, operand } if op != UnaryOp::Receive => {
                return self.find_steps(operand, steps);
            }
            Expr::Unary { operand, .. } => {
                self.find_steps(operand, steps);
                true
            }
            Expr::Slice { base, low, high, max } => {
                within(&mut [Some(base), low, high, max].into_iter().flatten());
                false
            }
            Expr::Call { callee, args, .. } if program.mode(callee) == Mode::Type => {
                return within(&mut args.iter());
            }
            Expr::Call { callee, args, .. } => {
                let builtin = self.builtin_name(program.unparen(callee));
                if matches!(builtin.as_deref(), Some("Sizeof" | "Alignof" | "Offsetof")) {
                    return;
                }
                within(&mut [callee].into_iter().chain(args));
                builtin.is_none_or(|name| name == "copy")
            }
            _ => return,
        };
        steps.exprs.push(expr);
        if changes_variables && !steps.is_closed {
            steps.needed = steps.exprs.len();
        }
    }
}
