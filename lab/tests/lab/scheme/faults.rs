//! Mistakes and faults in Scheme programs, and where they are said to be.

use super::*;

#[test]
fn a_mistake_or_an_unsupported_form_is_named_with_its_line() {
    for (text, message) in [
        ("(define-syntax a b)", "a transformer other than `syntax-rules`"),
        ("(define (f) (guard 1 2))", "no rule of `guard` matches"),
        ("(include \"a.scm\")", "is in no file"),
        ("(define-library (a))", "`define-library` is not supported"),
        ("(case-lambda (a))", "`case-lambda` is malformed"),
        ("(list delay)", "`delay` is a macro"),
        ("(define-syntax m (syntax-rules () ((_ a ...) a)))", "too few ellipses"),
        ("(define-syntax m (syntax-rules () ((_ a) (a ...))))", "nothing to repeat"),
        ("(define-syntax m (syntax-rules () ((_ a ... b ...) 1)))", "nothing to repeat"),
        ("(define-syntax m (syntax-rules () ((_ a a) 1)))", "in the pattern twice"),
        (
            "(define-syntax m (syntax-rules () ((_ (a ...) b ...) '((a b) ...)))) (m (1))",
            "different lengths",
        ),
        ("(define-syntax m (syntax-rules () ((_) (syntax-error \"too bad\")))) (m)", "too bad"),
        ("(define-syntax m (syntax-rules ())) (define m 1)", "another definition of its name"),
        ("(define-syntax m (syntax-rules () ((_) (m)))) (m)", "nests too deeply"),
        ("(define-syntax m (syntax-rules () ((_ a) (list (m (a a)))))) (m 1)", "does not end"),
        ("(define-syntax m (syntax-rules () ((_ a ...) (m 1 a ...)))) (m)", "does not end"),
        ("#e9007199254740993.0", "53 bits"),
        ("1/2", "a rational number is not supported"),
        ("'(1+2i)", "a complex number is not supported"),
        ("1152921504606846976", "a bignum"),
        ("'#0=(a)", "the syntax `#0=` is not supported"),
        ("(import (srfi 1))", "a library other than"),
        ("(import (prefix (scheme base) s:))", "importing under other names"),
        (
            "(define-record-type a (make) a?) (define-record-type b (make) b?)",
            "redefining a record type's",
        ),
        ("(display (+ 1 2)", "never closed"),
        ("(display \"a)", "never closed"),
        (")", "expected a datum"),
        ("(if)", "write (if test then else)"),
        ("(let ((x)) x)", "write (name value)"),
        ("(lambda (x x) x)", "`x` is bound twice"),
        ("(cond (else 1) (#t 2))", "`cond` is malformed"),
        ("(if #t (define x 1))", "`define` is malformed or misplaced"),
        ("#\\nonsense", "unknown character"),
    ] {
        let error = compiled(&format!(";; A comment.\n{text}")).unwrap_err();
        assert!(error.contains(message) && error.contains("test.scm:2:"), "{error}");
    }
}

