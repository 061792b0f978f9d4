//! The messages that say why a run did not finish.

use std::io::ErrorKind;

use gclab_gc::analysis::Reach;
use gclab_gc::{Bytes, Collector, Heap, HeapSize, OutOfMemory, OutOfMemoryReason, Roots, Words};
use gclab_vm::{AnyVm, Ending, Machine};

use crate::{Outcome, Settings, panics};

/// The outcome of a run that ended or panicked, and its message.
pub(crate) fn ending(
    ending: Result<Ending, String>,
    vm: &mut dyn AnyVm,
    settings: &Settings,
) -> (Outcome, Option<String>) {
    let explained: Result<(Outcome, Option<String>), String> = ending.and_then(|ending: Ending| {
        // Looking at a heap that a faulty collector damaged may panic too.
        panics::catch(|| match ending {
            Ending::Finished => (Outcome::Ok, None),
            Ending::Fault(fault) => {
                (Outcome::Fault, Some(format!("{fault}{}", vm.parts().0.backtrace())))
            }
            Ending::OutOfMemory(lack) => {
                (Outcome::OutOfMemory, Some(out_of_memory(lack, vm, settings)))
            }
            Ending::Output(error) if error.kind() == ErrorKind::BrokenPipe => {
                (Outcome::OutputClosed, None)
            }
            Ending::Output(error) => {
                (Outcome::Fault, Some(format!("cannot write the output: {error}")))
            }
        })
    });
    explained
        .unwrap_or_else(|panic: String| (Outcome::CollectorFault, Some(faulty(settings, &panic))))
}

pub(crate) fn faulty(settings: &Settings, problem: &str) -> String {
    format!("the collector `{}` is faulty: {problem}", settings.spec)
}

fn out_of_memory(lack: OutOfMemory, vm: &mut dyn AnyVm, settings: &Settings) -> String {
    let (machine, heap): (&mut Machine, &mut Heap<dyn Collector>) = vm.parts();
    let (live, objects): (Words, u64) =
        Reach::default().live(&heap.memory, &mut Roots::new(machine));
    let (budget, flag): (Bytes, &str) = match settings.heap {
        HeapSize::Fixed(size) => (size, "--heap"),
        HeapSize::UpTo(size) => (size, "--max-heap"),
    };
    let reason: &str = match lack.reason {
        _ if !settings.spec.collector.reclaims => "this collector frees nothing",
        OutOfMemoryReason::NoRoom => "a full collection did not make room",
        OutOfMemoryReason::Thrashing => {
            "five full collections in a row each made room for under 2% of the live size"
        }
        OutOfMemoryReason::Overshoot => {
            "a native overshot the budget, and a full collection did not win it back"
        }
    };
    format!(
        "out of memory: {reason}\n  \
         asked for  {}\n  \
         live       {} in {objects} object(s)\n  \
         budget     {budget} under `{}`, copy reserve and side tables included; raise {flag}{}",
        lack.requested,
        live.bytes(),
        settings.spec,
        machine.backtrace(),
    )
}
