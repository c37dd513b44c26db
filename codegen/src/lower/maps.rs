//! Frame maps, from what was live at each stop and where Cranelift put the slots and the calls.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;

use cranelift_codegen::ir::StackSlot;
use cranelift_codegen::{Final, FinalizedMachExceptionHandler, MachBufferFinalized};
use foldhash::HashMap;
use gort_runtime::abi::{FrameMap, PointerMap, Site, StackObject};

use super::body::Frame;
use crate::ir::WORD;
use crate::liveness::Liveness;
use crate::{Function, Module};

pub(super) struct Described {
    /// The bytes under the frame pointer.
    pub size: usize,
    pub sites: Vec<Site>,
    pub maps: Vec<FrameMap>,
    pub slot_names: Vec<(Range<isize>, String)>,
}

pub(super) fn describe(
    module: &Module,
    function: &Function,
    liveness: &Liveness,
    frame: &Frame,
    buffer: &MachBufferFinalized<Final>,
) -> Described {
    let layout = buffer.frame_layout().expect("Cranelift describes every frame");
    let size = layout.frame_to_fp_offset as usize;
    let first_word =
        |slot: StackSlot| (layout.stackslots[slot].offset as isize - size as isize) / WORD as isize;
    let home_word = |item: usize| Some(first_word(frame.home_slot) + frame.homes[item]? as isize);

    let mut slots = liveness.slots.clone();
    slots.sort_by_key(|slot| first_word(frame.slots[slot.index()]));
    let objects: Arc<[_]> = (slots.iter())
        .map(|&slot| {
            let (first, layout) =
                (first_word(frame.slots[slot.index()]), &module[function[slot].layout]);
            let pointers = PointerMap::new(layout.pointers().map(|word| first + word as isize));
            StackObject { words: first..first + (layout.size() / WORD) as isize, pointers }
        })
        .collect();

    let (mut sites, mut maps, mut known) = (Vec::new(), Vec::new(), HashMap::default());
    let locations = buffer.get_srclocs_sorted();
    for call in buffer.call_sites() {
        let location =
            locations.get(locations.partition_point(|location| location.end < call.ret_addr));
        // Only a leaf service is called with no location.
        let Some(location) = location
            .filter(|location| location.start < call.ret_addr && !location.loc.is_default())
        else {
            continue;
        };
        let (live, (line, inlined)) = frame.stops[location.loc.bits() as usize];
        let map = *known.entry(live).or_insert_with(|| {
            let pointers: Vec<_> = liveness.vars_in(live).filter_map(home_word).collect();
            maps.push(FrameMap {
                size,
                opaque: function.opaque,
                pointers: PointerMap::new(pointers.into_iter()),
                objects: objects.clone(),
                live_objects: slots
                    .iter()
                    .map(|&slot| liveness.item(slot).is_some_and(|item| live[item]))
                    .collect(),
            });
            maps.len() as u32 - 1
        });
        let landing = call.exception_handlers.iter().find_map(|handler| match *handler {
            FinalizedMachExceptionHandler::Default(offset) => NonZeroU32::new(offset),
            _ => None,
        });
        sites.push(Site { offset: call.ret_addr, function: 0, map, landing, line, inlined });
    }

    let mut slot_names: Vec<_> = objects
        .iter()
        .zip(&slots)
        .map(|(object, &slot)| (object.words.clone(), function[slot].name.clone()))
        .collect();
    for (item, &var) in
        liveness.vars.iter().enumerate().filter(|(_, var)| !function[**var].name.is_empty())
    {
        let (Some(word), name) = (home_word(item), &function[var].name) else { continue };
        match slot_names.iter_mut().find(|(words, _)| words.start == word) {
            Some((_, sharers)) => *sharers += &format!(" or {name}"),
            None => slot_names.push((word..word + 1, name.to_string())),
        }
    }
    slot_names.retain(|(_, name)| !name.is_empty());
    Described { size, sites, maps, slot_names }
}
