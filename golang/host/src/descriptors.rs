//! What a program's descriptors and file names lead to.
//!
//! A confined program has its own table of descriptors, so it cannot name one of the host's, and all
//! that it has opened is closed with it. Its names are resolved by the kernel as if under `chroot`,
//! so neither `..` nor a link leads out of its root.

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, IntoRawFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::fs::{self, AtFlags, Mode, OFlags, ResolveFlags};
use rustix::io::{Errno, Result};

/// Linux's number for the working directory.
pub const HERE: i32 = -100;
/// How many descriptors a confined program may have open. They count toward the host's limit.
const MAX_OPEN: usize = 128;

/// All that a confined program can read and write.
pub struct Confinement {
    /// Its standard input.
    pub stdin: Box<dyn Read + Send>,
    /// Its standard output.
    pub stdout: Box<dyn Write + Send>,
    /// Its standard error.
    pub stderr: Box<dyn Write + Send>,
    /// The folder that it sees as `/`.
    pub root: Option<Root>,
}

/// Nothing to read, nowhere to write, and no files.
impl Default for Confinement {
    fn default() -> Self {
        let (stdout, stderr) = (Box::new(io::sink()), Box::new(io::sink()));
        Self { stdin: Box::new(io::empty()), stdout, stderr, root: None }
    }
}

/// An open folder, and whether what is in it may be changed.
pub struct Root {
    folder: OwnedFd,
    is_writable: bool,
}

impl Root {
    /// Opens a folder.
    pub fn open(folder: &Path, is_writable: bool) -> io::Result<Self> {
        let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
        Ok(Self { folder: fs::open(folder, flags, Mode::empty())?, is_writable })
    }
}

pub enum Descriptors {
    /// Those of the host's process.
    Own,
    Confined(Table),
}

pub struct Table {
    open: Mutex<Vec<Option<Open>>>,
    root: Option<Root>,
    /// The working directory, from the root.
    here: Mutex<Vec<u8>>,
}

/// What a descriptor leads to. It stays open for as long as this is held.
#[derive(Clone)]
pub enum Open {
    Own(BorrowedFd<'static>),
    File(Arc<OwnedFd>),
    Input(Arc<Mutex<Box<dyn Read + Send>>>),
    Output(Arc<Mutex<Box<dyn Write + Send>>>),
}

/// A name in a directory, as the system's `*at` calls take it.
pub struct Place {
    directory: Open,
    pub name: Vec<u8>,
    pub links: AtFlags,
}

impl Open {
    /// The system's descriptor. A stream of the host's has none, and refuses as a pipe would.
    pub fn fd(&self) -> Result<BorrowedFd<'_>> {
        match self {
            Self::Own(fd) => Ok(*fd),
            Self::File(fd) => Ok(fd.as_fd()),
            _ => Err(Errno::SPIPE),
        }
    }
}

impl Place {
    pub fn dir(&self) -> BorrowedFd<'_> {
        self.directory.fd().unwrap_or(fs::ABS)
    }
}

impl Descriptors {
    pub fn confined(Confinement { stdin, stdout, stderr, root }: Confinement) -> Self {
        let output = |stream| Some(Open::Output(Arc::new(Mutex::new(stream))));
        let open = vec![Some(Open::Input(Arc::new(stdin.into()))), output(stdout), output(stderr)];
        Self::Confined(Table { open: open.into(), root, here: b"/".to_vec().into() })
    }

    pub fn is_confined(&self) -> bool {
        matches!(self, Self::Confined(_))
    }

    #[inline]
    pub fn get(&self, fd: i32) -> Result<Open> {
        match (self, fd) {
            (Self::Confined(table), _) => {
                table.open.lock().get(fd as usize).cloned().flatten().ok_or(Errno::BADF)
            }
            // SAFETY: it is the program's, and `os.File` keeps it open during the call.
            (Self::Own, 0..) => Ok(Open::Own(unsafe { BorrowedFd::borrow_raw(fd) })),
            (Self::Own, HERE) => Ok(Open::Own(fs::CWD)),
            (Self::Own, _) => Ok(Open::Own(fs::ABS)),
        }
    }

    /// Gives a descriptor to the program.
    pub fn adopt(&self, fd: OwnedFd) -> Result<usize> {
        let Self::Confined(table) = self else { return Ok(fd.into_raw_fd() as usize) };
        let mut open = table.open.lock();
        let number = open.iter().position(Option::is_none).unwrap_or(open.len());
        if number >= MAX_OPEN {
            return Err(Errno::MFILE);
        } else if number == open.len() {
            open.push(None);
        }
        open[number] = Some(Open::File(fd.into()));
        Ok(number)
    }

