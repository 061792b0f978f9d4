//! Random programs that mutate a heap and never fault.
//!
//! Each named register keeps one type, so any step may follow any other. In a step, `A` stands for
//! a register that holds an array or a view that is not empty, `T` for text, `N` for a node, `C` for
//! a closure, `V` for one that holds anything, and `X` for any of these or an immediate. A letter
//! followed by `'` is the register that the letter last stood for.
//!
//! `W` has a weak box or an ephemeron, `E` an ephemeron and `G` a guardian. What they give depends on the
//! collector, so it goes only to `limbo`, which is never printed.

use gclab_vm::Random;

/// Each step, with `;` between its lines. `#` is a number from the list, and `@` a new label.
const STEPS: &[(&str, &[u32])] = &[
    ("record N, node, X, X", &[]),
    ("record N, node, X, N", &[]),
    ("array A, #, X", &[1, 2, 5, 17, 40, 130, 600, 1500]),
    ("pack A, X, X, X", &[]),
    ("pack V", &[]),
    ("buffer V, #; fill V', 0, #', 7", &[0, 3, 64, 5000]),
    ("loadc r0, 0.5; mul V, r0, round", &[]),
    ("len r1, A; div r0, r1, #; slice A, A'', r0, r1", &[2, 3, 9]),
    ("clone A, A", &[]),
    ("mov r0, #; call 1, letters; mov T, r0", &[0, 1, 8, 9, 100, 900, 9000]),
    ("len r1, T; div r0, r1, #; sub r0, r1, r0; slice T, T'', r0, r1", &[1, 2, 7, 100_000]),
    ("len r1, T; div r1, r1, #; slice T, T'', 0, r1", &[2, 5, 40]),
    ("mov r0, round; call 1, text; concat T, r0, T", &[]),
    (
        "len r1, T; mod r1, r1, 200; slice r0, T', 0, r1; loadc r1, \"e\"; call 2, split; mov A, r0",
        &[],
    ),
    (
        "loadc r0, \"loadc r0, \\\"a loaded text\\\"\"; call 1, load; mov r1, r0; call 0, r1; mov T, r0",
        &[],
    ),
    ("setf N, node.left, X", &[]),
    ("setf N, node.right, X", &[]),
    ("len r0, A; mul r1, round, #; mod r0, r1, r0; set A', r0, X", &[0, 1, 67]),
    ("len r0, A; sub r0, r0, 1; set A', r0, X", &[]),
    ("len r0, A; div r1, r0, #; sub r0, r0, r1; fill A', r0, r1, X", &[1, 2, 30]),
    ("len r0, A; sub r0, r0, 1; copy A', r0, A, 0, 1", &[]),
    ("len r0, A; sub r0, r0, 1; copy A', 0, A', 1, r0", &[]),
    ("getf V, N, node.left", &[]),
    ("getf r0, N, node.right; setf N', node.right, nil; setf N, node.left, r0", &[]),
    ("len r0, A; mod r0, round, r0; get V, A', r0", &[]),
    ("getf r0, N, node.right; bisnt r0, node, @; mov N, r0; @':", &[]),
    ("closure C, captor, X, X", &[]),
    ("mov r0, X; call 1, C; mov V, r0", &[]),
    ("setg kept, X", &[]),
    ("getg V, kept", &[]),
    ("push X; pack r0, X; pop V", &[]),
    ("mov r0, #; mov r1, X; call 2, descend; mov V, r0", &[1, 6, 40]),
    ("mov r0, sum; mov r1, X; mov r2, 3; call 3, look; mov sum, r0", &[]),
    ("mov r0, X; call 1, weak-box; mov W, r0", &[]),
    ("mov r0, X; mov r1, X; call 2, ephemeron; mov E, r0", &[]),
    ("mov r0, G; mov r1, X; call 2, guard", &[]),
    ("mov r0, G; mov r1, X; mov r2, X; call 3, guard", &[]),
    ("mod r0, round, 3; bne r0, 0, @; call 0, guardian; mov G, r0; @':", &[]),
    ("mov r0, W; call 1, weak-key; set limbo, #, r0", &[0, 1]),
    ("mov r0, E; call 1, weak-datum; set limbo, #, r0", &[1, 2]),
    ("mov r0, G; call 1, guarded; set limbo, #, r0", &[2, 3]),
    ("mov r0, G; get r1, limbo, #; call 2, guard; fill limbo, 0, 4, nil", &[0, 2, 3]),
    ("mov r0, N; call 1, identity-hash; mov V, r0", &[]),
    ("gcstep", &[]),
    ("gcstep", &[]),
    ("mod r0, round, 4; bne r0, 0, @; gc; @':", &[]),
];

