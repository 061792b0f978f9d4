//! Takes out of a function the moves, jumps and labels that it does not need.

use std::collections::{HashMap, HashSet};

use super::instruction::{Instruction, Label, Line, Operand, Operation, Registers};

/// For each register that is known to be a copy, the register that it copies.
type Copies = HashMap<usize, usize>;

pub(super) fn tidy(code: &mut Vec<Line>) {
    drop_idle_jumps(code);
    shorten_jumps(code);
    read_originals(code);
    drop_dead_moves(code);
    drop_idle_jumps(code);
    turn_loops(code);
    drop_idle_jumps(code);
    drop_idle_jumps(code);
}

/// The instruction that each label stands before, and its place.
fn first_instructions(code: &[Line]) -> HashMap<Label, (usize, Instruction)> {
    let mut firsts = HashMap::new();
    let mut next = None;
    for (place, line) in code.iter().enumerate().rev() {
        match line {
            Line::Instruction(each) => next = Some((place, each)),
            Line::Label(name) => {
                firsts.extend(next.map(|(place, each)| (name.clone(), (place, each.clone()))))
            }
        }
    }
    firsts
}

/// Makes a jump to a jump or a return do that at once.
fn shorten_jumps(code: &mut [Line]) {
    let firsts = first_instructions(code);
    for line in code {
        if let Line::Instruction(each) = line
            && let Operation::Jump(label) = &each.operation
            && let Some((_, first)) = firsts.get(label)
            && matches!(first.operation, Operation::Jump(_) | Operation::Leave(_))
        {
            *each = first.clone();
        }
    }
}

/// Makes a jump back to a loop's test do the test itself, so that a round takes one jump and not two.
fn turn_loops(code: &mut Vec<Line>) {
    let firsts = first_instructions(code);
    let after = |test: usize| Label::from(format!("again{test}"));
    let turned = |(place, line): (usize, &Line)| {
        let Line::Instruction(Instruction { operation: Operation::Jump(head), .. }) = line else {
            return None;
        };
        let (start, test) = firsts.get(head).filter(|(start, _)| *start < place)?;
        let Operation::Branch(mnemonic, target) = &test.operation else { return None };
        // The test goes on round the loop by its jump, or else by falling through.
        let goes_round =
            firsts.get(target).is_some_and(|(body, _)| (*start..=place).contains(body));
        let (branch, otherwise) = if goes_round {
            (test.operation.clone(), after(*start))
        } else {
            (Operation::Branch(opposite(mnemonic)?.into(), after(*start)), target.clone())
        };
        let jump = Instruction {
            operation: Operation::Jump(otherwise),
            inputs: Vec::new(),
            ..test.clone()
        };
        Some((*start, [Instruction { operation: branch, ..test.clone() }, jump]))
    };
    let turns: Vec<_> = code.iter().enumerate().map(turned).collect();
    let tests: HashSet<_> = turns.iter().flatten().map(|&(start, _)| start).collect();
    for (place, (line, turn)) in std::mem::take(code).into_iter().zip(turns).enumerate() {
        match turn {
            Some((_, both)) => code.extend(both.map(Line::Instruction)),
            None => code.push(line),
        }
        if tests.contains(&place) {
            code.push(Line::Label(after(place)));
        }
    }
}

fn opposite(mnemonic: &str) -> Option<&'static str> {
    let pairs = [["beq", "bne"], ["bis", "bisnt"], ["bsame", "bdiff"], ["beqnum", "bnenum"]];
    pairs
        .into_iter()
        .flat_map(|[one, other]| [(one, other), (other, one)])
        .find_map(|(one, other)| (one == mnemonic).then_some(other))
}

