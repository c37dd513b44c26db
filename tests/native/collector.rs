use gort::runtime::{Config, Error, Scan};

use crate::{GROW, assert_main, call, failure, load, modes, start, workers};

#[test]
fn an_integer_keeps_a_block_only_under_a_conservative_scan() {
    let program = load(
        "export func main() -> i64, i64 {
           block: ptr = new [20000000 x i8]
           hidden: i64 = bitcast block
           collect
           collect
           bytes: i64 = heap_bytes
           return bytes, hidden
         }",
    );
    for config in modes() {
        let expected = if config.scan == Scan::Conservative { 20 } else { 0 };
        assert_eq!(call(&start(&program, config), "main", &[]).unwrap()[0] / 1_000_000, expected);
    }
}

#[test]
fn a_slot_is_a_root_only_while_it_is_live_or_pointed_to() {
    let program = load(
        "func measure(kept: ptr) -> i64 {
           collect
           bytes: i64 = heap_bytes
           check_nil kept
           megabytes: i64 = shr bytes, 20
           return megabytes
         }

         func fill(place: ptr) {
           block: ptr = new [1048576 x i8]
           store place, 0, block
           return
         }

         export func main() -> i64, i64, i64 {
           slot $outer: ptr
           slot $inner: ptr
           slot $other: i64
           call @fill, $inner
           live: i64 = call @measure, $other
           store $outer, 0, $inner
           pointed_to: i64 = call @measure, $outer
           dead: i64 = call @measure, $other
           return live, pointed_to, dead
         }",
    );
    for config in modes().filter(|mode| mode.scan == Scan::Precise) {
        assert_eq!(call(&start(&program, config), "main", &[]).unwrap(), [1, 1, 0]);
    }
}

#[test]
fn an_integer_in_a_pointer_slot_is_reported_with_function_and_slot() {
    let error = failure(
        "export func main() -> i64 {
           slot $pair: {ptr, ptr}
           store $pair, 8, 7
           collect
           word: i64 = load $pair, 8
           return word
         }",
    );
    assert_eq!(error, "fatal error: slot pair+8 of main holds 0x7, which is not a pointer");
}

const HOARD: &str = "
    global @list: ptr

    export func churn(left: i64) {
      jump again
    again:
      garbage: ptr = new [4 x ptr]
      left = sub left, 1
      branch left, again, done
    done:
      return
    }

    export func hoard() {
      jump again
    again:
      node: ptr = new [8 x ptr]
      rest: ptr = load @list, 0
      store node, 0, rest
      store @list, 0, node
      jump again
    }

    func sleeper() {
      receive null, null
      return
    }

    export func crowd() {
      jump again
    again:
      go @sleeper
      gosched
      jump again
    }

    export func dive() {
      call @dive
      return
    }";

#[test]
fn gogc_and_the_soft_limit_pace_collections() {
    let program = load(HOARD);
    let collections = |config| {
        let instance = start(&program, config);
        call(&instance, "churn", &[4_000_000]).unwrap();
        instance.stats().heap.collections
    };
    let usual = collections(workers(1));
    assert!((6..10).contains(&usual), "{usual}");
    assert_eq!(collections(Config { gc_percent: None, ..workers(1) }), 0);
    assert!(collections(Config { gc_percent: Some(25), ..workers(1) }) > 3 * usual);
    assert!(
        collections(Config { gc_percent: None, soft_limit: Some(4 << 20), ..workers(1) })
            > 3 * usual
    );
}

#[test]
fn the_hard_limit_counts_heap_and_stacks_and_ends_the_instance() {
    let program = load(HOARD);
    for function in ["hoard", "crowd", "dive"] {
        let instance = start(&program, Config { hard_limit: Some(32 << 20), ..workers(2) });
        call(&instance, "churn", &[4_000_000]).unwrap();
        let error = call(&instance, function, &[]).unwrap_err();
        assert!(matches!(error, Error::MemoryLimit { limit: 33554432, .. }), "{function}: {error}");
        assert!(matches!(call(&instance, "churn", &[1]), Err(Error::MemoryLimit { .. })));
    }
}

#[test]
fn arrays_of_bad_lengths_are_errors() {
    let with_len = |len: i64| {
        failure(&format!(
            "export func main() {{\n array: ptr = new_array {{i64}}, {len}\n return\n}}"
        ))
    };
    assert!(with_len(-1).starts_with("panic: length -1 is out of range"));
    assert!(with_len(i64::MAX).starts_with("panic: length"));
    assert!(with_len(1 << 40).starts_with("fatal error: out of memory"));
}

#[test]
fn finalizers_run_once_and_weak_references_clear() {
    let source = "
        func finalize(closure: ptr, object: ptr) {
          done: ptr = load closure, 8
          send done, object
          return
        }

        func make(done: ptr, number: i64) -> ptr {
          object: ptr = new {i64, i64}
          store object, 0, number
          finalizer: ptr = closure @finalize, done
          set_finalizer object, finalizer
          weak: ptr = make_weak object
          collect
          again: ptr = load_weak weak
          same: i8 = eq again, object
          check same, 1, 0, 0
          return weak
        }

        export func main() -> i64, i64, i8 {
          slot $number: i64
          done: ptr = make_channel {i64}, 0
          weak: ptr = call @make, done, 20
          weak = call @make, done, 22
          collect
          receive done, $number
          sum: i64 = load $number, 0
          receive done, $number
          second: i64 = load $number, 0
          sum = add sum, second
          collect
          slot $case: {ptr, i64, ptr}
          store $case, 0, done
          store $case, 8, 0
          store $case, 16, $number
          more: i64 = select_case $case, 1, 20000000
          target: ptr = load_weak weak
          cleared: i8 = eq target, null
          return sum, more, cleared
        }";
    let program = load(source);
    for config in crate::modes_with_stress().filter(|mode| mode.scan == Scan::Precise) {
        assert_eq!(call(&start(&program, config), "main", &[]).unwrap(), [42, -1, 1]);
    }
}

#[test]
fn interior_pointers_globals_and_closures_keep_objects() {
    let source = "
        global @kept: {i64, ptr}

        func read(closure: ptr) -> i64 {
          captured: ptr = load closure, 8
          number: i64 = load captured, 0
          return number
        }

        export func main() -> i64, i64 {
          array: ptr = new_array {i64, ptr}, 10000
          middle: ptr = offset array, 80000
          leaf: ptr = new {i64}
          store leaf, 0, 5
          store array, 159992, leaf
          store @kept, 8, middle
          leaf = new {i64}
          store leaf, 0, 6
          reader: ptr = closure @read, leaf
          call @shake
          middle = load @kept, 8
          leaf = load middle, 79992
          first: i64 = load leaf, 0
          second: i64 = call reader
          return first, second
        }";
    assert_main(&format!("{GROW}\n{source}"), &[5, 6]);
}
