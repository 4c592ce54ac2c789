//! The only code that knows about SIMD.
//!
//! Every kernel works on eight lanes whatever the CPU has, adds in a fixed order and never fuses a
//! multiply with an add. That is what keeps the bits equal across targets.

#[cfg(arm_fpu)]
mod arm_fpu;
pub(crate) mod bytes;
pub(crate) mod gram;
pub(crate) mod int8;
pub(crate) mod panel;
pub(crate) mod rows;
pub(crate) mod symmetric;

#[cfg(arm_fpu)]
pub(crate) use arm_fpu::sqrt;
pub(crate) use fearless_simd::Simd;
use fearless_simd::{Level, f32x8, prelude::*};
#[cfg(not(arm_fpu))]
pub(crate) use libm::sqrtf as sqrt;

pub(crate) const LANES: usize = 8;
/// Values in a cache line.
pub(crate) const LINE: usize = 16;
pub(crate) type Lanes = [f32; LANES];

/// Runs an expression with the best instructions available. Call it once per epoch or query.
macro_rules! vectorized {
    ($simd:ident => $body:expr) => {
        fearless_simd::dispatch!($crate::kernel::level(), $simd => $body)
    };
}
pub(crate) use vectorized;

#[cfg(feature = "runtime-simd")]
static SCALAR: core::sync::atomic::AtomicBool = core::sync::atomic::AtomicBool::new(false);

/// Makes the whole process use the scalar code that a microcontroller runs. No result changes.
#[cfg(feature = "runtime-simd")]
pub fn use_scalar_code(scalar: bool) {
    SCALAR.store(scalar, core::sync::atomic::Ordering::Relaxed);
}

#[inline]
pub(crate) fn level() -> Level {
    #[cfg(feature = "runtime-simd")]
    if SCALAR.load(core::sync::atomic::Ordering::Relaxed) {
        return Level::fallback();
    }
    Level::try_detect().unwrap_or(Level::baseline())
}

/// Whether one instruction takes two runs of eight lanes. Each lane's arithmetic stays the same.
#[inline(always)]
fn is_double_width<S: Simd>() -> bool {
    S::f32s::LEN >= 2 * LANES
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes) -> f32x8<S> {
    f32x8::load_array_ref(simd, lanes)
}

#[inline(always)]
fn zeros<S: Simd>(simd: S) -> f32x8<S> {
    f32x8::splat(simd, 0.0)
}

/// Fewer than eight values, padded with zeros.
#[inline(always)]
fn load_tail<S: Simd>(simd: S, values: &[f32]) -> f32x8<S> {
    load(simd, &core::array::from_fn(|lane| values.get(lane).copied().unwrap_or(0.0)))
}

/// Hints that values will be read soon.
#[inline(always)]
pub(crate) fn prefetch<S: Simd, T>(simd: S, values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(_sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        if let Some(sse2) = simd.level().as_sse2() {
            let (start, len) = (values.as_ptr().cast::<i8>(), size_of_val(values));
            (0..len).step_by(4 * LINE).for_each(|offset| fetch(sse2, start.wrapping_add(offset)));
            if size_of::<T>() > size_of::<f32>() {
                // A short row that is not aligned can end in the next line.
                fetch(sse2, start.wrapping_add(len).wrapping_sub(1));
            }
        }
    }
    let _ = (simd, values);
}
