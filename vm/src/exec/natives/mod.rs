//! The bodies of the natives.
//!
//! A native may be abandoned at any allocation and run again from its start, so it allocates
//! before any effect. Writing, drawing a random number and linking code are effects.

mod files;
mod host;
mod load;
mod scope;
mod text;
mod unicode;
mod weak;

use gclab_gc::Value;

use crate::fault::{Stop, wrong_arity};
use crate::machine::{AnyHeap, Machine};
use crate::natives::{NATIVES, NativeId};
use scope::{Local, Outcome, Scope};

/// Runs a native on the machine's gathered arguments.
pub(super) fn run(index: usize, machine: &mut Machine, heap: &mut AnyHeap) -> Result<Value, Stop> {
    let native = &NATIVES[index];
    if !native.arity.contains(&machine.arguments.len()) {
        return Err(wrong_arity(native.name, native.arity.clone(), machine.arguments.len()));
    }
    Scope::run(machine, heap, |scope| perform(native.id, scope))
}

fn perform<'s>(id: NativeId, scope: &mut Scope<'s>) -> Outcome<'s> {
    use NativeId::*;
    let unary = |function: fn(f64) -> f64| Ok(Local::float(function(scope.number(0)?)));
    let binary = |function: fn(f64, f64) -> f64| {
        Ok(Local::float(function(scope.number(0)?, scope.number(1)?)))
    };
    match id {
        Print => host::print(scope),
        Write => host::write(scope),
        WriteError => host::write_error(scope),
        Input => host::input(scope),
        ReadFile => files::read_file(scope),
        ReadPiece => files::read_piece(scope),
        FileExists => files::file_exists(scope),
        LineEnd => text::line_end(scope),
        Random => host::random(scope),
        RequestStart => host::request_start(scope),
        RequestEnd => host::request_end(scope),
        Text => text::text(scope),
        Number => text::number(scope),
        Decode => text::decode(scope),
        Split => text::split(scope),
        Join => text::join(scope),
        Find => text::find(scope),
        Load => load::load(scope),
        CharCount => unicode::char_count(scope),
        CharOffsets => unicode::char_offsets(scope),
        CharOffset => unicode::char_offset(scope),
        CharKind => unicode::char_kind(scope),
        Upcase => unicode::recase(scope, str::to_uppercase),
        Downcase => unicode::recase(scope, str::to_lowercase),
        Instructions => Ok(Local::int(scope.instructions() as usize)),
        WeakBox => weak::weak_box(scope),
        Ephemeron => weak::ephemeron(scope),
        WeakKey => weak::key(scope),
        WeakDatum => weak::datum(scope),
        WeakCleared => weak::cleared(scope),
        Guardian => weak::guardian(scope),
        Guard => weak::guard(scope),
        Guarded => weak::guarded(scope),
        WeakSort => weak::sort(scope),
        IdentityHash => weak::identity_hash(scope),
        Pow => binary(libm::pow),
        Atan2 => binary(libm::atan2),
        Sqrt => unary(libm::sqrt),
        Exp => unary(libm::exp),
        Log => unary(libm::log),
        Sin => unary(libm::sin),
        Cos => unary(libm::cos),
        Tan => unary(libm::tan),
        Asin => unary(libm::asin),
        Acos => unary(libm::acos),
        Atan => unary(libm::atan),
        Floor => unary(libm::floor),
        Ceil => unary(libm::ceil),
        Trunc => unary(libm::trunc),
        Rint => unary(libm::rint),
    }
}
