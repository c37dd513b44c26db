//! The same work in Lua 5.4, through mlua, and in WebAssembly, through Wasmtime.

use std::collections::HashMap;

use mlua::{FromLua, IntoLua, Lua};
use wasmtime::{Engine, InstancePre, Linker, Module, Store};

use crate::{CALLS, Row, census, chain, row};

const LUA: &str = "function add(a, b) return a + b end
    function echo(value) return value end
    function call_add(n) local sum, add = 0, host_add; for _ = 1, n do sum = add(sum, 1) end; return sum end";

const WASM: &str = r#"(module
    (import "host" "add" (func $add (param i64 i64) (result i64)))
    (memory 1)
    (func (export "add") (param i64 i64) (result i64) (i64.add (local.get 0) (local.get 1)))
    (func (export "call_add") (param $n i64) (result i64) (local $sum i64)
        (loop $again
            (local.set $sum (call $add (local.get $sum) (i64.const 1)))
            (br_if $again (i64.lt_s (local.get $sum) (local.get $n))))
        (local.get $sum)))"#;

fn lua() -> Lua {
    let lua = Lua::new();
    let add = lua.create_function(|_, (a, b): (i64, i64)| Ok(a + b)).unwrap();
    lua.globals().set("host_add", add).unwrap();
    lua.load(LUA).exec().unwrap();
    lua
}

fn lua_function(name: &str) -> mlua::Function {
    Box::leak(Box::new(lua())).globals().get(name).unwrap()
}

fn wasm() -> InstancePre<()> {
    let engine = Engine::default();
    let mut linker = Linker::new(&engine);
    linker.func_wrap("host", "add", |a: i64, b: i64| a + b).unwrap();
    linker.instantiate_pre(&Module::new(&engine, WASM).unwrap()).unwrap()
}

fn wasm_function<P: wasmtime::WasmParams>(
    module: &InstancePre<()>,
    name: &str,
) -> impl FnMut(P) -> i64 + use<P> {
    let mut store = Store::new(module.module().engine(), ());
    let function =
        module.instantiate(&mut store).unwrap().get_typed_func(&mut store, name).unwrap();
    move |params| function.call(&mut store, params).unwrap()
}

pub fn calls() -> [Row; 4] {
    let (lua_add, lua_loop) = (lua_function("add"), lua_function("call_add"));
    let mut wasm_add = wasm_function(&wasm(), "add");
    [
        row("Rust to Lua", CALLS, chain(move |n| lua_add.call((n, 1)).unwrap())),
        row("Lua to Rust", CALLS, move |count| lua_loop.call(count).unwrap()),
        row("Rust to WebAssembly", CALLS, chain(move |n| wasm_add((n, 1i64)))),
        row("WebAssembly to Rust", 10 * CALLS, wasm_function(&wasm(), "call_add")),
    ]
}

pub fn values() -> [Row; 2] {
    fn echo<T: FromLua + IntoLua + 'static>(label: &'static str, count: i64, value: T) -> Row {
        // mlua takes a table by value, so each result is the next argument.
        let (echo, mut value) = (lua_function("echo"), Some(value));
        row(
            label,
            count,
            chain(move |n| {
                value = Some(echo.call(value.take()).unwrap());
                n + 1
            }),
        )
    }
    let map: HashMap<_, _> = (0..1000).map(|n: i64| (format!("key {n}"), n)).collect();
    [
        echo("Lua, a string of 20 bytes", CALLS, "x".repeat(20)),
        echo("Lua, a map of 1,000 strings", 100, map),
    ]
}

pub fn instances() {
    census("mlua", || {
        let lua = lua();
        lua.globals().get::<mlua::Function>("add").unwrap().call::<i64>((1, 2)).unwrap();
        lua
    });
    let module = wasm();
    census("Wasmtime", || {
        let mut add = wasm_function(&module, "add");
        add((1i64, 2i64));
        add
    });
}
