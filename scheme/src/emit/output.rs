//! The text that is being written, with the marks that tie it to its source.

use std::rc::Rc;

use super::constants::Constants;
use crate::assembly::{quoted, unique_name};
use crate::datum::{Origin, Position};
use crate::library;
use crate::tree::{FunctionId, Inlining, Program, VariableId};

/// How much of a source line is quoted.
const SHOWN: usize = 120;

/// A line of the program or of the library.
struct SourceLine<'a> {
    start: usize,
    file: &'a str,
    number: usize,
    text: &'a str,
}

/// The lines of some files, with offsets that count through them all.
fn lines<'a>(files: &[(&'a str, &'a str)]) -> Vec<SourceLine<'a>> {
    let mut lines = Vec::new();
    let mut start = 0;
    for &(file, whole) in files {
        for (number, text) in (1..).zip(whole.split('\n')) {
            lines.push(SourceLine { start, file, number, text });
            start += text.len() + 1;
        }
        start -= 1;
    }
    lines
}

/// What all functions share.
pub(super) struct Output<'a> {
    pub(super) program: &'a Program,
    /// Those of each origin.
    lines: [Vec<SourceLine<'a>>; 2],
    pub(super) constants: Constants,
    pub(super) text: String,
    /// The file and the line that the last mark named, and its inlining.
    marked: Option<(&'a str, usize, Option<u32>)>,
}

impl<'a> Output<'a> {
    pub(super) fn new(program: &'a Program, files: &[(&'a str, &'a str)]) -> Output<'a> {
        let lines = [lines(files), lines(library::FILES)];
        Output {
            program,
            lines,
            constants: Constants::default(),
            text: String::new(),
            marked: None,
        }
    }

    pub(super) fn function_name(&self, id: FunctionId) -> Rc<str> {
        unique_name(&self.program.functions[id].name, id)
    }

    /// The name of a global or a capture.
    pub(super) fn variable_name(&self, id: VariableId) -> Rc<str> {
        unique_name(&self.program.variables[id].name, id)
    }

    /// Starts a function that takes so many arguments, or at least so many if it is variadic.
    pub(super) fn open_function(&mut self, id: FunctionId, arity: usize) {
        let function = &self.program.functions[id];
        let mut formals: Vec<_> = (0..arity).map(|index| format!("r{index}")).collect();
        if function.is_variadic {
            formals.push("...".to_owned());
        }
        let name = self.function_name(id);
        self.text +=
            &format!("\n.func {name}({}), {}\n", formals.join(", "), quoted(&function.title));
        if function.body.at.origin == Origin::Library && id != self.program.main {
            self.text += "    .library\n";
        }
        self.marked = None;
    }

    /// Says which source line the next instructions come from, if that has changed.
    pub(super) fn mark(&mut self, at: Position) {
        let lines = &self.lines[at.origin as usize];
        let SourceLine { file, number, text, .. } =
            lines[lines.partition_point(|line| line.start <= at.offset) - 1];
        if self.marked == Some((file, number, at.inlining)) {
            return;
        }
        if let Some(inlining) = at.inlining {
            let Inlining { function, call } = self.program.inlinings[inlining as usize];
            self.mark(call);
            self.text +=
                &format!("    .inline {}\n", quoted(&self.program.functions[function].title));
        }
        let before = self.marked.replace((file, number, at.inlining));
        if before.map(|(file, ..)| file) != Some(file) {
            self.text += &format!("    .file {}\n", quoted(file));
        }
        let shown = text.trim_start().chars().take(SHOWN).filter(|next| !next.is_control());
        self.text += &format!("    .line {number:<6} ;; {}\n", shown.collect::<String>());
    }
}
