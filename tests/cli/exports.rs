//! The CSV files and the LaTeX tables.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use crate::forged::*;
use crate::harness::*;
use crate::manual::read;

/// Two workloads in two heaps. In the smaller, the baseline `a` runs out of memory on one.
fn two_heaps(desk: &Desk) {
    for (workload, gc, heap, time) in [
        ("one", "a", 2, 200),
        ("one", "b", 1, 400),
        ("one", "b", 2, 100),
        ("two", "a", 1, 900),
        ("two", "a", 2, 800),
        ("two", "b", 1, 900),
        ("two", "b", 2, 100),
    ] {
        let times = [time - 10, time, time + 10];
        forge_with(desk, &format!("in{heap}"), (workload, gc, "timed"), &times, |record, _| {
            record["placement"]["heap_factor"] = json!(heap);
        });
    }
    forge_with(desk, "in1", ("one", "a", "timed"), &[1], |record, _| {
        record["placement"]["heap_factor"] = json!(1);
        record["outcome"] = json!("out-of-memory");
    });
    desk.gclab("report in1 in2 --baseline a --out r").expect(0, &[]);
}

fn rounded(row: &BTreeMap<String, String>, column: &str, unit: f64) -> String {
    format!("{:.3}", row[column].parse::<f64>().unwrap() / unit)
}

#[test]
fn the_summary_has_the_means_and_ratios_that_the_tables_print() {
    let desk = Desk::new();
    two_heaps(&desk);
    let rows = csv_rows(&desk, "r/summary.csv");
    let row = |key: [&str; 3]| {
        rows.iter().find(|row| ["variant", "heap_factor", "metric"].map(|name| &row[name]) == key)
    };
    // The root of 200 × 800 is 400, and b takes 100 on both.
    let [a, b] = ["a", "b"].map(|gc| row([gc, "2", "time_ns"]).unwrap());
    assert_eq!([a, b].map(|row| rounded(row, "mean", 1e6)), ["400.000", "100.000"]);
    assert_eq!([&rounded(b, "ratio", 1.0), &b["baseline"], &b["workloads"]], ["0.250", "a", "2"]);
    // Each logarithm has an error of 10 / √3 / 100, their mean has that over √2, and t(0.975, 4) is 2.776.
    assert_eq!(["mean_low", "mean_high"].map(|end| rounded(b, end, 1e6)), ["89.284", "112.002"]);
    let [low, high] = ["ratio_low", "ratio_high"].map(|end| rounded(b, end, 1.0));
    let table = desk.read("r/tables/summary-2-2x.tex");
    assert!(table.contains(&format!("\nb & 0.250 [{low}, {high}]")), "{table}");
    assert!(desk.read("r/tables/02-fib.tex").contains("& b & 100 [75.2, 125] & 10.0 [7.52, 12.5]"));

    // Both workloads' best is 100, in the larger heap, and the root of 4 × 9 is 6.
    for metric in ["time_over_best", "gc_time_over_best"] {
        assert_eq!(rounded(row(["b", "1", metric]).unwrap(), "mean", 1.0), "6.000");
        assert_eq!(rounded(row(["a", "2", metric]).unwrap(), "mean", 1.0), "4.000");
        assert!(row(["a", "1", metric]).is_none());
    }
    assert!(desk.read("r/charts/summary-gc-time.svg").contains("out of memory at 1×: a"));
}

#[test]
fn gc_time_includes_lazy_sweeping() {
    let desk = Desk::new();
    forge_with(&desk, "in", ("work", "lazy", "timed"), &[100], |record, _| {
        record["timing"]["outside_pauses_ns"] = json!(30 * MS);
    });
    desk.gclab("report in --out r").expect(0, &[]);
    let cell = &csv_rows(&desk, "r/cells.csv")[0];
    let times = ["mean_gc_ns", "mean_paused_ns"].map(|name| rounded(cell, name, 1e6));
    assert_eq!(times, ["40.000", "10.000"]);
}

/// The names in the first column of a page's tables, in the rows that say something of them.
fn referenced(page: &str) -> BTreeSet<&str> {
    let rows = page.lines().filter_map(|line| line.strip_prefix("| `")?.split_once(" | "));
    let described = rows.filter(|(_, meaning)| meaning.len() > "|".len());
    described.flat_map(|(names, _)| names.split('`').step_by(2)).collect()
}

