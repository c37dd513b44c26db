use gort::codegen::{BlockId, Exit, Module, Op, Type, Var};

use crate::{call, load, start, workers};

fn complaint(source: &str) -> String {
    Module::parse(source, &[]).and_then(|module| module.verify()).unwrap_err().to_string()
}

#[test]
fn the_verifier_names_the_instruction() {
    assert_eq!(
        complaint("func f(n: i64, p: ptr) {\nstart:\n sum: i64 = add n, p\n return\n}"),
        "function f, block start, line 3, `sum: i64 = add n, p`: the operands should be (i64, i64), not (i64, ptr)"
    );
    for (body, expected) in [
        ("p = add p, p", "it needs a number, not ptr"),
        ("n = sqrt n", "it needs a float, not i64"),
        ("n = add", "it has too few operands or results"),
        ("n = call @f, n", "the arguments should be (i64, ptr), not (i64)"),
        ("n = call @f, n, p", "the results should be (), not (i64)"),
        ("call 1.5", "an f64 cannot be called"),
        ("p = new n", "its first operand must be a layout"),
        ("small: i32 = bitcast p", "ptr and i32 differ in size"),
        ("store $s, 16, n", "offset 16 is outside an object of 16 bytes"),
        ("store $s, 0, p", "the layout has no pointer at offset 0"),
        ("clear [3 x i64], $s", "24 bytes do not fit an object of 16"),
        ("copy [3 x i64], p, $s", "24 bytes do not fit an object of 16"),
        ("go @f, n, $s", "the address of a slot cannot leave its frame"),
        (
            "jump again\nagain:\n defer @f, n, $s\n jump again\nend:",
            "the address of a slot cannot leave its frame",
        ),
        ("return n\nend:", "`return n`: the results should be (), not (i64)"),
        ("branch p, end, end\nend:", "it needs an integer, not ptr"),
        ("poll\nend:", "the block does not end"),
    ] {
        let found = complaint(&format!(
            "func f(n: i64, p: ptr) {{\n slot $s: {{i64, ptr}}\n {body}\n return\n}}"
        ));
        assert!(found.starts_with("function f, block ") && found.ends_with(expected), "{found}");
    }
    assert!(
        complaint("export func f(p: ptr) {\n return\n}").ends_with("must be numbers or channels")
    );
    assert!(
        complaint("func f() {\n slot $s: [1000000000 x i8]\n return\n}")
            .contains("the limit is 268435456")
    );
}

#[test]
fn ids_that_do_not_exist_are_errors() {
    let mut module = Module::default();
    let function = module.declare("f", &[], &[]);
    module.define(function).exit(Exit::Jump(BlockId(9)));
    assert_eq!(module.verify().unwrap_err().to_string(), "function f: there is no BlockId(9)");
    let mut body = module.define(function);
    body.typed(Type::I64, Op::Neg, (Var(7),));
    body.ret(());
    assert_eq!(module.verify().unwrap_err().to_string(), "function f: there is no Var(Var(7))");
}

#[test]
fn syntax_errors_give_the_line_and_the_cause() {
    let nested = format!("layout #deep = {}i8{}", "{".repeat(100_000), "}".repeat(100_000));
    for (source, expected) in [
        ("\nfun f() {", "line 2: expected func, layout, global, data or fault_type, found fun"),
        ("func f() {\n frobnicate\n}", "line 2: there is no operation named frobnicate"),
        ("func f() {\n call @g\n}", "line 2: there is no @g"),
        ("func f() {\n jump away\n}", "line 3: function f has no block away"),
        ("func f() {\n return x\n}", "line 3: variable x of function f is never given a type"),
        ("func f() {\n return 300_i8\n}", "line 2: 300_i8 is not a number of its type"),
        ("func f() {\n return\n return\n}", "line 3: the block has ended, so this needs a label"),
        ("func f() {\n return", "line 2: function f does not end"),
        ("global @g: i8\ndata @g = \"\"", "line 2: g is defined twice"),
        ("data @d = \"open", "line 1: the string does not end"),
        (
            "layout #l = [999999999999 x ptr]",
            "line 1: a layout may have 1 TiB, and pointers only in its first 1 GiB",
        ),
        (&nested, "line 1: a layout may nest at most 100 deep"),
    ] {
        assert_eq!(complaint(source), expected);
    }
}

#[test]
fn text_works_as_editors_save_it() {
    let source = "\u{feff}; größer\r\nexport func größe() -> i64 {\r\n\tzahl: i64 = move 4 ; vier\r\n\treturn zahl\r\n}";
    assert_eq!(call(&start(&load(source), workers(1)), "größe", &[]).unwrap(), [4]);
}

#[test]
fn odd_names_and_bytes_stay_text_when_printed() {
    let mut module = Module::default();
    let name = "main.(*T).M[\"x\"]\n}";
    let (function, bytes) = (module.declare(name, &[Type::I64], &[]), Vec::from_iter(0..=255));
    module.constant("null", bytes.clone());
    module[function].vars[0].name = "1 ; x".into();
    module.define(function).ret(());
    let parsed = Module::parse(&module.to_string(), &[]).unwrap();
    assert_eq!((&*parsed[function].name, &*parsed[function].vars[0].name), (name, "1 ; x"));
    assert_eq!(parsed.data[0].bytes, bytes);
}

#[test]
fn damaged_text_is_an_error_or_a_module_that_compiles() {
    let source = format!("{}\n{}", crate::GROW, crate::stress::SOURCE);
    let words: Vec<_> = source.split_inclusive([' ', '\n']).filter(|word| *word != " ").collect();
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let mut damaged = words.clone();
        let at = rng.usize(..words.len());
        damaged[at] = if rng.usize(..4) == 0 { "" } else { rng.choice(&words).unwrap() };
        // SAFETY: the program is never run.
        refused += usize::from(
            Module::parse(&damaged.concat(), &[])
                .and_then(|module| unsafe { module.load() })
                .is_err(),
        );
    }
    assert!((2000..3000).contains(&refused), "{refused}");
}

#[test]
fn an_offset_far_outside_a_slot_compiles_where_it_is_not_reached() {
    let source = "export func f(n: i64) -> i64 {
          slot $a: [8 x i64]
          slot $b: [9 x i64]
          at: i64 = add 2147483646, 1
          store $a, n, n
          branch n, wild, done
        wild:
          store $a, at, n
          store $b, at, n
          n = load $b, n
          jump done
        done:
          return n
        }";
    assert!(Module::parse(source, &[]).unwrap().explain(|_| true).unwrap().contains("2147483647"));
}
