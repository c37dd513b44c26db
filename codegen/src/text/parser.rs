//! From text to a module. Each line is one item, declaration, label or instruction.

use foldhash::HashMap;
use gort_runtime::Extern;

use super::lexer::{Token, tokens};
use crate::{
    Block, BlockId, DataId, Error, Exit, Function, FunctionId, GlobalId, Inst, Layout, LayoutId,
    Module, Op, Operand, Type, Var,
};

/// How deeply a layout may nest.
const MAX_NESTING: usize = 100;
const ATTRIBUTES: [&str; 4] = ["export", "opaque", "wrapper", "noinline"];

type Parsed<T = ()> = Result<T, String>;

impl Module {
    /// Reads the text form. `@name` may refer to any of `externs`.
    pub fn parse(text: &str, externs: &[Extern]) -> Result<Self, Error> {
        let at = |line: usize| move |message| Error::Syntax { line, message };
        let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
        let lines = lines.map(|(line, number)| Ok((tokens(line).map_err(at(number))?, number)));
        let mut lines = lines.collect::<Result<Vec<_>, Error>>()?;
        lines.retain(|(tokens, _)| !tokens.is_empty());

        let mut parser = Parser::default();
        for function in externs {
            let id = parser.module.import(function.clone());
            parser.symbols.insert(function.name().into(), id.into());
        }
        // Symbols may be used before they are defined.
        let (mut counts, mut inside) = ([0; 3], false);
        for (tokens, number) in &lines {
            if !inside {
                parser.declare(&mut Line(tokens), &mut counts).map_err(at(*number))?;
            }
            inside = if inside {
                tokens[..] != [Token::Mark('}')]
            } else {
                tokens.last() == Some(&Token::Mark('{'))
            };
        }
        for (tokens, number) in &lines {
            let line = &mut Line(tokens);
            parser.line(line, *number as u32).and_then(|()| line.end()).map_err(at(*number))?;
        }
        match parser.body {
            Some(body) => Err(at(text.lines().count())(format!(
                "function {} does not end",
                body.function.name
            ))),
            None => Ok(parser.module),
        }
    }
}

/// The tokens that are left of a line.
struct Line<'a>(&'a [Token]);

impl<'a> Line<'a> {
    fn take<T>(&mut self, what: &str, accept: impl FnOnce(&'a Token) -> Option<T>) -> Parsed<T> {
        let found = self
            .0
            .first()
            .and_then(accept)
            .ok_or_else(|| format!("expected {what}, found {}", self.next()))?;
        self.0 = &self.0[1..];
        Ok(found)
    }

    fn next(&self) -> String {
        match self.0.first() {
            Some(Token::Name(sigil, name)) => format!("{sigil}{name}").trim_start().into(),
            Some(Token::Constant(_)) => "a number".into(),
            Some(Token::Bytes(_)) => "a string".into(),
            Some(Token::Mark('>')) => "->".into(),
            Some(Token::Mark(mark)) => mark.to_string(),
            None => "the end of the line".into(),
        }
    }

    fn end(&self) -> Parsed {
        if self.0.is_empty() {
            Ok(())
        } else {
            Err(format!("expected the end of the line, found {}", self.next()))
        }
    }

    fn eat(&mut self, token: &Token) -> bool {
        self.0.first() == Some(token) && self.0.split_off_first().is_some()
    }

    fn eat_mark(&mut self, mark: char) -> bool {
        self.eat(&Token::Mark(mark))
    }

    fn eat_word(&mut self, word: &str) -> bool {
        matches!(self.0.first(), Some(Token::Name(' ', name)) if name == word)
            && self.0.split_off_first().is_some()
    }

    fn mark(&mut self, mark: char) -> Parsed {
        self.take(&mark.to_string(), |token| (*token == Token::Mark(mark)).then_some(()))
    }

    /// A name where it is defined, so that its sigil may be left out.
    fn name(&mut self, sigil: char) -> Parsed<&'a str> {
        self.take("a name", |token| match token {
            Token::Name(found, name) if [sigil, ' '].contains(found) => Some(name.as_str()),
            _ => None,
        })
    }

