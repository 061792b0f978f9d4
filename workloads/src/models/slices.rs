//! Models of the workloads that keep slices.

use super::Checksum;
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
