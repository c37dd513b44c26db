//! A small interpreter whose values live in gort's heap. Every recursive closure is in a cycle with
//! its environment, so reference counting would free none of them.

mod report;

use gort::gc::{AllocError, Gc, GcCell, Heap, Local, Scope, Trace};
use serde_json::json;

enum Expr {
    Number(i64),
    Variable(&'static str),
    Add(&'static Expr, &'static Expr),
    /// The second if the first is below 2, and otherwise the third.
    IfSmall(&'static Expr, &'static Expr, &'static Expr),
    Call(&'static Expr, &'static Expr),
    /// Defines a function that can call itself, and then evaluates `rest`.
    Define {
        name: &'static str,
        parameter: &'static str,
        body: &'static Expr,
        rest: &'static Expr,
    },
}

#[derive(Clone, Copy, Trace)]
enum Value<'gc> {
    Number(i64),
    Function(Gc<'gc, Closure<'gc>>),
}

#[derive(Trace)]
struct Closure<'gc> {
    parameter: &'static str,
    body: &'static Expr,
    captured: Environment<'gc>,
}

type Environment<'gc> = Option<Gc<'gc, Binding<'gc>>>;

#[derive(Trace)]
struct Binding<'gc> {
    name: &'static str,
    value: GcCell<Value<'gc>>,
    outer: Environment<'gc>,
}

/// It may collect, so what it takes and returns are locals: a bare `Gc` would not compile here.
fn eval<'s>(
    scope: &mut Scope<'s>,
    expr: &Expr,
    environment: &Local<'s, Environment<'static>>,
) -> Local<'s, Value<'static>> {
    match *expr {
        Expr::Number(number) => scope.local(Value::Number(number)),
        Expr::Variable(name) => {
            let mut bindings =
                std::iter::successors(environment.get(scope), |binding| binding.outer);
            scope.local(
                bindings.find(|binding| binding.name == name).expect("it is bound").value.get(),
            )
        }
        Expr::Add(left, right) => {
            let sum = number(scope, left, environment) + number(scope, right, environment);
            scope.local(Value::Number(sum))
        }
        Expr::IfSmall(test, small, large) => {
            let branch = if number(scope, test, environment) < 2 { small } else { large };
            eval(scope, branch, environment)
        }
        Expr::Call(function, argument) => {
            let function = eval(scope, function, environment);
            let argument = eval(scope, argument, environment);
            scope.safepoint();
            let Value::Function(closure) = function.get(scope) else { panic!("not a function") };
            let Closure { parameter, body, captured } = *closure;
            let value = GcCell::new(argument.get(scope));
            let inner =
                scope.local(Some(scope.alloc(Binding { name: parameter, value, outer: captured })));
            eval(scope, body, &inner)
        }
        Expr::Define { name, parameter, body, rest } => {
            let (value, outer) = (GcCell::new(Value::Number(0)), environment.get(scope));
            let binding = scope.alloc(Binding { name, value, outer });
            let closure = scope.alloc(Closure { parameter, body, captured: Some(binding) });
            // This closes the cycle.
            binding.value.set(scope, Value::Function(closure));
            let inner = scope.local(Some(binding));
            eval(scope, rest, &inner)
        }
    }
}

fn number<'s>(
    scope: &mut Scope<'s>,
    expr: &Expr,
    environment: &Local<'s, Environment<'static>>,
) -> i64 {
    match eval(scope, expr, environment).get(scope) {
        Value::Number(number) => number,
        Value::Function(_) => panic!("not a number"),
    }
}

/// fib(n) = if n < 2 then n else (earlier(k) = fib(n + k); earlier(-1) + earlier(-2))
const FIB: Expr = {
    use Expr::*;
    const N: &Expr = &Variable("n");
    const EARLIER: &Expr = &Variable("earlier");
    const SUM: &Expr = &Define {
        name: "earlier",
        parameter: "k",
        body: &Call(&Variable("fib"), &Add(N, &Variable("k"))),
        rest: &Add(&Call(EARLIER, &Number(-1)), &Call(EARLIER, &Number(-2))),
    };
    Define { name: "fib", parameter: "n", body: &IfSmall(N, N, SUM), rest: &Variable("fib") }
};

fn main() -> Result<(), AllocError> {
    report::note(
        "An interpreter computes fib(n) with a helper closure that it defines anew in every call.\n\
         Each closure and its environment point to each other.",
    );
    let heap = Heap::new()?;
    // A root keeps the function from one scope to the next.
    let fib = heap.enter(|scope| {
        let empty = scope.local(Environment::None);
        let fib = eval(scope, &FIB, &empty);
        scope.root(scope.alloc(fib.get(scope)))
    });

    let rows = [20, 25, 30].map(|n| {
        let before = heap.stats();
        let result = heap.enter(|scope| {
            let bind = |name, value, outer| {
                Some(scope.alloc(Binding { name, value: GcCell::new(value), outer }))
            };
            let globals =
                scope.local(bind("n", Value::Number(n), bind("fib", *fib.get(scope), None)));
            number(scope, &Expr::Call(&Expr::Variable("fib"), &Expr::Variable("n")), &globals)
        });
        let during = heap.stats();
        heap.collect();
        let after = heap.stats();
        json!({
            "n": n,
            "fib": result,
            "objects_allocated": after.total_objects - before.total_objects,
            "collections": during.collections - before.collections,
            "paused_us": (during.total_pause - before.total_pause).as_micros(),
            "resident_mb": report::round(during.resident_bytes as f64 / 1e6, 1),
            "objects_left": after.live_objects,
        })
    });
    report::rows(&rows);
    report::note(
        "The heap collects in the middle of an evaluation and stops growing, cycles and all.\n\
         What is left is fib itself: its value, its closure and its binding.",
    );
    Ok(())
}
