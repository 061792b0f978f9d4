//! Every procedure, with every wrong type in every position. The signatures are those of R7RS, and of the manual for
//! `(gclab)`.

use std::fmt::Write;

use super::*;

/// A value of each sort. Those before `float` are immediates, which the compiler treats apart.
const VALUES: [(&str, &str); 22] = [
    ("natural", "1"),
    ("negative", "-200"),
    ("char", r"#\a"),
    ("boolean", "#t"),
    ("null", "'()"),
    ("float", "1."),
    ("fraction", "1.5"),
    ("string", "\"1\""),
    ("wide", "\"é\""),
    ("symbol", "'a"),
    ("list", "(list (list 1))"),
    ("vector", "(vector 1)"),
    ("bytevector", "(bytevector 1)"),
    ("procedure", "list"),
    ("input", "(open-input-string \"a\")"),
    ("output", "(open-output-string)"),
    ("eof", "(eof-object)"),
    ("promise", "(delay 1)"),
    ("error", "(guard (e (#t e)) (error \"a\"))"),
    ("table", "(make-hash-table)"),
    ("box", "(make-weak-box 1)"),
    ("ephemeron", "(make-ephemeron 1 1)"),
];

/// Each class of argument, the sorts that may be in it, and two members. The first is the emptiest, with which a
/// procedure has least need to look at its other arguments.
const CLASSES: [(&str, &str, [&str; 2]); 27] = [
    ("z", "natural negative float fraction", ["0", "1."]),
    ("divisor", "natural negative float fraction", ["2", "2."]),
    ("n", "natural negative float", ["0", "4."]),
    ("n2", "natural negative float", ["1", "2."]),
    ("k", "natural", ["0", "0"]),
    ("end", "natural", ["0", "1"]),
    ("positive", "natural", ["1", "9"]),
    ("radix", "", ["10", "2"]),
    ("char", "char", [r"#\z", r"#\λ"]),
    ("boolean", "boolean", ["#f", "#t"]),
    ("string", "string wide", ["\"\"", "\"λx\""]),
    ("symbol", "symbol", ["'b", "'a"]),
    ("list", "null list", ["'()", "(list (list 1))"]),
    ("chars", "null", ["'()", r"(list #\a)"]),
    ("pair", "list", ["(list 1)", "(list 1 2)"]),
    ("vector", "vector", ["(vector)", r"(vector #\a)"]),
    ("bytevector", "bytevector", ["(bytevector)", "(bytevector 65)"]),
    ("proc", "procedure", [r"(lambda all #\a)", r"(lambda all #\a)"]),
    ("input", "input", ["(open-input-string \"\")", "(open-input-string \"a\")"]),
    ("output", "output", ["(open-output-string)", "(open-output-string)"]),
    ("port", "input output", ["(open-output-string)", "(open-input-string \"a\")"]),
    ("error", "error", [VALUES[18].1; 2]),
    ("table", "table", ["(make-hash-table)", "(make-weak-hash-table)"]),
    ("box", "box", ["(make-weak-box 'a)", "(make-weak-box list)"]),
    ("ephemeron", "ephemeron", ["(make-ephemeron 'a 1)", "(make-ephemeron list 1)"]),
    ("path", "string wide", ["\"Cargo.toml\"", "\"Cargo.toml\""]),
    ("byte", "natural", ["0", "255"]),
];

