//! What guardians have saved and the program has yet to take.

use super::Marks;
use crate::weak::{DATUM, LEFT, RIGHT, TOP};
use crate::{Header, Memory, Roots, WeakSort, Word, Words};

/// Shows each registration whose object waits in a reachable guardian, with the size of what it alone keeps alive.
/// An object that several keep is counted for the first.
pub fn for_each_saved(memory: &Memory, roots: &mut Roots<'_>, mut see: impl FnMut(Header, Words)) {
    let mut marks = Marks::default();
    let mut queues = Vec::new();
    // Marks all that is reached without entering a guardian's queue, and returns its size.
    let drain = |marks: &mut Marks, queues: &mut Vec<Word>| {
        let mut size = Words(0);
        while let Some(object) = marks.next_grey() {
            size += memory.header(object).size();
            match WeakSort::of(memory.header(object)) {
                Some(WeakSort::Guardian) => queues.push(memory.peek(object.field(TOP))),
                _ => marks.shade_children(memory, object),
            }
        }
        size
    };
    marks.start(memory);
    roots.inspect(|_, value| marks.shade(value.word));
    drain(&mut marks, &mut queues);

    while let Some(word) = queues.pop() {
        let Some(registration) = word.target() else { continue };
        let field = |index| memory.peek(registration.field(index));
        queues.extend([field(LEFT), field(RIGHT)]);
        let header = memory.header(registration);
        (DATUM..header.length()).for_each(|index| marks.shade(field(index)));
        see(header, header.size() + drain(&mut marks, &mut queues));
    }
}
