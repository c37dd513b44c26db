//! Splits text into tokens, one at a time, and inserts semicolons. It finds where a literal ends;
//! [`literal`](super::literal) judges what is inside.

use unicode_general_category::{GeneralCategory, get_general_category};

use super::token::{BinaryOp, LiteralKind, Token};
use super::{Parsed, error};
use crate::source::{Source, Span};

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    base: u32,
    at: usize,
    pub token: Token,
    pub span: Span,
    /// The `//go:` comments between the previous token and this one.
    pub directives: Vec<Span>,
    /// All the comments so far that may be line directives.
    pub line_comments: Vec<Span>,
}

fn is_letter(c: char) -> bool {
    use GeneralCategory::*;
    matches!(
        get_general_category(c),
        UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter
    )
}

impl<'a> Lexer<'a> {
    /// A lexer that stands before the token at `offset`.
    pub fn new(source: &'a Source, offset: u32) -> Self {
        let mut at = (offset - source.base) as usize;
        if at == 0 && source.text.starts_with('\u{feff}') {
            at = '\u{feff}'.len_utf8();
        }
        let (text, span) = (&*source.text, Span { start: offset, end: offset });
        Lexer {
            text,
            base: source.base,
            at,
            token: Token::End,
            span,
            directives: Vec::new(),
            line_comments: Vec::new(),
        }
    }

