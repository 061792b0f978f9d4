//! A unit as text that assembles to the same unit.

use std::collections::HashSet;

use gclab_gc::Word;

use crate::limits;
use crate::natives::NATIVES;
use crate::params::{Param, ParamValue};
use crate::render::{float_literal, immediate_literal, text_literal};
use crate::source::Location;
use crate::unit::{
    ARGUMENTS_ARE_LIVE, CLOSURE_IS_LIVE, Constant, Contents, Function, Identifier, Instruction,
    Live, Operand, RecordType, Unit,
};
use crate::values;

/// The unit with its includes in place and its names resolved. A comment on each instruction gives
/// its source line and the registers that are live before it.
pub fn disassemble(unit: &Unit) -> String {
    let contents = &unit.contents;
    let mut lines: Vec<String> = contents.params.iter().map(param).collect();
    lines.extend(contents.scale.map(|index| format!(".scale {}", contents.params[index].name)));
    lines.extend(contents.globals.iter().map(|name| format!(".global {}", titled(name, ""))));
    for RecordType { name, fields } in &contents.records {
        let fields: Vec<_> = fields.iter().map(|field| titled(field, "")).collect();
        lines.push(format!(".record {}", titled(name, &format!("({})", fields.join(", ")))));
    }
    let targets: HashSet<usize> =
        contents.instructions.iter().filter_map(Instruction::label).collect();
    for (index, function) in contents.functions.iter().enumerate() {
        if !lines.is_empty() {
            lines.push(String::new());
        }
        lines.extend(declarations(function, index == 0));
        for position in function.code.clone() {
            if targets.contains(&position) {
                lines.push(format!("L{position}:"));
            }
            let Location { file, span } = unit.locations[position];
            let source = &unit.sources[file as usize];
            lines.push(format!(
                "    {:<35} ;; {}:{}{}",
                instruction(contents, position),
                crate::source::clip(&source.name),
                source.line_number(span.start as usize),
                live_comment(contents.live[position]),
            ));
        }
    }
    lines.join("\n") + "\n"
}

/// A name as it is declared, with the list in parentheses that it may have, and its title.
fn titled(Identifier { spelling, title }: &Identifier, list: &str) -> String {
    let Some(title) = title else { return format!("{spelling}{list}") };
    let comma = if list.is_empty() { "" } else { "," };
    format!("{spelling}{list}{comma} {}", text_literal(title.as_bytes()))
}

fn param(param: &Param) -> String {
    let quoted = |text: &String| text_literal(text.as_bytes());
    let default = match &param.default {
        ParamValue::Text(text) => quoted(text),
        ParamValue::Float(number) => float_literal(*number),
        ParamValue::Size(size) => format!("{}B", size.exact()),
        other => other.to_string(),
    };
    let choices: Vec<String> = param.choices.iter().map(quoted).collect();
    let allowed = match &param.range {
        Some(range) => format!(" in {}..{}", range.start(), range.end()),
        None if choices.is_empty() => String::new(),
        None => format!(" in {}", choices.join(" | ")),
    };
    format!(".param {} = {default}{allowed}, {}", param.name, quoted(&param.help))
}

fn declarations(function: &Function, is_entry: bool) -> Vec<String> {
    let numbered = |prefix, count| (0..count).map(|index| format!("{prefix}{index}")).collect();
    let mut lines = Vec::new();
    if !is_entry {
        let mut parameters: Vec<String> = numbered("r", function.arity);
        if function.variadic {
            parameters.push("...".to_owned());
        }
        lines.push(format!(
            ".func {}",
            titled(&function.name, &format!("({})", parameters.join(", ")))
        ));
    }
    if function.is_library {
        lines.push("    .library".to_owned());
    }
    for (directive, count) in [("local", function.locals), ("capture", function.captures)] {
        if count > 0 {
            lines.push(format!("    .{directive} {}", numbered(directive, count).join(", ")));
        }
    }
    lines
}

fn live_comment(live: Live) -> String {
    let registers = (0..limits::REGISTERS).filter(|register| live & 1 << register != 0);
    let mut names: Vec<String> = registers.map(|register| format!("r{register}")).collect();
    for (bit, name) in [(CLOSURE_IS_LIVE, "closure"), (ARGUMENTS_ARE_LIVE, "arguments")] {
        if live & bit != 0 {
            names.push(name.to_owned());
        }
    }
    if names.is_empty() { String::new() } else { format!("  live: {}", names.join(" ")) }
}

/// One instruction as text.
pub(crate) fn instruction(contents: &Contents, position: usize) -> String {
    let instruction = &contents.instructions[position];
    let operands: Vec<String> =
        instruction.operands.iter().map(|&each| operand(contents, each)).collect();
    let text = format!("{} {}", instruction.opcode.definition().mnemonic, operands.join(", "));
    text.trim_end().to_owned()
}

fn operand(contents: &Contents, operand: Operand) -> String {
    match operand {
        Operand::Register(register) => format!("r{register}"),
        Operand::Immediate(word) => immediate_literal(word),
        Operand::Constant(index) => match &contents.constants[index as usize] {
            Constant::Immediate(word) => constant_word(*word),
            Constant::Float(bits) => float_literal(f64::from_bits(*bits)),
            Constant::Text(bytes) => text_literal(bytes),
            Constant::Param(index) => contents.params[*index as usize].name.clone(),
            Constant::Function(index) => contents.functions[*index as usize].name.spelling.clone(),
        },
        Operand::Label(target) => format!("L{target}"),
        Operand::Count(count) => count.to_string(),
        Operand::Function(index) => contents.functions[index as usize].name.spelling.clone(),
        Operand::Native(index) => NATIVES[index as usize].name.to_owned(),
        Operand::Global(index) => contents.globals[index as usize].spelling.clone(),
        Operand::Local(index) => format!("local{index}"),
        Operand::Capture(index) => format!("capture{index}"),
        Operand::Record(index) => contents.records[usize::from(index)].name.spelling.clone(),
        Operand::Field(index, field) => {
            let record = &contents.records[usize::from(index)];
            format!("{}.{}", record.name.spelling, record.fields[usize::from(field)].spelling)
        }
        Operand::Type(built_in) => built_in.name().to_owned(),
    }
}

fn constant_word(word: Word) -> String {
    values::as_native(word)
        .map_or_else(|| immediate_literal(word), |index| NATIVES[index].name.to_owned())
}
