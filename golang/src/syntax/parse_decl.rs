//! Parses files and declarations.

use super::Parsed;
use super::parser::{ParsedFile, Parser};
use super::token::{LiteralKind, Token, UnaryOp};
use super::tree::*;
use crate::arena::List;
use crate::name::Name;

impl Parser<'_> {
    /// Parses a whole file, or all but the bodies of its functions.
    pub fn file(mut self, skip_bodies: bool) -> Parsed<ParsedFile> {
        self.advance()?;
        self.expect(Token::Package, "the package clause")?;
        let package_name = self.stored(Self::name)?;
        self.expect(Token::Semicolon, "newline after the package clause")?;
        let mut decls = Vec::new();
        while self.token() == Token::Import {
            self.decl_group(&mut decls)?;
            self.expect(Token::Semicolon, "newline after import")?;
        }
        let imports = self.tree.decls.extend(decls.drain(..));
        loop {
            match self.token() {
                Token::End => break,
                Token::Const | Token::Type | Token::Var => self.decl_group(&mut decls)?,
                Token::Func => decls.push(self.func_decl(skip_bodies)?),
                Token::Import => {
                    return self.refuse(self.here(), "imports must come before other declarations");
                }
                _ => return self.unexpected("a declaration"),
            }
            self.expect(Token::Semicolon, "newline after declaration")?;
        }
        Ok(ParsedFile { package_name, imports, decls: self.tree.decls.extend(decls) })
    }

    fn directives(&mut self) -> Directives {
        self.tree.directives.extend(self.lexer.directives.drain(..))
    }

    fn refuse_embedding(&self, directives: Directives) -> Parsed<()> {
        self.lexer.refuse_embedding(directives.iter().map(|it| self.tree.directives[it]))
    }

    pub(super) fn decl_group(&mut self, decls: &mut Vec<Node<Decl>>) -> Parsed<()> {
        let (keyword, first, leading) = (self.token(), decls.len(), self.directives());
        self.advance()?;
        let mut spec = |parser: &mut Self, directives| {
            if keyword != Token::Var {
                parser.refuse_embedding(directives)?;
            }
            let start = parser.here();
            let decl = match keyword {
                Token::Import => parser.import_spec()?,
                Token::Const => parser.const_spec(&decls[first..])?,
                Token::Type => parser.type_spec()?,
                _ => parser.var_spec(directives)?,
            };
            decls.push(parser.node(start, decl));
            Ok(())
        };
        if !self.eat(Token::LParen)? {
            return spec(self, leading);
        }
        self.refuse_embedding(leading)?;
        self.separated(Token::Semicolon, Token::RParen, |parser| {
            let directives = parser.directives();
            spec(parser, directives)
        })
    }

    fn import_spec(&mut self) -> Parsed<Decl> {
        let name = match self.token() {
            Token::Name => Some(self.stored(Self::name)?),
            Token::Dot => {
                self.advance()?;
                Some(self.store(self.node(self.previous, Expr::Name(Name::DOT))))
            }
            _ => None,
        };
        match self.optional_string()? {
            Some(path) => Ok(Decl::Import { name, path }),
            None => self.unexpected("an import path in quotes"),
        }
    }

    pub(super) fn optional_string(&mut self) -> Parsed<Option<ExprId>> {
        let found = self.eat(Token::Literal(LiteralKind::String))?;
        Ok(found.then(|| self.store(self.node(self.previous, Expr::Literal(LiteralKind::String)))))
    }

    fn value_spec(&mut self) -> Parsed<(Exprs, Option<ExprId>, Exprs)> {
        let names = self.list(Self::name)?;
        let ty = self.token().starts_type().then(|| self.stored(Self::ty)).transpose()?;
        let values = if self.eat(Token::Assign)? { self.list(Self::expr)? } else { List::EMPTY };
        Ok((names, ty, values))
    }

    fn const_spec(&mut self, earlier: &[Node<Decl>]) -> Parsed<Decl> {
        let ((names, ty, values), iota) = (self.value_spec()?, earlier.len() as u32);
        Ok(match earlier.last().map(|decl| decl.kind) {
            Some(Decl::Const { ty: repeated, values: source, .. })
                if ty.is_none() && values.is_empty() =>
            {
                Decl::Const { names, ty: repeated, values: source, iota }
            }
            _ => Decl::Const { names, ty, values, iota },
        })
    }

    fn var_spec(&mut self, directives: Directives) -> Parsed<Decl> {
        let (names, ty, values) = self.value_spec()?;
        if ty.is_none() && values.is_empty() {
            return self.unexpected("a type or =");
        }
        Ok(Decl::Var { names, ty, values, directives })
    }

    fn type_spec(&mut self) -> Parsed<Decl> {
        let name = self.stored(Self::name)?;
        let is_generic = self.token() == Token::LBracket && self.opens_type_params()?;
        let params = if is_generic { self.type_params()? } else { List::EMPTY };
        let alias = self.eat(Token::Assign)?;
        Ok(Decl::Type { name, params, alias, ty: self.stored(Self::ty)? })
    }

    /// Looks ahead to tell `type T[P C] ...` from `type T [N]E`.
    fn opens_type_params(&mut self) -> Parsed<bool> {
        if let Some(&known) = self.opens_type_params.get(&self.here()) {
            return Ok(known);
        }
        let (lexer, previous) = (self.lexer.clone(), self.previous);
        self.advance()?;
        let after_bracket = self.lexer.clone();
        let answer = self.eat(Token::Name)?
            && match self.token() {
                // `P *C` and `P (C)` read as expressions unless something rules that out.
                Token::STAR | Token::LParen => {
                    self.lexer = after_bracket;
                    let length = self.with_header(false, Self::expr)?;
                    self.token() == Token::Comma || self.holds_type_literal(length.kind)
                }
                token => token.starts_type() || matches!(token, Token::Comma | Token::Tilde),
            };
        (self.lexer, self.previous) = (lexer, previous);
        self.opens_type_params.insert(self.here(), answer);
        Ok(answer)
    }

    fn holds_type_literal(&self, expr: Expr) -> bool {
        let holds = |inner: ExprId| self.holds_type_literal(self.tree.exprs[inner].kind);
        match expr {
            Expr::Binary { left, right, .. } => holds(left) || holds(right),
            Expr::Paren(inner) | Expr::Star(inner) => holds(inner),
            Expr::Call { args, .. } => args.len() == 1 && holds(args.at(0)),
            Expr::Unary { op, .. } => op == UnaryOp::Tilde,
            Expr::ArrayType { .. } | Expr::SliceType(_) | Expr::MapType { .. } => true,
            Expr::ChanType { .. } | Expr::FuncType { .. } => true,
            Expr::StructType(_) | Expr::InterfaceType(_) => true,
            _ => false,
        }
    }

    fn func_decl(&mut self, skip_body: bool) -> Parsed<Node<Decl>> {
        let (start, directives) = (self.here(), self.directives());
        self.refuse_embedding(directives)?;
        self.advance()?;
        let mut receiver = None;
        if self.token() == Token::LParen {
            let receivers = self.params()?;
            if receivers.len() != 1 {
                return self.refuse(self.previous, "a method has exactly one receiver");
            }
            receiver = Some(self.tree.fields[receivers.at(0)].kind);
        }
        let name = Some(self.stored(Self::name)?);
        let type_params = match self.token() {
            Token::LBracket if receiver.is_some() => {
                return self.refuse(self.here(), "method must have no type parameters");
            }
            Token::LBracket => self.type_params()?,
            _ => List::EMPTY,
        };
        let signature = self.stored(Self::signature)?;
        let body = match self.token() {
            Token::LBrace if skip_body => {
                let open = self.here();
                self.lexer.skip_block()?;
                self.advance()?;
                Body::Skipped(open.to(self.previous))
            }
            Token::LBrace => Body::Parsed(self.block()?),
            _ => Body::Missing,
        };
        let func = Func { receiver, name, type_params, signature, body, directives };
        let func = self.tree.funcs.push(self.node(start, func));
        Ok(self.node(start, Decl::Func(func)))
    }
}
