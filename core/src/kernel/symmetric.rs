//! Kernels on small symmetric matrices, stored as the 8 × 8 tiles on and below the diagonal in
//! row order, and on the vectors that go with them.

use fearless_simd::prelude::*;

use super::{LANES, Lanes, load};

/// Eight rows of eight columns.
pub(crate) type Tile = [Lanes; LANES];

/// Tiles in a matrix whose side is `width` lanes.
pub(crate) const fn tile_count(width: usize) -> usize {
    width.saturating_mul(width.saturating_add(1)) / 2
}

/// Runs `$body` on each tile, with the values that `$down` and `$across` have for its rows and
/// for its columns.
macro_rules! each_tile {
    ($tiles:expr, $down:ident in $downs:expr, $across:ident in $acrosses:expr, $tile:ident => $body:expr) => {{
        let mut rest = &mut *$tiles;
        for (position, $down) in $downs.iter().enumerate() {
            let row = rest.split_off_mut(..position + 1).unwrap_or_default();
            for ($tile, $across) in row.iter_mut().zip($acrosses.iter()) {
                $body
            }
        }
    }};
}

/// `sum += weight · vector`.
#[inline(always)]
pub(crate) fn add_scaled<S: Simd>(simd: S, sum: &mut [Lanes], vector: &[Lanes], weight: f32) {
    for (sum, lanes) in sum.iter_mut().zip(vector) {
        (load(simd, sum) + load(simd, lanes) * weight).store_array(sum);
    }
}

/// [`add_scaled`] for four vectors in one pass over `sum`.
#[inline(always)]
pub(crate) fn add_four<S: Simd>(simd: S, sum: &mut [Lanes], terms: [(&[Lanes], f32); 4]) {
    let [(a, wa), (b, wb), (c, wc), (d, wd)] = terms;
    for ((((sum, a), b), c), d) in sum.iter_mut().zip(a).zip(b).zip(c).zip(d) {
        let first = load(simd, a) * wa + load(simd, b) * wb;
        let second = load(simd, c) * wc + load(simd, d) * wd;
        (load(simd, sum) + (first + second)).store_array(sum);
    }
}

/// Visits the diagonal, from the top.
#[inline(always)]
pub(crate) fn each_on_diagonal(mut tiles: &mut [Tile], mut visit: impl FnMut(usize, &mut f32)) {
    let mut position = 0;
    while let Some([.., tile]) = tiles.split_off_mut(..position + 1) {
        for (lane, row) in tile.iter_mut().enumerate() {
            visit(position * LANES + lane, &mut row[lane % LANES]);
        }
        position += 1;
    }
}

/// Copies column `index` to `column`.
#[inline(always)]
pub(crate) fn read_column(tiles: &[Tile], index: usize, column: &mut [Lanes]) {
    let (own, lane) = (index / LANES, index % LANES);
    for (position, lanes) in column.iter_mut().enumerate() {
        let Some(tile) = tiles.get(tile_count(own.max(position)) + own.min(position)) else {
            return;
        };
        *lanes =
            if position <= own { tile[lane] } else { core::array::from_fn(|row| tile[row][lane]) };
    }
}

/// Replaces the first column, and so the first row.
#[inline(always)]
pub(crate) fn write_first_column(tiles: &mut [Tile], column: &[Lanes]) {
    for (position, lanes) in column.iter().enumerate() {
        let Some(tile) = tiles.get_mut(tile_count(position)) else { return };
        tile.iter_mut().zip(lanes).for_each(|(row, value)| row[0] = *value);
        if position == 0 {
            tile[0] = *lanes;
        }
    }
}

/// `matrix = keep · matrix + vector · vectorᵀ`.
#[inline(always)]
pub(crate) fn add_square<S: Simd>(simd: S, tiles: &mut [Tile], keep: f32, vector: &[Lanes]) {
    each_tile!(tiles, down in vector, across in vector, tile => for (row, &value) in tile.iter_mut().zip(down) {
        (load(simd, row) * keep + load(simd, across) * value).store_array(row);
    });
}

