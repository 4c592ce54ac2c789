//! Dot products with rows of bytes. The arithmetic is exact, so all of its forms agree.

use super::Simd;

pub(crate) const CHUNK: usize = 16;
pub(crate) type Chunk = [i8; CHUNK];

/// The dot product of `weights` with each of four rows.
#[inline(always)]
pub(crate) fn four_dots<S: Simd>(
    simd: S,
    weights: &[[i16; CHUNK]],
    rows: [&[Chunk]; 4],
) -> [i32; 4] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return x86::four_dots(avx2, weights, rows);
    }
    let _ = simd;
    rows.map(|row| {
        let terms = weights.as_flattened().iter().zip(row.as_flattened());
        terms.fold(0, |sum: i32, (&weight, &byte)| {
            sum.wrapping_add(i32::from(weight) * i32::from(byte))
        })
    })
}

/// The compiler does not find the instruction that multiplies and adds in pairs.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use core::arch::x86_64::*;

    use zerocopy::transmute;

    use super::{CHUNK, Chunk};

    fearless_simd::kernel!(
        #[inline(always)]
        pub(super) fn four_dots(
            _avx2: Avx2,
            weights: &[[i16; CHUNK]],
            rows: [&[Chunk]; 4],
        ) -> [i32; 4] {
            let mut sums = [_mm256_setzero_si256(); 4];
            for (at, weights) in weights.iter().enumerate() {
                let (Some(a), Some(b), Some(c), Some(d)) =
                    (rows[0].get(at), rows[1].get(at), rows[2].get(at), rows[3].get(at))
                else {
                    break;
                };
                let add = |sum, bytes: &Chunk| {
                    _mm256_add_epi32(
                        sum,
                        _mm256_madd_epi16(
                            transmute!(*weights),
                            _mm256_cvtepi8_epi16(transmute!(*bytes)),
                        ),
                    )
                };
                sums = [add(sums[0], a), add(sums[1], b), add(sums[2], c), add(sums[3], d)];
            }
            let halves = _mm256_hadd_epi32(
                _mm256_hadd_epi32(sums[0], sums[1]),
                _mm256_hadd_epi32(sums[2], sums[3]),
            );
            transmute!(_mm_add_epi32(
                _mm256_castsi256_si128(halves),
                _mm256_extracti128_si256::<1>(halves)
            ))
        }
    );
}
