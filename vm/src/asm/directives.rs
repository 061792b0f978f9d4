//! The lines that start with a dot.

use std::path::PathBuf;

use gclab_gc::suggest;

use super::lexer::{Token, TokenKind};
use super::line::{Line, Name, literal, register_number};
use super::mistake::Mistake;
use super::parser::{Alias, Body, Cursor, Namespace, Parser, Symbol};
use crate::limits;
use crate::params::{Param, ParamValue};
use crate::source::{Inlined, Location, Origin, Source};
use crate::unit::Constant;
use crate::values::{FALSE, TRUE, Type};

/// The files that `.include <name>` finds.
pub const LIBRARY: [(&str, &str); 4] = [
    ("letters", include_str!("../../library/letters.asm")),
    ("checksum", include_str!("../../library/checksum.asm")),
    ("table", include_str!("../../library/table.asm")),
    ("vector", include_str!("../../library/vector.asm")),
];

/// Each directive, with how the rest of its line is written.
const DIRECTIVES: [(&str, &str); 14] = [
    (".const", ""),
    (".param", "name = default, \"help\""),
    (".scale", "parameter"),
    (".global", "name, name"),
    (".record", "name(field, field)"),
    (".include", "\"file.asm\"` or `.include <table>"),
    (".file", "\"name\""),
    (".line", "number"),
    (".inline", "\"name\""),
    (".func", "name(parameter, parameter)"),
    (".library", ""),
    (".reg", "name, name = r3"),
    (".local", "name, name"),
    (".capture", "name, name"),
];

impl Parser {
    pub(super) fn parse_directive(
        &mut self,
        cursor: &mut Cursor,
        line: &mut Line<'_>,
    ) -> Result<(), Mistake> {
        let (name, at) = line.take("a directive", |token, written| Some((written, token.at)))?;
        let (name, rest) = DIRECTIVES
            .into_iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .ok_or_else(|| at.unknown("directive", name, DIRECTIVES.map(|(known, _)| known)))?;
        line.usage = format!("{name} {rest}").trim_end().to_owned();
        cursor.in_constants = name == ".const";
        match name {
            ".const" if line.is_done() => {}
            ".const" => self.parse_constant(line)?,
            ".param" => self.parse_param(line)?,
            ".scale" => self.parse_scale(line, at)?,
            ".global" => declare_all(&mut self.globals, line, Line::titled_name)?,
            ".record" => self.parse_record(line)?,
            ".include" => self.include(cursor, line, at)?,
            ".inline" => {
                let function = line.text()?;
                let call = self.origin.clone().map(|call| Origin { inlined: None, ..call });
                self.inlined = call.map(|call| Inlined { function, call }.into());
            }
            ".file" => self.origin_file = line.text()?.into(),
            ".line" => {
                let line = line.integer()?.max(0) as usize;
                let inlined = self.inlined.take();
                self.origin =
                    Some(Origin { file: self.origin_file.clone(), line, mark: at, inlined });
            }
            ".func" => self.parse_function(cursor, line)?,
            ".library" if cursor.function == Some(0) => {
                return Err(at.mistake("the entry code has no caller", "put this after a `.func`"));
            }
            ".library" => self.body(cursor, at)?.is_library = true,
            ".reg" => declare_registers(self.body(cursor, at)?, line)?,
            ".local" => declare_all(&mut self.body(cursor, at)?.locals, line, Line::new_name)?,
            ".capture" if cursor.function == Some(0) => {
                return Err(
                    at.mistake("the entry code captures nothing", "put this after a `.func`")
                );
            }
            ".capture" => declare_all(&mut self.body(cursor, at)?.captures, line, Line::new_name)?,
            _ => unreachable!("each directive has an arm"),
        }
        Ok(())
    }

    fn parse_param(&mut self, line: &mut Line<'_>) -> Result<(), Mistake> {
        let name = line.new_name()?;
        line.expect("=")?;
        let default = line.take("a number, a size, a boolean or text", param_value)?;
        let mut param = Param {
            name: name.text.clone(),
            default,
            range: None,
            choices: Vec::new(),
            help: String::new(),
        };
        if matches!(param.default, ParamValue::Text(_)) && line.accept("in") {
            param.choices = line.list("|", Line::text)?;
        } else if !matches!(param.default, ParamValue::Bool(_)) && line.accept("in") {
            let least = line.integer()?;
            line.expect("..")?;
            param.range = Some(least..=line.integer()?);
        }
        line.expect(",")?;
        param.help = line.text()?;
        param
            .parse(&param.default.to_string())
            .map_err(|hint| name.at.mistake("the default is not allowed", hint.to_string()))?;
        self.symbols.declare(name, Symbol::Param(self.params.len() as u32))?;
        self.params.push(param);
        Ok(())
    }

    fn parse_scale(&mut self, line: &mut Line<'_>, at: Location) -> Result<(), Mistake> {
        let name = line.name()?;
        let index = self
            .params
            .iter()
            .position(|param| param.name == name.text && param.default.as_int().is_some());
        if index.is_none() {
            let hint = "the scale is an integer or size `.param` that is declared above";
            return Err(name.at.mistake(format!("`{}` cannot be the scale", name.text), hint));
        }
        match std::mem::replace(&mut self.scale, index) {
            Some(_) => Err(at.mistake("a second scale", "a program has one")),
            None => Ok(()),
        }
    }

