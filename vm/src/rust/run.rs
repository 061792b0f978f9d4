//! The state of one run, and the slow paths, which all collectors share.

use std::panic::resume_unwind;
use std::sync::Arc;

use gclab_gc::{Collector, Goal, Header, Heap, Kind, Scope, Site, Trimming, Word};

use super::declaration::Declaration;
use super::error::{Caller, Error, Failure, Remains, Result};
use super::guest::Guest;
use super::roots::{Root, RootTable};
use super::values::Local;
use crate::code::EXIT;
use crate::fault::{Ending, FaultKind, Stop};
use crate::machine::{AnyHeap, Machine};
use crate::params::ParamValue;
use crate::values::Type;
use crate::vm::{Setup, new_machine};

/// The collector that a program is compiled for: each one for timed runs, and `dyn` for all others.
pub trait Gc: Collector + 'static {
    /// Whether the run may be stopped between steps, and each access is told its line.
    #[doc(hidden)]
    const IS_WATCHED: bool;
}

impl<C: Collector + 'static> Gc for Trimming<C> {
    const IS_WATCHED: bool = false;
}

impl Gc for Box<dyn Collector> {
    const IS_WATCHED: bool = true;
}

/// How many callers' sites are at hand.
const RECENT: usize = 512;

pub(super) struct Run<C: Collector + ?Sized> {
    pub(super) machine: Machine,
    pub(super) params: Vec<ParamValue>,
    pub(super) roots: &'static RootTable,
    /// A watched run stops when it has finished this many steps.
    pub(super) stop_at: u64,
    /// The address below which the program's stack may not grow.
    pub(super) stack_floor: usize,
    recent: [(Option<Caller>, Site); RECENT],
    pub(super) heap: Heap<C>,
}

/// A run under any collector.
pub(super) type AnyRun = Run<dyn Collector>;

/// One attempt at making an object of some operands.
type Attempt<'a> = &'a dyn Fn(&mut AnyHeap, &[Word], Site) -> std::result::Result<Word, Stop>;

/// Once a caller is inlined, this is a constant.
#[inline(always)]
fn recent_index(caller: Caller) -> usize {
    (caller.line() as usize + 67 * caller.column() as usize) % RECENT
}

#[cold]
#[inline(never)]
fn stack_limit(caller: Caller) -> ! {
    let message = "the program's calls passed --max-stack".to_owned();
    resume_unwind(Box::new(Error::fault(FaultKind::StackLimit, message, caller)))
}

fn guest_machine(declaration: &Declaration, setup: Setup) -> Machine {
    Machine {
        guest: Some(Guest::new(declaration)),
        ..new_machine(Arc::new(declaration.unit()), setup)
    }
}

fn guest(machine: &mut Machine) -> &mut Guest {
    machine.guest.as_mut().expect("the program is in Rust")
}

impl<C: Gc> Run<C> {
    pub(super) fn new(declaration: &Declaration, heap: Heap<C>, mut setup: Setup) -> Run<C> {
        let params = std::mem::take(&mut setup.params);
        let mut machine = guest_machine(declaration, setup);
        let roots = guest(&mut machine).roots;
        Run {
            machine,
            params,
            roots,
            stop_at: u64::MAX,
            stack_floor: 0,
            recent: [(None, Site(0)); RECENT],
            heap,
        }
    }

    #[inline(always)]
    pub(super) fn any(&mut self) -> &mut AnyRun {
        self
    }

    #[inline(always)]
    pub(super) fn site(&mut self, caller: Caller) -> Site {
        match self.recent[recent_index(caller)] {
            (Some(known), site) if std::ptr::eq(known, caller) => site,
            _ => self.any().find_site(caller),
        }
    }

    /// Ends the run if the program's calls have passed `--max-stack`.
    #[inline(always)]
    pub(super) fn check_stack(&self, caller: Caller) {
        let here = std::mem::MaybeUninit::<u8>::uninit();
        if here.as_ptr().addr() < self.stack_floor {
            stack_limit(caller);
        }
    }

    /// Says whose the accesses that follow are. Only a watched run asks, so only it pays.
    #[inline(always)]
    pub(super) fn access(&mut self, caller: Caller) -> Site {
        if C::IS_WATCHED { self.any().begin_access(caller) } else { Site(0) }
    }

    #[inline(always)]
    pub(super) fn hold(&mut self, word: Word, caller: Caller) -> Root {
        self.hold_in(None, word, caller)
    }

