//! A toy Lisp, compiled to machine code through the IR. It has no runtime of its own: goroutines,
//! channels, deep recursion and garbage collection all come from gort.
//!
//! Types are told by spelling. A name that starts with `*` is a pointer, to a pair or a channel, and
//! so is the result of a function with such a name. Everything else is an integer.

mod report;

use std::collections::HashMap;
use std::error::Error;
use std::time::Instant;

use gort::codegen::Type::{I64, Ptr};
use gort::codegen::{Builder, FunctionId, Layout, Module, Op, Operand, Service, Type};
use gort::runtime::{Config, Instance, Runtime};
use serde_json::json;

const SOURCE: &str = "
    (def (*count n) (if n (*pair n (*count (- n 1))) *nil))
    (def (sum *list) (if *list (+ (head *list) (sum (*tail *list))) 0))
    (def (recursion) (sum (*count 5000000)))

    (def (churn rounds) (if rounds (+ (sum (*count 10000)) (churn (- rounds 1))) 0))
    (def (garbage) (churn 2000))

    (def (relay *in *out) (send *out (+ (receive *in) 1)))
    (def (*chain n *in) (if n (let *out (*channel) (do (go relay *in *out) (*chain (- n 1) *out))) *in))
    (def (goroutines) (let *first (*channel) (let *last (*chain 100000 *first) (do (send *first 0) (receive *last)))))
";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Debug)]
enum Expr {
    Atom(String),
    List(Vec<Expr>),
}
use Expr::{Atom, List};

/// Reads expressions up to a closing parenthesis, or the end.
fn parse<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> Vec<Expr> {
    let mut exprs = Vec::new();
    while let Some(token) = tokens.next().filter(|&token| token != ")") {
        exprs.push(if token == "(" { List(parse(tokens)) } else { Atom(token.into()) });
    }
    exprs
}

fn name(expr: &Expr) -> Result<&str> {
    if let Atom(name) = expr {
        Ok(name)
    } else {
        Err(format!("expected a name, not {expr:?}").into())
    }
}

fn type_of(name: &str) -> Type {
    if name.starts_with('*') { Ptr } else { I64 }
}

struct Compiler<'a> {
    code: Builder<'a>,
    functions: &'a HashMap<&'a str, FunctionId>,
    scope: Vec<(&'a str, Operand)>,
}

impl<'a> Compiler<'a> {
    fn expr(&mut self, expr: &'a Expr) -> Result<Operand> {
        let (head, rest) = match expr {
            Atom(atom) => {
                let known =
                    self.scope.iter().rev().find(|(name, _)| name == atom).map(|&(_, value)| value);
                return Ok(known
                    .or(atom.parse::<i64>().ok().map(Operand::from))
                    .ok_or(format!("unknown name {atom}"))?);
            }
            List(list) => list.split_first().ok_or("an empty list is not an expression")?,
        };
        match (name(head)?, rest) {
            ("if", [condition, then, otherwise]) => self.choose(condition, then, otherwise),
            ("let", [variable, value, body]) => {
                let value = self.expr(value)?;
                self.scope.push((name(variable)?, value));
                let result = self.expr(body);
                self.scope.pop();
                result
            }
            ("go", [callee, arguments @ ..]) => {
                let arguments = self.exprs(arguments)?;
                self.go(name(callee)?, arguments)
            }
            (callee, arguments) => {
                let arguments = self.exprs(arguments)?;
                self.apply(callee, arguments)
            }
        }
    }

    fn exprs(&mut self, exprs: &'a [Expr]) -> Result<Vec<Operand>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn choose(
        &mut self,
        condition: &'a Expr,
        then: &'a Expr,
        otherwise: &'a Expr,
    ) -> Result<Operand> {
        let condition = self.expr(condition)?;
        let holds =
            self.code.value(Op::Ne, (condition, Operand::Const(self.code.type_of(condition), 0)));
        let (arms, after) = ([self.code.new_block(), self.code.new_block()], self.code.new_block());
        self.code.branch(holds, arms[0], arms[1]);
        let mut result = None;
        for (block, arm) in arms.into_iter().zip([then, otherwise]) {
            self.code.block = block;
            let value = self.expr(arm)?;
            let result = *result.get_or_insert_with(|| self.code.var(self.code.type_of(value)));
            self.code.set(result, value);
            self.code.jump(after);
        }
        self.code.block = after;
        Ok(result.ok_or("an if has two arms")?.into())
    }

    fn function(&self, name: &str) -> Result<FunctionId> {
        Ok(*self.functions.get(name).ok_or(format!("unknown function {name}"))?)
    }

