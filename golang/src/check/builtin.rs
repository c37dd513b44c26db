//! Checks calls of the built-in functions.

use super::operand::{Mode, Operand};
use crate::constant::Constant;
use crate::diagnostic::{Checked, Reported};
use crate::program::Program;
use crate::syntax::{ChanDir, ExprId, Exprs};
use crate::types::{Class, Type, TypeId};

const MANY: usize = usize::MAX;

macro_rules! builtins {
    ($($variant:ident $name:literal $least:literal..=$most:tt, since $minor:literal;)*) => {
        /// A built-in function. Those from `Add` on belong to `unsafe`.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
        #[allow(missing_docs)]
        pub enum Builtin {
            $($variant,)*
        }

        impl Builtin {
            pub(super) const ALL: &[Builtin] = &[$(Builtin::$variant,)*];
            /// The name, the least and most arguments, and the first minor version that has it.
            const FACTS: &[(&str, usize, usize, u32)] = &[$(($name, $least, $most, $minor),)*];
        }
    };
}

builtins! {
    Append "append" 1..=MANY, since 0;
    Cap "cap" 1..=1, since 0;
    Clear "clear" 1..=1, since 21;
    Close "close" 1..=1, since 0;
    Complex "complex" 2..=2, since 0;
    Copy "copy" 2..=2, since 0;
    Delete "delete" 2..=2, since 0;
    Imag "imag" 1..=1, since 0;
    Len "len" 1..=1, since 0;
    Make "make" 1..=3, since 0;
    Max "max" 1..=MANY, since 21;
    Min "min" 1..=MANY, since 21;
    New "new" 1..=1, since 0;
    Panic "panic" 1..=1, since 0;
    Print "print" 0..=MANY, since 0;
    Println "println" 0..=MANY, since 0;
    Real "real" 1..=1, since 0;
    Recover "recover" 0..=0, since 0;
    Add "Add" 2..=2, since 17;
    Alignof "Alignof" 1..=1, since 0;
    Offsetof "Offsetof" 1..=1, since 0;
    Sizeof "Sizeof" 1..=1, since 0;
    Slice "Slice" 2..=2, since 17;
    SliceData "SliceData" 1..=1, since 20;
    String "String" 2..=2, since 20;
    StringData "StringData" 1..=1, since 20;
}

impl Builtin {
    /// The function's name, without `unsafe.`.
    pub fn name(self) -> &'static str {
        Builtin::FACTS[self as usize].0
    }

    /// Whether it belongs to the package `unsafe`.
    pub fn is_unsafe(self) -> bool {
        self >= Builtin::Add
    }

    /// Whether a call may stand as a statement.
    pub(super) fn is_statement(self) -> bool {
        use Builtin::*;
        matches!(self, Clear | Close | Copy | Delete | Panic | Print | Println | Recover)
    }
}

impl Program {
    pub(super) fn builtin(
        &mut self,
        call: ExprId,
        builtin: Builtin,
        syntax: Exprs,
        spread: bool,
    ) -> Checked<Operand> {
        let (name, least, most, since) = Builtin::FACTS[builtin as usize];
        self.require_version(call, since, name);
        if spread && builtin != Builtin::Append {
            return self.fail(call, format!("invalid use of ... with built-in {name}"));
        }
        let takes_type = matches!(builtin, Builtin::Make | Builtin::New);
        let outer_effects = std::mem::take(&mut self.checker.context.has_effects);
        let args = if takes_type { Ok(Vec::new()) } else { self.arguments(syntax, spread) };
        let has_effects = self.checker.context.has_effects;
        self.checker.context.has_effects |= outer_effects;
        let mut args = args?;
        let count = if takes_type { syntax.len() } else { args.len() };
        if !(least..=most).contains(&count) {
            let how = if count < least { "not enough" } else { "too many" };
            return self.fail(call, format!("{how} arguments for {}", self.quote(call)));
        }
        if builtin != Builtin::Append {
            args.iter().try_for_each(|arg| self.require_instantiated(arg))?;
        }
        let ty = match builtin {
            Builtin::Append => self.append(&mut args, spread)?,
            Builtin::Cap | Builtin::Len => {
                return self.length(call, builtin, &mut args[0], has_effects);
            }
            Builtin::Complex => return self.complex(call, &mut args),
            Builtin::Imag | Builtin::Real => return self.complex_part(call, builtin, &args[0]),
            Builtin::Max | Builtin::Min => return self.extreme(call, builtin, args),
            Builtin::Copy => self.copy(&mut args)?,
            Builtin::Make => self.make(call, syntax)?,
            Builtin::New => self.allocation(syntax.at(0))?,
            Builtin::Recover => TypeId::ANY,
            _ if builtin.is_unsafe() => return self.unsafe_builtin(call, builtin, &mut args),
            _ => return self.procedure(builtin, &mut args).map(|()| Operand::no_value(call)),
        };
        Ok(Operand::computed(call, ty))
    }

    pub(super) fn bad_argument<T>(&mut self, builtin: Builtin, x: &Operand) -> Checked<T> {
        self.refuse_to("invalid argument:", x, &format!("for built-in {}", builtin.name()))
    }

