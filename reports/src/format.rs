//! Numbers and lists as a reader expects them.

use thousands::Separable;

fn to_digits(number: f64, digits: usize) -> String {
    let after_first = digits - 1;
    // Rounding first keeps 9.996 from showing as 10.00.
    let rounded: f64 = format!("{number:.after_first$e}").parse().unwrap_or(number);
    let decimals =
        if rounded == 0.0 { 0.0 } else { after_first as f64 - rounded.abs().log10().floor() };
    format!("{number:.*}", decimals.clamp(0.0, 9.0) as usize)
}

/// A number to three significant digits, or whole if it has more before the point.
pub fn significant(number: f64) -> String {
    to_digits(number, 3)
}

/// The same to two digits, for a sentence.
pub(crate) fn rough(number: f64) -> String {
    to_digits(number, 2)
}

/// A fraction as a whole percentage, which never rounds some to none or to all.
pub(crate) fn rough_percent(fraction: f64) -> String {
    match (fraction * 100.0).round() {
        0.0 if fraction > 0.0 => "under 1%".to_owned(),
        100.0 if fraction < 1.0 => "over 99%".to_owned(),
        whole => format!("{whole}%"),
    }
}

/// The unit that suits a time, and its size in nanoseconds.
pub(crate) fn time_unit(nanoseconds: f64) -> (&'static str, f64) {
    let units = [("s", 1e9), ("ms", 1e6), ("µs", 1e3)];
    units.into_iter().find(|&(_, size)| nanoseconds >= size * 0.9995).unwrap_or(("ns", 1.0))
}

/// A time, such as `1.25 ms`.
pub fn duration(nanoseconds: f64) -> String {
    let (unit, size) = time_unit(nanoseconds);
    format!("{} {unit}", significant(nanoseconds / size))
}

/// A fraction as a percentage, such as `12.5%`.
pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", fraction * 100.0)
}

/// A ratio, such as `1.25×`.
pub fn times(ratio: f64) -> String {
    format!("{}×", significant(ratio))
}

/// A whole number with its thousands separated.
pub fn count(number: u64) -> String {
    number.separate_with_commas()
}

/// A count and its noun, such as `1 run` or `5 runs`.
pub fn plural(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number as u64), if number == 1 { "" } else { "s" })
}

/// A counter's value, as a size if its name says that it is one.
pub fn counter(name: &str, value: u64) -> String {
    if name.split('_').any(|word| word == "bytes") {
        gclab_record::Bytes(value).to_string()
    } else {
        count(value)
    }
}

/// Names joined as in `a, b and c`.
pub fn list<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    list_with(names, "and")
}

/// The same with another word before the last.
pub(crate) fn list_with<S: AsRef<str>>(names: impl IntoIterator<Item = S>, word: &str) -> String {
    let names: Vec<_> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => {
            format!("{} {word} {last}", others.join(", "))
        }
        _ => names.concat(),
    }
}

/// The first `most` characters of a text. An ellipsis marks a cut, or half of a number would read as another number.
pub(crate) fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A user's text on one line, with nothing in it that a terminal would obey or XML would refuse.
pub fn one_line(text: &str) -> String {
    text.replace(
        |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}'),
        " ",
    )
}

/// An interval, such as ` (1.21 to 1.30)`, or nothing.
pub(crate) fn interval(ends: Option<(f64, f64)>) -> String {
    ends.map(|(low, high)| format!(" ({} to {})", significant(low), significant(high)))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_have_three_digits_and_the_nearest_unit() {
        let shown = [0.0, 12.0, 999.4, 999.6, 9_996.0, 1_250_000.0, 61e9, 7_200e9].map(duration);
        assert_eq!(
            shown,
            ["0 ns", "12.0 ns", "999 ns", "1.00 µs", "10.0 µs", "1.25 ms", "61.0 s", "7200 s"]
        );
    }

    #[test]
    fn lists_read_as_english() {
        assert_eq!(
            [list(["a"]), list(["a", "b"]), list(["a", "b", "c"])],
            ["a", "a and b", "a, b and c"]
        );
    }
}