const REGISTERS: [(char, &[&str]); 8] = [
    ('A', &["a1", "a2", "a3"]),
    ('T', &["t1", "t2"]),
    ('N', &["n1", "n2", "n3"]),
    ('C', &["c1"]),
    ('V', &["v1", "v2"]),
    ('W', &["w1", "w2"]),
    ('E', &["e1", "e2"]),
    ('G', &["g1"]),
];

const OPENING: &str = "\
.include <checksum>
.include <letters>
.global kept
.record node(left, right)
    .reg round, sum, a1, a2, a3, t1, t2, n1, n2, n3, c1, v1, v2, w1, w2, e1, e2, g1, limbo
    mov round, 0
    mov sum, 0
    mov v1, nil
    mov v2, nil
    pack a1, 1
    pack a2, 2, 2
    array a3, 600, 3
    loadc t1, \"one text\"
    loadc t2, \"and yet another\"
    record n1, node, 1, nil
    record n2, node, 2, nil
    record n3, node, 3, nil
    closure c1, captor, 1, 2
    mov r0, n1
    mov r1, a1
    call 2, ephemeron
    mov e1, r0
    mov e2, r0
    mov w1, r0
    mov w2, r0
    call 0, guardian
    mov g1, r0
    array limbo, 4, nil
again:
";

const FUNCTIONS: &str = "\
.func captor(given)
    .capture first, second
    pack r1, given
    getcap r0, first
    getcap r2, second
    pack r0, r0, r1, r2
    ret
.func descend(left, given)
    .reg held
    record held, node, given, left
    beq left, 0, done
    sub r0, left, 1
    call 2, descend
    setf held, node.right, r0
done:
    ret held
.func look(r0, value, depth)
    .reg whole
    beq depth, 0, done
    sub depth, depth, 1
    mov whole, value
    bis whole, int, number
    bis whole, text, text
    bis whole, array, array
    bisnt whole, node, done
    getf value, whole, node.left
    call 3, look
    getf value, whole, node.right
    tailcall 3, look
array:
    len value, whole
    beq value, 0, done
    sub value, value, 1
    get value, whole, value
    tailcall 3, look
text:
    hash value, whole
    shr value, value, 32
number:
    tailcall 2, checksum
done:
    ret
";

/// The program that a seed stands for.
pub(crate) fn program(seed: u64) -> String {
    let mut random = Random::new(seed);
    let mut text = format!(";; Random program {seed}.\n{OPENING}");
    for number in 0..20 + random.below(60) {
        let (step, numbers) = *pick(&mut random, STEPS);
        text.extend(
            expand(&mut random, step, numbers, number)
                .split("; ")
                .map(|line| format!("    {line}\n")),
        );
    }
    text += &format!("    add round, round, 1\n    blt round, {}, again\n", 3 + random.below(14));
    for register in REGISTERS.iter().flat_map(|&(_, names)| names) {
        text += &format!(
            "    mov r0, sum\n    mov r1, {register}\n    mov r2, 6\n    call 3, look\n    call 1, print\n"
        );
    }
    text + "    ret\n" + FUNCTIONS
}

fn pick<'a, T>(random: &mut Random, items: &'a [T]) -> &'a T {
    &items[random.below(items.len() as u64) as usize]
}

/// Fills in a step. Each `'` goes one further back among the choices for a letter.
fn expand(random: &mut Random, step: &str, numbers: &[u32], label: u64) -> String {
    let mut chosen: Vec<(char, String)> = Vec::new();
    let mut text = String::new();
    let mut characters = step.chars().peekable();
    while let Some(letter) = characters.next() {
        if let Some(back) =
            std::iter::from_fn(|| characters.next_if_eq(&'\'')).count().checked_sub(1)
        {
            let mut earlier = chosen.iter().rev().filter(|(known, _)| *known == letter);
            let (_, choice) = earlier.nth(back).expect("the step has chosen one");
            text += choice;
            continue;
        }
        let choice = match (letter, REGISTERS.iter().find(|(known, _)| *known == letter)) {
            (_, Some((_, names))) => pick(random, names).to_string(),
            ('X', _) if random.below(6) == 0 => pick(random, &["nil", "round"]).to_string(),
            ('X', _) => {
                let (_, names) = pick(random, &REGISTERS);
                pick(random, names).to_string()
            }
            ('#', _) => pick(random, numbers).to_string(),
            ('@', _) => format!("skip{label}"),
            _ => letter.to_string(),
        };
        text += &choice;
        chosen.push((letter, choice));
    }
    text
}
