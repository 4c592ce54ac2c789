//! Principal component analysis by accelerated block power iteration.
//!
//! There are three ways in: a dense table ([`of_table`]), samples one at a time ([`Stream`]) and
//! sparse ratings ([`of_ratings`]). Each works in one buffer from the caller, and the result
//! borrows from it. Covariances are over n − 1.
//!
//! ```
//! use picorec::pca::{self, Request};
//!
//! let table = [[1.0, 2.0], [2.0, 4.0], [3.0, 6.0]];
//! let mut memory = [0.0; pca::table_memory(3, 2, 1)];
//! let pca = pca::of_table(table.as_flattened(), 2, &Request::top(1), &mut memory)?;
//! assert!((pca.eigenvalues()[0] - 5.0).abs() < 1e-5);
//!
//! let (mut scores, mut rebuilt) = ([0.0; 1], [0.0; 2]);
//! pca.project(&[4.0, 8.0], &mut scores);
//! pca.reconstruct(&scores, &mut rebuilt);
//! assert!((rebuilt[1] - 8.0).abs() < 1e-5);
//! # Ok::<(), pca::PcaError>(())
//! ```

mod analysis;
mod found;
mod jacobi;
mod products;
mod rows;
mod solver;
mod sparse;
mod stream;
mod table;

pub(crate) use products::Products;
pub(crate) use sparse::{is_wide, of_mapped, of_unit_rows, unit_rows_memory};
pub use sparse::{of_ratings, ratings_memory};
pub use stream::{Stream, StreamIn, stream_memory};
pub(crate) use table::{about_origin, origin_memory};
pub use table::{of_table, table_memory};

use crate::kernel::sqrt;
use crate::ratings::{CapacityError, Entry};
use crate::slices;

/// What to compute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// How many leading components. No more come back than there are columns.
    pub components: usize,
    /// Divide each column by its standard deviation first. A constant column stays as it is.
    pub standardize: bool,
    /// The most products with the covariance to spend on one component.
    pub max_iterations: u32,
}

impl Request {
    /// The leading components of the columns as they are.
    pub const fn top(components: usize) -> Self {
        Self { components, standardize: false, max_iterations: 1000 }
    }
}

/// Why there is no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum PcaError {
    /// Variance needs two samples.
    #[error("PCA needs at least two samples")]
    TooFewSamples,
    /// There are no columns, or the values do not fit them.
    #[error("the values do not fit the number of columns")]
    Shape,
    /// A value is NaN or infinite, or so large that its square is.
    #[error("a value is not a number, or is too large")]
    NotFinite,
    /// The memory is shorter than the matching `…_memory` function says.
    #[error("the memory for PCA is too short")]
    Memory,
}

impl From<CapacityError> for PcaError {
    fn from(_: CapacityError) -> Self {
        Self::Memory
    }
}

/// Principal components, largest first.
///
/// Methods that take samples or scores use as many values as both sides have. So shorter `scores`
/// project onto fewer components.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pca<'a> {
    mean: &'a [f32],
    /// What each centred column is multiplied by.
    weights: &'a [f32],
    eigenvalues: &'a [f32],
    axes: &'a [f32],
    /// The scores of an all-zero sample, from which a sparse one is a few steps away.
    zero_scores: &'a [f32],
    samples: usize,
    total_variance: f32,
    converged: bool,
}