#[test]
fn every_column_has_a_line_in_the_manual_and_every_line_a_column() {
    let desk = Desk::new();
    let sweep = "compare weak-memo documents=9 lookups=9 --gc all --slices trim --heap 4M";
    desk.gclab(&format!("{sweep} --runs 1 --explain none --out swept")).expect(0, &[]);
    forge_with(&desk, "phased", ("work", "a", "timed"), &[100], |record, _| {
        let phases =
            "prepare roots remembered count trace weak compact sweep trim resize other".split(' ');
        record["timing"]["phase_ns"] = phases.map(|name| json!([name, 1])).collect();
        record["timing"]["outside_pauses_ns"] = json!(1);
        record["counters"] = json!({});
    });
    desk.gclab("report swept phased --out r").expect(0, &[]);

    let page = read("docs/exports.md");
    let section = |heading: &str| {
        let (_, rest) = page.split_once(&format!("\n### {heading}\n")).expect(heading);
        referenced(rest.split("\n#").next().unwrap())
    };
    let counters = ["method", "collectors", "weak"].map(|name| read(&format!("docs/{name}.md")));
    let counters = counters.concat();
    let counters = referenced(&counters);
    let mut files = desk.files("r");
    files.retain(|name| name.ends_with(".csv"));
    assert_eq!(files.len(), 3);
    for file in files {
        let rows = csv_rows(&desk, &format!("r/{file}"));
        let mut found: BTreeSet<_> = rows[0].keys().map(String::as_str).collect();
        let mut listed = section(&format!("`{file}`"));
        match file.as_str() {
            "summary.csv" => found.extend(rows.iter().map(|row| row["metric"].as_str())),
            _ => listed.extend(section("Columns that name a cell")),
        }
        if file == "runs.csv" {
            found.retain(|name| listed.contains(name) || !counters.contains(name));
        }
        let odd: Vec<_> = found.symmetric_difference(&listed).collect();
        assert!(odd.is_empty(), "{odd:?} in only one of {file} and its reference");
    }
}

#[test]
#[ignore = "it needs pdflatex"]
fn every_table_compiles_alone_and_in_a_paper_whatever_the_names() {
    let desk = Desk::new();
    let characters: Vec<_> =
        ('\0'..'\u{300}').chain("中😀‘’“”—…†×\u{2028}\u{feff}".chars()).collect();
    let mut names: Vec<_> = characters.chunks(60).map(String::from_iter).collect();
    let commands = r"\errmessage{run}\end{tabular}^^5cundefined %";
    names.extend([commands, "[x]", " [x]", "*", "a\n\\undefined", "--''``!`"].map(str::to_owned));
    names.push("_".repeat(250_000));
    for (index, name) in names.iter().enumerate() {
        for (workload, role) in [("one", "timed"), ("two", "timed"), ("one", "min-heap")] {
            forge_with(
                &desk,
                "in",
                (workload, &format!("gc{index}"), role),
                &[9, 10],
                |record, _| {
                    record["settings"]["gc"] = json!(name);
                    record["job"]["label"] = json!(format!("{commands}\n{workload}"));
                },
            );
        }
    }
    desk.gclab("report in --out r").expect(0, &[]);
    let files = desk.files("r/tables");
    assert_eq!(files.len(), 5, "{files:?}");
    let inputs: String =
        files.iter().map(|file| format!("\\input{{r/tables/{file}}}\n\n")).collect();
    desk.write(
        "paper.tex",
        format!("\\documentclass{{article}}\\begin{{document}}\n{inputs}\\typeout{{the end}}\\end{{document}}"),
    );
    let compile = |file: &str, texts: &[&str]| {
        let line =
            format!("-interaction=nonstopmode -halt-on-error -no-shell-escape -jobname=out {file}");
        Ran::of(&mut desk.program("pdflatex", &line)).expect(0, texts);
        let log = std::fs::read(desk.path("out.log")).unwrap();
        assert!(!String::from_utf8_lossy(&log).contains("Missing character"), "{file}");
    };
    compile("paper.tex", &["the end", "Output written"]);
    files.iter().for_each(|file| compile(&format!("r/tables/{file}"), &["Output written"]));
}
