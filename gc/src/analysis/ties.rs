//! What weak objects keep alive, which no field shows to a trace.

use std::collections::HashMap;

use crate::weak::{DATUM, KEY, TOP};
use crate::{Memory, Ref, Word};

/// A reference that keeps its target alive for as long as both its holder and a key are.
///
/// An ephemeron is tied to its datum. A guardian is tied to each registration, and that to its object and any
/// representative, since no collector may free an object before the program has taken it back.
#[derive(Clone, Copy, Debug)]
pub struct Tie {
    /// The ephemeron, guardian or registration.
    pub holder: Ref,
    /// The holder's field that stands for the reference.
    pub index: usize,
    /// The ephemeron's key. For any other holder, the holder itself.
    pub key: Ref,
    /// The reference.
    pub word: Word,
}

/// The ties of guardians and their registrations, reachable or not.
pub(super) fn guardian_ties(memory: &Memory) -> impl Iterator<Item = Tie> {
    let tie = |holder, index, to| Tie { holder, index, key: holder, word: Word::object(to) };
    let registrations =
        memory.listed_weak().filter(|&object| memory.header(object).is_registration());
    registrations.flat_map(move |registration| {
        let guardian = memory.hidden(registration, KEY);
        let held = (DATUM..memory.header(registration).length()).filter_map(move |index| {
            Some(tie(registration, index, memory.hidden(registration, index)?))
        });
        guardian.map(|guardian| tie(guardian, TOP, registration)).into_iter().chain(held)
    })
}

/// All the ties of a heap.
#[derive(Debug, Default)]
pub struct Ties {
    /// Each is here for its holder and for its key.
    by_object: HashMap<Ref, Vec<Tie>>,
}

impl Ties {
    /// Finds them, in time that is linear in the number of weak objects.
    pub fn of(memory: &Memory) -> Ties {
        let datum_tie = |holder| {
            let (key, word) = memory.ephemeron(holder)?;
            word.target().map(|_| Tie { holder, index: DATUM, key, word })
        };
        let mut by_object: HashMap<Ref, Vec<Tie>> = HashMap::new();
        for tie in memory.listed_weak().filter_map(datum_tie).chain(guardian_ties(memory)) {
            by_object.entry(tie.holder).or_default().push(tie);
            if tie.key != tie.holder {
                by_object.entry(tie.key).or_default().push(tie);
            }
        }
        Ties { by_object }
    }

    /// Those of which an object is the holder or the key.
    #[inline]
    pub fn needing(&self, object: Ref) -> &[Tie] {
        if self.by_object.is_empty() {
            return &[];
        }
        self.by_object.get(&object).map_or(&[], Vec::as_slice)
    }
}
