//! Programs whose live size is steady: the heap must not grow with the run, and a fixed one must suffice.

use gclab_gc::Bytes;
use gclab_lab::run::{Finished, Job, Settings};
use gclab_record::Outcome;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::harness::*;

const HOLDERS: [&str; 9] = [
    "none",
    "table",
    "own-table",
    "symbols",
    "guardian",
    "slow-guardian",
    "representative",
    "two-guardians",
    "guarded-key",
];

/// The parameters of `tests/weak/steady.scm`.
#[derive(Clone, Copy, Debug)]
struct Steady {
    holder: &'static str,
    shape: &'static str,
    words: u64,
    window: u64,
    ballast: u64,
}

impl Steady {
    /// What the program keeps, from the sizes of its objects. A step makes under 300 bytes beside its payload.
    fn live(self) -> u64 {
        24 * self.ballast + self.window * self.step()
    }

    fn step(self) -> u64 {
        8 * self.words + 300
    }

    fn job(self, allocation: u64) -> Job {
        let Steady { holder, shape, words, window, ballast } = self;
        let steps = allocation / self.step();
        job(&format!(
            "tests/weak/steady.scm holder={holder} shape={shape} words={words} window={window} ballast={ballast} steps={steps}"
        ))
    }

    #[track_caller]
    fn run(self, job: &Job, settings: &Settings) -> Finished {
        let finished = quietly(job, settings);
        assert_printed(
            &finished,
            &self.ballast.to_string(),
            &format!("{} {self:?}", settings.spec),
        );
        finished
    }
}

/// Tries `cases` programs for each holder. Objects of 1,500 words and more are large in every collector that has
/// such a notion.
fn for_programs(cases: u32, sizes: &[u64], test: impl Fn(Steady)) {
    for (holder, seed) in HOLDERS.into_iter().zip(1..) {
        let shapes = select(&["vector", "bytes", "cycle"][..]);
        let programs =
            (shapes, select(sizes.to_vec()), 1..40_u64, select(&[0, 40_000][..])).prop_map(
                |(shape, words, window, ballast)| Steady { holder, shape, words, window, ballast },
            );
        let config = Config {
            cases,
            rng_seed: RngSeed::Fixed(seed),
            failure_persistence: None,
            max_shrink_iters: 0,
            ..Config::default()
        };
        let result = TestRunner::new(config).run(&programs, |program| {
            test(program);
            Ok(())
        });
        result.unwrap();
    }
}

/// The short run must be long enough for the heap to find its size: several times the least limit, and the live size.
/// A footprint under `floor` counts as that.
fn assert_flat(program: Steady, floor: Bytes) {
    let short = (24 << 20) + 10 * program.live();
    let jobs = [short, 10 * short].map(|allocation| program.job(allocation));
    for collector in collectors() {
        let footprint =
            |job| program.run(job, &settings(collector)).counters["peak_footprint_bytes"];
        let [short, long] = jobs.each_ref().map(footprint);
        assert!(
            2 * long <= 3 * short.max(floor.0),
            "{collector}: {short} and then {long} for {program:?}"
        );
        assert!(long < (32 << 20) + 16 * program.live(), "{collector}: {long} for {program:?}");
    }
}

#[test]
fn ten_times_the_run_takes_at_most_one_and_a_half_times_the_footprint() {
    for_programs(1, &[500, 1500, 5000], |program| assert_flat(program, Bytes(0)));
}

/// Under a counting collector, small cycles can take longer than the short run to fill the first 8 MiB, which a heap
/// with weak objects is given freely.
#[test]
#[ignore = "slow"]
fn the_footprint_is_flat_for_small_and_huge_objects_too() {
    for_programs(1, &[60, 120, 20_000], |program| {
        // Small objects that wait for three collections fragment `gen-immix`, which then takes longer to settle.
        assert_flat(program, Bytes::mib(if program.holder == "guarded-key" { 16 } else { 8 }))
    });
}

fn assert_fits(program: Steady) {
    let program = Steady { ballast: program.ballast.max(10_000), ..program };
    let heap = 5 * program.live();
    let job = program.job(5 * heap);
    for collector in collectors() {
        program.run(&job, &in_heap(collector, Bytes(heap)));
    }
}

