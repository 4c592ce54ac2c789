//! The dot product of int8 factors with integer weights. It is exact, so every form agrees.

/// Four int8 factors, the first in the lowest byte.
pub(crate) type Quad = u32;

pub(crate) use chosen::Weights;

/// Adds the products of a run of quads to `sum`.
#[cfg(not(arm_m0))]
#[inline(always)]
pub(crate) fn dot(weights: &[Weights], quads: &[Quad], sum: i32) -> i32 {
    weights.iter().zip(quads).fold(sum, |sum, (weights, &quad)| weights.add_products(quad, sum))
}

/// The compiler's own loop runs out of registers on this core, and takes a third longer.
#[cfg(arm_m0)]
#[inline(always)]
#[expect(unsafe_code)]
pub(crate) fn dot(weights: &[Weights], quads: &[Quad], mut sum: i32) -> i32 {
    let Some(quads @ [_, ..]) = quads.get(..weights.len()) else { return sum };
    // SAFETY: it reads as many quads as there are weights, and `Weights` is four `i32`s.
    unsafe {
        core::arch::asm!(
            "lsls r3, r3, #2", "adds r3, r1", "mov r12, r3",
            "2:", "ldmia r1!, {{r3}}",
            "sxtb r4, r3",                          "ldmia r0!, {{r5}}", "muls r4, r5, r4", "adds r2, r4",
            "lsls r4, r3, #16", "asrs r4, r4, #24", "ldmia r0!, {{r5}}", "muls r4, r5, r4", "adds r2, r4",
            "lsls r4, r3, #8", "asrs r4, r4, #24",  "ldmia r0!, {{r5}}", "muls r4, r5, r4", "adds r2, r4",
            "asrs r4, r3, #24",                     "ldmia r0!, {{r5}}", "muls r4, r5, r4", "adds r2, r4",
            "cmp r1, r12", "bne 2b",
            inout("r0") weights.as_ptr() => _,
            inout("r1") quads.as_ptr() => _,
            inout("r2") sum,
            inout("r3") quads.len() => _,
            out("r4") _, out("r5") _, out("r12") _,
            options(pure, readonly, nostack),
        );
    }
    sum
}

/// [`dot`] of all but the first of up to eight quads, with no loop even when built for size.
#[inline(always)]
pub(crate) fn dot_after_first<const N: usize>(
    weights: &[Weights; N],
    quads: &[Quad; N],
    mut sum: i32,
) -> i32 {
    const { assert!(N <= 8) };
    macro_rules! add {
        ($($at:literal)*) => {$(
            if let (Some(weights), Some(&quad)) = (weights.get($at), quads.get($at)) {
                sum = weights.add_products(quad, sum);
            }
        )*};
    }
    add!(1 2 3 4 5 6 7);
    sum
}

#[cfg(not(arm_dsp))]
mod chosen {
    #[derive(Clone, Copy, Default)]
    #[repr(transparent)]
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
