//! Expressions. None is a constant unless it says so, since Go refuses constants that overflow.

use super::Generator;
use super::types::{INT, Kind, Type};

/// A variable, or something that is reached from one.
#[derive(Clone)]
pub struct Path {
    pub text: String,
    pub ty: Type,
    pub is_addressable: bool,
    pub is_assignable: bool,
}

impl Generator {
    /// A random walk from a variable that stops at something that `fits`.
    pub fn path(&mut self, depth: usize, fits: impl Fn(&Path) -> bool) -> Option<Path> {
        for _ in 0..self.scope.len().min(8) * 2 {
            let variable = self.scope[self.rng.usize(..self.scope.len())].clone();
            let is_assignable = variable.is_assignable;
            let (text, ty) = (variable.name, variable.ty);
            let mut next = Some(Path { text, ty, is_addressable: is_assignable, is_assignable });
            let mut found = None;
            while let Some(path) = next.take() {
                if !fits(&path) || self.rng.bool() {
                    next = self.step(&path, depth);
                }
                found = Some(path).filter(&fits).or(found);
            }
            if found.is_some() {
                return found;
            }
        }
        None
    }

    fn step(&mut self, from: &Path, depth: usize) -> Option<Path> {
        let (base, depth) = (&from.text, depth.checked_sub(1));
        let mut number = || depth.map_or("number".into(), |depth| self.int(depth));
        let (text, ty, is_addressable) = match &*from.ty {
            Kind::Pointer(to) => (go!("(*{base})"), to.clone(), true),
            Kind::Slice(of) => (go!("{base}[below({}, len({base}))]", number()), of.clone(), true),
            Kind::Array(count, of) => {
                let indices =
                    [go!("uint({})%{count}", number()), self.rng.usize(..*count).to_string()];
                (go!("{base}[{}]", self.pick(&indices)), of.clone(), from.is_addressable)
            }
            Kind::Struct { fields, .. } => {
                let (field, ty) = self.pick(fields);
                (go!("{base}.{field}"), ty, from.is_addressable)
            }
            Kind::Map(key, value) => {
                let text = go!("{base}[{}]", self.map_key(key, depth?));
                return Some(Path {
                    text,
                    ty: value.clone(),
                    is_addressable: false,
                    is_assignable: true,
                });
            }
            _ => return None,
        };
        Some(Path { text, ty, is_addressable, is_assignable: is_addressable })
    }

    /// Often one that the map has.
    pub fn map_key(&mut self, key: &Type, depth: usize) -> String {
        let small = go!("{}&7", self.int(0));
        if self.rng.bool() { self.made(key, &small) } else { self.operand(key, depth) }
    }

    pub fn int(&mut self, depth: usize) -> String {
        self.expression(&INT.into(), depth)
    }

    pub fn condition(&mut self) -> String {
        self.fresh(&Kind::Bool.into(), 1)
    }

    /// An expression or a constant.
    pub fn operand(&mut self, ty: &Type, depth: usize) -> String {
        let constant = self.rng.bool().then(|| self.constant(ty)).flatten();
        constant.unwrap_or_else(|| self.expression(ty, depth))
    }

    pub fn operands(&mut self, types: &[Type]) -> String {
        types.iter().map(|ty| self.operand(ty, 1)).collect::<Vec<_>>().join(", ")
    }

    /// Never the integer zero, so that it can divide.
    pub fn constant(&mut self, ty: &Type) -> Option<String> {
        Some(match **ty {
            Kind::Integer { bits, is_signed } => {
                let bits = if bits == 0 { 64 } else { bits } - u32::from(is_signed);
                let (most, power) = ((1i128 << bits) - 1, 1 << self.rng.u32(1..bits));
                let least =
                    if is_signed { [-1, -most - 1, -power] } else { [1, most - 1, power + 1] };
                let others = [1, 2, 3, 7, 10, most, power, power - 1, self.rng.i128(1..most)];
                go!("{ty}({})", self.pick(&[&least[..], &others].concat()))
            }
            Kind::Float(_) => go!("{ty}({})", self.pick(&["0.1", "-1", "2", "1e30", "-3.75"])),
            Kind::String => {
                go!(
                    "\"{}\"",
                    self.pick(&["", "t", "he", "e qu", "12345678", "é\\xc3", "seventeen letters"])
                )
            }
            _ => return None,
        })
    }

