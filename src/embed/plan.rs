//! Checking that a Rust type fits a Go type, and telling package `internal/bridge` how.
//!
//! A plan is a graph of nodes in one array. The bridge trusts that each node suits the type that it
//! meets it with, which is what this module sees to.
//!
//! ```text
//! how | count | field, distance in bytes to the part's node | field, distance | ...
//! ```

use std::any::TypeId as RustType;
use std::collections::HashMap;

use gort_golang::types::{Signature, Type, TypeId};

use super::Shape;
use super::shape::{Form, Prototype};
use super::types::Types;

/// The bridge's constants.
#[derive(Clone, Copy)]
enum How {
    Number,
    Bytes,
    Sequence,
    Map,
    Struct,
    Optional,
    Pointee,
    Handle,
    Error,
    Failure,
    Object,
    Context,
    Nothing,
}

/// A checked plan. Its first node is the whole value's.
pub(super) struct Plan(Box<[i32]>);

/// The address of a node of a plan that its package keeps.
#[derive(Clone, Copy)]
pub(super) struct PlanAddr(pub u64);

impl Plan {
    /// Fails with the first place where the two differ.
    pub fn new(types: &Types, shape: &Shape, ty: TypeId) -> Result<Self, String> {
        let mut planner = Planner { types, nodes: Vec::new(), structs: HashMap::new() };
        planner.value(shape, ty)?;
        Ok(Self(planner.nodes.into()))
    }

    pub fn address(&self) -> PlanAddr {
        PlanAddr(self.0.as_ptr().expose_provenance() as u64)
    }
}

/// The index of a node, or why there is none.
type Planned = Result<usize, String>;

struct Planner<'a> {
    types: &'a Types,
    nodes: Vec<i32>,
    structs: HashMap<(RustType, TypeId), usize>,
}

