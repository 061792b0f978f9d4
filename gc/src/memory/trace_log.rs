//! Counting what a collector traces, and listing it for an analysis that asks.

use super::{Extent, Memory};
use crate::{Addr, Header, Ref, Words};

/// One thing that a collector did.
#[derive(Clone, Copy, Debug)]
pub enum Traced {
    /// It marked an object, or copied it.
    Object {
        /// Where the object was.
        from: Ref,
        /// Where it is, which is the same place if it was marked.
        to: Ref,
        /// Its header.
        header: Header,
    },
    /// It found an object live, and will say later in a [`Traced::Run`] whether that moves.
    Reached(Ref),
    /// It slid a run of live objects down, or left them where they were.
    Run {
        /// Where they were.
        from: Extent,
        /// Where they start now.
        to: Addr,
    },
    /// It saved what slices show of a string, and let the string die.
    SetAside(Ref),
    /// It made a short string to replace one that was set aside. They are replaced in the same order.
    Replacement(Ref),
    /// It read or wrote words that were not an object of its trace, such as remembered slots.
    Touch(Extent),
    /// It gave blocks back, or freed words within one.
    Release(Extent),
}

impl Memory {
    /// Counts an object that has been found live, and is left in place.
    #[inline(always)]
    pub fn count_marked(&mut self, object: Ref, size: Words) {
        self.work_mut().marked += size.bytes();
        if self.is_watched {
            self.log_object(object, object);
        }
    }

    /// Says that an object has been found live, if it is to be counted only later, by [`Memory::count_slid`].
    #[inline(always)]
    pub fn note_reached(&mut self, object: Ref) {
        if self.is_watched {
            self.log_reached(object);
        }
    }

    /// Counts live objects that lay end to end, and now start at `to`: as copied, if they have moved.
    #[inline]
    pub fn count_slid(&mut self, from: Extent, to: Addr) {
        let work = self.work_mut();
        let meter = if to == from.start { &mut work.marked } else { &mut work.copied };
        *meter += from.size.bytes();
        self.log(Traced::Run { from, to });
    }

    #[inline(always)]
    pub(crate) fn count_copied(&mut self, object: Ref, copy: Ref, size: Words) {
        self.work_mut().copied += size.bytes();
        if self.is_watched {
            self.log_object(object, copy);
        }
    }

    /// What has been traced since the last call, in order. Nothing is listed until the first call.
    pub fn take_traced(&mut self) -> Vec<Traced> {
        self.is_watched = true;
        self.trace_log.replace(Vec::new()).unwrap_or_default()
    }

    pub(crate) fn is_watched(&self) -> bool {
        self.is_watched
    }

    pub(crate) fn update_watching(&mut self) {
        self.is_watched = self.trace_log.is_some() || self.has_waiting();
    }

    /// Whether [`Memory::take_traced`] would give anything.
    #[inline]
    pub fn has_traced(&self) -> bool {
        self.trace_log.as_ref().is_some_and(|log| !log.is_empty())
    }

    #[inline]
    pub(crate) fn log(&mut self, traced: Traced) {
        if let Some(log) = &mut self.trace_log {
            std::hint::cold_path();
            log.push(traced);
        }
    }

    #[cold]
    #[inline(never)]
    fn log_reached(&mut self, object: Ref) {
        self.wake(object);
        self.log(Traced::Reached(object));
    }

    #[cold]
    #[inline(never)]
    fn log_object(&mut self, from: Ref, to: Ref) {
        self.wake(from);
        self.log(Traced::Object { from, to, header: self.header(to) });
    }
}