/// Some procedures, and then the classes of their arguments. One in brackets may be left out with those after it,
/// and what is no class is passed as it stands. A `!` asks for the second member of a class alone.
const SIGNATURES: &str = "
    = < > <= >= : z z [z] [z]
    + * - max min : z [z] [z] [z]
    / : divisor [divisor] [divisor]
    exact? inexact? nan? finite? infinite? zero? positive? negative? abs square floor ceiling truncate round : z
    exact inexact exact->inexact inexact->exact numerator denominator sqrt exp sin cos tan asin acos : z
    log atan : divisor [divisor]
    expt : z z
    odd? even? : n
    quotient remainder modulo floor/ floor-quotient floor-remainder : n n2
    truncate/ truncate-quotient truncate-remainder : n n2
    gcd lcm : n [n] [n]
    exact-integer-sqrt integer->char : k
    number->string : z
    number->string : 5 radix
    string->number : string [radix]
    boolean=? : boolean boolean [boolean]
    symbol=? : symbol symbol [symbol]
    symbol->string : symbol
    car cdr : pair
    set-car! set-cdr! : pair 0
    length reverse list->vector : list
    append : list 0
    append : list list 0
    make-list make-vector : k [0]
    list-tail list-ref : '(1) k
    list-ref : pair 0
    list-set! : pair k 0
    memq memv assq assv : 0 list
    member assoc : 0 list [proc]
    member assoc : '(2) list
    map for-each : proc list [list] [list] [list]
    apply : proc list
    apply : proc 0 0 list
    char=? char<? char>? char<=? char>=? char-ci=? char-ci<? char-ci>? char-ci<=? char-ci>=? : char char [char]
    char-alphabetic? char-numeric? char-whitespace? char-upper-case? char-lower-case? digit-value : char
    char->integer char-upcase char-downcase char-foldcase : char
    make-string : k [char]
    string : char [char]
    string-length string-upcase string-downcase string-foldcase string->symbol open-input-string file-exists? : string
    string-ref : string! k
    string=? string<? string>? string<=? string>=? : string string [string]
    string-ci=? string-ci<? string-ci>? string-ci<=? string-ci>=? : string string [string]
    substring : string k end
    string-append : string [string] [string]
    string->list string-copy string->vector string->utf8 : string [k] [end]
    list->string : chars
    string-map string-for-each : proc string [string]
    vector-length : vector
    vector-ref : vector! k
    vector-set! : vector! k 0
    vector->list vector-copy vector->string : vector [k] [end]
    vector-copy! : vector k vector [k] [end]
    vector-append : vector [vector]
    vector-fill! : vector 0 [k] [end]
    vector-map vector-for-each : proc vector [vector] [vector]
    make-bytevector : k [byte]
    bytevector : byte [byte]
    bytevector-length : bytevector
    bytevector-u8-ref : bytevector! k
    bytevector-u8-set! : bytevector! k byte
    bytevector-copy utf8->string : bytevector [k] [end]
    bytevector-copy! : bytevector k bytevector [k] [end]
    bytevector-append : bytevector [bytevector]
    call/cc call-with-current-continuation : proc
    call-with-values with-exception-handler : proc proc
    dynamic-wind : proc proc proc
    make-parameter : 0 proc
    error-object-message error-object-irritants : error
    call-with-port : port proc
    close-port input-port-open? output-port-open? : port
    close-input-port read read-char peek-char read-line char-ready? : input
    read-string : k input
    open-input-file : path
    call-with-input-file with-input-from-file : path proc
    close-output-port get-output-string newline flush-output-port : output
    display write write-simple : 0 output
    write-char : char output
    write-string : string output [k] [end]
    random : positive
    hash-table-count hash-table->alist : table
    hash-table-contains? hash-table-delete! : table 0
    hash-table-ref/default hash-table-set! : table 0 0
    weak-box-value weak-box-cleared? : box
    ephemeron-key ephemeron-datum ephemeron-broken? : ephemeron";

