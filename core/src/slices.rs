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

/// One of those rows, or nothing past the last.
#[inline(always)]
pub(crate) fn row<T>(values: &[T], index: usize, len: usize) -> &[T] {
    values.get(index.wrapping_mul(len)..).and_then(|rest| rest.get(..len)).unwrap_or_default()
}

#[inline(always)]
pub(crate) fn row_mut<T>(values: &mut [T], index: usize, len: usize) -> &mut [T] {
    let rest = values.get_mut(index.wrapping_mul(len)..);
    rest.and_then(|rest| rest.get_mut(..len)).unwrap_or_default()
}

/// Copies as many values as both have.
#[inline(always)]
pub(crate) fn copy<T: Copy>(to: &mut [T], from: &[T]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
}

/// Keeps the first `kept` values of each row of `len`, end to end.
pub(crate) fn narrow(values: &mut [f32], len: usize, kept: usize) -> &mut [f32] {
    let cells = core::cell::Cell::from_mut(&mut *values).as_slice_of_cells();
    let wanted = rows(cells, len).flat_map(|row| row.iter().take(kept));
    let count = wanted.zip(cells).map(|(from, to)| to.set(from.get())).count();
    row_mut(values, 0, count)
}

/// Rotates by one. The rotations in `core` can panic.
pub(crate) fn move_last_to_front<T>(mut values: &mut [T]) {
    while let Some((last, rest)) = values.split_last_mut() {
        rest.last_mut().into_iter().for_each(|before| core::mem::swap(before, last));
        values = rest;
    }
}

pub(crate) fn move_first_to_back<T>(mut values: &mut [T]) {
    while let Some((first, rest)) = values.split_first_mut() {
        rest.first_mut().into_iter().for_each(|after| core::mem::swap(after, first));
        values = rest;
    }
}
