//! The interface for programs in Rust. They are compiled once, and run under every collector through `dyn`.

use gclab_gc::{Bytes, Goal, WeakSort};
use gclab_lab::analysis::profile;
use gclab_lab::run::{Compiled, Finished, Job, Registry, Settings};
use gclab_record::Outcome;
use gclab_vm::rust::{
    Declaration, Error, Field, Gc, Mutator, NIL, Program, Record, Result, Root, Sort,
};

use crate::harness::*;

const PAIR: Record<2> = Record::new(0, "pair", &["first", "rest"]);
const FIRST: Field = PAIR.field("first");
const UNDECLARED: Record<1> = Record::new(9, "secret", &["only"]);

struct Cases;

impl Program for Cases {
    fn declare(&self) -> Declaration {
        Declaration::new("cases", "")
            .text("case", "", &[], "")
            .size("size", Bytes::kib(2), "")
            .float("share", 0.5, "")
            .flag("loud", false, "")
            .record(PAIR)
            .source(file!(), include_str!("rust.rs"))
    }

    fn run<C: Gc>(&self, mutator: &mut Mutator<C>) -> Result<()> {
        match &*mutator.param::<String>("case")? {
            "values" => values(mutator),
            "roots" => roots(mutator),
            "weak" => weak(mutator),
            "prefixes" => prefixes(mutator),
            "recover" => recover(mutator),
            "deep" => deep(mutator, 200_000).map(drop),
            "deep-again" => deep_again(mutator),
            "deep-with-no-roots" => scopes(mutator, 200_000).map(drop),
            mistake => make(mutator, mistake),
        }
    }
}

fn case(line: &str) -> Job {
    let program = Registry::builtin().with_program(Compiled::shared(Cases)).open("CASES").unwrap();
    Job::new(program, &format!("case={line}").split(' ').collect::<Vec<_>>()).unwrap()
}

/// Under every collector, with the verifier, and a collection at every `period`th allocation.
fn assert_always_prints(line: &str, period: u64, policy: &str, expected: &str) {
    for collector in collectors() {
        let slices = policy.parse().unwrap();
        let settings =
            Settings { verify: true, stress: Some(period), slices, ..settings(collector) };
        assert_printed(
            &quietly(&case(line), &settings),
            expected,
            &format!("{collector} {policy}"),
        );
    }
}

fn values<C: Gc>(mutator: &mut Mutator<C>) -> Result<()> {
    let given: (usize, f64, bool) =
        (mutator.param("size")?, mutator.param("share")?, mutator.param("loud")?);
    let whole = mutator.string("a garbage collector, and much else that no slice covers")?;
    let part = mutator.slice(whole, 2..19)?;
    let part = mutator.slice(part, 8..17)?;
    let twice = mutator.concat(&part, &part)?;
    let copy = mutator.copy(&part)?;
    let float = mutator.float(2.5)?;
    let buffer = mutator.buffer(16)?;
    let array = mutator.array_of((&part, &float, 'λ', true, -7, NIL, &buffer))?;
    let view = mutator.slice(&array, 1..5)?;
    let filled = mutator.array(6, &float)?;
    let pair = mutator.record(PAIR, [&view, &filled])?;
    let hash = mutator.scope().hash(&pair);
    mutator.collect(Goal::Full)?;

    let mut scope = mutator.scope();
    assert_eq!((scope.hash(&pair), scope.hash(&part)), (hash, scope.hash(&copy)));
    assert_ne!(scope.hash(&filled), hash);
    scope.set_element(&view, 3, &pair)?;
    scope.copy_elements(&view, 1..3, &filled, 4)?;
    scope.fill(&filled, 0..2, 1)?;
    scope.set_bytes(&buffer, 1, b"xy")?;
    scope.set_float_at(&buffer, 1, 0.25)?;
    let mut sorts = Vec::new();
    for array in [&array, &filled] {
        for index in 0..scope.length(array)? {
            let element = scope.element(array, index)?;
            sorts.push(scope.sort(element));
        }
    }
    let third = scope.element(&filled, 2)?;
    let numbers = (scope.float(third)?, scope.float_at(&buffer, 1)?, scope.byte(&buffer, 2)?);
    let text = [scope.bytes(&twice)?.to_vec(), scope.bytes(&part)?.to_vec()].join(&b' ');
    mutator.write_bytes(&text)?;
    writeln!(mutator, " {given:?} {numbers:?} {sorts:?}")
}

#[test]
fn every_sort_of_value_survives_every_collector_and_slice_policy() {
    let expected = "collectorcollector collector (3072, 0.5, true) (2.5, 0.25, 121) [Text, Float, Char('λ'), \
        Bool(true), Record(0), Nil, Buffer, Int(1), Int(1), Float, Float, Char('λ'), Bool(true)]\n";
    for policy in ["share", "copy", "trim"] {
        assert_always_prints("values size=3K loud=true", 1, policy, expected);
    }
}

