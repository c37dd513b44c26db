//! Parses statements.

use super::parser::Parser;
use super::token::Token;
use super::tree::*;
use super::{Parsed, error};
use crate::arena::List;

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed<StmtId> {
        let block = self.block_node()?;
        Ok(self.tree.stmts.push(block))
    }

    fn block_node(&mut self) -> Parsed<Node<Stmt>> {
        let start = self.here();
        self.expect(Token::LBrace, "{")?;
        let stmts = self.with_header(false, Self::stmts)?;
        self.expect(Token::RBrace, "}")?;
        Ok(self.node(start, Stmt::Block(stmts)))
    }

    fn stmts(&mut self) -> Parsed<Stmts> {
        let mut stmts = Vec::new();
        while !matches!(self.token(), Token::RBrace | Token::Case | Token::Default | Token::End) {
            if self.eat(Token::Semicolon)? {
                continue;
            }
            stmts.push(self.stmt()?);
            if self.token() != Token::RBrace {
                self.expect(Token::Semicolon, "the end of the statement")?;
            }
        }
        Ok(self.tree.stmts.extend(stmts))
    }

    fn stmt(&mut self) -> Parsed<Node<Stmt>> {
        let start = self.here();
        let kind = self.nested(Self::stmt_here)?;
        Ok(if self.here() == start { Node { kind, span: start } } else { self.node(start, kind) })
    }

    fn stored_stmt(&mut self) -> Parsed<StmtId> {
        let stmt = self.stmt()?;
        Ok(self.tree.stmts.push(stmt))
    }

    fn stmt_here(&mut self) -> Parsed<Stmt> {
        let after_keyword: fn(&mut Self) -> Parsed<Stmt> = match self.token() {
            Token::Semicolon | Token::RBrace => return Ok(Stmt::Empty),
            Token::LBrace => return Ok(self.block_node()?.kind),
            Token::Const | Token::Type | Token::Var => {
                let mut decls = Vec::new();
                self.decl_group(&mut decls)?;
                return Ok(Stmt::Decl(self.tree.decls.extend(decls)));
            }
            Token::Go => |parser| parser.stored(Self::expr).map(Stmt::Go),
            Token::Defer => |parser| parser.stored(Self::expr).map(Stmt::Defer),
            Token::Return => |parser| match parser.token() {
                Token::Semicolon | Token::RBrace => Ok(Stmt::Return(List::EMPTY)),
                _ => parser.list(Self::expr).map(Stmt::Return),
            },
            Token::Break => |parser| parser.optional_label().map(Stmt::Break),
            Token::Continue => |parser| parser.optional_label().map(Stmt::Continue),
            Token::Goto => |parser| parser.stored(Self::name).map(Stmt::Goto),
            Token::Fallthrough => |_| Ok(Stmt::Fallthrough),
            Token::If => Self::if_stmt,
            Token::For => Self::for_stmt,
            Token::Switch => Self::switch_stmt,
            Token::Select => |parser| parser.clauses(true).map(Stmt::Select),
            _ => {
                let stmt = self.simple_stmt(false)?.kind;
                if let Stmt::Expr(label) = stmt
                    && let Expr::Name(_) = self.tree.exprs[label].kind
                    && self.eat(Token::Colon)?
                {
                    return Ok(Stmt::Labeled { label, stmt: self.stored_stmt()? });
                }
                return Ok(stmt);
            }
        };
        self.advance()?;
        after_keyword(self)
    }

    fn optional_label(&mut self) -> Parsed<Option<ExprId>> {
        (self.token() == Token::Name).then(|| self.stored(Self::name)).transpose()
    }

    /// With `may_range`, this parses a whole range loop if it meets one.
    fn simple_stmt(&mut self, may_range: bool) -> Parsed<Node<Stmt>> {
        let (start, targets) = (self.here(), self.list(Self::expr)?);
        let (token, target) = (self.token(), targets.at(0));
        let kind = match token {
            Token::Assign | Token::Define => {
                self.advance()?;
                let define = token == Token::Define;
                if may_range && self.eat(Token::Range)? {
                    self.range_stmt(targets, define)?
                } else {
                    Stmt::Assign { targets, values: self.list(Self::expr)?, define }
                }
            }
            _ if targets.len() > 1 => return self.unexpected(":= or = or comma"),
            Token::OpAssign(op) => {
                self.advance()?;
                Stmt::OpAssign { op, target, value: self.stored(Self::expr)? }
            }
            Token::IncDec(op) => {
                self.advance()?;
                Stmt::IncDec { op, target }
            }
            Token::Arrow => {
                self.advance()?;
                Stmt::Send { channel: target, value: self.stored(Self::expr)? }
            }
            _ => Stmt::Expr(target),
        };
        Ok(self.node(start, kind))
    }

    /// One of the parts between a keyword and its block, which may be absent.
    fn header_part(&mut self, may_range: bool) -> Parsed<Option<StmtId>> {
        if matches!(self.token(), Token::Semicolon | Token::LBrace) {
            return Ok(None);
        }
        let stmt = self.with_header(true, |parser| parser.simple_stmt(may_range))?;
        Ok(Some(self.tree.stmts.push(stmt)))
    }

    /// `init; last`, or just `last`.
    fn header(&mut self) -> Parsed<(Option<StmtId>, Option<StmtId>)> {
        let first = self.header_part(false)?;
        Ok(if self.eat(Token::Semicolon)? {
            (first, self.header_part(false)?)
        } else {
            (None, first)
        })
    }

    fn condition(&self, part: Option<StmtId>) -> Parsed<Option<ExprId>> {
        match part.map(|stmt| self.tree.stmts[stmt]) {
            None => Ok(None),
            Some(Node { kind: Stmt::Expr(expr), .. }) => Ok(Some(expr)),
            Some(Node { span, .. }) => self.refuse(span, "cannot use a statement as a value"),
        }
    }

    fn if_stmt(&mut self) -> Parsed<Stmt> {
        let (init, last) = self.header()?;
        let Some(cond) = self.condition(last)? else {
            return self
                .refuse(self.previous, "missing condition in if statement, or { on a new line");
        };
        let then = self.block()?;
        let otherwise = match self.eat(Token::Else)? {
            false => None,
            true if matches!(self.token(), Token::If | Token::LBrace) => Some(self.stored_stmt()?),
            true => return self.unexpected("if or { after else"),
        };
        Ok(Stmt::If { init, cond, then, otherwise })
    }

    fn range_stmt(&mut self, targets: Exprs, define: bool) -> Parsed<Stmt> {
        let subject = self.with_header(true, |parser| parser.stored(Self::expr))?;
        Ok(Stmt::Range { targets, define, subject, body: self.block()? })
    }

    fn for_stmt(&mut self) -> Parsed<Stmt> {
        // The time to optimise a nest of loops grows much faster than its depth.
        const MAX_LOOPS: u32 = 200;
        if self.loops == MAX_LOOPS {
            return error(self.previous, format!("loops nest deeper than {MAX_LOOPS} levels"));
        }
        self.loops += 1;
        let stmt = self.loop_header_and_body();
        self.loops -= 1;
        stmt
    }

    fn loop_header_and_body(&mut self) -> Parsed<Stmt> {
        if self.eat(Token::Range)? {
            return self.range_stmt(List::EMPTY, false);
        }
        let (mut init, mut cond, mut post) = (None, self.header_part(true)?, None);
        if let Some(range @ Stmt::Range { .. }) = cond.map(|stmt| self.tree.stmts[stmt].kind) {
            return Ok(range);
        }
        if self.eat(Token::Semicolon)? {
            init = std::mem::replace(&mut cond, self.header_part(false)?);
            self.expect(Token::Semicolon, "; after the loop's condition")?;
            post = self.header_part(false)?;
        }
        if let Some(Node { kind: Stmt::Assign { define: true, .. }, span }) =
            post.map(|stmt| self.tree.stmts[stmt])
        {
            return self.refuse(span, "cannot declare in post statement of for loop");
        }
        Ok(Stmt::For { init, cond: self.condition(cond)?, post, body: self.block()? })
    }

    fn switch_stmt(&mut self) -> Parsed<Stmt> {
        let (init, last) = self.header()?;
        Ok(match last.and_then(|stmt| self.type_switch_guard(stmt)) {
            Some((binding, subject)) => {
                Stmt::TypeSwitch { init, binding, subject, clauses: self.clauses(false)? }
            }
            None => {
                Stmt::Switch { init, tag: self.condition(last)?, clauses: self.clauses(false)? }
            }
        })
    }

    fn type_switch_guard(&self, stmt: StmtId) -> Option<(Option<ExprId>, ExprId)> {
        let (binding, guard) = match self.tree.stmts[stmt].kind {
            Stmt::Expr(guard) => (None, guard),
            Stmt::Assign { targets, values, define: true }
                if targets.len() == 1
                    && values.len() == 1
                    && matches!(self.tree.exprs[targets.at(0)].kind, Expr::Name(_)) =>
            {
                (targets.get(0), values.at(0))
            }
            _ => return None,
        };
        match self.tree.exprs[guard].kind {
            Expr::Assert { base, ty: None } => Some((binding, base)),
            _ => None,
        }
    }

    fn clauses(&mut self, of_select: bool) -> Parsed<Clauses> {
        self.expect(Token::LBrace, "{")?;
        let mut clauses = Vec::new();
        while !self.eat(Token::RBrace)? {
            let (start, mut cases, mut comm) = (self.here(), List::EMPTY, None);
            if !self.eat(Token::Default)? {
                self.expect(Token::Case, "case or default or }")?;
                if of_select {
                    let stmt = self.simple_stmt(false)?;
                    comm = Some(self.tree.stmts.push(stmt));
                } else {
                    cases = self.list(Self::expr)?;
                }
            }
            self.expect(Token::Colon, ":")?;
            let body = self.stmts()?;
            clauses.push(self.node(start, Clause { cases, comm, body }));
        }
        Ok(self.tree.clauses.extend(clauses))
    }
}
