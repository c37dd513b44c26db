//! Files by name, each relative to an open directory. Results are [answers](crate::system::answer).

use std::env::current_dir;

use gort_runtime::Extern;
use rustix::fs::{self, AtFlags, Mode, OFlags, Stat, Timespec, Timestamps};
use rustix::io::Errno;

use crate::binding::{blocking, give};
use crate::files::{borrow, owner, release};
use crate::system::{answer, done};

pub fn externs() -> Vec<Extern> {
    let mode = Mode::from_bits_retain;
    let links = |follow| if follow { AtFlags::empty() } else { AtFlags::SYMLINK_NOFOLLOW };
    vec![
        blocking("path_open", move |dir: i32, name: &[u8], flags: u32, bits: u32| {
            let flags = OFlags::from_bits_retain(flags) | OFlags::CLOEXEC;
            answer(|| fs::openat(borrow(dir), name, flags, mode(bits)).map(release))
        }),
        blocking("file_stat", |fd: i32, words: &mut [i64]| {
            answer(|| Ok(give(words, &describe(fs::fstat(borrow(fd))?))))
        }),
        blocking("path_stat", move |dir: i32, name: &[u8], follow: bool, words: &mut [i64]| {
            answer(|| Ok(give(words, &describe(fs::statat(borrow(dir), name, links(follow))?))))
        }),
        blocking("path_remove", |dir: i32, name: &[u8], is_directory: bool| {
            let flags = if is_directory { AtFlags::REMOVEDIR } else { AtFlags::empty() };
            done(|| fs::unlinkat(borrow(dir), name, flags))
        }),
        blocking("path_rename", |dir: i32, name: &[u8], new_dir: i32, new: &[u8]| {
            done(|| fs::renameat(borrow(dir), name, borrow(new_dir), new))
        }),
        blocking("path_link", |dir: i32, name: &[u8], new_dir: i32, new: &[u8]| {
            done(|| fs::linkat(borrow(dir), name, borrow(new_dir), new, AtFlags::empty()))
        }),
        blocking("path_symlink", |dir: i32, name: &[u8], target: &[u8]| {
            done(|| fs::symlinkat(target, borrow(dir), name))
        }),
        blocking("path_readlink", |dir: i32, name: &[u8], buffer: &mut [u8]| {
            answer(|| Ok(give(buffer, fs::readlinkat(borrow(dir), name, [])?.as_bytes())))
        }),
        blocking("path_chmod", move |dir: i32, name: &[u8], bits: u32| {
            done(|| fs::chmodat(borrow(dir), name, mode(bits), AtFlags::empty()))
        }),
        blocking(
            "path_chown",
            move |dir: i32, name: &[u8], follow: bool, user: u32, group: u32| {
                let (user, group) = owner(user, group);
                done(|| fs::chownat(borrow(dir), name, user, group, links(follow)))
            },
        ),
        blocking("path_times", move |dir: i32, name: &[u8], follow: bool, words: &mut [i64]| {
            let [last_access, last_modification] =
                [0, 2].map(|at| Timespec { tv_sec: words[at], tv_nsec: words[at + 1] });
            let times = Timestamps { last_access, last_modification };
            done(|| fs::utimensat(borrow(dir), name, &times, links(follow)))
        }),
        blocking("path_access", |name: &[u8], bits: u32| {
            done(|| fs::access(name, fs::Access::from_bits_retain(bits)))
        }),
        blocking("make_directory", move |dir: i32, name: &[u8], bits: u32| {
            done(|| fs::mkdirat(borrow(dir), name, mode(bits)))
        }),
        blocking("make_fifo", move |name: &[u8], bits: u32| {
            done(|| fs::mkfifoat(fs::CWD, name, mode(bits)))
        }),
        blocking("change_directory", |name: &[u8]| done(|| rustix::process::chdir(name))),
        blocking("working_directory", |buffer: &mut [u8]| {
            // The C library's way has no limit on the length, as the kernel's has.
            let number = |error| Errno::from_io_error(&error).unwrap_or(Errno::INVAL);
            answer(|| {
                Ok(give(buffer, current_dir().map_err(number)?.as_os_str().as_encoded_bytes()))
            })
        }),
        blocking("set_umask", move |bits: u32| rustix::process::umask(mode(bits)).bits()),
    ]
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
