//! What the operating system tells a program about itself, and how its calls answer.
//!
//! A negative result is an error's number, negated.

use std::io;

use gort_runtime::Extern;
use rustix::io::{Errno, retry_on_intr};
use rustix::process;

use crate::binding::{blocking, give, quick};

pub fn externs() -> Vec<Extern> {
    vec![
        quick("error_text", |buffer: &mut [u8], number: i32| {
            let mut text = io::Error::from_raw_os_error(number).to_string();
            text.truncate(text.rfind(" (os error").unwrap_or(text.len()));
            if number == 0 || text.starts_with("Unknown") {
                text = format!("errno {number}");
            } else if text.as_bytes().get(1).is_some_and(u8::is_ascii_lowercase) {
                text[..1].make_ascii_lowercase();
            }
            give(buffer, text.as_bytes())
        }),
        quick("parent_id", || i64::from(process::Pid::as_raw(process::getppid()))),
        quick("user_id", || i64::from(process::getuid().as_raw())),
        quick("effective_user_id", || i64::from(process::geteuid().as_raw())),
        quick("group_id", || i64::from(process::getgid().as_raw())),
        quick("effective_group_id", || i64::from(process::getegid().as_raw())),
        quick("group_ids", |buffer: &mut [i64]| {
            let numbers =
                |ids: Vec<process::Gid>| ids.iter().map(|id| id.as_raw().into()).collect();
            answer(|| process::getgroups().map(numbers).map(|ids: Vec<i64>| give(buffer, &ids)))
        }),
        quick("page_size", rustix::param::page_size),
        quick("host_name", |buffer: &mut [u8]| {
            give(buffer, rustix::system::uname().nodename().to_bytes())
        }),
        blocking("random_bytes", |buffer: &mut [u8]| {
            answer(|| rustix::rand::getrandom(&mut *buffer, rustix::rand::GetRandomFlags::empty()))
        }),
    ]
}

/// Makes a call until no signal interrupts it, and gives its count or its error.
pub fn answer(call: impl FnMut() -> Result<usize, Errno>) -> i64 {
    retry_on_intr(call).map_or_else(|error| -i64::from(error.raw_os_error()), |count| count as i64)
}

/// As [`answer`], for a call that has no result.
pub fn done(mut call: impl FnMut() -> Result<(), Errno>) -> i64 {
    answer(|| call().map(|()| 0))
}
