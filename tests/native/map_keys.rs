//! Keys that a descriptor's interpreter compares: floats, arrays and interfaces.

use gort::codegen::{KeyPart, Type};
use gort::runtime::Program;

use crate::maps::{load_described, map_type};
use crate::{call, modes_with_stress, start, workers};

const ANY: KeyPart = KeyPart::Interface { key_at: 8 };

/// A type word points to two words, of which the second is the key type. `@pair` is two interfaces.
fn load(source: &str) -> Program {
    let prelude = r#"
        data @floats = ""
        data @anys = ""
        data @units = ""
        data @any = ""
        data @word = ""
        data @direct = ""
        data @two_anys = ""
        data @int = "0123456701234567", 8: @word
        data @celsius = "0123456701234567", 8: @word
        data @pointer = "0123456701234567", 8: @direct
        data @pair = "0123456701234567", 8: @two_anys
        data @slice = "01234567\x00\x00\x00\x00\x00\x00\x00\x00"
        global @map: ptr

        func boxed(n: i64) -> ptr {
          box: ptr = new {i64}
          store box, 0, n
          return box
        }

        func count(type: ptr, map: ptr, key: ptr) -> i64 {
          value: ptr = map_assign type, map, key
          n: i64 = load value, 0
          n = add n, 1
          store value, 0, n
          return n
        }"#;
    load_described(&format!("{prelude}\n{source}"), |module| {
        let any = module.key_type("an interface", &[(0, ANY)], false);
        let two = KeyPart::Array { element: any, stride: 16, len: 2 };
        [
            ("floats", map_type(module, &[(0, KeyPart::F64)], [&[Type::F64], &[Type::I64]])),
            ("anys", map_type(module, &[(0, ANY)], [&[Type::Ptr; 2], &[Type::I64]])),
            ("units", map_type(module, &[], [&[], &[Type::I64]])),
            ("any", any),
            ("word", module.key_type("a word", &[(0, KeyPart::Bytes(8))], false)),
            ("direct", module.key_type("a pointer", &[(0, KeyPart::Bytes(8))], true)),
            ("two_anys", module.key_type("a pair", &[(0, two)], false)),
        ]
    })
}

#[test]
fn each_nan_is_a_key_of_its_own_and_the_zeros_are_one() {
    let program = load(
        "export func nans() -> i64, i8, i64, i64 {
           slot $key: f64
           slot $cursor: #cursor
           map: ptr = make_map @floats, 0
           nan: f64 = div 0.0, 0.0
           store $key, 0, nan
           left: i64 = move 100
           jump again
         again:
           one: i64 = call @count, @floats, map, $key
           left = sub left, one
           branch left, again, filled
         filled:
           deleted: i8 = map_delete @floats, map, $key
           len: i64 = map_len map
           map_range $cursor, map
           jump next
         next:
           key: ptr = map_next $cursor
           more: i8 = ne key, null
           branch more, look, done
         look:
           float: f64 = load key, 0
           is_nan: i8 = ne float, float
           branch is_nan, grow, next
         grow:
           seen: i64 = add seen, 1
           left = move 30
           jump add
         add:
           fresh: f64 = add fresh, 1.0
           store $key, 0, fresh
           one = call @count, @floats, map, $key
           left = sub left, one
           branch left, add, next
         done:
           map_clear map
           left = map_len map
           return len, deleted, seen, left
         }

         export func zeros() -> i64, i64, i64 {
           slot $key: f64
           slot $cursor: #cursor
           map: ptr = make_map @floats, 0
           store $key, 0, 0.0
           n: i64 = call @count, @floats, map, $key
           minus: f64 = neg 0.0
           store $key, 0, minus
           n = call @count, @floats, map, $key
           map_range $cursor, map
           key: ptr = map_next $cursor
           bits: i64 = load key, 0

           map = make_map @units, 0
           units: i64 = call @count, @units, map, $key
           units = call @count, @units, map, $cursor
           return n, bits, units
         }",
    );
    for config in modes_with_stress() {
        let instance = start(&program, config);
        assert_eq!(call(&instance, "nans", &[]).unwrap(), [100, 0, 100, 0]);
        assert_eq!(call(&instance, "zeros", &[]).unwrap(), [2, i64::MIN, 2]);
    }
}

