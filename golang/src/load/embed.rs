//! Reads the files that `//go:embed` comments name. The checker makes values of them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::{entries, name_of};
use super::importer::imports;
use crate::program::Program;
use crate::source::MAX_SOURCE_BYTES;
use crate::syntax::{Decl, ParsedFile, literal};

/// The path from the package's folder, and the contents, of each file of one variable.
pub(crate) type Embedding = Vec<(String, Arc<[u8]>)>;

/// Notes the embedding of each variable of a file that asks for one.
pub(super) fn gather(program: &mut Program, file: &ParsedFile, dir: Option<&Path>) {
    for decl in file.decls {
        let Decl::Var { names, ty, values, directives } = program[decl].kind else { continue };
        let lines: Vec<_> = program.directives(directives, "embed").collect();
        let refuse = |why: &str| Err(format!("go:embed {why}"));
        let embedding = match dir {
            _ if lines.is_empty() => continue,
            _ if !imports(program, file, "embed") => {
                refuse("requires import \"embed\" (or import _ \"embed\", if it is not used)")
            }
            _ if names.len() > 1 => refuse("cannot apply to multiple vars"),
            _ if ty.is_none() || !values.is_empty() => {
                refuse("cannot apply to var with initializer")
            }
            None => refuse("cannot apply to source that has no folder"),
            Some(dir) => read(&dir.join("."), &lines),
        };
        match embedding {
            Ok(embedding) => _ = program.embeddings.insert(decl, embedding),
            Err(why) => program.report(program.tree.directives[directives.at(0)], why),
        }
    }
}

fn read(dir: &Path, lines: &[&str]) -> Result<Embedding, String> {
    let mut paths = BTreeSet::new();
    for mut line in lines.iter().copied() {
        if line.is_empty() {
            return Err("usage: //go:embed pattern...".into());
        }
        while !line.is_empty() {
            let bare = line.find(char::is_whitespace).unwrap_or(line.len());
            let pattern = literal::take_word(&mut line, bare)
                .ok_or_else(|| format!("invalid quoted string in //go:embed: {line}"))?;
            paths.extend(expand(dir, &pattern).map_err(|why| format!("pattern {pattern}: {why}"))?);
            line = line.trim_start();
        }
    }
    let size: u64 = paths.iter().flat_map(fs::metadata).map(|file| file.len()).sum();
    if size > MAX_SOURCE_BYTES as u64 {
        return Err(format!("the embedded files are larger than {MAX_SOURCE_BYTES} bytes"));
    }
    let contents = |path: &PathBuf| match fs::read(path) {
        Ok(bytes) => Ok((relative(dir, path), bytes.into())),
        Err(error) => Err(format!("cannot embed {}: {error}", relative(dir, path))),
    };
    paths.iter().map(contents).collect()
}

fn relative(dir: &Path, path: &Path) -> String {
    path.strip_prefix(dir).unwrap_or(path).to_string_lossy().into()
}

/// Whether a module could hold a file of this name.
fn is_valid_name(name: &str) -> bool {
    let is_valid = |c: char| c.is_alphanumeric() || "!#$%&()+,-.=@[]^_{}~ ".contains(c);
    name.chars().all(is_valid)
        && !name.ends_with('.')
        && !matches!(name, ".bzr" | ".git" | ".hg" | ".svn")
}

fn expand(dir: &Path, pattern: &str) -> Result<Vec<PathBuf>, String> {
    let (glob, with_hidden) =
        pattern.strip_prefix("all:").map_or((pattern, false), |it| (it, true));
    let mut matches = vec![dir.to_path_buf()];
    for part in glob.split('/') {
        let part = Some(part).filter(|part| !matches!(*part, "" | "." | ".."));
        let part = part.and_then(parse_glob).ok_or("invalid pattern syntax")?;
        matches = matches.iter().flat_map(|dir| entries(dir).unwrap_or_default()).collect();
        matches.retain(|path| part.matches(&name_of(path)));
    }
    let mut files = Vec::new();
    for path in &matches {
        let (name, what) = (relative(dir, path), if path.is_dir() { "directory" } else { "file" });
        let refuse = |why: &str| Err(format!("cannot embed {what} {name}: {why}"));
        for part in path.ancestors().take(glob.split('/').count()) {
            if part.join("go.mod").exists() {
                return refuse("in different module");
            } else if !is_valid_name(&name_of(part)) {
                return refuse(&format!("invalid name {}", name_of(part)));
            } else if part.is_symlink() || !(part.is_dir() || part.is_file()) {
                return Err(format!("cannot embed irregular file {name}"));
            }
        }
        let before = files.len();
        add_tree(path, with_hidden, &mut files)?;
        if files.len() == before {
            return refuse("contains no embeddable files");
        }
    }
    if files.is_empty() { Err("no matching files found".into()) } else { Ok(files) }
}

fn add_tree(path: &Path, with_hidden: bool, files: &mut Vec<PathBuf>) -> Result<(), String> {
    if path.is_file() {
        files.push(path.into());
    } else if path.is_dir() && !path.join("go.mod").exists() {
        for inner in entries(path)?.iter().filter(|inner| !inner.is_symlink()) {
            let name = name_of(inner);
            let is_hidden = name.starts_with(['.', '_']);
            if is_valid_name(&name) && (with_hidden || !is_hidden) {
                add_tree(inner, with_hidden, files)?;
            } else if !is_hidden && inner.is_file() {
                return Err(format!("cannot embed a file with the invalid name {name}"));
            }
        }
    }
    Ok(())
}

/// Go negates a class with `^` and escapes with a backslash, and its `**` is no more than `*`.
fn parse_glob(part: &str) -> Option<glob::Pattern> {
    let (mut text, mut chars) = (String::new(), part.chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' => text += &glob::Pattern::escape(&chars.next()?.to_string()),
            '^' if text.ends_with('[') => text.push('!'),
            '*' if text.ends_with('*') => {}
            _ => text.push(c),
        }
    }
    glob::Pattern::new(&text).ok()
}
