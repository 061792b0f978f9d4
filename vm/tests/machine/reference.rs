//! The reference page takes its tables from the code. `UPDATE_DOCS=1 cargo test` rewrites them.

use gclab_vm::isa::INSTRUCTIONS;
use gclab_vm::natives::NATIVES;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/instructions.md");

fn page() -> String {
    let mut text = "# Instructions and natives\n\n\
        `d` is the register that is written. Any other value may be a register or an immediate; text \
        and floats need a `loadc` first. \
        [Assembly](assembly.md) has the syntax and the calling convention. This page is generated from \
        the machine's own tables.\n"
        .to_owned();
    for group in INSTRUCTIONS.chunk_by(|left, right| left.group == right.group) {
        text += &format!("\n## {}\n\n| Instruction | Does |\n|---|---|\n", group[0].group);
        text.extend(group.iter().map(|row| format!("| `{}` | {} |\n", row.syntax(), row.help)));
    }
    text += "\n## Natives\n\nCall one like a function: `call 1, print`.\n\n| Native | Does |\n|---|---|\n";
    text.extend(
        NATIVES.iter().map(|native| {
            format!("| `{}({})` | {} |\n", native.name, native.arguments, native.help)
        }),
    );
    text
}

#[test]
fn the_reference_page_is_current() {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, page()).unwrap();
    }
    let stored = std::fs::read_to_string(PAGE).unwrap();
    assert!(stored.lines().eq(page().lines()), "run `UPDATE_DOCS=1 cargo test reference`");
}
