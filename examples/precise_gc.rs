//! Precise and conservative stack scanning, on a block that only an integer points to.
//!
//! Try `GOPRECISESTACK=0` and `--json`.

mod report;

use std::error::Error;

use gort::codegen::Module;
use gort::runtime::{Config, Instance, Runtime, Scan, Strategy};
use serde_json::json;

const SOURCE: &str = "
    export func hide_a_block() -> i64, i64 {
      block: ptr = new [20971520 x i8]
      hidden: i64 = bitcast block         ; from here on, no pointer to the block is live
      collect
      collect
      in_use: i64 = heap_bytes
      return in_use, hidden               ; the integer has been live throughout
    }

    export func forge_a_pointer() -> i64 {
      forged: ptr = bitcast 42
      collect
      number: i64 = bitcast forged
      return number
    }

    func need_a_large_frame() {
      slot $large: [4096 x i64]
      store $large, 0, 0
      return
    }

    export func hide_a_local() -> i64, i64 {
      slot $local: i64
      pointer: ptr = move $local
      hidden: i64 = bitcast pointer
      call @need_a_large_frame            ; this copies the stack
      adjusted: i64 = bitcast pointer
      return hidden, adjusted
    }";

fn run() -> Result<(), Box<dyn Error>> {
    let config = Config::from_env()?;
    let mut module = Module::parse(SOURCE, &[])?;
    // The optimiser would see that 42 is a constant, and keep it in no slot.
    module.unoptimized = true;
    // SAFETY: the integers are never used as addresses, and 42 is too small to be taken for one.
    let program = unsafe { module.load() }?;
    let call =
        |function, config| Instance::new(&Runtime::new(config), &program)?.call(function, &[]);

    let mut rows = Vec::new();
    for scan in
        report::both_unless_set("GOPRECISESTACK", config.scan, [Scan::Conservative, Scan::Precise])
    {
        let in_use = i64::try_from(call("hide_a_block", Config { scan, ..config.clone() })?[0])?;
        rows.push(json!({ "scan": format!("{scan:?}").to_lowercase(), "heap_mb": in_use >> 20 }));
    }
    report::note(
        "The address of a 20 MB block is kept only in an integer, and the heap is collected twice.",
    );
    report::rows(&rows);
    report::note(
        "A conservative scan must take any word that looks like a pointer for one, and keeps the block.\n\
         A precise scan reads the frame map, which says that the word is an integer, and frees it.",
    );

    let strict = Config { scan: Scan::Precise, strategy: Strategy::Contiguous, ..config };
    report::note("Precision cuts both ways. An integer in a pointer slot is reported:");
    let error =
        call("forge_a_pointer", strict.clone()).err().ok_or("the forged pointer went unnoticed")?;
    report::note(format!("    {error}"));

    let addresses = call("hide_a_local", strict)?;
    let [hidden, adjusted] = [0, 1].map(|index| addresses[index].to_bits());
    report::note(
        "And when the stack is copied, the address of a local is adjusted only in pointers:",
    );
    report::note(format!(
        "    in a pointer   {adjusted:#x}\n    in an integer  {hidden:#x}  (stale)"
    ));
    Ok(())
}

fn main() {
    report::main(run);
}
