//! The order in which a copying trace lays objects out, which decides the program's locality.

use super::cheney::ToSpace;
use super::grey::{Grey, Trace};
use crate::options::{OptionKind, OptionSpec, Options};
use crate::{Addr, Memory, Ref};

/// The option that [`CopyOrder::new`] reads.
pub const ORDER_OPTION: OptionSpec = OptionSpec {
    name: "order",
    kind: OptionKind::Choice(&["breadth", "depth"]),
    default: "breadth",
    help: "the order of the copies: level by level, or each object's descendants after it",
};

/// How a [`ToSpace`] is drained.
#[derive(Debug, Default)]
pub enum CopyOrder {
    /// With Cheney's scan pointer.
    #[default]
    Breadth,
    /// With a stack. An object's children are copied together, and then all that the first leads to.
    Depth(Grey),
}

impl CopyOrder {
    /// The order that [`ORDER_OPTION`] gives.
    pub fn new(options: &Options) -> CopyOrder {
        match options.choice(ORDER_OPTION.name) {
            "depth" => CopyOrder::Depth(Grey::default()),
            _ => CopyOrder::Breadth,
        }
    }

    /// Scans grey objects until none is left.
    pub fn drain(&mut self, memory: &mut Memory, to_space: &mut impl ToSpace) {
        let CopyOrder::Depth(grey) = self else { return to_space.drain(memory) };
        while let Some(run) = to_space.next_run(memory) {
            let mut start = run.start;
            while start < run.end() {
                grey.push(memory, Ref(start));
                start = memory.extent(Ref(start)).end();
            }
        }
        grey.drain(memory, &mut DepthFirst { to_space, owner: Ref(Addr(0)) });
        // The stack has seen to all that lies ahead of the scan pointer.
        while to_space.next_run(memory).is_some() {}
    }
}

struct DepthFirst<'a, T> {
    to_space: &'a mut T,
    /// The object that is being scanned.
    owner: Ref,
}

impl<T: ToSpace> Trace for DepthFirst<'_, T> {
    const IS_ORDERED: bool = true;

    #[inline(always)]
    fn trace_object(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) -> Ref {
        let copied_before = memory.work().copied;
        let moved = self.to_space.trace_object(memory, object);
        if memory.work().copied != copied_before {
            grey.push(memory, moved);
        }
        moved
    }

    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        self.to_space.survivor(memory, object)
    }

    #[inline(always)]
    fn next_grey(&mut self) -> Option<Ref> {
        self.to_space.next_grey()
    }

    #[inline(always)]
    fn scanning(&mut self, owner: Ref) {
        self.owner = owner;
    }

    #[inline(always)]
    fn updated(&mut self, memory: &mut Memory, slot: Addr, target: Ref) {
        self.to_space.updated(memory, self.owner, slot, target);
    }
}
