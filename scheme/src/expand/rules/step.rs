//! One step of a macro's expansion.

use std::collections::HashMap;

use super::{Pattern, Rules, SequencePattern, Template};
use crate::assembly::Atom;
use crate::datum::{Datum, Name, Position, Shape};
use crate::error::Error;
use crate::expand::scopes::{Level, Scopes};

/// How many data all of a program's expansions may match and make.
const MAX_EXPANDED: usize = 4_000_000;
/// This many bytes of a string or a symbol count as one more.
const TEXT_FOR_DATUM: usize = 16;
/// How deep the data that a macro passes on may be.
const MAX_DEPTH: usize = 10_000;

impl Rules {
    /// What a use stands for. All that the template brings in is said to be at the use. `expanded` counts the work.
    pub(in crate::expand) fn expand(
        &self,
        at: Position,
        form: &Datum,
        scopes: &mut Scopes,
        expanded: &mut usize,
    ) -> Result<Datum, Error> {
        let mut step = Step { at, level: self.level, scopes, expanded, aliases: HashMap::new() };
        let (keyword, items) =
            form.items_before_dot().split_first().expect("a use starts with its keyword");
        let operands = form.at.dotted(items.to_vec(), form.tail().cloned());
        for rule in &self.rules {
            let mut found = Vec::new();
            if step.matches(&rule.pattern, &operands, &mut found) {
                let mut values: Vec<_> =
                    rule.mentions.iter().map(|mention| &found[mention.variable]).collect();
                return Ok(step
                    .build_all(std::slice::from_ref(&rule.template), &mut values)?
                    .remove(0));
            }
        }
        let name = &keyword.expect_name()?.text;
        Err(at.error(
            format!("no rule of `{name}` matches this"),
            "compare it with the macro's patterns",
        ))
    }
}

/// What a pattern variable matched.
enum Match {
    One(Datum),
    Many(Vec<Match>),
}

impl Match {
    fn parts(&self) -> &[Match] {
        if let Match::Many(parts) = self { parts } else { &[] }
    }
}

fn is_same_constant(one: &Datum, other: &Datum) -> bool {
    match (&one.shape, &other.shape) {
        (Shape::Bytes(one), Shape::Bytes(other)) => one == other,
        _ => Atom::literal(one) == Atom::literal(other),
    }
}

/// One expansion.
struct Step<'a> {
    at: Position,
    level: Level,
    scopes: &'a mut Scopes,
    expanded: &'a mut usize,
    aliases: HashMap<Name, Name>,
}

