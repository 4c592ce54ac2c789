//! Kernels on a panel: eight vectors side by side, one to a lane.

#![cfg_attr(arm_fpu, expect(unreachable_code, unused_variables, reason = "assembly takes over"))]

use fearless_simd::prelude::*;

#[cfg(arm_fpu)]
use super::arm_fpu::{Weights, scale_and_add, weighted_sum};
use super::{LANES, Lanes, load, zeros};
use crate::ratings::Entry;

/// Sums a term over two slices in two chains, so that one addition need not wait for the last.
macro_rules! sum_in_pairs {
    ($simd:ident, $left:expr, $right:expr, |$a:ident, $b:ident| $term:expr) => {{
        let (mut even, mut odd) = (zeros($simd), zeros($simd));
        let (left, left_tail) = $left.as_chunks::<2>();
        let (right, right_tail) = $right.as_chunks::<2>();
        for ([left_even, left_odd], [right_even, right_odd]) in left.iter().zip(right) {
            let ($a, $b) = (left_even, right_even);
            even += $term;
            let ($a, $b) = (left_odd, right_odd);
            odd += $term;
        }
        if let ([$a], [$b]) = (left_tail, right_tail) {
            even += $term;
        }
        (even + odd).to_array()
    }};
}

#[cfg_attr(not(target_os = "none"), inline(always))]
#[cfg_attr(target_os = "none", inline(never))]
pub(crate) fn scaled(lanes: &Lanes, factor: f32) -> Lanes {
    core::array::from_fn(|lane| lanes[lane] * factor)
}

/// The dot product of `vector` with each lane.
#[inline(always)]
pub(crate) fn dots<S: Simd>(simd: S, vector: &[f32], panel: &[Lanes]) -> Lanes {
    #[cfg(arm_fpu)]
    return weighted_sum(vector, 1, panel);
    sum_in_pairs!(simd, vector, panel, |weight, row| load(simd, row) * *weight)
}

/// Adds the dot product of `weights` with each row to its sum, one term after another.
#[inline(always)]
pub(crate) fn add_row_dots(sums: &mut [f32], weights: &Lanes, rows: &[Lanes]) {
    #[cfg(arm_fpu)]
    return super::arm_fpu::add_row_dots(sums, weights, rows);
    for (sum, row) in sums.iter_mut().zip(rows) {
        *sum = weights.iter().zip(row).fold(*sum, |sum, (weight, value)| sum + weight * value);
    }
}

/// The dot product of one lane of `left` with each lane of `right`.
#[inline(always)]
pub(crate) fn lane_dots<S: Simd>(simd: S, left: &[Lanes], lane: usize, right: &[Lanes]) -> Lanes {
    #[cfg(arm_fpu)]
    return weighted_sum(left.as_flattened().get(lane % LANES..).unwrap_or_default(), LANES, right);
    sum_in_pairs!(simd, left, right, |left, right| load(simd, right) * left[lane % LANES])
}

/// The dot product of a sparse vector, whose values are `value · gain + shift`, with each lane.
#[inline(always)]
pub(crate) fn sparse_dots<S: Simd>(
    simd: S,
    vector: &[Entry],
    (gain, shift): (f32, f32),
    panel: &[Lanes],
) -> Lanes {
    sum_in_pairs!(simd, vector, vector, |entry, _same| match panel.get(entry.index as usize) {
        Some(row) => load(simd, row) * (entry.value * gain + shift),
        None => zeros(simd),
    })
}

/// Adds `amounts[lane] · vector` to each lane.
#[inline(always)]
pub(crate) fn add_vector<S: Simd>(simd: S, panel: &mut [Lanes], vector: &[f32], amounts: &Lanes) {
    #[cfg(arm_fpu)]
    return scale_and_add(panel, &[1.0; LANES], amounts, Weights::Vector(vector));
    let amounts = load(simd, amounts);
    for (row, &weight) in panel.iter_mut().zip(vector) {
        (load(simd, row) + amounts * weight).store_array(row);
    }
}

/// Adds `amounts[lane] · vector` to each lane, for such a sparse vector.
#[inline(always)]
pub(crate) fn add_sparse<S: Simd>(
    simd: S,
    panel: &mut [Lanes],
    vector: &[Entry],
    (gain, shift): (f32, f32),
    amounts: &Lanes,
) {
    let amounts = load(simd, amounts);
    for entry in vector {
        if let Some(row) = panel.get_mut(entry.index as usize) {
            (load(simd, row) + amounts * (entry.value * gain + shift)).store_array(row);
        }
    }
}

/// Scales each lane by `scales`, then adds `amounts` of the old lane `source` to it.
#[inline(always)]
pub(crate) fn eliminate<S: Simd>(
    simd: S,
    panel: &mut [Lanes],
    source: usize,
    scales: &Lanes,
    amounts: &Lanes,
) {
    #[cfg(arm_fpu)]
    return scale_and_add(panel, scales, amounts, Weights::OwnLane(source));
    let (scales, amounts) = (load(simd, scales), load(simd, amounts));
    for row in panel {
        (load(simd, row) * scales + amounts * row[source % LANES]).store_array(row);
    }
}

/// Replaces the lanes by combinations: `mix[old][new]` of each old lane goes into each new one.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(crate) fn combine<S: Simd>(simd: S, panel: &mut [Lanes], mix: &[Lanes; LANES]) {
    for row in panel {
        *row = dots(simd, row, mix);
    }
}

/// `out = Σ factor · panel` over two panels and `out` itself, with each lane of the second scaled
/// as well. Returns each new lane's squared length.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(crate) fn blend<S: Simd>(
    _: S,
    (out, out_factor): (&mut [Lanes], f32),
    (first, first_factor): (&[Lanes], f32),
    (second, second_factor): (&[Lanes], f32),
    second_scales: &Lanes,
) -> Lanes {
    let mut squares = [0.0; LANES];
    for ((out, first), second) in out.iter_mut().zip(first).zip(second) {
        for lane in 0..LANES {
            let value = out[lane] * out_factor
                + first[lane] * first_factor
                + second[lane] * (second_factor * second_scales[lane]);
            out[lane] = value;
            squares[lane] += value * value;
        }
    }
    squares
}
