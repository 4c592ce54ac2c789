//! The few distributions that training needs. `rand_distr` would cost 10 KB of flash.

use crate::kernel::sqrt;
use rand_core::{Rng, SeedableRng};
use rand_xorshift::XorShiftRng;

/// The default generator. Any [`rand_core::Rng`] serves in its place.
pub fn seeded(seed: u64) -> XorShiftRng {
    XorShiftRng::seed_from_u64(seed)
}

/// Uniform in `[-1, 1)`.
pub(crate) fn signed_unit(rng: &mut impl Rng) -> f32 {
    (rng.next_u32() as i32 >> 8) as f32 / (1 << 23) as f32
}

/// Uniform from 0 to below `count`.
pub(crate) fn below(count: u32, rng: &mut (impl Rng + ?Sized)) -> u32 {
    ((u64::from(rng.next_u32()) * u64::from(count)) >> 32) as u32
}

/// Scrambles a number, as the last step of SplitMix64 does.
pub(crate) fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let value = (value ^ value >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ value >> 31
}

/// Fills `values` from a Gaussian by the polar method, which needs no cosine.
pub(crate) fn fill_gaussian(values: &mut [f32], deviation: f32, rng: &mut impl Rng) {
    for pair in values.chunks_mut(2) {
        // Bounded, so that a stuck generator cannot hang a device.
        let inside_circle = (0..64).find_map(|_| {
            let point = [signed_unit(rng), signed_unit(rng)];
            let square = point[0] * point[0] + point[1] * point[1];
            (square > 0.0 && square < 1.0).then_some((point, square))
        });
        let (point, square) = inside_circle.unwrap_or(([0.5; 2], 0.5));
        let factor = deviation * sqrt(-2.0 * libm::logf(square) / square);
        for (value, coordinate) in pair.iter_mut().zip(point) {
            *value = coordinate * factor;
        }
    }
}

/// Moves a random `count` of the values to the end, in random order. Returns the rest, then those.
///
/// ```
/// let mut values = [1, 2, 3, 4, 5];
/// let (kept, drawn) = picorec::draw(&mut values, 2, &mut picorec::seeded(7));
/// assert_eq!((kept.len(), drawn.len()), (3, 2));
/// ```
pub fn draw<'a, T>(
    values: &'a mut [T],
    count: usize,
    rng: &mut impl Rng,
) -> (&'a mut [T], &'a mut [T]) {
    let mut rest = &mut *values;
    for _ in 0..count {
        let choices = rest.len() as u32;
        let Some((last, others)) = rest.split_last_mut() else { break };
        let choice = below(choices, rng);
        if let Some(chosen) = others.get_mut(choice as usize) {
            core::mem::swap(chosen, last);
        }
        rest = others;
    }
    let kept = values.len().saturating_sub(count);
    values.split_at_mut_checked(kept).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaussian_has_the_right_moments() {
        let mut values = [0.0; 40_001];
        fill_gaussian(&mut values, 0.1, &mut seeded(1));
        let moment = |power| {
            values.iter().map(|&value| libm::powf(value / 0.1, power)).sum::<f32>() / 40_001.0
        };
        assert!(moment(1.0).abs() < 0.02);
        assert!((moment(2.0) - 1.0).abs() < 0.03);
        assert!((moment(4.0) - 3.0).abs() < 0.15);
    }

    #[test]
    fn every_value_is_drawn_equally_often() {
        let mut rng = seeded(2);
        let mut times_drawn = [0; 5];
        for _ in 0..10_000 {
            for value in draw(&mut [0, 1, 2, 3, 4], 2, &mut rng).1 {
                times_drawn[*value] += 1;
            }
        }
        assert!(times_drawn.iter().all(|times| (3_800..4_200).contains(times)));
    }
}
