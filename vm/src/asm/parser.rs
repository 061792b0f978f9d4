//! Lines to declarations and function bodies. Names are not resolved yet.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use gclab_gc::suggest;

use super::lexer::{Lexer, Token, TokenKind};
use super::line::{Line, Name, literal};
use super::mistake::Mistake;
use crate::isa::{Definition, INSTRUCTIONS};
use crate::limits;
use crate::params::Param;
use crate::source::{Inlined, Location, Origin, Source};
use crate::unit::Identifier;

/// What the entry code is called in backtraces. No program can write this name.
pub(super) const ENTRY: &str = "<entry>";

/// Declarations of one sort, in order, with no name twice.
#[derive(Debug)]
pub(super) struct Namespace<T> {
    pub(super) entries: Vec<(Name, T)>,
    index: HashMap<String, usize>,
}

impl<T> Default for Namespace<T> {
    fn default() -> Namespace<T> {
        Namespace { entries: Vec::new(), index: HashMap::new() }
    }
}

impl<T> Namespace<T> {
    pub(super) fn declare(&mut self, name: Name, item: T) -> Result<(), Mistake> {
        if self.index.insert(name.text.clone(), self.entries.len()).is_some() {
            let message = format!("`{}` is declared twice", name.text);
            return Err(name.at.mistake(message, "give one of them another name"));
        }
        self.entries.push((name, item));
        Ok(())
    }

    /// Declares one of the things whose number is limited to [`limits::ITEMS`].
    pub(super) fn declare_item(&mut self, name: Name, item: T) -> Result<(), Mistake> {
        if self.entries.len() == limits::ITEMS {
            let hint = format!("there may be at most {} of these", limits::ITEMS);
            return Err(name.at.mistake("too many declarations", hint));
        }
        self.declare(name, item)
    }

    pub(super) fn get(&self, name: &str) -> Option<(usize, &T)> {
        let index = *self.index.get(name)?;
        Some((index, self.item(index)))
    }

    pub(super) fn item(&self, index: usize) -> &T {
        let (_, item) = &self.entries[index];
        item
    }

    pub(super) fn identifiers(&self) -> Vec<Identifier> {
        self.entries.iter().map(|(name, _)| name.identifier()).collect()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|(name, _)| name.text.as_str())
    }
}

/// A name that `loadc` can load.
#[derive(Debug)]
pub(super) enum Symbol {
    /// A `.const`, as its literal token.
    Constant(Token),
    Param(u32),
    Function(u32),
}

/// What a name stands for among a function's registers.
#[derive(Clone, Copy, Debug)]
pub(super) enum Alias {
    /// The parameter at this position. From the ninth on, it is on the stack and in no register.
    Parameter(usize),
    Fixed(u8),
    /// The assembler picks a register that the function uses for nothing else.
    Free,
}

#[derive(Debug)]
pub(super) struct Statement {
    pub(super) definition: &'static Definition,
    pub(super) at: Location,
    pub(super) operands: Vec<Token>,
    pub(super) origin: Option<Origin>,
}

#[derive(Debug, Default)]
pub(super) struct Body {
    pub(super) name: Name,

    pub(super) arity: usize,
    pub(super) variadic: bool,
    pub(super) is_library: bool,
    pub(super) aliases: Namespace<Alias>,
    pub(super) locals: Namespace<()>,
    pub(super) captures: Namespace<()>,
    pub(super) labels: Namespace<usize>,
    pub(super) statements: Vec<Statement>,
}

/// Where the parser is in one file.
pub(super) struct Cursor {
    pub(super) file: usize,
    pub(super) depth: usize,
    /// The function that code is added to. An included file starts with none.
    pub(super) function: Option<usize>,
    pub(super) in_constants: bool,
}

#[derive(Default)]
pub(super) struct Parser {
    pub(super) sources: Vec<Source>,
    /// The files that have been included, so that none is read twice.
    pub(super) included: HashSet<PathBuf>,
    pub(super) source_size: usize,
    pub(super) symbols: Namespace<Symbol>,
    pub(super) globals: Namespace<()>,
    pub(super) records: Namespace<Namespace<()>>,
    pub(super) params: Vec<Param>,
    pub(super) scale: Option<usize>,
    /// What the last `.file` and `.line` said.
    pub(super) origin_file: Arc<str>,
    /// For the next `.line`.
    pub(super) inlined: Option<Arc<Inlined>>,
    pub(super) origin: Option<Origin>,
    pub(super) bodies: Vec<Body>,
    pub(super) statements: usize,
}

