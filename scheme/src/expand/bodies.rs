//! Bodies and `letrec`: which names are functions, which functions are loops, and in what order.

use std::collections::HashMap;
use std::ops::Range;

use super::derived::define_values;
use super::features::choose;
use super::syntax::malformed;
use super::{Definition, Expander};
use crate::datum::{Datum, Origin, Position, Shape};
use crate::error::Error;
use crate::tree::{Expr, FunctionId, Linkage, Node, Program, VariableId};

/// An expanded definition.
pub(super) struct Step {
    pub(super) variable: Option<VariableId>,
    pub(super) value: Expr,
    /// Its part of the expander's mentions.
    pub(super) mentions: Range<usize>,
}

impl Expander<'_> {
    /// Expands macros, splices `begin`s, declares types and macros, and turns each `define` into a name and a value.
    pub(super) fn definitions(&mut self, forms: &[Datum]) -> Result<Vec<Definition>, Error> {
        let mut found = Vec::new();
        self.scan(forms, &mut found)?;
        Ok(found)
    }

    fn scan(&mut self, forms: &[Datum], found: &mut Vec<Definition>) -> Result<(), Error> {
        for form in forms {
            let at = form.at;
            if let Some(inner) = self.spliced(form)? {
                self.deeper(at, 1, |this| this.scan(&inner, found))?;
            } else if let Some(operands) = self.operands_of("define-syntax", form) {
                self.define_syntax(at, operands)?;
            } else if let Some(operands) = self.operands_of("define-record-type", form) {
                self.record_type(at, operands, found)?;
            } else if let Some(operands) = self.operands_of("define", form) {
                let (name, value) = definition(at, operands)?;
                self.announce(name)?;
                found.push(Definition::of(name, value));
            } else {
                found.push(Definition { name: None, value: form.clone() });
            }
        }
        Ok(())
    }

    /// The forms that take the place of one, if they may be definitions.
    fn spliced(&mut self, form: &Datum) -> Result<Option<Vec<Datum>>, Error> {
        let Some((keyword, operands)) = form.items().and_then(<[Datum]>::split_first) else {
            return Ok(self.expansion(form)?.map(|expansion| vec![expansion]));
        };
        Ok(match (self.keyword(keyword), operands) {
            (Some("begin"), [_, ..]) => Some(operands.to_vec()),
            (Some("cond-expand"), _) => Some(choose(operands)?.to_vec()),
            (Some(keyword @ ("include" | "include-ci")), [_, ..]) => {
                Some(self.included(keyword, operands)?)
            }
            (Some("define-values"), [formals, producer]) => {
                Some(define_values(self, form.at, formals, producer))
            }
            (Some("import" | "define-parameter" | "define-scale"), _)
                if self.scopes.level() == 0 =>
            {
                Some(self.declaration(form)?.into_iter().collect())
            }
            _ => self.expansion(form)?.map(|expansion| vec![expansion]),
        })
    }

    /// The forms of the files that an `include` or an `include-ci` names.
    pub(super) fn included(&mut self, keyword: &str, names: &[Datum]) -> Result<Vec<Datum>, Error> {
        let mut forms = Vec::new();
        for name in names {
            forms.extend(self.sources.include(name, keyword == "include-ci")?);
        }
        Ok(forms)
    }

    pub(super) fn body(&mut self, at: Position, forms: &[Datum]) -> Result<Expr, Error> {
        self.scoped(|this| {
            let mut found = this.definitions(forms)?;
            let defining =
                found.iter().rposition(|entry| entry.name.is_some()).map_or(0, |last| last + 1);
            let rest: Vec<Datum> = found.drain(defining..).map(|entry| entry.value).collect();
            this.letrec(at, &found, |this| this.sequence(at, &rest))
        })
    }

    pub(super) fn step(
        &mut self,
        variable: Option<VariableId>,
        value: &Datum,
    ) -> Result<Step, Error> {
        let start = self.mentions.len();
        Ok(Step { variable, value: self.expr(value)?, mentions: start..self.mentions.len() })
    }

    /// Makes a variable stand for its value, if that is a `lambda` and nothing assigns to it.
    pub(super) fn constant_function(
        &mut self,
        variable: VariableId,
        value: &Expr,
    ) -> Option<FunctionId> {
        let function = value.as_lambda(&self.program)?;
        let holder = &self.program.variables[variable];
        // In `(cons (lambda ...) x)` the holder is a parameter of `cons`, which means nothing to the user.
        if holder.is_users || self.program.functions[function].body.at.origin == Origin::Library {
            self.program.functions[function].title = holder.name.clone();
        }
        if holder.is_assigned {
            return None;
        }
        self.name_function(function, variable);
        Some(function)
    }

    /// Finds, for each step that is no function, the functions that it is the first to reach. A
    /// variable that a step reaches before the variable's own step may be unset, and is marked so.
    pub(super) fn schedule(&mut self, steps: &[Step]) -> Vec<Vec<FunctionId>> {
        let functions: Vec<Option<FunctionId>> =
            steps.iter().map(|step| self.constant_function(step.variable?, &step.value)).collect();
        // With several definitions of one variable, the first counts.
        let places: HashMap<VariableId, usize> = steps
            .iter()
            .enumerate()
            .rev()
            .filter_map(|(index, step)| Some((step.variable?, index)))
            .collect();
        let mut unreached = functions.clone();
        let mut groups = vec![Vec::new(); steps.len()];
        for now in (0..steps.len()).filter(|&index| functions[index].is_none()) {
            let mut pending = vec![now];
            while let Some(index) = pending.pop() {
                for variable in &self.mentions[steps[index].mentions.clone()] {
                    let Some(&place) = places.get(variable) else { continue };
                    if let Some(function) = unreached[place].take() {
                        groups[now].push(function);
                        pending.push(place);
                    }
                    self.program.variables[*variable].may_be_unset |=
                        functions[place].is_none() && place >= now;
                }
            }
        }
        groups.push(unreached.into_iter().flatten().collect());
        groups
    }

    /// `letrec*`. Functions are bound as late as they can be, so that most values are in registers by
    /// then. Only a variable that may be unset is assigned.
    pub(super) fn letrec(
        &mut self,
        at: Position,
        definitions: &[Definition],
        body: impl FnOnce(&mut Self) -> Result<Expr, Error>,
    ) -> Result<Expr, Error> {
        let mut variables =
            self.declare(definitions.iter().filter_map(|entry| entry.name.as_ref()))?.into_iter();
        let (steps, mut result) = self.deeper(at, definitions.len(), |this| {
            let steps = definitions.iter().map(|Definition { name, value }| {
                this.step(name.as_ref().and_then(|_| variables.next()), value)
            });
            Ok((steps.collect::<Result<Vec<_>, _>>()?, body(this)?))
        })?;
        let mut groups = self.schedule(&steps);
        result = self.fix(at, groups.pop().unwrap_or_default(), result);
        let mut unset = Vec::new();
        for (Step { variable, value, .. }, group) in steps.into_iter().zip(groups).rev() {
            let at = value.at;
            result = match variable {
                None => Expr::sequence(at, vec![value, result]),
                Some(variable) if self.program.variables[variable].function.is_some() => continue,
                Some(variable) if self.program.variables[variable].may_be_unset => {
                    self.program.variables[variable].is_assigned = true;
                    unset.push((variable, Expr::unset(at)));
                    Expr::sequence(
                        at,
                        vec![Expr::new(at, Node::Set(variable, Box::new(value))), result],
                    )
                }
                Some(variable) => {
                    Expr::new(at, Node::Let(vec![(variable, value)], Box::new(result)))
                }
            };
            result = self.fix(at, group, result);
        }
        Ok(if unset.is_empty() {
            result
        } else {
            Expr::new(at, Node::Let(unset, Box::new(result)))
        })
    }

    /// Binds functions around a body. They are loops if every mention is a call in tail position.
    pub(super) fn fix(&mut self, at: Position, functions: Vec<FunctionId>, body: Expr) -> Expr {
        if functions.is_empty() {
            return body;
        }
        let program = &self.program;
        let variables = functions.iter().filter_map(|&id| program.functions[id].variable);
        let mentions: usize =
            variables.map(|variable| program.variables[variable].references).sum();
        let bodies = functions.iter().map(|&id| &program.functions[id].body).chain([&body]);
        let jumps: usize = bodies.map(|body| tail_calls(program, body, &functions)).sum();
        let are_loops =
            mentions == jumps && functions.iter().all(|&id| !program.functions[id].is_variadic);
        let mut expr = Expr::new(at, Node::Fix(functions.clone(), Box::new(body)));
        if are_loops {
            functions.iter().for_each(|&id| self.program.functions[id].linkage = Linkage::Loop);
            expr.is_simple = false;
        }
        expr
    }
}

