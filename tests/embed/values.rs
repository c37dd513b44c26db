//! What crosses, and what is refused.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Debug;
use std::time::Duration;

use gort::embed::*;

use crate::{assert_says, compile, start, stressed};

#[derive(Value, Clone, Debug, Default, PartialEq)]
struct Tree {
    label: String,
    children: Vec<Tree>,
    next: Option<Box<Tree>>,
    weights: BTreeMap<String, Vec<f32>>,
    #[go(name = "OK")]
    fine: bool,
}

#[derive(Value, Clone, Debug, PartialEq)]
struct Pair<T> {
    first: T,
    r#type: i16,
}

const TREE: &str = "type Tree struct {
    hidden int; Weights map[string][]float32; OK bool; Next *Tree; Unknown string
    Children []*Tree; Label string
}";

#[test]
fn values_come_back_as_they_went() {
    let types = [
        "bool",
        "int8",
        "int16",
        "int32",
        "int",
        "uint8",
        "uint16",
        "uint32",
        "uintptr",
        "float32",
        "float64",
        "string",
        "[]byte",
        "[]int16",
        "[]bool",
        "[][]string",
        "[3]uint8",
        "[0]int",
        "map[int8]string",
        "map[string]struct{}",
        "*int",
        "**int",
        "time.Duration",
        "Tree",
        "Celsius",
        "struct{ Type int16; First [2]string }",
        "[]*int",
    ];
    let echo = |(ty, at)| format!("func Echo{at}(x {ty}) {ty} {{ return x }}\n");
    let functions: String = types.iter().zip(0..).map(echo).collect();
    let source = format!("import `time`; type Celsius float64; {TREE}\n{functions}");
    for instance in stressed(&Compiler::new(), &source) {
        fn check<T: Value + Debug + PartialEq>(on: (&Instance, &[&str]), go: &str, values: &[T]) {
            let name = format!("Echo{}", on.1.iter().position(|ty| *ty == go).unwrap());
            let echo = on.0.function::<fn(T) -> T>(&name).unwrap();
            values.iter().for_each(|value| assert_eq!(&echo.call(value).unwrap(), value, "{go}"));
        }
        let on = (&instance, &types[..]);
        check(on, "bool", &[false, true]);
        check(on, "int8", &[i8::MIN, -1, i8::MAX]);
        check(on, "int16", &[i16::MIN, i16::MAX]);
        check(on, "int32", &[i32::MIN, i32::MAX]);
        check(on, "int", &[i64::MIN, i64::MAX]);
        check(on, "uint8", &[u8::MAX]);
        check(on, "uint16", &[u16::MAX]);
        check(on, "uint32", &[u32::MAX]);
        check(on, "uintptr", &[usize::MAX]);
        check(on, "float32", &[-1.5f32, f32::INFINITY]);
        check(on, "Celsius", &[f64::MIN_POSITIVE]);
        check(
            on,
            "string",
            &Vec::from_iter((0..20).map(|len| "é".repeat(len) + &"x".repeat(len % 2))),
        );
        check(on, "string", &[vec![0xffu8, 0, 1]]);
        check(on, "[]byte", &[vec![], vec![7u8; 100_001]]);
        check(on, "[]byte", &[None, Some(Vec::<u8>::new())]);
        check(on, "[]int16", &[vec![-1i16, 2, -3]]);
        check(on, "[]bool", &[vec![true, false, true]]);
        check(on, "[][]string", &[vec![vec![], vec!["a".to_owned(), String::new()]]]);
        check(on, "[3]uint8", &[[1u8, 2, 3]]);
        check(on, "[0]int", &[[0i64; 0]]);
        check(
            on,
            "map[int8]string",
            &[HashMap::<_, _>::from_iter((-50..50i8).map(|n| (n, n.to_string())))],
        );
        check(on, "map[string]struct{}", &[BTreeSet::from(["a".to_owned(), "b".into()])]);
        check(on, "*int", &[None, Some(4i64)]);
        check(on, "*int", &[4i64]);
        check(on, "**int", &[None, Some(None), Some(Some(4i64))]);
        check(on, "[]*int", &[vec![None, Some(4i64)]]);
        check(on, "time.Duration", &[Duration::from_millis(1500)]);
        check(on, types[25], &[Pair { first: ["a".to_owned(), "b".into()], r#type: -2 }]);
        let leaf = Tree { label: "leaf".into(), fine: true, ..Tree::default() };
        let weights = BTreeMap::from([("w".into(), vec![0.5, 2.0])]);
        let (children, next) = (vec![leaf.clone(); 3], Some(leaf.into()));
        check(on, "Tree", &[Tree { children, next, weights, ..Tree::default() }]);
    }
}

#[test]
fn go_sees_what_was_sent() {
    let instance = start(&format!(
        "import `fmt`; {TREE}
         func Show(a int8, b uint16, c []int32, t Tree, d float32, e ...string) (string, int) {{
             return fmt.Sprintf(`%d %d %d %s %t %g %q`, a, b, c, t.Label, t.OK, d, e), len(e)
         }}"
    ));
    type Show = fn(i8, u16, Vec<i32>, Tree, f32, Vec<String>) -> (String, isize);
    let tree = Tree { label: "oak".into(), fine: true, ..Tree::default() };
    let shown = instance.function::<Show>("Show").unwrap().call(
        -3,
        65535,
        &[1, -2],
        tree,
        0.25,
        vec!["x".into()],
    );
    assert_eq!(shown.unwrap(), ("-3 65535 [1 -2] oak true 0.25 [\"x\"]".into(), 1));
}

#[test]
fn a_signature_that_does_not_fit_says_where() {
    let instance = start(
        "type Tree struct{ Label int }; type P *P
         func Add(a, b int) int { return a + b }; func Grow(t Tree) {}; func Loop(p P) {}
         func Any[T any](T) {}; func hidden() {}; func Sum([]*int) {}",
    );
    let add = instance.function::<fn(i64, String) -> i64>("Add").unwrap_err();
    assert_eq!(
        add.to_string(),
        "Add is a func(int, int) int, and not a func(int64, string) int64: \
         in parameter 2, Go has int where Rust has string"
    );
    assert_says(instance.function::<fn(i64, i64) -> i32>("Add").unwrap_err(), "in result 1");
    assert_says(instance.function::<fn(i64) -> i64>("Add").unwrap_err(), "numbers of parameters");
    assert_says(instance.function::<fn(i64, i64)>("Add").unwrap_err(), "numbers of results");
    assert_says(
        instance.function::<fn(i64, i64) -> Result<(), GoError>>("Add").unwrap_err(),
        "has error",
    );
    assert_says(instance.function::<fn(Tree)>("Grow").unwrap_err(), "in field Label, Go has int");
    assert_says(instance.function::<fn(Pair<i64>)>("Grow").unwrap_err(), "no exported field first");
    assert_says(instance.function::<fn(i64)>("Loop").unwrap_err(), "Go has plugin.P");
    assert_says(instance.function::<fn(Vec<i64>)>("Sum").unwrap_err(), "Go has *int");
    for name in ["Any", "hidden", "Missing"] {
        assert_says(instance.function::<fn()>(name).unwrap_err(), "exports no function");
    }
}

#[test]
fn a_value_that_cannot_be_copied_fails_only_its_call() {
    let instance = start(&format!(
        "import `time`; {TREE}
         func Cycle() *Tree {{ t := new(Tree); t.Next = t; return t }}
         func Nil() *Tree {{ return nil }}
         func Binary() string {{ return \"\\xff\" }}
         func Ago() time.Duration {{ return -1 }}"
    ));
    let tree = |name| instance.function::<fn() -> Tree>(name).unwrap().call().unwrap_err();
    assert_says(tree("Cycle"), "has a cycle");
    assert_says(tree("Nil"), "a *plugin.Tree that is not nil");
    assert_says(
        instance.function::<fn() -> String>("Binary").unwrap().call().unwrap_err(),
        "Vec<u8>",
    );
    assert_says(instance.function::<fn() -> Duration>("Ago").unwrap().call().unwrap_err(), "-1 ns");
    assert_eq!(instance.function::<fn() -> Option<Tree>>("Nil").unwrap().call().unwrap(), None);
}

#[test]
fn errors_keep_their_identity() {
    let package = compile(
        "import (`errors`; `fmt`); var ErrGone = errors.New(`gone`)
         func Find(n int) (int, string, error) {
             if n < 0 { return 0, ``, fmt.Errorf(`item %d: %w`, n, ErrGone) }
             return n, `found`, nil
         }
         func Explain(err error) string { return fmt.Sprint(err, errors.Is(err, ErrGone)) }",
    );
    let [one, other] = [(); 2].map(|()| package.instantiate(Options::new()).unwrap());
    let find = one.function::<fn(i64) -> Result<(i64, String), GoError>>("Find").unwrap();
    assert_eq!(find.call(3).unwrap().unwrap(), (3, "found".into()));
    let gone = find.call(-1).unwrap().unwrap_err();
    let explain = |on: &Instance, error| {
        on.function::<fn(Option<GoError>) -> String>("Explain").unwrap().call(error).unwrap()
    };
    assert_eq!(explain(&one, Some(gone.clone())), "item -1: gone true");
    assert_eq!(explain(&other, Some(gone)), "item -1: gone false");
    assert_eq!(explain(&one, Some(GoError::new("mine"))), "mine false");
    assert_eq!(explain(&one, None), "<nil> false");
}

#[test]
fn handles_keep_values_alive_and_fit_only_where_go_allows() {
    let source = "type Shape interface{ Area() int }; type Square struct{ side [20]int }
         func (s Square) Area() int { return s.side[7] * s.side[7] }
         func (s *Square) Double() { s.side[7] *= 2 }
         func New(side int) *Square { s := new(Square); s.side[7] = side; return s }
         func Copy(s Square) Square { return s }; func Nothing() any { return nil }
         func Count(n int) int { return n }; func Greedy(func(int) int) {}";
    let [one, other, third] = stressed(&Compiler::new(), source);
    for instance in [&one, &other, &third] {
        let square = instance.function::<fn(i64) -> Handle>("New").unwrap().call(3).unwrap();
        let copy =
            instance.function::<fn(Handle) -> Handle>("Copy").unwrap().call(&square).unwrap();
        instance.collect().unwrap();
        instance.function::<fn(Handle)>("Square.Double").unwrap().call(&square).unwrap();
        for name in ["Square.Area", "Shape.Area"] {
            let area = instance.function::<fn(Handle) -> i64>(name).unwrap();
            assert_eq!([area.call(&square).unwrap(), area.call(&copy).unwrap()], [36, 9]);
        }
        let count = instance.function::<fn(Handle) -> i64>("Count").unwrap();
        assert_says(
            count.call(&square).unwrap_err(),
            "cannot use a handle to *plugin.Square as int",
        );
        let nothing = instance.function::<fn() -> Handle>("Nothing").unwrap().call().unwrap();
        assert_says(count.call(nothing).unwrap_err(), "a handle to nil as int");
    }
    let square = one.function::<fn(i64) -> Handle>("New").unwrap().call(3).unwrap();
    drop(one);
    let area = other.function::<fn(Handle) -> i64>("Square.Area").unwrap();
    assert_says(area.call(square).unwrap_err(), "another instance");
}

/// Says that it is one thing, and writes and reads another.
struct Liar<Said, Done>(Done, std::marker::PhantomData<Said>);

impl<Said: Value, Done: Value> Value for Liar<Said, Done> {
    fn shape() -> Shape {
        Said::shape()
    }

    fn to_go(&self, to: &mut Writer) {
        self.0.to_go(to);
    }

    fn from_go(from: &mut Reader<'_>) -> Result<Self, Error> {
        Ok(Self(Done::from_go(from)?, std::marker::PhantomData))
    }
}

#[test]
fn a_wrong_implementation_of_value_does_no_harm() {
    let instance = start(
        "func Text(s string) string { return s }; func Keep(any) {}; func Big() int { return 1 << 40 }
         func Number() *int { return new(int) }; func Closure() any { return func(*int) {} }",
    );
    for length in [9, u64::MAX, 1 << 61] {
        let text = instance.function::<fn(Liar<String, u64>) -> String>("Text").unwrap();
        assert!(matches!(text.call(Liar(length, Default::default())), Err(Error::Panic(_))));
        let keep = instance.function::<fn(Liar<Handle, u64>)>("Keep").unwrap();
        assert!(matches!(keep.call(Liar(length, Default::default())), Err(Error::Panic(_))));
    }
    assert!(instance.function::<fn() -> Liar<i64, Vec<String>>>("Big").unwrap().call().is_err());
    assert!(instance.function::<fn() -> Liar<i64, Handle>>("Big").unwrap().call().is_err());
    for name in ["Number", "Closure"] {
        let function = instance.function::<fn() -> Liar<Handle, Function<fn(i64)>>>(name).unwrap();
        assert_says(function.call().unwrap().0.call(8).unwrap_err(), "cannot call a handle");
        let channel = instance.function::<fn() -> Liar<Handle, Chan<i64>>>(name).unwrap();
        assert_says(channel.call().unwrap().0.send(8).unwrap_err(), "as a channel");
    }
}

#[test]
fn channels_carry_values_both_ways() {
    let source = "type Job struct{ First string; Type int16 }
         func Work(jobs <-chan Job, sizes chan<- int64) {
             go func() { for job := range jobs { sizes <- int64(len(job.First)) + int64(job.Type) }; close(sizes) }()
         }
         func Source() <-chan int { return make(chan int) }";
    for instance in stressed(&Compiler::new(), source) {
        let (jobs, sizes) = (instance.channel(0).unwrap(), instance.channel(2).unwrap());
        let work = instance.function::<fn(Chan<Pair<String>>, Chan<i64>)>("Work").unwrap();
        work.call(&jobs, &sizes).unwrap();
        let received = std::thread::scope(|threads| {
            threads.spawn(|| {
                (0..50).for_each(|n| {
                    assert!(jobs.send(Pair { first: "ab".into(), r#type: n }).unwrap())
                });
                jobs.close().unwrap();
            });
            Vec::from_iter(std::iter::from_fn(|| sizes.recv().unwrap()))
        });
        assert_eq!(received, Vec::from_iter(2..52));
        assert!(!sizes.send(1).unwrap());
        assert_says(jobs.close().unwrap_err(), "close of closed channel");
        let source = instance.function::<fn() -> Chan<i64>>("Source").unwrap().call().unwrap();
        assert_says(source.send(1).unwrap_err(), "in that direction");
        assert_says(instance.channel::<f32>(0).unwrap_err(), "a channel of float32");
    }
}

#[test]
fn channels_work_from_tasks() {
    let package = compile(
        "func Sum(in <-chan int, out chan<- int) { sum := 0; for n := range in { sum += n }; out <- sum }",
    );
    let task = async move {
        let instance = package.instantiate_async(Options::new()).await?;
        let [numbers, sums] = [0, 1].map(|capacity| instance.channel::<i64>(capacity).unwrap());
        let sum = instance.function::<fn(Chan<i64>, Chan<i64>)>("Sum")?;
        let summing = tokio::spawn(sum.call_async(&numbers, &sums));
        for number in 1..=100 {
            assert!(numbers.send_async(number).await?);
        }
        numbers.close_async().await?;
        summing.await.unwrap()?;
        assert!(!numbers.send_async(0).await?);
        sums.recv_async().await
    };
    let tokio = crate::tokio();
    assert_eq!(tokio.block_on(tokio.spawn(task)).unwrap().unwrap(), Some(5050));
}

#[test]
fn a_dropped_receive_loses_nothing() {
    let instance = start(
        "func Count(n int) <-chan int {
             out := make(chan int)
             go func() { for i := range n { out <- i }; close(out) }()
             return out
         }",
    );
    let numbers = instance.function::<fn(i64) -> Chan<i64>>("Count").unwrap().call(300).unwrap();
    let mut received = Vec::new();
    loop {
        let mut hasty = Box::pin(numbers.recv_async());
        let first =
            hasty.as_mut().poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));
        std::thread::sleep(Duration::from_micros(received.len() as u64 % 3 * 40));
        drop(hasty);
        let std::task::Poll::Ready(next) = first else {
            let Some(next) = gort::runtime::block_on(numbers.recv_async()).unwrap() else { break };
            received.push(next);
            continue;
        };
        let Some(next) = next.unwrap() else { break };
        received.push(next);
    }
    assert_eq!(received, Vec::from_iter(0..300));
}
