use crate::harness::*;

#[track_caller]
fn assert_peak(job: &gclab_lab::run::Job, exact: u64) {
    let found = peak_live(job).0;
    assert!(found <= exact && found * 102 >= exact * 100, "{found} is not within 2% of {exact}");
}

#[test]
fn the_peak_of_binary_trees_is_its_stretch_tree() {
    // 2^14 - 1 nodes of 24 bytes, and 112 bytes of constants.
    assert_peak(&job("binary-trees depth=12"), 16383 * 24 + 112);
}

#[test]
fn a_brief_spike_is_found() {
    let program = ".reg base, left, list | array base, 99999, 0 | mov r0, 50000 | call 1, churn
        mov list, nil | mov left, 2000 | grow: pack list, list, left | sub left, left, 1 | bgt left, 0, grow
        mov r0, 50000 | call 1, churn | len r0, base | ret
        .func churn(left) | again: pack r1, 1, 2 | sub left, left, 1 | bgt left, 0, again | ret nil";
    assert_peak(&assembly(program), 800_000 + 2000 * 24);
}

#[test]
fn one_large_object_that_dies_at_once_counts() {
    assert_peak(&assembly("pack r0, 1 | buffer r0, 1M | pack r0, 1"), (1 << 20) + 8);
}

#[test]
fn the_swing_is_a_fall_of_the_live_size_that_a_rise_follows() {
    let swing = |lengths: &[u32]| {
        let list = |(index, length)| {
            format!(
                "mov r0, nil | mov r1, {length} | l{index}: pack r0, r0, 1 | sub r1, r1, 1 | bgt r1, 0, l{index}"
            )
        };
        let lists: Vec<_> = lengths.iter().enumerate().map(list).collect();
        surveyed(&assembly(&lists.join(" | ")), &settings("no-gc")).live_swing_bytes.unwrap().0
    };
    assert_eq!(swing(&[9000]), 0);
    for lengths in [[9000, 3000], [3000, 9000]] {
        assert!((70_000..=3000 * 24).contains(&swing(&lengths)), "{}", swing(&lengths));
    }
}
