//! What comes before the first instruction: the constants, and the entry code's frame.

use gclab_gc::{Header, Kind, Scope, Site, Value, Word};

use crate::code::EXIT;
use crate::fault::{Ending, Stop};
use crate::machine::stack::{BOTTOM, Saved};
use crate::machine::{AnyHeap, Machine};
use crate::unit::Constant;

/// Makes a machine ready to run. Each of `constants` has had its parameter replaced by a value.
pub(crate) fn start(
    machine: &mut Machine,
    heap: &mut AnyHeap,
    constants: &[Constant],
) -> Result<(), Ending> {
    for constant in constants {
        heap.attempt(machine, Scope::Retry, |machine, heap| {
            machine.constants.push(allocate_constant(heap, constant)?);
            Ok::<_, Stop>(())
        })?;
    }
    heap.attempt(machine, Scope::Retry, |machine, _| {
        let entry = &machine.code.callees[0];
        let saved = Saved { return_word: EXIT as u64, link: 0, environment: Word::NIL };
        machine.stack.enter(BOTTOM, entry, &[], saved)?;
        machine.pc = entry.entry;
        Ok::<_, Stop>(())
    })
}

fn allocate_constant(heap: &mut AnyHeap, constant: &Constant) -> Result<Value, Stop> {
    Ok(match constant {
        Constant::Immediate(word) => Value::narrow(*word),
        Constant::Float(bits) => Value::float(f64::from_bits(*bits)),
        Constant::Text(bytes) => Value::object(heap.allocate_string(bytes, Site(0))?),
        Constant::Function(index) => Value::object(
            heap.allocate_fields(Header::new(Kind::Closure, 1), &[Word::int((*index).into())])?,
        ),
        Constant::Param(_) => unreachable!("parameters are bound before the start"),
    })
}
