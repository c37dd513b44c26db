//! The predeclared names, and the package `unsafe`.

use super::Builtin;
use crate::constant::Constant;
use crate::object::{ObjectId, ObjectKind, PackageId};
use crate::program::Program;
use crate::source::Span;
use crate::types::{Basic, Class, Interface, MemberName, Signature, Type, TypeId};

impl Program {
    pub(super) fn declare_universe(&mut self) {
        // The first types are made in the order that their fixed ids promise.
        for &basic in Basic::ALL {
            let ty = self.intern(Type::Basic(basic));
            if basic.is(Class::CONSTANT) && !ty.is_untyped() {
                self.predeclare(basic.name(), ObjectKind::Type, ty);
            }
        }
        self.intern(Type::Interface(Default::default()));
        self.intern(Type::Tuple([].into()));
        let error = self.predeclare_interface("error", |program| {
            let name = MemberName { name: program.names.intern("Error"), package: None };
            let results = [TypeId::STRING].into();
            let ty = program.intern(Type::Func(Signature {
                params: [].into(),
                results,
                variadic: false,
            }));
            Interface { methods: vec![(name, ty)], ..Interface::default() }
        });
        assert_eq!(error, TypeId::ERROR);
        self.predeclare_interface("comparable", |_| Interface {
            comparable: true,
            ..Interface::default()
        });

        for (name, ty) in [("any", TypeId::ANY), ("byte", TypeId::UINT8), ("rune", TypeId::INT32)] {
            self.predeclare(name, ObjectKind::Alias, ty);
        }
        for value in [false, true] {
            let object =
                self.predeclare(&value.to_string(), ObjectKind::Const, TypeId::UNTYPED_BOOL);
            self.objects[object].value = Some(Constant::Bool(value));
        }
        self.predeclare("nil", ObjectKind::Nil, TypeId::UNTYPED_NIL);
        self.predeclare("iota", ObjectKind::Iota, TypeId::UNTYPED_INT);
        for builtin in Builtin::ALL.iter().filter(|builtin| !builtin.is_unsafe()) {
            self.predeclare(builtin.name(), ObjectKind::Builtin(*builtin), TypeId::INVALID);
        }
    }

    pub(super) fn declare_unsafe(&mut self, package: PackageId) {
        let functions = Builtin::ALL.iter().filter(|builtin| builtin.is_unsafe());
        let functions = functions.map(|&f| (f.name(), ObjectKind::Builtin(f), TypeId::INVALID));
        for (name, kind, ty) in
            functions.chain([("Pointer", ObjectKind::Type, TypeId::UNSAFE_POINTER)])
        {
            let name = self.names.intern(name);
            let object = self.new_object(name, Span::default(), kind, ty);
            self.objects[object].package = Some(package);
            self.packages[package].scope.insert(name, object);
        }
    }

    fn predeclare(&mut self, name: &str, kind: ObjectKind, ty: TypeId) -> ObjectId {
        let name = self.names.intern(name);
        let object = self.new_object(name, Span::default(), kind, ty);
        self.checker.universe.insert(name, object);
        object
    }

    fn predeclare_interface(&mut self, name: &str, make: fn(&mut Self) -> Interface) -> TypeId {
        let object = self.predeclare(name, ObjectKind::Type, TypeId::INVALID);
        let (decl, interface) = (self.new_named(object), make(self));
        self.types.named[decl].underlying = Some(self.intern(Type::Interface(interface.into())));
        self[object].ty
    }
}
