use crate::harness::*;

#[test]
fn the_laboratory_names_growth_and_a_winner() {
    let desk = Desk::new();
    desk.gclab("slices keep-prefix count=200 consume-rest tokens=1000 --runs 1 --json s.json")
        .expect(0, &["The winner:"]);
    let summary = |program| {
        let result = desk.json("s.json")["programs"][program].clone();
        let flagged = |flag| -> Vec<String> {
            let policies = result["policies"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|each| each["growth"][flag] == true);
            policies.map(|each| each["policy"].as_str().unwrap().to_owned()).collect()
        };
        format!(
            "{} {:?} {:?}",
            result["winner"],
            flagged("pinned_grows"),
            flagged("work_outgrows_input")
        )
        .replace('"', "")
    };
    assert_eq!([summary(0), summary(1)], ["copy [share] []", "share [] [copy]"]);
}

#[test]
fn the_collectors_work_counts_against_a_policy() {
    let desk = Desk::new();
    desk.gclab("slices header-table requests=6000 --slices trim,copy --runs 1 --json s.json")
        .expect(0, &["copy wins", "trim does"]);
    let policies = desk.json("s.json")["programs"][0]["policies"].clone();
    for (index, policy) in ["trim", "copy"].into_iter().enumerate() {
        desk.gclab(&format!("run header-table requests=6000 --slices {policy} --json r.json"));
        let counters = desk.json("r.json")["counters"].clone();
        let names = ["bytes_allocated", "slice_bytes_copied", "bytes_traced"];
        let work: u64 = names.iter().map(|name| counters[name].as_u64().unwrap()).sum();
        let needed = counters["memory_needed_bytes"].as_u64().unwrap();
        for (figure, plain) in [("work_bytes", work), ("memory_needed_bytes", needed)] {
            let [least, most] =
                ["least", "most"].map(|end| policies[index]["cost"][figure][end].as_u64().unwrap());
            assert!((least..=most).contains(&plain), "{policy} {figure}");
        }
        // Even one timed run leaves the verdict several places for collections to fall.
        assert_eq!(policies[index]["trial"]["varied_counters"].as_array().unwrap().len(), 4);
    }
}

#[test]
fn trimming_is_judged_by_what_an_ordinary_run_trims() {
    let desk = Desk::new();
    // A slice of 10 bytes keeps a string of 100,000. Only a full collection trims it.
    let program = "buffer r0, 100000\ncall 1, decode\nslice r1, r0, 0, 10\nmov r0, nil\n";
    let pinned =
        || desk.json("s.json")["programs"][0]["policies"][0]["trial"]["ordinary_pinning"].clone();
    desk.write("a.asm", format!("{program}mov r0, r1\ncall 1, print"))
        .gclab("slices a.asm --slices trim,share --runs 1 --json s.json")
        .expect(0, &["share wins", "trim trims nothing", "97.6 KiB (0 B if trimmed)"]);
    assert_eq!([&pinned()["held_bytes"], &pinned()["visible_bytes"]], [100_000, 10]);
    let ran = desk
        .write("a.asm", format!("{program}gc\nmov r0, r1\ncall 1, print"))
        .gclab("slices a.asm --slices trim,share --runs 1")
        .expect(0, &[]);
    assert!(!ran.stdout.contains("trims nothing"));
}

#[test]
fn a_policy_that_runs_out_of_memory_cannot_win() {
    let desk = Desk::new();
    desk.gclab("slices keep-prefix count=60 --heap 1M --slices share,trim --runs 1 --html s.html")
        .expect(0, &["trim wins", "share did not finish (out of memory)"]);
    assert!(desk.read("s.html").contains("share did not finish (out of memory)"));
    desk.gclab("slices keep-prefix count=60 --heap 1M --slices share --runs 1")
        .expect(3, &["no policy finished"]);
}

