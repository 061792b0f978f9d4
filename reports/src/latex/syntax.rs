//! A table as LaTeX that needs no package, in which any text stays text.

use crate::format::one_line;
use crate::table::Table;

/// TeX reads no longer line than its buffer, so a cell or a note is cut after this many characters.
const LONGEST_TEXT: usize = 300;

/// `\begin{document}` makes `\@nodocument` mean `\relax`. So these do nothing in a paper that inputs the file,
/// and make a document of a file that is compiled by itself.
const OPEN_IF_ALONE: &str = r"\expandafter\ifx\csname @nodocument\endcsname\relax\else\documentclass{article}\def\gclabalone{}\oddsidemargin-15mm\begin{document}\footnotesize\noindent\fi";
const CLOSE_IF_ALONE: &str = r"\ifdefined\gclabalone\end{document}\fi";

/// The letters outside ASCII that LaTeX's default fonts can set.
const LETTERS: &str = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ\
    ĂăĆćČčĎďĒēĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŢţŤťŮůŰűŹźŻżŽž";

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    let mut characters = text.chars().take(LONGEST_TEXT).peekable();
    while let Some(character) = characters.next() {
        escaped += &match character {
            '#' | '%' | '&' | '_' | '{' | '}' => format!(r"\{character}"),
            '$' => r"$\$$".to_owned(),
            // The default text font has other glyphs in these places, or joins them to their neighbours.
            '\\' | '^' | '~' | '"' => format!(r"\texttt{{\char{}}}", u32::from(character)),
            '<' | '>' | '|' => format!("${character}$"),
            '-' | '\'' | '`' | '!' | '?'
                if characters.peek().is_some_and(|next| "-'`".contains(*next)) =>
            {
                format!(r"{character}\kern0pt ")
            }
            // After the end of a row, these would be taken for its arguments.
            '[' | '*' if escaped.trim().is_empty() => format!("{{{character}}}"),
            '×' => r"$\times$".to_owned(),
            'µ' => r"$\mu$".to_owned(),
            '†' => r"\rlap{$^\dagger$}".to_owned(),
            '–' => "--".to_owned(),
            ' '..='~' => character.to_string(),
            _ if LETTERS.contains(character) => character.to_string(),
            _ => format!("{{[U+{:04X}]}}", u32::from(character)),
        };
    }
    if text.chars().count() > LONGEST_TEXT {
        escaped += r"\ldots{}";
    }
    escaped
}

fn row(cells: &[String]) -> String {
    cells.iter().map(|cell| escaped(cell)).collect::<Vec<_>>().join(" & ") + r" \\"
}

/// A `tabular`, under comments that say what its caption should.
pub(super) fn file(table: &Table, notes: &[String]) -> String {
    let comment = |note: &String| {
        format!("% {}", String::from_iter(one_line(note).chars().take(LONGEST_TEXT)))
    };
    let columns = "l".repeat(table.labels) + &"r".repeat(table.headings.len() - table.labels);
    let mut lines: Vec<_> = notes.iter().map(comment).collect();
    lines.push(format!("{OPEN_IF_ALONE}%"));
    lines.extend([format!(r"\begin{{tabular}}{{{columns}}}"), r"\hline".to_owned()]);
    lines.extend([row(&table.headings), r"\hline".to_owned()]);
    lines.extend(table.rows.iter().map(|cells| row(cells)));
    lines.extend([
        r"\hline".to_owned(),
        r"\end{tabular}%".to_owned(),
        format!("{CLOSE_IF_ALONE}%"),
    ]);
    lines.join("\n") + "\n"
}
