//! What a back end learns from a checked program. Sizes and spellings are those that Go prints.

use gort_golang::syntax::{Expr, ExprId, Stmt, StmtId};
use gort_golang::types::{Member, TypeId};
use gort_golang::{Constant, Function, Loader, ObjectKind, Program, SourceFile, Usage};

fn load(code: &str) -> Program {
    let file = SourceFile::new("a.go", format!("package main\n{code}"));
    Loader::default().load_sources(vec![file]).unwrap_or_else(|errors| panic!("{errors}"))
}

fn type_of(program: &mut Program, name: &str) -> TypeId {
    program.object_type(program.member(program.root(), name).unwrap())
}

fn function(program: &mut Program, name: &str) -> (Function, Vec<StmtId>) {
    let object = program.member(program.root(), name).unwrap();
    let ObjectKind::Func(func) = program[object].kind else { panic!("{name} is no function") };
    let function = program.check_body(func).unwrap();
    let Stmt::Block(stmts) = program[function.body.unwrap()].kind else { panic!("no block") };
    ((*function).clone(), stmts.iter().collect())
}

/// The first value on the right of an assignment.
fn value(program: &Program, stmt: StmtId) -> ExprId {
    let Stmt::Assign { values, .. } = program[stmt].kind else { panic!("no assignment") };
    values.at(0)
}

fn constant(expression: &str) -> Constant {
    let mut program = load(&format!("var x = {expression}"));
    let initializers = program.initializers(program.root()).unwrap();
    program.constant(initializers[0].value).unwrap().clone()
}

#[test]
fn constants_are_exact_until_they_get_a_type() {
    let float = |expression| constant(expression).to_real().unwrap().to_f64();
    assert_eq!(float("0.1 + 0.2"), 0.3);
    assert_eq!(float("float64(0.1) + 0.2"), 0.1 + 0.2);
    assert_eq!(float("float32(0.1)"), f64::from(0.1f32));
    assert_eq!(float("1e1000000 / 1e999999"), 10.0);
    assert_eq!(float("imag((1 + 2i) / (3 - 4i))"), 0.4);
    assert_eq!(constant("^uint64(1)").to_i128(), Some((u64::MAX - 1).into()));
    assert_eq!(constant("-7 / 2 + -7 % 2 + -7 >> 1").to_i128(), Some(-8));
    assert_eq!(
        constant("`a\r\n` + \"\\xff\\u00e9\""),
        Constant::String((*b"a\n\xff\xc3\xa9").into())
    );
}

#[test]
fn decimal_literals_round_as_rusts_parser_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let text = format!("{}e{}", random.u64(..), random.i32(-345..289));
        assert_eq!(
            constant(&text).to_real().unwrap().to_f64(),
            text.parse::<f64>().unwrap(),
            "{text}"
        );
        let text = format!("{}e{}", random.u32(..), random.i32(-56..28));
        let single = constant(&format!("float32({text})")).to_real().unwrap().to_f32();
        assert_eq!(single, text.parse::<f32>().unwrap(), "{text}");
    }
}

