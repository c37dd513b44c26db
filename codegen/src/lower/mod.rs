//! From one function of the IR to machine code and frame maps, through Cranelift.
//!
//! Cranelift does not know that the stack can move. Three things make that safe:
//!
//! 1. Each live pointer is stored in the frame before a call, and loaded again after it
//!    ([`pointers`]). That includes pointers derived from others, since they are variables too.
//! 2. No address of a slot is left for the optimiser to keep in a register ([`addresses`]).
//! 3. No load is marked `readonly` or `can_move`.
//!
//! The fuzzer in `tests/fuzz` finds it out if one of them is broken, by us or by a new Cranelift.

mod addresses;
mod arithmetic;
mod body;
mod calls;
mod maps;
mod memory;
mod pointers;
mod polls;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, FinalizedRelocTarget, binemit, ir};
use cranelift_frontend::FunctionBuilderContext;
use gort_runtime::abi::{self, Bump, FrameMap, Site};

use self::body::Lowering;
use crate::flow::Flow;
use crate::ir::WORD;
use crate::liveness::Liveness;
use crate::{Error, Function, FunctionId, Module, Operand, Service};

/// Where the module's items are at run time.
pub(crate) struct Symbols {
    pub data: Vec<usize>,
    /// Offsets in an instance's globals.
    pub globals: Vec<usize>,
    pub layouts: Vec<abi::LayoutId>,
    pub bumps: Vec<Option<Bump>>,
}

impl Symbols {
    /// The value of an operand that is known before the code is placed.
    pub fn word(&self, operand: Operand) -> Option<u64> {
        match operand {
            Operand::Data(data) => Some(self.data[data.index()] as u64),
            Operand::Layout(layout) => Some(self.layouts[layout.index()].0.into()),
            _ => None,
        }
    }
}

/// What code can call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Function(FunctionId),
    Service(Service),
    /// The service `fault` with this code, and with the operands that the thread's state has.
    Fault(u64),
    /// Code that pauses if there is an interrupt.
    Poll,
    /// Code that only returns. A call of it makes room for [`polls::shorten`].
    Room,
    Pause,
    Morestack,
}

/// A function's body. Offsets count from its start, and its sites index its own maps.
pub(crate) struct Compiled {
    pub code: Vec<u8>,
    pub alignment: usize,
    pub references: Vec<(usize, Target, i64)>,
    pub need: usize,
    pub sites: Vec<Site>,
    pub maps: Vec<FrameMap>,
    pub slot_names: Vec<(std::ops::Range<isize>, String)>,
}

/// Cranelift, set up once to optimise and once to do nothing but select instructions.
pub(crate) struct Backend {
    optimising: OwnedTargetIsa,
    literal: OwnedTargetIsa,
}

pub(crate) struct Compiler<'a> {
    backend: &'a Backend,
    module: &'a Module,
    symbols: &'a Symbols,
    bumps: Vec<bool>,
    context: Context,
    scratch: FunctionBuilderContext,
}

impl Backend {
    pub fn new() -> Result<Self, Error> {
        crate::arch::check_processor().map_err(|lack| Error::Backend(lack.into()))?;
        let isa = |opt_level| {
            let mut flags = settings::builder();
            for (name, value) in [
                ("opt_level", opt_level),
                ("enable_pinned_reg", "true"),
                ("preserve_frame_pointers", "true"),
                ("enable_probestack", "false"),
                ("unwind_info", "false"),
                ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
            ] {
                flags.set(name, value).expect("this version of Cranelift has these settings");
            }
            let unsupported =
                |error: String| Error::Backend(format!("for this processor: {error}"));
            let isa = cranelift_native::builder().map_err(|error| unsupported(error.into()))?;
            isa.finish(settings::Flags::new(flags)).map_err(|error| unsupported(error.to_string()))
        };
        Ok(Self { optimising: isa("speed")?, literal: isa("none")? })
    }

    pub fn compiler<'a>(&'a self, module: &'a Module, symbols: &'a Symbols) -> Compiler<'a> {
        let bumps = symbols.bumps.iter().map(Option::is_some).collect();
        Compiler {
            backend: self,
            module,
            symbols,
            bumps,
            context: Context::new(),
            scratch: FunctionBuilderContext::new(),
        }
    }
}

impl Compiler<'_> {
    pub fn compile(&mut self, function: &Function) -> Result<Compiled, Error> {
        let Self { backend, module, symbols, context, .. } = self;
        let failed = |error| Error::Backend(format!("function {}: {error:?}", function.name));
        let flow = Flow::new(function);
        let liveness = Liveness::new(module, function, &flow, &self.bumps);

        context.clear();
        let builder =
            cranelift_frontend::FunctionBuilder::new(&mut context.func, &mut self.scratch);
        let lowering = Lowering::new(builder, module, function, symbols, &flow, &liveness);
        let frame = lowering.lower(backend.optimising.frontend_config());

        let control = &mut ControlPlane::default();
        context.optimize(&*backend.optimising, control).map_err(failed)?;
        addresses::place(&mut context.func, &frame.placeholders);
        context.compile(&*backend.literal, control).map_err(|error| failed(error.inner))?;
        let buffer = &context.compiled_code().expect("it has just been compiled").buffer;

        let reference = |relocation: &cranelift_codegen::FinalizedMachReloc| match (
            relocation.kind,
            &relocation.target,
        ) {
            (
                binemit::Reloc::X86CallPCRel4,
                FinalizedRelocTarget::ExternalName(ir::ExternalName::User(name)),
            ) => {
                let target =
                    frame.targets[context.func.params.user_named_funcs()[*name].index as usize];
                Ok((relocation.offset as usize, target, relocation.addend))
            }
            other => {
                Err(Error::Backend(format!("function {}, which needs {other:?}", function.name)))
            }
        };
        let described = maps::describe(module, function, &liveness, &frame, buffer);
        let mut compiled = Compiled {
            code: buffer.data().to_vec(),
            alignment: (buffer.alignment as usize).max(16),
            references: buffer.relocs().iter().map(reference).collect::<Result<_, _>>()?,
            need: described.size + WORD,
            sites: described.sites,
            maps: described.maps,
            slot_names: described.slot_names,
        };
        for load in buffer.traps().iter().filter(|trap| trap.code == memory::PREFETCH) {
            crate::arch::make_prefetch(&mut compiled.code[load.offset as usize..]);
        }
        polls::shorten(&mut compiled);
        Ok(compiled)
    }
}
