use gort::runtime::{Channel, block_on};

use crate::{GROW, assert_main, call, failure, load, modes, start, workers};

#[test]
fn values_with_pointers_cross_while_stacks_move_and_the_heap_is_collected() {
    for (capacity, layout) in
        [(0, "{ptr}"), (3, "{ptr}"), (0, "{ptr, [9 x i64]}"), (50, "{ptr, [9 x i64]}")]
    {
        let source = format!(
            "func produce(channel: ptr, n: i64) {{
               slot $value: {layout}
               clear {layout}, $value
               jump again
             again:
               box: ptr = new {{i64}}
               store box, 0, n
               store $value, 0, box
               send channel, $value
               n = sub n, 1
               branch n, again, done
             done:
               close channel
               return
             }}

             export func main() -> i64, i8 {{
               slot $value: {layout}
               channel: ptr = make_channel {layout}, {capacity}
               go @produce, channel, 20
               jump again
             again:
               call @shake
               open: i8 = receive channel, $value
               box: ptr = load $value, 0
               branch open, add, done
             add:
               n: i64 = load box, 0
               hash: i64 = mul hash, 3
               hash = add hash, n
               jump again
             done:
               is_zero: i8 = eq box, null
               return hash, is_zero
             }}
             {GROW}"
        );
        assert_main(&source, &[(1..=20).rev().fold(0, |hash, n| hash * 3 + n), 1]);
    }
}

#[test]
fn a_blocked_receiver_s_stack_can_shrink() {
    let source = "
        func answer(channel: ptr) {
          slot $value: i64
          sleep 20000000
          call @shake
          store $value, 0, 42
          send channel, $value
          return
        }

        export func main() -> i64, i64 {
          slot $value: i64
          slot $case: {ptr, i64, ptr}
          channel: ptr = make_channel {i64}, 0
          depth: i64 = call @grow, 1000
          go @answer, channel
          receive channel, $value
          first: i64 = load $value, 0

          depth = call @grow, 1000
          go @answer, channel
          store $value, 0, 0
          store $case, 0, channel
          store $case, 8, 0
          store $case, 16, $value
          select_case $case, 1, -1
          second: i64 = load $value, 0
          return first, second
        }";
    let source = format!("{GROW}\n{source}");
    assert_main(&source, &[42, 42]);
    let instance = start(&load(&source), workers(1));
    call(&instance, "main", &[]).unwrap();
    assert!(instance.stats().stacks.shrinks >= 2);
}

#[test]
fn select_is_fair_and_has_default_timeout_nil_and_closed_cases() {
    let program = load(
        "func fill(cases: ptr, index: i64, channel: ptr, sends: i64, value: ptr) {
           at: i64 = mul index, 24
           case: ptr = offset cases, at
           store case, 0, channel
           store case, 8, sends
           store case, 16, value
           return
         }

         export func main(rounds: i64) -> i64, i64, i64, i64, i64, i64 {
           slot $cases: [4 x {ptr, i64, ptr}]
           slot $counts: [8 x i64]
           slot $value: i64
           clear [8 x i64], $counts
           closed: ptr = make_channel {i64}, 0
           close closed
           roomy: ptr = make_channel {i64}, rounds
           silent: ptr = make_channel {i64}, 0
           call @fill, $cases, 0, null, 0, $value
           call @fill, $cases, 1, silent, 1, $value
           call @fill, $cases, 2, closed, 0, $value
           call @fill, $cases, 3, roomy, 1, $value
           default: i64 = select_case $cases, 2, 0
           before: i64 = now
           timeout: i64 = select_case $cases, 2, 5000000
           waited: i64 = now
           waited = sub waited, before
           jump again
         again:
           chosen: i64 = select_case $cases, 4, -1
           chosen = mul chosen, 8
           count: i64 = load $counts, chosen
           count = add count, 1
           store $counts, chosen, count
           rounds = sub rounds, 1
           branch rounds, again, done
         done:
           received: i64 = load $counts, 32
           sent: i64 = load $counts, 56
           len: i64 = channel_len roomy
           return default, timeout, waited, received, sent, len
         }",
    );
    let results = call(&start(&program, workers(2)), "main", &[20_000]).unwrap();
    let [default, timeout, waited, received, sent, len] = results[..] else { panic!() };
    assert_eq!((default, timeout, received + sent, len), (-1, -1, 20_000, sent));
    assert!(waited >= 5_000_000 && (9000..11_000).contains(&sent), "{results:?}");
}

#[test]
fn misusing_a_channel_panics() {
    let with = |body: &str| {
        let start = "func shut(c: ptr) {\n sleep 1000000\n close c\n return\n}\n\
                     export func main() {\n slot $v: i64\n c: ptr = make_channel {i64}, 0";
        failure(&format!("{start}\n{body}\n return\n}}")).lines().next().unwrap().to_owned()
    };
    assert_eq!(with("close c\n close c"), "panic: close of closed channel");
    assert_eq!(with("close null"), "panic: close of nil channel");
    assert_eq!(with("close c\n send c, $v"), "panic: send on closed channel");
    assert_eq!(with("go @shut, c\n send c, $v"), "panic: send on closed channel");
    assert_eq!(with("c = make_channel {i64}, -1"), "panic: length -1 is out of range");
}

#[test]
fn a_rust_future_and_a_compiled_goroutine_talk_over_one_channel() {
    let program = load(
        "export func double(requests: chan i64, replies: chan i64) -> i64 {
           slot $value: i64
           jump again
         again:
           open: i8 = receive requests, $value
           branch open, reply, done
         reply:
           n: i64 = load $value, 0
           n = add n, n
           store $value, 0, n
           garbage: ptr = new [4000 x i64]
           send replies, $value
           served: i64 = add served, 1
           jump again
         done:
           return served
         }",
    );
    for config in modes() {
        let instance = start(&program, config);
        let [requests, replies, total] = [(); 3].map(|()| Channel::<i64>::new(0));
        let server = instance.start("double", &[(&requests).into(), (&replies).into()]).unwrap();
        let report = total.clone();
        instance.go(async move {
            let mut sum = 0;
            for n in 1..=2000 {
                requests.send(n).await.unwrap();
                sum += replies.recv().await.unwrap();
            }
            requests.close();
            report.send(sum).await.unwrap();
        });
        assert_eq!(server.wait().unwrap(), [2000i64.into()]);
        assert_eq!(block_on(total.recv()), Some(2000 * 2001));
    }
}
