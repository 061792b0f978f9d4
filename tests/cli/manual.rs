//! The manual's pages agree with the code that they describe.

use gclab::Registry;
use gclab::gc::options::OptionSpec;
use gclab::gc::parts::{Parts, SIZING_OPTIONS};
use gclab_lab::check::cases;

use crate::harness::*;

pub fn read(path: &str) -> String {
    let path = format!("{}/{path}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(&path).expect(&path).replace("\r\n", "\n")
}

fn section<'a>(page: &'a str, heading: &str) -> &'a str {
    let (_, rest) = page.split_once(&format!("\n## {heading}\n")).expect(heading);
    rest.split("\n## ").next().unwrap()
}

#[test]
fn the_tutorial_quotes_its_example() {
    assert_quotes(
        "tutorial",
        "tutorial",
        &["main", "bump", "semispace", "generational", "sticky", "parts"],
    );
}

#[test]
fn the_page_on_rust_quotes_its_example() {
    assert_quotes("rust", "interpreter", &["main", "lisp"]);
}

fn assert_quotes(page: &str, example: &str, files: &[&str]) {
    let unindented = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let files: Vec<_> = files
        .iter()
        .map(|name| unindented(&read(&format!("examples/{example}/{name}.rs"))))
        .collect();
    let page = read(&format!("docs/{page}.md"));
    let excerpts: Vec<_> =
        page.split("```rust\n").skip(1).map(|rest| rest.split_once("```").unwrap().0).collect();
    assert!(!excerpts.is_empty());
    for excerpt in excerpts {
        assert!(files.iter().any(|file| file.contains(&unindented(excerpt))), "{excerpt}");
    }
}

#[test]
fn every_option_is_in_its_collectors_section_with_its_default() {
    let page = read("docs/collectors.md");
    let assert_listed = |heading: &str, options: &[OptionSpec]| {
        let text = section(&page, heading);
        for option in options {
            let row = format!("| `{}` | `{}` |", option.name, option.default);
            assert!(text.contains(&row), "no {row} under {heading}");
            for choice in option.choices(&Parts::default()) {
                assert!(page.contains(&format!("`{choice}`")), "no {}={choice}", option.name);
            }
        }
    };
    for collector in Registry::builtin().collectors() {
        assert_listed(&format!("`{}`", collector.name), collector.options);
    }
    assert_listed("Replaceable parts", SIZING_OPTIONS);
}

#[test]
fn every_counter_is_explained() {
    let pages = read("docs/collectors.md") + &read("docs/method.md");
    for collector in Registry::builtin().collectors() {
        let desk = Desk::new();
        desk.write("a.asm", "gc")
            .gclab(&format!("run a.asm --gc {} --slices trim --json r.json", collector.name))
            .expect(0, &[]);
        for name in desk.json("r.json")["counters"].as_object().unwrap().keys() {
            assert!(pages.contains(&format!("`{name}`")), "{name} of {}", collector.name);
        }
    }
}

#[test]
fn every_named_case_is_listed() {
    let page = read("docs/checking.md");
    for case in cases(0, 0) {
        assert!(page.contains(&format!("| `{}` |", case.name)), "{}", case.name);
    }
}
