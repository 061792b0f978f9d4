//! The standard procedures. One is read and compiled only when something mentions it.
//!
//! A definition called `name/2` is what a call of `name` with two arguments means, so optional
//! arguments cost no list. One called `name/n` takes any other number. With any other character after the
//! slash it is a helper, which profiles call `name` too.
//!
//! They reach the machine through primitives. In `(%value add a b)`, `(%effect setf x 'pair.car a)` and
//! `(%test bis bisnt x 'pair)` the first names are mnemonics, and a quoted name is the assembly's.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use crate::datum::{Datum, Name, Origin, Position, Shape};
use crate::reader;

macro_rules! files {
    ($($name:literal),*) => { &[$((concat!("<", $name, ">"), include_str!(concat!("../library/", $name)))),*] };
}

/// Each file's name and text. A position in the library counts through them all.
pub(crate) const FILES: &[(&str, &str)] = files!(
    "equivalence.scm",
    "control.scm",
    "extents.scm",
    "numbers.scm",
    "lists.scm",
    "vectors.scm",
    "text.scm",
    "output.scm",
    "input.scm",
    "weak.scm",
    "hashes.scm",
    "tables.scm",
    "gclab.scm"
);

/// The most arguments for which a name has a definition of its own.
const MOST_ARGUMENTS: usize = 5;

#[derive(Default)]
pub(crate) struct Library {
    /// Each `define` and `define-inline`.
    forms: HashMap<&'static str, Definition>,
    /// Each `define-syntax`.
    macros: HashMap<&'static str, Definition>,
}

/// The text from one line that starts with a parenthesis up to the next.
struct Definition {
    text: &'static str,
    at: Position,
    read: OnceCell<Datum>,
}

impl Definition {
    fn datum(&self) -> &Datum {
        self.read.get_or_init(|| {
            reader::read_from(self.text, self.at, false).expect("the library reads").remove(0)
        })
    }
}

/// A procedure whose body replaces each call.
#[derive(Clone)]
pub(crate) struct Inline {
    pub(crate) parameters: Rc<[Datum]>,
    pub(crate) body: Datum,
}

impl Inline {
    /// A `lambda` that does the same.
    pub(crate) fn as_lambda(&self, at: Position) -> Datum {
        at.form("lambda", [at.list(self.parameters.iter().cloned()), self.body.clone()])
    }
}

/// A definition's name without its number of arguments.
pub(crate) fn base_name(name: &str) -> &str {
    let parts = name.rsplit_once('/').filter(|(base, count)| !base.is_empty() && count.len() == 1);
    parts.map_or(name, |(base, _)| base)
}

/// Names like `%name` and `name/2` are the library's own.
fn is_visible(name: &Name) -> bool {
    let is_private = name.text.starts_with('%') || base_name(&name.text) != &*name.text;
    name.origin == Origin::Library || !is_private
}

fn read_one(text: &str) -> Datum {
    reader::read(text, Origin::Library).expect("generated code reads").remove(0)
}

impl Library {
    pub(crate) fn new() -> Library {
        let mut library = Library::default();
        let mut file_offset = 0;
        for &(_, file) in FILES {
            let mut end = file.len();
            for (line_end, _) in file.rmatch_indices("\n(") {
                let start = line_end + 1;
                let text = &file[start..std::mem::replace(&mut end, start)];
                let mut words = text.split(['(', ')', ' ', '\n']).filter(|word| !word.is_empty());
                let names = match words.next() {
                    Some("define-syntax") => &mut library.macros,
                    _ => &mut library.forms,
                };
                let at = Position::new(Origin::Library, file_offset + start);
                let definition = Definition { text, at, read: OnceCell::new() };
                names.insert(words.next().expect("a definition has a name"), definition);
            }
            file_offset += file.len();
        }
        library
    }

    /// The numbers of arguments for which a name has a definition of its own.
    fn counts(&self, name: &str) -> Vec<usize> {
        (0..=MOST_ARGUMENTS)
            .filter(|count| self.forms.contains_key(&*format!("{name}/{count}")))
            .collect()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.forms.contains_key(name) || !self.counts(name).is_empty() || path(name).is_some()
    }

    /// Whether it has a procedure or a variable that a name can see.
    pub(crate) fn shows(&self, name: &Name) -> bool {
        is_visible(name) && self.has(&name.text)
    }

