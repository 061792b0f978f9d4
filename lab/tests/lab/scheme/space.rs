//! What Scheme programs allocate and keep alive.

use super::*;

/// The live bytes at each forced collection.
fn live_sizes(text: &str) -> Vec<u64> {
    let finished = quietly(&scheme(text), &settings("fixed-arena"));
    assert_eq!(finished.outcome, Outcome::Ok, "{:?}", finished.message);
    finished.pauses.iter().map(|pause| pause.bytes_copied.0).collect()
}

#[test]
fn a_walk_down_a_stream_keeps_none_of_it() {
    let stream = "(define (from n) (cons n (delay (from (+ n 1))))) (define far 30000)
        (define (walk s i) (if (= i 0) (car s) (walk (force (cdr s)) (- i 1))))
        (define (skip s i) (if (= i 0) (make-promise s) (delay-force (skip (force (cdr s)) (- i 1)))))
        (define (go s . others) (walk s far))";
    for program in [
        "(for-each go (list (from 0)))",
        "(for-each (lambda (s a) (go s)) (list (from 0)) '(1))",
        "(map (lambda (s a) (go s)) (list (from 0)) '(1))",
        "(map (lambda (s a b) (go s)) (list (from 0)) '(1) '(1))",
        "(map (lambda (s a b c) (go s)) (list (from 0)) '(1) '(1) '(1))",
        "(define (two s) (values s 1)) (define (f s) (two s) (+ 1 (go s))) (f (from 0))",
        "(define (f s) (values s 1 2 3 4) (+ 1 (go s))) (f (from 0))",
        "(define (f s n) (call/cc (lambda (k) (do ((s s (force (cdr s)))) ((= (car s) n) (k n)))))) (f (from 0) far)",
        "(define (f s n) (guard (e (#t e)) (go s) (raise n))) (f (from 0) 1)",
        "(define-values (s . more) (values (from 0) 1)) (let ((own s)) (set! s #f) (go own))",
        "(force (skip (from 0) far))",
        "(define (f s) (dynamic-wind list (lambda () (+ 1 (go s))) list)) (f (from 0))",
        "(define p (make-parameter 1)) (define (f s n) (parameterize ((p n)) (+ (go s) n))) (f (from 0) 1)",
        "(guard (e (#t (+ 1 (go e)))) (raise (from 0)))",
        "(with-exception-handler go (lambda () (raise-continuable (from 0))))",
        "(+ 1 (apply go (from 0) '(1 2 3 4 5 6 7 8 9)))",
        "(+ 1 (call-with-values (lambda () (values (from 0) 1 2 3 4)) go))",
        "(go (call/cc (lambda (k) (dynamic-wind list (lambda () (k (from 0))) list))))",
        "((case-lambda ((s n) (+ n (go s))) (all all)) (from 0) 1)",
        "(define (f s) (equal? s (from 0)) (member s (list 1 s)) (+ 1 (go s))) (f (from 0))",
    ] {
        let finished = quietly(
            &scheme(&format!("{stream} {program}")),
            &in_heap("fixed-arena", Bytes::kib(200)),
        );
        assert_eq!(finished.outcome, Outcome::Ok, "{program}: {:?}", finished.message);
    }
}

#[test]
fn equal_stores_nothing_in_its_arguments() {
    let hits = |comparisons| {
        let program = format!(
            "(define a (make-list 40000 1)) (define b (list-copy a)) (collect-garbage) (collect-garbage)
            (do ((i 0 (+ i 1))) ((= i {comparisons})) (equal? a b))"
        );
        plainly(&program).counters["barrier_hits"]
    };
    assert_eq!(hits(3), hits(0));
}

#[test]
fn equal_allocates_nothing_and_a_string_port_pins_nothing() {
    let allocated = |comparison| {
        let program =
            format!("(define a (make-list 40000 1)) (define b (list-copy a)) {comparison}");
        plainly(&program).counters["bytes_allocated"]
    };
    assert_eq!(allocated("(equal? a b)"), allocated("(eq? a b)"));
    let sizes = live_sizes(
        "(define port (open-output-string)) (write-string (substring (make-string 5000 #\\a) 0 5) port) (collect-garbage)",
    );
    assert!(sizes[0] < 500, "{sizes:?}");
}