#[test]
fn a_program_that_releases_its_dead_finishes_in_a_few_times_its_live_size() {
    for_programs(1, &[120, 500, 5000], assert_fits);
}

#[test]
#[ignore = "slow"]
fn a_few_times_the_live_size_is_enough_for_more_programs() {
    for_programs(4, &[30, 500, 5000], assert_fits);
}

#[test]
fn there_is_room_to_register_every_saved_object_again() {
    let program =
        Steady { holder: "two-guardians", shape: "vector", words: 30, window: 10, ballast: 40_000 };
    assert_fits(program);
}

#[test]
fn a_program_that_keeps_nothing_drains_buffers_in_a_small_heap() {
    for holder in ["guardian", "slow-guardian"] {
        let program = Steady { holder, shape: "bytes", words: 500, window: 1, ballast: 0 };
        let job = program.job(16 << 20);
        for collector in collectors() {
            for heap in [256, 1024] {
                program.run(&job, &in_heap(collector, Bytes::kib(heap)));
            }
        }
    }
}

#[test]
fn a_heap_that_really_grows_while_weak_objects_die_takes_linear_work() {
    let [short, long] = [4000, 32_000].map(|steps| {
        scheme(&format!(
            "(define guardian (make-guardian)) (define kept '())
            (do ((i 0 (+ i 1))) ((= i {steps}))
              (set! kept (cons (make-vector 250 i) kept)) (guardian (make-vector 250 i)) (guardian))"
        ))
    });
    for collector in collectors() {
        for job in [&short, &long] {
            let counters = quietly(job, &settings(collector)).counters;
            let (traced, allocated) = (counters["bytes_traced"], counters["bytes_allocated"]);
            assert!(traced < 7 * allocated, "{collector}: {traced} traced of {allocated}");
        }
    }
}

#[test]
fn a_heap_that_is_full_of_guarded_objects_says_which_line_registered_them() {
    let job = scheme(
        "(define guardian (make-guardian)) (define (page i) (cons i (make-bytevector 4000 0)))
        (do ((i 0 (+ i 1))) (#f)
          (guardian (list i))
          (guardian (page i)))",
    );
    for collector in collectors() {
        let finished = quietly(&job, &in_heap(collector, Bytes::mib(2)));
        let message = finished.message.unwrap();
        assert_eq!(finished.outcome, Outcome::OutOfMemory, "{collector}: {message}");
        assert!(message.contains("the heap is full of dead guarded objects"), "{message}");
        assert!(message.contains("registered at test.scm:4"), "{message}");
    }
    let kept = scheme(
        "(define guardian (make-guardian))
        (do ((kept '() (cons (make-vector 99) kept))) (#f) (guardian kept))",
    );
    let message = quietly(&kept, &in_heap("immix", Bytes::mib(2))).message.unwrap();
    assert!(message.starts_with("out of memory") && !message.contains("guarded"), "{message}");
}

/// Kept and dropped objects alternate, so the holes between survivors are a little too small for the dropped ones.
#[test]
fn no_collector_thrashes_where_its_free_room_is_in_useless_holes() {
    for (kept, dropped) in [(30, 300), (3, 100), (100, 900)] {
        let job = scheme(&format!(
            "(define kept '())
            (do ((i 0 (+ i 1))) ((= i {}))
              (set! kept (cons (make-vector {kept} i) kept)) (make-vector {dropped} 0))",
            9_000_000 / dropped
        ));
        for collector in collectors() {
            for settings in [settings(collector), in_heap(collector, Bytes::mib(24))] {
                let finished = quietly(&job, &settings);
                assert_eq!(finished.outcome, Outcome::Ok, "{collector}: {:?}", finished.message);
                let counters = finished.counters;
                // Some 80 MB are allocated, and there is always room for 4 MiB.
                let collections = counters["minor_collections"] + counters["full_collections"];
                assert!(collections < 200, "{collector} {kept} {dropped}: {collections}");
            }
        }
    }
}
