//! Reading, writing and comparing data in Scheme.

use super::*;

#[test]
fn a_port_reads_in_pieces_and_loses_nothing_at_their_edges() {
    let line = |number: usize| {
        format!("(λ{} \"a\\tb€\" #\\x41 . {number}) #| c |#", "x".repeat(number % 37))
    };
    let mut lines: Vec<_> = (0..9000).map(line).collect();
    lines[70] = "y".repeat(9000);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("data");
    let text = format!("\u{feff}{}", lines.join("\r\n"));
    fs::write(&path, &text).unwrap();
    let by_line = lines.join("\n") + "\n";
    for (step, expected) in [
        ("(read-line port)) (display x) (newline)", by_line.clone()),
        ("(read-string 777 port)) (display x)", lines.join("\r\n")),
        (
            "(read port)) (write x) (newline)",
            by_line.replace("#\\x41", "#\\A").replace(" #| c |#", ""),
        ),
    ] {
        let (read, show) = step.split_once(")) ").unwrap();
        for port in ["(current-input-port)".to_owned(), format!("(open-input-file {path:?})")] {
            let program =
                format!("(define port {port}) (do ((x {read}) {read}))) ((eof-object? x)) {show})");
            let job =
                Job { input: Some(Input::new("in", text.clone().into())), ..scheme(&program) };
            let finished = quietly(&job, &in_heap("mark-compact", Bytes::kib(150)));
            assert_printed(&finished, &expected, &program[..100]);
            let digests: Vec<_> = finished.files_read.into_iter().map(|file| file.digest).collect();
            assert_eq!(digests == [digest(text.as_bytes())], port.contains("file"));
        }
    }
}

/// Source for an expression that builds a random datum without either reader's help.
fn random_datum(random: &mut Random, depth: u32) -> String {
    const PARTS: [&str; 30] = [
        "a", "T", "#", "t", "\\", "|", "\"", ".", "+", "-", "1", "e", "i", "inf.0", "NAN.0", "/",
        "@", ",", "'", ";", "(", "]", " ", "\n", "\r", "\0", "λ", "\u{a0}", "\u{feff}", "x",
    ];
    let text: String = (0..random.below(4)).map(|_| PARTS[random.below(30) as usize]).collect();
    let characters: Vec<_> =
        text.chars().map(|each| format!("(integer->char {})", u32::from(each))).collect();
    let string = format!("(string {})", characters.join(" "));
    let choice = random.below(if depth == 0 { 8 } else { 12 });
    let mut items =
        |count| (0..count).map(|_| random_datum(random, depth - 1)).collect::<Vec<_>>().join(" ");
    match choice {
        0..=2 => format!("(string->symbol {string})"),
        3 => string,
        4 => characters.first().map_or("(bytevector 0 255)", String::as_str).to_owned(),
        5 => format!("(- {} 500)", random.below(1000)),
        6 => format!("(* {} (expt 7.0 (- {} 400)))", random.below(3) * 2 + 1, random.below(800)),
        7 => format!("(= 0 {})", random.below(2)),
        8 => format!("(cons {})", items(2)),
        9 => format!("(vector {})", items(2)),
        _ => format!("(list {})", items(3)),
    }
}

