//! gort's own library packages, which are otherwise checked only as far as a program needs them.

use gort_golang::{Loader, SourceFile, library_packages};

#[test]
fn every_library_package_is_correct_go() {
    let always_import: Vec<_> = library_packages().into_iter().map(String::from).collect();
    assert!(always_import.contains(&"unsafe".into()));
    let loader = Loader { always_import, check_library: true, ..Loader::default() };
    if let Err(errors) = loader.load_sources(vec![SourceFile::new("a.go", "package a")]) {
        panic!("{errors}");
    }
}
