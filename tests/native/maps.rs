use std::collections::{HashMap, HashSet};

use gort::codegen::{DataId, KeyPart, Layout, Module, Type};
use gort::runtime::{Config, Error, Instance, Program};

use crate::{GROW, call, modes, modes_with_stress, start, workers};

/// Loads `source`, after `describe` has made the descriptors that stand for its empty data.
pub fn load_described<const N: usize>(
    source: &str,
    describe: impl FnOnce(&mut Module) -> [(&'static str, DataId); N],
) -> Program {
    let source = format!("layout #cursor = {{ptr, ptr, ptr, [15 x i64]}}\n{source}\n{GROW}");
    let mut module = Module::parse(&source, &[]).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(module.layouts[0], Layout::map_cursor());
    for (name, made) in describe(&mut module) {
        let made = module[made].clone();
        let data = module.data.iter_mut().find(|data| data.name == name).unwrap();
        (data.bytes, data.links) = (made.bytes, made.links);
    }
    // SAFETY: the tests' programs keep to the rules.
    unsafe { module.load() }.unwrap_or_else(|error| panic!("{error}"))
}

pub fn record(fields: &[Type]) -> Layout {
    Layout::record(&Vec::from_iter(fields.iter().map(|&ty| ty.into()))).unwrap().0
}

pub fn map_type(
    module: &mut Module,
    parts: &[(usize, KeyPart)],
    [key, value]: [&[Type]; 2],
) -> DataId {
    let name = module.data.len();
    let key_type = module.key_type(format!("key{name}"), parts, false);
    let [key, value] = [key, value].map(|fields| module.layout(record(fields)));
    module.map_type(format!("map{name}"), key_type, key, value)
}

/// `@ints` maps integers to integers, `@boxes` to pointers, and `@set` to nothing.
fn load(source: &str) -> Program {
    let prelude = "
        data @ints = \"\"
        data @boxes = \"\"
        data @set = \"\"
        global @map: ptr

        func fill(map: ptr, from: i64, to: i64) {
          slot $key: i64
          jump again
        again:
          store $key, 0, from
          value: ptr = map_assign @ints, map, $key
          store value, 0, from
          from = add from, 1
          more: i8 = lt from, to
          branch more, again, done
        done:
          return
        }

        ; Deletes the keys from 100 to `n`.
        func thin(map: ptr, n: i64) {
          slot $key: i64
          jump again
        again:
          store $key, 0, n
          map_delete @ints, map, $key
          n = sub n, 1
          more: i8 = le 100, n
          branch more, again, done
        done:
          return
        }

        export func make(hint: i64, len: i64) {
          map: ptr = make_map @ints, hint
          store @map, 0, map
          call @fill, map, 0, len
          return
        }

        func total(map: ptr) -> i64 {
          slot $cursor: #cursor
          map_range $cursor, map
          jump again
        again:
          key: ptr = map_next $cursor
          more: i8 = ne key, null
          branch more, add, done
        add:
          value: ptr = load $cursor, 0
          n: i64 = load value, 0
          sum: i64 = add sum, n
          jump again
        done:
          return sum
        }

        export func sum() -> i64 {
          map: ptr = load @map, 0
          sum: i64 = call @total, map
          return sum
        }";
    load_described(&format!("{prelude}\n{source}"), |module| {
        [("ints", &[Type::I64][..]), ("boxes", &[Type::Ptr]), ("set", &[])].map(|(name, value)| {
            (name, map_type(module, &[(0, KeyPart::Bytes(8))], [&[Type::I64], value]))
        })
    })
}

fn bytes_held(instance: &Instance) -> usize {
    instance.collect().unwrap();
    let heap = instance.stats().heap;
    heap.live_bytes + heap.map_bytes
}

/// A kind of key: its fields, what counts of them, and code that makes key `n` at `key`.
struct KeyCase(&'static [Type], &'static [(usize, KeyPart)], String);

fn key_cases() -> Vec<KeyCase> {
    use Type::*;
    // Each string is new, and has 8 to 39 bytes.
    let text =
        "text: ptr = new [5 x i64]\n store text, 0, n\n len: i64 = and n, 31\n len = add len, 8
                store key, 0, text\n store key, 8, len";
    let narrow = "narrow: i32 = convert n\n store key, 0, narrow";
    let noise =
        "noise: i64 = now\n store key, 16, noise\n byte: i8 = convert n\n store key, 16, byte
                 float: f64 = convert n\n store key, 24, float";
    let pointer = "at: ptr = load @places, 0\n at = offset at, n\n store key, 0, at";
    const GENERAL: &[(usize, KeyPart)] =
        &[(0, KeyPart::String), (16, KeyPart::Bytes(1)), (24, KeyPart::F64)];
    vec![
        KeyCase(&[I64], &[(0, KeyPart::Bytes(8))], "store key, 0, n".into()),
        KeyCase(&[I32], &[(0, KeyPart::Bytes(4))], narrow.into()),
        KeyCase(&[Ptr], &[(0, KeyPart::Bytes(8))], pointer.into()),
        KeyCase(&[Ptr, I64], &[(0, KeyPart::String)], text.into()),
        KeyCase(
            &[I32, I32, I32],
            &[(0, KeyPart::Bytes(4)), (4, KeyPart::Bytes(8))],
            format!("{narrow}\n store key, 0, 7_i32\n store key, 4, 7_i32\n store key, 8, narrow"),
        ),
        KeyCase(&[Ptr, I64, I8, F64], GENERAL, format!("{text}\n {noise}")),
    ]
}

/// Exports each operation on one map. A value holds a number: in itself, or behind a pointer in its
/// last word. -1 stands for no entry.
fn operations(KeyCase(fields, parts, make_key): &KeyCase, value: &[Type]) -> Program {
    let last = record(value).size() - value.last().unwrap().size();
    let (write, read) = match value.last().unwrap() {
        Type::Ptr => (
            format!("box: ptr = new {{i64}}\n store box, 0, number\n store value, {last}, box"),
            format!(
                "box: ptr = load value, {last}\n found = ne box, null\n branch found, open, done
                 open:\n number = load box, 0"
            ),
        ),
        ty => (
            format!("cut: {ty} = convert number\n store value, {last}, cut"),
            format!("cut: {ty} = load value, {last}\n number = convert cut"),
        ),
    };
    let layout = Vec::from_iter(fields.iter().map(Type::to_string)).join(", ");
    let start = format!("slot $key: {{{layout}}}\n call @key, $key, n\n map: ptr = load @map, 0");
    let source = format!(
        "data @type = \"\"
         global @map: ptr
         global @places: ptr
         global @cursor: #cursor

         func key(key: ptr, n: i64) {{\n {make_key}\n return\n }}

         func read(value: ptr) -> i64 {{
           found: i8 = ne value, null
           branch found, read, none
         none:
           return -1
         read:
           number: i64 = move 0
           {read}
           jump done
         done:
           return number
         }}

         export func make(hint: i64) {{
           places: ptr = new [4096 x i8]
           store @places, 0, places
           map: ptr = make_map @type, hint
           store @map, 0, map
           return
         }}

         export func assign(n: i64, number: i64) -> i64, i64 {{
           {start}
           value: ptr = map_assign @type, map, $key
           old: i64 = call @read, value
           {write}
           entries: i64 = map_len map
           return old, entries
         }}

         export func find(n: i64) -> i64 {{
           {start}
           value: ptr = map_find @type, map, $key
           number: i64 = call @read, value
           return number
         }}

         export func delete(n: i64) -> i8 {{
           {start}
           was_there: i8 = map_delete @type, map, $key
           return was_there
         }}

         export func wipe() {{
           map: ptr = load @map, 0
           map_clear map
           return
         }}

         export func replace_by_clone() {{
           map: ptr = load @map, 0
           copy: ptr = map_clone map
           map_clear map
           store @map, 0, copy
           return
         }}

         export func range() {{
           map: ptr = load @map, 0
           map_range @cursor, map
           return
         }}

         export func next() -> i64, i8 {{
           key: ptr = map_next @cursor
           value: ptr = load @cursor, 0
           number: i64 = call @read, value
           more: i8 = ne key, null
           branch more, check, done
         check:
           map: ptr = load @map, 0
           again: ptr = map_find @type, map, key
           more = eq again, value
           jump done
         done:
           return number, more
         }}"
    );
    load_described(&source, |module| [("type", map_type(module, parts, [fields, value]))])
}

/// Random operations, with a cursor open for much of the time.
fn compare_with_std(instance: &Instance, seed: u64, steps: i64) {
    let run = |function, arguments: &[i64]| call(instance, function, arguments).unwrap();
    let mut random = fastrand::Rng::with_seed(seed);
    let keys = [6, 40, steps / 5][seed as usize % 3];
    let mut model = HashMap::new();
    // The numbers that the cursor owes, and those that it has produced.
    let mut range = None::<(HashSet<i64>, HashSet<i64>)>;
    run("make", &[random.i64(-1..keys) * (seed % 2) as i64]);
    for step in 1..steps {
        let (n, filling) = (random.i64(0..keys), step / (steps / 4) % 2 == 0);
        match (random.u16(..1000), &mut range) {
            (0, _) => {
                run("wipe", &[]);
                model.clear();
                range.iter_mut().for_each(|(owed, _)| owed.clear());
            }
            (1..6, None) => _ = run("replace_by_clone", &[]),
            (6..12, _) => instance.collect().unwrap(),
            (12..30, None) | (30, _) => {
                run("range", &[]);
                range = Some((model.values().copied().collect(), HashSet::new()));
            }
            (31..300, Some((owed, produced))) => match run("next", &[])[..] {
                [-1, 0] => assert_eq!(range.take().unwrap().0, HashSet::new()),
                [number, 1] => {
                    assert!(model.values().any(|&held| held == number) && produced.insert(number));
                    owed.remove(&number);
                }
                ref other => panic!("{other:?}"),
            },
            (300..450, _) => assert_eq!(run("find", &[n]), [*model.get(&n).unwrap_or(&-1)]),
            (450.., _) if filling == (random.u8(..8) > 0) => {
                let old = model.get(&n).copied();
                let number = *model.entry(n).or_insert(step);
                assert_eq!(run("assign", &[n, number]), [old.unwrap_or(0), model.len() as i64]);
            }
            (450.., range) => {
                let old = model.remove(&n);
                assert_eq!(run("delete", &[n]), [i64::from(old.is_some())]);
                range.iter_mut().zip(old).for_each(|((owed, _), old)| _ = owed.remove(&old));
            }
            _ => {}
        }
    }
}

#[test]
fn every_shape_of_key_and_value_agrees_with_std() {
    let mut boxed = [Type::I64; 20];
    boxed[19] = Type::Ptr;
    let values = [&[Type::I64][..], &[Type::Ptr], &[Type::I16], &[Type::I8, Type::Ptr], &boxed];
    let mut seed = 0;
    for key in key_cases() {
        for value in values {
            let program = operations(&key, value);
            for config in modes_with_stress() {
                seed += 1;
                println!("seed {seed}: {:?} to {value:?}, {config:?}", key.0);
                let steps = if config.gc_stress.is_some() { 600 } else { 4000 };
                compare_with_std(&start(&program, config), seed, steps);
            }
        }
    }
}

#[test]
fn a_nil_map_reads_as_empty_and_refuses_a_write() {
    let program = load(
        "export func read() -> i8, i8, i64, i64, i8 {
           slot $key: i64
           store $key, 0, 1
           value: ptr = map_find @ints, null, $key
           found: i8 = ne value, null
           deleted: i8 = map_delete @ints, null, $key
           map_clear null
           len: i64 = map_len null
           sum: i64 = call @total, null
           copy: ptr = map_clone null
           is_nil: i8 = eq copy, null
           return found, deleted, len, sum, is_nil
         }

         export func write() {
           call @fill, null, 0, 1
           return
         }",
    );
    for config in modes_with_stress() {
        let instance = start(&program, config);
        let error = call(&instance, "write", &[]).unwrap_err().to_string();
        assert!(error.starts_with("panic: assignment to entry in nil map"), "{error}");
        assert_eq!(call(&instance, "read", &[]).unwrap(), [0, 0, 0, 0, 1]);
    }
}

#[test]
fn a_set_s_values_take_no_room_and_are_safe_to_hold() {
    let program = load(
        "export func main(n: i64) -> i64 {
           slot $key: i64
           set: ptr = make_map @set, 0
           jump again
         again:
           store $key, 0, n
           value: ptr = map_assign @set, set, $key
           collect
           check_nil value
           n = sub n, 1
           branch n, again, done
         done:
           len: i64 = map_len set
           return len
         }",
    );
    for config in modes_with_stress() {
        assert_eq!(call(&start(&program, config), "main", &[100]).unwrap(), [100]);
    }
}

