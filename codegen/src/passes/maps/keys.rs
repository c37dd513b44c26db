//! Hashing and comparing keys that are made of a few simple fields.
//!
//! The hash repeats the runtime's, step for step. A key travels as its *parts*: an `i64` for each
//! word, two for a string, and the type word of an interface.

use std::mem::offset_of;

use gort_runtime::abi::maps::{LARGEST_IN_WORDS, SPREAD};
use gort_runtime::abi::{self, KeyType, PartKind};

use super::strings::Text;
use crate::Type::{F64, I8, I16, I32, I64, Ptr};
use crate::ir::WORD;
use crate::{BlockId, Builder, DataId, KeyPart, LayoutId, Module, Op, Operand, Type, Var};

/// A key of more fields is left to the service.
const MAX_FIELDS: usize = 8;

/// The words of a key that is worth spelling out where it is looked for.
const MAX_SMALL: usize = 3;

/// How far back the stores that made a key are looked for.
const MAX_LOOK_BACK: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Field {
    /// Up to eight bytes.
    Word(usize),
    /// An `f64`, which is taken as a word unless it is zero or NaN.
    Float,
    Text,
    /// It is taken as its type word and a string, if what it points to is just bytes or a string. See [`KeyPart::Interface`].
    Interface {
        key_at: usize,
    },
}

/// All that the code of a search depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub key: LayoutId,
    pub value: LayoutId,
    fields: Vec<(usize, Field)>,
}

/// A kind of map whose keys can be hashed here.
pub(super) struct Kind {
    pub map_type: DataId,
    pub form: Form,
}

/// What a field is compared by.
pub(super) enum Digest {
    Word { size: usize, word: Operand },
    Text(Text),
    Interface(Dynamic, Text),
}

impl Kind {
    pub fn of(module: &Module, map_type: DataId) -> Option<Self> {
        let (parts, [key, value]) = module.simple_map_type(map_type)?;
        let mut fields = Vec::new();
        for (offset, part) in parts {
            match part {
                KeyPart::Bytes(size @ ..=LARGEST_IN_WORDS) => {
                    let word = |at| (offset + at, Field::Word(WORD.min(size - at)));
                    fields.extend((0..size).step_by(WORD).map(word));
                }
                KeyPart::F64 => fields.push((offset, Field::Float)),
                KeyPart::String => fields.push((offset, Field::Text)),
                KeyPart::Interface { key_at } => fields.push((offset, Field::Interface { key_at })),
                _ => return None,
            }
        }
        let is_few = (1..=MAX_FIELDS).contains(&fields.len());
        is_few.then_some(Self { map_type, form: Form { key, value, fields } })
    }

    /// If a key is just an interface: goes on if it holds a pointer, and gives the kind for which it
    /// is then two words. Any other goes `elsewhere`.
    pub fn require_pointer(
        &self,
        builder: &mut Builder,
        parts: &[Operand],
        elsewhere: BlockId,
    ) -> Option<Self> {
        let &[(offset, Field::Interface { key_at })] = &self.form.fields[..] else { return None };
        let dynamic = Dynamic::of(builder, parts[0], key_at, elsewhere);
        builder.require(Op::Ne, dynamic.is_direct, 0, elsewhere);
        let fields = vec![(offset, Field::Word(WORD)), (offset + WORD, Field::Word(WORD))];
        Some(Self { map_type: self.map_type, form: Form { fields, ..self.form } })
    }

    /// About how much code a search takes, where that for a few words is 1.
    pub fn cost(&self) -> usize {
        match self.form.fields[..] {
            ref fields if fields.len() <= MAX_SMALL && self.part_types().all(|ty| ty == I64) => 1,
            [(_, Field::Text)] => 5,
            _ => usize::from(u16::MAX),
        }
    }

    /// Whether some keys are refused, by a nil map too.
    pub fn may_be_unhashable(&self) -> bool {
        self.form.fields.iter().any(|(_, field)| matches!(field, Field::Interface { .. }))
    }

    pub fn part_types(&self) -> impl Iterator<Item = Type> {
        self.form.fields.iter().flat_map(|(_, field)| field.part_types()).copied()
    }

