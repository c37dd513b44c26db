//! The command `gort`.

mod run_command;
mod test_command;

use std::error::Error;
use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};
use gort::codegen::Module;
use gort::runtime::Program;
use gort_golang::Loader;
use gort_golang_host::externs;

type Outcome<T = ExitCode> = Result<T, Box<dyn Error>>;

/// As in Go, a program that panics or deadlocks exits with this.
const CRASHED: u8 = 2;

fn command() -> Command {
    let paths = Arg::new("paths")
        .value_name("FILE.go|DIR")
        .help("The files of one package, or its folder")
        .num_args(1..)
        .default_value(".")
        .value_parser(value_parser!(OsString));
    let goroot = Arg::new("goroot")
        .long("goroot")
        .value_name("DIR")
        .help("A Go 1.26 whose source supplies the library packages that gort does not have [default: GOROOT, or that of the go on the PATH]")
        .value_parser(value_parser!(PathBuf));
    let tags = Arg::new("tags").long("tags").value_name("LIST").help("More build tags");
    let with_arguments = (paths.clone().trailing_var_arg(true).allow_hyphen_values(true))
        .help("The files of a main package, or its folder, and then the program's arguments");
    let function = Arg::new("function")
        .long("function")
        .value_name("NAME")
        .help("A function as tracebacks name it, such as main.main [default: all of package main]");
    let subcommands = [
        Command::new("run")
            .about("Compile and run a program")
            .arg(with_arguments)
            .args(run_command::flags()),
        Command::new("check").about("Report a package's compile errors").arg(paths.clone()),
        Command::new("ir").about("Show a program's IR and frame maps").arg(paths).arg(function),
    ];
    Command::new("gort")
        .about("Go programs on a runtime written in Rust")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(subcommands.map(|subcommand| subcommand.args([&goroot, &tags])))
        .subcommand(
            Command::new("test").about("Run packages' tests").override_help(test_command::USAGE),
        )
}

fn loader(goroot: Option<PathBuf>, tags: Option<String>) -> Loader {
    let tags = tags.iter().flat_map(|list| list.split([',', ' '])).map(String::from).collect();
    Loader { goroot, tags, ..gort_golang_lower::loader() }
}

fn compile(mut program: gort_golang::Program) -> Outcome<Module> {
    Ok(gort_golang_lower::lower(&mut program, externs())?)
}

fn load(mut module: Module, options: &run_command::Options) -> Outcome<Program> {
    module.for_seeded_runs = options.seed.is_some();
    // SAFETY: as with `go run`, the program is trusted with its own process.
    Ok(unsafe { module.load() }?)
}

fn show_ir(loader: &Loader, paths: &[OsString], function: Option<&String>) -> Outcome {
    let wanted =
        |name: &str| function.map_or(name.starts_with("main."), |function| name == function);
    let text = compile(loader.load_paths(paths)?)?.explain(wanted)?;
    if let (Some(function), true) = (function, text.is_empty()) {
        Err(format!(
            "{function} is not compiled: it does not exist, is never reached, or is always inlined"
        ))?;
    }
    std::io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn dispatch(subcommand: &str, arguments: &ArgMatches) -> Outcome {
    let paths: Vec<OsString> = arguments.get_many("paths").into_iter().flatten().cloned().collect();
    let loader = loader(arguments.get_one("goroot").cloned(), arguments.get_one("tags").cloned());
    match subcommand {
        "run" => run_command::run(&loader, &paths, arguments),
        "ir" => show_ir(&loader, &paths, arguments.get_one("function")),
        _ => Ok(loader.load_paths(&paths).map(|_| ExitCode::SUCCESS)?),
    }
}

fn complain(error: &dyn std::fmt::Display, status: ExitCode) -> ExitCode {
    // The status still tells the story if standard error is closed.
    _ = writeln!(std::io::stderr(), "{error}");
    status
}

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let outcome = match &words[..] {
        // Their flags are Go's, which clap cannot read.
        [subcommand, rest @ ..] if subcommand == "test" => test_command::test(rest),
        [subcommand, rest @ ..] if subcommand == test_command::CHILD => {
            test_command::test_package(rest)
        }
        _ => {
            let matches = command().get_matches();
            let (subcommand, arguments) = matches.subcommand().expect("clap requires a subcommand");
            dispatch(subcommand, arguments)
        }
    };
    outcome.unwrap_or_else(|error| complain(&error, ExitCode::FAILURE))
}