    pub fn close(&self, fd: i32) -> Result<()> {
        match self {
            Self::Confined(table) => {
                let closed = table.open.lock().get_mut(fd as usize).and_then(Option::take);
                closed.map(drop).ok_or(Errno::BADF)
            }
            Self::Own if fd < 0 => Err(Errno::BADF),
            // Even an interrupted close has freed the number, so it must not be tried again.
            // SAFETY: the descriptor is the program's, which does not use it again.
            Self::Own => match unsafe { rustix::io::try_close(fd) } {
                Err(Errno::INTR) => Ok(()),
                result => result,
            },
        }
    }

    /// Refuses if the program may not change files.
    pub fn check_writable(&self) -> Result<()> {
        match self {
            Self::Confined(table) => table.root()?.is_writable.then_some(()).ok_or(Errno::ROFS),
            Self::Own => Ok(()),
        }
    }

    /// A mode that the program may give to a file. A confined one cannot lend the host's identity.
    pub fn mode(&self, bits: u32) -> Mode {
        let refused = if self.is_confined() { Mode::SUID | Mode::SGID } else { Mode::empty() };
        Mode::from_bits_retain(bits) - refused
    }

    pub fn open(&self, dir: i32, name: &[u8], flags: OFlags, bits: u32) -> Result<OwnedFd> {
        let (flags, mode) = (flags | OFlags::CLOEXEC, self.mode(bits));
        let Self::Confined(table) = self else {
            return fs::openat(self.get(dir)?.fd()?, name, flags, mode);
        };
        if flags.intersects(OFlags::ACCMODE | OFlags::CREATE | OFlags::TRUNC) {
            self.check_writable()?;
        }
        let mode = if flags.contains(OFlags::CREATE) { mode } else { Mode::empty() };
        let (root, here) = (&table.root()?.folder, table.here.lock().clone());
        match name {
            [] => Err(Errno::NOENT),
            [b'/', ..] => fs::openat2(root, name, flags, mode, ResolveFlags::IN_ROOT),
            _ if dir == HERE => self.open(dir, &[&here, &b"/"[..], name].concat(), flags, bits),
            _ => fs::openat2(self.get(dir)?.fd()?, name, flags, mode, ResolveFlags::BENEATH),
        }
    }

    /// Where a name leads: to the entry itself, or with `follow`, through a link that it may be.
    pub fn place(&self, dir: i32, name: &[u8], follow: bool) -> Result<Place> {
        let links = if follow { AtFlags::empty() } else { AtFlags::SYMLINK_NOFOLLOW };
        if !self.is_confined() {
            return Ok(Place { directory: self.get(dir)?, name: name.into(), links });
        }
        let reach = |name: &[u8]| self.open(dir, name, OFlags::PATH, 0);
        let trimmed = &name[..name.iter().rposition(|&byte| byte != b'/').map_or(0, |at| at + 1)];
        let (parent, last) =
            trimmed.split_at(memchr::memrchr(b'/', trimmed).map_or(0, |at| at + 1));
        let (directory, name) = match last {
            _ if follow => {
                let file = reach(name)?;
                let name = by_number(&file).into_bytes();
                (file, name)
            }
            b"" | b"." | b".." => (reach(name)?, b".".into()),
            _ => (reach(&[parent, b"."].concat())?, last.into()),
        };
        Ok(Place { directory: Open::File(directory.into()), name, links })
    }

    pub fn enter(&self, directory: BorrowedFd) -> Result<()> {
        let Self::Confined(table) = self else { return rustix::process::fchdir(directory) };
        fs::statat(directory, ".", AtFlags::empty())?;
        let (root, directory) = (path_of(&table.root()?.folder)?, path_of(&directory)?);
        let below = directory.strip_prefix(root).map_err(|_| Errno::NOENT)?;
        let here = Path::new("/").components().chain(below.components()).collect::<PathBuf>();
        *table.here.lock() = here.into_os_string().into_vec();
        Ok(())
    }

    pub fn working_directory(&self) -> Result<Vec<u8>> {
        match self {
            Self::Confined(table) => Ok(table.here.lock().clone()),
            // The C library's way has no limit on the length, as the kernel's has.
            Self::Own => Ok(std::env::current_dir().map_err(number)?.into_os_string().into_vec()),
        }
    }
}

impl Table {
    fn root(&self) -> Result<&Root> {
        self.root.as_ref().ok_or(Errno::ACCESS)
    }
}

/// A name for exactly the file that is open, whatever is renamed meanwhile.
fn by_number(fd: &impl AsRawFd) -> String {
    format!("/proc/self/fd/{}", fd.as_raw_fd())
}

fn path_of(fd: &impl AsRawFd) -> Result<PathBuf> {
    std::fs::read_link(by_number(fd)).map_err(number)
}

pub fn number(error: io::Error) -> Errno {
    match error.kind() {
        io::ErrorKind::Interrupted => Errno::INTR,
        io::ErrorKind::BrokenPipe => Errno::PIPE,
        _ => Errno::from_io_error(&error).unwrap_or(Errno::IO),
    }
}
