use gort::codegen::Module;
use gort::runtime::Program;

use crate::{call, modes_with_stress, start, workers};

fn optimized(source: &str) -> Program {
    // SAFETY: the tests' programs keep to the rules.
    unsafe { Module::parse(source, &[]).unwrap().load() }.unwrap()
}

/// Runs `body` for n from 100 down to 1. It gives the sum of `x`, and the objects that it allocated.
#[track_caller]
fn sum_and_objects(body: &str) -> (i64, usize) {
    let program = optimized(&format!(
        "global @kept: ptr

         noinline func read(box: ptr) -> i64 {{
           x: i64 = load box, 0
           return x
         }}

         noinline func same(box: ptr) -> ptr {{
           return box
         }}

         noinline func keep_inner(outer: ptr) {{
           inner: ptr = load outer, 8
           store @kept, 0, inner
           return
         }}

         func descend(box: ptr, depth: i64) -> i64 {{
           x: i64 = load box, 0
           branch depth, deeper, done
         deeper:
           box = new {{i64}}
           store box, 0, x
           depth = sub depth, 1
           x = call @descend, box, depth
           jump done
         done:
           return x
         }}

         func make(x: i64) -> ptr {{
           box: ptr = new {{i64, ptr}}
           store box, 0, x
           return box
         }}

         func captured(closure: ptr) -> i64 {{
           box: ptr = load closure, 8
           x: i64 = call @read, box
           return x
         }}

         export func main() -> i64 {{
           n: i64 = move 100
           jump again
         again:
           box: ptr = call @make, n
           {}
           sum: i64 = add sum, x
           n = sub n, 1
           branch n, again, done
         done:
           collect
           return sum
         }}",
        body.replace("; ", "\n")
    ));
    let run = |config| {
        let instance = start(&program, config);
        let sum = call(&instance, "main", &[]).unwrap()[0];
        // The globals are one more.
        (sum, instance.stats().heap.total_objects - 1)
    };
    let first = run(workers(1));
    modes_with_stress().for_each(|config| assert_eq!(run(config).0, first.0));
    first
}

#[test]
fn objects_that_do_not_escape_live_in_the_frame() {
    for body in [
        "x: i64 = load box, 0",
        "x: i64 = call @read, box",
        "box = call @same, box; x: i64 = load box, 0",
        "x: i64 = call @descend, box, 50",
        "f: ptr = closure @captured, box; x: i64 = call f",
        "array: ptr = new_array {ptr}, 8; at: i64 = and n, 56; store array, at, box; box = load array, at; x: i64 = load box, 0",
    ] {
        assert_eq!(sum_and_objects(body), (5050, 0), "{body}");
    }
}

#[test]
fn objects_that_escape_or_outlive_their_turn_stay_in_the_heap() {
    assert_eq!(
        sum_and_objects("box = call @same, box; store @kept, 0, box; x: i64 = move n"),
        (5050, 100)
    );
    assert_eq!(
        sum_and_objects(
            "inner: ptr = call @make, 1; store box, 8, inner; call @keep_inner, box; x: i64 = move n"
        ),
        (5050, 100)
    );
    let previous = "first: i8 = eq last, null; last: ptr = choose first, box, last; x: i64 = load last, 0; last = move box";
    assert_eq!(sum_and_objects(previous), (5149, 100));
}

#[test]
fn a_traceback_names_inlined_calls() {
    let program = optimized(
        "func inner(n: i64) {
           file \"inner.toy\", 10
           check_index n, 2
           return
         }

         func outer(n: i64) {
           file \"outer.toy\", 20
           call @inner, n
           return
         }

         export func main(n: i64) {
           file \"main.toy\", 3
           call @outer, n
           return
         }",
    );
    let error = call(&start(&program, workers(1)), "main", &[5]).unwrap_err().to_string();
    assert!(
        error.ends_with(
            "inner(...)\n\tinner.toy:10\nouter(...)\n\touter.toy:20\nmain(...)\n\tmain.toy:3"
        ),
        "{error}"
    );
}