    /// A goroutine's function has no result, so this calls ours from one that drops it.
    fn go(&mut self, callee: &str, mut arguments: Vec<Operand>) -> Result<Operand> {
        let function = self.function(callee)?;
        let params = self.code.module[function].param_types();
        let wrapper = self.code.module.declare(format!("go {callee}"), &params, &[]);
        let mut body = self.code.module.define(wrapper);
        let forwarded: Vec<_> = (0..params.len()).map(|index| body.param(index)).collect();
        body.call(function, forwarded, &[type_of(callee)]);
        body.ret(());
        arguments.insert(0, wrapper.into());
        self.code.effect(Op::Go, arguments);
        Ok(0.into())
    }

    fn apply(&mut self, callee: &str, arguments: Vec<Operand>) -> Result<Operand> {
        let code = &mut self.code;
        let (word, pair) =
            (code.module.layout(I64.into()), code.module.layout(Layout::words([I64, Ptr])));
        let result = match (callee, &arguments[..]) {
            ("do", &[.., last]) => return Ok(last),
            ("+", &[x, y]) => code.value(Op::Add, (x, y)),
            ("-", &[x, y]) => code.value(Op::Sub, (x, y)),
            ("*pair", &[head, tail]) => {
                let object = code.value(Op::New, (pair,));
                code.effect(Op::Store, (object, 0, head));
                code.effect(Op::Store, (object, 8, tail));
                object
            }
            ("head" | "*tail", &[object]) => {
                code.effect(Op::CheckNil, (object,));
                code.typed(
                    type_of(callee),
                    Op::Load,
                    (object, if callee == "head" { 0 } else { 8 }),
                )
            }
            ("*channel", []) => code.value(Service::MakeChannel, (word, 0)),
            ("send", &[channel, value]) => {
                let slot = code.function().slot("sent", word);
                code.effect(Op::Store, (slot, 0, value));
                code.effect(Service::Send, (channel, slot));
                return Ok(value);
            }
            ("receive", &[channel]) => {
                let slot = code.function().slot("received", word);
                code.effect(Service::Receive, (channel, slot));
                code.typed(I64, Op::Load, (slot, 0))
            }
            _ => {
                let function = self.function(callee)?;
                self.code.call(function, arguments, &[type_of(callee)])[0]
            }
        };
        Ok(result.into())
    }
}

fn compile(source: &str) -> Result<Module> {
    let spaced = source.replace('(', " ( ").replace(')', " ) ");
    let definitions = parse(&mut spaced.split_whitespace());
    let (mut module, mut functions, mut bodies) = (Module::default(), HashMap::new(), Vec::new());
    for definition in &definitions {
        let parts = if let List(parts) = definition { &parts[..] } else { &[] };
        let [_, List(header), body] = parts else {
            return Err("expected (def (name params...) body)".into());
        };
        let names = header.iter().map(name).collect::<Result<Vec<_>>>()?;
        let (&function, params) = names.split_first().ok_or("a function needs a name")?;
        let types: Vec<_> = params.iter().map(|param| type_of(param)).collect();
        let id = module.declare(function, &types, &[type_of(function)]);
        module[id].export = params.is_empty();
        functions.insert(function, id);
        bodies.push((id, params.to_vec(), body));
    }
    for (id, params, body) in bodies {
        let code = module.define(id);
        let params =
            params.into_iter().enumerate().map(|(index, name)| (name, code.param(index).into()));
        let scope = params.chain([("*nil", Operand::NULL)]).collect();
        let mut compiler = Compiler { code, functions: &functions, scope };
        let result = compiler.expr(body)?;
        compiler.code.ret((result,));
    }
    Ok(module)
}

fn run() -> Result<()> {
    let config = Config::from_env()?;
    // SAFETY: the compiler checks for nil, and this source never takes a channel for a pair.
    let program = unsafe { compile(SOURCE)?.load() }?;
    let mut rows = Vec::new();
    for function in ["recursion", "garbage", "goroutines"] {
        let instance = Instance::new(&Runtime::new(config.clone()), &program)?;
        let start = Instant::now();
        let result = i64::try_from(instance.call(function, &[])?[0])?;
        let (elapsed, stats) = (start.elapsed(), instance.stats());
        rows.push(json!({
            "function": function,
            "result": result,
            "ms": elapsed.as_millis() as u64,
            "stack_growths": stats.stacks.copies + stats.stacks.segments,
            "allocated_mb": stats.heap.total_bytes >> 20,
            "collections": stats.heap.collections,
        }));
    }
    report::note(SOURCE.trim_start_matches('\n').trim_end());
    report::rows(&rows);
    report::note(
        "Recursion five million deep, twenty million pairs, and a chain of 100,000 goroutines. The\n\
         compiler said only which values are pointers.",
    );
    Ok(())
}

fn main() {
    report::main(run);
}
