//! Text to data.

use crate::datum::{Datum, Name, Origin, Position, Shape};
use crate::error::Error;

/// How deep data may nest.
const MAX_DEPTH: usize = 2000;
const LARGEST_INT: i64 = (1 << 60) - 1;
/// From here on, a float may not be the integer that its digits spell.
const EXACT_FLOATS: f64 = (1_u64 << 53) as f64;
const CHARACTER_NAMES: [(&str, char); 9] = [
    ("space", ' '),
    ("newline", '\n'),
    ("tab", '\t'),
    ("return", '\r'),
    ("null", '\0'),
    ("alarm", '\x07'),
    ("backspace", '\x08'),
    ("delete", '\x7f'),
    ("escape", '\x1b'),
];

pub(crate) fn read(text: &str, origin: Origin) -> Result<Vec<Datum>, Error> {
    read_from(text, Position::new(origin, 0), false)
}

/// Reads text that starts at a position.
pub(crate) fn read_from(
    text: &str,
    start: Position,
    folds_case: bool,
) -> Result<Vec<Datum>, Error> {
    let mut reader = Reader { text, start, offset: 0, folds_case };
    let mut data = Vec::new();
    while reader.skip_atmosphere(0)?.is_some() {
        data.push(reader.datum(0)?);
    }
    Ok(data)
}

struct Reader<'a> {
    text: &'a str,
    start: Position,
    offset: usize,
    folds_case: bool,
}

fn is_delimiter(character: char) -> bool {
    character.is_whitespace()
        || matches!(character, '(' | ')' | '[' | ']' | '"' | ';' | '|' | '\u{feff}')
}

impl<'a> Reader<'a> {
    fn here(&self) -> Position {
        Position { offset: self.start.offset + self.offset, ..self.start }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn accept(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.offset += if found { prefix.len() } else { 0 };
        found
    }

    fn advance(&mut self) -> Option<char> {
        let next = self.rest().chars().next()?;
        self.offset += next.len_utf8();
        Some(next)
    }

    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        let taken = self.rest().split(ends).next().unwrap_or_default();
        self.offset += taken.len();
        taken
    }

    /// Skips blanks and comments, and shows the next character.
    fn skip_atmosphere(&mut self, depth: usize) -> Result<Option<char>, Error> {
        loop {
            self.take_until(|next| !next.is_whitespace() && next != '\u{feff}');
            let start = self.here();
            if self.accept("#;") {
                self.datum(depth + 1)?;
            } else if self.accept("#|") {
                self.block_comment(start)?;
            } else if self.accept("#!fold-case") || self.accept("#!no-fold-case") {
                self.folds_case = self.here().offset - start.offset == "#!fold-case".len();
            } else if self.accept(";") || self.offset == 0 && self.accept("#!/") {
                self.take_until(|next| next == '\n');
            } else {
                return Ok(self.rest().chars().next());
            }
        }
    }

    fn block_comment(&mut self, start: Position) -> Result<(), Error> {
        let mut open: usize = 1;
        while open > 0 {
            if self.accept("|#") {
                open -= 1;
            } else if self.accept("#|") {
                open += 1;
            } else {
                self.advance()
                    .ok_or_else(|| start.error("this comment is never closed", "end it with |#"))?;
            }
        }
        Ok(())
    }

    fn datum(&mut self, depth: usize) -> Result<Datum, Error> {
        if depth > MAX_DEPTH {
            return Err(self
                .here()
                .error("this nests too deeply", format!("data may nest {MAX_DEPTH} deep")));
        }
        let next = self.skip_atmosphere(depth)?;
        let at = self.here();
        for (prefix, word) in
            [("'", "quote"), ("`", "quasiquote"), (",@", "unquote-splicing"), (",", "unquote")]
        {
            if self.accept(prefix) {
                let keyword = at.datum(Shape::Symbol(Name::new(word, at.origin)));
                return Ok(at.list([keyword, self.datum(depth + 1)?]));
            }
        }
        let shape = match next {
            None | Some(')' | ']') => {
                return Err(at.error("expected a datum", "check the parentheses"));
            }
            Some('[') => return Err(at.unsupported("a square bracket")),
            _ if self.accept("(") => self.list(at, depth)?,
            _ if self.accept("#(") => {
                Shape::Vector(at.datum(self.list(at, depth)?).expect_items()?.into())
            }
            _ if self.accept("#u8(") || self.accept("#U8(") => Shape::Bytes(
                at.datum(self.list(at, depth)?)
                    .expect_items()?
                    .iter()
                    .map(byte)
                    .collect::<Result<_, Error>>()?,
            ),
            _ if self.accept("\"") => Shape::Text(self.quoted(at, '"')?.into()),
            _ if self.accept("|") => {
                Shape::Symbol(Name::new(self.quoted(at, '|')?, self.start.origin))
            }
            _ if self.accept("#\\") => Shape::Char(self.character(at)?),
            _ => self.atom(at)?,
        };
        Ok(at.datum(shape))
    }

    fn list(&mut self, start: Position, depth: usize) -> Result<Shape, Error> {
        let mut items = Vec::new();
        let mut tail = None;
        loop {
            self.skip_atmosphere(depth)?
                .ok_or_else(|| start.error("this parenthesis is never closed", "add a `)`"))?;
            let after_dot = self.rest().strip_prefix('.');
            let is_dot = after_dot.is_some_and(|rest| rest.chars().next().is_none_or(is_delimiter));
            if self.accept(")") {
                break;
            } else if tail.is_some() || is_dot && items.is_empty() {
                return Err(self
                    .here()
                    .error("a dot must come before the last item", "write (a b . c)"));
            } else if is_dot && self.accept(".") {
                tail = Some(self.datum(depth + 1)?);
            } else {
                items.push(self.datum(depth + 1)?);
            }
        }
        Ok(start.dotted(items, tail).shape)
    }

