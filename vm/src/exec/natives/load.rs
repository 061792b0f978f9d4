//! The assembler as a native. Code stays off the heap, and a loaded unit's constants go on it.

use std::sync::Arc;

use gclab_gc::Span;

use super::scope::{Local, Outcome, Scope};
use crate::asm::assemble_as;
use crate::asm::resolve::Role;
use crate::code::LinkedUnit;
use crate::fault::{FaultKind, Stop};
use crate::limits;
use crate::source::{Source, SourceError};
use crate::unit::{Constant, Unit};

pub(super) fn load<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let text = scope.argument(0);
    let source = read(scope.bytes(text)?)?;
    scope.count_bulk(source.len());
    if let Some(&number) = scope.host().loaded.get(&source) {
        let LinkedUnit { unit, first_function, .. } = &scope.code().units[number];
        return instantiate(scope, &unit.clone(), *first_function, text);
    }
    let loaded_size = scope.host().loaded_size + source.len();
    if loaded_size as u64 > limits::LOADED_TEXT.0 {
        let most = limits::LOADED_TEXT;
        return Err(
            FaultKind::SizeLimit.stop(format!("a run may load at most {most} of distinct text"))
        );
    }
    let unit = assemble_as(Source::new("<loaded>", &source), Role::Loaded)
        .map_err(|error| FaultKind::Load.stop(error.to_string()))?;
    let entry = instantiate(scope, &unit, scope.code().callees.len(), text)?;

    let source = unit.sources[0].text.clone();
    let number = scope.link(Arc::new(unit))?;
    scope.host().loaded.insert(source, number);
    scope.host().loaded_size = loaded_size;
    Ok(entry)
}

fn read(bytes: &[u8]) -> Result<Arc<str>, Stop> {
    if bytes.len() as u64 > limits::SOURCE_SIZE.0 {
        return Err(FaultKind::SizeLimit.stop(SourceError::too_large("<loaded>").to_string()));
    }
    str::from_utf8(bytes).map(Arc::from).map_err(|_| FaultKind::Load.stop("the text is not UTF-8"))
}

/// Makes a unit's constants, and a closure of its entry code that holds them.
fn instantiate<'s>(
    scope: &mut Scope<'s>,
    unit: &Unit,
    first_function: usize,
    text: Local<'s>,
) -> Outcome<'s> {
    let constants = unit.bound_constants(&unit.defaults());
    let array = scope.new_array(constants.len())?;
    for (index, constant) in constants.iter().enumerate() {
        let value = match (constant, unit.verbatim[index].map(Span::range)) {
            (Constant::Text(_), Some(range)) => scope.slice(text, range)?,
            (Constant::Text(bytes), None) => scope.new_string(bytes)?,
            (Constant::Immediate(word), _) => Local::immediate(*word),
            (Constant::Float(bits), _) => Local::float(f64::from_bits(*bits)),
            (Constant::Function(index), _) => {
                scope.new_closure(first_function + *index as usize, array)?
            }
            (Constant::Param(_), _) => unreachable!("the parameters were bound"),
        };
        scope.set(array, index, value)?;
    }
    scope.new_closure(first_function, array)
}
