//! Type descriptors, as `internal/abi` declares them, and their method tables.
//!
//! A method gets a slot the first time that an interface asks for it, and has that slot in every
//! table. It is compiled for interfaces only if it is also called through one, and only for types
//! that have a descriptor.

use std::sync::Arc;

use gort_codegen::Type::{I8, I64};
use gort_codegen::{Data, DataId, KeyPart, Operand};
use gort_golang::Name;
use gort_golang::syntax::ChanDir;
use gort_golang::types::{Basic, Class, Lookup, MemberName, Type, TypeId};

use crate::Body;
use crate::reflection::Need;
use crate::shapes::{int, truth};

/// An entry of a method table is the address of code, [`NEVER_CALLED`] or zero.
const ENTRY: usize = 8;
const NEVER_CALLED: usize = 1;

pub(crate) struct Selector {
    slot: usize,
    is_called: bool,
}

pub(crate) struct Described {
    ty: TypeId,
    data: DataId,
    is_written: bool,
    /// How many of the program's needs it has been given.
    supplied: usize,
    /// Its methods that have no code yet.
    methods: Vec<Arc<Lookup>>,
}

/// The words of some fields of a struct, by their names.
type Record = Vec<(&'static str, Vec<Operand>)>;

fn write(data: &mut Data, offset: usize, word: Operand) {
    match word {
        Operand::Const(ty, bits) => {
            data.bytes[offset..][..ty.size()].copy_from_slice(&bits.to_le_bytes()[..ty.size()])
        }
        link => data.links.push((offset, link)),
    }
}

/// The values of `reflect.Kind`.
fn kind_number(kind: &Type) -> u64 {
    match *kind {
        Type::Basic(Basic::String) => 24,
        Type::Basic(Basic::UnsafePointer) => 26,
        Type::Basic(basic) => basic as u64,
        Type::Array { .. } => 17,
        Type::Chan { .. } => 18,
        Type::Func(_) => 19,
        Type::Interface(_) => 20,
        Type::Map { .. } => 21,
        Type::Pointer(_) => 22,
        Type::Slice(_) => 23,
        _ => 25,
    }
}

impl Body<'_, '_> {
    /// Data of `size` bytes, with these words at their offsets.
    pub fn read_only(
        &mut self,
        size: usize,
        words: impl IntoIterator<Item = (usize, Operand)>,
    ) -> DataId {
        let data = self.code.module.constant("", vec![0; size]);
        words
            .into_iter()
            .for_each(|(offset, word)| write(&mut self.code.module[data], offset, word));
        data
    }

    fn abi_type(&mut self, name: &str) -> TypeId {
        let object = self.library_member("internal/abi", name);
        self.program().object_type(object)
    }

    /// The offset and the type of a field of one of the structs of `internal/abi`.
    fn abi_field(&mut self, owner: TypeId, name: &str) -> (usize, TypeId) {
        let fields = self.fields(owner);
        let index =
            fields.iter().position(|field| self.world.program.text(field.name.name) == name);
        let index = index.expect("internal/abi declares every field that is written");
        (self.shape(owner).offsets[index], fields[index].ty)
    }

    fn write_record(
        &mut self,
        data: DataId,
        start: usize,
        owner: TypeId,
        record: &[(&str, Vec<Operand>)],
    ) {
        for (name, words) in record {
            let offset = start + self.abi_field(owner, name).0;
            words.iter().enumerate().for_each(|(index, &word)| {
                write(&mut self.code.module[data], offset + 8 * index, word)
            });
        }
    }

    pub fn fill_descriptor(&mut self, data: DataId, record: &[(&str, Vec<Operand>)]) {
        let header = self.abi_type("Type");
        self.write_record(data, 0, header, record);
    }

    /// The parts of a slice of structs.
    pub fn records(&mut self, name: &str, records: &[Record]) -> Vec<Operand> {
        let owner = self.abi_type(name);
        let size = self.shape(owner).size;
        let data = self.read_only(size * records.len(), []);
        records
            .iter()
            .enumerate()
            .for_each(|(index, record)| self.write_record(data, index * size, owner, record));
        vec![data.into(), int(records.len()), int(records.len())]
    }

    fn string(&mut self, text: impl AsRef<[u8]>) -> Vec<Operand> {
        vec![self.text(text.as_ref()).into(), int(text.as_ref().len())]
    }

    pub fn descriptor(&mut self, ty: TypeId) -> DataId {
        if let Some(&known) = self.world.tables.descriptors.get(&ty) {
            return known;
        }
        let (name, size) = (self.program().type_string(ty), self.entry_offset(0));
        let data = self.code.module.constant(format!("type {name}"), vec![0; size]);
        let described = Described { ty, data, is_written: false, supplied: 0, methods: Vec::new() };
        self.world.tables.described.push(described);
        self.world.tables.descriptors.insert(ty, data);
        data
    }

    pub fn selector(&mut self, method: (MemberName, TypeId)) -> usize {
        let selectors = &mut self.world.tables.selectors;
        let next = selectors.len();
        selectors.entry(method).or_insert(Selector { slot: next, is_called: false }).slot
    }

    fn entry_offset(&mut self, slot: usize) -> usize {
        let header = self.abi_type("Type");
        self.shape(header).size + slot * ENTRY
    }

    /// Where, in a descriptor, the code of a method is.
    pub fn code_offset(&mut self, method: (MemberName, TypeId)) -> usize {
        let slot = self.selector(method);
        self.world.tables.selectors.insert(method, Selector { slot, is_called: true });
        self.entry_offset(slot)
    }

    /// Writes the descriptors and table entries that are wanted so far, and says whether there were any.
    pub fn complete_descriptors(&mut self) -> bool {
        let (mut index, mut progressed) = (0, false);
        while let Some(described) = self.world.tables.described.get_mut(index) {
            let (ty, data, mut methods) =
                (described.ty, described.data, std::mem::take(&mut described.methods));
            if !std::mem::replace(&mut described.is_written, true) {
                methods =
                    if self.is_interface(ty) { Vec::new() } else { self.program().method_set(ty) };
                self.describe(ty, data, &methods);
                progressed = true;
            }
            let calls_any = self.world.tables.needs.contains(&Need::Methods);
            methods.retain(|method| {
                let selector = self.world.tables.selectors.get(&(method.name, method.ty));
                let Some(&Selector { slot, is_called }) = selector else { return true };
                let is_called = is_called || calls_any && method.name.package.is_none();
                let code = is_called.then(|| self.interface_entry(ty, method).into());
                self.set_entry(data, slot, code.unwrap_or(int(NEVER_CALLED)));
                progressed |= is_called;
                !is_called
            });
            let described = &mut self.world.tables.described[index];
            let needs = &self.world.tables.needs;
            let supplied = std::mem::replace(&mut described.supplied, needs.len());
            described.methods = methods;
            for need in supplied..needs.len() {
                self.supply(self.world.tables.needs[need], ty, data);
                progressed = true;
            }
            index += 1;
        }
        progressed
    }

    fn set_entry(&mut self, data: DataId, slot: usize, code: Operand) {
        let offset = self.entry_offset(slot);
        if self.code.module[data].bytes.len() < offset + ENTRY {
            self.code.module[data].bytes.resize(offset + ENTRY, 0);
            self.fill_descriptor(data, &[("Slots", vec![int(slot + 1)])]);
        }
        write(&mut self.code.module[data], offset, code);
    }

    fn describe(&mut self, ty: TypeId, data: DataId, methods: &[Arc<Lookup>]) {
        let (shape, kind) = (self.shape(ty), self.kind(ty));
        let (spelling, comparable) =
            (self.program().type_string(ty), self.program().is_comparable(ty));
        let program = &*self.world.program;
        let (name, package) = match program[ty] {
            Type::Named { decl, .. } => match program[program[decl].object].package {
                Some(package) => (
                    spelling.split_once('.').map_or("", |(_, name)| name),
                    program[package].path.clone(),
                ),
                None => (&*spelling, String::new()),
            },
            Type::Basic(Basic::UnsafePointer) => ("Pointer", "unsafe".into()),
            Type::Basic(_) => (&*spelling, String::new()),
            _ => ("", String::new()),
        };
        let mut record = vec![
            ("Comparer", vec![if comparable { self.comparer(ty).into() } else { Operand::NULL }]),
            ("Layout", vec![shape.layout.into()]),
            ("Size", vec![int(shape.size)]),
            ("Kind", vec![Operand::Const(I8, kind_number(&kind))]),
            ("Align", vec![Operand::Const(I8, self.code.module[shape.layout].align() as u64)]),
            ("Direct", vec![truth(self.is_direct(ty))]),
            ("Comparable", vec![truth(comparable)]),
            ("String", self.string(&spelling)),
            ("Name", self.string(name)),
            ("PkgPath", self.string(package)),
            (
                "NumMethod",
                vec![int(methods.iter().filter(|method| method.name.package.is_none()).count())],
            ),
        ];
        if let Type::Pointer(elem)
        | Type::Slice(elem)
        | Type::Array { elem, .. }
        | Type::Chan { elem, .. }
        | Type::Map { value: elem, .. } = kind
        {
            record.push(("Elem", vec![self.descriptor(elem).into()]));
        }
        record.extend(self.particulars(ty, kind));
        self.fill_descriptor(data, &record);
    }

    /// The fields of a descriptor that only one kind of type has.
    fn particulars(&mut self, ty: TypeId, kind: Type) -> Record {
        match kind {
            Type::Array { len, .. } => vec![("Len", vec![Operand::Const(I64, len)])],
            Type::Chan { dir, .. } => {
                let bits =
                    u64::from(dir != ChanDir::Send) | u64::from(dir != ChanDir::Receive) << 1;
                vec![("Dir", vec![Operand::Const(I8, bits)])]
            }
            Type::Map { key, .. } => vec![
                ("Key", vec![self.descriptor(key).into()]),
                ("MapType", vec![self.map_type(ty).into()]),
            ],
            Type::Func(signature) => {
                let [params, results] = [signature.params, signature.results].map(|types| {
                    let words: Vec<_> = types
                        .iter()
                        .enumerate()
                        .map(|(index, &ty)| (8 * index, self.descriptor(ty).into()))
                        .collect();
                    vec![
                        self.read_only(8 * types.len(), words).into(),
                        int(types.len()),
                        int(types.len()),
                    ]
                });
                vec![
                    ("In", params),
                    ("Out", results),
                    ("Variadic", vec![truth(signature.variadic)]),
                ]
            }
            Type::Struct(fields) => {
                let offsets = self.shape(ty).offsets.clone();
                let describe = |(field, offset): (&gort_golang::types::Field, usize)| {
                    let mut record = self.member_record(field.name);
                    record.extend([
                        ("Tag", self.string(&field.tag)),
                        ("Type", vec![self.descriptor(field.ty).into()]),
                        ("Offset", vec![int(offset)]),
                        ("Embedded", vec![truth(field.embedded)]),
                    ]);
                    record
                };
                let fields: Vec<_> = fields.iter().zip(offsets).map(describe).collect();
                vec![("Fields", self.records("Field", &fields))]
            }
            Type::Interface(interface) => {
                vec![("Methods", self.interface_methods(&interface.methods, false))]
            }
            _ => Vec::new(),
        }
    }

    pub fn member_record(&mut self, member: MemberName) -> Record {
        let program = &*self.world.program;
        let package = member.package.map_or("", |package| &program[package].path).to_owned();
        let name = program.text(member.name).to_owned();
        vec![("Name", self.string(name)), ("PkgPath", self.string(package))]
    }

    pub fn interface_methods(
        &mut self,
        methods: &[(MemberName, TypeId)],
        with_types: bool,
    ) -> Vec<Operand> {
        let describe = |&(name, ty): &(MemberName, TypeId)| {
            let mut record = self.member_record(name);
            record.push(("Slot", vec![int(self.selector((name, ty)))]));
            record.extend(with_types.then(|| ("Type", vec![self.descriptor(ty).into()])));
            record
        };
        let records: Vec<_> = methods.iter().map(describe).collect();
        self.records("Method", &records)
    }

    /// How the runtime compares and hashes values of a comparable type.
    pub fn comparer(&mut self, ty: TypeId) -> DataId {
        let ty = self.program().underlying(ty);
        if let Some(&known) = self.world.tables.comparers.get(&ty) {
            return known;
        }
        let (parts, is_direct) = (self.key_parts(ty), self.is_direct(ty));
        let data = self.code.module.key_type("", &parts, is_direct);
        self.world.tables.comparers.insert(ty, data);
        data
    }

    pub fn key_parts(&mut self, ty: TypeId) -> Vec<(usize, KeyPart)> {
        let shape = self.shape(ty);
        let part = match self.kind(ty) {
            Type::Struct(fields) => {
                let named = fields
                    .iter()
                    .zip(&shape.offsets)
                    .filter(|(field, _)| field.name.name != Name::BLANK);
                let moved = |(field, &start): (&gort_golang::types::Field, &usize)| {
                    self.key_parts(field.ty)
                        .into_iter()
                        .map(move |(offset, part)| (start + offset, part))
                };
                return named.flat_map(moved).collect();
            }
            Type::Array { len, elem } => match (self.shape(elem).size, &self.key_parts(elem)[..]) {
                (stride, &[(_, KeyPart::Bytes(size))]) if size == stride => {
                    KeyPart::Bytes(shape.size)
                }
                // Spelled out, a short one is a key that compiled code can search for by itself.
                (stride, parts) if len.saturating_mul(parts.len().max(1) as u64) <= 4 => {
                    let element = |index| {
                        parts.iter().map(move |&(offset, part)| (index * stride + offset, part))
                    };
                    return (0..len as usize).flat_map(element).collect();
                }
                (stride, _) => {
                    KeyPart::Array { element: self.comparer(elem), stride, len: len as usize }
                }
            },
            Type::Interface(_) => {
                let header = self.abi_type("Type");
                KeyPart::Interface { key_at: self.abi_field(header, "Comparer").0 }
            }
            _ if self.is(ty, Class::STRING) => KeyPart::String,
            _ if self.is(ty, Class::FLOAT.or(Class::COMPLEX)) => {
                let float = |&(offset, scalar): &(i64, gort_codegen::Type)| {
                    (offset as usize, if scalar.size() == 4 { KeyPart::F32 } else { KeyPart::F64 })
                };
                return shape.leaves.iter().flatten().map(float).collect();
            }
            _ => KeyPart::Bytes(shape.size),
        };
        vec![(0, part)]
    }

    pub fn map_type(&mut self, ty: TypeId) -> DataId {
        let ty = self.program().underlying(ty);
        let Type::Map { key, value } = self.kind(ty) else {
            unreachable!("the checker has seen a map")
        };
        let (comparer, key, value) =
            (self.comparer(key), self.shape(key).layout, self.shape(value).layout);
        *self
            .world
            .tables
            .map_types
            .entry(ty)
            .or_insert_with(|| self.code.module.map_type("", comparer, key, value))
    }
}
