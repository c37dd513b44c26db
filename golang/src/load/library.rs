//! The library packages inside the binary, which the build script lists from `std/`.

use super::SourceFile;
use super::constraint::name_matches;

/// The import path, name and text of each file.
static FILES: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// The import paths of gort's own library packages, in order.
pub fn library_packages() -> Vec<&'static str> {
    let mut paths: Vec<_> = FILES.iter().map(|&(path, ..)| path).collect();
    paths.sort_unstable();
    paths.dedup();
    paths
}

pub(super) fn files(import_path: &str) -> Vec<SourceFile> {
    let own = FILES.iter().filter(|&&(path, name, _)| path == import_path && name_matches(name));
    own.map(|&(path, name, text)| SourceFile::new(format!("{path}/{name}"), text)).collect()
}
