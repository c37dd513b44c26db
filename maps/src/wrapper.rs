//! The iterators that produce one half of each entry of another.

/// Drops the value first, since Rust leaks a result if a destructor panics during the return.
#[inline(always)]
pub(crate) fn key_of<K, V>((key, value): (K, V)) -> K {
    drop(value);
    key
}

/// Drops the key first, as [`key_of`] does the value.
#[inline(always)]
pub(crate) fn value_of<K, V>((key, value): (K, V)) -> V {
    key_of((value, key))
}

/// Implements the iterator traits and `Debug` for a tuple struct around an iterator.
/// `Debug` lists the items that are left, by way of the inner iterator's `remaining`.
macro_rules! wrapper {
    (
        $name:ident<$($life:lifetime,)? $($param:ident),+>: $item:ty, $part:ident,
        shows $shown:ident
    ) => {
        impl<$($life,)? $($param),+> Iterator for $name<$($life,)? $($param),+> {
            type Item = $item;

            #[inline(always)]
            fn next(&mut self) -> Option<$item> {
                self.0.next().map($part)
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }
        }

        impl<$($life,)? $($param),+> ExactSizeIterator for $name<$($life,)? $($param),+> {}

        impl<$($life,)? $($param),+> std::iter::FusedIterator for $name<$($life,)? $($param),+> {}

        impl<$($life,)? $($param),+> std::fmt::Debug for $name<$($life,)? $($param),+>
        where
            $shown: std::fmt::Debug,
        {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_list().entries(self.0.remaining().map($part)).finish()
            }
        }
    };
}

pub(crate) use wrapper;
