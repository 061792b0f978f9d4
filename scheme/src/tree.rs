//! A program after expansion: a few kinds of expression, with every name resolved.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::assembly::{Atom, Declaration};
use crate::datum::{Datum, Position};

pub(crate) type VariableId = usize;
pub(crate) type FunctionId = usize;

/// With more arguments than this, some go on the stack.
pub(crate) const REGISTER_ARGUMENTS: usize = 8;

/// What a variable holds before its definition has run: a native that no program can reach.
pub(crate) const UNSET: &str = "load";

/// The marker of multiple values, which is another such native.
pub(crate) const MARKER: &str = "split";

#[derive(Clone, Debug, Default)]
pub(crate) struct Variable {
    pub(crate) name: Rc<str>,
    /// Whether the program spells its name, and not the library or the expander.
    pub(crate) is_users: bool,
    pub(crate) is_global: bool,
    pub(crate) is_assigned: bool,
    pub(crate) is_captured: bool,
    /// Whether it may be read before its definition has run, and so is checked.
    pub(crate) may_be_unset: bool,
    pub(crate) references: usize,
    /// The function that it always is.
    pub(crate) function: Option<FunctionId>,
}

impl Variable {
    pub(crate) fn is_boxed(&self) -> bool {
        self.is_assigned && self.is_captured
    }
}

/// How a function gets its free variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Linkage {
    /// As extra arguments. It is only ever called, or has none, so it needs no closure.
    #[default]
    Direct,
    /// From a flat closure.
    Closure,
    /// It is a loop in the function around it.
    Loop,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) name: Rc<str>,
    /// What messages call it.
    pub(crate) title: Rc<str>,
    pub(crate) parameters: Vec<VariableId>,
    /// Whether it takes more arguments than it has parameters. Its body reads them itself.
    pub(crate) is_variadic: bool,
    pub(crate) body: Expr,
    pub(crate) variable: Option<VariableId>,
    pub(crate) linkage: Linkage,
    pub(crate) free: BTreeSet<VariableId>,
}

/// What is done with some operands. The first three hold an instruction's mnemonic.
#[derive(Clone, Debug)]
pub(crate) enum Primitive {
    /// An instruction that sets a register.
    Value(Rc<str>),
    Effect(Rc<str>),
    /// A branch that is taken if true, and perhaps one that is taken if false.
    Test(Rc<str>, Option<Rc<str>>),
    Native(Rc<str>),
    /// Checks that the operands, which an instruction is about to compare, are of a built-in type. That instruction
    /// refuses two of different types, so it is enough to know one.
    Expect(Rc<str>),
    /// Pairs of the operands, of which the last is the tail.
    List,
    Vector,
    /// A record type, and its fields.
    Record(Rc<str>, Vec<Rc<str>>),
    /// Calls the first operand with the elements of the second.
    Apply,
    /// An array of every symbol that the program mentions.
    Symbols,
    /// What stands for any number of values but one.
    Marker,
    /// Its operand, which may be the marker.
    Receive,
}

#[derive(Clone, Debug)]
pub(crate) enum Node {
    /// An operand that needs no register.
    Immediate(Atom),
    Quote(Datum),
    Get(VariableId),
    Set(VariableId, Box<Expr>),
    If(Box<[Expr; 3]>),
    Or(Box<[Expr; 2]>),
    /// At least one expression.
    Sequence(Vec<Expr>),
    /// Binds each in turn.
    Let(Vec<(VariableId, Expr)>, Box<Expr>),
    /// Binds functions that may refer to each other.
    Fix(Vec<FunctionId>, Box<Expr>),
    /// The procedure, and then the arguments.
    Call(Vec<Expr>),
    Primitive(Primitive, Vec<Expr>),
    Fail(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub(crate) node: Node,
    pub(crate) at: Position,
    /// Whether it neither calls nor assigns, and so leaves other registers alone.
    pub(crate) is_simple: bool,
}

impl Expr {
    pub(crate) fn new(at: Position, node: Node) -> Expr {
        let disturbs = matches!(
            node,
            Node::Call(_)
                | Node::Set(..)
                | Node::Primitive(Primitive::Native(_) | Primitive::Apply, _)
        );
        let mut expr = Expr { node, at, is_simple: !disturbs };
        expr.is_simple &= expr.children().iter().all(|child| child.is_simple);
        expr
    }

    pub(crate) fn boolean(at: Position, truth: bool) -> Expr {
        Expr::new(at, Node::Immediate(Atom::Bool(truth)))
    }

    /// A name of the assembly, as the operand of a primitive.
    pub(crate) fn name(at: Position, name: Rc<str>) -> Expr {
        Expr::new(at, Node::Immediate(Atom::Name(name)))
    }

