//! Parses types, with their lists of fields and parameters.

use super::Parsed;
use super::parser::Parser;
use super::token::{BinaryOp, Token, UnaryOp};
use super::tree::*;
use crate::arena::List;

/// An item of a list of fields or parameters. A lone name counts as a type at first.
struct Entry {
    name: Option<Node<Expr>>,
    ty: Node<Expr>,
}

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed<Node<Expr>> {
        self.nested(Self::type_here)
    }

    fn type_here(&mut self) -> Parsed<Node<Expr>> {
        let (start, token) = (self.here(), self.token());
        if token == Token::Name {
            let name = self.name()?;
            return self.type_name(name);
        } else if !token.starts_type() {
            return self.unexpected("a type");
        }
        self.advance()?;
        let kind = match token {
            Token::STAR => Expr::Star(self.stored(Self::ty)?),
            Token::LParen => {
                let inner = self.stored(Self::ty)?;
                self.expect(Token::RParen, ")")?;
                Expr::Paren(inner)
            }
            Token::LBracket if self.eat(Token::RBracket)? => {
                Expr::SliceType(self.stored(Self::ty)?)
            }
            Token::LBracket => {
                let len = match self.eat(Token::Ellipsis)? {
                    true => None,
                    false => Some(self.inner_expr()?),
                };
                self.expect(Token::RBracket, "]")?;
                Expr::ArrayType { len, elem: self.stored(Self::ty)? }
            }
            Token::Map => {
                self.expect(Token::LBracket, "[")?;
                let key = self.stored(Self::ty)?;
                self.expect(Token::RBracket, "]")?;
                Expr::MapType { key, value: self.stored(Self::ty)? }
            }
            Token::Chan => {
                let dir = if self.eat(Token::Arrow)? { ChanDir::Send } else { ChanDir::Both };
                Expr::ChanType { dir, elem: self.stored(Self::ty)? }
            }
            Token::Arrow => {
                self.expect(Token::Chan, "chan")?;
                Expr::ChanType { dir: ChanDir::Receive, elem: self.stored(Self::ty)? }
            }
            Token::Func => self.signature()?.kind,
            Token::Struct => Expr::StructType(self.members(Self::struct_fields)?),
            _ => Expr::InterfaceType(self.members(Self::interface_element)?),
        };
        Ok(self.node(start, kind))
    }

    /// The rest of `pkg.T[A, B]`, after its first name.
    fn type_name(&mut self, mut ty: Node<Expr>) -> Parsed<Node<Expr>> {
        if self.eat(Token::Dot)? {
            let kind = Expr::Selector { base: self.store(ty), name: self.stored(Self::name)? };
            ty = self.node(ty.span, kind);
        }
        if self.eat(Token::LBracket)? {
            let kind = Expr::Index { base: self.store(ty), indices: self.bracketed(Self::ty)? };
            ty = self.node(ty.span, kind);
        }
        Ok(ty)
    }

    /// One or more items, and the `]` after them.
    fn bracketed(&mut self, item: fn(&mut Self) -> Parsed<Node<Expr>>) -> Parsed<Exprs> {
        if self.token() == Token::RBracket {
            return self.unexpected("type arguments");
        }
        let mut items = Vec::new();
        self.separated(Token::Comma, Token::RBracket, |p| item(p).map(|item| items.push(item)))?;
        Ok(self.tree.exprs.extend(items))
    }

    /// The rest of a union, after its first term.
    fn union(&mut self, mut union: Node<Expr>) -> Parsed<Node<Expr>> {
        while self.eat(Token::Operator(BinaryOp::Or))? {
            self.deepen()?;
            let (left, right) = (self.store(union), self.stored(Self::term)?);
            union = self.node(union.span, Expr::Binary { op: BinaryOp::Or, left, right });
        }
        Ok(union)
    }

    fn term(&mut self) -> Parsed<Node<Expr>> {
        let start = self.here();
        let kind = match self.token() {
            Token::Tilde => {
                self.advance()?;
                Expr::Unary { op: UnaryOp::Tilde, operand: self.stored(Self::ty)? }
            }
            Token::Ellipsis => {
                self.advance()?;
                Expr::VariadicType(self.stored(Self::ty)?)
            }
            _ => return self.ty(),
        };
        Ok(self.node(start, kind))
    }

    /// `name T` or `T`. The checker refuses `~` and `...` where they do not belong.
    fn entry(&mut self) -> Parsed<Entry> {
        if self.token() != Token::Name {
            return Ok(Entry { name: None, ty: self.term()? });
        }
        let name = self.name()?;
        let start = self.here();
        match self.token() {
            Token::LBracket => self.advance()?,
            token if token.starts_type() || matches!(token, Token::Ellipsis | Token::Tilde) => {
                return Ok(Entry { name: Some(name), ty: self.term()? });
            }
            _ => return Ok(Entry { name: None, ty: self.type_name(name)? }),
        }
        let kind = if self.eat(Token::RBracket)? {
            Expr::SliceType(self.stored(Self::ty)?)
        } else {
            let indices = self.bracketed(Self::expr)?;
            if indices.len() > 1 || !self.token().starts_type() {
                let instance = Expr::Index { base: self.store(name), indices };
                return Ok(Entry { name: None, ty: self.node(name.span, instance) });
            }
            Expr::ArrayType { len: indices.get(0), elem: self.stored(Self::ty)? }
        };
        Ok(Entry { name: Some(name), ty: self.node(start, kind) })
    }

    fn field(&mut self, name: Option<Node<Expr>>, ty: ExprId) -> Node<FieldDecl> {
        let span = name.map_or(self.tree.exprs[ty].span, |name| name.span);
        Node { kind: FieldDecl { name: name.map(|name| self.store(name)), ty, tag: None }, span }
    }

    pub(super) fn params(&mut self) -> Parsed<Fields> {
        self.expect(Token::LParen, "(")?;
        self.param_list(Token::RParen)
    }

    pub(super) fn type_params(&mut self) -> Parsed<Fields> {
        self.advance()?;
        if self.token() == Token::RBracket {
            return self.refuse(self.here(), "empty type parameter list");
        }
        self.param_list(Token::RBracket)
    }

    fn param_list(&mut self, close: Token) -> Parsed<Fields> {
        let are_type_params = close == Token::RBracket;
        let mut entries = Vec::new();
        self.separated(Token::Comma, close, |parser| {
            let Entry { name, ty } = parser.entry()?;
            entries.push(Entry { name, ty: if are_type_params { parser.union(ty)? } else { ty } });
            Ok(())
        })?;
        let are_named = are_type_params || entries.iter().any(|entry| entry.name.is_some());
        let (mut fields, mut shared) = (Vec::with_capacity(entries.len()), None);
        for Entry { name, ty } in entries.into_iter().rev() {
            fields.push(match (shared, ty.kind) {
                _ if name.is_some() || !are_named => {
                    let ty = *shared.insert(self.store(ty));
                    self.field(name, ty)
                }
                (Some(shared), Expr::Name(_)) => self.field(Some(ty), shared),
                _ if are_type_params => return self.refuse(ty.span, "missing type constraint"),
                _ => return self.refuse(ty.span, "mixed named and unnamed parameters"),
            });
        }
        Ok(self.tree.fields.extend(fields.into_iter().rev()))
    }

    pub(super) fn signature(&mut self) -> Parsed<Node<Expr>> {
        let (start, params) = (self.here(), self.params()?);
        let results = match self.token() {
            Token::LParen => self.params()?,
            token if token.starts_type() => {
                let ty = self.stored(Self::ty)?;
                let result = self.field(None, ty);
                self.tree.fields.extend([result])
            }
            _ => List::EMPTY,
        };
        Ok(self.node(start, Expr::FuncType { params, results }))
    }

    fn members(
        &mut self,
        member: fn(&mut Self, &mut Vec<Node<FieldDecl>>) -> Parsed<()>,
    ) -> Parsed<Fields> {
        self.expect(Token::LBrace, "{")?;
        let mut fields = Vec::new();
        self.separated(Token::Semicolon, Token::RBrace, |parser| member(parser, &mut fields))?;
        Ok(self.tree.fields.extend(fields))
    }

    fn struct_fields(&mut self, fields: &mut Vec<Node<FieldDecl>>) -> Parsed<()> {
        if !matches!(self.token(), Token::Name | Token::STAR) {
            return self.unexpected("a field name or an embedded type");
        }
        let Entry { name, mut ty } = self.entry()?;
        let mut names = vec![name];
        if name.is_none() && matches!(ty.kind, Expr::Name(_)) && self.token() == Token::Comma {
            names[0] = Some(ty);
            while self.eat(Token::Comma)? {
                names.push(Some(self.name()?));
            }
            ty = self.ty()?;
        }
        let (ty, tag) = (self.store(ty), self.optional_string()?);
        for name in names {
            let field = self.field(name, ty);
            fields.push(Node { kind: FieldDecl { tag, ..field.kind }, ..field });
        }
        Ok(())
    }

    fn interface_element(&mut self, fields: &mut Vec<Node<FieldDecl>>) -> Parsed<()> {
        let first = self.term()?;
        let (name, ty) = match (first.kind, self.token()) {
            (Expr::Name(_), Token::LParen) => (Some(first), self.signature()?),
            _ => (None, self.union(first)?),
        };
        let ty = self.store(ty);
        fields.push(self.field(name, ty));
        Ok(())
    }
}
