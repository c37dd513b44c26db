//! A program's types, each with a function that hashes a value and one that makes a value from a number.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use super::{Generator, Variable};

pub type Type = Rc<Kind>;

#[derive(PartialEq)]
pub enum Kind {
    Bool,
    Integer {
        bits: u32,
        is_signed: bool,
    },
    Float(u32),
    String,
    Pointer(Type),
    Array(usize, Type),
    Slice(Type),
    Map(Type, Type),
    Func(Type, Type),
    /// Has its own method or a promoted one, if `receiver` is set.
    Struct {
        name: String,
        fields: Vec<(String, Type)>,
        receiver: Option<Receiver>,
    },
    Interface {
        name: String,
        members: Vec<Type>,
        has_method: bool,
    },
    /// The `T` of a generic function.
    Parameter,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    Value,
    Pointer,
}

/// `int`, which has no width in its name.
pub const INT: Kind = Kind::Integer { bits: 0, is_signed: true };
/// No type of more scalars than this is a part of another.
const HEAVY: usize = 60;

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Kind::Bool => write!(f, "bool"),
            Kind::Integer { bits: 0, .. } => write!(f, "int"),
            Kind::Integer { bits, is_signed: true } => write!(f, "int{bits}"),
            Kind::Integer { bits, .. } => write!(f, "uint{bits}"),
            Kind::Float(bits) => write!(f, "float{bits}"),
            Kind::String => write!(f, "string"),
            Kind::Pointer(to) => write!(f, "*{to}"),
            Kind::Array(count, of) => write!(f, "[{count}]{of}"),
            Kind::Slice(of) => write!(f, "[]{of}"),
            Kind::Map(key, value) => write!(f, "map[{key}]{value}"),
            Kind::Func(param, result) => write!(f, "func({param}) {result}"),
            Kind::Struct { name, .. } | Kind::Interface { name, .. } => write!(f, "{name}"),
            Kind::Parameter => write!(f, "T"),
        }
    }
}

impl Kind {
    /// About how many scalars a value leads to.
    pub fn weight(&self) -> usize {
        match self {
            Kind::Pointer(to) => to.weight(),
            Kind::Array(count, of) => count * of.weight(),
            Kind::Slice(of) => 4 * of.weight(),
            Kind::Map(key, value) => 6 * (key.weight() + value.weight()),
            Kind::Struct { fields, .. } => fields.iter().map(|(_, ty)| ty.weight()).sum(),
            Kind::Interface { members, .. } => members.iter().map(|ty| ty.weight()).sum(),
            _ => 1,
        }
    }

    pub fn is_comparable(&self) -> bool {
        match self {
            Kind::Slice(_) | Kind::Map(..) | Kind::Func(..) | Kind::Parameter => false,
            Kind::Array(_, of) => of.is_comparable(),
            Kind::Struct { fields, .. } => fields.iter().all(|(_, ty)| ty.is_comparable()),
            Kind::Interface { members, .. } => members.iter().all(|ty| ty.is_comparable()),
            _ => true,
        }
    }

    /// Whether its method set has the program's one method, which is a `func(int) int`.
    pub fn has_method(&self) -> bool {
        match self {
            Kind::Pointer(to) => matches!(**to, Kind::Struct { receiver: Some(_), .. }),
            Kind::Struct { receiver, .. } => *receiver == Some(Receiver::Value),
            Kind::Interface { has_method, .. } => *has_method,
            _ => false,
        }
    }
}

impl Generator {
    pub fn scalar(&mut self) -> Type {
        Rc::new(match self.rng.usize(..10) {
            0 => Kind::Bool,
            1 => Kind::Float(self.pick(&[32, 64])),
            2..5 => Kind::String,
            _ => Kind::Integer { bits: self.pick(&[8, 16, 32, 64]), is_signed: self.rng.bool() },
        })
    }

    pub fn any_type(&mut self) -> Type {
        let count = self.types.len();
        self.types[self.rng.usize(..count).max(self.rng.usize(..count))].clone()
    }

    pub fn some_types(&mut self, count: Range<usize>) -> Vec<Type> {
        (0..self.rng.usize(count)).map(|_| self.any_type()).collect()
    }

    pub fn type_where(&mut self, fits: impl Fn(&Kind) -> bool) -> Option<Type> {
        (0..8).map(|_| self.any_type()).find(|ty| fits(ty))
    }

