//! Imports, streams, the environment and files.

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};

use gort::embed::*;

use crate::{assert_says, compile};

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Log {
    fn take(&self) -> String {
        String::from_utf8(std::mem::take(&mut self.0.lock().unwrap())).unwrap()
    }
}

#[test]
fn the_host_decides_about_imports() {
    let source = |text| format!("package p; {text}");
    let strict = Compiler::new().host(HostPackage::new("host")).imports(|path| path == "fmt");
    strict.source(&source("import (_ `fmt`; _ `host`)")).unwrap();
    assert_says(
        strict.source(&source("import _ `os`")).unwrap_err(),
        "1:21: the host does not allow importing os",
    );
    assert_says(
        strict.source(&source("import _ `internal/bridge`")).unwrap_err(),
        "internal package",
    );

    for text in [
        "import `unsafe`; var _ unsafe.Pointer",
        "import `reflect`; var _ = (*[9]int)(reflect.ValueOf(new(int)).UnsafePointer())",
        "import `reflect`; var _ = reflect.ValueOf(reflect.NewAt)",
        "import `sync/atomic`; var _ = atomic.LoadPointer",
    ] {
        assert_says(Compiler::new().source(&source(text)).unwrap_err(), "the host does not allow");
        // SAFETY: none of it is run.
        unsafe { Compiler::new().allow_unsafe() }.source(&source(text)).unwrap();
    }
    for text in [
        "import `sync/atomic`; var _ = (*atomic.Pointer[[9]int])(new(atomic.Pointer[int]))",
        "import `weak`; var _ = weak.Pointer[[9]int](weak.Make(new(int)))",
        "import `unique`; var _ = unique.Handle[[9]int](unique.Make(1))",
    ] {
        assert_says(Compiler::new().source(&source(text)).unwrap_err(), "cannot convert");
    }
}

#[test]
fn streams_arguments_and_environment_are_only_those_given() {
    let package = compile(
        "import (`fmt`; `io`; `os`)
         func Run() string {
             input, _ := io.ReadAll(os.Stdin)
             fmt.Printf(`out %s`, input); fmt.Fprint(os.Stderr, `err `); println(1)
             info, _ := os.Stdout.Stat()
             _, other := os.NewFile(3, `other`).Stat()
             _, file := os.ReadFile(`/etc/passwd`)
             os.Stdout.Close()
             return fmt.Sprint(os.Args, os.Environ(), info.Mode(), other, file)
         }",
    );
    let run = |options| {
        package
            .instantiate(options)
            .unwrap()
            .function::<fn() -> String>("Run")
            .unwrap()
            .call()
            .unwrap()
    };
    let refusals = "prw------- stat other: bad file descriptor open /etc/passwd: permission denied";
    assert_eq!(run(Options::new()), format!("[plugin] [] {refusals}"));
    let (out, err) = (Log::default(), Log::default());
    let options = Options::new().args(["a", "b"]).env("K", "old").env("K", "v").stdin(&b"in"[..]);
    assert_eq!(
        run(options.stdout(out.clone()).stderr(err.clone())),
        format!("[a b] [K=v] {refusals}")
    );
    assert_eq!([out.take(), err.take()], ["out in", "err 1\n"]);
}

const FILES: &str = "import (`fmt`; `os`; `time`)
    func Read(name string) (string, error) { text, err := os.ReadFile(name); return string(text), err }
    func Change(name string) (errs []string) {
        for _, err := range []error{
            os.WriteFile(name, []byte(`new`), 0o600), os.Chmod(name, 0o400), os.Chtimes(name, time.Now(), time.Now()),
            os.Truncate(name, 1), os.Link(name, `twin`), os.Rename(name, `moved`), os.Remove(name), os.Mkdir(name, 0o700),
        } { errs = append(errs, fmt.Sprint(err)) }
        return
    }
    func Tour() string {
        must := func(err error) { if err != nil { panic(err) } }
        must(os.MkdirAll(`a/b/c`, 0o700)); must(os.Chdir(`a/b`)); must(os.WriteFile(`c/f`, []byte(`deep`), 0o600))
        must(os.Symlink(`/a/b/c/f`, `../link`)); must(os.Chmod(`../link`, 0o640|os.ModeSetuid))
        here, _ := os.Getwd(); text, _ := os.ReadFile(`/a/link`); target, _ := os.Stat(`../link`); link, _ := os.Lstat(`../link`)
        entries, _ := os.ReadDir(`..`)
        must(os.Chdir(`../../../..`)); top, _ := os.Getwd(); must(os.RemoveAll(`a`))
        return fmt.Sprint(here, ` `, string(text), ` `, target.Mode(), link.Mode().Type(), entries, ` `, top)
    }
    var open []*os.File
    func Hoard() (int, string) { for { f, err := os.Open(`inside`); if err != nil { return len(open), err.Error() }; open = append(open, f) } }";

#[test]
fn files_stay_inside_the_folder_that_is_given() {
    let outer = Path::new(env!("CARGO_TARGET_TMPDIR")).join("embedded files");
    let (root, secret) = (outer.join("root"), outer.join("secret"));
    _ = std::fs::remove_dir_all(&outer);
    std::fs::create_dir_all(&root).unwrap();
    std::fs::write(&secret, "secret").unwrap();
    std::fs::write(root.join("inside"), "inside").unwrap();
    std::os::unix::fs::symlink(&outer, root.join("absolute")).unwrap();
    std::os::unix::fs::symlink("..", root.join("up")).unwrap();
    let (package, before) = (compile(FILES), std::fs::metadata(&secret).unwrap());
    let [reader, writer] = [Access::Read, Access::Write]
        .map(|it| package.instantiate(Options::new().files(&root, it)).unwrap());

    let read = reader.function::<fn(String) -> Result<String, GoError>>("Read").unwrap();
    for name in ["inside", "/inside", "../../inside", "up/inside"] {
        assert_eq!(read.call(name).unwrap().unwrap(), "inside");
    }
    let change = |on: &Instance, name| {
        on.function::<fn(String) -> Vec<String>>("Change").unwrap().call(name).unwrap()
    };
    change(&reader, "inside").iter().for_each(|error| assert_says(error, "read-only file system"));
    for name in ["../secret", "up/secret", "absolute/secret", secret.to_str().unwrap()] {
        assert_says(read.call(name).unwrap().unwrap_err(), "no such file");
    }
    for name in ["../secret", "up/secret", "absolute/secret", secret.to_str().unwrap()] {
        change(&writer, name);
    }
    let after = std::fs::metadata(&secret).unwrap();
    assert_eq!(
        (after.modified().unwrap(), after.permissions()),
        (before.modified().unwrap(), before.permissions())
    );
    assert_eq!(std::fs::read_to_string(&secret).unwrap(), "secret");

    let tour = writer.function::<fn() -> String>("Tour").unwrap().call().unwrap();
    assert_eq!(tour, "/a/b deep -rw-r----- L--------- [d b/ L link] /");
    let hoard = writer.function::<fn() -> (i64, String)>("Hoard").unwrap().call().unwrap();
    assert_eq!(hoard, (125, "open inside: too many open files".into()));
    assert_says(
        package.instantiate(Options::new().files(&secret, Access::Read)).unwrap_err(),
        "Not a directory",
    );
}