#[test]
fn the_address_of_a_value_keeps_its_map_and_survives_growth() {
    let program = load(
        "func entry(len: i64) -> ptr {
           slot $key: i64
           map: ptr = make_map @boxes, 0
           jump again
         again:
           box: ptr = new {i64}
           store box, 0, len
           store $key, 0, len
           value: ptr = map_assign @boxes, map, $key
           store value, 0, box
           len = sub len, 1
           branch len, again, done
         done:
           return value
         }

         export func orphan(len: i64) -> i64 {
           value: ptr = call @entry, len
           call @shake
           other: ptr = call @entry, 50
           box: ptr = load value, 0
           n: i64 = load box, 0
           bytes: i64 = heap_bytes
           len = mul len, 16
           is_kept: i8 = lt len, bytes
           check is_kept, 0, len, bytes
           check_nil value
           return n
         }

         export func stale(len: i64) -> i64 {
           slot $key: i64
           map: ptr = make_map @ints, 0
           call @fill, map, 0, len
           store $key, 0, 0
           value: ptr = map_find @ints, map, $key
           more: i64 = mul len, 4
           call @fill, map, len, more
           call @shake
           store value, 0, 0
           len = map_len map
           return len
         }",
    );
    for config in modes_with_stress() {
        let lens = if config.gc_stress.is_some() { [3, 300] } else { [3, 200_000] };
        let instance = start(&program, config);
        for len in lens {
            assert_eq!(call(&instance, "orphan", &[len]).unwrap(), [1]);
            assert_eq!(call(&instance, "stale", &[len]).unwrap(), [4 * len]);
        }
        assert!(bytes_held(&instance) < 1 << 16);
    }
}

