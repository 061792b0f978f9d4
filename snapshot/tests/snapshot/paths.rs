use crate::heap::*;

#[test]
fn paths_read_as_javascript_does_and_the_largest_is_first() {
    let mut heap = Heap::new();
    let app = heap.object(GLOBAL, "app", "App");
    let rows = heap.object(app, "rows", "Array");
    let map = heap.object(app, "by name", "Map");
    let table = heap.add(map, "internal", "table", ("array", "", 64));
    let users = heap.object(app, "users", "Object");
    for index in 0..10 {
        let row = heap.add(rows, "element", &index.to_string(), ("object", "Row", 32));
        heap.leak(row, "property", "title", 100);
        heap.leak(table, "internal", &index.to_string(), 200);
        let user = heap.object(users, &format!("user{index}"), "Object");
        heap.leak(user, "property", "name", 300);
    }
    let function = heap.add(app, "property", "load", ("closure", "load", 64));
    let inner = heap.add(function, "internal", "context", ("object", "system / Context", 32));
    let outer = heap.add(inner, "internal", "previous", ("object", "system / Context", 32));
    heap.leak(outer, "context", "last", 50);
    assert_eq!(
        heap.holders(),
        [
            "app.users[*].name 3000",
            "app[\"by name\"] 2000",
            "app.rows[*].title 1000",
            "app.load.<closure>.last 50"
        ]
    );
}

#[test]
fn a_path_from_a_global_beats_a_shorter_one_through_the_engine() {
    let mut heap = Heap::new();
    let stack = heap.add(GC_ROOTS, "element", "1", ("synthetic", "(Stack roots)", 0));
    let names =
        ["a", "b", "c", "d"].iter().fold(GLOBAL, |from, name| heap.object(from, name, "Object"));
    heap.leak(names, "element", "0", 1000);
    heap.edge(stack, "internal", "1", names);
    heap.edge(GLOBAL, "internal", "native_context", names);
    let local = heap.add(stack, "internal", "2", ("object", "Parser", 32));
    heap.leak(local, "property", "token", 100);
    assert_eq!(heap.holders(), ["a.b.c.d 1000", "(Stack roots).<Parser>.token 100"]);
}

#[test]
fn a_long_chain_makes_few_paths_and_short_ones() {
    let chain = |name: fn(usize) -> String| {
        let mut heap = Heap::new();
        let mut link = heap.object(GLOBAL, "list", "Link");
        for index in 0..1000 {
            heap.leak(link, "property", "text", 10);
            link = heap.object(link, &name(index), "Link");
        }
        heap.holders()
    };
    assert_eq!(
        chain(|_| "next".to_owned()),
        ["list.next…text 9980", "list.text 10", "list.next.text 10"]
    );
    let longest =
        chain(|index| format!("p{index}")).iter().map(|path| path.split(['.', '…']).count()).max();
    assert!(longest <= Some(24), "{longest:?}");
}

#[test]
fn a_name_that_recurs_in_objects_of_other_shapes_is_no_chain() {
    let mut heap = Heap::new();
    let app = heap.object(GLOBAL, "app", "Object");
    heap.add(app, "internal", "map", ("hidden", "system / Map", 72));
    let data = heap.object(app, "data", "Object");
    for (name, size) in [("users", 200), ("orders", 100)] {
        let part = heap.object(data, name, "Object");
        heap.add(part, "internal", "map", ("hidden", "system / Map", 72));
        let inner = heap.object(part, "data", "Object");
        heap.leak(inner, "property", "name", size);
    }
    assert_eq!(heap.holders(), ["app.data.users.data.name 200", "app.data.orders.data.name 100"]);
}
