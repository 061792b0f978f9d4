//! The collectors that can be chosen by name.

use std::any::TypeId;
use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use gclab_gc::collectors::Generational;
use gclab_gc::options::{OptionSpec, Options};
use gclab_gc::parts::{Barrier, HeapSizing, Maker, NurserySizing, Parts, SIZING_OPTIONS};
use gclab_gc::{Collector, Memory, Plan, SlicePolicy, suggest};
use gclab_vm::{AnyVm, Setup, Unit, Vm, rust};

use super::built_in::{BuiltInProgram, TakesCollectors, with_built_in_collectors};
use super::program::Program;
use super::rust::{Compiled, MakeRustVm, timed_vm, trimming_heap};
use crate::error::Error;

type MakeVm = fn(Arc<Unit>, Memory, &Options, SlicePolicy, Setup) -> Box<dyn AnyVm>;

/// A registered collector.
#[derive(Clone, Copy, Debug)]
pub struct CollectorInfo {
    /// The name that `--gc` takes.
    pub name: &'static str,
    /// One line on what it is.
    pub summary: &'static str,
    /// Its options.
    pub options: &'static [OptionSpec],
    /// Whether it frees garbage.
    pub reclaims: bool,
    /// Makes it with its own compiled copy of the interpreter.
    pub(crate) own_vm: MakeVm,
    /// The same, with its own copy of the built-in programs in Rust.
    pub(crate) own_rust_vm: MakeRustVm,
    pub(crate) id: TypeId,
    /// Makes it for wrapping.
    pub(crate) boxed: fn(&mut Memory, &Options) -> Box<dyn Collector>,
}

impl CollectorInfo {
    /// Its own options, and then those for heap sizing, which every collector has.
    pub fn all_options(&self) -> Vec<OptionSpec> {
        [self.options, SIZING_OPTIONS].concat()
    }

    fn of<C: Plan>() -> CollectorInfo {
        CollectorInfo {
            name: C::NAME,
            summary: C::SUMMARY,
            options: C::OPTIONS,
            reclaims: C::RECLAIMS,
            own_vm: |unit, memory, options, slices, setup| {
                Box::new(Vm::new(unit, trimming_heap::<C>(memory, options, slices), setup))
            },
            own_rust_vm: timed_vm::<BuiltInProgram, C>,
            id: TypeId::of::<C>(),
            boxed: |memory, options| Box::new(C::new(memory, options)),
        }
    }
}

/// A collector with checked options. It displays as `name[:option=value ...]`.
#[derive(Clone, Debug)]
pub struct Spec {
    /// The collector.
    pub collector: CollectorInfo,
    /// Its options.
    pub options: Options,
}

impl fmt::Display for Spec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.collector.name, self.options)
    }
}

/// Refuses an option that a collector is given but that acts in none of its runs. Each spec is run
/// with a fixed budget, without one, or both, as `budgets` says.
pub fn check_options_act(specs: &[&Spec], budgets: &[bool]) -> Result<(), Error> {
    let runs = || {
        specs.iter().flat_map(|spec| {
            budgets.iter().map(move |&has_budget| (spec, spec.options.idle(has_budget)))
        })
    };
    for (spec, idle) in runs() {
        for (option, reason) in idle {
            let acts = runs().any(|(other, idle)| {
                other.collector.name == spec.collector.name
                    && other.options.to_string().contains(&format!(":{option}="))
                    && idle.iter().all(|(name, _)| *name != option)
            });
            if !acts {
                return Err(Error::Invalid(format!(
                    "`{option}` can do nothing in {spec}: {reason}"
                )));
            }
        }
    }
    Ok(())
}

/// The collectors, and the programs in Rust, that commands know.
#[derive(Clone, Debug)]
pub struct Registry {
    collectors: Vec<CollectorInfo>,
    programs: Vec<Program>,
    parts: Parts,
}

impl TakesCollectors for Registry {
    fn take<C: Plan>(self) -> Registry {
        self.with::<C>()
    }
}

impl Registry {
    /// The collector unless another is asked for.
    pub const DEFAULT: &str = Generational::NAME;

    /// gclab's own collectors.
    pub fn builtin() -> Registry {
        with_built_in_collectors(Registry {
            collectors: Vec::new(),
            programs: Vec::new(),
            parts: Parts::default(),
        })
    }

    /// Adds a collector, under its [`Plan::NAME`].
    ///
    /// # Panics
    /// If that name is taken or could not be written in a spec, or two of its options share a name.
    #[must_use]
    pub fn with<C: Plan>(mut self) -> Registry {
        let name = C::NAME;
        assert!(
            !name.is_empty() && name != "all" && !name.contains([':', ',', '=', ' ']),
            "`{name}` cannot be a collector's name"
        );
        assert!(self.find(name).is_none(), "two collectors are called `{name}`");
        let collector = CollectorInfo::of::<C>();
        let mut seen = HashSet::new();
        for option in collector.all_options() {
            assert!(
                seen.insert(option.name),
                "`{name}` has two options called `{}`, counting those that size the heap",
                option.name
            );
        }
        self.collectors.push(collector);
        self
    }

