//! Open files and streams, by descriptor. Results are [answers](crate::system::answer).

use std::mem::MaybeUninit;
use std::os::fd::BorrowedFd;
use std::time::Duration;

use gort_runtime::Extern;
use gort_runtime::host::Visit;
use rustix::event::{EventfdFlags, PollFd, PollFlags, eventfd, poll};
use rustix::fs::{self, Gid, RawDir, SeekFrom, Uid};
use rustix::io::{self, Errno, Result};
use rustix::pipe::{PipeFlags, pipe_with};

use crate::binding::{blocking, brief, give, quick};
use crate::descriptors::{Descriptors, Open, number};
use crate::system::{answer, done};

/// A shell's status for a program that SIGPIPE has ended.
const BROKEN_PIPE: i32 = 141;

/// A wait ends this often, so that it cannot keep a thread for an instance that has been dropped.
const LONGEST_WAIT: Duration = Duration::from_millis(200);

pub fn externs() -> Vec<Extern> {
    vec![
        blocking("file_read", |all: &Descriptors, fd: i32, buffer: &mut [u8], offset: i64| {
            answer(|| match (all.get(fd)?, u64::try_from(offset)) {
                (Open::Input(stream), Err(_)) => {
                    // The host's code must not get bytes that another goroutine could be using.
                    let mut own = vec![0; buffer.len().min(1 << 16)];
                    let count = stream.lock().read(&mut own).map_err(number)?;
                    Ok(give(buffer, &own[..count]))
                }
                (file, Ok(offset)) => io::pread(file.fd()?, &mut *buffer, offset),
                (file, Err(_)) => io::read(file.fd()?, &mut *buffer),
            })
        }),
        brief("file_write", write),
        brief("print", |visit: &Visit, all: &Descriptors, mut text: &[u8]| {
            while !text.is_empty()
                && let written @ 1.. = write(visit, all, 2, text, -1)
            {
                text = &text[written as usize..];
            }
        }),
        blocking("file_close", |all: &Descriptors, fd: i32| done(|| all.close(fd))),
        blocking("file_seek", |all: &Descriptors, fd: i32, offset: i64, whence: i64| {
            let place = match whence {
                0 => Ok(SeekFrom::Start(offset as u64)),
                1 => Ok(SeekFrom::Current(offset)),
                2 => Ok(SeekFrom::End(offset)),
                3 => Ok(SeekFrom::Data(offset as u64)),
                4 => Ok(SeekFrom::Hole(offset as u64)),
                _ => Err(Errno::INVAL),
            };
            answer(|| Ok(fs::seek(all.get(fd)?.fd()?, place?)? as usize))
        }),
        blocking("file_sync", |all: &Descriptors, fd: i32| done(|| fs::fsync(all.get(fd)?.fd()?))),
        blocking("file_truncate", |all: &Descriptors, fd: i32, len: u64| {
            change(all, fd, |fd| fs::ftruncate(fd, len))
        }),
        blocking("file_chmod", |all: &Descriptors, fd: i32, bits: u32| {
            change(all, fd, |fd| fs::fchmod(fd, all.mode(bits)))
        }),
        blocking("file_chown", |all: &Descriptors, fd: i32, user: u32, group: u32| {
            let (user, group) = owner(user, group);
            change(all, fd, |fd| fs::fchown(fd, user, group))
        }),
        blocking("file_chdir", |all: &Descriptors, fd: i32| done(|| all.enter(all.get(fd)?.fd()?))),
        blocking("file_entries", |all: &Descriptors, fd: i32, buffer: &mut [u8]| {
            answer(|| list(all.get(fd)?.fd()?, buffer))
        }),
        quick("file_blocks", |all: &Descriptors, fd: i32, blocks: bool| {
            done(|| io::ioctl_fionbio(all.get(fd)?.fd()?, !blocks))
        }),
        quick("file_is_nonblocking", |all: &Descriptors, fd: i32| {
            let flags = all.get(fd).and_then(|file| fs::fcntl_getfl(file.fd()?));
            flags.is_ok_and(|flags| flags.contains(fs::OFlags::NONBLOCK))
        }),
        blocking(
            "file_wait",
            |all: &Descriptors, fd: i32, to_write: bool, bell: i32, limit: i64| {
                // Whatever ends the wait, the caller tries again.
                _ = done(|| wait(all.get(fd)?.fd()?, to_write, all.get(bell)?.fd()?, limit));
            },
        ),
        quick("make_bell", |all: &Descriptors| {
            answer(|| all.adopt(eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?))
        }),
        quick("make_pipe", |all: &Descriptors| {
            make_pipe(all).unwrap_or_else(|error| (answer(|| Err(error)), -1))
        }),
    ]
}

