//! A typed IR, compiled by Cranelift to code that runs on movable stacks.
//!
//! A [`Module`] is made with a [`Builder`] or parsed from text. Loading it verifies it, works out
//! which pointers are live at every call, and gives a [`Program`] for `gort-runtime` to run.
//!
//! ```
//! use gort_codegen::Module;
//! use gort_runtime::{Instance, Runtime, Value};
//!
//! let module = Module::parse(
//!     "export func sum(n: i64) -> i64 {
//!        branch n, more, done
//!      more:
//!        less: i64 = sub n, 1
//!        rest: i64 = call @sum, less
//!        n = add n, rest
//!        jump done
//!      done:
//!        return n
//!      }",
//!     &[],
//! )?;
//! // SAFETY: the function touches no memory.
//! let program = unsafe { module.load() }?;
//! let instance = Instance::new(&Runtime::default(), &program)?;
//! assert_eq!(instance.call("sum", &[1_000_000i64.into()])?, [Value::I64(500_000_500_000)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arch;
mod flow;
mod ir;
mod link;
mod liveness;
mod lower;
mod optimize;
mod parallel;
mod passes;
mod reach;
mod text;
mod variables;
mod verify;

use gort_runtime::Program;
pub use gort_runtime::abi::{Service, Type};
pub use ir::*;

/// Why a module could not be parsed or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not IR.
    #[error("line {line}: {message}")]
    Syntax {
        /// The line, from 1.
        line: usize,
        /// What is wrong there.
        message: String,
    },
    /// The module breaks a rule of the IR.
    #[error("{place}: {message}")]
    Invalid {
        /// The function, block and instruction, or the other item.
        place: String,
        /// The rule.
        message: String,
    },
    /// Cranelift, or this processor, cannot do it.
    #[error("cannot compile {0}")]
    Backend(String),
    /// The system refused memory for the code.
    #[error("cannot map memory for the program: {0}")]
    Memory(#[from] std::io::Error),
}

impl Module {
    /// Verifies the module, and compiles what its exports can reach.
    ///
    /// # Safety
    /// The verifier checks types, not addresses. With any arguments, from any number of threads, and
    /// with the module's externs, the exported functions must keep to these rules:
    ///
    /// 1. A load, store or service touches only live memory. The words that a layout calls pointers
    ///    hold pointers, and a pointer is stored nowhere else unless it is not needed from there.
    /// 2. A live pointer is null or leads inside an object, never just past its end. (An integer
    ///    under 4096 is safe, and is reported.)
    /// 3. The address of a slot is held only by its own frame and newer ones: not by the heap, the
    ///    globals, a channel, another goroutine, or a caller.
    /// 4. An indirect call has the signature of the function that it reaches.
    /// 5. An `unreachable` is not reached, no length that is checked is negative, and nothing writes
    ///    to a closure.
    pub unsafe fn load(mut self) -> Result<Program, Error> {
        let image = self.compile()?;
        // SAFETY: the maps come from the code's own liveness, and the rest is the caller's promise.
        Ok(unsafe { Program::load(image) })
    }

    /// The optimised IR and the frame maps of each reachable function whose name is `wanted`.
    pub fn explain(mut self, wanted: impl Fn(&str) -> bool) -> Result<String, Error> {
        let image = self.compile()?;
        Ok(text::explain(&self, &image, wanted))
    }

    fn compile(&mut self) -> Result<gort_runtime::abi::Image, Error> {
        self.verify()?;
        let plan = passes::run(self);
        link::link(self, &plan)
    }
}
