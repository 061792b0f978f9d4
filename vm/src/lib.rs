//! A register machine for dynamic languages, generic over its collector.
//!
//! [`assemble`] turns source into a [`Unit`], and a [`Vm`] runs it. Two executors share the work.
//! The general one (`exec`) defines every instruction, with its faults and its collections. The
//! fast one (`fast`) is compiled for each collector, does only the common cases, and hands any
//! other instruction to the general one untouched.
//!
//! A program may also be written in [`rust`]. It then has a machine with roots and sites, but no code.

mod arithmetic;
mod asm;
mod boxes;
mod code;
mod digest;
mod disasm;
mod exec;
mod fast;
mod fault;
mod identities;
pub mod isa;
mod layout;
mod likeness;
pub mod limits;
mod lists;
mod machine;
pub mod natives;
mod params;
mod random;
mod render;
pub mod rust;
mod source;
mod trace;
mod unit;
mod values;
mod vm;

pub use asm::assemble;
pub use asm::directives::LIBRARY;
pub use disasm::disassemble;
pub use fault::{Ending, Fault, FaultKind};
pub use machine::backtrace::{Backtrace, Place};
pub use machine::{DeathsSeen, Machine, Transfer};
pub use params::{Param, ParamError, ParamValue};
pub use random::Random;
pub use source::{Source, SourceError};
pub use trace::{Monitor, Tracer};
pub use unit::Unit;
pub use vm::{AnyVm, Setup, Vm};