    /// The transformer of a macro that a name can see.
    pub(crate) fn transformer(&self, name: &Name) -> Option<&Datum> {
        self.macros.get(&*name.text).filter(|_| is_visible(name))?.datum().items()?.last()
    }

    pub(crate) fn form(&self, name: &str) -> Option<Datum> {
        self.forms.get(name).map(|form| form.datum().clone())
    }

    /// The definition that a call with so many arguments uses.
    pub(crate) fn variant(&self, name: &str, count: usize) -> String {
        let mut variants = [format!("{name}/{count}"), format!("{name}/n")].into_iter();
        variants
            .find(|variant| self.forms.contains_key(&**variant))
            .unwrap_or_else(|| name.to_owned())
    }

    pub(crate) fn inline(&self, name: &str) -> Option<Inline> {
        let form = self.form(name).or_else(|| {
            let body = path(name)?
                .chars()
                .rfold("x".to_owned(), |inner, step| format!("(c{step}r {inner})"));
            Some(read_one(&format!("(define-inline ({name} x) {body})")))
        })?;
        let [keyword, head, body] = form.items()? else { return None };
        keyword
            .is_word("define-inline")
            .then(|| Inline { parameters: head.items_before_dot()[1..].into(), body: body.clone() })
    }

    /// Where a procedure that has no text of its own is said to be: at a definition that it uses.
    pub(crate) fn stand_in(&self, name: &str) -> Option<Position> {
        let variants = self.counts(name).into_iter().map(|count| format!("{name}/{count}"));
        let step = path(name).map(|path| format!("c{}r", &path[..1]));
        let mut names = std::iter::once(format!("{name}/n")).chain(variants).chain(step);
        let used = names.find_map(|name| self.forms.get(&*name));
        used.filter(|_| !self.forms.contains_key(name)).map(|form| form.at)
    }

    /// The clauses of a `case-lambda` that does what a name's definitions do.
    pub(crate) fn clauses(&self, name: &str) -> Vec<Datum> {
        let clause = |count| {
            let names: String = (0..count).map(|index| format!(" argument-{index}")).collect();
            read_one(&format!("(({names}) ({name}{names}))"))
        };
        let mut clauses: Vec<_> = self.counts(name).into_iter().map(clause).collect();
        if let Some(form) = self.form(&format!("{name}/n"))
            && let [_, Datum { shape: Shape::List(head, rest), .. }, body @ ..] =
                form.items_before_dot()
        {
            let formals = form.at.datum(Shape::List(head[1..].into(), rest.clone()));
            clauses.push(form.at.list(std::iter::once(formals).chain(body.iter().cloned())));
        }
        clauses
    }
}

/// The letters between the `c` and the `r` of `cadr` and its kin.
fn path(name: &str) -> Option<&str> {
    let path = name.strip_prefix('c')?.strip_suffix('r')?;
    ((2..=4).contains(&path.len()) && path.trim_matches(['a', 'd']).is_empty()).then_some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_has_every_form_that_the_reader_finds() {
        let library = Library::new();
        let text: String = FILES.iter().map(|&(_, text)| text).collect();
        let forms = reader::read(&text, Origin::Library).unwrap();
        assert_eq!(forms.len(), library.forms.len() + library.macros.len());
        for form in forms {
            let target = &form.items().unwrap()[1];
            let name = &*target.items_before_dot().first().unwrap_or(target).name().unwrap().text;
            let indexed = library.forms.get(name).unwrap_or_else(|| &library.macros[name]);
            assert_eq!(indexed.datum().at.offset, form.at.offset, "{name}");
        }
    }

    #[test]
    fn the_library_mentions_nothing_that_it_lacks() {
        let library = Library::new();
        let public = library.forms.keys().filter(|name| !name.starts_with('%'));
        let names: Vec<_> = public.map(|name| base_name(name)).collect();
        let text = format!("(list {})", names.join(" ")).into();
        let program = crate::File { name: "all.scm".to_owned(), path: None, text };
        let assembly = crate::compile(program, |_| unreachable!()).unwrap().assembly;
        let unbound: Vec<&str> =
            assembly.lines().filter(|line| line.contains("unbound variable")).collect();
        assert!(names.len() > 200 && unbound.is_empty(), "{unbound:?}");
    }
}
