//! Compiled functions beside their frame maps, for people who want to see what became of their code.

use std::fmt::Write;

use gort_runtime::abi::{FrameMap, Function, Image};

use super::Printer;
use crate::Module;

pub(crate) fn explain(module: &Module, image: &Image, wanted: impl Fn(&str) -> bool) -> String {
    let (printer, mut text) = (Printer::new(module), String::new());
    for sites in image.sites.chunk_by(|a, b| a.function == b.function) {
        let function = &image.functions[sites[0].function as usize];
        if wanted(&function.name) {
            _ = printer.function(&mut text, function.id as usize);
            _ = writeln!(
                text,
                "; The frame needs {} bytes. Live pointers at each stop:",
                function.need
            );
            for site in &sites[1..] {
                let live = live_names(function, &image.maps[site.map as usize]);
                _ = writeln!(
                    text,
                    ";   +{:<6} line {:<5} {live}",
                    site.offset - sites[0].offset,
                    site.line
                );
            }
        }
    }
    text
}

fn live_names(function: &Function, map: &FrameMap) -> String {
    if map.opaque {
        return "withheld".into();
    }
    let objects = map.live_objects.iter_ones().map(|index| map.objects[index].words.start);
    let pointers =
        (-((map.size / crate::ir::WORD) as isize)..0).filter(|&word| map.pointers.contains(word));
    let name = |word: isize| match function.slots.iter().find(|(words, _)| words.start == word) {
        Some((_, name)) => format!("fp{} ({name})", 8 * word),
        None => format!("fp{}", 8 * word),
    };
    pointers.chain(objects).map(name).collect::<Vec<_>>().join(", ")
}
