//! Literals, and the code that builds symbols and quoted data before the program starts.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::assembly::{Atom, Titled, quoted, unique_name};
use crate::datum::{Datum, Origin, Position, Shape};

/// A datum that is a constant of the machine. A string that is not ASCII is a record, and must be built.
fn constant(datum: &Datum) -> Option<Atom> {
    Atom::literal(datum).filter(|_| datum.text().is_none_or(str::is_ascii))
}

#[derive(Default)]
pub(super) struct Constants {
    /// The global of each symbol that code mentions.
    symbols: BTreeMap<Rc<str>, Titled>,
    /// The place of each symbol of quoted data in the array `r2`. There can be too many for globals.
    quoted_symbols: BTreeMap<Rc<str>, usize>,
    built: usize,
    code: Vec<String>,
    lists_symbols: bool,
}

impl Constants {
    /// The mnemonic and the operand that load a datum.
    pub(super) fn load(&mut self, datum: &Datum) -> (&'static str, Atom) {
        if let Shape::Symbol(name) = &datum.shape {
            let number = self.symbols.len();
            let global = self.symbols.entry(name.text.clone()).or_insert_with(|| Titled {
                name: format!("symbol.{}", unique_name(&name.text, number)).into(),
                title: format!("'{}", name.text).into(),
            });
            return ("getg", Atom::Name(global.name.clone()));
        }
        if let Some(constant) = constant(datum) {
            return ("loadc", constant);
        }
        self.built += 1;
        self.build(datum);
        let global = format!("quoted.{}", self.built);
        self.code.extend([format!(".global {global}"), format!("setg {global}, r0")]);
        ("getg", Atom::Name(global.into()))
    }

    /// The global that holds an array of all the symbols.
    pub(super) fn all_symbols(&mut self) -> &'static str {
        self.lists_symbols = true;
        "all.symbols"
    }

    fn load_atom(&mut self, datum: &Datum) -> Option<(&'static str, String)> {
        match &datum.shape {
            Shape::Symbol(name) => Some(("get", format!("r2, {}", self.place_of(&name.text)))),
            _ => Some(("loadc", constant(datum)?.to_string())),
        }
    }

    fn place_of(&mut self, symbol: &Rc<str>) -> usize {
        let next = self.quoted_symbols.len();
        *self.quoted_symbols.entry(symbol.clone()).or_insert(next)
    }

    /// Leaves a datum in `r0`.
    fn build(&mut self, datum: &Datum) {
        if let Some((mnemonic, operand)) = self.load_atom(datum) {
            return self.code.push(format!("{mnemonic} r0, {operand}"));
        }
        match &datum.shape {
            Shape::List(items, tail) => {
                self.build(tail.as_deref().unwrap_or(&datum.at.list([])));
                for item in items.iter().rev() {
                    let item = self.beside(item);
                    self.code.push(format!("record r0, pair, {item}, r0"));
                }
            }
            Shape::Vector(items) => {
                self.code.push(format!("array r0, {}, nil", items.len()));
                for (index, item) in items.iter().enumerate() {
                    let item = self.beside(item);
                    self.code.push(format!("set r0, {index}, {item}"));
                }
            }
            Shape::Bytes(bytes) => {
                self.code.push(format!("buffer r0, {}", bytes.len()));
                self.code.extend(
                    bytes
                        .iter()
                        .enumerate()
                        .map(|(index, byte)| format!("set r0, {index}, {byte}")),
                );
            }
            _ => {
                let text = datum.text().expect("any other datum is an atom");
                self.code.extend([
                    format!("loadc r1, {}", quoted(text)),
                    "mov r0, r1".to_owned(),
                    "call 1, char-offsets".to_owned(),
                    "record r0, string, r1, r0".to_owned(),
                ]);
            }
        }
    }

    /// An operand for a datum. `r0` stays as it is.
    fn beside(&mut self, datum: &Datum) -> String {
        if let Some(operand) = Atom::immediate(datum) {
            return operand.to_string();
        }
        if let Some((mnemonic, operand)) = self.load_atom(datum) {
            self.code.push(format!("{mnemonic} r1, {operand}"));
        } else {
            self.code.push("push r0".to_owned());
            self.build(datum);
            self.code.extend(["mov r1, r0", "pop r0"].map(str::to_owned));
        }
        "r1".to_owned()
    }

    pub(super) fn finish(mut self) -> String {
        let names: BTreeSet<Rc<str>> =
            self.symbols.keys().chain(self.quoted_symbols.keys()).cloned().collect();
        let data = std::mem::take(&mut self.code);
        for name in &names {
            self.build(&Position::new(Origin::Program, 0).datum(Shape::Text(name.clone())));
            self.code.push("record r0, symbol, r0".to_owned());
            if let Some(global) = self.symbols.get(name) {
                self.code
                    .extend([format!(".global {global}"), format!("setg {}, r0", global.name)]);
            }
            if self.lists_symbols || self.quoted_symbols.contains_key(name) {
                let place = self.place_of(name);
                self.code.push(format!("set r2, {place}, r0"));
            }
        }
        let mut code = self.code;
        if self.lists_symbols || !self.quoted_symbols.is_empty() {
            code.insert(0, format!("array r2, {}, nil", self.quoted_symbols.len()));
        }
        if self.lists_symbols {
            code.extend([".global all.symbols", "setg all.symbols, r2"].map(str::to_owned));
        }
        let lines: String =
            code.into_iter().chain(data).map(|line| format!("    {line}\n")).collect();
        format!(".func constants()\n{lines}    ret nil\n")
    }
}