#[test]
fn a_drained_map_gives_back_its_memory_with_no_further_write() {
    let program = load(
        "export func drain(how: i64, len: i64) {
           slot $cursor: #cursor
           map: ptr = load @map, 0
           switch how, plain, ended, abandoned, panicked, exited, cleared
         plain:
           call @thin, map, len
           return
         ended:
           map_range $cursor, map
           call @thin, map, len
           map_end $cursor
           return
         abandoned:
           map_range $cursor, map
           call @thin, map, len
           return
         panicked:
           map_range $cursor, map
           call @thin, map, len
           panic null, null
           unreachable
         exited:
           map_range $cursor, map
           call @thin, map, len
           goexit
           unreachable
         cleared:
           map_clear map
           call @fill, map, 0, len
           map_clear map
           call @fill, map, 0, 100
           return
         }",
    );
    const LEN: i64 = 150_000;
    for config in modes() {
        let instance = start(&program, config);
        for (how, hint) in (0..6).map(|how| (how, 0)).chain([(0, LEN)]) {
            call(&instance, "make", &[hint, LEN]).unwrap();
            assert!(bytes_held(&instance) > 16 * LEN as usize);
            assert!(instance.stats().heap.map_bytes >= 2 << 20);
            assert_eq!(call(&instance, "drain", &[how, LEN]).is_err(), matches!(how, 3 | 4));
            if how == 5 || hint > 0 {
                // Room that may be wanted again stays until it has been idle for a whole cycle.
                instance.collect().unwrap();
            }
            let held = bytes_held(&instance);
            assert!(held < 40_000, "{held} bytes after way {how}");
            assert_eq!(call(&instance, "sum", &[]).unwrap(), [4950]);
        }
    }
}

