//! Small programs that must be accepted or rejected, and hostile input.

use gort_golang::{Errors, Loader, MAX_NESTING, SourceFile};

const TOUR: &str = include_str!("tour.go");

fn check(source: String) -> Result<(), Errors> {
    Loader::default().load_sources(vec![SourceFile::new("a.go", source)]).map(drop)
}

fn assert_rejects(cases: &[(&str, &str)]) {
    for (code, expected) in cases {
        let Err(errors) = check(format!("package p\n{code}")) else { panic!("accepted: {code}") };
        assert!(errors.0.len() == 1 && errors.0[0].message.contains(expected), "{code}\n{errors}");
    }
}

#[test]
fn the_tour_is_accepted_however_it_is_saved() {
    let variants = [
        TOUR.into(),
        TOUR.replace('\n', "\r\n"),
        format!("\u{feff}{TOUR}"),
        TOUR.trim_end().into(),
    ];
    for source in variants {
        check(source).unwrap_or_else(|errors| panic!("{errors}"));
    }
}

#[test]
fn wrong_syntax_is_named() {
    assert_rejects(&[
        ("var s = \"a", "string not terminated"),
        ("/* a", "comment not terminated"),
        ("var € = 1", "invalid character U+20AC"),
        ("// \u{feff}", "byte order mark"),
        ("var _ = 08", "digits of base 8"),
        ("var _ = 1__0", "'_' must separate"),
        ("var _ = 0x1.8", "'p' exponent"),
        ("var _ = '\\ud800'", "code point"),
        ("var _ = []int{\n1\n}", "unexpected newline, expected comma or }"),
        ("func f(a int, string) {}", "mixed named and unnamed"),
        ("func f() { if x := 1 {} }", "statement as a value"),
    ]);
}

#[test]
fn wrong_declarations_are_named() {
    assert_rejects(&[
        ("import \"unsafe\"", "imported and not used"),
        ("import \"net/rpc/nothing\"", "needs the network"),
        ("import \"unsafe\"\nvar _ unsafe.Thing", "gort does not have unsafe.Thing yet"),
        ("func f()", "missing function body"),
        ("var a, a int", "a redeclared"),
        ("type T struct{ a [1]T }", "invalid recursive type"),
        ("type B[P any] struct{ p P }\ntype T B[T]", "invalid recursive type"),
        ("type A = []A", "invalid recursive type"),
        ("var a int = f()\nfunc f() int { return a }", "initialization cycle"),
        ("type M map[[]int]int", "invalid map key"),
        ("type T struct{ f int }\nfunc (T) f() {}", "field and method"),
        ("var _ comparable", "outside a type constraint"),
        ("func f[T any]() { f[*T]() }", "instantiation cycle"),
        ("func f[T any]() { type L int; f[L]() }", "instantiation cycle"),
    ]);
}

#[test]
fn wrong_expressions_are_named() {
    assert_rejects(&[
        ("var _ int8 = 128", "overflows"),
        ("const _ = uint8(200) + 100", "overflows"),
        ("const _ = 1 << 600", "excessively large"),
        ("var _ = 1 / 0.0", "division by zero"),
        ("var s uint\nvar _ float64 = 1 << s", "must be integer"),
        ("var _ = map[any]int{1: 1, 1.0: 2, 1: 3}", "duplicate key 1"),
        ("var _ = [2]int{}[2]", "out of bounds"),
        ("var _ = nil", "untyped nil"),
        (
            "type T int\nfunc (*T) Error() string { return \"\" }\nvar _ error = T(0)",
            "pointer receiver",
        ),
        ("type A struct{ x int }\ntype B A\nvar _ = struct{ A; B }{}.x", "ambiguous"),
        ("func f[T ~int](T) {}\nvar _ = f[string]", "does not satisfy"),
        ("func f[T any]() int { return 0 }\nvar _ = f()", "cannot infer T"),
        ("func f[T any](a, b T) int { return 0 }\nvar _ = f(1, \"\")", "mismatched kinds"),
    ]);
}