fn change(all: &Descriptors, fd: i32, call: impl Fn(BorrowedFd) -> Result<()>) -> i64 {
    done(|| all.check_writable().and_then(|()| call(all.get(fd)?.fd()?)))
}

fn make_pipe(all: &Descriptors) -> Result<(i64, i64)> {
    let (reader, writer) = pipe_with(PipeFlags::CLOEXEC)?;
    let reader = all.adopt(reader)?;
    let writer = all.adopt(writer).inspect_err(|_| _ = all.close(reader as i32))?;
    Ok((reader as i64, writer as i64))
}

/// An id of -1 is left as it is.
pub fn owner(user: u32, group: u32) -> (Option<Uid>, Option<Gid>) {
    let given = |id| Some(id).filter(|&id| id != u32::MAX);
    (given(user).map(Uid::from_raw), given(group).map(Gid::from_raw))
}

/// Writes at `offset`, or if that is negative, at the file's position.
fn write(visit: &Visit, all: &Descriptors, fd: i32, bytes: &[u8], offset: i64) -> i64 {
    answer(|| {
        let file = all.get(fd)?;
        if let (Open::Output(stream), ..0) = (&file, offset) {
            // The host's code may let other goroutines run, and one of those could change the bytes.
            let (bytes, mut stream) = (
                bytes.to_vec(),
                stream.try_lock().unwrap_or_else(|| {
                    visit.step_aside();
                    stream.lock()
                }),
            );
            stream.write_all(&bytes).and_then(|()| stream.flush()).map_err(number)?;
            return Ok(bytes.len());
        }
        visit.step_aside();
        let result = match u64::try_from(offset) {
            Ok(offset) => io::pwrite(file.fd()?, bytes, offset),
            Err(_) => io::write(file.fd()?, bytes),
        };
        if result == Err(Errno::PIPE) && matches!(fd, 1 | 2) && !all.is_confined() {
            // As in Go, `program | head` ends the program.
            std::process::exit(BROKEN_PIPE);
        }
        result
    })
}

/// Waits until the file is ready, the bell is written to, or the time is up, if it is not negative.
fn wait(fd: BorrowedFd, to_write: bool, bell: BorrowedFd, nanoseconds: i64) -> Result<()> {
    let event = if to_write { PollFlags::OUT } else { PollFlags::IN };
    let limit = LONGEST_WAIT.min(Duration::from_nanos(nanoseconds as u64)).try_into().ok();
    _ = poll(&mut [PollFd::new(&fd, event), PollFd::new(&bell, PollFlags::IN)], limit.as_ref());
    io::read(bell, &mut [0; 8]).map(drop)
}

/// Some more entries of a directory: for each, its type as in a mode's top four bits, plus 1, then
/// its name and a zero byte. The kernel's records are longer, so what fits there fits here.
fn list(fd: BorrowedFd, buffer: &mut [u8]) -> Result<usize> {
    let (mut records, mut entries) = (vec![MaybeUninit::uninit(); buffer.len()], Vec::new());
    let mut directory = RawDir::new(fd, &mut records);
    while let Some(entry) = directory.next().transpose()? {
        entries.push((entry.file_type().as_raw_mode() >> 12) as u8 + 1);
        entries.extend(entry.file_name().to_bytes_with_nul());
        if directory.is_buffer_empty() {
            break;
        }
    }
    Ok(give(buffer, &entries))
}
