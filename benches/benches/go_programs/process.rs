//! What a child process uses.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::Outcome;

#[derive(Clone, Copy)]
pub struct Usage {
    /// Both times are in seconds.
    pub wall: f64,
    pub cpu: f64,
    pub peak_bytes: f64,
}

/// Runs a command to its end, and gives what it printed too.
pub fn measure(command: &mut Command) -> Outcome<(Usage, Vec<u8>)> {
    let start = Instant::now();
    let mut child =
        command.stdout(Stdio::piped()).spawn().map_err(|error| format!("{command:?}: {error}"))?;
    let mut printed = Vec::new();
    child.stdout.take().expect("it is piped").read_to_end(&mut printed)?;
    // SAFETY: zeros are a valid `rusage`, and the child has not been waited for.
    let (waited, status, usage) = unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
        (libc::wait4(child.id() as i32, &mut status, 0, &mut usage), status, usage)
    };
    if waited < 0 {
        Err(io::Error::last_os_error())?;
    } else if status != 0 {
        Err(format!("{command:?} failed"))?;
    }
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let (wall, cpu) =
        (start.elapsed().as_secs_f64(), seconds(usage.ru_utime) + seconds(usage.ru_stime));
    Ok((Usage { wall, cpu, peak_bytes: usage.ru_maxrss as f64 * 1024.0 }, printed))
}
