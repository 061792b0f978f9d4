//! Puts the bodies of the program's smallest procedures, such as accessors, in place of their calls.
//!
//! Only one that neither calls, allocates nor captures is inlined, so the heap sees no change. Its
//! instructions keep their own line and name, and backtraces still show the call.

use std::collections::HashMap;

use crate::datum::{Origin, Position};
use crate::tree::{Expr, FunctionId, Inlining, Linkage, Node, Primitive, Program, VariableId};

/// The most expressions in a body that is inlined.
const MOST_NODES: usize = 24;

/// The instructions that allocate nothing but a box for what they store.
const PLAIN_INSTRUCTIONS: [&str; 12] =
    ["getf", "setf", "aget", "aset", "alen", "add", "sub", "mul", "iquot", "irem", "imod", "neg"];

pub(crate) fn inline(program: &mut Program) {
    let mut inliner = Inliner { aliases: HashMap::new(), small: HashMap::new(), program };
    inliner.find_aliases();
    inliner.find_small();
    for id in 0..inliner.program.functions.len() {
        let body = &mut inliner.program.functions[id].body;
        let mut taken = std::mem::replace(body, Expr::unspecified(body.at));
        inliner.visit(&mut taken);
        inliner.program.functions[id].body = taken;
    }
}

struct Inliner<'a> {
    program: &'a mut Program,
    /// For each global that is another name for a procedure, that procedure's variable.
    aliases: HashMap<VariableId, VariableId>,
    /// The bodies that may be inlined.
    small: HashMap<FunctionId, Expr>,
}

impl Inliner<'_> {
    fn find_aliases(&mut self) {
        let program = &*self.program;
        for step in program.functions[program.main].body.children() {
            if let Node::Set(alias, value) = &step.node
                && let Node::Get(named) = value.node
                && let named = self.aliases.get(&named).copied().unwrap_or(named)
                && program.variables[named].function.is_some()
                && !program.variables[*alias].is_assigned
                && !program.variables[*alias].may_be_unset
            {
                self.aliases.insert(*alias, named);
            }
        }
    }

    fn find_small(&mut self) {
        let program = &*self.program;
        for (id, function) in program.functions.iter().enumerate() {
            let mut check = Check { program, own: function.parameters.clone(), room: MOST_NODES };
            if function.linkage != Linkage::Loop
                && function.body.at.origin == Origin::Program
                && check.fits(&function.body)
            {
                self.small.insert(id, function.body.clone());
            }
        }
    }

    fn visit(&mut self, expr: &mut Expr) {
        expr.children_mut().into_iter().for_each(|child| self.visit(child));
        match &mut expr.node {
            Node::Get(variable) => *variable = *self.aliases.get(variable).unwrap_or(variable),
            Node::Call(call)
                if let Some(function) = self.program.exact_callee(call)
                    && let Some(mut body) = self.small.get(&function).cloned() =>
            {
                self.program.inlinings.push(Inlining { function, call: expr.at });
                let mut copy = BodyCopy { program: self.program, renamed: HashMap::new() };
                let parameters = copy.program.functions[function].parameters.clone();
                let bindings = parameters
                    .into_iter()
                    .map(|each| copy.rename(each))
                    .zip(call.drain(1..))
                    .collect();
                copy.adapt(&mut body);
                *expr = Expr::new(expr.at, Node::Let(bindings, Box::new(body)));
            }
            // A loop stays what it was, but anything else may have lost its only call.
            Node::Fix(..) => {}
            node => *expr = Expr::new(expr.at, std::mem::replace(node, Node::Sequence(Vec::new()))),
        }
    }
}

/// A look at whether a body may be inlined.
struct Check<'a> {
    program: &'a Program,
    /// The variables that the procedure binds.
    own: Vec<VariableId>,
    /// How many more expressions it may have.
    room: usize,
}

impl Check<'_> {
    fn fits(&mut self, expr: &Expr) -> bool {
        let is_plain = match &expr.node {
            Node::Primitive(Primitive::Value(name) | Primitive::Effect(name), _) => {
                PLAIN_INSTRUCTIONS.contains(&&**name)
            }
            Node::Primitive(primitive, _) => {
                matches!(primitive, Primitive::Test(..) | Primitive::Expect(_))
            }
            // A copy of any other datum would be another object.
            Node::Quote(datum) => datum.name().is_some(),
            Node::Get(variable) => {
                self.program.variables[*variable].is_global || self.own.contains(variable)
            }
            Node::Let(bindings, _) => {
                self.own.extend(bindings.iter().map(|&(variable, _)| variable));
                true
            }
            Node::Immediate(_) | Node::If(_) | Node::Or(_) | Node::Sequence(_) => true,
            Node::Set(..) | Node::Fix(..) | Node::Call(_) | Node::Fail(_) => false,
        };
        let Some(left) = self.room.checked_sub(1).filter(|_| is_plain) else { return false };
        self.room = left;
        expr.children().into_iter().all(|child| self.fits(child))
    }
}

/// One copy of a body, which belongs to the program's last inlining.
struct BodyCopy<'a> {
    program: &'a mut Program,
    renamed: HashMap<VariableId, VariableId>,
}

impl BodyCopy<'_> {
    fn rename(&mut self, variable: VariableId) -> VariableId {
        let variables = &mut self.program.variables;
        variables.push(variables[variable].clone());
        self.renamed.insert(variable, variables.len() - 1);
        variables.len() - 1
    }

    fn adapt(&mut self, expr: &mut Expr) {
        expr.at = Position { inlining: Some(self.program.inlinings.len() as u32 - 1), ..expr.at };
        match &mut expr.node {
            Node::Get(variable) => *variable = *self.renamed.get(variable).unwrap_or(variable),
            Node::Let(bindings, _) => {
                bindings.iter_mut().for_each(|(variable, _)| *variable = self.rename(*variable))
            }
            _ => {}
        }
        expr.children_mut().into_iter().for_each(|child| self.adapt(child));
    }
}
