//! Statements: assignments, calls, control flow and panics.

use super::Generator;
use super::expressions::Path;
use super::types::{INT, Kind, Type};

impl Generator {
    pub fn block(&mut self) -> String {
        self.block_ending(2, |_| String::new())
    }

    /// Statements, the hashing of most variables that they declare, and a last statement.
    pub fn block_ending(&mut self, size: usize, last: impl FnOnce(&mut Self) -> String) -> String {
        let (outer, mut text) = (self.scope.len(), String::new());
        self.depth += 1;
        for _ in 0..size / 3 {
            text += &(self.declaration() + "\n");
        }
        for _ in 0..self.rng.usize(size.div_ceil(2)..=size) {
            text += &(std::iter::repeat_with(|| self.statement()).flatten().next().unwrap() + "\n");
        }
        let declared = self.scope[outer..].to_vec();
        for variable in declared {
            text += &match self.one_in(5) {
                true => go!("_ = {}\n", variable.name),
                false => go!("mix({})\n", self.hash(&variable.ty, &variable.name)),
            };
        }
        text += &last(self);
        self.depth -= 1;
        self.scope.truncate(outer);
        text
    }

    /// A block that sees some more variables, which it cannot assign, and their names.
    fn block_with<const N: usize>(
        &mut self,
        types: [Type; N],
        is_loop: bool,
    ) -> ([String; N], String, String) {
        let outer = self.scope.len();
        let names = types.map(|ty| self.declare(&ty, false));
        let label = self.name("L");
        self.labels.extend(is_loop.then(|| label.clone()));
        let body = names.iter().map(|name| go!("_ = {name}; ")).collect::<String>() + &self.block();
        self.labels.retain(|other| *other != label);
        self.scope.truncate(outer);
        (names, if body.contains(&label) { label + ": " } else { String::new() }, body)
    }

    pub fn return_statement(&mut self) -> String {
        let results = if self.one_in(4) { Vec::new() } else { self.results.clone() };
        go!("return {}\n", self.operands(&results))
    }

    fn statement(&mut self) -> Option<String> {
        match self.rng.usize(..if self.depth < 3 { 40 } else { 21 }) {
            0..3 => Some(self.declaration()),
            3..9 => self.assignment(),
            9..13 => self.call(),
            13..15 => self.slice_statement(),
            15..17 => self.map_statement(),
            17..19 => {
                self.path(1, |_| true).map(|path| go!("mix({})", self.hash(&path.ty, &path.text)))
            }
            19..21 => self.exit(),
            21..26 => self.repetition(),
            26..29 => self.choice(),
            29..33 => Some(self.deferral()),
            33..37 => self.template(),
            _ => Some(self.reasoning()),
        }
    }

    fn declaration(&mut self) -> String {
        let mut ty = self.any_type();
        if self.one_in(5)
            && let Some(path) =
                self.path(1, |path| path.is_addressable && *path.ty != Kind::Parameter)
        {
            ty = Kind::Pointer(path.ty).into();
            return go!("{} := &{}", self.declare(&ty, true), path.text);
        }
        let starts_as_zero = self.one_in(if matches!(*ty, Kind::Array(..)) { 2 } else { 25 });
        let value = if starts_as_zero { String::new() } else { go!(" = {}", self.operand(&ty, 2)) };
        go!("var {} {ty}{value}", self.declare(&ty, true))
    }

    fn assignment(&mut self) -> Option<String> {
        let Path { text: place, ty, .. } = self.path(1, |path| path.is_assignable)?;
        Some(match (&*ty, self.rng.usize(..6)) {
            (Kind::Integer { .. }, 0) => go!("{place}{}", self.pick(&["++", "--"])),
            (Kind::Integer { .. }, 1..4) => {
                go!("{place} {}= {}", self.pick(&["+", "-", "*", "^", "|"]), self.operand(&ty, 2))
            }
            (Kind::String, 0..2) => {
                go!("if len({place}) < 70 {{ {place} += {} }}", self.operand(&ty, 1))
            }
            (_, 4) => {
                // Both are read first, so neither store can fail after the other.
                let other = self
                    .path(1, |path| path.is_addressable && path.ty == ty && path.text != place)?
                    .text;
                go!("{place}, {other} = {other}, {place}")
            }
            _ => go!("{place} = {}", Some(self.operand(&ty, 2)).filter(|value| *value != place)?),
        })
    }

