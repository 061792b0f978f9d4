//! The references that the program holds outside the heap.

use std::time::{Duration, Instant};

use crate::{Ref, Site, Value, Words};

/// The part of the machine that holds a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    /// A live register of a frame.
    Register,
    /// A local of a frame.
    Local,
    /// A slot of a frame's working stack.
    Stack,
    /// An argument that a frame keeps outside its registers.
    Argument,
    /// The closure or the constants that a frame runs with.
    Environment,
    /// Any slot of a library function's frame. Its site is the program's call.
    Library,
    /// A global.
    Global,
    /// A constant of the program.
    Constant,
    /// An object that an analysis holds during a collection.
    Held,
}

/// Which root a value is in, for messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RootName {
    /// The part of the machine.
    pub area: Area,
    /// The position in that part.
    pub index: u32,
    /// Where the root's frame stands, if it is in one.
    pub site: Site,
}

/// Which roots to visit, and what becomes of the watermark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootScan {
    /// All roots; the watermark stays where it is.
    Inspect,
    /// All roots; the watermark falls to the bottom of the stack.
    All,
    /// The roots above the watermark, which then rises past the frames whose roots are all settled.
    Recent,
    /// About this many slots of those that are not settled, which then are. The running frame is among them.
    Some(u64),
}

/// Sees a root that holds a reference, may change it, and says whether it is now settled.
pub type RootVisitor<'a> = dyn FnMut(RootName, &mut Value) -> bool + 'a;

/// What [`RootSet::scan_changed`] looked at.
#[derive(Clone, Copy, Debug)]
pub struct Changed {
    /// Frames below this position are as they were at the scan before.
    pub lowest_frame: usize,
    /// How many slots.
    pub slots: u64,
}

/// What a machine implements to offer its roots.
pub trait RootSet {
    /// Visits each slot that [is a root](crate::Word::is_root) once, in an order that depends only on the
    /// machine's state. Returns how many slots it looked at.
    fn scan(&mut self, scan: RootScan, visit: &mut RootVisitor<'_>) -> u64;

    /// Shows the objects in the roots that may have changed since the last call, each with its frame's
    /// position, from the highest down. It uses the watermark, which a collector then cannot.
    fn scan_changed(&mut self, see: &mut dyn FnMut(usize, Ref)) -> Changed {
        let slots = self.scan(RootScan::Inspect, &mut |_, value| {
            value.word.target().into_iter().for_each(|object| see(usize::MAX, object));
            false
        });
        Changed { lowest_frame: 0, slots }
    }

    /// Lets the watermark fall to the bottom of the stack.
    fn unsettle(&mut self) {}

    /// Whether the last [`RootScan::Some`] left any root unsettled.
    fn has_unsettled(&self) -> bool {
        false
    }

    /// No less than the size of all roots, found without looking at them.
    fn size_bound(&self) -> Words {
        Words(0)
    }

    /// How many instructions the machine has run.
    fn instructions(&self) -> u64 {
        0
    }
}

/// A list of values as the whole root set, for driving a collector without a machine.
impl RootSet for Vec<Value> {
    fn scan(&mut self, _: RootScan, visit: &mut RootVisitor<'_>) -> u64 {
        for (index, value) in (0..).zip(self.iter_mut()) {
            if value.word.is_root() {
                visit(RootName { area: Area::Held, index, site: Site(0) }, value);
            }
        }
        self.len() as u64
    }
}

struct Joined<'a> {
    machine: &'a mut dyn RootSet,
    extra: &'a mut Vec<Value>,
}

#[deny(clippy::missing_trait_methods)]
impl RootSet for Joined<'_> {
    fn scan(&mut self, scan: RootScan, visit: &mut RootVisitor<'_>) -> u64 {
        self.extra.scan(scan, visit);
        self.machine.scan(scan, visit)
    }

    fn scan_changed(&mut self, see: &mut dyn FnMut(usize, Ref)) -> Changed {
        self.extra.scan_changed(see);
        self.machine.scan_changed(see)
    }

    fn unsettle(&mut self) {
        self.machine.unsettle();
    }

    fn has_unsettled(&self) -> bool {
        self.machine.has_unsettled()
    }

    fn size_bound(&self) -> Words {
        self.machine.size_bound()
    }

    fn instructions(&self) -> u64 {
        self.machine.instructions()
    }
}