/// Multiplies each row and each column, and each value of `vector`, by its scale.
#[inline(always)]
fn rescale<S: Simd>(
    simd: S,
    tiles: &mut [Tile],
    vector: &mut [Lanes],
    scales: &[Lanes],
    sign: f32,
) {
    each_tile!(tiles, down in scales, across in scales, tile => for (row, &scale) in tile.iter_mut().zip(down) {
        (load(simd, row) * (load(simd, across) * (scale * sign))).store_array(row);
    });
    for (lanes, scales) in vector.iter_mut().zip(scales) {
        (load(simd, lanes) * load(simd, scales)).store_array(lanes);
    }
}

/// Replaces a positive definite matrix by its inverse, and `vector` by the inverse times it.
///
/// This is the sweep operator. With 1 taken from the pivot's own entry, one rank-one update makes a
/// whole step. That is accurate only for pivots up to 1, so the diagonal is scaled to 1 meanwhile.
#[inline(always)]
pub(crate) fn invert<S: Simd>(
    simd: S,
    tiles: &mut [Tile],
    vector: &mut [Lanes],
    [scales, column]: [&mut [Lanes]; 2],
) {
    const SMALLEST_PIVOT: f32 = 1e-6;
    each_on_diagonal(tiles, |index, value| {
        if let Some(scale) = scales.as_flattened_mut().get_mut(index) {
            *scale = *value;
        }
    });
    for lanes in &mut *scales {
        (load(simd, &[1.0; LANES]) / load(simd, lanes).sqrt()).store_array(lanes);
    }
    rescale(simd, tiles, vector, scales, 1.0);
    for index in 0..column.len() * LANES {
        read_column(tiles, index, column);
        let (Some(own), Some(&value)) =
            (column.get_mut(index / LANES), vector.as_flattened().get(index))
        else {
            return;
        };
        let pivot = own[index % LANES];
        let gain = -1.0 / if pivot > SMALLEST_PIVOT { pivot } else { SMALLEST_PIVOT };
        const UNITS: Tile = {
            let (mut units, mut lane) = ([[0.0; LANES]; LANES], 0);
            while lane < LANES {
                units[lane][lane] = 1.0;
                lane += 1;
            }
            units
        };
        (load(simd, own) - load(simd, &UNITS[index % LANES])).store_array(own);
        each_tile!(tiles, down in column, across in column, tile => {
            let across = load(simd, across) * gain;
            for (row, &value) in tile.iter_mut().zip(down) {
                (load(simd, row) + across * value).store_array(row);
            }
        });
        add_scaled(simd, vector, column, value * gain);
    }
    // Each step has left its own entry 2 too high, where no later step reads it.
    each_on_diagonal(tiles, |_, value| *value -= 2.0);
    rescale(simd, tiles, vector, scales, -1.0);
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::*;
    use crate::kernel::vectorized;

    #[test]
    fn the_inverse_is_that_of_an_f64_solver_whatever_the_units() {
        let rng = &mut crate::seeded(3);
        let unit = |row: usize| libm::pow(10.0, (row % 5) as f64 - 1.0);
        let roots = DMatrix::from_fn(24, 60, |row, _| {
            unit(row) * f64::from(crate::random::signed_unit(rng))
        });
        let matrix = &roots * roots.transpose();
        let places = [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2)];
        let mut tiles = places.map(|(down, across)| {
            core::array::from_fn(|row| {
                core::array::from_fn(|lane| matrix[(8 * down + row, 8 * across + lane)] as f32)
            })
        });
        let (mut vector, mut column) = ([[1.0; LANES]; 3], [[0.0; LANES]; 3]);
        vectorized!(simd => invert(simd, &mut tiles, &mut vector, [&mut [[0.0; LANES]; 3], &mut column]));

        let inverse = matrix.try_inverse().unwrap();
        let solution = &inverse * DVector::repeat(24, 1.0);
        for index in 0..24 {
            read_column(&tiles, index, &mut column);
            for (row, &value) in column.as_flattened().iter().enumerate() {
                assert!(
                    (f64::from(value) - inverse[(row, index)]).abs() * unit(row) * unit(index)
                        < 1e-5
                );
            }
            assert!(
                (f64::from(vector.as_flattened()[index]) - solution[index]).abs() * unit(index)
                    < 1e-4
            );
        }
    }
}
