//! What is kept of a package's types once it is compiled, to check Rust's against.

use std::any::TypeId as RustType;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use gort_golang::syntax::ChanDir;
use gort_golang::types::{Signature, Type, TypeId};
use gort_golang::{ObjectId, ObjectKind, Program};
use gort_golang_lower::Export;

pub(super) struct GoType {
    pub name: String,
    pub kind: Type,
    /// The name of its underlying type, if that is a basic one.
    pub basic: Option<String>,
    /// The exported fields of a struct, each with its index among all.
    pub fields: Vec<(String, usize, TypeId)>,
}

#[derive(Default)]
pub(super) struct Types {
    pub all: BTreeMap<TypeId, GoType>,
    pub context: Option<TypeId>,
    /// The pointer types that stand for the host's objects.
    pub objects: HashMap<TypeId, RustType>,
}

pub(super) fn type_named(program: &mut Program, package: &str, name: &str) -> Option<TypeId> {
    let member = program.member(program.package(package)?, name)?;
    Some(program.object_type(member))
}

impl Types {
    /// Keeps a type, and all that a value of it could take along to Rust.
    pub fn keep(&mut self, program: &mut Program, ty: TypeId) {
        let mut waiting = vec![ty];
        while let Some(ty) = waiting.pop() {
            if self.all.contains_key(&ty) {
                continue;
            }
            let (kind, underlying, mut fields) =
                (program.shape(ty), program.underlying(ty), vec![]);
            match &kind {
                &(Type::Pointer(elem)
                | Type::Slice(elem)
                | Type::Array { elem, .. }
                | Type::Chan { elem, .. }) => waiting.push(elem),
                &Type::Map { key, value } => waiting.extend([key, value]),
                Type::Func(func) => waiting.extend(func.params.iter().chain(&*func.results)),
                Type::Struct(all) => {
                    let exported = all.iter().zip(0..).filter(|(f, _)| f.name.package.is_none());
                    fields.extend(
                        exported.map(|(f, at)| (program.text(f.name.name).into(), at, f.ty)),
                    );
                    waiting.extend(fields.iter().map(|&(_, _, ty)| ty));
                }
                _ => {}
            }
            let basic = matches!(kind, Type::Basic(_)).then(|| program.type_string(underlying));
            self.all.insert(ty, GoType { name: program.type_string(ty), kind, basic, fields });
        }
    }

    /// A channel for each type of element that the kept channels have, so that the host can make one.
    pub fn channels(&mut self, program: &mut Program) -> Vec<Export> {
        let element =
            |ty: &GoType| if let Type::Chan { elem, .. } = ty.kind { Some(elem) } else { None };
        let elements: BTreeSet<_> = self.all.values().filter_map(element).collect();
        let export = |elem| {
            let ty = program.intern(Type::Chan { dir: ChanDir::Both, elem });
            self.keep(program, ty);
            Export::Channel(ty)
        };
        elements.into_iter().map(export).collect()
    }
}

/// The root package's exported functions, and the exported methods of its exported types as `T.M`.
pub(super) fn exports(program: &mut Program) -> Vec<(String, Export)> {
    let (root, mut exports) = (program.root(), Vec::new());
    for object in program[root].objects.clone() {
        let name = program.text(program[object].name).to_owned();
        let is_member = program.member(root, &name) == Some(object);
        let is_exported = is_member && program.member_name(&name, root).package.is_none();
        if !is_exported || !program.type_params(object).is_empty() {
            continue;
        }
        match program[object].kind {
            ObjectKind::Func(func) => {
                exports.push((name, Export::Function(program.object_type(object), func)));
            }
            ObjectKind::Type => exports.extend(methods(program, object, &name)),
            _ => {}
        }
    }
    exports
}

fn methods(program: &mut Program, object: ObjectId, owner: &str) -> Vec<(String, Export)> {
    let ty = program.object_type(object);
    if program.interface(ty).is_some_and(|it| it.terms.is_some() || it.comparable) {
        return Vec::new();
    }
    let mut methods = BTreeMap::new();
    // A method that a value has too takes the value, which a handle to a pointer also fits.
    for receiver in [program.intern(Type::Pointer(ty)), ty] {
        for method in program.method_set(receiver) {
            let (Type::Func(plain), None) = (program.shape(method.ty), method.name.package) else {
                continue;
            };
            let params: Arc<[_]> = [&[receiver], &*plain.params].concat().into();
            let ty = program.intern(Type::Func(Signature { params, ..plain }));
            let name = format!("{owner}.{}", program.text(method.name.name));
            methods.insert(name, Export::Method(ty, method));
        }
    }
    methods.into_iter().collect()
}
