use super::Rating;
use crate::kernel::sqrt;

/// Where a set of ratings lies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Scale {
    /// The lowest rating.
    pub min: f32,
    /// The highest rating.
    pub max: f32,
    /// The mean rating.
    pub mean: f32,
    /// The standard deviation, over n.
    pub deviation: f32,
}

impl Scale {
    pub(crate) const ZERO: Self = Self { min: 0.0, max: 0.0, mean: 0.0, deviation: 0.0 };

    /// That of a model of events: 0 for what a person passes over, and 1 for what they choose.
    pub const EVENTS: Self = Self { max: 1.0, ..Self::ZERO };

    /// Measures ratings. All zero when there are none.
    pub fn of(ratings: &[Rating]) -> Self {
        Self::of_values(ratings.iter().map(|rating| rating.value))
    }

    pub(crate) fn of_values(values: impl ExactSizeIterator<Item = f32> + Clone) -> Self {
        let Some(first) = values.clone().next() else { return Self::ZERO };

        let (count, mut min, mut max) = (values.len() as f64, first, first);
        let (mut sum, mut squares) = (0.0, 0.0);
        for value in values {
            min = if value < min { value } else { min };
            max = if value > max { value } else { max };
            let offset = f64::from(value) - f64::from(first);
            sum += offset;
            squares += offset * offset;
        }
        let mean_offset = sum / count;
        let variance = (squares / count - mean_offset * mean_offset).abs();
        Self {
            min,
            max,
            mean: (f64::from(first) + mean_offset) as f32,
            deviation: sqrt(variance as f32),
        }
    }

    /// The nearest value on the scale.
    #[inline]
    pub fn clamp(&self, score: f32) -> f32 {
        clamp(score, self.min, self.max)
    }
}

/// Unlike `f32::clamp` this cannot panic, and unlike `f32::max` it treats -0 alike on every target.
#[inline(always)]
pub(crate) fn clamp(value: f32, min: f32, max: f32) -> f32 {
    let value = if value < min { min } else { value };
    if value > max { max } else { value }
}