    fn number<T: TryFrom<u64>>(&mut self) -> Parsed<T> {
        self.take("a count", |token| match *token {
            Token::Constant(Operand::Const(Type::I64, number)) => number.try_into().ok(),
            _ => None,
        })
    }

    fn bytes(&mut self) -> Parsed<&'a [u8]> {
        self.take(
            "a string",
            |token| if let Token::Bytes(bytes) = token { Some(&bytes[..]) } else { None },
        )
    }

    fn ty(&mut self) -> Parsed<Type> {
        self.take("a type", |token| {
            Type::ALL.into_iter().find(|ty| *token == Token::Name(' ', ty.to_string()))
        })
    }

    /// Items with commas between them, up to `closer` or the end of the line.
    fn list<T>(
        &mut self,
        closer: char,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        if !self.0.is_empty() && self.0[0] != Token::Mark(closer) {
            items.push(item(self)?);
            while self.eat_mark(',') {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }
}

#[derive(Default)]
struct Parser {
    module: Module,
    symbols: HashMap<String, Operand>,
    layouts: HashMap<String, LayoutId>,
    body: Option<Body>,
}

/// The function that is being read. Variables and blocks may be used before they are defined.
#[derive(Default)]
struct Body {
    function: Function,
    /// Each with whether it has been given a type.
    vars: HashMap<String, (Var, bool)>,
    slots: HashMap<String, Operand>,
    /// Numbered by first mention. Each has its place once it is defined.
    labels: HashMap<String, usize>,
    places: Vec<Option<BlockId>>,
    /// The source line, once the text has given one.
    line: Option<u32>,
}

fn define<T>(names: &mut HashMap<String, T>, name: &str, value: T) -> Parsed {
    names.insert(name.into(), value).map_or(Ok(()), |_| Err(format!("{name} is defined twice")))
}

impl Parser {
    fn declare(&mut self, line: &mut Line, [functions, globals, data]: &mut [u32; 3]) -> Parsed {
        while ATTRIBUTES.iter().any(|word| line.eat_word(word)) {}
        let next = |count: &mut u32| std::mem::replace(count, *count + 1);
        let symbol = match line.name(' ')? {
            "func" => FunctionId(next(functions)).into(),
            "global" => GlobalId(next(globals)).into(),
            "data" => DataId(next(data)).into(),
            _ => return Ok(()),
        };
        define(&mut self.symbols, line.name('@')?, symbol)
    }

    fn line(&mut self, line: &mut Line, number: u32) -> Parsed {
        let Some(mut body) = self.body.take() else { return self.item(line, number) };
        if line.eat_mark('}') {
            self.module.functions.push(body.finish()?);
        } else {
            self.statement(&mut body, line, number)?;
            self.body = Some(body);
        }
        Ok(())
    }

    fn item(&mut self, line: &mut Line, number: u32) -> Parsed {
        if line.eat_word("layout") {
            let name = line.name('#')?;
            line.mark('=')?;
            let layout = self.layout_id(line)?;
            define(&mut self.layouts, name, layout)?;
        } else if line.eat_word("global") {
            let name = line.name('@')?;
            line.mark(':')?;
            let layout = self.layout_id(line)?;
            self.module.global(name, layout);
        } else if line.eat_word("data") {
            let name = line.name('@')?;
            line.mark('=')?;
            let data = self.module.constant(name, line.bytes()?);
            while line.eat_mark(',') {
                let offset = line.number()?;
                line.mark(':')?;
                let target = self.symbol(line)?;
                self.module[data].links.push((offset, target));
            }
        } else if line.eat_word("fault_type") {
            let Operand::Data(data) = self.symbol(line)? else {
                return Err("the fault type must be data".into());
            };
            self.module.fault_type = Some(data);
        } else {
            self.body = Some(self.header(line, number)?);
        }
        Ok(())
    }

    fn header(&mut self, line: &mut Line, number: u32) -> Parsed<Body> {
        let mut body = Body::default();
        let Function { export, opaque, wrapper, noinline, .. } = &mut body.function;
        while let Some(index) = ATTRIBUTES.iter().position(|word| line.eat_word(word)) {
            *[&mut *export, &mut *opaque, &mut *wrapper, &mut *noinline][index] = true;
        }
        if !line.eat_word("func") {
            return Err(format!(
                "expected func, layout, global, data or fault_type, found {}",
                line.next()
            ));
        }
        (body.function.name, body.function.file) = (line.name('@')?.into(), "<ir>".into());
        body.function.line = number;
        line.mark('(')?;
        let params = line.list(')', |line| {
            let name = line.name(' ')?;
            line.mark(':')?;
            let channel = line.eat_word("chan").then(|| self.layout_id(line)).transpose()?;
            let ty = if channel.is_some() { Type::Ptr } else { line.ty()? };
            let var = body.function.var(name, ty);
            body.function.channels.extend(channel.map(|layout| (var, layout)));
            define(&mut body.vars, name, (var, true))
        })?;
        body.function.params = params.len();
        line.mark(')')?;
        if line.eat_mark('>') {
            body.function.results = line.list('{', Line::ty)?;
        }
        line.mark('{').map(|()| body)
    }

    fn statement(&mut self, body: &mut Body, line: &mut Line, number: u32) -> Parsed {
        if line.0.last() == Some(&Token::Mark(':')) {
            return body.label(line);
        }
        let assigns = line.0.contains(&Token::Mark('='));
        let results = if assigns { line.list('=', |line| body.result(line))? } else { Vec::new() };
        if assigns {
            line.mark('=')?;
        }
        let word = line.name(' ')?;
        let exit = match word {
            _ if assigns => None,
            "var" => return body.result(line).map(drop),
            "slot" => {
                let name = line.name('$')?;
                line.mark(':')?;
                let slot = body.function.slot(name, self.layout_id(line)?);
                return define(&mut body.slots, name, slot.into());
            }
            "file" => {
                body.function.file = String::from_utf8_lossy(line.bytes()?).into();
                body.function.line = line.mark(',').and_then(|()| line.number())?;
                body.line = Some(body.function.line);
                return Ok(());
            }
            "line" => return line.number().map(|number| body.line = Some(number)),
            "recovered" => {
                return body.target(line).map(|block| body.function.recovered = Some(block));
            }
            "jump" => Some(Exit::Jump(body.target(line)?)),
            "branch" | "switch" => {
                let operand = self.operand(body, line)?;
                let targets =
                    line.mark(',').and_then(|()| line.list(';', |line| body.target(line)))?;
                Some(match word {
                    "switch" => Exit::Switch(operand, targets),
                    _ => Exit::Branch(
                        operand,
                        targets.try_into().map_err(|_| "a branch needs two blocks")?,
                    ),
                })
            }
            "return" => Some(Exit::Return(line.list(';', |line| self.operand(body, line))?)),
            "unreachable" => Some(Exit::Unreachable),
            _ => None,
        };
        if exit.is_some() {
            body.open_block()?.exit = exit;
            return Ok(());
        }
        let op = Op::named(word).ok_or_else(|| format!("there is no operation named {word}"))?;
        let operands = line.list(';', |line| self.operand(body, line))?.into();
        let inst = Inst {
            op,
            inlined: 0,
            line: body.line.unwrap_or(number),
            operands,
            results: results.into(),
        };
        body.open_block().map(|block| block.insts.push(inst))
    }

    fn operand(&mut self, body: &mut Body, line: &mut Line) -> Parsed<Operand> {
        let local = match line.0.first() {
            Some(Token::Constant(constant)) => *constant,
            Some(Token::Name(' ', name)) => body.var(name).0.into(),
            Some(Token::Name('$', name)) => {
                *body.slots.get(name).ok_or_else(|| format!("there is no slot ${name}"))?
            }
            _ => return self.symbol(line),
        };
        line.take("an operand", |_| Some(local))
    }

    fn symbol(&mut self, line: &mut Line) -> Parsed<Operand> {
        match line.0.first() {
            Some(Token::Name('@', name)) => {
                let symbol = self
                    .symbols
                    .get(name)
                    .copied()
                    .ok_or_else(|| format!("there is no @{name}"))?;
                line.take("a symbol", |_| Some(symbol))
            }
            Some(Token::Name('#', _) | Token::Mark('{' | '[')) => {
                self.layout_id(line).map(Operand::from)
            }
            _ => line.take("an operand", |_| None),
        }
    }

    fn layout_id(&mut self, line: &mut Line) -> Parsed<LayoutId> {
        let layout = self.layout(line, 0)?;
        Ok(self.module.layout(layout))
    }

    fn layout(&self, line: &mut Line, depth: usize) -> Parsed<Layout> {
        if depth > MAX_NESTING {
            return Err(format!("a layout may nest at most {MAX_NESTING} deep"));
        }
        let layout = if line.eat_mark('{') {
            let fields = line.list('}', |line| self.layout(line, depth + 1))?;
            line.mark('}').map(|()| Layout::record(&fields).map(|(record, _)| record))?
        } else if line.eat_mark('[') {
            let len = line.number()?;
            line.take("x", |token| (*token == Token::Name(' ', "x".into())).then_some(()))?;
            let element = self.layout(line, depth + 1)?;
            line.mark(']').map(|()| element.array(len))?
        } else if let Some(Token::Name('#', name)) = line.0.first() {
            let id = self
                .layouts
                .get(name)
                .ok_or_else(|| format!("there is no layout #{name} before this"))?;
            line.take("a layout", |_| Some(Some(self.module[*id].clone())))?
        } else {
            Some(line.ty()?.into())
        };
        layout.ok_or_else(|| "a layout may have 1 TiB, and pointers only in its first 1 GiB".into())
    }
}

impl Body {
    fn var(&mut self, name: &str) -> &mut (Var, bool) {
        self.vars.entry(name.into()).or_insert_with(|| (self.function.var(name, Type::I64), false))
    }

    /// A variable that is assigned or declared, with its type if that is given here.
    fn result(&mut self, line: &mut Line) -> Parsed<Var> {
        let name = line.name(' ')?;
        let (var, has_type) = *self.var(name);
        if line.eat_mark(':') {
            let (ty, earlier) = (line.ty()?, self.function[var].ty);
            if has_type && ty != earlier {
                return Err(format!("{name} has the type {earlier} already"));
            }
            (self.function[var].ty, self.var(name).1) = (ty, true);
        }
        Ok(var)
    }

    fn target(&mut self, line: &mut Line) -> Parsed<BlockId> {
        let next = self.labels.len();
        let label = *self.labels.entry(line.name(' ')?.into()).or_insert(next);
        self.places.resize(self.labels.len(), None);
        Ok(BlockId(label as u32))
    }

    fn label(&mut self, line: &mut Line) -> Parsed {
        let name = Line(line.0).name(' ')?;
        let (label, place) = (self.target(line)?, BlockId(self.function.blocks.len() as u32));
        if self.places[label.index()].replace(place).is_some() {
            return Err(format!("block {name} is defined twice"));
        }
        let cold = line.eat_word("cold");
        let unwind = line.eat_word("unwind").then(|| self.target(line)).transpose()?;
        self.function.blocks.push(Block { name: name.into(), cold, unwind, ..Block::default() });
        line.mark(':')
    }

    fn open_block(&mut self) -> Parsed<&mut Block> {
        if self.function.blocks.is_empty() {
            self.function.blocks.push(Block::default());
        }
        let open = self.function.blocks.last_mut().filter(|block| block.exit.is_none());
        open.ok_or_else(|| "the block has ended, so this needs a label".into())
    }

    fn finish(mut self) -> Parsed<Function> {
        let name = &self.function.name;
        if let Some(var) =
            self.vars.iter().filter(|(_, (_, has_type))| !has_type).map(|(var, _)| var).min()
        {
            return Err(format!("variable {var} of function {name} is never given a type"));
        }
        if let Some(label) = self
            .labels
            .iter()
            .filter(|(_, at)| self.places[**at].is_none())
            .map(|(label, _)| label)
            .min()
        {
            return Err(format!("function {name} has no block {label}"));
        }
        let place = |label: &mut BlockId| *label = self.places[label.index()].unwrap_or(*label);
        self.function.recovered.iter_mut().for_each(place);
        for block in &mut self.function.blocks {
            block.unwind.iter_mut().for_each(place);
            block.targets_mut().iter_mut().for_each(place);
        }
        Ok(self.function)
    }
}
