//! Mutants of our own test inputs. Each is accepted or gets a message, and never a panic or a hang.

use std::ffi::OsString;
use std::fmt::Display;
use std::fs;
use std::ops::Range;
use std::os::unix::ffi::OsStringExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use fastrand::Rng;
use gort::codegen::{self, Module};
use gort::runtime::{Config, Instance, Runtime};
use gort_golang::{Loader, SourceFile};
use gort_golang_host::externs;
use gort_golang_lower::{loader, lower};

use crate::campaign::{self, Counts, count};
use crate::generator;
use crate::mutation::mutate;

/// How far a mutant got.
type Fate = &'static str;
const ACCEPTED: Fate = "accepted";

/// Tries a mutant for each seed, in a folder that is its own while it runs.
fn fuzz<Try>(test: &str, quick: Range<u64>, prepare: impl FnOnce() -> Try)
where
    Try: Fn(&mut Rng, &Path) -> Result<(), Fate>,
{
    let counts: Counts =
        campaign::run(&format!("parsers::{test}"), quick.clone(), quick.end, |seeds| {
            let (attempt, mut failed) = (prepare(), Vec::new());
            let folder = campaign::folder(&format!("{test}-{}", seeds.start));
            for seed in seeds {
                eprintln!("seed {seed}");
                match catch_unwind(AssertUnwindSafe(|| attempt(&mut Rng::with_seed(seed), &folder)))
                {
                    Ok(fate) => count(fate.err().unwrap_or(ACCEPTED), 1),
                    Err(_) => failed.push(seed),
                }
            }
            assert!(failed.is_empty(), "run each of these alone, and see {folder:?}: {failed:?}");
        });
    if counts.values().sum::<u64>() >= quick.end {
        assert!(counts.len() > 1 && counts.contains_key(ACCEPTED), "all mutants have one fate");
    }
}

fn refused<E: Display>(fate: Fate) -> impl Fn(E) -> Fate {
    move |error| {
        assert!(!error.to_string().trim().is_empty());
        fate
    }
}

/// The files of some folders of the repository that have that extension.
fn inputs(folders: &[&str], extension: &str) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries = folders.iter().flat_map(|folder| root.join(folder).read_dir().unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension() == Some(extension.as_ref()));
    paths.sort();
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

const GO_WORDS: &str = "nil _ iota true any error comparable int uint8 uintptr float32 complex128 string \
    struct{} []int [0]int [...]int [1<<40]int *int map[int]int func() func(){} interface{} chan <- ... ~ := \
    len cap new make append copy clear min real complex close panic recover print 'a' \"\" 1i 1<<62 \
    break continue goto fallthrough return defer go range select switch case default for if else \
    const var type func import init main ( ) [ ] { } , ; . : & * ^";

#[test]
fn go_source() {
    fuzz("go_source", 0..300, || {
        let folders = [
            "tests/go/programs/language",
            "tests/go/programs/behaviour",
            "golang/tests",
            "examples/go",
        ];
        let written = inputs(&folders, "go");
        move |rng, folder| {
            let (file, seed) = (folder.join("main.go"), rng.u64(..1000));
            let generated = rng.bool().then(|| generator::source(seed..seed + 1));
            let original = generated.as_ref().unwrap_or(rng.choice(&written).unwrap());
            fs::write(&file, mutate(rng, original.as_bytes(), GO_WORDS)).unwrap();
            let mut program =
                loader().load_paths(&[file]).map_err(refused("refused by the checker"))?;
            let module = lower(&mut program, externs()).map_err(refused("refused by lowering"))?;
            match module.explain(|name| name.starts_with("main.")) {
                Err(error @ codegen::Error::Invalid { .. }) => {
                    panic!("lowering broke a rule: {error}")
                }
                result => result.map(drop).map_err(refused("refused by the code generator")),
            }
        }
    });
}

const WORKSPACE: [(&str, &str); 9] = [
    (
        "go.work",
        "go 1.26.0\ntoolchain go1.26.3\nuse (\n\t./app\n\t\"./lib\" // ours\n)\nreplace b.org/b v1.2.0 => ./fork\n",
    ),
    (
        "app/go.mod",
        "module \"a.org/app/v2\"\ngo 1.22rc1\nrequire (\n\ta.org/lib v0.0.0-20240101-abcdef\n\tb.org/b v1.2.0 // indirect\n)\n\
         exclude b.org/b v1.1.0+incompatible\nretract [v2.0.0, v2.1.0]\ngodebug x=1\nreplace b.org/b => `../fork`\n",
    ),
    ("lib/go.mod", "module a.org/lib\ngo 1.16\nrequire b.org/b v1.0.0-RC.1\n"),
    ("fork/go.mod", "module b.org/b\n"),
    (
        "app/new.go",
        "// A.\n\n//go:build (linux || !cgo) && go1.21 && !(windows && amd64.v1)\n\npackage main\n",
    ),
    ("app/old.go", "/* A. */\n// +build linux,!arm darwin\n// +build !go1.99\n\npackage main\n"),
    (
        "app/main.go",
        "package main\nimport (_ \"a.org/lib\"; _ \"b.org/b\"; _ \"embed\")\n//go:embed \"go.mod\" `g[a-z].m?d*`\nvar s string\nfunc main() {}\n",
    ),
    ("lib/lib.go", "package lib\n"),
    ("fork/b.go", "package b\n"),
];
const MODULE_WORDS: &str = "module go require replace exclude retract use tool ignore => ( ) [ ] , . .. v1 \
    v1.0.0 v2.0.0- +build go:build go1. ! && || \"\" all: @ * a.org/lib";

