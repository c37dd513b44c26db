//! Go programs as whole processes, on gort and on the Go that is on the PATH, in turn.
//!
//! gort's time includes compiling; Go's is that of the built binary. With no arguments it runs all of
//! `tests/go/programs/bench` and draws `docs/speed.svg`. An argument is the start of a program's name,
//! or the absolute path of a Go file of your own.

mod chart;
mod process;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::{Usage, measure};

const ROUNDS: usize = 7;
const WORKERS: &str = "2";

type Outcome<T> = Result<T, Box<dyn Error>>;

/// One program's rounds: gort's usage, and Go's.
struct Row {
    name: String,
    rounds: Vec<[Usage; 2]>,
}

impl Row {
    fn median(&self, of: impl Fn(&[Usage; 2]) -> f64) -> f64 {
        let mut values: Vec<_> = self.rounds.iter().map(of).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    }

    fn speed(&self) -> f64 {
        self.median(|[ours, go]| go.wall / ours.wall)
    }

    fn family(&self) -> &str {
        self.name.split('_').next().unwrap_or_default()
    }

    fn print(&self) {
        let [wall, memory] = [|it: Usage| it.wall * 1e3, |it: Usage| it.peak_bytes / 1e6]
            .map(|of| [0, 1].map(|side| self.median(|round| of(round[side]))));
        let cpu = self.median(|[ours, go]| go.cpu / ours.cpu);
        let smaller = self.median(|[ours, go]| go.peak_bytes / ours.peak_bytes);
        println!(
            "| {:<20} | {:>7.0} | {:>5.0} | {:>4.2} | {cpu:>4.2} | {:>7.0} | {:>5.0} | {smaller:>6.2} |",
            self.name,
            wall[0],
            wall[1],
            self.speed(),
            memory[0],
            memory[1],
        );
    }
}

fn race(gort: &Path, source: &Path, built_by_go: &Path) -> Outcome<Row> {
    measure(Command::new("go").args(["build", "-o"]).args([built_by_go, source]))?;
    let round = |_| {
        let (ours, printed) =
            measure(Command::new(gort).arg("run").arg(source).env("GOMAXPROCS", WORKERS))?;
        let (theirs, expected) = measure(Command::new(built_by_go).env("GOMAXPROCS", WORKERS))?;
        if printed != expected {
            Err(format!("{} prints one thing on gort and another on Go", source.display()))?;
        }
        Ok([ours, theirs])
    };
    let name = source.file_stem().unwrap_or_default().to_string_lossy().into();
    Ok(Row { name, rounds: (0..ROUNDS).map(round).collect::<Outcome<_>>()? })
}

fn sources(folder: &Path, wanted: &[String]) -> Outcome<Vec<PathBuf>> {
    let mut sources =
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    sources.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".go")
            && (wanted.is_empty() || wanted.iter().any(|start| name.starts_with(start)))
    });
    sources.sort();
    sources.extend(wanted.iter().filter(|path| path.starts_with('/')).map(PathBuf::from));
    Ok(Some(sources).filter(|sources| !sources.is_empty()).ok_or("no program has such a name")?)
}

fn main() -> Outcome<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|name| !name.starts_with("--")));
    let sources = sources(&root.join("tests/go/programs/bench"), &wanted)?;
    measure(Command::new(env!("CARGO")).args(["build", "--release"]).current_dir(&root))?;

    println!("| Program              | gort ms | Go ms | Wall |  CPU | gort MB | Go MB | Memory |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let mut families = BTreeMap::<String, chart::Family>::new();
    for source in sources {
        let row = race(&scratch.join("../release/gort"), &source, &scratch.join("built_by_go"))?;
        row.print();
        families.entry(row.family().into()).or_default().0.push((row.name.clone(), row.speed()));
    }
    families.iter().for_each(|(name, family)| println!("{name}_*: {:.2}", family.mean()));
    if wanted.is_empty() {
        std::fs::write(root.join("docs/speed.svg"), chart::draw(&families))?;
    }
    Ok(())
}