    fn parse_record(&mut self, line: &mut Line<'_>) -> Result<(), Mistake> {
        let name = line.new_name()?;
        if Type::named(&name.text).is_some() {
            let message = format!("`{}` is a built-in type", name.text);
            return Err(name.at.mistake(message, "give the record another name"));
        }
        let mut fields = Namespace::default();
        line.expect("(")?;
        if !line.accept(")") {
            declare_all(&mut fields, line, Line::titled_name)?;
            line.expect(")")?;
        }
        if let Some((field, ())) =
            fields.entries.iter().find(|(field, ())| field.text.contains('.'))
        {
            return Err(field.at.mistake("a field's name has a dot", "use `_` or `-` instead"));
        }
        self.records.declare_item(Name { title: line.closing_title()?, ..name }, fields)
    }

    fn parse_function(&mut self, cursor: &mut Cursor, line: &mut Line<'_>) -> Result<(), Mistake> {
        let mut body = Body { name: line.new_name()?, ..Body::default() };
        if !line.is_done() {
            line.expect("(")?;
            while !line.accept(")") {
                if body.arity > 0 {
                    line.expect(",")?;
                }
                if line.accept("...") {
                    body.variadic = true;
                    line.expect(")")?;
                    break;
                }
                if !line.accept(&format!("r{}", body.arity)) {
                    body.aliases.declare(line.new_name()?, Alias::Parameter(body.arity))?;
                }
                if body.arity == limits::ITEMS {
                    let hint = format!("a function has at most {}", limits::ITEMS);
                    return Err(body.name.at.mistake("too many parameters", hint));
                }
                body.arity += 1;
            }
        }
        body.name.title = line.closing_title()?;
        self.symbols.declare(body.name.clone(), Symbol::Function(self.bodies.len() as u32))?;
        cursor.function = Some(self.bodies.len());
        self.bodies.push(body);
        Ok(())
    }

    fn include(
        &mut self,
        cursor: &Cursor,
        line: &mut Line<'_>,
        at: Location,
    ) -> Result<(), Mistake> {
        let is_library = line.accept("<");
        let source = if is_library {
            let name = line.name()?;
            line.expect(">")?;
            self.library_source(&name)?
        } else {
            self.file_source(cursor, &line.text()?, at)?
        };
        let Some(source) = source else { return Ok(()) };
        if cursor.depth == limits::INCLUDE_DEPTH {
            let hint = format!("includes may nest {} deep", limits::INCLUDE_DEPTH);
            return Err(at.mistake("includes nest too deeply", hint));
        }
        self.source_size += source.text.len();
        if self.source_size as u64 > limits::SOURCE_SIZE.0 {
            let hint = format!("with its includes it may be {}", limits::SOURCE_SIZE);
            return Err(at.mistake("the program's source is too large", hint));
        }
        self.sources.push(source);
        let file = self.sources.len() - 1;
        let first_function = self.bodies.len();
        self.parse_file(Cursor {
            file,
            depth: cursor.depth + 1,
            function: None,
            in_constants: false,
        })?;
        self.bodies[first_function..].iter_mut().for_each(|body| body.is_library |= is_library);
        Ok(())
    }

    /// `None` if it has been included already.
    fn library_source(&mut self, name: &Name) -> Result<Option<Source>, Mistake> {
        let (known, text) = LIBRARY
            .into_iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(&name.text))
            .ok_or_else(|| {
                name.at.unknown("library", &name.text, LIBRARY.map(|(known, _)| known))
            })?;
        let name = format!("<{known}>");
        Ok(self.included.insert(PathBuf::from(&name)).then(|| Source::new(name, text)))
    }

    /// `None` if it has been included already.
    fn file_source(
        &mut self,
        cursor: &Cursor,
        file: &str,
        at: Location,
    ) -> Result<Option<Source>, Mistake> {
        let hint = match suggest::nearest(file, LIBRARY.map(|(known, _)| known)) {
            Some(library) => format!("the built-in library is `.include <{library}>`"),
            None => "a path is relative to the file that includes it".to_owned(),
        };
        let including = self.sources[cursor.file].path.as_deref().ok_or_else(|| {
            at.mistake("only a file can include a file", "other text can use `.include <name>`")
        })?;
        let path = including.parent().unwrap_or(including).join(file);
        if path.canonicalize().is_ok_and(|identity| !self.included.insert(identity)) {
            return Ok(None);
        }
        Source::read(&path).map(Some).map_err(|error| at.mistake(error.to_string(), hint))
    }
}

fn declare_registers(body: &mut Body, line: &mut Line<'_>) -> Result<(), Mistake> {
    let register = |_: &Token, written: &str| {
        let number: u8 = register_number(written)?.try_into().ok()?;
        (number < limits::REGISTERS).then_some(Alias::Fixed(number))
    };
    line.list(",", |line| {
        let name = line.new_name()?;
        let alias = if line.accept("=") { line.take("a register", register)? } else { Alias::Free };
        body.aliases.declare(name, alias)
    })
    .map(drop)
}

fn declare_all<'a>(
    names: &mut Namespace<()>,
    line: &mut Line<'a>,
    read: fn(&mut Line<'a>) -> Result<Name, Mistake>,
) -> Result<(), Mistake> {
    line.list(",", |line| names.declare_item(read(line)?, ())).map(drop)
}

fn param_value(token: &Token, written: &str) -> Option<ParamValue> {
    if let TokenKind::Size(size) = token.kind {
        return Some(ParamValue::Size(size));
    }
    match literal(token, written)? {
        Constant::Immediate(TRUE) => Some(ParamValue::Bool(true)),
        Constant::Immediate(FALSE) => Some(ParamValue::Bool(false)),
        Constant::Immediate(word) => word.as_int().map(ParamValue::Int),
        Constant::Float(bits) => Some(ParamValue::Float(f64::from_bits(bits))),
        Constant::Text(bytes) => String::from_utf8(bytes).ok().map(ParamValue::Text),
        Constant::Param(_) | Constant::Function(_) => None,
    }
}
