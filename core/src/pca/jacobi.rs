//! The eigenvectors of a small symmetric matrix. Jacobi's method keeps tiny eigenvalues accurate
//! beside huge ones, and needs no stack to speak of.

use crate::kernel::sqrt;

use crate::kernel::{LANES, Lanes};

pub(super) type Matrix = [Lanes; LANES];

const MAX_SWEEPS: usize = 12;

/// Diagonalises the leading `size` rows and columns, of which it reads `matrix[p][q]` for `p <= q`.
/// Returns the eigenvalues in falling order, with their eigenvectors across `vectors`.
pub(super) fn diagonalize(matrix: &mut Matrix, size: usize, vectors: &mut Matrix) -> Lanes {
    *vectors = [[0.0; LANES]; LANES];
    for q in 0..LANES {
        vectors[q][q] = 1.0;
        (0..q).for_each(|p| matrix[q][p % LANES] = matrix[p % LANES][q]);
    }
    for _ in 0..MAX_SWEEPS {
        let mut settled = true;
        for q in 1..size.min(LANES) {
            for p in 0..q {
                settled &= !rotate(matrix, vectors, p % LANES, q % LANES);
            }
        }
        if settled {
            break;
        }
    }
    core::array::from_fn(|lane| matrix[lane][lane])
}

/// Zeroes the entry at `(p, q)`, with the larger value at `p`. Returns whether that took a turn.
#[inline(always)]
fn rotate(matrix: &mut Matrix, vectors: &mut Matrix, p: usize, q: usize) -> bool {
    let (first, second, shared) = (matrix[p][p], matrix[q][q], matrix[p][q]);
    let negligible = shared.abs() / f32::EPSILON;
    if first >= second && negligible <= first.abs() && negligible <= second.abs() {
        return false;
    }
    let cotangent = (second - first) / (2.0 * shared);
    let tangent = 1.0 / (cotangent + sqrt(cotangent * cotangent + 1.0).copysign(cotangent));
    let mut cosine = 1.0 / sqrt(tangent * tangent + 1.0);
    let mut sine = tangent * cosine;
    let (mut first, mut second) = (first - tangent * shared, second + tangent * shared);
    if first < second {
        // A further quarter turn swaps them.
        (cosine, sine, first, second) = (-sine, cosine, second, first);
    }
    let turn = |left: f32, right: f32| (left * cosine - right * sine, left * sine + right * cosine);
    for (other, vector) in vectors.iter_mut().enumerate() {
        (vector[p], vector[q]) = turn(vector[p], vector[q]);
        let other = other % LANES;
        let turned = turn(matrix[other][p], matrix[other][q]);
        (matrix[other][p], matrix[other][q]) = turned;
        (matrix[p][other], matrix[q][other]) = turned;
    }
    (matrix[p][p], matrix[q][q], matrix[p][q], matrix[q][p]) = (first, second, 0.0, 0.0);
    true
}
