//! Files and streams, by descriptor. A negative result is an error's number, negated.

use std::ffi::{CString, OsStr};
use std::fs::{self, File, Metadata};
use std::io;
use std::mem::ManuallyDrop;
use std::os::fd::{FromRawFd, IntoRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;

use gort_runtime::Extern;
use libc::c_int;

use crate::binding::{blocking, give, quick};

pub fn externs() -> Vec<Extern> {
    vec![
        blocking("file_open", open),
        blocking("file_read", read),
        blocking("file_write", write),
        // SAFETY: the descriptor is the program's, and `os.File` does not use it again.
        blocking("file_close", |fd: i32| done(check(unsafe { libc::close(fd) }.into()).map(drop))),
        blocking("file_seek", |fd: i32, offset: i64, whence: i32| {
            // SAFETY: it touches no memory.
            retry(|| unsafe { libc::lseek(fd, offset, whence) })
        }),
        blocking("file_sync", |fd: i32| done(borrow(fd).sync_all())),
        blocking("file_truncate", |fd: i32, len: i64| done(borrow(fd).set_len(len as u64))),
        blocking("file_stat", |fd: i32| describe(borrow(fd).metadata())),
        blocking("path_stat", |name: &[u8], follow: bool| {
            describe(if follow { path(name).metadata() } else { path(name).symlink_metadata() })
        }),
        blocking("path_remove", |name: &[u8]| {
            done(match path(name).symlink_metadata() {
                Ok(found) if found.is_dir() => fs::remove_dir(path(name)),
                _ => fs::remove_file(path(name)),
            })
        }),
        blocking("path_rename", |from: &[u8], to: &[u8]| done(fs::rename(path(from), path(to)))),
        blocking("path_chmod", |name: &[u8], mode: u32| {
            done(fs::set_permissions(path(name), fs::Permissions::from_mode(mode)))
        }),
        blocking("make_directory", |name: &[u8], mode: u32| {
            done(fs::DirBuilder::new().mode(mode).create(path(name)))
        }),
        blocking("read_directory", |buffer: &mut [u8], name: &[u8]| {
            code(list(path(name)).map(|names| give(buffer, &names) as i64))
        }),
        blocking("working_directory", |buffer: &mut [u8]| {
            code(std::env::current_dir().map(|dir| give(buffer, dir.as_os_str().as_bytes()) as i64))
        }),
        quick("make_pipe", || match io::pipe() {
            Ok((reader, writer)) => (reader.into_raw_fd().into(), writer.into_raw_fd().into()),
            Err(error) => (code(Err(error)), -1i64),
        }),
        quick("error_text", |buffer: &mut [u8], number: i32| {
            let mut text = io::Error::from_raw_os_error(number).to_string();
            text.truncate(text.rfind(" (os error").unwrap_or(text.len()));
            text[..1].make_ascii_lowercase();
            give(buffer, text.as_bytes())
        }),
    ]
}

fn path(name: &[u8]) -> &Path {
    OsStr::from_bytes(name).as_ref()
}

fn borrow(fd: c_int) -> ManuallyDrop<File> {
    // SAFETY: `os.File` keeps it open during the call, and it is not closed here.
    ManuallyDrop::new(unsafe { File::from_raw_fd(fd) })
}

fn code(result: io::Result<i64>) -> i64 {
    result.unwrap_or_else(|error| -i64::from(error.raw_os_error().unwrap_or(libc::EINVAL)))
}

fn done(result: io::Result<()>) -> i64 {
    code(result.map(|()| 0))
}

fn check(result: i64) -> io::Result<i64> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

fn retry(mut call: impl FnMut() -> i64) -> i64 {
    loop {
        match check(call()) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return code(result),
        }
    }
}

/// As `retry`, and waits for `event` if whoever shares the descriptor has made it non-blocking.
fn transfer(fd: c_int, events: i16, mut call: impl FnMut() -> isize) -> i64 {
    loop {
        let result = retry(|| call() as i64);
        if result != -i64::from(libc::EAGAIN) {
            return result;
        }
        // SAFETY: it is given one record.
        unsafe { libc::poll(&mut libc::pollfd { fd, events, revents: 0 }, 1, -1) };
    }
}

fn open(name: &[u8], flags: i32, mode: u32) -> i64 {
    let Ok(name) = CString::new(name) else { return -i64::from(libc::EINVAL) };
    // SAFETY: the name is terminated.
    retry(|| unsafe { libc::open(name.as_ptr(), flags | libc::O_CLOEXEC, mode) }.into())
}

/// Reads at `offset`, or if that is negative, at the file's position.
fn read(fd: i32, buffer: &mut [u8], offset: i64) -> i64 {
    let (start, len) = (buffer.as_mut_ptr().cast(), buffer.len());
    // SAFETY: the buffer has that length.
    transfer(fd, libc::POLLIN, || unsafe {
        if offset < 0 { libc::read(fd, start, len) } else { libc::pread(fd, start, len, offset) }
    })
}

fn write(fd: i32, bytes: &[u8], offset: i64) -> i64 {
    let (start, len) = (bytes.as_ptr().cast(), bytes.len());
    // SAFETY: there are that many bytes.
    let result = transfer(fd, libc::POLLOUT, || unsafe {
        if offset < 0 { libc::write(fd, start, len) } else { libc::pwrite(fd, start, len, offset) }
    });
    if result == -i64::from(libc::EPIPE) && matches!(fd, 1 | 2) {
        // As in Go, `program | head` ends the program. A shell shows this status for SIGPIPE.
        std::process::exit(128 + libc::SIGPIPE);
    }
    result
}

/// The size or an error, the mode, and the seconds and nanoseconds of the last change.
fn describe(found: io::Result<Metadata>) -> (i64, u32, i64, i64) {
    match found {
        Ok(file) => (file.size() as i64, file.mode(), file.mtime(), file.mtime_nsec()),
        Err(error) => (code(Err(error)), 0, 0, 0),
    }
}

/// The names in a directory, in order, with a zero byte after each.
fn list(directory: &Path) -> io::Result<Vec<u8>> {
    let names = directory.read_dir()?.map(|entry| Ok(entry?.file_name()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(crate::process::terminated(names))
}
