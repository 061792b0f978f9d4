//! References and calls: to variables, to inline procedures, and to the library.

use super::syntax::{UNSUPPORTED_SYNTAX, among, block, malformed, usage};
use super::{Binding, Expander};
use crate::datum::{Datum, Name, Position, Shape};
use crate::error::Error;
use crate::library::Inline;
use crate::tree::{Expr, Node};

/// With more than two arguments, these combine them from the left.
const FOLDED: &str = "+ - * / max min gcd lcm";
/// With more than two arguments, these hold of each neighbouring pair.
const CHAINED: &str = "= < > <= >= char=? char<? char>? char<=? char>=?";

/// Standard procedures that are left out, by the feature that they belong to.
const UNSUPPORTED: [(&str, &str); 8] = [
    ("mutable strings", "string-set! string-fill! string-copy!"),
    ("rational numbers", "rationalize"),
    ("complex numbers", "make-rectangular make-polar real-part imag-part magnitude angle"),
    (
        "output files",
        "open-output-file call-with-output-file with-output-to-file open-binary-output-file delete-file",
    ),
    (
        "binary ports",
        "open-binary-input-file open-input-bytevector open-output-bytevector get-output-bytevector read-u8 peek-u8 u8-ready? \
         read-bytevector read-bytevector! write-u8 write-bytevector",
    ),
    (
        "evaluator",
        "eval environment null-environment scheme-report-environment interaction-environment load",
    ),
    ("view of its host", "command-line get-environment-variable get-environment-variables"),
    ("datum labels", "write-shared"),
];