#[test]
fn a_fault_names_its_cause_and_the_scheme_lines() {
    for (text, message) in [
        ("(car 5)", "expected a `pair`"),
        ("(reverse 5)", "in `reverse`"),
        ("(length '(1 . 2))", "expected a list"),
        ("(vector-ref (vector 1) 1)", "the index 1"),
        ("(a->b 1 2)", "`a->b` takes 1 argument"),
        ("(substring \"a\")", "`substring` does not take 1 argument"),
        ("(missing 1)", "unbound variable `missing`"),
        ("(letrec ((a (lambda () b)) (b (a))) b)", "`b` is used before its definition"),
        ("(error \"no good:\" '(1 \"a\") 2.5)", "no good: (1 \"a\") 2.5"),
        ("(exit 7)", "exit with status: 7"),
        ("(/ 1 0)", "division by zero"),
        ("(expt 2 60)", "61 bits"),
        ("(exact 0.5)", "rational numbers are not supported"),
        ("(sqrt -1)", "complex numbers are not supported"),
        ("(read (open-input-string \"1-2.5i\"))", "complex numbers are not supported"),
        ("(read (open-input-string \"[a]\"))", "unsupported syntax ["),
        ("(string-set! \"a\" 0 #\\b)", "no mutable strings"),
        ("(apply raise '(1))", "nothing handles the exception 1"),
        ("(vector-ref \"a\" 0)", "expected an array"),
        ("(vector->list \"a\")", "expected an array"),
        ("(bytevector-u8-ref (vector 1) 0)", "expected a bytevector"),
        ("(let ((p (open-output-string))) (close-port p) (write 1 p))", "the port is closed"),
        (
            "(let ((p (open-input-string \"a\"))) (close-port p) (read-char p))",
            "the port is closed",
        ),
        ("(read (open-input-string \"( . b)\"))", "a dot must come before"),
        (
            "(let ((t (lambda () (define-record-type t (m x) t? (x g)) (cons m g)))) ((cdr (t)) ((car (t)) 1)))",
            "another type",
        ),
        ("(write-shared 1)", "no datum labels"),
        ("(open-output-file \"a\")", "no output files"),
        ("((call/cc values) 1)", "re-entering a continuation"),
        ("(let-values (((a b) (values 1 2 3))) a)", "expected 2 value(s), not 3"),
        ("(let ((x (list 1 2))) (set-cdr! (cdr x) x) (display x))", "cyclic"),
        ("(let ((x (list 1 (vector 2)))) (vector-set! (cadr x) 0 x) (write x))", "cyclic"),
        ("(open-input-file \"no such file\")", "cannot read the file: no such file"),
        ("(read (open-input-string \"(1 2\"))", "read: expected a datum"),
    ] {
        let finished = plainly(&format!("(define (a->b x)\n  (list {text}))\n(a->b 1)"));
        let said = finished.message.unwrap_or_default();
        assert_eq!(finished.outcome, Outcome::Fault, "{text}");
        assert!(said.contains(message) && !said.contains(".scm>"), "{said}");
        assert!(
            said.contains("test.scm:2 in a->b") && said.contains("test.scm:3 in top-level"),
            "{said}"
        );
    }
}

#[test]
fn a_handler_never_takes_what_another_scheme_would_do() {
    for (text, message) in [
        ("(expt 2 60)", "61 bits"),
        ("(sqrt -1)", "not supported"),
        ("(string->number \"#e9007199254740993.0\")", "53 bits"),
        ("(string-set! \"a\" 0 #\\b)", "not supported"),
        ("((call/cc values) 1)", "not supported"),
        ("(sort '(2 1) <)", "unbound variable"),
        ("(emergency-exit 3)", "exit with status"),
    ] {
        let said = plainly(&format!("(guard (e (#t 'caught)) {text})")).message;
        assert!(said.is_some_and(|said| said.contains(message)), "{text}");
    }
}

#[test]
fn a_fault_keeps_its_lines_when_it_is_inlined_or_passed_on_by_a_guard() {
    let first = "(define (first x)\n  (car x))\n";
    let said = plainly(&format!("{first}(first 5)")).message.unwrap();
    assert!(
        said.contains("test.scm:2 in first") && said.contains("test.scm:3 in top-level"),
        "{said}"
    );
    for rest in ["(guard (e ((string? e) e)) (first 5))", "(guard (e (#t e)) 1) (first 5)"] {
        let said = plainly(&format!("{first}{rest}")).message.unwrap();
        assert!(
            said.contains("expected a `pair`") && said.contains("test.scm:2 in first"),
            "{said}"
        );
    }
}

#[test]
fn a_program_with_no_form_is_refused() {
    for text in ["", " \n\t\n", "\u{feff}", "; one\n#| two |# #;(three)"] {
        assert!(compiled(text).unwrap_err().contains("the program is empty"), "{text}");
    }
}

