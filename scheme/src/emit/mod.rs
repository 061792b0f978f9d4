//! The tree as assembly text.

mod calls;
mod constants;
mod expressions;
mod frame;
mod primitives;

use crate::datum::{Origin, Position};
use crate::expand::LIBRARY;
use crate::tree::{FunctionId, Linkage, Program, Variable, VariableId};
use constants::Constants;
pub(crate) use constants::{immediate, literal, quoted_text};
use frame::Frame;

/// The record types that the library's templates name.
const RECORDS: &str = "\
.record pair(car, cdr)
.record box(value)
.record symbol(name)
.record wide-string(text, offsets)
.record end-of-file()
.record input-port(text, position, open)
.record output-port(pieces)
.record hash-table(buckets, count)";

/// How much of a source line is quoted.
const SHOWN: usize = 120;

/// A name that the assembler accepts, made unique by a number.
pub(crate) fn label(name: &str, number: usize) -> String {
    let tame = |character: char| -> char {
        if character.is_alphanumeric() || "-?!".contains(character) { character } else { '_' }
    };
    let name: String = name.chars().take(60).map(tame).collect();
    format!("{}{name}_{number}", if name.starts_with(char::is_alphabetic) { "" } else { "_" })
}

/// A text, and where its lines start.
struct Lines<'a> {
    name: &'a str,
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn new(name: &'a str, text: &'a str) -> Lines<'a> {
        Lines {
            name,
            text,
            starts: std::iter::once(0)
                .chain(text.match_indices('\n').map(|(at, _): (usize, &str)| at + 1))
                .collect(),
        }
    }
}

/// What all functions share.
struct Output<'a> {
    program: &'a Program,
    sources: [Lines<'a>; 2],
    constants: Constants,
    text: String,
    /// The source line that the last mark named.
    marked: Option<(Origin, usize)>,
}

impl Output<'_> {
    fn function_name(&self, id: FunctionId) -> String {
        label(&self.program.functions[id].name, id)
    }

    fn global_name(&self, id: VariableId) -> String {
        label(&self.program.variables[id].name, id)
    }

    /// Says which source line the next instructions come from, if that has changed.
    fn mark(&mut self, at: Position) {
        let lines: &Lines<'_> = &self.sources[at.origin as usize];
        let number: usize = lines.starts.partition_point(|&start: &usize| start <= at.offset);
        let before: Option<(Origin, usize)> = self.marked.replace((at.origin, number));
        if before.map(|(origin, _): (Origin, usize)| origin) != Some(at.origin) {
            self.text += &format!("    .file {}\n", quoted_text(lines.name));
        }
        if before != self.marked {
            let line = lines.text[lines.starts[number - 1]..]
                .chars()
                .take_while(|&next: &char| next != '\n');
            let line: String = line
                .skip_while(|next: &char| next.is_whitespace())
                .take(SHOWN)
                .filter(|next: &char| !next.is_control())
                .collect();
            self.text += &format!("    .line {number:<6} ;; {line}\n");
        }
    }
}

pub(crate) fn emit(program: &Program, name: &str, text: &str) -> String {
    let sources: [Lines<'_>; 2] = [Lines::new(name, text), Lines::new("<library>", LIBRARY)];
    let mut output: Output<'_> = Output {
        program,
        sources,
        constants: Constants::default(),
        text: String::new(),
        marked: None,
    };
    // The program's own functions come before the library's, and the top level first of all.
    let others =
        (0..program.main).filter(|&id: &FunctionId| program.functions[id].linkage != Linkage::Loop);
    for id in std::iter::once(program.main).chain(others) {
        Frame::emit(&mut output, id);
    }
    let is_stored = |(_, variable): &(VariableId, &Variable)| -> bool {
        variable.is_global && variable.function.is_none()
    };
    let globals = program.variables.iter().enumerate().filter(is_stored);
    let globals: String = globals
        .map(|(id, _): (VariableId, &Variable)| format!(".global {}\n", output.global_name(id)))
        .collect();
    let declarations: String =
        program.declarations.iter().map(|line: &String| format!("{line}\n")).collect();
    format!(
        "{declarations}{RECORDS}\n{globals}\n    call 0, constants\n    tailcall 0, {}\n{}\n.file {}\n.line 1\n{}",
        output.function_name(program.main),
        output.text,
        quoted_text(name),
        output.constants.finish(),
    )
}
