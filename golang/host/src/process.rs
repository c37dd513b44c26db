//! What a program sees as its process: arguments, an environment, streams and files.

use std::ffi::OsString;

use gort_runtime::Extern;
use gort_runtime::host::Visit;

use crate::binding::{give, quick};
use crate::descriptors::{Confinement, Descriptors};

/// The process of one instance. It must be among that instance's belongings.
pub struct Process {
    args: Vec<u8>,
    /// The program changes only its own copy, since the host's threads may be reading theirs.
    environment: Vec<u8>,
    pub(crate) descriptors: Descriptors,
    /// What `testing.Testing` reports.
    pub is_test: bool,
}

impl Process {
    /// This very process, with other arguments. They start with the program's name.
    pub fn own(args: Vec<OsString>) -> Self {
        Self::new(args, std::env::vars_os().collect(), Descriptors::Own)
    }

    /// One that has only what it is given.
    pub fn confined(
        args: Vec<OsString>,
        environment: Vec<(OsString, OsString)>,
        confinement: Confinement,
    ) -> Self {
        Self::new(args, environment, Descriptors::confined(confinement))
    }

    fn new(args: Vec<OsString>, variables: Vec<(OsString, OsString)>, files: Descriptors) -> Self {
        let entries = variables.into_iter().map(|(name, value)| [name, value].join("=".as_ref()));
        let (args, environment) = (terminated(args), terminated(entries));
        Self { args, environment, descriptors: files, is_test: false }
    }

    #[inline]
    pub(crate) fn of(visit: &Visit) -> &Self {
        visit.belonging().expect("an instance of a Go program has a process")
    }
}

pub fn externs() -> Vec<Extern> {
    vec![
        quick("arguments", |own: &Process, buffer: &mut [u8]| give(buffer, &own.args)),
        quick("environment", |own: &Process, buffer: &mut [u8]| give(buffer, &own.environment)),
        quick("is_test", |own: &Process| own.is_test),
        quick("leave_call", |visit: &Visit| visit.leave_errand()),
        quick("process_id", || i64::from(std::process::id())),
        quick("count_cpus", || std::thread::available_parallelism().map_or(1, usize::from)),
    ]
}

/// The strings, with a zero byte after each.
fn terminated(strings: impl IntoIterator<Item = OsString>) -> Vec<u8> {
    strings.into_iter().flat_map(|text| text.into_encoded_bytes().into_iter().chain([0])).collect()
}
