//! The program's use of weak objects.
//!
//! A guardian holds its saved registrations in a skew heap, the earliest at the top. So it hands objects back
//! in the order of their registration, whichever collections found them dead.

use super::{Heap, NoRoom};
use crate::weak::{DATUM, KEY, LEFT, REPRESENTATIVE, RIGHT, TOP};
use crate::{Collector, Header, Kind, Ref, Site, Value, WeakSort, Word, Words};

impl<C: Collector + ?Sized> Heap<C> {
    /// The object that a value is, if it has an identity. Text and numbers have none, nor has a view.
    pub fn identity(&self, value: Value) -> Option<Ref> {
        value.word.as_object().filter(|&object| !self.header(object).is(Kind::String))
    }

    /// Gives an object the site and the serial number of `numbered`, from which a machine makes an identity hash.
    pub fn set_identity(&mut self, object: Ref, numbered: Header) {
        self.memory.set_header(object, self.header(object).with_identity_of(numbered));
    }

    /// Makes a weak box. A target with no identity is held strongly.
    pub fn weak_box(&mut self, target: Value, site: Site) -> Result<Ref, NoRoom> {
        let target = self.word_for(target, site)?;
        self.weak_box_of(target, site)
    }

    /// The same, of a target as a field would hold it.
    pub fn weak_box_of(&mut self, target: Word, site: Site) -> Result<Ref, NoRoom> {
        let is_weak = self.identity(Value::narrow(target)).is_some();
        self.weak_object(WeakSort::Box, [Word::int(0), target], is_weak, site)
    }

    /// Makes an ephemeron. With a key that has no identity, it is never broken.
    pub fn ephemeron(&mut self, key: Value, datum: Value, site: Site) -> Result<Ref, NoRoom> {
        let key = self.word_for(key, site)?;
        let datum = self.word_for(datum, site)?;
        self.ephemeron_of(key, datum, site)
    }

    /// The same, of a key and a datum as fields would hold them.
    pub fn ephemeron_of(&mut self, key: Word, datum: Word, site: Site) -> Result<Ref, NoRoom> {
        let is_weak = self.identity(Value::narrow(key)).is_some();
        self.weak_object(WeakSort::Ephemeron, [Word::int(0), key, datum], is_weak, site)
    }

    /// Makes a guardian.
    pub fn guardian(&mut self, site: Site) -> Result<Ref, NoRoom> {
        self.weak_object(WeakSort::Guardian, [Word::NIL], false, site)
    }

    /// Has a guardian save an object when it dies. A value with no identity never does.
    pub fn guard(&mut self, guardian: Ref, ward: Value, site: Site) -> Result<(), NoRoom> {
        if self.identity(ward).is_some() {
            let fields = [Word::int(0), Word::object(guardian), ward.word, self.next_serial()];
            self.weak_object(WeakSort::Registration, fields, true, site)?;
        }
        Ok(())
    }

    /// The same, but the guardian will return `representative` in the object's place. Until then it keeps the
    /// representative as it does the object, which does not stop another guardian from finding that dead.
    pub fn guard_as(
        &mut self,
        guardian: Ref,
        ward: Value,
        representative: Value,
        site: Site,
    ) -> Result<(), NoRoom> {
        if self.identity(ward).is_some() {
            let representative = self.word_for(representative, site)?;
            let serial = self.next_serial();
            let fields = [Word::int(0), Word::object(guardian), ward.word, serial, representative];
            self.weak_object(WeakSort::Representation, fields, true, site)?;
        }
        Ok(())
    }

    fn next_serial(&self) -> Word {
        Word::int(2 * self.allocation.size.0 as i64)
    }

    fn weak_object<const FIELDS: usize>(
        &mut self,
        sort: WeakSort,
        fields: [Word; FIELDS],
        is_weak: bool,
        site: Site,
    ) -> Result<Ref, NoRoom> {
        let hides = is_weak && self.memory.weak.is_enabled;
        let object = self.allocate_fields(
            sort.header().at(site),
            &if hides { fields.map(Word::hide) } else { fields },
        )?;
        if hides {
            self.memory.list_weak(object, sort);
            self.start_withholding();
        }
        self.memory.weak.tally.made += 1;
        self.memory.weak.tally.held_strongly += u64::from(is_weak && !hides);
        Ok(object)
    }

