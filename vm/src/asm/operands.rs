//! Resolving the names in one operand.

use std::collections::HashMap;

use gclab_gc::Span;

use super::lexer::{Token, TokenKind};
use super::line::{literal, register_number};
use super::mistake::Mistake;
use super::parser::{Alias, Body, Namespace, Parser, Symbol};
use crate::isa::Slot;
use crate::limits;
use crate::natives::{self, NATIVES};
use crate::source::Location;
use crate::unit::{Constant, Operand};
use crate::values::{self, Type};

/// The constants that the code mentions, in order of first mention.
#[derive(Default)]
pub(super) struct Pool {
    pub(super) constants: Vec<Constant>,
    pub(super) verbatim: Vec<Option<Span>>,
    index: HashMap<Constant, u32>,
}

impl Pool {
    fn add(&mut self, constant: Constant, verbatim: Option<Span>) -> Operand {
        let index = *self.index.entry(constant).or_insert_with_key(|constant| {
            self.constants.push(constant.clone());
            self.verbatim.push(verbatim);
            self.constants.len() as u32 - 1
        });
        Operand::Constant(index)
    }
}

/// The names that one function's operands can use.
pub(super) struct Names<'a> {
    pub(super) parser: &'a Parser,
    pub(super) body: &'a Body,
    /// The register of each of the body's aliases, if it has one.
    pub(super) registers: Vec<Option<u8>>,
    /// The index of the function's first instruction.
    pub(super) start: usize,
}

impl Names<'_> {
    pub(super) fn operand(
        &self,
        pool: &mut Pool,
        slot: Slot,
        token: &Token,
    ) -> Result<Operand, Mistake> {
        let name = self.parser.written(token.at);
        let at = token.at;
        match slot {
            Slot::Dest => self.register(name, at)?.ok_or_else(|| self.not_a_register(name, at)),
            Slot::Value | Slot::Values => self.value(token, name),
            Slot::Constant => self.constant(pool, token, name),
            Slot::Count => count(token, name),
            Slot::Callee => match self.register(name, at)? {
                Some(register) => Ok(register),
                None => self.callee(name, at),
            },
            Slot::Function => match self.parser.symbols.get(name) {
                Some((_, &Symbol::Function(index))) => Ok(Operand::Function(index)),
                _ => Err(at.unknown("function", name, self.function_names())),
            },
            Slot::Label => {
                let (_, position) = find(&self.body.labels, "label", name, at)?;
                Ok(Operand::Label((self.start + position) as u32))
            }
            Slot::Global => declared(&self.parser.globals, "global", name, at).map(Operand::Global),
            Slot::Local => declared(&self.body.locals, "local", name, at).map(Operand::Local),
            Slot::Capture => {
                declared(&self.body.captures, "capture", name, at).map(Operand::Capture)
            }
            Slot::Part if self.parser.records.get(name).is_none() && name.contains('.') => {
                self.field(name, at)
            }
            Slot::Record | Slot::Part => {
                Ok(Operand::Record(declared(&self.parser.records, "record", name, at)? as u16))
            }
            Slot::Field => self.field(name, at),
            Slot::Type => match (Type::named(name), self.parser.records.get(name)) {
                (Some(built_in), _) => Ok(Operand::Type(built_in)),
                (_, Some((index, _))) => Ok(Operand::Record(index as u16)),
                _ => {
                    let built_in = Type::ALL.map(Type::name);
                    Err(at.unknown("type", name, self.parser.records.names().chain(built_in)))
                }
            },
        }
    }

    fn register(&self, name: &str, at: Location) -> Result<Option<Operand>, Mistake> {
        if let Some(number) = register_number(name) {
            if number >= u64::from(limits::REGISTERS) {
                let hint = format!("registers run from r0 to r{}", limits::REGISTERS - 1);
                return Err(at.mistake(format!("there is no register `{name}`"), hint));
            }
            return Ok(Some(Operand::Register(number as u8)));
        }
        match self.body.aliases.get(name) {
            None => Ok(None),
            Some((index, alias)) => match (self.registers[index], alias) {
                (Some(register), _) => Ok(Some(Operand::Register(register))),
                (None, Alias::Parameter(position)) => Err(at.mistake(
                    format!("`{name}` is passed on the stack, not in a register"),
                    format!("load it with `arg d, {position}`"),
                )),
                (None, _) => Err(at.mistake(
                    format!("no register is left for `{name}`"),
                    format!("a function has {}; keep the rest in locals", limits::REGISTERS),
                )),
            },
        }
    }

    fn not_a_register(&self, name: &str, at: Location) -> Mistake {
        let hint = if self.parser.globals.get(name).is_some() {
            "a global is reached with `getg` and `setg`".to_owned()
        } else if self.body.locals.get(name).is_some() {
            "a local is reached with `getl` and `setl`".to_owned()
        } else if self.body.captures.get(name).is_some() {
            "a capture is loaded with `getcap`".to_owned()
        } else if let Some(nearest) = gclab_gc::suggest::nearest(name, self.body.aliases.names()) {
            format!("did you mean `{nearest}`?")
        } else {
            "write r0, r1 and so on, or name a register with `.reg`".to_owned()
        };
        at.mistake(format!("`{name}` is not a register"), hint)
    }

    fn value(&self, token: &Token, name: &str) -> Result<Operand, Mistake> {
        if let Some(register) = self.register(name, token.at)? {
            return Ok(register);
        }
        match self.literal(token, name) {
            Some((Constant::Immediate(word), _)) => Ok(Operand::Immediate(word)),
            None if self.parser.symbols.get(name).is_none() && natives::find(name).is_none() => {
                Err(self.not_a_register(name, token.at))
            }
            _ => Err(token.at.mistake(
                "only an integer, a character, nil, true or false can stand in place of a register",
                format!("load it first, with `loadc r0, {name}`"),
            )),
        }
    }

    /// The value of a literal or of a `.const` name, and the token that spells it.
    fn literal<'t>(&'t self, token: &'t Token, name: &str) -> Option<(Constant, &'t Token)> {
        let token = match self.parser.symbols.get(name) {
            Some((_, Symbol::Constant(definition))) => definition,
            _ => token,
        };
        Some((literal(token, self.parser.written(token.at))?, token))
    }

    fn constant(&self, pool: &mut Pool, token: &Token, name: &str) -> Result<Operand, Mistake> {
        if let Some((constant, spelling)) = self.literal(token, name) {
            return Ok(pool.add(constant, verbatim(spelling)));
        }
        let constant = match (self.parser.symbols.get(name), natives::find(name)) {
            (Some((_, &Symbol::Param(index))), _) => Constant::Param(index),
            (Some((_, &Symbol::Function(index))), _) => {
                self.refuse_captures(index, token.at)?;
                Constant::Function(index)
            }
            (_, Some(native)) => Constant::Immediate(values::native(native)),
            _ if self.register(name, token.at)?.is_some() => {
                return Err(token.at.mistake("a register is not a constant", "copy it with `mov`"));
            }
            _ => {
                let known = self.parser.symbols.names().chain(native_names());
                return Err(token.at.unknown("constant", name, known));
            }
        };
        Ok(pool.add(constant, None))
    }

    fn callee(&self, name: &str, at: Location) -> Result<Operand, Mistake> {
        match (self.parser.symbols.get(name), natives::find(name)) {
            (Some((_, &Symbol::Function(index))), _) => {
                self.refuse_captures(index, at)?;
                Ok(Operand::Function(index))
            }
            (None, Some(native)) => Ok(Operand::Native(native as u32)),
            (Some(_), _) => Err(at.mistake(
                format!("`{name}` is a constant or a parameter, not a function"),
                "call a function, a native or a register",
            )),
            _ => Err(at.unknown("function", name, self.function_names().chain(native_names()))),
        }
    }

    fn refuse_captures(&self, function: u32, at: Location) -> Result<(), Mistake> {
        let body = &self.parser.bodies[function as usize];
        if body.captures.entries.is_empty() {
            return Ok(());
        }
        Err(at.mistake(
            format!("`{}` has captures, so only a closure of it can be called", body.name.text),
            format!("make one with `closure d, {}, ...`", body.name.text),
        ))
    }

    fn field(&self, name: &str, at: Location) -> Result<Operand, Mistake> {
        let (record, field) = name.rsplit_once('.').ok_or_else(|| {
            at.mistake(
                format!("`{name}` is not a field"),
                "write its record type too: `type.field`",
            )
        })?;
        let index = declared(&self.parser.records, "record", record, at)?;
        let fields = self.parser.records.item(index as usize);
        let (position, _) = find(fields, "field", field, at)?;
        Ok(Operand::Field(index as u16, position as u16))
    }

    fn function_names(&self) -> impl Iterator<Item = &str> {
        self.parser.bodies[1..].iter().map(|body| body.name.text.as_str())
    }
}

