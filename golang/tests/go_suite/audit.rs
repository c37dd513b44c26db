//! Walks checked code as a back end would, and looks for anything that the checker left unsaid.

use gort_golang::syntax::{Decl, Expr, ExprId, FuncId, Stmt, StmtId};
use gort_golang::types::TypeId;
use gort_golang::{Mode, ObjectKind, Package, Program, Span};

type Gap = Result<(), (Span, &'static str)>;

/// Describes the first gap in the chosen packages.
pub fn first_gap(program: &mut Program, is_chosen: fn(&Package) -> bool) -> Option<String> {
    let mut packages = program.packages_in_init_order();
    packages.retain(|&package| is_chosen(&program[package]));
    let outcome = packages.into_iter().try_for_each(|package| {
        let initializers = program.initializers(package).unwrap();
        initializers.iter().try_for_each(|it| expr(program, it.value))?;
        program[package].objects.iter().try_for_each(|&object| match program[object].kind {
            ObjectKind::Func(id) => func(program, id),
            _ => Ok(()),
        })
    });
    outcome.err().map(|(span, what)| format!("{}: {what}", program.location(span)))
}

fn func(program: &Program, id: FuncId) -> Gap {
    stmts(program, program.function(id).body)
}

fn exprs(program: &Program, ids: impl IntoIterator<Item = ExprId>) -> Gap {
    ids.into_iter().try_for_each(|id| expr(program, id))
}

fn stmts(program: &Program, ids: impl IntoIterator<Item = StmtId>) -> Gap {
    ids.into_iter().try_for_each(|id| stmt(program, id))
}

fn expr(program: &Program, id: ExprId) -> Gap {
    let require = |holds: bool, what| if holds { Ok(()) } else { Err((program[id].span, what)) };
    let (ty, mode) = (program.type_of(id), program.mode(id));
    if let Expr::KeyValue { key, value } = program[id].kind {
        let is_field =
            matches!(program[key].kind, Expr::Name(_)) && program.selection(key).is_some();
        return exprs(program, (!is_field).then_some(key).into_iter().chain([value]));
    } else if let Mode::Builtin(_) = mode {
        return Ok(());
    }
    require(ty != TypeId::INVALID && !ty.is_untyped(), "no final type")?;
    match program[id].kind {
        _ if mode == Mode::Constant => require(program.constant(id).is_some(), "no value"),
        _ if matches!(mode, Mode::Type | Mode::Nil) || program.instance(id).is_some() => Ok(()),
        _ if program.object_of(id).is_some() => Ok(()),
        Expr::Name(_) => require(program.source_text(program[id].span) == "_", "no object"),
        Expr::Selector { base, .. } => {
            require(program.selection(id).is_some(), "no selection").and(expr(program, base))
        }
        Expr::Composite { elements, .. } => exprs(program, elements),
        Expr::Func(id) => func(program, id),
        Expr::Paren(x) | Expr::Star(x) | Expr::Unary { operand: x, .. } => expr(program, x),
        Expr::Assert { base, ty } => exprs(program, ty.into_iter().chain([base])),
        Expr::Index { base, indices: rest } | Expr::Call { callee: base, args: rest, .. } => {
            exprs(program, rest.iter().chain([base]))
        }
        Expr::Slice { base, low, high, max } => {
            exprs(program, [Some(base), low, high, max].into_iter().flatten())
        }
        Expr::Binary { left, right, .. } => exprs(program, [left, right]),
        _ => require(false, "not a value"),
    }
}

fn stmt(program: &Program, id: StmtId) -> Gap {
    let clauses = |clauses: gort_golang::syntax::Clauses| {
        clauses.iter().map(|id| program[id].kind).try_for_each(|clause| {
            exprs(program, clause.cases).and(stmts(program, clause.body.iter().chain(clause.comm)))
        })
    };
    match program[id].kind {
        Stmt::Empty | Stmt::Fallthrough => Ok(()),
        Stmt::Break(_) | Stmt::Continue(_) | Stmt::Goto(_) => {
            program.branch_target(id).map(drop).ok_or((program[id].span, "no target"))
        }
        Stmt::Decl(decls) => decls.iter().try_for_each(|decl| match program[decl].kind {
            Decl::Var { names, values, .. } => exprs(program, names.iter().chain(values)),
            _ => Ok(()),
        }),
        Stmt::Expr(x) | Stmt::Go(x) | Stmt::Defer(x) | Stmt::IncDec { target: x, .. } => {
            expr(program, x)
        }
        Stmt::Send { channel: x, value } | Stmt::OpAssign { target: x, value, .. } => {
            exprs(program, [x, value])
        }
        Stmt::Assign { targets, values, .. } => exprs(program, targets.iter().chain(values)),
        Stmt::Return(values) => exprs(program, values),
        Stmt::Labeled { stmt: inner, .. } => stmt(program, inner),
        Stmt::Block(inner) => stmts(program, inner),
        Stmt::If { init, cond, then, otherwise } => expr(program, cond)
            .and(stmts(program, [init, Some(then), otherwise].into_iter().flatten())),
        Stmt::For { init, cond, post, body } => {
            exprs(program, cond).and(stmts(program, [init, post, Some(body)].into_iter().flatten()))
        }
        Stmt::Range { targets, subject, body, .. } => {
            exprs(program, targets.iter().chain([subject])).and(stmt(program, body))
        }
        Stmt::Switch { init, tag, clauses: list } => {
            stmts(program, init).and(exprs(program, tag)).and(clauses(list))
        }
        Stmt::TypeSwitch { init, subject, clauses: list, .. } => {
            stmts(program, init).and(expr(program, subject)).and(clauses(list))
        }
        Stmt::Select(list) => clauses(list),
    }
}
