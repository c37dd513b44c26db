//! Parses expressions.

use smallvec::SmallVec;

use super::Parsed;
use super::parser::Parser;
use super::token::{BinaryOp, Token, UnaryOp};
use super::tree::*;
use crate::arena::List;

type Items = SmallVec<[Node<Expr>; 4]>;

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Parsed<Node<Expr>> {
        self.binary(0)
    }

    /// An expression between brackets of some kind.
    pub(super) fn inner_expr(&mut self) -> Parsed<ExprId> {
        self.with_header(false, |parser| parser.stored(Self::expr))
    }

    /// An expression whose operators all bind tighter than `above`.
    fn binary(&mut self, above: u8) -> Parsed<Node<Expr>> {
        self.nested(|parser| {
            let mut expr = parser.unary()?;
            while let Token::Operator(op) = parser.token()
                && op.precedence() > above
            {
                parser.deepen()?;
                parser.advance()?;
                let right = parser.binary(op.precedence())?;
                let (left, right) = (parser.store(expr), parser.store(right));
                expr = parser.node(expr.span, Expr::Binary { op, left, right });
            }
            Ok(expr)
        })
    }

    fn unary(&mut self) -> Parsed<Node<Expr>> {
        let start = self.here();
        let op = match self.token() {
            Token::Operator(BinaryOp::Add) => Some(UnaryOp::Plus),
            Token::Operator(BinaryOp::Sub) => Some(UnaryOp::Negate),
            Token::Operator(BinaryOp::Xor) => Some(UnaryOp::Complement),
            Token::Operator(BinaryOp::And) => Some(UnaryOp::Address),
            Token::Not => Some(UnaryOp::Not),
            Token::Tilde => Some(UnaryOp::Tilde),
            Token::Arrow => Some(UnaryOp::Receive),
            Token::STAR => None,
            _ => return self.primary(),
        };
        self.advance()?;
        let operand = self.nested(|parser| parser.stored(Self::unary))?;
        let kind = match (op, self.tree.exprs[operand].kind) {
            (Some(UnaryOp::Receive), Expr::ChanType { .. }) => self.receive_only(operand)?,
            (Some(op), _) => Expr::Unary { op, operand },
            (None, _) => Expr::Star(operand),
        };
        Ok(self.node(start, kind))
    }

    /// Gives a `<-` to the channel type after it. In `<-chan<- chan T`, each arrow moves along.
    fn receive_only(&mut self, ty: ExprId) -> Parsed<Expr> {
        let Node { kind, span } = self.tree.exprs[ty];
        let Expr::ChanType { dir: dir @ (ChanDir::Both | ChanDir::Send), elem } = kind else {
            return self.refuse(span, "unexpected <-, expected chan");
        };
        if dir == ChanDir::Send {
            self.tree.exprs[elem].kind = self.receive_only(elem)?;
        }
        Ok(Expr::ChanType { dir: ChanDir::Receive, elem })
    }

    fn operand(&mut self) -> Parsed<Node<Expr>> {
        let start = self.here();
        let kind = match self.token() {
            Token::Name => return self.name(),
            Token::Literal(kind) => {
                self.advance()?;
                Expr::Literal(kind)
            }
            Token::LParen => {
                self.advance()?;
                let inner = self.inner_expr()?;
                self.expect(Token::RParen, ")")?;
                Expr::Paren(inner)
            }
            Token::Func => {
                let signature = self.ty()?;
                if self.token() != Token::LBrace {
                    return Ok(signature);
                }
                let func = Func {
                    receiver: None,
                    name: None,
                    type_params: List::EMPTY,
                    signature: self.store(signature),
                    body: Body::Parsed(self.block()?),
                    directives: List::EMPTY,
                };
                Expr::Func(self.tree.funcs.push(self.node(start, func)))
            }
            token if token.starts_type() => return self.ty(),
            _ => return self.unexpected("an expression"),
        };
        Ok(self.node(start, kind))
    }

    fn primary(&mut self) -> Parsed<Node<Expr>> {
        let mut expr = self.operand()?;
        loop {
            let suffix = match self.token() {
                Token::Dot => Self::selector,
                Token::LBracket => Self::index,
                Token::LParen => Self::call,
                Token::LBrace if self.is_literal_type(expr.kind) => {
                    |parser: &mut Self, ty| parser.composite(Some(ty))
                }
                _ => return Ok(expr),
            };
            self.deepen()?;
            self.advance()?;
            let base = self.store(expr);
            let kind = suffix(self, base)?;
            expr = self.node(expr.span, kind);
        }
    }

    fn is_literal_type(&self, expr: Expr) -> bool {
        match expr {
            Expr::Name(_) | Expr::Selector { .. } | Expr::Index { .. } => !self.in_header,
            Expr::ArrayType { .. } | Expr::SliceType(_) => true,
            Expr::MapType { .. } | Expr::StructType(_) => true,
            _ => false,
        }
    }

    fn selector(&mut self, base: ExprId) -> Parsed<Expr> {
        if !self.eat(Token::LParen)? {
            return Ok(Expr::Selector { base, name: self.stored(Self::name)? });
        }
        let ty = if self.eat(Token::Type)? { None } else { Some(self.stored(Self::ty)?) };
        self.expect(Token::RParen, ")")?;
        Ok(Expr::Assert { base, ty })
    }

    fn index(&mut self, base: ExprId) -> Parsed<Expr> {
        let mut low = None;
        if self.token() != Token::Colon {
            let mut indices = Items::from_elem(self.with_header(false, Self::expr)?, 1);
            if self.token() != Token::Colon {
                if self.eat(Token::Comma)? {
                    let item = |parser: &mut Self| parser.expr().map(|item| indices.push(item));
                    self.separated(Token::Comma, Token::RBracket, item)?;
                } else {
                    self.expect(Token::RBracket, "comma, : or ]")?;
                }
                return Ok(Expr::Index { base, indices: self.tree.exprs.extend(indices) });
            }
            low = Some(self.store(indices[0]));
        }
        self.advance()?;
        let high = if self.token() == Token::RBracket { None } else { Some(self.inner_expr()?) };
        let max = if self.eat(Token::Colon)? { Some(self.inner_expr()?) } else { None };
        self.expect(Token::RBracket, "]")?;
        Ok(Expr::Slice { base, low, high, max })
    }

    fn call(&mut self, callee: ExprId) -> Parsed<Expr> {
        let (mut args, mut spread) = (Items::new(), false);
        self.separated(Token::Comma, Token::RParen, |parser| {
            if spread {
                return parser.unexpected(") after the argument with ...");
            }
            args.push(parser.expr()?);
            spread = parser.eat(Token::Ellipsis)?;
            Ok(())
        })?;
        Ok(Expr::Call { callee, args: self.tree.exprs.extend(args), spread })
    }

    fn composite(&mut self, ty: Option<ExprId>) -> Parsed<Expr> {
        let mut elements = Items::new();
        self.separated(Token::Comma, Token::RBrace, |parser| {
            let mut element = parser.element()?;
            if parser.eat(Token::Colon)? {
                let (key, value) = (parser.store(element), parser.stored(Self::element)?);
                element = parser.node(element.span, Expr::KeyValue { key, value });
            }
            elements.push(element);
            Ok(())
        })?;
        Ok(Expr::Composite { ty, elements: self.tree.exprs.extend(elements) })
    }

    fn element(&mut self) -> Parsed<Node<Expr>> {
        let start = self.here();
        if !self.eat(Token::LBrace)? {
            return self.expr();
        }
        let kind = self.nested(|parser| parser.composite(None))?;
        Ok(self.node(start, kind))
    }
}
