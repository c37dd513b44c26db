//! From a module to text.

use std::fmt::{self, Write};

use foldhash::HashSet;
use gort_runtime::Value;

use super::lexer::is_name_char;
use crate::ir::WORD;
use crate::{Block, BlockId, Exit, Function, Inst, Layout, Module, Operand, Type};

/// Makes names fit to print and different from each other.
#[derive(Default)]
struct Namespace(HashSet<String>);

impl Namespace {
    fn add<'a>(
        &mut self,
        sigil: &str,
        fallback: &str,
        names: impl Iterator<Item = &'a str>,
    ) -> Vec<String> {
        let unique = |(index, name): (usize, &str)| {
            let mut name = if name.is_empty() { format!("{fallback}{index}") } else { name.into() };
            while !self.0.insert(name.clone()) {
                name = format!("{name}.{index}");
            }
            let is_plain =
                name.chars().all(is_name_char) && !name.starts_with(|c: char| c.is_ascii_digit());
            match (is_plain && name != "null", sigil) {
                (true, _) => format!("{sigil}{name}"),
                (false, "") => format!("%\"{}\"", name.as_bytes().escape_ascii()),
                (false, _) => format!("{sigil}\"{}\"", name.as_bytes().escape_ascii()),
            }
        };
        names.enumerate().map(unique).collect()
    }
}

pub(crate) struct Printer<'a> {
    module: &'a Module,
    externs: Vec<String>,
    functions: Vec<String>,
    globals: Vec<String>,
    data: Vec<String>,
}

/// The names inside one function.
#[derive(Default)]
struct Locals {
    vars: Vec<String>,
    slots: Vec<String>,
    blocks: Vec<String>,
}

impl Locals {
    fn new(function: &Function) -> Self {
        Self {
            vars: Namespace::default().add("", "v", function.vars.iter().map(|var| &*var.name)),
            slots: Namespace::default().add(
                "$",
                "s",
                function.slots.iter().map(|slot| &*slot.name),
            ),
            blocks: Namespace::default().add(
                "",
                "b",
                function.blocks.iter().map(|block| &*block.name),
            ),
        }
    }
}

fn join(parts: impl IntoIterator<Item = impl ToString>) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(", ")
}

