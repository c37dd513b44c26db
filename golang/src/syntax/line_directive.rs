//! `//line file:line:column` and `/*line ...*/`, with which generated code names its origin.

use std::sync::Arc;

use super::lexer::Lexer;
use super::token::Token;
use crate::source::Source;

pub(crate) struct LineDirective {
    /// The offset that gets the new place.
    pub offset: u32,
    pub file: Arc<str>,
    pub line: u32,
    pub column: Option<u32>,
}

fn split_number(text: &str) -> Option<(&str, u32)> {
    let (rest, digits) = text.rsplit_once(':')?;
    Some((rest, digits.parse().ok().filter(|number| (1..=1 << 30).contains(number))?))
}

/// The directives of a file, in order.
pub(crate) fn line_directives(source: &Source) -> Vec<LineDirective> {
    let mut found = Vec::<LineDirective>::new();
    if !source.text.contains("//line ") && !source.text.contains("/*line ") {
        return found;
    }
    let mut lexer = Lexer::new(source, source.base);
    while lexer.advance().is_ok() && lexer.token != Token::End {}
    for span in lexer.line_comments {
        let (comment, before) =
            (source.slice(span), &source.text[..(span.start - source.base) as usize]);
        let (text, offset) = match comment.strip_prefix("//line ") {
            Some(text) if before.is_empty() || before.ends_with('\n') => {
                (text.trim_end(), span.end + 1)
            }
            Some(_) => continue,
            None => (&comment["/*line ".len()..comment.len() - "*/".len()], span.end),
        };
        let Some((rest, last)) = split_number(text) else { continue };
        let (file, line, column) =
            split_number(rest).map_or((rest, last, None), |(file, line)| (file, line, Some(last)));
        let file = match (file, column) {
            ("", Some(_)) => found.last().map_or(&source.path, |previous| &previous.file).clone(),
            ("", None) => "??".into(),
            _ => file.into(),
        };
        found.push(LineDirective { offset, file, line, column });
    }
    found
}
