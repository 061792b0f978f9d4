//! The natives that take text as UTF-8.

use super::scope::{Local, Outcome, Scope};
use crate::fault::{FaultKind, Stop};

pub(super) fn char_count<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let bytes = scope.scanned(0)?;
    if bytes.is_ascii() {
        return Ok(Local::int(bytes.len()));
    }
    Ok(str::from_utf8(bytes).map_or(Local::NIL, |text| Local::int(text.chars().count())))
}

pub(super) fn char_kind<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let character = scope.character(0)?;
    let tests = [
        char::is_alphabetic,
        char::is_numeric,
        char::is_whitespace,
        char::is_uppercase,
        char::is_lowercase,
    ];
    Ok(Local::int((0..tests.len()).map(|bit| usize::from(tests[bit](character)) << bit).sum()))
}

pub(super) fn recase<'s>(scope: &mut Scope<'s>, change: fn(&str) -> String) -> Outcome<'s> {
    let changed = change(utf8(scope)?);
    scope.new_string(changed.as_bytes())
}

/// The offsets are text, and not an array, so that slice policies copy and trim them as they do what they index.
pub(super) fn char_offsets<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let text = utf8(scope)?;
    let offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    let bytes: Vec<u8> = offsets.flat_map(|offset| (offset as u32).to_le_bytes()).collect();
    scope.new_string(&bytes)
}

pub(super) fn char_offset<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let (offsets, _) = scope.bytes(scope.argument(0))?.as_chunks();
    let index = scope.int(1)?;
    let offset = |index: usize| offsets.get(index).copied().map(u32::from_le_bytes);
    let found = offset(index as usize).zip(offset(0)).map(|(own, first)| own.wrapping_sub(first));
    found.map(|found| Local::int(found as usize)).ok_or_else(|| {
        let length = offsets.len().saturating_sub(1);
        FaultKind::Bounds.stop(format!("the index {index} is not within a length of {length}"))
    })
}

fn utf8<'a>(scope: &'a Scope<'_>) -> Result<&'a str, Stop> {
    str::from_utf8(scope.scanned(0)?).map_err(|_| FaultKind::Type.stop("the text is not UTF-8"))
}
