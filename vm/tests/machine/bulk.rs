//! Work within one instruction shows in `bulk_bytes`.

use gclab_gc::Bytes;

use crate::harness::*;

/// `r1` and `r2` are equal texts of 1000 bytes, `r3` a buffer as long, and `r4` and `r5` lists of ten zeros. `r6` is an
/// array of ten.
const OPENING: &str = r#".record pair(item, rest) | .record other()
    buffer r3, 1000 | set r3, 600, 10 | mov r0, r3 | call 1, decode | mov r1, r0 | clone r2, r1 | array r6, 10, 0
    mov r4, nil | mov r5, nil | mov r7, 10
    more: record r4, pair, 0, r4 | record r5, pair, 0, r5 | sub r7, r7, 1 | bgt r7, 0, more"#;

#[test]
fn each_instruction_counts_what_it_goes_through_and_no_more() {
    for (code, bytes) in [
        ("eq r0, r1, r2", 1000),
        ("eq r0, r1, r1", 0),
        ("slice r2, r2, 0, 999 | beq r1, r2, end | end:", 0),
        ("slice r2, r2, 1, 1000 | lt r0, r1, r2", 599),
        ("bsame r1, r2, end | end:", 1000),
        ("hash r0, r1", 1000),
        ("mov r0, r1 | call 1, identity-hash", 1000),
        ("listlen r0, r4, pair.rest", 80),
        ("member r0, r4, pair.rest, 1", 80),
        ("member r0, r4, pair.rest, 0", 0),
        ("alike r0, r4, r5, pair, other", 2 * 20 * 8),
        ("clone r0, r3 | alike r0, r0, r3, pair, other", 1000),
        ("digest r0, r4, pair, other, other", 20 * 8),
        ("fill r3, 0, 700, 1 | fill r6, 0, 3, 1", 724),
        ("copy r3, 0, r1, 0, 50 | copy r6, 0, r6, 1, 9", 122),
        ("apply any, r6 | apply any, r4", 160),
        (r#"mov r0, r1 | loadc r1, "\n" | call 2, find"#, 601),
        ("mov r0, r1 | mov r1, 100 | call 2, line-end", 500),
        ("mov r0, r1 | call 1, char-count | mov r0, r1 | call 1, number", 2000),
        ("mov r0, r1 | call 1, write", 1000),
        // These start again in a small heap, and count once all the same.
        (
            "mov r7, 50 | again: mov r0, r1 | call 1, upcase | sub r7, r7, 1 | bgt r7, 0, again",
            50_000,
        ),
        // A fault counts nothing, though the fast executor tries the instruction first.
        ("record r4, pair, r1, 5 | member r0, r4, pair.rest, r6", 0),
    ] {
        let program = format!("{OPENING} | {code} | ret | .func any(...) | ret nil");
        for ran in under_both_executors(&program, fixed(Bytes::kib(64))) {
            assert_eq!(ran.counters["bulk_bytes"], bytes, "{code}: {}", ran.problem);
        }
    }
}
