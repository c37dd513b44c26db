//! The settings of the `go` command: the environment, and then what `go env -w` has saved.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn in_home(path: &str) -> Option<PathBuf> {
    Some(PathBuf::from(variable("HOME")?).join(path))
}

pub(super) fn get(name: &str) -> Option<OsString> {
    variable(name).or_else(|| {
        let config = variable("XDG_CONFIG_HOME").map(PathBuf::from).or_else(|| in_home(".config"));
        let file = variable("GOENV").map(PathBuf::from).or_else(|| Some(config?.join("go/env")))?;
        let saved = std::fs::read_to_string(file).ok()?;
        let value = saved.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='))?;
        (!value.is_empty()).then(|| value.into())
    })
}

pub(super) fn gopath() -> Vec<PathBuf> {
    let listed = get("GOPATH").map(|list| env::split_paths(&list).collect());
    listed.unwrap_or_else(|| in_home("go").into_iter().collect())
}

pub(super) fn module_cache() -> Option<PathBuf> {
    get("GOMODCACHE").map(PathBuf::from).or_else(|| Some(gopath().first()?.join("pkg/mod")))
}
