//! Putting a machine together for a job.

use std::io::Write;

use gclab_gc::verify::{Stress, Verifier};
use gclab_gc::{Bytes, Collector, Heap, HeapSize, MapError, Memory, Trimming};
use gclab_vm::{AnyVm, Setup, Vm};

use super::host::available_memory;
use super::job::Job;
use super::prefill::prefill;
use super::registry::Spec;
use super::settings::Settings;
use crate::error::Error;

/// A smaller heap is not worth asking the system about.
const SURELY_FITS: Bytes = Bytes::mib(64);

/// Puts something around a collector.
pub(crate) type Wrap<'a> = &'a dyn Fn(Box<dyn Collector>) -> Box<dyn Collector>;

/// A machine for an analysis, or why the host would not provide the heap.
pub(crate) fn launch(
    job: &Job,
    settings: &Settings,
    output: Box<dyn Write>,
    wrap: Option<Wrap<'_>>,
) -> Result<Box<dyn AnyVm>, Error> {
    // A program in Rust can be stopped only where it is compiled for any collector.
    let bare: Wrap<'_> = &|collector| collector;
    let wrap = wrap.or(job.program.rust.is_some().then_some(bare));
    launch_verified(job, settings, output, wrap, None)
}

/// A machine with a verifier nearest to the collector. Any wrapped collector runs in the one shared
/// interpreter, or the one shared copy of a program in Rust.
pub(crate) fn launch_verified(
    job: &Job,
    settings: &Settings,
    output: Box<dyn Write>,
    wrap: Option<Wrap<'_>>,
    verifier: Option<&Verifier>,
) -> Result<Box<dyn AnyVm>, Error> {
    let sizing = settings.spec.options.heap_sizing(matches!(settings.heap, HeapSize::Fixed(_)));
    let mut memory = new_memory(settings.heap, sizing.is_some())?;
    let Spec { collector, options } = &settings.spec;
    let rust = job.program.rust.as_ref();
    let timed_rust =
        rust.filter(|_| settings.max_instructions.is_none()).and_then(|code| code.timed(collector));
    let is_bare = wrap.is_none() && verifier.is_none() && settings.stress.is_none();
    let mut vm = if is_bare && (rust.is_none() || timed_rust.is_some()) {
        let setup = setup(job, settings, output);
        let mut vm = match rust.zip(timed_rust) {
            Some((code, make)) => make(code, memory, options, settings.slices, setup),
            None => (collector.own_vm)(
                job.program.unit.clone(),
                memory,
                options,
                settings.slices,
                setup,
            ),
        };
        vm.parts().1.set_slice_policy(settings.slices);
        vm
    } else {
        let mut wrapped = (collector.boxed)(&mut memory, options);
        if let Some(verifier) = verifier {
            wrapped = Box::new(verifier.wrap(wrapped, &mut memory));
        }
        wrapped = Box::new(Trimming::new(wrapped, settings.slices));
        if let Some(period) = settings.stress {
            wrapped = Box::new(Stress::new(wrapped, period));
        }
        if let Some(wrap) = wrap {
            wrapped = wrap(wrapped);
        }
        launch_with(job, settings, output, memory, wrapped)
    };
    if let Some(sizing) = sizing {
        vm.parts().1.set_sizing(sizing);
    }
    prefill(&mut *vm, settings.prefill);
    Ok(vm)
}

/// A machine in the shared interpreter, with a collector that is already made.
pub(crate) fn launch_with(
    job: &Job,
    settings: &Settings,
    output: Box<dyn Write>,
    memory: Memory,
    collector: Box<dyn Collector>,
) -> Box<dyn AnyVm> {
    let mut heap = Heap::new(memory, collector);
    heap.set_slice_policy(settings.slices);
    let setup = setup(job, settings, output);
    match &job.program.rust {
        Some(code) => code.watched(heap, setup),
        None => Box::new(Vm::new(job.program.unit.clone(), heap, setup)),
    }
}

fn setup(job: &Job, settings: &Settings, output: Box<dyn Write>) -> Setup {
    Setup {
        params: job.params.clone(),
        seed: job.seed,
        input: job.input.as_ref().map(|input| input.bytes.clone()),
        output,
        max_instructions: settings.max_instructions.unwrap_or(u64::MAX),
        max_stack: settings.max_stack,
    }
}

/// Refuses a fixed heap whose pages would exhaust the RAM when they were touched.
pub(crate) fn check_ram(size: HeapSize) -> Result<(), Error> {
    if let HeapSize::Fixed(wanted) = size
        && wanted > SURELY_FITS
        && let Some(available) = available_memory().filter(|&available| available < wanted)
    {
        return Err(Error::HeapRefused(format!(
            "a heap of {wanted} will not fit in the {available} of RAM that is available"
        )));
    }
    Ok(())
}

/// A budget that was given is touched in advance, whether or not the heap resizes itself within it.
fn new_memory(size: HeapSize, resizes: bool) -> Result<Memory, Error> {
    check_ram(size)?;
    let refused = |error: MapError| Error::HeapRefused(error.to_string());
    let budget = size.budget();
    let mut memory =
        Memory::new(if resizes { HeapSize::UpTo(budget) } else { HeapSize::Fixed(budget) })
            .map_err(refused)?;
    if matches!(size, HeapSize::Fixed(_)) {
        memory.touch_budget().map_err(refused)?;
    }
    Ok(memory)
}
