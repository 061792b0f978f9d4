//! The core forms, and the primitives from which the library is made.

use super::syntax::{UNSUPPORTED_SYNTAX, among, bindings, usage};
use super::{Binding, Definition, Expander, derived};
use crate::datum::{Datum, Origin, Position, Shape};
use crate::error::Error;
use crate::tree::{Expr, Node, Primitive, VariableId};

impl Expander<'_> {
    pub(super) fn form(&mut self, at: Position, items: &[Datum]) -> Result<Expr, Error> {
        let Some(keyword) = self.keyword(&items[0]) else { return self.call(at, items) };
        let is_library = items[0].name().is_some_and(|name| name.origin == Origin::Library);
        match (keyword, &items[1..]) {
            ("quote", [datum]) => Ok(Expr::quoted(at, datum)),
            ("lambda", [formals, body @ ..]) if !body.is_empty() => self.lambda(at, formals, body),
            ("if", [test, then, otherwise @ ..]) if otherwise.len() < 2 => Ok(Expr::branch(
                at,
                self.expr(test)?,
                self.expr(then)?,
                self.sequence(at, otherwise)?,
            )),
            ("set!", [name, value]) => self.assignment(at, name, value),
            ("begin", steps) => self.sequence(at, steps),
            ("let", [name, list, body @ ..]) if name.name().is_some() && !body.is_empty() => {
                self.named_let(at, name, list, body)
            }
            ("let", [list, body @ ..]) if !body.is_empty() => {
                let (names, values) = bindings(list)?;
                let values = self.exprs(&values)?;
                self.with_values(at, &names, values, |this| this.body(at, body))
            }
            ("letrec" | "letrec*", [list, body @ ..]) if !body.is_empty() => {
                let (names, values) = bindings(list)?;
                let definitions: Vec<_> = names
                    .iter()
                    .zip(values)
                    .map(|(name, value)| Definition::of(name, value))
                    .collect();
                self.scoped(|this| this.letrec(at, &definitions, |this| this.body(at, body)))
            }
            ("let-syntax" | "letrec-syntax", [list, body @ ..]) if !body.is_empty() => {
                self.with_syntax(at, keyword == "letrec-syntax", list, body)
            }
            ("syntax-error", [message, ..]) if let Some(message) = message.text() => {
                Err(at.error(message, "a macro refuses this use"))
            }
            ("and" | "or", tests) => {
                self.deeper(at, tests.len(), |this| this.connective(at, keyword == "and", tests))
            }
            ("%here", [generated]) if is_library => self.inlining(at, |this| this.expr(generated)),
            ("%variadic", [body]) if is_library => {
                self.function(at, &[], true, |this| this.expr(body))
            }
            (_, operands)
                if is_library && let Some((primitive, rest)) = primitive(keyword, operands) =>
            {
                self.primitive(at, primitive, rest)
            }
            (_, operands) if usage(keyword).is_some() => {
                let rewritten = derived::rewrite(self, at, keyword, operands)?;
                self.expr(&rewritten)
            }
            _ if among(UNSUPPORTED_SYNTAX, keyword) => Err(at.unsupported(&format!("`{keyword}`"))),
            _ => self.call(at, items),
        }
    }

    fn primitive(
        &mut self,
        at: Position,
        primitive: Primitive,
        operands: &[Datum],
    ) -> Result<Expr, Error> {
        let is_instruction =
            matches!(primitive, Primitive::Value(_) | Primitive::Effect(_) | Primitive::Test(..));
        let operand = |datum| match self.operands_of("quote", datum) {
            Some([quoted]) if is_instruction && let Some(name) = quoted.name() => {
                Ok(Expr::name(at, name.text.clone()))
            }
            _ => self.expr(datum),
        };
        let operands = operands.iter().map(operand).collect::<Result<_, _>>()?;
        Ok(Expr::new(at, Node::Primitive(primitive, operands)))
    }

    fn function(
        &mut self,
        at: Position,
        names: &[Datum],
        is_variadic: bool,
        body: impl FnOnce(&mut Self) -> Result<Expr, Error>,
    ) -> Result<Expr, Error> {
        self.functions_open += 1;
        let (parameters, body) = self.scoped(|this| Ok((this.declare(names)?, body(this)?)))?;
        self.functions_open -= 1;
        let function = self.new_function("lambda", parameters, is_variadic, body);
        Ok(self.anonymous(at, function))
    }

    fn lambda(&mut self, at: Position, formals: &Datum, body: &[Datum]) -> Result<Expr, Error> {
        let names = formals.items_before_dot();
        self.function(at, names, formals.tail().is_some(), |this| {
            let Some(rest) = formals.tail() else { return this.body(at, body) };
            let list = this.expr(&at.form("%rest", [at.datum(Shape::Int(names.len() as i64))]))?;
            let whole = this.with_values(at, std::slice::from_ref(rest), vec![list], |this| {
                this.body(at, body)
            })?;
            // A list that nothing mentions is not made.
            Ok(match whole.node {
                Node::Let(bound, body) if this.program.variables[bound[0].0].references == 0 => {
                    *body
                }
                node => Expr { node, ..whole },
            })
        })
    }

    fn assignment(&mut self, at: Position, name: &Datum, value: &Datum) -> Result<Expr, Error> {
        let name = name.expect_name()?;
        let value = self.expr(value)?;
        let variable = match self.lookup(name) {
            Some(&Binding::Variable(variable)) => Some(variable),
            Some(Binding::Inline(..)) => {
                return Err(at.unsupported("assigning to a record type's procedure"));
            }
            Some(Binding::Macro(_)) => return Err(at.unsupported("assigning to a macro")),
            None if name.origin == Origin::Library => self.library_variable(&name.text),
            None if self.library.shows(name) => {
                self.hindsight.changing.insert(name.text.clone());
                None
            }
            None | Some(Binding::Announced) => None,
        };
        let Some(variable) = variable else {
            return Ok(Expr::new(at, Node::Fail(format!("unbound variable `{}`", name.text))));
        };
        self.program.variables[variable].is_assigned = true;
        Ok(Expr::new(at, Node::Set(self.mention(variable), Box::new(value))))
    }

    /// `let`, with the values already expanded.
    pub(super) fn with_values(
        &mut self,
        at: Position,
        names: &[Datum],
        values: Vec<Expr>,
        body: impl FnOnce(&mut Self) -> Result<Expr, Error>,
    ) -> Result<Expr, Error> {
        let (variables, body) = self.scoped(|this| Ok((this.declare(names)?, body(this)?)))?;
        let mut plain = Vec::new();
        let mut functions = Vec::new();
        for (variable, value) in variables.into_iter().zip(values) {
            match self.constant_function(variable, &value) {
                Some(function) => functions.push(function),
                None => plain.push((variable, value)),
            }
        }
        let body = self.fix(at, functions, body);
        Ok(self.binding(at, plain, body))
    }

    /// A `let`. A variable that is only the body's test, as in `not`, gives way to its value.
    fn binding(&self, at: Position, mut bindings: Vec<(VariableId, Expr)>, mut body: Expr) -> Expr {
        if let [(variable, _)] = bindings[..]
            && self.program.variables[variable].references == 1
            && let Node::If(parts) = &mut body.node
            && matches!(parts[0].node, Node::Get(tested) if tested == variable)
        {
            parts[0] = bindings.remove(0).1;
            return Expr::new(body.at, body.node);
        }
        if bindings.is_empty() { body } else { Expr::new(at, Node::Let(bindings, Box::new(body))) }
    }

    fn named_let(
        &mut self,
        at: Position,
        name: &Datum,
        list: &Datum,
        body: &[Datum],
    ) -> Result<Expr, Error> {
        let (names, values) = bindings(list)?;
        let values = self.exprs(&values)?;
        let lambda = at.form("lambda", std::iter::once(at.list(names)).chain(body.iter().cloned()));
        self.scoped(|this| {
            this.letrec(at, &[Definition::of(name, lambda)], |this| {
                Ok(Expr::new(
                    at,
                    Node::Call(std::iter::once(this.expr(name)?).chain(values).collect()),
                ))
            })
        })
    }

    fn connective(&mut self, at: Position, is_and: bool, tests: &[Datum]) -> Result<Expr, Error> {
        let join = |rest, first: Expr| {
            if is_and {
                Expr::branch(at, first, rest, Expr::boolean(at, false))
            } else if first.is_boolean() {
                Expr::branch(at, first, Expr::boolean(at, true), rest)
            } else {
                Expr::new(at, Node::Or(Box::new([first, rest])))
            }
        };
        Ok(self
            .exprs(tests)?
            .into_iter()
            .rev()
            .reduce(join)
            .unwrap_or_else(|| Expr::boolean(at, is_and)))
    }
}

/// A primitive form, and its operands.
fn primitive<'d>(keyword: &str, operands: &'d [Datum]) -> Option<(Primitive, &'d [Datum])> {
    let text = |datum: &Datum| Some(datum.name()?.text.clone());
    let word = |index: usize| text(operands.get(index)?);
    let (primitive, skipped) = match keyword {
        "%value" => (Primitive::Value(word(0)?), 1),
        "%effect" => (Primitive::Effect(word(0)?), 1),
        "%test" => (Primitive::Test(word(0)?, word(1)), 2),
        "%native" => (Primitive::Native(word(0)?), 1),
        "%expect" => (Primitive::Expect(word(0)?), 1),
        "%record" => (
            Primitive::Record(
                word(0)?,
                operands.get(1)?.items()?.iter().filter_map(text).collect(),
            ),
            2,
        ),
        "%list" => (Primitive::List, 0),
        "%vector" => (Primitive::Vector, 0),
        "%apply" => (Primitive::Apply, 0),
        "%marker" => (Primitive::Marker, 0),
        "%receive" => (Primitive::Receive, 0),
        "%symbols" => (Primitive::Symbols, 0),
        _ => return None,
    };
    Some((primitive, &operands[skipped..]))
}
