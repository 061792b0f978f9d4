//! A program's top level: imports, parameters, and definitions of globals.

use std::collections::HashSet;
use std::rc::Rc;

use super::bodies::Step;
use super::features::has_library;
use super::{Binding, Definition, Expander};
use crate::assembly::{Atom, Declaration};
use crate::datum::{Datum, Name, Origin, Position, Shape};
use crate::error::Error;
use crate::tree::{Expr, FunctionId, Node, VariableId};
use crate::{inline, several};

impl Expander<'_> {
    pub(super) fn top_level(&mut self, forms: &[Datum]) -> Result<(), Error> {
        let at = Position::new(Origin::Program, 0);
        let mut definitions = self.definitions(forms)?;

        let changing =
            self.hindsight.changing.iter().map(|text| Name::new(text.clone(), Origin::Program));
        let changing = changing.map(|name| at.datum(Shape::Symbol(name)));
        definitions.splice(0..0, changing.map(|name| Definition::of(&name, name.clone())));

        let global =
            |entry: &Definition| entry.name.as_ref().map(|name| self.global(name)).transpose();
        let variables: Vec<_> = definitions.iter().map(global).collect::<Result<_, _>>()?;
        let mut steps = Vec::new();
        for (Definition { name, value }, variable) in definitions.iter().zip(variables) {
            steps.push(self.step(variable, value)?);
            if let Some(name) = name.as_ref().and_then(Datum::name) {
                self.not_yet_redefined.remove(name);
            }
        }
        let reached = self.schedule(&steps);
        self.note_early_uses(&definitions, &steps, &reached);

        let mut opening = self.finish_library()?;
        let tidiers = self.tidiers();
        opening.extend(self.finish_library()?);
        let mut rest = Vec::new();
        for Step { variable, value, .. } in steps {
            match variable {
                None => rest.push(value),
                Some(variable) if self.program.variables[variable].function.is_some() => {}
                Some(variable) => {
                    if self.program.variables[variable].may_be_unset {
                        opening.push(Expr::new(at, Node::Set(variable, Box::new(Expr::unset(at)))));
                    }
                    rest.push(Expr::new(value.at, Node::Set(variable, Box::new(value))));
                }
            }
        }
        // The last form is no tail call, so that a backtrace shows it.
        opening.extend(rest.into_iter().chain([Expr::unspecified(at)]));
        self.program.main =
            self.new_function("top-level", Vec::new(), false, Expr::sequence(at, opening));
        inline::inline(&mut self.program);
        if let Some(tidiers) = tidiers {
            several::settle(&mut self.program, tidiers);
        }
        Ok(())
    }

    /// Finds the standard names that a step may reach before the one that redefines them.
    fn note_early_uses(
        &mut self,
        definitions: &[Definition],
        steps: &[Step],
        reached: &[Vec<FunctionId>],
    ) {
        let mut early = HashSet::<FunctionId>::new();
        for ((definition, step), reached) in definitions.iter().zip(steps).zip(reached) {
            early.extend(reached);
            let Some((name, variable)) =
                definition.name.as_ref().and_then(Datum::name).zip(step.variable)
            else {
                continue;
            };
            let variable = &self.program.variables[variable];
            let is_early =
                variable.may_be_unset || variable.function.is_some_and(|id| early.contains(&id));
            if is_early && name.alias.is_none() && self.library.shows(name) {
                self.hindsight.changing.insert(name.text.clone());
            }
        }
    }

    /// The global that a definition sets. A second definition is an assignment.
    fn global(&mut self, datum: &Datum) -> Result<VariableId, Error> {
        let name = datum.expect_name()?;
        match self.scopes.own(name) {
            Some(&Binding::Variable(variable)) => {
                self.program.variables[variable].is_assigned = true;
                return Ok(variable);
            }
            Some(Binding::Inline(..)) => {
                return Err(datum.at.unsupported("redefining a record type's procedure"));
            }
            _ => {}
        }
        if name.alias.is_none() && self.library.shows(name) {
            self.not_yet_redefined.insert(name.clone());
        }
        let variable = self.new_variable(name);
        self.program.variables[variable].is_global = true;
        self.scopes.bind(name, Binding::Variable(variable));
        Ok(variable)
    }

    /// Takes in a form that only the top level allows, and returns the code that it stands for.
    pub(super) fn declaration(&mut self, form: &Datum) -> Result<Option<Datum>, Error> {
        if let Some(sets) = self.operands_of("import", form) {
            return sets.iter().try_for_each(check_import).map(|()| None);
        }
        let at = form.at;
        let Some(operands) = self.operands_of("define-parameter", form) else {
            let Some([_, name]) = form.items() else {
                return Err(
                    at.error("this `define-scale` is malformed", "write (define-scale name)")
                );
            };
            self.program.declarations.push(Declaration::Scale(parameter_name(name)?));
            return Ok(None);
        };
        let bad = || {
            at.error(
                "this `define-parameter` is malformed",
                "write (define-parameter name default \"help\"), and perhaps its least and most",
            )
        };
        let [name, default, help, range @ ..] = operands else { return Err(bad()) };
        let range = match range {
            [] => None,
            [Datum { shape: Shape::Int(least), .. }, Datum { shape: Shape::Int(most), .. }] => {
                Some(*least..=*most)
            }
            _ => return Err(bad()),
        };
        let default = Atom::literal(default)
            .filter(|atom| !matches!(atom, Atom::Nil | Atom::Char(_)))
            .ok_or_else(bad)?;
        let word = parameter_name(name)?;
        let mut value =
            at.form("%value", [at.standard("loadc"), at.form("quote", [at.standard(&word)])]);
        if let Atom::Text(_) = default {
            value = at.form("%string", [value]);
        }
        let help = help.text().ok_or_else(bad)?.into();
        self.program.declarations.push(Declaration::Parameter { name: word, default, range, help });
        Ok(Some(at.form("define", [name.clone(), value])))
    }
}

fn parameter_name(datum: &Datum) -> Result<Rc<str>, Error> {
    let text = &datum.expect_name()?.text;
    let is_plain = text.starts_with(char::is_alphabetic)
        && text.chars().all(|next| next.is_alphanumeric() || next == '-');
    if is_plain {
        Ok(text.clone())
    } else {
        Err(datum.at.error("this cannot be a parameter's name", "use letters, digits and `-`"))
    }
}

fn check_import(set: &Datum) -> Result<(), Error> {
    match set.expect_items()? {
        name if has_library(name) => Ok(()),
        [first, inner, ..] if first.is_word("only") || first.is_word("except") => {
            check_import(inner)
        }
        [first, ..] if first.is_word("prefix") || first.is_word("rename") => {
            Err(set.at.unsupported("importing under other names"))
        }
        _ => Err(set.at.unsupported("a library other than (scheme ...) and (gclab)")),
    }
}
