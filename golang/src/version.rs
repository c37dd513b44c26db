//! Versions of the language.

use std::fmt;

/// A version of the language: `Version(22)` is Go 1.22.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Version(pub u32);

impl Version {
    /// The version that gort implements.
    pub const LATEST: Version = Version(26);

    /// Whether each iteration of a loop has variables of its own.
    pub fn has_per_iteration_variables(self) -> bool {
        self >= Version(22)
    }

    /// Reads `1.21`, `1.21.3` or `1.21rc1`.
    pub(crate) fn parse(text: &str) -> Option<Version> {
        let minor = text.strip_prefix("1.")?.split(|c: char| !c.is_ascii_digit()).next()?;
        minor.parse().ok().map(Version)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "go1.{}", self.0)
    }
}
