//! The table of roots, in which each [`Root`] owns a slot.
//!
//! A root is a plain reference to its slot, so that it needs no lifetime, count or bounds check, and a result
//! that holds one travels in registers. For that, slots are never freed: a thread's next run takes them over.

use std::cell::{Cell, RefCell};
use std::fmt;

use gclab_gc::{Site, Word};

use super::values::sealed::{Bare, One};
use super::values::{Operand, word};

/// What a free slot holds. No field does.
const FREE: Word = Word::FLOAT;
/// Slots are made this many at a time, and a table of no more is never tidied.
const BATCH: usize = 64;
/// A table is tidied once fewer than one in this many of its slots are taken.
const SPARSE: usize = 4;

thread_local! {
    static SPARE_TABLES: RefCell<Vec<&'static RootTable>> = const { RefCell::new(Vec::new()) };
}

/// A value that stays alive, and follows its object, until this is dropped. There may be any number, kept
/// anywhere and dropped in any order. Passing one by value drops it.
pub struct Root(&'static Slot);

struct Slot {
    word: Cell<Word>,
    next_free: Cell<Option<&'static Slot>>,
    table: &'static RootTable,
    /// Where its root was made, in a run that is watched.
    site: Cell<Site>,
}

#[derive(Default)]
pub(super) struct RootTable {
    first_free: Cell<Option<&'static Slot>>,
    /// The slots that are taken or on the free list, which are all that a scan looks at.
    in_use: RefCell<Vec<&'static Slot>>,
    retired: RefCell<Vec<&'static Slot>>,
}

impl RootTable {
    /// An empty table. Whether it has been used before makes no difference to a run.
    pub(super) fn take() -> &'static RootTable {
        SPARE_TABLES.with_borrow_mut(Vec::pop).unwrap_or_else(|| Box::leak(Box::default()))
    }

    /// Keeps the table for another run, unless a root has outlived this one.
    pub(super) fn give_back(&'static self) {
        self.retire_free_slots();
        if self.size() == 0 {
            SPARE_TABLES.try_with(|spare| spare.borrow_mut().push(self)).ok();
        }
    }

    #[inline(always)]
    pub(super) fn hold(&'static self, word: Word) -> Root {
        let slot = self.first_free.get().unwrap_or_else(|| self.add_slot());
        self.first_free.set(slot.next_free.get());
        slot.word.set(word);
        Root(slot)
    }

    #[cold]
    #[inline(never)]
    fn add_slot(&'static self) -> &'static Slot {
        let retired = &mut *self.retired.borrow_mut();
        let slot = retired.pop().unwrap_or_else(|| {
            let new = |_| Slot {
                word: Cell::new(FREE),
                next_free: Cell::default(),
                table: self,
                site: Cell::default(),
            };
            let batch: &[Slot] = Vec::leak((0..BATCH).map(new).collect());
            retired.extend(batch[1..].iter().rev());
            &batch[0]
        });
        slot.next_free.set(None);
        slot.site.take();
        self.in_use.borrow_mut().push(slot);
        slot
    }

    /// No less than the number of roots.
    pub(super) fn size(&self) -> usize {
        self.in_use.borrow().len()
    }

    /// Given the number of roots, sees to it that later scans cost in proportion to that.
    pub(super) fn tidy(&self, roots: usize) {
        if self.size() > BATCH + SPARSE * roots {
            self.retire_free_slots();
        }
    }

    fn retire_free_slots(&self) {
        let in_use = &mut *self.in_use.borrow_mut();
        self.retired.borrow_mut().extend(in_use.extract_if(.., |slot| slot.word.get() == FREE));
        self.first_free.set(None);
    }

    /// Replaces each root's word with what `visit` returns for its number, site and word. Returns how many
    /// there are.
    pub(super) fn scan(&self, mut visit: impl FnMut(usize, Site, Word) -> Word) -> usize {
        let mut count = 0;
        for slot in self.in_use.borrow().iter().filter(|slot| slot.word.get() != FREE) {
            slot.word.set(visit(count, slot.site.get(), slot.word.get()));
            count += 1;
        }
        count
    }
}

impl Root {
    /// Holds another value instead.
    #[inline(always)]
    #[track_caller]
    pub fn set(&mut self, value: impl Operand) {
        self.0.word.set(word(value));
    }

    /// Whether it holds nil.
    #[inline(always)]
    pub fn is_nil(&self) -> bool {
        word(self) == Word::NIL
    }

    #[inline]
    pub(super) fn note_site(&self, site: Site) {
        self.0.site.set(site);
    }
}

impl Clone for Root {
    #[inline]
    fn clone(&self) -> Root {
        let twin = self.0.table.hold(word(self));
        twin.note_site(self.0.site.get());
        twin
    }
}

impl Drop for Root {
    #[inline(always)]
    fn drop(&mut self) {
        let Root(slot) = *self;
        slot.word.set(FREE);
        slot.next_free.set(slot.table.first_free.replace(Some(slot)));
    }
}

/// An address would differ between collectors, so it is not shown.
impl fmt::Debug for Root {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Root").finish_non_exhaustive()
    }
}

impl One for &Root {
    #[inline(always)]
    fn bare(self) -> Bare<Word> {
        Bare(self.0.word.get())
    }
}

impl One for Root {
    #[inline(always)]
    fn bare(self) -> Bare<Word> {
        (&self).bare()
    }

    #[inline(always)]
    fn bare_sparing(self, spare: &mut Option<Root>) -> Bare<Word> {
        let word = (&self).bare();
        if spare.is_none() {
            *spare = Some(self);
        }
        word
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_shrinks_with_its_roots_and_passes_on_only_when_it_has_none() {
        let table = RootTable::take();
        let hold = |number| table.hold(Word::int(number));
        let last = (0..1000).map(hold).collect::<Vec<_>>().pop().unwrap();
        table.tidy(table.scan(|_, _, word| word));
        assert_eq!((table.size(), word(&last)), (1, Word::int(999)));
        table.give_back();
        assert!(!std::ptr::eq(RootTable::take(), table));
        drop(last);
        table.give_back();
        assert!(std::ptr::eq(RootTable::take(), table));
        let _again: Vec<_> = (0..1000).map(hold).collect();
        assert_eq!(table.size() + table.retired.borrow().len(), 1000_usize.next_multiple_of(BATCH));
    }
}
