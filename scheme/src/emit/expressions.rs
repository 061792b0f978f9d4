//! Code for an expression, for its value or as a condition.

use super::frame::{Entry, Frame, Place, Use};
use super::instruction::Label;
use crate::tree::{Expr, FunctionId, Linkage, Node, Primitive, VariableId};

impl Frame<'_, '_> {
    pub(super) fn expr(&mut self, expr: &Expr, usage: Use) {
        let outer = std::mem::replace(&mut self.at, expr.at);
        self.scratch(|frame| frame.node(expr, usage));
        self.at = outer;
    }

    fn node(&mut self, expr: &Expr, usage: Use) {
        if let Some(place) = self.at_hand(expr, true) {
            return self.deliver(&place, usage);
        }
        match &expr.node {
            Node::Immediate(_) => unreachable!("an immediate is at hand"),
            Node::Quote(datum) => {
                let (mnemonic, operand) = self.output.constants.load(datum);
                self.produce_by(usage, mnemonic, &[Place::Atom(operand)]);
            }
            &Node::Get(variable) => self.produce(usage, |frame, slot| frame.read(variable, slot)),
            Node::Set(variable, value) => {
                self.assign(*variable, value);
                self.deliver(&Place::UNSPECIFIED, usage);
            }
            Node::If(parts) => self.choice(&parts[0], [&parts[1], &parts[2]], usage),
            Node::Or(parts) => {
                let first = self.operand(&parts[0]);
                let found = self.new_label("found");
                let end = self.new_label("end");
                self.jump_if("bne", &[first.clone(), Place::FALSE], &found);
                self.arm(&parts[1], usage, &end);
                self.place_label(&found);
                self.deliver(&first, usage);
                self.join(usage, &end);
            }
            Node::Sequence(steps) => {
                for (index, step) in steps.iter().enumerate() {
                    self.expr(step, if index + 1 == steps.len() { usage } else { Use::Discard });
                }
            }
            Node::Let(bindings, body) => {
                self.bind(bindings);
                self.expr(body, usage);
            }
            Node::Fix(functions, body)
                if self.program.functions[functions[0]].linkage == Linkage::Loop =>
            {
                self.loops(functions, body, usage)
            }
            Node::Fix(functions, body) => {
                self.closures(functions);
                self.expr(body, usage);
            }
            Node::Call(call) => self.call(call, usage),
            Node::Primitive(Primitive::Test(..), _) => self.choice(
                expr,
                [&Expr::boolean(expr.at, true), &Expr::boolean(expr.at, false)],
                usage,
            ),
            Node::Primitive(primitive, operands) => self.primitive(primitive, operands, usage),
            Node::Fail(message) => self.fail(message),
        }
    }

    /// Where an expression's value already is. An assigned variable's is only good `for_now`.
    pub(super) fn at_hand(&self, expr: &Expr, for_now: bool) -> Option<Place> {
        match &expr.node {
            Node::Immediate(atom) => Some(Place::Atom(atom.clone())),
            Node::Get(id) => {
                let variable = &self.program.variables[*id];
                let is_plain = !variable.is_assigned
                    || for_now && !variable.is_boxed() && !variable.may_be_unset;
                self.homes.get(id).filter(|_| is_plain).cloned()
            }
            _ => None,
        }
    }

    pub(super) fn temporary(&mut self, expr: &Expr) -> usize {
        let slot = self.new_slot();
        self.expr(expr, Use::Into(slot));
        slot
    }

    /// A place that holds an expression's value until something is assigned or called.
    pub(super) fn operand(&mut self, expr: &Expr) -> Place {
        self.at_hand(expr, true).unwrap_or_else(|| self.last_temporary(expr))
    }

    /// A temporary that is used before the next call, so that a call's result can stay where it is.
    fn last_temporary(&mut self, expr: &Expr) -> Place {
        let is_call = match &expr.node {
            Node::Call(_) => true,
            node => matches!(node, Node::Primitive(Primitive::Native(_), _)),
        };
        if !is_call {
            return Place::Slot(self.temporary(expr));
        }
        self.expr(expr, Use::Into(0));
        Place::Slot(0)
    }

    /// Evaluates from left to right.
    pub(super) fn operands(&mut self, exprs: &[Expr]) -> Vec<Place> {
        let last_disturbance = exprs.iter().rposition(|expr| !expr.is_simple).unwrap_or(0);
        let place = |(index, expr)| match self.at_hand(expr, index >= last_disturbance) {
            Some(place) => place,
            None if index == last_disturbance => self.last_temporary(expr),
            None => Place::Slot(self.temporary(expr)),
        };
        exprs.iter().enumerate().map(place).collect()
    }

    fn bind(&mut self, bindings: &[(VariableId, Expr)]) {
        for (variable, value) in bindings {
            match self
                .at_hand(value, false)
                .filter(|_| !self.program.variables[*variable].is_assigned)
            {
                Some(place) => drop(self.homes.insert(*variable, place)),
                None => {
                    let slot = self.temporary(value);
                    self.settle(*variable, slot);
                }
            }
        }
    }