impl Expander<'_> {
    pub(super) fn reference(&mut self, at: Position, name: &Name) -> Result<Expr, Error> {
        let text = &*name.text;
        let variable = match self.lookup(name).cloned() {
            Some(Binding::Variable(variable)) => Some(variable),
            Some(Binding::Inline(_, Some(holder))) => {
                return self.reference(at, holder.expect_name()?);
            }
            Some(Binding::Inline(_, None)) => {
                self.hindsight.valued.insert(name.text.clone());
                None
            }
            Some(Binding::Macro(_) | Binding::Announced) => None,
            None if usage(text).is_some() => return Err(malformed(at, text)),
            None if among(UNSUPPORTED_SYNTAX, text) => {
                return Err(at.unsupported(&format!("`{text}`")));
            }
            None => self.library.shows(name).then(|| self.library_variable(text)).flatten(),
        };
        if let Some(variable) = variable {
            return Ok(Expr::new(at, Node::Get(self.mention(variable))));
        }
        let Some((feature, _)) = UNSUPPORTED.into_iter().find(|(_, names)| among(names, text))
        else {
            return Ok(Expr::new(at, Node::Fail(format!("unbound variable `{text}`"))));
        };
        let refusal = Expr::new(
            at,
            Node::Fail(format!("`{text}` is not supported: gclab's Scheme has no {feature}")),
        );
        let function = self.new_function(text, Vec::new(), true, refusal);
        Ok(self.anonymous(at, function))
    }

    pub(super) fn inlining(
        &mut self,
        at: Position,
        body: impl FnOnce(&mut Self) -> Result<Expr, Error>,
    ) -> Result<Expr, Error> {
        let outer = self.inlined_at.replace(at);
        let result = body(self);
        self.inlined_at = outer;
        result
    }

    pub(super) fn call(&mut self, at: Position, items: &[Datum]) -> Result<Expr, Error> {
        let head = &items[0];
        let operands = &items[1..];
        if let Some([formals, body @ ..]) = self.operands_of("lambda", head)
            && let Some(names) = formals.items().filter(|names| names.len() == operands.len())
        {
            return self.expr(&block(
                at,
                names.iter().cloned().zip(operands.iter().cloned()),
                body,
            ));
        }
        let mut callee = head.clone();
        let binding = head.name().and_then(|name| self.lookup(name)).cloned();
        let is_standard = binding.is_none();
        let mut inline =
            if let Some(Binding::Inline(inline, _)) = binding { Some(inline) } else { None };
        if let Some(name) = head.name().filter(|name| is_standard && self.library.shows(name)) {
            if let Some(rewritten) = self.special_call(at, &name.text, operands) {
                return self.expr(&rewritten);
            }
            let variant = self.library.variant(&name.text, operands.len());
            callee = at.standard(&variant);
            inline = self.library.inline(&variant);
        }
        if let Some(Inline { parameters, body }) = inline
            && parameters.len() == operands.len()
        {
            let values = self.exprs(operands)?;
            return self.with_values(at, &parameters, values, |this| {
                this.inlining(at, |this| this.expr(&body))
            });
        }
        let call = std::iter::once(self.expr(&callee)?).chain(self.exprs(operands)?).collect();
        Ok(Expr::new(at, Node::Call(call)))
    }

    /// A call of a standard procedure that is better written another way.
    fn special_call(&mut self, at: Position, name: &str, operands: &[Datum]) -> Option<Datum> {
        let all = || operands.iter().cloned();
        let pair = |left, right| at.form(name, [left, right]);
        let is_short = (3..=100).contains(&operands.len());
        match (name, operands) {
            ("list", _) => Some(at.form("%list", all().chain([at.form("quote", [at.list([])])]))),
            ("error", [message, irritants @ ..]) => {
                let text = at.form(
                    "%signal",
                    [
                        message.clone(),
                        at.form("list", irritants.iter().cloned()),
                        at.datum(Shape::Bool(false)),
                    ],
                );
                Some(at.form("%fail", [text]))
            }
            ("apply", [function, list])
                if let Some(folded) = self.keyword(function).filter(|name| among(FOLDED, name)) =>
            {
                let both = [self.fresh(at, "left"), self.fresh(at, "right")];
                let combine = at.form("lambda", [at.list(both.clone()), at.form(folded, both)]);
                Some(at.form("%apply-folded", [function.clone(), combine, list.clone()]))
            }
            ("vector", _) => Some(at.form("%vector", all())),
            ("string-append", _) if is_short => {
                let texts = all().map(|operand| at.form("%bytes", [operand]));
                let native = at.standard("text");
                Some(at.form("%string", [at.form("%native", std::iter::once(native).chain(texts))]))
            }
            ("append", _) if is_short => all().rev().reduce(|rest, first| pair(first, rest)),
            _ if is_short && among(FOLDED, name) => all().reduce(pair),
            _ if is_short && among(CHAINED, name) => {
                let names: Vec<Datum> = all().map(|_| self.fresh(at, "operand")).collect();
                let tests = at.form(
                    "and",
                    names.windows(2).map(|both| pair(both[0].clone(), both[1].clone())),
                );
                // A false test spares the later operands theirs, but they must be of the right type all the same.
                let is_literal = |operand: &Datum| match operand.shape {
                    Shape::Char(_) => name.starts_with("char"),
                    Shape::Int(_) | Shape::Float(_) => !name.starts_with("char"),
                    _ => false,
                };
                let later = names.iter().zip(operands).skip(2);
                let checks = later
                    .filter(|(_, operand)| !is_literal(operand))
                    .map(|(each, _)| pair(each.clone(), each.clone()));
                let body: Vec<Datum> = checks.chain([tests]).collect();
                Some(block(at, names.into_iter().zip(all()), &body))
            }
            ("call-with-values", [producer, consumer]) => {
                match self.operands_of("lambda", consumer) {
                    Some([formals, body @ ..]) => {
                        let bindings =
                            at.list([at.list([formals.clone(), at.list([producer.clone()])])]);
                        Some(at.form(
                            "let-values",
                            std::iter::once(bindings).chain(body.iter().cloned()),
                        ))
                    }
                    _ => {
                        let result = at.form("%receive", [at.list([producer.clone()])]);
                        Some(at.form("%pass-values", [consumer.clone(), result]))
                    }
                }
            }
            _ => None,
        }
    }
}
