//! Calls, and jumps that stand for them.

use super::frame::{Entry, Frame, Place, Use};
use super::instruction::Operation;
use crate::datum::Origin;
use crate::tree::{Expr, FunctionId, Linkage, Node, REGISTER_ARGUMENTS};

/// The standard procedures that must be tail called. Any other leaves the program's frame in place,
/// so that a profile's stacks show the function that called it.
const TAIL_CALLED: [&str; 4] =
    ["apply", "call-with-values", "call-with-current-continuation", "%pass-values"];

impl Frame<'_, '_> {
    pub(super) fn call(&mut self, call: &[Expr], usage: Use) {
        let arguments = &call[1..];
        let exact = self.program.exact_callee(call);
        if let Some(id) = exact.filter(|&id| {
            self.program.functions[id].linkage == Linkage::Loop
                || id == self.id && usage == Use::Return
        }) {
            return self.restart(id, arguments);
        }
        let direct = self
            .program
            .known_function(&call[0])
            .filter(|&id| self.program.functions[id].linkage == Linkage::Direct);
        let Some(id) = direct else {
            let callee =
                self.at_hand(&call[0], false).filter(|place| matches!(place, Place::Slot(_)));
            let callee = callee.unwrap_or_else(|| Place::Slot(self.temporary(&call[0])));
            self.pass(arguments);
            return self.invoke(callee, arguments.len(), usage, true);
        };
        let function = &self.program.functions[id];
        self.pass(arguments);
        for (register, &variable) in (arguments.len()..).zip(&function.free) {
            let contents = self.contents(variable, Some(register));
            self.copy(register, &contents);
        }
        let is_standard =
            function.variable.is_some_and(|variable| self.program.variables[variable].is_global)
                && function.body.at.origin == Origin::Library;
        let keeps_frame = self.at.origin == Origin::Program
            && is_standard
            && !TAIL_CALLED.iter().any(|name| function.name.starts_with(name));
        let callee = Place::name(self.output.function_name(id));
        self.invoke(callee, arguments.len() + function.free.len(), usage, !keeps_frame);
    }

    /// Calls with the arguments that have been passed.
    pub(super) fn invoke(
        &mut self,
        callee: Place,
        arguments: usize,
        usage: Use,
        may_be_tail: bool,
    ) {
        let is_tail = may_be_tail && usage == Use::Return;
        self.perform(Operation::Call { arguments, is_tail }, &[callee]);
        if !is_tail {
            self.deliver(&Place::Slot(0), usage);
        }
    }

    /// Puts arguments where a callee expects them. Those before the last that makes a call of its
    /// own wait in temporaries.
    pub(super) fn pass(&mut self, arguments: &[Expr]) {
        let waiting = match arguments.len() {
            ..=REGISTER_ARGUMENTS => {
                arguments.iter().rposition(|argument| !argument.is_simple).unwrap_or(0)
            }
            all => all,
        };
        let hold = |argument| {
            self.at_hand(argument, false).unwrap_or_else(|| Place::Slot(self.temporary(argument)))
        };
        let held: Vec<Place> = arguments[..waiting].iter().map(hold).collect();
        for (register, argument) in arguments.iter().enumerate().skip(waiting) {
            self.expr(argument, Use::Into(register));
        }
        for (index, place) in held.iter().enumerate() {
            if index < REGISTER_ARGUMENTS {
                self.copy(index, place)
            } else {
                self.perform("push", std::slice::from_ref(place))
            }
        }
    }

    /// Starts a loop or this function again. A parameter is overwritten at once if no later argument
    /// reads it.
    fn restart(&mut self, id: FunctionId, arguments: &[Expr]) {
        let Entry { label, slots } = self.entries[&id].clone();
        let mut delayed = Vec::new();
        for (index, (argument, &slot)) in arguments.iter().zip(&slots).enumerate() {
            let is_needed = |later| self.may_read(later, slot);
            if self.at_hand(argument, false) == Some(Place::Slot(slot))
                && !self.program.variables[self.program.functions[id].parameters[index]].is_assigned
            {
                continue;
            } else if arguments[index + 1..].iter().any(is_needed) {
                delayed.push((slot, self.temporary(argument)));
            } else {
                self.expr(argument, Use::Into(slot));
            }
        }
        for (slot, temporary) in delayed {
            self.copy(slot, &Place::Slot(temporary));
        }
        self.jump(&label);
    }

    fn may_read(&self, expr: &Expr, slot: usize) -> bool {
        let lives_there = |variable| self.homes.get(variable) == Some(&Place::Slot(slot));
        match &expr.node {
            Node::Fix(..) => true,
            Node::Get(variable) | Node::Set(variable, _) if lives_there(variable) => true,
            Node::Get(_) => self
                .program
                .known_function(expr)
                .is_some_and(|id| self.program.functions[id].free.iter().any(lives_there)),
            _ => expr.children().into_iter().any(|child| self.may_read(child, slot)),
        }
    }
}
