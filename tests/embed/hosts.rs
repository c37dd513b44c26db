//! Go's calls of Rust.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex};
use std::time::Duration;

use gort::embed::*;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::calls::PollOnce;
use crate::{assert_says, compile_with, eventually, stressed, tokio};

#[derive(Value, Clone, Debug, PartialEq)]
struct Row {
    row_id: u32,
    cells: Vec<String>,
}

struct Table {
    rows: Mutex<HashMap<u32, Row>>,
    _alive: Arc<()>,
}

fn host() -> HostPackage {
    HostPackage::new("example.com/host")
}

fn start_with(host: HostPackage, options: Options, source: &str) -> Instance {
    let source = format!("import `example.com/host`; {source}");
    compile_with(&Compiler::new().host(host), &source).instantiate(options).unwrap()
}

fn database(alive: Arc<()>) -> HostPackage {
    host()
        .function("Mix(a, b, c, d)", |a: i8, b: f32, c: bool, d: isize| {
            (f64::from(a) * f64::from(b), !c, -d)
        })
        .function("Open", move || {
            Object::new(Table { rows: Mutex::default(), _alive: alive.clone() })
        })
        .function("Table.Put(row)", |table: Object<Table>, row: Row| {
            table.rows.lock().unwrap().insert(row.row_id, row)
        })
        .blocking_function("Table.Get", |table: Object<Table>, id: u32| {
            table.rows.lock().unwrap().get(&id).cloned().ok_or(format!("no row {id}"))
        })
        .async_function("Wait(limit)", |limit: Duration| async move { limit.as_secs() })
}

#[test]
fn functions_objects_and_errors_reach_go() {
    let alive = Arc::new(());
    let instances = stressed(
        &Compiler::new().host(database(alive.clone())),
        "import (`fmt`; `time`; `example.com/host`); var table *host.Table
         func Run() string {
             table = host.Open()
             old := table.Put(host.Row{RowId: 1, Cells: []string{`a`}})
             found, _ := table.Get(1)
             _, err := table.Get(2)
             product, flag, negated := host.Mix(-2, 1.5, false, 9)
             return fmt.Sprint(old, found, table.Put(found), err, product, flag, negated, host.Wait(time.Minute))
         }
         func Forget() { table = nil }
         func Forge() { new(host.Table).Get(1) }",
    );
    let before = Arc::strong_count(&alive);
    for instance in &instances {
        let ran = instance.function::<fn() -> String>("Run").unwrap().call().unwrap();
        assert_eq!(ran, "<nil> {1 [a]} &{1 [a]} no row 2 -3 true -9 60");
        assert_says(
            instance.function::<fn()>("Forge").unwrap().call().unwrap_err(),
            "not made by the host",
        );
    }
    assert_eq!(Arc::strong_count(&alive), before + 3);
    instances[0].function::<fn()>("Forget").unwrap().call().unwrap();
    instances[0].collect().unwrap();
    eventually(|| Arc::strong_count(&alive) == before + 2);
    drop(instances);
    eventually(|| Arc::strong_count(&alive) == 1);
}

#[test]
fn the_stub_is_go_that_declares_the_same_package() {
    let stub = database(Arc::default()).stub().unwrap();
    for line in [
        "type Row struct {\n\tRowId uint32\n\tCells []string\n}",
        "func Mix(a int8, b float32, c bool, d int) (float64, bool, int) {",
        "func (*Table) Put(row Row) *Row {",
        "func (*Table) Get(uint32) (Row, error) {",
        "func Wait(limit time.Duration) uint64 {",
    ] {
        assert_says(&stub, line);
    }
    Compiler::new().source(&stub).unwrap();

    let refusal = |host| {
        Compiler::new().host(host).source("package p\nimport _ `example.com/host`").unwrap_err()
    };
    assert_says(refusal(host().function("log", || ())), "starts with a capital");
    assert_says(refusal(host().function("F() {}; func G", || ())), "a name for each");
    assert_says(refusal(host().function("Row.Len", |_: Row| ())), "Object<Row>");
    assert_says(refusal(host().function("F", || ()).function("F", || ())), "redeclared");
    assert_says(refusal(host().function("F", |_: Row, _: Object<Row>| ())), "both be named Row");
    #[derive(Value)]
    struct Odd {
        #[go(name = "user-id")]
        id: u8,
    }
    assert_says(refusal(host().function("F", |odd: Odd| odd.id)), "name of a field");
    assert_says(refusal(host().function("F", |_: HashMap<Vec<u8>, u8>| ())), "map key");
}