#[test]
fn faults_profiles_and_snapshots_give_the_programs_own_names() {
    let point = "(define-record-type <my/point> (make x*) point? (x* point-x))";
    for (text, message) in [
        ("(point-x 1)", "expected a `my/point` record"),
        ("(point-x 1 2)", "`point-x` takes 1 argument"),
        ("(define (a->b) 1) (set! a->b a->b) (a->b 1)", "`a->b` takes 0 argument"),
        ("(call/cc (lambda () 1))", "`lambda` takes 0 argument"),
    ] {
        let said = plainly(&format!("{point} {text}")).message.unwrap();
        assert!(said.contains(message), "{said}");
    }

    let job = scheme(&format!(
        "{point} (define text (make-string 90000 #\\a)) (define *errors* (make (substring text 0 5)))
        (set! text #f) (define later (make-vector 90000 'a+b))"
    ));
    let settings = settings("generational");
    let profile = profile(&job, &settings, &|_| {}).unwrap();
    assert_eq!(
        profile.pinned[0].path.as_deref(),
        Some("global `*errors*` -> my/point.x* -> slice")
    );
    let mut snapshot = Vec::new();
    write_snapshot(&profile, &job, &settings, &mut snapshot).unwrap();
    let snapshot = String::from_utf8(snapshot).unwrap();
    for name in ["global `*errors*`", "global `'a+b`", "my/point", "x*"] {
        assert!(snapshot.contains(&format!("\"{name}\"")), "{name}");
    }
}

#[test]
fn a_generated_accessor_is_shown_at_the_line_of_its_field() {
    let text = "(define-record-type point (point x) point?\n(x x-of))\n(map x-of '(1))";
    let said = plainly(text).message.unwrap();
    assert!(said.contains("(x x-of)") && said.contains("test.scm:3"), "{said}");
}

#[test]
fn a_fault_in_a_macro_is_at_the_line_of_its_use() {
    let said =
        plainly("(define-syntax first (syntax-rules () ((_ x) (car x))))\n\n(first 5)").message;
    assert!(said.unwrap().contains("test.scm:3"));
}

#[test]
fn long_and_wide_programs_compile_and_deep_ones_are_refused() {
    let numbered = |count: usize, item: &dyn Fn(usize) -> String| {
        (0..count).map(item).collect::<Vec<_>>().join(" ")
    };
    let numbers = |count| numbered(count, &|n| n.to_string());
    assert_prints(&format!("(display (apply + '({})))", numbers(100_000)), "4999950000");
    assert_prints(&format!("(display (+ {}))", numbers(3000)), "4498500");
    let symbols = numbered(100_000, &|n| format!("symbol-{n}"));
    assert_prints(&format!("(display (length (memq 'symbol-99990 '({symbols}))))"), "10");
    assert_prints(&format!("(display (length `({} ,1)))", numbers(5000)), "5001");
    let bindings = numbered(400, &|n| format!("(v{n} (* {n} 1))"));
    let names = numbered(400, &|n| format!("v{n}"));
    assert_prints(
        &format!(
            "(let* ({bindings}) (set! v399 0) (display (list (apply + (vector->list (vector {names}))) ((car (list (lambda () (+ {names}))))))))"
        ),
        "(79401 79401)",
    );
    assert_prints(&format!("(display {}0{})", "(+ 1 ".repeat(1500), ")".repeat(1500)), "1500");
    for text in [
        "(".repeat(1_000_000),
        "'".repeat(1_000_000),
        "#;".repeat(1_000_000),
        format!("(cond {})", "(#f 1)".repeat(100_000)),
        format!("(and {})", numbers(100_000)),
        format!("(let* ({}) 1)", "(a 1)".repeat(100_000)),
    ] {
        assert!(compiled(&text).unwrap_err().contains("nests too deeply"));
    }
    assert!(compiled(&"(f)\n".repeat(1_100_000)).unwrap_err().contains("at most 4 MiB"));
}

#[test]
fn a_radix_of_one_and_a_macro_that_doubles_a_long_literal_are_refused() {
    assert!(plainly("(number->string 5 1)").message.unwrap().contains("a radix from 2 to 36"));
    for literal in [format!("#u8({})", "1 ".repeat(20_000)), format!("\"{}\"", "a".repeat(20_000))]
    {
        let text = format!(
            "(define-syntax m (syntax-rules () ((_ () x) x) ((_ (a . b) x) (m b (list x x))))) (m ({}) {literal})",
            "1 ".repeat(12)
        );
        assert!(compiled(&text).err().unwrap().contains("too large"));
    }
}
