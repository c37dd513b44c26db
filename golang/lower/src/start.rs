//! The program's entry: initialising the packages, and finding all that is reachable.

use gort_codegen::Type::I64;
use gort_codegen::{FunctionId, Service};
use gort_golang::syntax::FuncId;
use gort_golang::types::Types;
use gort_golang::{Initializer, ObjectKind, PackageId};

use crate::{BRIDGE, Body, Error, SERVE};

/// A step of initialisation.
enum Step {
    Lowered(FunctionId),
    /// A library's variables are initialised only if something uses one.
    Waiting(PackageId, Initializer),
}

impl Body<'_, '_> {
    pub fn start_program(&mut self) {
        let (program, root) = (&*self.world.program, self.world.program.root());
        let main =
            program.member(root, "main").filter(|_| program.text(program[root].name) == "main");
        let Some(ObjectKind::Func(main)) = main.map(|main| program[main].kind) else {
            let message = format!(
                "package {} is not a main package with a function main",
                program[root].path
            );
            self.world.error = Some(Error::Unsupported(message));
            return;
        };
        self.initialize(Some(main));
        self.code.effect(Service::Exit, (0i64,));
        self.code.ret(());
    }

    pub fn start_for_host(&mut self) {
        let (serve, entry) =
            (self.library_function(BRIDGE, "Serve"), self.code.module.declare(SERVE, &[I64], &[]));
        (self.code.module[entry].export, self.code.module[entry].wrapper) = (true, true);
        self.nested(entry, |body, order| {
            body.explain_panics(false);
            body.code.call(serve, order.to_vec(), &[]);
            body.code.ret(());
        });
        self.initialize(None);
        self.code.ret(());
    }

    /// Initialises the packages and calls any `main`. It lowers all that is reachable.
    fn initialize(&mut self, main: Option<FuncId>) {
        let mut steps = Vec::new();
        for package in self.world.program.packages_in_init_order() {
            match self.program().initializers(package) {
                Ok(initializers) => steps.extend(
                    initializers
                        .iter()
                        .map(|initializer| Step::Waiting(package, initializer.clone())),
                ),
                Err(errors) => return self.world.error = Some(errors.into()),
            }
            for init in self.world.program[package].init_functions.clone() {
                steps.push(Step::Lowered(self.instance(init, Types::default())));
            }
        }
        steps.extend(main.map(|main| Step::Lowered(self.instance(main, Types::default()))));

        let fault = self.library_member("runtime", "fault");
        let fault = self.program().object_type(fault);
        let fault = self.pointer_to(fault);
        self.code.module.fault_type = Some(self.descriptor(fault));
        self.explain_panics(main.is_some());
        while self.world.error.is_none()
            && (self.lower_functions()
                | self.lower_initializers(&mut steps)
                | self.complete_descriptors())
        {}

        for step in steps {
            if let Step::Lowered(function) = step {
                self.code.call(function, (), &[]);
            }
        }
    }

    fn lower_functions(&mut self) -> bool {
        let has_work = !self.world.tables.unlowered.is_empty();
        while let Some((func, args, id)) =
            self.world.tables.unlowered.pop_front().filter(|_| self.world.error.is_none())
        {
            self.lower_instance(func, args, id);
        }
        has_work
    }

    fn lower_initializers(&mut self, steps: &mut [Step]) -> bool {
        let mut progressed = false;
        for step in steps {
            if let Step::Waiting(package, initializer) = step
                && (self.world.program.is_needed_anyway(*package, initializer)
                    || initializer
                        .variables
                        .iter()
                        .any(|target| self.world.tables.globals.contains_key(target)))
            {
                *step = Step::Lowered(self.initializer(*package, initializer));
                progressed = true;
            }
        }
        progressed
    }

    fn initializer(
        &mut self,
        package: PackageId,
        Initializer { variables, value }: &Initializer,
    ) -> FunctionId {
        let program = &*self.world.program;
        let (id, location) = (
            self.code.module.declare(format!("{}.init", program[package].path), &[], &[]),
            program.location(program[*value].span),
        );
        (self.code.module[id].file, self.code.module[id].line) = (location.file, location.line);
        self.nested(id, |body, _| {
            let places: Vec<_> = variables.iter().map(|&target| body.variable(target)).collect();
            body.take_steps([*value]);
            let values = if let [only] = &places[..] {
                vec![body.expr_as(*value, only.ty)]
            } else {
                body.unpack(*value, places.len())
            };
            places.iter().zip(values).for_each(|(place, value)| body.assign(place, value));
            body.code.ret(());
        });
        id
    }
}
