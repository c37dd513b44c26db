//! `gort test`. What is expected here is what `go test` prints, but for the wording of errors, and
//! that Go reports every failure of set-up first.

use std::path::Path;

use crate::{folder, gort, outcome};

const GOOD: [(&str, &str); 9] = [
    ("go.mod", "module example.com/m\ngo 1.26"),
    ("m.go", "package m\nfunc double(n int) int { return 2 * n }"),
    ("export_test.go", "package m\nvar Double = double"),
    (
        "in_test.go",
        r#"package m
        import ("os"; "testing")
        func TestInside(t *testing.T) {
            if text, _ := os.ReadFile("testdata/a.go"); string(text) != "not Go" { t.Error(text) }
            t.Run("sub", func(t *testing.T) { t.Log(double(2), testing.Short(), testing.Testing()) })
        }
        func Testimony(int) {}
        func BenchmarkDouble(b *testing.B) { for b.Loop() { double(1) } }
        func FuzzDouble(f *testing.F) { f.Add(1); f.Fuzz(func(*testing.T, int) {}) }"#,
    ),
    (
        "out_test.go",
        "package m_test\r\nimport (\"example.com/m\"; \"fmt\")\r\n\
         func ExampleDouble() {\r\nfmt.Println(m.Double(4), \"// Output: no\\n\\n\\t\\\"é\\\"\") // prints\r\n\
         // Output:\r\n// 8 // Output: no\r\n//\r\n//\t\"é\"\r\n}\r\n\
         func Example_any() {\r\nfmt.Println(\"b\\na\")\r\n/* Unordered output:\r\na\r\nb */\r\n}\r\n\
         func Example_silent() {\r\n// Output: not last\r\n\r\n// So it is not run.\r\npanic(0)\r\n}",
    ),
    ("testdata/a.go", "not Go"),
    ("empty/empty.go", "package empty"),
    ("tool/main.go", "package main\nfunc main() { panic(0) }"),
    (
        "tool/main_test.go",
        "package main\nimport (\"fmt\"; \"os\"; \"testing\")\n\
         func TestMain(m *testing.M) { fmt.Println(os.Args[len(os.Args)-1]); m.Run() }",
    ),
];

/// The status and both streams, with `T` for each time.
fn test(dir: &Path, arguments: &str) -> (i32, String, String) {
    let (status, output, errors) =
        outcome(gort(&["test"]).args(arguments.split_whitespace()).current_dir(dir));
    let timeless = |word: &str| match word.trim_start_matches('(').split_once('s') {
        Some((time, rest)) if time.contains('.') && time.parse::<f64>().is_ok() => {
            format!("T{rest}")
        }
        _ => word.into(),
    };
    let output = output.split_inclusive([' ', '\t', '\n']).map(timeless).collect::<String>();
    (status, output.replace("T)", "T"), errors)
}

#[test]
fn passing_packages_are_reported_as_go_does() {
    let dir = folder("passing", &GOOD);
    let passes = |arguments, expected: &str| {
        assert_eq!(test(&dir, arguments), (0, expected.into(), String::new()), "{arguments}");
    };
    passes("", "PASS\nok  \texample.com/m\tT\n");
    for all in ["./...", "example.com/m/...", ". empty example.com/m/tool ."] {
        passes(
            all,
            "ok  \texample.com/m\tT\n?   \texample.com/m/empty\t[no test files]\n\
             ok  \texample.com/m/tool\tT [no tests to run]\n",
        );
    }
    passes(
        "-run Inside/sub . --short -v",
        "=== RUN   TestInside\n=== RUN   TestInside/sub\n    in_test.go:5: 4 true true\n\
         --- PASS: TestInside T\n    --- PASS: TestInside/sub T\nPASS\nok  \texample.com/m\tT\n",
    );
    passes(
        "-list=. .",
        "TestInside\nBenchmarkDouble\nFuzzDouble\nExampleDouble\nExample_any\nok  \texample.com/m\tT\n",
    );
    passes("m.go in_test.go", "ok  \tcommand-line-arguments\tT\n");
    passes(
        "./tool -v -args word",
        "word\ntesting: warning: no tests to run\nPASS\nok  \texample.com/m/tool\tT [no tests to run]\n",
    );
    let (status, output, _) = test(&dir, "-run ^$ -bench Double -benchtime 7x -cpu 1");
    assert!(status == 0 && output.contains("pkg: example.com/m\n"), "{output}");
    assert!(output.contains("BenchmarkDouble \t       7\t"), "{output}");
}

#[test]
fn failures_are_reported_as_go_does() {
    let dir = folder(
        "failing",
        &[
            ("go.mod", "module m\ngo 1.26"),
            (
                "a/a_test.go",
                "package a\nimport \"testing\"\nfunc Test(t *testing.T) { t.Error(\"no\") }\nfunc TestMain(m *testing.M) { m.Run() }",
            ),
            ("b/b_test.go", "package b\nvar _ = none"),
            ("c/c_test.go", "package c\nfunc TestC(int) {}"),
            (
                "d/d_test.go",
                "//go:build special\n\npackage d\nimport \"os\"\nfunc init() { os.Exit(3) }",
            ),
        ],
    );
    let failure = "--- FAIL: Test T\n    a_test.go:3: no\nFAIL\n";
    assert_eq!(test(&dir.join("a"), "").1, format!("{failure}exit status 1\nFAIL\tm/a\tT\n"));
    let (status, output, errors) = test(&dir, "./...");
    let rest = "FAIL\tm/a\tT\nFAIL\tm/b [build failed]\nFAIL\tm/c [setup failed]\nFAIL\n";
    assert_eq!((status, output), (1, format!("{failure}{rest}")));
    assert!(errors.starts_with("# m/b\nb/b_test.go:2:9: undefined: none"), "{errors}");
    assert!(errors.contains("wrong signature for TestC, must be: func TestC(t *testing.T)"));
    assert_eq!(test(&dir, "-failfast -p 1 ./a ./b").1, format!("{failure}FAIL\tm/a\tT\nFAIL\n"));
    assert_eq!(test(&dir, "-tags special ./d").1, "exit status 3\nFAIL\tm/d\tT\nFAIL\n");
    assert_eq!(test(&dir, "./none").1, "FAIL\t./none [setup failed]\nFAIL\n");
    for (arguments, why) in [
        ("-run", "needs an argument"),
        ("-count x", "whole number"),
        ("-race", "does not have -race"),
    ] {
        let (status, _, errors) = test(&dir, arguments);
        assert!(status == 2 && errors.contains(why), "{errors}");
    }
}

#[test]
fn a_dependency_is_tested_with_the_requirements_of_the_main_module() {
    let manifest = "module app\nrequire (\na.org/a v1.0.0\nb.org/b v1.0.0\n)\nreplace a.org/a => ../a\nreplace b.org/b => ../b";
    let dir = folder(
        "dependency",
        &[
            ("app/go.mod", manifest),
            ("a/go.mod", "module a.org/a\ngo 1.22"),
            (
                "a/sub/a_test.go",
                "package sub\nimport \"b.org/b\"\nfunc Example() {\nfor range b.N {}\n// Output:\n}",
            ),
            ("b/b.go", "package b\nconst N = 1"),
        ],
    );
    for pattern in ["a.org/a/sub", "a.org/..."] {
        assert_eq!(
            test(&dir.join("app"), pattern),
            (0, "ok  \ta.org/a/sub\tT\n".into(), String::new())
        );
    }
}
