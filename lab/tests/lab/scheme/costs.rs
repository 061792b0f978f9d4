//! Costs grow no faster than the job, and the counters show all of them.

use super::*;

/// Instructions, with a word that is allocated or gone through in bulk as one more.
fn work(program: &str, n: u64) -> u64 {
    let finished = plainly(&format!("(define n {n}) {program}"));
    assert_eq!(finished.outcome, Outcome::Ok, "{program}: {:?}", finished.message);
    let count = |name: &str| finished.counters[name];
    count("instructions") + (count("bytes_allocated") + count("bulk_bytes")) / 8
}

#[track_caller]
fn assert_linear(program: &str, n: u64) {
    let [small, large] = [n, 4 * n].map(|n| work(program, n));
    assert!(large < small * 9 / 2, "{small} and then {large}: {program}");
}

#[test]
fn taking_part_of_a_string_costs_the_same_however_long_the_rest() {
    for text in [r#"(string-append (make-string n #\a) "é")"#, r"(make-string n #\🦀)"] {
        for step in [
            "(substring s 1 (string-length s))",
            "(begin (string-copy s 0 1) (string->list s 0 1) (string->vector s 0 1) (substring s 1))",
            "(begin (string->utf8 s 0 1) (write-string s (open-output-string) 0 1) (substring s 1))",
        ] {
            assert_linear(&format!("(do ((s {text} {step})) ((string=? s \"\")))"), 500);
        }
    }
}