    pub fn expression(&mut self, ty: &Type, depth: usize) -> String {
        if (depth == 0 || self.rng.bool())
            && let Some(path) = self.path(depth, |path| path.ty == *ty)
        {
            return path.text;
        }
        match depth.checked_sub(1) {
            None if **ty == Kind::String && self.rng.bool() => "word".into(),
            None => {
                let number = go!("number+{}", self.rng.u8(..20));
                self.made(ty, &number)
            }
            Some(depth) => match self.rng.usize(..20) {
                0 => go!("hidden[{ty}]({})", self.operand(ty, depth)),
                1 => go!(
                    "pick[{ty}]({}, {}, {})",
                    self.condition(),
                    self.operand(ty, 0),
                    self.operand(ty, 0)
                ),
                _ => self.fresh(ty, depth),
            },
        }
    }

    /// An operation or a literal whose operands have that depth.
    fn fresh(&mut self, ty: &Type, depth: usize) -> String {
        let choice = self.rng.usize(..6);
        let special = match &**ty {
            Kind::Bool => Some(self.comparison(depth)),
            Kind::Integer { .. } => Some(self.arithmetic(ty, depth)),
            Kind::Float(_) if choice > 0 => {
                let operator = self.pick(&["+", "-", "*", "/"]);
                Some(go!(
                    "{ty}({} {operator} {})",
                    self.expression(ty, depth),
                    self.operand(ty, depth)
                ))
            }
            Kind::String => Some(self.string(ty, depth)),
            Kind::Pointer(to) => {
                match self.path(depth, |path| path.is_addressable && path.ty == *to) {
                    Some(path) if choice > 1 => Some(go!("(&{})", path.text)),
                    _ if choice == 0 => Some(go!("boxed[{to}]({})", self.operand(to, depth))),
                    _ => Some(go!("new({})", self.operand(to, depth))),
                }
            }
            Kind::Array(count, of) if choice > 1 => {
                Some(go!("({ty}{{{}: {}}})", self.rng.usize(..*count), self.operand(of, depth)))
            }
            Kind::Slice(of) => self.slice(ty, of, depth),
            Kind::Map(..) if choice == 0 => Some(go!("make({ty}, {})", self.pick(&[0, 8, 9, 100]))),
            Kind::Map(key, value) if choice < 4 => {
                Some(go!("({ty}{{{}: {}}})", self.operand(key, depth), self.operand(value, depth)))
            }
            Kind::Func(param, result) if self.depth < 3 => Some(self.closure(param, result)),
            Kind::Struct { fields, .. } if choice > 0 => {
                let mut text = String::new();
                for (field, ty) in fields {
                    if matches!(**ty, Kind::Pointer(_)) || self.rng.usize(..fields.len()) < 3 {
                        text += &go!("{field}: {}, ", self.operand(ty, depth));
                    }
                }
                Some(go!("({ty}{{{text}}})"))
            }
            Kind::Interface { members, .. } => {
                let member = self.pick(members);
                Some(go!("{ty}({})", self.operand(&member, depth)))
            }
            _ => None,
        };
        special.unwrap_or_else(|| {
            let number = self.int(depth);
            self.made(ty, &number)
        })
    }

    pub fn closure(&mut self, param: &Type, result: &Type) -> String {
        let spend = "if fuel--; fuel < 0 { return }\n";
        let [params, results] = [param, result].map(std::slice::from_ref);
        go!("(func{})", self.function_after(spend, params, results, 2))
    }