impl Planner<'_> {
    /// Adds a node. `part` gives the field and the node of each of its parts.
    fn node(
        &mut self,
        how: How,
        count: usize,
        mut part: impl FnMut(&mut Self, usize) -> Result<(usize, usize), String>,
    ) -> Planned {
        let start = self.nodes.len();
        self.nodes.extend([how as i32, count as i32]);
        self.nodes.resize(start + 2 + 2 * count, 0);
        for index in 0..count {
            let (field, node) = part(self, index)?;
            let distance = (node as i32 - start as i32) * size_of::<i32>() as i32;
            self.nodes[start + 2 + 2 * index..][..2].copy_from_slice(&[field as i32, distance]);
        }
        Ok(start)
    }

    fn of(&mut self, how: How, parts: &[(&Shape, TypeId)]) -> Planned {
        self.node(how, parts.len(), |this, at| Ok((0, this.value(parts[at].0, parts[at].1)?)))
    }

    fn value(&mut self, shape: &Shape, ty: TypeId) -> Planned {
        let types = self.types;
        let go = &types.all[&ty];
        let is_basic =
            |names: &[&str]| go.basic.as_deref().is_some_and(|name| names.contains(&name));
        match (&shape.0, &go.kind) {
            (Form::Handle, _) => self.of(How::Handle, &[]),
            (Form::Number(names), _) if is_basic(names) => self.of(How::Number, &[]),
            (Form::Duration, _) if go.name == "time.Duration" && is_basic(&["int64"]) => {
                self.of(How::Number, &[])
            }
            (Form::String, _) if is_basic(&["string"]) => self.of(How::Bytes, &[]),
            (Form::List { element, len: None, is_packed: true }, _)
                if is_basic(&["string"]) && matches!(element.0, Form::Number(["uint8"])) =>
            {
                self.of(How::Bytes, &[])
            }
            (Form::List { element, len: None, is_packed }, &Type::Slice(elem)) => {
                self.list(element, elem, *is_packed)
            }
            (Form::List { element, len, is_packed }, &Type::Array { len: go_len, elem })
                if *len == Some(go_len as usize) =>
            {
                self.list(element, elem, *is_packed)
            }
            (Form::Map(parts), &Type::Map { key, value }) => {
                self.of(How::Map, &[(&parts[0], key), (&parts[1], value)])
            }
            (Form::Set(member), &Type::Map { key, value })
                if types.all[&value].name == "struct {}" =>
            {
                self.node(How::Map, 2, |this, at| match at {
                    0 => Ok((0, this.value(member, key)?)),
                    _ => Ok((0, this.of(How::Nothing, &[])?)),
                })
            }
            (Form::Optional(value), &Type::Pointer(elem))
                if matches!(value.0, Form::Optional(_)) =>
            {
                self.node(How::Optional, 1, |this, _| {
                    Ok((0, this.of(How::Pointee, &[(value, elem)])?))
                })
            }
            (Form::Optional(value), kind) if can_be_nil(kind) => {
                self.of(How::Optional, &[(value, ty)])
            }
            (&Form::Struct { id, fields, .. }, Type::Struct(_)) => self.record(id, &fields(), ty),
            (Form::Error, _) if ty == TypeId::ERROR => self.of(How::Error, &[]),
            (Form::Object { id, .. }, _) if types.objects.get(&ty) == Some(id) => {
                self.of(How::Object, &[])
            }
            (Form::Function(prototype), Type::Func(signature)) => {
                self.function(prototype, signature)
            }
            (Form::Channel(element), &Type::Chan { elem, .. }) => {
                self.of(How::Handle, &[(element, elem)])
            }
            (_, &Type::Pointer(elem)) if !matches!(types.all[&elem].kind, Type::Pointer(_)) => {
                self.of(How::Pointee, &[(shape, elem)])
            }
            _ => Err(format!("Go has {} where Rust has {shape}", go.name)),
        }
    }

    fn list(&mut self, element: &Shape, ty: TypeId, is_packed: bool) -> Planned {
        if is_packed && !(element.is_number() && self.types.all[&ty].basic.is_some()) {
            return Err(format!("Go has {} where Rust has {element}", self.types.all[&ty].name));
        }
        self.of(if is_packed { How::Bytes } else { How::Sequence }, &[(element, ty)])
    }

    fn record(&mut self, id: RustType, fields: &[(&str, Shape)], ty: TypeId) -> Planned {
        if let Some(&known) = self.structs.get(&(id, ty)) {
            return Ok(known);
        }
        self.structs.insert((id, ty), self.nodes.len());
        let go = &self.types.all[&ty];
        let plain = |name: &str| name.replace('_', "").to_lowercase();
        self.node(How::Struct, fields.len(), |this, at| {
            let (name, shape) = &fields[at];
            let exact = go.fields.iter().find(|(go_name, ..)| go_name == name);
            let found =
                exact.or_else(|| go.fields.iter().find(|(go, ..)| plain(go) == plain(name)));
            let (go_name, index, ty) =
                found.ok_or(format!("{} has no exported field {name}", go.name))?;
            Ok((
                *index,
                this.value(shape, *ty).map_err(|why| format!("in field {go_name}, {why}"))?,
            ))
        })
    }

    fn function(&mut self, rust: &Prototype, go: &Signature) -> Planned {
        // A method's context follows its receiver.
        let context = go.params.iter().take(2).position(|&ty| Some(ty) == self.types.context);
        let context = context.filter(|_| go.params.len() == rust.params.len() + 1);
        let mut params: Vec<_> = rust.params.iter().map(Some).collect();
        context.inspect(|&at| params.insert(at, None));
        for (what, go, rust) in [
            ("parameters", go.params.len(), params.len()),
            ("results", go.results.len(), rust.results.len()),
        ] {
            (go == rust).then_some(()).ok_or(format!("they differ in their numbers of {what}"))?;
        }
        let shapes: Vec<_> = params.into_iter().chain(rust.results.iter().map(Some)).collect();
        let types = [&*go.params, &*go.results].concat();
        self.node(How::Handle, types.len(), |this, at| {
            let node = match shapes[at] {
                None => this.of(How::Context, &[]),
                Some(Shape(Form::Failure))
                    if types[at] == TypeId::ERROR && at + 1 == types.len() =>
                {
                    this.of(How::Failure, &[])
                }
                Some(shape) => this.value(shape, types[at]),
            };
            let place = match at.checked_sub(go.params.len()) {
                None => format!("parameter {}", at + 1),
                Some(result) => format!("result {}", result + 1),
            };
            Ok((0, node.map_err(|why| format!("in {place}, {why}"))?))
        })
    }
}

fn can_be_nil(kind: &Type) -> bool {
    !matches!(kind, Type::Basic(_) | Type::Array { .. } | Type::Struct(_))
}
