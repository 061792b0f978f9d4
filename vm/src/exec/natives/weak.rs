//! Weak boxes, ephemerons, guardians and identity hashes.

use gclab_gc::{Ref, Value, WeakSort};

use super::scope::{Outcome, Scope};
use crate::fault::{Stop, wrong_type};
use crate::machine::AnyHeap;
use crate::values;

fn sort_of(heap: &AnyHeap, value: Value) -> Option<WeakSort> {
    WeakSort::of(heap.header(value.word.as_object()?))
}

fn expect(heap: &AnyHeap, value: Value, sorts: &[WeakSort], name: &str) -> Result<Ref, Stop> {
    let is_right = sort_of(heap, value).is_some_and(|sort| sorts.contains(&sort));
    value.word.as_object().filter(|_| is_right).ok_or_else(|| wrong_type(heap, name, value))
}

fn or_default(found: Option<Value>, arguments: &[Value]) -> Result<Value, Stop> {
    Ok(found.or(arguments.get(1).copied()).unwrap_or(Value::NIL))
}

pub(super) fn weak_box<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    scope
        .on_heap(|machine, heap, given| Ok(Value::object(heap.weak_box(given[0], machine.site())?)))
}

pub(super) fn ephemeron<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    scope.on_heap(|machine, heap, given| {
        Ok(Value::object(heap.ephemeron(given[0], given[1], machine.site())?))
    })
}

fn expect_weak(heap: &AnyHeap, value: Value) -> Result<Ref, Stop> {
    expect(heap, value, &[WeakSort::Box, WeakSort::Ephemeron], "a weak box or an ephemeron")
}

pub(super) fn key<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    scope.on_heap(|machine, heap, given| {
        let key = heap.weak_key(expect_weak(heap, given[0])?);
        machine.note_death(heap, key.is_none());
        or_default(key, given)
    })
}

pub(super) fn datum<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    scope.on_heap(|machine, heap, given| {
        let ephemeron = expect(heap, given[0], &[WeakSort::Ephemeron], "an ephemeron")?;
        let datum = heap.weak_datum(ephemeron);
        machine.note_death(heap, datum.is_none());
        or_default(datum, given)
    })
}

pub(super) fn cleared<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    scope.on_heap(|machine, heap, given| {
        let is_cleared = heap.is_cleared(expect_weak(heap, given[0])?);
        machine.note_death(heap, is_cleared);
        Ok(Value::narrow(values::boolean(is_cleared)))
    })
}

pub(super) fn guardian<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    scope.on_heap(|machine, heap, _| Ok(Value::object(heap.guardian(machine.site())?)))
}

pub(super) fn guard<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    scope.on_heap(|machine, heap, given| {
        let guardian = expect(heap, given[0], &[WeakSort::Guardian], "a guardian")?;
        match given.get(2) {
            Some(&representative) => {
                heap.guard_as(guardian, given[1], representative, machine.site())?
            }
            None => heap.guard(guardian, given[1], machine.site())?,
        }
        Ok(Value::NIL)
    })
}

pub(super) fn guarded<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    scope.on_heap(|machine, heap, given| {
        let guardian = expect(heap, given[0], &[WeakSort::Guardian], "a guardian")?;
        let saved = heap.take_guarded(guardian, machine.site());
        machine.note_death(heap, saved.is_some());
        or_default(saved, given)
    })
}

pub(super) fn sort<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    scope.on_heap(|_, heap, given| {
        Ok(sort_of(heap, given[0]).map_or(Value::NIL, |sort| Value::int(sort as i64)))
    })
}

pub(super) fn identity_hash<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    scope.on_heap(|machine, heap, given| Ok(Value::narrow(machine.identity_hash(heap, given[0]))))
}
