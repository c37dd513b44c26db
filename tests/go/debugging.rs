//! `--leaks`, `--seed`, `--stats` and `--trace`.

use std::collections::HashSet;
use std::process::Command;

use serde_json::Value;

use crate::{MODES, assert_refused, folder, gort, outcome};

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/go/programs/debugging");

/// `gort run` with these words, among the programs.
fn run(words: &str) -> Command {
    let mut command = gort(&["run"]);
    command.args(words.split(' ')).current_dir(PROGRAMS);
    command
}

#[test]
fn exactly_the_leaked_goroutines_are_listed_with_their_lines() {
    let source = std::fs::read_to_string(format!("{PROGRAMS}/leaks.go")).unwrap();
    let line_of = |mark: String| Some(source.lines().position(|line| line.ends_with(&mark))? + 1);
    let places = |n| Some([line_of(format!("// leaks {n}"))?, line_of(format!("// starts {n}"))?]);
    let expected: Vec<_> = (1..).map_while(places).collect();
    assert_eq!(expected.len(), 10);

    let cases = [("leaks.go", 0, MODES[0]), ("leaks.go exit", 3, MODES[1])];
    for (words, status, mode) in cases.into_iter().chain([("--seed 1 leaks.go", 0, MODES[0])]) {
        let (actual, _, errors) = outcome(run(&format!("--leaks {words}")).envs(mode));
        let lines = |report: &str| -> Vec<usize> {
            let places = report.split(" at leaks.go:").skip(1);
            places.map(|rest| rest.split(',').next().unwrap().parse().unwrap()).collect()
        };
        let mut found: Vec<_> = errors.lines().map(lines).collect();
        found.sort();
        assert!(actual == status && found == expected, "{words}: {actual}\n{errors}");
    }
    assert_eq!(outcome(&mut run("leaks.go")), (0, String::new(), String::new()));
}

#[test]
fn many_goroutines_that_leak_alike_take_one_line() {
    let source = "package main\nimport \"time\"\nfunc main() {\n\
                  for range 1000 { go func() { select {} }() }\ntime.Sleep(time.Second)\n}";
    let folder = folder("alike", &[("main.go", source)]);
    let (_, _, errors) = outcome(run("--leaks --seed 1 main.go").current_dir(folder));
    let expected = "leaked goroutine 2 and 999 more [select] in main.main.func1 at main.go:4, \
                    started by main.main at main.go:4\n";
    assert_eq!(errors, expected);
}

#[test]
fn a_seed_repeats_its_run_beside_other_work_and_another_seed_gives_another() {
    let output = |seed| {
        let (status, output, errors) = outcome(&mut run(&format!("--seed {seed} repeatable.go")));
        assert!(status == 0, "{errors}");
        output
    };
    let outputs = std::thread::scope(|scope| {
        let runs = [7, 7, 7, 7, 7, 7, 8].map(|seed| scope.spawn(move || output(seed)));
        runs.map(|run| run.join().unwrap())
    });
    outputs[..6].iter().for_each(|output| assert_eq!(output, &outputs[0]));
    for (one, other) in outputs[0].lines().zip(outputs[6].lines()).take(2) {
        assert_ne!(one, other);
    }
}

#[test]
fn a_few_seeds_find_a_flaky_bug_and_replay_it() {
    for (bug, failure) in [("increment", 1), ("atomics", 1), ("check-then-act", 1), ("deadlock", 2)]
    {
        let attempt = |seed| outcome(&mut run(&format!("--seed {seed} flaky.go {bug}")));
        let mut attempts = (0..40).map(|seed| (seed, attempt(seed)));
        let (seed, found) = attempts.find(|(_, (status, ..))| *status != 0).expect(bug);
        assert_eq!(found.0, failure, "{bug}: {found:?}");
        assert_eq!(attempt(seed), found);
        assert!(attempts.any(|(_, (status, ..))| status == 0), "{bug} shows with every seed");
    }
}

#[test]
fn sleeps_and_spins_take_virtual_time_in_programs_and_in_tests() {
    let test = r#"package clock
        import ("sync/atomic"; "testing"; "time")
        func TestClock(t *testing.T) {
            start := time.Now()
            time.Sleep(24 * time.Hour)
            for time.Since(start) < 24*time.Hour+time.Minute {}
            var rang atomic.Bool
            time.AfterFunc(time.Millisecond, func() { rang.Store(true) })
            for !rang.Load() {}
            if late := time.Since(start) - 24*time.Hour - time.Minute; late > time.Second {
                t.Fatal(late)
            }
        }"#;
    let folder = folder("clock", &[("go.mod", "module clock\ngo 1.26"), ("clock_test.go", test)]);
    let (status, output, _) =
        outcome(gort(&["test", "--seed", "5", "-v", "-timeout=0"]).current_dir(folder));
    assert!(status == 0 && output.contains("--- PASS: TestClock (86460.0"), "{output}");
}

