//! Writes types as Go does, in compile errors and at run time.

use std::fmt::Write;

use super::{Field, Interface, MemberName, Signature, Type, TypeId};
use crate::object::PackageId;
use crate::program::Program;
use crate::syntax::ChanDir;

/// Aliases can make a type's spelling exponentially long, so it is cut at about these lengths.
const MAX_MESSAGE_BYTES: usize = 400;
const MAX_RUN_TIME_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// As in source code of this package.
    Message(Option<PackageId>),
    /// As `reflect` has it.
    RunTime,
    /// Inside the type arguments of a name at run time, where packages go by their paths.
    Argument,
}

struct Speller<'a> {
    program: &'a Program,
    style: Style,
    out: String,
}

impl Program {
    /// A type as `%T`, `reflect` and panics spell it, such as `map[string]interface {}`.
    pub fn type_string(&self, ty: TypeId) -> String {
        self.spell(ty, Style::RunTime)
    }

    /// A type as an error in the current file spells it.
    pub(crate) fn show(&self, ty: TypeId) -> String {
        self.spell(ty, Style::Message(self.current_package()))
    }

    fn spell(&self, ty: TypeId, style: Style) -> String {
        let mut speller = Speller { program: self, style, out: String::new() };
        speller.ty(ty);
        speller.out
    }
}