#[test]
fn interfaces_go_by_type_and_value_and_unhashable_ones_panic() {
    let program = load(
        "global @target: i64

         func make(key: ptr, which: i64, n: i64) {
           data: ptr = call @boxed, n
           switch which, nil, int, celsius, fresh, same, pair, slice, hidden
         nil:
           clear {ptr, ptr}, key
           return
         int:
           type: ptr = move @int
           jump done
         celsius:
           type = move @celsius
           jump done
         same:
           data = move @target
           jump fresh
         fresh:
           type = move @pointer
           jump done
         slice:
           type = move @slice
           jump done
         hidden:
           inner: i64 = move 6
           jump pair
         pair:
           data = new [4 x ptr]
           call @make, data, 1, n
           second: ptr = offset data, 16
           call @make, second, inner, n
           type = move @pair
           jump done
         done:
           store key, 0, type
           store key, 8, data
           return
         }

         export func init() {
           map: ptr = make_map @anys, 0
           store @map, 0, map
           return
         }

         export func add(which: i64, n: i64) -> i64 {
           slot $key: {ptr, ptr}
           call @make, $key, which, n
           map: ptr = load @map, 0
           n = call @count, @anys, map, $key
           return n
         }

         export func find(which: i64) {
           slot $key: {ptr, ptr}
           call @make, $key, which, 0
           map: ptr = load @map, 0
           value: ptr = map_find @anys, map, $key
           return
         }

         export func delete(which: i64) {
           slot $key: {ptr, ptr}
           call @make, $key, which, 0
           map: ptr = load @map, 0
           map_delete @anys, map, $key
           return
         }

         export func compare(a: i64, b: i64) -> i8 {
           slot $a: {ptr, ptr}
           slot $b: {ptr, ptr}
           call @make, $a, a, 5
           call @make, $b, b, 5
           same: i8 = values_equal @any, $a, $b
           return same
         }

         export func hash(which: i64, n: i64, seed: i64) -> i64 {
           slot $key: {ptr, ptr}
           call @make, $key, which, n
           hash: i64 = hash_value @any, $key, seed
           return hash
         }",
    );
    for config in modes_with_stress() {
        let instance = start(&program, config);
        let run = |function, arguments: &[i64]| call(&instance, function, arguments);
        let refuses = |functions: &[&'static str]| {
            for (&function, which) in functions.iter().flat_map(|name| [(name, 6), (name, 7)]) {
                let arguments = &[which, 0][..if function == "add" { 2 } else { 1 }];
                let error = run(function, arguments).unwrap_err().to_string();
                assert!(error.starts_with("panic: hash of unhashable type"), "{error}");
            }
        };
        refuses(&["find", "delete"]);
        run("init", &[]).unwrap();
        for round in 1..=3 {
            refuses(&["find", "delete", "add"]);
            for n in 0..20 {
                let again = (round - 1) * 20 + n + 1;
                let counts = [0, 1, 2, 3, 4, 5].map(|which| run("add", &[which, n]).unwrap()[0]);
                assert_eq!(counts, [again, round, round, 1, again, round]);
            }
        }

        for (a, b) in (0..8).flat_map(|a| (0..8).map(move |b| (a, b))) {
            match run("compare", &[a, b]) {
                Ok(same) => assert!(same == [i64::from(a == b && a != 3)] && (a != b || a < 6)),
                Err(error) => {
                    assert!(a == b && a >= 6 && error.to_string().contains("uncomparable"))
                }
            }
        }
        let hashes =
            [[5, 1, 9], [5, 1, 9], [5, 2, 9], [5, 1, 8]].map(|of| run("hash", &of).unwrap());
        assert!(hashes[0] == hashes[1] && hashes[0] != hashes[2] && hashes[0] != hashes[3]);
    }
}

#[test]
fn deeply_nested_interfaces_overflow_no_stack() {
    let program = load(
        "func nest(key: ptr, depth: i64, n: i64) {
           box: ptr = call @boxed, n
           store key, 0, @int
           store key, 8, box
           jump again
         again:
           pair: ptr = new [4 x ptr]
           copy {ptr, ptr}, pair, key
           store key, 0, @pair
           store key, 8, pair
           depth = sub depth, 1
           branch depth, again, done
         done:
           return
         }

         export func main(n: i64) -> i8, i64 {
           slot $a: {ptr, ptr}
           slot $b: {ptr, ptr}
           call @nest, $a, 300000, 1
           call @nest, $b, 300000, n
           same: i8 = values_equal @any, $a, $b
           map: ptr = make_map @anys, 0
           n = call @count, @anys, map, $a
           n = call @count, @anys, map, $b
           return same, n
         }",
    );
    let instance = start(&program, workers(2));
    assert_eq!(call(&instance, "main", &[1]).unwrap(), [1, 2]);
    assert_eq!(call(&instance, "main", &[2]).unwrap(), [0, 1]);
}
