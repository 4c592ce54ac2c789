//! The dot product of int8 factors with integer weights. It is exact, so every form agrees.

/// Four int8 factors, the first in the lowest byte.
pub(crate) type Quad = u32;

pub(crate) use chosen::Weights;

/// Adds the products of a run of quads to `sum`.
#[inline(always)]
pub(crate) fn dot(weights: &[Weights], quads: &[Quad], sum: i32) -> i32 {
    weights.iter().zip(quads).fold(sum, |sum, (weights, &quad)| weights.add_products(quad, sum))
}

#[cfg(not(arm_dsp))]
mod chosen {
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Weights([i32; 4]);

    impl Weights {
        #[inline(always)]
        pub(crate) fn new(weights: [i16; 4]) -> Self {
            Self(weights.map(i32::from))
        }

        #[inline(always)]
        pub(crate) fn add_products(&self, quad: super::Quad, sum: i32) -> i32 {
            let product =
                |lane: usize| self.0[lane].wrapping_mul(((quad >> (8 * lane)) as i8).into());
            sum.wrapping_add(product(0))
                .wrapping_add(product(1))
                .wrapping_add(product(2))
                .wrapping_add(product(3))
        }
    }
}

#[cfg(arm_dsp)]
mod chosen {
    /// The even and the odd lanes as pairs of halves, which is how `SXTB16` unpacks a quad.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Weights([u32; 2]);

    impl Weights {
        #[inline(always)]
        pub(crate) fn new(weights: [i16; 4]) -> Self {
            let pair = |low: i16, high: i16| u32::from(low as u16) | u32::from(high as u16) << 16;
            Self([pair(weights[0], weights[2]), pair(weights[1], weights[3])])
        }

        #[inline(always)]
        #[expect(unsafe_code, reason = "the DSP intrinsics are not stable")]
        pub(crate) fn add_products(&self, quad: super::Quad, mut sum: i32) -> i32 {
            // SAFETY: these touch only the registers named and the flags, and the build script
            // selects them only for cores that have them.
            unsafe {
                core::arch::asm!(
                    "sxtb16 {halves}, {quad}",
                    "smlad {sum}, {halves}, {even}, {sum}",
                    "sxtb16 {halves}, {quad}, ror #8",
                    "smlad {sum}, {halves}, {odd}, {sum}",
                    quad = in(reg) quad,
                    even = in(reg) self.0[0],
                    odd = in(reg) self.0[1],
                    halves = out(reg) _,
                    sum = inout(reg) sum,
                    options(pure, nomem, nostack),
                );
            }
            sum
        }
    }
}
