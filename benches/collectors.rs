//! Allocation, the write barrier and collection, for each collector, from Rust.

#[path = "support/pairs.rs"]
mod pairs;

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput};
use gclab::gc::{Bytes, Goal, Plan};
use gclab::rust::NIL;
use pairs::{LEFT, OLD_PAIRS, PAIR, PAIR_BYTES, Pairs, Shape, for_each_collector};

/// The survivors of a minor collection, which fit in any nursery here.
const YOUNG_PAIRS: usize = (128 << 10) / PAIR_BYTES;

fn collector<C: Plan>(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group(C::NAME);
    group.throughput(Throughput::Bytes(PAIR_BYTES as u64)).bench_function("allocate", |bencher| {
        let mut mutator = Pairs::<C>::new(Bytes::mib(16)).mutator;
        bencher.iter(|| mutator.record(PAIR, (NIL, NIL)).expect("there is room"));
    });
    group.throughput(Throughput::Elements(1)).bench_function("barrier", |bencher| {
        let mut mutator = Pairs::<C>::new(Bytes::mib(16)).mutator;
        let old = mutator.record(PAIR, (NIL, NIL)).expect("there is room");
        mutator.collect(Goal::Full).expect("there is room");
        let young = mutator.record(PAIR, (NIL, NIL)).expect("there is room");
        let mut scope = mutator.scope();
        let (old, young) = (scope.local(&old), scope.local(&young));
        bencher.iter(|| scope.set_field(black_box(old), LEFT, black_box(young)));
    });
    for shape in [Shape::List, Shape::Tree, Shape::BottomUp, Shape::Shuffled] {
        for (name, goal, count) in
            [("step", Goal::Step, YOUNG_PAIRS), ("full", Goal::Full, OLD_PAIRS)]
        {
            let mut pairs: Option<Pairs<C>> = None;
            group.throughput(Throughput::Bytes((count * PAIR_BYTES) as u64));
            group.bench_function(format!("{name}/{shape:?}").to_lowercase(), |bencher| {
                let pairs = pairs.get_or_insert_with(|| Pairs::new(Bytes::mib(256)));
                let mut once = |_| pairs.collect_fresh(shape, count, goal);
                bencher.iter_custom(|times| (0..times).map(&mut once).sum());
            });
        }
    }
}

/// What the full collections are held against.
fn memcpy(criterion: &mut Criterion) {
    let from = vec![1_u8; OLD_PAIRS * PAIR_BYTES];
    let mut to = vec![2_u8; OLD_PAIRS * PAIR_BYTES];
    criterion
        .benchmark_group("memcpy")
        .throughput(Throughput::Bytes(from.len() as u64))
        .bench_function("full/tree", |bencher| {
            bencher.iter(|| black_box(&mut to).copy_from_slice(black_box(&from)))
        });
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    memcpy(&mut criterion);
    for_each_collector!(collector(&mut criterion));
    criterion.final_summary();
}
