//! The speed targets that need no other interpreter, each beside what was measured.
//!
//! `cargo bench --bench targets`. Each figure is a median, and a ratio's two sides are measured in turn.
//! After `--`, name the parts to measure: `full`, `pauses`, `start-up`, `rust`, `threads` or `large`. The last
//! takes minutes and 4 GiB, so it is left out unless it is named.

#[path = "support/pairs.rs"]
mod pairs;

use std::hint::black_box;
use std::process::{Command, Stdio};
use std::time::Instant;

use gclab::Registry;
use gclab::gc::collectors::{Immix, MarkCompact, MarkSweep, StickyImmix};
use gclab::gc::{Bytes, CollectionKind, Goal, HeapSize, Plan};
use gclab_lab::run::{Finished, Job, Program, Settings, Watch, run};
use gclab_record::Outcome;
use gclab_reports::Table;
use gclab_reports::format::{duration, significant};
use gclab_reports::stats::median;
use pairs::{OLD_PAIRS, PAIR_BYTES, Pairs, Shape, for_each_collector};
use tempfile::TempDir;

const MILLISECOND: f64 = 1e6;

struct Targets(Table);

impl Targets {
    /// Adds a row for a figure that should be at most `limit`.
    fn add(&mut self, work: &str, measured: f64, limit: f64, show: fn(f64) -> String) {
        let verdict = if measured <= limit { "met" } else { "MISSED" };
        self.0.push([work.to_owned(), show(measured), show(limit), verdict.to_owned()]);
    }
}

fn median_of(count: usize, measure: impl FnMut() -> f64) -> f64 {
    median(std::iter::repeat_with(measure).take(count).collect())
}

fn nanoseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_nanos() as f64
}

fn binary_trees(depth: u32, collector: &str, heap: Option<Bytes>, recording: bool) -> Finished {
    trees("binary-trees", depth, collector, heap, recording)
}

fn trees(
    program: &str,
    depth: u32,
    collector: &str,
    heap: Option<Bytes>,
    recording: bool,
) -> Finished {
    let job = Program::open(program)
        .and_then(|program| Job::new(program, &[format!("depth={depth}")]))
        .expect("it is built in");
    let mut settings = Settings::new(Registry::builtin().parse(collector).expect("it is built in"));
    settings.heap = heap.map_or(settings.heap, HeapSize::Fixed);
    let finished = run(&job, &settings, Watch { recording, ..Watch::quietly() });
    assert_eq!(finished.outcome, Outcome::Ok);
    finished
}

fn full_collection<C: Plan>(targets: &mut Targets) {
    let mut pairs: Pairs<C> = Pairs::new(Bytes::mib(256));
    let from = vec![1_u8; OLD_PAIRS * PAIR_BYTES];
    let mut to = vec![2_u8; OLD_PAIRS * PAIR_BYTES];
    let ratio = median_of(9, || {
        let collection = pairs.collect_fresh(Shape::Tree, OLD_PAIRS, Goal::Full).as_nanos() as f64;
        collection / nanoseconds(|| black_box(&mut to).copy_from_slice(black_box(&from)))
    });
    let limit = if C::NAME == "mark-compact" { 12.0 } else { 4.0 };
    targets.add(
        &format!("{}: full collection of a 64 MiB tree, over memcpy", C::NAME),
        ratio,
        limit,
        significant,
    );
}

fn large_heaps<C: Plan>(targets: &mut Targets) {
    for shape in [Shape::Tree, Shape::BottomUp, Shape::Shuffled, Shape::List] {
        let for_each_byte = |size: Bytes, rounds| {
            let mut pairs: Pairs<C> = Pairs::new(size * 3);
            let count = size.0 as usize / PAIR_BYTES;
            let time = || pairs.collect_fresh(shape, count, Goal::Full).as_nanos() as f64;
            median_of(rounds, time) / size.0 as f64
        };
        let small = for_each_byte(Bytes::mib(64), 3);
        let ratio = for_each_byte(Bytes::mib(1024), 1) / small;
        let work =
            format!("{}: {shape:?}, a byte of 1 GiB over one of 64 MiB ({small:.2} ns)", C::NAME);
        targets.add(&work, ratio, 1.5, significant);
    }
}

