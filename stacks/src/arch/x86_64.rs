//! The context switch, and the ways from compiled code into Rust.
//!
//! Compiled code keeps a [`Machine`] in r15. Rust never runs on a goroutine's stack: each way out
//! saves the goroutine's [`Context`] and moves to the thread's own stack. From that moment the
//! goroutine is stopped, so the Rust side may walk, move or unwind it, or hand it to another thread.
//!
//! | Way out | Keeps | For |
//! |---|---|---|
//! | [`call_helper`] | rbx, rbp, r12-r14 | ordinary calls |
//! | [`call_leaf`], [`move_data`], [`find_byte`] | the same | calls that do not stop the goroutine |
//! | [`pause`] | every register | loop polls and allocation refills |
//! | [`morestack`] | every register | a prologue that found no room |
//! | [`lessstack`] | every result register | the return from a segment |

use std::arch::{asm, naked_asm};
use std::cell::UnsafeCell;
use std::mem::offset_of;
use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::raw::{Pc, Position};

/// What a helper tells the code that called it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Reply {
    value: u64,
    suspend: u64,
}

impl Reply {
    /// Leave the goroutine stopped, and return from [`Machine::resume`].
    pub const SUSPEND: Self = Self { value: 0, suspend: 1 };

    /// Carry on from the context's position, with `value` as the call's result.
    #[inline]
    pub const fn value(value: u64) -> Self {
        Self { value, suspend: 0 }
    }
}

/// A Rust function for [`call_helper`]: five arguments, then the owner that
/// [`Machine::resume`] was given.
pub type Helper = unsafe extern "C" fn(u64, u64, u64, u64, u64, *mut ()) -> Reply;

/// A Rust function for one of the other ways out. It gets the owner.
pub type Hook = unsafe extern "C" fn(*mut ()) -> Reply;

/// Where the ways out lead.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Hooks {
    /// For [`pause`].
    pub pause: Hook,
    /// For [`morestack`].
    pub morestack: Hook,
    /// For [`lessstack`]. It sets the position's `sp` to the real return address.
    pub lessstack: Hook,
}

/// The registers that an ordinary call would destroy.
#[derive(Clone, Default)]
#[repr(C, align(16))]
pub struct Registers {
    vector: [[u64; 2]; 16],
    /// The integer ones.
    pub integer: [usize; 9],
}

/// What a stopped goroutine needs to go on.
#[derive(Default)]
#[repr(C)]
pub struct Context {
    /// Where its stack ends.
    pub position: Position,
    /// The registers that calls preserve. They hold no pointer that the stack does not.
    pub saved: [usize; 4],
}

/// How to go on.
pub enum Resume<'a> {
    /// Call a closure, whose first word is its code, with one argument, on a stack with no frames.
    Start(usize, u64),
    /// Return this from [`call_helper`].
    Return(u64),
    /// Return from [`pause`] or [`morestack`], with what [`Machine::registers`] held then.
    Unpause(&'a Registers),
}

/// Why [`Machine::resume`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Rust replied [`Reply::SUSPEND`].
    Suspended,
    /// The first frame returned.
    Finished,
}

/// The state of one thread that runs compiled code.
#[repr(C)]
pub struct Machine {
    /// What prologues compare the stack pointer with. Any thread may raise it, to stop the code.
    pub limit: AtomicUsize,
    /// Carries the argument and the result of [`pause`].
    pub scratch: AtomicU64,
    /// Belongs to compiled code, for cheap random choices.
    pub noise: AtomicU64,
    host_sp: AtomicUsize,
    context: AtomicPtr<Context>,
    owner: AtomicPtr<()>,
    hooks: Hooks,
    registers: UnsafeCell<Registers>,
}

// SAFETY: `registers` is reached only through unsafe functions that belong to the running thread.
unsafe impl Sync for Machine {}

/// Expands to `$asm!`, with names for the fields that the templates use.
macro_rules! with_offsets {
    ($asm:ident, [$($line:expr),* $(,)?] $($operands:tt)*) => {
        $asm!(
            "/* {host_sp} {context} {owner} {vector} {integer} {sp} {fp} {saved} */",
            $($line,)*
            host_sp = const offset_of!(Machine, host_sp),
            context = const offset_of!(Machine, context),
            owner = const offset_of!(Machine, owner),
            vector = const offset_of!(Machine, registers) + offset_of!(Registers, vector),
            integer = const offset_of!(Machine, registers) + offset_of!(Registers, integer),
            sp = const offset_of!(Context, position.sp),
            fp = const offset_of!(Context, position.fp),
            saved = const offset_of!(Context, saved)
            $($operands)*
        )
    };
}

/// Applies `$line` to each register of a set, with its offset from `$base` in `.Lat`.
macro_rules! each {
    (saved, $line:literal) => {
        each!("{saved}", 8, "rbx,r12,r13,r14", $line)
    };
    (integer, $line:literal) => {
        each!("{integer}", 8, "rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11", $line)
    };
    (vector, $line:literal) => {
        each!("{vector}", 16, "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15", $line)
    };
    ($base:literal, $step:literal, $set:literal, $line:literal) => {
        concat!(
            ".set .Lat, ",
            $base,
            "\n.irp r,",
            $set,
            "\n",
            $line,
            "\n.set .Lat, .Lat + ",
            $step,
            "\n.endr"
        )
    };
}