impl Speller<'_> {
    fn is_message(&self) -> bool {
        matches!(self.style, Style::Message(_))
    }

    fn prefixed(&mut self, prefix: &str, ty: TypeId) {
        self.out += prefix;
        self.ty(ty);
    }

    fn list<T>(&mut self, items: &[T], separator: &str, mut write: impl FnMut(&mut Self, &T)) {
        for (index, item) in items.iter().enumerate() {
            self.out += if index > 0 { separator } else { "" };
            write(self, item);
        }
    }

    fn ty(&mut self, ty: TypeId) {
        let program = self.program;
        if self.out.len() > if self.is_message() { MAX_MESSAGE_BYTES } else { MAX_RUN_TIME_BYTES } {
            return self.out.push('…');
        }
        match program[ty] {
            Type::Basic(basic) => self.out += basic.name(),
            Type::Pointer(elem) => self.prefixed("*", elem),
            Type::Slice(elem) => self.prefixed("[]", elem),
            Type::Array { len, elem } => self.prefixed(&format!("[{len}]"), elem),
            Type::Map { key, value } => {
                self.prefixed("map[", key);
                self.prefixed("]", value);
            }
            Type::Chan { dir: ChanDir::Send, elem } => self.prefixed("chan<- ", elem),
            Type::Chan { dir: ChanDir::Receive, elem } => self.prefixed("<-chan ", elem),
            Type::Chan { elem, .. } => match program[elem] {
                Type::Chan { dir: ChanDir::Receive, .. } => {
                    self.prefixed("chan (", elem);
                    self.out += ")";
                }
                _ => self.prefixed("chan ", elem),
            },
            Type::Func(ref signature) => {
                self.out += "func";
                self.signature(signature);
            }
            Type::Struct(ref fields) => self.braced("struct", fields.is_empty(), |speller| {
                speller.list(fields, "; ", |speller, field| {
                    if !speller.is_named_after_its_type(field) {
                        speller.member(field.name, speller.style == Style::Argument);
                        speller.out += if field.embedded { " = " } else { " " };
                    }
                    speller.ty(field.ty);
                    if !field.tag.is_empty() {
                        _ = write!(speller.out, " {:?}", String::from_utf8_lossy(&field.tag));
                    }
                });
            }),
            Type::Interface(_) if ty == TypeId::ANY && self.is_message() => self.out += "any",
            Type::Interface(ref interface) => {
                self.braced("interface", ty == TypeId::ANY, |speller| speller.interface(interface));
            }
            Type::Tuple(ref types) => self.tuple(types, false),
            Type::Named { decl, ref args } => {
                let (decl, outer_style) = (&program[decl], self.style);
                self.qualifier(program[decl.object].package);
                self.out += program.text(program[decl.object].name);
                let (outer, own) = args.split_at(decl.outer_params);
                let (outer, comma) = if self.is_message() { (&[][..], ", ") } else { (outer, ",") };
                if !outer.is_empty() || !own.is_empty() {
                    self.style = if self.is_message() { self.style } else { Style::Argument };
                    self.out += "[";
                    self.list(outer, comma, |speller, &arg| speller.ty(arg));
                    self.out += if outer.is_empty() || own.is_empty() { "" } else { ";" };
                    self.list(own, comma, |speller, &arg| speller.ty(arg));
                    self.out += "]";
                    self.style = outer_style;
                }
                if let Some(number) = decl.local_number.filter(|_| self.style == Style::Argument) {
                    _ = write!(self.out, "·{number}");
                }
            }
            Type::Param(param) => self.out += program.text(program[param].name),
            Type::Unknown(_) => self.out += "?",
        }
    }

    /// Whether a field's name goes without saying. In a type argument, where spellings must be
    /// unique, that of an embedded field does so only if it is its type's whole name.
    fn is_named_after_its_type(&self, field: &Field) -> bool {
        let (program, name) = (self.program, field.name);
        let base = if let Type::Pointer(base) = program[field.ty] { base } else { field.ty };
        field.embedded
            && match &program[base] {
                _ if self.style != Style::Argument => true,
                Type::Named { decl, args } => {
                    let object = &program[program[*decl].object];
                    args.is_empty()
                        && object.name == name.name
                        && name.package.is_none_or(|it| object.package == Some(it))
                }
                _ => false,
            }
    }

    fn qualifier(&mut self, package: Option<PackageId>) {
        if let Some(id) = package.filter(|_| self.style != Style::Message(package)) {
            let (package, by_path) = (&self.program[id], self.style == Style::Argument);
            self.out += if by_path { &package.path } else { self.program.text(package.name) };
            self.out += ".";
        }
    }

    fn member(&mut self, name: MemberName, is_qualified: bool) {
        self.qualifier(name.package.filter(|_| is_qualified));
        self.out += self.program.text(name.name);
    }

    fn braced(&mut self, keyword: &str, is_empty: bool, inside: impl FnOnce(&mut Self)) {
        let space = if self.is_message() { "" } else { " " };
        let padding = if is_empty { "" } else { space };
        _ = write!(self.out, "{keyword}{space}{{{padding}");
        inside(self);
        _ = write!(self.out, "{padding}}}");
    }

    fn interface(&mut self, interface: &Interface) {
        let mut separator = "";
        if interface.comparable {
            self.out += "comparable";
            separator = "; ";
        }
        if let Some(terms) = &interface.terms {
            self.out += std::mem::replace(&mut separator, "; ");
            self.out += if terms.is_empty() { "∅" } else { "" };
            self.list(terms, " | ", |s, term| {
                s.prefixed(if term.tilde { "~" } else { "" }, term.ty)
            });
        }
        for &(name, ty) in &interface.methods {
            self.out += std::mem::replace(&mut separator, "; ");
            self.member(name, true);
            if let Type::Func(signature) = &self.program[ty] {
                self.signature(signature);
            }
        }
    }

    fn signature(&mut self, signature: &Signature) {
        self.tuple(&signature.params, signature.variadic);
        match *signature.results {
            [] => {}
            [result] => self.prefixed(" ", result),
            ref results => {
                self.out += " ";
                self.tuple(results, false);
            }
        }
    }

    fn tuple(&mut self, types: &[TypeId], variadic: bool) {
        self.out += "(";
        for (index, &ty) in types.iter().enumerate() {
            self.out += if index > 0 { ", " } else { "" };
            match self.program[ty] {
                Type::Slice(elem) if variadic && index + 1 == types.len() => {
                    self.prefixed("...", elem)
                }
                _ => self.ty(ty),
            }
        }
        self.out += ")";
    }
}
