//! Garbage that is in the heap from the start moves the first collection, and nothing else.

use gclab_gc::Bytes;
use gclab_lab::run::{Finished, Settings};

use crate::harness::*;

#[test]
fn a_prefill_brings_every_collector_to_its_first_pause_sooner_and_counts_as_no_allocation() {
    let job = job("binary-trees depth=9");
    for collector in collectors() {
        let usual = in_heap(collector, Bytes::kib(512));
        let plain = checked(&job, &usual);
        let first_cycle = |run: &Finished| run.pauses[0].bytes_before.0;
        let prefill = Bytes(first_cycle(&plain) / 2);
        let varied = checked(&job, &Settings { prefill, verify: true, ..usual.clone() });
        let allocated_by_then = first_cycle(&varied) - prefill.0;
        assert!(allocated_by_then * 4 < first_cycle(&plain) * 3, "{collector}");

        // More than the heap holds is cut short at the collector's first refusal.
        let brimful = checked(&job, &Settings { prefill: Bytes::mib(9), ..usual });
        for name in ["instructions", "objects_allocated", "bytes_allocated"] {
            let counts = [&varied, &brimful].map(|run| run.counters[name]);
            assert_eq!(counts, [plain.counters[name]; 2], "{name} under {collector}");
        }
    }
}