fn two_threads<C: Plan>(targets: &mut Targets) {
    let heaps = [
        ("256 MiB tree", Shape::Tree, Bytes::mib(256), 9, 0.62),
        ("64 MiB list", Shape::List, Bytes::mib(64), 15, 1.1),
        ("64 KiB tree", Shape::Tree, Bytes::kib(64), 1001, 1.1),
    ];
    for (name, shape, size, rounds, limit) in heaps {
        let [mut one, mut two] =
            ["threads=1", "threads=2"].map(|threads| Pairs::<C>::with_options(size * 2, [threads]));
        let time = |pairs: &mut Pairs<C>| {
            pairs.collect_fresh(shape, size.0 as usize / PAIR_BYTES, Goal::Full).as_secs_f64()
        };
        let ratio = median_of(rounds, || time(&mut two) / time(&mut one));
        let work = format!("{}: full collection of a {name}, two threads over one", C::NAME);
        targets.add(&work, ratio, limit, significant);
    }
}

fn pauses(targets: &mut Targets) {
    let minor = median_of(3, || {
        let pauses = binary_trees(18, "generational:nursery=1M", None, true).pauses;
        let minor = pauses.iter().filter(|pause| pause.kind == CollectionKind::Minor.name());
        let mut lengths: Vec<u64> = minor.map(|pause| pause.duration_ns).collect();
        lengths.sort_unstable();
        lengths[(lengths.len() * 9).div_ceil(10) - 1] as f64
    });
    targets.add(
        "generational:nursery=1M: p90 minor pause, binary-trees depth=18",
        minor,
        MILLISECOND,
        duration,
    );

    let [incremental, mark_sweep] = ["incremental", "mark-sweep"]
        .map(|collector| binary_trees(20, collector, Some(Bytes::mib(300)), true));
    let p99 = incremental.timing.pause_ns.p99 as f64;
    targets.add(
        "incremental: p99 pause, binary-trees depth=20 --heap 300M",
        p99,
        MILLISECOND,
        duration,
    );
    targets.add(
        "that pause over mark-sweep's longest",
        p99 / mark_sweep.timing.pause_ns.max as f64,
        0.05,
        significant,
    );
}

fn recording(targets: &mut Targets) {
    let time = |recording| nanoseconds(|| drop(binary_trees(13, "generational", None, recording)));
    // The order of the four runs cancels a steady drift.
    let ratio = median_of(51, || {
        let [first, second, third, fourth] = [true, false, false, true].map(time);
        (first + fourth) / (second + third)
    });
    targets.add("a run that keeps every pause, over one that does not", ratio, 1.02, |ratio| {
        format!("{ratio:.3}")
    });
}

fn rust(targets: &mut Targets) {
    let time = |program| {
        trees(program, 18, Registry::DEFAULT, Some(Bytes::mib(96)), false).timing.wall_ns as f64
    };
    let ratio = median_of(5, || time("rust-binary-trees") / time("binary-trees"));
    targets.add("rust-binary-trees depth=18 --heap 96M, over its twin", ratio, 0.35, significant);
}

fn start_up(targets: &mut Targets) {
    let folder = TempDir::new().expect("there is a temporary folder");
    for (name, text, limit) in [
        ("two.asm", "mov r0, 1\ncall 1, print\n", 5.0),
        ("two.scm", "(display 1)\n(newline)\n", 20.0),
    ] {
        let path = folder.path().join(name);
        std::fs::write(&path, text).expect("the folder can be written");
        let mut command = Command::new(env!("CARGO_BIN_EXE_gclab"));
        command.arg("run").arg(path).stdout(Stdio::null());
        let time = median_of(101, || {
            nanoseconds(|| assert!(command.status().expect("gclab starts").success()))
        });
        targets.add(&format!("start-up: gclab run {name}"), time, limit * MILLISECOND, duration);
    }
}

fn threads(targets: &mut Targets) {
    two_threads::<MarkSweep>(targets);
    two_threads::<MarkCompact>(targets);
    two_threads::<Immix>(targets);
    two_threads::<StickyImmix>(targets);
}

type Part = fn(&mut Targets);

const PARTS: [(&str, Part); 7] = [
    ("full", |targets| for_each_collector!(full_collection(targets))),
    ("pauses", pauses),
    ("pauses", recording),
    ("start-up", start_up),
    ("rust", rust),
    ("threads", threads),
    ("large", |targets| for_each_collector!(large_heaps(targets))),
];

fn main() {
    let mut targets = Targets(Table::new(&["work"], &["measured", "at most", "target"]));
    let named: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, measure) in PARTS {
        if named.iter().any(|word| word == name) || named.is_empty() && name != "large" {
            measure(&mut targets);
        }
    }
    println!("{}", targets.0.terminal());
}
