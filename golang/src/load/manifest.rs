//! Reads go.mod and go.work files, which share a syntax.

use std::fs;
use std::path::Path;

use crate::syntax::literal;
use crate::version::Version;

/// A module at one version.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Release {
    pub path: String,
    pub version: String,
}

#[derive(Clone)]
pub(super) enum Source {
    Release(Release),
    Folder(std::path::PathBuf),
}

#[derive(Clone)]
pub(super) struct Replacement {
    pub path: String,
    /// Without one, every version is replaced.
    pub version: Option<String>,
    pub source: Source,
}

#[derive(Default)]
pub(super) struct Manifest {
    pub module: Option<String>,
    pub go: Option<Version>,
    pub requires: Vec<Release>,
    pub excludes: Vec<Release>,
    pub replacements: Vec<Replacement>,
    /// The folders of a workspace's modules.
    pub uses: Vec<String>,
}

impl Manifest {
    pub fn read(file: &Path) -> Result<Manifest, String> {
        let bytes = fs::read(file).map_err(|error| format!("{}: {error}", file.display()))?;
        let text = String::from_utf8_lossy(&bytes);
        let (mut manifest, mut block) = (Manifest::default(), None::<String>);
        for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
            let problem = |why: &str| format!("{}:{number}: {why}", file.display());
            let words = words(line).ok_or_else(|| problem("a string is malformed"))?;
            let words: Vec<_> = words.iter().map(String::as_str).collect();
            let dir = file.parent().unwrap_or(file);
            match (&block, &words[..]) {
                (_, []) | (None, [_, "(", ")"]) => {}
                (None, [verb, "("]) => block = Some(verb.to_string()),
                (Some(_), [")"]) => block = None,
                (Some(verb), rest) => manifest.add(verb, rest, dir).map_err(problem)?,
                (None, [verb, rest @ ..]) => manifest.add(verb, rest, dir).map_err(problem)?,
            }
        }
        match block {
            Some(verb) => Err(format!("{}: the {verb} block is never closed", file.display())),
            None => Ok(manifest),
        }
    }

    fn add(&mut self, verb: &str, words: &[&str], dir: &Path) -> Result<(), &'static str> {
        let release = |words: &[&str]| match *words {
            [path, version] if version.starts_with('v') => {
                Ok(Release { path: path.into(), version: version.into() })
            }
            _ => Err("expected a module and its version, such as example.com/m v1.2.3"),
        };
        match (verb, words) {
            ("module", &[path]) => self.module = Some(path.into()),
            ("go", _) => {
                let version = words.first().and_then(|word| Version::parse(word));
                self.go = Some(version.ok_or("the go line needs a version such as 1.26")?);
            }
            ("require", _) => self.requires.push(release(words)?),
            ("exclude", _) => self.excludes.push(release(words)?),
            ("use", &[folder]) => self.uses.push(folder.into()),
            ("replace", _) => {
                let (path, version, new) = match words {
                    [path, "=>", new @ ..] => (path, None, new),
                    [path, version, "=>", new @ ..] => (path, Some(version.to_string()), new),
                    _ => {
                        return Err(
                            "expected replace MODULE [VERSION] => FOLDER or MODULE VERSION",
                        );
                    }
                };
                let source = match *new {
                    [folder] if folder.starts_with(['.', '/']) => Source::Folder(dir.join(folder)),
                    _ => Source::Release(release(new)?),
                };
                self.replacements.push(Replacement { path: path.to_string(), version, source });
            }
            ("toolchain" | "godebug" | "retract" | "tool" | "ignore", _) => {}
            ("module" | "use", _) => return Err("expected one path"),
            _ => return Err("unknown directive"),
        }
        Ok(())
    }
}

/// Splits a line before any comment. Parentheses are words of their own.
fn words(mut line: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    loop {
        line = line.trim_start();
        if line.is_empty() || line.starts_with("//") {
            return Some(words);
        }
        let bare = line.find(|c: char| c.is_whitespace() || c == '(' || c == ')');
        let bare = bare.into_iter().chain(line.find("//")).min().unwrap_or(line.len()).max(1);
        words.push(literal::take_word(&mut line, bare)?);
    }
}
