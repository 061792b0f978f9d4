//! Finding a job's peak live size, in untimed runs with full collections.
//!
//! The live size cannot grow faster than the program allocates. So after a collection that finds
//! `live`, with `peak` the most seen so far, none is needed until `1.02 * peak - live` more has been
//! allocated. That rule is slow while the heap grows, so a first pass, spaced in proportion to the
//! live size, finds most of the peak. Both passes cost time in proportion to the allocation.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use gclab_gc::analysis::{Observer, Sample, Sampled};
use gclab_gc::collectors::PageLinked;
use gclab_gc::{Bytes, Collector, HeapSize, Memory, Plan, Roots, Words};
use gclab_vm::{AnyVm, Ending};

use crate::digest::OutputDigest;
use crate::launch::launch;
use crate::record::Survey;
use crate::{Job, Outcome, Record, Registry, Settings, explain};

/// The least allocation between two samples.
const LEAST_SPACING: Words = Words(128);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Pass {
    #[default]
    Coarse,
    Fine,
}

#[derive(Default)]
struct Surveyor {
    pass: Pass,
    found: Survey,
}

impl Observer for Surveyor {
    fn observe(&mut self, _: &Memory, roots: &mut Roots<'_>, sample: Sample) -> Words {
        let live: Words = sample.live + sample.pending;
        if live.bytes() > self.found.peak_live_bytes {
            self.found.peak_live_bytes = live.bytes();
            self.found.peak_live_at = roots.instructions();
        }
        let peak: Words = self.found.peak_live_bytes.words();
        // Roots cost a collection time too, so they widen the spacing.
        let spacing: Words = match self.pass {
            Pass::Coarse => (live + sample.roots) / 2,
            Pass::Fine => peak - live + (peak + sample.roots) / 50,
        };
        spacing.max(LEAST_SPACING)
    }
}

/// Surveys a job, with the limits of `settings` but a collector and a heap of its own. The record
/// has a [`Survey`] if the program finished.
pub fn survey(job: &Job, settings: &Settings) -> Record {
    let settings: Settings = untimed(settings);
    let surveyor: Rc<RefCell<Surveyor>> = Rc::default();
    let mut record: Record = Record::new(job, &settings, Outcome::Ok);
    for pass in [Pass::Coarse, Pass::Fine] {
        surveyor.borrow_mut().pass = pass;
        let digest: OutputDigest = OutputDigest::default();
        let wrap = |inner: Box<dyn Collector>| -> Box<dyn Collector> {
            Box::new(Sampled::new(inner, surveyor.clone()))
        };
        let mut vm: Box<dyn AnyVm> =
            match launch(job, &settings, digest.tap(Box::new(io::sink())), Some(&wrap)) {
                Ok(vm) => vm,
                Err(refusal) => {
                    return Record {
                        outcome: Outcome::HeapRefused,
                        message: Some(refusal),
                        ..record
                    };
                }
            };
        let ending: Ending = vm.run();
        (record.outcome, record.message) = explain::ending(Ok(ending), &mut *vm, &settings);
        record.output = digest.output();
        if record.outcome != Outcome::Ok {
            return record;
        }
    }
    record.survey = Some(surveyor.take().found);
    record
}

/// The settings of a run that only looks. Its collector leaves large objects where they are.
pub fn untimed(settings: &Settings) -> Settings {
    let most: Bytes = match settings.heap {
        HeapSize::Fixed(size) => size.max(Settings::DEFAULT_MAX_HEAP),
        HeapSize::UpTo(size) => size,
    };
    let spec: crate::Spec = Registry::builtin().parse(PageLinked::NAME).expect("it is built in");
    Settings { spec, heap: HeapSize::UpTo(most), ..settings.clone() }
}
