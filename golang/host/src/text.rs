//! Searching long strings.

use gort_runtime::Extern;
use memchr::{memchr_iter, memmem, memrchr};

use crate::binding::quick;

pub fn externs() -> Vec<Extern> {
    let index = |found: Option<usize>| found.map_or(-1, |at| at as i64);
    vec![
        quick("last_index_byte", move |text: &[u8], byte: u8| index(memrchr(byte, text))),
        quick("count_byte", |text: &[u8], byte: u8| memchr_iter(byte, text).count()),
        quick("index", move |text: &[u8], part: &[u8]| index(memmem::find(text, part))),
        quick("last_index", move |text: &[u8], part: &[u8]| index(memmem::rfind(text, part))),
        quick("valid_utf8", |text: &[u8]| str::from_utf8(text).is_ok()),
    ]
}
