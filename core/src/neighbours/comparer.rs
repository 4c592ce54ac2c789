//! The similarity of `user-knn` and `item-knn`: the cosine of what the biases leave over.

use zerocopy::{FromBytes, IntoBytes, KnownLayout};

use crate::factors::Predictor;
use crate::kernel::sqrt;
use crate::ratings::{Entry, Sparse};

/// A similarity over `n` shared ratings is multiplied by `n / (n + SHRINKAGE)`.
const SHRINKAGE: f32 = 25.0;
const LONGEST_RUN: usize = 4096;

/// One side's ratings, the other's, and the baseline that is taken from them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Residuals<'a> {
    pub(crate) rows: Sparse<'a>,
    pub(crate) columns: Sparse<'a>,
    /// Its users are the rows.
    pub(crate) baseline: Predictor<'a>,
}

impl Residuals<'_> {
    /// Rows and columns swapped.
    pub(crate) fn turned(self) -> Self {
        let Predictor { users, items, .. } = self.baseline;
        Self {
            rows: self.columns,
            columns: self.rows,
            baseline: Predictor { users: items, items: users, ..self.baseline },
        }
    }

    #[inline(always)]
    pub(crate) fn row_bias(&self, row: usize) -> f32 {
        self.baseline.users.biases.get(row).copied().unwrap_or(0.0)
    }

    /// What the baseline expects, before the row's bias.
    #[inline(always)]
    fn expected(&self, column: u32) -> f32 {
        self.baseline.offset + self.baseline.items.biases.get(column as usize).unwrap_or(&0.0)
    }

    /// Keeping a value on the scale makes any number of events count as one.
    #[inline(always)]
    pub(crate) fn of(&self, entry: &Entry, row_bias: f32) -> f32 {
        self.baseline.scale.clamp(entry.value) - self.expected(entry.index) - row_bias
    }

    fn inverse_length(&self, row: &[Entry], bias: f32) -> f32 {
        let squares: f32 = row.iter().map(|entry| self.of(entry, bias)).map(|gap| gap * gap).sum();
        if squares.is_normal() { 1.0 / sqrt(squares) } else { 0.0 }
    }
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, KnownLayout)]
#[repr(C)]
pub(crate) struct Cell {
    product: f32,
    shared: f32,
    bias: f32,
    inverse_length: f32,
}

/// Compares one row with all of the rows.
#[derive(Debug)]
pub(crate) struct Comparer<'a> {
    pub(crate) residuals: Residuals<'a>,
    cells: &'a mut [Cell],
}

impl<'a> Comparer<'a> {
    pub(crate) const WORDS_TO_A_ROW: usize = size_of::<Cell>() / size_of::<f32>();

    /// Needs a cell for each row.
    pub(crate) fn new(residuals: Residuals<'a>, cells: &'a mut [Cell]) -> Self {
        for (row, cell) in cells.iter_mut().enumerate() {
            let bias = residuals.row_bias(row);
            let inverse_length = residuals.inverse_length(residuals.rows.row(row), bias);
            *cell = Cell { product: 0.0, shared: 0.0, bias, inverse_length };
        }
        Self { residuals, cells }
    }

    /// Visits each row whose similarity to `own` is above 0.
    #[inline]
    pub(crate) fn compare(&mut self, own: &[Entry], own_bias: f32, visit: impl FnMut(usize, f32)) {
        self.compare_among(own, own_bias, |column| column, visit);
    }

    /// [`Self::compare`] for one of the rows, where all will be compared. A long column would then
    /// cost its length squared, so it is cut into runs, and joins only the rows of one run.
    pub(crate) fn compare_row(&mut self, row: usize, visit: impl FnMut(usize, f32)) {
        let own_run = |column: &'a [Entry]| {
            if column.len() <= LONGEST_RUN {
                return column;
            }
            let position = column.partition_point(|entry| (entry.index as usize) < row);
            column.chunks(LONGEST_RUN).nth(position / LONGEST_RUN).unwrap_or_default()
        };
        let (own, bias) = (self.residuals.rows.row(row), self.residuals.row_bias(row));
        self.compare_among(own, bias, own_run, visit);
    }

    #[inline(always)]
    fn compare_among(
        &mut self,
        own: &[Entry],
        own_bias: f32,
        part_of: impl Fn(&'a [Entry]) -> &'a [Entry],
        mut visit: impl FnMut(usize, f32),
    ) {
        let (residuals, mut reach) = (self.residuals, 0usize);
        for entry in own {
            let (gap, expected) = (residuals.of(entry, own_bias), residuals.expected(entry.index));
            let others = part_of(residuals.columns.row(entry.index as usize));
            for other in others {
                if let Some(cell) = self.cells.get_mut(other.index as usize) {
                    cell.product +=
                        gap * (residuals.baseline.scale.clamp(other.value) - expected - cell.bias);
                    cell.shared += 1.0;
                }
            }
            reach = reach.saturating_add(others.len());
        }
        let inverse_length = residuals.inverse_length(own, own_bias);
        let mut collect = |row: usize, cell: &mut Cell| {
            let similarity = cell.product * inverse_length * cell.inverse_length * cell.shared
                / (cell.shared + SHRINKAGE);
            (cell.product, cell.shared) = (0.0, 0.0);
            if similarity > 0.0 {
                visit(row, similarity);
            }
        };
        if reach >= self.cells.len() {
            return self.cells.iter_mut().enumerate().for_each(|(row, cell)| collect(row, cell));
        }
        for other in
            own.iter().flat_map(|entry| part_of(residuals.columns.row(entry.index as usize)))
        {
            if let Some(cell) = self.cells.get_mut(other.index as usize) {
                collect(other.index as usize, cell);
            }
        }
    }
}
