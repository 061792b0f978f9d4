//! Running handlers as a chain, in which each is a function that ends by calling the next.
//!
//! Each function is compiled alone. So a collector's allocation path and barrier cannot change the code
//! of the other instructions, as they would in one loop, and bias every comparison of collectors.
//!
//! The optimiser turns those last calls into jumps. Rust does not promise that, so a chain ends after
//! [`CHAIN_LENGTH`] instructions, and the native stack is bounded either way.

use gclab_gc::Collector;

use super::op::Op;
use super::state::{End, Flow, Links, Shared, State, Window};
use super::table::{Handler, with_table};
use crate::isa::Opcode;

/// The fuel of one chain. An unoptimised build keeps a large native frame for each link.
pub(super) const CHAIN_LENGTH: u64 = if cfg!(debug_assertions) { 64 } else { 2048 };

/// Defines the link that does some handlers in turn, for as long as none jumps.
macro_rules! define_link {
    ($name:ident = $($handler:path),+) => {
        pub(super) fn $name<'a, C: Collector>(
            shared: &mut Shared<'a, C>,
            window: &'a Window,
            rest: &'a [Op],
            fuel: i64,
        ) -> End {
            let mut state = State { shared, window, rest, fuel };
            // The sentinel follows every run. Saying so once spares the bounds checks below.
            if rest.len() <= [$(stringify!($handler)),+].len() {
                return state.end();
            }
            $(
                let op = &state.rest[0];
                state.heap().begin_instruction(|| state.site());
                match $handler(&mut state, op) {
                    Some(Flow::Next) => {}
                    Some(Flow::Jumped) => return state.go_on(),
                    Some(Flow::Rare(handler)) => {
                        let link = state.shared.links[handler as usize];
                        return link(state.shared, state.window, state.rest, state.fuel);
                    }
                    None => return state.end(),
                }
            )+
            state.go_on()
        }
    };
}

macro_rules! define_links {
    (
        single { $($single:ident => $method:ident $(<$argument:tt>)?,)* }
        fused { $($fused:ident = $first:ident $(+ $rest:ident)+,)* }
    ) => {
        /// Each single handler as a function, under its variant's name.
        #[expect(non_snake_case)]
        mod single {
            use super::*;
            $(
                #[inline(always)]
                pub(super) fn $single<C: Collector>(state: &mut State<'_, '_, C>, op: &Op) -> Option<Flow> {
                    state.$method$(::<$argument>)?(op)
                }
            )*
        }

        /// Each handler as a link of a chain, under its variant's name.
        #[expect(non_snake_case)]
        mod link {
            use super::*;
            $(define_link!($single = single::$single);)*
            $(define_link!($fused = single::$first $(, single::$rest)+);)*
        }

        /// The links, compiled for one collector.
        pub(super) const fn links<C: Collector>() -> Links<C> {
            let mut links: Links<C> = [link::General; 256];
            $(links[Handler::$single as usize] = link::$single;)*
            $(links[Handler::$fused as usize] = link::$fused;)*
            links
        }
    };
}
with_table!(define_links);

impl<C: Collector> State<'_, '_, C> {
    /// Runs the chain from here, for as long as there is fuel.
    #[inline(always)]
    pub(super) fn go_on(self) -> End {
        match self.rest {
            [op, ..] if self.fuel > 0 => self.shared.links[op.handler as usize](
                self.shared,
                self.window,
                self.rest,
                self.fuel,
            ),
            _ => self.end(),
        }
    }

    #[inline(always)]
    pub(super) fn end(self) -> End {
        end(self.shared.ops.len(), self.rest.len(), self.fuel)
    }
}

/// Out of line, so that each link is laid out for the handler's success.
#[cold]
#[inline(never)]
fn end(ops: usize, rest: usize, fuel: i64) -> End {
    End { pc: ops - rest, fuel }
}