    pub fn token_text(&self) -> &'a str {
        self.slice(self.span)
    }

    fn slice(&self, span: Span) -> &'a str {
        &self.text[(span.start - self.base) as usize..(span.end - self.base) as usize]
    }

    /// A `//go:embed` that no variable takes would leave a program without its files.
    pub fn refuse_embedding(&self, directives: impl IntoIterator<Item = Span>) -> Parsed<()> {
        let embeds =
            |&span: &Span| self.slice(span).split_whitespace().next() == Some("//go:embed");
        let found = directives.into_iter().find(embeds);
        found.map_or(Ok(()), |span| error(span, "misplaced go:embed directive"))
    }

    fn span_from(&self, start: usize) -> Span {
        Span { start: self.base + start as u32, end: self.base + self.at as u32 }
    }

    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek(0) == byte;
        self.at += usize::from(found);
        found
    }

    pub fn advance(&mut self) -> Parsed<()> {
        self.directives.clear();
        let wants_semicolon = self.token.ends_statement();
        loop {
            let start = self.at;
            let ends_line = match self.peek(0) {
                b' ' | b'\t' | b'\r' => {
                    self.at += 1;
                    continue;
                }
                b'\n' => self.eat(b'\n'),
                b'/' if self.peek(1) == b'/' && wants_semicolon => true,
                b'/' if matches!(self.peek(1), b'/' | b'*') => self.comment()?,
                _ if start == self.text.len() && wants_semicolon => true,
                _ => {
                    self.token = self.token_here()?;
                    self.span = self.span_from(start);
                    return Ok(());
                }
            };
            if ends_line && wants_semicolon {
                self.token = Token::Semicolon;
                self.span = Span { end: self.base + start as u32, ..self.span_from(start) };
                return Ok(());
            }
        }
    }

    /// Skips a comment, and tells whether it held a line break.
    fn comment(&mut self) -> Parsed<bool> {
        let (start, rest) = (self.at, &self.text[self.at..]);
        self.at += if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(length) = rest[2..].find("*/") {
            length + 4
        } else {
            return error(self.span_from(start), "comment not terminated");
        };
        if rest.starts_with("//go:") {
            self.directives.push(self.span_from(start));
        } else if rest[2..].starts_with("line ") {
            self.line_comments.push(self.span_from(start));
        }
        Ok(rest.starts_with("/*") && self.text[start..self.at].contains('\n'))
    }

    /// Moves from a `{` to the `}` that closes it, without making tokens.
    pub fn skip_block(&mut self) -> Parsed<()> {
        let mut depth = 1;
        while depth > 0 {
            let is_notable = |byte: &u8| matches!(byte, b'{' | b'}' | b'"' | b'\'' | b'`' | b'/');
            let Some(skipped) = self.text.as_bytes()[self.at..].iter().position(is_notable) else {
                return error(self.span, "syntax error: this { is never closed");
            };
            self.at += skipped;
            match self.peek(0) {
                b'/' if matches!(self.peek(1), b'/' | b'*') => _ = self.comment()?,
                quote @ (b'"' | b'\'' | b'`') => _ = self.quoted(quote)?,
                byte => {
                    depth += i32::from(byte == b'{') - i32::from(byte == b'}');
                    self.at += 1;
                }
            }
        }
        (self.token, self.span) = (Token::RBrace, self.span_from(self.at - 1));
        Ok(())
    }

    fn token_here(&mut self) -> Parsed<Token> {
        use BinaryOp::*;
        let byte = self.peek(0);
        match byte {
            _ if self.at == self.text.len() => return Ok(Token::End),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.. => return self.word(),
            b'0'..=b'9' => return Ok(self.number()),
            b'.' if self.peek(1).is_ascii_digit() => return Ok(self.number()),
            b'"' | b'\'' | b'`' => return self.quoted(byte),
            _ => self.at += 1,
        }
        Ok(match byte {
            b'(' => Token::LParen,
            b')' => Token::RParen,
            b'[' => Token::LBracket,
            b']' => Token::RBracket,
            b'{' => Token::LBrace,
            b'}' => Token::RBrace,
            b',' => Token::Comma,
            b';' => Token::Semicolon,
            b'~' => Token::Tilde,
            b':' if self.eat(b'=') => Token::Define,
            b':' => Token::Colon,
            b'.' if self.peek(0) == b'.' && self.peek(1) == b'.' => {
                self.at += 2;
                Token::Ellipsis
            }
            b'.' => Token::Dot,
            b'+' if self.eat(b'+') => Token::IncDec(Add),
            b'+' => self.operator(Add),
            b'-' if self.eat(b'-') => Token::IncDec(Sub),
            b'-' => self.operator(Sub),
            b'*' => self.operator(Mul),
            b'/' => self.operator(Div),
            b'%' => self.operator(Rem),
            b'^' => self.operator(Xor),
            b'&' if self.eat(b'&') => Token::Operator(LogicalAnd),
            b'&' if self.eat(b'^') => self.operator(AndNot),
            b'&' => self.operator(And),
            b'|' if self.eat(b'|') => Token::Operator(LogicalOr),
            b'|' => self.operator(Or),
            b'<' if self.eat(b'-') => Token::Arrow,
            b'<' if self.eat(b'<') => self.operator(Shl),
            b'<' => Token::Operator(if self.eat(b'=') { Le } else { Lt }),
            b'>' if self.eat(b'>') => self.operator(Shr),
            b'>' => Token::Operator(if self.eat(b'=') { Ge } else { Gt }),
            b'=' if self.eat(b'=') => Token::Operator(Eq),
            b'=' => Token::Assign,
            b'!' if self.eat(b'=') => Token::Operator(Ne),
            b'!' => Token::Not,
            _ => return self.invalid_character(self.at - 1, byte.into()),
        })
    }

    fn invalid_character(&self, at: usize, c: char) -> Parsed<Token> {
        error(self.span_from(at), format!("invalid character U+{:04X} {c:?}", u32::from(c)))
    }

    fn operator(&mut self, op: BinaryOp) -> Token {
        if self.eat(b'=') { Token::OpAssign(op) } else { Token::Operator(op) }
    }

    fn word(&mut self) -> Parsed<Token> {
        let start = self.at;
        loop {
            while matches!(self.peek(0), b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_') {
                self.at += 1;
            }
            let Some(c) = self.text[self.at..].chars().next().filter(|c| !c.is_ascii()) else {
                return Ok(Token::from_word(&self.text[start..self.at]));
            };
            let is_digit = get_general_category(c) == GeneralCategory::DecimalNumber;
            if !(is_letter(c) || is_digit && self.at > start) {
                return self.invalid_character(self.at, c);
            }
            self.at += c.len_utf8();
        }
    }

    fn number(&mut self) -> Token {
        let prefix = if self.peek(0) == b'0' { self.peek(1).to_ascii_lowercase() } else { 0 };
        if matches!(prefix, b'x' | b'o' | b'b') {
            self.at += 2;
        }
        let radix = if prefix == b'x' { 16 } else { 10 };
        self.digits(radix);
        if self.eat(b'.') {
            self.digits(radix);
        }
        if matches!(self.peek(0), b'e' | b'E' | b'p' | b'P') {
            self.at += 1 + usize::from(matches!(self.peek(1), b'+' | b'-'));
            self.digits(10);
        }
        self.eat(b'i');
        Token::Literal(LiteralKind::Number)
    }

    fn digits(&mut self, radix: u32) {
        while self.peek(0) == b'_' || char::from(self.peek(0)).is_digit(radix) {
            self.at += 1;
        }
    }

    fn quoted(&mut self, quote: u8) -> Parsed<Token> {
        let (start, is_raw) = (self.at, quote == b'`');
        let (kind, noun) = match quote {
            b'\'' => (LiteralKind::Rune, "rune literal"),
            _ => (LiteralKind::String, "string"),
        };
        self.at += 1;
        while !self.eat(quote) {
            if self.at >= self.text.len() || self.peek(0) == b'\n' && !is_raw {
                return error(self.span_from(start), format!("{noun} not terminated"));
            }
            self.at += 1 + usize::from(self.peek(0) == b'\\' && self.peek(1) != b'\n' && !is_raw);
        }
        Ok(Token::Literal(kind))
    }
}
