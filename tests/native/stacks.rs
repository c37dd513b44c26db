use gort::runtime::{Config, Error, Fault, Strategy};

use crate::{GROW, call, load, modes, start, workers};

const DESCEND: &str = "
    func descend(depth: i64, above: ptr) {
      slot $mine: i64
      store $mine, 0, depth
      branch depth, deeper, done
    deeper:
      depth = sub depth, 1
      call @descend, depth, $mine
      mine: i64 = load $mine, 0
      store above, 0, mine
      jump done
    done:
      sum: i64 = load above, 0
      sum = add sum, 3
      store above, 0, sum
      return
    }

    export func deep(depth: i64) -> i64 {
      slot $total: i64
      store $total, 0, 0
      call @descend, depth, $total
      total: i64 = load $total, 0
      return total
    }

    export func deep_then_shallow(depth: i64) -> i64 {
      total: i64 = call @deep, depth
      collect
      call @look
      collect
      call @look
      return total
    }

    export func forever(n: i64) -> i64 {
      n = call @forever, n
      return n
    }";

/// Loads a program whose `@look` records the bytes that the stacks of `instance` hold.
fn watched(source: &str, config: Config, function: &str, argument: i64) -> (Vec<i64>, Vec<isize>) {
    use std::sync::{Arc, Mutex, OnceLock, Weak};
    let seen = Arc::new((OnceLock::<Weak<gort::runtime::Instance>>::new(), Mutex::new(Vec::new())));
    let inner = seen.clone();
    let look = move || {
        inner.1.lock().unwrap().push(inner.0.get().unwrap().upgrade().unwrap().stats().stacks.bytes)
    };
    let instance = Arc::new(start(
        &crate::load_with(source, &[gort::runtime::Extern::new("look", look)]),
        config,
    ));
    seen.0.set(Arc::downgrade(&instance)).unwrap();
    let results = call(&instance, function, &[argument]).unwrap();
    (results, seen.1.lock().unwrap().clone())
}

#[test]
fn ten_million_frames_pass_pointers_down_and_the_stack_is_given_back() {
    for config in modes() {
        let (results, bytes) = watched(DESCEND, config.clone(), "deep_then_shallow", 10_000_000);
        assert_eq!(results, [30_000_004], "{config:?}");
        let was_deep = bytes[0] > 200 << 20;
        assert_eq!(was_deep, config.strategy == Strategy::Contiguous, "{bytes:?}");
        assert!(bytes[1] < 16 << 10, "{bytes:?}");
    }
}

#[test]
fn unbounded_recursion_is_an_error_with_a_traceback() {
    let program = crate::load_with(DESCEND, &[gort::runtime::Extern::new("look", || ())]);
    for config in modes().map(|mode| Config { stack_limit: 4 << 20, ..mode }).chain([workers(1)]) {
        let limit = config.stack_limit;
        let instance = start(&program, config);
        let Err(Error::Panic(panic)) = call(&instance, "forever", &[1]) else {
            panic!("no overflow")
        };
        assert_eq!(panic.fault, Fault::StackOverflow { limit });
        assert_eq!(panic.traceback.frames.len(), 99, "all but the entry's wrapper");
        assert!(panic.traceback.frames.iter().all(|frame| &*frame.function == "forever"));
        assert!(panic.traceback.elided > limit / 64);
        assert_eq!(call(&instance, "deep", &[10]).unwrap(), [34], "the instance is still usable");
    }
}

#[test]
fn a_stack_that_is_deep_between_collections_is_not_shrunk() {
    let source = "
        export func main() {
          left: i64 = move 20
          jump again
        again:
          depth: i64 = call @grow, 2000
          collect
          left = sub left, 1
          branch left, again, done
        done:
          return
        }";
    let instance = start(&load(&format!("{GROW}\n{source}")), workers(1));
    call(&instance, "main", &[]).unwrap();
    let stacks = instance.stats().stacks;
    assert_eq!((stacks.shrinks, stacks.copies), (0, 10));
}

#[test]
fn a_stack_that_is_stopped_at_an_allocation_shrinks_at_its_next_call() {
    let source = "
        func nothing() {
          return
        }

        export func main(left: i64) {
          depth: i64 = call @grow, 20000
          jump again
        again:
          garbage: ptr = new [128 x ptr]
          left = sub left, 1
          branch left, again, done
        done:
          call @nothing
          collect
          call @look
          return
        }";
    let (_, bytes) = watched(&format!("{GROW}\n{source}"), workers(1), "main", 100_000);
    assert!(bytes[0] < 16 << 10, "{bytes:?}");
}

#[test]
fn short_goroutines_that_go_deep_do_not_each_regrow() {
    let source = "
        func dive(group: ptr) {
          depth: i64 = call @grow, 200
          group_add group, -1
          return
        }

        export func main(left: i64) {
          group: ptr = new {i64}
          jump again
        again:
          group_add group, 1
          go @dive, group
          group_wait group
          left = sub left, 1
          branch left, again, done
        done:
          return
        }";
    let instance = start(&load(&format!("{GROW}\n{source}")), workers(1));
    call(&instance, "main", &[1000]).unwrap();
    assert!(instance.stats().stacks.copies < 20, "{:?}", instance.stats());
}

#[test]
fn wide_calls_and_large_frames_survive_growth() {
    let (params, arguments): (Vec<_>, Vec<_>) =
        (0..3000).map(|n| (format!("p{n}: i64"), n.to_string())).unzip();
    let source = format!(
        "func wide({}, last: ptr) -> {} {{
           slot $large: [20000 x i64]
           clear [20000 x i64], $large
           call @shake
           store last, 0, p2999
           return {}
         }}

         export func main() -> i64, i64, i64 {{
           slot $local: i64
           {} = call @wide, {}, $local
           stored: i64 = load $local, 0
           return p3, p2998, stored
         }}
         {GROW}",
        params.join(", "),
        vec!["i64"; 3000].join(", "),
        (0..3000).map(|n| format!("p{n}")).collect::<Vec<_>>().join(", "),
        params.join(", "),
        arguments.join(", "),
    );
    crate::assert_main(&source, &[3, 2998, 2999]);
}
