//! How a front end describes keys and maps. Every field is a word.
//!
//! A descriptor, and all that it leads to, must not change or go while the instance lives.

/// A kind of map.
#[repr(C)]
pub struct MapType {
    /// How its keys are compared.
    pub key: *const KeyType,
    /// The [`LayoutId`](super::abi::LayoutId) of a key.
    pub key_layout: u64,
    /// That of a value.
    pub value_layout: u64,
}

/// How values of a type are compared and hashed: part by part, in order. Bytes that no part covers,
/// such as padding, do not count.
#[repr(C)]
pub struct KeyType {
    /// 1 if an interface holds such a value as its data word, and 0 if that word points to it.
    pub is_direct: usize,
    /// The number of [`KeyPart`]s that follow this word.
    pub parts: usize,
}

/// One field, or several in a row, of a [`KeyType`].
#[repr(C)]
pub struct KeyPart {
    /// What it is.
    pub kind: PartKind,
    /// Where it starts in the value.
    pub offset: usize,
    /// See [`PartKind`].
    pub size: usize,
    /// The length of an array.
    pub len: usize,
    /// The type of an array's elements.
    pub element: *const KeyType,
}

/// What a [`KeyPart`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)]
pub enum PartKind {
    /// `size` bytes that are equal when their bits are: integers and pointers.
    Bytes,
    /// A float. The two zeros are equal, and NaN equals nothing.
    F32,
    /// Likewise.
    F64,
    /// A pointer to bytes, and their number.
    String,
    /// A type word, which is null for nil, and a data word. Equal interfaces have one type word.
    /// `size` bytes after where that points is the address of the dynamic value's [`KeyType`], or
    /// null if such values cannot be compared.
    Interface,
    /// `len` values of `element`, which are `size` bytes apart.
    Array,
}

/// The place of a loop over a map. It may be in a frame or in the heap, and needs no initial value.
///
/// While it has `entries`, and its map's version differs from its own only in bits below
/// [`MOVED`](super::abi::maps::MOVED), code may take a step itself. It clears the lowest bit, `n`, whose
/// entry is in the slot `(n + offset) % 8` of the bucket `n / 8`, unless that slot's tag is now zero.
#[derive(Default)]
#[repr(C)]
pub struct MapCursor {
    /// A pointer: the address of the value whose key `map_next` gave last.
    pub value: usize,
    /// A pointer, which is null once the cursor is closed.
    pub map: usize,
    /// A pointer, by which a collection tells that the map has a cursor in use.
    pub(super) token: usize,
    /// A bit for each entry that is ready to be visited.
    pub entries: u64,
    /// The version that the map had when they were found.
    pub version: u64,
    /// The address of the first bucket's header.
    pub header: usize,
    /// That of its keys.
    pub keys: usize,
    /// That of its values.
    pub values: usize,
    /// The slot that comes first in each body.
    pub offset: usize,
    /// The bytes from one body to the next.
    pub body_size: usize,
    /// The bytes from one key to the next.
    pub key_size: usize,
    /// The bytes from one value to the next.
    pub value_size: usize,
    /// Whether the loop may end when `entries` run out. Code may then close it, by nulling its pointers.
    pub is_last: bool,
    /// Whether its map counts it, so that only `map_end` can close it.
    pub is_counted: bool,
    pub(super) position: gort_maps::raw::Cursor,
}

// Front ends rely on its size, as `Cursor` in Go's `internal/abi` does.
const _: () = assert!(size_of::<MapCursor>() == 18 * size_of::<usize>());

impl MapCursor {
    /// The number of words at its start that are pointers.
    pub const POINTERS: usize = 3;
}

impl KeyType {
    /// # Safety
    /// `this` is a whole descriptor, which outlives the result.
    #[inline(always)]
    pub(super) unsafe fn parts<'a>(this: *const Self) -> &'a [KeyPart] {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts(this.add(1).cast(), (*this).parts) }
    }
}
