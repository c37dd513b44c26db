//! Decides which files of a folder belong to a build: by their names, and by `//go:build` lines.

use crate::version::Version;

const SYSTEMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd \
    openbsd plan9 solaris wasip1 windows zos";
const ARCHITECTURES: &str = "386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 \
    mips64le mips64p32 mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm";
/// `gc` is set because files that ask for it assume no more than the usual compiler's semantics.
const TAGS: &str = "linux unix gc gort";
pub(super) const NATIVE: &str = "amd64 amd64.v1";
/// With these, a package that heeds them uses no assembly.
pub(super) const PURE_GO: &str = "amd64 amd64.v1 purego math_big_pure_go noasm";
/// With no architecture, it has only what is written for those that have no assembly.
pub(super) const PORTABLE: &str = "purego noasm";
const MAX_LINE_BYTES: usize = 10_000;

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// The tags that hold.
#[derive(Clone, Copy)]
pub(super) struct Tags<'a> {
    pub extra: &'a [String],
    /// [`NATIVE`], [`PURE_GO`] or [`PORTABLE`].
    pub machine: &'static str,
}

/// The meaning of a constraint.
#[derive(Clone, Copy)]
pub(super) struct Verdict {
    pub holds: bool,
    /// The oldest Go with which it could hold, if it says.
    pub version: Option<Version>,
}

impl Tags<'_> {
    fn tag(self, name: &str) -> Verdict {
        let version = name.strip_prefix("go").and_then(Version::parse);
        let is_set = is_among(TAGS, name)
            || is_among(self.machine, name)
            || self.extra.iter().any(|tag| tag == name);
        Verdict { holds: version.map_or(is_set, |v| v <= Version::LATEST), version }
    }

    /// Whether a file's name lets it into the build.
    pub fn allow_name(self, name: &str) -> bool {
        let stem = name.split('.').next().unwrap_or(name);
        let stem = stem.strip_suffix("_test").unwrap_or(stem);
        let mut suffixes: Vec<_> = stem.split('_').skip(1).collect();
        let mut allows = |known| {
            suffixes.pop_if(|last| is_among(known, last)).is_none_or(|last| self.tag(last).holds)
        };
        !name.starts_with(['_', '.']) && allows(ARCHITECTURES) && allows(SYSTEMS)
    }

    /// Evaluates the constraint above the package clause. An error is the offset of a malformed one.
    pub fn evaluate(self, text: &str) -> Result<Verdict, usize> {
        let mut rest = text.trim_start_matches('\u{feff}');
        // The older `// +build` lines count only if a blank line follows them.
        let (mut holds, mut holds_so_far) = (true, true);
        loop {
            let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
            let line = line.trim();
            if let Some(expression) = line.strip_prefix("//go:build")
                && !expression.starts_with(|c: char| !c.is_whitespace())
            {
                let mut parser = Expression(expression, self);
                let verdict = (line.len() <= MAX_LINE_BYTES).then(|| parser.or()).flatten();
                return verdict
                    .filter(|_| parser.0.trim().is_empty())
                    .ok_or(text.len() - rest.len());
            } else if let Some(comment) = line.strip_prefix("//") {
                if let Some(options) = comment.trim_start().strip_prefix("+build ") {
                    let term = |term: &str| {
                        self.tag(term.trim_start_matches('!')).holds != term.starts_with('!')
                    };
                    holds_so_far &=
                        options.split_whitespace().any(|option| option.split(',').all(term));
                }
            } else if line.starts_with("/*") {
                rest = rest.split_once("*/").map_or("", |(_, after)| after);
                continue;
            } else if line.is_empty() && !rest.is_empty() {
                holds = holds_so_far;
            } else {
                return Ok(Verdict { holds, version: None });
            }
            rest = after;
        }
    }
}

struct Expression<'a>(&'a str, Tags<'a>);

impl Expression<'_> {
    fn eat(&mut self, symbol: &str) -> bool {
        self.0.trim_start().strip_prefix(symbol).map(|rest| self.0 = rest).is_some()
    }

    fn or(&mut self) -> Option<Verdict> {
        let mut a = self.and()?;
        while self.eat("||") {
            let b = self.and()?;
            a = Verdict { holds: a.holds || b.holds, version: a.version.min(b.version) };
        }
        Some(a)
    }

    fn and(&mut self) -> Option<Verdict> {
        let mut a = self.term()?;
        while self.eat("&&") {
            let b = self.term()?;
            a = Verdict { holds: a.holds && b.holds, version: a.version.max(b.version) };
        }
        Some(a)
    }

    fn term(&mut self) -> Option<Verdict> {
        if self.eat("!") {
            return Some(Verdict { holds: !self.term()?.holds, version: None });
        } else if self.eat("(") {
            return self.or().filter(|_| self.eat(")"));
        }
        let text = self.0.trim_start();
        let end = text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
        let (name, rest) = text.split_at(end.unwrap_or(text.len()));
        self.0 = rest;
        (!name.is_empty()).then(|| self.1.tag(name))
    }
}