    /// The parts of the key at an address.
    pub fn parts_at(&self, builder: &mut Builder, key: Operand) -> Vec<Operand> {
        let (stores, mut parts) = (recent_stores(builder, key), Vec::new());
        for &(offset, field) in &self.form.fields {
            let size = if let Field::Word(size) = field { size } else { WORD };
            for (&ty, offset) in field.part_types().iter().zip((offset..).step_by(WORD)) {
                let part = match ty {
                    Ptr => builder.field(Ptr, key, offset),
                    _ => stored_word(builder, &stores, offset, size)
                        .unwrap_or_else(|| load_word(builder, key, offset, size)),
                };
                parts.push(part.into());
            }
        }
        parts
    }

    /// A key that only the service can hash goes `elsewhere`.
    pub fn hash(
        &self,
        builder: &mut Builder,
        key: Operand,
        parts: &[Operand],
        seed: Var,
        elsewhere: BlockId,
    ) -> (Var, Vec<Digest>) {
        let (mut parts, mut state) = (parts.iter().copied(), seed);
        let mut part = || parts.next().expect("each field has its parts");
        let mix = |builder: &mut Builder, state: Var, word: Operand| {
            let word = builder.value(Op::Xor, (word, state));
            builder.fold(word, SPREAD as i64)
        };
        let digest = |&(offset, field): &(usize, Field)| match field {
            Field::Word(_) | Field::Float => {
                let (word, size) =
                    (part(), if let Field::Word(size) = field { size } else { WORD });
                if field == Field::Float {
                    let number = builder.typed(F64, Op::Bitcast, (word,));
                    let magnitude = builder.value(Op::Abs, (number,));
                    builder.require(Op::Lt, 0.0, magnitude, elsewhere);
                }
                state = mix(builder, state, word);
                Digest::Word { size, word }
            }
            Field::Text => {
                let is_alone = self.form.fields.len() == 1;
                let text;
                (state, text) =
                    Text::mix(builder, [part(), part()], [seed, state], is_alone, elsewhere);
                Digest::Text(text)
            }
            Field::Interface { key_at } => {
                let dynamic = Dynamic::of(builder, part(), key_at, elsewhere);
                builder.require(Op::Eq, dynamic.is_direct, 0, elsewhere);
                let bytes = dynamic.bytes(builder, key, offset).map(Operand::from);
                let type_bits = builder.typed(I64, Op::Bitcast, (dynamic.type_word,));
                state = mix(builder, state, type_bits.into());
                let text;
                (state, text) = Text::mix(builder, bytes, [seed, state], false, elsewhere);
                Digest::Interface(dynamic, text)
            }
        };
        let digests = self.form.fields.iter().map(digest).collect();
        (state, digests)
    }

    /// Goes on if the key at `stored` is the one of `digests`.
    pub fn compare(
        &self,
        builder: &mut Builder,
        digests: &[Digest],
        stored: Var,
        differs: BlockId,
    ) {
        for (&(offset, _), digest) in self.form.fields.iter().zip(digests) {
            match *digest {
                Digest::Word { size, word } => {
                    let other = load_word(builder, stored.into(), offset, size);
                    builder.require(Op::Eq, word, other, differs);
                }
                Digest::Text(ref text) => {
                    let other = [(Ptr, offset), (I64, offset + WORD)];
                    let other = other.map(|(ty, at)| builder.field(ty, stored, at));
                    text.compare(builder, other, differs);
                }
                Digest::Interface(ref dynamic, ref text) => {
                    let other = builder.field(Ptr, stored, offset);
                    builder.require(Op::Eq, dynamic.type_word, other, differs);
                    let other = dynamic.bytes(builder, stored.into(), offset);
                    text.compare(builder, other, differs);
                }
            }
        }
    }
}

impl Field {
    fn part_types(self) -> &'static [Type] {
        match self {
            Self::Word(_) | Self::Float => &[I64],
            Self::Text => &[Ptr, I64],
            Self::Interface { .. } => &[Ptr],
        }
    }
}

/// The dynamic type of an interface, whose key type has one part.
pub(super) struct Dynamic {
    type_word: Operand,
    key_type: Var,
    is_string: Var,
    is_direct: Var,
}

