//! Why memory was refused.

/// Why an allocation or a charge did not happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AllocError {
    /// Collect, then repeat the request in its `_after_collection` form.
    #[error("a collection is due")]
    Collect,
    /// There is no room.
    #[error("out of memory: {requested} bytes were requested, but {cause}")]
    OutOfMemory {
        /// The size of the request in bytes, or `usize::MAX` if that overflows.
        requested: usize,
        /// What ran out.
        cause: Exhausted,
    },
}

/// What ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Exhausted {
    /// The hard limit, of this many bytes.
    #[error("the memory limit is {0} bytes")]
    HardLimit(usize),
    /// The reserved address range, of this many bytes.
    #[error("the heap's address range of {0} bytes has no room for them")]
    AddressRange(usize),
    /// The operating system refused to map memory.
    #[error("the system refused to map memory ({0})")]
    System(std::io::ErrorKind),
}

impl Exhausted {
    pub(crate) fn refusing(self, requested: usize) -> AllocError {
        AllocError::OutOfMemory { requested, cause: self }
    }
}

impl From<std::io::Error> for Exhausted {
    fn from(error: std::io::Error) -> Self {
        Self::System(error.kind())
    }
}
