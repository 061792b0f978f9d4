//! Values in a file that a person has typed, which are read as the same words on a command line would be.

use std::str::FromStr;

use serde::de::{Error, IntoDeserializer};
use serde::{Deserialize, Deserializer};

use crate::experiment::Scalar;

/// One of some names, in any case.
pub(crate) fn name<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<T, D::Error> {
    T::deserialize(String::deserialize(from)?.trim().to_lowercase().into_deserializer())
}

fn parsed<T: FromStr, E: Error>(value: &Scalar, wanted: &str) -> Result<T, E> {
    let found = value.to_string().trim().to_lowercase().parse();
    found.map_err(|_| E::custom(format!("expected {wanted}, not `{value}`")))
}

/// A whole number, with or without quotes.
pub(crate) fn count<'de, D: Deserializer<'de>, T: FromStr>(from: D) -> Result<T, D::Error> {
    parsed(&Scalar::deserialize(from)?, "a whole number within its limits")
}

/// Any number, likewise.
pub(crate) fn number<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    parsed(&Scalar::deserialize(from)?, "a number")
}

/// A list of them.
pub(crate) fn numbers<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<f64>, D::Error> {
    Vec::deserialize(from)?.iter().map(|value| parsed(value, "a number")).collect()
}

/// A boolean, likewise.
pub(crate) fn switch<'de, D: Deserializer<'de>>(from: D) -> Result<bool, D::Error> {
    parsed(&Scalar::deserialize(from)?, "`true` or `false`")
}

/// What is wrong with text that a word processor or a web page has been at, which a reader cannot see.
pub(crate) fn lookalike(line: &str) -> Option<&'static str> {
    line.chars().find_map(|character| match character {
        '\u{a0}' | '\u{202f}' => Some("this line has a no-break space; type a plain one"),
        '“' | '”' | '‘' | '’' => Some("this line has curly quotes; type straight ones"),
        _ => None,
    })
}
