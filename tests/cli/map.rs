//! `gclab map`: its page's data and size, and its statuses. `tests/browser/` plays the page.

use gclab::Registry;
use gclab::gc::{Bytes, HeapSize};
use gclab_lab::run::{Job, Program, Settings};
use serde_json::Value;

use crate::harness::*;
use crate::page::Page;

fn page(desk: &Desk) -> Page {
    Page::read(&desk.read("gclab-map.html"))
}

fn frames(page: &Page, pane: usize) -> &[Value] {
    page.index["panes"][pane]["frames"].as_array().unwrap()
}

#[test]
fn with_no_flags_every_collector_finishes_and_collects() {
    let desk = Desk::new();
    desk.gclab("map binary-trees depth=5 --gc fixed-arena,generational,mark-sweep")
        .expect(0, &["in a heap of", "Open gclab-map.html"]);
    for pane in page(&desk).index["panes"].as_array().unwrap() {
        assert_eq!(pane["outcome"], "ok");
        assert!(pane["pauses"].as_u64().unwrap() > 0);
    }
}

#[test]
fn a_page_says_how_many_pauses_it_skips() {
    let desk = Desk::new();
    desk.write("a.asm", "mov r1, 3000\nmore: pack r0, 1\ngc\nsub r1, r1, 1\nbgt r1, 0, more");
    desk.gclab("map a.asm --gc fixed-arena").expect(0, &["3,000 pauses (", "the rest skipped"]);
    let page = page(&desk);
    let mut accounted = 0;
    for frame in frames(&page, 0) {
        let caption = frame["caption"].as_str().unwrap();
        let skipped = caption.split_once("Skipped ").map(|(_, rest)| rest.split(' ').next());
        accounted += skipped.flatten().map_or(0, |count| count.parse().unwrap());
        accounted += u64::from(frame["event"] == "after");
    }
    assert_eq!(accounted, 3000);
}

#[test]
fn a_page_that_is_too_large_keeps_frames_all_along_the_run_and_where_a_heap_runs_out() {
    // A list that is too long to draw as objects stays live, and then arrays die at once.
    let source = "mov r1, 1100\nmov r2, nil\nkeep: pack r2, r2\nsub r1, r1, 1\nbgt r1, 0, keep\nmov r1, 2000\n\
                  drop: array r0, 30, nil\nsub r1, r1, 1\nbgt r1, 0, drop\nget r0, r2, 0";
    let program = Program::from_source(gclab::vm::Source::new("a.asm", source)).unwrap();
    let job = Job::new::<&str>(program, &[]).unwrap();
    let specs = ["fixed-arena", "mark-compact", "generational", "incremental", "no-gc"];
    let panes = specs.map(|spec| Settings {
        heap: HeapSize::Fixed(Bytes::kib(68)),
        ..Settings::new(Registry::builtin().parse(spec).unwrap())
    });
    let map = gclab_lab::analysis::map(&job, &panes, Some(panes[0].heap), &|_| {}).unwrap();
    let thinned = gclab_reports::map::Page::within(&map, 250_000);
    assert!(thinned.html.len() < 250_000 && thinned.summary.contains("skipped"));
    let page = Page::read(&thinned.html);
    let moments = |pane| {
        let mut counts: Vec<_> = frames(&page, pane).iter().map(|it| &it["instructions"]).collect();
        counts.dedup();
        counts
    };
    assert_eq!(moments(0), moments(1));
    let live = &page.picture(1, frames(&page, 1).len() - 1)["cells"]["live"];
    assert_eq!(*live, serde_json::json!(map.panes[1].frames.last().unwrap().cells.live));

    let clocks: Vec<_> = frames(&page, 1).iter().map(|it| it["clock"].as_u64().unwrap()).collect();
    let widest = clocks.array_windows().map(|[earlier, later]| later - earlier).max().unwrap();
    assert!(clocks.len() * 2 < map.panes[1].frames.len());
    assert!(clocks[0] < 100 && widest * 12 < clocks[clocks.len() - 1], "{clocks:?}");
    let failure = &frames(&page, 4).last().unwrap()["instructions"];
    assert_eq!(page.index["panes"][4]["outcome"], "out-of-memory");
    for pane in 0..4 {
        assert!(frames(&page, pane).iter().any(|frame| frame["event"] == "after"));
        assert!(frames(&page, pane).iter().any(|frame| frame["instructions"] == *failure));
    }
}

#[test]
fn a_run_that_fails_is_drawn_as_far_as_it_went() {
    let desk = Desk::new();
    desk.write("a.asm", "pack r0, 1\nget r0, r0, 5").gclab("map a.asm").expect(1, &["a.asm:2"]);
    assert_eq!(frames(&page(&desk), 0).last().unwrap()["allocated"], 16);
    desk.gclab("map long-list --heap 2K").expect(3, &["raise --heap", "Open gclab-map.html"]);
    desk.write("b.asm", "more: pack r0, 1\njmp more")
        .gclab("map b.asm --max-instructions 200")
        .expect(1, &["Open gclab-map.html"]);
    assert_eq!(frames(&page(&desk), 0).last().unwrap()["allocated"], 100 * 16);
}

#[test]
fn an_option_for_resizing_needs_a_heap_that_resizes() {
    let desk = Desk::new();
    desk.write("a.asm", "gc")
        .gclab("map a.asm --gc immix:growth=300")
        .expect(2, &["can do nothing"]);
    desk.gclab("map a.asm --gc immix:growth=300 --heap auto").expect(0, &["resizes itself"]);
}

#[test]
fn too_many_heaps_are_refused() {
    let desk = Desk::new();
    desk.gclab("map fib --gc all --slices share,copy,trim,copy-below:8").expect(2, &["at most 32"]);
    assert!(desk.files(".").is_empty());
}

#[test]
fn the_command_in_a_report_draws_its_workload() {
    let desk = Desk::new();
    desk.write("a b.asm", ".param n = 1 in 0..9, \"n\"\npack r0, 1")
        .gclab("compare 'a b.asm' n=2 --gc immix,refcount --heap 1M --runs 1 --seed 7 --out r")
        .expect(0, &[]);
    let report = desk.read("r/report.html");
    let (_, rest) = report.split_once("To watch its heap: <code>gclab ").unwrap();
    let command = rest.split_once("</code>").unwrap().0;
    assert!(command.contains("--seed=7"), "{command}");
    desk.gclab(command).expect(0, &["a b.asm n=2", "immix: ", "refcount: "]);
}
