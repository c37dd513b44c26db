//! Gives a variable with `//go:embed` a checked initialiser, so a back end sees nothing special.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Mode;
use crate::constant::Constant;
use crate::load::Embedding;
use crate::object::ObjectId;
use crate::program::{ExprNote, Program};
use crate::source::Span;
use crate::syntax::{Decl, DeclId, Expr, ExprId, Exprs, LiteralKind, Node};
use crate::types::{Basic, Type, TypeId};

/// An expression that no source spells.
enum Made {
    Text(Arc<[u8]>),
    Composite(Vec<(Made, TypeId)>),
    Conversion(ExprId, Arc<[u8]>),
}

impl Program {
    pub(super) fn initialize_embedded(
        &mut self,
        variable: ObjectId,
        decl: DeclId,
        files: Embedding,
    ) {
        let Decl::Var { names, ty: Some(written), directives, .. } = self[decl].kind else {
            return;
        };
        let ty = self.resolve(variable);
        let is_bytes =
            matches!(self.shape(ty), Type::Slice(elem) if self.basic(elem) == Some(Basic::Uint8));
        let file_system = self.package("embed").and_then(|embed| self.member(embed, "FS"));
        let made = match &files[..] {
            _ if file_system.is_some_and(|it| self.resolve(it) == ty) => {
                self.file_system(ty, files)
            }
            _ if !is_bytes && self.basic(ty) != Some(Basic::String) => {
                let ty = self.show(ty);
                return self.report(variable, format!("go:embed cannot apply to var of type {ty}"));
            }
            [(_, data)] => Made::Conversion(written, data.clone()),
            _ => {
                let ty = self.show(ty);
                return self
                    .report(variable, format!("invalid go:embed: multiple files for type {ty}"));
            }
        };
        let values = self.store_made(vec![(made, ty)], self[variable].span);
        self.tree.decls[decl].kind = Decl::Var { names, ty: Some(written), values, directives };
        self.checker.initialized.insert(variable);
    }

    /// `FS{&[]entry{{folder, name, data}, ...}}`, in the order that package embed describes.
    fn file_system(&mut self, ty: TypeId, files: Embedding) -> Made {
        let Type::Struct(fields) = self.shape(ty) else { unreachable!("embed.FS is a struct") };
        let Type::Pointer(list) = self[fields[0].ty] else { unreachable!("it points to a list") };
        let Type::Slice(entry) = self[list] else { unreachable!("the list is a slice") };
        let mut entries = BTreeMap::new();
        for (path, data) in &files {
            let (mut rest, mut data) = (&**path, Some(data.clone()));
            while rest != "." {
                let (folder, name) = rest.rsplit_once('/').unwrap_or((".", rest));
                entries.insert((folder, name), data.take());
                rest = folder;
            }
        }
        let text = |bytes: Arc<[u8]>| (Made::Text(bytes), Basic::String.id());
        let entries = entries.into_iter().map(|((folder, name), data)| {
            let name = format!("{name}{}", if data.is_some() { "" } else { "/" });
            let parts =
                [folder.as_bytes().into(), name.as_bytes().into(), data.unwrap_or_default()];
            (Made::Composite(parts.map(text).into()), entry)
        });
        Made::Composite(vec![(Made::Composite(entries.collect()), fields[0].ty)])
    }

    fn store_made(&mut self, list: Vec<(Made, TypeId)>, span: Span) -> Exprs {
        let (mut nodes, mut notes) = (Vec::new(), Vec::new());
        for (made, ty) in list {
            let (kind, constant) = match made {
                Made::Text(bytes) => (Expr::Literal(LiteralKind::String), Some(bytes)),
                Made::Composite(inner) => {
                    (Expr::Composite { ty: None, elements: self.store_made(inner, span) }, None)
                }
                Made::Conversion(callee, bytes) => {
                    let args = self.store_made(vec![(Made::Text(bytes), Basic::String.id())], span);
                    (Expr::Call { callee, args, spread: false }, None)
                }
            };
            nodes.push(Node { kind, span });
            notes.push((ty, constant));
        }
        let exprs = self.tree.exprs.extend(nodes);
        for (expr, (ty, constant)) in exprs.iter().zip(notes) {
            let mode = if constant.is_some() { Mode::Constant } else { Mode::Value };
            *self.notes.expr_mut(expr) = ExprNote { ty, mode, object: None, declares: false };
            self.notes.constants.extend(constant.map(|bytes| (expr, Constant::String(bytes))));
        }
        exprs
    }
}
