//! Charging each object to its line, its size class and its call stack.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::rc::Rc;

use gclab_gc::{Collector, Heap, Site};
use gclab_record::Bytes;
use gclab_record::profile::{SizeClass, Tally};
use gclab_vm::{Machine, Monitor, Place, Transfer};

use super::tracker::Tracked;
use crate::analysis::lifetimes::{STRIDE, report};
use crate::progress::Progress;
use crate::run::census::tally;

/// Deeper stacks are cut off here.
const MAX_DEPTH: usize = 128;

/// A call stack: its innermost function, and the rest.
#[derive(Clone, Copy)]
struct Node {
    function: Site,
    caller: usize,
}

/// The node of the empty stack.
const OUTSIDE: usize = 0;

pub(super) struct AllocationMonitor<'a> {
    progress: Progress<'a>,
    /// How many the whole run has.
    instructions: u64,
    tracked: Rc<RefCell<Tracked>>,
    nodes: Vec<Node>,
    callees: HashMap<(usize, Site), usize>,
    /// The node of each frame.
    frames: Vec<usize>,
    /// The node in which the instruction that has just run began.
    running: usize,
    objects_charged: u64,
    charges: BTreeMap<(usize, Site), Tally>,
    sizes: BTreeMap<u64, Tally>,
}

impl<'a> AllocationMonitor<'a> {
    pub(super) fn new(
        tracked: Rc<RefCell<Tracked>>,
        progress: Progress<'a>,
        instructions: u64,
    ) -> AllocationMonitor<'a> {
        AllocationMonitor {
            progress,
            instructions,
            tracked,
            nodes: vec![Node { function: Site(0), caller: OUTSIDE }],
            callees: HashMap::new(),
            frames: Vec::new(),
            running: OUTSIDE,
            objects_charged: 0,
            charges: BTreeMap::new(),
            sizes: BTreeMap::new(),
        }
    }

    /// Charges the last instruction's objects. The heap's total tells them from abandoned ones.
    pub(super) fn settle(&mut self, heap: &Heap<dyn Collector>) {
        let made = heap.allocation().objects - self.objects_charged;
        if made == 0 {
            return;
        }
        self.objects_charged += made;
        let fresh = &mut self.tracked.borrow_mut().fresh;
        let abandoned = fresh.len() - made as usize;
        for header in fresh.drain(..).skip(abandoned) {
            let one = tally(header);
            *self.charges.entry((self.running, header.site())).or_default() += one;
            *self.sizes.entry(one.bytes.0.next_power_of_two()).or_default() += one;
        }
    }

    /// A node and its callers.
    fn chain(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| Some(self.nodes[node].caller))
            .take_while(|&node| node != OUTSIDE)
    }

    /// Pushes a frame. Recursion folds back to the function's earlier node, which keeps stacks short.
    fn enter(&mut self, machine: &Machine) {
        let caller = self.frames.last().copied().unwrap_or(OUTSIDE);
        let function = machine.function_of(machine.next_instruction());
        let key = (caller, function);
        let node = self.callees.get(&key).copied().unwrap_or_else(|| {
            let earlier = self.chain(caller).find(|&node| self.nodes[node].function == function);
            let is_too_deep = self.chain(caller).count() == MAX_DEPTH;
            let node = earlier.or(is_too_deep.then_some(caller)).unwrap_or_else(|| {
                self.nodes.push(Node { function, caller });
                self.nodes.len() - 1
            });
            self.callees.insert(key, node);
            node
        });
        self.frames.push(node);
    }

    pub(super) fn sites(&self) -> impl Iterator<Item = (Site, Tally)> {
        self.charges.iter().map(|(&(_, site), &tally)| (site, tally))
    }

    pub(super) fn sizes(&self) -> Vec<SizeClass> {
        self.sizes
            .iter()
            .map(|(&most, &tally)| SizeClass { most_bytes: Bytes(most), tally })
            .collect()
    }

    /// A line for each stack: its functions, the allocating line, and the bytes.
    pub(super) fn collapsed(&self, machine: &Machine) -> String {
        let mut stacks: BTreeMap<String, u64> = BTreeMap::new();
        for (&(node, site), tally) in &self.charges {
            let Place { file, line, .. } = machine.place(site);
            // Rust's frames cannot be seen, so a line has only its own function.
            let own = machine.is_rust().then_some(site);
            let functions = self.chain(node).map(|node| own.unwrap_or(self.nodes[node].function));
            let leaf = if line == 0 { "<constants>".to_owned() } else { format!("{file}:{line}") };
            let callers = functions.map(|function| machine.place(function).function);
            let mut frames: Vec<String> =
                std::iter::once(leaf).chain(callers).map(|frame| frame.replace(';', ",")).collect();
            frames.reverse();
            *stacks.entry(frames.join(";")).or_default() += tally.bytes.0;
        }
        stacks.iter().map(|(stack, bytes)| format!("{stack} {bytes}\n")).collect()
    }
}

impl Monitor for AllocationMonitor<'_> {
    fn instruction(&mut self, machine: &Machine, heap: &Heap<dyn Collector>) -> io::Result<()> {
        self.settle(heap);
        if machine.instructions().is_multiple_of(STRIDE) {
            report(self.progress, "call stacks", machine, heap, Some(self.instructions));
        }
        if self.frames.is_empty() {
            self.enter(machine);
        }
        self.running = self.frames[self.frames.len() - 1];
        Ok(())
    }

    fn transfer(
        &mut self,
        transfer: Transfer,
        machine: &Machine,
        _: &Heap<dyn Collector>,
    ) -> io::Result<()> {
        let popped = match transfer {
            Transfer::Call => 0,
            Transfer::TailCall => 1,
            Transfer::Return(count) => count,
        };
        self.frames.truncate(self.frames.len() - popped);
        if !matches!(transfer, Transfer::Return(_)) {
            self.enter(machine);
        }
        Ok(())
    }
}
