//! Memory that an object holds outside the heap.

use crate::raw::{External, WeakHeap};
use crate::{AllocError, Scope};

/// Counts bytes outside the heap toward its goal and its limits, until it is dropped.
///
/// The collector sees 24 bytes of a `Vec`, however long that is. Keep a charge beside it, and large
/// dead buffers are collected as promptly as large objects.
///
/// ```
/// use gort_gc::{Charge, Heap, Trace};
///
/// #[derive(Trace)]
/// struct Image(Vec<u8>, Charge);
///
/// let heap = Heap::new()?;
/// for _ in 0..100 {
///     heap.enter(|scope| {
///         let charge = scope.charge(1 << 20)?;
///         scope.try_alloc(Image(vec![0; 1 << 20], charge)).map(drop)
///     })?;
///     assert!(heap.stats().other_bytes <= 16 << 20);
/// }
/// # Ok::<(), gort_gc::AllocError>(())
/// ```
#[derive(Debug)]
pub struct Charge {
    heap: WeakHeap,
    bytes: usize,
}

impl<Mode> Scope<'_, Mode> {
    /// Charges `bytes` to the heap. It fails at the hard limit, and may succeed after a collection.
    pub fn charge(&self, bytes: usize) -> Result<Charge, AllocError> {
        self.heap().charge(External::Other, bytes)?;
        Ok(Charge { heap: self.heap().downgrade(), bytes })
    }
}

impl Charge {
    /// How much is charged.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Changes the amount. If more would pass the hard limit, it fails and changes nothing.
    pub fn resize(&mut self, bytes: usize) -> Result<(), AllocError> {
        if bytes != self.bytes
            && let Some(heap) = self.heap.upgrade()
        {
            match bytes.checked_sub(self.bytes) {
                Some(more) => heap.charge(External::Other, more)?,
                None => heap.refund(External::Other, self.bytes - bytes),
            }
        }
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.resize(0).expect("a refund cannot fail");
    }
}
