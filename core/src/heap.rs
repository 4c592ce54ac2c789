//! A binary heap on a slice. The sorts in `core` can panic, so they cannot be linked.

/// Restores a heap whose root is the value that goes last.
pub(crate) fn sift_down<T: Copy>(heap: &mut [T], mut at: usize, before: &impl Fn(&T, &T) -> bool) {
    let Some(&value) = heap.get(at) else { return };
    loop {
        let left = 2 * at + 1;
        let (child_at, child) = match (heap.get(left), heap.get(left + 1)) {
            (Some(first), Some(second)) if before(first, second) => (left + 1, *second),
            (Some(first), _) => (left, *first),
            (None, _) => break,
        };
        if !before(&value, &child) {
            break;
        }
        if let Some(parent) = heap.get_mut(at) {
            *parent = child;
        }
        at = child_at;
    }
    if let Some(place) = heap.get_mut(at) {
        *place = value;
    }
}

/// [`sift_down`] for values that are wholly in order, from the one that goes last, but for the first.
#[inline(always)]
pub(crate) fn slide<T: Copy>(values: &mut [T], before: &impl Fn(&T, &T) -> bool) {
    let Some((mut hole, rest)) = values.split_first_mut() else { return };
    let value = *hole;
    for next in rest.iter_mut().take_while(|next| before(&value, next)) {
        *hole = *next;
        hole = next;
    }
    *hole = value;
}

pub(crate) fn build<T: Copy>(values: &mut [T], before: &impl Fn(&T, &T) -> bool) {
    for at in (0..values.len() / 2).rev() {
        sift_down(values, at, before);
    }
}

pub(crate) fn sort<T: Copy>(mut values: &mut [T], before: &impl Fn(&T, &T) -> bool) {
    build(values, before);
    while let Some((last, heap)) = values.split_last_mut() {
        if let Some(root) = heap.first_mut() {
            core::mem::swap(root, last);
        }
        sift_down(heap, 0, before);
        values = heap;
    }
}
