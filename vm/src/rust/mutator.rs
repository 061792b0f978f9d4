//! All that a program in Rust does outside a scope: it allocates, collects, prints and reads what it was given.

use std::fmt;
use std::io::Write;
use std::ops::Range;
use std::panic::Location;
use std::sync::Arc;

use gclab_gc::{Goal, Header, Heap, Kind, Word, suggest};

use super::declaration::{Declaration, FromParam};
use super::error::{Caller, Error, Result};
use super::makers::{self, Fields, Filled, Float, Joined, Maker, Text};
use super::records::Record;
use super::roots::Root;
use super::run::{AnyRun, Gc, Run};
use super::scope::Scope;
use super::values::{Operand, Operands, word};
use crate::fault::{Ending, Fault, FaultKind};
use crate::random::Random;
use crate::vm::Setup;

/// A program's hold on the heap. Any method that takes `&mut self` may collect.
///
/// Each allocation, scope, collection and print is a *step*, which a run counts as an instruction. An object's
/// site is the line that called for it. Mark a helper `#[track_caller]` to charge its callers instead.
pub struct Mutator<'r, C: Gc> {
    /// Lends the run to an analysis, and returns when it is to go on.
    pub(super) suspend: &'r dyn Fn(&mut Run<C>),
    pub(super) run: Run<C>,
}

impl<C: Gc> Mutator<'static, C> {
    /// A mutator on a heap of one's own, for a benchmark or a test. Parameters have their defaults.
    pub fn new(declaration: &Declaration, heap: Heap<C>, output: Box<dyn Write>) -> Self {
        let setup = Setup::new(&declaration.unit(), output);
        Mutator { suspend: &|_| {}, run: Run::new(declaration, heap, setup) }
    }
}

