//! What a reader sees in a chart's file.

use std::collections::BTreeSet;

use roxmltree::{Document, Node};
use serde_json::json;

use crate::forged::*;
use crate::harness::*;

fn number(node: Node<'_, '_>, name: &str) -> f64 {
    node.attribute(name).unwrap().parse().unwrap()
}

fn texts<'a>(chart: &'a Document<'_>) -> impl Iterator<Item = (Node<'a, 'a>, &'a str)> {
    let nodes = chart.descendants().filter(|node| node.has_tag_name("text"));
    nodes.filter_map(|node| Some((node, node.text()?.trim()))).filter(|(_, text)| !text.is_empty())
}

/// The colour of each filled marker, and how far across its middle is, from the top of the chart down.
fn markers(chart: &Document<'_>) -> Vec<(String, f64)> {
    let marker = |node: Node<'_, '_>| {
        let points = node.attribute("points").unwrap().split_whitespace();
        let across: Vec<f64> =
            points.map(|point| point.split_once(',').unwrap().0.parse().unwrap()).collect();
        let middle = across.iter().sum::<f64>() / across.len() as f64;
        (node.attribute("fill").unwrap().to_owned(), middle)
    };
    chart.descendants().filter(|node| node.has_tag_name("polygon")).map(marker).collect()
}

#[test]
fn crowded_heaps_have_labels_that_do_not_meet_and_lines_that_differ_without_colour() {
    let desk = Desk::new();
    let factors = [1.3, 1.35, 1.4, 1.5, 1.75, 2.0, 5.0];
    for factor in factors {
        for gc in ["a", "b", "c"] {
            forge_with(&desk, &format!("{factor}"), ("work", gc, "timed"), &[90], |record, _| {
                record["placement"]["heap_factor"] = json!(factor);
            });
        }
    }
    desk.gclab(&format!("report {} --out r", factors.map(|each| each.to_string()).join(" ")))
        .expect(0, &[]);
    let svg = desk.read("r/charts/summary-time.svg");
    let chart = Document::parse(&svg).unwrap();
    let is_tick =
        |text: &str| text.strip_suffix('×').is_some_and(|rest| rest.parse::<f64>().is_ok());
    let ticks: Vec<_> = texts(&chart).filter(|(_, text)| is_tick(text)).collect();
    assert!(ticks.len() >= 4 && ticks[0].1 == "1.3×" && ticks[ticks.len() - 1].1 == "5×");
    // A digit of the widest usual font takes 0.64 of its size.
    let half = |(node, text): (Node<'_, '_>, &str)| {
        0.32 * number(node, "font-size") * text.chars().count() as f64
    };
    for (index, &left) in ticks.iter().enumerate() {
        for &right in &ticks[index + 1..] {
            let apart = |name| (number(left.0, name) - number(right.0, name)).abs();
            assert!(apart("y") >= 13.0 || apart("x") >= half(left) + half(right), "{svg}");
        }
    }

    let dashes = chart.descendants().filter_map(|node| node.attribute("stroke-dasharray"));
    assert_eq!(dashes.collect::<BTreeSet<_>>().len(), 3);
    let points_in_a_pixel = 3.33 * 72.0 / number(chart.root_element(), "width");
    assert!(texts(&chart).all(|(node, _)| number(node, "font-size") * points_in_a_pixel > 7.0));
}

#[test]
fn memory_against_pauses_has_each_collector_in_its_place_and_its_own_colour() {
    let desk = Desk::new();
    for (gc, limit) in [("a", 30), ("b", 10), ("c", 20)] {
        forge_with(&desk, "in", ("work", gc, "timed"), &[90, 110], |record, _| {
            record["counters"]["mean_limit_bytes"] = json!(limit << 20);
        });
    }
    desk.gclab("report in --out r").expect(0, &[]);
    let [svg, other] =
        ["resizing", "time"].map(|id| desk.read(&format!("r/charts/summary-{id}.svg")));
    let [chart, other] = [&svg, &other].map(|text| Document::parse(text).unwrap());
    for (index, limit) in ["30", "10", "20"].into_iter().enumerate() {
        let is_its_tick = |(node, text): &(Node<'_, '_>, &str)| {
            *text == limit && node.attribute("text-anchor") == Some("middle")
        };
        let tick = number(texts(&chart).find(is_its_tick).unwrap().0, "x");
        let (colour, across) = &markers(&chart)[index];
        assert!((across - tick).abs() <= 1.0, "{limit}: {across} is not {tick}");
        assert_eq!(*colour, markers(&other)[index].0);
    }
}

#[test]
fn no_name_is_cut_so_that_two_rows_look_alike() {
    let desk = Desk::new();
    let options =
        |tenure| format!("barrier=object{tenure}:nursery=256K:tenure={tenure}:survivor={tenure}5");
    for tenure in 1..=7 {
        forge_with(&desk, "in", ("work", &format!("gc{tenure}"), "timed"), &[90], |record, _| {
            record["settings"]["gc"] = json!(format!("generational:{}", options(tenure)));
        });
    }
    desk.gclab("report in --out r").expect(0, &[]);
    for id in ["summary-time-ranked", "summary-time"] {
        let svg = desk.read(&format!("r/charts/{id}.svg"));
        assert!(
            (1..=7).all(|each| svg.contains(&options(each).replace(":nursery=256K", ""))),
            "{svg}"
        );
    }
}
