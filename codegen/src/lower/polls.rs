//! Polls of one instruction, which Cranelift cannot select.
//!
//! It is given two calls that keep every register. They are correct as they are, but if they end up
//! side by side, a test and a jump take their place, and the slow path goes after the function.

use super::{Compiled, Target};
use crate::arch::{CALL, poll_test, slow_poll};

pub(super) fn shorten(Compiled { code, references, sites, .. }: &mut Compiled) {
    let mut rest = std::mem::take(references).into_iter().peekable();
    while let Some(reference @ (distance, target, addend)) = rest.next() {
        let is_room =
            |next: &(usize, Target, i64)| (next.0, next.1) == (distance + CALL, Target::Room);
        if target != Target::Poll || rest.next_if(is_room).is_none() {
            references.push(reference);
            continue;
        }
        let (start, slow) = (distance + 4 - CALL, code.len());
        let end = start + 2 * CALL;
        code[start..end].copy_from_slice(&poll_test(slow - end));
        let (slow_path, return_address) = slow_poll(slow - end);
        code.extend(slow_path);
        references.push((slow + return_address - 4, Target::Pause, addend));
        let site = sites.iter_mut().find(|site| site.offset as usize == start + CALL);
        site.expect("a poll is a stop").offset = (slow + return_address) as u32;
    }
    sites.sort_by_key(|site| site.offset);
}
