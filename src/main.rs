//! The command `gort`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};
use gort_golang::{Errors, Loader};

fn command() -> Command {
    let paths = Arg::new("paths")
        .value_name("FILE.go|DIR")
        .help("The files of one package, or its folder")
        .num_args(1..)
        .default_value(".")
        .value_parser(value_parser!(PathBuf));
    let goroot = Arg::new("goroot")
        .long("goroot")
        .value_name("DIR")
        .help("A Go 1.26 whose source supplies the library packages that gort does not have")
        .value_parser(value_parser!(PathBuf));
    let check = Command::new("check").about("Report a package's compile errors");
    Command::new("gort")
        .about("Go programs on a runtime written in Rust")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommand(check.arg(paths).arg(goroot))
}

fn check(arguments: &ArgMatches) -> Result<(), Errors> {
    let paths: Vec<&PathBuf> = arguments.get_many("paths").into_iter().flatten().collect();
    let loader = Loader { goroot: arguments.get_one("goroot").cloned(), ..Loader::default() };
    loader.load_paths(&paths).map(drop)
}

fn main() -> ExitCode {
    let outcome = match command().get_matches().subcommand() {
        Some(("check", arguments)) => check(arguments),
        _ => unreachable!("clap requires one of the subcommands"),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(errors) => {
            // The status still tells the story if standard error is closed.
            _ = writeln!(std::io::stderr(), "{errors}");
            ExitCode::FAILURE
        }
    }
}