impl<'a> Printer<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut symbols = Namespace::default();
        Self {
            module,
            externs: symbols.add(
                "@",
                "extern",
                module.externs.iter().map(|function| function.name()),
            ),
            functions: symbols.add(
                "@",
                "func",
                module.functions.iter().map(|function| &*function.name),
            ),
            globals: symbols.add("@", "global", module.globals.iter().map(|global| &*global.name)),
            data: symbols.add("@", "data", module.data.iter().map(|data| &*data.name)),
        }
    }

    /// Names an instruction, or without one, the exit of the block.
    pub fn locate(&self, function: &Function, block: BlockId, inst: Option<&Inst>) -> String {
        let locals = Locals::new(function);
        let text = inst.map_or_else(
            || self.exit(&locals, &function[block]),
            |inst| self.inst(function, &locals, inst),
        );
        let line = inst
            .filter(|inst| inst.line > 0)
            .map_or(String::new(), |inst| format!(", line {}", inst.line));
        format!(
            "function {}, block {}{line}, `{text}`",
            function.name,
            locals.blocks[block.index()]
        )
    }

    fn operand(&self, locals: &Locals, operand: Operand) -> String {
        let name = |names: &[String], index| {
            names.get(index).cloned().unwrap_or_else(|| format!("{operand:?}"))
        };
        match operand {
            Operand::Var(var) => name(&locals.vars, var.index()),
            Operand::Slot(slot) => name(&locals.slots, slot.index()),
            Operand::Global(global) => name(&self.globals, global.index()),
            Operand::Data(data) => name(&self.data, data.index()),
            Operand::Function(function) => name(&self.functions, function.index()),
            Operand::Extern(function) => name(&self.externs, function.index()),
            Operand::Layout(layout) => format!("#layout{}", layout.0),
            Operand::NULL => "null".into(),
            Operand::Const(ty, bits) => match Value::from_bits(ty, bits) {
                Value::I64(number) if ty == Type::I64 => number.to_string(),
                Value::F64(number) if number.is_finite() => format!("{number:?}"),
                Value::F32(number) if number.is_finite() => format!("{number:?}_f32"),
                number if ty.is_integer() => format!("{number}_{ty}"),
                _ => format!("{bits:#x}_{ty}"),
            },
        }
    }

    fn operands(&self, locals: &Locals, operands: &[Operand]) -> String {
        join(operands.iter().map(|&operand| self.operand(locals, operand)))
    }

    fn inst(&self, function: &Function, locals: &Locals, inst: &Inst) -> String {
        let typed = |index: usize| {
            Some(format!("{}: {}", locals.vars.get(index)?, function.vars[index].ty))
        };
        let results = join(inst.results.iter().map(|var| typed(var.index()).unwrap_or_default()));
        let text = format!("{} {}", inst.op.name(), self.operands(locals, &inst.operands));
        if results.is_empty() {
            text.trim_end().into()
        } else {
            format!("{results} = {}", text.trim_end())
        }
    }

    fn exit(&self, locals: &Locals, block: &Block) -> String {
        let name = match block.exit {
            Some(Exit::Jump(_)) => "jump",
            Some(Exit::Branch(..)) => "branch",
            Some(Exit::Switch(..)) => "switch",
            Some(Exit::Return(_)) => "return",
            Some(Exit::Unreachable) => "unreachable",
            None => "",
        };
        let operands = block.exit_operands().iter().map(|&operand| self.operand(locals, operand));
        let targets = block.targets().iter().map(|&target| locals.block(target));
        format!("{name} {}", join(operands.chain(targets))).trim_end().into()
    }

    pub fn function(&self, out: &mut impl Write, id: usize) -> fmt::Result {
        let (function, name) = (&self.module.functions[id], &self.functions[id]);
        let locals = Locals::new(function);
        let attributes = [
            (function.export, "export "),
            (function.opaque, "opaque "),
            (function.wrapper, "wrapper "),
            (function.noinline, "noinline "),
        ];
        let attributes: String =
            attributes.iter().filter(|(has, _)| *has).map(|(_, word)| *word).collect();
        let declare =
            |index: usize| match function.channels.iter().find(|(var, _)| var.index() == index) {
                Some((_, layout)) => format!("{}: chan #layout{}", locals.vars[index], layout.0),
                None => format!("{}: {}", locals.vars[index], function.vars[index].ty),
            };
        let params = function.params.min(function.vars.len());
        write!(out, "\n{attributes}func {name}({})", join((0..params).map(declare)))?;
        if !function.results.is_empty() {
            write!(out, " -> {}", join(&function.results))?;
        }
        writeln!(
            out,
            " {{\n  file \"{}\", {}",
            function.file.as_bytes().escape_ascii(),
            function.line
        )?;

        let insts = function.blocks.iter().flat_map(|block| &block.insts);
        let assigned: HashSet<_> =
            insts.flat_map(|inst| &inst.results).map(|var| var.index()).collect();
        for index in (params..function.vars.len()).filter(|index| !assigned.contains(index)) {
            writeln!(out, "  var {}", declare(index))?;
        }
        for (slot, name) in function.slots.iter().zip(&locals.slots) {
            writeln!(out, "  slot {name}: #layout{}", slot.layout.0)?;
        }
        if let Some(block) = function.recovered {
            writeln!(out, "  recovered {}", locals.block(block))?;
        }
        let mut line = function.line;
        for (block, name) in function.blocks.iter().zip(&locals.blocks) {
            let unwind =
                block.unwind.map_or(String::new(), |pad| format!(" unwind {}", locals.block(pad)));
            writeln!(out, "{name}{}{unwind}:", if block.cold { " cold" } else { "" })?;
            for inst in &block.insts {
                if std::mem::replace(&mut line, inst.line) != inst.line {
                    writeln!(out, "  line {line}")?;
                }
                writeln!(out, "  {}", self.inst(function, &locals, inst))?;
            }
            writeln!(out, "  {}", self.exit(&locals, block))?;
        }
        writeln!(out, "}}")
    }
}

impl Locals {
    fn block(&self, block: BlockId) -> String {
        self.blocks.get(block.index()).cloned().unwrap_or_else(|| format!("{block:?}"))
    }
}

/// It is written as runs of pointers, and of integers of its alignment.
impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut runs: Vec<(usize, &str)> = Vec::new();
        let mut end = 0;
        for word in self.pointers() {
            match runs.last_mut().filter(|_| word == end) {
                Some((pointers, _)) => *pointers += 1,
                None => runs.extend([(word - end, "i64"), (1, "ptr")]),
            }
            end = word + 1;
        }
        let filler = format!("i{}", 8 * self.align());
        runs.push(((self.size() - end * WORD) / self.align(), &filler));
        runs.retain(|&(count, _)| count > 0 || self.size() == 0);
        let run = |&(count, ty): &(usize, &str)| {
            if count == 1 { ty.into() } else { format!("[{count} x {ty}]") }
        };
        write!(f, "{{{}}}", join(runs.iter().map(run)))
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (printer, nothing) = (Printer::new(self), Locals::default());
        for (index, layout) in self.layouts.iter().enumerate() {
            writeln!(f, "layout #layout{index} = {layout}")?;
        }
        for (global, name) in self.globals.iter().zip(&printer.globals) {
            writeln!(f, "global {name}: #layout{}", global.layout.0)?;
        }
        for (data, name) in self.data.iter().zip(&printer.data) {
            write!(f, "data {name} = \"{}\"", data.bytes.escape_ascii())?;
            for &(offset, target) in &data.links {
                write!(f, ", {offset}: {}", printer.operand(&nothing, target))?;
            }
            writeln!(f)?;
        }
        if let Some(data) = self.fault_type {
            writeln!(f, "fault_type {}", printer.operand(&nothing, data.into()))?;
        }
        (0..self.functions.len()).try_for_each(|id| printer.function(f, id))
    }
}