#[test]
fn a_collection_leaves_a_table_alone_under_a_cursor_or_a_held_address() {
    let program = load(
        "export func ranging() -> i64 {
           slot $cursor: #cursor
           map: ptr = load @map, 0
           map_range $cursor, map
           call @thin, map, 5000
           jump again
         again:
           collect
           key: ptr = map_next $cursor
           more: i8 = ne key, null
           branch more, add, done
         add:
           n: i64 = load key, 0
           sum: i64 = add sum, n
           ; Without this address, the cursor alone must hold the table still.
           store $cursor, 0, null
           jump again
         done:
           return sum
         }

         export func holding() {
           slot $key: i64
           map: ptr = load @map, 0
           call @thin, map, 5000
           store $key, 0, 0
           value: ptr = map_assign @ints, map, $key
           call @shake
           call @shake
           store value, 0, 1000
           return
         }",
    );
    for config in modes_with_stress() {
        let instance = start(&program, config);
        call(&instance, "make", &[0, 5000]).unwrap();
        assert_eq!(call(&instance, "ranging", &[]).unwrap(), [4950]);
        for hint in [5000, 500_000] {
            call(&instance, "make", &[hint, 5000]).unwrap();
            call(&instance, "holding", &[]).unwrap();
            assert_eq!(call(&instance, "sum", &[]).unwrap(), [5950]);
        }
    }
}

