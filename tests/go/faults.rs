//! The command on a system that refuses things. It gives the result or a clear error, and no signal.

use std::process::{Command, Stdio};

use crate::{folder, gort, outcome};

const BUSY: &str = "package main
import `time`
func deep(n int) int { if n == 0 { return 0 }; return deep(n-1)*n + 1 }
func main() {
    done, table := make(chan int), map[int][]byte{}
    for i := range 50 { go func() { time.Sleep(1000); done <- deep(i * 2000) }() }
    for range 50 { <-done }
    for i := range 200000 { table[i] = make([]byte, 200) }
    println(len(table))
}";

fn with_address_space(name: &str, mib: usize, source: &str) -> (i32, String) {
    let script = format!("ulimit -v {}; exec \"$0\" run main.go", mib << 10);
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_gort")]).env("GOMAXPROCS", "2");
    let (status, _, errors) = outcome(shell.current_dir(folder(name, &[("main.go", source)])));
    (status, errors)
}

#[test]
fn a_small_address_space_is_enough_or_is_refused() {
    let (status, errors) = with_address_space("small space", 300, BUSY);
    assert!(status == 1 && errors.contains("a stack of 512 MiB"), "{errors}");
    assert_eq!(with_address_space("small space", 2048, BUSY), (0, "200000\n".into()));
}

#[test]
fn memory_that_the_system_refuses_is_a_fatal_error() {
    for body in [
        "var all [][]byte; for { all = append(all, make([]byte, 1<<24)) }",
        "all := map[int][15]int{}; for { all[len(all)] = [15]int{} }",
        "var f func(int) int; f = func(n int) int { var a [999]int; a[n%999] = n; return f(n+1) + a[n%7] }; f(0)",
    ] {
        let source = format!("package main\nfunc main() {{ {body} }}");
        let (status, errors) = with_address_space("refused memory", 1024, &source);
        assert!(
            status == 2 && errors.starts_with("fatal error: ") && errors.contains("memory"),
            "{errors}"
        );
    }
}

#[test]
fn a_thread_that_the_system_refuses_is_an_error() {
    let folder = folder("no threads", &[("main.go", BUSY)]);
    for flags in [&[][..], &["--timeout", "1m"], &["--seed", "1"]] {
        let mut run = gort(&[&["run"], flags, &["main.go"]].concat());
        // No address space has room for so large a stack.
        let (status, _, errors) =
            outcome(run.env("RUST_MIN_STACK", (1u64 << 50).to_string()).current_dir(&folder));
        assert!(status != 0 && errors.starts_with("cannot start a thread"), "{errors}");
    }
}

#[test]
fn output_that_nobody_reads_ends_the_program_or_is_an_error_in_it() {
    let source = "package main
        import `os`
        func main() { for { if _, err := os.Stdout.WriteString(`line`); err != nil { panic(err) } } }";
    let mut run = gort(&["run", "main.go"]);
    run.current_dir(folder("closed output", &[("main.go", source)]));
    let mut child = run.stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().code(), Some(141));
    let (status, _, errors) = outcome(run.stdout(std::fs::File::create("/dev/full").unwrap()));
    assert!(status == 2 && errors.contains("no space left on device"), "{errors}");
}
