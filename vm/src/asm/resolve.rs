//! Declarations to a unit: lays out the functions, and checks each as a whole.

use gclab_gc::Word;

use super::lexer::TokenKind;
use super::line::{Name, register_number};
use super::liveness::{self, defined_register};
use super::mistake::Mistake;
use super::operands::{Names, Pool};
use super::parser::{Alias, Body, Namespace, Parser, Statement};
use crate::isa::{Flow, Opcode, Slot};
use crate::limits::{self, REGISTER_ARGUMENTS};
use crate::source::Location;
use crate::unit::{Contents, Function, Instruction, Live, Operand, RecordType, Unit};

/// What becomes of the value that a unit's entry code returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Nothing: it is the program.
    Main,
    /// It goes to the program that loaded the unit and called it.
    Loaded,
}

/// Builds the unit, without its sources.
pub(super) fn resolve(parser: &Parser, role: Role) -> Result<Unit, Mistake> {
    if parser.statements == 0 && role == Role::Main {
        let hint = "write at least one instruction, such as `halt`";
        return Err(Location::default().mistake("the program is empty", hint));
    }
    let record = |(name, fields): &(Name, Namespace<()>)| RecordType {
        name: name.identifier(),
        fields: fields.identifiers(),
    };
    let mut contents = Contents {
        globals: parser.globals.identifiers(),
        records: parser.records.entries.iter().map(record).collect(),
        params: parser.params.clone(),
        scale: parser.scale,
        ..Contents::default()
    };
    let mut locations = Vec::new();
    let mut origins = Vec::new();
    let mut pool = Pool::default();
    for (index, body) in parser.bodies.iter().enumerate() {
        let start = contents.instructions.len();
        let names = Names { parser, body, registers: assign_registers(parser, body), start };
        let mut code = Vec::new();
        for statement in &body.statements {
            code.push(instruction(&names, &mut pool, statement)?);
            locations.push(statement.at);
            origins.push(statement.origin.clone());
        }
        if runs_past_end(&code, start) {
            let last = body.statements.last().map_or(body.name.at, |last| last.at);
            if index > 0 {
                let message = format!("`{}` can run past its end", body.name.text);
                return Err(last.mistake(message, "end it with `ret`, `tailcall` or `jmp`"));
            }
            code.push(Instruction { opcode: Opcode::Ret, operands: Box::new([]) });
            locations.push(last);
            origins.push(None);
        }
        complete_bare_returns(&mut code, body.arity, index == 0 && role == Role::Main);

        let live = liveness::analyse(&code, start);
        if let Some((position, register)) = liveness::unset_read(&code, start, &live, body.arity) {
            return Err(unset_register(
                &names,
                &code[position],
                position,
                register,
                locations[start + position],
            ));
        }
        contents.functions.push(function(body, &code, start));
        contents.keeps_box.extend(liveness::only_stored(&code, start));
        contents.instructions.append(&mut code);
        contents.live.extend(live);
    }
    contents.constants = pool.constants;
    Ok(Unit { contents, sources: Vec::new(), locations, origins, verbatim: pool.verbatim })
}

/// Gives each free alias a register that the function neither mentions nor passes arguments in.
fn assign_registers(parser: &Parser, body: &Body) -> Vec<Option<u8>> {
    let fixed = |alias| match alias {
        Alias::Parameter(position) if position < REGISTER_ARGUMENTS => Some(position as u8),
        Alias::Fixed(register) => Some(register),
        _ => None,
    };
    let mut taken: Live = (1 << body.arity.clamp(1, REGISTER_ARGUMENTS)) - 1;
    for register in body.aliases.entries.iter().filter_map(|&(_, alias)| fixed(alias)) {
        taken |= 1 << register;
    }
    for statement in &body.statements {
        for (position, token) in statement.operands.iter().enumerate() {
            taken |= match (&token.kind, statement.definition.slot(position)) {
                (TokenKind::Immediate(count), Some(Slot::Count)) => {
                    (1 << count.as_int().unwrap_or(0).clamp(0, REGISTER_ARGUMENTS as i64)) - 1
                }
                _ => register_number(parser.written(token.at))
                    .map_or(0, |number| 1 << number.min(u64::from(limits::REGISTERS))),
            };
        }
    }
    let mut free = (0..limits::REGISTERS).filter(|register| taken & 1 << register == 0);
    let assign = |&(_, alias)| {
        if matches!(alias, Alias::Free) { free.next() } else { fixed(alias) }
    };
    body.aliases.entries.iter().map(assign).collect()
}