#[test]
fn modules_and_build_constraints() {
    fuzz("modules_and_build_constraints", 0..400, || {
        |rng, folder| {
            let mutated = rng.usize(..7);
            for (index, (name, text)) in WORKSPACE.into_iter().enumerate() {
                let text = if index == mutated {
                    mutate(rng, text.as_bytes(), MODULE_WORDS)
                } else {
                    text.into()
                };
                let leaves = |word: &[u8]| {
                    word.starts_with(b"../..") || word.starts_with(b"/") && !word.starts_with(b"//")
                };
                if name.contains("go.")
                    && text.split(|byte| b" \t\r\n\"`".contains(byte)).any(leaves)
                {
                    return Err("skipped, as they name a path elsewhere");
                }
                fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
                if fs::read(folder.join(name)).ok().as_ref() != Some(&text) {
                    fs::write(folder.join(name), text).unwrap();
                }
            }
            if mutated > 0 && rng.bool() {
                fs::write(folder.join("go.work"), "go 1.26\nuse ./app\nreplace a.org/lib => ./lib")
                    .unwrap();
            }
            Loader::default()
                .load_paths(&[folder.join("app")])
                .map(drop)
                .map_err(refused("refused"))
        }
    });
}

const IR_WORDS: &str = "i8 i16 i32 i64 f32 f64 ptr null {} {ptr} 1_i8 1_i32 0.5_f32 chan export opaque wrapper \
    noinline cold unwind recovered slot var layout global data file line func jump branch switch return \
    unreachable move add sub mul load store copy clear new call go defer closure run_defers recover resume \
    panic check_nil check_index choose hide poll make_map map_find map_assign map_next new_array $ @ # % : , = { }";

#[test]
fn ir_text() {
    fuzz("ir_text", 0..2000, || {
        // The string literals of the tests are most of the IR that we have.
        let sources = inputs(&["tests/native", "examples"], "rs");
        let literals = sources.iter().flat_map(|source| source.split('"'));
        let mut originals: Vec<_> = (literals.filter(|text| text.contains("func ")))
            .filter(|text| Module::parse(text, &[]).is_ok())
            .map(|text| (text.to_owned(), Vec::new()))
            .collect();
        assert!(originals.len() > 20);
        let source = SourceFile::new(
            "a.go",
            "package main\nfunc main() { m := map[string]*int{}; for k := range m { defer print(m[k]) } }",
        );
        let lowered = lower(&mut loader().load_sources(vec![source]).unwrap(), externs()).unwrap();
        originals.push((lowered.to_string(), lowered.externs));
        move |rng, folder| {
            let (text, externs) = rng.choice(&originals).unwrap();
            let text =
                String::from_utf8_lossy(&mutate(rng, text.as_bytes(), IR_WORDS)).into_owned();
            fs::write(folder.join("mutant.ir"), &text).unwrap();
            let mut module =
                Module::parse(&text, externs).map_err(refused("refused by the parser"))?;
            module.verify().map_err(refused("refused by the verifier"))?;
            Module::parse(&module.to_string(), externs).expect("what is printed parses");
            module.unoptimized = rng.u8(..4) == 0;
            module.explain(|_| true).map(drop).map_err(refused("refused by the code generator"))
        }
    });
}

const SETTINGS: [(&str, &str); 7] = [
    ("GOCOPYSTACK", "0"),
    ("GOPRECISESTACK", "1"),
    ("GOMAXPROCS", "4"),
    ("GOGC", "100"),
    ("GOMEMLIMIT", "512MiB"),
    ("GOMEMLIMIT", "16777215 TiB"),
    ("GODEBUG", "stackstress=7,other=x, gcstress=3,gctrace=0"),
];

#[test]
fn configuration() {
    fuzz("configuration", 0..1000, || {
        let text = "export func list(n: i64) -> i64 {
            head: ptr = new {ptr}
            branch n, more, done
          more:
            less: i64 = sub n, 1
            less = call @list, less
            collect
            jump done
          done:
            return n
          }";
        let mut module = Module::parse(text, &[]).unwrap();
        module.unoptimized = true;
        // SAFETY: the function touches no memory.
        let program = unsafe { module.load() }.unwrap();
        move |rng, _| {
            let (variable, value) = rng.choice(SETTINGS).unwrap();
            let value = mutate(
                rng,
                value.as_bytes(),
                "off + - = , B 1KiB 16777215TiB 16777216TiB gcstress",
            );
            let value = OsString::from_vec(value);
            let config = Config::from_variables(|name| (name == variable).then(|| value.clone()));
            let config = config.map_err(|error| {
                assert!(error.to_string().contains(variable));
                "refused"
            })?;
            let instance = Instance::new(&Runtime::new(config), &program).unwrap();
            assert_eq!(instance.call("list", &[3i64.into()]).unwrap(), [3i64.into()]);
            Ok(())
        }
    });
}
