use crate::{folder, gort, outcome};

/// Runs the command in a new folder that has these files.
fn in_folder(name: &str, files: &[(&str, &str)], arguments: &[&str]) -> (i32, String, String) {
    outcome(gort(arguments).current_dir(folder(name, files)))
}

fn run(name: &str, body: &str) -> (i32, String, String) {
    in_folder(
        name,
        &[("main.go", &format!("package main\n\nfunc main() {{\n{body}\n}}\n"))],
        &["run", "main.go"],
    )
}

/// The status and standard error of `gort check`, in a folder that holds one file.
fn check(name: &str, source: &str, arguments: &[&str]) -> (i32, String) {
    let (status, out, err) = in_folder(name, &[(name, source)], &[&["check"], arguments].concat());
    assert_eq!(out, "");
    (status, err)
}

#[test]
fn a_panic_or_a_deadlock_exits_with_2_and_says_where() {
    let (status, _, errors) = run("panic", "var s []int\n_ = s[3]");
    let expected = "panic: runtime error: index out of range [3] with length 0\n\n\
                    goroutine 1 [running]:\nmain.main(...)\n\tmain.go:5\n";
    assert_eq!((status, &*errors), (2, expected));

    let (status, _, errors) =
        run("other", "type code int\ngo func() { panic(code(7)) }()\nselect {}");
    assert!(
        status == 2
            && errors.starts_with("panic: main.code(7)\n")
            && errors.contains("main.main.func1(...)\n\tmain.go:5"),
        "{errors}"
    );

    let (status, _, errors) = run("deadlock", "<-make(chan int)");
    assert!(
        status == 2 && errors.starts_with("fatal error: all goroutines are asleep - deadlock!"),
        "{errors}"
    );
    assert!(errors.contains("[chan receive, ") && errors.contains("main.go:4"), "{errors}");
}

#[test]
fn a_compile_error_exits_with_1_and_shows_the_line() {
    let (status, _, errors) = run("wrong", "var n int = \"seven\"\n_ = n");
    assert!(
        status == 1
            && errors.starts_with("main.go:4:13: ")
            && errors.contains("var n int = \"seven\""),
        "{errors}"
    );
    let (status, _, errors) = in_folder("library", &[("a.go", "package a")], &["run", "a.go"]);
    assert!(status == 1 && errors.contains("is not a main package"), "{errors}");
}

#[test]
fn a_module_runs_with_its_packages_its_arguments_and_its_language_version() {
    let main = "\u{feff}package main\r\n\r\nimport (\r\n\"fmt\"\r\n\"os\"\r\n\"example.com/app/größe\"\r\n)\r\n\
                func main() {\r\nvar fs []func() int\r\nfor i := 0; i < 2; i++ { fs = append(fs, func() int { return i }) }\r\n\
                fmt.Println(größe.Zahl, fs[0](), os.Args[1:])\r\nos.Exit(3)\r\n}\r\n";
    let main = main.replace("app/größe", "app/size");
    for (version, first) in [("1.21", 2), ("1.22", 0)] {
        let module = format!("module example.com/app\n\ngo {version}\n");
        let files = [
            ("go.mod", &*module),
            ("größe.go", &main),
            ("size/a.go", "package größe\nvar Zahl = 6 * 7"),
        ];
        let (status, output, errors) = in_folder(version, &files, &["run", ".", "-x", "y z"]);
        assert_eq!((status, output), (3, format!("42 {first} [-x y z]\n")), "{errors}");
    }
}

#[test]
fn ir_shows_a_function_and_its_frame_maps() {
    let source = "package main\n//go:noinline\nfunc keep(p *int) int { println(); return *p }\nfunc main() { keep(new(int)) }";
    let (status, output, _) =
        in_folder("ir", &[("main.go", source)], &["ir", "main.go", "--function", "main.keep"]);
    assert!(
        status == 0 && output.contains("noinline func @main.keep(p: ptr) -> i64 {"),
        "{output}"
    );
    assert!(output.contains("Live pointers at each stop") && output.contains(" (p)"), "{output}");
}

#[test]
fn check_is_silent_about_a_good_package() {
    assert_eq!(check("good.go", "package p\n\nfunc F() {}\n", &[]), (0, String::new()));
}

#[test]
fn check_shows_the_place_and_line_of_an_error() {
    let source = "package main\r\n\r\nfunc main() {\r\n\tprintln(größe)\r\n}\r\n";
    let expected = "bäd.go:4:10: undefined: größe\n    \tprintln(größe)\n    \t        ^\n";
    assert_eq!(check("bäd.go", source, &["bäd.go"]), (1, expected.into()));
}

#[test]
fn check_names_a_file_that_is_missing() {
    let expected = "absent.go: no such file or folder\n";
    assert_eq!(check("other.go", "package p\n", &["absent.go"]), (1, expected.into()));
}

#[test]
fn a_limit_exits_with_2_and_says_which() {
    let limited = |flags: [&str; 2], body: &str| {
        let source =
            format!("package main\n\nfunc main() {{\ndefer func() {{ recover() }}()\n{body}\n}}\n");
        in_folder("limits", &[("main.go", &source)], &["run", flags[0], flags[1], "main.go"])
    };
    for (flags, body, message) in [
        (["--timeout", "200ms"], "for {}", "time limit exceeded"),
        (["--max-memory", "16MiB"], "for s := `x`; ; { s += s }", "memory limit exceeded"),
        (
            ["--max-memory", "16MiB"],
            "var f func(); f = func() { f() }; f()",
            "memory limit exceeded",
        ),
    ] {
        let (status, _, errors) = limited(flags, body);
        assert!(
            status == 2 && errors.contains(message) && errors.contains("main.go:5"),
            "{errors}"
        );
    }
    for flags in [["--timeout", "1h30m"], ["--timeout", "10.5s"], ["--max-memory", "1GiB"]] {
        assert_eq!(limited(flags, "println(1)"), (0, String::new(), "1\n".into()));
    }
    for flags in [["--timeout", "2"], ["--timeout", "0s"], ["--max-memory", "5 apples"]] {
        assert!(limited(flags, "").2.contains("it takes"));
    }
}
