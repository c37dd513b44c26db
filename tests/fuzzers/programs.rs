//! Generated programs, on Go and on gort in every mode.
//!
//! Several share a file, since starting either compiler costs more than one program does.

use std::io::{Read, pipe};
use std::num::NonZero;
use std::path::Path;
use std::process::Command;

use gort::runtime::{Config, Error, Instance, Program, Runtime, Scan, Strategy};
use gort_golang_host::{Confinement, Process, externs};
use gort_golang_lower::{ENTRY, loader, lower};

use crate::campaign::{self, count};
use crate::generator;

const PROGRAMS_PER_FILE: u64 = 25;

fn compile(file: &Path, unoptimized: bool) -> Program {
    let mut checked = loader().load_paths(&[file]).unwrap_or_else(|errors| panic!("{errors}"));
    let mut module = lower(&mut checked, externs()).unwrap();
    module.unoptimized = unoptimized;
    // SAFETY: the programs have no data race, and do not import `unsafe`.
    unsafe { module.load() }.unwrap()
}

fn on_gort(runtime: &Runtime, program: &Program, config: Config) -> String {
    // The pipe has room for all that the programs print.
    let (mut reader, writer) = pipe().unwrap();
    let streams = Confinement { stderr: Box::new(writer), ..Confinement::default() };
    let process = Box::new(Process::confined(Vec::new(), Vec::new(), streams));
    let instance = Instance::with_belongings(runtime, program, config, vec![process]).unwrap();
    match instance.call(ENTRY, &[]) {
        Ok(_) | Err(Error::Exit { code: 0, .. }) => {}
        Err(error) => panic!("{:.600}", error.to_string()),
    }
    let stats = instance.stats();
    count("stack copies", stats.stacks.copies);
    count("segments", stats.stacks.segments);
    count("collections", stats.heap.collections);
    let mut bytes = vec![0; 1 << 16];
    let length = reader.read(&mut bytes).unwrap();
    String::from_utf8_lossy(&bytes[..length]).into()
}

/// What the file prints, if Go 1.26 is on the PATH and its compiler does not crash.
fn on_go(file: &Path) -> Option<String> {
    let version = Command::new("go").arg("version").output().ok()?;
    String::from_utf8_lossy(&version.stdout).contains("go1.26").then_some(())?;
    // Go compiles faster when it does not optimise.
    let output = Command::new("go").args(["run", "-gcflags=-N -l"]).arg(file).output().unwrap();
    let text = String::from_utf8_lossy(&output.stderr).into_owned();
    if text.contains("internal compiler error") {
        return None;
    }
    assert!(output.status.success(), "on Go: {text:.1000}");
    Some(text)
}

/// Each mode as it is and under both stresses, which are at their harshest in one mode of the four.
fn configs(turn: usize) -> impl Iterator<Item = Config> {
    (0..4).flat_map(move |mode| {
        let strategy = [Strategy::Contiguous, Strategy::Segmented][mode % 2];
        let scan = [Scan::Precise, Scan::Conservative][mode / 2];
        let plain = Config { strategy, scan, ..Config::default() };
        let [stack_stress, gc_stress] =
            [[1, 1], [7, 3], [2, 17], [3, 5]][(mode + turn) % 4].map(NonZero::new);
        [plain.clone(), Config { stack_stress, gc_stress, ..plain }]
    })
}

#[test]
fn agree_with_go_in_every_mode() {
    let test = "programs::agree_with_go_in_every_mode";
    let counts = campaign::run(test, 0..150, PROGRAMS_PER_FILE, |seeds| {
        let file =
            campaign::folder(&format!("programs-{}-{}", seeds.start, seeds.end)).join("main.go");
        let (source, saved) = (generator::source(seeds.clone()), file.with_extension("out"));
        // Go's answer is kept, so that a second run of the same seeds takes half the time.
        if std::fs::read_to_string(&file).ok().as_ref() != Some(&source) {
            _ = std::fs::remove_file(&saved);
            std::fs::write(&file, source).unwrap();
        }
        eprintln!("{}", file.display());
        let runtime = Runtime::default();
        let (expected, peer) = match std::fs::read_to_string(&saved).ok().or_else(|| on_go(&file)) {
            Some(text) => {
                std::fs::write(&saved, &text).unwrap();
                (text, "programs that agree with Go")
            }
            None => {
                let text = on_gort(&runtime, &compile(&file, true), Config::default());
                (text, "programs that agree with their unoptimised code")
            }
        };
        assert_eq!(expected.lines().count(), seeds.clone().count());

        let program = compile(&file, false);
        for config in configs((seeds.start / PROGRAMS_PER_FILE) as usize) {
            let Config { strategy, scan, stack_stress, gc_stress, .. } = config;
            eprintln!(
                "{strategy:?}, {scan:?}, stackstress {stack_stress:?}, gcstress {gc_stress:?}"
            );
            let found = on_gort(&runtime, &program, config);
            for (found, expected) in found.lines().zip(expected.lines()) {
                assert_eq!(found, expected, "the line starts with the seed");
            }
            assert_eq!(found, expected);
        }
        count(peer, seeds.count() as u64);
    });
    assert!(counts.values().all(|&count| count > 0), "the programs do too little: {counts:?}");
}
