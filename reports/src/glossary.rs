//! The terms that explain themselves wherever a page uses them.

/// A term, and what it means to a reader who has never seen gclab.
pub(crate) struct Term {
    /// As it stands within a sentence.
    pub(crate) name: &'static str,
    pub(crate) meaning: &'static str,
}

const fn term(name: &'static str, meaning: &'static str) -> Term {
    Term { name, meaning }
}

const OVERHEAD: &str = "The lower-bound overhead is a cell's time, over the least time outside pauses in any cell of its \
    workload. 1.25 means that memory management adds at least 25%.";

pub(crate) const TERMS: &[Term] = &[
    term(
        "mark/cons",
        "Bytes that the collector traced (marked or copied) for each byte that the program allocated. It is \
         counted, not timed, so it is the same on any machine. Less is better.",
    ),
    term("LBO", OVERHEAD),
    term("lower-bound overhead", OVERHEAD),
    term(
        "bounded mutator utilisation",
        "For each length of window, the least share of time that the program had in any window that long or \
         longer. It shows pauses that come in clusters, as their lengths do not. More is better.",
    ),
    term(
        "metered request latency",
        "A request's time from when it was due, had requests come at an even pace. So a pause also counts \
         against the requests that would have queued behind it.",
    ),
    term(
        "95% interval",
        "The range in which the true figure probably lies, judging by how the runs differ. It covers noise and \
         the luck of where collections fall, but not the choice of workloads.",
    ),
    term(
        "live size",
        "The most that the program can reach at any one time. Heaps are sized as multiples of it, or of 1 MiB \
         if that is more, so that every collector gets the same bytes.",
    ),
    term(
        "longest pause",
        "The longest time for which the collector stopped the program in a run, as a mean over the runs.",
    ),
    term("p99 pause", "The length that 99% of the collector's pauses do not exceed."),
    term(
        "own time",
        "The time that is left when the collector's work is taken away. It includes allocation, barriers and \
         the program's cache misses, all of which the collector affects.",
    ),
    term(
        "GC time",
        "The time in the collector: its pauses, and work between them such as lazy sweeping.",
    ),
    term("GC share", "The share of the run's time that was spent in the collector."),
    term("GC ns/KiB", "Nanoseconds in the collector for each KiB that the program allocated."),
    term("processor time", "The time for which threads ran, without any waiting for a processor."),
    term(
        "counts/object",
        "Increments and decrements of reference counts, for each object allocated. Mark/cons leaves them out, \
         so a collector that counts is not ranked by it.",
    ),
    term("increments", "Pauses that each do one step of a collection that is spread over many."),
    term(
        "noise floor",
        "How far the collectors' times differ on a control program that allocates nothing. A smaller gap in \
         time is never claimed.",
    ),
    term(
        "geometric mean",
        "The mean of ratios, in which each workload counts alike however long it runs: 2× and 0.5× make 1×.",
    ),
    term(
        "memory needed",
        "The most memory that the heap took at once, with the collector's work lists and remembered sets.",
    ),
    term("minimum heap", "The least memory in which the program finishes, found to within 1%."),
    term(
        "smallest heap",
        "The smallest of the heaps that were tried in which it finished every workload. Less \
         may do, hence the ≤. `compare --minheap` finds how little.",
    ),
    term(
        "pinned",
        "Kept alive only because a slice refers to a part of it, though the program can no longer see it.",
    ),
    term(
        "retention ratio",
        "The size of the strings and arrays that only slices keep alive, over the part that the slices show. \
         Under trim it is what is left just after trimming.",
    ),
    term("floating", "Dead, but still in the heap after a collection."),
    term(
        "textbook",
        "An ideal collector that traces exactly the live objects whenever its heap is full: half of the heap \
         for a semispace, and all of it for one that marks in place.",
    ),
    term("scratch", "Work lists and remembered sets, which lie outside the heap's budget."),
    term(
        "overshoot",
        "What a native procedure allocated past the budget, while it could not collect.",
    ),
    term("holes", "Pages that were resident, but held no object."),
    term("cell", "One workload under one collector in one heap size."),
];

/// For a text that has no buttons: the meanings of those of its headings that cannot be guessed.
pub(crate) fn footnotes(text: &str) -> Vec<String> {
    let is_wanted =
        |term: &&Term| (term.name.contains('/') || term.name == "LBO") && text.contains(term.name);
    TERMS.iter().filter(is_wanted).map(|term| format!("{}: {}", term.name, term.meaning)).collect()
}

/// A text in pieces, each with the index of the term that it is, if it is one. Only a term's first
/// use counts, and only as a whole word.
pub(crate) fn pieces(text: &str) -> Vec<(&str, Option<usize>)> {
    let lower = text.to_ascii_lowercase();
    let is_in_word = |character: char| character.is_alphanumeric() || "-_=".contains(character);
    let first_use = |(index, term): (usize, &Term)| {
        let name = term.name.to_ascii_lowercase();
        let mut uses = lower.match_indices(&name).map(|(start, _)| (start, start + name.len()));
        let (start, end) = uses.find(|&(start, end)| {
            !text[..start].ends_with(is_in_word) && !text[end..].starts_with(is_in_word)
        })?;
        Some((start, end, index))
    };
    let mut uses: Vec<_> = TERMS.iter().enumerate().filter_map(first_use).collect();
    uses.sort_unstable();
    let mut pieces = Vec::new();
    let mut done = 0;
    for (start, end, index) in uses {
        if start >= done {
            pieces.extend([(&text[done..start], None), (&text[start..end], Some(index))]);
            done = end;
        }
    }
    pieces.push((&text[done..], None));
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_is_found_once_and_only_as_a_whole_word() {
        let text = "É elbow-LBO: Mark/cons and LBO, then LBO in cells.";
        let pieces = pieces(text);
        let terms: Vec<_> = pieces.iter().filter(|(_, term)| term.is_some()).collect();
        assert_eq!(terms, [&("Mark/cons", Some(0)), &("LBO", Some(1))]);
        assert_eq!(pieces.iter().map(|&(piece, _)| piece).collect::<String>(), text);
    }
}