impl Step<'_> {
    fn matches(&mut self, pattern: &Pattern, datum: &Datum, found: &mut Vec<Match>) -> bool {
        *self.expanded += 1;
        match pattern {
            Pattern::Anything => true,
            Pattern::Variable => {
                found.push(Match::One(datum.clone()));
                true
            }
            Pattern::Literal(literal) => {
                datum.name().is_some_and(|name| self.scopes.agree(name, literal, self.level))
            }
            Pattern::Constant(constant) => is_same_constant(constant, datum),
            Pattern::Sequence(sequence) => match (&datum.shape, sequence.is_vector) {
                (Shape::Vector(items), true) => {
                    self.matches_items(sequence, &datum.at.list(items.iter().cloned()), found)
                }
                (_, true) => false,
                (_, false) => self.matches_items(sequence, datum, found),
            },
        }
    }

    fn matches_items(
        &mut self,
        sequence: &SequencePattern,
        list: &Datum,
        found: &mut Vec<Match>,
    ) -> bool {
        let SequencePattern { before, repeated, after, tail, .. } = sequence;
        let items = list.items_before_dot();
        let Some(spare) = items.len().checked_sub(before.len() + after.len()) else { return false };
        let (front, rest) = items.split_at(before.len());
        let (middle, rest) = rest.split_at(if repeated.is_some() { spare } else { 0 });
        let (back, rest) = rest.split_at(after.len());
        if tail.is_none() && (!rest.is_empty() || list.tail().is_some())
            || !self.all_match(before, front, found)
        {
            return false;
        }
        if let Some((pattern, variables)) = repeated {
            let mut columns: Vec<Vec<Match>> = (0..*variables).map(|_| Vec::new()).collect();
            let mut row = Vec::new();
            for item in middle {
                if !self.matches(pattern, item, &mut row) {
                    return false;
                }
                columns.iter_mut().zip(row.drain(..)).for_each(|(column, each)| column.push(each));
            }
            found.extend(columns.into_iter().map(Match::Many));
        }
        self.all_match(after, back, found)
            && tail.as_ref().is_none_or(|tail| {
                self.matches(tail, &list.at.dotted(rest.to_vec(), list.tail().cloned()), found)
            })
    }

    fn all_match(&mut self, patterns: &[Pattern], items: &[Datum], found: &mut Vec<Match>) -> bool {
        patterns.iter().zip(items).all(|(pattern, item)| self.matches(pattern, item, found))
    }

    /// Adds what a template stands for to `made`. `values` has the present value of each mention.
    fn build(
        &mut self,
        template: &Template,
        values: &mut [&Match],
        made: &mut Vec<Datum>,
    ) -> Result<(), Error> {
        self.count(0)?;
        let at = self.at;
        match template {
            &Template::Variable(mention) => {
                let Match::One(datum) = values[mention] else {
                    unreachable!("the parser counts ellipses")
                };
                self.weigh(datum, 0)?;
                made.push(datum.clone());
            }
            Template::Name(name) => {
                let alias = self
                    .aliases
                    .entry(name.clone())
                    .or_insert_with(|| self.scopes.alias(name, self.level));
                made.push(at.datum(Shape::Symbol(alias.clone())));
            }
            Template::Constant(shape) => made.push(at.datum(shape.clone())),
            Template::List(items, tail) => {
                let items = self.build_all(items, values)?;
                let tail = self
                    .build_all(tail.as_deref().map_or(&[], std::slice::from_ref), values)?
                    .pop();
                made.push(at.dotted(items, tail));
            }
            Template::Vector(items) => {
                made.push(at.datum(Shape::Vector(self.build_all(items, values)?.into())))
            }
            Template::Repeated(inner, stepped) => {
                let wholes: Vec<_> = stepped.iter().map(|&mention| values[mention]).collect();
                let count = wholes[0].parts().len();
                if wholes.iter().any(|whole| whole.parts().len() != count) {
                    let message = "the macro repeats sequences of different lengths together";
                    return Err(at.error(message, "give it as many of each"));
                }
                for index in 0..count {
                    for (&mention, whole) in stepped.iter().zip(&wholes) {
                        values[mention] = &whole.parts()[index];
                    }
                    self.build(inner, values, made)?;
                }
                stepped.iter().zip(wholes).for_each(|(&mention, whole)| values[mention] = whole);
            }
        }
        Ok(())
    }

    fn build_all(
        &mut self,
        templates: &[Template],
        values: &mut [&Match],
    ) -> Result<Vec<Datum>, Error> {
        let mut made = Vec::new();
        templates.iter().try_for_each(|template| self.build(template, values, &mut made))?;
        Ok(made)
    }

    /// Counts all of a datum. It is shared now, but each mention of it will be compiled.
    fn weigh(&mut self, datum: &Datum, depth: usize) -> Result<(), Error> {
        *self.expanded += match &datum.shape {
            Shape::Bytes(bytes) => bytes.len(),
            Shape::Text(text) => text.len() / TEXT_FOR_DATUM,
            Shape::Symbol(name) => name.text.len() / TEXT_FOR_DATUM,
            _ => 0,
        };
        self.count(depth)?;
        let (items, tail) = match &datum.shape {
            Shape::List(items, tail) => (&items[..], tail.as_deref()),
            Shape::Vector(items) => (&items[..], None),
            _ => return Ok(()),
        };
        items.iter().chain(tail).try_for_each(|item| self.weigh(item, depth + 1))
    }

    fn count(&mut self, depth: usize) -> Result<(), Error> {
        *self.expanded += 1;
        if *self.expanded > MAX_EXPANDED || depth > MAX_DEPTH {
            return Err(self.at.error(
                "this macro's expansion does not end, or is too large",
                format!("a program's macros may match and make {MAX_EXPANDED} data in all, {MAX_DEPTH} deep"),
            ));
        }
        Ok(())
    }
}