    /// A call that has effects, and its results' types.
    fn callee(&mut self) -> Option<(String, Vec<Type>)> {
        match self.rng.usize(..6) {
            0 if !self.generics.is_empty() => {
                let (name, ty) = (self.pick(&self.generics.clone()), self.part());
                let hasher = go!("func(v {ty}) uint64 {{ return {} }}", self.hash(&ty, "v"));
                let maker = go!("func(n int) {ty} {{ return {} }}", self.made(&ty, "n"));
                Some((go!("{name}({hasher}, {maker}, {})", self.operand(&ty, 1)), vec![ty]))
            }
            1 => {
                let path = self.path(1, |path| matches!(*path.ty, Kind::Func(..)))?;
                let Kind::Func(param, result) = &*path.ty else { return None };
                Some((go!("{}({})", path.text, self.operand(param, 1)), vec![result.clone()]))
            }
            2..4 => {
                let Path { text, ty, .. } = self.path(1, |path| {
                    path.ty.has_method()
                        || path.is_addressable && Kind::Pointer(path.ty.clone()).has_method()
                })?;
                let (method, argument) = (self.method(), self.int(1));
                let call = match self.rng.usize(..4) {
                    0 if ty.has_method() => go!("({ty}).{method}({text}, {argument})"),
                    1 => go!("hidden({text}.{method})({argument})"),
                    _ => go!("{text}.{method}({argument})"),
                };
                Some((call, vec![INT.into()]))
            }
            _ => {
                let function = self.rng.choice(&self.functions)?.clone();
                Some((
                    go!("{}({})", function.name, self.operands(&function.params)),
                    function.results,
                ))
            }
        }
    }

    fn call(&mut self) -> Option<String> {
        let (call, results) = self.callee()?;
        if results.is_empty() || self.one_in(8) {
            return Some(call);
        }
        // Only a plain variable is sure to be the same place before and after the call.
        let (mut text, mut names) = (String::new(), Vec::new());
        for ty in results {
            let fits = |name: &str| name.starts_with(['v', 'g']) && !name.contains(['.', '[']);
            names.push(
                match self.path(0, |path| path.ty == ty && path.is_assignable && fits(&path.text)) {
                    Some(path) => path.text,
                    None => {
                        let name = self.declare(&ty, true);
                        text += &go!("var {name} {ty}; ");
                        name
                    }
                },
            );
        }
        Some(go!("{text}{} = {call}", names.join(", ")))
    }

    fn exit(&mut self) -> Option<String> {
        let exit = match self.rng.usize(..6) {
            0 if self.depth > 1 => self.return_statement(),
            1 if self.depth > 1 => {
                let path = self.path(0, |_| true)?;
                go!(
                    "e := {}; panic(func() uint64 {{ return {} }})",
                    path.text,
                    self.hash(&path.ty, "e")
                )
            }
            _ => {
                let label = self.rng.choice(&self.labels)?.clone();
                go!("{} {label}", self.pick(&["break", "continue"]))
            }
        };
        Some(go!("if {} {{ {exit} }}", self.condition()))
    }

