//! Interned identifiers.

use std::sync::Arc;

use foldhash::HashMap;
use unicode_general_category::{GeneralCategory, get_general_category};

/// An identifier's spelling. [`Program::text`](crate::Program::text) gives it back.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Name(u32);

impl Name {
    /// The blank identifier, `_`.
    pub const BLANK: Name = Name(0);
    pub(crate) const INIT: Name = Name(1);
    pub(crate) const MAIN: Name = Name(2);
    pub(crate) const DOT: Name = Name(3);
}

pub(crate) struct Names {
    texts: Vec<Arc<str>>,
    ids: HashMap<Arc<str>, Name>,
}

impl Default for Names {
    fn default() -> Self {
        let mut names = Names { texts: Vec::new(), ids: HashMap::default() };
        for text in ["_", "init", "main", "."] {
            names.intern(text);
        }
        names
    }
}

impl Names {
    pub fn intern(&mut self, text: &str) -> Name {
        self.find(text).unwrap_or_else(|| {
            let name = Name(self.texts.len() as u32);
            let text: Arc<str> = text.into();
            self.texts.push(text.clone());
            self.ids.insert(text, name);
            name
        })
    }

    pub fn find(&self, text: &str) -> Option<Name> {
        self.ids.get(text).copied()
    }

    pub fn text(&self, name: Name) -> &str {
        &self.texts[name.0 as usize]
    }

    pub fn is_exported(&self, name: Name) -> bool {
        let is_upper = |c| get_general_category(c) == GeneralCategory::UppercaseLetter;
        self.text(name).starts_with(is_upper)
    }
}
