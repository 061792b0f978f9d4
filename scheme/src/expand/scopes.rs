//! What each name means, and hygiene.
//!
//! A name that a macro's template brings in is an *alias*, new at each expansion. A binding of the alias
//! captures nothing else. Where it is not bound, it means what its original did in the scopes around the macro's
//! definition. Those are still open wherever the macro is used, so their number identifies them.
//!
//! W. Clinger and J. Rees, "Macros that work", POPL 1991.

use std::collections::HashMap;
use std::rc::Rc;

use super::rules::Rules;
use crate::datum::{Datum, Name};
use crate::library::Inline;
use crate::tree::VariableId;

#[derive(Clone)]
pub(super) enum Binding {
    Variable(VariableId),
    /// A record type's procedure, and the variable that holds it if it is ever used as a value.
    Inline(Inline, Option<Datum>),
    Macro(Rc<Rules>),
    /// A variable whose definition has been seen, in a body that is still being scanned.
    Announced,
}

/// How many scopes are open. The top level is 0.
pub(super) type Level = usize;

struct Entry {
    level: Level,
    binding: Binding,
}

struct Alias {
    original: Name,
    level: Level,
}

/// What a name refers to.
pub(super) struct Meaning<'a> {
    /// The name that was bound.
    pub(super) name: &'a Name,
    pub(super) level: Level,
    pub(super) binding: &'a Binding,
}

#[derive(Default)]
pub(super) struct Scopes {
    /// For each name, its bindings from the outermost in.
    entries: HashMap<Name, Vec<Entry>>,
    /// The names, in the order in which they were bound.
    bound: Vec<Name>,
    /// Where each open scope starts among those.
    starts: Vec<usize>,
    aliases: Vec<Alias>,
}

impl Scopes {
    pub(super) fn level(&self) -> Level {
        self.starts.len()
    }

    pub(super) fn open(&mut self) {
        self.starts.push(self.bound.len());
    }

    pub(super) fn close(&mut self) {
        for name in self.bound.drain(self.starts.pop().unwrap_or_default()..) {
            self.entries.get_mut(&name).and_then(Vec::pop);
        }
    }

    pub(super) fn bind(&mut self, name: &Name, binding: Binding) {
        let level = self.level();
        self.entries.entry(name.clone()).or_default().push(Entry { level, binding });
        self.bound.push(name.clone());
    }

    /// What the innermost scope has bound this very name to.
    pub(super) fn own(&self, name: &Name) -> Option<&Binding> {
        let entry = self.entries.get(name)?.last()?;
        (entry.level == self.level()).then_some(&entry.binding)
    }

    /// What a name means in the scopes up to a level. If nothing, it is the standard name of its text.
    pub(super) fn meaning(&self, used: &Name, mut level: Level) -> Option<Meaning<'_>> {
        let mut name = used;
        loop {
            if let Some((name, entries)) = self.entries.get_key_value(name)
                && let Some(entry) =
                    entries[..entries.partition_point(|entry| entry.level <= level)].last()
            {
                return Some(Meaning { name, level: entry.level, binding: &entry.binding });
            }
            let alias = &self.aliases[name.alias? as usize];
            name = &alias.original;
            level = level.min(alias.level);
        }
    }

    /// Whether a name here means what another does at a level.
    pub(super) fn agree(&self, name: &Name, other: &Name, level: Level) -> bool {
        match (self.meaning(name, self.level()), self.meaning(other, level)) {
            (Some(one), Some(other)) => one.name == other.name && one.level == other.level,
            (None, None) => name.text == other.text,
            _ => false,
        }
    }

    pub(super) fn alias(&mut self, original: &Name, level: Level) -> Name {
        self.aliases.push(Alias { original: original.clone(), level });
        Name { alias: Some(self.aliases.len() as u32 - 1), ..original.clone() }
    }
}
