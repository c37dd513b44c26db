//! The state of the recursive-descent parser. It stops at a file's first error.
//!
//! A rule returns its node by value, and the parent stores it. So the items of a list are stored
//! together, after their own children, and a list is just a range of ids.

use foldhash::HashMap;

use super::lexer::Lexer;
use super::token::Token;
use super::tree::*;
use super::{Parsed, error};
use crate::name::Names;
use crate::nesting::MAX_NESTING;
use crate::source::{Source, Span};

pub(crate) struct ParsedFile {
    pub package_name: ExprId,
    pub imports: Decls,
    pub decls: Decls,
}

pub(crate) struct Parser<'a> {
    pub(super) lexer: Lexer<'a>,
    pub(super) tree: &'a mut Tree,
    pub(super) names: &'a mut Names,
    pub(super) previous: Span,
    pub(super) depth: u32,
    /// How many loops are open.
    pub(super) loops: u32,
    /// The greatest depth in the tree of the operand that is being parsed.
    pub(super) deepest: u32,
    /// Whether a `{` after a name opens the block of an `if`, `for` or `switch`.
    pub(super) in_header: bool,
    /// What each look-ahead has found, so that nested ones are not repeated.
    pub(super) opens_type_params: HashMap<Span, bool>,
}

impl<'a> Parser<'a> {
    /// A parser that starts at `offset` in `source`.
    pub fn new(source: &'a Source, offset: u32, tree: &'a mut Tree, names: &'a mut Names) -> Self {
        let lexer = Lexer::new(source, offset);
        Parser {
            previous: lexer.span,
            lexer,
            tree,
            names,
            depth: 0,
            loops: 0,
            deepest: 0,
            in_header: false,
            opens_type_params: HashMap::default(),
        }
    }

    /// Parses a body that was skipped.
    pub fn skipped_body(mut self) -> Parsed<StmtId> {
        self.advance()?;
        self.block()
    }

    pub(super) fn token(&self) -> Token {
        self.lexer.token
    }

    pub(super) fn here(&self) -> Span {
        self.lexer.span
    }

    pub(super) fn advance(&mut self) -> Parsed<()> {
        self.previous = self.here();
        if !self.lexer.directives.is_empty() {
            self.lexer.refuse_embedding(self.lexer.directives.iter().copied())?;
        }
        self.lexer.advance()
    }

    pub(super) fn eat(&mut self, token: Token) -> Parsed<bool> {
        let found = self.token() == token;
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    pub(super) fn expect(&mut self, token: Token, expected: &str) -> Parsed<()> {
        if self.eat(token)? { Ok(()) } else { self.unexpected(expected) }
    }

    pub(super) fn unexpected<T>(&self, expected: &str) -> Parsed<T> {
        let text = self.lexer.token_text();
        let found = match self.token() {
            Token::End => "end of file".into(),
            Token::Semicolon if text.is_empty() => "newline".into(),
            Token::Name => format!("name {text}"),
            Token::Literal(_) => "literal".into(),
            _ => text.to_string(),
        };
        self.refuse(self.here(), &format!("unexpected {found}, expected {expected}"))
    }

    pub(super) fn refuse<T>(&self, span: Span, why: &str) -> Parsed<T> {
        error(span, format!("syntax error: {why}"))
    }

    /// A node that reaches from `start` to the last token read.
    pub(super) fn node<T>(&self, start: Span, kind: T) -> Node<T> {
        Node { kind, span: start.to(self.previous) }
    }

    pub(super) fn store(&mut self, expr: Node<Expr>) -> ExprId {
        self.tree.exprs.push(expr)
    }

    /// Runs `rule` and stores its expression.
    pub(super) fn stored(&mut self, rule: fn(&mut Self) -> Parsed<Node<Expr>>) -> Parsed<ExprId> {
        let expr = rule(self)?;
        Ok(self.store(expr))
    }

    /// Runs `rule` one level deeper.
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        let outer = std::mem::replace(&mut self.deepest, self.depth - 1);
        self.deepen()?;
        let result = rule(self);
        self.depth -= 1;
        self.deepest = self.deepest.max(outer);
        result
    }

    /// Notes that a loop has put a new node above all that the current rule has parsed.
    pub(super) fn deepen(&mut self) -> Parsed<()> {
        self.deepest += 1;
        if self.deepest > MAX_NESTING {
            return error(self.here(), format!("nesting is deeper than {MAX_NESTING} levels"));
        }
        Ok(())
    }

    pub(super) fn with_header<T>(
        &mut self,
        in_header: bool,
        rule: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.in_header, in_header);
        let result = rule(self);
        self.in_header = outer;
        result
    }

    /// Parses items up to and including `close`. The last separator is optional.
    pub(super) fn separated(
        &mut self,
        separator: Token,
        close: Token,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        self.with_header(false, |parser| {
            while parser.token() != close {
                item(parser)?;
                if !parser.eat(separator)? && parser.token() != close {
                    let separator = if separator == Token::Comma { "comma" } else { "newline" };
                    let close = match close {
                        Token::RParen => ")",
                        Token::RBracket => "]",
                        _ => "}",
                    };
                    return parser.unexpected(&format!("{separator} or {close}"));
                }
            }
            parser.advance()
        })
    }

    /// Parses one or more items with commas between them.
    pub(super) fn list(&mut self, item: fn(&mut Self) -> Parsed<Node<Expr>>) -> Parsed<Exprs> {
        let mut items = smallvec::SmallVec::<[_; 4]>::new();
        items.push(item(self)?);
        while self.eat(Token::Comma)? {
            items.push(item(self)?);
        }
        Ok(self.tree.exprs.extend(items))
    }

    pub(super) fn name(&mut self) -> Parsed<Node<Expr>> {
        if self.token() != Token::Name {
            return self.unexpected("a name");
        }
        let name = self.names.intern(self.lexer.token_text());
        self.advance()?;
        Ok(self.node(self.previous, Expr::Name(name)))
    }
}