    /// A weak box's target or an ephemeron's key, unless it has been cleared.
    pub fn weak_key(&mut self, object: Ref) -> Option<Value> {
        self.load_weak_key(object).map(|word| self.value_of(word))
    }

    /// The same, still in its box if it has one.
    pub fn load_weak_key(&mut self, object: Ref) -> Option<Word> {
        self.load_weak(object, KEY)
    }

    /// An ephemeron's datum, unless it is broken.
    pub fn weak_datum(&mut self, ephemeron: Ref) -> Option<Value> {
        self.load_weak_datum(ephemeron).map(|word| self.value_of(word))
    }

    /// The same, still in its box if it has one.
    pub fn load_weak_datum(&mut self, ephemeron: Ref) -> Option<Word> {
        self.load_weak(ephemeron, KEY)?;
        self.load_weak(ephemeron, DATUM)
    }

    /// Whether a weak box is cleared or an ephemeron broken. Unlike a read, asking keeps nothing alive.
    pub fn is_cleared(&mut self, object: Ref) -> bool {
        if self.memory.is_clearing_weak() {
            return self.weak_key(object).is_none();
        }
        self.load(object, KEY) == Word::CLEARED
    }

    /// For each object that the program has taken from a guardian, the bytes since its registration, summed.
    pub fn guarded_wait_bytes(&self) -> u64 {
        self.memory.weak.tally.waited_bytes
    }

    fn load_weak(&mut self, object: Ref, index: usize) -> Option<Word> {
        let word = self.load(object, index);
        Some(match word.hidden() {
            Some(hidden) => {
                hidden.retarget(self.collector.weak_barrier(&mut self.memory, hidden.target()?)?)
            }
            None if word == Word::CLEARED => return None,
            None => word,
        })
    }

    /// Takes the object that was registered first, of those that a guardian has saved.
    pub fn take_guarded(&mut self, guardian: Ref, site: Site) -> Option<Value> {
        let first = self.load(guardian, TOP).as_object()?;
        let [left, right] = [LEFT, RIGHT].map(|side| self.load(first, side).as_object());
        self.meld(guardian, left, right, site);
        let registered = Words((self.memory.serial(first) / 2) as usize);
        let tally = &mut self.memory.weak.tally;
        tally.returned += 1;
        tally.waited_bytes += (self.allocation.size - registered).bytes().0;
        let has_representative = self.header(first).length() > REPRESENTATIVE;
        Some(self.read(first, if has_representative { REPRESENTATIVE } else { DATUM }))
    }

    /// Hands each saved object to its guardian, by ordinary stores, at the end of a pause.
    pub(super) fn deliver_saved(&mut self) {
        while let Some(registration) = self.memory.take_saved() {
            let guardian =
                self.memory.hidden(registration, KEY).expect("a registration was damaged");
            let header = self.header(registration);
            let site = header.site();
            self.store(registration, LEFT, Word::NIL, site);
            self.store(registration, RIGHT, Word::NIL, site);
            for index in DATUM..header.length() {
                if let Some(kept) = self.memory.load(registration.field(index)).hidden() {
                    self.store(registration, index, kept, site);
                }
            }
            let others = self.load(guardian, TOP).as_object();
            self.meld(guardian, others, Some(registration), site);
            self.memory.weak.tally.saved += 1;
        }
    }

    /// Makes two skew heaps one, which the guardian then holds.
    fn meld(&mut self, guardian: Ref, mut one: Option<Ref>, mut other: Option<Ref>, site: Site) {
        let word = |object: Option<Ref>| object.map_or(Word::NIL, Word::object);
        let mut owner = guardian;
        let mut index = TOP;
        while let Some((first, second)) = one.zip(other) {
            let is_in_order = self.memory.serial(first) < self.memory.serial(second);
            let (earlier, later) = if is_in_order { (first, second) } else { (second, first) };
            self.store(owner, index, Word::object(earlier), site);
            one = self.load(earlier, RIGHT).as_object();
            other = Some(later);
            let left = self.load(earlier, LEFT);
            self.store(earlier, RIGHT, left, site);
            owner = earlier;
            index = LEFT;
        }
        self.store(owner, index, word(one.or(other)), site);
    }
}
