//! Weak objects, as a program sees them after a full collection, and what they cost.

use gclab_gc::collectors::*;
use gclab_gc::{Bytes, Plan};

use crate::harness::*;

#[track_caller]
fn assert_all_print(text: &str, expected: &str) {
    fn output<C: Plan>(text: &str) -> (&'static str, String) {
        let ran = run_with::<C>(text, ROOMY);
        (C::NAME, ran.output + &ran.problem)
    }
    for run in [
        output::<FixedArena>,
        output::<PageLinked>,
        output::<Generational>,
        output::<MarkSweep>,
        output::<MarkCompact>,
        output::<Immix>,
        output::<GenImmix>,
        output::<Incremental>,
        output::<RefCount>,
    ] {
        let (name, printed) = run(text);
        assert_eq!(printed.trim_end(), expected, "{name}");
    }
}

#[test]
fn a_weak_box_is_cleared_when_its_target_dies_unless_that_has_no_identity() {
    let program = |make| {
        format!(
            "{make} | mov r5, r0 | call 1, weak-box | mov r6, r0 | gc | call 1, weak-key | eq r7, r0, r5 | gc | mov r0, r6 | mov r1, -1 | call 2, weak-key | mov r1, r7 | call 2, print"
        )
    };
    assert_all_print(&program("pack r0, 1"), "-1 true");
    assert_all_print(&program("buffer r0, 100000"), "-1 true");
    assert_all_print(&program("mov r0, 12 | call 1, text"), "12 true");
    assert_all_print(&program("loadc r0, 1.5"), "1.5 true");
    assert_all_print(&program("mov r0, 1234 | call 1, text | slice r0, r0, 1, 3"), "23 true");
}

#[test]
fn a_datum_lives_as_long_as_its_key_does_without_it() {
    assert_all_print(
        "pack r5, 1 | mov r0, r5 | loadc r1, 2.5 | pack r1, r5, r1 | call 2, ephemeron | mov r6, r0 | gc | call 1, weak-datum | get r7, r0, 1 | len r0, r5 | gc | mov r0, r6 | call 1, weak-datum | mov r1, r7 | call 2, print",
        "nil 2.5",
    );
}

#[test]
fn a_guardian_returns_each_registration_once_in_their_order_and_weak_boxes_stay() {
    // The later objects die first, in collections of their own.
    assert_all_print(
        "call 0, guardian | mov r5, r0 | array r6, 5, nil | mov r7, 0 | make: pack r1, r7 | set r6, r7, r1 | mov r0, r5 | call 2, guard | add r7, r7, 1 | blt r7, 5, make \
         | get r0, r6, 3 | call 1, weak-box | mov r8, r0 | set r6, 3, nil | gc | set r6, 4, nil | set r6, 1, nil | gc | set r6, 0, nil | gc \
         | mov r0, r8 | call 1, weak-key | call 1, write | take: mov r0, r5 | call 1, guarded | call 1, shown | bt r0, take | gc | mov r0, r8 | call 1, weak-key | call 1, write | len r0, r6 | ret \
         | .func shown(r0) | mov r1, r0 | call 1, write | ret r1",
        "[3][0][1][3][4]nilnil",
    );
}

#[test]
fn a_collector_that_has_not_opted_in_holds_them_strongly_and_says_so() {
    let ran = run_with::<NoGc>(
        "pack r0, 1 | call 1, weak-box | gc | call 1, weak-key | call 1, print",
        ROOMY,
    );
    assert_eq!((ran.output.as_str(), ran.counters["weak_held_strongly"]), ("[1]\n", 1));
    assert!(!run("pack r0, 1 | gc").counters.contains_key("weak_visits"));
}

/// Makes 5,000 weak boxes in r5, whose targets are in r6.
const BOXES: &str = "array r5, 5000, nil | array r6, 5000, nil | mov r7, 0 | make: pack r0, r7 | set r6, r7, r0 | call 1, weak-box | set r5, r7, r0 | add r7, r7, 1 | blt r7, 5000, make";

#[test]
fn a_minor_collection_clears_young_targets_and_visits_no_old_weak_object() {
    let text = format!(
        "{BOXES} | gc | pack r0, 1 | call 1, weak-box | gcstep | gcstep | call 1, weak-key | call 1, print | pack r0, r5, r6"
    );
    for ran in [run_with::<Generational>(&text, ROOMY), run_with::<GenImmix>(&text, ROOMY)] {
        assert_eq!((ran.output.as_str(), ran.counters["weak_visits"]), ("nil\n", 5001));
    }
}

#[test]
fn reference_counting_clears_and_saves_with_no_trace() {
    let text = "call 0, guardian | mov r5, r0 | pack r6, 1 | pack r7, r6 | mov r1, r7 | call 2, guard | pack r8, 2 | mov r0, r8 | call 1, weak-box | mov r9, r0 | gcstep | pack r0, r7, r8 | gcstep \
                | mov r0, r9 | call 1, weak-key | mov r1, r0 | mov r0, r5 | call 1, guarded | call 2, print";
    let ran = run_with::<RefCount>(text, ROOMY);
    assert_eq!((ran.output.as_str(), ran.counters["backup_traces"]), ("[[1]] nil\n", 0));
}

#[test]
fn increments_visit_a_bounded_number_of_weak_objects() {
    let cleared_after = |steps| {
        let text = format!(
            "{BOXES} | gc | fill r6, 0, 5000, nil | mov r7, {steps} | step: gcstep | sub r7, r7, 1 | bgt r7, 0, step | len r0, r5"
        );
        run_with::<Incremental>(&text, fixed(Bytes::mib(8))).counters["weak_cleared"]
    };
    let cleared: Vec<u64> = (1..24).map(cleared_after).collect();
    assert_eq!(cleared.last(), Some(&5000));
    assert!(cleared.windows(2).all(|pair| pair[1] - pair[0] < 1000), "{cleared:?}");
}

#[test]
fn identity_hashes_last_and_agree_with_eq() {
    assert_all_print(
        "pack r5, 1, 2 | pack r6, 1, 2 | mov r0, r6 | call 1, identity-hash | mov r7, r0 | gc | mov r0, r5 | call 1, identity-hash | mov r1, r0 | slice r0, r5, 0, 2 | call 1, identity-hash | mov r2, r0 | mov r0, r6 | call 1, identity-hash | eq r0, r0, r7 | eq r2, r1, r2 | eq r1, r1, r7 | call 3, print",
        "true false true",
    );
}

#[test]
fn weak_objects_print_and_refuse_misuse() {
    assert_prints(
        "call 0, guardian | mov r1, r0 | call 1, weak-box | call 2, print",
        "<weak-box> <guardian>",
    );
    assert_faults(&[
        ("pack r0, 1 | call 1, weak-key", "expected a weak box or an ephemeron, found an array"),
        ("mov r0, 1 | call 1, weak-box | call 1, weak-datum", "expected an ephemeron"),
        ("mov r0, 1 | mov r1, 2 | call 2, guard", "expected a guardian"),
        (
            ".record cell(a, b) | mov r0, 1 | call 1, weak-box | getf r0, r0, cell.b",
            "found a `weak-box` record",
        ),
    ]);
}