impl<'a> Pca<'a> {
    /// Each column's mean.
    pub fn mean(&self) -> &'a [f32] {
        self.mean
    }

    /// What each centred column was divided by: its standard deviation if standardised, else 1.
    pub fn scales(&self) -> impl Iterator<Item = f32> + use<'a> {
        self.weights.iter().map(|weight| 1.0 / weight)
    }

    /// The variance along each axis, in falling order.
    pub fn eigenvalues(&self) -> &'a [f32] {
        self.eigenvalues
    }

    /// Each eigenvalue as a share of the variance in all directions.
    pub fn explained(&self) -> impl Iterator<Item = f32> + use<'a> {
        let total = self.total_variance;
        self.eigenvalues.iter().map(move |value| if total > 0.0 { value / total } else { 0.0 })
    }

    /// The unit axes. In each, the first of its largest entries is positive.
    pub fn axes(&self) -> impl Iterator<Item = &'a [f32]> + Clone + use<'a> {
        slices::rows(self.axes, self.mean.len())
    }

    /// The root mean square of what the components miss, for one value of the data that they came
    /// from. It is in standard deviations if standardised.
    pub fn reconstruction_rmse(&self) -> f32 {
        let missed = self.total_variance - self.eigenvalues.iter().sum::<f32>();
        if self.eigenvalues.len() == self.mean.len() || missed <= 0.0 {
            return 0.0;
        }
        sqrt(missed * (1.0 - 1.0 / self.samples as f32) / self.mean.len() as f32)
    }

    /// Whether every component settled within [`Request::max_iterations`].
    pub fn converged(&self) -> bool {
        self.converged
    }

    /// Writes a sample's coordinate on each axis to `scores`.
    pub fn project(&self, sample: &[f32], scores: &mut [f32]) {
        for (score, axis) in scores.iter_mut().zip(self.axes()) {
            *score = self.centred(sample).zip(axis).map(|(value, loading)| value * loading).sum();
        }
    }

    /// [`Self::project`] for a sample that is 0 wherever it has no entry.
    pub fn project_sparse(&self, sample: &[Entry], scores: &mut [f32]) {
        self.project_mapped(sample, sparse::UNCHANGED, scores);
    }

    pub(crate) fn project_mapped(
        &self,
        sample: &[Entry],
        (gain, shift): (f32, f32),
        scores: &mut [f32],
    ) {
        for ((score, axis), zero_score) in scores.iter_mut().zip(self.axes()).zip(self.zero_scores)
        {
            let term = |entry: &Entry| {
                let column = entry.index as usize;
                Some((entry.value * gain + shift) * self.weights.get(column)? * axis.get(column)?)
            };
            *score = zero_score + sample.iter().filter_map(term).sum::<f32>();
        }
    }

    /// Writes the sample that `scores` stand for, in the columns' own units.
    pub fn reconstruct(&self, scores: &[f32], sample: &mut [f32]) {
        let columns = sample.iter_mut().zip(self.mean).zip(self.weights);
        for (column, ((value, mean), weight)) in columns.enumerate() {
            *value = mean + self.rebuilt(scores, column) / weight;
        }
    }

    /// The distance from a sample to its reconstruction, in standard deviations if standardised.
    pub fn error(&self, sample: &[f32], scores: &[f32]) -> f32 {
        let gaps = self.centred(sample).enumerate();
        let gaps = gaps.map(|(column, value)| value - self.rebuilt(scores, column));
        sqrt(gaps.map(|gap| gap * gap).sum())
    }

    /// Gives [`Self::error`] for a sparse sample and all of its scores, in a time that does not
    /// depend on the number of columns.
    pub fn sparse_errors(&self) -> impl Fn(&[Entry], &[f32]) -> f32 + use<'a> {
        let Self { mean, weights, .. } = *self;
        let square = move |column: usize, value: f32| match (mean.get(column), weights.get(column))
        {
            (Some(mean), Some(weight)) => {
                let gap = f64::from((value - mean) * weight);
                gap * gap
            }
            _ => 0.0,
        };
        let of_zeros: f64 = (0..mean.len()).map(|column| square(column, 0.0)).sum();
        move |sample, scores| {
            let gained = |entry: &Entry| {
                square(entry.index as usize, entry.value) - square(entry.index as usize, 0.0)
            };
            let kept: f64 = scores.iter().map(|&score| f64::from(score) * f64::from(score)).sum();
            let missed = of_zeros + sample.iter().map(gained).sum::<f64>() - kept;
            if missed > 0.0 { sqrt(missed as f32) } else { 0.0 }
        }
    }

    fn centred(&self, sample: &[f32]) -> impl Iterator<Item = f32> {
        let columns = sample.iter().zip(self.mean).zip(self.weights);
        columns.map(|((value, mean), weight)| (value - mean) * weight)
    }

    fn rebuilt(&self, scores: &[f32], column: usize) -> f32 {
        let loadings = self.axes().filter_map(|axis| axis.get(column));
        scores.iter().zip(loadings).map(|(score, loading)| score * loading).sum()
    }
}
