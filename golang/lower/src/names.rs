//! The names of functions, as tracebacks and `runtime.FuncForPC` give them.

use gort_golang::types::{Type, TypeId};
use gort_golang::{Function, PackageId};

use crate::Body;

impl Body<'_, '_> {
    /// Go's name for it, such as `main.(*List[...]).Push`.
    pub fn function_name(&self, source: &Function, receiver: Option<TypeId>) -> String {
        let program = &*self.world.program;
        let own = source.object.map_or("", |object| program.text(program[object].name));
        let generic = if source.type_params.is_empty() { "" } else { "[...]" };
        match receiver {
            Some(receiver) => self.method_name(receiver, own),
            None => format!("{}.{own}{generic}", self.package_prefix(source.package)),
        }
    }

    /// As in Go's symbols, a dot after the last slash is escaped, so that the first one ends the path.
    fn package_prefix(&self, package: PackageId) -> String {
        let path = &self.world.program[package].path;
        let (folders, last) = path.split_at(path.rfind('/').unwrap_or(0));
        format!("{folders}{}", last.replace('.', "%2e"))
    }

    pub fn method_name(&self, receiver: TypeId, own: &str) -> String {
        let program = &*self.world.program;
        let base = if let Type::Pointer(base) = program[receiver] { base } else { receiver };
        let Type::Named { decl, ref args } = program[base] else {
            return format!("{}.{own}", program.type_string(receiver));
        };
        let object = &program[program[decl].object];
        let package =
            object.package.map_or(String::new(), |package| self.package_prefix(package) + ".");
        let name =
            program.text(object.name).to_owned() + if args.is_empty() { "" } else { "[...]" };
        if base == receiver {
            format!("{package}{name}.{own}")
        } else {
            format!("{package}(*{name}).{own}")
        }
    }
}
