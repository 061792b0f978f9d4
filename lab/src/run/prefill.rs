//! Garbage that is in the heap before the program begins, as if another program had just run there.

use gclab_gc::{Bytes, NoRoom, OutOfMemory, Scope, Site, StepError};
use gclab_vm::AnyVm;

/// Each object is small enough for any nursery, and has no references for a collector to count.
const FILLER: [u8; 120] = [0; 120];

/// Ends an attempt with no collection. Its objects then count in none of the program's totals.
struct Abandoned;

impl From<OutOfMemory> for Abandoned {
    fn from(_: OutOfMemory) -> Abandoned {
        Abandoned
    }
}

impl StepError for Abandoned {
    type Final = Abandoned;

    fn into_no_room(self) -> Result<NoRoom, Abandoned> {
        Err(self)
    }
}

/// Allocates this much garbage, or as much as the collector takes before it asks to collect. It needs nothing
/// of a collector but `allocate`, and adds no cost to the program's own allocations.
pub(super) fn prefill(vm: &mut dyn AnyVm, size: Bytes) {
    let (machine, heap) = vm.parts();
    let end = heap.allocation().size + size.words();
    let _: Result<(), Abandoned> = heap.attempt(machine, Scope::Retry, |_, heap| {
        while heap.allocation().size < end && heap.allocate_string(&FILLER, Site(0)).is_ok() {}
        Err(Abandoned)
    });
}
