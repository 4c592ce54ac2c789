//! Kernels on rows of factors.

use fearless_simd::prelude::*;

use super::{LANES, load, load_tail};

/// The dot product of two rows of one length. Padding both with zeros changes nothing.
#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, left: &[f32], right: &[f32]) -> f32 {
    let (left, left_tail) = left.as_chunks::<LANES>();
    let (right, right_tail) = right.as_chunks::<LANES>();
    #[cfg(arm_fpu)]
    if let ([], Some(sum)) = (left_tail, super::arm_fpu::dot(left, right)) {
        return sum;
    }
    let mut chunks = left.iter().zip(right);
    let Some((first_left, first_right)) = chunks.next() else {
        return (load_tail(simd, left_tail) * load_tail(simd, right_tail)).reduce_sum();
    };
    let mut sum = load(simd, first_left) * load(simd, first_right);
    for (left, right) in chunks {
        sum += load(simd, left) * load(simd, right);
    }
    if !left_tail.is_empty() {
        sum += load_tail(simd, left_tail) * load_tail(simd, right_tail);
    }
    sum.reduce_sum()
}

/// `sum += weight · row`, for rows of whole vectors.
#[inline(always)]
pub(crate) fn add_multiple<S: Simd, const K: usize>(
    simd: S,
    sum: &mut [f32; K],
    row: &[f32; K],
    weight: f32,
) {
    super::symmetric::add_scaled(simd, sum.as_chunks_mut().0, row.as_chunks().0, weight);
}

/// `p = keep·p + gain·q` and `q = keep·q + gain·p`, both from the old values.
#[inline(always)]
#[cfg_attr(arm_fpu, expect(unused_variables))]
pub(crate) fn update<S: Simd, const K: usize>(
    simd: S,
    p: &mut [f32; K],
    q: &mut [f32; K],
    keep: f32,
    gain: f32,
) {
    let (p, p_tail) = p.as_chunks_mut::<LANES>();
    let (q, q_tail) = q.as_chunks_mut::<LANES>();
    #[cfg(arm_fpu)]
    super::arm_fpu::update(p, q, keep, gain);
    #[cfg(not(arm_fpu))]
    macro_rules! turn {
        ($vector:ident, $p:ident, $q:ident) => {
            let [old_p, old_q] = [
                fearless_simd::$vector::load_array_ref(simd, $p),
                fearless_simd::$vector::load_array_ref(simd, $q),
            ];
            (old_p * keep + old_q * gain).store_array($p);
            (old_q * keep + old_p * gain).store_array($q);
        };
    }
    #[cfg(not(arm_fpu))]
    if super::is_double_width::<S>() && K.is_multiple_of(4 * LANES) {
        let (p, q) =
            (p.as_flattened_mut().as_chunks_mut().0, q.as_flattened_mut().as_chunks_mut().0);
        for (p, q) in p.iter_mut().zip(q) {
            turn!(f32x16, p, q);
        }
    } else {
        for (p, q) in p.iter_mut().zip(q) {
            turn!(f32x8, p, q);
        }
    }
    for (p, q) in p_tail.iter_mut().zip(q_tail) {
        (*p, *q) = (*p * keep + *q * gain, *q * keep + *p * gain);
    }
}

#[inline(always)]
pub(crate) fn dot_of_four<S: Simd>(simd: S, left: &[f32; 4], right: &[f32; 4]) -> f32 {
    use fearless_simd::f32x4;
    (f32x4::load_array_ref(simd, left) * f32x4::load_array_ref(simd, right)).reduce_sum()
}
