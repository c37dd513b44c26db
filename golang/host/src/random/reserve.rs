//! The system's random bytes, fetched a page at a time, since a call costs more than a key's bytes do.
//!
//! Each thread has its own page. Bytes are erased as they are given out, and a forked process finds
//! the page empty, so none is ever given twice.

use std::cell::RefCell;

use memmap2::MmapMut;
use rustix::rand::{GetRandomFlags, getrandom};

const PAGE: usize = 4096;
/// The page starts with the number of bytes that are left, which follow it.
const COUNT: usize = size_of::<u16>();

thread_local! {
    static RESERVE: RefCell<Option<MmapMut>> = RefCell::new(new_page());
}

fn new_page() -> Option<MmapMut> {
    let mut page = MmapMut::map_anon(PAGE).ok()?;
    // SAFETY: the range is our own mapping, and zeros are an empty reserve.
    let advised = unsafe { libc::madvise(page.as_mut_ptr().cast(), PAGE, libc::MADV_WIPEONFORK) };
    (advised == 0).then_some(page)
}

/// Fills a short buffer, unless that would mean waiting. It says whether it did.
pub fn fill(buffer: &mut [u8]) -> bool {
    let from_page = |page: &mut MmapMut| {
        let (count, bytes) = page.split_first_chunk_mut::<COUNT>()?;
        let mut left = usize::from(u16::from_ne_bytes(*count));
        if left < buffer.len() {
            left = getrandom(&mut *bytes, GetRandomFlags::NONBLOCK).ok()?;
        }
        let kept = left.checked_sub(buffer.len())?;
        buffer.copy_from_slice(&bytes[kept..left]);
        bytes[kept..left].fill(0);
        *count = (kept as u16).to_ne_bytes();
        Some(())
    };
    RESERVE.try_with(|page| page.borrow_mut().as_mut().and_then(from_page)) == Ok(Some(()))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    fn key() -> [u8; 24] {
        let mut key = [0; _];
        assert!(super::fill(&mut key));
        key
    }

    #[test]
    fn no_bytes_are_given_twice_over_many_pages() {
        let keys: Vec<_> = (0..1000).map(|_| key()).collect();
        let words: HashSet<_> = keys.iter().flat_map(|key| key.chunks(8)).collect();
        assert_eq!(words.len(), 3000);
    }

    #[test]
    fn a_forked_process_gets_other_bytes() {
        key();
        let (reader, writer) = rustix::pipe::pipe().unwrap();
        // SAFETY: the child takes no lock, and ends at once.
        let child = unsafe { libc::fork() };
        let ours = key();
        if child == 0 {
            _ = rustix::io::write(&writer, &ours);
            // SAFETY: it has no preconditions.
            unsafe { libc::_exit(0) };
        }
        drop(writer);
        let mut theirs = [0; 24];
        assert_eq!(rustix::io::read(&reader, &mut theirs), Ok(24));
        assert_ne!(ours, theirs);
    }
}
