//! Rows of a length known only at run time. `chunks` would do, but it can panic and it divides.

/// Whole rows of `len` values. There are none if `len` is 0.
#[inline(always)]
pub(crate) fn rows<T>(mut values: &[T], len: usize) -> impl Iterator<Item = &[T]> + Clone {
    core::iter::from_fn(move || values.split_off(..len).filter(|_| len > 0))
}

#[inline(always)]
pub(crate) fn rows_mut<T>(mut values: &mut [T], len: usize) -> impl Iterator<Item = &mut [T]> {
    core::iter::from_fn(move || values.split_off_mut(..len).filter(|_| len > 0))
}
