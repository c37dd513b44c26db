//! The Go files inside the binary, which the build script lists from `std/` and `patches/`.

use super::SourceFile;

/// The import path, name and text of each file.
type Table = &'static [(&'static str, &'static str, &'static str)];

static FILES: Table = include!(concat!(env!("OUT_DIR"), "/std.rs"));
static PATCHES: Table = include!(concat!(env!("OUT_DIR"), "/patches.rs"));

/// The import paths of gort's own library packages, in order.
pub fn library_packages() -> Vec<&'static str> {
    let mut paths: Vec<_> = FILES.iter().map(|&(path, ..)| path).collect();
    paths.sort_unstable();
    paths.dedup();
    paths
}

fn select(table: Table, import_path: &str) -> impl Iterator<Item = SourceFile> {
    let own = table.iter().filter(move |&&(path, ..)| path == import_path);
    own.map(|&(path, name, text)| SourceFile::new(format!("{path}/{name}"), text))
}

pub(super) fn files(import_path: &str) -> Vec<SourceFile> {
    select(FILES, import_path).collect()
}

/// Files whose functions take the place of those of the same name in a package of Go's.
pub(super) fn patches(import_path: &str) -> impl Iterator<Item = SourceFile> {
    select(PATCHES, import_path).map(|file| SourceFile { is_patch: true, ..file })
}