/// The name and the value of a `define`.
pub(super) fn definition(at: Position, operands: &[Datum]) -> Result<(&Datum, Datum), Error> {
    match operands {
        [name, value] if name.name().is_some() => Ok((name, value.clone())),
        [Datum { shape: Shape::List(head, rest), .. }, body @ ..]
            if !head.is_empty() && !body.is_empty() =>
        {
            let formals = at.datum(Shape::List(head[1..].into(), rest.clone()));
            Ok((&head[0], at.form("lambda", std::iter::once(formals).chain(body.iter().cloned()))))
        }
        _ => Err(malformed(at, "define")),
    }
}

fn tail_calls(program: &Program, expr: &Expr, callees: &[FunctionId]) -> usize {
    let count = |expr| tail_calls(program, expr, callees);
    match &expr.node {
        Node::Call(call) => {
            program.exact_callee(call).iter().filter(|id| callees.contains(id)).count()
        }
        Node::If(parts) => count(&parts[1]) + count(&parts[2]),
        Node::Or(parts) => count(&parts[1]),
        Node::Sequence(steps) => steps.last().map_or(0, count),
        Node::Let(_, body) => count(body),
        Node::Fix(inner, body) => {
            let loops = inner.iter().filter(|&&id| program.functions[id].linkage == Linkage::Loop);
            count(body) + loops.map(|&id| count(&program.functions[id].body)).sum::<usize>()
        }
        _ => 0,
    }
}
