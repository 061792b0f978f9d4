//! Scheme programs, from source to output.
//!
//! Each `tests/scheme/NAME.out` is what Guile 3.0 prints, from this crate's folder, for
//! `guile --r7rs tests/scheme/NAME.scm`, with `NAME.in` as its input if there is one.

mod costs;
mod data;
mod faults;
mod space;
mod types;

use std::fs;

use gclab_gc::Bytes;
use gclab_lab::analysis::{profile, write_snapshot};
use gclab_lab::run::{Finished, Input, Job, Program, Settings, Watch, digest, run};
use gclab_record::Outcome;
use gclab_vm::{Random, Source};

use crate::harness::*;

fn compiled(text: &str) -> Result<Program, String> {
    Program::from_source(Source::new("test.scm", text)).map_err(|error| error.to_string())
}

fn plainly(text: &str) -> Finished {
    quietly(&scheme(text), &settings("generational"))
}

#[track_caller]
fn assert_prints(text: &str, expected: &str) {
    assert_printed(&plainly(text), expected, &text[..text.len().min(200)]);
}

fn examples() -> Vec<(Job, String)> {
    let paths = fs::read_dir("tests/scheme").unwrap().map(|entry| entry.unwrap().path());
    let examples: Vec<_> = paths
        .filter(|path| path.extension().unwrap() == "scm")
        .map(|path| {
            let input =
                fs::read(path.with_extension("in")).ok().map(|bytes| Input::new("in", bytes));
            let job = Job { input, ..job(path.to_str().unwrap()) };
            (job, fs::read_to_string(path.with_extension("out")).unwrap())
        })
        .collect();
    assert!(!examples.is_empty());
    examples
}

#[test]
fn programs_print_what_guile_prints_under_every_collector_and_policy() {
    for (job, expected) in examples() {
        for (collector, policy) in
            collectors().into_iter().zip(["share", "copy", "trim"].iter().cycle())
        {
            let settings = Settings {
                slices: policy.parse().unwrap(),
                stress: Some(997),
                ..settings(collector)
            };
            assert_printed(
                &quietly(&job, &settings),
                &expected,
                &format!("{} under {collector}", job.label()),
            );
        }
    }
}

#[test]
fn the_assembly_runs_the_same_and_quotes_its_source() {
    for (job, expected) in examples() {
        let text = job.program.unit.sources()[0].text.clone();
        assert!(text.contains(";; (define ("));
        let again = Job {
            program: Program::from_source(Source::new("a.asm", &text)).unwrap(),
            ..job.clone()
        };
        let [first, second] = [&job, &again].map(|job| quietly(job, &settings("generational")));
        assert_printed(&second, &expected, &job.label());
        assert_eq!(first.counters, second.counters);
    }
}

