//! Weak objects in Scheme, and in the analyses.
//!
//! Each `tests/weak/NAME.out` is what Chez Scheme 9.5 prints, in that folder, for
//! `scheme --script chez.ss NAME.scm`.

use gclab_gc::Bytes;
use gclab_gc::analysis::Geometry;
use gclab_lab::analysis::{explain, profile, write_snapshot};
use gclab_lab::run::Settings;
use gclab_record::Outcome;

use crate::harness::*;

#[test]
fn programs_print_what_chez_scheme_prints_under_every_collector_and_policy() {
    for name in ["references", "guardians", "representatives", "tables"] {
        let job = job(&format!("tests/weak/{name}.scm"));
        let expected = std::fs::read_to_string(format!("tests/weak/{name}.out")).unwrap();
        let policies = ["share", "copy", "trim"].iter().cycle();
        for (collector, policy) in collectors().into_iter().zip(policies) {
            let settings = Settings {
                slices: policy.parse().unwrap(),
                stress: Some(97),
                verify: true,
                ..settings(collector)
            };
            assert_printed(&quietly(&job, &settings), &expected, &format!("{name} {collector}"));
        }
    }
}

/// Makes symbols until those that follow can be freed.
const MANY_SYMBOLS: &str =
    "(define (churn n) (do ((i 0 (+ i 1))) ((= i n)) (string->symbol (number->string i))))
    (churn 2000)";

