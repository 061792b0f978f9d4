//! The natives that make, search and take apart text.

use std::ops::Range;

use gclab_gc::{Kind, Site, Word};
use memchr::memmem;

use super::scope::{Local, Outcome, Scope};
use crate::fault::{FaultKind, Stop, bad_range, checked_header};

pub(super) fn text<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let mut bytes = Vec::new();
    for index in 0..scope.argument_count() {
        let piece = &scope.printed(scope.argument(index));
        grow(&mut bytes, piece.len())?;
        bytes.extend_from_slice(piece);
    }
    scope.new_string(&bytes)
}

pub(super) fn join<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let elements = scope.elements(scope.argument(0))?;
    let separator = if scope.argument_count() > 1 { scope.bytes(scope.argument(1))? } else { b"" };
    let mut length = 0;
    for &element in &elements {
        length += scope.bytes(element)?.len() + separator.len();
    }
    let mut bytes = Vec::new();
    grow(&mut bytes, length.saturating_sub(separator.len()))?;
    for (index, element) in elements.into_iter().enumerate() {
        bytes.extend_from_slice(if index == 0 { b"" } else { separator });
        bytes.extend_from_slice(scope.bytes(element)?);
    }
    scope.new_string(&bytes)
}

/// Makes room for more of a string that is being put together outside the heap.
fn grow(bytes: &mut Vec<u8>, more: usize) -> Result<(), Stop> {
    checked_header(Kind::String, (bytes.len() + more) as i64, Site(0))?;
    bytes
        .try_reserve(more)
        .map_err(|_| FaultKind::SizeLimit.stop("the system refused the memory for this text"))
}

pub(super) fn decode<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let count = (scope.argument_count() > 1).then(|| scope.int(1)).transpose()?;
    scope.string_of_buffer(scope.argument(0), count)
}

pub(super) fn number<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let Ok(text) = str::from_utf8(scope.scanned(0)?) else { return Ok(Local::NIL) };
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        let word = text.parse().ok().and_then(Word::checked_int);
        return word.map(Local::immediate).ok_or_else(|| {
            FaultKind::Overflow
                .stop(format!("{} does not fit in 61 bits", crate::source::clip(text)))
        });
    }
    let is_decimal = digits.starts_with(|first: char| first == '.' || first.is_ascii_digit());
    Ok(text.parse().ok().filter(|_| is_decimal).map_or(Local::NIL, Local::float))
}

pub(super) fn find<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let text = scope.bytes(scope.argument(0))?;
    let needle = scope.bytes(scope.argument(1))?;
    let start = if scope.argument_count() > 2 { scope.int(2)? } else { 0 };
    let rest = text
        .get(start as usize..)
        .ok_or_else(|| bad_range(start, text.len() as i64, text.len()))?;
    let found = memmem::find(rest, needle);
    scope.count_bulk(found.map_or(rest.len(), |at| at + needle.len()));
    Ok(found.map_or(Local::NIL, |at| Local::int(start as usize + at)))
}

pub(super) fn line_end<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let text = scope.bytes(scope.argument(0))?;
    let start = scope.int(1)?;
    let rest = text
        .get(start as usize..)
        .ok_or_else(|| bad_range(start, text.len() as i64, text.len()))?;
    let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
    scope.count_bulk(length);
    Ok(Local::int(start as usize + length))
}

pub(super) fn split<'s>(scope: &mut Scope<'s>) -> Outcome<'s> {
    let text = scope.argument(0);
    let separator = match scope.argument_count() {
        1 => None,
        _ => Some(scope.scanned(1)?.to_vec()),
    };
    if separator.as_ref().is_some_and(Vec::is_empty) {
        return Err(FaultKind::Bounds.stop("`split` needs a separator that is not empty"));
    }
    let mut pieces = Pieces { separator: separator.as_deref().map(memmem::Finder::new), from: 0 };
    let bytes = scope.scanned(0)?;
    let count = std::iter::from_fn(|| pieces.next(bytes)).count();
    let array = scope.new_array(count)?;
    pieces.from = 0;
    for index in 0..count {
        let range = pieces.next(scope.bytes(text)?).expect("the pieces were counted");
        let piece = scope.slice(text, range)?;
        scope.set(array, index, piece)?;
    }
    Ok(array)
}

/// A position in text that is being split. It borrows no text, so the heap is free between pieces.
struct Pieces<'a> {
    separator: Option<memmem::Finder<'a>>,
    from: usize,
}

impl Pieces<'_> {
    fn next(&mut self, text: &[u8]) -> Option<Range<usize>> {
        let is_blank = |byte: &u8| *byte <= b' ';
        let mut start = self.from;
        let rest = text.get(start..)?;
        let (length, gap) = match &self.separator {
            Some(finder) => (finder.find(rest), finder.needle().len()),
            None => {
                start += rest.iter().position(|byte| !is_blank(byte))?;
                (text[start..].iter().position(is_blank), 1)
            }
        };
        let end = length.map_or(text.len(), |length| start + length);
        self.from = end + gap;
        Some(start..end)
    }
}
