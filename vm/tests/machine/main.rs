//! The machine, tested through assembly programs.

mod bulk;
mod calls;
mod generated;
mod harness;
mod instructions;
mod natives;
mod reference;
mod roots;
mod source_errors;
mod weak;
