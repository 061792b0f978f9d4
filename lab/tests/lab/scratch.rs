//! The memory that collectors keep outside the heap.

use gclab_gc::Bytes;
use gclab_lab::run::Job;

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
