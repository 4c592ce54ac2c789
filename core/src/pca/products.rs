//! Sums of the products of a table's columns.

use crate::arena::{Arena, words_for};
use crate::kernel::gram::{self, BATCH, Strip, Tile};
use crate::kernel::symmetric::tile_count;
use crate::kernel::{LANES, Lanes, vectorized};
use crate::ratings::CapacityError;

/// Batches summed before they join the total, so that no f32 sum has many terms.
const BATCHES_IN_A_RUN: usize = 64;

pub(crate) struct Products<'a> {
    strips: &'a mut [Strip],
    sums: &'a mut [Lanes],
    tiles: &'a mut [Tile],
}

impl<'a> Products<'a> {
    pub(crate) const fn memory(columns: usize) -> usize {
        let strips = columns.div_ceil(LANES);
        let padded = strips.saturating_mul(LANES);
        words_for(&[
            padded.saturating_mul(BATCH * 2),
            padded,
            tile_count(strips).saturating_mul(LANES * LANES),
        ])
    }

    pub(crate) fn new(columns: usize, arena: &mut Arena<'a>) -> Result<Self, CapacityError> {
        let strips = columns.div_ceil(LANES);
        Ok(Self {
            strips: arena.take(strips)?,
            sums: arena.take(strips)?,
            tiles: arena.take(tile_count(strips))?,
        })
    }

    /// Fills the lower triangle of `matrix` with sums of products about `origin`. Returns each
    /// column's sum about it.
    pub(crate) fn sum(&mut self, values: &[f32], origin: &[f32], matrix: &mut [f32]) -> &[f32] {
        matrix.fill(0.0);
        self.sums.fill([0.0; LANES]);
        let columns = origin.len().max(1);
        let (mut rest, batch_len) = (values, columns.saturating_mul(BATCH));
        while !rest.is_empty() {
            vectorized!(simd => for _ in 0..BATCHES_IN_A_RUN {
                let batch = rest.split_off(..batch_len.min(rest.len()));
                let Some(batch @ [_, ..]) = batch else { break };
                gram::centre(simd, batch, origin, self.strips, self.sums);
                gram::accumulate(simd, self.strips, self.tiles, rest.get(..batch_len).unwrap_or_default());
            });
            gram::empty_tiles(self.tiles, matrix, columns);
        }
        self.sums.as_flattened()
    }
}