/// The cells of the row for a line of the source, in a profile's page.
fn row_of(page: &str, id: &str) -> Vec<String> {
    let row =
        page.split_once(&format!(" id=\"{id}\">")).expect(id).1.split_once("</tr>").unwrap().0;
    let text =
        |cell: &str| cell.split('<').filter_map(|piece| Some(piece.split_once('>')?.1)).collect();
    row.split_terminator("</td>").map(text).collect()
}

#[test]
fn a_profiles_page_has_each_lines_bytes_beside_it() {
    let desk = Desk::new();
    let program = ".global kept\nbuffer r0, 102392 ; <b>\ncall 1, decode\nslice r0, r0, 0, 1016\nsetg kept, r0\nmov r0, nil\n";
    desk.write("a.asm", program).gclab("profile a.asm --html p.html").expect(0, &[]);
    let page = desk.read("p.html");
    // Each object has a header of 8 bytes. The first cell has the line's number too.
    assert_eq!(row_of(&page, "f0-2"), ["2100.0 KiB", "", "", "1", "buffer r0, 102392 ; &lt;b&gt;"]);
    assert_eq!(row_of(&page, "f0-3")[..4], ["3100.0 KiB", "100.0 KiB", "99.0 KiB", "1"]);
    assert!(
        page.contains("<code>setg kept, r0</code>")
            && page.contains("Slices show 1016 B of 1 string")
    );

    // A long file is cut down to the lines around those that allocate.
    let padding = "; nothing\n".repeat(3000);
    desk.write(
        "b.scm",
        format!("{padding}(define v (make-vector 127 0))\n{padding}(display (vector-length v))"),
    )
    .gclab("profile b.scm --html p.html")
    .expect(0, &[]);
    let page = desk.read("p.html");
    assert_eq!(row_of(&page, "f0-3001")[0], "30011.0 KiB");
    assert!(page.contains("2,997 lines with no allocation") && page.len() < 30_000);
}

#[test]
fn max_retention_is_a_gate() {
    let desk = Desk::new();
    // 100 times the visible bytes are held.
    desk.gclab("slices keep-rows rows=2000 --slices share --runs 1 --max-retention 99")
        .expect(1, &["passed by keep-rows"]);
    desk.gclab("slices keep-rows rows=2000 --slices share,trim --runs 1 --max-retention 100")
        .expect(0, &[]);
    desk.gclab("slices keep-rows rows=200 --slices share --runs 1 --max-retention 2")
        .expect(0, &[]);
    desk.write("a.asm", "again: jmp again")
        .gclab("slices a.asm --slices share --timeout 0.1 --max-retention 2")
        .expect(1, &["stopped"]);
}

#[test]
fn compare_gives_every_policy_the_same_heap() {
    let desk = Desk::new();
    desk.gclab("compare keep-prefix count=40 --gc page-linked --slices trim,copy --heap-factors 2 --runs 1 --out r").expect(0, &["page-linked + trim"]);
    let heaps: Vec<_> = desk
        .records("r", "timed")
        .iter()
        .map(|record| record["settings"]["heap_bytes"].as_u64().unwrap())
        .collect();
    assert!(heaps[0] == heaps[1] && heaps[0] > 2 * 40 * 50 * 1024, "{heaps:?}");
}

#[test]
fn profile_writes_its_files() {
    let desk = Desk::new();
    desk.gclab(
        "profile keep-field records=500 --stacks s.txt --snapshot h.heapsnapshot --json p.json",
    )
    .expect(
        0,
        &[
            "Allocation by line",
            "Survival",
            "pinned in 500 strings from keep-field.asm",
            "array[499] -> slice",
        ],
    );
    let stacked: u64 = desk
        .read("s.txt")
        .lines()
        .map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap())
        .sum();
    desk.gclab("run keep-field records=500 --json r.json");
    assert_eq!(desk.json("r.json")["counters"]["bytes_allocated"], stacked);
    assert!(desk.read("h.heapsnapshot").contains("user7"));
}
