//! The layout of a frame.
//!
//! ```text
//! ARG   arguments past the eighth
//! base  return address, and the site on whose behalf a library function runs
//!       link to the previous frame, and the watermark bit
//!       the closure, or a loaded unit's constants
//! LCL   registers, the number of arguments if that can vary, locals, and a copy of the first eight
//!       arguments if `arg` needs it
//!       the working stack
//! SP
//! ```

use gclab_gc::Site;

/// The words of a register or any other slot.
pub(crate) const SLOT: usize = 2;
/// The words of saved state at a frame's base, and what each holds.
pub(crate) const HEADER: usize = 3;
pub(crate) const RETURN: usize = 0;
pub(crate) const LINK: usize = 1;
pub(crate) const ENVIRONMENT: usize = 2;

/// What a call puts in the [`RETURN`] word of the frame that it makes or replaces.
///
/// The lower half of that word is the return address. The upper half is the last call that the program's own
/// code made on the way to the frame, and a library function uses it as the site of all that it does. A call
/// from the program writes its own site there, and a call from the library passes on the one that it was given.
/// So the site is at hand in constant time, however deep the library recurses and through any tail call.
#[derive(Clone, Copy)]
pub(crate) struct ReturnWord {
    /// The bits that come from the calling frame's word.
    pub(crate) kept: u64,
    /// The other bits.
    pub(crate) added: u64,
}

const ADDRESS_BITS: u32 = 32;
const ADDRESS: u64 = (1 << ADDRESS_BITS) - 1;

impl ReturnWord {
    /// For the call at `pc`.
    #[inline]
    pub(crate) fn of_call(pc: usize, is_tail: bool, is_in_library: bool) -> ReturnWord {
        let pc = pc as u64;
        let (kept_address, address) = if is_tail { (ADDRESS, 0) } else { (0, pc + 1) };
        let (kept_site, site) = if is_in_library { (!ADDRESS, 0) } else { (0, pc << ADDRESS_BITS) };
        ReturnWord { kept: kept_address | kept_site, added: address | site }
    }

    /// The new frame's word, given that of the calling frame.
    #[inline(always)]
    pub(crate) fn after(self, callers: u64) -> u64 {
        callers & self.kept | self.added
    }

    /// The site in a frame's word.
    #[inline(always)]
    pub(crate) fn site(word: u64) -> Site {
        Site((word >> ADDRESS_BITS) as u32)
    }
}
