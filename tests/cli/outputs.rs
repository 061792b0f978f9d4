//! No command loses a user's file, or another command's results.

use crate::harness::*;

const FLAGS: [&str; 12] = [
    "run a.asm --json",
    "run a.asm --trace-events",
    "run a.asm --hdr-log",
    "profile a.asm --json",
    "profile a.asm --stacks",
    "profile a.asm --snapshot",
    "slices a.asm --slices share --runs 1 --json",
    "minheap a.asm --gc no-gc --json",
    "check --gc no-gc --only sharing --json",
    "map a.asm --out",
    "profile a.asm --html",
    "slices a.asm --slices share --runs 1 --html",
];

#[test]
fn a_flag_replaces_only_an_empty_file_or_its_own_output() {
    let desk = Desk::new();
    desk.write("a.asm", "pack r0, 1");
    let mut others = [
        "mov r0, 1\n",
        "{\"format\": 1}",
        "apples 3\n",
        r#"{"snapshot":{"meta":{"node_fields":[]}}}"#,
    ]
    .map(str::to_owned)
    .to_vec();
    for flag in FLAGS {
        for other in &others {
            desk.write("out", other).gclab(&format!("{flag} out")).expect(2, &["not replaced"]);
            assert_eq!(desk.read("out"), *other);
        }
        desk.write("out", "").gclab(&format!("{flag} out")).expect(0, &[]);
        desk.gclab(&format!("{flag} out")).expect(0, &[]);
        others.push(desk.read("out"));
    }
    desk.gclab("run a.asm --json new --hdr-log ./new").expect(2, &["name another file"]);
    assert_eq!(desk.files("."), ["a.asm", "out"]);
}

#[test]
fn a_dash_is_standard_output_unless_the_program_prints_there() {
    let desk = Desk::new();
    desk.write("a.asm", "pack r0, 1");
    for flag in FLAGS {
        let ran = desk.gclab(&format!("{flag} -"));
        if flag.starts_with("run") {
            ran.expect(2, &["where the program prints"]);
        } else if flag.starts_with("map") || flag.ends_with("--html") {
            assert!(ran.expect(0, &[]).stdout.ends_with("</html>"));
        } else if flag.ends_with("--stacks") {
            assert_eq!(ran.stdout, "<entry>;a.asm:1 16\n");
        } else {
            serde_json::from_str::<serde_json::Value>(&ran.expect(0, &[]).stdout).expect(flag);
        }
    }
    desk.gclab("profile a.asm --json - --stacks -").expect(2, &["name another file"]);
    desk.gclab("compare a.asm --out -").expect(2, &["need a folder"]);
    assert_eq!(desk.files("."), ["a.asm"]);
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_good_record() {
    let desk = Desk::new();
    desk.gclab("run fib n=2 --json r.json").expect(0, &[]);
    let good = desk.read("r.json");
    desk.shell("trap '' XFSZ; ulimit -f 1; \"$0\" run fib n=3 --json r.json")
        .expect(2, &["cannot write r.json"]);
    assert_eq!((desk.read("r.json"), desk.files(".").len()), (good, 1));
}

#[test]
fn a_folder_has_one_writer_at_a_time() {
    let desk = Desk::new();
    desk.write("spin.asm", "again: jmp again");
    let mut first = desk
        .command("compare spin.asm --out r")
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    wait_for(|| desk.path("r/experiment.toml").exists());
    let others = ["compare spin.asm --out r", "compare --resume r"].map(|line| desk.gclab(line));
    first.kill().and_then(|()| first.wait()).unwrap();
    let [new, resumed] = others;
    new.expect(2, &["not empty"]);
    resumed.expect(2, &["in use"]);
    // The lock has gone with its holder.
    desk.gclab("compare --resume r --runs 9").expect(2, &["settings have changed"]);

    // A sweep that has claimed its folder may not have written anything yet.
    let _held = gclab_record::Claim::fresh(Some(&desk.path("new")), "").unwrap();
    desk.gclab("compare spin.asm --out new").expect(2, &["in use"]);
}

#[cfg(target_os = "linux")]
#[test]
fn time_for_which_a_sweep_is_suspended_is_no_timeout() {
    let desk = Desk::new();
    let mut command =
        desk.command("compare fib n=33 --gc no-gc --heap 1M --runs 1 --timeout 3 --explain none");
    let sweep = command
        .stdout(std::process::Stdio::piped())
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    wait_for(|| !child_of(sweep.id()).is_empty());
    let both = format!("{} {}", sweep.id(), child_of(sweep.id()));
    desk.shell(&format!("kill -STOP {both}; sleep 3.2; kill -CONT {both}"));
    let output = sweep.wait_with_output().unwrap();
    assert!(
        output.status.success() && !String::from_utf8_lossy(&output.stdout).contains("timeout")
    );
}
