//! `define-record-type`. A type is a record of the machine, and its procedures are inline.

use super::forms::malformed;
use super::{Binding, Expander};
use crate::Error;
use crate::datum::{Datum, Name, Position, Shape};
use crate::emit::label;

impl Expander {
    pub(super) fn record_type(&mut self, at: Position, operands: &[Datum]) -> Result<(), Error> {
        let bad = || -> Error { malformed(at, "define-record-type") };
        let [name, constructor, predicate, specs @ ..] = operands else { return Err(bad()) };
        let specs: Vec<&[Datum]> = specs
            .iter()
            .map(|spec: &Datum| spec.items().unwrap_or(std::slice::from_ref(spec)))
            .collect();
        let field = |spec: &&[Datum]| -> Result<Name, Error> {
            spec.first().filter(|_: &&Datum| spec.len() < 4).ok_or_else(bad)?.expect_name().cloned()
        };
        let names: Vec<Name> = specs.iter().map(field).collect::<Result<_, Error>>()?;
        let record: String = label(
            name.expect_name()?.text.trim_matches(['<', '>']),
            self.program.declarations.len(),
        );
        let fields: Vec<String> = names
            .iter()
            .enumerate()
            .map(|(index, name): (usize, &Name)| label(&name.text, index))
            .collect();
        self.program.declarations.push(format!(".record {record}({})", fields.join(", ")));

        // The bodies take the line of each call, as those of the library do.
        let inside: Position = Position { origin: crate::datum::Origin::Library, offset: 0 };
        let text = |text: String| -> Datum { inside.datum(Shape::Text(text.into())) };
        let [object, value]: [Datum; 2] =
            ["object", "value"].map(|name: &str| inside.standard(name));
        let mut define = |name: &Datum,
                          parameters: &[Datum],
                          form: &str,
                          texts: Vec<Datum>,
                          operands: &[Datum]|
         -> Result<(), Error> {
            if !matches!(name.shape, Shape::Bool(false)) {
                let bound: &Name = name.expect_name()?;
                if self.lookup(bound).is_some() && self.bound[self.scope_start..].contains(bound) {
                    return Err(name.at.unsupported("redefining a record type's procedure"));
                }
                self.bind(
                    bound,
                    Binding::Inline(
                        parameters.into(),
                        inside.form(form, [texts, operands.to_vec()].concat()),
                    ),
                );
            }
            Ok(())
        };

        let every: Vec<Datum> = specs.iter().map(|spec: &&[Datum]| spec[0].clone()).collect();
        let (maker, given): (&Datum, &[Datum]) = constructor
            .items()
            .map_or(Some((constructor, &every[..])), <[Datum]>::split_first)
            .ok_or_else(bad)?;
        if let Some(stray) = given
            .iter()
            .find(|field: &&Datum| field.name().is_none_or(|name: &Name| !names.contains(name)))
        {
            return Err(stray.at.error(
                "the constructor takes something that is no field",
                "list it among the fields",
            ));
        }
        let initial = |field: &Datum| -> Datum {
            let is_given: bool = given.iter().any(|each: &Datum| each.name() == field.name());
            inside.datum(if is_given { field.shape.clone() } else { Shape::Bool(false) })
        };
        define(
            maker,
            given,
            "%record",
            vec![text(record.clone()), text(fields.join(" "))],
            &every.iter().map(initial).collect::<Vec<Datum>>(),
        )?;
        let two: &[Datum] = &[object, value];
        let one: &[Datum] = &two[..1];
        define(
            predicate,
            one,
            "%test",
            vec![text(format!("bis {{0}}, {record}")), text(format!("bisnt {{0}}, {record}"))],
            one,
        )?;
        for (spec, field) in specs.iter().zip(&fields) {
            if let Some(getter) = spec.get(1) {
                define(
                    getter,
                    one,
                    "%value",
                    vec![text(format!("getf {{d}}, {{0}}, {record}.{field}"))],
                    one,
                )?;
            }
            if let Some(setter) = spec.get(2) {
                define(
                    setter,
                    two,
                    "%effect",
                    vec![text(format!("setf {{0}}, {record}.{field}, {{1}}"))],
                    two,
                )?;
            }
        }
        Ok(())
    }
}
