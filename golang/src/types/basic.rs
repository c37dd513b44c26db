//! The predeclared types, and those of untyped constants.

use super::TypeId;
use crate::arena::Id;

/// A set of properties of basic types, for [`Basic::is`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Class(u8);

#[allow(missing_docs)]
impl Class {
    const NONE: Class = Class(0);
    pub const BOOLEAN: Class = Class(1);
    pub const SIGNED: Class = Class(2);
    pub const UNSIGNED: Class = Class(4);
    pub const FLOAT: Class = Class(8);
    pub const COMPLEX: Class = Class(16);
    pub const STRING: Class = Class(32);
    pub const UNTYPED: Class = Class(64);
    pub const INTEGER: Class = Class::SIGNED.or(Class::UNSIGNED);
    pub const REAL: Class = Class::INTEGER.or(Class::FLOAT);
    pub const NUMERIC: Class = Class::REAL.or(Class::COMPLEX);
    pub const ORDERED: Class = Class::REAL.or(Class::STRING);
    /// The types that a constant can have.
    pub const CONSTANT: Class = Class::NUMERIC.or(Class::STRING).or(Class::BOOLEAN);

    /// The union of two sets.
    pub const fn or(self, other: Class) -> Class {
        Class(self.0 | other.0)
    }
}

pub(crate) const INVALID_SPELLING: &str = "invalid type";

macro_rules! basic_types {
    ($($variant:ident $id:ident $name:expr, $size:literal $($class:ident)*;)*) => {
        /// A type without parts. `byte` is `Uint8`, and `rune` is `Int32`.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        #[allow(missing_docs)]
        pub enum Basic {
            $($variant,)*
        }

        /// The ids of the basic types are the same in every program.
        #[allow(missing_docs)]
        impl TypeId {
            $(pub const $id: TypeId = Basic::$variant.id();)*
        }

        impl Basic {
            pub(crate) const ALL: &[Basic] = &[$(Basic::$variant,)*];
            const FACTS: &[(&str, u64, Class)] =
                &[$(($name, $size, Class::NONE$(.or(Class::$class))*),)*];
        }
    };
}

basic_types! {
    Invalid INVALID INVALID_SPELLING, 0;
    Bool BOOL "bool", 1 BOOLEAN;
    Int INT "int", 8 SIGNED;
    Int8 INT8 "int8", 1 SIGNED;
    Int16 INT16 "int16", 2 SIGNED;
    Int32 INT32 "int32", 4 SIGNED;
    Int64 INT64 "int64", 8 SIGNED;
    Uint UINT "uint", 8 UNSIGNED;
    Uint8 UINT8 "uint8", 1 UNSIGNED;
    Uint16 UINT16 "uint16", 2 UNSIGNED;
    Uint32 UINT32 "uint32", 4 UNSIGNED;
    Uint64 UINT64 "uint64", 8 UNSIGNED;
    Uintptr UINTPTR "uintptr", 8 UNSIGNED;
    Float32 FLOAT32 "float32", 4 FLOAT;
    Float64 FLOAT64 "float64", 8 FLOAT;
    Complex64 COMPLEX64 "complex64", 8 COMPLEX;
    Complex128 COMPLEX128 "complex128", 16 COMPLEX;
    String STRING "string", 16 STRING;
    UnsafePointer UNSAFE_POINTER "unsafe.Pointer", 8;
    UntypedBool UNTYPED_BOOL "untyped bool", 1 UNTYPED BOOLEAN;
    UntypedInt UNTYPED_INT "untyped int", 8 UNTYPED SIGNED;
    UntypedRune UNTYPED_RUNE "untyped rune", 4 UNTYPED SIGNED;
    UntypedFloat UNTYPED_FLOAT "untyped float", 8 UNTYPED FLOAT;
    UntypedComplex UNTYPED_COMPLEX "untyped complex", 16 UNTYPED COMPLEX;
    UntypedString UNTYPED_STRING "untyped string", 16 UNTYPED STRING;
    UntypedNil UNTYPED_NIL "untyped nil", 8 UNTYPED;
}

impl Basic {
    /// The type's id.
    pub const fn id(self) -> TypeId {
        Id::new(self as usize)
    }

    /// The type's name.
    pub fn name(self) -> &'static str {
        Basic::FACTS[self as usize].0
    }

    /// The size of a value, in bytes.
    pub fn size(self) -> u64 {
        Basic::FACTS[self as usize].1
    }

    /// Whether the type has any of the properties in `class`.
    pub fn is(self, class: Class) -> bool {
        Basic::FACTS[self as usize].2.0 & class.0 != 0
    }
}

impl TypeId {
    /// Whether this is the type of an untyped constant, comparison or `nil`.
    pub fn is_untyped(self) -> bool {
        (TypeId::UNTYPED_BOOL..=TypeId::UNTYPED_NIL).contains(&self)
    }

    /// The type that an untyped value takes when nothing asks for another.
    pub fn or_default(self) -> TypeId {
        match Basic::ALL.get(self.index()) {
            Some(Basic::UntypedBool) => TypeId::BOOL,
            Some(Basic::UntypedInt) => TypeId::INT,
            Some(Basic::UntypedRune) => TypeId::INT32,
            Some(Basic::UntypedFloat) => TypeId::FLOAT64,
            Some(Basic::UntypedComplex) => TypeId::COMPLEX128,
            Some(Basic::UntypedString) => TypeId::STRING,
            _ => self,
        }
    }

    /// The kind that two untyped operands share, if they go together.
    pub(crate) fn wider_untyped(self, other: TypeId) -> Option<TypeId> {
        let numbers = TypeId::UNTYPED_INT..=TypeId::UNTYPED_COMPLEX;
        (self == other || numbers.contains(&self) && numbers.contains(&other))
            .then(|| self.max(other))
    }
}
