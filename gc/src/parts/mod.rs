//! The parts of a collector that a spec chooses by name, and that can be replaced from outside.

mod barriers;
mod heap_sizing;
mod nursery_sizing;

pub(crate) use barriers::REMEMBERED;
pub use barriers::{
    BARRIER_OPTION, Barrier, CARD_OPTION, CardBarrier, ObjectBarrier, Scan, SlotBarrier,
};
pub(crate) use heap_sizing::WORDS_IN_A_STEP;
pub use heap_sizing::{HeapFacts, HeapSizing, MemBalancer, Proportional, SIZING_OPTIONS};
pub use nursery_sizing::{
    AdaptiveNursery, AppelNursery, FixedNursery, NurseryFacts, NurserySizing,
};

use crate::options::Options;

/// Makes a part from its collector's options.
pub type Maker<T> = fn(&Options) -> Box<T>;

/// A sort of part. The option that chooses one has the same name for every collector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// `sizing=`. Beside the named ones, it takes `auto` and `fixed`.
    HeapSizing,
    /// `nursery-sizing=`.
    NurserySizing,
    /// `barrier=`.
    Barrier,
}

/// The parts that can be chosen, each with its name. The default has the built-in ones.
#[derive(Clone, Debug)]
pub struct Parts {
    /// How a heap resizes itself.
    pub heap_sizing: Vec<(&'static str, Maker<dyn HeapSizing>)>,
    /// How much of the eden is used.
    pub nursery_sizing: Vec<(&'static str, Maker<dyn NurserySizing>)>,
    /// What is remembered of stores into the old generation.
    pub barriers: Vec<(&'static str, Maker<dyn Barrier>)>,
}

impl Default for Parts {
    fn default() -> Parts {
        Parts {
            heap_sizing: vec![
                ("proportional", |options| {
                    Box::new(Proportional { percent: options.count("growth") })
                }),
                ("membalancer", |options| {
                    Box::new(MemBalancer { cost: options.count("memory-cost") })
                }),
            ],
            nursery_sizing: vec![
                ("appel", |_| Box::new(AppelNursery)),
                ("fixed", |_| Box::new(FixedNursery)),
                ("adaptive", |_| Box::new(AdaptiveNursery)),
            ],
            barriers: vec![
                ("card", |options| Box::new(CardBarrier::new(options))),
                ("object", |_| Box::<ObjectBarrier>::default()),
                ("slot", |_| Box::<SlotBarrier>::default()),
            ],
        }
    }
}

impl Parts {
    /// The names that an option of a family takes.
    pub fn names(&self, family: Family) -> Vec<&'static str> {
        fn names<T: ?Sized>(parts: &[(&'static str, Maker<T>)]) -> Vec<&'static str> {
            parts.iter().map(|part| part.0).collect()
        }
        match family {
            Family::HeapSizing => [vec!["auto", "fixed"], names(&self.heap_sizing)].concat(),
            Family::NurserySizing => names(&self.nursery_sizing),
            Family::Barrier => names(&self.barriers),
        }
    }
}

impl Options {
    fn make<T: ?Sized>(&self, parts: &[(&'static str, Maker<T>)], name: &str) -> Option<Box<T>> {
        parts.iter().rfind(|part| part.0 == name).map(|part| part.1(self))
    }

    /// The chosen heap sizing, or `None` for a fixed heap. `auto` is fixed if a budget was given.
    pub fn heap_sizing(&self, has_budget: bool) -> Option<Box<dyn HeapSizing>> {
        let name = if self.choice("sizing") == "auto" && !has_budget {
            "proportional"
        } else {
            self.choice("sizing")
        };
        self.make(&self.parts().heap_sizing, name)
    }

    /// The chosen nursery sizing.
    pub fn nursery_sizing(&self) -> Box<dyn NurserySizing> {
        self.make(&self.parts().nursery_sizing, self.choice("nursery-sizing"))
            .expect("the name was checked")
    }

    /// The chosen barrier.
    pub fn barrier(&self) -> Box<dyn Barrier> {
        self.make(&self.parts().barriers, self.choice("barrier")).expect("the name was checked")
    }
}
