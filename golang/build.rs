//! Lists the Go files under `std/` and `patches/`, so that the crate can embed them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn go_files(dir: &Path, found: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(dir)? {
        let path = entry?.path();
        if path.is_dir() {
            go_files(&path, found)?;
        } else if path.extension().is_some_and(|extension| extension == "go") {
            found.push(path);
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for folder in ["std", "patches"] {
        println!("cargo::rerun-if-changed={folder}");
        let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join(folder);
        let mut files = Vec::new();
        go_files(&root, &mut files)?;
        files.sort();
        let mut table = String::from("&[\n");
        for path in &files {
            let relative = path.strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
            let (package, name) = relative.rsplit_once('/').ok_or("a file is in no package")?;
            table += &format!("({package:?}, {name:?}, include_str!({path:?})),\n");
        }
        fs::write(Path::new(&env::var("OUT_DIR")?).join(format!("{folder}.rs")), table + "]")?;
    }
    Ok(())
}
