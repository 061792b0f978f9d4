//! Running a program in Rust as a machine, on a stack of its own.
//!
//! A timed run goes straight to its end. A watched one is a coroutine, which lends its machine and its heap to
//! an analysis whenever it stops.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult, Yielder};
use gclab_gc::collectors::NoGc;
use gclab_gc::options::Options;
use gclab_gc::{Bytes, Collector, Heap, HeapSize, Memory, Plan, Trimming};

use super::Program;
use super::declaration::Declaration;
use super::error::Result;
use super::mutator::Mutator;
use super::run::{AnyRun, Gc, Run};
use crate::fault::{Ending, FaultKind};
use crate::machine::Machine;
use crate::trace::Monitor;
use crate::vm::{AnyVm, Setup};

/// Collections run on the program's stack, which has this much more for them than `--max-stack` asks.
const STACK_FOR_COLLECTORS: Bytes = Bytes::mib(8);
/// A monitor sees a run once in this many steps.
const MONITOR_PERIOD: u64 = 1 << 12;
const IS_IDLE: &str = "a driver has its run back whenever the program is not running";

type Body<C> = Box<dyn Fn(&mut Mutator<C>) -> Result<()>>;
type Outcome = std::thread::Result<Result<()>>;

/// A machine that runs a program compiled for one collector. It cannot stop before the end, whatever it is
/// asked, and has no limit on instructions.
pub fn timed<P: Program, C: Collector + 'static>(
    program: Arc<P>,
    declaration: &Declaration,
    heap: Heap<Trimming<C>>,
    setup: Setup,
) -> Box<dyn AnyVm> {
    let max_stack = setup.max_stack;
    let run = Some(Run::new(declaration, heap, setup));
    Box::new(Timed { run, max_stack, body: Some(Box::new(move |mutator| program.run(mutator))) })
}

/// A machine that runs a program under any collector, and can stop after any step.
pub fn watched<P: Program>(
    program: Arc<P>,
    declaration: &Declaration,
    heap: Heap<Box<dyn Collector>>,
    setup: Setup,
) -> Box<dyn AnyVm> {
    Watched::boxed(Box::new(move |mutator| program.run(mutator)), declaration, heap, setup)
}

fn no_room(what: &str, error: impl std::fmt::Display) -> Ending {
    let message = format!("cannot map {what}: {error}; try a smaller --max-stack");
    Ending::Fault(FaultKind::StackLimit.fault(message))
}

/// A stack for a run, which learns how much of it the program may use.
fn new_stack(size: Bytes, run: &mut AnyRun) -> std::result::Result<DefaultStack, Ending> {
    let stack = DefaultStack::new((size + STACK_FOR_COLLECTORS).0 as usize)
        .map_err(|error| no_room(&format!("a stack of {size}"), error))?;
    run.stack_floor = stack.base().get() - size.0 as usize;
    Ok(stack)
}

fn on_stack(stack: DefaultStack, work: &mut dyn FnMut() -> Result<()>) -> Outcome {
    corosensei::on_stack(stack, || catch_unwind(AssertUnwindSafe(work)))
}

struct Timed<C: Gc> {
    /// The mutator has it while the program runs.
    run: Option<Run<C>>,
    body: Option<Body<C>>,
    max_stack: Bytes,
}

impl<C: Gc> AnyVm for Timed<C> {
    fn parts(&mut self) -> (&mut Machine, &mut Heap<dyn Collector>) {
        let run = self.run.as_mut().expect(IS_IDLE);
        (&mut run.machine, &mut run.heap)
    }

    fn run_until(&mut self, _: u64) -> std::result::Result<(), Ending> {
        let body = self.body.take().ok_or(Ending::Finished)?;
        let stack = new_stack(self.max_stack, self.run.as_mut().expect(IS_IDLE).any())?;
        let run = self.run.take().expect(IS_IDLE);
        let mut mutator = Mutator { suspend: &|_| {}, run };
        let outcome = on_stack(stack, &mut || body(&mut mutator));
        Err(self.run.insert(mutator.run).any().conclude(outcome))
    }
}

