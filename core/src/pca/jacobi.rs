//! The eigenvectors of a small symmetric matrix. Jacobi's method keeps tiny eigenvalues accurate
//! beside huge ones, and needs no stack to speak of.

use nalgebra::{SMatrix, SVector};

use crate::kernel::LANES;

pub(super) type Matrix = SMatrix<f32, LANES, LANES>;

const MAX_SWEEPS: usize = 12;

/// Diagonalises the leading `size` rows and columns. Returns the eigenvalues in falling order, with
/// their eigenvectors as the columns of `vectors`.
pub(super) fn diagonalize(
    matrix: &mut Matrix,
    size: usize,
    vectors: &mut Matrix,
) -> SVector<f32, LANES> {
    let pairs = || (0..LANES).flat_map(|p| (p + 1..LANES.min(size)).map(move |q| (p, q % LANES)));
    vectors.fill_with_identity();
    for _ in 0..MAX_SWEEPS {
        let mut settled = true;
        for (p, q) in pairs() {
            settled &= !rotate(matrix, vectors, p % LANES, q);
        }
        if settled {
            break;
        }
    }
    let mut values = matrix.diagonal();
    for (p, q) in pairs() {
        let p = p % LANES;
        if values[q] > values[p] {
            values.swap_rows(p, q);
            vectors.swap_columns(p, q);
        }
    }
    values
}

/// Zeroes the entry at `(p, q)`. Returns whether it was worth a rotation.
#[inline(always)]
fn rotate(matrix: &mut Matrix, vectors: &mut Matrix, p: usize, q: usize) -> bool {
    let (first, second, shared) = (matrix[(p, p)], matrix[(q, q)], matrix[(p, q)]);
    let negligible = shared.abs() / f32::EPSILON;
    if negligible <= first.abs() && negligible <= second.abs() {
        return false;
    }
    let cotangent = (second - first) / (2.0 * shared);
    let root = libm::sqrtf(cotangent * cotangent + 1.0);
    let tangent = 1.0 / (cotangent + root.copysign(cotangent));
    let cosine = 1.0 / libm::sqrtf(tangent * tangent + 1.0);
    let sine = tangent * cosine;
    for target in [&mut *matrix, vectors] {
        let [left, right]: [SVector<f32, LANES>; 2] =
            [p, q].map(|at| target.data.0[at % LANES].into());
        target.data.0[p] = (left * cosine - right * sine).into();
        target.data.0[q] = (left * sine + right * cosine).into();
    }
    for other in 0..LANES {
        (matrix[(p, other)], matrix[(q, other)]) = (matrix[(other, p)], matrix[(other, q)]);
    }
    (matrix[(p, p)], matrix[(q, q)]) = (first - tangent * shared, second + tangent * shared);
    (matrix[(p, q)], matrix[(q, p)]) = (0.0, 0.0);
    true
}