    /// A type that others can be made of.
    pub fn part(&mut self) -> Type {
        let fits = |ty: &Kind| ty.weight() <= HEAVY && *ty != Kind::Parameter;
        self.type_where(fits).unwrap_or(INT.into())
    }

    pub fn key(&mut self) -> Type {
        Some(self.part()).filter(|ty| ty.is_comparable()).unwrap_or_else(|| self.scalar())
    }

    pub fn add_type(&mut self) {
        let part = self.part();
        let kind = match self.rng.usize(..17) {
            0..2 => Kind::Pointer(part),
            2..4 => Kind::Array(self.pick(&[1, 2, 3, 4, 8, 17]), part),
            4 => Kind::Array(
                self.pick(&[40, 300, 2100, 4096]),
                self.types[self.rng.usize(..2)].clone(),
            ),
            5..7 => Kind::Slice(part),
            7..10 => Kind::Map(self.key(), part),
            10 => Kind::Func(self.part(), part),
            11..13 => return self.add_interface(),
            _ => return self.add_struct(),
        };
        self.types.push(kind.into());
    }

    fn add_struct(&mut self) {
        let (name, mut fields, mut text) = (self.name("S"), Vec::new(), String::new());
        let mut receiver = None;
        if let Some(inner) = self.type_where(|ty| matches!(ty, Kind::Struct { .. })) {
            let embedded =
                if self.rng.bool() { Kind::Pointer(inner.clone()).into() } else { inner.clone() };
            receiver =
                Some(if embedded.has_method() { Receiver::Value } else { Receiver::Pointer });
            text += &go!("{embedded}; ");
            fields.push((inner.to_string(), embedded));
        }
        for index in 0..self.pick(&[1, 2, 2, 3, 4, 9]) {
            let ty = if self.one_in(3) { self.scalar() } else { self.part() };
            let padding = self.pick(&["", "", "", "", "_ int16; ", "_ struct{}; "]);
            text += &go!("f{index} {ty}; {padding}");
            fields.push((go!("f{index}"), ty));
        }
        self.declarations += &go!("type {name} struct {{ {text}}}\n");
        let with = |receiver| {
            Rc::new(Kind::Struct { name: name.clone(), fields: fields.clone(), receiver })
        };
        if receiver.is_none() || self.rng.bool() {
            let own = self.pick(&[Receiver::Value, Receiver::Pointer]);
            // The body does not know of the method, and so cannot call it.
            let ty =
                if own == Receiver::Value { with(None) } else { Kind::Pointer(with(None)).into() };
            self.scope.push(Variable { name: "self".into(), ty: ty.clone(), is_assignable: true });
            self.depth += 1;
            let body = self.function(&[INT.into()], &[INT.into()], 1);
            self.depth -= 1;
            self.scope.pop();
            self.declarations += &go!("func (self {ty}) {}{body}\n", self.method());
            receiver = Some(own);
        }
        self.types.push(with(receiver));
        if self.rng.bool() {
            self.types.push(Kind::Pointer(with(receiver)).into());
        }
    }

    fn add_interface(&mut self) {
        let mut members = self.types.clone();
        let structs = self.types.iter().filter(|ty| matches!(***ty, Kind::Struct { .. }));
        members.extend(structs.map(|ty| Kind::Pointer(ty.clone()).into()));
        members.retain(|ty| !matches!(**ty, Kind::Interface { .. }) && ty.weight() <= HEAVY);
        members.sort_by_key(|ty| ty.to_string());
        members.dedup();
        let has_method = members.iter().any(|ty| ty.has_method()) && !self.one_in(4);
        members.retain(|ty| !has_method || ty.has_method());
        self.rng.shuffle(&mut members);
        members.truncate(3);
        let name = self.name("I");
        let methods = if has_method { go!("{}(int) int", self.method()) } else { String::new() };
        self.declarations += &go!("type {name} interface {{ {methods} }}\n");
        self.types.push(Kind::Interface { name, members, has_method }.into());
    }

    /// Each program has its own, so that the optimiser sees few candidates for a call.
    pub fn method(&self) -> String {
        go!("M{}", self.seed)
    }