#[test]
fn many_goroutines_range_over_one_map() {
    let program = load(
        "global @grand: i64

         func reader(group: ptr, rounds: i64) {
           map: ptr = load @map, 0
           jump again
         again:
           sum: i64 = call @total, map
           old: i64 = atomic_add @grand, sum
           garbage: ptr = new [4000 x i64]
           rounds = sub rounds, 1
           branch rounds, again, done
         done:
           group_add group, -1
           return
         }

         export func main(readers: i64, rounds: i64) -> i64 {
           group: ptr = new {i64}
           group_add group, readers
           jump again
         again:
           go @reader, group, rounds
           readers = sub readers, 1
           branch readers, again, done
         done:
           group_wait group
           grand: i64 = load @grand, 0
           return grand
         }",
    );
    for config in modes_with_stress() {
        let rounds = if config.gc_stress.is_some() { 10 } else { 200 };
        let instance = start(&program, config);
        call(&instance, "make", &[0, 100]).unwrap();
        assert_eq!(call(&instance, "main", &[16, rounds]).unwrap(), [16 * rounds * 4950]);
    }
}

#[test]
fn concurrent_writes_end_the_instance() {
    // Without the clearing, no entry is ever added while both run.
    for (keys, between_rounds) in [(1000, "map_clear map"), (3, "")] {
        let program = load(&format!(
            "func writer(map: ptr) {{
               jump again
             again:
               call @fill, map, 0, {keys}
               {between_rounds}
               jump again
             }}

             export func main() {{
               map: ptr = make_map @ints, 0
               call @fill, map, 0, {keys}
               go @writer, map
               call @writer, map
               return
             }}"
        ));
        for config in modes() {
            let error = call(&start(&program, config), "main", &[]).unwrap_err().to_string();
            assert!(error.starts_with("fatal error: concurrent map writes\n"), "{error}");
        }
    }
}

#[test]
fn tables_count_toward_pacing_and_the_hard_limit() {
    let program = load("");
    let instance = start(&program, workers(2));
    for _ in 0..20 {
        call(&instance, "make", &[400_000, 1]).unwrap();
        assert!((8 << 20..64 << 20).contains(&instance.stats().heap.map_bytes));
    }

    let instance = start(&program, Config { hard_limit: Some(24 << 20), ..workers(2) });
    for hint in [1 << 28, i64::MAX, -1, 0, 0, 0] {
        call(&instance, "make", &[hint, 300_000]).unwrap();
    }
    let error = call(&instance, "make", &[0, 3_000_000]).unwrap_err();
    assert!(matches!(error, Error::MemoryLimit { .. }), "{error}");
}