    fn assign(&mut self, id: VariableId, value: &Expr) {
        let variable = &self.program.variables[id];
        if let Some(&Place::Slot(slot)) = self.homes.get(&id).filter(|_| !variable.is_boxed()) {
            return self.expr(value, Use::Into(slot));
        }
        let value = self.operand(value);
        if variable.is_global {
            self.perform("setg", &[Place::name(self.output.variable_name(id)), value]);
        } else {
            let holder = self.contents(id, None);
            self.perform("setf", &[holder, Place::name("box.value"), value]);
        }
    }

    /// One of several ways to a result, after which another's code follows.
    fn arm(&mut self, expr: &Expr, usage: Use, end: &Label) {
        self.expr(expr, usage);
        if usage != Use::Return {
            self.jump(end);
        }
    }

    fn join(&mut self, usage: Use, end: &Label) {
        if usage != Use::Return {
            self.place_label(end);
        }
    }

    fn choice(&mut self, test: &Expr, [then, otherwise]: [&Expr; 2], usage: Use) {
        let skip = self.new_label("else");
        let end = self.new_label("end");
        let is_idle =
            |expr: &Expr| usage == Use::Discard && matches!(expr.node, Node::Immediate(_));
        // An order has no opposite, because of NaN. So its `then` goes second, and needs no jump.
        let swaps = is_idle(then) || !is_idle(otherwise) && lacks_opposite(test);
        let (first, second) = if swaps { (otherwise, then) } else { (then, otherwise) };
        self.branch(test, swaps, &skip);
        if is_idle(second) {
            self.expr(first, usage);
            return self.place_label(&skip);
        }
        self.arm(first, usage, &end);
        self.place_label(&skip);
        self.expr(second, usage);
        self.join(usage, &end);
    }

    /// Jumps if a condition's truth is `when`, and otherwise goes on.
    fn branch(&mut self, test: &Expr, when: bool, target: &Label) {
        let outer = std::mem::replace(&mut self.at, test.at);
        let slots = self.next_slot;
        match &test.node {
            Node::Immediate(_) if test.truth() == Some(when) => self.jump(target),
            Node::Immediate(_) => {}
            Node::Primitive(Primitive::Test(if_true, if_false), operands) => {
                let operands = self.operands(operands);
                match if when { Some(if_true) } else { if_false.as_ref() } {
                    Some(mnemonic) => self.jump_if(mnemonic, &operands, target),
                    None => self.unless_skipped(|frame, skip| {
                        frame.jump_if(if_true, &operands, skip);
                        frame.jump(target);
                    }),
                }
            }
            Node::If(parts) => match (parts[1].truth(), parts[2].truth()) {
                (Some(then), Some(otherwise)) if then != otherwise => {
                    self.branch(&parts[0], when == then, target)
                }
                (_, Some(constant)) => {
                    self.short_circuit([&parts[0], &parts[1]], (false, constant), when, target)
                }
                (Some(constant), _) => {
                    self.short_circuit([&parts[0], &parts[2]], (true, constant), when, target)
                }
                _ => self.unless_skipped(|frame, skip| {
                    let otherwise = frame.new_label("else");
                    frame.branch(&parts[0], false, &otherwise);
                    frame.branch(&parts[1], when, target);
                    frame.jump(skip);
                    frame.place_label(&otherwise);
                    frame.branch(&parts[2], when, target);
                }),
            },
            Node::Or(parts) => {
                self.short_circuit([&parts[0], &parts[1]], (true, true), when, target)
            }
            Node::Let(bindings, body) => {
                self.bind(bindings);
                self.branch(body, when, target);
            }
            Node::Sequence(steps) if let Some((last, earlier)) = steps.split_last() => {
                earlier.iter().for_each(|step| self.expr(step, Use::Discard));
                self.branch(last, when, target);
            }
            _ => {
                let value = self.operand(test);
                self.jump_if(if when { "bne" } else { "beq" }, &[value, Place::FALSE], target);
            }
        }
        self.at = outer;
        self.next_slot = slots;
    }

    /// A condition that is `result` if `first` is `deciding`, and is otherwise `second`.
    fn short_circuit(
        &mut self,
        [first, second]: [&Expr; 2],
        (deciding, result): (bool, bool),
        when: bool,
        target: &Label,
    ) {
        self.unless_skipped(|frame, skip| {
            frame.branch(first, deciding, if result == when { target } else { skip });
            frame.branch(second, when, target);
        });
    }

    fn unless_skipped(&mut self, body: impl FnOnce(&mut Self, &Label)) {
        let skip = self.new_label("skip");
        body(self, &skip);
        self.place_label(&skip);
    }

    fn loops(&mut self, functions: &[FunctionId], body: &Expr, usage: Use) {
        let end = self.new_label("end");
        for &id in functions {
            let function = &self.program.functions[id];
            let slots = function.parameters.iter().map(|_| self.new_slot()).collect();
            let label = self.new_label(&function.name);
            self.entries.insert(id, Entry { label, slots });
        }
        self.arm(body, usage, &end);
        for &id in functions {
            self.enter(id);
            self.arm(&self.program.functions[id].body, usage, &end);
        }
        self.join(usage, &end);
    }
}

fn lacks_opposite(test: &Expr) -> bool {
    match &test.node {
        Node::Let(_, body) => lacks_opposite(body),
        Node::Sequence(steps) => steps.last().is_some_and(lacks_opposite),
        node => matches!(node, Node::Primitive(Primitive::Test(_, None), _)),
    }
}
