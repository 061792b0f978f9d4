//! How large a heap that resizes itself becomes.

use super::Family;
use crate::Words;
use crate::options::{OptionKind, OptionSpec};

/// The options that every collector has.
pub const SIZING_OPTIONS: &[OptionSpec] = &[
    OptionSpec {
        name: "sizing",
        kind: OptionKind::Part(Family::HeapSizing),
        default: "auto",
        help: "how the heap is sized within its budget (auto: fixed with --heap, else proportional)",
    },
    OptionSpec {
        name: "growth",
        kind: OptionKind::Count(110, 10_000),
        default: "200",
        help: "for proportional sizing, the limit in percent of what a collection leaves",
    },
    OptionSpec {
        name: "memory-cost",
        kind: OptionKind::Count(1, 1_000_000),
        default: "5000",
        help: "for membalancer, the millionths of run time that one more MiB must save",
    },
];

/// Writing or copying this many words takes about as long as one instruction, or as following one slot.
pub(crate) const WORDS_IN_A_STEP: u64 = 8;

/// What is known when the whole heap has just been collected. None of it comes from a clock.
#[derive(Clone, Copy, Debug)]
pub struct HeapFacts {
    /// What the survivors take of the budget, copy reserve included, and the size of the roots.
    pub live: Words,
    /// What the program has allocated since the last sizing.
    pub allocated: Words,
    /// The instructions that it has run since then.
    pub instructions: u64,
    /// The collector's work since then, but not in minor collections: the slots and roots that it scanned, and an
    /// eighth of the words that it traced.
    pub work: u64,
}

/// A rule for the heap's limit.
pub trait HeapSizing {
    /// The next limit. It is then kept within the budget, and raised to leave 4 MiB free or enough
    /// for the allocation that is waiting.
    fn limit(&mut self, facts: HeapFacts) -> Words;
}

/// A multiple of the live size.
#[derive(Clone, Copy, Debug)]
pub struct Proportional {
    /// The multiple, in percent.
    pub percent: u64,
}

impl HeapSizing for Proportional {
    fn limit(&mut self, facts: HeapFacts) -> Words {
        facts.live * self.percent as usize / 100
    }
}

/// `live + sqrt(live * allocation rate / (c * collection speed))`, with an instruction, eight words allocated and a unit of
/// the collector's work as equal in time.
///
/// M. Kirisame, P. Shenoy and P. Panchekha, "Optimal heap limits for reducing browser memory use",
/// OOPSLA 2022.
#[derive(Clone, Copy, Debug)]
pub struct MemBalancer {
    /// `c`, in millionths of the run's time for each MiB.
    pub cost: u64,
}

impl HeapSizing for MemBalancer {
    fn limit(&mut self, facts: HeapFacts) -> Words {
        let live = facts.live.0.max(1) as f64;
        let time = facts.instructions + facts.allocated.0 as u64 / WORDS_IN_A_STEP;
        let rate = facts.allocated.0 as f64 / time.max(1) as f64;
        let speed = live / facts.work.max(1) as f64;
        let cost_per_word = self.cost as f64 / 1e6 / crate::Bytes::mib(1).words().0 as f64;
        facts.live + Words((live * rate / (cost_per_word * speed)).sqrt() as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_square_root_rule_by_hand() {
        // The rate is 800/(1500 + 100), the speed 1, and c is 1 for each 2^17 words: sqrt(2^20 * 2^16) = 2^18.
        let facts = HeapFacts {
            live: Words(1 << 20),
            allocated: Words(800),
            instructions: 1500,
            work: 1 << 20,
        };
        assert_eq!(MemBalancer { cost: 1_000_000 }.limit(facts), Words((1 << 20) + (1 << 18)));
        assert_eq!(MemBalancer { cost: 250_000 }.limit(facts), Words((1 << 20) + (1 << 19)));
    }
}
