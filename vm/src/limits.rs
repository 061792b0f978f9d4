//! The machine's limits. The assembly reference lists them, and input past one is refused.

use gclab_gc::{Bytes, Site};

/// The size of a program's source, includes and all, or of one text given to `load`.
pub const SOURCE_SIZE: Bytes = Bytes::mib(16);
/// How deep includes may nest.
pub const INCLUDE_DEPTH: usize = 16;
/// The instructions of a program and of everything that it loads. Each is an allocation site, and
/// site 0 is the machine's own.
pub const INSTRUCTIONS: usize = Site::FIRST_NUMBERED.0 as usize - 1;
/// The size of all distinct texts given to `load`.
pub const LOADED_TEXT: Bytes = Bytes::mib(64);
/// The registers of a frame. With its closure and its arguments they fill the 128 bits of a live set.
pub const REGISTERS: u8 = 126;
/// The arguments that travel in registers.
pub const REGISTER_ARGUMENTS: usize = 8;
/// The parameters, locals or captures of a function, the operands of an instruction, the fields of
/// a record, and the record types of a run.
pub const ITEMS: usize = u16::MAX as usize;
/// The default limit on the stack.
pub const DEFAULT_STACK: Bytes = Bytes::mib(1024);
/// The greatest limit on the stack: a frame's link is a 32-bit index.
pub const MAX_STACK: Bytes = Bytes::mib(16 * 1024);