impl Parser {
    pub(super) fn new(main: Source) -> Parser {
        let name = Name { text: ENTRY.to_owned(), ..Name::default() };
        Parser {
            included: main.path.iter().flat_map(|path| path.canonicalize()).collect(),
            source_size: main.text.len(),
            sources: vec![main],
            bodies: vec![Body { name, ..Body::default() }],
            ..Parser::default()
        }
    }

    pub(super) fn parse_main(&mut self) -> Result<(), Mistake> {
        self.parse_file(Cursor { file: 0, depth: 0, function: Some(0), in_constants: false })
    }

    pub(super) fn parse_file(&mut self, mut cursor: Cursor) -> Result<(), Mistake> {
        let text = self.sources[cursor.file].text.clone();
        let mut lexer = Lexer::new(&text, cursor.file as u32);
        while let Some(tokens) = lexer.next_line()? {
            if let Some(mut line) = Line::new(&text, tokens) {
                self.parse_line(&mut cursor, &mut line)?;
                line.finish()?;
            }
        }
        Ok(())
    }

    pub(super) fn written(&self, at: Location) -> &str {
        &self.sources[at.file as usize].text[at.span.range()]
    }

    /// The function that a line at `at` belongs to.
    pub(super) fn body(&mut self, cursor: &Cursor, at: Location) -> Result<&mut Body, Mistake> {
        let hint = "only the main file has entry code; start a function with `.func name()`";
        let index =
            cursor.function.ok_or_else(|| at.mistake("this is outside any function", hint))?;
        Ok(&mut self.bodies[index])
    }

    fn parse_line(&mut self, cursor: &mut Cursor, line: &mut Line<'_>) -> Result<(), Mistake> {
        let is = |line: &Line<'_>, ahead: usize, kind: TokenKind| {
            line.peek(ahead).is_some_and(|token| token.kind == kind)
        };
        if is(line, 0, TokenKind::Directive) {
            return self.parse_directive(cursor, line);
        }
        line.usage = "label: instruction operand, operand".to_owned();
        if is(line, 1, TokenKind::Punctuation(":")) {
            let has_literal =
                line.peek(2).is_some_and(|token| literal(token, line.written(token)).is_some());
            if has_literal && cursor.in_constants {
                return self.parse_constant(line);
            }
            let label = line.name()?;
            line.expect(":")?;
            if has_literal {
                let hint = "put a `.const` line above it";
                return Err(label.at.mistake("a constant outside a `.const` section", hint));
            }
            let body = self.body(cursor, label.at)?;
            body.labels.declare(label, body.statements.len())?;
        }
        cursor.in_constants = false;
        if line.is_done() { Ok(()) } else { self.parse_statement(cursor, line) }
    }

    pub(super) fn parse_constant(&mut self, line: &mut Line<'_>) -> Result<(), Mistake> {
        line.usage = "name: literal".to_owned();
        let name = line.new_name()?;
        line.expect(":")?;
        let value = line
            .take("a literal", |token, written| literal(token, written).map(|_| token.clone()))?;
        self.symbols.declare(name, Symbol::Constant(value))
    }

    fn parse_statement(&mut self, cursor: &Cursor, line: &mut Line<'_>) -> Result<(), Mistake> {
        let Name { text: mnemonic, at, .. } = line.name()?;
        let definition = INSTRUCTIONS
            .iter()
            .find(|known| known.mnemonic.eq_ignore_ascii_case(&mnemonic))
            .ok_or_else(|| unknown_instruction(&mnemonic, at))?;
        line.usage = definition.syntax();
        let operand = |line: &mut Line<'_>| {
            line.take("an operand", |token, _| match token.kind {
                TokenKind::Directive | TokenKind::Punctuation(_) => None,
                _ => Some(token.clone()),
            })
        };
        let operands = if line.is_done() { Vec::new() } else { line.list(",", operand)? };
        self.statements += 1;
        // The entry code may get one more, to end it.
        if self.statements >= limits::INSTRUCTIONS {
            let hint = format!("a program has at most {}", limits::INSTRUCTIONS - 1);
            return Err(at.mistake("too many instructions", hint));
        }
        let origin = self.origin.clone().filter(|origin| origin.mark.file == at.file);
        self.body(cursor, at)?.statements.push(Statement { definition, at, operands, origin });
        Ok(())
    }
}

fn unknown_instruction(mnemonic: &str, at: Location) -> Mistake {
    let is_native = crate::natives::find(mnemonic).is_some();
    let known = INSTRUCTIONS.iter().map(|known| known.mnemonic);
    let hint = match suggest::nearest(mnemonic, known) {
        _ if is_native => format!("`{mnemonic}` is a native: write `call 1, {mnemonic}`"),
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "`gclab list instructions` shows them all; a label ends with `:`".to_owned(),
    };
    at.mistake(format!("unknown instruction `{mnemonic}`"), hint)
}