type Shared = Box<dyn Collector>;
/// The run that goes between the two stacks. Whichever is waiting holds an empty one.
type Baton = Box<Run<Shared>>;

struct Watched {
    /// Until the program starts.
    body: Option<Body<Shared>>,
    /// From then until it ends. It has roots, so it is dropped before the run.
    coroutine: Option<Coroutine<Baton, Baton, (Baton, Outcome)>>,
    run: Option<Baton>,
    max_stack: Bytes,
}

impl Watched {
    fn boxed(
        body: Body<Shared>,
        declaration: &Declaration,
        heap: Heap<Shared>,
        setup: Setup,
    ) -> Box<dyn AnyVm> {
        let max_stack = setup.max_stack;
        let run = Some(Box::new(Run::new(declaration, heap, setup)));
        Box::new(Watched { run, body: Some(body), coroutine: None, max_stack })
    }

    fn start(&mut self, body: Body<Shared>) -> std::result::Result<(), Ending> {
        let mut memory = Memory::new(HeapSize::Fixed(Bytes::kib(4)))
            .map_err(|error| no_room("a page", error))?;
        let collector: Shared = Box::new(NoGc::new(&mut memory, &Options::default()));
        let nothing = Declaration::new("", "");
        let setup = Setup::new(&nothing.unit(), Box::new(io::sink()));
        let empty = Box::new(Run::new(&nothing, Heap::new(memory, collector), setup));

        let run_all = move |yielder: &Yielder<Baton, Baton>, mut baton: Baton| {
            let run = std::mem::replace(&mut *baton, *empty);
            let spare = std::cell::Cell::new(Some(baton));
            let suspend = |run: &mut Run<Shared>| {
                // There is none while an abandoned run unwinds.
                let Some(mut baton) = spare.take() else { return };
                std::mem::swap(run, &mut baton);
                baton = yielder.suspend(baton);
                std::mem::swap(run, &mut baton);
                spare.set(Some(baton));
            };
            let mut mutator = Mutator { suspend: &suspend, run };
            let outcome = catch_unwind(AssertUnwindSafe(|| body(&mut mutator)));
            (Box::new(mutator.run), outcome)
        };
        let stack = new_stack(self.max_stack, self.run.as_mut().expect(IS_IDLE).any())?;
        self.coroutine = Some(Coroutine::with_stack(stack, run_all));
        Ok(())
    }
}

impl AnyVm for Watched {
    fn parts(&mut self) -> (&mut Machine, &mut Heap<dyn Collector>) {
        let run = self.run.as_mut().expect(IS_IDLE);
        (&mut run.machine, &mut run.heap)
    }

    fn run_until(&mut self, instructions: u64) -> std::result::Result<(), Ending> {
        if let Some(body) = self.body.take() {
            self.start(body)?;
        }
        let coroutine = self
            .coroutine
            .as_mut()
            .filter(|coroutine| !coroutine.done())
            .ok_or(Ending::Finished)?;
        let mut run = self.run.take().expect(IS_IDLE);
        run.stop_at = instructions.min(run.machine.max_instructions);
        if run.machine.instructions < run.stop_at {
            run = match coroutine.resume(run) {
                CoroutineResult::Yield(run) => run,
                CoroutineResult::Return((run, outcome)) => {
                    return Err(self.run.insert(run).any().conclude(outcome));
                }
            };
        }
        let machine = &self.run.insert(run).machine;
        if machine.instructions < instructions { Err(machine.instruction_limit()) } else { Ok(()) }
    }

    fn run_monitored(&mut self, monitor: &mut dyn Monitor) -> Ending {
        loop {
            let (machine, heap) = self.parts();
            let next = machine.instructions + MONITOR_PERIOD;
            let seen = monitor.instruction(machine, heap).map_err(Ending::Output);
            if let Err(ending) = seen.and_then(|()| self.run_until(next)) {
                return ending;
            }
        }
    }
}
