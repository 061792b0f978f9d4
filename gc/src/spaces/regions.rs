//! Equal regions that are filled by bump allocation, and emptied by copying in an order that a table gives.

use std::ops::{Add, AddAssign};

use super::block::BlockSize;
use super::bump::Bump;
use super::word_marks::WordMarks;
use crate::options::Options;
use crate::{Addr, Extent, Header, Memory, Ref, Reserve, Words};

/// A larger object is *medium*: it may leave more than this unused at the end of a region.
const SMALL: Words = Words(16);

/// When a region will be emptied. What the numbers mean is up to the collector, but the lower go first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn(pub u32);

impl Turn {
    /// Also the turn of every address that is in no region.
    pub const NEVER: Turn = Turn(u32::MAX);
}

/// The size of some objects, and of the medium ones among them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    /// All of them.
    pub all: Words,
    /// No less than the medium ones.
    pub medium: Words,
}

impl Add for Load {
    type Output = Load;

    fn add(self, more: Load) -> Load {
        Load { all: self.all + more.all, medium: self.medium + more.medium }
    }
}

impl AddAssign for Load {
    fn add_assign(&mut self, more: Load) {
        *self = *self + more;
    }
}

/// Regions of one turn, which are filled one after another.
#[derive(Debug)]
pub struct Filling {
    turn: Turn,
    bump: Bump,
    /// The objects of each region but the one that is being filled.
    full: Vec<Extent>,
    load_of_full: Load,
}

impl Filling {
    /// No regions yet.
    pub fn new(turn: Turn) -> Filling {
        Filling { turn, bump: Bump::default(), full: Vec::new(), load_of_full: Load::default() }
    }

    /// Allocates in the current region, if the object is small and fits. No reserve need change for that.
    #[inline(always)]
    pub fn allocate(&mut self, size: Words) -> Option<Addr> {
        if size <= SMALL { self.bump.allocate(size) } else { None }
    }

    /// What the regions hold.
    pub fn load(&self) -> Load {
        self.load_of_full + Load { all: self.bump.used(), medium: Words(0) }
    }

    /// What the current region can still take.
    pub fn left(&self) -> Words {
        self.bump.end - self.bump.cursor
    }

    /// The objects of each region.
    pub fn regions(&self) -> impl Iterator<Item = Extent> {
        let current = Extent { start: self.bump.start, size: self.bump.used() };
        self.full.iter().copied().chain([current]).filter(|objects| objects.size > Words(0))
    }

    /// Gives up the regions, each as the extent of its objects.
    pub fn take(&mut self) -> Vec<Extent> {
        self.retire();
        self.load_of_full = Load::default();
        std::mem::take(&mut self.full)
    }

    fn retire(&mut self) {
        let bump = std::mem::take(&mut self.bump);
        if bump.end > bump.start {
            self.full.push(Extent { start: bump.start, size: bump.used() });
            self.load_of_full.all += bump.used();
        }
    }
}

/// The regions of a heap, with the reserve from which copies get theirs.
#[derive(Debug)]
pub struct RegionSpace {
    size: BlockSize,
    shift: u32,
    /// The words at the start of a region that hold no objects.
    head: Words,
    /// No object has been larger.
    largest: Words,
    turns: Vec<Turn>,
    footprint: Words,
    /// What is held back for [`RegionSpace::copy`].
    pub reserve: Reserve,
}

impl RegionSpace {
    /// No regions yet. It reads [`BLOCK_OPTION`](super::BLOCK_OPTION).
    pub fn new(memory: &Memory, options: &Options) -> RegionSpace {
        let size = BlockSize::new(memory, options);
        RegionSpace {
            size,
            shift: size.words.0.ilog2(),
            head: Words(0),
            largest: SMALL,
            turns: Vec::new(),
            footprint: Words(0),
            reserve: Reserve::default(),
        }
    }

    /// Gives every region a bitmap in its head. Call it before any is acquired.
    pub fn add_marks(&mut self) -> WordMarks {
        let marks = WordMarks::new(self.size, self.head);
        self.head = marks.end();
        marks
    }

