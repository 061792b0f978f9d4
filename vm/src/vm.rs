//! A machine and a heap, joined to run one program.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;

use gclab_gc::{Bytes, Collector, Heap, Value};

use crate::code::{Code, EXIT};
use crate::exec;
use crate::fast::{self, FastCode};
use crate::fault::Ending;
use crate::limits;
use crate::machine::stack::Stack;
use crate::machine::{AnyHeap, Host, Machine};
use crate::params::ParamValue;
use crate::random::Random;
use crate::trace::Monitor;
use crate::unit::{Constant, Unit};

/// What a run gets from outside.
pub struct Setup {
    /// A value for each parameter, from [`Unit::bind`].
    pub params: Vec<ParamValue>,
    /// The seed of `random`.
    pub seed: u64,
    /// What `input` returns.
    pub input: Option<Arc<Vec<u8>>>,
    /// Where `print` and `write` go.
    pub output: Box<dyn Write>,
    /// The program faults once it has run this many instructions and has not ended.
    pub max_instructions: u64,
    /// The program faults if its stack would be larger.
    pub max_stack: Bytes,
}

impl Setup {
    /// Default parameters and limits, seed 1, and no input.
    pub fn new(unit: &Unit, output: Box<dyn Write>) -> Setup {
        Setup {
            params: unit.defaults(),
            seed: 1,
            input: None,
            output,
            max_instructions: u64::MAX,
            max_stack: limits::DEFAULT_STACK,
        }
    }
}

/// The virtual machine, compiled for one collector. [`AnyVm`] has its methods.
pub struct Vm<C: Collector> {
    machine: Machine,
    heap: Heap<C>,
    fast: FastCode,
    /// The constants, until the program has started.
    unallocated: Option<Vec<Constant>>,
}

impl<C: Collector> Vm<C> {
    /// Links a program.
    pub fn new(unit: Arc<Unit>, heap: Heap<C>, setup: Setup) -> Vm<C> {
        let constants = unit.bound_constants(&setup.params);
        let machine = new_machine(unit, setup);
        Vm { fast: FastCode::new(&machine.code), machine, heap, unallocated: Some(constants) }
    }
}

/// A [`Vm`], whatever its collector. It runs its program once.
pub trait AnyVm {
    /// The code and roots, and the objects.
    fn parts(&mut self) -> (&mut Machine, &mut Heap<dyn Collector>);

    /// Runs at full speed until the program has done this many instructions in all, or has ended.
    fn run_until(&mut self, instructions: u64) -> Result<(), Ending>;

    /// Runs to the end at full speed.
    fn run(&mut self) -> Ending {
        self.run_until(u64::MAX).expect_err("no program runs 2^64 instructions")
    }

    /// Runs an instruction at a time, showing each to `monitor`. The output and the counters are
    /// those of [`AnyVm::run`]. Of a program in Rust it shows only some steps, and no calls.
    fn run_monitored(&mut self, monitor: &mut dyn Monitor) -> Ending {
        let Err(ending) = self.run_until(0).and_then(|()| monitored(self.parts(), monitor));
        ending
    }
}

impl<C: Collector + 'static> AnyVm for Vm<C> {
    fn parts(&mut self) -> (&mut Machine, &mut Heap<dyn Collector>) {
        (&mut self.machine, &mut self.heap)
    }

    fn run_until(&mut self, instructions: u64) -> Result<(), Ending> {
        let Vm { machine, heap, fast, unallocated } = self;
        if let Some(constants) = unallocated.take() {
            exec::start(machine, heap, &constants)?;
        }
        let limit = instructions.min(machine.max_instructions);
        loop {
            fast::run(fast, machine, heap, limit);
            if machine.instructions >= instructions {
                return Ok(());
            }
            exec::step(machine, heap)?;
        }
    }
}

pub(crate) fn new_machine(unit: Arc<Unit>, setup: Setup) -> Machine {
    let code = Code::new(unit);
    Machine {
        globals: vec![Value::NIL; code.globals().len()],
        code,
        stack: Stack::new(setup.max_stack),
        pc: EXIT,
        constants: Vec::new(),
        instructions: 0,
        max_instructions: setup.max_instructions,
        deaths_seen: Default::default(),
        host: Host {
            files_read: Default::default(),
            output: setup.output,
            errors: Box::new(std::io::sink()),
            input: setup.input,
            random: Random::new(setup.seed),
            loaded: HashMap::new(),
            loaded_size: 0,
            request_start: None,
            requests: None,
        },
        identities: Default::default(),
        trap: None,
        arguments: Vec::new(),
        guest: None,
    }
}

fn monitored(
    (machine, heap): (&mut Machine, &mut AnyHeap),
    monitor: &mut dyn Monitor,
) -> Result<std::convert::Infallible, Ending> {
    loop {
        if machine.is_running() {
            monitor.instruction(machine, heap).map_err(Ending::Output)?;
        }
        if let Some(transfer) = exec::step(machine, heap)? {
            monitor.transfer(transfer, machine, heap).map_err(Ending::Output)?;
        }
    }
}
