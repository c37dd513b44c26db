//! `gort test`. A test may change its folder or exit, so each package has a process of its own.
//!
//! That child compiles the package. Its first line says how that went, and the rest is the errors or
//! what the tests print.

mod flags;

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::time::Instant;

use flags::Flags;
pub use flags::USAGE;
use gort_golang::{Target, TestFailure};
use gort_golang_host::Process;

use crate::run_command::execute;
use crate::{CRASHED, Outcome, compile, complain, load, loader};

/// The hidden subcommand of the child. It takes an import path, a folder, and the parent's words.
pub const CHILD: &str = "test-package";

const STARTED: &str = "started";
const NO_TEST_FILES: &str = "no test files";
const SETUP_FAILED: &str = "setup failed";
const BUILD_FAILED: &str = "build failed";

pub fn test_package(words: &[OsString]) -> Outcome {
    let [path, dir, words @ ..] = words else { Err("only gort test runs this")? };
    let (flags, path) = (Flags::parse(words)?, path.to_string_lossy());
    let paths: Vec<PathBuf> = match flags.files() {
        Some(files) => files.iter().map(std::path::absolute).collect::<Result<_, _>>()?,
        None => vec![dir.into()],
    };
    let announce = |stage| writeln!(io::stdout(), "{stage}");
    let name = format!("{}.test", path.rsplit('/').next().unwrap_or(&path));
    let mut process = Process::own([vec![name.into()], flags.passed].concat());
    process.is_test = true;
    let (stage, error) = match loader(flags.goroot, flags.tags).load_tests(&path, &paths) {
        Ok(None) => return Ok(announce(NO_TEST_FILES).map(|()| ExitCode::SUCCESS)?),
        Ok(Some(program)) => match compile(program).and_then(|it| load(it, &flags.options)) {
            Ok(program) => {
                announce(STARTED)?;
                std::env::set_current_dir(dir)?;
                return execute(&program, process, &flags.options);
            }
            Err(error) => (BUILD_FAILED, error),
        },
        Err(TestFailure::Setup(errors)) => (SETUP_FAILED, errors.into()),
        Err(TestFailure::Build(errors)) => (BUILD_FAILED, errors.into()),
    };
    announce(stage)?;
    // File names are absolute for the sake of `runtime.Caller`, but read better without.
    let here = std::env::current_dir()?.join("").display().to_string();
    let error = error.to_string();
    let lines: Vec<_> =
        error.lines().map(|line| line.strip_prefix(&here).unwrap_or(line)).collect();
    Err(lines.join("\n").into())
}

/// What is left to print when a package is done.
#[derive(Default)]
struct Report {
    errors: String,
    output: Vec<u8>,
    has_failed: bool,
}

struct Session<'a> {
    words: &'a [OsString],
    flags: Flags,
    /// Output is shown as it comes, so packages take turns.
    streams: bool,
    /// As in Go, what is streamed without `-v` is not looked at.
    keeps_output: bool,
    has_failed: AtomicBool,
}