/// Stops the goroutine, runs `$call` on the thread's stack, and comes back unless told to suspend.
macro_rules! on_host_stack {
    ($call:literal) => {
        concat!(
            "mov r10, [r15 + {context}]\n",
            "mov [r10 + {sp}], rsp\n",
            "mov [r10 + {fp}], rbp\n",
            each!(saved, "mov [r10 + .Lat], \\r"),
            "\nmov rsp, [r15 + {host_sp}]\n",
            $call,
            "\ntest edx, edx\n",
            "jnz {leave}\n",
            "mov r10, [r15 + {context}]\n",
            "mov rsp, [r10 + {sp}]\n",
            "mov rbp, [r10 + {fp}]",
        )
    };
}

macro_rules! restore_registers {
    () => {
        concat!(
            each!(vector, "movaps xmm\\r, [r15 + .Lat]"),
            "\n",
            each!(integer, "mov \\r, [r15 + .Lat]"),
        )
    };
}

/// The body of a way out that keeps the registers.
macro_rules! keeping_registers {
    ($hook:ident, $return:literal) => {
        with_offsets!(naked_asm, [
            each!(integer, "mov [r15 + .Lat], \\r"),
            each!(vector, "movaps [r15 + .Lat], xmm\\r"),
            on_host_stack!("mov rdi, [r15 + {owner}]\n call [r15 + {hook}]"),
            restore_registers!(),
            $return,
        ], leave = sym leave, hook = const offset_of!(Machine, hooks.$hook))
    };
}

impl Machine {
    /// A machine that is running nothing.
    pub fn new(hooks: Hooks) -> Self {
        Self {
            limit: AtomicUsize::new(0),
            scratch: AtomicU64::new(0),
            noise: AtomicU64::new(0),
            host_sp: AtomicUsize::new(0),
            context: AtomicPtr::default(),
            owner: AtomicPtr::default(),
            hooks,
            registers: UnsafeCell::default(),
        }
    }

    /// The registers that the current way out has kept. They are valid inside a [`Hook`].
    pub fn registers(&self) -> *const Registers {
        self.registers.get()
    }

    /// Runs a goroutine until it is suspended or finishes.
    ///
    /// # Safety
    /// 1. The machine is idle, its limit guards the goroutine's stack, and this thread has blocked
    ///    the signals whose handlers would run on that stack.
    /// 2. The goroutine is stopped, belongs to this thread for now, and `how` matches its stop.
    /// 3. Its code keeps r15, and is sound with these hooks and this `owner`.
    #[inline]
    pub unsafe fn resume(&self, context: *mut Context, how: Resume, owner: *mut ()) -> Stop {
        self.context.store(context, Relaxed);
        self.owner.store(owner, Relaxed);
        let (entry, value): (unsafe extern "C" fn(), u64) = match how {
            Resume::Start(closure, argument) => {
                self.scratch.store(argument, Relaxed);
                (start, closure as u64)
            }
            Resume::Return(value) => (return_to_caller, value),
            Resume::Unpause(registers) => {
                // SAFETY: the machine is idle, and belongs to this thread.
                unsafe { self.registers.get().write(registers.clone()) };
                (unpause, 0)
            }
        };
        let suspended: u64;
        // SAFETY: `leave` comes back to the label with this stack pointer, and every register is
        // either restored here or declared lost. Jumps keep the return predictor in step.
        unsafe {
            with_offsets!(asm, [
                "push rbp",
                "push rbx",
                "lea rcx, [rip + 2f]",
                "push rcx",
                "push rcx",
                "mov [r15 + {host_sp}], rsp",
                each!(saved, "mov \\r, [rsi + .Lat]"),
                "mov rsp, [rsi + {sp}]",
                "mov rbp, [rsi + {fp}]",
                "jmp rdx",
                "2:",
                "pop rbx",
                "pop rbp",
            ],
                in("r15") self, in("rsi") context, in("rax") value, inlateout("rdx") entry => suspended,
                out("r12") _, out("r13") _, out("r14") _, clobber_abi("C")
            );
        }
        if suspended != 0 { Stop::Suspended } else { Stop::Finished }
    }
}

/// A real call replaces the stack's first return address, so that the return is predicted, and so
/// are those of the Rust frames above.
#[unsafe(naked)]
unsafe extern "C" fn start() {
    naked_asm!(
        "mov rdi, rax",
        "mov rsi, [r15 + {scratch}]",
        "pop rcx",
        "call [rax]",
        "xor edx, edx",
        "jmp {leave}",
        scratch = const offset_of!(Machine, scratch),
        leave = sym leave,
    )
}

#[unsafe(naked)]
unsafe extern "C" fn return_to_caller() {
    naked_asm!("pop rcx", "jmp rcx")
}

#[unsafe(naked)]
unsafe extern "C" fn unpause() {
    with_offsets!(naked_asm, [restore_registers!(), "ret"])
}