    /// The same, in a root that is no longer wanted, if there is one.
    #[inline(always)]
    pub(super) fn hold_in(&mut self, spare: Option<Root>, word: Word, caller: Caller) -> Root {
        let root = match spare {
            Some(mut root) => {
                root.set(Local::new(word));
                root
            }
            None => self.roots.hold(word),
        };
        if C::IS_WATCHED {
            root.note_site(self.site(caller));
        }
        root
    }
}

impl AnyRun {
    #[cold]
    fn find_site(&mut self, caller: Caller) -> Site {
        let site = guest(&mut self.machine).site(caller);
        self.recent[recent_index(caller)] = (Some(caller), site);
        site
    }

    /// Makes a caller's line the place where the machine is.
    pub(super) fn begin_access(&mut self, caller: Caller) -> Site {
        let site = match self.recent[recent_index(caller)] {
            (Some(known), site) if std::ptr::eq(known, caller) => site,
            _ => self.find_site(caller),
        };
        self.machine.pc = site.0 as usize;
        self.heap.begin_instruction(|| site);
        site
    }

    /// Makes an object, collecting as need be with the operands as roots.
    pub(super) fn make(
        &mut self,
        operands: &[Word],
        attempt: Attempt<'_>,
        caller: Caller,
    ) -> Result<Word> {
        self.in_heap(operands, caller, |machine, heap| {
            heap.attempt(machine, Scope::Retry, |machine, heap| {
                let site = machine.site();
                let held = &mut guest(machine).held;
                let made = attempt(heap, held, site)?;
                held.clear();
                held.push(made);
                Ok::<_, Stop>(())
            })?;
            Ok(guest(machine).held[0])
        })
    }

    pub(super) fn collect(&mut self, goal: Goal, caller: Caller) -> Result<()> {
        self.roots.tidy(self.roots.scan(|_, _, word| word));
        self.in_heap(&[], caller, |machine, heap| Ok(heap.force_collection(machine, goal)?))
    }

    fn in_heap<T>(
        &mut self,
        operands: &[Word],
        caller: Caller,
        work: impl FnOnce(&mut Machine, &mut AnyHeap) -> std::result::Result<T, Ending>,
    ) -> Result<T> {
        self.begin_access(caller);
        let state = guest(&mut self.machine);
        state.held.extend(operands);
        state.is_in_heap = true;
        let result =
            work(&mut self.machine, &mut self.heap).map_err(|ending| self.failure(ending, caller));
        let state = guest(&mut self.machine);
        state.held.clear();
        state.is_in_heap = false;
        result
    }

    /// The error of a step that has failed, and that counts all the same.
    #[cold]
    fn failure(&mut self, ending: Ending, caller: Caller) -> Error {
        self.machine.instructions += 1;
        let mut error = Error::ending(ending, caller);
        if error.is_out_of_memory() {
            let mut roots = guest(&mut self.machine).held.clone();
            self.roots.scan(|_, _, word| {
                roots.push(word);
                word
            });
            error.0.remains = Some(Remains { roots, steps: self.machine.instructions });
        }
        if self.heap.is_ruined() {
            resume_unwind(Box::new(error));
        }
        error
    }

    /// How a run ended, given what its program came to. A panic goes on its way.
    pub(super) fn conclude(&mut self, outcome: std::thread::Result<Result<()>>) -> Ending {
        let error = match outcome.map_err(|payload| payload.downcast::<Error>()) {
            Ok(Ok(())) => {
                self.machine.pc = EXIT;
                return Ending::Finished;
            }
            Ok(Err(error)) => error,
            Err(Ok(error)) => *error,
            Err(Err(payload)) => resume_unwind(payload),
        };
        let Failure { ending, caller, remains } = *error.0;
        self.begin_access(caller);
        if let Some(remains) = remains.filter(|remains| remains.steps == self.machine.instructions)
        {
            guest(&mut self.machine).held = remains.roots;
        }
        ending
    }

    #[cold]
    pub(super) fn wrong_type(&mut self, expected: &str, found: Word, caller: Caller) -> Error {
        let value = self.heap.value_of(found);
        let found = match value.word.as_object().map(|object| self.heap.header(object)) {
            Some(header) if header.is(Kind::Record) => self.record_phrase(header),
            _ => Type::of(&self.heap, value.word).with_article().to_owned(),
        };
        Error::fault(FaultKind::Type, format!("expected {expected}, found {found}"), caller)
    }

    #[cold]
    pub(super) fn wrong_record(&mut self, expected: Header, found: Word, caller: Caller) -> Error {
        self.wrong_type(&self.record_phrase(expected), found, caller)
    }

    fn record_phrase(&self, header: Header) -> String {
        match self.machine.type_name(header) {
            "record" => {
                format!("a record with tag {} and {} field(s)", header.tag(), header.length())
            }
            name => format!("a `{name}` record"),
        }
    }
}