#[test]
fn what_write_writes_both_readers_read() {
    let mut random = Random::new(19);
    let data: Vec<_> = (0..700).map(|_| random_datum(&mut random, 2)).collect();
    let data = format!("(define data (list {}))", data.join("\n"));
    let file = tempfile::NamedTempFile::new().unwrap();
    let watch = Watch { output: Box::new(file.reopen().unwrap()), ..Watch::quietly() };
    run(&scheme(&format!("{data} (write data)")), &settings("generational"), watch);
    let written = fs::read_to_string(file.path()).unwrap();
    let program = format!(
        "{data} (define (check read) (for-each (lambda (a b) (unless (equal? a b) (error \"differ\" a b))) data read) (display (length read)))
        (check '{written}) (check (read))"
    );
    let job = Job { input: Some(Input::new("in", written.into())), ..scheme(&program) };
    assert_printed(&quietly(&job, &settings("generational")), "700700", "random data");

    let text =
        "(\"a\\\n\n b\\  \n\t c\" +INF.0 #T #False #U8(1) #\\X41 #!fold-case Ab #!no-fold-case Cd)";
    let job = Job {
        input: Some(Input::new("in", text.into())),
        ..scheme(&format!("(write '{text}) (write (read))"))
    };
    assert_printed(
        &quietly(&job, &settings("generational")),
        &"(\"a\\n bc\" +inf.0 #t #f #u8(1) #\\A ab Cd)".repeat(2),
        text,
    );
}

#[test]
fn read_takes_any_white_space_as_source_does() {
    assert_prints(
        "(write (read (open-input-string \"(a\u{a0}b\u{3000}mini-i\r\n)\")))",
        "(a b mini-i)",
    );
}

#[test]
fn equal_ends_on_cycles_and_shared_structure_and_leaves_them_whole() {
    let program = "
        (define (ring . items) (set-cdr! (list-tail items (- (length items) 1)) items) items)
        (define (knot) (let ((v (vector 0 1))) (vector-set! v 0 (list v)) v))
        (define (doubled n leaf) (if (= n 0) leaf (let ((half (doubled (- n 1) leaf))) (cons half (vector half)))))
        (define a (ring 1 2))
        (write (list (equal? a (ring 1 2 1 2 1 2)) (equal? a (ring 1 2 1)) (equal? (knot) (knot))
                     (equal? (doubled 200 1) (doubled 200 1)) (equal? (cons (doubled 200 1) 1) (cons (doubled 200 1) 2))
                     (car a) (cadr a)))";
    assert_prints(program, "(#t #f #t #t #f 1 2)");
}

#[test]
fn json_fields_agrees_with_another_parser_and_refuses_what_is_not_json() {
    let with_input =
        |text: &str| Job { input: Some(Input::new("in", text.into())), ..job("json-fields") };
    let text = "\u{feff}{\"name\": \"a\\u00e9\\ud83d\\ude00\\n\", \"name\": \"λ\", \"b\": [{\"name\": 1}, {}, [], -0.5E+3, 123456789012345678901]}\r\n\
        [true,null,{\"na\\u006de\":\"\"}] 7\n";
    assert!(with_input(text).expected_output().unwrap().starts_with("values 16 kept 3"));
    checked(&with_input(text), &settings("generational"));
    for text in [
        "{",
        "[1,]",
        "{\"a\" 1}",
        "01",
        "1.",
        "+1",
        "tru",
        "truefalse",
        "\"\\q\"",
        "\"\\ud800\"",
        "\"a\nb\"",
        "1e999",
        &"[".repeat(200),
    ] {
        let message = run(&with_input(text), &settings("generational"), Watch::quietly()).message;
        assert!(message.is_some_and(|message| message.contains("bad JSON")), "{text}");
    }
}

#[test]
fn a_table_takes_linear_time_for_keys_that_differ_deep_inside_or_late() {
    for key in [
        "(string->utf8 (string-append \"a long and common prefix/\" (number->string i)))",
        "(let ((all (make-vector 40 0))) (vector-set! all 39 i) all)",
        "(vector (vector 0 0 0 0 i))",
        "(list 'a (list 'b (list 'c (list 'd i))))",
        "(let ((ring (list 0 i))) (set-cdr! (cdr ring) ring) ring)",
    ] {
        let [few, many] = [50, 500].map(|count| {
            let finished = plainly(&format!(
                "(define table (make-hash-table)) (define (key i) {key})
                 (do ((i 1000 (+ i 1))) ((= i (+ 1000 {count}))) (hash-table-set! table (key i) i))
                 (display (list (hash-table-count table) (hash-table-ref/default table (key 1007) #f)))"
            ));
            assert_printed(&finished, &format!("({count} 1007)"), key);
            finished.counters["instructions"]
        });
        assert!(many < 12 * few, "{key}: {few} {many}");
    }
}

#[test]
fn an_error_that_holds_itself_is_printed() {
    assert_prints(
        "(define l (list 1)) (define e (guard (x (#t x)) (error \"a\" l))) (set-car! l e) (display e)",
        "#<error: a (#<error>)>",
    );
}