/// The roots, as a collector sees them.
pub struct Roots<'a> {
    set: &'a mut dyn RootSet,
    scanned: u64,
    passes: u64,
    pub(crate) time: Duration,
    /// How many slots there are, if they have all been scanned in one pass.
    whole: Option<u64>,
}

impl<'a> Roots<'a> {
    /// Wraps a machine's roots.
    pub fn new(set: &'a mut dyn RootSet) -> Roots<'a> {
        Roots { set, scanned: 0, passes: 0, time: Duration::ZERO, whole: None }
    }

    /// Replaces every root with what `trace` returns for it.
    pub fn trace(&mut self, mut trace: impl FnMut(Ref) -> Ref) {
        self.scan(RootScan::All, |_, object| (trace(object), false));
    }

    /// Like [`Roots::trace`], but skips the frames below the stack watermark.
    ///
    /// `trace` also says whether the root is now *settled*: of no interest to later calls, as an
    /// old object is to a minor collection. A frame is skipped once its roots and those of all its
    /// callers are settled, until it runs again.
    pub fn trace_recent(&mut self, mut trace: impl FnMut(Ref) -> (Ref, bool)) {
        self.scan(RootScan::Recent, |_, object| trace(object));
    }

    /// Starts a scan in pieces, with [`Grey::trace_some_roots`](crate::Grey::trace_some_roots).
    pub fn unsettle(&mut self) {
        self.set.unsettle();
    }

    /// Whether such a scan has roots left.
    pub fn has_unsettled(&self) -> bool {
        self.set.has_unsettled()
    }

    /// Shows every root to an analysis. This does not count as the collector's work.
    pub fn inspect(&mut self, mut see: impl FnMut(RootName, Value)) {
        self.set.scan(RootScan::Inspect, &mut |name, value| {
            if value.word.target().is_some() {
                see(name, *value);
            }
            false
        });
    }

    /// [`RootSet::scan_changed`], for an analysis that is the collector.
    pub(crate) fn inspect_changed(&mut self, mut see: impl FnMut(usize, Ref)) -> Changed {
        self.set.scan_changed(&mut see)
    }

    /// Lends these roots with some more, which a collection keeps up to date like the rest.
    pub fn with_extra<T>(
        &mut self,
        extra: &mut Vec<Value>,
        body: impl FnOnce(&mut Roots<'_>) -> T,
    ) -> T {
        let mut both = Joined { machine: self.set, extra };
        let mut roots = Roots::new(&mut both);
        let result = body(&mut roots);
        self.scanned += roots.scanned;
        self.passes += roots.passes;
        self.time += roots.time;
        self.whole = roots.whole.or(self.whole);
        result
    }

    /// Changes roots outside a collection. No frame is settled afterwards.
    pub(crate) fn rewrite(&mut self, mut change: impl FnMut(&mut Value)) {
        self.set.scan(RootScan::All, &mut |_, value| {
            change(value);
            false
        });
    }

    /// How many slots the collector has had scanned.
    pub fn scanned(&self) -> u64 {
        self.scanned
    }

    /// The size of the roots at two words a slot, each once: of all, if a pass has seen all, and otherwise of
    /// those that were scanned.
    pub fn size(&self) -> Words {
        Words(2 * self.whole.unwrap_or(self.scanned) as usize)
    }

    /// No less than the size of all roots. It costs no scan.
    pub fn size_bound(&self) -> Words {
        self.set.size_bound()
    }

    pub(crate) fn passes(&self) -> u64 {
        self.passes
    }

    pub(crate) fn has_seen_all(&self) -> bool {
        self.whole.is_some()
    }

    /// How many instructions the machine has run.
    pub fn instructions(&self) -> u64 {
        self.set.instructions()
    }

    /// `trace` gets a root's value and the object that it refers to.
    pub(crate) fn scan(
        &mut self,
        scan: RootScan,
        mut trace: impl FnMut(Value, Ref) -> (Ref, bool),
    ) {
        let start = Instant::now();
        let slots = self.set.scan(scan, &mut |_, value| {
            let Some(object) = value.word.target() else { return false };
            let (moved, settled) = trace(*value, object);
            value.word = value.word.retarget(moved);
            settled
        });
        self.scanned += slots;
        self.passes += 1;
        self.time += start.elapsed();
        if scan == RootScan::All {
            self.whole = Some(slots);
        }
    }
}