impl Session<'_> {
    fn run(&self, Target { path, dir }: &Target) -> io::Result<Report> {
        let (reader, writer) = io::pipe()?;
        let mut child = Command::new(std::env::current_exe()?)
            .args([CHILD.as_ref(), Path::new(path), dir])
            .args(self.words)
            .env("PWD", dir)
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        let (mut reader, mut stage) = (BufReader::new(reader), String::new());
        reader.read_line(&mut stage)?;
        let (start, mut report) = (Instant::now(), Report::default());
        if stage.trim_end() != STARTED {
            reader.read_to_string(&mut report.errors)?;
            report.has_failed = !child.wait()?.success();
            let line = match stage.trim_end() {
                NO_TEST_FILES => format!("?   \t{path}\t[{NO_TEST_FILES}]\n"),
                SETUP_FAILED | BUILD_FAILED => {
                    report.errors.insert_str(0, &format!("# {path}\n"));
                    format!("FAIL\t{path} [{}]\n", stage.trim_end())
                }
                _ => format!("{stage}FAIL\t{path} [{BUILD_FAILED}]\n"),
            };
            return Ok(Report { output: line.into(), ..report });
        }

        let output = self.relay(reader)?;
        let (status, seconds) = (child.wait()?, start.elapsed().as_secs_f64());
        let shows_all = self.flags.is_set("v") || self.flags.is_set("list");
        let is_shown = self.streams || shows_all || !status.success();
        let mut ending = String::new();
        if is_shown && output.last().is_some_and(|&last| last != b'\n') {
            ending += "\n";
        }
        if status.success() {
            let is_idle = |line: &[u8]| line == b"testing: warning: no tests to run";
            let is_idle = output.split(|&byte| byte == b'\n').any(is_idle);
            let note = if is_idle { " [no tests to run]" } else { "" };
            ending += &format!("ok  \t{path}\t{seconds:.3}s{note}\n");
        } else {
            match status.code() {
                Some(_) if !output.is_empty() => {}
                Some(code) => ending += &format!("exit status {code}\n"),
                None => ending += &format!("{status}\n"),
            }
            ending += &format!("FAIL\t{path}\t{seconds:.3}s\n");
        }
        report.output = if is_shown && !self.streams { output } else { Vec::new() };
        report.output.extend(ending.bytes());
        Ok(Report { has_failed: !status.success(), ..report })
    }

    /// Reads to the end, and gives what is kept.
    fn relay(&self, mut reader: impl BufRead) -> io::Result<Vec<u8>> {
        let mut kept = Vec::new();
        while let chunk @ [_, ..] = reader.fill_buf()? {
            if self.streams {
                show(chunk)?;
            }
            if self.keeps_output {
                kept.extend(chunk);
            }
            let length = chunk.len();
            reader.consume(length);
        }
        Ok(kept)
    }

    /// Runs a package, unless `-failfast` has ended the session.
    fn run_next(&self, target: &Target) -> io::Result<Report> {
        if self.flags.is_set("failfast") && self.has_failed.load(Relaxed) {
            return Ok(Report::default());
        }
        self.run(target).inspect(|report| _ = self.has_failed.fetch_or(report.has_failed, Relaxed))
    }

    /// Runs the packages, and shows their reports in order.
    fn run_all(&self, targets: &[Target]) -> io::Result<()> {
        let print = |report: Report| {
            io::stderr().write_all(report.errors.as_bytes()).and_then(|()| show(&report.output))
        };
        if self.streams {
            return targets.iter().try_for_each(|target| print(self.run_next(target)?));
        }
        let (senders, receivers): (Vec<_>, Vec<_>) =
            targets.iter().map(|_| mpsc::channel()).unzip();
        let queue = Mutex::new(targets.iter().zip(senders));
        let jobs = self.flags.jobs.or(std::thread::available_parallelism().ok());
        std::thread::scope(|scope| {
            let work = || {
                let mut tasks = std::iter::from_fn(|| queue.lock().ok()?.next());
                tasks.try_for_each(|(target, sender)| sender.send(self.run_next(target)).ok())
            };
            for _ in 0..jobs.map_or(1, NonZero::get).min(targets.len()) {
                std::thread::Builder::new().spawn_scoped(scope, work)?;
            }
            receivers.into_iter().flatten().try_for_each(|report| print(report?))
        })
    }
}

fn show(bytes: &[u8]) -> io::Result<()> {
    io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
}

pub fn test(words: &[OsString]) -> Outcome {
    let flags = match Flags::parse(words) {
        Ok(flags) if flags.wants_help => return Ok(show(USAGE.as_bytes()).map(|()| 0.into())?),
        Ok(flags) => flags,
        Err(why) => return Ok(complain(&format!("{why}\n\n{USAGE}"), CRASHED.into())),
    };
    gort::runtime::Config::from_env()?;
    let loader = loader(flags.goroot.clone(), flags.tags.clone());
    let (is_local, here) = (flags.packages.is_empty(), [".".into()]);
    let patterns =
        if is_local { &here } else { flags.files().map_or(&*flags.packages, |it| &it[..1]) };
    let (mut targets, mut has_failed) = (Vec::new(), false);
    for pattern in patterns {
        match loader.targets(pattern) {
            Ok(found) if found.is_empty() => {
                writeln!(io::stderr(), "warning: {pattern:?} matched no packages")?
            }
            Ok(mut found) => {
                found.retain(|target| !targets.contains(target));
                targets.extend(found);
            }
            Err(errors) => {
                writeln!(io::stderr(), "# {pattern}\n{errors}")?;
                writeln!(io::stdout(), "FAIL\t{pattern} [{SETUP_FAILED}]")?;
                has_failed = true;
            }
        }
    }
    if targets.is_empty() && !has_failed {
        Err("no packages to test")?;
    }
    let keeps_output = !is_local && !flags.is_set("bench");
    let streams = !keeps_output || flags.is_set("v") && targets.len() == 1;
    let session = Session { words, flags, streams, keeps_output, has_failed: has_failed.into() };
    session.run_all(&targets)?;
    let has_failed = session.has_failed.into_inner();
    if has_failed && !is_local {
        show(b"FAIL\n")?;
    }
    Ok(u8::from(has_failed).into())
}
