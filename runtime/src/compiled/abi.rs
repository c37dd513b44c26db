//! All that compiled code and the runtime agree on. Only a code generator needs this module.
//!
//! - r15 points to the running thread's state, whose fields are at the offsets below. It may differ
//!   after any call.
//! - A closure is an object whose first word is code, which takes the closure as its first argument.
//!   A goroutine starts by calling one.
//! - A frame pointer addresses the caller's, with the return address above it. Arguments and results
//!   are only ever in registers.

use std::fmt;
use std::mem::offset_of;
use std::sync::Arc;

pub use gort_gc::raw::{Bump, Cursor, Layout, LayoutId, Layouts};
pub use gort_stacks::arch::{morestack, pause};
pub use gort_stacks::raw::{FrameMap, PointerMap, SMALL_FRAME, StackObject};

pub use super::descriptors::{KeyPart, KeyType, MapCursor, MapType, PartKind};
pub use super::external::{HostFunction, Returns, Scalar};
pub use super::services::maps::layout as maps;
pub use super::services::{Effect, Service};
use super::{Anchor, Extern};

/// A prologue asks for room if its frame would reach this address.
pub const LIMIT: i32 = offset_of!(Anchor, machine.limit) as i32;
/// The value at [`LIMIT`] that makes a loop [`pause`] too.
pub const INTERRUPT: usize = usize::MAX;
/// The argument of [`pause`]: [`POLL`], or the layout to allocate, which the object replaces.
pub const SCRATCH: i32 = offset_of!(Anchor, machine.scratch) as i32;
/// See [`SCRATCH`].
pub const POLL: u64 = u64::MAX;
/// The address of the instance's globals.
pub const GLOBALS: i32 = offset_of!(Anchor, globals) as i32;
/// The address of the thread's [`Cursor`]s.
pub const CURSORS: i32 = offset_of!(Anchor, cursors) as i32;
/// A word that is not zero if no other thread will run the instance's code before this goroutine
/// next stops. Its atomics may then be plain loads and stores.
pub const ALONE: i32 = offset_of!(Anchor, solitude) as i32;
/// A word that indexes the 256 addresses with which a pool's object starts. Each is null, or that of
/// a thread's [private slots](gort_pool::WorkerPool::private_slots), whose items are two words.
pub const POOL_SEAT: i32 = offset_of!(Anchor, pool_seat) as i32;

/// Two words in which code may leave the operands of a fault, so that its checks need no registers.
pub const FAULT_OPERANDS: i32 = offset_of!(Anchor, fault_operands) as i32;

/// A word in which code may keep the state of a random generator.
pub const NOISE: i32 = offset_of!(Anchor, machine.noise) as i32;

/// The type of a value in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Type {
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    /// Null, or an address in the heap, the stack, the globals or the program's data.
    Ptr,
}

impl Type {
    /// Every type.
    pub const ALL: [Self; 7] =
        [Self::I8, Self::I16, Self::I32, Self::I64, Self::F32, Self::F64, Self::Ptr];

    /// Its size and alignment in bytes.
    pub fn size(self) -> usize {
        [1, 2, 4, 8, 4, 8, 8][self as usize]
    }

    /// Whether it is one of the four integer types.
    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Self::Ptr
    }

    /// Whether it is one of the two floating-point types.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["i8", "i16", "i32", "i64", "f32", "f64", "ptr"][*self as usize])
    }
}

/// The first word of a fault's value, which `recover` gives as its data word:
///
/// ```text
/// code | first operand | second operand | length of the message | message...
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are those of `Fault`")]
pub enum FaultCode {
    Message,
    Nil,
    Index,
    DivideByZero,
    Length,
    StackOverflow,
    SendOnClosed,
    CloseOfClosed,
    CloseOfNil,
    NegativeCounter,
    NilMap,
    Unhashable,
    Incomparable,
    /// A front end's check `n` has the code `FirstCheck + n`.
    FirstCheck = 256,
}

/// One case of the `select` service.
#[repr(C)]
pub struct SelectCase {
    /// The channel, which may be nil.
    pub channel: usize,
    /// Whether it sends, as 0 or 1.
    pub sends: usize,
    /// The address of the value to send, or of the place for the one received.
    pub value: usize,
}

/// Linked code, and all that describes it. See [`Program::load`](super::Program::load).
pub struct Image {
    /// The executable memory.
    pub code: memmap2::Mmap,
    /// What keeps the read-only data that the code refers to.
    pub data: Box<dyn Send + Sync>,
    /// The functions.
    pub functions: Vec<Function>,
    /// The source files that are not the user's own.
    pub library_files: std::collections::HashSet<Arc<str>>,
    /// Every call that can stop a goroutine, in address order.
    pub sites: Vec<Site>,
    /// The maps of the sites.
    pub maps: Vec<FrameMap>,
    /// The layouts that the code names.
    pub layouts: Arc<Layouts>,
    /// The layout of all the globals together. They start as zeros.
    pub globals: LayoutId,
    /// The functions that the host may call.
    pub exports: Vec<Export>,
    /// The Rust functions that the code calls.
    pub externs: Vec<Extern>,
    /// The type word that `recover` gives for a fault.
    pub fault_type: usize,
}

/// A compiled function.
pub struct Function {
    /// The number that its code generator knows it by.
    pub id: u32,
    /// Its name.
    pub name: Arc<str>,
    /// Its source file.
    pub file: Arc<str>,
    /// Its offsets in the code.
    pub code: std::ops::Range<usize>,
    /// The bytes that it uses under its frame pointer, with the return address of a call.
    pub need: usize,
    /// It only forwards a call, so tracebacks and `recover` look through it.
    pub is_wrapper: bool,
    /// The name of each part of its frame that holds pointers, with its words.
    pub slots: Vec<(std::ops::Range<isize>, String)>,
    /// The calls that were inlined into it, numbered from 1. Zero stands for the function itself.
    pub inlined: Vec<Inlined>,
}

/// A call whose callee's code is part of its caller's.
#[derive(Clone, Debug)]
pub struct Inlined {
    /// The callee's name.
    pub name: Arc<str>,
    /// The callee's source file.
    pub file: Arc<str>,
    /// The callee only forwards a call.
    pub is_wrapper: bool,
    /// The line of the call. Without one it is no call, but code of the parent from another file.
    pub line: Option<u32>,
    /// The inlined call that this one was made from.
    pub parent: u16,
}

/// A return address.
#[derive(Clone, Copy)]
pub struct Site {
    /// Its offset in the code.
    pub offset: u32,
    /// The index of its function.
    pub function: u32,
    /// The index of its map.
    pub map: u32,
    /// The offset at which to land if the call unwinds.
    pub landing: Option<std::num::NonZeroU32>,
    /// Its source line.
    pub line: u32,
    /// The inlined call that the line is in.
    pub inlined: u16,
}

/// A function that the host may call, by running a closure that has a word for each argument and
/// then a word for each result.
pub struct Export {
    /// Its name.
    pub name: String,
    /// Its parameters.
    pub params: Vec<Param>,
    /// Its results.
    pub results: Vec<Type>,
    /// The closure's code.
    pub code: usize,
}

/// A parameter of an [`Export`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Param {
    /// A number.
    Number(Type),
    /// A channel of pointer-free values of this many bytes.
    Channel(usize),
}
