//! The x86-64 code that Cranelift cannot write for us: stack checks and far jumps.

use gort_runtime::abi::{FAULT_OPERANDS, INTERRUPT, LIMIT, POLL, SCRATCH, SMALL_FRAME};

use crate::ir::WORD;

/// The registers of Cranelift's `tail` convention.
pub(crate) const INTEGER_ARGUMENTS: usize = 6;
pub(crate) const FLOAT_ARGUMENTS: usize = 8;
pub(crate) const INTEGER_RESULTS: usize = 8;
pub(crate) const FLOAT_RESULTS: usize = 8;

/// The numbers of rdi, rsi, rdx, rcx, r8 and r9.
const ARGUMENT_REGISTERS: [u8; INTEGER_ARGUMENTS] = [7, 6, 2, 1, 8, 9];
pub(crate) const PADDING: u8 = 0xCC;

/// Whether this processor has all that the code needs. Without SSE4.1, Cranelift would call the C
/// library to round floats, on a goroutine's stack.
pub(crate) fn check_processor() -> Result<(), &'static str> {
    std::arch::is_x86_feature_detected!("sse4.1")
        .then_some(())
        .ok_or("for a processor that lacks SSE4.1")
}

/// Code that jumps to `target`, anywhere in memory, with `helper` in rax if there is one.
pub(crate) fn veneer(target: usize, helper: Option<usize>) -> Vec<u8> {
    let mut code = Vec::new();
    if let Some(helper) = helper {
        code.extend([0x48, 0xB8]); // mov rax, helper
        code.extend(helper.to_le_bytes());
    }
    code.extend([0xFF, 0x25, 0, 0, 0, 0]); // jmp [rip]
    code.extend(target.to_le_bytes());
    code
}

/// The bytes of a direct call.
pub(crate) const CALL: usize = 5;
pub(crate) const RETURN: u8 = 0xC3;

// The instructions below have these numbers in them.
const _: () = assert!(LIMIT == 0 && SCRATCH == 8 && INTERRUPT == usize::MAX && POLL == u64::MAX);
/// `cmp qword [r15 + LIMIT], INTERRUPT`
const IS_INTERRUPTED: [u8; 4] = [0x49, 0x83, 0x3F, 0xFF];
/// `mov qword [r15 + SCRATCH], POLL`
const ASK_FOR_POLL: [u8; 8] = [0x49, 0xC7, 0x47, 0x08, 0xFF, 0xFF, 0xFF, 0xFF];

/// Code that jumps `forward` from its end if there is an interrupt. It is as long as two calls.
pub(crate) fn poll_test(forward: usize) -> Vec<u8> {
    [&IS_INTERRUPTED[..], &[0x0F, 0x84], &(forward as u32).to_le_bytes()].concat()
}

/// Code that makes a call to pause, and then jumps to `back` bytes before its start. It also gives
/// the end of the call, whose last four bytes are left for its distance.
pub(crate) fn slow_poll(back: usize) -> (Vec<u8>, usize) {
    let return_address = ASK_FOR_POLL.len() + CALL;
    let distance = -((back + return_address + 5) as i32);
    (
        [&ASK_FOR_POLL[..], &[0xE8, 0, 0, 0, 0, 0xE9], &distance.to_le_bytes()].concat(),
        return_address,
    )
}

/// Code that returns unless there is an interrupt, and otherwise is ready to go on into a pause.
pub(crate) fn poll_or_return() -> Vec<u8> {
    [&poll_test(1)[..], &[RETURN], &ASK_FOR_POLL].concat()
}

/// Turns the `movzx` of a byte that `code` starts with into a `prefetcht0` of the same place.
pub(crate) fn make_prefetch(code: &mut [u8]) {
    let [prefix @ 0x40..=0x4F, 0x0F, opcode @ 0xB6, operands, ..] = code else {
        unreachable!("this version of Cranelift loads a byte with `movzx`")
    };
    // The bits that named a register now choose among the prefetches.
    (*prefix, *opcode, *operands) = (*prefix & !0b1100, 0x18, *operands & !0b11_1000 | 0b00_1000);
}

/// Code that loads the arguments of the service `fault`.
pub(crate) fn fault_arguments(code: u64) -> Vec<u8> {
    let [first, second] = [FAULT_OPERANDS, FAULT_OPERANDS + WORD as i32].map(i32::to_le_bytes);
    // mov rdi, code; mov rsi, [r15 + first]; mov rdx, [r15 + second]
    [
        &[0x48, 0xBF][..],
        &code.to_le_bytes(),
        &[0x49, 0x8B, 0xB7],
        &first,
        &[0x49, 0x8B, 0x97],
        &second,
    ]
    .concat()
}

/// What goes directly in front of a function's body.
///
/// ```text
/// slow:  push rbp; mov rbp, rsp     a frame that holds the pointer arguments,
///        push each of those         so that they are adjusted if the stack moves
///        call morestack
///        pop each; pop rbp
///        jmp body
/// entry: cmp rsp, [r15 + LIMIT]     a large frame compares rsp less its size
///        jbe slow
/// body:
/// ```
pub(crate) struct Prologue {
    pub code: Vec<u8>,
    pub entry: usize,
    /// The end of the call, whose last four bytes are left for its distance.
    pub return_address: usize,
}

impl Prologue {
    /// `pointers` are the places of the pointers among the integer arguments, and the function needs
    /// `need` bytes under its frame pointer.
    pub fn new(pointers: &[usize], need: usize) -> Self {
        let encode = |opcode: u8, argument: usize| match ARGUMENT_REGISTERS[argument] {
            low @ 0..8 => vec![opcode + low],
            high => vec![0x41, opcode + high - 8],
        };
        let mut code = vec![0x55, 0x48, 0x89, 0xE5];
        code.extend(pointers.iter().flat_map(|&argument| encode(0x50, argument)));
        code.extend([0xE8, 0, 0, 0, 0]);
        let return_address = code.len();
        code.extend(pointers.iter().rev().flat_map(|&argument| encode(0x58, argument)));

        let (size, limit) =
            (need + WORD, u8::try_from(LIMIT).expect("the limit is near the start"));
        let check = match size <= SMALL_FRAME {
            true => vec![0x49, 0x3B, 0x67, limit],
            false => [
                &[0x4C, 0x8D, 0x9C, 0x24][..],
                &(-(size as i32)).to_le_bytes(),
                &[0x4D, 0x3B, 0x5F, limit],
            ]
            .concat(),
        };
        code.extend([0x5D, 0xEB, check.len() as u8 + 2]);
        let entry = code.len();
        code.extend(check);
        code.extend([0x76, (code.len() as u8 + 2).wrapping_neg()]);
        Self { code, entry, return_address }
    }
}