    /// Adds a program in Rust, under the name that it declares, and compiles it for each built-in collector.
    /// [`Compiled::under`] compiles it for one's own too.
    ///
    /// # Panics
    /// If that name is taken or could not be given to a command.
    #[must_use]
    pub fn with_program<P: rust::Program>(mut self, program: impl Into<Compiled<P>>) -> Registry {
        let program = Program::from_rust(program.into().code);
        let name = &program.name;
        assert!(
            !name.is_empty() && !name.starts_with('-') && !name.contains(['=', ' ', '/', '\\']),
            "`{name}` cannot be a program's name"
        );
        assert!(!self.has_program(name), "two programs are called `{name}`");
        self.programs.push(program);
        self
    }

    /// The names of the built-in workloads, and then of the programs that were added.
    pub fn program_names(&self) -> impl Iterator<Item = &str> {
        Program::built_in_names().chain(self.programs.iter().map(|program| &*program.name))
    }

    /// Whether a word is one of those names, and so is no path.
    pub fn has_program(&self, name: &str) -> bool {
        self.program_names().any(|known| known.eq_ignore_ascii_case(name))
    }

    /// Whether a word is the name of a program in Rust that was added with [`Registry::with_program`].
    pub fn has_added_program(&self, name: &str) -> bool {
        self.added_program(name).is_some()
    }

    fn added_program(&self, name: &str) -> Option<&Program> {
        self.programs.iter().find(|known| known.name.eq_ignore_ascii_case(name))
    }

    /// Opens a program that was added or is built in, by name, or else a file.
    pub fn open(&self, name: &str) -> Result<Program, Error> {
        let Some(found) = self.added_program(name) else {
            return Program::open_beside(name, &self.programs);
        };
        let rust = found.rust.clone().map(|code| code.fair_to(&self.collectors));
        Ok(Program { rust, ..found.clone() })
    }

    /// Adds a rule for the heap's size, to be chosen with `sizing=NAME`.
    #[must_use]
    pub fn with_heap_sizing(mut self, name: &'static str, make: Maker<dyn HeapSizing>) -> Registry {
        self.parts.heap_sizing.push((name, make));
        self
    }

    /// Adds a rule for the nursery's size, to be chosen with `nursery-sizing=NAME`.
    #[must_use]
    pub fn with_nursery_sizing(
        mut self,
        name: &'static str,
        make: Maker<dyn NurserySizing>,
    ) -> Registry {
        self.parts.nursery_sizing.push((name, make));
        self
    }

    /// Adds a generational barrier, to be chosen with `barrier=NAME`.
    #[must_use]
    pub fn with_barrier(mut self, name: &'static str, make: Maker<dyn Barrier>) -> Registry {
        self.parts.barriers.push((name, make));
        self
    }

    /// The collectors, in the order in which they were added.
    pub fn collectors(&self) -> &[CollectorInfo] {
        &self.collectors
    }

    /// Reads `name[:option=value ...]`.
    pub fn parse(&self, spec: &str) -> Result<Spec, Error> {
        let mut parts = spec.split(':');
        let name = parts.next().unwrap_or_default().trim();
        let collector = *self.find(name).ok_or_else(|| {
            Error::Invalid(suggest::unknown(
                "collector",
                name,
                self.collectors.iter().map(|known| known.name),
            ))
        })?;
        let options = Options::parse_with(&collector.all_options(), &self.parts, parts)
            .map_err(|problem| Error::Invalid(format!("{}: {problem}", collector.name)))?;
        Ok(Spec { collector, options })
    }

    /// The collectors that a list names, each once, with `all` spelt out.
    pub fn parse_all(&self, names: &[String]) -> Result<Vec<Spec>, Error> {
        let mut specs = Vec::new();
        for name in names {
            if name.trim().eq_ignore_ascii_case("all") {
                for collector in self.collectors.iter().filter(|collector| collector.reclaims) {
                    specs.push(self.parse(collector.name)?);
                }
            } else if name.contains('=') && !name.contains(':') {
                return Err(Error::Invalid(format!(
                    "`{name}` is no collector; options follow a colon, as in generational:nursery=1M:tenure=3"
                )));
            } else {
                specs.push(self.parse(name)?);
            }
        }
        if specs.is_empty() {
            return Err(Error::invalid("name at least one collector"));
        }
        let mut seen = HashSet::new();
        specs.retain(|spec| seen.insert(spec.to_string()));
        Ok(specs)
    }

    fn find(&self, name: &str) -> Option<&CollectorInfo> {
        self.collectors.iter().find(|known| known.name.eq_ignore_ascii_case(name))
    }
}

#[cfg(test)]
mod tests {
    use gclab_gc::options::OptionSpec;
    use gclab_gc::{Collection, Collector, Goal, Memory, Ref, Roots, Words};

    use super::*;

    struct Clashing;

    impl Plan for Clashing {
        const NAME: &'static str = "clashing";
        const SUMMARY: &'static str = "";
        const OPTIONS: &'static [OptionSpec] = gclab_gc::parts::SIZING_OPTIONS;

        fn new(_: &mut Memory, _: &Options) -> Clashing {
            Clashing
        }
    }

    impl Collector for Clashing {
        fn allocate(&mut self, _: &mut Memory, _: Words) -> Option<Ref> {
            None
        }

        fn collect(&mut self, _: &mut Memory, _: &mut Roots<'_>, _: Goal) -> Collection {
            Collection::full(Words(0))
        }
    }

    #[test]
    #[should_panic(expected = "two options called `sizing`")]
    fn an_option_cannot_take_the_name_of_a_shared_one() {
        drop(Registry::builtin().with::<Clashing>());
    }
}