fn native_names<'a>() -> impl Iterator<Item = &'a str> {
    NATIVES.iter().map(|native| native.name)
}

fn find<'a, T>(
    names: &'a Namespace<T>,
    what: &str,
    name: &str,
    at: Location,
) -> Result<(usize, &'a T), Mistake> {
    names.get(name).ok_or_else(|| at.unknown(what, name, names.names()))
}

/// The index of something that the directive `.what` declares.
fn declared<T>(names: &Namespace<T>, what: &str, name: &str, at: Location) -> Result<u32, Mistake> {
    if names.entries.is_empty() {
        return Err(
            at.mistake(format!("unknown {what} `{name}`"), format!("declare it with `.{what}`"))
        );
    }
    find(names, what, name, at).map(|(index, _)| index as u32)
}

fn count(token: &Token, name: &str) -> Result<Operand, Mistake> {
    match token.kind {
        TokenKind::Immediate(word)
            if let Some(count) = word.as_int()
                && (0..=limits::ITEMS as i64).contains(&count) =>
        {
            Ok(Operand::Count(count as u32))
        }
        _ => Err(token.at.mistake(
            format!("`{name}` is not an argument count"),
            format!("write the count first, from 0 to {}, as in `call 2, print`", limits::ITEMS),
        )),
    }
}

/// Where the main source holds a string's bytes, if it is there and has no escapes. Every escape is
/// longer than what it stands for.
fn verbatim(token: &Token) -> Option<Span> {
    let TokenKind::Text(bytes) = &token.kind else { return None };
    let inside = Span { start: token.at.span.start + 1, len: token.at.span.len - 2 };
    (token.at.file == 0 && inside.len as usize == bytes.len()).then_some(inside)
}
