//! The handlers. `a` is the register that is written, unless a handler says otherwise.

mod calls;
mod moves;
mod numbers;
mod objects;
