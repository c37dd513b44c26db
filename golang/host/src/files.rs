//! Open files and streams, by descriptor. Results are [answers](crate::system::answer).

use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, IntoRawFd, OwnedFd};
use std::time::Duration;

use gort_runtime::Extern;
use rustix::event::{EventfdFlags, PollFd, PollFlags, eventfd, poll};
use rustix::fs::{self, Gid, Mode, RawDir, SeekFrom, Uid};
use rustix::io::{self, Errno};
use rustix::pipe::{PipeFlags, pipe_with};

use crate::binding::{blocking, give, quick};
use crate::system::{answer, done};

/// A shell's status for a program that SIGPIPE has ended.
const BROKEN_PIPE: i32 = 141;

pub fn externs() -> Vec<Extern> {
    vec![
        blocking("file_read", |fd: i32, buffer: &mut [u8], offset: i64| {
            answer(|| match u64::try_from(offset) {
                Ok(offset) => io::pread(borrow(fd), &mut *buffer, offset),
                Err(_) => io::read(borrow(fd), &mut *buffer),
            })
        }),
        blocking("file_write", write),
        blocking("file_close", close),
        blocking("file_seek", |fd: i32, offset: i64, whence: i64| {
            let place = match whence {
                0 => Ok(SeekFrom::Start(offset as u64)),
                1 => Ok(SeekFrom::Current(offset)),
                2 => Ok(SeekFrom::End(offset)),
                3 => Ok(SeekFrom::Data(offset as u64)),
                4 => Ok(SeekFrom::Hole(offset as u64)),
                _ => Err(Errno::INVAL),
            };
            answer(|| Ok(fs::seek(borrow(fd), place?)? as usize))
        }),
        blocking("file_sync", |fd: i32| done(|| fs::fsync(borrow(fd)))),
        blocking("file_truncate", |fd: i32, len: u64| done(|| fs::ftruncate(borrow(fd), len))),
        blocking("file_chmod", |fd: i32, mode: u32| {
            done(|| fs::fchmod(borrow(fd), Mode::from_bits_retain(mode)))
        }),
        blocking("file_chown", |fd: i32, user: u32, group: u32| {
            let (user, group) = owner(user, group);
            done(|| fs::fchown(borrow(fd), user, group))
        }),
        blocking("file_chdir", |fd: i32| done(|| rustix::process::fchdir(borrow(fd)))),
        blocking("file_entries", |fd: i32, buffer: &mut [u8]| answer(|| list(fd, buffer))),
        quick("file_blocks", |fd: i32, blocks: bool| {
            done(|| io::ioctl_fionbio(borrow(fd), !blocks))
        }),
        quick("file_is_nonblocking", |fd: i32| {
            fs::fcntl_getfl(borrow(fd)).is_ok_and(|flags| flags.contains(fs::OFlags::NONBLOCK))
        }),
        blocking("file_wait", wait),
        quick("make_bell", || {
            answer(|| eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK).map(release))
        }),
        quick("make_pipe", || match pipe_with(PipeFlags::CLOEXEC) {
            Ok((reader, writer)) => (release(reader) as i64, release(writer) as i64),
            Err(error) => (answer(|| Err(error)), -1),
        }),
    ]
}

/// The descriptor for the length of one call. Linux's number for the working directory is allowed.
pub fn borrow(fd: i32) -> BorrowedFd<'static> {
    match fd {
        // SAFETY: it is the program's, and `os.File` keeps it open during the call.
        0.. => unsafe { BorrowedFd::borrow_raw(fd) },
        -100 => fs::CWD,
        _ => fs::ABS,
    }
}

/// Gives a descriptor to the program.
pub fn release(fd: OwnedFd) -> usize {
    fd.into_raw_fd() as usize
}

/// An id of -1 is left as it is.
pub fn owner(user: u32, group: u32) -> (Option<Uid>, Option<Gid>) {
    let given = |id| Some(id).filter(|&id| id != u32::MAX);
    (given(user).map(Uid::from_raw), given(group).map(Gid::from_raw))
}

fn close(fd: i32) -> i64 {
    // SAFETY: the descriptor is the program's, which does not use it again.
    let result = if fd < 0 { Err(Errno::BADF) } else { unsafe { io::try_close(fd) } };
    // Even an interrupted close has freed the number, so it must not be tried again.
    done(|| result.or_else(|error| if error == Errno::INTR { Ok(()) } else { Err(error) }))
}

/// Writes at `offset`, or if that is negative, at the file's position.
fn write(fd: i32, bytes: &[u8], offset: i64) -> i64 {
    answer(|| {
        let result = match u64::try_from(offset) {
            Ok(offset) => io::pwrite(borrow(fd), bytes, offset),
            Err(_) => io::write(borrow(fd), bytes),
        };
        if result == Err(Errno::PIPE) && matches!(fd, 1 | 2) {
            // As in Go, `program | head` ends the program.
            std::process::exit(BROKEN_PIPE);
        }
        result
    })
}

/// Waits until the file is ready, the bell is written to, or the time is up, if it is not negative.
fn wait(fd: i32, to_write: bool, bell: i32, nanoseconds: i64) {
    let (fd, bell) = (borrow(fd), borrow(bell));
    let event = if to_write { PollFlags::OUT } else { PollFlags::IN };
    let limit = u64::try_from(nanoseconds).map(Duration::from_nanos).ok();
    let limit = limit.and_then(|limit| limit.try_into().ok());
    // Whatever ends the wait, the caller tries again.
    _ = poll(&mut [PollFd::new(&fd, event), PollFd::new(&bell, PollFlags::IN)], limit.as_ref());
    _ = io::read(bell, &mut [0; 8]);
}

/// Some more entries of a directory: for each, its type as in a mode's top four bits, plus 1, then
/// its name and a zero byte. The kernel's records are longer, so what fits there fits here.
fn list(fd: i32, buffer: &mut [u8]) -> Result<usize, Errno> {
    let (mut records, mut entries) = (vec![MaybeUninit::uninit(); buffer.len()], Vec::new());
    let mut directory = RawDir::new(borrow(fd), &mut records);
    while let Some(entry) = directory.next().transpose()? {
        entries.push((entry.file_type().as_raw_mode() >> 12) as u8 + 1);
        entries.extend(entry.file_name().to_bytes_with_nul());
        if directory.is_buffer_empty() {
            break;
        }
    }
    Ok(give(buffer, &entries))
}
