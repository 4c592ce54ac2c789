//! A table's rows on its principal components.

use picorec::pca::Pca;
use picorec::ratings::Sparse;

pub struct Projection {
    components: usize,
    scores: Vec<f32>,
    pub rebuilt_from: usize,
    /// Each row's distance from its reconstruction by that many components.
    pub errors: Vec<f32>,
}

impl Projection {
    pub fn of_table(pca: &Pca, values: &[f32], rebuilt_from: usize) -> Self {
        Self::new(pca, rebuilt_from, values.chunks(pca.mean().len()), |row, scores| {
            pca.project(row, scores);
            pca.error(row, &scores[..rebuilt_from])
        })
    }

    pub fn of_ratings(pca: &Pca, matrix: &Sparse, rebuilt_from: usize) -> Self {
        let error = pca.sparse_errors();
        Self::new(
            pca,
            rebuilt_from,
            (0..matrix.row_count()).map(|row| matrix.row(row)),
            |row, scores| {
                pca.project_sparse(row, scores);
                error(row, &scores[..rebuilt_from])
            },
        )
    }

    /// `project` fills a row's scores, and returns its error.
    fn new<Row>(
        pca: &Pca,
        rebuilt_from: usize,
        rows: impl ExactSizeIterator<Item = Row>,
        project: impl Fn(Row, &mut [f32]) -> f32,
    ) -> Self {
        let components = pca.eigenvalues().len();
        let mut scores = vec![0.0; rows.len() * components];
        let errors = rows.zip(scores.chunks_mut(components)).map(|(row, own)| project(row, own));
        Self { errors: errors.collect(), components, scores, rebuilt_from }
    }

    pub fn scores(&self, row: usize) -> &[f32] {
        &self.scores[row * self.components..][..self.components]
    }
}

/// Up to `most` columns. If that is not all, or if `always_by_weight`, the largest loadings come first.
pub fn heaviest_columns(pca: &Pca, most: usize, always_by_weight: bool) -> Vec<usize> {
    let mut columns = Vec::from_iter(0..pca.mean().len());
    if columns.len() > most || always_by_weight {
        let weight = |column: usize| pca.axes().map(|axis| axis[column].abs().to_bits()).max();
        columns.sort_by_cached_key(|&column| std::cmp::Reverse(weight(column)));
        columns.truncate(most);
    }
    columns
}
