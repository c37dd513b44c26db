//! Building the descriptors of keys and maps, as read-only data.

use std::mem::offset_of;

use gort_runtime::abi::{self, MapCursor, MapType, PartKind, Type};

use super::{DataId, Layout, LayoutId, Module, Operand, WORD};

/// What counts when a field of a key is compared. See [`Module::key_type`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyPart {
    /// This many bytes that are equal when their bits are: integers and pointers.
    Bytes(usize),
    /// A float. The two zeros are equal, and NaN equals nothing.
    F32,
    /// Likewise.
    F64,
    /// A pointer to bytes, and their number.
    String,
    /// A type word, which is null for nil, and a data word.
    Interface {
        /// The offset, in what a type word points to, of the address of the dynamic value's key
        /// type. That is null for a type whose values cannot be compared.
        key_at: usize,
    },
    /// Values of one key type in a row.
    Array {
        /// That key type.
        element: DataId,
        /// The bytes from each to the next.
        stride: usize,
        /// Their number.
        len: usize,
    },
}

/// Each is at its offset.
type KeyParts = Vec<(usize, KeyPart)>;

impl Module {
    /// Adds the descriptor of values that are compared by these parts, each at its offset.
    /// `is_direct` says that an interface holds such a value as its data word, not by address.
    pub fn key_type(
        &mut self,
        name: impl Into<String>,
        parts: &[(usize, KeyPart)],
        is_direct: bool,
    ) -> DataId {
        // Bytes in a row are one part, so that a struct of integers gets a map for plain keys.
        let mut merged = parts.to_vec();
        merged.retain(|&(_, part)| part != KeyPart::Bytes(0));
        merged.dedup_by(|(start, part), (offset, before)| match (*part, before) {
            (KeyPart::Bytes(more), KeyPart::Bytes(size)) if *offset + *size == *start => {
                *size += more;
                true
            }
            _ => false,
        });
        let (mut words, mut links) = (vec![is_direct.into(), merged.len()], Vec::new());
        for (offset, part) in merged {
            let (kind, size, len) = match part {
                KeyPart::Bytes(size) => (PartKind::Bytes, size, 0),
                KeyPart::F32 => (PartKind::F32, 0, 0),
                KeyPart::F64 => (PartKind::F64, 0, 0),
                KeyPart::String => (PartKind::String, 0, 0),
                KeyPart::Interface { key_at } => (PartKind::Interface, key_at, 0),
                KeyPart::Array { element, stride, len } => {
                    let at = words.len() * WORD + offset_of!(abi::KeyPart, element);
                    links.push((at, element.into()));
                    (PartKind::Array, stride, len)
                }
            };
            words.extend([kind as usize, offset, size, len, 0]);
        }
        self.descriptor(name.into(), &words, links)
    }

    /// Adds the descriptor of a kind of map, whose keys are compared as `key_type` says.
    ///
    /// ```
    /// # use gort_codegen::{KeyPart, Layout, Module, Type};
    /// let mut module = Module::default();
    /// let text = module.key_type("string", &[(0, KeyPart::String)], false);
    /// let key = module.layout(Layout::words([Type::Ptr, Type::I64]));
    /// let value = module.layout(Type::I64.into());
    /// let counts = module.map_type("map[string]int", text, key, value);
    /// assert_eq!(module[counts].links.len(), 3);
    /// ```
    pub fn map_type(
        &mut self,
        name: impl Into<String>,
        key_type: DataId,
        key: LayoutId,
        value: LayoutId,
    ) -> DataId {
        let links = vec![
            (offset_of!(MapType, key), key_type.into()),
            (offset_of!(MapType, key_layout), key.into()),
            (offset_of!(MapType, value_layout), value.into()),
        ];
        self.descriptor(name.into(), &[0; size_of::<MapType>() / WORD], links)
    }

    /// The parts of a map's key and its two layouts, unless it has an array or an `f32`.
    pub(crate) fn simple_map_type(&self, map_type: DataId) -> Option<(KeyParts, [LayoutId; 2])> {
        let link = |offset| Some(self[map_type].links.iter().find(|link| link.0 == offset)?.1);
        let (Operand::Data(key_type), Operand::Layout(key), Operand::Layout(value)) = (
            link(offset_of!(MapType, key))?,
            link(offset_of!(MapType, key_layout))?,
            link(offset_of!(MapType, value_layout))?,
        ) else {
            return None;
        };
        let word =
            |at: usize| Some(usize::from_ne_bytes(*self[key_type].bytes.get(at..)?.first_chunk()?));
        let part = |index: usize| {
            let field =
                |at| word(size_of::<abi::KeyType>() + index * size_of::<abi::KeyPart>() + at);
            let part = match field(offset_of!(abi::KeyPart, kind))? {
                kind if kind == PartKind::String as usize => KeyPart::String,
                kind if kind == PartKind::Bytes as usize => {
                    KeyPart::Bytes(field(offset_of!(abi::KeyPart, size))?)
                }
                kind if kind == PartKind::F64 as usize => KeyPart::F64,
                kind if kind == PartKind::Interface as usize => {
                    KeyPart::Interface { key_at: field(offset_of!(abi::KeyPart, size))? }
                }
                _ => return None,
            };
            Some((field(offset_of!(abi::KeyPart, offset))?, part))
        };
        let parts = (0..word(offset_of!(abi::KeyType, parts))?).map(part).collect::<Option<_>>()?;
        Some((parts, [key, value]))
    }

    fn descriptor(
        &mut self,
        name: String,
        words: &[usize],
        links: Vec<(usize, Operand)>,
    ) -> DataId {
        let data = self.constant(name, Vec::from_iter(words.iter().flat_map(|w| w.to_ne_bytes())));
        self[data].links = links;
        data
    }
}

impl Layout {
    /// The layout of a loop's place in a map. Its first word is the address of the present value.
    pub fn map_cursor() -> Self {
        let word = |index| if index < MapCursor::POINTERS { Type::Ptr } else { Type::I64 };
        Self::words((0..size_of::<MapCursor>() / WORD).map(word))
    }
}