    pub(crate) fn quoted(at: Position, datum: &Datum) -> Expr {
        Expr::new(
            at,
            Atom::immediate(datum).map_or_else(|| Node::Quote(datum.clone()), Node::Immediate),
        )
    }

    /// The value of an expression whose value the standard leaves open.
    pub(crate) fn unspecified(at: Position) -> Expr {
        Expr::boolean(at, true)
    }

    pub(crate) fn unset(at: Position) -> Expr {
        Expr::new(
            at,
            Node::Primitive(Primitive::Value("loadc".into()), vec![Expr::name(at, UNSET.into())]),
        )
    }

    pub(crate) fn branch(at: Position, test: Expr, then: Expr, otherwise: Expr) -> Expr {
        Expr::new(at, Node::If(Box::new([test, then, otherwise])))
    }

    pub(crate) fn sequence(at: Position, mut steps: Vec<Expr>) -> Expr {
        match steps.len() {
            0 | 1 => steps.pop().unwrap_or_else(|| Expr::unspecified(at)),
            _ => Expr::new(at, Node::Sequence(steps)),
        }
    }

    /// Whether it is true, if it is a constant.
    pub(crate) fn truth(&self) -> Option<bool> {
        if let Node::Immediate(atom) = &self.node { Some(*atom != Atom::Bool(false)) } else { None }
    }

    /// Whether its value is sure to be `#t` or `#f`.
    pub(crate) fn is_boolean(&self) -> bool {
        match &self.node {
            Node::Immediate(Atom::Bool(_)) | Node::Primitive(Primitive::Test(..), _) => true,
            Node::If(parts) => parts[1].is_boolean() && parts[2].is_boolean(),
            Node::Let(_, body) => body.is_boolean(),
            Node::Sequence(steps) => steps.last().is_some_and(Expr::is_boolean),
            _ => false,
        }
    }

    /// The expressions directly inside, without the bodies of functions.
    pub(crate) fn children(&self) -> Vec<&Expr> {
        match &self.node {
            Node::Immediate(_) | Node::Quote(_) | Node::Get(_) | Node::Fail(_) => Vec::new(),
            Node::Set(_, only) | Node::Fix(_, only) => vec![only],
            Node::If(parts) => parts.iter().collect(),
            Node::Or(parts) => parts.iter().collect(),
            Node::Sequence(parts) | Node::Call(parts) | Node::Primitive(_, parts) => {
                parts.iter().collect()
            }
            Node::Let(bindings, body) => {
                bindings.iter().map(|(_, value)| value).chain([&**body]).collect()
            }
        }
    }

    pub(crate) fn children_mut(&mut self) -> Vec<&mut Expr> {
        match &mut self.node {
            Node::Immediate(_) | Node::Quote(_) | Node::Get(_) | Node::Fail(_) => Vec::new(),
            Node::Set(_, only) | Node::Fix(_, only) => vec![only],
            Node::If(parts) => parts.iter_mut().collect(),
            Node::Or(parts) => parts.iter_mut().collect(),
            Node::Sequence(parts) | Node::Call(parts) | Node::Primitive(_, parts) => {
                parts.iter_mut().collect()
            }
            Node::Let(bindings, body) => {
                bindings.iter_mut().map(|(_, value)| value).chain([&mut **body]).collect()
            }
        }
    }

    /// The function, if this is a `lambda` expression.
    pub(crate) fn as_lambda(&self, program: &Program) -> Option<FunctionId> {
        let Node::Fix(functions, body) = &self.node else { return None };
        let [function] = functions[..] else { return None };
        let Node::Get(variable) = body.node else { return None };
        (program.functions[function].variable == Some(variable)
            && program.variables[variable].references == 1)
            .then_some(function)
    }
}

/// A call that the function's body has replaced.
#[derive(Debug)]
pub(crate) struct Inlining {
    pub(crate) function: FunctionId,
    pub(crate) call: Position,
}

#[derive(Debug, Default)]
pub(crate) struct Program {
    pub(crate) variables: Vec<Variable>,
    pub(crate) functions: Vec<Function>,
    /// The function that runs the top-level forms.
    pub(crate) main: FunctionId,
    pub(crate) declarations: Vec<Declaration>,
    pub(crate) inlinings: Vec<Inlining>,
}

impl Program {
    /// The function that an expression always is.
    pub(crate) fn known_function(&self, expr: &Expr) -> Option<FunctionId> {
        if let Node::Get(variable) = expr.node { self.variables[variable].function } else { None }
    }

    /// That function, if a call can go straight to it with so many arguments.
    pub(crate) fn exact_callee(&self, call: &[Expr]) -> Option<FunctionId> {
        self.known_function(&call[0]).filter(|&id| {
            !self.functions[id].is_variadic && self.functions[id].parameters.len() == call.len() - 1
        })
    }
}
