//! The messages that say why a run did not finish.

use std::io::ErrorKind;

use gclab_gc::verify::Finding;
use gclab_gc::{Collector, Heap, OutOfMemory, OutOfMemoryReason, SlicePolicy};
use gclab_record::profile::{Line, PinnedLine, Tally};
use gclab_record::{Bytes, Outcome, Pinning};
use gclab_vm::{AnyVm, Ending, Machine};

use super::census;
use super::panics::{self, Unwound};
use super::settings::Settings;
use super::stored::stored;

/// How many source lines an out-of-memory message lists.
const LINES: usize = 5;

/// The outcome of a run that ended or panicked, and its message.
pub(crate) fn ending(
    ending: Result<Ending, Unwound>,
    vm: &mut dyn AnyVm,
    settings: &Settings,
) -> (Outcome, Option<String>) {
    let explained = ending.and_then(|ending| {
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
    explained.unwrap_or_else(|unwound| {
        let (outcome, message) = cut_short(settings, unwound, Some(vm.parts().0));
        (outcome, Some(message))
    })
}

pub(crate) fn cut_short(
    settings: &Settings,
    unwound: Unwound,
    machine: Option<&Machine>,
) -> (Outcome, String) {
    let problem = match (unwound, machine) {
        (Unwound::Refused(refusal), _) => return (Outcome::HeapRefused, refusal.to_string()),
        (Unwound::Finding(finding), Some(machine)) => described(&finding, machine),
        (Unwound::Finding(finding), None) => finding.problem,
        (Unwound::Panic(panic), Some(machine)) if machine.owns_panic(&panic.file) => {
            return (Outcome::Fault, format!("the program failed: {}", panic.message));
        }
        (Unwound::Panic(panic), _) if settings.verify => panic.message,
        (Unwound::Panic(panic), _) => {
            panic.message + "\n  `run --verify` may find the cause, which can be much earlier"
        }
    };
    (Outcome::CollectorFault, format!("the collector `{}` is faulty: {problem}", settings.spec))
}

fn described(
    Finding { when, problem, object, path, store }: &Finding,
    machine: &Machine,
) -> String {
    let line = |site| {
        let place = machine.place(site);
        format!("{place}  {}", place.text).trim_end().to_owned()
    };
    let mut text = format!("{when}, {problem}");
    if let Some((header, address)) = object {
        let name = machine.type_name(*header);
        let Bytes(size) = stored(header.size().bytes());
        text += &format!(
            "\n  object        {name} of {size} bytes, last seen at word {}",
            address.index()
        );
        text += &format!("\n  allocated at  {}", line(header.site()));
    }
    text.extend(path.iter().map(|path| format!("\n  path          {}", machine.path_name(path))));
    text.extend(store.map(|site| format!("\n  stored by     {}", line(site))));
    text
}

fn out_of_memory(lack: OutOfMemory, vm: &mut dyn AnyVm, settings: &Settings) -> String {
    let (machine, heap) = vm.parts();
    let lines = census::live_lines(machine, heap.memory());
    let Tally { objects, bytes: live } = census::total(&lines);
    let pinned = census::pinned_lines(machine, heap.memory(), 0);
    let guarded = census::guarded_lines(machine, heap.memory());
    let budget = settings.heap.budget();
    let reason = match lack.reason {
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
         live       {live} in {objects} object(s)\n  \
         budget     {budget} under `{}`, copy reserve and side tables included{}{}{}{}\nthe program was{}",
        lack.requested,
        settings.spec,
        waste(heap, live, lack, settings),
        largest_lines(&lines, live),
        guardian_advice(&guarded, live),
        slice_advice(&pinned, live, settings.slices),
        machine.backtrace(),
    )
}

/// Empty unless something other than live data filled the heap.
fn waste(
    heap: &Heap<dyn Collector>,
    live: Bytes,
    lack: OutOfMemory,
    settings: &Settings,
) -> String {
    let memory = heap.memory();
    let needed = live.0 + lack.requested.0;
    let held = (memory.footprint() - memory.held_back()).bytes();
    let garbage = heap.left_by_last_collection().bytes().0.saturating_sub(live.0);
    // No algorithm needs more than a copy reserve and some rounding.
    let is_unexplained = held.0 > needed * 3 / 2 || memory.budget().bytes().0 > needed * 3;
    if !settings.spec.collector.reclaims || !is_unexplained {
        String::new()
    } else if garbage > needed / 2 {
        format!(
            "\nlive data did not fill the heap: the collector leaks, and has kept {} of dead objects",
            Bytes(garbage)
        )
    } else {
        format!(
            "\nlive data did not fill the heap: the collector holds {held} and reserves {}; the rest is lost to fragmentation, to its own blocks and tables, or to a leak",
            memory.held_back().bytes()
        )
    }
}

fn largest_lines(lines: &[Line], live: Bytes) -> String {
    let heading =
        if lines.is_empty() { "" } else { "\nthese lines allocated most of the live heap" };
    let line = |Line { place, text, tally, .. }: &Line| {
        format!("\n  {:>10} {:>4}%  {place}  {text}", tally.bytes, tally.bytes.0 * 100 / live.0)
            .trim_end()
            .to_owned()
    };
    heading.to_owned() + &lines.iter().take(LINES).map(line).collect::<String>()
}

/// Empty unless dead objects that wait in guardians are most of the live heap.
fn guardian_advice(lines: &[Line], live: Bytes) -> String {
    let Tally { objects, bytes } = census::total(lines);
    if bytes.0 * 2 <= live.0 {
        return String::new();
    }
    format!(
        "\nthe heap is full of dead guarded objects: {objects} of them wait in guardians and hold {bytes}, \
         most of it registered at {}\n  take them from the guardian more often; none is freed until it is taken",
        lines[0].place,
    )
}

/// Empty unless slices pin most of the live heap.
fn slice_advice(lines: &[PinnedLine], live: Bytes, policy: SlicePolicy) -> String {
    let total = |figure: fn(&PinnedLine) -> Bytes| -> Bytes { lines.iter().map(figure).sum() };
    let pinned = total(PinnedLine::pinned);
    if pinned < Pinning::NOTABLE || pinned.0 * 2 <= live.0 {
        return String::new();
    }
    let in_arrays = total(|line| if line.arrays { line.pinned() } else { Bytes(0) });
    let cure = match policy {
        _ if in_arrays.0 * 2 > pinned.0 => {
            "they are views of arrays, which no slice policy cuts; `clone` those that are kept"
        }
        SlicePolicy::Trim(_) => "try a smaller fraction, as in `run --slices trim:0.1`",
        _ => "try `run --slices trim`",
    };
    format!(
        "\nslices pin {pinned} of it: {} is held for the {} that they cover, most of it from {}\n  {cure}",
        total(|line| line.held_bytes),
        total(|line| line.visible_bytes),
        lines[0].place,
    )
}
