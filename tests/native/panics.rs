use gort::runtime::{Config, Error, Fault};

use crate::{GROW, assert_main, call, failure, load, modes, start, workers};

/// `note` appends a digit to the log. `rescue` recovers, and notes the number in the value, or 0.
const PRELUDE: &str = "
    global @log: i64

    func note(digit: i64) {
      call @shake
      log: i64 = load @log, 0
      log = mul log, 10
      log = add log, digit
      store @log, 0, log
      return
    }

    func throw(number: i64) {
      value: ptr = new {i64}
      store value, 0, number
      panic null, value
      unreachable
    }

    func rescue() {
      slot $value: {ptr, ptr}
      call @shake
      recovered: i8 = recover $value
      branch recovered, read, tell
    read:
      data: ptr = load $value, 8
      number: i64 = load data, 0
      jump tell
    tell:
      call @note, number
      return
    }

    func finish(group: ptr) {
      group_add group, -1
      return
    }

    func run(group: ptr) {
      defer @finish, group
      call @subject
      call @note, 9
      return
    }

    export func main() -> i64 {
      group: ptr = new {i64}
      group_add group, 1
      go @run, group
      group_wait group
      log: i64 = load @log, 0
      return log
    }";

/// Runs `subject` in a goroutine. The log ends in 9 if that returned.
#[track_caller]
fn assert_log(subject: &str, others: &str, log: i64) {
    assert_main(
        &format!(
            "{GROW}\n{PRELUDE}\n{others}\nfunc subject() {{\n{}\nreturn\n}}",
            subject.replace("; ", "\n")
        ),
        &[log],
    );
}

#[test]
fn deferred_calls_run_last_first_in_and_out_of_loops() {
    let subject = "defer @note, 1; n: i64 = move 4; jump again; again:; defer @note, n; n = sub n, 1; \
                   more: i8 = ne n, 1; branch more, again, after; after:; defer @note, 5; call @note, 6";
    assert_log(subject, "", 6_523_419);
}

#[test]
fn a_later_panic_replaces_an_earlier_one() {
    assert_log(
        "defer @rescue; defer @rescue; defer @throw, 3; defer @throw, 2; call @throw, 1",
        "",
        309,
    );
}

#[test]
fn a_panic_inside_a_deferred_call_leaves_the_outer_one_in_flight() {
    let nested = "func nested() {\n defer @rescue\n call @throw, 2\n return\n}";
    assert_log("defer @rescue; defer @nested; call @throw, 1", nested, 219);
}

#[test]
fn only_the_deferred_function_itself_or_one_behind_a_wrapper_can_recover() {
    let others = "func indirect() {\n call @rescue\n return\n}\nwrapper func forward() {\n call @rescue\n return\n}";
    assert_log("call @note, 1; defer @forward; defer @indirect; call @throw, 4", others, 1049);
}

#[test]
fn goexit_runs_deferred_calls_and_cannot_be_recovered() {
    assert_log(
        "defer @note, 1; defer @rescue; defer @throw, 7; defer @rescue; call @note, 5; goexit",
        "",
        5071,
    );
}

#[test]
fn faults_of_the_runtime_are_recovered_with_their_codes() {
    assert_log("defer @rescue; check_nil null", "", 19);
    assert_log("defer @rescue; check_index 3, 3", "", 29);
    assert_log("defer @rescue; zero: i64 = load @log, 0; zero = div 1, zero", "", 39);
    assert_log("defer @rescue; nothing: ptr = move null; defer nothing", "", 19);
}

#[test]
fn a_deferred_call_changes_the_results_of_a_recovered_function() {
    let source = "
        func fix(result: ptr) {
          slot $value: {ptr, ptr}
          call @shake
          recover $value
          store result, 0, 42
          return
        }

        export func main() -> i64 {
          slot $result: i64
          recovered leave
          store $result, 0, 1
          defer @fix, $result
          depth: i64 = call @grow, 50
          check_nil null
          run_defers
          jump leave
        leave:
          result: i64 = load $result, 0
          return result
        }";
    assert_main(&format!("{GROW}\n{source}"), &[42]);
}

#[test]
fn a_defer_outside_a_loop_allocates_nothing() {
    let program = load(
        "func bump(place: ptr, by: i64) {
           atomic: i64 = atomic_add place, by
           return
         }

         func once(place: ptr, n: i64) {
           defer @bump, place, 1
           odd: i64 = and n, 1
           branch odd, extra, done
         extra:
           defer @bump, place, 10
           jump done
         done:
           return
         }

         export func main(n: i64) -> i64, i64 {
           slot $total: i64
           store $total, 0, 0
           before: i64 = heap_bytes
           jump again
         again:
           call @once, $total, n
           n = sub n, 1
           branch n, again, done
         done:
           after: i64 = heap_bytes
           after = sub after, before
           total: i64 = load $total, 0
           return total, after
         }",
    );
    assert_eq!(call(&start(&program, workers(1)), "main", &[1000]).unwrap(), [6000, 0]);
}

#[test]
fn a_stack_overflow_is_recovered_where_it_happens_again_and_again() {
    let source = "
        global @calls: i64

        func calm() {
          slot $value: {ptr, ptr}
          recovered: i8 = recover $value
          branch recovered, work, done
        work:
          depth: i64 = call @grow, 100
          old: i64 = atomic_add @calls, 1
          jump done
        done:
          return
        }

        func dive() {
          defer @calm
          call @dive
          return
        }

        export func main() -> i64 {
          call @dive
          call @dive
          call @dive
          calls: i64 = load @calls, 0
          return calls
        }";
    let program = load(&format!("{GROW}\n{source}"));
    for mode in modes() {
        let instance = start(&program, Config { stack_limit: 1 << 20, ..mode });
        assert_eq!(call(&instance, "main", &[]).unwrap(), [3]);
    }
}

#[test]
fn a_traceback_gives_function_file_and_line_of_frames_that_have_been_unwound() {
    let error = failure(
        "data @first = \"first\"

         func inner(n: i64) {
           file \"inner.toy\", 10
           line 12
           check_index n, 2
           return
         }

         func outer() {
           file \"outer.toy\", 20
           defer @inner, 5
           line 25
           fail @first, 5
           unreachable
         }

         export func main() {
           file \"main.toy\", 1
           defer @inner, 0
           line 3
           call @outer
           return
         }",
    );
    let expected = "panic: first\n\tpanic: index 5 is out of range for length 2\n\ngoroutine 1 [running]:\n\
                    inner(...)\n\tinner.toy:12\nouter(...)\n\touter.toy:25\nmain(...)\n\tmain.toy:3";
    assert_eq!(error, expected);
}

#[test]
fn a_panic_in_another_goroutine_ends_the_instance() {
    let program = load(
        "func crash() {
           check 0, 17, 1, 2
           return
         }

         export func main() {
           go @crash
           jump again
         again:
           jump again
         }

         export func leave() {
           goexit
           unreachable
         }",
    );
    let instance = start(&program, workers(2));
    assert!(matches!(call(&instance, "leave", &[]), Err(Error::Goexit)));
    for function in ["main", "leave"] {
        let Err(Error::Panic(panic)) = call(&instance, function, &[]) else { panic!("no panic") };
        assert_eq!(panic.fault, Fault::Check { code: 17, operands: [1, 2] });
    }
}