#[test]
fn tail_calls_take_no_stack_and_recursion_goes_a_million_deep() {
    let program = "
        (define (a n) (cond ((= n 0) 'done) (else (and #t (or #f (b (- n 1) 1 2 3 4 5 6 7 8 9))))))
        (define (b n . rest) (case n ((-1) #f) (else (when #t (let* ((f c)) (apply f (list n)))))))
        (define (c n) (do () (#t (call-with-values (lambda () n) (car (list d))))))
        (define (d n) (cond (n => (lambda (n) (let-values (((n m) (values n 0))) (a n))))))
        (display (a 100000))";
    let settings = Settings { max_stack: Bytes::kib(16), ..settings("generational") };
    assert_printed(&quietly(&scheme(program), &settings), "done", program);
    assert_prints(
        "(define (f n) (if (= n 0) 0 (+ 1 (f (- n 1))))) (display (f 1000000))",
        "1000000",
    );
}

#[test]
fn nothing_is_allocated_but_what_the_program_asks_for() {
    for (body, bytes) in [
        ("(cons i i)", 24),
        ("(list i i i)", 72),
        ("(vector i i i)", 32),
        ("(make-point i i)", 24),
        ("(cons (* i 0.5) i)", 24 + 16),
        ("(lambda () i)", 24),
        ("(let ((n i)) (lambda () (set! n i)))", 32 + 16),
        ("(lambda (x) x)", 0),
        ("(let ((n i)) (set! n (+ n 1)) n)", 0),
        ("(let ((x (* i 0.5))) (+ (sqrt x) (/ x 3)))", 0),
        ("(let loop ((j 0) (sum 0.0)) (if (< j 3) (loop (+ j 1) (+ sum i)) sum))", 0),
        ("(let () (define (deep j) (if (= j 0) i (+ 1 (deep (- j 1))))) (deep 3))", 0),
        ("(let-values (((a b) (floor/ i 3))) (max a b (min a b 1)))", 0),
        ("(string-ref (substring \"a long string\" 2 9) 1)", 0),
        ("(string-copy (substring \"a long string\" 2 9))", 16),
        ("(and (char<? #\\a #\\b #\\c) (string-append \"a\" \"b\" \"c\" \"d\"))", 16),
        ("(apply + '(1 2 3 4 5 6))", 0),
        ("(map (lambda (a b c) a) '(1 2) '(3 4) '(5 6))", 48),
        ("(vector-map + '#(1 2) '#(3 4))", 24),
        ("(call-with-values (lambda () (values i i)) +)", 0),
        ("(begin (floor/ i 3) i)", 0),
        ("(apply (lambda (a . unused) a) '(1 2 3 4 5 6))", 0),
        ("(map + '(1) '(2) '(3))", 24),
        ("(string-ci=? \"abc\" \"ABC\")", 0),
        ("(reverse '(1.5 2.5))", 48),
        ("(append '(1.5 2.5) '())", 48),
        ("(vector->list (list->vector (list (substring \"abc\" 1 2))))", 24 + 24 + 16 + 24),
        ("(let ((v '#(1.5 2.5))) (vector (vector-ref v 1) (vector-ref v 0)))", 24),
        ("(case i ((1 2) 'a) (else '(quoted list)))", 0),
        ("(and (equal? '(1 #(2)) '(1 #(2))) (member 2 '(1 2)) (apply cons '(1 2)))", 24),
    ] {
        let allocated = |rounds| {
            let program = format!(
                "(define-record-type point (make-point x y) point? (x x) (y y)) (define kept #f)
                 (do ((i 0 (+ i 1))) ((= i {rounds})) (set! kept {body}))"
            );
            let finished = plainly(&program);
            assert_eq!(finished.outcome, Outcome::Ok, "{:?}", finished.message);
            finished.counters["bytes_allocated"]
        };
        assert_eq!(allocated(101) - allocated(1), 100 * bytes, "{body}");
    }
    assert_eq!(plainly("(import (scheme base) (gclab)) (+ 1 2)").counters["bytes_allocated"], 0);
}

#[test]
fn a_dead_variable_keeps_nothing() {
    for program in [
        "(let ((big (make))) (collect-garbage) (vector-length big) (collect-garbage))",
        "(define (f big) (collect-garbage) (vector-length big) (collect-garbage) 1) (+ 1 (f (make)))",
        "(define (f . all) (collect-garbage) (length all) (collect-garbage) 1) (f (make))",
        "(define (f a b c d e f g h big) (collect-garbage) (vector-length big) (collect-garbage) 1) (f 1 2 3 4 5 6 7 8 (make))",
        "(define (f big n) (collect-garbage) (vector-length big) (lambda () (collect-garbage) n)) ((f (make) 1))",
        "(define (f big) (lambda () (collect-garbage) (vector-length big) (collect-garbage))) ((f (make)))",
        "(let-values (((big n) (values (make) 1))) (collect-garbage) (vector-length big) (collect-garbage))",
        "(map (lambda (x) (if (vector? x) (begin (collect-garbage) (vector-length x)) (collect-garbage))) (list (make) 1))",
        "(for-each (lambda (x) (collect-garbage) (vector? x)) (list (make) 1))",
    ] {
        let sizes = live_sizes(&format!("(define (make) (make-vector 1000 0)) {program}"));
        assert!(sizes.len() == 2 && sizes[0] > 8000 && sizes[1] < 200, "{program}: {sizes:?}");
    }
}

#[test]
fn a_substring_pins_its_parent_and_a_copy_does_not() {
    let sizes = live_sizes(
        "(define kept (substring (make-string 5000 #\\a) 0 5)) (collect-garbage) (set! kept (string-copy kept)) (collect-garbage)",
    );
    assert!(sizes[0] > 5000 && sizes[1] < 500, "{sizes:?}");
}

#[test]
fn assigning_to_a_local_leaves_the_standard_procedure_of_its_name_inline() {
    let text = "(define (other) (let ((vector 0)) (set! vector 1) vector))
        (define keep #f) (do ((i 0 (+ i 1))) ((= i 1000)) (set! keep (vector i i i)))";
    assert_eq!(plainly(text).counters["bytes_allocated"], 1000 * 32);
}
