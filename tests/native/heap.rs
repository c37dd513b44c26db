use std::sync::Arc;

use gort::gc::{Gc, Trace};
use gort::runtime::{Channel, Config, Error, Program, block_on, yield_now};

use crate::{call, eventually, load, modes_with_stress, start, workers};

#[derive(Trace)]
struct Link<'gc> {
    number: i64,
    next: Option<Gc<'gc, Link<'gc>>>,
}

/// `churn` makes garbage, and a list that it sums. `keep` leaves something in a pool.
fn program() -> Program {
    load(
        "global @pool: ptr

         export func keep() {
           item: ptr = new [1000 x i64]
           pool_put @pool, item, null
           return
         }

         export func churn(n: i64) -> i64 {
           jump again
         again:
           garbage: ptr = new [4000 x i64]
           link: ptr = new {ptr, i64}
           store link, 0, list
           store link, 8, n
           list: ptr = move link
           n = sub n, 1
           branch n, again, add
         add:
           n = load list, 8
           sum: i64 = add sum, n
           list = load list, 0
           more: i8 = ne list, null
           branch more, add, done
         done:
           return sum
         }",
    )
}

#[test]
fn rust_goroutines_and_compiled_code_collect_together() {
    let program = program();
    for config in modes_with_stress() {
        let len = if config.gc_stress.is_some() { 100 } else { 2000 };
        let instance = start(&program, config);
        let sums = Channel::new(0);
        for _ in 0..2 {
            let (heap, sums) = (instance.heap(), sums.clone());
            instance.go(async move {
                let mut list =
                    heap.enter(|scope| scope.root(scope.alloc(Link { number: 0, next: None })));
                for number in 1..=len {
                    list = heap.enter(|scope| {
                        scope.alloc_slice([0u64; 4000]);
                        scope.root(scope.alloc(Link { number, next: Some(list.get(scope)) }))
                    });
                    yield_now().await;
                }
                let sum = heap.enter_shared(|scope| {
                    let links = std::iter::successors(Some(list.get(scope)), |link| link.next);
                    links.map(|link| link.number).sum::<i64>()
                });
                sums.send(sum).await.unwrap();
            });
        }
        let sum = len * (len + 1) / 2;
        assert_eq!(call(&instance, "churn", &[len]).unwrap(), [sum]);
        assert_eq!([(); 2].map(|()| block_on(sums.recv())), [Some(sum); 2]);
        assert!(instance.stats().heap.collections > 2);
        eventually(|| instance.collect().is_ok() && instance.stats().heap.live_objects < 5);
    }
}

#[test]
fn rust_s_objects_share_the_hard_limit() {
    let instance = start(&program(), Config { hard_limit: Some(8 << 20), ..workers(2) });
    let heap = instance.heap();
    let text = "x".repeat(5 << 20);
    let kept = heap.enter(|scope| scope.root(scope.alloc_str(&text)));
    assert!(heap.enter(|scope| scope.try_alloc_str(&text).is_err()));
    assert!(instance.stats().heap.heap_bytes >= text.len());
    drop(kept);
    heap.collect();
    assert!(heap.enter(|scope| scope.try_alloc_str(&text).is_ok()));
}

#[test]
fn a_call_from_inside_a_scope_is_refused() {
    let instance = start(&program(), workers(2));
    instance.heap().enter(|_| {
        assert!(matches!(call(&instance, "churn", &[5000]), Err(Error::BadCall(_))));
        assert!(matches!(instance.collect(), Err(Error::BadCall(_))));
    });
    assert_eq!(call(&instance, "churn", &[3]).unwrap(), [6]);
}

#[test]
fn a_handle_outlives_its_instance_and_the_last_one_frees_the_heap() {
    #[derive(Trace)]
    struct Witness(#[trace(skip)] Arc<()>);

    let (instance, witness) = (start(&program(), workers(2)), Arc::new(()));
    call(&instance, "keep", &[]).unwrap();
    let heap = instance.heap();
    let root = heap.enter(|scope| scope.root(scope.alloc(Witness(witness.clone()))));
    drop(instance);
    heap.collect();
    assert!(heap.enter(|scope| Arc::ptr_eq(&root.get(scope).0, &witness)));
    drop(heap);
    eventually(|| Arc::strong_count(&witness) == 1);
}

#[test]
fn an_instance_may_be_dropped_in_a_scope_that_a_collection_waits_for() {
    let instance = start(&program(), workers(2));
    let heap = instance.heap();
    heap.enter(|_| {
        let other = heap.clone();
        std::thread::spawn(move || other.collect());
        std::thread::sleep(std::time::Duration::from_millis(50));
        drop(instance);
    });
    eventually(|| heap.stats().collections == 1);
}

#[test]
fn waiting_for_a_call_inside_a_scope_is_refused() {
    let program = load("export func doze() {\n sleep 1000000000000\n return\n}");
    let instance = start(&program, workers(2));
    let call = instance.start("doze", &[]).unwrap();
    instance.heap().enter(|_| assert!(matches!(call.wait(), Err(Error::BadCall(_)))));
}
