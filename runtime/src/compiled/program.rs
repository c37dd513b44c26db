//! A loaded program, and the way from a return address to what is known about it.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Write};
use std::sync::{Arc, Once};

use gort_stacks::raw::{BadPointer, FrameMap, FrameMaps, Pc};

use super::abi::{Export, Function, Image, Layout, LayoutId, Site};
use super::services::ChannelObject;
use crate::{Error, Frame};

/// The bytes of code that each entry of the index covers.
const STRETCH: usize = 32;

/// Code, frame maps and layouts. It never changes, and clones and instances share it.
#[derive(Clone)]
pub struct Program(pub(super) Arc<Code>);

pub(super) struct Code {
    pub image: Image,
    /// The first site in or after each stretch of code.
    index: Vec<u32>,
    exports: HashMap<String, usize>,
    any_opaque: bool,
    named_for_perf: Once,
    pub channel: LayoutId,
    pub byte: LayoutId,
}

impl Program {
    /// Takes over the output of a code generator.
    ///
    /// # Safety
    /// The image describes its code truly, the code keeps to the [ABI](super::abi), and calling its
    /// exports, with any arguments and from any number of threads, is sound.
    pub unsafe fn load(image: Image) -> Self {
        let first_site = |start| image.sites.partition_point(|site| (site.offset as usize) < start);
        let index = (0..=image.code.len()).step_by(STRETCH).map(|start| first_site(start) as u32);
        let exports =
            image.exports.iter().enumerate().map(|(at, export)| (export.name.clone(), at));
        Self(Arc::new(Code {
            index: index.collect(),
            exports: exports.collect(),
            any_opaque: image.maps.iter().any(|map| map.opaque),
            named_for_perf: Once::new(),
            channel: image.layouts.intern(ChannelObject::layout()),
            byte: image.layouts.intern(Layout::pointer_free(1)),
            image,
        }))
    }

    /// The way into an exported function.
    pub fn entry(&self, function: &str) -> Result<Entry, Error> {
        self.0.export(function).map(Entry::of)
    }
}

/// An exported function of some [`Program`].
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub(super) code: usize,
    pub(super) params: u32,
    pub(super) results: u32,
}

impl Entry {
    pub(super) fn of(Export { code, params, results, .. }: &Export) -> Self {
        Self { code: *code, params: params.len() as u32, results: results.len() as u32 }
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let exports: Vec<_> = self.0.image.exports.iter().map(|export| &export.name).collect();
        f.debug_struct("Program").field("exports", &exports).finish_non_exhaustive()
    }
}

impl Code {
    #[inline]
    pub fn site(&self, pc: Pc) -> &Site {
        let offset = pc.0 - self.image.code.as_ptr().addr();
        let mut sites = self.image.sites[self.index[offset / STRETCH] as usize..].iter();
        sites.find(|site| site.offset as usize == offset).expect("every call that stops has a site")
    }

    #[inline]
    pub fn function(&self, pc: Pc) -> &Function {
        &self.image.functions[self.site(pc).function as usize]
    }

    #[inline]
    pub fn landing(&self, pc: Pc) -> Option<Pc> {
        Some(Pc(self.image.code.as_ptr().addr() + self.site(pc).landing?.get() as usize))
    }

    /// The calls that a return address stands for, innermost first.
    pub fn frames(&self, pc: Pc) -> impl Iterator<Item = Frame> {
        let (site, function) = (self.site(pc), self.function(pc));
        let call = |number: u16| function.inlined.get(usize::from(number).checked_sub(1)?);
        let outward = move |&(_, number): &(Option<u32>, u16)| {
            call(number).map(|call| (call.line, call.parent))
        };
        std::iter::successors(Some((Some(site.line), site.inlined)), outward).filter_map(
            move |(line, number)| {
                let line = line?;
                let own = (&function.name, &function.file, function.is_wrapper);
                let (name, file, is_wrapper) =
                    call(number).map_or(own, |call| (&call.name, &call.file, call.is_wrapper));
                (!is_wrapper).then(|| Frame { function: name.clone(), file: file.clone(), line })
            },
        )
    }

    /// Adds the functions to this process's map for `perf`, unless they are there.
    pub fn name_for_perf(&self) {
        self.named_for_perf.call_once(|| {
            let path = format!("/tmp/perf-{}.map", std::process::id());
            if let Err(error) = self.write_perf_map(&path) {
                _ = writeln!(io::stderr(), "gort: cannot write {path}: {error}");
            }
        });
    }

    fn write_perf_map(&self, path: &str) -> io::Result<()> {
        let line = |Function { code, name, .. }: &Function| {
            let start = self.image.code.as_ptr().addr() + code.start;
            format!("{start:x} {:x} {}\n", code.len(), name.replace(char::is_control, " "))
        };
        let lines: String = self.image.functions.iter().map(line).collect();
        std::fs::File::options().create(true).append(true).open(path)?.write_all(lines.as_bytes())
    }

    pub fn export(&self, name: &str) -> Result<&Export, Error> {
        let missing = || Error::BadCall(format!("the program exports no function named {name}"));
        Ok(&self.image.exports[*self.exports.get(name).ok_or_else(missing)?])
    }

    pub fn explain(&self, BadPointer { pc, word, value }: BadPointer) -> Error {
        let function = self.function(pc);
        let slot = match function.slots.iter().find(|(words, _)| words.contains(&word)) {
            Some((words, name)) if words.len() > 1 => {
                format!("{name}+{}", 8 * (word - words.start))
            }
            Some((_, name)) => name.clone(),
            None => format!("fp{:+}", 8 * word),
        };
        Error::BadPointer { function: function.name.to_string(), slot, value }
    }
}

impl FrameMaps for Code {
    #[inline]
    fn find(&self, pc: Pc) -> &FrameMap {
        &self.image.maps[self.site(pc).map as usize]
    }

    #[inline]
    fn any_opaque(&self) -> bool {
        self.any_opaque
    }
}