fn instruction(
    names: &Names<'_>,
    pool: &mut Pool,
    statement: &Statement,
) -> Result<Instruction, Mistake> {
    let Statement { definition, at, operands: tokens, .. } = statement;
    check_operand_count(names.parser, statement)?;
    if definition.opcode == Opcode::Running && names.body.captures.entries.is_empty() {
        return Err(at.mistake(
            "`self` needs a closure, and this function has no captures",
            "load the function with `loadc`",
        ));
    }
    let slots = (0..).map_while(|position| definition.slot(position));
    let operands: Box<[Operand]> = slots
        .zip(tokens)
        .map(|(slot, token)| names.operand(pool, slot, token))
        .collect::<Result<_, Mistake>>()?;
    let (what, wanted) = match (definition.opcode, operands.get(1)) {
        (Opcode::Record, Some(&Operand::Record(index))) => {
            ("field", names.parser.records.item(index as usize))
        }
        (Opcode::Closure, Some(&Operand::Function(index))) => {
            ("capture", &names.parser.bodies[index as usize].captures)
        }
        _ => return Ok(Instruction { opcode: definition.opcode, operands }),
    };
    if operands.len() - 2 != wanted.entries.len() {
        let name = names.parser.written(tokens[1].at);
        let wanted: Vec<&str> = wanted.names().collect();
        return Err(at.mistake(
            format!("`{name}` has {} {what}(s), not {}", wanted.len(), operands.len() - 2),
            format!("give a value for each of ({})", wanted.join(", ")),
        ));
    }
    Ok(Instruction { opcode: definition.opcode, operands })
}

fn check_operand_count(parser: &Parser, statement: &Statement) -> Result<(), Mistake> {
    let Statement { definition, at, operands, .. } = statement;
    let mnemonic = definition.mnemonic;
    let given = operands.len();
    let listed = definition.operands.len();
    let (least, most) = match definition.operands.last() {
        Some((_, Slot::Values)) => (listed - 1, listed - 1 + limits::ITEMS),
        _ if definition.opcode == Opcode::Ret => (0, 1),
        _ => (listed, listed),
    };
    if (least..=most).contains(&given) {
        return Ok(());
    }
    if let ([callee], Some(Slot::Count)) = (operands.as_slice(), definition.slot(0))
        && callee.kind == TokenKind::Name
    {
        let name = parser.written(callee.at);
        return Err(callee.at.mistake(
            format!("`{mnemonic}` needs the argument count before the function"),
            format!(
                "write the count first: `{mnemonic} N, {name}`, such as `{mnemonic} 1, {name}`"
            ),
        ));
    }
    let wanted = if least == most { most.to_string() } else { format!("{least} to {most}") };
    Err(at.mistake(
        format!("`{mnemonic}` takes {wanted} operand(s), not {given}"),
        format!("write `{}`", definition.syntax()),
    ))
}

fn runs_past_end(code: &[Instruction], start: usize) -> bool {
    code.last().is_none_or(|last| last.opcode.definition().flow != Flow::Leave)
        || code.iter().any(|instruction| instruction.label() == Some(start + code.len()))
}

/// A bare `ret` returns `r0`. It returns nil where nothing sets `r0`, and in a program's entry
/// code, where reading `r0` would only keep its object alive.
fn complete_bare_returns(code: &mut [Instruction], arity: usize, ends_program: bool) {
    let sets_r0 =
        arity > 0 || code.iter().any(|instruction| defined_register(instruction) == Some(0));
    let result =
        if sets_r0 && !ends_program { Operand::Register(0) } else { Operand::Immediate(Word::NIL) };
    for instruction in code {
        if instruction.opcode == Opcode::Ret && instruction.operands.is_empty() {
            instruction.operands = Box::new([result]);
        }
    }
}

fn unset_register(
    names: &Names<'_>,
    instruction: &Instruction,
    position: usize,
    register: u8,
    at: Location,
) -> Mistake {
    let definition = instruction.opcode.definition();
    let tokens =
        names.body.statements.get(position).map_or(&[][..], |statement| &statement.operands);
    let reading = (0..tokens.len())
        .find(|&index| {
            instruction.operands[index] == Operand::Register(register)
                && definition.slot(index) != Some(Slot::Dest)
        })
        .map(|index| &tokens[index]);
    let (at, name, hint) = match reading {
        Some(token) => (
            token.at,
            names.parser.written(token.at).to_owned(),
            "set it on every path that leads here",
        ),
        None if instruction.opcode == Opcode::Ret => {
            (at, "r0".to_owned(), "a bare `ret` returns r0; set it, or write `ret nil`")
        }
        None => (at, format!("r{register}"), "the first 8 arguments go in r0, r1 and so on"),
    };
    at.mistake(format!("`{name}` may be read before it is set"), hint)
}

fn function(body: &Body, code: &[Instruction], start: usize) -> Function {
    let mut registers = body.arity.clamp(1, REGISTER_ARGUMENTS);
    let mut saves_arguments = false;
    for instruction in code {
        registers = registers.max(instruction.register_arguments());
        for operand in &instruction.operands {
            if let Operand::Register(register) = *operand {
                registers = registers.max(usize::from(register) + 1);
            }
        }
        let reads_stack_argument = matches!(
            instruction.operands.get(1),
            Some(Operand::Immediate(index)) if index.as_int() >= Some(REGISTER_ARGUMENTS as i64)
        );
        saves_arguments |= instruction.opcode == Opcode::Arg && !reads_stack_argument;
    }
    Function {
        name: body.name.identifier(),
        arity: body.arity,
        variadic: body.variadic,
        is_library: body.is_library,
        registers,
        locals: body.locals.entries.len(),
        captures: body.captures.entries.len(),
        saves_arguments,
        code: start..start + code.len(),
    }
}
