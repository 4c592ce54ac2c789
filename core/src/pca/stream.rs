//! PCA of samples that arrive one at a time.

use nalgebra::{SMatrix, SVector};

use super::analysis::Analysis;
use super::{Pca, PcaError, Request};
use crate::Rating;
use crate::arena::{Arena, words_for};

/// A sum, and the part of it that rounding dropped. A plain f32 sum stops growing after a few
/// million samples.
type Sum = [f32; 2];

fn add([total, lost]: &mut Sum, term: f32) {
    let term = term + *lost;
    let rounded = *total + term;
    (*total, *lost) = (rounded, term - (rounded - *total));
}

/// How long the memory for [`Stream::fit`] must be.
pub const fn stream_memory(columns: usize, components: usize) -> usize {
    words_for(&[Analysis::memory(columns, components), columns.saturating_mul(columns)])
}

/// The running covariance of `D` channels, in `D² + 4D` floats. All zero when new.
///
/// ```
/// use picorec::pca::{Request, Stream, stream_memory};
///
/// let mut stream = Stream::<2>::new();
/// for reading in [[20.0, 40.0], [21.0, 40.0], [22.0, 40.0]] {
///     stream.push(&reading)?;
/// }
/// let mut memory = [0.0; stream_memory(2, 1)];
/// let pca = stream.fit(&Request::top(1), &mut memory)?;
/// assert_eq!(pca.mean(), [21.0, 40.0]);
/// assert!(pca.explained().all(|share| share > 0.999));
/// # Ok::<(), picorec::pca::PcaError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Stream<const D: usize> {
    count: u64,
    mean: [Sum; D],
    squares: [Sum; D],
    /// A [`Sum`] for each pair of channels below the diagonal, packed in row order.
    products: [[f32; D]; D],
}

impl<const D: usize> Stream<D> {
    /// A stream with no samples.
    pub const fn new() -> Self {
        Self { count: 0, mean: [[0.0; 2]; D], squares: [[0.0; 2]; D], products: [[0.0; D]; D] }
    }

    /// How many samples it has taken.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Takes a sample. One with a NaN, or a value beyond 10¹², is refused and changes nothing.
    pub fn push(&mut self, sample: &[f32; D]) -> Result<(), PcaError> {
        if !sample.iter().all(|value| value.abs() <= Rating::LIMIT) {
            return Err(PcaError::NotFinite);
        }
        self.count = self.count.saturating_add(1);
        let share = 1.0 / self.count as f32;
        let mean = SMatrix::<f32, 2, D>::from(self.mean);
        let gaps = SVector::from(*sample) - mean.row(0).transpose() - mean.row(1).transpose();
        let mut products = self.products.as_flattened_mut().as_chunks_mut().0.iter_mut();
        let channels = gaps.iter().zip(&mut self.mean).zip(&mut self.squares);
        for (channel, ((gap, mean), squares)) in channels.enumerate() {
            // Welford's update: the gap to the new mean times the gap to the old one.
            let new_gap = gap - gap * share;
            add(mean, gap * share);
            add(squares, new_gap * gap);
            for (other_gap, product) in gaps.iter().take(channel).zip(&mut products) {
                add(product, new_gap * other_gap);
            }
        }
        Ok(())
    }

    /// The principal components of the samples so far. The stream can go on afterwards.
    pub fn fit<'a>(&self, request: &Request, memory: &'a mut [f32]) -> Result<Pca<'a>, PcaError> {
        let mut arena = Arena::new(memory);
        let samples = usize::try_from(self.count).unwrap_or(usize::MAX);
        let mut analysis = Analysis::new(samples, D, request, &mut arena)?;
        let matrix = arena.take::<[f32; D]>(D)?;
        let mut products = self.products.as_flattened().as_chunks().0.iter();
        // What rounding dropped is below a total's last digit, so the totals are all there is to use.
        for (channel, (row, mean)) in (0..D).zip(matrix.iter_mut().zip(&mut *analysis.mean)) {
            for (place, &[total, _]) in row.iter_mut().take(channel).zip(&mut products) {
                *place = total;
            }
            (*mean, row[channel % D]) = (self.mean[channel % D][0], self.squares[channel % D][0]);
        }
        analysis.solve_matrix(matrix.as_flattened_mut())?;
        Ok(analysis.finish())
    }
}

impl<const D: usize> Default for Stream<D> {
    fn default() -> Self {
        Self::new()
    }
}
