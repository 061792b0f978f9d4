//! `define-record-type`. A type is a record of the machine, and its procedures are inline.
//!
//! A definition inside a function makes a new type each time that it runs. So its records have one more field,
//! with the number of that run.

use super::syntax::malformed;
use super::{Binding, Definition, Expander};
use crate::assembly::{Declaration, Titled};
use crate::datum::{Datum, Origin, Position, Shape};
use crate::error::Error;
use crate::library::Inline;

/// Where the procedures' bodies are said to be. So they take the line of each call, as the library's do.
const INSIDE: Position = Position::new(Origin::Library, 0);

impl Expander<'_> {
    /// Binds a type's procedures, and adds the definitions of its number and of their values, if it needs any.
    pub(super) fn record_type(
        &mut self,
        at: Position,
        operands: &[Datum],
        found: &mut Vec<Definition>,
    ) -> Result<(), Error> {
        let bad = || malformed(at, "define-record-type");
        let [name, constructor, predicate, specs @ ..] = operands else { return Err(bad()) };
        let specs: Vec<_> =
            specs.iter().map(|spec| spec.items().unwrap_or(std::slice::from_ref(spec))).collect();
        let mut fields = Vec::new();
        for (index, spec) in specs.iter().enumerate() {
            let field = spec.first().filter(|_| spec.len() < 4).ok_or_else(bad)?;
            fields.push(Titled::new(&field.expect_name()?.text, index));
        }
        let number = (self.functions_open > 0).then(|| self.fresh(INSIDE, "type"));
        if let Some(number) = &number {
            fields.push(Titled::new("(type)", fields.len()));
            found.push(Definition::of(number, at.form("%new-type", [])));
        }
        let title = name.expect_name()?.text.trim_matches(['<', '>']);
        let record = Titled::new(title, self.program.declarations.len());

        let every: Vec<_> = specs.iter().map(|spec| spec[0].clone()).collect();
        let (maker, given) = constructor
            .items()
            .map_or(Some((constructor, &every[..])), <[Datum]>::split_first)
            .ok_or_else(bad)?;
        let has =
            |fields: &[Datum], field: &Datum| fields.iter().any(|each| each.name() == field.name());
        if let Some(stray) = given.iter().find(|field| !has(&every, field)) {
            let message = "the constructor takes something that is no field";
            return Err(stray.at.error(message, "list it among the fields"));
        }
        let initial = |field: &Datum| {
            INSIDE.datum(if has(given, field) { field.shape.clone() } else { Shape::Bool(false) })
        };
        let word = |name: &str| INSIDE.standard(name);
        let layout =
            [word(&record.name), INSIDE.list(fields.iter().map(|field| word(&field.name)))];
        self.define_inline(
            found,
            maker,
            given,
            INSIDE.form(
                "%record",
                layout.into_iter().chain(every.iter().map(initial)).chain(number.clone()),
            ),
        )?;

        let quoted = |name: &str| INSIDE.form("quote", [word(name)]);
        let test = [word("bis"), word("bisnt"), word("object"), quoted(&record.name)];
        let field_name = |field: &Titled| quoted(&format!("{}.{}", record.name, field.name));
        let get = |field| INSIDE.form("%value", [word("getf"), word("object"), field_name(field)]);
        let is_own = number
            .clone()
            .zip(fields.last())
            .map(|(number, field)| INSIDE.form("eq?", [get(field), number]));
        let tests = std::iter::once(INSIDE.form("%test", test)).chain(is_own.clone());
        self.define_inline(found, predicate, &[word("object")], INSIDE.form("and", tests))?;
        let complaint =
            format!("expected a `{title}` record, found one of another type of that name");
        let failure = INSIDE.form("%fail", [INSIDE.datum(Shape::Text(complaint.into()))]);
        let check = is_own.map(|is_own| INSIDE.form("unless", [is_own, failure]));
        let checked = |access| INSIDE.form("begin", check.iter().cloned().chain([access]));
        for (spec, field) in specs.iter().zip(&fields) {
            if let Some(getter) = spec.get(1) {
                self.define_inline(found, getter, &[word("object")], checked(get(field)))?;
            }
            if let Some(setter) = spec.get(2) {
                let store = INSIDE.form(
                    "%effect",
                    [word("setf"), word("object"), field_name(field), word("value")],
                );
                self.define_inline(
                    found,
                    setter,
                    &[word("object"), word("value")],
                    checked(store),
                )?;
            }
        }
        self.program.declarations.push(Declaration::Record(record, fields));
        Ok(())
    }

    /// Binds one of a record type's procedures, unless its name is `#f`.
    fn define_inline(
        &mut self,
        found: &mut Vec<Definition>,
        name: &Datum,
        parameters: &[Datum],
        body: Datum,
    ) -> Result<(), Error> {
        if let Shape::Bool(false) = name.shape {
            return Ok(());
        }
        let bound = name.expect_name()?;
        if self.scopes.own(bound).is_some() {
            return Err(name.at.unsupported("redefining a record type's procedure"));
        }
        let inline = Inline { parameters: parameters.into(), body };
        let holder = self.hindsight.valued.contains(&bound.text).then(|| {
            let holder =
                name.at.datum(Shape::Symbol(self.scopes.alias(bound, self.scopes.level())));
            found.push(Definition::of(&holder, name.at.form("%here", [inline.as_lambda(name.at)])));
            holder
        });
        self.scopes.bind(bound, Binding::Inline(inline, holder));
        Ok(())
    }
}
