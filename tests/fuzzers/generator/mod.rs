//! Random Go programs that are valid, end, and print the same on every correct implementation.
//!
//! A program folds what it computes into one hash. These rules keep it clear of what Go leaves open:
//!
//! - An expression may panic, but has no other effect. A call that has effects is a statement.
//! - A type is made of earlier types, and an interface holds only earlier ones, so no value has a cycle.
//! - A function calls earlier functions, and closures, which spend fuel. Loop counters are never assigned.
//! - A slice that `append` has grown is cut to its length, and a range over a map only adds up.
//! - Goroutines either take turns, or add up what they make of their own numbers.

/// A format string in which each `{}` is an expression that may borrow the generator.
macro_rules! go {
    ($text:literal $(, $part:expr)* $(,)?) => { format!($text $(, { $part })*) };
}

mod expressions;
mod reasoning;
mod statements;
mod templates;
mod types;

use std::collections::HashSet;
use std::ops::Range;

use fastrand::Rng;

use self::types::{INT, Kind, Type};

/// One source file that runs the program of each seed, and prints a line for it.
pub fn source(seeds: Range<u64>) -> String {
    let (mut text, mut calls) = (include_str!("prelude.go").to_owned(), String::new());
    for seed in seeds {
        let mut generator = Generator { seed, rng: Rng::with_seed(seed), ..Generator::default() };
        calls += &go!("run({seed}, {})\n", generator.program().join(", "));
        text += &generator.declarations;
    }
    go!("{text}\nfunc main() {{\n{calls}}}\n")
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    is_assignable: bool,
}

#[derive(Clone)]
struct Function {
    name: String,
    params: Vec<Type>,
    results: Vec<Type>,
}

#[derive(Default)]
struct Generator {
    seed: u64,
    rng: Rng,
    declarations: String,
    /// The hashers and makers that are among the declarations.
    helpers: HashSet<String>,
    names: usize,
    /// The types that this program favours, so that its variables often meet.
    types: Vec<Type>,
    functions: Vec<Function>,
    /// Each is `func[T any](T, hasher, maker) T`.
    generics: Vec<String>,
    scope: Vec<Variable>,
    /// Of the function that is being written.
    results: Vec<Type>,
    labels: Vec<String>,
    /// How many blocks are open.
    depth: usize,
}

impl Generator {
    /// Writes the declarations, and gives the functions to run.
    fn program(&mut self) -> Vec<String> {
        self.types = vec![INT.into(), self.scalar(), self.scalar()];
        for _ in 0..self.rng.usize(2..6) {
            self.add_type();
        }
        let (name, ty) = (self.name("global"), self.any_type());
        self.declarations += &go!("var {name} {ty}\n");
        self.scope.push(Variable { name: name.clone(), ty: ty.clone(), is_assignable: true });
        let start = go!("func() {{ {name} = {} }}", self.made(&ty, "number"));

        for _ in 0..self.rng.usize(0..3) {
            if self.one_in(4) { self.add_generic() } else { self.add_function() }
        }
        let main = self.name("main");
        let params =
            [INT.into(), INT.into(), self.types[1].clone(), self.any_type(), self.any_type()];
        let (arguments, body) = (self.operands(&params), self.function(&params, &[], 9));
        self.declarations += &go!("//go:noinline\nfunc {main}{body}\n");
        vec![
            start,
            go!("func() {{ {main}({arguments}) }}"),
            go!("func() {{ mix({}) }}", self.hash(&ty, &name)),
        ]
    }

    fn add_function(&mut self) {
        let [params, results] = [0..5, 0..4].map(|count| self.some_types(count));
        let (name, body) = (self.name("f"), self.function(&params, &results, 3));
        let directive = if self.one_in(3) { "//go:noinline\n" } else { "" };
        self.declarations += &go!("{directive}func {name}{body}\n");
        self.functions.push(Function { name, params, results });
    }

    fn add_generic(&mut self) {
        let (name, param) = (self.name("g"), [Type::from(Kind::Parameter)]);
        self.types.push(param[0].clone());
        let body = self.function(&param, &param, 3);
        self.types.pop();
        let rest = &body[1..];
        self.declarations +=
            &go!("func {name}[T any](hashT func(T) uint64, makeT func(int) T, {rest}\n");
        self.generics.push(name);
    }

    /// A signature and a body of about `size` statements.
    fn function(&mut self, params: &[Type], results: &[Type], size: usize) -> String {
        self.function_after("", params, results, size)
    }

    fn function_after(
        &mut self,
        first: &str,
        params: &[Type],
        results: &[Type],
        size: usize,
    ) -> String {
        let outer_scope = self.scope.len();
        let outer_labels = std::mem::take(&mut self.labels);
        let outer_results = std::mem::replace(&mut self.results, results.to_vec());
        let [params, results] = [params, results].map(|types| {
            let declare = |ty: &Type| go!("{} {ty}", self.declare(ty, true));
            types.iter().map(declare).collect::<Vec<_>>().join(", ")
        });
        let mut shown = self.scope[outer_scope..].to_vec();
        shown.retain(|_| self.rng.bool());
        let body = self.block_ending(size, |this| {
            let hash =
                |variable: Variable| go!("mix({})\n", this.hash(&variable.ty, &variable.name));
            shown.into_iter().map(hash).collect::<String>() + &this.return_statement()
        });
        self.scope.truncate(outer_scope);
        (self.labels, self.results) = (outer_labels, outer_results);
        go!("({params}) ({results}) {{\n{first}{body}}}")
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        go!("{prefix}{}_{}", self.names, self.seed)
    }

    fn declare(&mut self, ty: &Type, is_assignable: bool) -> String {
        self.names += 1;
        let name = go!("v{}", self.names);
        self.scope.push(Variable { name: name.clone(), ty: ty.clone(), is_assignable });
        name
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.rng.usize(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }
}
