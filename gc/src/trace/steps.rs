//! The steps from which tracing collectors are made.

use crate::{Addr, Extent, Header, Memory, Ref, Traced, Word, Words};

impl Memory {
    /// Copies an object to `to`, gives the copy `header`, and leaves a forwarding reference behind.
    #[inline(always)]
    pub fn forward(&mut self, object: Ref, header: Header, to: Addr) -> Ref {
        self.forward_sized(object, header, header.size(), to)
    }

    /// The same, for a caller that has worked out the size.
    #[inline(always)]
    pub(crate) fn forward_sized(
        &mut self,
        object: Ref,
        header: Header,
        size: Words,
        to: Addr,
    ) -> Ref {
        let copy = Ref(to);
        match size.0 {
            2..=4 => self.forward_short::<2>(object, header, copy, size),
            5..=8 => self.forward_short::<4>(object, header, copy, size),
            _ => self.forward_any(object, header, copy),
        }
        self.count_copied(object, copy, size);
        copy
    }

    /// An object of `N` to `2 * N` words is its first and last `N`, so copying needs neither a loop nor a call.
    #[inline(always)]
    fn forward_short<const N: usize>(
        &mut self,
        object: Ref,
        header: Header,
        copy: Ref,
        size: Words,
    ) {
        const SHORT: &str = "the object has N words";
        let words = self.words_mut();
        let source = &mut words[object.index()..object.index() + size.0];
        let first = *source.first_chunk::<N>().expect(SHORT);
        let last = *source.last_chunk::<N>().expect(SHORT);
        source[0] = Word::object(copy).0.to_ne_bytes();
        let target = &mut words[copy.index()..copy.index() + size.0];
        *target.first_chunk_mut().expect(SHORT) = first;
        *target.last_chunk_mut().expect(SHORT) = last;
        target[0] = header.0.to_ne_bytes();
    }

    #[cold]
    #[inline(never)]
    fn forward_any(&mut self, object: Ref, header: Header, copy: Ref) {
        self.copy(object.0, copy.0, header.size());
        self.set_header(copy, header);
        self.store(object.0, Word::object(copy));
    }

    /// Replaces each reference in an object with what `trace` returns for it, and gives the
    /// object's size.
    #[inline(always)]
    pub fn trace_fields(
        &mut self,
        object: Ref,
        trace: impl FnMut(&mut Memory, Ref) -> Ref,
    ) -> Words {
        let header = self.header(object);
        self.update_slots(object.field(0), header.traced_fields(), trace);
        header.size()
    }

    /// Replaces each reference in `count` slots with what `trace` returns for it.
    #[inline(always)]
    pub fn trace_slots(
        &mut self,
        first: Addr,
        count: usize,
        trace: impl FnMut(&mut Memory, Ref) -> Ref,
    ) {
        self.log(Traced::Touch(Extent { start: first, size: Words(count) }));
        self.update_slots(first, count, trace);
    }

    #[inline(always)]
    fn update_slots(
        &mut self,
        first: Addr,
        count: usize,
        mut trace: impl FnMut(&mut Memory, Ref) -> Ref,
    ) {
        self.work_mut().slots += count as u64;
        for slot in (first.0..first.0 + count).map(Addr) {
            let word = self.load(slot);
            if let Some(target) = word.target() {
                let moved = trace(self, target);
                self.store(slot, word.retarget(moved));
            }
        }
    }

    /// The words of an object that may hold references.
    #[inline]
    pub fn fields(&self, object: Ref) -> impl DoubleEndedIterator<Item = Word> + use<'_> {
        let fields = self.run(object.field(0), Words(self.header(object).traced_fields()));
        fields.iter().map(|bytes| self.updated(Word(u64::from_ne_bytes(*bytes))))
    }
}
