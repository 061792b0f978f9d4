//! How the figures were obtained, and where.

use std::collections::BTreeSet;

use gclab_record::{Build, Host};

use crate::analysis::Analysis;
use crate::format::{one_line, plural};

impl Analysis<'_> {
    /// What a reader must know to weigh the findings.
    pub(crate) fn preface(&self) -> String {
        let heap = self
            .focus()
            .map(|level| format!("For {}, unless another is named. ", self.results.phrase(level)));
        one_line(&format!(
            "{}A difference is stated only with 95% confidence, and a reason only where it accounts for most of the gap. (a to b) is the 95% interval.",
            heap.unwrap_or_default()
        ))
    }

    /// The paragraphs that end a report.
    pub(crate) fn method(&self) -> Vec<String> {
        let mut paragraphs = vec![
            format!(
                "A cell is one workload under one collector in one heap, and has {}. In a sweep, every run is a fresh process, made one at a time in a seeded random \
                 order, and counts only if its output is right. Every collector gets the same bytes, which \
                 cover spaces, copy reserve and side tables.{}",
                self.results.runs_per_cell(),
                self.focus().map(|level| format!(" The answer and the findings are for {}.", self.results.phrase(level))).unwrap_or_default(),
            ),
            match self.results.all_cells().any(|cell| cell.is_spread && cell.runs.len() > 1) {
                true => "A cell's runs differ a little in the heap's size or in when the first collection comes, so that \
                    no figure rests on where collections happen to fall. Work is said to differ only if no two runs \
                    overlap, and by over 5% and more than one and a half collections trace.",
                false => "All the runs of a cell had their collections in the same places. So figures from counters \
                    have no interval, and no difference in them is claimed.",
            }
            .to_owned(),
            format!(
                "An interval is the mean ± t(0.975, n − 1) · s / √n. A difference is shown only if Welch's test passes \
                 after Holm's adjustment, which holds the chance of any false finding among the {} made here to 5%, and it exceeds the noise floor. Figures across workloads \
                 are geometric means of ratios, with an interval over the runs, for the workloads that \
                 every ranked collector finished.",
                plural(self.tests, "comparison"),
            ),
            "A pause's length leaves out any time for which the host ran something else, where a record says. \
             Percentiles come from HDR histograms of three significant digits, merged across runs. Lower-bound \
             overhead (LBO) is a cell's time over the least mean time outside pauses of any cell of its workload. An \
             interpreter's own time is large, so LBO here is not comparable with a JVM's; GC nanoseconds per \
             allocated KiB are given too. Bounded mutator utilisation is the least share of any window of that \
             length, or longer, in which the program ran. Metered latency also charges the requests that would have \
             queued behind a pause, had they come at an even pace."
                .to_owned(),
        ];
        let finished = || self.results.all_cells().filter(|cell| cell.is_ok());
        let counted = match finished().filter(|cell| cell.has_parts()).count() {
            0 => "only pauses, because these records time nothing else",
            count if count < finished().count() => {
                "pauses, and the collector's work outside them where a record has it"
            }
            _ => "pauses and the collector's work outside them, such as lazy sweeping",
        };
        paragraphs.push(format!(
            "GC share and GC ns/KiB count {counted}. Barriers and the quick path of allocation count as the program's time."
        ));
        if finished().any(|cell| cell.counter("increments") > 0) {
            paragraphs.push(
                "Increments are pauses on the program's thread. A production runtime would do most of their work \
                 on another core, where it would add to processor time and not to wall time."
                    .to_owned(),
            );
        }
        if self.results.all_cells().any(|cell| cell.work.is_some()) {
            paragraphs.push(
                "Figures on work, memory and locality come from counters, so they are the same on any host. \
                 Mark/cons is bytes traced over bytes allocated; it leaves out sweeping, barriers and changes to \
                 reference counts, of which the last are given for each object allocated. With L live in a heap \
                 of H, the textbook's is L / (H/2 − L) for a semispace and L / (H − L) in place. Dead and floating \
                 bytes come from exact lifetimes, and misses from a model of the caches, in untimed runs."
                    .to_owned(),
            );
        }
        paragraphs.extend(self.noise_sentences());
        let hosts: BTreeSet<_> =
            self.results.workloads.iter().map(|workload| &workload.host).collect();
        for Host { id, os, arch, cpu, cores, memory_bytes, huge_pages } in hosts {
            let pages =
                huge_pages.as_ref().map(|mode| format!(", huge pages {mode}")).unwrap_or_default();
            let cores = plural(*cores, "logical core");
            paragraphs.push(format!(
                "Host {id}: {cpu} ({arch}), {cores}, {memory_bytes} of RAM, {os}{pages}."
            ));
        }
        for (number, Build { version, profile, executable_digest }) in
            (1u32..).zip(&self.results.builds)
        {
            let digest: String =
                executable_digest.as_deref().unwrap_or("unknown").chars().take(8).collect();
            paragraphs.push(format!("Build {number}: gclab {version}, {profile} build {digest}."));
        }
        paragraphs.iter().map(|paragraph| one_line(paragraph)).collect()
    }
}
