//! After an edit to one collector, only that collector runs again.

use serde_json::{Value, json};

use crate::harness::*;

const SWEEP: &str = "compare a.asm --gc fixed-arena,immix --heap-factors 3 --runs 1 --out old";

/// A sweep that another build made, on a host that ran the control in a microsecond.
fn earlier_sweep() -> Desk {
    let desk = Desk::new();
    desk.write("a.asm", "pack r1, 1, 2\ngc\nlen r0, r1").gclab(SWEEP).expect(0, &[]);
    let records = desk.files("old/records").into_iter().map(|name| format!("records/{name}"));
    for name in records.chain(["sweep.json".to_owned()]) {
        edit(&desk, &name, |file| {
            file["build"]["executable_digest"] = json!("0123456789abcdef");
            if file["placement"]["role"] == "noise-floor" {
                file["timing"]["wall_ns"] = json!(1000);
                file["timing"]["cpu_ns"] = json!(1000);
            }
        });
    }
    desk
}

fn edit(desk: &Desk, name: &str, change: impl Fn(&mut Value)) {
    let mut file = desk.json(&format!("old/{name}"));
    change(&mut file);
    desk.write(&format!("old/{name}"), file.to_string());
}

#[test]
fn only_the_edited_collector_and_its_control_run_again_in_the_same_heaps() {
    let desk = earlier_sweep();
    desk.gclab("compare --resume old").expect(2, &["--rerun NAME"]);
    desk.gclab("compare --from old --rerun immix --out new")
        .expect(0, &["fixed-arena are kept from old", "drifted too far"]);
    assert_eq!(desk.files("new/records"), desk.files("old/records"));
    for name in desk.files("new/records") {
        let [old, new] = ["old", "new"].map(|side| desk.json(&format!("{side}/records/{name}")));
        assert_eq!(old == new, !name.contains("immix"), "{name}");
        assert_eq!(old["settings"], new["settings"], "{name}");
    }

    // A collector that is new to the sweep needs no naming, and the kept ones may change places.
    desk.gclab("compare --from new --gc no-gc,fixed-arena --out newer").expect(0, &[]);
    assert_eq!(desk.records("newer", "timed")[1..], desk.records("old", "timed")[..1]);
}

#[test]
fn runs_are_not_kept_if_more_than_the_named_collector_has_changed() {
    let desk = earlier_sweep();
    let refused = |flags: &str, text: &str| {
        desk.gclab(&format!("compare --from old {flags} --out new")).expect(2, &[text]);
        assert!(!desk.path("new").exists());
    };
    refused("", "nothing to run");
    refused("--rerun imix", "immix");
    refused("--rerun immix --runs 3", "only the collectors and the baseline may differ");
    edit(&desk, "records/w001-a-asm-c01-fixed-arena-h01-r001.json", |record| {
        record["counters"]["bytes_copied"] = json!(7);
    });
    refused("--rerun immix", "bytes_copied was 7 and is 24. Add fixed-arena to --rerun");
    desk.write("a.asm", "gc");
    refused("--rerun immix", "a.asm or its input has changed");
    edit(&desk, "sweep.json", |manifest| manifest["build"]["profile"] = json!("fast"));
    refused("--rerun immix", "they are of a fast build");
}
