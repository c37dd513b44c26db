//! `gort run`: its flags, and the reports that follow a program's end.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use gort::runtime::{Config, Error, Instance, Program, Runtime};
use gort_golang::Loader;
use gort_golang_host::Process;

use crate::{CRASHED, Outcome, compile, complain, load};

/// How a program is run, beyond what the environment says.
#[derive(Default)]
pub struct Options {
    pub max_memory: Option<usize>,
    pub timeout: Option<Duration>,
    pub seed: Option<u64>,
    pub leaks: bool,
    pub stats: bool,
    pub trace: Option<PathBuf>,
}

pub fn flags() -> Vec<Arg> {
    let flag = |name, help| Arg::new(name).long(name).help(help);
    let size = |text: &str| {
        Config::parse_size(text).ok_or("it takes B, KiB, MiB, GiB or TiB, as in 256MiB")
    };
    vec![
        flag("max-memory", "Stop if the heap, stacks and maps together need more, such as 256MiB")
            .value_name("SIZE")
            .value_parser(size),
        flag("timeout", "Stop if it runs for longer, such as 2s or 1m30s")
            .value_name("TIME")
            .value_parser(parse_duration),
        flag("seed", "Run repeatably, on a virtual clock, with the interleaving that N decides")
            .value_name("N")
            .value_parser(value_parser!(u64)),
        flag("leaks", "At exit, list the goroutines that nothing could wake")
            .action(ArgAction::SetTrue),
        flag("stats", "At exit, sum up what the stacks and the collector did")
            .action(ArgAction::SetTrue),
        flag("trace", "Write a Chrome trace-event file, for Perfetto")
            .value_name("FILE")
            .value_parser(value_parser!(PathBuf)),
    ]
}

pub fn run(loader: &Loader, words: &[OsString], flags: &ArgMatches) -> Outcome {
    let options = Options {
        max_memory: flags.get_one("max-memory").copied(),
        timeout: flags.get_one("timeout").copied(),
        seed: flags.get_one("seed").copied(),
        leaks: flags.get_flag("leaks"),
        stats: flags.get_flag("stats"),
        trace: flags.get_one("trace").cloned(),
    };
    if let Some(path) =
        options.trace.as_ref().filter(|path| path.extension() == Some("go".as_ref()))
    {
        Err(format!(
            "--trace {} would overwrite Go source: name the trace's file",
            path.display()
        ))?;
    }
    let files = words.iter().take_while(|word| word.as_encoded_bytes().ends_with(b".go")).count();
    let (paths, arguments) = words.split_at(files.max(1));
    let process = Process::own([&paths[..1], arguments].concat());
    execute(&load(compile(loader.load_paths(paths)?)?, &options)?, process, &options)
}

fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let positive = humantime::parse_duration(text).ok().filter(|time| !time.is_zero());
    positive.ok_or("it takes a positive time with a unit, as in 500ms, 2s or 1m30s")
}

fn unwritable(path: &Path, error: io::Error) -> String {
    format!("cannot write the trace to {}: {error}", path.display())
}

pub fn execute(program: &Program, process: Process, options: &Options) -> Outcome {
    let (seed, leaks_at_exit, hard_limit) = (options.seed, options.leaks, options.max_memory);
    let config = Config { seed, leaks_at_exit, hard_limit, ..Config::from_env()? };
    let (runtime, belongings) = (Runtime::new(config.clone()), vec![Box::new(process) as _]);
    // Ending the process frees the instance sooner than dropping it would.
    let instance =
        Box::leak(Box::new(Instance::with_belongings(&runtime, program, config, belongings)?));
    let start_trace = |path| -> Outcome<_> {
        let file = File::create(path).map_err(|error| unwritable(path, error))?;
        Ok((instance.trace(file)?, path))
    };
    let trace = options.trace.as_deref().map(start_trace).transpose()?;

    if let Some(limit) = options.timeout {
        // The runtime's own clock would not do: with a seed, that is a virtual one.
        let instance = instance.remote();
        let watch = std::thread::Builder::new().spawn(move || {
            std::thread::sleep(limit);
            instance.stop(Error::TimeLimit { limit, traceback: Default::default() });
        });
        watch.map_err(|error| Error::Thread(error.to_string()))?;
    }

    // The workers run it, which leaves this thread free to take signals.
    let mut status = match instance.start(gort_golang_lower::ENTRY, &[])?.wait() {
        Ok(_) => ExitCode::SUCCESS,
        Err(Error::Exit { code, .. }) => ExitCode::from(code as u8),
        Err(error) => complain(&error, ExitCode::from(CRASHED)),
    };
    // A program that crashed has no leaks to tell of.
    let leaks = options.leaks.then(|| instance.leaks().ok()).flatten().unwrap_or_default();
    let stats = options.stats.then(|| instance.exact_stats()).transpose()?;
    let report = format!("{leaks}{}", stats.map(|stats| stats.to_string()).unwrap_or_default());
    _ = io::stderr().write_all(report.as_bytes());
    if let Some((trace, path)) = trace
        && let Err(error) = trace.finish()
    {
        let failure = if status == ExitCode::SUCCESS { ExitCode::FAILURE } else { status };
        status = complain(&unwritable(path, error), failure);
    }
    Ok(status)
}
