//! Where the program is, in terms of its source.

use std::collections::VecDeque;
use std::fmt;

use gclab_gc::Site;

use super::Machine;
use super::stack::Frame;
use crate::code::{EXIT, LinkedUnit};
use crate::source::{Location, Origin, clip};
use crate::unit::Operand;

/// How many frames a backtrace shows from the top of a deep stack, and from its bottom.
const INNERMOST: usize = 10;
const OUTERMOST: usize = 4;

/// A line of a program. It displays as `file:line in function`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// The source's name.
    pub file: String,
    /// The line, counting from 1; 0 for what the machine allocates before the program starts.
    pub line: usize,
    /// The function's name.
    pub function: String,
    /// The line's text.
    pub text: String,
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(formatter, "{} (constants)", self.file),
            line => write!(formatter, "{}:{line} in {}", self.file, self.function),
        }
    }
}

/// The program's own frames, innermost first. The middle of a deep stack is left out.
#[derive(Clone, Debug)]
pub struct Backtrace {
    /// The library function that the innermost line called, if the program is inside one.
    library_function: Option<String>,
    innermost: Vec<Place>,
    omitted: usize,
    outermost: Vec<Place>,
}

impl fmt::Display for Backtrace {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = &self.library_function {
            write!(formatter, "\n  in `{name}`")?;
        }
        for (index, place) in self.innermost.iter().chain(&self.outermost).enumerate() {
            if index == self.innermost.len() && self.omitted > 0 {
                write!(formatter, "\n  ... {} more frames ...", self.omitted)?;
            }
            write!(formatter, "\n  at {place}")?;
            if !place.text.is_empty() {
                write!(formatter, "\n      {}", place.text)?;
            }
        }
        Ok(())
    }
}

impl Machine {
    /// The source line of a site.
    pub fn place(&self, site: Site) -> Place {
        self.places(site).0
    }

    /// That, and the line of the call if the site is in an inlined function.
    fn places(&self, site: Site) -> (Place, Option<Place>) {
        let site = self.identities.real(site);
        if let Some(guest) = &self.guest {
            return (guest.place(site, self.code.units[0].unit.sources()), None);
        }
        let pc = site.0 as usize;
        let callee = self.code.callee_at(pc);
        let LinkedUnit { unit, first_instruction, .. } = &self.code.units[callee.unit];
        // The machine's own constants go by the file of the first instruction.
        let origin = unit.origins[pc.saturating_sub(*first_instruction)].as_ref();
        if pc == EXIT || origin.is_some_and(|origin| origin.line == 0) {
            let file = clip(origin.map_or(&unit.sources[0].name, |origin| &origin.file));
            return (Place { file, line: 0, function: String::new(), text: String::new() }, None);
        }
        let written = |Location { file, span }, function| {
            let source = &unit.sources[file as usize];
            let line = source.line_number(span.start as usize);
            (source, line, clip(function))
        };
        let marked = |origin: &Origin, function| {
            let (source, line, function) = written(origin.mark, function);
            let comment = source
                .line(line)
                .split_once(';')
                .map_or("", |(_, comment)| comment.trim_start_matches(';'));
            Place {
                file: clip(&origin.file),
                line: origin.line,
                function,
                text: clip(comment.trim()),
            }
        };
        let function = callee.function.name.shown();
        match origin {
            Some(origin @ Origin { inlined: Some(inlined), .. }) => {
                (marked(origin, &inlined.function), Some(marked(&inlined.call, function)))
            }
            Some(origin) => (marked(origin, function), None),
            None => {
                let (source, line, function) =
                    written(unit.locations[pc - first_instruction], function);
                (
                    Place {
                        file: clip(&source.name),
                        line,
                        function,
                        text: clip(source.line(line).trim()),
                    },
                    None,
                )
            }
        }
    }

    /// The frames, innermost first.
    pub(crate) fn frames(&self) -> impl Iterator<Item = Frame> {
        std::iter::successors(self.stack.top(self.pc), |&frame| {
            if self.is_rust() { None } else { self.stack.caller(&self.code, frame) }
        })
    }

    /// The program's own instructions that are under way, innermost first. A stretch of library frames stands
    /// for the call that led to it, even if that was a tail call and so has no frame left.
    pub fn call_sites(&self) -> impl Iterator<Item = Site> {
        let mut shown_for_library = None;
        self.frames().filter_map(move |frame| {
            let site = self.stack.site(&self.code, frame.base, frame.current());
            let is_new = shown_for_library != Some(site);
            shown_for_library = self.code.is_in_library(frame.current()).then_some(site);
            is_new.then_some(site)
        })
    }

    /// The name by which the program called the library, if it is there now. Names that start with `%` are
    /// the library's own, and would mean nothing to the program's author.
    fn library_function(&self) -> Option<String> {
        if self.site() == self.next_instruction() {
            return None;
        }
        let call = &self.code.instructions[self.site().0 as usize];
        let callee =
            call.operands.iter().find(|operand| matches!(operand, Operand::Function(_)))?;
        let function = &self.code.callees[callee.index()].function;
        let name = function.name.shown();
        (function.is_library && !name.starts_with('%')).then(|| clip(name))
    }

    /// Where the program is. Each line of its display starts with a line break.
    pub fn backtrace(&self) -> Backtrace {
        let mut sites = self.call_sites();
        let places = |site| {
            let (own, call) = self.places(site);
            std::iter::once(own).chain(call)
        };
        let innermost = sites.by_ref().take(INNERMOST).flat_map(places).collect();
        let mut outermost = VecDeque::new();
        let mut omitted = 0;
        for site in sites {
            outermost.push_back(site);
            if outermost.len() > OUTERMOST {
                outermost.pop_front();
                omitted += 1;
            }
        }
        Backtrace {
            library_function: self.library_function(),
            innermost,
            omitted,
            outermost: outermost.into_iter().flat_map(places).collect(),
        }
    }
}
