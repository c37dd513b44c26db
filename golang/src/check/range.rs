//! Checks range loops.

use super::operand::Operand;
use crate::diagnostic::{Checked, Reported};
use crate::program::Program;
use crate::syntax::{ChanDir, ExprId, Exprs, StmtId};
use crate::types::{Class, Type, TypeId};

impl Program {
    pub(super) fn range(
        &mut self,
        stmt: StmtId,
        targets: Exprs,
        define: bool,
        subject: ExprId,
        body: StmtId,
    ) {
        let values = match self.range_values(targets, define, subject) {
            Ok(types) if targets.len() > types.len() => {
                let most =
                    ["no iteration variables", "one iteration variable", "two iteration variables"];
                self.fail(
                    targets.at(types.len()),
                    format!("this range permits {}", most[types.len()]),
                )
            }
            other => other,
        };
        let values = (0..targets.len()).map(|index| match &values {
            Ok(types) => Ok(Operand::computed(targets.at(index), types[index])),
            Err(_) => Err(Reported),
        });
        let values: Vec<_> = values.collect();
        let finish = |program: &mut Self| {
            if define {
                program.short_declaration(targets, values);
                if !program.file().version.has_per_iteration_variables() {
                    targets.iter().for_each(|target| {
                        program.mark_variable(target, |usage| usage.reassigned = true)
                    });
                }
            } else {
                targets.iter().zip(values).for_each(|(target, x)| _ = program.assign_to(target, x));
            }
            program.stmt(body);
        };
        if let Type::Func(_) = self.core_shape(self.type_of(subject)) {
            let captures = self.in_closure(false, finish);
            self.notes.range_captures.insert(stmt, captures);
        } else {
            finish(self);
        }
    }

    /// The types of the values of one iteration.
    fn range_values(
        &mut self,
        targets: Exprs,
        define: bool,
        subject: ExprId,
    ) -> Checked<Vec<TypeId>> {
        let mut x = self.value(subject)?;
        // An untyped count takes the type of the variable that counts.
        if let Some(target) = targets.get(0).filter(|&target| !define && !self.is_blank(target))
            && x.ty.is_untyped()
            && self.is(x.ty, Class::INTEGER)
        {
            let ty = self.target_type(target)?;
            self.assign(&mut x, ty, "range clause")?;
        }
        self.settle(&mut x, "range clause")?;
        Ok(match self.core_shape(x.ty) {
            Type::Basic(basic) if basic.is(Class::STRING) => vec![TypeId::INT, TypeId::INT32],
            Type::Basic(basic) if basic.is(Class::INTEGER) => {
                self.require_version(subject, 22, "range over an integer");
                vec![x.ty]
            }
            Type::Slice(elem) => vec![TypeId::INT, elem],
            Type::Map { key, value } => vec![key, value],
            Type::Chan { .. } => vec![self.channel_elem(&x, ChanDir::Receive)?],
            Type::Func(iterator) => {
                self.require_version(subject, 23, "range over a function");
                match (&*iterator.params, &*iterator.results) {
                    (&[param], [])
                        if let Type::Func(step) = self.core_shape(param)
                            && step.params.len() <= 2
                            && *step.results == [TypeId::BOOL] =>
                    {
                        step.params.to_vec()
                    }
                    _ => {
                        return self.refuse_to(
                            "cannot range over",
                            &x,
                            "(it must be a func(yield func(...) bool))",
                        );
                    }
                }
            }
            shape => match self.array_in(shape) {
                Some((_, elem)) => vec![TypeId::INT, elem],
                None => return self.refuse_to("cannot range over", &x, ""),
            },
        })
    }
}
