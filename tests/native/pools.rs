use std::sync::Arc;

use gort::pool::Pool;
use gort::runtime::Program;

use crate::{call, load, modes, modes_with_stress, start, workers};

/// An item is `{busy, bytes, buffer}`. `serve` borrows `count` at once, with buffers of `bytes`,
/// and gives how many buffers it had to make.
fn program() -> Program {
    load(
        "global @pool: ptr
         data @type = \"item\"

         func get(pool: ptr) -> ptr {
           slot $item: {ptr, ptr}
           found: i8 = pool_get pool, $item
           item: ptr = load $item, 8
           branch found, old, make
         old:
           type: ptr = load $item, 0
           is_intact: i8 = eq type, @type
           check is_intact, 0, 0, 0
           return item
         make:
           item = new {i64, i64, ptr}
           return item
         }

         func borrow(pool: ptr, count: i64, bytes: i64) -> i64 {
           branch count, more, done
         more:
           item: ptr = call @get, pool
           was_busy: i64 = atomic_swap item, 1
           is_ours: i8 = eq was_busy, 0
           check is_ours, 1, was_busy, 0
           size: i64 = load item, 8
           fits: i8 = le bytes, size
           branch fits, use, enlarge
         enlarge:
           buffer: ptr = new_array {i8}, bytes
           store buffer, 0, bytes
           store item, 16, buffer
           store item, 8, bytes
           size = move bytes
           made: i64 = move 1
           jump use
         use:
           count = sub count, 1
           others: i64 = call @borrow, pool, count, bytes
           made = add made, others
           buffer = load item, 16
           written: i64 = load buffer, 0
           is_intact: i8 = eq written, size
           check is_intact, 2, written, size
           was_busy = atomic_swap item, 0
           pool_put pool, @type, item
           jump done
         done:
           return made
         }

         export func serve(count: i64, bytes: i64) -> i64 {
           made: i64 = call @borrow, @pool, count, bytes
           return made
         }

         export func nil() -> i8, i8 {
           slot $item: {ptr, ptr}
           store $item, 0, @type
           pool_put @pool, null, null
           found: i8 = pool_get @pool, $item
           type: ptr = load $item, 0
           is_zero: i8 = eq type, null
           return found, is_zero
         }

         export func local() -> i64 {
           slot $pool: ptr
           made: i64 = call @borrow, $pool, 20, 10000
           collect
           made = call @borrow, $pool, 20, 10000
           return made
         }

         func server(shared: ptr, rounds: i64) {
           jump again
         again:
           made: i64 = call @borrow, shared, 10, 64
           garbage: ptr = new [9000 x i64]
           gosched
           rounds = sub rounds, 1
           branch rounds, again, done
         done:
           group: ptr = offset shared, 8
           group_add group, -1
           return
         }

         export func contend(servers: i64, rounds: i64) {
           shared: ptr = new {ptr, i64}
           group: ptr = offset shared, 8
           group_add group, servers
           jump again
         again:
           go @server, shared, rounds
           servers = sub servers, 1
           branch servers, again, done
         done:
           group_wait group
           return
         }",
    )
}

#[test]
fn a_pool_keeps_what_is_in_use_and_forgets_what_is_idle() {
    let program = program();
    for config in modes() {
        let instance = start(&program, config);
        assert_eq!(call(&instance, "nil", &[]).unwrap(), [0, 1]);
        assert_eq!(call(&instance, "serve", &[100, 10_000]).unwrap(), [100]);
        for _ in 0..5 {
            instance.collect().unwrap();
            assert_eq!(call(&instance, "serve", &[100, 10_000]).unwrap(), [0]);
        }
        assert_eq!(call(&instance, "local", &[]).unwrap(), [0]);
        (0..2).for_each(|_| instance.collect().unwrap());
        assert!(instance.stats().heap.live_bytes < 10_000);
        assert_eq!(call(&instance, "serve", &[100, 10_000]).unwrap(), [100]);
    }
}

#[test]
fn an_item_goes_intact_to_one_goroutine_at_a_time() {
    let program = program();
    for config in modes_with_stress() {
        let rounds = if config.gc_stress.is_some() { 20 } else { 400 };
        let instance = start(&program, config);
        call(&instance, "contend", &[8, rounds]).unwrap();
        assert!(instance.stats().heap.collections > 2);
    }
}

#[test]
fn rare_huge_buffers_go_and_those_in_steady_need_stay() {
    let program = program();
    for config in modes() {
        let instance = start(&program, config);
        let cycles = |count, bytes| -> i64 {
            let cycle = |_| {
                instance.collect().unwrap();
                call(&instance, "serve", &[8, bytes]).unwrap()[0]
            };
            (0..count).map(cycle).sum()
        };
        call(&instance, "serve", &[8, 3 << 20]).unwrap();
        assert!(cycles(3, 1024) <= 8);
        assert!(instance.stats().heap.live_bytes < 4 << 20);
        cycles(3, 1024);
        assert!(
            instance.stats().heap.live_bytes < 1 << 20,
            "even one that is within the budget goes"
        );

        cycles(3, 3 << 20);
        assert_eq!(cycles(8, 3 << 20), 0);
        cycles(30, 1024);
        assert!(instance.stats().heap.live_bytes < 1 << 20);
    }
}

#[test]
fn collections_age_rust_s_pools() {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("a destructor's panic");
        }
    }
    static BOMBS: Pool<Bomb> = Pool::new(|| Bomb);

    let instance = start(&program(), workers(2));
    let pool = Arc::new(Pool::new(|| 0));
    instance.age_pool(&BOMBS);
    instance.age_pool(pool.clone());
    BOMBS.put(Bomb);
    pool.put(7);
    for _ in 0..3 {
        instance.collect().unwrap();
        assert_eq!(*pool.get(), 7);
    }
    call(&instance, "contend", &[4, 400]).unwrap();
    assert!(pool.try_take().is_none() && BOMBS.try_take().is_none());
    drop(instance);
    crate::eventually(|| Arc::strong_count(&pool) == 1);
}
