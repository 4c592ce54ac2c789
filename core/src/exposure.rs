//! Weights that undo exposure bias: what was seldom shown stands in for what never was.
//!
//! Each function takes inverse propensities, `1 / P(shown)`, and leaves weights with a mean of 1.
//! Only their ratios matter.
//!
//! ```
//! let mut weights = [1.0 / 0.5, 1.0 / 0.5, 1.0 / 0.5, 1.0 / 0.25];
//! picorec::exposure::for_training(&mut weights);
//! assert_eq!(weights, [0.8, 0.8, 0.8, 1.6]);
//! ```

use crate::kernel::sqrt;

/// Tempering stops when the weights are worth this share of as many equal ones.
const LEAST_EFFECTIVE_SHARE: f64 = 0.5;
/// The power is chosen on at most this many weights, evenly spread.
const SAMPLE: usize = 50_000;

/// Stands in for an inverse propensity where none was logged, from an item's number of ratings.
/// The root is there because an item's count comes from being liked as well as from being shown.
pub fn from_popularity(count: u32) -> f32 {
    1.0 / sqrt(count.max(1) as f32)
}

/// Raises the weights to the highest power, up to 1, that keeps half of the effective sample size.
/// Returns that power.
pub fn for_training(weights: &mut [f32]) -> f32 {
    let is_steady = |power: f32| {
        let sample = weights.iter().step_by(weights.len() / SAMPLE + 1);
        let tempered = sample.map(|&weight| f64::from(libm::powf(weight, power)));
        let [count, sum, squares] = tempered.fold([0.0; 3], |[count, sum, squares], weight| {
            [count + 1.0, sum + weight, squares + weight * weight]
        });
        sum * sum >= LEAST_EFFECTIVE_SHARE * count * squares
    };
    let mut power = 1.0;
    if !is_steady(power) {
        power = 0.0;
        for step in (1..=8).map(|halvings| libm::scalbnf(1.0, -halvings)) {
            power += if is_steady(power + step) { step } else { 0.0 };
        }
        weights.iter_mut().for_each(|weight| *weight = libm::powf(*weight, power));
    }
    for_testing(weights);
    power
}

/// Cuts the weights off at `√n` times their mean, which adds no bias as `n` grows (Ionides, 2008).
pub fn for_testing(weights: &mut [f32]) {
    let count = weights.len() as f64;
    let mean =
        |weights: &[f32]| (weights.iter().copied().map(f64::from).sum::<f64>() / count) as f32;
    let most = mean(weights) * sqrt(count as f32);
    weights.iter_mut().filter(|weight| **weight > most).for_each(|weight| *weight = most);
    let usual = mean(weights);
    weights.iter_mut().for_each(|weight| *weight /= usual);
}
