//! Properties of programs that are generated from the table of instructions.

use gclab_gc::Bytes;
use gclab_gc::collectors::NoGc;
use gclab_vm::isa::{Flow, INSTRUCTIONS, Opcode, Slot};
use gclab_vm::natives::NATIVES;
use gclab_vm::{Source, assemble, disassemble};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::harness::*;

/// Gives `r0` to `r7` a value of each sort, so that instructions have something to work on.
const OPENING: &str = r#".local l
    mov r0, 2 | loadc r1, "some text" | pack r2, 1, r1, 3, 4 | record r3, pair, r2, r1 | loadc r4, 1.5
    buffer r5, 24 | closure r6, captor, r3 | slice r7, r2, 1, 4 | push r1 | push r2"#;
const VALUES: &[&str] = &[
    "r0",
    "r1",
    "r2",
    "r3",
    "r4",
    "r5",
    "r6",
    "r7",
    "r0",
    "r2",
    "0",
    "1",
    "2",
    "3",
    "-1",
    "nil",
    "true",
    "'λ'",
    "1152921504606846975",
    "-1152921504606846976",
    "300",
];

fn operand(slot: Slot, pick: Index) -> String {
    let natives = NATIVES.iter().map(|native| native.name);
    let choices = match slot {
        Slot::Dest => VALUES[..8].to_vec(),
        Slot::Value | Slot::Values => VALUES.to_vec(),
        Slot::Constant => vec![
            "-0.0",
            "+nan",
            "1e300",
            r#""ret 7""#,
            r#""\xff\n\"é""#,
            "plain",
            "print",
            "n",
            "s",
            "'\\''",
        ],
        Slot::Label => vec!["top", "middle", "end"],
        Slot::Count => vec!["0", "1", "1", "2", "3", "9"],
        Slot::Callee => natives.take(12).chain(["plain", "any", "r6"].repeat(4)).collect(),
        Slot::Function => vec!["captor"],
        Slot::Global => vec!["g"],
        Slot::Local => vec!["l"],
        Slot::Capture => vec!["c"],
        Slot::Record => vec!["pair"],
        Slot::Part => vec!["pair", "pair.b"],
        Slot::Field => vec!["pair.a", "pair.b"],
        Slot::Type => vec!["int", "text", "array", "pair", "record", "function", "nil"],
    };
    pick.get(&choices).to_string()
}

fn instruction() -> impl Strategy<Value = String> {
    (
        select(Vec::from_iter(INSTRUCTIONS.iter().filter(|row| row.opcode != Opcode::Running))),
        any::<[Index; 6]>(),
    )
        .prop_map(|(definition, picks)| {
            let count = match definition.opcode {
                Opcode::Record => 4,
                Opcode::Pack => 1 + picks[5].index(6),
                _ => definition.operands.len(),
            };
            let operands: Vec<_> =
                (0..count).map(|at| operand(definition.slot(at).unwrap(), picks[at])).collect();
            let guard = if definition.flow == Flow::Leave { "bt r0, end | " } else { "" };
            format!("{guard}{} {}", definition.mnemonic, operands.join(", "))
        })
}

fn program() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::collection::vec(instruction(), 0..3), 8).prop_map(|blocks| {
        let body = |index: usize| {
            let [first, second] = [0, 1].map(|half| blocks[2 * index + half].join("\n"));
            let code = format!("{OPENING} | top: | {first} | middle: | {second} | end: ret r0");
            if index == 3 { code } else { code.replace("getcap", "getl").replace(", c\n", ", l\n").replace(", c |", ", l |") }
        };
        format!(
            r#".global g "*g*" | .record pair(a "a b", b), "<pair>" | .param n = 3 in 0..9, "a \"count\"" | .param s = 8K, "a size"
            {} | .func plain(x) | {} | .func any(...) | .library | {} | .func captor(x) | .library | .capture c | {}"#,
            body(0), body(1), body(2), body(3),
        )
    })
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn disassembling_and_assembling_round_trips(text in program()) {
        let unit = assemble(source(&text)).unwrap();
        let listing = disassemble(&unit);
        prop_assert!(assemble(Source::new("again", &listing)).unwrap().is_equivalent(&unit), "{listing}");
    }

    #[test]
    fn no_damage_to_a_source_panics_the_assembler(
        text in program(),
        edits in prop::collection::vec((any::<Index>(), 0..6usize, r#"[-+.,:;()<>=|"'\\\n\r\t 0-9a-zé\u{feff}\u{0}🦀]{0,3}"#), 1..4),
    ) {
        let mut characters: Vec<char> = text.replace(" | ", "\n").chars().collect();
        for (at, removed, inserted) in edits {
            let start = at.index(characters.len());
            characters.splice(start..(start + removed).min(characters.len()), inserted.chars());
        }
        match assemble(Source::new("test.asm", &String::from_iter(characters))) {
            Ok(unit) => prop_assert!(assemble(Source::new("again", &disassemble(&unit))).is_ok()),
            Err(error) => prop_assert!(error.to_string().contains("test.asm:"), "{error}"),
        }
    }
}

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    fn no_program_panics_and_both_executors_agree(text in program()) {
        let conditions = Conditions { max_instructions: 400, ..fixed(Bytes::kib(64)) };
        let oracle = run_with::<NoGc>(&text, Conditions { heap: ROOMY.heap, ..conditions });
        for ran in under_both_executors(&text, conditions) {
            if !ran.problem.starts_with("OutOfMemory") {
                prop_assert_eq!((&ran.output, &ran.problem), (&oracle.output, &oracle.problem));
            }
        }
    }
}