/// It grows a stack, collects while that is shallow, and ends as its argument says.
const BUSY: &str = r#"package main
import ("os"; "runtime")
func down(n int) int { if n == 0 { runtime.GC(); return 0 }; return down(n-1) ^ n }
func dive(done chan int) { done <- down(100_000); select {} }
func main() {
    done := make(chan int)
//line a"b\c.go:1
    go dive(done)
    <-done
    runtime.GC(); runtime.GC(); runtime.GC()
    switch os.Args[1] {
    case "exit": os.Exit(7)
    case "panic": panic("lost")
    case "deadlock": <-done
    }
}"#;

#[test]
fn statistics_and_a_trace_follow_every_kind_of_end() {
    let folder = folder("busy", &[("main.go", BUSY)]);
    for (end, expected, copies) in
        [("return", 0, "1"), ("exit", 7, "1"), ("panic", 2, "0"), ("deadlock", 2, "1")]
    {
        let mut command = run(&format!("--stats --trace trace.json main.go {end}"));
        let (status, _, errors) = outcome(command.current_dir(&folder).env("GOCOPYSTACK", copies));
        assert_eq!(status, expected, "{errors}");
        let figure = |name: &str| -> usize {
            let line = errors.lines().find_map(|line| line.strip_prefix(name)).expect(&errors);
            line.trim_matches([':', ' ']).parse().unwrap()
        };

        let trace: Value =
            serde_json::from_slice(&std::fs::read(folder.join("trace.json")).unwrap()).unwrap();
        let events = trace["traceEvents"].as_array().unwrap();
        let named = |name: &'static str| events.iter().filter(move |event| event["name"] == name);
        assert_eq!((figure("collections"), named("GC").count()), (4, 4));
        assert_eq!(figure("stack copies"), named("stack copy").count(), "{end}");
        assert_eq!(figure("stack splits"), named("stack split").count(), "{end}");
        assert_eq!(figure("stack shrinks"), named("stack shrink").count(), "{end}");
        let [grown, unused] =
            if copies == "1" { ["copies", "splits"] } else { ["splits", "copies"] }
                .map(|kind| figure(&format!("stack {kind}")));
        assert!(grown >= 10 && unused == 0, "{errors}");
        assert_eq!(figure("stack shrinks") > 0, copies == "1", "{errors}");
        assert!(
            named("heap")
                .any(|it| it["ph"] == "C" && it["args"]["stacks"].as_u64() > Some(1 << 20))
        );

        let turns = events.iter().filter(|event| event["cat"] == "goroutine");
        let names: HashSet<_> = turns.map(|turn| turn["name"].as_str().unwrap()).collect();
        assert_eq!(names, ["goroutine 1 main", "goroutine 2 main.dive"].into());
        let place = &named("goroutine 2 main.dive").next().unwrap()["args"]["started at"];
        assert!(place.as_str().unwrap().ends_with(r#"a"b\c.go:1"#), "{place}");
    }
}

#[test]
fn a_trace_that_cannot_be_written_is_an_error() {
    let source = "package main\nfunc main() { println(\"ran\") }";
    let folder = folder("unwritable", &[("main.go", source)]);
    let run = |words| outcome(run(words).current_dir(&folder));
    let (status, _, errors) = run("--trace missing/trace.json main.go");
    assert!(status == 1 && errors.starts_with("cannot write the trace to missing/"), "{errors}");
    assert_eq!(errors.lines().count(), 1, "the program does not run");

    let (status, _, errors) = run("--trace /dev/full main.go");
    assert!(status == 1 && errors.contains("cannot write the trace to /dev/full"), "{errors}");
    assert_refused(self::run("--trace main.go").current_dir(&folder), "would overwrite Go source");
    assert_eq!(std::fs::read_to_string(folder.join("main.go")).unwrap(), source);
}

#[test]
fn with_a_seed_the_time_limit_is_real_and_the_longest_sleep_never_ends() {
    let source = "package main\nimport \"time\"\nfunc main() {\n\
                  time.Sleep(time.Hour)\nprintln(\"rested\")\ntime.Sleep(1<<63 - 1)\n}";
    let folder = folder("never", &[("main.go", source)]);
    let (status, _, errors) = outcome(run("--seed 1 --timeout 1s main.go").current_dir(folder));
    assert!(status == 2 && errors.starts_with("rested\n"), "{errors}");
    assert!(errors.contains("time limit exceeded"), "{errors}");
}