#[test]
fn included_files_are_part_of_the_program_and_of_its_record() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let open = || Program::open(folder.path().join("main.scm").to_str().unwrap());
    let outer = "\u{feff}(include-ci \"inner.scm\")\r\n(define-syntax twice (syntax-rules () ((_ x) (list x x))))";
    let inner = "(DEFINE (Boom X)\n  (Reverse (CAR X)))";
    fs::create_dir(folder.path().join("lib")).unwrap();
    write("lib/outer.scm", outer);
    write("lib/inner.scm", inner);
    write("value.scm", "(+ n 1)");
    write(
        "main.scm",
        "(cond-expand (gclab (include \"lib/outer.scm\")) (else (include \"missing.scm\")))
        (define (f n) (twice (include \"value.scm\"))) (write (f 1))\n(boom 1)",
    );
    let job = Job::new::<&str>(open().unwrap(), &[]).unwrap();
    let finished = quietly(&job, &settings("generational"));
    assert_eq!(finished.output.digest, digest(b"(2 2)"));
    let said = finished.message.unwrap();
    assert!(said.contains("inner.scm:2 in boom") && said.contains("main.scm:3"), "{said}");
    let digests: Vec<_> = finished.files_read.into_iter().map(|file| file.digest).collect();
    assert_eq!(digests, [inner, outer, "(+ n 1)"].map(|text| digest(text.as_bytes())));

    write("value.scm", "(+ n 1) ; a comment");
    assert_ne!(open().unwrap().digest(), job.program.digest());
    for (text, message) in [
        ("\n(if)", "malformed"),
        ("\n(1", "never closed"),
        ("\n(include \"value.scm\")", "nest more than 32"),
        ("\n(include \"missing.scm\")", "cannot read"),
        ("\n(include value)", "expected a file's name"),
    ] {
        write("value.scm", text);
        let error = open().unwrap_err().to_string();
        assert!(error.contains(message) && error.contains("value.scm:2:"), "{error}");
    }
}

#[test]
fn what_guile_does_another_way_is_as_the_standard_says() {
    assert_prints(
        "(write (list (/ 1 4) (/ -7 2) (/ 8 4) (expt 2 -2) #u8(1 2) '|a b|))",
        "(0.25 -3.5 2 0.25 #u8(1 2) |a b|)",
    );
    assert_prints(
        "(display (car '(1))) (define (car x) 'mine) (display (car 1)) (display (cadr '(1 2)))",
        "1mine2",
    );
    assert_prints(
        "(define (f) (abs -1)) (display (f)) (set! abs list) (display (f)) (display (gcd -4 0))",
        "1(-1)4",
    );
    assert_prints(
        "(define-syntax assign! (syntax-rules () ((_ name value) (set! name value))))
         (define (f) (assign! abs list)) (display (abs -1)) (f) (display (abs -1))",
        "1(-1)",
    );
    assert_prints(
        "(define (f) (square 3)) (display (f)) (define (square x) 0) (display (f))",
        "90",
    );
    // These are the full foldings of Unicode's CaseFolding.txt.
    assert_prints("(display (string-foldcase \"ΑΣ Maß ẞ ı\"))", "ασ mass ss ı");
    assert_prints(
        "(string-for-each (lambda (a b) (display a) (display b)) \"ab\" \"cde\")",
        "acbd",
    );
}

/// The expected output is Chez Scheme's. Guile runs other thunks.
#[test]
fn winds_run_as_far_as_an_escape_goes_and_again_when_a_guard_passes_an_exception_on() {
    assert_prints(
        "(define (wind n thunk) (dynamic-wind (lambda () (display (list 'in n))) thunk (lambda () (display (list 'out n)))))
        (wind 1 (lambda () (call/cc (lambda (k) (wind 2 (lambda () (wind 3 (lambda () (k 0)))))))))
        (guard (e ((string? e) (display 'outer))) (guard (e ((number? e) 0)) (wind 1 (lambda () (raise \"text\")))))
        (wind 4 exit)",
        "(in 1)(in 2)(in 3)(out 3)(out 2)(out 1)(in 1)(out 1)(in 1)(out 1)outer(in 4)(out 4)",
    );
}

#[test]
fn values_that_nothing_receives_at_once_are_no_procedure_and_can_be_received_later() {
    assert_prints(
        "(define (two) (values 1 2)) (define kept (two)) (values 3 4)
        (write (list (procedure? kept) (call-with-values (lambda () kept) list) (let-values (((a b) kept)) (+ a b))))",
        "(#f (1 2) 3)",
    );
}

#[test]
fn the_gclab_library_declares_parameters_marks_requests_and_hashes() {
    let program = "
        (import (scheme base) (gclab))
        (define-parameter keys 10 \"how many\" 1 5000) (define-parameter label \"a\" \"what to print\") (define-scale keys)
        (define table (make-hash-table))
        (do ((i 0 (+ i 1))) ((= i keys))
          (request-start)
          (for-each (lambda (key) (hash-table-set! table key i)) (list i (number->string i) (list i 'λ) 'last))
          (request-end))
        (hash-table-delete! table \"7\")
        (write (list label (string-length label) (hash-table-count table) (length (hash-table->alist table))
                     (map (lambda (key) (hash-table-ref/default table key #f)) '(7 \"7\" \"8\" (9 λ) last))))";
    let job = Job::new(compiled(program).unwrap(), &["keys=1000", "label=λx"]).unwrap();
    let finished = quietly(&job, &settings("generational"));
    assert_printed(&finished, "(\"λx\" 2 3000 3000 (7 #f 8 9 999))", program);
    assert!(job.scale() == Some(1000) && finished.timing.latency.is_some());
    assert!(Job::new(compiled(program).unwrap(), &["keys=0"]).is_err());
}
