//! The functions that the machine provides: their names, and how they are called.
//!
//! Their bodies are part of the general executor.

use std::ops::RangeInclusive;

/// A function that the machine provides.
pub struct Native {
    /// Its name in source.
    pub name: &'static str,
    /// Its arguments, as the reference shows them.
    pub arguments: &'static str,
    /// What it does.
    pub help: &'static str,
    pub(crate) arity: RangeInclusive<usize>,
    pub(crate) id: NativeId,
}

const ANY: RangeInclusive<usize> = 0..=usize::MAX;

macro_rules! natives {
    ($($id:ident $name:literal $arguments:literal $arity:expr, $help:literal;)*) => {
        #[derive(Clone, Copy)]
        pub(crate) enum NativeId { $($id),* }

        /// Every native. A program's own function of the same name hides one.
        pub const NATIVES: &[Native] =
            &[$(Native { name: $name, arguments: $arguments, help: $help, arity: $arity, id: NativeId::$id }),*];
    };
}

natives! {
    Print "print" "a..." ANY, "Writes its arguments with spaces between, then a line break";
    Write "write" "a..." ANY, "Writes its arguments with nothing between or after";
    WriteError "write-error" "a" 1..=1, "Writes to standard error, which only `gclab run` shows";
    Input "input" "" 0..=0, "A new string of the `--input` file's bytes, or nil without one";
    Random "random" "[n]" 0..=1,
        "An integer from 0 up to `n`, or with no `n` a float from 0 up to 1; `--seed` fixes the sequence";
    RequestStart "request-start" "" 0..=0, "Marks the start of a request, whose latency is then recorded";
    RequestEnd "request-end" "" 0..=0, "Marks its end";
    Text "text" "a..." ANY, "A new string of what `write` would write";
    Number "number" "s" 1..=1, "The integer or float that decimal text spells, or nil";
    Decode "decode" "buffer[, count]" 1..=2, "A new string of a buffer's bytes, or of the first `count`";
    Split "split" "s[, separator]" 1..=2,
        "An array of the slices between separators, or with no separator of the words between bytes up to 32";
    Join "join" "array[, separator]" 1..=2, "A new string of an array's texts";
    Find "find" "s, needle[, start]" 2..=3, "The first offset of `needle` from `start`, or nil";
    Load "load" "s" 1..=1, "Assembles text, and returns its entry code as a function";
    ReadFile "read-file" "path" 1..=1, "A new string of a regular file's bytes, or nil if it cannot be read";
    ReadPiece "read-piece" "path, start, count" 3..=3,
        "A new string of up to `count` bytes of a regular file, or with a nil `path` of `--input`, and of the rest of any UTF-8 character that they end in; nil if it cannot be read";
    FileExists "file-exists" "path" 1..=1, "Whether there is a file or a folder at `path`";
    LineEnd "line-end" "s, start" 2..=2, "The first offset from `start` of a line feed or a carriage return, or else the length";
    Instructions "instructions" "" 0..=0,
        "How many instructions have run: a clock that is the same under every collector";
    CharCount "char-count" "s" 1..=1, "The number of characters, or nil if the text is not UTF-8";
    CharOffsets "char-offsets" "s" 1..=1,
        "A new string of four bytes for each character of UTF-8 text and for its end, which give their offsets";
    CharOffset "char-offset" "offsets, index" 2..=2,
        "The offset of a character, from those offsets or from a slice of them. It counts from the first that they have";
    CharKind "char-kind" "c" 1..=1,
        "The sum of 1 if alphabetic, 2 if numeric, 4 if white space, 8 if upper case and 16 if lower";
    Upcase "upcase" "s" 1..=1, "A new string in upper case";
    Downcase "downcase" "s" 1..=1, "A new string in lower case";
    WeakBox "weak-box" "a" 1..=1, "A new [weak box](weak.md), whose target is `a`";
    Ephemeron "ephemeron" "key, datum" 2..=2, "A new ephemeron";
    WeakKey "weak-key" "w[, default]" 1..=2, "A weak box's target or an ephemeron's key; once it is cleared, `default` or nil";
    WeakDatum "weak-datum" "e[, default]" 1..=2, "An ephemeron's datum; once it is broken, `default` or nil";
    WeakCleared "weak-cleared" "w" 1..=1,
        "Whether a weak box is cleared or an ephemeron broken; unlike a read, it keeps nothing alive";
    Guardian "guardian" "" 0..=0, "A new guardian";
    Guard "guard" "guardian, a[, representative]" 2..=3, "Has the guardian save `a` when it dies, and return it or its `representative`";
    Guarded "guarded" "guardian[, default]" 1..=2, "Takes the first registered of the objects that it has saved; with none, `default` or nil";
    WeakSort "weak-sort" "a" 1..=1, "1 for a guardian, 2 for a weak box, 3 for an ephemeron, and otherwise nil";
    IdentityHash "identity-hash" "a" 1..=1, "A non-negative integer that agrees with `eq`, for any value";
    Pow "pow" "x, y" 2..=2, "`x` to the power `y`";
    Atan2 "atan2" "y, x" 2..=2, "The angle of the point (`x`, `y`)";
    Sqrt "sqrt" "x" 1..=1, "Square root";
    Exp "exp" "x" 1..=1, "*e* to the power `x`";
    Log "log" "x" 1..=1, "Natural logarithm";
    Sin "sin" "x" 1..=1, "Sine";
    Cos "cos" "x" 1..=1, "Cosine";
    Tan "tan" "x" 1..=1, "Tangent";
    Asin "asin" "x" 1..=1, "Arc sine";
    Acos "acos" "x" 1..=1, "Arc cosine";
    Atan "atan" "x" 1..=1, "Arc tangent";
    Floor "floor" "x" 1..=1, "Rounds down, to a float";
    Ceil "ceil" "x" 1..=1, "Rounds up, to a float";
    Trunc "trunc" "x" 1..=1, "Rounds towards zero, to a float";
    Rint "rint" "x" 1..=1, "Rounds to the nearest whole float, a tie to even";
}

/// The position of a native in [`NATIVES`].
pub(crate) fn find(name: &str) -> Option<usize> {
    NATIVES.iter().position(|native| native.name.eq_ignore_ascii_case(name))
}