#[test]
fn text_and_symbols_are_held_strongly_and_found_by_content() {
    let job = scheme(&format!(
        "{MANY_SYMBOLS} (define (names) (list (string #\\a #\\b) (string #\\λ) (string->symbol (string #\\q))))
        (define table (make-weak-hash-table)) (define guardian (make-guardian))
        (define boxes (map make-weak-box (names)))
        (define ephemerons (map (lambda (name) (make-ephemeron name (list 1))) (names)))
        (for-each (lambda (name) (guardian name) (guardian name 1) (hash-table-set! table name 2)) (names))
        (collect-garbage)
        (write (list (equal? (map weak-box-value boxes) (names)) (map weak-box? boxes) (map ephemeron-datum ephemerons)
                     (equal? (map ephemeron-key ephemerons) (names)) (guardian)
                     (map (lambda (name) (hash-table-ref/default table name #f)) (names))))"
    ));
    let expected = "(#t (#t #t #t) ((1) (1) (1)) #t #f (2 2 2))";
    assert_printed(&quietly(&job, &settings("generational")), expected, "text");
}

#[test]
fn symbols_are_freed_and_neither_a_table_nor_the_clock_can_tell() {
    let job = scheme(&format!(
        "{MANY_SYMBOLS} (define kept (string->symbol \"1999\")) (define table (make-weak-hash-table))
        (do ((i 0 (+ i 1))) ((= i 50)) (hash-table-set! table (string->symbol (number->string (* i 99))) i))
        (churn 25000) (churn 5000)
        (write (list (eq? kept (string->symbol \"1999\")) (hash-table->alist table) (current-jiffy)))"
    ));
    let unfreed = quietly(&job, &settings("no-gc"));
    assert!(unfreed.counters["bytes_allocated"] > 3 << 20);
    for collector in collectors() {
        let finished = quietly(&job, &in_heap(collector, Bytes::kib(1500)));
        assert_eq!(finished.output, unfreed.output, "{collector}: {:?}", finished.message);
    }
    let few = quietly(&scheme("(read (open-input-string \"(a b c)\"))"), &settings("generational"));
    assert!(!few.counters.contains_key("weak_objects_made"));
}

#[test]
fn a_weak_table_lists_its_entries_in_one_order_whatever_size_it_has_grown_to() {
    let job = scheme(
        "(define table (make-weak-hash-table)) (define kept '())
        (do ((i 0 (+ i 1))) ((= i 6000))
          (let ((key (list i))) (hash-table-set! table key i) (when (= 0 (remainder i 100)) (set! kept (cons key kept)))))
        (collect-garbage) (write (map cdr (hash-table->alist table)))",
    );
    let [tight, roomy] =
        [100, 10_000].map(|size| quietly(&job, &in_heap("fixed-arena", Bytes::kib(size))));
    assert_eq!((tight.outcome, tight.output), (Outcome::Ok, roomy.output));
}

#[test]
fn tables_take_linear_work_with_records_as_keys_and_with_keys_that_die() {
    for make in ["make-hash-table", "make-eq-hash-table", "make-weak-hash-table"] {
        let [small, large] = [1000, 16_000].map(|count| {
            let job = scheme(&format!(
                "(define-record-type key (key) key?) (define table ({make})) (define kept '())
                (do ((i 0 (+ i 1))) ((= i {count}))
                  (set! kept (cons (key) kept)) (hash-table-set! table (car kept) i) (hash-table-set! table (key) i)
                  (when (= i 500) (collect-garbage)) (hash-table-count table))"
            ));
            quietly(&job, &settings("mark-sweep")).counters["instructions"]
        });
        assert!(large < 20 * small, "{make}: {small} and {large}");
    }
}

#[test]
fn counting_a_weak_table_is_linear_though_every_minor_collection_clears_entries() {
    let [small, large] = [3000, 30_000].map(|count| {
        let job = scheme(&format!(
            "(define table (make-weak-hash-table)) (define kept '())
            (do ((i 0 (+ i 1))) ((= i {count}))
              (set! kept (cons (list i) kept)) (hash-table-set! table (car kept) i) (hash-table-set! table (list i) i)
              (hash-table-count table))
            (collect-garbage) (display (hash-table-count table))"
        ));
        let finished = quietly(&job, &settings("generational:nursery=16K"));
        assert_printed(&finished, &count.to_string(), "the count after a forced collection");
        finished.counters["instructions"]
    });
    assert!(large < 12 * small, "{small} and {large}");
}

#[test]
fn the_count_of_a_large_weak_table_falls_with_no_forced_collection() {
    let job = scheme(
        "(define table (make-weak-hash-table)) (define keys (map list (make-list 1000 0)))
        (for-each (lambda (key) (hash-table-set! table key 0)) keys)
        (display (hash-table-count table)) (set! keys #f)
        (do () ((= 0 (hash-table-count table))) (make-vector 100))",
    );
    let settings = Settings { max_instructions: Some(5_000_000), ..settings("mark-sweep") };
    assert_printed(&quietly(&job, &settings), "1000", "a program that waits for the count");
}

/// Twenty vectors of 80,008 bytes pass through `hold`, with a key that `kept` has or has not.
fn holding(hold: &str) -> String {
    format!(
        "(define key (list 1)) (define guardian (make-guardian)) (define kept '())
        (do ((i 0 (+ i 1))) ((= i 20)) (let ((big (make-vector 10000 i))) (set! kept (cons {hold} kept))))"
    )
}

#[test]
fn the_peak_live_size_has_data_and_guarded_objects_but_no_weak_targets() {
    for (hold, vectors) in [
        ("(make-weak-box big)", 1),
        ("(make-ephemeron (list big) big)", 1),
        ("(make-ephemeron key big)", 20),
        ("(guardian big)", 20),
        ("((make-guardian) big)", 1),
    ] {
        let found = profile(&scheme(&holding(hold)), &settings("generational"), &|_| {}).unwrap();
        let listed: u64 = found.live_at_peak.iter().map(|line| line.tally.bytes.0).sum();
        assert_eq!(
            [found.survey.peak_live_bytes.0 / 80_000, listed / 80_000],
            [vectors; 2],
            "{hold}"
        );
    }
}

#[test]
fn a_profile_describes_one_run_though_the_collector_steers_the_program() {
    let job = job("weak-intern lines=2500 names=2000 window=150 width=1000");
    let found = profile(&job, &settings("generational"), &|_| {}).unwrap();
    assert!(found.survey.weak_deaths_seen > 0);
    let listed: u64 = found.live_at_peak.iter().map(|line| line.tally.bytes.0).sum();
    assert!(listed.abs_diff(found.survey.peak_live_bytes.0) < 1100, "{listed} {:?}", found.survey);
}

#[test]
fn paths_and_snapshots_go_through_ephemerons_and_guardians() {
    for (hold, path, edge) in [
        (
            "(make-ephemeron key part)",
            "global `kept` -> ephemeron.datum -> slice",
            "datum of an ephemeron",
        ),
        (
            "(guardian (list part))",
            "guardian.saved -> registration.object -> pair.car -> slice",
            "guarded",
        ),
    ] {
        let job = scheme(&format!(
            "(define key (list 1)) (define guardian (make-guardian)) (define box (make-weak-box key)) (guardian key)
            (define kept (let ((part (substring (make-string 90000 #\\a) 0 5))) {hold}))
            (define later (substring (make-string 20000 #\\b) 0 5)) (define peak (make-vector 90000))"
        ));
        let settings = settings("generational");
        let found = profile(&job, &settings, &|_| {}).unwrap();
        assert!(found.pinned[0].path.as_ref().unwrap().ends_with(path), "{:?}", found.pinned);
        let mut file = Vec::new();
        write_snapshot(&found, &job, &settings, &mut file).unwrap();
        let snapshot: serde_json::Value = serde_json::from_slice(&file).unwrap();
        let kinds = &snapshot["snapshot"]["meta"]["edge_types"][0];
        let edges: Vec<usize> = serde_json::from_value(snapshot["edges"].clone()).unwrap();
        let has = |kind: &str, name: &str| {
            edges
                .chunks(3)
                .any(|edge| kinds[edge[0]] == kind && snapshot["strings"][edge[1]] == name)
        };
        assert!(has("weak", "target") && has("internal", edge) && !has("property", "target"));
    }
}

#[test]
fn an_explanation_is_of_the_real_run_or_declines() {
    let job = job("weak-memo documents=300 lookups=4000");
    let explained = |settings| explain(&job, settings, Geometry::default(), None, &|_| {});
    let whole = in_heap("fixed-arena", Bytes::kib(300));
    let counters = checked(&job, &whole).counters;
    let found = explained(&whole).unwrap();
    assert!(counters["weak_deaths_seen"] > 100);
    assert_eq!(found.bytes_allocated.0, counters["bytes_allocated"]);
    assert_eq!((found.peak_floating_bytes.0, found.dead_bytes_traced.0), (0, 0));

    let generational = settings("generational:nursery=8K");
    let (outcome, reason) = explained(&generational).unwrap_err();
    assert!(outcome == Outcome::Ok && reason.unwrap().contains("saw weak objects die"));
}

#[test]
fn an_object_keeps_its_birth_when_it_gets_an_identity_hash() {
    let job = scheme(
        "(define table (make-eq-hash-table)) (define ring (make-vector 200))
        (do ((i 0 (+ i 1))) ((= i 5000)) (vector-set! ring (remainder i 200) (list i))
          (hash-table-contains? table (vector-ref ring (remainder i 200))))",
    );
    let settings = settings("generational:nursery=8K");
    let found = explain(&job, &settings, Geometry::default(), None, &|_| {}).unwrap();
    assert!(found.bytes_traced.0 > 20_000 && found.unjudged_bytes_traced.0 == 0, "{found:?}");
}

#[test]
fn an_object_that_only_a_dying_one_ever_held_is_freed_once() {
    let job = assembly(
        "pack r0, 0 | call 1, weak-box | mov r7, r0 | mov r6, 0
        again: pack r1, nil | gcstep | pack r2, r6 | set r1, 0, r2 | gcstep
        pack r3, 1 | pack r4, 2 | pack r5, 3 | pack r0, r3, r4, r5 | add r6, r6, 1 | blt r6, 20, again
        mov r1, r7 | call 2, print",
    );
    for collector in collectors() {
        let finished = quietly(&job, &Settings { verify: true, ..settings(collector) });
        assert_eq!(finished.outcome, Outcome::Ok, "{collector}: {:?}", finished.message);
    }
}
