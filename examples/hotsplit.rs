//! The hot split: a loop that calls a function whose frame does not fit in the current block.
//!
//! A segmented stack allocates and frees a segment on every one of those calls. A contiguous stack
//! is copied to a larger block once, and is then large enough. Try `GOCOPYSTACK=0` and `--json`.

mod report;

use std::error::Error;
use std::time::Instant;

use gort::codegen::Module;
use gort::runtime::{Config, Instance, Runtime, Strategy};
use serde_json::json;

const CALLS: i64 = 1_000_000;

/// The program, in gort's IR. `zeroing` goes at the top of the callee, and `attribute` on the caller.
fn source(zeroing: &str, attribute: &str) -> String {
    format!(
        "layout #small = [896 x i64]      ; 7 KiB
         layout #large = [8192 x i64]     ; 64 KiB

         noinline func callee(x: i64) -> i64 {{
           slot $large: #large
           {zeroing}
           at: i64 = and x, 0x78
           store $large, at, x
           x = load $large, at
           return x
         }}

         export {attribute} func caller(calls: i64) -> i64 {{
           slot $small: #small
           clear #small, $small
           jump again
         again:
           x: i64 = call @callee, calls
           sum: i64 = add sum, x
           at: i64 = and x, 0x78
           store $small, at, sum
           calls = sub calls, 1
           branch calls, again, done
         done:
           return sum
         }}"
    )
}

fn run() -> Result<(), Box<dyn Error>> {
    let config = Config::from_env()?;
    let both = [Strategy::Segmented, Strategy::Contiguous];
    let strategies = report::both_unless_set("GOCOPYSTACK", config.strategy, both);
    let cases =
        [("untouched", "", ""), ("zeroed", "clear #large, $large", ""), ("opaque", "", "opaque")];

    let mut rows = Vec::new();
    for (case, zeroing, attribute) in cases {
        // SAFETY: the functions touch only their own slots.
        let program = unsafe { Module::parse(&source(zeroing, attribute), &[])?.load() }?;
        for &strategy in &strategies {
            // A runtime for each, so that no case inherits the stack that the last one grew.
            let runtime = Runtime::new(Config { strategy, ..config.clone() });
            let instance = Instance::new(&runtime, &program)?;
            let start = Instant::now();
            let sum = instance.call("caller", &[CALLS.into()])?;
            let elapsed = start.elapsed();
            assert_eq!(sum, [(CALLS * (CALLS + 1) / 2).into()]);

            let stacks = instance.stats().stacks;
            rows.push(json!({
                "case": case,
                "strategy": format!("{strategy:?}").to_lowercase(),
                "ns_per_call": report::round(elapsed.as_nanos() as f64 / CALLS as f64, 1),
                "segments": stacks.segments,
                "copies": stacks.copies,
            }));
        }
    }

    report::note(
        "A caller with a 7 KiB array calls a function with a 64 KiB frame a million times.",
    );
    report::rows(&rows);
    report::note(
        "untouched  isolates the split. A segmented stack takes a segment for every call and gives it\n\
         \x20          back, where a contiguous one is copied once or twice and then only compares.\n\
         zeroed     clears the frame on each call, as Go code does, and that hides most of the split.\n\
         opaque     withholds the caller's frame map. Its block cannot move, so a contiguous stack\n\
         \x20          splits on every call too, as Go 1.3's did under a frame of C or reflect.",
    );
    report::note(
        "Go's published result, 5.13 s segmented against 1.97 s contiguous, is the zeroed case with a\n\
         slower segment allocator: Go got a segment of this size from its heap, and gort gets it from\n\
         a per-thread cache. So the zeroed rows here are closer together than Go's were.",
    );
    Ok(())
}

fn main() {
    report::main(run);
}