    /// The name of a type's helper, and whether it has yet to be written.
    fn helper(&mut self, job: &str, ty: &Type) -> (String, bool) {
        let spelling = ty.to_string().replace('*', "P").replace(['[', ']', '(', ')', ' '], "_");
        let name = go!("{job}_{spelling}_{}", self.seed);
        (name.clone(), self.helpers.insert(name))
    }

    /// An expression for the `uint64` hash of `value`. Equal values have equal hashes.
    pub fn hash(&mut self, ty: &Type, value: &str) -> String {
        match **ty {
            Kind::Bool => return go!("hashBool({value})"),
            Kind::Integer { .. } => return go!("uint64({value})"),
            Kind::Float(_) => return go!("hashFloat(float64({value}))"),
            Kind::String => return go!("hashString({value})"),
            Kind::Func(..) => return go!("hashBool({value} == nil)"),
            Kind::Parameter => return go!("hashT({value})"),
            _ => {}
        }
        let (name, is_new) = self.helper("hash", ty);
        if is_new {
            let body = match &**ty {
                Kind::Pointer(to) => go!("if v != nil {{ h = 1 + {} }}", self.hash(to, "*v")),
                Kind::Array(_, of) | Kind::Slice(of) => {
                    go!("for i := range v {{ h = join(h+1, {}) }}", self.hash(of, "v[i]"))
                }
                Kind::Map(key, value) => go!(
                    "h = uint64(len(v)); for k, e := range v {{ h += join({}, {}) }}",
                    self.hash(key, "k"),
                    self.hash(value, "e")
                ),
                Kind::Struct { fields, .. } => (fields.iter())
                    .map(|(field, ty)| go!("h = join(h, {}); ", self.hash(ty, &go!("v.{field}"))))
                    .collect(),
                Kind::Interface { members, .. } => {
                    let case = |(ty, n)| go!("case {ty}: h = join({n}, {}); ", self.hash(ty, "v"));
                    let cases: String = members.iter().zip(1..).map(case).collect();
                    go!("switch v := v.(type) {{ {cases} }}")
                }
                _ => unreachable!(),
            };
            self.declarations += &go!("func {name}(v {ty}) (h uint64) {{ {body}; return }}\n");
        }
        go!("{name}({value})")
    }

    /// An expression for the value that the `int` expression `number` decides. It has no nil in it.
    pub fn made(&mut self, ty: &Type, number: &str) -> String {
        match **ty {
            Kind::Bool => return go!("(({number})&1 == 0)"),
            Kind::Integer { .. } => return go!("{ty}({number})"),
            Kind::Float(_) => return go!("({ty}({number}) / 4)"),
            Kind::String => return go!("makeString({number})"),
            Kind::Parameter => return go!("makeT({number})"),
            _ => {}
        }
        let (name, is_new) = self.helper("make", ty);
        if is_new {
            let mut fill = |of| go!("for i := range v {{ v[i] = {} }}", self.made(of, "n+i*7"));
            let body = match &**ty {
                Kind::Array(_, of) => fill(of),
                Kind::Slice(of) => go!("v = make({ty}, 1+n&3, 5); {}", fill(of)),
                Kind::Pointer(to) => go!("e := {}; v = &e", self.made(to, "n")),
                Kind::Map(key, value) => go!(
                    "v = {ty}{{}}; for i := range below(n, 11) {{ v[{}] = {} }}",
                    self.made(key, "i"),
                    self.made(value, "n+i")
                ),
                Kind::Func(param, result) => go!(
                    "v = func(p {param}) {result} {{ n += int({}); return {} }}",
                    self.hash(param, "p"),
                    self.made(result, "n")
                ),
                Kind::Struct { fields, .. } => (fields.iter().zip(0..))
                    .map(|((field, ty), i)| go!("v.{field} = {}; ", self.made(ty, &go!("n+{i}"))))
                    .collect(),
                Kind::Interface { members, .. } => {
                    let case = |(ty, n)| go!("case {n}: v = {}; ", self.made(ty, "n>>1"));
                    let cases: String = members.iter().zip(0..).map(case).collect();
                    go!("switch below(n, {}) {{ {cases} }}", members.len())
                }
                _ => unreachable!(),
            };
            self.declarations += &go!("func {name}(n int) (v {ty}) {{ {body}; return }}\n");
        }
        go!("{name}({number})")
    }
}
