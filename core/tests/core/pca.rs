use nalgebra::DMatrix;
use picorec::pca::{self, Pca, PcaError, Request, Stream};

use crate::uniform;

/// Rows are samples. Values are rounded to f32, so that both solvers see the same data.
type Data = DMatrix<f64>;

fn noise(rows: usize, columns: usize) -> Data {
    let rng = &mut picorec::seeded((rows * columns) as u64);
    Data::from_fn(rows, columns, |_, _| uniform(rng).into())
}

fn centred(data: &Data) -> Data {
    let mean = data.row_mean();
    Data::from_fn(data.nrows(), data.ncols(), |row, column| data[(row, column)] - mean[column])
}

/// Data whose covariance has these eigenvalues, along random axes.
fn with_spectrum(eigenvalues: &[f64]) -> Data {
    let (rows, columns) = (300, eigenvalues.len());
    let mut scores = centred(&noise(rows, columns)).qr().q();
    for (mut column, value) in scores.column_iter_mut().zip(eigenvalues) {
        column *= (value * (rows - 1) as f64).sqrt();
    }
    scores * noise(columns, columns).qr().q()
}

fn flat(data: &Data) -> Vec<f32> {
    data.transpose().iter().map(|&value| value as f32).collect()
}

fn of_table(data: &Data, request: &Request) -> Pca<'static> {
    let memory = vec![0.0; pca::table_memory(data.nrows(), data.ncols(), request.components)];
    pca::of_table(&flat(data), data.ncols(), request, memory.leak()).unwrap()
}

#[track_caller]
fn assert_agrees(pca: &Pca, data: &Data, request: &Request) {
    let mut data = centred(&data.map(|value| f64::from(value as f32)));
    let degrees = (data.nrows() - 1) as f64;
    for mut column in
        data.column_iter_mut().filter(|column| request.standardize && column.norm() > 1e-9)
    {
        column /= column.norm() / degrees.sqrt();
    }
    let covariance = data.transpose() * &data / degrees;
    let mut expected = Vec::from_iter(covariance.symmetric_eigenvalues().iter().copied());
    expected.sort_by(|first, second| second.total_cmp(first));

    assert!(pca.converged());
    assert_eq!(pca.eigenvalues().len(), request.components.min(data.ncols()));
    assert!(pca.eigenvalues().is_sorted_by(|first, second| first >= second));
    let axes = Data::from_iterator(
        data.ncols(),
        pca.eigenvalues().len(),
        pca.axes().flatten().map(|&value| value.into()),
    );
    assert!((axes.transpose() * &axes).is_identity(1e-5));
    for ((&value, exact), axis) in pca.eigenvalues().iter().zip(&expected).zip(axes.column_iter()) {
        let value = f64::from(value);
        assert!(
            (value - exact).abs() <= 1e-4 * exact + 1e-11 * expected[0],
            "{value} is not {exact}"
        );
        assert!((&covariance * axis - axis * value).norm() <= 1e-4 * exact + 1e-5 * expected[0]);
        assert!(axis.iter().find(|entry| entry.abs() >= 0.999 * axis.amax()).unwrap() > &0.0);
    }
}

fn assert_table_agrees(data: &Data, components: &[usize]) {
    for &count in components {
        for standardize in [false, true] {
            let request = Request { standardize, ..Request::top(count) };
            assert_agrees(&of_table(data, &request), data, &request);
        }
    }
}

#[test]
fn tables_of_many_shapes() {
    for (rows, columns) in [(2, 1), (2, 5), (31, 7), (33, 8), (100, 9), (2100, 17), (90, 43)] {
        assert_table_agrees(&noise(rows, columns), &[1, 3, 12, 50]);
    }
}

#[test]
fn more_columns_than_rows() {
    assert_table_agrees(&noise(9, 70), &[2, 12]);
}

#[test]
fn an_offset_of_ten_thousand() {
    assert_table_agrees(&noise(500, 6).add_scalar(1e4), &[6]);
}

#[test]
fn constant_columns() {
    let mut data = noise(80, 11);
    data.column_mut(3).fill(7.7);
    assert_table_agrees(&data, &[4, 11]);
    let flat = of_table(&Data::repeat(5, 12, 3.3), &Request::top(3));
    assert_eq!((flat.eigenvalues(), flat.explained().sum()), (&[0.0; 3][..], 0.0));
}

#[test]
fn equal_and_nearly_equal_eigenvalues() {
    assert_table_agrees(&with_spectrum(&[[5.0; 12], [1.0; 12]].concat()), &[3, 14, 24]);
    let close = Vec::from_iter((0..40).map(|step| 1.0 - 1e-3 * f64::from(step)));
    assert_table_agrees(&with_spectrum(&close), &[5, 20]);
}

#[test]
fn a_rank_below_the_request() {
    assert_table_agrees(&(noise(100, 2) * noise(2, 30)), &[5, 30]);
}

#[test]
fn eigenvalues_far_below_the_first() {
    let steep = Vec::from_iter((0..20).map(|step| 0.3f64.powi(step)));
    assert_table_agrees(&with_spectrum(&steep), &[8, 15]);
    let mut units = noise(200, 12) * noise(12, 12);
    (0..).zip(units.column_iter_mut()).for_each(|(power, mut column)| column *= 0.4f64.powi(power));
    assert_table_agrees(&units, &[12]);
}