    fn comparison(&mut self, depth: usize) -> String {
        if depth > 0 && self.one_in(4) {
            let operator = self.pick(&["&&", "||", "&& !", "!="]);
            return go!(
                "({} {operator} {})",
                self.comparison(depth - 1),
                self.comparison(depth - 1)
            );
        }
        let ty = if self.rng.bool() { INT.into() } else { self.key() };
        let (left, right) = (self.expression(&ty, depth), self.operand(&ty, depth));
        match *ty {
            Kind::Integer { .. } | Kind::Float(_) | Kind::String => {
                go!("({left} {} {right})", self.pick(&["<", "<=", ">", ">=", "==", "!="]))
            }
            _ if self.one_in(4) => go!("same({left}, {right})"),
            _ => go!("({left} {} {right})", self.pick(&["==", "!="])),
        }
    }

    fn arithmetic(&mut self, ty: &Type, depth: usize) -> String {
        let left = self.expression(ty, depth);
        match self.rng.usize(..14) {
            0 => go!("({}{left})", self.pick(&["-", "^"])),
            1 => go!(
                "({left} {} {})",
                self.pick(&["<<", ">>"]),
                self.pick(&[1, 3, 7, 8, 16, 31, 32, 63, 64])
            ),
            2 => go!(
                "({left} {} ({} & {}))",
                self.pick(&["<<", ">>"]),
                self.int(depth),
                self.pick(&[7, 31, 63, 127])
            ),
            3 => go!("({left} {} {})", self.pick(&["/", "%"]), self.constant(ty).unwrap()),
            4 => go!("({left} {} ({} | 1))", self.pick(&["/", "%"]), self.expression(ty, depth)),
            5 => go!("{}({left}, {})", self.pick(&["min", "max"]), self.operand(ty, depth)),
            6 => {
                let other =
                    Kind::Integer { bits: self.pick(&[8, 16, 32]), is_signed: self.rng.bool() };
                go!("{ty}({other}({left}))")
            }
            7..10 => match self.path(depth, |path| path.ty.weight() < 10) {
                Some(Path { text, ty: other, .. }) => match *other {
                    Kind::String | Kind::Map(..) => go!("{ty}(len({text}))"),
                    Kind::Slice(_) => go!("{ty}({}({text}))", self.pick(&["len", "cap"])),
                    _ => go!("{ty}({})", self.hash(&other, &text)),
                },
                None => left,
            },
            _ => {
                let operator = self.pick(&["+", "+", "-", "-", "*", "&", "|", "^", "&^"]);
                go!("({left} {operator} {})", self.operand(ty, depth))
            }
        }
    }

    fn string(&mut self, ty: &Type, depth: usize) -> String {
        let (text, number) = (self.expression(ty, depth), self.int(0));
        match self.rng.usize(..7) {
            0 => go!("string(rune({number}))"),
            1 => go!("clip(string([]{}({text})))", self.pick(&["byte", "rune"])),
            2 => go!("{text}[below({number}, len({text})+1):]"),
            3 => go!("min({text}, {})", self.operand(ty, depth)),
            4 => go!("clip({} + {text} + {})", self.operand(ty, 0), self.operand(ty, 0)),
            _ => go!("clip({text} + {})", self.operand(ty, depth)),
        }
    }

    fn slice(&mut self, ty: &Type, of: &Type, depth: usize) -> Option<String> {
        let can_be_sliced = |path: &Path| match &*path.ty {
            Kind::Array(count, element) => element == of && path.is_addressable && *count < 50,
            _ => path.ty == *ty,
        };
        let (whole, number) = (self.path(depth, can_be_sliced).map(|path| path.text), self.int(0));
        Some(match (self.rng.usize(..7), whole) {
            (0, Some(whole)) => go!("{whole}[below({number}, len({whole})):]"),
            (1, Some(whole)) => go!("{whole}[:1+below({number}, cap({whole}))]"),
            (2, Some(whole)) => go!("{whole}[:1:len({whole})]"),
            (3, Some(whole)) => go!("tight(append({ty}(nil), {whole}[:]...))"),
            (4, _) => go!("make({ty}, 1+{number}&3, {})", self.pick(&["4", "9", "4+number&3"])),
            (5, _) => return None,
            _ => go!("({ty}{{{}}})", self.operands(&[of.clone(), of.clone()])),
        })
    }
}
