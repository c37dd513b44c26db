//! Types. They are interned, so two types are identical exactly when their ids are equal.
//!
//! That works because aliases are resolved away, interfaces are flattened, and a defined type is
//! just its declaration and its type arguments. Mentioning a defined type therefore needs nothing
//! from its declaration: the underlying type is worked out when something first asks for it.

mod basic;
mod layout;
mod lookup;
mod relations;
mod spelling;
mod substitute;
mod type_set;

use std::sync::Arc;

pub(crate) use basic::INVALID_SPELLING;
pub use basic::{Basic, Class};
use foldhash::HashMap;
pub use layout::{Layout, MAX_TYPE_SIZE};
pub use lookup::{Lookup, LookupError, Member, Step};

use crate::arena::{Arena, Id};
use crate::name::Name;
use crate::object::{ObjectId, PackageId, Progress};
use crate::program::Program;
use crate::syntax::{ChanDir, FuncId};

/// Names a [`Type`].
pub type TypeId = Id<Type>;
/// A list of types.
pub type Types = Arc<[TypeId]>;

/// A type. Cloning one is cheap.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs, reason = "each variant shows its syntax, which explains its fields")]
pub enum Type {
    /// `int`, `string`, `unsafe.Pointer` and so on.
    Basic(Basic),
    /// `*T`
    Pointer(TypeId),
    /// `[]T`
    Slice(TypeId),
    /// `[len]elem`
    Array { len: u64, elem: TypeId },
    /// `map[key]value`
    Map { key: TypeId, value: TypeId },
    /// `chan elem`
    Chan { dir: ChanDir, elem: TypeId },
    /// `func(...) ...`
    Func(Signature),
    /// `struct { ... }`
    Struct(Arc<[Field]>),
    /// `interface { ... }`
    Interface(Arc<Interface>),
    /// The results of a call that has none, or several.
    Tuple(Types),
    /// A defined type, with an argument for each of [`NamedDecl::params`].
    Named { decl: Id<NamedDecl>, args: Types },
    /// A type parameter.
    Param(Id<TypeParam>),
    /// A type argument that is being inferred. Checked code has none.
    Unknown(u32),
}

/// The type of a function.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Signature {
    /// The parameters. A final `...T` is a `[]T` here.
    pub params: Types,
    /// The results.
    pub results: Types,
    /// Whether the last parameter is written `...T`.
    pub variadic: bool,
}

/// The name of a field or method. Unexported names of different packages differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct MemberName {
    /// The spelling.
    pub name: Name,
    /// The package, if the name is not exported.
    pub package: Option<PackageId>,
}

/// A field of a struct.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Field {
    /// Its name. That of an embedded field is the type's name, as it was written.
    pub name: MemberName,
    /// Its type.
    pub ty: TypeId,
    /// Whether it is embedded.
    pub embedded: bool,
    /// Its tag, which may be empty.
    pub tag: Arc<[u8]>,
}

/// An interface, with all that it embeds merged in.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Interface {
    /// Names and function types, in the order of [`Program::method_set`].
    pub methods: Vec<(MemberName, TypeId)>,
    /// The types that a constraint is limited to, if it is.
    pub terms: Option<Vec<Term>>,
    /// Whether it embeds `comparable`.
    pub comparable: bool,
}

/// `T` or `~T` in a constraint.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Term {
    /// The type.
    pub ty: TypeId,
    /// Whether all types with that underlying type are meant.
    pub tilde: bool,
}

/// The declaration of a defined type.
#[derive(Debug)]
pub struct NamedDecl {
    /// Its name, package and place.
    pub object: ObjectId,
    /// The type parameters of the generic function that it is local to, and then its own. So a
    /// local type is a different type in each instance of its function.
    pub params: Types,
    /// How many of `params` belong to the enclosing function.
    pub outer_params: usize,
    /// For a local type, its number among those of its package, from 1.
    pub local_number: Option<u32>,
    /// Its methods, in source order.
    pub methods: Vec<ObjectId>,
    pub(crate) underlying: Option<TypeId>,
    pub(crate) containment: Progress,
    /// Which of `params` a value holds directly, or `None` if the type contains itself.
    pub(crate) contained_params: Option<Vec<bool>>,
}

