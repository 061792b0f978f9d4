//! The live size over a run: its peak, its swing and its outline.

use gclab_gc::Words;
use gclab_gc::analysis::Tick;

/// An outline has between this many stretches and twice as many.
const STRETCHES: usize = 256;

/// One item for each of some equal stretches of the allocation clock, however long it runs.
#[derive(Debug)]
pub(in crate::analysis) struct Stretches<T> {
    items: Vec<(Words, T)>,
    width: usize,
    merge: fn(T, T) -> T,
}

impl<T: Copy> Stretches<T> {
    pub(in crate::analysis) fn new(merge: fn(T, T) -> T) -> Stretches<T> {
        Stretches { items: Vec::new(), width: 1, merge }
    }

    pub(in crate::analysis) fn add(&mut self, clock: Words, item: T) {
        if clock.0 / self.width >= 2 * STRETCHES {
            self.width = (clock.0 / (2 * STRETCHES) + 1).next_power_of_two();
            for (clock, item) in std::mem::take(&mut self.items) {
                self.add(clock, item);
            }
        }
        match self.items.last_mut() {
            Some((then, last)) if then.0 / self.width == clock.0 / self.width => {
                *last = (self.merge)(*last, item);
            }
            _ => self.items.push((clock, item)),
        }
    }

    pub(in crate::analysis) fn iter(&self) -> impl Iterator<Item = T> {
        self.items.iter().map(|&(_, item)| item)
    }
}

/// The most that was held at once.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::analysis) struct Peak {
    pub(in crate::analysis) size: Words,
    pub(in crate::analysis) instructions: u64,
}

impl Peak {
    fn higher(self, later: Peak) -> Peak {
        if later.size > self.size { later } else { self }
    }
}

/// The most by which the live size has fallen from a high and then risen again.
#[derive(Debug, Default)]
struct Swing {
    high: Words,
    /// The least since that high.
    low: Words,
    widest: Words,
}

impl Swing {
    fn add(&mut self, live: Words) {
        self.low = self.low.min(live);
        self.widest = self.widest.max(live.min(self.high) - self.low);
        if live > self.high {
            self.high = live;
            self.low = live;
        }
    }
}

#[derive(Debug, Default)]
pub(in crate::analysis) struct LiveCurve {
    /// The peak up to the last collection, and the peak since.
    settled: Peak,
    recent: Peak,
    swing: Swing,
    last: Tick,
    ticks: u64,
}

impl LiveCurve {
    pub(in crate::analysis) fn add(&mut self, tick: Tick) {
        if self.last.was_collected {
            // What trimming has freed was live only because no collection came sooner.
            if tick.is_trimmed {
                let freed = self.last.live.saturating_sub(tick.live);
                self.recent.size = self.recent.size.saturating_sub(freed);
            }
            self.settled = self.settled.higher(std::mem::take(&mut self.recent));
        }
        let held = Peak { size: tick.live + tick.made, instructions: tick.instructions };
        self.recent = self.recent.higher(held);
        self.swing.add(tick.live);
        self.ticks += u64::from(tick.clock > self.last.clock);
        self.last = tick;
    }

    pub(in crate::analysis) fn peak(&self) -> Peak {
        self.settled.higher(self.recent)
    }

    pub(in crate::analysis) fn swing(&self) -> Words {
        self.swing.widest
    }

    pub(in crate::analysis) fn instructions(&self) -> u64 {
        self.last.instructions
    }

    pub(in crate::analysis) fn mean_tick(&self) -> Words {
        Words(self.last.clock.0 / self.ticks.max(1) as usize)
    }
}
