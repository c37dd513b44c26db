//! Files by name, each relative to an open directory. Results are [answers](crate::system::answer).

use std::os::fd::AsFd;

use gort_runtime::Extern;
use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, Stat, Timespec, Timestamps};
use rustix::io::Result;

use crate::binding::{blocking, give};
use crate::descriptors::{Descriptors as All, HERE, Place};
use crate::files::owner;
use crate::system::{answer, done};

/// What a confined program is told of the mask, which belongs to the whole process.
const USUAL_UMASK: u32 = 0o022;

pub fn externs() -> Vec<Extern> {
    vec![
        blocking("path_open", |all: &All, dir: i32, name: &[u8], flags: u32, bits: u32| {
            answer(|| all.adopt(all.open(dir, name, OFlags::from_bits_retain(flags), bits)?))
        }),
        blocking("file_stat", |all: &All, fd: i32, words: &mut [i64]| {
            answer(|| match all.get(fd)?.fd() {
                Ok(fd) => Ok(give(words, &describe(fs::fstat(fd)?))),
                Err(_) => Ok(give(words, &stream())),
            })
        }),
        blocking(
            "path_stat",
            |all: &All, dir: i32, name: &[u8], follow: bool, words: &mut [i64]| {
                answer(|| {
                    let at = all.place(dir, name, follow)?;
                    Ok(give(words, &describe(fs::statat(at.dir(), &at.name, at.links)?)))
                })
            },
        ),
        blocking("path_remove", |all: &All, dir: i32, name: &[u8], is_directory: bool| {
            let flags = if is_directory { AtFlags::REMOVEDIR } else { AtFlags::empty() };
            change(all, dir, name, false, |at| fs::unlinkat(at.dir(), &at.name, flags))
        }),
        blocking("path_rename", |all: &All, dir: i32, name: &[u8], new_dir: i32, new: &[u8]| {
            change(all, dir, name, false, |from| {
                let to = all.place(new_dir, new, false)?;
                fs::renameat(from.dir(), &from.name, to.dir(), &to.name)
            })
        }),
        blocking("path_link", |all: &All, dir: i32, name: &[u8], new_dir: i32, new: &[u8]| {
            change(all, dir, name, false, |from| {
                let to = all.place(new_dir, new, false)?;
                fs::linkat(from.dir(), &from.name, to.dir(), &to.name, AtFlags::empty())
            })
        }),
        blocking("path_symlink", |all: &All, dir: i32, name: &[u8], target: &[u8]| {
            change(all, dir, name, false, |at| fs::symlinkat(target, at.dir(), &at.name))
        }),
        blocking("path_readlink", |all: &All, dir: i32, name: &[u8], buffer: &mut [u8]| {
            answer(|| {
                let at = all.place(dir, name, false)?;
                Ok(give(buffer, fs::readlinkat(at.dir(), &at.name, [])?.as_bytes()))
            })
        }),
        blocking("path_chmod", |all: &All, dir: i32, name: &[u8], bits: u32| {
            change(all, dir, name, true, |at| {
                fs::chmodat(at.dir(), &at.name, all.mode(bits), at.links)
            })
        }),
        blocking(
            "path_chown",
            |all: &All, dir: i32, name: &[u8], follow: bool, user: u32, group: u32| {
                let (user, group) = owner(user, group);
                change(all, dir, name, follow, |at| {
                    fs::chownat(at.dir(), &at.name, user, group, at.links)
                })
            },
        ),
        blocking(
            "path_times",
            |all: &All, dir: i32, name: &[u8], follow: bool, words: &mut [i64]| {
                let [last_access, last_modification] =
                    [0, 2].map(|at| Timespec { tv_sec: words[at], tv_nsec: words[at + 1] });
                let times = Timestamps { last_access, last_modification };
                change(all, dir, name, follow, |at| {
                    fs::utimensat(at.dir(), &at.name, &times, at.links)
                })
            },
        ),
        blocking("path_access", |all: &All, name: &[u8], bits: u32| {
            done(|| {
                let (at, access) =
                    (all.place(HERE, name, true)?, fs::Access::from_bits_retain(bits));
                fs::accessat(at.dir(), &at.name, access, at.links)
            })
        }),
        blocking("make_directory", |all: &All, dir: i32, name: &[u8], bits: u32| {
            change(all, dir, name, false, |at| fs::mkdirat(at.dir(), &at.name, all.mode(bits)))
        }),
        blocking("make_fifo", |all: &All, name: &[u8], bits: u32| {
            change(all, HERE, name, false, |at| fs::mkfifoat(at.dir(), &at.name, all.mode(bits)))
        }),
        blocking("change_directory", |all: &All, name: &[u8]| {
            done(|| all.enter(all.open(HERE, name, OFlags::PATH | OFlags::DIRECTORY, 0)?.as_fd()))
        }),
        blocking("working_directory", |all: &All, buffer: &mut [u8]| {
            answer(|| Ok(give(buffer, &all.working_directory()?)))
        }),
        blocking("set_umask", |all: &All, bits: u32| match all.is_confined() {
            true => USUAL_UMASK,
            false => rustix::process::umask(Mode::from_bits_retain(bits)).bits(),
        }),
    ]
}

fn change(
    all: &All,
    dir: i32,
    name: &[u8],
    follow: bool,
    call: impl Fn(Place) -> Result<()>,
) -> i64 {
    done(|| all.check_writable().and_then(|()| call(all.place(dir, name, follow)?)))
}

/// A stream of the host's looks like a pipe.
fn stream() -> [i64; 15] {
    let mut words = [0; 15];
    words[3] = (FileType::Fifo.as_raw_mode() | 0o600).into();
    words
}

/// The words of Go's `syscall.Stat_t`, in which a mode and a user share one.
fn describe(s: Stat) -> [i64; 15] {
    macro_rules! words {
        ($($field:ident)*) => { [$(s.$field as i64),*] };
    }
    let mut words = words! {
        st_dev st_ino st_nlink st_mode st_gid st_rdev st_size st_blksize st_blocks
        st_atime st_atime_nsec st_mtime st_mtime_nsec st_ctime st_ctime_nsec
    };
    words[3] |= i64::from(s.st_uid) << 32;
    words
}
