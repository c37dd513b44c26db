//! Frames and their bitmaps, drawn as a stack splits, is copied, and shrinks. It is all safe Rust.

mod report;

use std::error::Error;

use gort::stacks::Slot::{Pointer, Word};
use gort::stacks::{FrameError, FrameLayout, FrameStack, StackPool, Strategy, Value};
use serde_json::json;

/// How many slots of a frame are drawn.
const SHOWN: usize = 3;

fn draw(title: &str, stack: &FrameStack) {
    let stats = stack.stats();
    report::note(format!(
        "{title}\n({} bytes; segments {}, copies {}, shrinks {})",
        stats.bytes, stats.segments, stats.copies, stats.shrinks
    ));
    let rows = stack.frames().map(|frame| {
        let kinds = frame.layout.slots();
        let more =
            if kinds.len() > SHOWN { format!(" +{}", kinds.len() - SHOWN) } else { String::new() };
        let bitmap: String =
            kinds.iter().take(SHOWN).map(|&kind| if kind == Pointer { '1' } else { '0' }).collect();
        let words: Vec<_> =
            frame.slots.iter().take(SHOWN).map(|(_, bits)| format!("{bits:#x}")).collect();
        json!({
            "block": frame.block,
            "frame": frame.layout.name(),
            "slot 0 at": format!("{:#x}", frame.slots[0].0),
            "bitmap": bitmap + &more,
            "slots": words,
        })
    });
    report::rows(&rows.collect::<Vec<_>>());
}

/// `main` has a number. `helper` has its address twice: as a pointer, and as a plain word.
fn two_frames(strategy: Strategy) -> Result<FrameStack, FrameError> {
    let mut stack = StackPool::new(strategy, 1 << 20).stack()?;
    stack.push(&FrameLayout::new("main", &[Word]))?;
    stack.set(0, Value::Word(42))?;
    let number = stack.address(0)?;
    let bits = stack.frames().next().map_or(0, |main| main.slots[0].0);

    stack.push(&FrameLayout::new("helper", &[Pointer, Word]))?;
    stack.set(0, Value::Address(number))?;
    stack.set(1, Value::Word(bits as u64))?;
    Ok(stack)
}

fn run() -> Result<(), Box<dyn Error>> {
    let large = FrameLayout::new("large", &[Word; 2000]);

    let mut stack = two_frames(Strategy::Segmented)?;
    draw(
        "SEGMENTED. A 1 in a bitmap marks a pointer. Both slots of helper hold the address of main's.",
        &stack,
    );
    stack.push(&large)?;
    draw("A frame that does not fit gets a new block. Nothing moves.", &stack);
    stack.pop()?;
    draw("Popping it frees that block, so a loop around this call would split every time.", &stack);

    let mut stack = two_frames(Strategy::Contiguous)?;
    draw("CONTIGUOUS. The same two frames.", &stack);
    stack.push(&large)?;
    draw(
        "All frames are copied to a larger block. The pointer is adjusted, and the word is not.",
        &stack,
    );
    stack.pop()?;
    stack.shrink();
    draw(
        "A collection leaves the stack large, because it has been deep since the last one.",
        &stack,
    );
    stack.shrink();
    draw("At the next it has stayed shallow, so it is copied again, to a small block.", &stack);
    Ok(())
}

fn main() {
    report::main(run);
}
