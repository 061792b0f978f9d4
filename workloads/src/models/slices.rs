//! Models of the workloads that keep slices.

use super::{Checksum, Dice};
use crate::Job;

/// What a workload prints of the texts that it kept.
fn kept<T: AsRef<[u8]>>(texts: impl IntoIterator<Item = T>) -> String {
    let (mut bytes, mut sum): (usize, Checksum) = (0, Checksum::default());
    for text in texts {
        bytes += text.as_ref().len();
        sum.add_text(text.as_ref());
    }
    format!("kept {bytes} bytes, checksum {}\n", sum.0)
}

fn letter(index: usize) -> u8 {
    b'a' + (index % 26) as u8
}

pub(crate) fn keep_prefix(job: &Job) -> String {
    let length: usize = job.count("keep").min(job.count("size"));
    kept((0..job.count("count")).map(|index: usize| vec![letter(index); length]))
}

pub(super) fn letters(start: usize, end: usize) -> Vec<u8> {
    (start..end).map(letter).collect()
}

pub(crate) fn keep_field(job: &Job) -> String {
    kept((0..job.count("records")).map(|index: usize| format!("user{}", 7 * index)))
}

pub(crate) fn keep_rows(job: &Job) -> String {
    let width: usize = job.count("width");
    kept(
        (0..job.count("rows"))
            .step_by(job.count("every"))
            .map(|row: usize| letters(row * width, (row + 1) * width)),
    )
}

pub(crate) fn header_table(job: &Job) -> String {
    let (mut dice, mut table): (Dice, Vec<Option<u8>>) =
        (Dice::new(job), vec![None; job.count("slots")]);
    for left in (1..=job.count("requests")).rev() {
        let slot: usize = dice.below(table.len());
        table[slot] = Some(letter(left));
    }
    kept(table.into_iter().flatten().map(|letter: u8| [letter; 24]))
}

pub(crate) fn consume_rest(job: &Job) -> String {
    kept((0..job.count("tokens")).map(|token: usize| token.to_string())).replace("kept", "read")
}

pub(crate) fn windows(job: &Job) -> String {
    kept(letters(0, job.count("size")).windows(job.count("width")))
}

pub(crate) fn many_views(job: &Job) -> String {
    let (views, size): (usize, usize) = (job.count("views"), job.count("size"));
    let starts = (0..views).map(|index: usize| index * size / views);
    kept(starts.map(|start: usize| letters(start, size.min(start + job.count("length")))))
}

pub(crate) fn array_views(job: &Job) -> String {
    let (mut dice, mut sum, mut count): (Dice, Checksum, usize) =
        (Dice::new(job), Checksum::default(), 0);
    for _ in 0..job.count("rounds") {
        let mut keys: Vec<usize> =
            (0..job.count("length")).map(|_: usize| dice.below(1_000_000)).collect();
        keys.sort_unstable();
        keys.truncate(job.count("keep"));
        count += keys.len();
        keys.into_iter().for_each(|key: usize| sum.add(key));
    }
    format!("kept {count} items, checksum {}\n", sum.0)
}
