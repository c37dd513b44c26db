//! Makes the objects of a package's top level, from syntax alone.

use crate::arena::{Id, List};
use crate::name::Name;
use crate::object::{FileId, ObjectId, ObjectKind, Origin, PackageId, Progress};
use crate::program::Program;
use crate::syntax::{Decl, DeclId, Expr, ExprId, FuncId};
use crate::types::{DeclaredMethod, NamedDecl, Type, TypeId};

/// The parts of a receiver's type, `*base[params]`.
pub(super) struct Receiver {
    pub is_pointer: bool,
    pub base: ExprId,
    pub params: crate::syntax::Exprs,
}

impl Program {
    pub(super) fn collect(&mut self, package: PackageId) {
        if self[package].path == "unsafe" {
            self.declare_unsafe(package);
        }
        let files = self[package].files.clone();
        let patches = files.iter().map(|&file| &self.files[file]).filter(|file| file.is_patch);
        let patched: Vec<_> = (patches.flat_map(|file| file.syntax.decls))
            .filter_map(|decl| self.function_name(decl))
            .collect();
        for &file in &files {
            self.in_file(file, |program| {
                for decl in program.file().syntax.decls {
                    if program.file().is_patch
                        || program.function_name(decl).is_none_or(|name| !patched.contains(&name))
                    {
                        program.collect_decl(file, decl);
                    }
                }
            });
        }
        for &file in &files {
            self.in_file(file, |program| program.collect_imports(file));
        }
        for object in self[package].objects.clone() {
            if let ObjectKind::Func(func) = self[object].kind {
                self.attach_method(package, object, func);
            }
        }
    }

    /// The name of a declared function that is not a method.
    fn function_name(&self, decl: DeclId) -> Option<Name> {
        let Decl::Func(func) = self[decl].kind else { return None };
        let name = self[func].kind.name.filter(|_| self[func].kind.receiver.is_none())?;
        Some(self.name_of(name))
    }

    fn collect_decl(&mut self, file: FileId, decl: DeclId) {
        let (names, kind) = match self[decl].kind {
            Decl::Const { names, .. } => (names, ObjectKind::Const),
            Decl::Var { names, .. } => (names, ObjectKind::Global),
            Decl::Type { name, alias: true, .. } => (List::single(name), ObjectKind::Alias),
            Decl::Type { name, .. } => (List::single(name), ObjectKind::Type),
            Decl::Func(func) => {
                (self[func].kind.name.map_or(List::EMPTY, List::single), ObjectKind::Func(func))
            }
            Decl::Import { .. } => return,
        };
        let package = self.file().package;
        for (index, name) in names.iter().enumerate() {
            let object = self.define(name, kind, TypeId::INVALID);
            self.objects[object].origin = Some(Origin { file, decl, index });
            self.objects[object].progress = Progress::Waiting;
            self.packages[package].objects.push(object);
            if let Decl::Type { params, .. } = self[decl].kind {
                self.declare_type(object, params);
            }
            self.enter_in_package(package, object);
        }
    }

    fn enter_in_package(&mut self, package: PackageId, object: ObjectId) {
        let name = self[object].name;
        let func = if let ObjectKind::Func(func) = self[object].kind { Some(func) } else { None };
        match func {
            Some(func) if self[func].kind.receiver.is_some() => {}
            _ if name == Name::BLANK => {}
            Some(func) if name == Name::INIT => self.packages[package].init_functions.push(func),
            None if self.is_entry_point(object) => {
                self.report(object, format!("cannot declare {} - must be func", self.text(name)));
            }
            _ => match *self.packages[package].scope.entry(name).or_insert(object) {
                first if first == object => {}
                first => self.report_redeclared(object, first),
            },
        }
    }

    /// Whether a package-level object has the name of a function that Go calls by itself.
    pub(super) fn is_entry_point(&self, object: ObjectId) -> bool {
        let name = self[object].name;
        name == Name::INIT || name == Name::MAIN && self[self.file().package].name == Name::MAIN
    }

    fn collect_imports(&mut self, file: FileId) {
        for (decl, imported) in self.file().syntax.imports.iter().zip(self.file().imported.clone())
        {
            let Decl::Import { name, .. } = self[decl].kind else { continue };
            let name = name.map_or(self[imported].name, |name| self.name_of(name));
            let import = self.new_object(
                name,
                self[decl].span,
                ObjectKind::Package(imported),
                TypeId::INVALID,
            );
            let objects = match name {
                Name::BLANK => continue,
                Name::INIT => {
                    self.report(decl, "cannot import package as init - init must be a func");
                    continue;
                }
                Name::DOT => {
                    let members = self[imported].scope.values().copied();
                    members.filter(|&member| self.names.is_exported(self[member].name)).collect()
                }
                _ => vec![import],
            };
            self.files[file].imports.push(import);
            for object in objects {
                let name = self[object].name;
                if let Some(&declared) = self[self.file().package].scope.get(&name) {
                    self.report_redeclared(declared, import);
                    self.files[file].scope.insert(name, (object, import));
                } else if self.files[file].scope.insert(name, (object, import)).is_some() {
                    self.report(decl, format!("{} redeclared in this block", self.text(name)));
                }
            }
        }
    }

    pub(super) fn report_unused_imports(&mut self, package: PackageId) {
        let imports = self[package].files.iter().flat_map(|&file| &self.files[file].imports);
        for import in imports.copied().filter(|&import| !self[import].is_used).collect::<Vec<_>>() {
            if let ObjectKind::Package(imported) = self[import].kind {
                self.report(import, format!("{:?} imported and not used", self[imported].path));
            }
        }
    }

    pub(super) fn split_receiver(&self, ty: ExprId) -> Receiver {
        let (base, is_pointer) = match self[self.unparen(ty)].kind {
            Expr::Star(base) => (self.unparen(base), true),
            _ => (self.unparen(ty), false),
        };
        match self[base].kind {
            Expr::Index { base, indices } => Receiver { is_pointer, base, params: indices },
            _ => Receiver { is_pointer, base, params: List::EMPTY },
        }
    }

    /// The type of this package that a receiver names, through any aliases, and whether by pointer.
    fn receiver_decl(&self, package: PackageId, mut ty: ExprId) -> Option<(Id<NamedDecl>, bool)> {
        let mut is_pointer = false;
        // Only a cycle of aliases is longer than the package.
        for _ in 0..self[package].scope.len() {
            let receiver = self.split_receiver(ty);
            is_pointer |= receiver.is_pointer;
            let object = &self[*self[package].scope.get(&self.name_of(receiver.base))?];
            match (self[object.origin?.decl].kind, &self[object.ty]) {
                (Decl::Type { alias: true, ty: aliased, .. }, _) => ty = aliased,
                (_, &Type::Named { decl, .. }) => return Some((decl, is_pointer)),
                _ => break,
            }
        }
        None
    }

    /// Adds a method to its type. What is wrong with a receiver is found with its signature.
    fn attach_method(&mut self, package: PackageId, object: ObjectId, func: FuncId) {
        let Some(receiver) = self[func].kind.receiver.filter(|_| self[object].name != Name::BLANK)
        else {
            return;
        };
        let Some((decl, pointer_receiver)) = self.receiver_decl(package, receiver.ty) else {
            return;
        };
        let key = (decl, self.qualify(self[object].name, package));
        let method = DeclaredMethod { object, func, pointer_receiver };
        match self.types.methods.entry(key).or_insert(method).object {
            first if first == object => self.types.named[decl].methods.push(object),
            first => self.report_redeclared(object, first),
        }
    }
}
