//! Source files and places in them. All files share one range of offsets, so a span is two words
//! and names its file.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::arena::Id;
use crate::syntax::{LineDirective, line_directives};

/// A range of bytes in one source file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    /// Whether `inner` lies within it.
    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    /// The span's last byte, such as the closing brace of a block.
    pub fn last(self) -> Span {
        Span { start: self.end.saturating_sub(1), end: self.end }
    }

    pub(crate) fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

/// A place as Go prints it, after any `//line` directive.
/// Lines and columns count from 1, and columns count bytes.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Location {
    /// The file's path, as it was given.
    pub file: Arc<str>,
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

pub(crate) struct Source {
    pub path: Arc<str>,
    pub text: Cow<'static, str>,
    /// The offset of the first byte.
    pub base: u32,
    line_starts: OnceLock<Vec<u32>>,
    directives: OnceLock<Vec<LineDirective>>,
}

impl Source {
    /// The line that holds `offset`, counted from 0, and where in the text it starts.
    fn line(&self, offset: u32) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let after_newlines = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(after_newlines).collect()
        });
        let line = starts.partition_point(|&start| start <= offset - self.base) - 1;
        (line, starts[line] as usize)
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[(span.start - self.base) as usize..(span.end - self.base) as usize]
    }
}

/// The most source that one program may have, in bytes.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;

#[derive(Default)]
pub(crate) struct Sources(Vec<Source>);

impl Sources {
    /// Adds a file, unless that would pass [`MAX_SOURCE_BYTES`].
    pub fn add(&mut self, path: &str, text: Cow<'static, str>) -> Option<Id<Source>> {
        let base = self.0.last().map_or(0, |last| last.base + last.text.len() as u32 + 1);
        if base as usize + text.len() > MAX_SOURCE_BYTES {
            return None;
        }
        self.0.push(Source {
            path: path.into(),
            text,
            base,
            line_starts: OnceLock::new(),
            directives: OnceLock::new(),
        });
        Some(Id::new(self.0.len() - 1))
    }

    pub fn get(&self, id: Id<Source>) -> &Source {
        &self.0[id.index()]
    }

    pub fn containing(&self, span: Span) -> &Source {
        &self.0[self.0.partition_point(|source| source.base <= span.start) - 1]
    }

    pub fn text(&self, span: Span) -> &str {
        self.containing(span).slice(span)
    }

    pub fn location(&self, span: Span) -> Location {
        let source = self.containing(span);
        let (line, start) = source.line(span.start);
        let column = span.start - source.base - start as u32 + 1;
        let directives = source.directives.get_or_init(|| line_directives(source));
        let Some(directive) =
            directives[..directives.partition_point(|it| it.offset <= span.start)].last()
        else {
            return Location { file: source.path.clone(), line: line as u32 + 1, column };
        };
        let lines_after = (line - source.line(directive.offset).0) as u32;
        let column = directive
            .column
            .filter(|_| lines_after == 0)
            .map_or(column, |first| first + (span.start - directive.offset));
        Location { file: directive.file.clone(), line: directive.line + lines_after, column }
    }

    /// The line on which `span` starts, in two parts: before the span, and from it on.
    pub fn split_line(&self, span: Span) -> (&str, &str) {
        let source = self.containing(span);
        let (before, after) = source.text.split_at((span.start - source.base) as usize);
        let before = &before[source.line(span.start).1..];
        (before.trim_start_matches('\u{feff}'), after.lines().next().unwrap_or(""))
    }
}