/// Thousands of roots come and go in a random order, beside a model of what each holds.
fn roots<C: Gc>(mutator: &mut Mutator<C>) -> Result<()> {
    let mut held: Vec<(Root, i64)> = Vec::new();
    for (round, wanted) in (0..).zip([2000, 3, 500, 1]) {
        while held.len() < wanted {
            let number = round * 10_000 + held.len() as i64;
            let pair = mutator.record(PAIR, (number, NIL))?;
            held.extend([(pair.clone(), number), (pair, number)]);
        }
        mutator.random().shuffle(&mut held);
        held.truncate(wanted);
        mutator.collect(Goal::Full)?;
        for (pair, number) in &held {
            assert_eq!(mutator.scope().int_field(pair, FIRST)?, *number);
        }
    }
    mutator.collect(Goal::Full)
}

#[test]
fn roots_are_dropped_in_any_order_and_then_keep_nothing() {
    assert_always_prints("roots", 150, "share", "");
    let counters = quietly(&case("roots"), &settings("mark-compact")).counters;
    assert_eq!(counters["bytes_at_end"], 24);
    assert_eq!(counters["roots_scanned"] % (2000 + 3 + 500 + 1 + 1), 0);
}

fn weak<C: Gc>(mutator: &mut Mutator<C>) -> Result<()> {
    let guardian = mutator.guardian()?;
    let mut kept = Vec::new();
    let mut weak = Vec::new();
    for number in 0..3 {
        let key = mutator.record(PAIR, (number, NIL))?;
        let datum = mutator.record(PAIR, (number + 10, &key))?;
        weak.push((mutator.weak_box(&key)?, mutator.ephemeron(&key, datum)?));
        match number {
            0 => kept.push(key),
            1 => mutator.guard(&guardian, key)?,
            _ => {}
        }
    }
    let float = mutator.float(1.5)?;
    let strong = mutator.weak_box(float)?;
    mutator.collect(Goal::Full)?;

    let mut scope = mutator.scope();
    let mut seen = Vec::new();
    for (weak_box, ephemeron) in &weak {
        assert_eq!(scope.is_cleared(weak_box)?, scope.is_cleared(ephemeron)?);
        seen.extend([scope.weak_key(weak_box)?, scope.weak_datum(ephemeron)?]);
    }
    seen.extend([scope.take_guarded(&guardian)?, scope.take_guarded(&guardian)?]);
    let first = |found: Option<_>| found.map_or(Ok(-1), |pair| scope.int_field(pair, FIRST));
    let seen = seen.into_iter().map(first).collect::<Result<Vec<_>>>()?;
    assert_eq!(scope.sort(&guardian), Sort::Weak(WeakSort::Guardian));
    let float = scope.weak_key(strong)?.unwrap();
    let float = scope.float(float)?;
    writeln!(mutator, "{seen:?} {float}")
}

#[test]
fn weak_objects_are_cleared_and_guarded_objects_come_back() {
    assert_always_prints("weak", 2, "share", "[0, 10, 1, 11, -1, -1, 1, -1] 1.5\n");
    assert_eq!(surveyed(&case("weak"), &settings("generational")).weak_deaths_seen, 5);
}

/// Keeps from 1 to 100 bytes of each of 100 strings of 10,000.
fn prefixes<C: Gc>(mutator: &mut Mutator<C>) -> Result<()> {
    let mut kept = mutator.root(NIL);
    for length in 1..=100 {
        let long = mutator.string([b'x'; 10_000])?;
        let prefix = mutator.slice(long, 0..length)?;
        kept = mutator.record(PAIR, (prefix, kept))?;
    }
    writeln!(mutator, "done")
}

#[test]
fn a_profile_names_lines_of_rust_and_what_their_slices_pin() {
    let found = profile(&case("prefixes"), &settings("generational"), &|_| {}).unwrap();
    let text = "let long = mutator.string([b'x'; 10_000])?;";
    let line = 1 + include_str!("rust.rs").lines().position(|line| line.trim() == text).unwrap();
    let place = format!("{}:{line}", file!());
    let tallies: Vec<_> =
        found.lines.iter().map(|line| (line.tally.objects, line.tally.bytes.0)).collect();
    assert_eq!(tallies, [(100, 1_000_800), (100, 2400), (100, 2400)]);
    assert_eq!(
        (&found.lines[0].place, &*found.lines[0].text),
        (&format!("{place} in prefixes"), text)
    );
    assert!(found.collapsed_stacks.contains(&format!("prefixes;{place} 1000800\n")));
    let pinned = &found.pinned[0];
    assert_eq!((pinned.held_bytes.0, pinned.visible_bytes.0), (1_000_000, 5050));
    let path = pinned.path.as_ref().unwrap();
    assert!(path.starts_with("a root made at") && path.ends_with("pair.first -> slice"), "{path}");

    let under = |policy: &str| Settings {
        slices: policy.parse().unwrap(),
        ..in_heap("mark-compact", Bytes::kib(200))
    };
    let shared = quietly(&case("prefixes"), &under("share"));
    assert!(shared.message.unwrap().contains("try `run --slices trim`"));
    for policy in ["copy", "trim"] {
        let finished = quietly(&case("prefixes"), &under(policy));
        assert_printed(&finished, "done\n", policy);
        assert_eq!(finished.counters["slices_taken"], 100);
    }
}

