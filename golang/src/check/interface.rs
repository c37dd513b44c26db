//! Turns the syntax of interfaces and constraints into flat type sets.

use foldhash::HashMap;

use crate::diagnostic::Checked;
use crate::program::Program;
use crate::syntax::{BinaryOp, Expr, ExprId, FieldDecl, Fields, UnaryOp};
use crate::types::{Interface, Term, Type, TypeId};

/// As in Go. Comparing the terms with each other takes quadratic time.
const MAX_UNION_TERMS: usize = 100;

impl Program {
    pub(super) fn interface_type(&mut self, elements: Fields) -> Type {
        let mut whole = Interface::default();
        // Each method's type, and whether this interface declares it itself.
        let mut methods = HashMap::default();
        for element in elements {
            let FieldDecl { name, ty, .. } = self[element].kind;
            let Ok(part) = self.interface_element(name, ty) else { continue };
            for (method, ty) in part.methods {
                let (earlier, was_own) = match methods.get(&method) {
                    Some(&earlier) => earlier,
                    None => (ty, false),
                };
                if earlier != ty || was_own && name.is_some() {
                    self.report(element, format!("duplicate method {}", self.text(method.name)));
                }
                methods.insert(method, (earlier, was_own || name.is_some()));
            }
            whole.comparable |= part.comparable;
            whole.terms = match (whole.terms, part.terms) {
                (Some(left), Some(right)) => Some(self.intersect_terms(&left, &right)),
                (left, right) => left.or(right),
            };
        }
        whole.methods = methods.into_iter().map(|(name, (ty, _))| (name, ty)).collect();
        whole.methods.sort_by_key(|&(name, _)| self.method_order(name));
        Type::Interface(whole.into())
    }

    fn interface_element(&mut self, name: Option<ExprId>, ty: ExprId) -> Checked<Interface> {
        let Some(name) = name else {
            let embedded = self.constraint_expr(ty)?;
            let set = self.type_set(embedded);
            if set.terms.is_some() {
                self.require_version(ty, 18, "embedding a type that is not an interface");
            }
            return Ok((*set).clone());
        };
        if self.is_blank(name) {
            return self.fail(name, "methods must have a unique non-blank name");
        }
        let method = (self.qualify(self.name_of(name), self.file().package), self.type_expr(ty)?);
        Ok(Interface { methods: vec![method], ..Interface::default() })
    }

    /// Checks a type or a union. A union becomes an interface.
    pub(super) fn constraint_expr(&mut self, expr: ExprId) -> Checked<TypeId> {
        let (mut syntax, mut rest) = (Vec::new(), expr);
        while let Expr::Binary { op: BinaryOp::Or, left, right } = self[rest].kind {
            syntax.push(right);
            rest = left;
        }
        syntax.push(rest);
        if syntax.len() > MAX_UNION_TERMS {
            return self.fail(expr, format!("a union has more than {MAX_UNION_TERMS} terms"));
        }
        let (mut written, mut embedded, mut is_everything) = (Vec::new(), Vec::new(), false);
        for &at in syntax.iter().rev() {
            let term = self.term(at)?;
            if syntax.len() == 1 && !term.tilde {
                return Ok(term.ty);
            }
            match self.interface(term.ty) {
                Some(set) if set.comparable || !set.methods.is_empty() => {
                    let why = "it has methods, or embeds comparable";
                    return self.fail(at, format!("cannot use {} in union: {why}", self.quote(at)));
                }
                Some(set) => {
                    is_everything |= set.terms.is_none();
                    embedded.extend(set.terms.iter().flatten());
                }
                None if !self.intersect_terms(&written, &[term]).is_empty() => {
                    return self.fail(at, format!("{} overlaps an earlier term", self.quote(at)));
                }
                None => written.push(term),
            }
        }
        let terms = (!is_everything).then(|| self.normal_terms([written, embedded].concat()));
        Ok(self.intern(Type::Interface(Interface { terms, ..Interface::default() }.into())))
    }

    fn term(&mut self, expr: ExprId) -> Checked<Term> {
        let (syntax, tilde) = match self[expr].kind {
            Expr::Unary { op: UnaryOp::Tilde, operand } => (operand, true),
            _ => (expr, false),
        };
        let ty = self.type_expr(syntax)?;
        match self[ty] {
            Type::Param(_) => {
                self.fail(expr, "cannot use a type parameter as a constraint or term")
            }
            Type::Named { .. } | Type::Interface(_) if tilde => {
                let why = "is an interface, or is not its own underlying type";
                self.fail(expr, format!("invalid use of ~: {} {why}", self.show(ty)))
            }
            _ => Ok(Term { ty, tilde }),
        }
    }
}
