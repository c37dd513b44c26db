//! Values on their way to or from Go: words, and attachments for what cannot be words.
//!
//! Package `internal/bridge` is the other end. It checks every length and index, and attachments
//! cannot be forged, so a wrong [`Value`](super::Value) gives wrong data and nothing worse.

use std::any::Any;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Error;
use super::handle::Target;

pub(super) type Held = Arc<dyn Any + Send + Sync>;

pub(super) enum Attachment {
    Go(Target),
    /// An object or a closure of the host's.
    Host(Held),
    /// Many bytes from Go, which can then become a `Vec` or a `String` with no second copy.
    Bytes(Vec<u8>),
}

/// In place of a count, it says that the elements are attached.
pub(super) const ATTACHED: u64 = u64::MAX;

/// Where a [`Value`](super::Value) writes itself.
#[derive(Default)]
pub struct Writer {
    pub(super) words: SmallVec<[u64; 4]>,
    pub(super) attachments: Vec<Option<Attachment>>,
}

/// Where a [`Value`](super::Value) reads itself.
pub struct Reader<'a> {
    words: &'a [u64],
    attachments: &'a mut [Option<Attachment>],
}

impl Writer {
    #[inline]
    pub(super) fn word(&mut self, word: u64) {
        self.words.push(word);
    }

    /// Writes a number of elements, and their memory.
    pub(super) fn bytes(&mut self, count: usize, bytes: &[u8]) {
        self.words.reserve(2 + bytes.len() / 8);
        self.word(count as u64);
        let (whole, rest) = bytes.as_chunks();
        self.words.extend(whole.iter().map(|&word| u64::from_ne_bytes(word)));
        if !rest.is_empty() {
            let mut last = [0; 8];
            last[..rest.len()].copy_from_slice(rest);
            self.word(u64::from_ne_bytes(last));
        }
    }

    pub(super) fn attach(&mut self, attachment: Attachment) {
        self.word(self.attachments.len() as u64);
        self.attachments.push(Some(attachment));
    }

    #[inline]
    pub(super) fn reader(&mut self) -> Reader<'_> {
        Reader { words: &self.words, attachments: &mut self.attachments }
    }
}

impl<'a> Reader<'a> {
    #[inline]
    pub(super) fn of_words(words: &'a [u64]) -> Self {
        Self { words, attachments: &mut [] }
    }

    #[inline]
    pub(super) fn word(&mut self) -> Result<u64, Error> {
        self.words.split_off_first().copied().ok_or_else(misread)
    }

    /// Reads a number of elements, each of which takes at least a word.
    pub(super) fn count(&mut self) -> Result<usize, Error> {
        Some(self.word()? as usize).filter(|&count| count <= self.words.len()).ok_or_else(misread)
    }

    /// What [`Writer::bytes`] wrote.
    pub(super) fn elements<T: bytemuck::Pod>(&mut self) -> Result<Vec<T>, Error> {
        let count = self.word()? as usize;
        if count as u64 == ATTACHED {
            let Attachment::Bytes(bytes) = self.attachment()? else { return Err(misread()) };
            return bytemuck::try_cast_vec(bytes).map_err(|_| misread());
        }
        let words = self.words.split_off(..count.saturating_mul(size_of::<T>()).div_ceil(8));
        Ok(bytemuck::cast_slice(words.ok_or_else(misread)?)[..count].to_vec())
    }

    pub(super) fn attachment(&mut self) -> Result<Attachment, Error> {
        let index = self.word()? as usize;
        self.attachments.get_mut(index).and_then(Option::take).ok_or_else(misread)
    }
}

#[cold]
pub(super) fn misread() -> Error {
    Error::BadCall("an implementation of Value reads something other than its shape".into())
}