    fn repetition(&mut self) -> Option<String> {
        let int = Type::from(INT);
        Some(match self.rng.usize(..8) {
            0 => {
                let (count, ([i], label, body)) = (self.int(1), self.block_with([int], true));
                go!("{label}for {i} := range {count} & 3 {{\n{body}}}")
            }
            1..3 => {
                let (bits, is_signed) = (self.pick(&[8, 32, 64]), self.rng.bool());
                let ty = self.pick(&[int, Kind::Integer { bits, is_signed }.into()]);
                let (from, ([i], label, body)) =
                    (self.expression(&ty, 1), self.block_with([ty], true));
                let headers = [
                    go!("{i} := {from} & 3; {i} < 5; {i}++"),
                    go!("{i} := {from} & 7; {i} > 0; {i}--"),
                    go!("{i} := {from} & 1; {i} <= 6; {i} += 2"),
                    go!("{i} := {from} | 124; {i}&127 > 3; {i}++"),
                ];
                go!("{label}for {} {{\n{body}}}", self.pick(&headers))
            }
            3..6 => {
                let path = self.path(1, |path| {
                    matches!(*path.ty, Kind::Slice(_) | Kind::Array(..20, _) | Kind::String)
                })?;
                let element = match &*path.ty {
                    Kind::Slice(of) | Kind::Array(_, of) => of.clone(),
                    _ => Kind::Integer { bits: 32, is_signed: true }.into(),
                };
                let ([i, v], label, body) = self.block_with([int, element], true);
                go!(
                    "{label}for {i}, {v} := range {} {{\nif {i} > 5 {{ break }}\n{body}}}",
                    path.text
                )
            }
            6 => {
                let ty = self.part();
                let [a, b] = [(); 2].map(|()| self.operand(&ty, 1));
                let sequences = [
                    go!("twice[{ty}]({a}, {b})"),
                    go!("(*list[{ty}])(nil).push({a}).push({b}).all"),
                ];
                let ([i, v], label, body) = self.block_with([int, ty], true);
                go!("{label}for {i}, {v} := range {} {{\n{body}}}", self.pick(&sequences))
            }
            _ => {
                let (again, out, skip, body) =
                    (self.name("A"), self.name("B"), self.condition(), self.block());
                go!(
                    "{{ n := 0\n{again}: if n++; n > 1 && {skip} {{ goto {out} }}\n{{\n{body}}}\nif n < 3 {{ goto {again} }}\n{out}: }}"
                )
            }
        })
    }

    fn choice(&mut self) -> Option<String> {
        Some(match self.rng.usize(..6) {
            0 => go!("if {} {{\n{}}}", self.condition(), self.block()),
            1 => go!("if {} {{\n{}}} else {{\n{}}}", self.condition(), self.block(), self.block()),
            2 => go!(
                "switch {} & 7 {{\ncase 0, 2, 5:\n{}{}case 1, 3:\nmix(4)\ndefault:\n{}}}",
                self.int(1),
                self.block(),
                self.pick(&["", "fallthrough\n"]),
                self.block()
            ),
            _ => {
                let path = self.path(1, |path| matches!(*path.ty, Kind::Interface { .. }))?;
                let Kind::Interface { members, .. } = &*path.ty else { return None };
                let (member, value, method) = (self.pick(members), path.text, self.method());
                let ([v], _, body) = self.block_with([member.clone()], false);
                match self.rng.bool() {
                    true => go!("if {v}, ok := {value}.({member}); ok {{\n{body}}}"),
                    false => go!(
                        "switch {v} := {value}.(type) {{\ncase {member}:\n{body}case nil:\nmix(5)\n\
                         case interface{{ {method}(int) int }}:\nmix(6)\n}}"
                    ),
                }
            }
        })
    }

    /// A function literal of no arguments.
    pub fn thunk(&mut self, first: &str) -> String {
        go!("func{}", self.function_after(first, &[], &[], 2))
    }

    fn deferral(&mut self) -> String {
        match self.rng.usize(..9) {
            0 => go!("defer {}()", self.thunk("")),
            1 => go!("defer {}()", self.thunk("note(recover())\n")),
            2 => self.callee().map_or("defer rescue()".into(), |(call, _)| go!("defer {call}")),
            3 => go!("try({})", self.thunk("")),
            4 => go!("{}()", self.thunk("defer rescue()\n")),
            5 => go!("descend({}, new([3]int), {})", self.pick(&[1, 10, 150]), self.thunk("")),
            6 => {
                let (param, result) = (self.part(), self.part());
                let closure = self.closure(&param, &result);
                go!("{} := {closure}", self.declare(&Kind::Func(param, result).into(), true))
            }
            7 => go!("{}()", self.thunk("")),
            _ => {
                let exit = self.pick(&["", "runtime.Goexit()"]);
                let body = self.thunk("");
                go!(
                    "{{ done := make(chan bool); go func() {{ defer close(done); defer rescue(); {body}(); {exit} }}(); <-done }}"
                )
            }
        }
    }
}
