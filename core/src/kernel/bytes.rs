//! The dot product of a row of bytes. Its arithmetic is exact, so all of its forms agree.

use super::Simd;

pub(crate) const CHUNK: usize = 16;
pub(crate) type Chunk = [i8; CHUNK];

#[inline(always)]
pub(crate) fn dot<S: Simd>(_: S, weights: &[[i16; CHUNK]], row: &[Chunk]) -> i32 {
    // In pairs, which is the form that x86 has one instruction for.
    let mut sums = [0i32; CHUNK / 2];
    for (weights, bytes) in weights.iter().zip(row) {
        let products: [i32; CHUNK] =
            core::array::from_fn(|lane| i32::from(weights[lane]) * i32::from(bytes[lane]));
        sums = core::array::from_fn(|pair| {
            sums[pair].wrapping_add(products[2 * pair].wrapping_add(products[2 * pair + 1]))
        });
    }
    sums.into_iter().fold(0, i32::wrapping_add)
}