impl Dynamic {
    const PART: usize = size_of::<KeyType>();

    /// One that is not just bytes or a string goes `elsewhere`.
    fn of(builder: &mut Builder, type_word: Operand, key_at: usize, elsewhere: BlockId) -> Self {
        builder.require(Op::Ne, type_word, Operand::NULL, elsewhere);
        let key_type = builder.field(Ptr, type_word, key_at);
        builder.require(Op::Ne, key_type, Operand::NULL, elsewhere);
        let parts = builder.field(I64, key_type, offset_of!(KeyType, parts));
        builder.require(Op::Eq, parts, 1, elsewhere);
        let kind = builder.field(I64, key_type, Self::PART + offset_of!(abi::KeyPart, kind));
        let [is_bytes, is_string] =
            [PartKind::Bytes, PartKind::String].map(|it| builder.value(Op::Eq, (kind, it as i64)));
        builder.require(Op::Ne, is_bytes, is_string, elsewhere);
        let is_direct = builder.field(I64, key_type, offset_of!(KeyType, is_direct));
        Self { type_word, key_type, is_string, is_direct }
    }

    /// The start and the number of the bytes that the interface at `offset` from `base` points to.
    fn bytes(&self, builder: &mut Builder, base: Operand, offset: usize) -> [Var; 2] {
        let [within, len] = [offset_of!(abi::KeyPart, offset), offset_of!(abi::KeyPart, size)]
            .map(|at| builder.field(I64, self.key_type, Self::PART + at));
        let value = builder.field(Ptr, base, offset + WORD);
        let start = builder.value(Op::Offset, (value, within));
        builder.when(self.is_string, |builder| {
            builder.assign(&[len], Op::Load, (start, WORD as i64));
            builder.assign(&[start], Op::Load, (start, 0));
        });
        [start, len]
    }
}

fn load_word(builder: &mut Builder, base: Operand, offset: usize, size: usize) -> Var {
    let pieces = [I64, I32, I16, I8].into_iter().filter(|ty| size & ty.size() != 0);
    let add = |word: Option<(Var, usize)>, ty: Type| {
        let done = word.map_or(0, |(_, done)| done);
        let piece = builder.widened(ty, base, (offset + done) as i64);
        Some((word.map_or(piece, |(word, _)| builder.join(word, piece, done)), done + ty.size()))
    };
    pieces.fold(None, add).expect("a field has a size").0
}

/// The integers that this block has just stored in a slot, by offset. A load that spans several
/// stores would stall.
fn recent_stores(builder: &mut Builder, slot: Operand) -> Vec<(usize, Operand)> {
    let block = builder.block;
    let function = &*builder.function();
    let (mut stores, mut assigned) = (Vec::new(), Vec::new());
    let mut written: Vec<std::ops::Range<usize>> = Vec::new();
    for inst in function[block].insts.iter().rev().take(MAX_LOOK_BACK) {
        match (inst.op, &inst.operands[..]) {
            (Op::Store, &[to @ Operand::Slot(_), Operand::Const(_, offset), value])
                if to == slot =>
            {
                let ty = function.type_of(value);
                let bytes = offset as usize..offset as usize + ty.size();
                let stands = written.iter().all(|w| w.end <= bytes.start || bytes.end <= w.start);
                if stands && ty.is_integer() && !assigned.iter().any(|&var: &Var| var == value) {
                    stores.push((bytes.start, value));
                }
                written.push(bytes);
            }
            (op, _) if op.only_computes() || op == Op::Load => assigned.extend(&inst.results),
            _ => break,
        }
    }
    stores
}

/// A word that `stores` cover exactly.
fn stored_word(
    builder: &mut Builder,
    stores: &[(usize, Operand)],
    offset: usize,
    size: usize,
) -> Option<Var> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    while done < size {
        let &(_, value) = stores.iter().find(|&&(at, _)| at == offset + done)?;
        pieces.push((done, value));
        done += builder.type_of(value).size();
    }
    pieces.into_iter().filter(|_| done == size).fold(None, |word, (at, value)| {
        let piece = builder.typed(I64, Op::ConvertU, (value,));
        Some(word.map_or(piece, |word| builder.join(word, piece, at)))
    })
}