#[test]
fn a_substring_is_the_same_value_as_a_string_of_its_characters() {
    let program = r#"(define whole "aé€b🦀cd") (define table (make-hash-table)) (define seen (make-eq-hash-table))
        (do ((start 0 (+ start 1))) ((> start 7))
          (do ((end start (+ end 1))) ((> end 7))
            (let ((part (substring (substring whole start 7) 0 (- end start)))
                  (made (list->string (string->list whole start end))))
              (hash-table-set! table (list made) end)
              (hash-table-set! seen made end)
              (unless (and (eqv? part made) (equal? (vector part) (vector made))
                           (equal? (string->list part) (string->list made))
                           (eq? (string->symbol part) (string->symbol made))
                           (eqv? end (hash-table-ref/default table (list part) #f))
                           (eqv? end (hash-table-ref/default seen part #f)))
                (display (list start end))))))
        (write (list (substring whole 2 5) (string-ref (substring whole 3 7) 1)))"#;
    for policy in ["share", "copy", "trim"] {
        let settings = Settings {
            slices: policy.parse().unwrap(),
            stress: Some(7),
            ..settings("fixed-arena")
        };
        assert_printed(&quietly(&scheme(program), &settings), r#"("€b🦀" #\🦀)"#, policy);
    }
}

#[test]
fn a_slice_policy_frees_the_offsets_of_a_string_with_its_text() {
    let program = scheme(r"(define kept (substring (make-string 9000 #\é) 5 9)) (collect-garbage)");
    for policy in ["copy", "trim"] {
        let settings = Settings { slices: policy.parse().unwrap(), ..settings("mark-compact") };
        assert!(quietly(&program, &settings).counters["bytes_at_end"] < 1000, "{policy}");
    }
}

#[test]
fn a_table_is_linear_in_keys_that_differ_in_one_place() {
    let opening = "(define zeros (make-list 1100 0)) (define table (make-hash-table))
        (define (with sequence set! at x) (set! sequence at x) sequence)
        (define (ring items) (set-cdr! (list-tail items (- (length items) 1)) items) items)";
    for key in [
        "(append zeros (list i))",
        "(cons i zeros)",
        "(append (make-list (+ 1100 i) 0) '(1) (make-list (- 200 i) 0))",
        "(do ((depth 0 (+ depth 1)) (key i (list key))) ((= depth 1100) key))",
        "(with (make-vector 1100 0) vector-set! 1099 i)",
        "(with (make-bytevector 1100 0) bytevector-u8-set! 1099 i)",
        r"(string-append (make-string 1100 #\a) (number->string i))",
        r#"(list (string-append "é" (number->string i)) 'a)"#,
        "(ring (append zeros (list i)))",
        "(do ((depth 0 (+ depth 1)) (key i (cons key key))) ((= depth 100) key))",
        "(* i 1125899906842624)",
        "(list (* i 1125899906842624))",
        "(* i 1024.)",
        "(vector (/ i 1024.))",
    ] {
        assert_linear(
            &format!(
                "{opening} (do ((i 0 (+ i 1))) ((= i n)) (hash-table-set! table {key} i))
                 (do ((i 0 (+ i 1))) ((= i n)) (unless (eqv? i (hash-table-ref/default table {key} #f)) (exit 2)))"
            ),
            25,
        );
    }
}

#[test]
fn equal_keys_are_one_key_however_they_share_their_parts() {
    assert_prints(
        "(define table (make-hash-table))
        (define (ring . items) (set-cdr! (list-tail items (- (length items) 1)) items) items)
        (define (shared depth) (if (= depth 0) car (let ((half (shared (- depth 1)))) (vector half half))))
        (define (apart depth) (if (= depth 0) car (vector (apart (- depth 1)) (apart (- depth 1)))))
        (for-each (lambda (key) (hash-table-set! table key 0) (display (hash-table-count table)))
                  (list (ring 1 2) (ring 1 2 1 2) (cons 1 (ring 2 1)) (ring 2 1) (shared 11) (apart 11) (apart 3) (shared 3)))",
        "11123344",
    );
}

#[test]
fn hashed_objects_keep_their_contents_their_order_and_their_lines() {
    let program = scheme(
        "(define-record-type point (point x) point? (x x-of)) (define table (make-eq-hash-table))
        (define (keys i) (list (cons i i) (vector i) (bytevector (remainder i 256)) (point i) (lambda () i)))
        (define all (map keys (let count ((i 0)) (if (= i 300) '() (cons i (count (+ i 1)))))))
        (for-each (lambda (keys) (for-each (lambda (key) (hash-table-set! table key (caar keys))) keys)) all)
        (define (contents key)
          (cond ((pair? key) (cdr key)) ((vector? key) (vector-ref key (- (vector-length key) 1)))
                ((point? key) (x-of key)) ((procedure? key) (key)) (else (bytevector-u8-ref key 0))))
        (collect-garbage)
        (for-each (lambda (entry)
                    (unless (and (= 0 (modulo (- (contents (car entry)) (cdr entry)) 256))
                                 (hash-table-contains? table (car entry)))
                      (exit 2))
                    (display (cdr entry)))
                  (hash-table->alist table))
        (unless (and (= (hash-table-count table) 1500) (equal? (caar all) '(0 . 0))) (exit 3))",
    );
    let expected = quietly(&program, &settings("no-gc"));
    assert_eq!(expected.outcome, Outcome::Ok, "{:?}", expected.message);
    for collector in collectors() {
        let settings = Settings { verify: true, stress: Some(1999), ..settings(collector) };
        let finished = quietly(&program, &settings);
        assert_eq!(finished.output.digest, expected.output.digest, "{:?}", finished.message);
    }
    let live = profile(&program, &settings("generational"), &|_| {}).unwrap().live_at_peak;
    let keys = live.iter().filter(|line| line.place.starts_with("test.scm:2 "));
    assert_eq!(keys.map(|line| line.tally.objects).sum::<u64>(), 300 * 10);
}

#[test]
#[ignore = "hashes five million objects"]
fn a_key_costs_the_same_in_a_table_of_millions() {
    for key in ["(cons i i)", "(vector i)"] {
        let program = format!(
            "(define table (make-eq-hash-table))
             (do ((i 0 (+ i 1))) ((= i n)) (let ((key {key})) (hash-table-set! table key i) (hash-table-contains? table key)))"
        );
        let [small, large] = [1 << 19, 1 << 22].map(|n| work(&program, n) as f64 / n as f64);
        assert!(large < small * 1.05, "{key}: {small} and then {large}");
    }
}

#[test]
fn a_loop_through_call_cc_runs_in_constant_space() {
    let program = "(define (count n) (call/cc (lambda (k) (if (= n 0) (k 'done) (count (- n 1))))))
        (define (twice n) (call/cc (lambda (outer) (call/cc (lambda (inner) (if (= n 0) (inner 1 2) (twice (- n 1))))))))
        (define (nested n) (if (= n 0) 0 (+ 1 (call/cc (lambda (k) (+ 9 (call/cc (lambda (j) (k (nested (- n 1)))))))))))
        (display (list (count 50000) (call-with-values (lambda () (twice 50000)) +) (nested 5)))";
    let settings =
        Settings { max_stack: Bytes::kib(16), ..in_heap("fixed-arena", Bytes::kib(200)) };
    assert_printed(&quietly(&scheme(program), &settings), "(done 3 5)", program);
}
