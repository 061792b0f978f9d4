//! The fields of weak objects.

use crate::{Header, Kind, Memory, Ref, Word};

/// The next object of its list, as an integer. It is 0 at the end, and otherwise one more than the address.
pub(crate) const LINK: usize = 0;
/// A weak box's target, an ephemeron's key, or a registration's guardian.
pub(crate) const KEY: usize = 1;
/// An ephemeron's datum, or the object that a registration watches, which is its *ward*.
pub(crate) const DATUM: usize = 2;
/// Twice the words that had been allocated when a registration was made, plus [`SAVED`].
pub(crate) const SERIAL: usize = 3;
/// What a guardian returns in place of the ward, if the registration has such a field.
pub(crate) const REPRESENTATIVE: usize = 4;
/// Its ward has been found dead.
pub(crate) const SAVED: i64 = 1;

/// A guardian's one field, which holds a skew heap of the registrations that it has been handed, and the children
/// of such a registration.
pub(crate) const TOP: usize = 0;
pub(crate) const LEFT: usize = LINK;
pub(crate) const RIGHT: usize = KEY;

/// The one record tag that a program's types cannot have.
const TAG: u16 = u16::MAX;

/// A sort of weak object. Its number is its count of fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeakSort {
    /// It holds the objects that have been saved for it, until the program asks.
    Guardian = 1,
    /// It refers to a target without keeping it alive.
    Box,
    /// It keeps a datum alive for as long as its key is alive without it.
    Ephemeron,
    /// An object that a guardian watches. The program never has one.
    Registration,
    /// The same, with a representative to return in the object's place.
    Representation,
}

impl WeakSort {
    /// The sort of the object with this header, if it is a weak one.
    #[inline]
    pub fn of(header: Header) -> Option<WeakSort> {
        use WeakSort::*;
        const ALL: [WeakSort; 5] = [Guardian, Box, Ephemeron, Registration, Representation];
        (header.is(Kind::Record) && header.tag() == TAG).then(|| ALL[header.length() - 1])
    }

    /// Whether it is a guardian's record of an object, with or without a representative.
    pub const fn is_registration(self) -> bool {
        matches!(self, WeakSort::Registration | WeakSort::Representation)
    }

    /// The header of such an object.
    pub const fn header(self) -> Header {
        Header::record(TAG, self as u16)
    }

    /// The sort's name in messages.
    pub const fn name(self) -> &'static str {
        match self {
            WeakSort::Guardian => "guardian",
            WeakSort::Box => "weak-box",
            WeakSort::Ephemeron => "ephemeron",
            WeakSort::Registration | WeakSort::Representation => "registration",
        }
    }

    /// The name of one of its fields.
    pub fn field_name(self, index: usize) -> &'static str {
        let names: &[&str] = match self {
            WeakSort::Guardian => &["saved"],
            WeakSort::Box => &["link", "target"],
            WeakSort::Ephemeron => &["link", "key", "datum"],
            WeakSort::Registration | WeakSort::Representation => {
                &["left", "right", "object", "serial", "representative"]
            }
        };
        names[index]
    }
}

impl Header {
    pub(crate) fn is_registration(self) -> bool {
        WeakSort::of(self).is_some_and(WeakSort::is_registration)
    }
}

impl Memory {
    /// The object that a field of a weak object hides, if it hides one.
    pub(crate) fn hidden(&self, object: Ref, index: usize) -> Option<Ref> {
        self.load(object.field(index)).hidden()?.target()
    }

    /// Makes a field that hides a reference hide one to `target`.
    pub(super) fn redirect(&mut self, object: Ref, index: usize, target: Ref) {
        let old = self.load(object.field(index)).hidden().expect("the field hides a reference");
        self.store(object.field(index), old.retarget(target).hide());
    }

    /// The key and the datum of an ephemeron that holds its key weakly, for an analysis.
    pub fn ephemeron(&self, object: Ref) -> Option<(Ref, Word)> {
        WeakSort::of(self.header(object)).filter(|&sort| sort == WeakSort::Ephemeron)?;
        let datum = self.load(object.field(DATUM));
        Some((
            self.current(self.hidden(object, KEY)?),
            self.updated(datum.hidden().unwrap_or(datum)),
        ))
    }

    pub(crate) fn serial(&self, registration: Ref) -> i64 {
        self.load(registration.field(SERIAL)).as_int().unwrap_or_default()
    }
}
