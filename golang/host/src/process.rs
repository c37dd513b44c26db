//! The arguments and the environment of a program.

use std::ffi::OsString;

use gort_runtime::Extern;

use crate::binding::{give, quick};

/// What a Go program sees as its process.
#[derive(Clone, Debug, Default)]
pub struct Process {
    /// `os.Args`, which starts with the program's name.
    pub args: Vec<OsString>,
    /// What `testing.Testing` reports.
    pub is_test: bool,
}

pub fn externs(Process { args, is_test }: Process) -> Vec<Extern> {
    let args = terminated(args);
    vec![
        quick("arguments", move |buffer: &mut [u8]| give(buffer, &args)),
        // The program changes only its own copy, since the host's threads may be reading this one.
        quick("environment", |buffer: &mut [u8]| {
            let entries = std::env::vars_os().map(|(name, value)| [name, value].join("=".as_ref()));
            give(buffer, &terminated(entries))
        }),
        quick("is_test", move || is_test),
        quick("process_id", || i64::from(std::process::id())),
        quick("count_cpus", || std::thread::available_parallelism().map_or(1, usize::from)),
    ]
}

/// The strings, with a zero byte after each.
fn terminated(strings: impl IntoIterator<Item = OsString>) -> Vec<u8> {
    strings.into_iter().flat_map(|text| text.into_encoded_bytes().into_iter().chain([0])).collect()
}
