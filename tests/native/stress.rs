//! Growth, shrinking, collection, channels, locks and panics at once, on several workers.

use std::num::NonZero;

use gort::runtime::Config;

use crate::{GROW, call, load, modes, start};

/// Each of the goroutines dives to a changing depth, with a pointer to a local of every frame and a
/// list that grows by a node in each. At the bottom it trades the list with whoever comes, and may
/// panic. Every frame's deferred call adds to the count through those pointers.
pub const SOURCE: &str = "
    layout #node = {i64, ptr}
    global @group: i64
    global @mutex: i64
    global @total: i64
    global @recoveries: i64

    func add_up(above: ptr, mine: ptr) {
      count: i64 = load mine, 0
      count = add count, 1
      store above, 0, count
      return
    }

    func dive(depth: i64, above: ptr, list: ptr, market: ptr, panics: i64) {
      slot $mine: i64
      slot $traded: ptr
      store $mine, 0, 0
      defer @add_up, above, $mine
      node: ptr = new #node
      store node, 0, 1
      store node, 8, list
      branch depth, deeper, bottom
    deeper:
      depth = sub depth, 1
      call @dive, depth, $mine, node, market, panics
      return
    bottom:
      store $traded, 0, node
      send market, $traded
      gosched
      receive market, $traded
      node = load $traded, 0
      jump walk
    walk:
      value: i64 = load node, 0
      sum: i64 = add sum, value
      node = load node, 8
      more: i8 = ne node, null
      branch more, walk, walked
    walked:
      lock @mutex
      total: i64 = load @total, 0
      total = add total, sum
      store @total, 0, total
      unlock @mutex
      check_index panics, 1
      return
    }

    func calm() {
      slot $value: {ptr, ptr}
      recovered: i8 = recover $value
      count: i64 = convert_u recovered
      count = atomic_add @recoveries, count
      return
    }

    func attempt(depth: i64, frames: ptr, market: ptr, panics: i64) {
      defer @calm
      call @dive, depth, frames, null, market, panics
      return
    }

    func work(seed: i64, rounds: i64, market: ptr) {
      slot $frames: i64
      jump again
    again:
      depth: i64 = mul seed, rounds
      depth = mul depth, depth
      depth = rem depth, 499
      panics: i64 = and rounds, 1
      call @attempt, depth, $frames, market, panics
      frames: i64 = load $frames, 0
      frames = sub frames, 1
      right: i8 = eq frames, depth
      check right, 1, frames, depth
      rest: i64 = rem rounds, 5
      branch rest, next, pause
    pause:
      sleep 1000000
      collect
      jump next
    next:
      rounds = sub rounds, 1
      branch rounds, again, done
    done:
      group_add @group, -1
      return
    }

    export func main(n: i64, rounds: i64) -> i64, i64 {
      market: ptr = make_channel {ptr}, 3
      group_add @group, n
      jump again
    again:
      go @work, n, rounds, market
      n = sub n, 1
      branch n, again, done
    done:
      group_wait @group
      total: i64 = load @total, 0
      recoveries: i64 = load @recoveries, 0
      return total, recoveries
    }";

#[test]
fn everything_at_once_gives_the_right_totals() {
    let (program, goroutines, rounds) = (load(&format!("{GROW}\n{SOURCE}")), 24, 60);
    let depths = (1..=goroutines)
        .flat_map(|seed: i64| (1..=rounds).map(move |round| (seed * round).pow(2) % 499));
    let expected = [depths.map(|depth| depth + 1).sum(), goroutines * rounds / 2];
    for mode in modes() {
        let stressed = Config {
            stack_stress: NonZero::new(101),
            gc_stress: NonZero::new(997),
            ..mode.clone()
        };
        for config in [mode, stressed] {
            let instance = start(&program, config.clone());
            assert_eq!(
                call(&instance, "main", &[goroutines, rounds]).unwrap(),
                expected,
                "{config:?}"
            );
            let stats = instance.stats();
            assert!(stats.heap.collections > 10, "{stats:?}");
            assert!(
                stats.stacks.segments > 1000
                    || stats.stacks.copies > 100 && stats.stacks.shrinks > 10,
                "{stats:?}"
            );
        }
    }
}
