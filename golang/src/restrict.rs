//! What a host may forbid in the user's packages.

use crate::diagnostic::Errors;
use crate::program::Program;
use crate::syntax::{Decl, ExprId};
use crate::types::{Type, TypeId};

impl Program {
    /// Refuses each import in the user's packages whose path is not `allowed`. What the library
    /// imports for itself is its own affair.
    pub fn restrict_imports(&mut self, allowed: impl Fn(&str) -> bool) -> Result<(), Errors> {
        let files = self.files.ids().iter().map(|file| &self.files[file]);
        let files = files.filter(|file| !self[file.package].is_library);
        let imports = files.flat_map(|file| file.syntax.imports.iter().zip(file.imported.clone()));
        for (decl, package) in imports.collect::<Vec<_>>() {
            let (Decl::Import { path, .. }, name) = (self[decl].kind, &self[package].path) else {
                continue;
            };
            if !allowed(name) {
                self.report(path, format!("the host does not allow importing {name}"));
            }
        }
        self.verdict()
    }

    /// Refuses package unsafe, and also the pointers that `reflect` and `sync/atomic` trade in, which
    /// can be converted without it. Call it before any function of the library has been checked.
    pub fn forbid_unsafe(&mut self) -> Result<(), Errors> {
        self.restrict_imports(|path| path != "unsafe")?;
        let library: foldhash::HashSet<_> =
            self.library_sources().map(|source| source.base).collect();
        for expr in self.tree.exprs.ids().iter() {
            if self.is_unsafe(expr)
                && !library.contains(&self.sources.containing(self[expr].span).base)
            {
                self.report(expr, "the host does not allow values of type unsafe.Pointer");
            }
        }
        self.verdict()
    }

    /// With no way to name the type, such a value can only come from a function of the library.
    fn is_unsafe(&self, expr: ExprId) -> bool {
        let ty = self.type_of(expr);
        let is_pointer = |&ty: &TypeId| {
            ty == TypeId::UNSAFE_POINTER || self[ty] == Type::Pointer(TypeId::UNSAFE_POINTER)
        };
        match &self[ty] {
            Type::Func(signature) => {
                signature.params.iter().chain(&*signature.results).any(is_pointer)
            }
            _ => is_pointer(&ty),
        }
    }
}
