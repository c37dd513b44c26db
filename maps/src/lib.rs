//! Go's hash map as a Rust collection: it never stops to resize, and it gives memory back.
//!
//! [`Map`] and [`Set`] have the API of std's `HashMap` and `HashSet`, and those names too, so a
//! program needs only a changed import.
//!
//! ```
//! use gort_maps::HashMap;
//!
//! let mut counts = HashMap::new();
//! for word in "to be or not to be".split(' ') {
//!     *counts.entry(word).or_insert(0) += 1;
//! }
//! assert_eq!(counts["be"], 2);
//! ```
//!
//! As in Go, every iteration has its own order, even over a map that has not changed, unless the map
//! was made [with a seed](Map::with_seed). Beyond std, there are [`Map::cursor`] to change a map
//! while going through it, [`Map::random_entry`] and [`Map::stats`]. The [`raw`] module has the
//! table without its types, for language runtimes.
//!
//! The `serde` feature implements `Serialize` and `Deserialize`.

mod arch;
mod hash;
mod key;
pub mod map;
mod random;
pub mod raw;
#[cfg(feature = "serde")]
mod serde;
pub mod set;
mod store;
mod wrapper;

pub use hash::{DefaultHasher, RandomState};
pub use map::Map;
pub use raw::{Evacuation, Stats};
pub use set::Set;

#[doc(no_inline)]
pub use {Map as HashMap, Set as HashSet, map as hash_map, set as hash_set};
