//! Whatever the libraries do is charged to the line of the program that called them.

use gclab_gc::Bytes;
use gclab_lab::analysis::{profile, write_snapshot};
use gclab_lab::run::Job;
use gclab_record::Outcome;
use gclab_record::profile::{Line, Profile};

use crate::harness::*;

const PAIR: u64 = 24;

/// Each line with a comment allocates so many pairs' worth, all of it in the library, and all of it stays alive.
const CALLERS: &str = "(define items (make-list 100 0))           ; 100
(define twice (append items items))                               ; 100
(define (in-tail-position f x) (f x))                             ; 200
(define reversed (in-tail-position reverse twice))
(define (applied f . arguments)
  (apply f arguments))                                            ; 300
(define long (applied make-list 300 0))
(define nested (map                                               ; 100
  (lambda (x) (make-list 5 x))                                    ; 500
  items))
(define copies (map list-copy nested))                            ; 600
(define (through-a-variable make) (list (make 700 0)))            ; 701
(define last (through-a-variable make-list))
(collect-garbage)";

fn profiled(job: &Job) -> Profile {
    profile(job, &settings("generational"), &|_| {}).unwrap()
}

fn bytes_at(lines: &[Line], number: usize) -> u64 {
    let here = lines.iter().filter(|line| line.place.starts_with(&format!("test.scm:{number} ")));
    here.map(|line| line.tally.bytes.0).sum()
}

/// The places of a backtrace, innermost first.
fn frames(message: &str) -> Vec<&str> {
    message.lines().filter_map(|line| line.strip_prefix("  at ")).collect()
}

#[test]
fn each_caller_is_a_site_of_its_own_in_both_executors() {
    // Allocation is watched in the general executor, and the live heap is left by the fast one.
    let profile = profiled(&scheme(CALLERS));
    for (number, line) in (1..).zip(CALLERS.lines()) {
        if let Some((_, pairs)) = line.split_once("; ") {
            let found = [&profile.lines, &profile.live_at_peak].map(|all| bytes_at(all, number));
            assert_eq!(found, [PAIR * pairs.parse::<u64>().unwrap(); 2], "{line}");
        }
    }
}

#[test]
fn no_workload_has_a_line_of_the_libraries_in_its_profile() {
    for line in ["json-fields documents=9", "keep-rows rows=900", "many-views size=90000 length=30"]
    {
        let profile = profiled(&job(line));
        let own = line.split(' ').next().unwrap();
        let made = profile.lines.iter().chain(&profile.live_at_peak).map(|line| &line.place);
        for place in made.chain(profile.pinned.iter().map(|line| &line.place)) {
            assert!(place.starts_with(own), "{line}: {place}");
        }
    }
}

#[test]
fn running_out_in_the_library_names_the_callers_and_the_line_that_pins() {
    let program = scheme(
        "(define (head size letter)
           (substring (make-string size letter) 0 4))
         (define (fill kept)
           (fill (cons (substring (number->string (length kept)) 0 1) (cons (head 30000 #\\x) kept))))
         (fill '())",
    );
    let table = assembly(
        ".include <letters> | .include <vector> | call 0, vector-new | mov r2, r0
        again: call 0, big | slice r1, r0, 0, 4 | mov r0, r2 | call 2, vector-push | jmp again
        .func big() | mov r0, 30000 | tailcall 1, letters",
    );
    for (job, pins) in [(program, "test.scm:2 in head"), (table, "test.asm:12 in big")] {
        for collector in collectors() {
            let finished = quietly(&job, &in_heap(collector, Bytes::mib(1)));
            let said = finished.message.unwrap();
            assert_eq!(finished.outcome, Outcome::OutOfMemory, "{said}");
            assert!(said.contains(&format!("most of it from {pins}")), "{said}");
            assert!(frames(&said)[0].starts_with("test."), "{said}");
            assert!(!said.contains(">:"), "{said}");
        }
    }
}

#[test]
fn a_backtrace_has_each_of_the_programs_lines_once() {
    let said = quietly(
        &scheme(
            "(define (inner f) (f '(1 2 . 3)))
             (define (outer) (list (map
               (lambda (x) (if (= x 3) (list (inner reverse)) x))
               '(1 2 3))))
             (display (outer))",
        ),
        &settings("generational"),
    )
    .message
    .unwrap();
    let lines: Vec<_> = frames(&said).iter().map(|at| at.split(' ').next().unwrap()).collect();
    assert_eq!(lines, ["test.scm:1", "test.scm:3", "test.scm:2", "test.scm:5"], "{said}");
}

#[test]
fn a_function_of_the_programs_own_can_be_a_library() {
    let profile = profiled(&assembly(
        "call 0, make | call 0, make | call 0, make | ret
        .func make() | .library | pack r0, 1, 2, 3 | ret",
    ));
    let places: Vec<_> = profile.lines.iter().map(|line| &line.place).collect();
    assert_eq!(places, [1, 2, 3].map(|line| format!("test.asm:{line} in <entry>")).each_ref());
}

#[test]
fn quoted_data_and_the_librarys_roots_are_at_no_wrong_line() {
    let job = scheme("(display 1)\n(display (length (cons '(a b) (reverse (make-list 9000 0)))))");
    let profile = profiled(&job);
    assert_eq!(profile.lines.iter().filter(|line| line.place == "test.scm (constants)").count(), 1);
    assert!(profile.lines.iter().all(|line| !line.place.ends_with("in constants")));

    let job = scheme("\n(vector-length (list->vector (make-list 9000 0)))");
    let mut snapshot = Vec::new();
    write_snapshot(&profiled(&job), &job, &settings("generational"), &mut snapshot).unwrap();
    let snapshot = String::from_utf8(snapshot).unwrap();
    assert!(snapshot.contains("the library call at test.scm:2") && !snapshot.contains(".scm>"));
}
