//! The natives that reach outside the program.

use super::scope::{Local, Outcome, Scope};
use crate::fault::{FaultKind, Stop};

pub(super) fn print<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    for index in 0..scope.argument_count() {
        scope.write(if index == 0 { b"" } else { b" " }, Some(scope.argument(index)))?;
    }
    scope.write(b"\n", None)?;
    Ok(Local::NIL)
}

pub(super) fn write<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    for index in 0..scope.argument_count() {
        scope.write(b"", Some(scope.argument(index)))?;
    }
    Ok(Local::NIL)
}

pub(super) fn write_error<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let text = scope.printed(scope.argument(0)).into_owned();
    scope.count_bulk(text.len());
    scope.host().errors.write_all(&text).map_err(Stop::Output)?;
    Ok(Local::NIL)
}

pub(super) fn input<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let input = scope.host().input.clone();
    input.map_or(Ok(Local::NIL), |bytes| scope.new_string(&bytes))
}

pub(super) fn random<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    if scope.argument_count() == 0 {
        return Ok(Local::float(scope.host().random.fraction()));
    }
    match scope.int(0)? {
        bound @ 1.. => Ok(Local::int(scope.host().random.below(bound as u64) as usize)),
        bound => {
            Err(FaultKind::Bounds.stop(format!("`random` needs a positive bound, not {bound}")))
        }
    }
}

pub(super) fn request_start<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let now = scope.now_ns();
    scope.host().start_request(now).map_err(|fault| Stop::Fault(Box::new(fault)))?;
    Ok(Local::NIL)
}

pub(super) fn request_end<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let now = scope.now_ns();
    scope.host().end_request(now).map_err(|fault| Stop::Fault(Box::new(fault)))?;
    Ok(Local::NIL)
}
