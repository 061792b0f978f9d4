//! Inline instructions, and the making of lists, vectors, records and closures.

use super::frame::{Frame, Place, Use};
use super::instruction::Operation;
use crate::assembly::Atom;
use crate::tree::{Expr, FunctionId, Linkage, MARKER, Primitive};

/// A longer vector is filled an element at a time.
const MOST_PACKED: usize = 1000;

impl Frame<'_, '_> {
    pub(super) fn primitive(&mut self, primitive: &Primitive, operands: &[Expr], usage: Use) {
        if let Primitive::Native(name) = primitive {
            self.pass(operands);
            return self.invoke(Place::name(name.clone()), operands.len(), usage, false);
        }
        if let Primitive::Receive = primitive {
            return self.expr(&operands[0], usage);
        }
        let places = self.operands(operands);
        match primitive {
            Primitive::Value(mnemonic) => self.produce_by(usage, mnemonic, &places),
            Primitive::Effect(mnemonic) => {
                self.perform(&**mnemonic, &places);
                self.deliver(&Place::UNSPECIFIED, usage);
            }
            Primitive::Expect(wanted) => {
                let is_known = |place: &Place| {
                    matches!(
                        (place, &**wanted),
                        (Place::Atom(Atom::Char(_)), "char") | (Place::Atom(Atom::Int(_)), "int")
                    )
                };
                if !places.iter().any(is_known) {
                    self.perform("expect", &[places[0].clone(), Place::name(wanted.clone())]);
                }
                self.deliver(&Place::UNSPECIFIED, usage);
            }
            Primitive::Apply if usage == Use::Return => {
                self.perform(Operation::Apply { is_tail: true }, &places)
            }
            Primitive::Apply => {
                self.perform(Operation::Apply { is_tail: false }, &places);
                self.deliver(&Place::Slot(0), usage);
            }
            Primitive::Symbols => {
                let global = Place::name(self.output.constants.all_symbols());
                self.produce_by(usage, "getg", &[global]);
            }
            Primitive::Marker => self.produce_by(usage, "loadc", &[Place::name(MARKER)]),
            Primitive::List => self.list(&places, usage),
            Primitive::Vector if places.len() > MOST_PACKED => {
                let slot = self.new_slot();
                self.compute(slot, "array", &[Place::int(places.len()), Place::NIL]);
                for (index, place) in places.into_iter().enumerate() {
                    self.perform("set", &[Place::Slot(slot), Place::int(index), place]);
                }
                self.deliver(&Place::Slot(slot), usage);
            }
            Primitive::Vector => self.construct(["pack", "set"], None, &places, usage, Place::int),
            Primitive::Record(name, fields) => {
                let field = |index| Place::name(format!("{name}.{}", fields[index]));
                self.construct(
                    ["record", "setf"],
                    Some(Place::name(name.clone())),
                    &places,
                    usage,
                    field,
                );
            }
            Primitive::Native(_) | Primitive::Test(..) | Primitive::Receive => {
                unreachable!("these are emitted elsewhere")
            }
        }
    }

    fn list(&mut self, places: &[Place], usage: Use) {
        let [first, middle @ .., tail] = places else { return self.deliver(&places[0], usage) };
        let slot = self.new_slot();
        let mut rest = tail.clone();
        for item in middle.iter().rev() {
            self.compute(slot, "record", &[Place::name("pair"), item.clone(), rest]);
            rest = Place::Slot(slot);
        }
        self.produce_by(usage, "record", &[Place::name("pair"), first.clone(), rest]);
    }

    /// Makes an object of some places, and perhaps of a `kind`. Those that are locals are stored
    /// afterwards, each at the `key` of its index.
    fn construct(
        &mut self,
        [make, store]: [&str; 2],
        kind: Option<Place>,
        places: &[Place],
        usage: Use,
        key: impl Fn(usize) -> Place,
    ) {
        let at_first =
            places.iter().map(|place| if place.is_local() { Place::NIL } else { place.clone() });
        let operands: Vec<_> = kind.into_iter().chain(at_first).collect();
        if !places.iter().any(Place::is_local) {
            return self.produce_by(usage, make, &operands);
        }
        let slot = self.new_slot();
        self.compute(slot, make, &operands);
        for (index, place) in places.iter().enumerate().filter(|(_, place)| place.is_local()) {
            self.perform(store, &[Place::Slot(slot), key(index), place.clone()]);
        }
        self.deliver(&Place::Slot(slot), usage);
    }

    /// Makes the closures of a group. One that captures a later one is patched once all exist.
    pub(super) fn closures(&mut self, functions: &[FunctionId]) {
        let program = self.program;
        let closures =
            functions.iter().filter(|&&id| program.functions[id].linkage == Linkage::Closure);
        let closures: Vec<_> =
            closures.filter_map(|&id| Some((id, program.functions[id].variable?))).collect();
        let mut patches = Vec::new();
        for (made, &(id, variable)) in closures.iter().enumerate() {
            let slot = self.new_slot();
            self.scratch(|frame| {
                let mut places = Vec::new();
                for (index, &captured) in program.functions[id].free.iter().enumerate() {
                    if closures[made..].iter().any(|&(_, later)| later == captured) {
                        patches.push((slot, index, captured));
                        places.push(Place::NIL);
                    } else {
                        places.push(frame.contents(captured, None));
                    }
                }
                let function = Some(Place::name(frame.output.function_name(id)));
                frame.construct(
                    ["closure", "setcap"],
                    function,
                    &places,
                    Use::Into(slot),
                    Place::int,
                );
            });
            self.homes.insert(variable, Place::Slot(slot));
        }
        for (slot, index, captured) in patches {
            self.perform(
                "setcap",
                &[Place::Slot(slot), Place::int(index), self.homes[&captured].clone()],
            );
        }
    }
}
