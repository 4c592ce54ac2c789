//! Kernels that sum the products of a table's columns, a batch of rows at a time.

use fearless_simd::prelude::*;

use super::{LANES, Lanes, load, load_tail, zeros};

/// Rows in a batch: 64 columns of them fill half of a 32 KiB cache.
pub(crate) const BATCH: usize = 64;

/// Eight columns of a batch.
pub(crate) type Strip = [Lanes; BATCH];

/// The products of eight columns with eight others.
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
    let columns = origin.len().max(1);
    if rows.len() < columns.saturating_mul(BATCH) {
        strips.as_flattened_mut().fill([0.0; LANES]);
    }
    let (origin, origin_tail) = origin.as_chunks::<LANES>();
    for (position, row) in (0..BATCH).zip(rows.chunks_exact(columns)) {
        let (row, row_tail) = row.as_chunks::<LANES>();
        for ((strip, values), origin) in strips.iter_mut().zip(row).zip(origin) {
            (load(simd, values) - load(simd, origin)).store_array(&mut strip[position]);
        }
        if let Some(strip) = strips.get_mut(origin.len()) {
            let values = load_tail(simd, row_tail) - load_tail(simd, origin_tail);
            values.store_array(&mut strip[position]);
        }
    }
    for (sum, strip) in sums.iter_mut().zip(&*strips) {
        let batch_sum = super::panel::dots(simd, &[1.0; BATCH], strip);
        (load(simd, sum) + load(simd, &batch_sum)).store_array(sum);
    }
}

/// Adds the batch's products to `tiles`, the lower triangle in row order.
#[inline(always)]
pub(crate) fn accumulate<S: Simd>(simd: S, strips: &[Strip], mut tiles: &mut [Tile]) {
    for (position, strip) in strips.iter().enumerate() {
        let (Some((row, rest)), Some(others)) =
            (tiles.split_at_mut_checked(position + 1), strips.get(..=position))
        else {
            return;
        };
        tiles = rest;
        let (tile_pairs, last_tile) = row.as_chunks_mut::<2>();
        let (strip_pairs, last_strip) = others.as_chunks::<2>();
        for (tiles, others) in tile_pairs.iter_mut().zip(strip_pairs) {
            multiply::<S, 4, 2>(simd, strip, 0, others, tiles);
            multiply::<S, 4, 2>(simd, strip, 4, others, tiles);
        }
        if let (Some(tile), Some(other)) = (last_tile.first_chunk_mut(), last_strip.first_chunk()) {
            multiply::<S, 8, 1>(simd, strip, 0, other, tile);
        }
    }
}

/// `HEIGHT` columns of `strip` from `first`, times `WIDTH` whole strips: eight sums in registers.
#[inline(always)]
fn multiply<S: Simd, const HEIGHT: usize, const WIDTH: usize>(
    simd: S,
    strip: &Strip,
    first: usize,
    others: &[Strip; WIDTH],
    tiles: &mut [Tile; WIDTH],
) {
    let mut sums = [[zeros(simd); HEIGHT]; WIDTH];
    for (position, row) in strip.iter().enumerate() {
        for (sums, other) in sums.iter_mut().zip(others) {
            let values = load(simd, &other[position]);
            for (offset, sum) in sums.iter_mut().enumerate() {
                *sum += values * row[first + offset];
            }
        }
    }
    for (tile, sums) in tiles.iter_mut().zip(sums) {
        for (offset, sum) in sums.into_iter().enumerate() {
            let total = &mut tile[first + offset];
            (load(simd, total) + sum).store_array(total);
        }
    }
}
