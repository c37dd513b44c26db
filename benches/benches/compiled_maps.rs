//! Maps and pools of compiled code, beside Go. Name kinds of key, or `pool`, to get only those rows.

use gort::codegen::{KeyPart, Module, Type};
use gort::runtime::{Instance, Program, Runtime};
use gort_benches::peers::{self, wanted};

const MAP_WORK: [&str; 6] = ["grow", "hit", "miss", "count", "iterate", "churn"];
const OPERATIONS: i64 = 2_000_000;
const RUNS: usize = 3;

/// A name, a layout, the parts that are compared, and code that puts key `i` at `key`.
type Key = (&'static str, &'static str, &'static [(usize, KeyPart)], &'static str);

const ANY: Key = (
    "any",
    "{ptr, ptr}",
    &[(0, KeyPart::Interface { key_at: 0 })],
    "box: ptr = new {ptr, i64}\n call @text, box, i\n store key, 0, @string_type\n store key, 8, box",
);

const KEYS: [Key; 5] = [
    ("uint64", "{i64}", &[(0, KeyPart::Bytes(8))], "i = call @scatter, i\n store key, 0, i"),
    ("string", "{ptr, i64}", &[(0, KeyPart::String)], "call @text, key, i"),
    (
        "plain",
        "{i32, i32, i32}",
        &[(0, KeyPart::Bytes(12))],
        "n: i32 = convert i\n x: i32 = and n, 31_i32\n y: i32 = shr n, 5
         store key, 0, x\n store key, 4, y\n store key, 8, 7_i32",
    ),
    (
        "general",
        "{ptr, i64, i16, i8}",
        &[(0, KeyPart::String), (16, KeyPart::Bytes(3))],
        "call @text, key, i\n port: i16 = convert i\n store key, 16, port\n store key, 18, 1_i8",
    ),
    ANY,
];

fn program((_, layout, parts, make_key): Key) -> Program {
    let header = format!("layout #key = {layout}\n");
    let size = Module::parse(&header, &[]).unwrap().layouts[0].size();
    let mut text =
        header + &include_str!("compiled_maps.ir").replace("KEY_SIZE", &size.to_string());
    text += &format!("func make_key(key: ptr, i: i64) {{\n {make_key}\n return\n}}\n");
    for work in MAP_WORK.into_iter().chain(["borrow"]) {
        text += &format!(
            "export func time_{work}(len: i64, rounds: i64) -> i64, i64 {{
               start: i64 = now
               jump again
             again:
               part: i64 = call @{work}, len
               sum: i64 = add sum, part
               rounds = sub rounds, 1
               branch rounds, again, done
             done:
               time: i64 = now
               time = sub time, start
               return time, sum
             }}\n"
        );
    }
    let mut module = Module::parse(&text, &[]).unwrap();
    let (key_type, value) = (module.key_type("key", parts, false), module.layout(Type::I64.into()));
    let key = module.layout(module.layouts[0].clone());
    let map = module.map_type("map", key_type, key, value);
    let string = module.key_type("string", &[(0, KeyPart::String)], false);
    for (index, made) in [map, string].into_iter().enumerate() {
        let made = module[made].clone();
        (module.data[index].bytes, module.data[index].links) = (made.bytes, made.links);
    }
    // SAFETY: the program keeps to the rules.
    unsafe { module.load() }.unwrap()
}

/// Prints a row: for each work, our nanoseconds for an operation, and Go's time over ours.
fn row(name: &str, program: &Program, works: &[&str], len: i64) {
    let rounds = OPERATIONS / len;
    let mut best = vec![[f64::INFINITY; 2]; works.len()];
    for _ in 0..RUNS {
        let instance = Instance::new(&Runtime::default(), program).unwrap();
        instance.call("prepare", &[len.into()]).unwrap();
        let go = peers::go("compiled_maps", &[name, &len.to_string(), &rounds.to_string()]);
        for (index, (work, [ours, theirs])) in works.iter().zip(&mut best).enumerate() {
            let results = instance.call(&format!("time_{work}"), &[len.into(), rounds.into()]);
            let results = results.unwrap();
            let [time, sum] = [0, 1].map(|at| i64::try_from(results[at]).unwrap() as f64);
            *ours = ours.min(time);
            if let Some(go) = &go {
                assert_eq!(sum, go[2 * index + 1], "the checksum of {work}");
                *theirs = theirs.min(go[2 * index]);
            }
        }
    }
    let cell =
        |&[ours, go]: &[f64; 2]| format!(" {:.1} ns, {:.1} |", ours / OPERATIONS as f64, go / ours);
    println!("| {name} | {len} |{}", String::from_iter(best.iter().map(cell)));
}

fn main() {
    println!("| key | entries | {} |", MAP_WORK.join(" | "));
    for key in KEYS.into_iter().filter(|key| wanted(key.0)) {
        let program = program(key);
        [8, 1000, 1_000_000].into_iter().for_each(|len| row(key.0, &program, &MAP_WORK, len));
    }
    if wanted("pool") {
        println!("| | held | get and put |");
        [1, 4, 64].into_iter().for_each(|held| row("pool", &program(ANY), &["borrow"], held));
    }
}
