//! A cell's runs differ in where their collections fall, and yet each can be repeated.

use serde_json::Value;

use crate::harness::*;

/// Builds a list of 1.2 MB and drops it, 24 times, so that collections lock in step with it.
const SAWTOOTH: &str = "mov r2, 24\nround: mov r0, nil\nmov r1, 50000\n\
    again: pack r0, r0, 1\nsub r1, r1, 1\nbgt r1, 0, again\nsub r2, r2, 1\nbgt r2, 0, round";

fn number(record: &Value, pointer: &str) -> u64 {
    record.pointer(pointer).map_or(0, |value| value.as_u64().unwrap())
}

fn numbers(records: &[Value], pointer: &str) -> Vec<u64> {
    records.iter().map(|record| number(record, pointer)).collect()
}

/// Makes a run again from its record, as a user would.
fn assert_repeats(desk: &Desk, record: &Value) {
    let settings = &record["settings"];
    let heap =
        settings["heap_bytes"].as_u64().map_or(String::new(), |size| format!("--heap {size}"));
    let prefill = number(settings, "/prefill_bytes");
    desk.gclab(&format!(
        "run a.asm --gc {} {heap} --prefill {prefill} --json r.json",
        settings["gc"]
    ))
    .expect(0, &[]);
    assert_eq!(desk.json("r.json")["counters"], record["counters"]);
}

#[test]
fn heaps_a_tenth_apart_differ_severalfold_in_work_only_if_runs_are_not_spread() {
    let desk = Desk::new();
    desk.write("a.asm", SAWTOOTH);
    let gap = |flags: &str, folder: &str| {
        let sweep = "compare a.asm --gc mark-compact --heap-factors 3.9,4.3 --explain none";
        desk.gclab(&format!("{sweep} {flags} --out {folder}")).expect(0, &[]);
        let traced = numbers(&desk.records(folder, "timed"), "/counters/bytes_traced");
        let (smaller, larger) = traced.split_at(traced.len() / 2);
        smaller.iter().sum::<u64>() as f64 / larger.iter().sum::<u64>() as f64
    };
    assert!(gap("--no-spread --runs 2", "alike") > 3.0);
    assert!((0.5..2.0).contains(&gap("", "spread")));
    let swing = number(&desk.records("spread", "survey")[0], "/survey/live_swing_bytes");
    assert!((1_170_000..=1_200_000).contains(&swing), "{swing}");
    assert_repeats(&desk, &desk.records("spread", "timed")[3]);
}

#[test]
fn a_size_that_was_given_stays_and_its_first_collection_moves() {
    let desk = Desk::new();
    desk.write("a.asm", SAWTOOTH.replace("24", "8"))
        .gclab("compare a.asm --gc generational:nursery=1M --heap 8M,auto --runs 3 --out r")
        .expect(0, &[]);
    let records = desk.records("r", "timed");
    assert!(records[..3].iter().all(|record| record["settings"]["heap_bytes"] == 8 << 20));
    for cell in records.chunks(3) {
        let mut traced = numbers(cell, "/counters/bytes_traced");
        traced.dedup();
        assert_eq!(traced.len(), 3);
        assert_eq!(numbers(cell, "/counters/bytes_allocated"), [8 * 50_000 * 24; 3]);
        assert_repeats(&desk, &cell[2]);
    }
    assert_eq!(number(&records[0], "/settings/prefill_bytes"), 0);
    assert_eq!(numbers(&desk.records("r", "explanation"), "/placement/repetition"), [1]);

    // The seed and the first run decide the rest, so a resumed sweep makes the same runs.
    std::fs::remove_file(desk.path("r/records/w001-a-asm-c01-generational-h01-r003.json")).unwrap();
    desk.gclab("compare --resume r").expect(0, &[]);
    assert_eq!(desk.records("r", "timed")[2]["counters"], records[2]["counters"]);
}

#[test]
fn only_the_stated_heap_fails_a_cell_and_the_report_tells_of_a_near_miss() {
    let desk = Desk::new();
    // Two arenas need 4,000,000 bytes and a little more.
    desk.write("a.asm", "buffer r0, 1999992")
        .gclab("compare a.asm --gc fixed-arena --heap-factors 1.99,2.02 --runs 3 --explain none --out r")
        .expect(0, &["a.asm only just finishes under fixed-arena in a heap of 2.02×"]);
    let outcomes: Vec<_> =
        csv_rows(&desk, "r/cells.csv").into_iter().map(|row| row["outcome"].clone()).collect();
    assert_eq!(outcomes, ["out-of-memory", "ok"]);
    let mut records = desk.records("r", "timed");
    records.retain(|record| record["placement"]["fell_back"] == true);
    assert_eq!(numbers(&records, "/settings/heap_bytes"), [4_040_000]);
}

#[test]
fn heap_factors_can_multiply_the_least_minimum_heap() {
    let desk = Desk::new();
    desk.write("a.asm", "buffer r0, 299992").write(
        "e.toml",
        "gc = ['fixed-arena', 'page-linked']\nheap-base = 'minheap'\nheap-factors = [1, 2.5]\n\
         runs = 1\nexplain = 'none'\n[[workload]]\nprogram = 'a.asm'",
    );
    desk.gclab("compare e.toml --out r").expect(0, &[]);
    let records = desk.records("r", "timed");
    let outcomes: Vec<_> = records.iter().map(|record| record["outcome"].clone()).collect();
    assert_eq!(outcomes, ["out-of-memory", "ok", "ok", "ok"]);
    // One object that is never copied needs little more than its own size.
    let [least, larger, ..] = numbers(&records, "/settings/heap_bytes")[..] else { panic!() };
    assert!((300_000..304_000).contains(&least) && larger == least * 5 / 2, "{least} {larger}");
    desk.gclab("compare a.asm --heap-base minheap --heap 1M").expect(2, &["give heap factors too"]);
}
