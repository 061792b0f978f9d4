//! How a job is run. None of this changes what a program that finishes prints.

use gclab_gc::collectors::PageLinked;
use gclab_gc::{Bytes, HeapSize, Plan, SlicePolicy};
use gclab_record::{PolicyName, SettingsRecord};
use gclab_vm::limits;

use super::registry::{Registry, Spec};
use crate::error::Error;

/// No address space is larger.
const LARGEST_HEAP: Bytes = Bytes(1 << 47);

/// The collector, the heap and the limits of a run.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The collector.
    pub spec: Spec,
    /// The budget.
    pub heap: HeapSize,
    /// The garbage that is in the heap when the program begins, so that the first collection comes sooner.
    pub prefill: Bytes,
    /// What becomes of slices of strings.
    pub slices: SlicePolicy,
    /// Whether the collector is checked against a shadow heap.
    pub verify: bool,
    /// Collect at every Nth allocation.
    pub stress: Option<u64>,
    /// The program faults once it has run this many instructions.
    pub max_instructions: Option<u64>,
    /// The program faults if its stack would be larger.
    pub max_stack: Bytes,
}

impl Settings {
    /// How far a heap that resizes itself may grow, unless another size is given.
    pub const DEFAULT_MAX_HEAP: Bytes = Bytes(SettingsRecord::DEFAULT_MAX_HEAP.0);

    /// A collector, and the defaults for everything else.
    pub fn new(spec: Spec) -> Settings {
        Settings {
            spec,
            heap: HeapSize::UpTo(Settings::DEFAULT_MAX_HEAP),
            prefill: Bytes(0),
            slices: SlicePolicy::Share,
            verify: false,
            stress: None,
            max_instructions: None,
            max_stack: limits::DEFAULT_STACK,
        }
    }

    /// The settings of a run that only looks. Its collector leaves large objects where they are.
    pub fn untimed(&self) -> Settings {
        let most = match self.heap {
            HeapSize::Fixed(size) => size.max(Settings::DEFAULT_MAX_HEAP),
            HeapSize::UpTo(size) => size,
        };
        let spec = Registry::builtin().parse(PageLinked::NAME).expect("it is built in");
        let heap = HeapSize::UpTo(most);
        Settings { spec, heap, prefill: Bytes(0), verify: false, stress: None, ..self.clone() }
    }

    /// The same settings, with the budget and the prefill of a recorded run.
    pub(crate) fn varied_as(&self, run: &SettingsRecord) -> Settings {
        let budget = Bytes(run.max_heap_bytes.0);
        let heap =
            if run.heap_bytes.is_some() { HeapSize::Fixed(budget) } else { HeapSize::UpTo(budget) };
        Settings { heap, prefill: Bytes(run.prefill_bytes.0), ..self.clone() }
    }

    /// Whether the heap's limit moves, within the budget if there is one.
    pub(crate) fn resizes(&self) -> bool {
        self.spec.options.heap_sizing(matches!(self.heap, HeapSize::Fixed(_))).is_some()
    }

    /// The spec, without the options that can do nothing in this heap.
    pub(super) fn acting_spec(&self) -> String {
        let idle = self.spec.options.idle(matches!(self.heap, HeapSize::Fixed(_)));
        let acts =
            |part: &&str| !idle.iter().any(|(name, _)| part.starts_with(&format!("{name}=")));
        self.spec.to_string().split(':').filter(acts).collect::<Vec<_>>().join(":")
    }

    /// The settings as a record holds them.
    pub fn record(&self) -> SettingsRecord {
        let budget = gclab_record::Bytes(self.heap.budget().0);
        SettingsRecord {
            gc: self.spec.to_string(),
            options: self.spec.options.all(),
            heap_bytes: matches!(self.heap, HeapSize::Fixed(_)).then_some(budget),
            max_heap_bytes: budget,
            prefill_bytes: gclab_record::Bytes(self.prefill.0),
            slices: PolicyName(self.slices.to_string()),
            verify: self.verify,
            stress: self.stress,
            max_instructions: self.max_instructions,
            max_stack_bytes: gclab_record::Bytes(self.max_stack.0),
            watching: Vec::new(),
        }
    }
}

/// Reads the size of a heap.
pub fn heap_size(text: &str) -> Result<Bytes, Error> {
    let size = text.parse().map_err(Error::invalid)?;
    if size > LARGEST_HEAP {
        return Err(Error::Invalid(format!("a heap may be at most {LARGEST_HEAP}")));
    }
    Ok(size)
}