/// Fills the heap and lets it go, twice.
fn recover<C: Gc>(mutator: &mut Mutator<C>) -> Result<()> {
    for _ in 0..2 {
        let mut list = mutator.root(NIL);
        let error = loop {
            match mutator.record(PAIR, (0, &list)) {
                Ok(longer) => list = longer,
                Err(error) => break error,
            }
        };
        drop(list);
        let text = mutator.string([b'x'; 2000])?;
        let length = mutator.scope().length(text)?;
        writeln!(mutator, "{} {length}", error.is_out_of_memory())?;
    }
    Ok(())
}

#[test]
fn a_program_may_go_on_after_running_out_of_memory() {
    for collector in collectors() {
        let settings = Settings { verify: true, ..in_heap(collector, Bytes::kib(192)) };
        assert_printed(&quietly(&case("recover"), &settings), "true 2000\ntrue 2000\n", collector);
    }
}

fn deep<C: Gc>(mutator: &mut Mutator<C>, depth: i64) -> Result<Root> {
    let mine = mutator.record(PAIR, (depth, NIL))?;
    let rest = if depth == 0 { mutator.root(NIL) } else { deep(mutator, depth - 1)? };
    mutator.record(PAIR, (mine, rest))
}

/// The table of roots has room to spare by the time of the recursion.
fn deep_again<C: Gc>(mutator: &mut Mutator<C>) -> Result<()> {
    drop((0..500_000).map(|number| mutator.root(number)).collect::<Vec<_>>());
    deep(mutator, 200_000).map(drop)
}

fn scopes<C: Gc>(mutator: &mut Mutator<C>, depth: i64) -> Result<i64> {
    let mine = mutator.scope().int(depth)?;
    Ok(if depth == 0 { 0 } else { std::hint::black_box(scopes(mutator, depth - 1)?) + mine })
}

#[test]
fn a_program_recurses_as_deep_as_its_limit() {
    assert_eq!(quietly(&case("deep"), &settings("immix")).counters["objects_allocated"], 400_002);
    for name in ["deep", "deep-again", "deep-with-no-roots"] {
        let ended =
            quietly(&case(name), &Settings { max_stack: Bytes::mib(1), ..settings("immix") });
        assert!(ended.message.unwrap().starts_with("stack limit"), "{name}");
    }
}

fn make<C: Gc>(mutator: &mut Mutator<C>, mistake: &str) -> Result<()> {
    let array = mutator.array(2, NIL)?;
    let secret = mutator.record(UNDECLARED, (1,))?;
    match mistake {
        "type" => mutator.scope().field(&array, FIRST).map(drop),
        "record" => mutator.scope().field(&secret, FIRST).map(drop),
        "index" => mutator.scope().element(&array, usize::MAX).map(drop),
        "range" => mutator.slice(&array, 1..3).map(drop),
        "copy" => mutator.scope().copy_elements(&array, 0..2, &array, usize::MAX),
        "size" => mutator.buffer(usize::MAX).map(drop),
        "join" => mutator.concat(&array, 1).map(drop),
        "request" => mutator.request_end(),
        "name" => mutator.param::<i64>("sise").map(drop),
        "read" => mutator.param::<i64>("share").map(drop),
        "wide" => mutator.array(1, i64::MAX).map(drop),
        "panic" => panic!("it gave up"),
        _ => Err(Error::new("no such case")),
    }
}

#[test]
fn a_mistake_is_a_fault_at_its_line_and_no_collector_is_blamed() {
    for (mistake, text) in [
        ("type", "expected a `pair` record, found an array"),
        ("record", "found a record with tag 9 and 1 field(s)"),
        ("index", "is not within a length of 2"),
        ("range", "the range 1..3 is not within 0..2"),
        ("copy", "is not within 0..2"),
        ("size", "one object holds at most"),
        ("join", "found an integer"),
        ("request", "came with no `request-start`"),
        ("name", "did you mean `size`"),
        ("read", "`share` is 0.5, which is no i64"),
        ("wide", "61 bits"),
        ("panic", "it gave up"),
        ("_", "the program failed: no such case"),
    ] {
        let Finished { outcome, message, .. } = quietly(&case(mistake), &settings("generational"));
        let message = message.unwrap();
        let arm = |line: &str| line.trim().replace('"', "").starts_with(&format!("{mistake} => "));
        let lines: Vec<_> = include_str!("rust.rs").lines().collect();
        let line = 1 + lines.iter().rposition(|line| arm(line)).unwrap();
        assert_eq!(outcome, Outcome::Fault, "{message}");
        assert!(
            message.contains(text) && message.contains(&format!("rust.rs:{line}")),
            "{message}"
        );
    }
}

#[test]
#[should_panic(expected = "two programs are called `cases`")]
fn a_name_is_registered_once() {
    drop(
        Registry::builtin()
            .with_program(Compiled::shared(Cases))
            .with_program(Compiled::shared(Cases)),
    );
}