#[test]
fn types_have_gos_layout_and_spelling() {
    let cases = [
        ("struct{ a bool; b complex64; c [0]int }", "struct { a bool; b complex64; c [0]int }", 24),
        ("map[byte]any", "map[uint8]interface {}", 8),
        ("chan (<-chan rune)", "chan (<-chan int32)", 8),
        ("func(int, ...string) (a, b error)", "func(int, ...string) (error, error)", 8),
        ("interface{ m(); error }", "interface { Error() string; main.m() }", 16),
        ("[3]G[struct{ x int }]", "[3]main.G[struct { main.x int }]", 24),
        ("struct{ *T; A `k:\"v\"` }", r#"struct { *main.T; string "k:\"v\"" }"#, 24),
        ("G[struct{ int; *T }]", "main.G[struct { main.int = int; *main.T }]", 16),
    ];
    for (source, spelling, size) in cases {
        let mut program =
            load(&format!("type (G[P any] struct{{ p P }}; T int; A = string)\nvar x {source}"));
        let ty = type_of(&mut program, "x");
        assert_eq!((&*program.type_string(ty), program.layout(ty).unwrap().size), (spelling, size));
    }
}

#[test]
fn a_local_type_differs_in_each_instance() {
    let mut program = load(
        "func f[T any]() { type L struct{ a byte; t T }; _ = L{} }\nfunc g() { _ = f[int16] }",
    );
    let ((f, in_f), (_, in_g)) = (function(&mut program, "f"), function(&mut program, "g"));
    let local = program.type_of(value(&program, in_f[1]));
    let args = program.instance(value(&program, in_g[0])).unwrap().args.clone();
    let narrow = program.substitute(local, &f.type_params, &args);
    let wide = program.substitute(local, &f.type_params, &[TypeId::STRING]);
    assert_eq!(program.type_string(narrow), "main.L[int16]");
    assert_eq!(
        (program.field_offsets(narrow), program.field_offsets(wide)),
        (Some(vec![0, 2]), Some(vec![0, 8]))
    );
    assert_eq!(program.layout(local), None);
}

#[test]
fn method_sets_follow_embedding_and_pointers() {
    let mut program = load(
        "type In[E any] struct{}\nfunc (In[E]) Get() (e E) { return }\nfunc (*In[_]) set() {}
        type Out struct { n int; In[bool]; error }\nvar v Out\nvar p *Out",
    );
    let (by_value, by_pointer) = (type_of(&mut program, "v"), type_of(&mut program, "p"));
    assert_eq!(program.method_set(by_value).len(), 2);
    assert!(program.implements(by_value, TypeId::ERROR));
    let methods = program.method_set(by_pointer);
    let names: Vec<_> = methods.iter().map(|method| program.text(method.name.name)).collect();
    assert_eq!(names, ["Error", "Get", "set"]);
    let get = &methods[1];
    assert_eq!(program.type_string(get.ty), "func() bool");
    assert!(matches!(get.path[..], [step] if step.index == 1 && step.through_pointer));
    assert!(
        matches!(&get.member, Member::Method { type_args, .. } if **type_args == [TypeId::BOOL])
    );
}

#[test]
fn variables_know_how_they_are_used() {
    let mut program = load(
        "type T struct{ a [1]int }\nfunc (*T) m() {}
        func f(plain *T, method, sliced, assigned T, captured, ranged int, seq func(func() bool)) {
            _ = func() { _ = func() int { return captured } }
            for range seq { println(ranged) }
            plain.m(); plain.a[0] = 1; method.m(); _ = sliced.a[:]; assigned.a[0]++
        }",
    );
    let (f, stmts) = function(&mut program, "f");
    let none = Usage::default();
    let expected = [
        none,
        Usage { address_taken: true, ..none },
        Usage { address_taken: true, ..none },
        Usage { reassigned: true, ..none },
        Usage { captured: true, ..none },
        Usage { captured_by_range_body: true, ..none },
        none,
    ];
    assert_eq!(f.params.iter().map(|&param| program[param].usage).collect::<Vec<_>>(), expected);
    let Expr::Func(literal) = program[value(&program, stmts[0])].kind else { panic!("no literal") };
    assert_eq!(program.function(literal).captures, [f.params[4]]);
    assert_eq!(program.range_captures(stmts[1]), [f.params[5]]);
}

#[test]
fn variables_are_initialised_in_the_order_of_the_specification() {
    let mut program = load(
        "var (a = c + b; b, e = T.two(0); c = f(); d = 3)\ntype T int
        func (T) two() (int, int) { return d, d }\nfunc f() int { return 1 }",
    );
    let order = program.initializers(program.root()).unwrap();
    let names: String = order
        .iter()
        .flat_map(|it| &it.variables)
        .map(|&it| program.text(program[it].name))
        .collect();
    assert_eq!(names, "cdbea");
}

#[test]
fn directives_are_kept_and_lines_can_be_renumbered() {
    let mut program = load("//go:noinline\nfunc f() {\n//line gen.y:40\n\n\treturn\n}");
    let (f, stmts) = function(&mut program, "f");
    let ObjectKind::Func(func) = program[f.object.unwrap()].kind else { panic!("no function") };
    assert_eq!(program.directives(program[func].kind.directives, "noinline").count(), 1);
    assert_eq!(program.directives(program[func].kind.directives, "no").count(), 0);
    assert_eq!(program.location(program[stmts[0]].span).to_string(), "gen.y:41:2");
}
