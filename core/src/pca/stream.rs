//! PCA of samples that arrive one at a time.

use nalgebra::{SMatrix, SVector};

use super::analysis::Analysis;
use super::{Pca, PcaError, Request};
use crate::arena::{Arena, words_for};
use crate::kernel::vectorized;
use crate::{Rating, slices};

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
        let mean = SMatrix::<f32, 2, D>::from(self.mean);
        let gaps = SVector::from(*sample) - mean.row(0).transpose() - mean.row(1).transpose();
        let products = self.products.as_flattened_mut().as_chunks_mut().0;
        take_in(
            sample,
            gaps.as_slice(),
            &mut self.count,
            [&mut self.mean, &mut self.squares, products],
        )
    }

    /// The principal components of the samples so far. The stream can go on afterwards.
    pub fn fit<'a>(&self, request: &Request, memory: &'a mut [f32]) -> Result<Pca<'a>, PcaError> {
        solve(
            self.count,
            [&self.mean, &self.squares, self.products.as_flattened().as_chunks().0],
            request,
            memory,
        )
    }
}

/// A [`Stream`] in the caller's memory, for a number of channels that is known only at run time.
#[derive(Debug)]
pub struct StreamIn<'a> {
    count: u64,
    gaps: &'a mut [f32],
    sums: [&'a mut [Sum]; 3],
}

impl<'a> StreamIn<'a> {
    /// How long the memory for [`Self::new`] must be.
    pub const fn memory(channels: usize) -> usize {
        channels.saturating_mul(channels.saturating_add(4))
    }

    /// A stream with no samples.
    pub fn new(channels: usize, memory: &'a mut [f32]) -> Result<Self, PcaError> {
        let memory = memory.get_mut(..Self::memory(channels)).ok_or(PcaError::Memory)?;
        memory.fill(0.0);
        let (gaps, sums) = memory.split_at_mut_checked(channels).ok_or(PcaError::Memory)?;
        let (mean, sums) =
            sums.as_chunks_mut().0.split_at_mut_checked(channels).ok_or(PcaError::Memory)?;
        let (squares, products) = sums.split_at_mut_checked(channels).ok_or(PcaError::Memory)?;
        Ok(Self { count: 0, gaps, sums: [mean, squares, products] })
    }

    /// See [`Stream::push`].
    pub fn push(&mut self, sample: &[f32]) -> Result<(), PcaError> {
        (sample.len() == self.gaps.len()).then_some(()).ok_or(PcaError::Shape)?;
        let [mean, squares, products] = &mut self.sums;
        for ((gap, value), [total, lost]) in self.gaps.iter_mut().zip(sample).zip(&**mean) {
            *gap = value - total - lost;
        }
        take_in(sample, self.gaps, &mut self.count, [mean, squares, products])
    }

    /// See [`Stream::fit`].
    pub fn fit<'m>(&self, request: &Request, memory: &'m mut [f32]) -> Result<Pca<'m>, PcaError> {
        solve(self.count, [self.sums[0], self.sums[1], self.sums[2]], request, memory)
    }
}

/// `gaps` are from the mean so far.
#[inline(always)]
fn take_in(
    sample: &[f32],
    gaps: &[f32],
    count: &mut u64,
    [mean, squares, mut products]: [&mut [Sum]; 3],
) -> Result<(), PcaError> {
    if !sample.iter().all(|value| value.abs() <= Rating::LIMIT) {
        return Err(PcaError::NotFinite);
    }
    *count = count.saturating_add(1);
    let share = 1.0 / *count as f32;
    vectorized!(_simd => for (channel, ((gap, mean), squares)) in gaps.iter().zip(mean).zip(squares).enumerate() {
        // Welford's update: the gap to the new mean times the gap to the old one.
        let new_gap = gap - gap * share;
        add(mean, gap * share);
        add(squares, new_gap * gap);
        for (product, other_gap) in products.split_off_mut(..channel).unwrap_or_default().iter_mut().zip(gaps) {
            add(product, new_gap * other_gap);
        }
    });
    Ok(())
}

#[inline(always)]
fn solve<'a>(
    count: u64,
    [mean, squares, products]: [&[Sum]; 3],
    request: &Request,
    memory: &'a mut [f32],
) -> Result<Pca<'a>, PcaError> {
    let (mut arena, channels) = (Arena::new(memory), mean.len());
    let mut analysis =
        Analysis::new(usize::try_from(count).unwrap_or(usize::MAX), channels, request, &mut arena)?;
    let (matrix, mut products) =
        (arena.take::<f32>(channels.saturating_mul(channels))?, products.iter());
    // What rounding dropped is below a total's last digit, so the totals are all there is to use.
    analysis.mean.iter_mut().zip(mean).for_each(|(place, [total, _])| *place = *total);
    for (channel, (row, own)) in slices::rows_mut(matrix, channels).zip(squares).enumerate() {
        for (column, place) in row.iter_mut().enumerate().take(channel + 1) {
            *place = if column < channel { products.next().unwrap_or(own) } else { own }[0];
        }
    }
    analysis.solve_matrix(matrix)?;
    Ok(analysis.finish())
}

impl<const D: usize> Default for Stream<D> {
    fn default() -> Self {
        Self::new()
    }
}
