//! Putting a program together: its data, its functions, and the tables that describe them.

mod pages;

use std::sync::Arc;

use foldhash::HashMap;
use gort_runtime::abi::{self, Export, FrameMap, Image, Layouts, PointerMap, Site};
use memmap2::MmapMut;

use self::pages::Pages;
use crate::arch::{PADDING, Prologue, RETURN, fault_arguments, poll_or_return, veneer};
use crate::ir::WORD;
use crate::lower::{Backend, Compiled, Symbols, Target};
use crate::passes::Plan;
use crate::{Error, FunctionId, Layout, Module, Operand, Service, Type};

pub(crate) fn link(module: &Module, plan: &Plan) -> Result<Image, Error> {
    let layouts = Arc::new(Layouts::new());
    let globals: Vec<_> =
        module.globals.iter().map(|global| module[global.layout].clone()).collect();
    let (globals, global_offsets) =
        Layout::record(&globals).expect("the verifier has checked their size");

    let mut data_offsets = vec![0; module.data.len()];
    let mut size = 0;
    for index in plan.reached.data.ones() {
        data_offsets[index] = size;
        size += module.data[index].bytes.len().max(1).next_multiple_of(WORD);
    }
    let mut data = Pages::new(size.max(1), module.for_seeded_runs)?;
    let ids: Vec<_> =
        module.layouts.iter().map(|layout| layouts.intern(layout.for_runtime())).collect();
    let symbols = Symbols {
        data: data_offsets.iter().map(|offset| data.address() + offset).collect(),
        globals: global_offsets,
        bumps: ids.iter().map(|&id| layouts.bump(id)).collect(),
        layouts: ids,
    };

    let mut text = Text::default();
    for (id, compiled) in compile(module, &plan.reached.functions, &symbols)? {
        text.add(module, id, compiled);
    }
    let code = text.finish()?;
    let address = |id| code.as_ptr().expose_provenance() + text.places[&Target::Function(id)];

    for index in plan.reached.data.ones() {
        let (source, bytes) = (&module.data[index], &mut data.bytes()[data_offsets[index]..]);
        bytes[..source.bytes.len()].copy_from_slice(&source.bytes);
        for &(offset, target) in &source.links {
            let word = match target {
                Operand::Function(id) => address(id),
                other => symbols.word(other).expect("the verifier allows only these") as usize,
            };
            bytes[offset..][..WORD].copy_from_slice(&word.to_ne_bytes());
        }
    }

    let exports = plan.entries.iter().map(|entry| Export {
        name: entry.name.clone(),
        params: entry.params.clone(),
        results: entry.results.clone(),
        code: address(entry.thunk),
    });
    Ok(Image {
        exports: exports.collect(),
        code: code.make_exec()?,
        data: data.seal()?,
        library_files: module.library_files.clone(),
        functions: text.functions,
        sites: text.sites,
        maps: text.maps,
        globals: layouts.intern(globals.for_runtime()),
        layouts,
        externs: module.externs.clone(),
        fault_type: module.fault_type.map_or(0, |data| symbols.data[data.index()]),
    })
}

fn compile(
    module: &Module,
    functions: &[FunctionId],
    symbols: &Symbols,
) -> Result<Vec<(FunctionId, Compiled)>, Error> {
    let backend = Backend::new()?;
    let mut compiled = crate::parallel::share(functions.to_vec(), |share| {
        let mut compiler = backend.compiler(module, symbols);
        share.map(|id| (id, compiler.compile(&module[id]))).collect()
    });
    compiled.sort_unstable_by_key(|&(id, _)| id);
    compiled.into_iter().map(|(id, compiled)| Ok((id, compiled?))).collect()
}

/// The code, as it is laid out.
#[derive(Default)]
struct Text {
    code: Vec<u8>,
    places: HashMap<Target, usize>,
    /// Each is a 32-bit distance: where it is, to what, and what to add.
    references: Vec<(usize, Target, i64)>,
    functions: Vec<abi::Function>,
    sites: Vec<Site>,
    maps: Vec<FrameMap>,
}

impl Text {
    fn add(&mut self, module: &Module, id: FunctionId, compiled: Compiled) {
        let function = &module[id];
        let integers = function.param_types().into_iter().filter(|ty| !ty.is_float());
        let pointers: Vec<_> = integers
            .enumerate()
            .filter(|&(_, ty)| ty == Type::Ptr)
            .map(|(place, _)| place)
            .collect();
        let prologue = Prologue::new(&pointers, compiled.need);
        let body = (self.code.len() + prologue.code.len()).next_multiple_of(compiled.alignment);
        let start = body - prologue.code.len();
        self.code.resize(start, PADDING);
        self.code.extend(prologue.code.iter().chain(&compiled.code));
        self.places.insert(Target::Function(id), start + prologue.entry);
        self.references.push((start + prologue.return_address - 4, Target::Morestack, -4));
        self.references.extend(
            compiled.references.iter().map(|&(at, target, addend)| (body + at, target, addend)),
        );

        let (index, first_map) = (self.functions.len() as u32, self.maps.len() as u32);
        let (offset, map) =
            ((start + prologue.return_address) as u32, first_map + compiled.maps.len() as u32);
        self.sites.push(Site {
            offset,
            function: index,
            map,
            landing: None,
            line: function.line,
            inlined: 0,
        });
        self.sites.extend(compiled.sites.iter().map(|site| Site {
            offset: site.offset.saturating_add(body as u32),
            function: index,
            map: first_map + site.map,
            landing: site.landing.map(|landing| landing.saturating_add(body as u32)),
            ..*site
        }));
        self.maps.extend(compiled.maps);
        let arguments = PointerMap::new(-(pointers.len() as isize)..0);
        self.maps.push(FrameMap {
            size: pointers.len() * WORD,
            pointers: arguments,
            ..FrameMap::default()
        });
        self.functions.push(abi::Function {
            id: id.0,
            name: function.name.as_str().into(),
            file: function.file.clone(),
            code: start..self.code.len(),
            need: compiled.need,
            is_wrapper: function.wrapper,
            slots: compiled.slot_names,
            inlined: function.inlined.clone(),
        });
    }

    /// Adds the ways into the runtime, fills in the distances, and copies it all to its mapping.
    fn finish(&mut self) -> Result<MmapMut, Error> {
        let way_in =
            |service: Service| veneer(service.way_out().0, Some(service.helper() as usize));
        for (at, target, addend) in std::mem::take(&mut self.references) {
            let place = *self.places.entry(target).or_insert_with(|| {
                let start = self.code.len().next_multiple_of(32);
                self.code.resize(start, PADDING);
                self.code.extend(match target {
                    Target::Service(service) => way_in(service),
                    Target::Fault(code) => [fault_arguments(code), way_in(Service::Fault)].concat(),
                    Target::Poll => [poll_or_return(), veneer(abi::pause().0, None)].concat(),
                    Target::Room => vec![RETURN],
                    Target::Pause => veneer(abi::pause().0, None),
                    Target::Morestack => veneer(abi::morestack().0, None),
                    Target::Function(_) => unreachable!("every function that is named is compiled"),
                });
                start
            });
            let distance = i32::try_from(place as i64 + addend - at as i64);
            let distance =
                distance.map_err(|_| Error::Backend("a program of more than 2 GiB".into()))?;
            self.code[at..][..4].copy_from_slice(&distance.to_le_bytes());
        }
        let mut memory = MmapMut::map_anon(self.code.len().max(1))?;
        memory[..self.code.len()].copy_from_slice(&self.code);
        Ok(memory)
    }
}
