//! The memory that collectors keep outside the heap.

use gclab_gc::Bytes;
use gclab_lab::run::{Job, Settings, Watch, run};
use gclab_record::Outcome;

use crate::harness::*;

/// A list of `lead` pairs in front of a comb, each of whose teeth waits on the mark stack.
fn comb(lead: u32) -> Job {
    scheme(&format!(
        "(define (tooth rest)
           (let ((v (make-vector 13 rest))) (do ((j 1 (+ j 1))) ((= j 13) v) (vector-set! v j (list j)))))
         (define comb (do ((i 0 (+ i 1)) (rest '() (tooth rest))) ((= i 20000) rest)))
         (set! comb (do ((i 0 (+ i 1)) (all comb (cons i all))) ((= i {lead}) all)))
         (collect-garbage)"
    ))
}

#[test]
fn a_deep_mark_stack_is_counted_wherever_in_the_trace_it_comes() {
    let jobs = [comb(0), comb(200_000)];
    for collector in ["mark-sweep", "mark-compact", "immix", "sticky-immix"] {
        let [first, late] = jobs
            .each_ref()
            .map(|job| quietly(job, &in_heap(collector, Bytes::mib(64))).counters["scratch_bytes"]);
        // Over 200,000 objects are grey at once, and the list alone holds 32,768 words.
        assert!(late >= first && first > 8 * 32_768, "{collector}: {first} and {late}");
    }
}

/// The system's allocator is the independent witness. While a vector doubles, it has three times the room that it uses.
#[test]
fn the_scratch_that_is_counted_covers_what_a_run_really_allocates() {
    const HEAP: Bytes = Bytes::mib(32);
    /// A collector's state of fixed size.
    const FIXED: u64 = 32 << 10;
    let wide = "array r1, 300000, nil | mov r2, 0 | again: pack r0, 1 | set r1, r2, r0 | add r2, r2, 1 | blt r2, 300000, again";
    let shared = "array r1, 30000, nil | mov r2, 0 | again: pack r0, 1 | array r0, 33, r0 | set r1, r2, r0 | add r2, r2, 1 | blt r2, 30000, again";
    let weak = "array r3, 100000, nil | mov r2, 0 | again: pack r0, 1 | mov r1, r3 | call 2, ephemeron | set r3, r2, r0 | add r2, r2, 1 | blt r2, 100000, again | mov r1, r3";
    let sliced = "array r1, 40000, nil | mov r2, 0 | again: buffer r0, 100 | call 1, decode | slice r0, r0, 0, 5 | set r1, r2, r0 | add r2, r2, 1 | blt r2, 40000, again";
    let measure = |shape, policy: &str, collector| {
        let job = assembly(&format!("{shape} | gcstep | gc | len r0, r1"));
        let settings = Settings { slices: policy.parse().unwrap(), ..in_heap(collector, HEAP) };
        let mut counted = 0;
        let really = allocation_counter::measure(|| {
            let finished = run(&job, &settings, Watch { recording: false, ..Watch::quietly() });
            assert_eq!(finished.outcome, Outcome::Ok, "{collector}: {:?}", finished.message);
            counted = finished.counters["scratch_bytes"];
        });
        (really.bytes_max, counted)
    };
    // Cheney's algorithm needs no memory of its own.
    let (machine, _) = measure(wide, "share", "fixed-arena");
    for (shape, policy) in [(wide, "share"), (shared, "share"), (weak, "share"), (sliced, "trim")] {
        for collector in collectors() {
            let (really, counted) = measure(shape, policy, collector);
            // Its side tables are outside the heap too, but they are charged to the budget.
            let tables = if collector == "mark-compact" { HEAP.0 / 32 } else { 0 };
            assert!(
                really <= machine + 3 * counted + tables + FIXED,
                "{collector}: {really} allocated, {machine} of it for the machine, and {counted} counted for {shape}"
            );
        }
    }
}