/// Drops each jump to the next instruction, and each label that nothing jumps to.
fn drop_idle_jumps(code: &mut Vec<Line>) {
    let mut kept = Vec::new();
    let mut here = HashSet::new();
    let mut targets = HashSet::new();
    for line in code.drain(..).rev() {
        match &line {
            Line::Label(name) => drop(here.insert(name.clone())),
            Line::Instruction(Instruction { operation: Operation::Jump(label), .. })
                if here.contains(label) =>
            {
                continue;
            }
            Line::Instruction(other) => {
                here = HashSet::new();
                targets.extend(other.target().cloned());
            }
        }
        kept.push(line);
    }
    code.extend(
        kept.into_iter()
            .rev()
            .filter(|line| !matches!(line, Line::Label(name) if !targets.contains(name))),
    );
}

/// Makes each instruction read the original of a copy. Nothing is known at the head of a loop.
fn read_originals(code: &mut Vec<Line>) {
    let mut seen = HashSet::new();
    let mut loop_heads = HashSet::new();
    for line in code.iter() {
        match line {
            Line::Label(name) => drop(seen.insert(name.clone())),
            Line::Instruction(each) => {
                loop_heads.extend(each.target().filter(|name| seen.contains(*name)).cloned())
            }
        }
    }
    let common = |mut first: Copies, second: Copies| {
        first.retain(|copy, original| second.get(copy) == Some(original));
        first
    };
    // `None` is for code that cannot be reached.
    let mut known = Some(Copies::new());
    let mut arriving = HashMap::new();
    code.retain_mut(|line| match (line, &mut known) {
        (Line::Label(name), known) => {
            let ways = known.take().into_iter().chain(arriving.remove(name));
            *known = ways.chain(loop_heads.contains(name).then(Copies::new)).reduce(common);
            true
        }
        (Line::Instruction(_), None) => false,
        (Line::Instruction(each), Some(copies)) => {
            for input in &mut each.inputs {
                if let Operand::Register(register) = input
                    && let Some(&original) = copies.get(register)
                {
                    *register = original;
                }
            }
            if let Some(written) = each.written() {
                if each
                    .copied()
                    .is_some_and(|from| from == written || copies.get(&written) == Some(&from))
                {
                    return false;
                }
                copies.retain(|copy, original| *copy != written && *original != written);
                copies.extend(each.copied().map(|from| (written, from)));
            }
            if let Some(target) = each.target() {
                let all = arriving.remove(target).into_iter().fold(copies.clone(), common);
                arriving.insert(target.clone(), all);
            }
            known.take_if(|_| !each.goes_on());
            true
        }
    });
}

/// The registers that are read after each line. A move that nothing reads reads nothing itself.
fn live_after(code: &[Line]) -> Vec<Registers> {
    let mut at_labels = HashMap::new();
    let mut after = vec![0; code.len()];
    loop {
        let mut live = 0;
        let mut changed = false;
        for (line, after) in code.iter().zip(&mut after).rev() {
            match line {
                Line::Label(name) => changed |= at_labels.insert(name, live) != Some(live),
                Line::Instruction(each) => {
                    let taken = each.target().and_then(|name| at_labels.get(name));
                    *after = taken.unwrap_or(&0) | if each.goes_on() { live } else { 0 };
                    let written = each.written().map_or(0, |written| 1 << written);
                    let is_dead = each.is_dead_move(*after);
                    live = if is_dead { *after } else { *after & !written | each.read() };
                }
            }
        }
        if !changed {
            return after;
        }
    }
}

/// Drops each move that nothing reads. A value that is only made to be moved is made in its place.
fn drop_dead_moves(code: &mut Vec<Line>) {
    let after = live_after(code);
    for (line, live) in std::mem::take(code).into_iter().zip(after) {
        match (&line, code.last_mut()) {
            (Line::Instruction(each), _) if each.is_dead_move(live) => {}
            (Line::Instruction(each), Some(Line::Instruction(before)))
                if each
                    .copied()
                    .is_some_and(|from| before.result == Some(from) && live & 1 << from == 0) =>
            {
                before.result = each.result;
            }
            _ => code.push(line),
        }
    }
}