#[test]
fn an_outlier_in_the_first_row() {
    let mut data = noise(20_000, 4);
    data.row_mut(0).fill(3e3);
    assert_table_agrees(&data, &[4]);
}

#[test]
fn too_few_iterations_are_reported() {
    assert!(
        !of_table(&noise(300, 60), &Request { max_iterations: 2, ..Request::top(3) }).converged()
    );
}

#[test]
fn projection_reconstruction_and_their_error() {
    let data = noise(50, 6).add_scalar(5.0);
    let (pca, values) = (of_table(&data, &Request::top(2)), flat(&data));
    let (mut score_squares, mut error_squares) = ([0.0; 2], 0.0);
    for sample in values.chunks(6) {
        let (mut scores, mut rebuilt) = ([0.0; 2], [0.0; 6]);
        pca.project(sample, &mut scores);
        pca.reconstruct(&scores, &mut rebuilt);
        let squares: f32 =
            sample.iter().zip(rebuilt).map(|(value, rebuilt)| (value - rebuilt).powi(2)).sum();
        assert!((pca.error(sample, &scores) - squares.sqrt()).abs() < 1e-5);
        error_squares += squares;
        score_squares = [0, 1].map(|axis| score_squares[axis] + scores[axis].powi(2));
    }
    assert!(
        score_squares
            .iter()
            .zip(pca.eigenvalues())
            .all(|(squares, value)| (squares / 49.0 - value).abs() < 1e-5)
    );
    assert!((pca.reconstruction_rmse() - (error_squares / 300.0).sqrt()).abs() < 1e-5);

    let whole = of_table(&data, &Request { standardize: true, ..Request::top(6) });
    let (mut scores, mut rebuilt) = ([0.0; 6], [0.0; 6]);
    whole.project(&values[..6], &mut scores);
    whole.reconstruct(&scores, &mut rebuilt);
    assert!(values.iter().zip(rebuilt).all(|(value, rebuilt)| (value - rebuilt).abs() < 1e-5));
    assert!((whole.explained().sum::<f32>() - 1.0).abs() < 1e-5);
}

#[test]
fn a_long_stream_far_from_zero() {
    let data = (noise(400_000, 3) * noise(3, 3)).add_scalar(1e4);
    let mut stream = Stream::<3>::new();
    flat(&data).as_chunks().0.iter().for_each(|sample| stream.push(sample).unwrap());
    assert_eq!(stream.push(&[0.0, f32::NAN, 0.0]), Err(PcaError::NotFinite));
    for standardize in [false, true] {
        let (request, mut memory) =
            (Request { standardize, ..Request::top(3) }, [0.0; pca::stream_memory(3, 3)]);
        assert_agrees(&stream.fit(&request, &mut memory).unwrap(), &data, &request);
    }
}

#[test]
fn ratings_by_users_and_by_items_match_their_dense_table() {
    let ratings = crate::tastes(40, 25, 0.3);
    let mut dense = Data::zeros(40, 25);
    ratings
        .iter()
        .for_each(|rating| dense[(rating.user.index(), rating.item.index())] = rating.value.into());
    for (matrix, data) in
        crate::sparse(&ratings, 40, 25).iter().zip([dense.clone(), dense.transpose()])
    {
        for standardize in [false, true] {
            let request = Request { standardize, ..Request::top(10) };
            let mut memory = vec![0.0; pca::ratings_memory(data.ncols(), 10)];
            let pca = pca::of_ratings(matrix, data.ncols(), &request, &mut memory).unwrap();
            assert_agrees(&pca, &data, &request);
            let (mut from_sparse, mut from_dense) = ([0.0; 10], [0.0; 10]);
            pca.project_sparse(matrix.row(0), &mut from_sparse);
            pca.project(&flat(&data), &mut from_dense);
            assert!(
                from_sparse
                    .iter()
                    .zip(from_dense)
                    .all(|(first, second)| (first - second).abs() < 1e-4)
            );
        }
    }
}

#[test]
fn bad_calls_are_errors() {
    let attempt = |values: &[f32], columns, memory| {
        pca::of_table(values, columns, &Request::top(1), &mut vec![0.0; memory]).map(drop)
    };
    let enough = pca::table_memory(2, 2, 1);
    assert_eq!(attempt(&[1.0, 2.0], 2, enough), Err(PcaError::TooFewSamples));
    assert_eq!(attempt(&[1.0; 5], 2, enough), Err(PcaError::Shape));
    assert_eq!(attempt(&[], 0, enough), Err(PcaError::Shape));
    assert_eq!(attempt(&[1.0, 2.0, 3.0, f32::NAN], 2, enough), Err(PcaError::NotFinite));
    assert_eq!(attempt(&[1.0, 2.0, 3.0, 1e30], 2, enough), Err(PcaError::NotFinite));
    assert_eq!(attempt(&[1.0; 4], 2, 10), Err(PcaError::Memory));
}
