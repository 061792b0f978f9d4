//! How a job is run. None of this changes what a program that finishes prints.

use gclab_gc::{Bytes, HeapSize, SlicePolicy};
use gclab_vm::limits;

use crate::Spec;
use crate::record::SettingsRecord;

/// The collector, the heap and the limits of a run.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The collector.
    pub spec: Spec,
    /// The budget.
    pub heap: HeapSize,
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
    pub const DEFAULT_MAX_HEAP: Bytes = Bytes::mib(4096);

    /// A collector, and the defaults for everything else.
    pub fn new(spec: Spec) -> Settings {
        Settings {
            spec,
            heap: HeapSize::UpTo(Settings::DEFAULT_MAX_HEAP),
            slices: SlicePolicy::Share,
            verify: false,
            stress: None,
            max_instructions: None,
            max_stack: limits::DEFAULT_STACK,
        }
    }

    /// The settings as a record holds them.
    pub fn record(&self) -> SettingsRecord {
        SettingsRecord {
            gc: self.spec.to_string(),
            options: self.spec.options.all(),
            heap_bytes: matches!(self.heap, HeapSize::Fixed(_)).then(|| self.heap.budget()),
            max_heap_bytes: self.heap.budget(),
            slices: self.slices,
            verify: self.verify,
            stress: self.stress,
            max_instructions: self.max_instructions,
            max_stack_bytes: self.max_stack,
        }
    }
}