#[test]
fn a_rust_panic_is_a_go_panic() {
    let host = host()
        .function("Number", || -> i64 { panic!("in a number") })
        .blocking_function("Text", |_: String| -> String { panic!("in a text") })
        .async_function("Later", || async { panic!("in a future") as () });
    let instance = start_with(
        host,
        Options::new(),
        "func Try(which int) (text string) {
             defer func() { text = recover().(error).Error() }()
             []func(){func() { host.Number() }, func() { host.Text(``) }, host.Later, func() { host.Text(\"\\xff\") }}[which]()
             return
         }",
    );
    let attempt = instance.function::<fn(i64) -> String>("Try").unwrap();
    for (text, which) in
        ["in a number", "in a text", "in a future", "needs a Vec<u8>"].iter().zip(0..)
    {
        assert_says(attempt.call(which).unwrap(), text);
    }
}

#[test]
fn host_functions_call_back_to_a_stated_depth() {
    let down =
        |caller: &Caller| caller.function::<fn(i64, i64) -> Result<i64, GoError>>("Down").unwrap();
    let flatten = |called: Result<Result<i64, GoError>, Error>| {
        called.unwrap_or_else(|error| Err(GoError::new(error)))
    };
    let host = host()
        .function("Plain", move |caller: &Caller, n: i64| flatten(down(caller).call(n, 0)))
        .blocking_function("Threaded", move |caller: &Caller, n: i64| {
            let down = down(caller);
            flatten(std::thread::spawn(move || down.call(n, 1)).join().unwrap())
        })
        .async_function("Async", move |caller: &Caller, n: i64| {
            let called = down(caller).call_async(n, 2);
            async move { flatten(called.await) }
        })
        .function("Each", |visit: Function<fn(String)>| {
            ["a", "b"].iter().try_for_each(|&it| visit.call(it))
        });
    let source = "import (`runtime`; `example.com/host`)
         func Down(n, way int64) (int64, error) {
             if n == 0 { go func() {}(); runtime.GC(); return 0, nil }
             own := &n
             below, err := []func(int64) (int64, error){host.Plain, host.Threaded, host.Async}[way](n - 1)
             return *own + below, err
         }
         func Join() (all string) { host.Each(func(s string) { all += s }); return }";
    for instance in stressed(&Compiler::new().host(host), source) {
        let down = instance.function::<fn(i64, i64) -> Result<i64, GoError>>("Down").unwrap();
        (0..3).for_each(|way| assert_eq!(down.call(10, way).unwrap().unwrap(), 55));
        assert_eq!(instance.scope(|| down.call(10, 0)).unwrap().unwrap(), 55);
        assert_eq!(gort::runtime::block_on(down.call_async(10, 0)).unwrap().unwrap(), 55);
        for way in [0, 2] {
            assert_says(down.call(1_000_000, way).unwrap().unwrap_err(), "more than 100 deep");
        }
        assert_eq!(instance.function::<fn() -> String>("Join").unwrap().call().unwrap(), "ab");
    }
}

#[test]
fn blocking_functions_overlap() {
    let barrier = Barrier::new(5);
    let instance = start_with(
        host().blocking_function("Meet", move || barrier.wait().is_leader()),
        Options::new(),
        "func Leaders() (n int) {
             led := make(chan bool)
             for range 5 { go func() { led <- host.Meet() }() }
             for range 5 { if <-led { n++ } }
             return
         }",
    );
    assert_eq!(instance.function::<fn() -> i64>("Leaders").unwrap().call().unwrap(), 1);
}

#[test]
fn closures_go_both_ways() {
    let source = "var kept func(string) (int, error)
         func Keep(f func(string) (int, error)) { kept = f }
         func Kept() func(string) (int, error) { return kept }
         func Length(s string) (int, error) { return len(s), nil }";
    type Parse = fn(String) -> Result<i64, GoError>;
    for instance in stressed(&Compiler::new(), source) {
        let keep = instance.function::<fn(Function<Parse>)>("Keep").unwrap();
        let kept = instance.function::<fn() -> Function<Parse>>("Kept").unwrap();
        assert_says(kept.call().unwrap().call("1").unwrap_err(), "nil pointer");
        keep.call(Callback::new(|text: String| text.parse::<i64>())).unwrap();
        instance.collect().unwrap();
        assert_eq!(kept.call().unwrap().call("12").unwrap().unwrap(), 12);
        assert_says(kept.call().unwrap().call("x").unwrap().unwrap_err(), "invalid digit");
        keep.call(Callback::new_async(|text: String| async move { text.parse::<i64>() })).unwrap();
        assert_eq!(kept.call().unwrap().call("13").unwrap().unwrap(), 13);
        keep.call(instance.function::<Parse>("Length").unwrap()).unwrap();
        assert_eq!(kept.call().unwrap().call("abc").unwrap().unwrap(), 3);
    }
}

#[test]
fn state_belongs_to_an_instance_or_to_a_call() {
    let host = host().function("Who", |caller: &Caller| {
        let user = caller.call_state::<&str>().map_or("nobody", |user| *user);
        format!("{user}@{}", caller.state::<String>().unwrap())
    });
    let instance = start_with(
        host,
        Options::new().state("acme".to_owned()),
        "import `time`; var late, heard = make(chan bool), make(chan string)
         func Ask() []string {
             go func() { <-late; heard <- host.Who() }()
             go func() { go func() { heard <- host.Who() }() }()
             child := <-heard
             time.AfterFunc(1, func() { heard <- host.Who() })
             return []string{host.Who(), child, <-heard}
         }
         func Late() string { late <- true; return <-heard }",
    );
    let ask = instance.function::<fn() -> Vec<String>>("Ask").unwrap();
    assert_eq!(ask.with_state("ann").call().unwrap(), ["ann@acme", "ann@acme", "nobody@acme"]);
    let late = instance.function::<fn() -> String>("Late").unwrap();
    assert_eq!(late.with_state("bob").call().unwrap(), "nobody@acme");
    assert_eq!(instance.state::<String>().unwrap(), "acme");
}

#[test]
fn async_functions_use_the_callers_tokio() {
    let host = host().async_function("Echo", |text: String| async move {
        tokio::time::sleep(Duration::from_millis(2)).await;
        let (mut near, mut far) = tokio::net::UnixStream::pair()?;
        near.write_all(text.as_bytes()).await?;
        drop(near);
        let mut heard = String::new();
        far.read_to_string(&mut heard).await.map(|_| heard)
    });
    let source = "var heard = make(chan string)
         func Start(n int) { for range n { go func() { text, _ := host.Echo(`ab`); heard <- text }() } }
         func Hear(n int) (all int) { for range n { all += len(<-heard) }; return }
         func Both(n int) int { Start(n); return Hear(n) }";
    let instance = start_with(host.clone(), Options::new(), source);
    let both = instance.function::<fn(i64) -> i64>("Both").unwrap();
    assert_eq!(tokio().block_on(both.call_async(100)).unwrap(), 200);

    let tokio = tokio::runtime::Runtime::new().unwrap();
    assert_eq!(tokio.block_on(tokio.spawn_blocking(move || both.call(3))).unwrap().unwrap(), 6);
    let handle = tokio.handle().clone();
    let instance =
        start_with(host, Options::new().executor(move |task| _ = handle.spawn(task)), source);
    instance.function::<fn(i64)>("Start").unwrap().call(100).unwrap();
    assert_eq!(instance.function::<fn(i64) -> i64>("Hear").unwrap().call(100).unwrap(), 200);
}

#[test]
fn pending_futures_end_with_a_dropped_call_or_instance() {
    let (started, alive) = (Arc::new(AtomicUsize::new(0)), Arc::new(()));
    let (count, token) = (started.clone(), Arc::downgrade(&alive));
    let host = host().async_function("Hang", move || {
        let alive = token.upgrade();
        count.fetch_add(1, SeqCst);
        async move { std::future::pending::<Result<(), GoError>>().await.map(|()| drop(alive)) }
    });
    let source = "import `context`; var heard = make(chan bool, 1)
         func Hang() { heard <- host.Hang() == context.Canceled }
         func Hear() bool { return <-heard }; func Leave() { go host.Hang() }";
    let tokio = tokio::runtime::Runtime::new().unwrap();
    let handle = tokio.handle().clone();
    for options in [Options::new(), Options::new().executor(move |task| _ = handle.spawn(task))] {
        let instance = start_with(host.clone(), options, source);
        let call = tokio.spawn(instance.function::<fn()>("Hang").unwrap().call_async());
        eventually(|| started.swap(0, SeqCst) == 1);
        std::thread::sleep(Duration::from_millis(20));
        call.abort();
        assert!(instance.function::<fn() -> bool>("Hear").unwrap().call().unwrap());
        instance.function::<fn()>("Leave").unwrap().call().unwrap();
        eventually(|| started.swap(0, SeqCst) == 1);
        assert_eq!(Arc::strong_count(&alive), 2);
        drop(instance);
        eventually(|| Arc::strong_count(&alive) == 1);
    }
}

#[test]
fn an_objects_destructor_may_call_the_instance() {
    struct Guard(Function<fn() -> i64>);
    impl Drop for Guard {
        fn drop(&mut self) {
            _ = self.0.call();
        }
    }
    let instance = start_with(
        host().function("Guard.Touch", |_: Object<Guard>| ()),
        Options::new(),
        "import (`runtime`; `time`); var count int64
         func Count() int64 { count++; return count }
         func Peek() int64 { runtime.GC(); return count }
         func Outlive(*host.Guard) { go func() { runtime.GC(); time.Sleep(time.Millisecond) }() }
         func Untaken(int, *host.Guard) {}",
    );
    let guard = || Object::new(Guard(instance.function("Count").unwrap()));
    instance.function::<fn(Object<Guard>)>("Outlive").unwrap().call(guard()).unwrap();
    let number = instance.function::<fn() -> Handle>("Peek").unwrap().call().unwrap();
    let untaken = instance.function::<fn(Handle, Object<Guard>)>("Untaken").unwrap();
    drop(untaken.call_async(number, guard()).poll_once());
    let peek = instance.function::<fn() -> i64>("Peek").unwrap();
    eventually(|| peek.call().unwrap() == 2);
}

#[test]
fn a_host_function_may_drop_its_own_instance() {
    let slot = Arc::new(Mutex::new(None));
    let own = slot.clone();
    let host =
        host().function("Quit", move || drop::<Option<Instance>>(own.lock().unwrap().take()));
    for is_async in [false, true] {
        let instance =
            start_with(host.clone(), Options::new(), "func Run() { host.Quit(); for {} }");
        let run = instance.function::<fn()>("Run").unwrap();
        *slot.lock().unwrap() = Some(instance);
        let outcome = if is_async { gort::runtime::block_on(run.call_async()) } else { run.call() };
        assert!(matches!(outcome, Err(Error::Ended)));
    }
}