/// Prints each call that is refused though it is well typed, or accepted though it is not.
const OPENING: &str = "
    (define (is-refused? thunk) (guard (e (#t #t)) (thunk) #f))
    (define (report . words) (write words) (newline))
    (define (right text thunk) (when (is-refused? thunk) (report 'refused text)))
    (define (wrong text sorts . calls)
      (for-each (lambda (sort)
                  (for-each (lambda (call) (unless (is-refused? (lambda () (call ((cdr sort))))) (report (car sort) 'in text)))
                            calls))
                sorts))
    (define (first-class f) (if (procedure? f) f 0))";

/// The checks of one procedure with one list of arguments, of which `member` chooses the values.
fn checks(program: &mut String, name: &str, words: &[&str], member: usize) {
    let class = |word: &str| CLASSES.iter().find(|class| class.0 == word.trim_end_matches('!'));
    let value = |word| match class(word) {
        Some((_, _, members)) => members[if word.ends_with('!') { 1 } else { member }],
        None => word,
    };
    let good: Vec<&str> = words.iter().copied().map(value).collect();
    let call = format!("({name} {})", good.join(" "));
    writeln!(program, "(right {call:?} (lambda () {call}))").unwrap();
    for (position, word) in words.iter().enumerate() {
        let Some((class, sorts, _)) = class(word) else { continue };
        let with = |value| [&good[..position], &[value], &good[position + 1..]].concat().join(" ");
        let [arguments, text] = [with("x"), format!("({name} {})", with("x"))];
        let indirect = format!("((first-class {name}) {arguments})");
        writeln!(
            program,
            "(wrong {text:?} not-{class} (lambda (x) {text}) (lambda (x) {indirect}))"
        )
        .unwrap();
        let immediates = VALUES[..3].iter().filter(|(sort, _)| !sorts.contains(sort));
        for (_, immediate) in immediates.filter(|_| member == 0) {
            let call = format!("({name} {})", with(immediate));
            writeln!(program, "(wrong {call:?} (list (cons 'literal list)) (lambda (x) {call}))")
                .unwrap();
        }
    }
}

fn program() -> String {
    let mut program = OPENING.to_owned();
    for (class, sorts, _) in CLASSES {
        let others = VALUES.iter().filter(|(sort, _)| !sorts.split(' ').any(|own| own == *sort));
        let others: Vec<_> =
            others.map(|(sort, value)| format!("(cons '{sort} (lambda () {value}))")).collect();
        writeln!(program, "(define not-{class} (list {}))", others.join(" ")).unwrap();
    }
    for (names, arguments) in SIGNATURES.lines().filter_map(|line| line.split_once(" : ")) {
        let words: Vec<_> =
            arguments.split(' ').map(|word| word.trim_matches(['[', ']'])).collect();
        let least = words.len() - arguments.matches('[').count();
        for name in names.split_whitespace() {
            for (count, member) in (least..=words.len()).flat_map(|count| [(count, 0), (count, 1)])
            {
                checks(&mut program, name, &words[..count], member);
            }
        }
    }
    program
}

#[test]
fn every_ill_typed_call_is_refused_and_its_well_typed_twin_is_not() {
    let mut printed = tempfile::tempfile().unwrap();
    let watch = Watch { output: Box::new(printed.try_clone().unwrap()), ..Watch::quietly() };
    let finished = run(&scheme(&program()), &settings("generational"), watch);
    std::io::Seek::rewind(&mut printed).unwrap();
    assert_eq!(std::io::read_to_string(printed).unwrap(), "");
    assert_eq!(finished.outcome, Outcome::Ok, "{:?}", finished.message);
}

#[test]
fn a_value_outside_the_range_of_its_type_is_refused() {
    for call in [
        "(quotient 1 0.)",
        "(remainder 1. 0)",
        "(modulo 1. -0.)",
        "(floor/ 1 0.)",
        "(even? +inf.0)",
        "(/ 1. 0)",
        "(exact +nan.0)",
        "(< 2 1 'a)",
        r"(char<? #\b #\a 1)",
        "(vector->list (vector 1 2) 2 1)",
        "(vector-copy (vector) 0 100000000000)",
        "(string->list \"ab\" 3)",
        "(substring \"éa\" 2 1)",
        "(substring \"éa\" 1 3)",
        "(string-ref (substring \"éé\" 0 1) 1)",
        "(make-bytevector 1 256)",
        "(list->string '(97))",
        "(vector->string (vector 97))",
        "(string-map char->integer \"a\")",
        "(assq 1 '(1))",
        "(cadr '(1))",
    ] {
        assert_prints(&format!("(display (guard (e ((error-object? e) 'no)) {call}))"), "no");
    }
}