/// A type parameter. The methods of a generic type share the type's parameters.
#[derive(Debug)]
pub struct TypeParam {
    /// Its name.
    pub name: Name,
    pub(crate) owner: ObjectId,
    pub(crate) constraint: Option<TypeId>,
}

/// Answers about one type that are worth keeping.
#[derive(Clone, Copy, Default)]
struct Facts {
    is_generic: bool,
    underlying: Option<TypeId>,
    layout: Option<Option<Layout>>,
    /// Whether it is comparable, and whether strictly so.
    comparable: [Option<bool>; 2],
}

#[derive(Default)]
pub(crate) struct TypeTable {
    pub types: Arena<Type>,
    pub named: Arena<NamedDecl>,
    pub params: Arena<TypeParam>,
    pub methods: HashMap<(Id<NamedDecl>, MemberName), DeclaredMethod>,
    ids: HashMap<Type, TypeId>,
    facts: Vec<Facts>,
    lookups: HashMap<(TypeId, MemberName), Result<Arc<Lookup>, LookupError>>,
}

#[derive(Clone, Copy)]
pub(crate) struct DeclaredMethod {
    pub object: ObjectId,
    pub func: FuncId,
    pub pointer_receiver: bool,
}

impl TypeId {
    /// The empty interface.
    pub const ANY: TypeId = Id::new(Basic::ALL.len());
    /// The results of a call that has none.
    pub const EMPTY_TUPLE: TypeId = Id::new(Basic::ALL.len() + 1);
    /// The predeclared `error`.
    pub const ERROR: TypeId = Id::new(Basic::ALL.len() + 2);
}

impl Program {
    /// The id of a type.
    pub fn intern(&mut self, ty: Type) -> TypeId {
        if let Some(&id) = self.types.ids.get(&ty) {
            return id;
        }
        let mut is_generic = matches!(ty, Type::Param(_) | Type::Unknown(_));
        ty.for_each_part(|part| is_generic |= self.is_generic(part));
        self.types.facts.push(Facts { is_generic, ..Facts::default() });
        let id = self.types.types.push(ty.clone());
        self.types.ids.insert(ty, id);
        id
    }

    /// Whether a type mentions a type parameter.
    pub fn is_generic(&self, ty: TypeId) -> bool {
        self.types.facts[ty.index()].is_generic
    }

    /// The underlying type. Unlike in the specification, that of a type parameter is itself.
    pub fn underlying(&mut self, ty: TypeId) -> TypeId {
        let Type::Named { decl, args } = &self[ty] else { return ty };
        if let Some(known) = self.types.facts[ty.index()].underlying {
            return known;
        }
        let (decl, args) = (*decl, args.clone());
        let (declared, params) = (self.declared_underlying(decl), self[decl].params.clone());
        let underlying = self.substitute(declared, &params, &args);
        self.types.facts[ty.index()].underlying = Some(underlying);
        underlying
    }

    /// The underlying type, ready to be matched.
    pub fn shape(&mut self, ty: TypeId) -> Type {
        let underlying = self.underlying(ty);
        self[underlying].clone()
    }

    /// The underlying type, if that is a basic one.
    pub fn basic(&mut self, ty: TypeId) -> Option<Basic> {
        let underlying = self.underlying(ty);
        Basic::ALL.get(underlying.index()).copied()
    }

    /// The underlying type, if that is an interface.
    pub fn interface(&mut self, ty: TypeId) -> Option<Arc<Interface>> {
        if let Type::Interface(interface) = self.shape(ty) { Some(interface) } else { None }
    }

    /// A field's or method's name, as it is meant when `package` writes it.
    pub fn member_name(&mut self, name: &str, package: PackageId) -> MemberName {
        let name = self.names.intern(name);
        self.qualify(name, package)
    }

    pub(crate) fn qualify(&self, name: Name, package: PackageId) -> MemberName {
        MemberName { name, package: (!self.names.is_exported(name)).then_some(package) }
    }

    pub(crate) fn is_param(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Param(_))
    }

    /// Whether a type is "named" in the sense of the specification.
    pub(crate) fn has_name(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Basic(_) | Type::Named { .. } | Type::Param(_))
    }
}
