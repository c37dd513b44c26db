//! The arguments of `gort test`, which are Go's: flags have one dash or two, and come in any order.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;

use crate::run_command::Options;

/// Flags of package `testing`, which gets them with `test.` before their names.
const SWITCHES: &str = "artifacts benchmem failfast fullpath short v";
const SETTINGS: &str = "bench benchtime cpu list outputdir run shuffle skip timeout";
/// Flags of Go's build that change nothing here.
const IDLE_SWITCHES: &str = "a buildvcs modcacherw trimpath";
const IDLE_SETTINGS: &str = "gcflags mod vet";
const UNSUPPORTED: &str = "asan blockprofile c cover covermode coverpkg coverprofile cpuprofile exec \
    fuzz fuzztime json ldflags memprofile msan mutexprofile o overlay race trace";

pub const USAGE: &str = "\
Usage: gort test [FLAGS] [DIR | IMPORT/PATH | ./... | FILE.go...]... [FLAGS] [-args ARGS]

  -run RE, -skip RE   Choose tests, examples and fuzz seeds. A slash divides the levels
  -bench RE           Run these benchmarks too, with -benchtime D|Nx and -benchmem
  -list RE            Only list what matches
  -v                  Show each test and all that it logs
  -short, -failfast, -fullpath, -count N, -cpu LIST, -parallel N, -shuffle on|off|N
  -timeout D          Panic after this long [default: 10m]
  -p N                Test this many packages at once [default: one for each CPU]
  --seed N            Run repeatably, on a virtual clock, with the interleaving that N decides
  -tags LIST          More build tags
  -goroot DIR         The Go 1.26 that supplies the library packages that gort does not have

Other flags, and all that follows -args, go to the test program.
";

#[derive(Default)]
pub struct Flags {
    pub packages: Vec<String>,
    pub goroot: Option<PathBuf>,
    pub tags: Option<String>,
    pub jobs: Option<NonZero<usize>>,
    pub options: Options,
    pub wants_help: bool,
    /// The test program's arguments.
    pub passed: Vec<OsString>,
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

impl Flags {
    pub fn parse(words: &[OsString]) -> Result<Flags, String> {
        let passed = ["-test.paniconexit0", "-test.timeout=10m0s"].map(OsString::from).into();
        let (mut flags, mut unknown) = (Flags { passed, ..Flags::default() }, Vec::new());
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            let Some(flag) = text.strip_prefix("--").or(text.strip_prefix('-')) else {
                // As in Go, a word after a flag of the test's own may be that flag's value.
                match unknown.is_empty() {
                    true => flags.packages.push(text.into()),
                    false => unknown.push(word.clone()),
                }
                continue;
            };
            let (name, joined) = flag.split_once('=').map_or((flag, None), |(n, v)| (n, Some(v)));
            let name = name.strip_prefix("test.").unwrap_or(name);
            let mut value = || {
                let value =
                    joined.map(Into::into).or_else(|| Some(words.next()?.to_string_lossy()));
                value.map(String::from).ok_or(format!("flag needs an argument: -{name}"))
            };
            match name {
                "args" | "" => unknown.extend(words.by_ref().cloned()),
                "h" | "help" => flags.wants_help = true,
                "goroot" => flags.goroot = Some(value()?.into()),
                "tags" => flags.tags = Some(value()?),
                // With one dash it is left to the tests, many of which have a flag of that name.
                "seed" if text.starts_with("--") => {
                    let seed = value()?.parse().map_err(|_| "--seed needs a whole number")?;
                    flags.options.seed = Some(seed);
                }
                "p" => {
                    flags.jobs = Some(value()?.parse().map_err(|_| "-p needs a number above 0")?)
                }
                "count" | "parallel" => {
                    let number = value()?.parse::<u32>();
                    let number = number.map_err(|_| format!("-{name} needs a whole number"))?;
                    flags.pass(name, &number.to_string())
                }
                _ if is_among(SWITCHES, name) => flags.pass(name, joined.unwrap_or("true")),
                _ if is_among(SETTINGS, name) => flags.pass(name, &value()?),
                _ if is_among(IDLE_SWITCHES, name) => {}
                _ if is_among(IDLE_SETTINGS, name) => _ = value()?,
                _ if is_among(UNSUPPORTED, name) => {
                    Err(format!("gort test does not have -{name}"))?
                }
                _ => unknown.push(word.clone()),
            }
        }
        flags.passed.extend(unknown);
        Ok(flags)
    }

    fn pass(&mut self, name: &str, value: &str) {
        self.passed.push(format!("-test.{name}={value}").into());
    }

    /// Whether a flag of `testing` was last given something other than nothing or false.
    pub fn is_set(&self, name: &str) -> bool {
        let prefix = format!("-test.{name}=");
        let last = self.passed.iter().rev().find_map(|word| word.to_str()?.strip_prefix(&prefix));
        last.is_some_and(|value| !matches!(value, "" | "false"))
    }

    /// The files that make up the one package, if that is how it was named.
    pub fn files(&self) -> Option<&[String]> {
        let is_file = |word: &String| word.ends_with(".go") && !PathBuf::from(word).is_dir();
        self.packages.iter().any(is_file).then_some(&self.packages)
    }
}