impl<C: Gc> Mutator<'_, C> {
    /// Starts a stretch of loads and stores, in which nothing is collected.
    #[inline(always)]
    #[track_caller]
    pub fn scope(&mut self) -> Scope<'_, C> {
        self.begin_step(Location::caller());
        self.run.machine.instructions += 1;
        Scope { run: &mut self.run }
    }

    /// A new root, which allocates nothing in the heap.
    #[inline(always)]
    #[track_caller]
    pub fn root(&mut self, value: impl Operand) -> Root {
        self.run.check_stack(Location::caller());
        self.run.hold(word(value), Location::caller())
    }

    /// Makes a record.
    #[inline(always)]
    #[track_caller]
    pub fn record<const N: usize>(
        &mut self,
        record: Record<N>,
        fields: impl Operands<N>,
    ) -> Result<Root> {
        self.make(Fields(record.shape), fields)
    }

    /// Makes an array with one value in every element.
    #[inline]
    #[track_caller]
    pub fn array(&mut self, length: usize, element: impl Operand) -> Result<Root> {
        self.make(Filled(Kind::Array, length), (element,))
    }

    /// Makes an array of some values.
    #[inline(always)]
    #[track_caller]
    pub fn array_of<const N: usize>(&mut self, elements: impl Operands<N>) -> Result<Root> {
        self.make(Fields(Header::new(Kind::Array, N)), elements)
    }

    /// Makes a buffer of so many zero bytes. No collector looks inside one.
    #[inline]
    #[track_caller]
    pub fn buffer(&mut self, length: usize) -> Result<Root> {
        self.make(Filled(Kind::Buffer, length), (0,))
    }

    /// Makes a string.
    #[inline]
    #[track_caller]
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> Result<Root> {
        self.make(Text(text.as_ref()), ())
    }

    /// Makes a float, in a box of 16 bytes.
    #[inline(always)]
    #[track_caller]
    pub fn float(&mut self, number: f64) -> Result<Root> {
        self.make(Float(number), ())
    }

    /// Makes a string, an array or a buffer, with the items of two of its sort.
    #[inline]
    #[track_caller]
    pub fn concat(&mut self, first: impl Operand, second: impl Operand) -> Result<Root> {
        self.make(Joined, (first, second))
    }

    /// Makes a copy of a string, an array or a buffer. That of a slice keeps no parent alive.
    #[inline]
    #[track_caller]
    pub fn copy(&mut self, items: impl Operand) -> Result<Root> {
        self.make(Joined, (items,))
    }

    /// Takes part of a string or an array: a box of 24 bytes that shares its items, or a copy if the run's
    /// slice policy says so.
    #[track_caller]
    pub fn slice(&mut self, whole: impl Operand, range: Range<usize>) -> Result<Root> {
        self.make_slowly((whole,), |run, operands, caller| {
            run.make(
                &operands,
                &|heap, operands, site| makers::slice(heap, operands[0], &range, site),
                caller,
            )
        })
    }

    /// Collects now: everything, or only what the collector would do next.
    #[track_caller]
    pub fn collect(&mut self, goal: Goal) -> Result<()> {
        self.begin_step(Location::caller());
        self.run.any().collect(goal, Location::caller())?;
        self.run.machine.instructions += 1;
        Ok(())
    }

    /// Prints. `write!` and `writeln!` call this.
    #[track_caller]
    pub fn write_fmt(&mut self, text: fmt::Arguments<'_>) -> Result<()> {
        self.print(&|output| output.write_fmt(text))
    }

    /// Prints bytes as they are.
    #[track_caller]
    pub fn write_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.print(&|output| output.write_all(bytes))
    }

    /// The value of a parameter that the program has declared.
    #[track_caller]
    pub fn param<T: FromParam>(&self, name: &str) -> Result<T> {
        read_param(&self.run, name, Location::caller())
    }

    /// The contents of `--input`, which are outside the heap.
    pub fn input(&self) -> Option<Arc<Vec<u8>>> {
        self.run.machine.host.input.clone()
    }

    /// The random numbers of `--seed`.
    #[inline]
    pub fn random(&mut self) -> &mut Random {
        &mut self.run.machine.host.random
    }

    /// Marks the start of a request, whose latency the run then reports.
    #[track_caller]
    pub fn request_start(&mut self) -> Result<()> {
        let now = self.run.heap.elapsed_ns();
        mark(self.run.machine.host.start_request(now), Location::caller())
    }

    /// Marks its end.
    #[track_caller]
    pub fn request_end(&mut self) -> Result<()> {
        let now = self.run.heap.elapsed_ns();
        mark(self.run.machine.host.end_request(now), Location::caller())
    }

    #[track_caller]
    fn print(&mut self, write: &dyn Fn(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
        let caller = Location::caller();
        self.begin_step(caller);
        self.run.machine.instructions += 1;
        write(&mut self.run.machine.host.output)
            .map_err(|error| Error::ending(Ending::Output(error), caller))
    }

    /// An analysis may collect here, so operands are read only afterwards.
    #[inline(always)]
    fn begin_step(&mut self, caller: Caller) {
        self.run.check_stack(caller);
        self.run.access(caller);
        if C::IS_WATCHED && self.run.machine.instructions >= self.run.stop_at {
            (self.suspend)(&mut self.run);
        }
    }

    #[inline(always)]
    #[track_caller]
    fn make<const N: usize>(
        &mut self,
        maker: impl Maker,
        operands: impl Operands<N>,
    ) -> Result<Root> {
        let caller = Location::caller();
        self.begin_step(caller);
        let site = self.run.site(caller);
        let mut spare = None;
        let operands = operands.bare_all(&mut spare).0;
        let made = match maker.make(&mut self.run.heap, &operands, site) {
            Ok(made) => made,
            Err(_) => make_again(self.run.any(), maker, operands, caller)?,
        };
        self.run.machine.instructions += 1;
        Ok(self.run.hold_in(spare, made, caller))
    }

    /// A step that is compiled once, for all collectors.
    #[inline]
    #[track_caller]
    pub(super) fn make_slowly<const N: usize>(
        &mut self,
        operands: impl Operands<N>,
        make: impl FnOnce(&mut AnyRun, [Word; N], Caller) -> Result<Word>,
    ) -> Result<Root> {
        let caller = Location::caller();
        self.begin_step(caller);
        let mut spare = None;
        let made = make(self.run.any(), operands.bare_all(&mut spare).0, caller)?;
        self.run.machine.instructions += 1;
        Ok(self.run.hold_in(spare, made, caller))
    }
}

#[cold]
#[inline(never)]
fn make_again<const N: usize>(
    run: &mut AnyRun,
    maker: impl Maker,
    operands: [Word; N],
    caller: Caller,
) -> Result<Word> {
    run.make(&operands, &|heap, operands, site| maker.make(heap, operands, site), caller)
}

fn mark(marked: std::result::Result<(), Fault>, caller: Caller) -> Result<()> {
    marked.map_err(|fault| Error::ending(Ending::Fault(fault), caller))
}

fn read_param<T: FromParam>(run: &AnyRun, name: &str, caller: Caller) -> Result<T> {
    let unit = &run.machine.code.units[0].unit;
    let problem = match unit.find_param(name).map(|index| &run.params[index]) {
        Some(value) => match T::from_param(value) {
            Some(value) => return Ok(value),
            None => format!("`{name}` is {value}, which is no {}", std::any::type_name::<T>()),
        },
        None => suggest::unknown(
            "parameter",
            name,
            unit.params().iter().map(|param| param.name.as_str()),
        ),
    };
    Err(Error::fault(FaultKind::Failed, problem, caller))
}