#[unsafe(naked)]
unsafe extern "C" fn leave() {
    with_offsets!(naked_asm, ["mov rsp, [r15 + {host_sp}]", "pop rcx", "pop rcx", "jmp rcx"])
}

macro_rules! leaf_call {
    () => {
        "push rbx\n mov rbx, rsp\n mov rsp, [r15 + {host_sp}]\n mov r9, [r15 + {owner}]\n call rax\n mov rsp, rbx\n pop rbx\n ret"
    };
}

/// Moves rdx bytes, which are one or two times `$size`, from rsi to rdi, and returns.
macro_rules! move_both_ends {
    ($move:literal, $first:literal, $last:literal, $size:literal) => {
        concat!(
            concat!($move, " ", $first, ", [rsi]\n"),
            concat!($move, " ", $last, ", [rsi + rdx - ", $size, "]\n"),
            concat!($move, " [rdi], ", $first, "\n"),
            concat!($move, " [rdi + rdx - ", $size, "], ", $last, "\n ret"),
        )
    };
}

/// Declares a way out, as a function that gives its address.
macro_rules! way_out {
    ($(#[$doc:meta])* $name:ident: $body:expr) => {
        $(#[$doc])*
        pub fn $name() -> Pc {
            #[unsafe(naked)]
            unsafe extern "C" fn $name() {
                $body
            }
            Pc($name as *const () as usize)
        }
    };
}

way_out! {
    /// Calls the [`Helper`] in rax, with the first five integer arguments.
    call_helper: with_offsets!(naked_asm, [
        on_host_stack!("mov r9, [r15 + {owner}]\n call rax"),
        "ret",
    ], leave = sym leave)
}

way_out! {
    /// As [`call_helper`], for a helper that never looks at the goroutine and always gives a value.
    call_leaf: with_offsets!(naked_asm, [leaf_call!()])
}

way_out! {
    /// As [`call_leaf`], for a helper that is `memmove`. It does short moves itself.
    move_data: with_offsets!(naked_asm, [
        "cmp rdx, 16",
        "ja 4f",
        "cmp edx, 8",
        "jb 2f",
        move_both_ends!("mov", "rax", "rcx", 8),
        "2: cmp edx, 4",
        "jb 3f",
        move_both_ends!("mov", "eax", "ecx", 4),
        "3: test edx, edx",
        "jz 6f",
        "mov r8d, edx",
        "shr r8d, 1",
        "movzx eax, byte ptr [rsi]",
        "movzx ecx, byte ptr [rsi + r8]",
        "movzx esi, byte ptr [rsi + rdx - 1]",
        "mov [rdi], al",
        "mov [rdi + r8], cl",
        "mov [rdi + rdx - 1], sil",
        "6: ret",
        "4: cmp rdx, 32",
        "ja 5f",
        move_both_ends!("movups", "xmm0", "xmm1", 16),
        "5: cmp rdx, 64",
        "ja 7f",
        "movups xmm2, [rsi + 16]",
        "movups xmm3, [rsi + rdx - 32]",
        "movups xmm0, [rsi]",
        "movups xmm1, [rsi + rdx - 16]",
        "movups [rdi + 16], xmm2",
        "movups [rdi + rdx - 32], xmm3",
        "movups [rdi], xmm0",
        "movups [rdi + rdx - 16], xmm1",
        "ret",
        "7:",
        leaf_call!(),
    ])
}

way_out! {
    /// As [`call_leaf`], for a helper of an address, a length and a byte that gives the byte's index or
    /// -1. It searches the start itself, by aligned loads, which cannot stray into another page.
    find_byte: with_offsets!(naked_asm, [
        "test rsi, rsi",
        "jz 4f",
        "movd xmm0, edx",
        "pxor xmm1, xmm1",
        "pshufb xmm0, xmm1",
        "mov ecx, edi",
        "and ecx, 15",
        "mov r8, rcx",
        "neg r8",
        "xor r11d, r11d",
        // r8 is the index of the 16 bytes, of which the first cl do not count. r11 is r8 + cl.
        "2: movdqa xmm1, [rdi + r8]",
        "pcmpeqb xmm1, xmm0",
        "pmovmskb r10d, xmm1",
        "shr r10d, cl",
        "test r10d, r10d",
        "jnz 3f",
        "xor ecx, ecx",
        "add r8, 16",
        "mov r11, r8",
        "cmp r8, rsi",
        "jae 4f",
        "cmp r8, 128",
        "jb 2b",
        leaf_call!(),
        "3: bsf eax, r10d",
        "add rax, r11",
        "cmp rax, rsi",
        "jae 4f",
        "ret",
        "4: mov rax, -1",
        "ret",
    ])
}

way_out! {
    /// Calls [`Hooks::pause`].
    pause: keeping_registers!(pause, "ret")
}

way_out! {
    /// Calls [`Hooks::morestack`], from a frame that holds the function's pointer arguments.
    morestack: keeping_registers!(morestack, "ret")
}

way_out! {
    /// The return address of a segment's oldest frame. It calls [`Hooks::lessstack`].
    lessstack: keeping_registers!(lessstack, "pop r11\n jmp r11")
}
