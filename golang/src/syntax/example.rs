//! Finds the output that an example function expects, in its last group of comments.

use super::lexer::Lexer;
use super::token::Token;
use crate::source::{Sources, Span};

/// The text after `Output:` or `Unordered output:`, and whether it is the latter.
pub(crate) fn example_output(sources: &Sources, function: Span) -> Option<(String, bool)> {
    let source = sources.containing(function);
    let (mut lexer, mut start, mut lines) =
        (Lexer::new(source, function.start), function.start, vec![]);
    while start < function.end {
        lexer.advance().ok()?;
        // The semicolon that a line break stands for comes before that line's comment.
        if lexer.token == Token::Semicolon && lexer.token_text().is_empty() {
            continue;
        }
        lines = last_group(source.slice(Span { start, end: lexer.span.start })).unwrap_or(lines);
        start = lexer.span.end;
    }
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    let text = lines.join("\n");
    let (label, output) = text.split_once(':')?;
    let is_unordered = match &*label.trim_start().to_lowercase() {
        "output" => false,
        "unordered output" => true,
        _ => return None,
    };
    Some((output.trim().into(), is_unordered))
}

/// The lines of the last comments that no blank line divides, in the space between two tokens.
fn last_group(mut gap: &str) -> Option<Vec<&str>> {
    let (mut group, mut is_first, mut follows_code) = (Vec::new(), true, false);
    while let Some(start) = gap.find('/') {
        let breaks = gap[..start].matches('\n').count();
        if breaks > usize::from(!follows_code) {
            group.clear();
        }
        follows_code = breaks == 0 && (is_first || follows_code);
        is_first = false;
        let (marker, rest) = gap[start..].split_at(2);
        let end = rest.find(if marker == "//" { "\n" } else { "*/" }).unwrap_or(rest.len());
        let text = &rest[..end];
        match marker {
            "//" => group.push(text.strip_prefix(' ').unwrap_or(text).trim_end()),
            _ => group.extend(text.lines().map(str::trim_end)),
        }
        gap = rest[end..].strip_prefix("*/").unwrap_or(&rest[end..]);
    }
    (!is_first).then_some(group)
}
