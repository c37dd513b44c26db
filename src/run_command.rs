//! `gort run`: its flags, and the reports that follow a program's end.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use gort::runtime::{Config, Error, Instance, Program, Runtime};
use gort_golang::Loader;
use gort_golang_host::Process;

use crate::{CRASHED, Outcome, compile, complain, load};

/// How a program is run, beyond what the environment says.
#[derive(Default)]
pub struct Options {
    pub seed: Option<u64>,
    pub leaks: bool,
    pub stats: bool,
    pub trace: Option<PathBuf>,
}

pub fn flags() -> Vec<Arg> {
    let flag = |name, help| Arg::new(name).long(name).help(help);
    vec![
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
    let process = Process { args: [&paths[..1], arguments].concat(), ..Process::default() };
    execute(&load(compile(loader.load_paths(paths)?, process)?, &options)?, &options)
}

fn unwritable(path: &Path, error: io::Error) -> String {
    format!("cannot write the trace to {}: {error}", path.display())
}

pub fn execute(program: &Program, options: &Options) -> Outcome {
    let config = Config { seed: options.seed, leaks_at_exit: options.leaks, ..Config::from_env()? };
    // Ending the process frees the instance sooner than dropping it would.
    let instance = Box::leak(Box::new(Instance::new(&Runtime::new(config), program)?));
    let start_trace = |path| -> Outcome<_> {
        let file = File::create(path).map_err(|error| unwritable(path, error))?;
        Ok((instance.trace(file)?, path))
    };
    let trace = options.trace.as_deref().map(start_trace).transpose()?;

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
