//! Kernels that sum the products of a table's columns, a batch of rows at a time.
//!
//! Eight columns meet eight others by multiplying them lane by lane under each of eight rotations.
//! A rotation is a plain load from a row stored twice over, where a broadcast would take up an
//! arithmetic unit.

use fearless_simd::{f32x8, prelude::*};

use super::{LANES, LINE, Lanes, is_double_width, load, load_tail, prefetch, zeros};
use crate::slices;

/// Rows in a batch. With 64 columns, it and the sums fit a 32 KiB cache.
pub(crate) const BATCH: usize = 32;

/// Eight columns of a batch, each row twice over.
pub(crate) type Strip = [[Lanes; 2]; BATCH];

/// The products of eight columns with eight others, by rotation and lane.
pub(crate) type Tile = [Lanes; LANES];

/// Copies up to [`BATCH`] rows into `strips`, less `origin`, and adds them to `sums`.
#[inline(always)]
pub(crate) fn centre<S: Simd>(
    simd: S,
    rows: &[f32],
    origin: &[f32],
    strips: &mut [Strip],
    sums: &mut [Lanes],
) {
    let columns = origin.len();
    if rows.len() < columns.saturating_mul(BATCH) {
        strips.as_flattened_mut().fill([[0.0; LANES]; 2]);
    }
    for (position, (strip, sum)) in strips.iter_mut().zip(sums).enumerate() {
        let origin = columns_of(simd, origin, position);
        let mut batch_sum = zeros(simd);
        for (twice, row) in strip.iter_mut().zip(slices::rows(rows, columns)) {
            let values = columns_of(simd, row, position) - origin;
            *twice = [values.to_array(); 2];
            batch_sum += values;
        }
        (load(simd, sum) + batch_sum).store_array(sum);
    }
}

#[inline(always)]
fn columns_of<S: Simd>(simd: S, row: &[f32], strip: usize) -> f32x8<S> {
    let (whole, tail) = row.as_chunks::<LANES>();
    match whole.get(strip) {
        Some(values) => load(simd, values),
        None => load_tail(simd, tail),
    }
}

/// Adds the batch's products to `tiles`, the lower triangle in row order. Meanwhile it fetches the
/// `next` batch into cache.
#[inline(always)]
pub(crate) fn accumulate<S: Simd>(simd: S, strips: &[Strip], mut tiles: &mut [Tile], next: &[f32]) {
    let mut lines = next.as_chunks::<LINE>().0.iter();
    let mut fetch = || lines.by_ref().take(6).for_each(|line| prefetch(simd, line));
    for (position, strip) in strips.iter().enumerate() {
        let row = tiles.split_off_mut(..position + 1).and_then(<[Tile]>::split_last_mut);
        let (Some((own_tile, row)), Some(others)) = (row, strips.get(..position)) else { return };
        let (tile_pairs, last_tile) = row.as_chunks_mut::<2>();
        let (strip_pairs, last_strip) = others.as_chunks::<2>();
        for (tiles, others) in tile_pairs.iter_mut().zip(strip_pairs) {
            fetch();
            if is_double_width::<S>() {
                fetch();
                multiply_pair(simd, strip, others, tiles);
                continue;
            }
            multiply::<S, 4, 2>(simd, strip, 0, others, tiles);
            fetch();
            multiply::<S, 4, 2>(simd, strip, 4, others, tiles);
        }
        if let (Some(tile), Some(other)) = (last_tile.first_chunk_mut(), last_strip.first_chunk()) {
            multiply::<S, 8, 1>(simd, strip, 0, other, tile);
        }
        // Within one strip, the other rotations repeat these pairs.
        let (itself, own_tile) = (core::array::from_ref(strip), core::array::from_mut(own_tile));
        multiply::<S, 5, 1>(simd, strip, 0, itself, own_tile);
    }
}

/// `TURNS` rotations of `strip` from `first`, times `WIDTH` other strips, summed in registers.
#[inline(always)]
fn multiply<S: Simd, const TURNS: usize, const WIDTH: usize>(
    simd: S,
    strip: &Strip,
    first: usize,
    others: &[Strip; WIDTH],
    tiles: &mut [Tile; WIDTH],
) {
    let mut sums = [[zeros(simd); TURNS]; WIDTH];
    // Four rows to a turn of the loop, or its own instructions would crowd out the arithmetic.
    for four in 0..BATCH / 4 {
        for position in [0, 1, 2, 3].map(|row| 4 * four + row) {
            let twice = strip[position % BATCH].as_flattened();
            for (sums, other) in sums.iter_mut().zip(others) {
                let values = load(simd, &other[position % BATCH][0]);
                for (turn, sum) in sums.iter_mut().enumerate() {
                    *sum +=
                        values * f32x8::from_slice(simd, &twice[(first + turn) % LANES..][..LANES]);
                }
            }
        }
    }
    for (tile, sums) in tiles.iter_mut().zip(sums) {
        for (turn, sum) in sums.into_iter().enumerate() {
            let total = &mut tile[(first + turn) % LANES];
            (load(simd, total) + sum).store_array(total);
        }
    }
}

/// [`multiply`] for every rotation, with two other strips side by side in one vector.
#[inline(always)]
fn multiply_pair<S: Simd>(
    simd: S,
    strip: &Strip,
    [left, right]: &[Strip; 2],
    tiles: &mut [Tile; 2],
) {
    let mut sums = [zeros(simd).combine(zeros(simd)); LANES];
    for ((twice, left), right) in strip.iter().zip(left).zip(right) {
        let values = load(simd, &left[0]).combine(load(simd, &right[0]));
        for (turn, sum) in sums.iter_mut().enumerate() {
            let turned = f32x8::from_slice(simd, &twice.as_flattened()[turn % LANES..][..LANES]);
            *sum += values * turned.combine(turned);
        }
    }
    let [left, right] = tiles;
    for ((sum, left), right) in sums.into_iter().zip(left).zip(right) {
        let (left_sum, right_sum) = sum.split();
        (load(simd, left) + left_sum).store_array(left);
        (load(simd, right) + right_sum).store_array(right);
    }
}

/// Adds `tiles` to the lower triangle of a square matrix, and zeroes them.
pub(crate) fn empty_tiles(tiles: &mut [Tile], matrix: &mut [f32], columns: usize) {
    let strips = columns.div_ceil(LANES);
    let places = (0..strips).flat_map(|down| (0..=down).map(move |across| (down, across)));
    for ((down, across), tile) in places.zip(tiles) {
        for (turn, sums) in core::mem::take(tile).into_iter().enumerate() {
            // Half a turn of a strip against itself meets each pair twice.
            let lanes = if down == across && turn == LANES / 2 { LANES / 2 } else { LANES };
            for (lane, sum) in sums.into_iter().enumerate().take(lanes) {
                let (first, second) = (down * LANES + (lane + turn) % LANES, across * LANES + lane);
                if let Some(total) = matrix.get_mut(first.max(second) * columns + first.min(second))
                {
                    *total += sum;
                }
            }
        }
    }
}
