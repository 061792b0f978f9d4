//! What a program's author would call a root, an object or a path.

use gclab_gc::analysis::Path;
use gclab_gc::{Area, Header, Kind, RootName, Site, WeakSort};

use super::Machine;
use crate::source::clip;

/// How many steps of a long path are shown from each end.
const SHOWN_STEPS: usize = 6;

impl Machine {
    /// A root, such as ``global `cache` `` or `r2 at a.asm:7 in f`.
    pub fn root_name(&self, RootName { area, index, site }: RootName) -> String {
        let slot = match area {
            Area::Global => {
                return format!("global `{}`", clip(self.code.globals()[index as usize].shown()));
            }
            Area::Constant => return format!("constant {index}"),
            Area::Held => return "an object that is held during a collection".to_owned(),
            Area::Local if self.is_rust() && site == Site(0) => return "a root".to_owned(),
            Area::Local if self.is_rust() => "a root made".to_owned(),
            Area::Library => "the library call".to_owned(),
            Area::Register => format!("r{index}"),
            Area::Local => format!("local {index}"),
            Area::Stack => format!("stack slot {index}"),
            Area::Argument => format!("argument {index}"),
            Area::Environment => "the closure".to_owned(),
        };
        format!("{slot} at {}", self.place(site))
    }

    /// A record's type, or else the object's kind.
    pub fn type_name(&self, header: Header) -> &str {
        match &self.guest {
            Some(guest) if header.is(Kind::Record) && WeakSort::of(header).is_none() => {
                guest.record_name(header)
            }
            _ => self.code.type_name(header),
        }
    }

    /// The name of a record's field.
    pub fn field_name(&self, header: Header, index: usize) -> Option<&str> {
        if let Some(sort) = WeakSort::of(header) {
            return Some(sort.field_name(index));
        }
        match &self.guest {
            _ if !header.is(Kind::Record) => None,
            Some(guest) => guest.field_name(header, index),
            None => Some(self.code.record(header.tag()).fields[index].shown()),
        }
    }

    /// A path, such as ``global `kept` -> array[3] -> entry.key``. The middle of a long one is left out.
    pub fn path_name(&self, path: &Path) -> String {
        let step = |&(header, index)| match self.field_name(header, index) {
            Some(field) => clip(&format!("{}.{field}", self.type_name(header))),
            None if header.is(Kind::SliceBox) => "slice".to_owned(),
            None => format!("{}[{index}]", self.type_name(header)),
        };
        let mut parts = vec![self.root_name(path.root)];
        match path.steps.len().checked_sub(2 * SHOWN_STEPS) {
            Some(omitted @ 2..) => {
                parts.extend(path.steps[..SHOWN_STEPS].iter().map(step));
                parts.push(format!("({omitted} more)"));
                parts.extend(path.steps[SHOWN_STEPS + omitted..].iter().map(step));
            }
            _ => parts.extend(path.steps.iter().map(step)),
        }
        parts.join(" -> ")
    }

    /// The instruction that made an object. An identity hash takes its place in the header.
    pub fn maker(&self, header: Header) -> Site {
        self.identities.real(header.site())
    }

    /// The first instruction of the function that holds a site. In Rust, the site stands for it.
    pub fn function_of(&self, site: Site) -> Site {
        if self.is_rust() {
            return site;
        }
        Site(self.code.callee_at(self.identities.real(site).0 as usize).entry as u32)
    }
}
