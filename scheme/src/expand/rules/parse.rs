//! Reading and checking a `syntax-rules` form.

use std::collections::HashMap;

use super::{Mention, Pattern, Rule, Rules, SequencePattern, Template};
use crate::datum::{Datum, Name, Position, Shape};
use crate::error::Error;
use crate::expand::scopes::Level;
use crate::expand::syntax::malformed;

/// How many ellipses may be around a template.
const MAX_ELLIPSES: usize = 100;

impl Rules {
    /// From the operands of `syntax-rules`.
    pub(in crate::expand) fn new(
        at: Position,
        operands: &[Datum],
        level: Level,
    ) -> Result<Rules, Error> {
        let ellipsis = operands.first().and_then(Datum::name);
        let Some((literals, rules)) = operands[usize::from(ellipsis.is_some())..].split_first()
        else {
            return Err(malformed(at, "syntax-rules"));
        };
        let literals = literals.expect_items()?;
        literals.iter().try_for_each(|literal| literal.expect_name().map(drop))?;
        let rule = |rule: &Datum| {
            let bad = || malformed(rule.at, "syntax-rules");
            let Some([pattern, template]) = rule.items() else { return Err(bad()) };
            let (_, items) = pattern.items_before_dot().split_first().ok_or_else(bad)?;
            let mut parser = Parser {
                ellipsis,
                literals,
                numbers: HashMap::new(),
                depths: Vec::new(),
                mentions: Vec::new(),
            };
            let pattern = Pattern::Sequence(Box::new(parser.sequence(items, pattern.tail(), 0)?));
            let template = parser.template(template, 0, false)?;
            Ok(Rule { pattern, template, mentions: parser.mentions })
        };
        Ok(Rules { level, rules: rules.iter().map(rule).collect::<Result<_, _>>()? })
    }
}

/// Compiles one rule.
struct Parser<'a> {
    /// With none it is `...`.
    ellipsis: Option<&'a Name>,
    literals: &'a [Datum],
    /// The number of each pattern variable, and how many ellipses each is under.
    numbers: HashMap<Name, usize>,
    depths: Vec<usize>,
    mentions: Vec<Mention>,
}

impl Parser<'_> {
    fn is_literal(&self, name: &Name) -> bool {
        self.literals.iter().any(|literal| literal.name() == Some(name))
    }

    fn is_ellipsis(&self, datum: &Datum) -> bool {
        datum.name().is_some_and(|name| {
            self.ellipsis.map_or(&*name.text == "...", |own| own == name) && !self.is_literal(name)
        })
    }

    fn pattern(&mut self, datum: &Datum, depth: usize) -> Result<Pattern, Error> {
        Ok(match &datum.shape {
            _ if self.is_ellipsis(datum) => return Err(misplaced_ellipsis(datum)),
            Shape::Symbol(name) if self.is_literal(name) => Pattern::Literal(name.clone()),
            _ if datum.is_word("_") => Pattern::Anything,
            Shape::Symbol(name) => {
                if self.numbers.insert(name.clone(), self.depths.len()).is_some() {
                    let message = format!("`{}` is in the pattern twice", name.text);
                    return Err(datum.at.error(message, "give one of them another name"));
                }
                self.depths.push(depth);
                Pattern::Variable
            }
            Shape::List(items, tail) => {
                Pattern::Sequence(Box::new(self.sequence(items, tail.as_deref(), depth)?))
            }
            Shape::Vector(items) => Pattern::Sequence(Box::new(SequencePattern {
                is_vector: true,
                ..self.sequence(items, None, depth)?
            })),
            _ => Pattern::Constant(datum.clone()),
        })
    }

    fn sequence(
        &mut self,
        items: &[Datum],
        tail: Option<&Datum>,
        depth: usize,
    ) -> Result<SequencePattern, Error> {
        let mut sequence = SequencePattern::default();
        let mut items = items.iter().peekable();
        while let Some(item) = items.next() {
            if sequence.repeated.is_some() {
                sequence.after.push(self.pattern(item, depth)?);
            } else if items.next_if(|next| self.is_ellipsis(next)).is_some() {
                let earlier = self.depths.len();
                sequence.repeated =
                    Some((self.pattern(item, depth + 1)?, self.depths.len() - earlier));
            } else {
                sequence.before.push(self.pattern(item, depth)?);
            }
        }
        sequence.tail = tail.map(|tail| self.pattern(tail, depth)).transpose()?;
        Ok(sequence)
    }

    /// `depth` ellipses are around it.
    fn template(
        &mut self,
        datum: &Datum,
        depth: usize,
        is_escaped: bool,
    ) -> Result<Template, Error> {
        Ok(match &datum.shape {
            _ if !is_escaped && self.is_ellipsis(datum) => return Err(misplaced_ellipsis(datum)),
            Shape::Symbol(name) => match self.numbers.get(name) {
                Some(&variable) if self.depths[variable] > depth => {
                    let message = format!("`{}` has too few ellipses after it", name.text);
                    return Err(datum
                        .at
                        .error(message, "give it as many as it has in the pattern"));
                }
                Some(&variable) => {
                    self.mentions
                        .push(Mention { variable, unstepped: depth - self.depths[variable] });
                    Template::Variable(self.mentions.len() - 1)
                }
                None => Template::Name(name.clone()),
            },
            _ if let Some([first, inner]) = datum.items()
                && !is_escaped
                && self.is_ellipsis(first) =>
            {
                self.template(inner, depth, true)?
            }
            Shape::List(items, tail) => {
                let tail =
                    tail.as_ref().map(|tail| self.template(tail, depth, is_escaped)).transpose()?;
                Template::List(self.templates(items, depth, is_escaped)?, tail.map(Box::new))
            }
            Shape::Vector(items) => Template::Vector(self.templates(items, depth, is_escaped)?),
            constant => Template::Constant(constant.clone()),
        })
    }

    fn templates(
        &mut self,
        mut items: &[Datum],
        depth: usize,
        is_escaped: bool,
    ) -> Result<Vec<Template>, Error> {
        let mut templates = Vec::new();
        while let [item, rest @ ..] = items {
            let ellipses =
                rest.iter().take_while(|next| !is_escaped && self.is_ellipsis(next)).count();
            if depth + ellipses > MAX_ELLIPSES {
                return Err(item.at.error(
                    "this nests too deeply",
                    format!("ellipses may nest {MAX_ELLIPSES} deep"),
                ));
            }
            let first = self.mentions.len();
            let mut template = self.template(item, depth + ellipses, is_escaped)?;
            for outer in (0..ellipses).rev() {
                let steps = |&mention: &usize| self.mentions[mention].unstepped <= depth + outer;
                let stepped: Vec<_> = (first..self.mentions.len()).filter(steps).collect();
                if stepped.is_empty() {
                    return Err(misplaced_ellipsis(&rest[outer]));
                }
                template = Template::Repeated(Box::new(template), stepped);
            }
            templates.push(template);
            items = &rest[ellipses..];
        }
        Ok(templates)
    }
}

fn misplaced_ellipsis(datum: &Datum) -> Error {
    datum.at.error(
        "this ellipsis has nothing to repeat",
        "a list in a pattern may have one, and in a template it follows a variable that has one",
    )
}