    /// Gives every region one more word in its head, which is zero at first, and returns its offset.
    pub fn add_word(&mut self) -> Words {
        self.head += Words(1);
        self.head - Words(1)
    }

    /// The size of a region.
    pub fn size(&self) -> Words {
        self.size.words
    }

    /// The size of all regions.
    pub fn footprint(&self) -> Words {
        self.footprint
    }

    /// Whether an object of this size belongs in a large-object space instead.
    #[inline(always)]
    pub fn is_large(&self, size: Words) -> bool {
        size > self.size.words / 4
    }

    /// The start of the region that holds an address.
    #[inline(always)]
    pub fn start_of(&self, address: Addr) -> Addr {
        let (start, _) = self.size.split(address);
        start
    }

    /// The turn of the region that holds an address.
    #[inline(always)]
    pub fn turn(&self, address: Addr) -> Turn {
        self.turns.get(address.0 >> self.shift).copied().unwrap_or(Turn::NEVER)
    }

    /// Changes it.
    pub fn set_turn(&mut self, address: Addr, turn: Turn) {
        self.turns[address.0 >> self.shift] = turn;
    }

    /// The most that these objects can take in regions, in any order and in two fillings.
    pub fn worst_case(&self, load: Load) -> Words {
        // The object that does not fit a region leaves less than its own size unused. So either every medium
        // object does, or at worst the largest does in every region.
        let regions =
            |words: Words, unused| words.0.div_ceil((self.size.words - self.head - unused).0);
        let most = regions(load.all + load.medium, SMALL).min(regions(load.all, self.largest));
        self.size.words * (most + 1)
    }

    /// Allocates an object that is not large, if the limit also allows the reserve that `reserve_for` gives.
    /// That gets the most that the filling may then hold without another call, and the size of all regions.
    pub fn allocate(
        &mut self,
        memory: &mut Memory,
        filling: &mut Filling,
        size: Words,
        reserve_for: impl FnOnce(&RegionSpace, Load, Words) -> Words,
    ) -> Option<Addr> {
        self.largest = self.largest.max(size);
        let left = filling.left();
        let growth = if size > left { self.size.words } else { Words(0) };
        let medium = if size > SMALL { size } else { Words(0) };
        let most = filling.load() + Load { all: left.max(growth), medium };
        let reserve = reserve_for(self, most, self.footprint + growth);
        self.reserve.try_set(memory, reserve + growth).then(|| self.place(memory, filling, size))
    }

    /// Copies an object, into a region from the reserve if need be.
    #[inline(always)]
    pub fn copy(
        &mut self,
        memory: &mut Memory,
        to: &mut Filling,
        object: Ref,
        header: Header,
    ) -> Ref {
        let size = header.size();
        let address = to.allocate(size).unwrap_or_else(|| self.place(memory, to, size));
        memory.forward_sized(object, header, size, address)
    }

    #[inline(never)]
    fn place(&mut self, memory: &mut Memory, filling: &mut Filling, size: Words) -> Addr {
        if size > SMALL {
            filling.load_of_full.medium += size;
        }
        filling.bump.allocate(size).unwrap_or_else(|| {
            self.reserve.set_up_to(memory, self.reserve.size().saturating_sub(self.size.words));
            let start = self.size.acquire(memory, self.head).expect("the reserve has a region");
            let index = start.0 >> self.shift;
            self.turns.resize(self.turns.len().max(index + 1), Turn::NEVER);
            self.turns[index] = filling.turn;
            self.footprint += self.size.words;
            filling.retire();
            filling.bump = Bump::new(self.room_in(start));
            filling.bump.allocate(size).expect("the object is not large")
        })
    }

    /// Where objects can be, in the region that holds an address.
    pub fn room_in(&self, address: Addr) -> Extent {
        Extent { start: self.start_of(address) + self.head, size: self.size.words - self.head }
    }

    /// Frees the region that holds an address.
    pub fn release(&mut self, memory: &mut Memory, address: Addr) {
        self.set_turn(address, Turn::NEVER);
        self.footprint -= self.size.words;
        self.size.release(memory, self.start_of(address));
    }
}
