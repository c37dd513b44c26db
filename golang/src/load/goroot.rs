//! The installed Go, whose source supplies the standard packages that gort has not written.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use super::{below, settings};
use crate::version::Version;

pub(super) const NETWORK: &str = "the network";
pub(super) const CGO: &str = "cgo";
pub(super) const ASSEMBLY: &str = "assembly";

/// What Go's packages need and gort lacks. Each path stands for those below it too.
const NEEDS: [(&str, &str); 4] = [
    (NETWORK, "net/http net/rpc net/smtp crypto/tls log/syslog"),
    (CGO, "plugin runtime/cgo runtime/race"),
    ("control of processes", "os/exec os/signal"),
    ("the insides of Go's runtime", "runtime testing/synctest testing/cryptotest"),
];

/// The files of Go's `net` that are only about addresses, which is all that gort takes from it.
pub(super) const NET_FILES: [&str; 3] = ["ip.go", "mac.go", "parse.go"];

pub(super) fn unmet_need(path: &str) -> Option<&'static str> {
    let covers = |paths: &str| paths.split(' ').any(|prefix| below(path, prefix).is_some());
    NEEDS.iter().find(|(_, paths)| covers(paths)).map(|&(need, _)| need)
}

/// The folder that is named, or GOROOT, or that of the `go` on the PATH, if it has the right
/// version. An error completes a sentence that starts with what is needed.
pub(super) fn find(named: Option<&Path>) -> Result<PathBuf, String> {
    if let Some(root) = named.map(PathBuf::from).or_else(|| settings::get("GOROOT").map(Into::into))
    {
        return verified(root);
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let mut candidates = env::split_paths(&path).filter(|dir| dir.is_absolute());
    let go = candidates.find_map(|dir| Some(dir.join("go")).filter(|go| go.is_file()));
    let go = go.ok_or("none was found: put its `go` on the PATH, or set GOROOT")?;
    let around = go.canonicalize().ok().and_then(|go| Some(go.parent()?.parent()?.into()));
    // Asking takes a few milliseconds, but sees through a wrapper or a switch of toolchains.
    around.and_then(|root| verified(root).ok()).map_or_else(|| verified(ask(&go)?), Ok)
}

fn ask(go: &Path) -> Result<PathBuf, String> {
    let mut command = Command::new(go);
    command.args(["env", "GOROOT"]).env("GOPROXY", "off").stdin(Stdio::null());
    let output = command.output().map_err(|error| format!("{}: {error}", go.display()))?;
    let [root, complaint] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    match root.trim() {
        "" => Err(format!("`{} env GOROOT` failed: {}", go.display(), complaint.trim())),
        root => Ok(root.into()),
    }
}

fn verified(root: PathBuf) -> Result<PathBuf, String> {
    let stated = fs::read_to_string(root.join("VERSION")).unwrap_or_default();
    let (stated, shown) = (stated.split_whitespace().next().unwrap_or(""), root.display());
    match stated.strip_prefix("go").and_then(Version::parse) {
        Some(Version::LATEST) if root.join("src").is_dir() => Ok(root),
        Some(Version::LATEST) => Err(format!("{shown} has no src folder")),
        Some(_) => Err(format!("{shown} has {stated}: set GOROOT to the right one")),
        None => Err(format!("{shown} is not a GOROOT, since it has no VERSION file")),
    }
}
