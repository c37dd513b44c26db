//! Timing gort beside its peers in one run.

use std::io::ErrorKind;
use std::process::Command;
use std::time::{Duration, Instant};

/// Whether the command line asks for the table `name`. With no names, it asks for all.
pub fn wanted(name: &str) -> bool {
    let names = Vec::from_iter(std::env::args().skip(1).filter(|name| !name.starts_with("--")));
    names.is_empty() || names.iter().any(|wanted| wanted == name)
}

/// How long `work` takes.
pub fn time<R>(work: impl FnOnce() -> R) -> Duration {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed()
}

/// Runs the peers in turn, `rounds` times, and gives the least time of each in seconds.
pub fn race<const N: usize>(
    rounds: usize,
    mut peers: [&mut dyn FnMut() -> Duration; N],
) -> [f64; N] {
    let mut best = [f64::MAX; N];
    for _ in 0..rounds {
        for (peer, best) in peers.iter_mut().zip(&mut best) {
            *best = best.min(peer().as_secs_f64());
        }
    }
    best
}

/// The numbers that `command` prints, or none if it is not installed.
pub fn numbers_from(command: &mut Command) -> Option<Vec<f64>> {
    let output = match command.output() {
        Err(error) if error.kind() == ErrorKind::NotFound => return None,
        output => output.expect("the peer starts"),
    };
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8_lossy(&output.stdout);
    Some(text.split_whitespace().map(|number| number.parse().expect("a number")).collect())
}

/// The numbers that the program in `go/<name>` prints, or none if there is no Go on the PATH.
pub fn go(name: &str, arguments: &[&str]) -> Option<Vec<f64>> {
    let source = format!("{}/go/{name}/main.go", env!("CARGO_MANIFEST_DIR"));
    numbers_from(Command::new("go").args(["run", &source]).args(arguments))
}