    /// Checks the built-ins that have no result.
    fn procedure(&mut self, builtin: Builtin, args: &mut [Operand]) -> Checked<()> {
        let is_fitting = match builtin {
            Builtin::Clear => self.all_shapes(args[0].ty, |_, shape| {
                matches!(shape, Type::Map { .. } | Type::Slice(_))
            }),
            Builtin::Close => self.all_shapes(
                args[0].ty,
                |_, shape| matches!(shape, Type::Chan { dir, .. } if dir != ChanDir::Receive),
            ),
            Builtin::Delete => {
                let mut common = None;
                let has_key = |_: &mut Self, shape| match shape {
                    Type::Map { key, .. } => *common.get_or_insert(key) == key,
                    _ => false,
                };
                if self.all_shapes(args[0].ty, has_key) {
                    return self.assign(
                        &mut args[1],
                        common.ok_or(Reported)?,
                        "argument to delete",
                    );
                }
                false
            }
            Builtin::Panic => return self.assign(&mut args[0], TypeId::ANY, "argument to panic"),
            _ => {
                return args
                    .iter_mut()
                    .try_for_each(|arg| self.settle(arg, "argument to print").map(drop));
            }
        };
        if is_fitting { Ok(()) } else { self.bad_argument(builtin, &args[0]) }
    }

    fn append(&mut self, args: &mut [Operand], spread: bool) -> Checked<TypeId> {
        let (slice, context) = (args[0].ty, "argument to append");
        let Type::Slice(elem) = self.core_shape(slice) else {
            return self.refuse_to("invalid argument:", &args[0], "is not a slice");
        };
        match &mut args[1..] {
            rest if !spread => {
                rest.iter_mut().try_for_each(|arg| self.assign(arg, elem, context))?
            }
            [rest] if elem == TypeId::UINT8 && self.is_bytes_or_string(rest.ty) => {
                _ = self.settle(rest, context)?
            }
            [rest] => {
                let slice = self.intern(Type::Slice(elem));
                self.assign(rest, slice, context)?;
            }
            _ => return self.fail(args[0].expr, "append with ... takes exactly two arguments"),
        }
        Ok(slice)
    }

    fn copy(&mut self, args: &mut [Operand]) -> Checked<TypeId> {
        let Type::Slice(elem) = self.core_shape(args[0].ty) else {
            return self.bad_argument(Builtin::Copy, &args[0]);
        };
        let is_text = elem == TypeId::UINT8 && self.is_bytes_or_string(args[1].ty);
        if !is_text && self.core_shape(args[1].ty) != Type::Slice(elem) {
            return self.refuse_to(
                "invalid argument:",
                &args[1],
                &format!("is not a slice of {}", self.show(elem)),
            );
        }
        self.settle(&mut args[1], "argument to copy").map(|_| TypeId::INT)
    }

    fn length(
        &mut self,
        call: ExprId,
        builtin: Builtin,
        x: &mut Operand,
        has_effects: bool,
    ) -> Checked<Operand> {
        let is_len = builtin == Builtin::Len;
        let has_length = self.all_shapes(x.ty, |program, shape| match shape {
            Type::Basic(basic) => is_len && basic.is(Class::STRING),
            Type::Map { .. } => is_len,
            Type::Slice(_) | Type::Chan { .. } => true,
            shape => program.array_in(shape).is_some(),
        });
        if !has_length {
            return self.bad_argument(builtin, x);
        }
        let shape = self.shape(x.ty);
        Ok(match (&x.value, self.array_in(shape)) {
            (Some(Constant::String(bytes)), _) => {
                Operand::int(call, TypeId::INT, bytes.len() as u64)
            }
            (_, Some((len, _))) if !has_effects => Operand::int(call, TypeId::INT, len),
            _ => Operand::computed(call, TypeId::INT),
        })
    }

    fn make(&mut self, call: ExprId, args: Exprs) -> Checked<TypeId> {
        let ty = self.value_type(args.at(0))?;
        let least = match self.core_shape(ty) {
            Type::Slice(_) => 2,
            Type::Map { .. } | Type::Chan { .. } => 1,
            _ => {
                return self.fail(
                    args.at(0),
                    format!("cannot make {}: it is no slice, map or channel", self.show(ty)),
                );
            }
        };
        if !(least..=least + 1).contains(&args.len()) {
            return self.fail(
                call,
                format!("{} expects {least} or {} arguments", self.quote(call), least + 1),
            );
        }
        let sizes = args.iter().skip(1).map(|size| self.index_expr(size, None));
        match sizes.collect::<Checked<Vec<_>>>()?[..] {
            [Some(len), Some(cap)] if len > cap => {
                self.fail(args.at(1), "invalid argument: length and capacity swapped")
            }
            _ => Ok(ty),
        }
    }

    /// Checks `new(arg)`.
    fn allocation(&mut self, arg: ExprId) -> Checked<TypeId> {
        let mut x = self.operand(arg, None)?;
        if x.mode == Mode::Type {
            self.require_instantiated(&x)?;
            self.refuse_constraint(arg, x.ty);
        } else {
            self.require_value(&x)?;
            self.settle(&mut x, "argument to new")?;
            self.require_version(arg, 26, "new of a value");
        }
        Ok(self.intern(Type::Pointer(x.ty)))
    }
}