    fn quoted(&mut self, start: Position, quote: char) -> Result<String, Error> {
        let mut text = String::new();
        loop {
            let at = self.here();
            match self.advance().ok_or_else(|| {
                start.error("this quote is never closed", format!("end it with {quote}"))
            })? {
                '\\' => text.extend(self.escape().ok_or_else(|| {
                    at.error(
                        "unknown escape",
                        r#"the escapes are \n \t \r \a \b \\ \" \| and \x41;"#,
                    )
                })?),
                character if character == quote => return Ok(text),
                character => text.push(character),
            }
        }
    }

    /// The character that an escape stands for. An escaped line break stands for none.
    fn escape(&mut self) -> Option<Option<char>> {
        let skip_blanks =
            |reader: &mut Self| !reader.take_until(|next| next != ' ' && next != '\t').is_empty();
        let had_blanks = skip_blanks(self);
        Some(Some(match self.advance()? {
            '\n' => {
                skip_blanks(self);
                return Some(None);
            }
            _ if had_blanks => return None,
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            'a' => '\x07',
            'b' => '\x08',
            'x' => code_point(self.take_until(|next| !next.is_ascii_hexdigit()))
                .filter(|_| self.accept(";"))?,
            literal @ ('\\' | '"' | '|') => literal,
            _ => return None,
        }))
    }

    fn character(&mut self, at: Position) -> Result<char, Error> {
        let unknown = || at.error("unknown character", r"write one like #\a, #\space or #\x41");
        let first = self.advance().ok_or_else(unknown)?;
        let more = if is_delimiter(first) { "" } else { self.take_until(is_delimiter) };
        let name = format!("{first}{more}").to_lowercase();
        let named = CHARACTER_NAMES
            .into_iter()
            .find_map(|(known, character)| (known == name).then_some(character));
        more.is_empty()
            .then_some(first)
            .or(named)
            .or_else(|| code_point(name.strip_prefix('x')?))
            .ok_or_else(unknown)
    }

    fn atom(&mut self, at: Position) -> Result<Shape, Error> {
        let written = self.take_until(is_delimiter);
        let lower = written.to_lowercase();
        match (lower.as_str(), number(&lower).map_err(|feature| at.unsupported(feature))?) {
            ("#t" | "#true", _) => Ok(Shape::Bool(true)),
            ("#f" | "#false", _) => Ok(Shape::Bool(false)),
            (_, Some(number)) => Ok(number),
            _ if written.starts_with('#') || written == "." => {
                Err(at.unsupported(&format!("the syntax `{written}`")))
            }
            _ => Ok(Shape::Symbol(Name::new(
                if self.folds_case { &lower } else { written },
                self.start.origin,
            ))),
        }
    }
}

fn code_point(digits: &str) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}

fn byte(datum: &Datum) -> Result<u8, Error> {
    match datum.shape {
        Shape::Int(number @ 0..=255) => Ok(number as u8),
        _ => Err(datum.at.error("this is not a byte", "a byte is from 0 to 255")),
    }
}

/// A number, nothing if the text is none, or the name of a kind of number that is not supported.
fn number(mut text: &str) -> Result<Option<Shape>, &'static str> {
    let mut radix = 10;
    let mut exact = None;
    while let Some((prefix, rest)) = text.split_at_checked(2).filter(|_| text.starts_with('#')) {
        match prefix {
            "#x" => radix = 16,
            "#o" => radix = 8,
            "#b" => radix = 2,
            "#d" => radix = 10,
            "#e" | "#i" => exact = Some(prefix == "#e"),
            _ => return Ok(None),
        }
        text = rest;
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let is_digits =
        |digits: &str| !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    let starts_like_one =
        unsigned.trim_start_matches('.').starts_with(|first: char| first.is_ascii_digit());
    let float = match text {
        _ if is_digits(unsigned) => {
            let int = i64::from_str_radix(text, radix)
                .ok()
                .filter(|int| (-LARGEST_INT - 1..=LARGEST_INT).contains(int));
            let int = int.ok_or("an integer of more than 61 bits (a bignum)")?;
            return Ok(Some(if exact == Some(false) {
                Shape::Float(int as f64)
            } else {
                Shape::Int(int)
            }));
        }
        _ if unsigned
            .split_once('/')
            .is_some_and(|(top, bottom)| is_digits(top) && is_digits(bottom)) =>
        {
            return Err("a rational number");
        }
        "+inf.0" => f64::INFINITY,
        "-inf.0" => f64::NEG_INFINITY,
        "+nan.0" | "-nan.0" => f64::NAN,
        "+i" | "-i" => return Err("a complex number"),
        _ if !starts_like_one || radix != 10 => return Ok(None),
        _ if text.contains('@') || text.ends_with('i') && text.contains(['+', '-']) => {
            return Err("a complex number");
        }
        _ => match text.parse() {
            Ok(float) => float,
            Err(_) => return Ok(None),
        },
    };
    match exact {
        Some(true) if float.fract() == 0.0 && float.abs() < EXACT_FLOATS => {
            Ok(Some(Shape::Int(float as i64)))
        }
        Some(true) if float.fract() == 0.0 => {
            Err("an exact number of 53 bits or more in decimal notation")
        }
        Some(true) => Err("a rational number"),
        _ => Ok(Some(Shape::Float(float))),
    }
}