#[test]
fn wrong_statements_are_named() {
    assert_rejects(&[
        ("func f() { x := 1; x = 2 }", "declared and not used: x"),
        ("func f(a any) { switch x := a.(type) {} }", "declared and not used: x"),
        ("func f() int { for { break } }", "missing return"),
        ("func f() { goto L; x := 1; _ = x; L: }", "jumps over"),
        ("func f() { L: for { func() { break L }(); continue L } }", "break is not in a loop"),
        ("func f() { L: }", "defined and not used"),
        ("func f(n int) { switch n { case 1, 2 - 1: } }", "duplicate case"),
        ("func f() { switch { default: fallthrough } }", "out of place"),
        ("func f(e error) { _ = e.(int) }", "impossible type assertion"),
        ("func f(s string) { len(s) }", "is not used"),
        ("func f(m map[int][1]int) { m[0][0] = 1 }", "cannot assign"),
        ("func f(c <-chan int) { c <- 1 }", "cannot send"),
        ("func f() { for a, b := range 3 { _, _ = a, b } }", "permits one"),
    ]);
}

#[test]
fn nesting_is_accepted_up_to_the_limit_and_refused_past_it() {
    let shapes = [
        ("var _ = ", "(", "1", ")", ""),
        ("var x int; var _ = ", "", "x", "+x", ""),
        ("var x bool; var _ = ", "!", "x", "", ""),
        ("var _ ", "[1]", "int", "", ""),
        ("type T []T; var _ = T", "{", "", "}", ""),
        ("type F func() F; var f F; var _ = f", "", "", "()", ""),
        ("func f[T any](x T) T { return x }; var _ = ", "f(", "1", ")", ""),
        ("func f() int {", "{", "return 1", "}", "}"),
        ("func f(b bool) {", "if b {} else ", "{}", "", "}"),
    ];
    for (before, open, middle, close, after) in shapes {
        let nest = |depth| {
            check(format!(
                "package p; {before}{}{middle}{}{after}",
                open.repeat(depth),
                close.repeat(depth)
            ))
        };
        nest(MAX_NESTING as usize / 2 - 10).unwrap_or_else(|errors| panic!("{errors}"));
        let errors = nest(20 * MAX_NESTING as usize).unwrap_err();
        assert_eq!(errors.0[0].message, format!("nesting is deeper than {MAX_NESTING} levels"));
    }
}

#[test]
fn a_nest_of_loops_has_a_lower_limit() {
    let nest = |depth| "for {".repeat(depth) + &"}".repeat(depth);
    let twice = |depth| check(format!("package p; func f() {{ {0}; {0} }}", nest(depth)));
    twice(200).unwrap_or_else(|errors| panic!("{errors}"));
    assert_eq!(twice(201).unwrap_err().0[0].message, "loops nest deeper than 200 levels");
}

#[test]
fn a_chain_of_declarations_has_a_limit_too() {
    for (keyword, joint, end) in [("const", "=", "= 1"), ("var", "=", "= 1"), ("type", "", "int")] {
        let chain = |length| {
            let links: String =
                (0..length).map(|i| format!("{keyword} a{i} {joint} a{}\n", i + 1)).collect();
            check(format!("package p\n{links}{keyword} a{length} {end}"))
        };
        chain(10_000).unwrap_or_else(|errors| panic!("{errors}"));
        assert!(chain(60_000).unwrap_err().0[0].message.contains("declarations nest deeper"));
    }
}

#[test]
fn damaged_programs_get_errors_with_places() {
    let words: Vec<_> = TOUR
        .split_inclusive(|c: char| !c.is_alphanumeric())
        .flat_map(|word| {
            let (head, tail) = word.split_at(word.char_indices().last().unwrap().0);
            [head, tail]
        })
        .filter(|word| !word.is_empty())
        .collect();
    let is_name = |word: &str| word.starts_with(char::is_alphanumeric);
    let (mut rejected, rounds) = (0, 2000);
    for seed in 0..rounds {
        let (mut random, mut damaged) = (fastrand::Rng::with_seed(seed), words.clone());
        for _ in 0..40 {
            let (place, word) = (random.usize(..words.len()), words[random.usize(..words.len())]);
            // Mostly names for names, so that the parser lets the damage through.
            if is_name(word) && is_name(words[place]) || random.u8(..) == 0 {
                damaged[place] = word;
            }
        }
        let outcome = std::panic::catch_unwind(|| check(damaged.concat()));
        if let Err(errors) = outcome.unwrap_or_else(|_| panic!("seed {seed}")) {
            assert!(errors.0.iter().all(|error| error.location.is_some()), "seed {seed}");
            rejected += 1;
        }
    }
    assert!(rejected > rounds / 2);
}
