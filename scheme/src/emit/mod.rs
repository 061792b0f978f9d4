//! The tree as assembly text.

mod calls;
mod constants;
mod expressions;
mod frame;
mod instruction;
mod output;
mod primitives;
mod tidy;

use crate::assembly::{Titled, quoted};
use crate::sources::Sources;
use crate::tree::{Linkage, Program};
use frame::Frame;
use output::Output;

/// The record types that the library's primitives name.
const RECORDS: &str = "\
.record pair(car, cdr)
.record box(value)
.record symbol(name)
.record string(text, offsets)
.record multiple-values(all)
.record wind(before, after)
.record error-object(message, irritants, kind)
.record promise(state, content)
.record end-of-file()
.record input-port(text, position, open, source, base, folds)
.record output-port(buffer, filled, open)
.record hash-table(buckets, count, hash, same, cursor, swept)
.record table-entry(next, hash, key, value)
.record strong-box(target)
.record strong-ephemeron(key, datum)
.record sweep(canary, forced, time)";

pub(crate) fn emit(program: &Program, sources: &Sources) -> String {
    let files: Vec<_> = sources.files().map(|file| (&*file.name, &*file.text)).collect();
    let mut output = Output::new(program, &files);
    // The program's own functions come before the library's, and the top level first of all.
    let others = (0..program.main).filter(|&id| program.functions[id].linkage != Linkage::Loop);
    for id in std::iter::once(program.main).chain(others) {
        Frame::emit(&mut output, id);
    }
    let mut globals = String::new();
    for (id, variable) in program.variables.iter().enumerate() {
        if variable.is_global && variable.function.is_none() {
            globals += &format!(".global {}\n", Titled::new(&variable.name, id));
        }
    }
    let declarations: String =
        program.declarations.iter().map(|line| format!("{line}\n")).collect();
    let before_the_start = format!(".file {}\n.line 0\n", quoted(files[0].0));
    format!(
        "{declarations}{RECORDS}\n{globals}\n{before_the_start}    call 0, constants\n    tailcall 0, {}\n{}\n{before_the_start}{}",
        output.function_name(program.main),
        output.text,
        output.constants.finish(),
    )
}
