use crate::harness::*;

#[test]
fn a_random_case_is_found_by_its_name_alone() {
    let desk = Desk::new();
    desk.gclab("check --gc fixed-arena --only random-977,sharing,random-977 --json c.json")
        .expect(0, &["2 passed"]);
    assert_eq!(desk.json("c.json")["cases"][1]["name"], "random-977");
    desk.gclab("check --only random-x --cases 1000000000000").expect(2, &["unknown case"]);
}
